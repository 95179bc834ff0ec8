// Blends the tints from one frame to the next. Digits never blend, so none is ever false.
import type { Frame } from "./frame.ts";

const DURATION_MS = 220;
const MAX_BLENDED_CELLS = 2500;

type Tints = Float64Array[];

const listTints = (frames: Frame[]): Tints => frames.map(({ qTints, tints }) => qTints ?? tints);

export class TintBlender {
  isActive = false;
  #frameKey = "";
  #startTime = 0;
  #from: Tints = [];
  #shown: Tints = [];

  /** For another picture, which appears at once. */
  reset(): void {
    [this.#shown, this.#from, this.isActive] = [[], [], false];
  }

  blendFrames(frames: Frame[], time: number): void {
    if (frames[0].values.length > MAX_BLENDED_CELLS) return;
    const frameKey = frames.map((frame) => frame.index).join();
    if (frameKey !== this.#frameKey) {
      // It starts a screen frame ago, or else a playback at the screen's rate would never move.
      [this.#frameKey, this.#from, this.#startTime] = [frameKey, this.#shown, time - 16];
    }
    const remaining = Math.max(1 - (time - this.#startTime) / DURATION_MS, 0) ** 2;
    this.isActive = remaining > 0 && this.#from.length > 0;
    for (const [index, target] of this.isActive ? listTints(frames).entries() : []) {
      const blended = target.map((value, i) => {
        const offset = remaining * (this.#from[index][i] - value);
        return Number.isFinite(offset) ? value + offset : value;
      });
      frames[index][frames[index].q ? "qTints" : "tints"] = blended;
    }
    this.#shown = listTints(frames);
  }
}
