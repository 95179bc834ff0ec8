// The marks of cells that have their own slip: streaks on ice, and dots on a dry cell.
import type { Tile } from "../payload.ts";
import type { Grid } from "./grid.ts";
import type { Renderer } from "./renderer.ts";
import { CELL, SHAPES } from "./theme.ts";

const MIN_STREAK_CELL_SIZE = 13; // in pixels; a smaller cell has one coloured corner

export function drawSurfaces(renderer: Renderer, grid: Grid, tiles: Tile[]): void {
  const [size, { ice, muted }] = [grid.cellSize, renderer.theme.colors];
  for (const [state, { slip }] of tiles.entries()) {
    if (slip === null) continue;
    const [shape, color, scale] = slip ? [SHAPES.ice, ice, 1] : [SHAPES.dry, muted, 1.5];
    if (size < MIN_STREAK_CELL_SIZE) {
      renderer.fillRectangle(grid.getPoint(state, -0.5, 0), size / 2, size / 2, color);
    } else {
      const stroke = { color, width: scale * Math.max(size * CELL.iceWidth, 1) };
      renderer.drawShape(shape, grid.getPoint(state), [size, 0], "", stroke);
    }
  }
}
