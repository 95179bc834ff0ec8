// Where a world's cells lie on the canvas.
import type { World } from "../payload.ts";
import type { Point } from "./renderer.ts";

/** In pixels. Smaller cells are one bitmap, with no text, and their route is a plain line. */
export const MIN_SHAPE_CELL_SIZE = 24;

export class Grid {
  readonly world: World;
  readonly x: number;
  readonly y: number;
  readonly cellSize: number;

  constructor(world: World, x: number, y: number, cellSize: number) {
    [this.world, this.x, this.y, this.cellSize] = [world, x, y, cellSize];
  }

  /** A point of a cell, given as an offset from its centre in cell widths. */
  getPoint(state: number, across = 0, down = 0): Point {
    const [row, column] = [Math.floor(state / this.world.width), state % this.world.width];
    return this.scalePoint([column + 0.5 + across, row + 0.5 + down]);
  }

  /** From cell widths to pixels. */
  scalePoint([x, y]: Point): Point {
    return [this.x + x * this.cellSize, this.y + y * this.cellSize];
  }

  /** The fractional row and column of a point, which may lie outside the grid. */
  locatePoint([x, y]: Point): number[] {
    return [(y - this.y) / this.cellSize, (x - this.x) / this.cellSize];
  }

  findState([row, column]: number[]): number | undefined {
    const { height, width } = this.world;
    const isInside = row >= 0 && row < height && column >= 0 && column < width;
    return isInside ? Math.floor(row) * width + Math.floor(column) : undefined;
  }
}

/** The cells on the line between two fractional positions, which a fast drag would skip. */
export function listCellsBetween(from: number[], to: number[]): number[][] {
  const offsets = to.map((end, axis) => end - from[axis]);
  const sampleCount = Math.ceil(3 * Math.hypot(...offsets));
  const cells = Array.from({ length: sampleCount + 1 }, (_, i) =>
    from.map((start, axis) => Math.floor(start + (offsets[axis] * i) / (sampleCount || 1))),
  );
  return cells.filter((cell, i) => i > 0 && String(cell) !== String(cells[i - 1]));
}
