// What a panel shows at one step, including the strokes that the view model has not answered yet.
import type { BoardEvent, Panel, Picture, Route, Tile, TileRole, World } from "../payload.ts";
import { decodeFloats } from "../transport/codec.ts";
import {
  formatNumber,
  formatPercent,
  formatSigned,
  renderMessage,
  type Strings,
} from "./format.ts";
import { type Border, hasWall, setWalls } from "./walls.ts";

export const MARKED_BIT = 1 << 15;
export const ACTION_BITS = MARKED_BIT - 1;
const MAX_DESCRIBED_CELLS = 150;
const tilesByWorld = new WeakMap<World, Tile[]>();

export interface Frame {
  panel: Panel;
  index: number;
  world: World;
  tiles: Tile[];
  walls: Uint8Array;
  values: Float64Array;
  /** The values that set the tints, which blend from one frame to the next. */
  tints: Float64Array;
  qTints: Float64Array | null;
  q: Float64Array | null;
  actionMasks: Uint16Array;
  previousMasks: Uint16Array | null;
  probabilities: Uint8Array | null;
  route: Route;
}

export function listSteps(picture: Picture): number[] {
  return [...new Set(picture.panels.flatMap((panel) => panel.steps))].sort((a, b) => a - b);
}

export function listTiles(world: World): Tile[] {
  const tiles = tilesByWorld.get(world) ?? Array.from(world.cells, (index) => world.tiles[index]);
  tilesByWorld.set(world, tiles);
  return tiles;
}

export function selectFrame(
  panel: Panel,
  step: number,
  strokes: BoardEvent[] = [],
  marksChanges = false,
): Frame {
  const index = Math.max(
    panel.steps.findLastIndex((k) => k <= step),
    0,
  );
  const world = panel.worlds[panel.worldIndices[index]];
  const stateCount = world.cells.length;
  const pairCount = stateCount * world.directions.length;
  const sliceMasks = (i: number) => panel.actionMasks.slice(i * stateCount, (i + 1) * stateCount);
  const showsChanges =
    marksChanges && panel.showsChanges && index > 0 && panel.steps[index] === step;
  const values = decodeFloats(panel.values, index, stateCount);
  const q = panel.q && decodeFloats(panel.q, index, pairCount);
  const frame = {
    panel,
    index,
    world,
    tiles: strokes.length ? [...listTiles(world)] : listTiles(world),
    walls: world.walls,
    values,
    q,
    tints: values,
    qTints: q,
    actionMasks: sliceMasks(index),
    previousMasks: showsChanges ? sliceMasks(index - 1) : null,
    probabilities: panel.probabilities?.subarray(index * pairCount) ?? null,
    route: panel.routes[panel.routeIndices[index]],
  };
  for (const stroke of strokes) previewStroke(frame, stroke);
  return frame;
}

function previewStroke(frame: Frame, stroke: BoardEvent): void {
  const { height, width, tiles } = frame.world;
  const { action, role } = stroke.brush as Record<string, number | undefined>;
  if (stroke.walls) {
    frame.walls = setWalls(frame.walls, width, stroke.walls as Border[], String(role) === "wall");
  }
  for (const [row, column] of stroke.cells as number[][]) {
    if (row >= height || column >= width) continue;
    const state = row * width + column;
    if (action !== undefined) frame.actionMasks[state] = action < 0 ? 0 : 1 << action;
    if (role === undefined) continue;
    const isIce = String(role) === "ice";
    const shownRole = (isIce ? "floor" : String(role)) as TileRole;
    const tile = { symbol: "", role: shownRole, reward: null, slip: isIce ? 1 : null };
    const symbol = { hole: "H", goal: "G" }[String(role)];
    frame.tiles[state] = tiles.find((other) => other.symbol === symbol) ?? tile;
  }
}

/** Whether the frame marks this state as one whose action has changed. */
export function hasChanged({ previousMasks, actionMasks }: Frame, state: number): boolean {
  return Boolean(previousMasks && (previousMasks[state] ^ actionMasks[state]) & ACTION_BITS);
}

export function describePosition(state: number, world: World, strings: Strings): string {
  const [row, column] = [Math.floor(state / world.width), state % world.width];
  return renderMessage(strings.position, { row, column });
}

export function describeCell(frame: Frame, state: number, strings: Strings, digits = 5): string {
  const [{ slip }, { world }] = [frame.tiles[state], frame];
  const [row, column] = [Math.floor(state / world.width), state % world.width];
  const rules = [
    slip !== null && (slip ? strings.ice : strings.dry),
    hasWall(world, [row, column, "right"]) && strings.wallRight,
    hasWall(world, [row, column, "down"]) && strings.wallBelow,
  ].filter(Boolean);
  const content = describeContent(frame, state, strings, digits);
  return rules.length ? `${content} (${rules.join("; ")})` : content;
}

function describeContent(frame: Frame, state: number, strings: Strings, digits: number): string {
  const { role, reward } = frame.tiles[state];
  const [value, { actionNames }] = [frame.values[state], frame.world];
  if (role === "wall") return strings.wall;
  if (role !== "floor" && role !== "start") {
    const isProbability = frame.panel.terminalText === "probability" && role !== "jump";
    return `${strings[role]} ${isProbability ? formatPercent(value) : formatSigned(reward ?? 0)}`;
  }
  if (Number.isNaN(value)) return role === "start" ? strings.start : strings.unknown;
  const actions = actionNames.filter((_, action) => frame.actionMasks[state] & (1 << action));
  const q = frame.q?.subarray(state * actionNames.length, (state + 1) * actionNames.length);
  return [
    role === "start" && strings.start,
    formatNumber(value, digits),
    actions.join("/"),
    reward !== null && `(r = ${formatSigned(reward)})`,
    q && `(Q ${Array.from(q, (entry) => formatNumber(entry, digits)).join(" ")})`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** The text alternative: every cell of a small world, and the start of a large one. */
export function describeFrame(frame: Frame, strings: Strings): string {
  const { panel, world } = frame;
  const { states } = frame.route;
  const { height, width } = world;
  const describeState = (state: number) => describeCell(frame, state, strings, 3);
  const sentences = [renderMessage(strings.gridworld, { height, width }), panel.title];
  sentences.push(panel.card?.subtitle ?? "", panel.captions[frame.index]);
  if (states.length > 1) {
    const position = describePosition(states[states.length - 1], world, strings);
    sentences.push(renderMessage(strings.route, { count: states.length - 1, position }));
  }
  if (frame.tiles.length > MAX_DESCRIBED_CELLS) {
    sentences.push(`${describePosition(states[0], world, strings)}: ${describeState(states[0])}`);
  } else {
    for (let row = 0; row < height; row++) {
      const cells = Array.from({ length: width }, (_, i) => describeState(row * width + i));
      sentences.push(renderMessage(strings.row, { row, cells: cells.join(", ") }));
    }
  }
  return `${sentences.filter(Boolean).join(". ")}.`;
}
