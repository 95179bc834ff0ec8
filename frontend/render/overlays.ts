// What is drawn across cells: the route, jumps, wind, traces and the agent.
import type { Route, Tile } from "../payload.ts";
import { INK, PINK, ROUTE_COLOR } from "./colors.ts";
import { type Grid, MIN_TEXT_CELL_SIZE } from "./grid.ts";
import type { Point, Renderer } from "./renderer.ts";

const MAX_JUMP_LINES = 60;
const TRAIL_LENGTH = 30;
export const JUMP_COLOR = "#d2b4fa";
export const HIGHLIGHT_COLOR = "#ff8a00";

function interpolatePoints(from: Point, to: Point, fraction: number): Point {
  return from.map((start, axis) => start + (to[axis] - start) * fraction);
}

const measureDistance = (from: Point, to: Point) => Math.hypot(to[0] - from[0], to[1] - from[1]);

/** A line with no arrowheads: on ice, the policy's arrows need not point along it. */
export function drawRoute(renderer: Renderer, grid: Grid, route: Route, tiles: Tile[]): void {
  const size = grid.cellSize;
  const hasText = size >= MIN_TEXT_CELL_SIZE;
  const segments: Point[][] = [[]];
  for (const state of route.states) {
    const points = segments[segments.length - 1];
    const [previous, center] = [points.at(-1), grid.getPoint(state, 0.5, hasText ? 0.77 : 0.5)];
    const isTile = tiles[state].role in renderer.theme.tiles;
    if (previous && isTile && hasText) {
      points.push(
        interpolatePoints(
          center,
          previous,
          ((center[1] < previous[1] ? 0.17 : center[1] > previous[1] ? 0.72 : 0.47) * size) /
            measureDistance(center, previous),
        ),
      );
    } else if (!isTile || !hasText) points.push(center);
    if (tiles[state].target !== null) segments.push([]); // a jump has its own line
  }
  const stroke = { color: ROUTE_COLOR, width: Math.max(size * (hasText ? 0.09 : 0.2), 2) };
  for (const points of segments) renderer.strokeLine(points, stroke, route.slips && size > 8);
}

/** One arrow for each kind of jump, from its furthest cell, along the cells' corners. */
export function drawJumps(renderer: Renderer, grid: Grid, tiles: Tile[]): void {
  const size = grid.cellSize;
  const arrows = new Map<Tile, { from: Point; to: Point; length: number }>();
  for (const [state, tile] of tiles.entries()) {
    if (tile.target === null) continue;
    const [from, to] = [state, tile.target].map((end) => grid.getPoint(end, 0.08, 0.9));
    const length = measureDistance(from, to);
    if (length > (arrows.get(tile)?.length ?? 0)) arrows.set(tile, { from, to, length });
  }
  for (const { from, to, length } of [...arrows.values()].slice(0, MAX_JUMP_LINES)) {
    const direction = to.map((end, axis) => (end - from[axis]) / length);
    const stroke = { color: JUMP_COLOR, width: Math.max(size * 0.03, 1.2) };
    renderer.strokeLine([from, interpolatePoints(to, from, (size * 0.1) / length)], stroke);
    const border = { color: INK, width: 0.7 };
    renderer.fillArrowhead(to, direction, Math.max(size * 0.12, 4), JUMP_COLOR, border);
  }
}

export function drawWind(renderer: Renderer, grid: Grid): void {
  const { cellSize, world } = grid;
  const { fontSize, textColor } = renderer.theme;
  const y = grid.y + world.height * cellSize + fontSize * 0.75;
  for (const [column, strength] of world.wind.entries()) {
    if (!strength) continue;
    const text = (strength > 0 ? "↑" : "↓") + (cellSize < 20 ? "" : Math.abs(strength));
    const center = [grid.x + (column + 0.5) * cellSize, y];
    renderer.drawText(text, center, fontSize * 1.05, textColor, { maxWidth: cellSize });
  }
}

/** A dot in each cell's corner, whose area is proportional to its weight from 0 to 1. */
export function drawHighlights(renderer: Renderer, grid: Grid, highlights: number[][]): void {
  for (const [state, weight] of highlights) {
    const radius = Math.max(grid.cellSize * 0.13, 3) * Math.sqrt(weight);
    renderer.fillCircle(grid.getPoint(state, 0.22, 0.78), radius, HIGHLIGHT_COLOR, INK);
  }
}

/** `position` is the number of steps taken along `path`, and may be fractional. */
export function drawAgent(renderer: Renderer, grid: Grid, path: number[], position: number): void {
  const step = Math.min(Math.floor(position), path.length - 1);
  const offset = grid.cellSize < MIN_TEXT_CELL_SIZE ? 0.5 : 0.78; // clear of the cell's number
  const getPoint = (state: number) => grid.getPoint(state, offset, offset);
  const [from, to] = [path[step], path[step + 1] ?? path[step]].map(getPoint);
  const center = interpolatePoints(from, to, position - step);
  const trail = path.slice(Math.max(step - TRAIL_LENGTH, 0), step + 1).map(getPoint);
  const stroke = { color: `${PINK}99`, width: Math.max(grid.cellSize * 0.05, 1.5) };
  renderer.strokeLine([...trail, center], stroke, false, false);
  renderer.fillCircle(center, Math.max(grid.cellSize * 0.14, 4), PINK, "#fff");
}
