// Where a world's cells lie on the canvas.
import type { World } from "../payload.ts";
import type { Point, Renderer } from "./renderer.ts";

/** In pixels. In smaller cells, numbers appear only on hover. */
export const MIN_TEXT_CELL_SIZE = 30;

export class Grid {
  constructor(
    readonly world: World,
    readonly x: number,
    readonly y: number,
    readonly cellSize: number,
  ) {}

  /** A point of a cell, given as fractions of its side from the top left corner. */
  getPoint(state: number, across = 0.5, down = 0.5): Point {
    const [row, column] = [Math.floor(state / this.world.width), state % this.world.width];
    return [this.x + (column + across) * this.cellSize, this.y + (row + down) * this.cellSize];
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

  outlineCell(renderer: Renderer, state: number, color: string, isDashed = false, inset = 0) {
    const width = Math.min(Math.max(this.cellSize / 22, 1.5), 5);
    const corner = this.getPoint(state, 0, 0).map((edge) => edge + inset * width);
    renderer.strokeSquare(corner, this.cellSize - 2 * inset * width, { color, width }, isDashed);
  }
}

/** An action's unit vector on the canvas; [0, 0] for standing still. */
export function getUnitVector([rowOffset, columnOffset]: number[]): Point {
  const length = Math.hypot(rowOffset, columnOffset) || 1;
  return [columnOffset / length, rowOffset / length];
}
