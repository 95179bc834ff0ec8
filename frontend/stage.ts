// The canvas: draws the timeline's frame, and what the pointer and the inspector add to it.
import type { Board } from "./board.ts";
import { createDiv, createElement } from "./controls/dom.ts";
import type { BoardEvent, Picture } from "./payload.ts";
import { Capture } from "./render/capture.ts";
import { INSPECTED_COLOR, NEXT_COLOR, PINK } from "./render/colors.ts";
import { renderMessage } from "./render/format.ts";
import {
  describeCell,
  describeFrame,
  describePosition,
  type Frame,
  selectFrame,
} from "./render/frame.ts";
import type { Grid } from "./render/grid.ts";
import { drawAgent } from "./render/overlays.ts";
import { drawPicture, type Layout, layOutPicture } from "./render/picture.ts";
import { Renderer } from "./render/renderer.ts";

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export interface Hit {
  grid: Grid;
  panelIndex: number;
  /** The fractional row and column. */
  cell: number[];
  state?: number;
}

export interface Stroke extends BoardEvent {
  cells: number[][];
}

export class Stage {
  readonly canvas = createElement("canvas", { tabIndex: 0, role: "img" });
  readonly #label = createDiv("frame-label");
  readonly #tooltip = createElement("div", { className: "tooltip", role: "status" });
  readonly #surface = createDiv("surface", this.canvas, this.#tooltip);
  readonly root = createDiv("stage", this.#label, this.#surface);
  picture?: Picture;
  hover?: Hit;
  stroke?: Stroke;
  /** The cell that the presenter clicked. */
  pointedState?: number;

  #layout?: Layout;
  #isLayoutStale = true;
  #isDirty = false;
  #frames: Frame[] = [];
  #frameRequest = 0;
  #cursor = [0, 0];
  #animation?: { paths: (number[] | undefined)[]; startTime: number; stepCount: number };
  #recording?: Capture;

  constructor(readonly board: Board) {
    this.canvas.dataset.testid = "board";
    this.#label.dataset.testid = "frame-label";
    this.canvas.onfocus = () => this.moveCursor([0, 0]);
    this.canvas.onblur = () => {
      this.hover = undefined;
      this.requestDraw();
    };
    const observer = new ResizeObserver(() => board.refreshTheme());
    observer.observe(this.#surface);
    board.signal.addEventListener("abort", () => observer.disconnect());
  }

  showPicture(picture: Picture): void {
    if (picture.runId !== this.picture?.runId) this.#animation = this.pointedState = undefined;
    this.picture = picture;
    this.invalidateLayout();
  }

  /** The old layout stands until the next draw, so that a click in between still finds its cell. */
  invalidateLayout(): void {
    this.#isLayoutStale = true;
    this.requestDraw();
  }

  requestDraw(): void {
    this.#isDirty = true;
    this.#frameRequest ||= requestAnimationFrame((time) => this.#handleAnimationFrame(time));
  }

  /** Uses the wait for the next frame, which then has nothing left to draw. */
  drawNow(): void {
    if (this.picture && this.root.isConnected) {
      this.#drawStage(this.picture, performance.now());
      this.#isDirty = false;
    } else this.requestDraw();
  }

  findHit({ clientX, clientY }: PointerEvent): Hit | undefined {
    const { left, top } = this.canvas.getBoundingClientRect();
    const hits = (this.#layout?.grids ?? []).map((grid, panelIndex) => {
      const cell = grid.locatePoint([clientX - left, clientY - top]);
      return { grid, panelIndex, cell, state: grid.findState(cell) };
    });
    return hits.find((hit) => hit.state !== undefined) ?? hits[0];
  }

  /** Move the keyboard's cursor by a (row, column) offset. Returns its state. */
  moveCursor(offset: number[]): number {
    const grid = this.#layout?.grids[0];
    if (!grid) return 0;
    const limits = [grid.world.height - 1, grid.world.width - 1];
    this.#cursor = this.#cursor.map((at, i) => Math.min(Math.max(at + offset[i], 0), limits[i]));
    const state = grid.findState(this.#cursor) ?? 0;
    this.hover = { grid, panelIndex: 0, cell: this.#cursor, state };
    this.requestDraw();
    return state;
  }

  /** Move the agent along a path on each panel; by default, along the frame's episode. */
  animatePaths(paths = this.#frames.map(({ panel, index }) => panel.episodes?.[index])): void {
    const stepCount = Math.max(...paths.map((path) => path?.length ?? 0));
    this.#animation = { paths, startTime: performance.now(), stepCount };
    this.requestDraw();
  }

  savePng(): void {
    if (!this.picture) return;
    const capture = new Capture(this.picture, this.board.theme, 3);
    capture.drawFrames(this.#frames, this.#label.textContent);
    capture.savePng();
  }

  /** Record one playback, or end the recording early. */
  toggleRecording(): void {
    const { timeline, theme, root } = this.board;
    if (this.#recording) timeline.seekIndex(timeline.index);
    if (this.#recording || !this.picture) return;
    this.#recording = new Capture(this.picture, theme, 1.5);
    root.classList.add("recording");
    const stopRecording = this.#recording.startRecording(() => {
      this.#recording = undefined;
      root.classList.remove("recording");
    });
    timeline.playFrom(0);
    timeline.onStop = () => {
      timeline.onStop = undefined;
      stopRecording();
    };
  }

  #handleAnimationFrame(time: number): void {
    const { timeline, signal } = this.board;
    timeline.advancePlayback(time);
    const isMoving = Boolean(this.#animation || this.#recording);
    if (this.picture && (this.#isDirty || isMoving)) this.#drawStage(this.picture, time);
    this.#isDirty = isMoving; // one more draw removes the agent
    const continues = (timeline.isPlaying || isMoving) && !signal.aborted;
    this.#frameRequest = continues
      ? requestAnimationFrame((next) => this.#handleAnimationFrame(next))
      : 0;
  }

  #drawStage(picture: Picture, time: number): void {
    const { board, canvas } = this;
    const { pendingEvents } = board.client;
    const step = picture.status === "full" ? board.timeline.step : Infinity;
    const strokes = [...pendingEvents, this.stroke].filter(
      (event) => event?.kind === "paint_cells",
    );
    this.#frames = picture.panels.map((panel) => selectFrame(panel, step, strokes as Stroke[]));
    const [first] = this.#frames;
    const sharedLabel =
      picture.status === "full" ? renderMessage(picture.stepCaption, { step }) : "";
    const label = this.#frames.length > 1 ? sharedLabel : first.panel.captions[first.index];
    if (this.#label.textContent !== label) this.#label.textContent = label;
    this.#label.hidden = !picture.stepCaption && !label;

    const renderer = this.#createRenderer();
    if (this.#isLayoutStale || !this.#layout) {
      this.#layout = layOutPicture(renderer, picture, canvas.clientWidth, canvas.clientHeight);
      this.#isLayoutStale = false;
    }
    const [grid] = this.#layout.grids;
    // The label stays with the grids, which are centred on the canvas.
    const translate = `0px ${(this.#layout.height - this.#layout.contentHeight) >> 1}px`;
    if (this.#label.style.translate !== translate) this.#label.style.translate = translate;
    drawPicture(renderer, this.#layout, picture, this.#frames, () =>
      this.#drawInspected(renderer, grid, first.index),
    );
    this.#drawHover(renderer, this.#layout);
    this.#drawAnimation(renderer, this.#layout, time);
    if (this.#recording?.picture === picture) this.#recording.drawFrames(this.#frames, label);

    canvas.ariaLabel = this.#frames.map((frame) => describeFrame(frame, board.strings)).join(" ");
    for (const cursor of board.root.querySelectorAll<HTMLElement>(".charts .cursor")) {
      cursor.style.setProperty("--step", String(board.timeline.step));
    }
    Object.assign(canvas.dataset, {
      run: picture.runId,
      status: picture.status,
      step: board.timeline.step,
      pending: pendingEvents.length,
      grid: [grid.x, grid.y, grid.cellSize],
    });
  }

  #createRenderer(): Renderer {
    const { canvas } = this;
    if (this.#isLayoutStale) {
      const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
        Math.round(side * devicePixelRatio),
      );
      if (canvas.width !== width || canvas.height !== height)
        Object.assign(canvas, { width, height });
    }
    const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    return new Renderer(context, this.board.theme);
  }

  #drawInspected(renderer: Renderer, grid: Grid, frameIndex: number): void {
    const { inspector, payload, presenter, root } = this.board;
    if (presenter.isActive && this.pointedState !== undefined) {
      grid.outlineCell(renderer, this.pointedState, INSPECTED_COLOR);
    }
    const content = payload?.picture.content === this.picture && payload?.inspector?.content;
    if (!content) return;
    const { state, nextStates, otherNextStates } = inspector.showFrame(content, frameIndex);
    if (presenter.isActive && !root.classList.contains("with-backup")) return;
    for (const next of new Set(otherNextStates)) grid.outlineCell(renderer, next, NEXT_COLOR, true);
    for (const next of new Set(nextStates)) {
      grid.outlineCell(renderer, next, NEXT_COLOR, false, Number(next === state));
    }
    grid.outlineCell(renderer, state, INSPECTED_COLOR);
  }

  #drawHover(renderer: Renderer, layout: Layout): void {
    const { strings } = this.board;
    const { panelIndex = 0, state } = this.hover ?? {};
    const [grid, frame] = [layout.grids[panelIndex], this.#frames[panelIndex]];
    const isShown = state !== undefined && !this.stroke && state < frame?.tiles.length;
    this.#tooltip.hidden = !isShown;
    if (!isShown) return;
    if (this.canvas.matches(":focus")) grid.outlineCell(renderer, state, PINK);
    const position = describePosition(state, grid.world, strings);
    this.#tooltip.textContent = `${position}: ${describeCell(frame, state, strings)}`;
    const [x, y] = grid.getPoint(state, 0.5, 0);
    const percent = (100 * x) / layout.width;
    this.#tooltip.style.cssText = `left: ${percent}%; top: ${y}px; translate: ${-percent}% -110%`;
  }

  #drawAnimation(renderer: Renderer, layout: Layout, time: number): void {
    if (!this.#animation) return;
    const { paths, startTime, stepCount } = this.#animation;
    const stepsPerSecond = Math.max(5, stepCount / 12);
    const position = (Math.max(time - startTime, 0) * stepsPerSecond) / 1000;
    for (const [index, path] of paths.entries()) {
      const shown = reducedMotion.matches ? Math.floor(position) : position;
      if (path) drawAgent(renderer, layout.grids[index], path, shown);
    }
    if (position > stepCount + stepsPerSecond) this.#animation = undefined;
  }
}
