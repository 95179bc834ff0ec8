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

/** In cell widths, from engine/drawing/route_shape.py. */
export interface RouteShape {
  /** SVG paths. */
  outline: string;
  dotted: string;
  /** x, y, and the state and the action that each shows. */
  discs: number[][];
  dots: number[][];
}

export interface Route {
  states: number[];
  /** Null on a large map, where the route is a plain line. */
  shape: RouteShape | null;
}

/** The box round a board that shows one of several routes. */
export interface PanelCard {
  colorIndex: number;
  subtitle: string;
  isSelected: boolean;
  event: BoardEvent | null;
}

export interface TimelineMark {
  step: number;
  label: string;
  kind: "optimal" | "converged" | "stopped";
}

/** One board's frames. Typed arrays are frame-major; numbers are the high words of float64s. */
export interface Panel {
  title: string;
  worlds: World[];
  worldIndices: number[];
  steps: number[];
  captions: string[];
  /** What else there is to say of each frame. */
  notes: string[];
  /** For each frame, one bit for each entry of the legend that it draws. */
  symbolMasks: number[];
  card: PanelCard | null;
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
  palette: "positive" | "count";
  /** Of the negative end, the middle and the positive end. */
  labels: string[];
  /** Null selects scientific notation. */
  decimals: number | null;
  /** Small cells may round to this many. */
  minDecimals: number;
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
  /** In order of importance. */
  legend: LegendEntry[];
  /** The world's rules, as sentences. */
  rules: string[];
  /** What the numbers mean. */
  description: string;
  /** Whether the scale is one of values, so that the inspector can use its tints. */
  showsValues: boolean;
  /** The world, the method and γ, for a saved picture. */
  caption: string;
  /** The caption of a step that several panels share, with a {step} placeholder. */
  stepCaption: string;
  marks: TimelineMark[];
  improvementSteps: number[];
}

/** Text, or the index of one of the frame's numbers; and its role, which sets its colour. */
export type Token = [string | number, string];

export interface InspectorLine {
  /** Consecutive "sum" lines share a box. */
  style: "note" | "sum" | "row" | "selected";
  label: string;
  /** A line breaks between terms only. */
  terms: Token[][];
  /** At the right edge. */
  note: string;
}

/** A cell that a backup reads, at a position in a small grid. */
export interface Neighbor {
  state: number;
  row: number;
  column: number;
  /** Null where the tile stands for itself. */
  valueIndex: number | null;
  /** Its coordinates, where the grid cannot show its true position. */
  label: string;
}

export interface InspectorAction {
  sign: string;
  name: string;
  totalIndex: number;
  /** The index of a number that is not 0 in the frames where this action counts. */
  selectorIndex: number;
  /** Beside the total, where it counts. */
  tag: string;
  lines: InspectorLine[];
  nextStates: number[];
}

/** A cell drawn large, with one value or one for each action. */
export interface LargeCell {
  caption: string;
  valueIndices: number[];
  /** The positions, among those, of the values that the update reads. */
  selected: number[];
}

export interface InspectorLayout {
  state: number;
  /** Where a learner's step ends. */
  nextState: number | null;
  title: Token[];
  rule: string;
  neighborCaption: Token[];
  neighbors: Neighbor[];
  actions: InspectorAction[];
  largeCells: LargeCell[];
  /** Between two large cells. */
  connector: string;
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
  kind:
    | "select"
    | "slider"
    | "number"
    | "toggle"
    | "button"
    | "field"
    | "textarea"
    | "file"
    | "segments"
    | "link";
  key: string;
  label: string;
  event: BoardEvent;
  value?: string | number | boolean;
  help?: string;
  style?: string;
  icon?: string;
  options?: Option[];
  step?: number;
  symbol?: string;
  note?: string;
  stops?: number[];
  /** Of each stop along the track, from 0 to 1. Without them, stops are evenly spaced. */
  positions?: number[];
  stopLabels?: number[];
  ticks?: number[];
  /** The two ends of each band, and its route's index. */
  bands?: number[][];
  submitLabel?: string;
}

export interface Text {
  kind: "text" | "markdown" | "math" | "code";
  text: string;
  style: string;
  /** Data URLs by file name. Without it, Markdown's headings, links and images stay as typed. */
  images?: Record<string, string>;
}

export interface Table {
  kind: "table";
  label: string;
  header: string[];
  rows: string[][];
  /** Of the route that heads each column after the first. */
  colorIndices?: number[];
}

export interface Chart {
  name: string;
  description: string;
  figure: { data: object[]; layout: Record<string, object | string | boolean> };
  /** The range of the x axis, if the chart has a cursor. */
  cursorRange: number[] | null;
  /** Null follows the timeline's step. */
  cursor: number | null;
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
  world: World | null;
  route: Route | null;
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

/** An SVG figure. Its shapes take their colours from their classes. */
export interface Drawing {
  kind: "drawing";
  label: string;
  width: number;
  height: number;
  shapes: { tag: string; attributes: Record<string, number | string>; text: string }[];
}

/** The box for one answer of an exercise. */
export interface Answer {
  kind: "answer";
  key: string;
  label: string;
  event: BoardEvent;
  /** A typed number, or one digit for each chosen arrow. */
  value: string;
  /** "right", "wrong", "revealed" or "". */
  mark: string;
  state: number;
  /** Each action's sign and its (row, column) offset. Empty if a number is asked for. */
  arrows: [string, number[]][];
}

export type Block =
  Control | Text | Table | Charts | Card | Group | InspectorSlot | Drawing | Answer;

/** What a lesson's slide adds to the page. */
export interface SlideLayout {
  id: string;
  hasBoard: boolean;
  /** They stand in the cells of the last panel. */
  boxes: Answer[];
  editor: Block[];
}

export interface Brush {
  name: string;
  label: string;
  sign: string;
  /** It is under More. */
  isRare: boolean;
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
  /** Of the browser's tab. */
  title: string;
  strings: Part<Record<string, string>>;
  navigation: Option[];
  header: Block[];
  toolbar: Block[];
  brushes: Brush[];
  tools: Block[];
  /** Beside the heading. */
  options: Block[];
  /** Under the board. */
  footer: Block[];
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
  /** Null keeps the previous results and footer until the new ones are computed. */
  results: Block[] | null;
  actions: Block[];
  drawer: Block[];
  download: { id: string; name: string; mediaType: string; data: Uint8Array } | null;
  slide: SlideLayout | null;
}

export interface Progress {
  label: string;
  fraction: number;
  pollDelayMs: number;
  isBackground: boolean;
}

/** The query and fragment of the URL after an event. */
export interface HistoryEntry {
  url: string;
  isNew: boolean;
}

export interface Reply {
  appliedCount: number;
  history: HistoryEntry[];
  progress: Progress | null;
  /** Changes to what the browser keeps between visits. An empty text deletes its key. */
  storage?: Record<string, string>;
  /** Null if nothing has changed. */
  payload: Payload | null;
}
