// The primitives that everything on the canvas is made of.
import { MIN_FONT_SIZE, SHAPES, type Theme } from "./theme.ts";

/** [x, y] in CSS pixels. */
export type Point = number[];

interface TextStyle {
  maxWidth?: number;
  align?: CanvasTextAlign;
  weight?: number;
}

export interface Stroke {
  color: string;
  width: number;
  /** In widths of the line. */
  dashes?: number[];
}

const MAX_CACHED_PATHS = 200;
const paths = new Map<string, Path2D>();

function getPath(source: string): Path2D {
  if (paths.size > MAX_CACHED_PATHS) paths.clear();
  const path = paths.get(source) ?? new Path2D(source);
  paths.set(source, path);
  return path;
}

export function createCanvas(width: number, height: number, willReadFrequently = false) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return canvas.getContext("2d", { willReadFrequently }) as CanvasRenderingContext2D;
}

export class Renderer {
  readonly pixelRatio: number;
  readonly #transform: DOMMatrix;
  #font = "";

  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly theme: Theme,
  ) {
    this.#transform = context.getTransform();
    this.pixelRatio = this.#transform.a;
    // A canvas that is outside the document, as for a saved picture, inherits no language.
    if (context.canvas.lang !== theme.language) context.canvas.lang = theme.language;
    Object.assign(context, { lang: theme.language });
    context.lineJoin = context.lineCap = "round";
  }

  /** Centred vertically on `y`. It shrinks to fit `maxWidth`, and at the smallest size is cut. */
  drawText(text: string, [x, y]: Point, size: number, color: string, style: TextStyle = {}): void {
    const { maxWidth = Infinity, align = "center", weight = 600 } = style;
    const fitted = Math.floor(
      Math.max(Math.min(size, maxWidth / this.measureText(text, weight)), MIN_FONT_SIZE),
    );
    let shown = text;
    while (shown.length > 2 && this.measureText(shown, weight) * fitted > maxWidth + 1) {
      shown = `${shown.slice(0, -2)}…`;
    }
    this.#setFont(weight, fitted);
    this.context.textAlign = align;
    this.context.fillStyle = color;
    this.context.fillText(shown, x, y + 0.33 * fitted);
  }

  /** The width at font size 1. Setting a font is slow, so all digits are measured as 0, once. */
  measureText(text: string, weight = 600): number {
    const sample = text.replace(/\d/g, "0");
    let width = this.theme.textWidths.get(weight + sample);
    if (width === undefined) {
      this.#setFont(weight, 100);
      width = this.context.measureText(sample).width / 100;
      this.theme.textWidths.set(weight + sample, width);
    }
    return width;
  }

  fillRectangle([x, y]: Point, width: number, height: number, color: string): void {
    this.context.fillStyle = color;
    this.context.fillRect(x, y, width, height);
  }

  /** Around a centre. `color` may be empty, for an outline alone. */
  drawBox(
    [x, y]: Point,
    [width, height]: number[],
    radius: number,
    color: string,
    border?: Stroke,
  ) {
    this.context.beginPath();
    this.context.roundRect(x - width / 2, y - height / 2, width, height, radius);
    this.#paintPath(color, border);
  }

  fillCircle([x, y]: Point, radius: number, color: string, border?: Stroke): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#paintPath(color, border);
  }

  fillPolygon(points: Point[], color: string, border?: Stroke): void {
    this.#tracePath(points);
    this.context.closePath();
    this.#paintPath(color, border);
  }

  strokeLine(points: Point[], stroke: Stroke): void {
    this.#tracePath(points);
    this.#paintPath("", stroke);
  }

  /** An SVG path whose unit along x is the vector `unit`. The stroke's width is in pixels. */
  drawShape(source: string, [x, y]: Point, [dx, dy]: Point, color: string, stroke?: Stroke): void {
    this.context.transform(dx, dy, -dy, dx, x, y);
    const scaled = stroke && { ...stroke, width: stroke.width / Math.hypot(dx, dy) };
    this.#paintPath(color, scaled, getPath(source));
    this.context.setTransform(this.#transform);
  }

  /** `direction` is an action's (row, column) offset. */
  fillArrow(center: Point, [row, column]: number[], length: number, color: string): void {
    const factor = length / Math.hypot(row, column);
    this.drawShape(SHAPES.arrow, center, [column * factor, row * factor], color);
  }

  #tracePath(points: Point[]): void {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
  }

  #paintPath(color: string, stroke?: Stroke, path?: Path2D): void {
    const { context } = this;
    if (color) {
      context.fillStyle = color;
      if (path) context.fill(path);
      else context.fill();
    }
    if (!stroke) return;
    Object.assign(context, { strokeStyle: stroke.color, lineWidth: stroke.width });
    context.setLineDash(stroke.dashes?.map((length) => length * stroke.width) ?? []);
    if (path) context.stroke(path);
    else context.stroke();
  }

  #setFont(weight: number, size: number): void {
    const font = `${weight} ${size}px ${this.theme.fontFamily}`;
    if (font !== this.#font) this.context.font = this.#font = font;
  }
}
