// The picture as a PNG, and a playback as a video. Both are drawn afresh, under a caption.
import type { Picture } from "../payload.ts";
import type { Frame } from "./frame.ts";
import type { Layout } from "./layout.ts";
import { drawPicture, fitPicture } from "./picture.ts";
import { createCanvas, Renderer } from "./renderer.ts";
import type { Theme } from "./theme.ts";

const FONT_SIZE = 18;
const CAPTION_HEIGHT = 64;
const MARGIN = 12;
const CHUNK_MS = 50;
/** More than the frames that a busy browser's encoder can still have in its queue. */
const LAST_FRAME_CHUNK_COUNT = 16;
const ENCODER_TIMEOUT_MS = 30_000; // without any output
const FRAME_MS = 33;

export function downloadBlob(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export class Capture {
  readonly #renderer: Renderer;
  readonly #layout: Layout;

  constructor(
    readonly picture: Picture,
    screenTheme: Theme,
    pixelRatio: number,
  ) {
    const theme = { ...screenTheme, fontSize: FONT_SIZE };
    const measurer = new Renderer(createCanvas(1, 1), theme);
    const width = Math.max(fitPicture(measurer, picture, 1100, 720).contentWidth, 760);
    const height = Math.ceil(fitPicture(measurer, picture, width, 720).contentHeight) + 1;
    this.#layout = fitPicture(measurer, picture, width, height);
    // Video encoders need even dimensions.
    const [canvasWidth, canvasHeight] = [width + 2 * MARGIN, height + CAPTION_HEIGHT + MARGIN].map(
      (side) => 2 * Math.floor((side * pixelRatio) / 2),
    );
    const context = createCanvas(canvasWidth, canvasHeight);
    context.scale(pixelRatio, pixelRatio);
    context.translate(MARGIN, CAPTION_HEIGHT);
    this.#renderer = new Renderer(context, theme);
  }

  drawFrames(frames: Frame[], frameLabel: string): void {
    const [renderer, { width }] = [this.#renderer, this.#layout];
    const { background, ink, muted } = renderer.theme.colors;
    renderer.fillRectangle([-MARGIN, -CAPTION_HEIGHT], 2 * width, 2000, background);
    drawPicture(renderer, this.#layout, this.picture, frames);
    renderer.drawText(this.picture.caption, [width / 2, -44], 21, ink, { maxWidth: width });
    const style = { maxWidth: width, weight: 400 };
    renderer.drawText(frameLabel, [width / 2, -18], 19, muted, style);
  }

  savePng(): void {
    this.#renderer.context.canvas.toBlob((blob) => blob && downloadBlob(blob, "gridsweep.png"));
  }

  /**
   * Plays the frames on this canvas alone, so nothing that happens on the board cuts the video.
   * The encoder starts late and lags, so its output, and not the clock, marks both ends.
   * Resolves to whether the video was saved.
   */
  async recordVideo(
    drawStep: (index: number) => void,
    stepCount: number,
    getFrameRate: (position: number) => number,
    signal: AbortSignal,
  ): Promise<boolean> {
    const stream = this.#renderer.context.canvas.captureStream();
    const recorder = new MediaRecorder(stream, { videoBitsPerSecond: 8e6 });
    const chunks: Blob[] = [];
    let [position, lateChunkCount, outputTime] = [0, 0, performance.now()];
    recorder.ondataavailable = ({ data }) => {
      if (!data.size) return;
      chunks.push(data);
      outputTime = performance.now();
      if (position >= stepCount) lateChunkCount++;
    };
    recorder.start(CHUNK_MS);
    const isStalled = () => signal.aborted || performance.now() - outputTime > ENCODER_TIMEOUT_MS;
    while (lateChunkCount < LAST_FRAME_CHUNK_COUNT && !isStalled()) {
      drawStep(Math.min(Math.floor(position), stepCount - 1));
      await new Promise((resolve) => setTimeout(resolve, FRAME_MS));
      const isEncoding = chunks.length > 1 && performance.now() - outputTime < 10 * CHUNK_MS;
      if (isEncoding) position += (getFrameRate(position) * FRAME_MS) / 1000;
    }
    const isComplete = lateChunkCount >= LAST_FRAME_CHUNK_COUNT;
    await new Promise((resolve) => Object.assign(recorder, { onstop: resolve }).stop());
    for (const track of stream.getTracks()) track.stop();
    const { type } = chunks[0] ?? {};
    const name = `gridsweep.${type?.includes("mp4") ? "mp4" : "webm"}`;
    if (isComplete) downloadBlob(new Blob(chunks, { type }), name);
    return isComplete;
  }
}
