// The picture as a PNG, and a playback as a video. Both are drawn afresh, under a caption.
import type { Picture } from "../payload.ts";
import type { Theme } from "./colors.ts";
import type { Frame } from "./frame.ts";
import { drawPicture, type Layout, layOutPicture } from "./picture.ts";
import { createCanvas, Renderer } from "./renderer.ts";

const FONT_SIZE = 18;
const CAPTION_HEIGHT = 64;
const MARGIN = 12;
const LAST_FRAME_HOLD_MS = 800;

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
    const width = Math.max(layOutPicture(measurer, picture, 1100, 720).contentWidth, 760);
    const height = Math.ceil(layOutPicture(measurer, picture, width, 720).contentHeight) + 1;
    this.#layout = layOutPicture(measurer, picture, width, height);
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
    const { background, textColor } = renderer.theme;
    renderer.fillRectangle([-MARGIN, -CAPTION_HEIGHT], 2 * width, 2000, background);
    drawPicture(renderer, this.#layout, this.picture, frames);
    renderer.drawText(this.picture.caption, [width / 2, -44], 21, textColor, { maxWidth: width });
    const style = { maxWidth: width, weight: 400 };
    renderer.drawText(frameLabel, [width / 2, -18], 19, textColor, style);
  }

  savePng(): void {
    this.#renderer.context.canvas.toBlob((blob) => blob && downloadBlob(blob, "gridsweep.png"));
  }

  /** Returns a function that stops the recording and saves it. */
  startRecording(onSaved: () => void): () => void {
    const stream = this.#renderer.context.canvas.captureStream();
    const recorder = new MediaRecorder(stream, { videoBitsPerSecond: 8e6 });
    recorder.ondataavailable = ({ data }) => {
      downloadBlob(data, `gridsweep.${data.type.includes("mp4") ? "mp4" : "webm"}`);
      for (const track of stream.getTracks()) track.stop();
      onSaved();
    };
    recorder.start();
    return () => setTimeout(() => recorder.stop(), LAST_FRAME_HOLD_MS);
  }
}
