// What a worked example draws over a board: moves with their numbers, and labels in cells.
import type { Annotations, Arrow, CellLabel } from "../payload.ts";
import type { Frame } from "./frame.ts";
import type { Grid } from "./grid.ts";
import { outlineCell } from "./overlays.ts";
import type { Point, Renderer } from "./renderer.ts";
import { CELL, MIN_FONT_SIZE } from "./theme.ts";

const [MIN_LABELLED_CELL_SIZE, MIN_TAGGED_CELL_SIZE] = [40, 130]; // in pixels
// In cell widths. The loop points along x, and its head is at LOOP_END.
const LOOP_PATH = "M.25 -.07C.53 -.17 .53 .17 .3 .09";
const LOOP_END = [0.29, 0.085];
const PILL_DIGITS = 0.09;
const LABEL_DIGITS = 0.14;

const getPillFontSize = (grid: Grid) => Math.max(grid.cellSize * PILL_DIGITS, MIN_FONT_SIZE + 1);
const measurePill = (renderer: Renderer, text: string, fontSize: number) =>
  (renderer.measureText(text, 700) + 0.9) * fontSize;

function drawPill(renderer: Renderer, text: string, at: Point, fontSize: number, color: string) {
  const size = [measurePill(renderer, text, fontSize), 1.5 * fontSize];
  renderer.drawBox(at, size, fontSize, renderer.theme.colors.background, { color, width: 1.5 });
  renderer.drawText(text, at, fontSize, color, { weight: 700 });
}

/** Returns the point beside which its label stands, and the unit vector towards the label. */
function drawArrow(renderer: Renderer, grid: Grid, arrow: Arrow, color: string, isShort: boolean) {
  const size = grid.cellSize;
  const isLoop = arrow.source === arrow.target;
  const [[x, y], end] = [arrow.source, arrow.target].map((state) => grid.getPoint(state));
  const vector = isLoop ? arrow.direction.toReversed() : [end[0] - x, end[1] - y];
  const length = Math.hypot(...vector);
  const [dx, dy] = vector.map((component) => component / length);
  const locate = (along: number, across = 0) => [
    x + dx * along - dy * across,
    y + dy * along + dx * across,
  ];
  const width = Math.max(size * (0.012 + 0.024 * arrow.weight), 2);
  const head = 2 * width + Math.max(0.045 * size, 4);
  const side = dx ? [0, isLoop && dx < 0 ? 1 : -1] : [1, 0]; // the letter S is at the upper left
  if (isLoop) {
    const stroke = { color, width: Math.min(width, size / 45) };
    renderer.drawShape(LOOP_PATH, [x, y], [dx * size, dy * size], "", stroke);
    const heading = [-dy - 0.35 * dx, -dx + 0.35 * dy];
    renderer.fillArrow(locate(LOOP_END[0] * size, LOOP_END[1] * size), heading, 0.8 * head, color);
    return { anchor: locate(0.36 * size), side, clearance: 0.14 * size };
  }
  const inset = size * (isShort ? 0.46 : 0.35);
  const [tail, tip] = [locate(inset), locate(length - inset - head / 2)];
  const dashes = length > 1.5 * size ? [0, 2] : undefined;
  const { background } = renderer.theme.colors;
  renderer.strokeLine([tail, tip], { color: background, width: width + 3, dashes });
  renderer.fillArrow(tip, [dy, dx], head + 5, background);
  renderer.strokeLine([tail, tip], { color, width, dashes });
  renderer.fillArrow(tip, [dy, dx], head, color);
  return { anchor: locate(length / 2), side, clearance: size * (isShort ? 0.17 : 0.11) };
}

export function drawArrows(renderer: Renderer, grid: Grid, frame: Frame, arrows: Arrow[]): void {
  const { inspected, muted } = renderer.theme.colors;
  const fontSize = getPillFontSize(grid);
  const pills = arrows.map((arrow) => {
    const color = arrow.isCurrent ? inspected : muted;
    return { ...drawArrow(renderer, grid, arrow, color, frame.q !== null), color, arrow };
  });
  // A label takes the nearest free position on either side of its arrow.
  const placed: { center: Point; size: number[] }[] = [];
  for (const { anchor, side, clearance, color, arrow } of pills) {
    if (!arrow.label || grid.cellSize < MIN_LABELLED_CELL_SIZE) continue;
    const size = [measurePill(renderer, arrow.label, fontSize), 1.5 * fontSize];
    const extent = size[side[0] ? 0 : 1];
    const centers = [0.5, -0.5, 1.5, -1.5].map((offset) =>
      anchor.map((at, axis) => at + side[axis] * (Math.sign(offset) * clearance + offset * extent)),
    );
    const isFree = (center: Point) =>
      placed.every((other) =>
        center.some((at, i) => 2 * Math.abs(at - other.center[i]) >= size[i] + other.size[i] - 1),
      );
    const center = centers.find(isFree) ?? centers[0];
    placed.push({ center, size });
    drawPill(renderer, arrow.label, center, fontSize, color);
  }
}

function drawLabels(renderer: Renderer, grid: Grid, frame: Frame, labels: CellLabel[]): void {
  const { ink, inspected, muted } = renderer.theme.colors;
  const maxWidth = 0.94 * grid.cellSize;
  for (const [state, stack] of Map.groupBy(labels, (label) => label.state)) {
    for (const [index, { text, style }] of stack.entries()) {
      const color = { plain: ink, current: inspected, pending: muted, tag: muted }[style];
      const hasNumber = !Number.isNaN(frame.values[state]) || frame.tiles[state].reward !== null;
      if (style === "tag" || hasNumber) {
        const fontSize = Math.max(0.072 * grid.cellSize, MIN_FONT_SIZE);
        const fits = measurePill(renderer, text, fontSize) <= maxWidth;
        // In a small tile it lies on the border, clear of the reward.
        const inset = style === "tag" && grid.cellSize < MIN_TAGGED_CELL_SIZE ? 0 : 0.8;
        const [x, bottom] = grid.getPoint(state, 0, 0.47);
        const center = [x, bottom - fontSize * (inset + 1.6 * (stack.length - 1 - index))];
        drawPill(renderer, fits ? text : text.replace(/.*[:：] ?/, ""), center, fontSize, color);
        continue;
      }
      const offset = 1.2 * LABEL_DIGITS * (index - (stack.length - 1) / 2);
      const font = { maxWidth: 0.7 * maxWidth, weight: style === "pending" ? 400 : 700 };
      font.maxWidth = Math.max(font.maxWidth, renderer.measureText(text, 700) * MIN_FONT_SIZE);
      const center = grid.getPoint(state, 0, offset);
      renderer.drawText(text, center, LABEL_DIGITS * grid.cellSize, color, font);
    }
  }
}

export function drawAnnotations(
  renderer: Renderer,
  grid: Grid,
  frame: Frame,
  { arrows, labels, outlinedStates, outlinedActions }: Annotations,
): void {
  const [size, color] = [grid.cellSize, renderer.theme.colors.inspected];
  for (const state of outlinedStates) outlineCell(renderer, grid, state, color);
  for (const [state, action] of outlinedActions) {
    const [dy, dx] = grid.world.directions[action];
    const center = grid.getPoint(state, dx * CELL.qReach, dy * CELL.qReach);
    renderer.drawBox(center, [0.35 * size, 0.21 * size], 0.05 * size, "", { color, width: 2.5 });
  }
  drawArrows(renderer, grid, frame, arrows);
  drawLabels(renderer, grid, frame, labels);
}
