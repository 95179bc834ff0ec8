// The board element: lays out the payload's parts, and turns the user's input into events.
import { CodePanel } from "./code/panel.ts";
import { BlockList } from "./controls/blocks.ts";
import { BrushBar } from "./controls/brushes.ts";
import {
  createChangeDetector,
  createDiv,
  createElement,
  type ViewContext,
} from "./controls/dom.ts";
import type { InputTarget } from "./controls/input-target.ts";
import { listenToKeyboard } from "./controls/keyboard.ts";
import { fitMenus } from "./controls/menu_width.ts";
import { PointerInput } from "./controls/pointer.ts";
import { TimelineView } from "./controls/timeline.ts";
import { printHandout } from "./handout.ts";
import type { BoardEvent, Payload, Picture, Progress } from "./payload.ts";
import { Presenter } from "./presenter.ts";
import { downloadBlob } from "./render/capture.ts";
import type { Strings } from "./render/format.ts";
import { readTheme, type Theme } from "./render/theme.ts";
import { SlideView } from "./slide.ts";
import { reducedMotion, Stage, type StageContext } from "./stage.ts";
import { Client, type Host, type Listener } from "./transport/client.ts";
import { replacePage } from "./transport/history.ts";

const STALE_DELAY_MS = 250;
const IDLE_POLL_MS = 60;
const RESULT_SELECTORS: Record<string, string> = {
  check_answers: ".results",
  show_working: ".results .working",
  press_next: ".listing:not(.pseudocode) [aria-current]",
  toggle_drawer: ".editor > *",
};
const BLOCK_LISTS = [
  "header",
  "toolbar",
  "tools",
  "options",
  "footer",
  "banner",
  "controls",
  "results",
  "actions",
  "drawer",
] as const;

export class Board implements ViewContext, StageContext, InputTarget, Listener {
  readonly root = createElement("div", { className: "gridsweep empty", tabIndex: -1 });
  readonly brushBar = new BrushBar((cursor) =>
    this.stage.canvas.style.setProperty("--brush", cursor),
  );
  readonly client: Client;
  readonly stage: Stage;
  readonly timeline: TimelineView;
  readonly presenter: Presenter;
  readonly slide: SlideView = new SlideView(this);
  readonly code?: CodePanel;
  strings: Strings = {};
  theme!: Theme;
  payload?: Payload;
  isKeyboardFocus = false;
  isDragging = false;

  readonly #lists = Object.fromEntries(
    BLOCK_LISTS.map((name) => [name, new BlockList(name, this)]),
  );
  readonly #navigation = createElement("nav");
  readonly #progress = createElement("label", { className: "progress", hidden: true });
  readonly #offline = createElement("div", { className: "offline", role: "alert", hidden: true });
  readonly #hasNavigationChanged = createChangeDetector();
  readonly #handledIds = new Set<string>();
  #staleTimer = 0;
  /** Of what answers the latest event. On a phone it may be out of sight. */
  #awaitedSelector = "";

  constructor(
    readonly host: Host,
    readonly signal: AbortSignal,
  ) {
    this.client = new Client(host, this, signal);
    this.stage = new Stage(this);
    this.code = host.code && new CodePanel(this, host.code);
    this.timeline = new TimelineView(
      this,
      () => this.stage.requestDraw(),
      (event) => this.#sendToHost(event),
    );
    this.presenter = new Presenter(this.root, this.timeline, (value) => {
      if (this.payload?.page === "lessons") this.sendEvent({ kind: "set_presenting", value });
    });
    this.#assembleElements();
    new PointerInput(this);
    listenToKeyboard(this, host.ownsPage ? document : this.root, signal);
    this.root.onpointerdown = this.root.onkeyup = (event: Event) => {
      const { type, key } = event as KeyboardEvent;
      if (type === "pointerdown" || key === "Tab") this.isKeyboardFocus = key === "Tab";
    };
    // Another tab may have edited the draft.
    const refreshDraft = () =>
      this.payload?.slide?.isDraft && this.#sendToHost({ kind: "refresh_draft" });
    addEventListener("storage", refreshDraft, { signal });
    const refreshTheme = () => this.refreshTheme();
    document.fonts.addEventListener("loadingdone", refreshTheme, { signal });
    document.fonts.addEventListener("loadingdone", () => fitMenus(this.root), { signal });
    this.root.addEventListener("change", () => fitMenus(this.root));
    // The root's colour has a transition, so that any host's change of theme fires this event.
    this.root.ontransitionend = (event) => event.target === this.root && refreshTheme();
  }

  get paint(): Record<string, unknown> | undefined {
    return this.presenter.isActive && !this.payload?.slide ? undefined : this.brushBar.paint;
  }

  get inspectorRoot(): HTMLElement {
    return this.stage.inspector.root;
  }

  get editorRoot(): HTMLElement {
    return this.code?.root ?? createDiv("");
  }

  get pendingEvents(): BoardEvent[] {
    return this.client.pendingEvents;
  }

  get isPresenting(): boolean {
    return this.presenter.isActive;
  }

  get isPainting(): boolean {
    return this.stage.stroke !== undefined;
  }

  refreshTheme(): void {
    if (!this.root.isConnected) return;
    this.theme = readTheme(this.root);
    this.root.classList.toggle("dark", this.theme.isDark);
    this.stage.invalidateLayout();
    if (this.payload) this.#showBlocks(this.payload);
  }

  /** Carry out an event that needs only the browser, or else send it. */
  sendEvent(event: BoardEvent): void {
    const commands: Record<string, () => unknown> = {
      ...this.code?.commands,
      save_png: () => this.stage.savePng(),
      record_video: async () => {
        if (!(await this.stage.toggleRecording())) this.#showAlert(this.strings.videoFailed);
      },
      print_handout: () =>
        printHandout(this, this.payload?.slide?.slideCount ?? 0, Boolean(event.hasAnswers)),
      watch_episode: () => this.stage.animatePaths(),
      toggle_presenter: () => this.presenter.setActive(!this.presenter.isActive),
      toggle_panel: () => this.presenter.togglePanel(String(event.name)),
    };
    if (event.kind in commands) commands[event.kind]();
    else {
      this.#awaitedSelector = RESULT_SELECTORS[event.kind] ?? "";
      this.timeline.flushPosition();
      this.#sendToHost(event);
    }
  }

  /** Until every event is answered, every foreground job is done, and every chart is drawn. */
  async waitUntilIdle(): Promise<void> {
    const isBusy = () =>
      this.pendingEvents.length ||
      this.root.dataset.busy === "true" ||
      this.root.querySelector(".charts[aria-busy]");
    do await new Promise((resolve) => setTimeout(resolve, IDLE_POLL_MS));
    while (isBusy());
    this.stage.invalidateLayout();
    this.stage.drawNow();
  }

  hasPendingEvent(source: string): boolean {
    return this.client.pendingEvents.some((event) => event.source === source);
  }

  getPlotlyUrl(): Promise<string> | undefined {
    return this.host.getPlotlyUrl?.();
  }

  applyBrush(state: number): void {
    const { width } = this.stage.picture?.panels[0].worlds[0] ?? { width: 1 };
    const cells = [[Math.floor(state / width), state % width]];
    if (this.paint) this.sendEvent({ kind: "paint_cells", brush: this.paint, cells });
    else this.activateCell(state);
    this.stage.requestDraw();
  }

  activateCell(state: number, panelIndex = 0): void {
    const card = this.stage.picture?.panels[panelIndex]?.card;
    this.stage.pointedState = state;
    if (card?.event) this.sendEvent(card.event);
    else if (this.payload?.agentState === null) this.inspectState(state, false, panelIndex);
    else this.sendEvent({ kind: "move_towards", state });
  }

  inspectState(state: number, scrollsToInspector = false, panel = 0): void {
    if (scrollsToInspector) this.#awaitedSelector = ".inspector";
    if (this.payload?.isInspectable)
      this.#sendToHost({ kind: "set_value", name: "cell", value: state, panel });
  }

  showPayload(payload: Payload): void {
    const previous = this.payload;
    const picture = payload.picture.content as Picture;
    this.strings = payload.strings.content as Strings;
    this.#markStaleResults(payload.results === null);
    const isSamePage = payload.page === previous?.page;
    const kept = isSamePage ? { results: previous.results, footer: previous.footer } : {};
    this.payload = payload.results ? payload : { ...payload, ...kept };
    this.root.classList.remove("empty");
    if (this.host.ownsPage && document.title !== payload.title) document.title = payload.title;
    if (this.root.lang !== payload.language) this.root.lang = payload.language;
    if (!isSamePage) this.root.dataset.page = payload.page;
    if (payload.language !== previous?.language) this.refreshTheme();
    this.#showNavigation(payload);
    this.#showBlocks(this.payload);
    if (payload.drawer.length && !previous?.drawer.length) {
      this.#lists.drawer.root.scrollIntoView({ block: "nearest" }); // on a phone it is below the board
    }
    this.#showPicture(picture, payload, isSamePage);
    if (payload.results && !this.pendingEvents.length) this.#showAwaitedResult();
    fitMenus(this.root);
    this.stage.drawNow(); // even for the same picture, since the inspector may have changed
    const { animation, download, program } = payload;
    if (program) this.code?.showProgram(program);
    if (animation && this.#isNewId(animation.id)) this.stage.animatePaths([animation.path]);
    if (previous?.animation && !animation) this.stage.animatePaths([]);
    if (download && this.#isNewId(download.id)) {
      downloadBlob(new Blob([download.data.slice()], { type: download.mediaType }), download.name);
    }
  }

  showProgress(progress: Progress | null): void {
    this.#progress.hidden = !progress?.label;
    this.root.dataset.busy = String(progress !== null && !progress.isBackground);
    this.stage.canvas.dataset.pending = String(this.client.pendingEvents.length);
    if (!progress?.label) return;
    const bar = createElement("progress", { value: progress.fraction });
    this.#progress.replaceChildren(progress.label, bar);
  }

  showConnection(isConnected: boolean): void {
    this.#showAlert(isConnected ? "" : (this.strings.offline ?? "…"));
  }

  /** A page that opens in a new tab keeps the world. */
  showUrl(url: string): void {
    for (const link of this.host.ownsPage ? this.#navigation.querySelectorAll("a") : []) {
      link.href = replacePage(url, link.dataset.page ?? "");
    }
  }

  #assembleElements(): void {
    const { stage, brushBar, timeline, host, slide } = this;
    const roots = Object.fromEntries(BLOCK_LISTS.map((name) => [name, this.#lists[name].root]));
    const title = createElement("h1", {}, "gridsweep");
    const status = createDiv("host-status", host.status, this.#progress);
    const top = createDiv("top", title, this.#navigation, status, roots.header);
    const board = createDiv(
      "board",
      createDiv("tool-row", roots.toolbar, brushBar.root, roots.tools, brushBar.fieldsRoot),
      createDiv("heading-row", stage.heading.root, roots.options),
      stage.root,
      roots.footer,
      timeline.root,
    );
    const scroller = createDiv("scroller", roots.drawer, roots.results);
    const side = createDiv("side", roots.controls, scroller, roots.actions);
    this.root.classList.toggle("page", host.ownsPage);
    this.root.append(
      createDiv("layout", top, this.#offline, roots.banner, board, side, slide.editor.root),
    );
    stage.root.append(slide.boxes.root);
  }

  #showAlert(text: string): void {
    this.#offline.hidden = !text;
    if (text) this.#offline.textContent = text;
  }

  #sendToHost(event: BoardEvent): void {
    this.isDragging = Boolean(event.isDragging);
    this.client.sendEvent(event);
    this.stage.canvas.dataset.pending = String(this.client.pendingEvents.length);
  }

  /** New results usually come within the delay, and then nothing is restyled or repainted. */
  #markStaleResults(isStale: boolean): void {
    const { classList } = this.#lists.results.root;
    if (isStale) {
      this.#staleTimer ||= window.setTimeout(() => classList.add("stale"), STALE_DELAY_MS);
      return;
    }
    clearTimeout(this.#staleTimer);
    this.#staleTimer = 0;
    classList.remove("stale");
  }

  #showAwaitedResult(): void {
    const selector = this.#awaitedSelector;
    this.#awaitedSelector = "";
    if (selector) this.root.querySelector(selector)?.scrollIntoView({ block: "nearest" });
  }

  #isNewId(id: string): boolean {
    return !this.#handledIds.has(id) && Boolean(this.#handledIds.add(id));
  }

  #showNavigation({ navigation, page }: Payload): void {
    if (!this.#hasNavigationChanged([navigation, page])) return;
    const links = navigation.map(({ value, label }) => {
      const link = createElement("a", { href: `#page=${value}` }, label);
      link.dataset.page = value;
      link.ariaCurrent = value === page ? "page" : null;
      link.onclick = (event) => {
        if (this.host.ownsPage && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
        event.preventDefault();
        this.sendEvent({ kind: "open_page", value });
      };
      return link;
    });
    this.#navigation.replaceChildren(...links);
  }

  #showBlocks(payload: Payload): void {
    for (const name of BLOCK_LISTS) this.#lists[name].showBlocks(payload[name] ?? []);
    this.brushBar.showBrushes(payload.brushes, this.strings, this.theme);
    this.timeline.showTimeline(payload.timeline);
    this.slide.showSlide(payload.slide);
  }

  #showPicture(picture: Picture, { timeline }: Payload, isSamePage: boolean): void {
    const shown = this.stage.picture;
    // While a slow run starts, the last picture of the same map is steadier than empty cells.
    const describeMap = ({ panels }: Picture) =>
      panels.map((panel) => panel.worlds.at(-1)?.cells).join();
    if (picture.status === "placeholder" && shown && isSamePage) {
      if (describeMap(picture) === describeMap(shown)) return;
    }
    if (picture !== shown) {
      this.stage.showPicture(picture);
      // A preview has only the last frame, so the timeline keeps its steps until the run arrives.
      if (picture.status === "full") this.timeline.loadPicture(picture);
    }
    if (picture.runId !== shown?.runId || this.timeline.isSettled) {
      this.timeline.jumpToStep(timeline?.step ?? -1);
    }
    if (picture.status !== "full" || !timeline?.playId || !this.#isNewId(timeline.playId)) return;
    if (!reducedMotion.matches) this.timeline.playFrom(0);
  }
}
