// What the view model sends. viewmodel/payload/types.py declares the same types.

/** A request for a change. A control adds its `value`. */
export interface BoardEvent {
  kind: string;
  [field: string]: unknown;
}

export type TileRole = "floor" | "start" | "wall" | "hole" | "goal" | "jump";

export interface Tile {
  symbol: string;
  role: TileRole;
  reward: number | null;
  target: number | null;
}

export interface World {
  height: number;
  width: number;
  cells: Uint8Array;
  tiles: Tile[];
  wind: number[];
  /** The (row, column) offset of each action. */
  directions: number[][];
  actionNames: string[];
}

export interface Route {
  states: number[];
  actions: number[];
  slips: boolean;
}

export interface TimelineMark {
  step: number;
  label: string;
  kind: "optimal" | "converged";
}

/** One board's frames. Typed arrays are frame-major; numbers are the high words of float64s. */
export interface Panel {
  title: string;
  worlds: World[];
  worldIndices: number[];
  steps: number[];
  captions: string[];
  values: Uint32Array;
  q: Uint32Array | null;
  /** One bit an action; bit 15 outlines the cell. */
  actionMasks: Uint16Array;
  /** π(a | s) in 255ths, which sets the size of each arrow. */
  probabilities: Uint8Array | null;
  hints: Uint16Array | null;
  routes: Route[];
  routeIndices: number[];
  /** Each frame's episode, to be played on request. */
  episodes: number[][] | null;
  /** The agent's latest states in each frame. */
  trails: number[][] | null;
  /** Each frame's (state, weight) pairs: eligibility traces or planning updates. */
  highlights: number[][][] | null;
  showsChanges: boolean;
  terminalText: "reward" | "both" | "value" | "probability";
}

export interface Scale {
  label: string;
  low: number;
  high: number;
  /** The smallest magnitude of a logarithmic scale; null on a linear one. */
  logFloor: number | null;
  palette: "value" | "count";
  /** Null selects scientific notation. */
  decimals: number | null;
}

export interface LegendEntry {
  symbol: string;
  label: string;
}

export interface Picture {
  /** Equal for pictures of one run, between which the timeline keeps its position. */
  runId: string;
  /** A preview has only the last frame, and a placeholder only the tiles. */
  status: "placeholder" | "preview" | "full";
  panels: Panel[];
  scale: Scale;
  legend: LegendEntry[];
  /** The world, the method and γ, for a saved picture. */
  caption: string;
  /** The caption of a step that several panels share, with a {step} placeholder. */
  stepCaption: string;
  marks: TimelineMark[];
  improvementSteps: number[];
}

/** Text, or the index of one of the frame's numbers; and the symbol whose colour it takes. */
export type Token = [string | number, string];

export interface InspectorLine {
  style: "heading" | "note" | "row" | "selected" | "total";
  label: string;
  /** A line breaks between terms only. */
  terms: Token[][];
  result: Token[];
  /** The index of a number that is not 0 in the frames where this row counts. */
  selector: number | null;
  nextStates: number[];
}

export interface InspectorLayout {
  state: number;
  rule: string;
  lines: InspectorLine[];
}

export interface Inspector {
  layouts: InspectorLayout[];
  layoutIndices: number[];
  /** One row of numbers a frame. */
  numbers: Float64Array;
}

export interface Option {
  value: string;
  label: string;
  group: string;
}

export interface Control {
  kind: "select" | "slider" | "number" | "toggle" | "button" | "field" | "textarea" | "file";
  key: string;
  label: string;
  event: BoardEvent;
  value?: string | number | boolean;
  help?: string;
  style?: string;
  icon?: string;
  options?: Option[];
  step?: number;
  stops?: number[];
  stopLabels?: number[];
  ticks?: number[];
  bands?: number[][];
  submitLabel?: string;
}

export interface Text {
  kind: "text" | "markdown" | "math" | "code";
  text: string;
  style: string;
}

export interface Table {
  kind: "table";
  label: string;
  header: string[];
  rows: string[][];
}

export interface Chart {
  name: string;
  description: string;
  figure: { data: object[]; layout: Record<string, object | string | boolean> };
  /** The range of the x axis, if it counts the timeline's steps. */
  cursorRange: number[] | null;
}

export interface Charts {
  kind: "charts";
  key: string;
  charts: Chart[];
}

export interface Card {
  kind: "card";
  title: string;
  lines: string[];
  world: World;
  route: Route | null;
  colorIndex: number;
  selected: boolean;
  event: BoardEvent | null;
}

export interface Group {
  kind: "group";
  key: string;
  style: string;
  blocks: Block[];
}

export interface InspectorSlot {
  kind: "inspector";
}

export type Block = Control | Text | Table | Charts | Card | Group | InspectorSlot;

export interface Brush {
  name: string;
  label: string;
  sign: string;
  /** Null inspects. Otherwise its `fields` are sent with each stroke. */
  paint: Record<string, string | number> | null;
  fields: { name: string; label: string; value: number | boolean }[];
}

export interface Timeline {
  /** -1 is the last frame. */
  step: number;
  event: BoardEvent;
  /** The board plays from the first frame whenever this changes to a new value. */
  playId: string;
  /** Sent on stepping beyond the first or the last frame. */
  beforeFirst: BoardEvent | null;
  afterLast: BoardEvent | null;
  blocks: Block[];
}

/** `content` is null if the request listed `version` as held. */
export interface Part<Content> {
  version: string;
  content: Content | null;
}

export interface Payload {
  language: string;
  page: string;
  strings: Part<Record<string, string>>;
  navigation: Option[];
  header: Block[];
  toolbar: Block[];
  brushes: Brush[];
  tools: Block[];
  /** Shown only in the presenter view. */
  banner: Block[];
  picture: Part<Picture>;
  inspector: Part<Inspector> | null;
  isInspectable: boolean;
  /** The steered agent's state. */
  steeredState: number | null;
  animation: { id: string; path: number[] } | null;
  timeline: Timeline | null;
  controls: Block[];
  /** Null keeps the previous results until the new ones are computed. */
  results: Block[] | null;
  drawer: Block[];
  download: { id: string; name: string; mediaType: string; data: Uint8Array } | null;
}

export interface Progress {
  label: string;
  fraction: number;
  pollDelayMs: number;
}

/** The query and fragment of the URL after an event. */
export interface HistoryEntry {
  eventNumber: number;
  url: string;
  isNew: boolean;
}

export interface Reply {
  appliedCount: number;
  history: HistoryEntry[];
  progress: Progress | null;
  /** Null if nothing has changed. */
  payload: Payload | null;
}
