// The colour bar, the key and the world's rules, wrapped into as many rows as they need.
import type { LegendEntry, Picture, Scale } from "../payload.ts";
import type { Frame } from "./frame.ts";
import { DASHES } from "./overlays.ts";
import type { Point, Renderer } from "./renderer.ts";
import { createColorMap } from "./theme.ts";

const MAX_SYMBOL_COUNT = 3; // with the colour bar, four entries
const TEXT_SCALE = 0.875;
const ROW_HEIGHT = 1.5; // in font sizes, as are all widths here
const RAMP_WIDTH = 5;
const ENTRY_GAP = 1.3;

/** A piece of an entry, and how to draw it from its left edge's midpoint. */
interface Piece {
  width: number;
  draw(position: Point, size: number): void;
}

const sumWidths = (pieces: Piece[]) => pieces.reduce((sum, piece) => sum + piece.width, 0);

function createLabel(renderer: Renderer, text: string, gap: number, maxWidth = Infinity): Piece {
  const width = Math.min(renderer.measureText(text, 400), maxWidth);
  return {
    width: width + gap,
    draw(position, size) {
      const style = { align: "left", weight: 400, maxWidth: width * size + 0.5 } as const;
      renderer.drawText(text, position, size, renderer.theme.colors.muted, style);
    },
  };
}

/** Negative and positive values have a ramp each, so that both ends show their true values. */
function createColorBar(renderer: Renderer, scale: Scale): Piece[] {
  const { low, high, logFloor, labels } = scale;
  const colorMap = createColorMap(scale, renderer.theme);
  const width = low < 0 && high > 0 ? 0.6 * RAMP_WIDTH : RAMP_WIDTH;
  const createRamp = (end: number): Piece => ({
    width: width + 0.4,
    draw([x, y], size) {
      const { context } = renderer;
      const gradient = context.createLinearGradient(x, 0, x + width * size, 0);
      for (let t = 0; t <= 1; t += 1 / 8) {
        const magnitude = logFloor ? logFloor ** (1 - t) * Math.abs(end) ** t : Math.abs(end) * t;
        gradient.addColorStop(end < 0 ? 1 - t : t, colorMap(Math.sign(end) * magnitude).fill);
      }
      context.beginPath();
      context.roundRect(x, y - size * 0.35, width * size, size * 0.7, size);
      Object.assign(context, { fillStyle: gradient }).fill();
    },
  });
  const [lowLabel, zeroLabel, highLabel] = labels.map((text) => createLabel(renderer, text, 0.4));
  return [
    createLabel(renderer, scale.label, 0.6),
    ...(low < 0 ? [lowLabel, createRamp(low)] : []),
    zeroLabel,
    ...(high > 0 ? [createRamp(high), highLabel] : []),
    createLabel(renderer, "", ENTRY_GAP - 0.4),
  ];
}

function drawSymbol(renderer: Renderer, symbol: string, [x, y]: Point, size: number): void {
  const { ink, inspected, error, muted, border, unknown } = renderer.theme.colors;
  const [center, square] = [
    [x + 0.7 * size, y],
    [size, size],
  ];
  const drawDashes = (color: string) =>
    renderer.drawBox(center, square, 3, "", { color, width: 1.5, dashes: DASHES });
  const painters: Record<string, () => void> = {
    policy: () => renderer.fillArrow(center, [0, 1], 0.85 * size, ink),
    hint: () => renderer.fillArrow(center, [0, 1], 0.85 * size, inspected),
    route: () =>
      renderer.drawBox(center, [1.4 * size, 0.8 * size], 3, "", { color: ink, width: 2 }),
    marked: () => drawDashes(error),
    changed: () => drawDashes(muted),
    agent: () => renderer.fillCircle(center, size * 0.45, inspected),
    highlight: () => renderer.drawBox(center, [0.6 * size, 0.6 * size], 0, inspected),
    unknown: () => renderer.drawBox(center, square, 3, unknown, { color: border, width: 1 }),
  };
  painters[symbol]?.();
}

function wrapEntries(renderer: Renderer, picture: Picture, symbols: LegendEntry[], width: number) {
  const maxWidth = width / (renderer.theme.fontSize * TEXT_SCALE);
  const { hasLegend, scale } = picture;
  const entries = [
    ...(hasLegend && scale.low < scale.high ? [createColorBar(renderer, scale)] : []),
    ...symbols
      .slice(0, hasLegend ? MAX_SYMBOL_COUNT : 0)
      .map(({ symbol, label }): Piece[] => [
        { width: 1.8, draw: (position, size) => drawSymbol(renderer, symbol, position, size) },
        createLabel(renderer, label, ENTRY_GAP),
      ]),
    ...picture.rules.map((rule) => [createLabel(renderer, rule, 0.7, maxWidth)]),
  ];
  const rows: Piece[][] = [];
  for (const entry of entries) {
    const row = rows.at(-1);
    if (row && sumWidths([...row, ...entry]) - 0.4 <= maxWidth) row.push(...entry);
    else rows.push(entry);
  }
  return rows;
}

/** It is the same for every frame, so that the board stands still while it plays. */
export function measureLegendHeight(renderer: Renderer, picture: Picture, width: number): number {
  const symbols = picture.legend.filter(({ symbol }) => symbol !== "changed");
  const rowCount = wrapEntries(renderer, picture, symbols, width).length;
  return (rowCount * ROW_HEIGHT + 0.8) * renderer.theme.fontSize * TEXT_SCALE;
}

/** Only the symbols that these frames draw, and no more of them than fit the reserved rows. */
export function drawLegend(
  renderer: Renderer,
  picture: Picture,
  frames: Frame[],
  top: number,
  width: number,
): void {
  const size = renderer.theme.fontSize * TEXT_SCALE;
  const symbols = picture.legend.filter(({ symbol }, bit) =>
    frames.some(
      ({ panel, index, previousMasks }) =>
        panel.symbolMasks[index] & (1 << bit) && (symbol !== "changed" || previousMasks),
    ),
  );
  const maxRowCount = measureLegendHeight(renderer, picture, width) / size / ROW_HEIGHT;
  let rows = wrapEntries(renderer, picture, symbols, width);
  while (rows.length > maxRowCount && symbols.pop()) {
    rows = wrapEntries(renderer, picture, symbols, width);
  }
  for (const [index, row] of rows.entries()) {
    let x = Math.max((width - (sumWidths(row) - 0.4) * size) / 2, 0);
    for (const piece of row) {
      piece.draw([x, top + ((index + 0.5) * ROW_HEIGHT + 0.8) * size], size);
      x += piece.width * size;
    }
  }
}
