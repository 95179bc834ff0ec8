// Thin walls: where they are, which border the pointer means, and how they are drawn.
import type { World } from "../payload.ts";
import type { Grid } from "./grid.ts";
import type { Renderer } from "./renderer.ts";
import { CELL } from "./theme.ts";

/** A row, a column, and that cell's side. */
export type Border = [number, number, "right" | "down"];

const SIDE_BITS = { right: 1, down: 2 };
// In cell widths. A stroke closes a border when it passes its middle, since corners are shared.
const MIN_CORNER_DISTANCE = 0.35;
const STROKE_REACH = 0.3;
const pathsByWalls = new WeakMap<Uint8Array, string>();

export function hasWall({ walls, width }: World, [row, column, side]: Border): boolean {
  return Boolean(walls[row * width + column] & SIDE_BITS[side]);
}

/** A copy of `walls` with these borders closed, or opened. */
export function setWalls(walls: Uint8Array, width: number, borders: Border[], isClosed: boolean) {
  const changed = walls.slice();
  for (const [row, column, side] of borders) {
    const state = row * width + column;
    changed[state] = (changed[state] & ~SIDE_BITS[side]) | (isClosed ? SIDE_BITS[side] : 0);
  }
  return changed;
}

/** The border between two cells that is within `reach` cells of a fractional position. */
export function findBorder(world: World, cell: number[], reach: number): Border | undefined {
  const [row, column] = cell.map(Math.floor);
  const [down, across] = cell.map(getDistanceToLine);
  const border: Border =
    across < down
      ? [row, Math.round(cell[1]) - 1, "right"]
      : [Math.round(cell[0]) - 1, column, "down"];
  const [lastRow, lastColumn] = across < down ? [row, border[1] + 1] : [border[0] + 1, column];
  const isInside = border[0] >= 0 && border[1] >= 0;
  const hasTwoCells = isInside && lastRow < world.height && lastColumn < world.width;
  return hasTwoCells && Math.min(down, across) < reach ? border : undefined;
}

/** The borders that a stroke between two fractional positions runs along. */
export function listBordersBetween(world: World, from: number[], to: number[]): Border[] {
  const sampleCount = Math.ceil(5 * Math.hypot(to[0] - from[0], to[1] - from[1]));
  return Array.from({ length: sampleCount + 1 }, (_, i) =>
    from.map((start, axis) => start + ((to[axis] - start) * i) / (sampleCount || 1)),
  )
    .filter((cell) => Math.max(...cell.map(getDistanceToLine)) > MIN_CORNER_DISTANCE)
    .map((cell) => findBorder(world, cell, STROKE_REACH))
    .filter((border) => border !== undefined);
}

function getDistanceToLine(position: number): number {
  return Math.abs(position - Math.round(position));
}

function traceBorder([row, column, side]: Border): string {
  return `M${column + 1} ${row + 1}${side === "right" ? "v" : "h"}-1`;
}

function strokeBorders(renderer: Renderer, grid: Grid, path: string, color: string, scale = 1) {
  const stroke = { color, width: scale * Math.max(grid.cellSize * CELL.wallWidth, 1) };
  renderer.drawShape(path, [grid.x, grid.y], [grid.cellSize, 0], "", stroke);
}

export function drawWalls(renderer: Renderer, grid: Grid, walls: Uint8Array): void {
  let path = pathsByWalls.get(walls);
  if (path === undefined) {
    path = "";
    for (const [state, bits] of walls.entries()) {
      const [row, column] = [Math.floor(state / grid.world.width), state % grid.world.width];
      if (bits & SIDE_BITS.right) path += traceBorder([row, column, "right"]);
      if (bits & SIDE_BITS.down) path += traceBorder([row, column, "down"]);
    }
    pathsByWalls.set(walls, path);
  }
  if (path) strokeBorders(renderer, grid, path, renderer.theme.colors.ink);
}

export function highlightBorder(renderer: Renderer, grid: Grid, border: Border): void {
  strokeBorders(renderer, grid, traceBorder(border), renderer.theme.colors.inspected, 1.3);
}
