// One frame's cells: tints, tiles, digits and arrows.
import type { Scale, Tile } from "../payload.ts";
import { formatCell, formatPercent, formatSigned } from "./format.ts";
import { ACTION_BITS, type Frame } from "./frame.ts";
import { type Grid, MIN_SHAPE_CELL_SIZE } from "./grid.ts";
import { drawSmallCells, drawTinyCells } from "./pixels.ts";
import type { Point, Renderer } from "./renderer.ts";
import { CELL, type ColorMap, getTileShade, MIN_FONT_SIZE, SHAPES } from "./theme.ts";

// In pixels.
const MIN_ARROW_CELL_SIZE = 13;
const MIN_CARD_ARROW_CELL_SIZE = 52; // a small card shows only its route's actions
const MIN_ICON_CELL_SIZE = 30;
/** Of a cell, which leaves room for an example's arrows. */
const ANNOTATED = { digits: 0.19, qDigitsWidth: 0.26 };
/** Of a cell, for digits that would otherwise be dropped. Arrows then move to the edge. */
const TIGHT = { digitsWidth: 0.68, arrowReach: 0.41, arrowLength: 0.12 };

export class CellPainter {
  readonly #size: number;
  /** 0 if the cells have no digits. */
  #fontSize = 0;
  #decimals: number | null;
  #geometry: typeof TIGHT = CELL;

  constructor(
    readonly renderer: Renderer,
    readonly grid: Grid,
    readonly frame: Frame,
    readonly scale: Scale,
    readonly colorMap: ColorMap,
  ) {
    this.#size = grid.cellSize;
    this.#decimals = scale.decimals;
  }

  drawCells(): void {
    const { renderer, grid, frame, colorMap } = this;
    const hasShapes = this.#size >= MIN_SHAPE_CELL_SIZE;
    if (hasShapes) this.#chooseDigits();
    else if (this.#size < MIN_ARROW_CELL_SIZE || frame.q) {
      drawTinyCells(renderer, grid, frame, colorMap);
    } else drawSmallCells(renderer, grid, frame, colorMap, this.#drawStencil.bind(this));
    const masks = this.#listArrowMasks();
    for (const [state, tile] of frame.tiles.entries()) {
      const shade = getTileShade(tile, renderer.theme);
      if (hasShapes && shade) this.#drawTile(state, tile, shade.fill);
      else if (hasShapes) this.#drawFloor(state, masks[state] & ACTION_BITS);
      else if (tile.role === "goal") this.#drawIcon(tile, grid.getPoint(state), 2 * this.#size);
      if (!shade && (tile.role === "start" || tile.reward !== null)) this.#drawBadges(state, tile);
    }
  }

  /** An action that a disc of the route shows needs no arrow. */
  #listArrowMasks(): Uint16Array {
    const { actionMasks, route, panel } = this.frame;
    const masks = actionMasks.slice();
    if (panel.walk) masks.fill(0);
    if (panel.card && this.#size < MIN_CARD_ARROW_CELL_SIZE && this.#fontSize) masks.fill(0);
    for (const [, , state, action] of route.shape?.discs ?? []) masks[state] &= ~(1 << action);
    return masks;
  }

  /** The largest size at which every number fits; with fewer decimals, if none is legible. */
  #chooseDigits(): void {
    const { frame, scale, renderer } = this;
    const hasArrows = Boolean(frame.panel.annotations?.arrows.length);
    const numbers = new Set(frame.q ?? frame.values).add(0);
    const fitDigits = (decimals: number | null, maxWidth: number) => {
      const texts = new Set([...numbers].flatMap((value) => formatCell(value, decimals)));
      // The scale's ends count too, so that the size stays the same from frame to frame.
      texts.add(formatCell(0.9 * (scale.low || scale.high), decimals)[0]);
      const width = Math.max(...[...texts].map((text) => renderer.measureText(text)));
      const { digits } = hasArrows ? ANNOTATED : CELL;
      const maxSize = (frame.q ? CELL.qDigits : digits) / (decimals === null ? 1.35 : 1);
      const preferred = Math.max(this.#size * maxSize, MIN_FONT_SIZE);
      const size = Math.min(preferred, (this.#size * maxWidth) / width);
      this.#decimals = decimals;
      this.#fontSize = size >= MIN_FONT_SIZE ? size : 0;
      return this.#fontSize;
    };
    if (frame.q) fitDigits(scale.decimals, (hasArrows ? ANNOTATED : CELL).qDigitsWidth);
    if (frame.q || fitDigits(scale.decimals, CELL.digitsWidth)) return;
    this.#geometry = TIGHT;
    const candidates = frame.panel.card ? [scale.minDecimals] : [scale.decimals, scale.minDecimals];
    if (scale.decimals !== null) candidates.some((count) => fitDigits(count, TIGHT.digitsWidth));
  }

  /** Only the opacity counts. A tie of all actions is faint, since it says nothing. */
  #drawStencil(renderer: Renderer, mask: number): void {
    const isFullTie = mask === (1 << this.frame.world.directions.length) - 1;
    renderer.context.globalAlpha = isFullTie ? 0.2 : 0.8;
    this.#fillArrows(renderer, [this.#size / 2, this.#size / 2], mask, "#000");
  }

  #fillCell(state: number, fill: string, isOutlined = false): void {
    const side = this.#size * (1 - CELL.gap) - Number(isOutlined);
    const border = isOutlined ? { color: this.renderer.theme.colors.line, width: 1 } : undefined;
    const center = this.grid.getPoint(state);
    this.renderer.drawBox(center, [side, side], this.#size * CELL.radius, fill, border);
  }

  #drawFloor(state: number, mask: number): void {
    const { renderer, frame } = this;
    const [center, { ink, inspected }] = [this.grid.getPoint(state), renderer.theme.colors];
    const isUnknown = Number.isNaN(frame.values[state]);
    if (frame.q) this.#drawActionValues(state);
    else {
      this.#fillCell(state, this.colorMap(frame.tints[state]).fill, isUnknown);
      if (!frame.panel.walk) this.#drawNumber(frame.values[state], center, ink);
    }
    this.#fillArrows(renderer, center, mask, ink, state);
    if (frame.panel.hints && !frame.panel.card)
      this.#fillArrows(renderer, center, frame.panel.hints[state], inspected);
  }

  #drawNumber(value: number, [x, y]: Point, color: string, weight = 600): void {
    if (!this.#fontSize || Number.isNaN(value)) return;
    const lines = formatCell(value, this.#decimals);
    const style = { weight: value === 0 ? Math.min(weight, 400) : weight };
    for (const [index, line] of lines.entries()) {
      const offset = (index - (lines.length - 1) / 2) * this.#fontSize;
      this.renderer.drawText(line, [x, y + offset], this.#fontSize, color, style);
    }
  }

  /** With a `state`, an arrow's area is proportional to its probability. */
  #fillArrows(renderer: Renderer, [x, y]: Point, mask: number, color: string, state?: number) {
    const [size, { world, probabilities, q }] = [this.#size, this.frame];
    const { directions } = world;
    if (q && this.#fontSize && directions.length > 4) return; // the greedy action is in bold
    const [reach, length] = this.#getArrowGeometry((mask & (mask - 1)) === 0);
    for (const [action, [row, column]] of directions.entries()) {
      if (!(mask & (1 << action))) continue;
      const index = state === undefined ? -1 : state * directions.length + action;
      const scaled = size * length * Math.sqrt((probabilities?.[index] ?? 170) / 170);
      const shift = this.#fontSize ? 0.27 * size : 0;
      const center = [x + column * reach * size, y + row * reach * size];
      if (row || column) renderer.fillArrow(center, [row, column], scaled, color);
      else renderer.fillCircle([x + shift, y + shift], 0.4 * scaled, color);
    }
  }

  /** An arrow's distance from the centre, and its length. */
  #getArrowGeometry(isSingle: boolean): number[] {
    const { arrowReach, arrowLength } = this.#geometry;
    if (this.frame.q && this.#fontSize) return [CELL.qArrowReach, 0.6 * CELL.arrowLength];
    if (this.frame.q) return [CELL.arrowReach - 0.02, Math.max(CELL.arrowLength, 7 / this.#size)];
    if (this.#fontSize) return [arrowReach, arrowLength];
    return isSingle ? [0, 0.42] : [0.27, 0.26];
  }

  /** Four actions divide a cell into triangles, and eight into a 3×3 table. */
  #drawActionValues(state: number): void {
    const { renderer, grid, frame } = this;
    const [size, { directions }, { background, ink }] = [
      this.#size,
      frame.world,
      renderer.theme.colors,
    ];
    const [border, half] = [{ color: background, width: size / 90 }, (1 - CELL.gap) / 2];
    const first = state * directions.length;
    const tints = Array.from(directions, (_, action) => frame.qTints?.[first + action] ?? 0);
    this.#fillCell(state, renderer.theme.colors.unknown, tints.some(Number.isNaN));
    for (const [action, [dy, dx]] of directions.entries()) {
      if (Number.isNaN(tints[action])) continue;
      const { fill } = this.colorMap(tints[action]);
      const center = grid.getPoint(state, dx * CELL.qReach, dy * CELL.qReach);
      if (directions.length > 5)
        renderer.drawBox(center, [0.3 * size, 0.3 * size], size / 25, fill);
      else if (!dx && !dy) renderer.fillCircle(center, size * CELL.agentRadius, fill, border);
      else {
        // Each outer corner is cut off, as the round corner of the whole cell would.
        const corners = [
          [-0.94, 0.94],
          [-0.85, 1],
          [0.85, 1],
          [0.94, 0.94],
        ].map(([side, out]) =>
          grid.getPoint(state, (out * dx + side * dy) * half, (out * dy + side * dx) * half),
        );
        renderer.fillPolygon([grid.getPoint(state), ...corners], fill, border);
      }
      const isGreedy = frame.actionMasks[state] & (1 << action);
      this.#drawNumber(frame.q?.[first + action] ?? 0, center, ink, isGreedy ? 700 : 400);
    }
  }

  #drawBadges(state: number, { role, reward }: Tile): void {
    const { renderer, grid } = this;
    const [size, { colors }] = [this.#size, renderer.theme];
    const fontSize = Math.max(size * CELL.badgeDigits, MIN_FONT_SIZE);
    if (role === "start" && size < MIN_SHAPE_CELL_SIZE) {
      const border = { color: colors.ink, width: 2 };
      renderer.fillCircle(
        grid.getPoint(state),
        Math.max(size * 0.35, 3),
        colors.background,
        border,
      );
    } else if (role === "start") {
      const center = grid.getPoint(state, -CELL.badgeOffset, -CELL.badgeOffset);
      renderer.drawText("S", center, fontSize, colors.ink, { weight: 700 });
    }
    if (reward === null || size < MIN_ARROW_CELL_SIZE) return;
    const [text, fill] = [formatSigned(reward), colors[reward > 0 ? "goal" : "hole"]];
    const [width, height] = [(renderer.measureText(text) + 0.42) * fontSize, 1.17 * fontSize];
    if (width > 0.42 * size || this.frame.q) {
      const corners = [
        [0.2, -0.48],
        [0.48, -0.48],
        [0.48, -0.2],
      ];
      renderer.fillPolygon(
        corners.map(([x, y]) => grid.getPoint(state, x, y)),
        fill,
      );
      return;
    }
    const center = grid.getPoint(state, 0.48 - width / size / 2, height / size / 2 - 0.48);
    renderer.drawBox(center, [width, height], size * CELL.radius * 0.7, fill);
    renderer.drawText(text, center, fontSize, colors.tileInk);
  }

  #drawTile(state: number, tile: Tile, fill: string): void {
    const { renderer, grid, frame } = this;
    const [size, { colors }, center] = [this.#size, renderer.theme, grid.getPoint(state)];
    this.#fillCell(state, fill);
    if (tile.role === "wall") {
      const stroke = { color: colors.hatch, width: size * 0.03 };
      renderer.drawShape(SHAPES.hatch, center, [size, 0], "", stroke);
      return;
    }
    const [upper, lower] = [CELL.iconOffset, CELL.rewardOffset].map((y) =>
      grid.getPoint(state, 0, y),
    );
    const [value, reward] = [frame.values[state], formatSigned(tile.reward ?? 0)];
    const mode = this.#fontSize && !Number.isNaN(value) ? frame.panel.terminalText : "reward";
    const isEnding = frame.panel.terminalText === "probability" && tile.role !== "jump";
    const text = isEnding ? formatPercent(value) : reward;
    const maxWidth = 0.88 * size;
    if (mode === "value") this.#drawNumber(value, center, colors.tileInk);
    else if (mode === "both") {
      const tag = size < 56 ? reward : `r = ${reward}`;
      renderer.drawText(tag, upper, size * 0.19, colors.tileInk, { maxWidth, weight: 400 });
      this.#drawNumber(value, lower, colors.tileInk);
    } else if (size < MIN_ICON_CELL_SIZE || renderer.measureText(text) * MIN_FONT_SIZE > maxWidth) {
      this.#drawIcon(tile, center, 1.5 * size);
    } else {
      this.#drawIcon(tile, upper, size);
      renderer.drawText(text, lower, size * CELL.rewardDigits, colors.tileInk, { maxWidth });
    }
  }

  #drawIcon({ role }: Tile, center: Point, size: number): void {
    const { renderer } = this;
    const { tileInk, tileLine, pit } = renderer.theme.colors;
    const [unit, stroke] = [[size, 0], { color: tileLine, width: size / 45 }];
    if (role === "goal") renderer.drawShape(SHAPES.flag, center, unit, tileInk);
    else if (role === "hole") renderer.drawShape(SHAPES.pit, center, unit, pit, stroke);
    else renderer.drawShape(SHAPES.jump, center, unit, "", { ...stroke, width: size / 30 });
  }
}
