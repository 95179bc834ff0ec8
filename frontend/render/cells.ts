// One frame of one world, in layers: fills, then outlines and lines, then arrows and text.
import type { Scale, Tile } from "../payload.ts";
import { type ColorMap, INK, PINK, type Shade } from "./colors.ts";
import { formatCell, formatPercent, formatSigned } from "./format.ts";
import { ACTION_BITS, type Frame, MARKED_BIT } from "./frame.ts";
import { type Grid, getUnitVector, MIN_TEXT_CELL_SIZE } from "./grid.ts";
import { drawJumps, drawRoute, drawWind } from "./overlays.ts";
import { drawSmallCells, drawTinyCells, HOLE_MASK } from "./pixels.ts";
import type { Point, Renderer } from "./renderer.ts";

const MIN_SHAPE_CELL_SIZE = 13;
const MIN_Q_SHAPE_CELL_SIZE = 24;
const MIN_Q_TEXT_CELL_SIZE = 56;
/** Fractions of a cell's side. Arrows lie outside the text's width, so the two never touch. */
const TEXT_WIDTH = 0.62;
const ARROW_LENGTH = 0.125;

export class CellPainter {
  readonly #size: number;
  readonly #hasText: boolean;
  /** Whether the fills and arrows are one bitmap. */
  readonly #isSmall: boolean;
  readonly #routeStates: Set<number>;

  constructor(
    readonly renderer: Renderer,
    readonly grid: Grid,
    readonly frame: Frame,
    readonly scale: Scale,
    readonly colorMap: ColorMap,
  ) {
    this.#size = grid.cellSize;
    this.#hasText = this.#size >= MIN_TEXT_CELL_SIZE;
    this.#isSmall = !this.#hasText && !frame.q && !frame.probabilities;
    this.#routeStates = new Set(frame.route.states);
  }

  drawFrame(drawOutlines?: () => void): void {
    const { renderer, grid, frame } = this;
    const isTiny = this.#size < (frame.q ? MIN_Q_SHAPE_CELL_SIZE : MIN_SHAPE_CELL_SIZE);
    if (isTiny) drawTinyCells(renderer, grid, frame, this.colorMap);
    else if (this.#isSmall)
      drawSmallCells(renderer, grid, frame, this.colorMap, this.#drawStencil.bind(this));
    else for (const state of frame.tiles.keys()) this.#fillCell(state);
    drawOutlines?.();
    drawWind(renderer, grid);
    drawJumps(renderer, grid, frame.tiles);
    if (!frame.q) drawRoute(renderer, grid, frame.route, frame.tiles);
    if (isTiny) return;
    const fontSize = this.#chooseFontSize();
    for (const [state, tile] of frame.tiles.entries()) {
      const tileShade = renderer.theme.tiles[tile.role];
      if (tileShade) this.#labelTile(state, tile, tileShade, fontSize);
      else this.#labelFloor(state, tile, fontSize);
    }
  }

  /** One size for the board: the largest at which this frame's numbers and the scale's fit. */
  #chooseFontSize(): number {
    const { frame, scale } = this;
    const isDense = frame.world.directions.length > 5;
    if (!this.#hasText) return 0;
    const numbers = [...(frame.q ?? frame.values), scale.low, scale.high];
    const texts = new Set(numbers.flatMap((value) => formatCell(value, scale.decimals)));
    const width = Math.max(...[...texts].map((text) => this.renderer.measureText(text)));
    const lineCount = scale.decimals === null ? 1.35 : 1;
    const [maxSize, maxWidth] = frame.q ? [0.17, isDense ? 0.29 : 0.33] : [0.32, TEXT_WIDTH];
    return this.#size * Math.min(maxSize / lineCount, maxWidth / width);
  }

  /** Only the opacity counts. A tie of all actions is faint, since it says nothing. */
  #drawStencil(renderer: Renderer, mask: number): void {
    const center = [this.#size / 2, this.#size / 2];
    const isFullTie = mask === (1 << this.frame.world.directions.length) - 1;
    renderer.context.globalAlpha = isFullTie || mask === HOLE_MASK ? 0.28 : 1;
    if (mask !== HOLE_MASK) this.#fillArrows(renderer, center, 0, mask, INK);
    else renderer.fillCircle(center, this.#size * 0.35, "transparent", INK);
  }

  #fillCell(state: number): void {
    const { renderer, grid, frame } = this;
    const { role } = frame.tiles[state];
    const gap = this.#hasText ? 1 : 0.5;
    const tileShade = renderer.theme.tiles[role];
    const { fill } = tileShade ?? this.colorMap(frame.values[state]);
    if (!tileShade && frame.q && frame.world.directions.length > 5) return; // gaps separate the tables
    const corner = grid.getPoint(state, 0, 0).map((edge) => edge + gap);
    renderer.fillRectangle(corner, this.#size - 2 * gap, this.#size - 2 * gap, fill);
    if (role === "hole")
      renderer.fillCircle(grid.getPoint(state), this.#size * 0.42, fill, "#3d4452");
  }

  #labelFloor(state: number, tile: Tile, fontSize: number): void {
    const { renderer, grid, frame } = this;
    const shade = this.colorMap(frame.values[state]);
    const mask = frame.actionMasks[state];
    if (frame.q) this.#drawActionValues(state, fontSize);
    else {
      if (this.#hasText) this.#drawValue(state, grid.getPoint(state), fontSize, shade);
      // A bitmap has its arrows already, but the route covers them.
      if (!this.#isSmall || (this.#routeStates.has(state) && this.#routeStates.size > 1))
        this.#drawArrows(state, mask & ACTION_BITS, shade.ink, shade.fill);
      if (frame.panel.hints) this.#drawArrows(state, frame.panel.hints[state], PINK, "#fff");
    }
    this.#drawBadges(state, tile);
    const hasChanged = frame.previousMasks && (frame.previousMasks[state] ^ mask) & ACTION_BITS;
    if (hasChanged || mask & MARKED_BIT)
      grid.outlineCell(renderer, state, PINK, mask >= MARKED_BIT);
  }

  #drawValue(state: number, center: Point, fontSize: number, shade: Shade): void {
    const lines = formatCell(this.frame.values[state], this.scale.decimals);
    if (this.#routeStates.has(state)) {
      const width = Math.max(...lines.map((line) => this.renderer.measureText(line))) + 0.15;
      this.renderer.fillPill(center, width * fontSize, lines.length * fontSize, shade.fill);
    }
    this.#drawLines(lines, center, fontSize, shade.ink);
  }

  #drawLines(lines: string[], [x, y]: Point, fontSize: number, color: string, weight = 600): void {
    for (const [index, line] of lines.entries()) {
      const offset = (index - (lines.length - 1) / 2 + 0.04) * fontSize;
      this.renderer.drawText(line, [x, y + offset], fontSize, color, { weight });
    }
  }

  #drawArrows(state: number, mask: number, color: string, borderColor: string): void {
    const border = this.#isSmall ? undefined : borderColor;
    this.#fillArrows(this.renderer, this.grid.getPoint(state), state, mask, color, border);
  }

  #fillArrows(
    renderer: Renderer,
    [x, y]: Point,
    state: number,
    mask: number,
    color: string,
    borderColor?: string,
  ): void {
    const [size, { world, probabilities }] = [this.#size, this.frame];
    const isSingle = (mask & (mask - 1)) === 0;
    const compact = isSingle ? [0.24, 0.42] : [0.46, 0.24];
    const [reach, length] = this.#hasText ? [0.465, ARROW_LENGTH] : compact;
    const border = borderColor ? { color: borderColor, width: size / 60 } : undefined;
    for (const [action, offset] of world.directions.entries()) {
      if (!(mask & (1 << action))) continue;
      // An arrow's area is proportional to its probability.
      const probability = (probabilities?.[state * world.directions.length + action] ?? 170) / 255;
      const factor = Math.sqrt(1.5 * probability);
      if (!offset.some(Boolean)) {
        const shift = this.#hasText ? 0.26 * size : 0;
        const radius = size * factor * (this.#hasText ? 0.06 : 0.14);
        renderer.fillCircle([x + shift, y + shift], radius, color);
        continue;
      }
      const tip = [x + offset[1] * reach * size, y + offset[0] * reach * size];
      renderer.fillArrowhead(tip, getUnitVector(offset), length * size * factor, color, border);
    }
  }

  /** Four actions divide a cell into triangles, and eight into a 3×3 table. */
  #drawActionValues(state: number, fontSize: number): void {
    const { renderer, grid, frame } = this;
    const [size, { directions }] = [this.#size, frame.world];
    const hasText = size >= MIN_Q_TEXT_CELL_SIZE;
    const border = hasText ? { color: renderer.theme.background, width: 0.8 } : undefined;
    const [x, y] = grid.getPoint(state);
    for (const [action, [dy, dx]] of directions.entries()) {
      const value = frame.q?.[state * directions.length + action] ?? Number.NaN;
      const { fill, ink } = this.colorMap(value);
      const center = [x + dx * size * 0.31, y + dy * size * 0.31];
      if (directions.length > 5)
        renderer.fillRectangle(
          center.map((at) => at - size * 0.15),
          size * 0.3,
          size * 0.3,
          fill,
        );
      else if (!dx && !dy) renderer.fillCircle(center, size * 0.14, fill, border?.color);
      else {
        const corners = [1, -1].map((side) => [
          x + (dx + side * dy) * (size / 2 - 1),
          y + (dy + side * dx) * (size / 2 - 1),
        ]);
        renderer.fillPolygon([[x, y], ...corners], fill, border);
      }
      const isGreedy = frame.actionMasks[state] & (1 << action);
      const lines = formatCell(value, this.scale.decimals);
      if (hasText) this.#drawLines(lines, center, fontSize, ink, isGreedy ? 700 : 400);
      if (!isGreedy) continue;
      const underline = [center[0] - size * 0.11, center[1] + 0.52 * lines.length * fontSize];
      if (hasText) renderer.fillRectangle(underline, size * 0.22, size / 45, ink);
      else renderer.fillCircle(center, size * 0.07, ink);
    }
  }

  #drawBadges(state: number, tile: Tile): void {
    const { renderer, grid, frame } = this;
    const size = this.#size;
    const isCrowded = Boolean(frame.q) || !this.#hasText;
    if (tile.role === "start") {
      const center = isCrowded ? grid.getPoint(state, 0.1, 0.1) : grid.getPoint(state, 0.25, 0.2);
      const radius = Math.max(size * (isCrowded ? 0.075 : 0.1), 3.5);
      renderer.fillCircle(center, radius, "#fff", INK);
      if (this.#hasText) this.#drawLines(["S"], center, radius * 1.8, INK, 700);
    }
    if (tile.reward === null) return;
    const { fill, ink } = renderer.theme.tiles[tile.reward > 0 ? "goal" : "hole"] as Shade;
    if (isCrowded) {
      const corners = [0.76, 1, 1].map((across, i) =>
        grid.getPoint(state, across, i > 1 ? 0.24 : 0),
      );
      renderer.fillPolygon(corners, fill, { color: ink, width: 0.5 });
      return;
    }
    const center = grid.getPoint(state, 0.78, 0.2);
    renderer.fillPill(center, size * 0.3, size * 0.2, fill, { color: ink, width: 0.5 });
    const style = { maxWidth: size * 0.27 };
    renderer.drawText(formatSigned(tile.reward), center, size * 0.18, ink, style);
  }

  /** A reward is a bordered tag, so that it does not read as a value. */
  #labelTile(state: number, tile: Tile, shade: Shade, fontSize: number): void {
    const { renderer, grid, frame } = this;
    const [size, { terminalText }] = [this.#size, frame.panel];
    const icon = { goal: "★", jump: tile.symbol }[tile.role as string] ?? "";
    if (tile.role === "wall") return;
    if (!this.#hasText) {
      renderer.drawText(icon, grid.getPoint(state), size * 0.8, shade.ink);
      return;
    }
    const isEnding = terminalText === "probability" && tile.role !== "jump";
    const hasNumber = isEnding || terminalText === "both" || terminalText === "value";
    const lower = grid.getPoint(state, 0.5, terminalText === "value" ? 0.5 : 0.64);
    if (isEnding) {
      const text = formatPercent(frame.values[state]);
      renderer.drawText(text, lower, fontSize * 0.85, shade.ink, { maxWidth: size * 0.7 });
    } else if (hasNumber) {
      const lines = formatCell(frame.values[state], this.scale.decimals);
      this.#drawLines(lines, lower, fontSize, shade.ink);
    } else renderer.drawText(icon, grid.getPoint(state, 0.5, 0.29), size * 0.32, shade.ink);
    if (terminalText === "value") return;

    const center = grid.getPoint(state, 0.5, hasNumber ? 0.31 : icon ? 0.66 : 0.5);
    const text = `${size < 44 ? "" : "r = "}${formatSigned(tile.reward ?? 0)}`;
    const tagSize = size * (size < 44 ? 0.28 : 0.2);
    const width = Math.min(renderer.measureText(text) * tagSize, size * 0.66);
    const border = { color: shade.ink, width: Math.max(size / 90, 0.6) };
    renderer.fillPill(center, width + size * 0.1, tagSize * 1.25, shade.fill, border);
    renderer.drawText(text, center, tagSize, shade.ink, { maxWidth: width });
  }
}
