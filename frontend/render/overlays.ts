// What is drawn across and around cells: axes, outlines, the route, traces and the agent.
import type { Route } from "../payload.ts";
import { ACTION_BITS, type Frame, hasChanged, MARKED_BIT } from "./frame.ts";
import { type Grid, MIN_SHAPE_CELL_SIZE } from "./grid.ts";
import type { Point, Renderer } from "./renderer.ts";
import { CELL } from "./theme.ts";

const TRAIL_LENGTH = 12;
const MIN_LABEL_SPACING = 1.7; // in font sizes

export const DASHES = [1.2, 2.2];

/** The numbers of rows and columns, and each column's wind. */
export function drawAxes(renderer: Renderer, grid: Grid, hasNumbers: boolean): void {
  const { cellSize, world } = grid;
  const { fontSize, colors } = renderer.theme;
  const size = Math.min(Math.max(0.82 * fontSize, 0.14 * cellSize), fontSize); // the margin's room
  const stride = [1, 2, 5, 10].find((n) => n * cellSize >= MIN_LABEL_SPACING * size) ?? 20;
  for (let index = 0; hasNumbers && index < Math.max(world.height, world.width); index += stride) {
    const [x, y] = grid.scalePoint([index + 0.5, index + 0.5]);
    const drawNumber = (center: Point, align: CanvasTextAlign) =>
      renderer.drawText(String(index), center, size, colors.muted, { weight: 400, align });
    if (index < world.width) drawNumber([x, grid.y - 0.68 * fontSize], "center");
    if (index < world.height) drawNumber([grid.x - 0.4 * fontSize, y], "right");
  }
  for (const [column, strength] of world.wind.entries()) {
    const text =
      (strength > 0 ? "↑" : "↓") + (cellSize < MIN_SHAPE_CELL_SIZE ? "" : Math.abs(strength));
    const [x, y] = grid.scalePoint([column + 0.5, world.height]);
    if (strength) renderer.drawText(text, [x, y + 0.75 * fontSize], fontSize, colors.muted);
  }
}

export function outlineCell(
  renderer: Renderer,
  grid: Grid,
  state: number,
  color: string,
  isDashed = false,
): void {
  const size = grid.cellSize;
  const width = Math.min(Math.max(size / 32, 1.5), 4);
  const side = Math.max(size * (1 - CELL.gap) - width / 2, 6);
  const border = { color, width, dashes: isDashed ? DASHES : undefined };
  renderer.drawBox(grid.getPoint(state), [side, side], size * CELL.radius, "", border);
}

/** A box round a wrong number. */
export function markEntry(
  renderer: Renderer,
  grid: Grid,
  frame: Frame,
  [state, action]: [number, number | null],
): void {
  const size = grid.cellSize;
  const [dy, dx] = frame.q && action !== null ? grid.world.directions[action] : [0, 0];
  const center = grid.getPoint(state, dx * CELL.qReach, dy * CELL.qReach);
  const extent = frame.q ? [0.36 * size, 0.21 * size] : [0.76 * size, 0.38 * size];
  renderer.drawBox(center, extent, 0.05 * size, "", {
    color: renderer.theme.colors.error,
    width: 2.5,
  });
}

/** Errors and changed actions. The bitmap of tiny cells has them in its arrows' colours. */
export function drawMarks(renderer: Renderer, grid: Grid, frame: Frame): void {
  const { error, muted } = renderer.theme.colors;
  for (let state = 0; grid.cellSize >= 13 && state < frame.tiles.length; state++) {
    if (frame.actionMasks[state] & MARKED_BIT) outlineCell(renderer, grid, state, error, true);
    else if (hasChanged(frame, state)) outlineCell(renderer, grid, state, muted, true);
  }
}

export function drawRoute(renderer: Renderer, grid: Grid, route: Route, color: string): void {
  const [size, { shape, states }] = [grid.cellSize, route];
  if (!shape || size < MIN_SHAPE_CELL_SIZE) {
    const points = states.map((state) => grid.getPoint(state));
    if (points.length > 1) renderer.strokeLine(points, { color, width: Math.max(size * 0.2, 2) });
    return;
  }
  const stroke = { color, width: Math.max(size * CELL.routeWidth, 2) };
  const [origin, unit] = [
    [grid.x, grid.y],
    [size, 0],
  ];
  renderer.drawShape(shape.outline, origin, unit, "", stroke);
  renderer.drawShape(shape.dotted, origin, unit, "", { ...stroke, dashes: [0, 2.5] });
  for (const point of shape.dots) {
    renderer.fillCircle(grid.scalePoint(point), Math.max(size * CELL.dotRadius, 3), color);
  }
  for (const [, , state, action] of shape.discs) drawDisc(renderer, grid, state, action, color);
}

/** On the border at which the action aims. */
function drawDisc(renderer: Renderer, grid: Grid, state: number, action: number, color: string) {
  const { background } = renderer.theme.colors;
  const direction = grid.world.directions[action];
  const border = { color: background, width: Math.max(grid.cellSize / 60, 1) };
  const center = grid.getPoint(state, direction[1] / 2, direction[0] / 2);
  const radius = grid.cellSize * CELL.discRadius + border.width / 2;
  renderer.fillCircle(center, radius, color, border);
  renderer.fillArrow(center, direction, radius, background);
}

/** The actions of a route that aim elsewhere than it goes. One that the page names is violet. */
export function drawAims(renderer: Renderer, grid: Grid, frame: Frame, color: string): void {
  const { route, actionMasks, panel } = frame;
  if (!route.shape || grid.cellSize < MIN_SHAPE_CELL_SIZE) return;
  const shown = new Set(route.shape.discs.map(([, , state]) => state));
  for (const state of route.states) {
    const hint = panel.hints?.[state];
    const mask = hint || (shown.has(state) ? 0 : actionMasks[state] & ACTION_BITS);
    const action = Math.log2(mask);
    if (!Number.isInteger(action) || !grid.world.directions[action].some(Boolean)) continue;
    if (hint) outlineCell(renderer, grid, state, renderer.theme.colors.inspected);
    drawDisc(renderer, grid, state, action, hint ? renderer.theme.colors.inspected : color);
  }
}

/** A square in each cell's corner, whose area is proportional to its weight from 0 to 1. */
export function drawHighlights(renderer: Renderer, grid: Grid, highlights: number[][]): void {
  for (const [state, weight] of highlights) {
    const center = grid.getPoint(state, -CELL.badgeOffset, CELL.badgeOffset);
    const side = Math.max(grid.cellSize * 0.16, 5) * Math.sqrt(weight);
    renderer.drawBox(center, [side, side], 0, renderer.theme.colors.inspected);
  }
}

/** `position` is the number of steps taken along `path`, and may be fractional. */
export function drawAgent(
  renderer: Renderer,
  grid: Grid,
  path: number[],
  position: number,
  isCenterFree: boolean,
): void {
  const { inspected, background } = renderer.theme.colors;
  const step = Math.min(Math.floor(position), path.length - 1);
  const offset = isCenterFree ? 0 : CELL.badgeOffset - 0.02;
  const getPoint = (state: number) => grid.getPoint(state, offset, offset);
  const radius = Math.max(grid.cellSize * CELL.agentRadius, 4);
  // A line would cross the numbers, so the latest cells get dots that fade.
  for (let age = Math.min(step, TRAIL_LENGTH); age > 0; age--) {
    renderer.context.globalAlpha = 0.4 * (1 - age / (TRAIL_LENGTH + 1));
    renderer.fillCircle(getPoint(path[step - age]), 0.4 * radius, inspected);
  }
  renderer.context.globalAlpha = 1;
  const [from, to] = [path[step], path[step + 1] ?? path[step]].map(getPoint);
  const center = from.map((start, axis) => start + (to[axis] - start) * (position - step));
  renderer.fillCircle(center, radius, inspected, { color: background, width: radius / 5 });
}
