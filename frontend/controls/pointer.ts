// Mouse, pen and touch on the canvas: paint, inspect, point, and move the agent.

import { listCellsBetween } from "../render/grid.ts";
import type { Hit } from "../stage.ts";
import type { InputTarget } from "./input-target.ts";

const HOVER_DELAY_MS = 140;
const LONG_PRESS_MS = 450;

export class PointerInput {
  #press?: Hit;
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

  #handlePress(event: PointerEvent): void {
    const { board } = this;
    const hit = board.stage.findHit(event);
    if (hit?.state === undefined || !event.isPrimary) return;
    const brush = event.button ? undefined : board.paint;
    clearTimeout(this.#timer);
    this.#press = hit;
    board.stage.canvas.setPointerCapture(event.pointerId);
    if (brush)
      board.stage.stroke = { kind: "paint_cells", brush, cells: [hit.cell.map(Math.floor)] };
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
    const hit = stage.findHit(event);
    if (!hit || !event.isPrimary || hit.state === (this.#press ?? stage.hover)?.state) return;
    clearTimeout(this.#timer);
    if (this.#press && stage.stroke) this.#extendStroke(this.#press, hit, stage.stroke.cells);
    else if (event.pointerType === "mouse") this.#setHover(hit);
  }

  #extendStroke(from: Hit, to: Hit, cells: number[][]): void {
    const between = listCellsBetween(from.cell, to.cell);
    cells.push(...between.filter((cell) => to.grid.findState(cell) !== undefined));
    this.#press = to;
    this.board.stage.requestDraw();
  }

  #handleRelease(event: PointerEvent): void {
    const { board } = this;
    const [press, stroke] = [this.#press, board.stage.stroke];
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
