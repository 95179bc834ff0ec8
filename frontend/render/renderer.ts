// The primitives that everything on the canvas is made of.
import { INK, type Theme } from "./colors.ts";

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
}

export function createCanvas(width: number, height: number, willReadFrequently = false) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return canvas.getContext("2d", { willReadFrequently }) as CanvasRenderingContext2D;
}

export class Renderer {
  readonly pixelRatio: number;
  #font = "";

  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly theme: Theme,
  ) {
    this.pixelRatio = context.getTransform().a;
    // A canvas that is outside the document, as for a saved picture, inherits no language.
    if (context.canvas.lang !== theme.language) context.canvas.lang = theme.language;
    Object.assign(context, { lang: theme.language });
    context.lineJoin = context.lineCap = "round";
    context.textBaseline = "middle";
  }

  /** The text shrinks to fit `maxWidth`. Returns its width. */
  drawText(text: string, [x, y]: Point, size: number, color: string, style: TextStyle = {}) {
    const { maxWidth = Infinity, align = "center", weight = 600 } = style;
    const width = this.measureText(text, weight) * size;
    this.#setFont(weight, width > maxWidth ? (size * maxWidth) / width : size);
    this.context.textAlign = align;
    this.context.fillStyle = color;
    this.context.fillText(text, x, y);
    return Math.min(width, maxWidth);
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

  fillPill([x, y]: Point, width: number, height: number, color: string, border?: Stroke): void {
    this.context.beginPath();
    this.context.roundRect(x - width / 2, y - height / 2, width, height, height / 3);
    this.#fillPath(color, border);
  }

  fillCircle([x, y]: Point, radius: number, color: string, borderColor?: string): void {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#fillPath(color, borderColor ? { color: borderColor, width: radius / 6 } : undefined);
  }

  fillPolygon(points: Point[], color: string, border?: Stroke): void {
    this.#tracePath(points);
    this.context.closePath();
    this.#fillPath(color, border);
  }

  /** A triangle with its tip at `tip`, pointing along the unit vector `direction`. */
  fillArrowhead(tip: Point, direction: Point, length: number, color: string, border?: Stroke) {
    const [[x, y], [dx, dy]] = [tip, direction];
    const corners = [0.8, -0.8].map((side) => [
      x - (dx - side * dy) * length,
      y - (dy + side * dx) * length,
    ]);
    this.fillPolygon([tip, ...corners], color, border);
  }

  strokeSquare([x, y]: Point, size: number, { color, width }: Stroke, isDashed = false): void {
    const { context } = this;
    Object.assign(context, { strokeStyle: color, lineWidth: width });
    context.setLineDash(isDashed ? [1.4 * width, 2 * width] : []);
    context.strokeRect(x + width / 2, y + width / 2, size - width, size - width);
    context.setLineDash([]);
  }

  strokeLine(points: Point[], { color, width }: Stroke, isDotted = false, hasBorder = true): void {
    const { context } = this;
    this.#tracePath(points);
    context.setLineDash(isDotted ? [0.1, 1.6 * width] : []);
    if (hasBorder) Object.assign(context, { strokeStyle: INK, lineWidth: width + 1.5 }).stroke();
    Object.assign(context, { strokeStyle: color, lineWidth: width }).stroke();
    context.setLineDash([]);
  }

  #tracePath(points: Point[]): void {
    this.context.beginPath();
    for (const [x, y] of points) this.context.lineTo(x, y);
  }

  #fillPath(color: string, border?: Stroke): void {
    const { context } = this;
    if (border) {
      Object.assign(context, { strokeStyle: border.color, lineWidth: 2 * border.width }).stroke();
    }
    Object.assign(context, { fillStyle: color }).fill();
  }

  #setFont(weight: number, size: number): void {
    const font = `${weight} ${Math.max(Math.floor(size), 1)}px ${this.theme.fontFamily}`;
    if (font !== this.#font) this.context.font = this.#font = font;
  }
}
