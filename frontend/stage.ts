// The canvas: draws the timeline's frame, and what the pointer and the inspector add to it.
import { createDiv, createElement } from "./controls/dom.ts";
import { Heading } from "./controls/heading.ts";
import { InspectorView } from "./controls/inspector.ts";
import { markCurrentLines } from "./controls/listing.ts";
import type { TimelineView } from "./controls/timeline.ts";
import type { BoardEvent, Payload, Picture } from "./payload.ts";
import { drawArrows } from "./render/annotations.ts";
import { TintBlender } from "./render/blend.ts";
import { Capture } from "./render/capture.ts";
import type { Strings } from "./render/format.ts";
import {
  ACTION_BITS,
  describeCell,
  describeFrame,
  describePosition,
  type Frame,
  listSteps,
  selectFrame,
} from "./render/frame.ts";
import type { Grid } from "./render/grid.ts";
import type { Layout } from "./render/layout.ts";
import { drawAgent, markEntry, outlineCell } from "./render/overlays.ts";
import { drawPicture, fitPicture, isCenterFree } from "./render/picture.ts";
import { Renderer } from "./render/renderer.ts";
import { createColorMap, type Theme } from "./render/theme.ts";
import { type Border, highlightBorder } from "./render/walls.ts";
import type { SlideView } from "./slide.ts";

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
const UNBOUNDED_HEIGHT = 1e5;

export interface Hit {
  grid: Grid;
  panelIndex: number;
  /** The fractional row and column. */
  cell: number[];
  state?: number;
  /** The border that the brush would paint, in place of the cell. */
  border?: Border;
}

export interface Stroke extends BoardEvent {
  cells: number[][];
  /** Present in a stroke along borders. */
  walls?: Border[];
}

/** What the stage needs from the board. */
export interface StageContext {
  readonly root: HTMLElement;
  readonly signal: AbortSignal;
  readonly timeline: TimelineView;
  readonly slide: SlideView;
  readonly pendingEvents: BoardEvent[];
  readonly isPresenting: boolean;
  readonly strings: Strings;
  readonly theme: Theme;
  readonly payload?: Payload;
  readonly paint?: Record<string, unknown>;
  refreshTheme(): void;
  waitUntilIdle(): Promise<void>;
}

export class Stage {
  readonly canvas = createElement("canvas", { tabIndex: 0, role: "img" });
  readonly #tooltip = createElement("div", { className: "tooltip", role: "status", hidden: true });
  readonly root = createDiv("stage", this.canvas, this.#tooltip);
  readonly heading = new Heading();
  readonly inspector = new InspectorView(() => this.requestDraw());
  picture?: Picture;
  hover?: Hit;
  stroke?: Stroke;
  /** The cell that the presenter clicked. */
  pointedState?: number;

  readonly #blender = new TintBlender();
  #layout?: Layout;
  #isLayoutStale = true;
  #isDirty = false;
  #frames: Frame[] = [];
  #frameRequest = 0;
  #cursor = [0, 0];
  #animation?: { paths: (number[] | undefined)[]; startTime: number; stepCount: number };
  #recording?: AbortController;

  constructor(readonly context: StageContext) {
    this.canvas.dataset.testid = "board";
    this.canvas.onfocus = () => this.moveCursor([0, 0]);
    this.canvas.onblur = () => {
      this.hover = undefined;
      this.requestDraw();
    };
    const observer = new ResizeObserver(() => context.refreshTheme());
    observer.observe(this.root);
    context.signal.addEventListener("abort", () => observer.disconnect());
  }

  showPicture(picture: Picture): void {
    if (picture.runId !== this.picture?.runId) this.#animation = this.pointedState = undefined;
    this.picture = picture;
    this.#blender.reset();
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
    }
    if (this.#isDirty || this.#blender.isActive) this.requestDraw();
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
    const { timeline, theme } = this.context;
    const frames = this.picture.panels.map((panel) => selectFrame(panel, timeline.step));
    const capture = new Capture(this.picture, theme, 3);
    capture.drawFrames(frames, this.heading.text);
    capture.savePng();
  }

  /** Save every frame as a video, or cancel that. Resolves to false if the encoder stalled. */
  async toggleRecording(): Promise<boolean> {
    const { timeline, theme, root } = this.context;
    this.#recording?.abort();
    if (this.#recording || !this.picture) return true;
    this.#recording = new AbortController();
    root.classList.add("recording");
    await this.context.waitUntilIdle(); // until then the run may lack frames
    const [picture, heading] = [this.picture, new Heading()];
    const [capture, steps] = [new Capture(picture, theme, 1.5), listSteps(picture)];
    const drawStep = (index: number) => {
      const frames = picture.panels.map((panel) => selectFrame(panel, steps[index]));
      heading.showFrame(picture, frames[0], steps[index]);
      capture.drawFrames(frames, heading.text);
    };
    const getRate = (position: number) => timeline.getFrameRate(position);
    const { signal } = this.#recording;
    const isComplete = await capture.recordVideo(drawStep, steps.length, getRate, signal);
    this.#recording = undefined;
    root.classList.remove("recording");
    return isComplete || signal.aborted;
  }

  #handleAnimationFrame(time: number): void {
    const { timeline, signal } = this.context;
    timeline.advancePlayback(time);
    const isMoving = Boolean(this.#animation) || this.#blender.isActive;
    if (this.picture && (this.#isDirty || isMoving)) this.#drawStage(this.picture, time);
    this.#isDirty = isMoving; // one more draw removes the agent
    const continues = timeline.isPlaying || isMoving || this.#blender.isActive;
    this.#frameRequest =
      continues && !signal.aborted
        ? requestAnimationFrame((next) => this.#handleAnimationFrame(next))
        : 0;
  }

  #drawStage(picture: Picture, time: number): void {
    const { context, canvas } = this;
    const { pendingEvents, timeline, strings } = context;
    const step = picture.status === "full" ? timeline.step : Infinity;
    const strokes = [...pendingEvents, this.stroke].filter(
      (event): event is Stroke => event?.kind === "paint_cells",
    );
    this.#frames = picture.panels.map((one) =>
      selectFrame(one, step, strokes, timeline.wasStepped),
    );
    if (!reducedMotion.matches) this.#blender.blendFrames(this.#frames, time);
    this.heading.showFrame(picture, this.#frames[0], step);

    const [renderer, layout] = this.#prepareCanvas(picture);
    const [grid] = layout.grids;
    // The route and the greedy arrows would overlap the outcome arrows of the inspector's action.
    const frames = this.inspector.hasPointedAction
      ? this.#frames.map((frame) => ({
          ...frame,
          route: { states: [], shape: null },
          actionMasks: frame.actionMasks.map((mask) => mask & ~ACTION_BITS),
          previousMasks: null,
        }))
      : this.#frames;
    drawPicture(renderer, layout, picture, frames, (index) =>
      this.#drawInspected(renderer, layout.grids[index], picture, index),
    );
    context.slide.fitText();
    context.slide.positionBoxes(layout.grids[layout.grids.length - 1]);
    this.#drawHover(renderer, layout);
    this.#drawAnimation(renderer, layout, time);

    const descriptions = this.#frames.map((frame) => describeFrame(frame, strings));
    const sharedStep =
      descriptions.length > 1 && this.heading.text ? [`${this.heading.text}.`] : [];
    canvas.ariaLabel = [...sharedStep, ...descriptions].join(" ");
    for (const cursor of context.root.querySelectorAll<HTMLElement>(".charts .cursor")) {
      cursor.style.setProperty("--step", String(timeline.step));
    }
    markCurrentLines(context.root, this.#frames[0].index);
    Object.assign(canvas.dataset, {
      run: picture.runId,
      status: picture.status,
      step: timeline.step,
      pending: pendingEvents.length,
      grid: [grid.x, grid.y, grid.cellSize],
    });
  }

  #prepareCanvas(picture: Picture): [Renderer, Layout] {
    const { canvas } = this;
    const context = canvas.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
    const createRenderer = () => {
      context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
      return new Renderer(context, this.context.theme);
    };
    if (this.#isLayoutStale || !this.#layout) {
      const [measurer, { clientWidth }] = [createRenderer(), canvas];
      // CSS gives the stage this height where something stands under it.
      const { contentHeight } = fitPicture(measurer, picture, clientWidth, UNBOUNDED_HEIGHT);
      this.root.style.setProperty("--natural-height", `${Math.ceil(contentHeight) + 1}px`);
      this.root.classList.toggle("single", picture.panels.length === 1);
      const size = [clientWidth, canvas.clientHeight];
      const [width, height] = size.map((side) => Math.round(side * devicePixelRatio));
      this.#layout = fitPicture(measurer, picture, size[0], size[1]);
      this.#isLayoutStale = false;
      if (canvas.width !== width || canvas.height !== height) {
        Object.assign(canvas, { width, height });
      }
    }
    return [createRenderer(), this.#layout];
  }

  #drawInspected(renderer: Renderer, grid: Grid, picture: Picture, index: number): void {
    const { payload, isPresenting, root, theme } = this.context;
    const drawOutline = (state: number, isDashed = false) =>
      outlineCell(renderer, grid, state, theme.colors.inspected, isDashed);
    if (isPresenting && this.pointedState !== undefined) drawOutline(this.pointedState);
    const content = payload?.picture.content === picture && payload.inspector?.content;
    if (!content || index !== (content.panelIndex ?? 0)) return;
    const colorMap = picture.showsValues
      ? createColorMap(picture.scale, theme)
      : () => theme.shades.well;
    const scene = { frame: this.#frames[index], theme, colorMap };
    const { state, wrongEntry, nextState, outcomes } = this.inspector.showFrame(content, scene);
    if (isPresenting && !root.matches(".with-backup, .slide")) return;
    if (nextState !== null) drawOutline(nextState, true);
    if (state >= 0) drawOutline(state);
    if (wrongEntry) markEntry(renderer, grid, this.#frames[index], wrongEntry);
    drawArrows(renderer, grid, this.#frames[0], outcomes);
  }

  #drawHover(renderer: Renderer, layout: Layout): void {
    const { strings, theme } = this.context;
    const { panelIndex = 0, state, border } = this.hover ?? {};
    const [grid, frame] = [layout.grids[panelIndex], this.#frames[panelIndex]];
    const isShown = state !== undefined && !this.stroke && state < frame?.tiles.length;
    this.#tooltip.hidden = !isShown;
    if (!isShown) return;
    const [role, hasCursor] = [this.context.paint?.role, this.canvas.matches(":focus")];
    if (border) highlightBorder(renderer, grid, border);
    else if (hasCursor || role === "wall")
      outlineCell(renderer, grid, state, theme.colors.inspected);
    const position = describePosition(state, grid.world, strings);
    const keys =
      hasCursor && (role === "wall" || role === "floor") ? `. ${strings.borderKeys}` : "";
    this.#tooltip.textContent = border
      ? strings[role === "wall" ? "drawThinWall" : "eraseThinWall"]
      : `${position}: ${describeCell(frame, state, strings)}${keys}`;
    const [x, y] = grid.getPoint(state, 0, -0.5);
    const percent = (100 * x) / layout.width;
    this.#tooltip.style.cssText = `left: ${percent}%; top: ${y}px; translate: ${-percent}% -105%`;
  }

  #drawAnimation(renderer: Renderer, layout: Layout, time: number): void {
    if (!this.#animation) return;
    const { paths, startTime, stepCount } = this.#animation;
    const stepsPerSecond = Math.max(5, stepCount / 12);
    const position = (Math.max(time - startTime, 0) * stepsPerSecond) / 1000;
    for (const [index, path] of paths.entries()) {
      const [grid, shown] = [
        layout.grids[index],
        reducedMotion.matches ? Math.floor(position) : position,
      ];
      const frame = this.#frames[index];
      if (path) drawAgent(renderer, grid, path, shown, isCenterFree(grid, frame, path));
    }
    if (position > stepCount + stepsPerSecond) this.#animation = undefined;
  }
}
