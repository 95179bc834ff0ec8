// Mouse, pen and touch on the canvas: paint, inspect, point, and move the agent.

import { listCellsBetween } from "../render/grid.ts";
import { findBorder, hasWall, listBordersBetween } from "../render/walls.ts";
import type { Hit, Stroke } from "../stage.ts";
import type { InputTarget } from "./input-target.ts";

const HOVER_DELAY_MS = 140;
const LONG_PRESS_MS = 450;
const BORDER_REACH = { mouse: 0.15, touch: 0.22 }; // of a cell
const MIN_BORDER_CELL_SIZE = 12; // in pixels; on smaller cells a stroke always paints cells

export class PointerInput {
  #press?: Hit;
  #pressedBorder: Hit["border"];
  #timer = 0;

  constructor(readonly board: InputTarget) {
    const { canvas } = board.stage;
    canvas.onpointerdown = (event) => this.#handlePress(event);
    canvas.onpointermove = (event) => this.#handleMove(event);
    canvas.onpointerup = (event) => event.isPrimary && this.#handleRelease(event);
    canvas.onpointercancel = () => this.#cancelPress(); // the browser took the gesture to scroll
    canvas.onpointerleave = () => this.#setHover(undefined);
    canvas.oncontextmenu = (event) => event.preventDefault();
    // Only Tab focuses the canvas. After a click, the arrow keys still step the timeline.
    canvas.onmousedown = (event) => {
      event.preventDefault();
      board.root.focus({ preventScroll: true }); // in a notebook, keys act only with the focus
    };
  }

  /** Near a border, Wall paints the border, and so does Floor where it has a wall to erase. */
  #findHit(event: PointerEvent): Hit | undefined {
    const [hit, role] = [this.board.stage.findHit(event), this.board.paint?.role];
    if (!hit || hit.grid.cellSize < MIN_BORDER_CELL_SIZE) return hit;
    const { world } = hit.grid;
    const reach = BORDER_REACH[event.pointerType === "touch" ? "touch" : "mouse"];
    const border = findBorder(world, hit.cell, reach);
    const isPainted = border && (role === "wall" || (role === "floor" && hasWall(world, border)));
    return isPainted ? { ...hit, border } : hit;
  }

  #handlePress(event: PointerEvent): void {
    const { board } = this;
    const hit = this.#findHit(event);
    if (hit?.state === undefined || !event.isPrimary) return;
    const brush = event.button ? undefined : board.paint;
    clearTimeout(this.#timer);
    this.#press = hit;
    board.stage.canvas.setPointerCapture(event.pointerId);
    const target = hit.border ? { cells: [], walls: [] } : { cells: [hit.cell.map(Math.floor)] };
    if (brush) board.stage.stroke = { kind: "paint_cells", brush, ...target };
    this.#pressedBorder = hit.border;
    if (brush && hit.border) this.#extendStroke(hit, hit, board.stage.stroke as Stroke);
    if (event.pointerType === "mouse") {
      board.stage.requestDraw();
      return;
    }
    const { state } = hit;
    this.#timer = window.setTimeout(() => {
      this.#cancelPress();
      board.inspectState(state, true);
    }, LONG_PRESS_MS);
  }

  #handleMove(event: PointerEvent): void {
    const { stage } = this.board;
    const hit = this.#findHit(event);
    if (!hit || !event.isPrimary) return;
    const previous = this.#press ?? stage.hover;
    const isSameBorder = this.#press || String(hit.border) === String(previous?.border);
    if (hit.state !== previous?.state) clearTimeout(this.#timer);
    else if (isSameBorder && !stage.stroke?.walls) return;
    if (this.#press && stage.stroke) this.#extendStroke(this.#press, hit, stage.stroke);
    else if (event.pointerType === "mouse") this.#setHover(hit);
  }

  #extendStroke(from: Hit, to: Hit, { cells, walls }: Stroke): void {
    if (walls) {
      for (const border of listBordersBetween(to.grid.world, from.cell, to.cell)) {
        if (String(border) === String(walls.at(-1))) continue;
        walls.push(border);
        if (walls.length > 1) clearTimeout(this.#timer);
      }
    } else {
      const between = listCellsBetween(from.cell, to.cell);
      cells.push(...between.filter((cell) => to.grid.findState(cell) !== undefined));
    }
    this.#press = to;
    this.board.stage.requestDraw();
  }

  #handleRelease(event: PointerEvent): void {
    const { board } = this;
    const [press, stroke] = [this.#press, board.stage.stroke];
    if (this.#pressedBorder && stroke?.walls?.length === 0) stroke.walls.push(this.#pressedBorder);
    // A mouse's stroke is already drawn, and a second draw would delay the answer.
    this.#cancelPress(!stroke || event.pointerType !== "mouse");
    if (stroke) board.sendEvent(stroke);
    else if (press?.state !== undefined) board.activateCell(press.state, press.panelIndex);
  }

  #cancelPress(needsDraw = true): void {
    clearTimeout(this.#timer);
    this.#press = this.board.stage.stroke = this.board.stage.hover = undefined;
    if (needsDraw) this.board.stage.requestDraw();
  }

  #setHover(hit: Hit | undefined): void {
    const { board } = this;
    const state = hit?.panelIndex === 0 ? hit.state : undefined;
    clearTimeout(this.#timer);
    board.stage.hover = hit;
    board.stage.requestDraw();
    // Without a brush a click inspects, and the choice stays while the pointer moves on.
    if (state === undefined || !board.paint) return;
    this.#timer = window.setTimeout(() => board.inspectState(state), HOVER_DELAY_MS);
  }
}
