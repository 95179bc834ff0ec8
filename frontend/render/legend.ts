// The colour bar and the key, wrapped into as many rows as they need.
import type { Picture, Scale } from "../payload.ts";
import { createColorMap, INK, INSPECTED_COLOR, NEXT_COLOR, PINK, ROUTE_COLOR } from "./colors.ts";
import { formatNumber } from "./format.ts";
import { HIGHLIGHT_COLOR, JUMP_COLOR } from "./overlays.ts";
import type { Point, Renderer } from "./renderer.ts";

const TEXT_SCALE = 0.92;
const ROW_HEIGHT = 1.35; // in font sizes, as are all widths here
const RAMP_WIDTH = 4;
const ITEM_GAP = 0.8;

/** A piece of an entry, and how to draw it from its left edge's midpoint. */
interface Piece {
  width: number;
  draw(position: Point, size: number): void;
}

export interface Legend {
  rows: Piece[][];
  height: number;
}

const sumWidths = (pieces: Piece[]) => pieces.reduce((sum, piece) => sum + piece.width, 0);

function createLabel(renderer: Renderer, text: string, gap = 0.3): Piece {
  const style = { align: "left", weight: 400 } as const;
  return {
    width: renderer.measureText(text, 400) + gap,
    draw: (position, size) =>
      renderer.drawText(text, position, size, renderer.theme.textColor, style),
  };
}

/** Negative and positive values have a ramp each, so that both ends show their true values. */
function createColorBar(renderer: Renderer, scale: Scale): Piece[] {
  const { low, high, logFloor } = scale;
  const colorMap = createColorMap(scale, renderer.theme);
  const createRamp = (end: number): Piece => ({
    width: RAMP_WIDTH + 0.3,
    draw([x, y], size) {
      for (let i = 0; i < 32; i++) {
        const t = end < 0 ? 1 - i / 31 : i / 31;
        const magnitude = logFloor ? logFloor ** (1 - t) * Math.abs(end) ** t : Math.abs(end) * t;
        const [sliceWidth, { fill }] = [
          (RAMP_WIDTH * size) / 32,
          colorMap(Math.sign(end) * magnitude),
        ];
        renderer.fillRectangle(
          [x + i * sliceWidth, y - size * 0.4],
          sliceWidth + 0.6,
          size * 0.8,
          fill,
        );
      }
    },
  });
  const sign = low < 0 ? (high > 0 ? "±" : "−") : "";
  return [
    createLabel(renderer, scale.label, 0.5),
    ...(low < 0 ? [createLabel(renderer, formatNumber(low)), createRamp(low)] : []),
    createLabel(renderer, logFloor ? sign + formatNumber(logFloor, 2) : "0"),
    ...(high > 0 ? [createRamp(high), createLabel(renderer, formatNumber(high))] : []),
    createLabel(renderer, "", ITEM_GAP - 0.3),
  ];
}

function drawSymbol(renderer: Renderer, symbol: string, [x, y]: Point, size: number): void {
  const { theme } = renderer;
  const [corner, center, end] = [
    [x, y - size / 2],
    [x + size / 2, y],
    [x + size, y],
  ];
  const drawSquare = (color: string, isDashed = false) =>
    renderer.strokeSquare(corner, size, { color, width: 2 }, isDashed);
  const drawLine = (color: string, isDotted = false) =>
    renderer.strokeLine([[x + 2, y], end], { color, width: size / 4 }, isDotted);
  const drawGlyph = (text: string, color = theme.textColor) =>
    renderer.drawText(text, center, size * 0.9, color);
  const shade = symbol === "unknown" ? theme.unknown : theme.tiles[symbol as "wall"];
  if (shade) renderer.fillRectangle(corner, size, size, shade.fill);
  const painters: Record<string, () => unknown> = {
    route: () => drawLine(ROUTE_COLOR),
    slipRoute: () => drawLine(ROUTE_COLOR, true),
    changed: () => drawSquare(PINK),
    marked: () => drawSquare(PINK, true),
    inspected: () => drawSquare(INSPECTED_COLOR),
    next: () => drawSquare(NEXT_COLOR),
    otherNext: () => drawSquare(NEXT_COLOR, true),
    policy: () => renderer.fillArrowhead(end, [1, 0], size * 0.6, theme.textColor),
    hint: () => renderer.fillArrowhead(end, [1, 0], size * 0.6, PINK),
    stay: () => renderer.fillCircle(center, size * 0.25, theme.textColor),
    greedy: () => renderer.fillRectangle([x, y + size * 0.3], size, 2, theme.textColor),
    agent: () => renderer.fillCircle(center, size * 0.4, PINK, "#fff"),
    highlight: () => renderer.fillCircle(center, size * 0.35, HIGHLIGHT_COLOR, INK),
    hole: () => renderer.fillCircle(center, size * 0.36, "#000", "#8a8f98"),
    goal: () => drawGlyph("★", INK),
    jump: () => renderer.fillArrowhead(end, [1, 0], size * 0.5, JUMP_COLOR),
    unknown: () => drawGlyph("?", theme.unknown.ink),
    wind: () => drawGlyph("↑"),
    reward() {
      renderer.fillPill(center, size, size * 0.8, theme.background, {
        color: theme.textColor,
        width: 0.6,
      });
      drawGlyph("r");
    },
    start() {
      renderer.fillCircle(center, size * 0.45, "#fff", INK);
      drawGlyph("S", INK);
    },
  };
  painters[symbol]?.();
}

export function layOutLegend(renderer: Renderer, picture: Picture, maxWidth: number): Legend {
  const size = renderer.theme.fontSize * TEXT_SCALE;
  const entries = picture.legend.map(({ symbol, label }): Piece[] => [
    { width: 1.3, draw: (position) => drawSymbol(renderer, symbol, position, size) },
    createLabel(renderer, label, ITEM_GAP),
  ]);
  const rows = [createColorBar(renderer, picture.scale)];
  for (const entry of entries) {
    const row = rows[rows.length - 1];
    if ((sumWidths([...row, ...entry]) - ITEM_GAP) * size > maxWidth) rows.push(entry);
    else row.push(...entry);
  }
  return { rows, height: (rows.length * ROW_HEIGHT + 0.4) * size };
}

export function drawLegend(renderer: Renderer, legend: Legend, top: number, width: number): void {
  const rowSize = renderer.theme.fontSize * TEXT_SCALE;
  for (const [index, row] of legend.rows.entries()) {
    const rowWidth = sumWidths(row) - ITEM_GAP;
    const size = Math.min(rowSize, width / rowWidth);
    let x = (width - rowWidth * size) / 2;
    for (const piece of row) {
      piece.draw([x, top + ((index + 0.5) * ROW_HEIGHT + 0.4) * rowSize], size);
      x += piece.width * size;
    }
  }
}
