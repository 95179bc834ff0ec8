// Play, pause, step and scrub through the frames that are already in the browser.
import type { Picture, Timeline } from "../payload.ts";
import { listSteps } from "../render/frame.ts";
import { BlockList } from "./blocks.ts";
import {
  createChangeDetector,
  createDiv,
  createElement,
  createIcon,
  createIconButton,
  setLabel,
  type ViewContext,
} from "./dom.ts";

const FRAME_RATES = [0, 1, 4, 15, 60]; // 0 accelerates, since most happens in the first frames
const REPORT_DELAY_MS = 150;
export const TIMELINE_SOURCE = "timeline";

export class TimelineView {
  readonly root: HTMLElement;
  steps = [0];
  index = 0;
  isPlaying = false;
  /** Whether stepping on from the end starts again: a presenter's clicker has no Home key. */
  wraps = false;
  /** Whether the user came to this frame by one step forward, so that its changes are the subject. */
  wasStepped = false;

  readonly #playButton = createIconButton("play", () => this.togglePlayback());
  readonly #stepButtons = [-1, 1].map((by) =>
    createIconButton(by < 0 ? "back" : "forward", () => this.stepBy(by)),
  );
  readonly #skipButtons = [-1, 1].map((by) =>
    createIconButton(by < 0 ? "skipBack" : "skipForward", () => this.skipToImprovement(by)),
  );
  readonly #range = createElement("input", { type: "range", min: "0" });
  readonly #marks = createDiv("marks");
  readonly #track = createDiv("track", this.#marks, this.#range);
  readonly #speed = createElement("select", { className: "plain" });
  readonly #blocks: BlockList;
  readonly #haveStringsChanged = createChangeDetector();
  #timeline: Timeline | null = null;
  #improvementSteps: number[] = [];
  #position = 0;
  #lastTime = 0;
  #reportTimer = 0;

  constructor(
    readonly context: ViewContext,
    readonly onMove: () => void,
    readonly reportStep: (event: Timeline["event"]) => void,
  ) {
    this.#blocks = new BlockList("group row", context);
    this.#playButton.classList.add("primary", "round");
    this.#range.oninput = () => this.seekIndex(this.#range.valueAsNumber);
    this.#speed.append(...FRAME_RATES.map((rate) => new Option(`${rate}/s`)));
    const [back, forward] = this.#stepButtons;
    const [skipBack, skipForward] = this.#skipButtons;
    const buttons = createDiv(
      "group tight",
      this.#playButton,
      skipBack,
      back,
      forward,
      skipForward,
    );
    this.root = createDiv("timeline", buttons, this.#track, this.#speed, this.#blocks.root);
  }

  get step(): number {
    return this.steps[this.index];
  }

  /** Whether the position is one that the view model has been told. */
  get isSettled(): boolean {
    return !this.isPlaying && !this.#reportTimer && !this.context.hasPendingEvent(TIMELINE_SOURCE);
  }

  get #isAtEnd(): boolean {
    return this.index === this.steps.length - 1;
  }

  showTimeline(timeline: Timeline | null): void {
    const { strings } = this.context;
    this.#timeline = timeline;
    this.root.hidden = !timeline;
    this.#blocks.showBlocks(timeline?.blocks ?? []);
    if (!this.#haveStringsChanged(strings)) return;
    setLabel(this.#playButton, this.isPlaying ? strings.pause : strings.play);
    setLabel(this.#stepButtons[0], strings.stepBack, "←");
    setLabel(this.#stepButtons[1], strings.stepForward, "→");
    setLabel(this.#skipButtons[0], strings.previousImprovement, "[");
    setLabel(this.#skipButtons[1], strings.nextImprovement, "]");
    setLabel(this.#speed, strings.speed, "+ −");
    this.#range.ariaLabel = strings.timeline;
    this.#speed.options[0].text = strings.automatic;
  }

  /** Keeps the current step, as far as the new frames have it. */
  loadPicture(picture: Picture): void {
    const { step } = this;
    this.steps = listSteps(picture);
    this.#improvementSteps = picture.improvementSteps;
    this.#range.max = String(this.steps.length - 1);
    for (const button of this.#skipButtons) button.hidden = !picture.improvementSteps.length;
    const findFraction = (at: number) => this.#findIndex(at) / (this.steps.length - 1 || 1);
    const createMark = (className: string, at: number) => {
      const mark = createElement("span", { className });
      mark.style.left = `${100 * findFraction(at)}%`;
      return mark;
    };
    // The labels share a row, so that two of them never overlap.
    const labels = picture.marks.map(({ label, step: at }) => {
      const element = createElement("span", {}, label);
      element.style.setProperty("--at", String(findFraction(at)));
      return element;
    });
    const rounds = picture.improvementSteps.length > 100 ? [] : picture.improvementSteps;
    this.#marks.replaceChildren(
      ...rounds.map((at) => createMark("tick minor", at)),
      ...picture.marks.map((mark) => createMark("tick", mark.step)),
      createDiv("mark-labels", ...labels),
    );
    this.#moveTo(this.#findIndex(step));
  }

  /** Go to a step without telling the view model. -1 is the end. */
  jumpToStep(step: number): void {
    this.#setPlaying(false);
    this.#cancelReport();
    this.#moveTo(step < 0 ? Infinity : this.#findIndex(step));
  }

  seekIndex(index: number): void {
    this.#setPlaying(false);
    this.#moveTo(index);
    this.#cancelReport();
    this.#reportTimer = window.setTimeout(() => this.flushPosition(), REPORT_DELAY_MS);
  }

  /** Pause, and tell the view model the position now, so that the next event refers to it. */
  flushPosition(): void {
    if (!this.#timeline || !(this.isPlaying || this.#reportTimer)) return;
    this.#setPlaying(false);
    this.#cancelReport();
    const value = this.#isAtEnd ? -1 : this.step;
    this.reportStep({ ...this.#timeline.event, value, source: TIMELINE_SOURCE });
  }

  stepBy(offset: number): void {
    const isLeaving = offset > 0 ? this.#isAtEnd : this.index === 0;
    const event = isLeaving && this.#timeline?.[offset > 0 ? "afterLast" : "beforeFirst"];
    if (event) this.context.sendEvent(event);
    else this.seekIndex(isLeaving && offset > 0 && this.wraps ? 0 : this.index + offset);
    this.wasStepped = offset > 0 && !isLeaving;
  }

  skipToImprovement(direction: number): void {
    const indices = this.#improvementSteps.map((step) => this.#findIndex(step));
    const next = indices.find((index) => index > this.index) ?? Infinity;
    const previous = indices.findLast((index) => index < this.index) ?? 0;
    if (indices.length) this.seekIndex(direction > 0 ? next : previous);
  }

  togglePlayback(): void {
    if (this.isPlaying) this.seekIndex(this.index);
    else this.playFrom(this.#isAtEnd ? 0 : this.index);
  }

  playFrom(index: number): void {
    this.#cancelReport();
    [this.#position, this.#lastTime] = [index, performance.now()];
    this.#setPlaying(true);
    this.#moveTo(index);
  }

  /** In frames a second, at an index of the timeline. */
  getFrameRate(position: number): number {
    return FRAME_RATES[this.#speed.selectedIndex] || 3 + 0.5 * position;
  }

  changeSpeed(offset: number): void {
    const index = (this.#speed.selectedIndex || 2) + offset;
    this.#speed.selectedIndex = Math.min(Math.max(index, 1), FRAME_RATES.length - 1);
  }

  /** Call once for each frame of the screen. */
  advancePlayback(time: number): void {
    if (!this.isPlaying) return;
    const rate = this.getFrameRate(this.#position);
    this.#position += (rate * Math.min(Math.max(time - this.#lastTime, 0), 100)) / 1000;
    this.#lastTime = time;
    if (this.#position >= this.steps.length - 1) this.seekIndex(Infinity);
    else if (Math.floor(this.#position) !== this.index) this.#moveTo(Math.floor(this.#position));
  }

  #findIndex(step: number): number {
    return this.steps.findLastIndex((k) => k <= step);
  }

  #moveTo(index: number): void {
    const previousIndex = this.index;
    this.index = Math.min(Math.max(index, 0), this.steps.length - 1);
    this.wasStepped &&= this.index === previousIndex;
    this.#range.valueAsNumber = this.index;
    this.#track.style.setProperty("--played", String(this.index / (this.steps.length - 1 || 1)));
    this.#range.ariaValueText = String(this.step);
    this.onMove();
  }

  #setPlaying(isPlaying: boolean): void {
    if (isPlaying === this.isPlaying) return;
    const { play, pause } = this.context.strings;
    this.isPlaying = isPlaying;
    this.#playButton.replaceChildren(createIcon(isPlaying ? "pause" : "play"));
    setLabel(this.#playButton, isPlaying ? pause : play);
  }

  #cancelReport(): void {
    clearTimeout(this.#reportTimer);
    this.#reportTimer = 0;
  }
}
