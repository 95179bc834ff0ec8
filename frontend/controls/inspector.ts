// The update rule and its numbers for the frame on screen. The view model has done the arithmetic.
import type {
  Arrow,
  Inspector,
  InspectorAction,
  InspectorLayout,
  InspectorLine,
  LargeCell,
  Neighbor,
  Token,
} from "../payload.ts";
import { formatValue } from "../render/format.ts";
import type { Frame } from "../render/frame.ts";
import { type ColorMap, getTileShade, type Theme } from "../render/theme.ts";
import { createDiv, createElement } from "./dom.ts";
import { createEquation } from "./text.ts";

export interface InspectedCells {
  wrongEntry?: InspectorLayout["wrongEntry"];
  state: number;
  /** Where a learner's step ends. */
  nextState: number | null;
  /** Of the action that is pointed at. */
  outcomes: Arrow[];
}

/** What the board shows beside the inspector, whose cells look the same. */
export interface InspectorScene {
  frame: Frame;
  theme: Theme;
  colorMap: ColorMap;
}

export class InspectorView {
  readonly root = createDiv("inspector");
  /** Each copies some of the frame's numbers into the elements of the layout on show. */
  #updaters: (() => void)[] = [];
  #numbers: Float64Array = new Float64Array();
  #shown?: { inspector: Inspector; index: number; layout: InspectorLayout; theme: Theme };
  #rule = { tex: "", element: createDiv("rule") };
  #pointedAction?: InspectorAction;
  #scene!: InspectorScene;

  constructor(readonly onPoint: () => void) {}

  get hasPointedAction(): boolean {
    return this.#pointedAction !== undefined;
  }

  showFrame(inspector: Inspector, scene: InspectorScene): InspectedCells {
    const [shown, { index }, { theme }] = [this.#shown, scene.frame, scene];
    const layout = inspector.layouts[inspector.layoutIndices[index]];
    if (shown?.inspector !== inspector || shown.index !== index || shown.theme !== theme) {
      const rowLength = inspector.numbers.length / inspector.layoutIndices.length;
      this.#numbers = inspector.numbers.subarray(index * rowLength);
      [this.#scene, this.#shown] = [scene, { inspector, index, layout, theme }];
      if (layout !== shown?.layout) this.#buildLayout(layout);
      for (const update of this.#updaters) update();
    }
    const { state, nextState } = layout;
    return {
      state,
      wrongEntry: layout.wrongEntry,
      nextState,
      outcomes: this.#pointedAction?.outcomes ?? [],
    };
  }

  #buildLayout(layout: InspectorLayout): void {
    const { title, rule, neighbors, actions, largeCells, connector, lines } = layout;
    [this.#updaters, this.#pointedAction] = [[], undefined];
    if (rule !== this.#rule.tex) {
      this.#rule = { tex: rule, element: createDiv("rule", rule && createEquation(rule, false)) };
    }
    const [first, second] = largeCells.map((cell) => this.#createLargeCell(cell));
    this.root.replaceChildren(
      this.#createTerm("title", title),
      this.#rule.element,
      ...(actions.length ? this.#createBackup(layout, neighbors) : []),
      ...(first
        ? [createDiv("large-cells", first, second && createDiv("connector", connector), second)]
        : []),
      ...this.#createLines(lines),
    );
  }

  #createTerm(className: string, tokens: Token[]): HTMLElement {
    const spans = tokens.map(([content, role], index) => {
      const span = createElement("span", { className: role && `role-${role}` });
      const followsOperator = /[×+−] ?$/.test(String(tokens[index - 1]?.[0]));
      const showText = (text: string) => {
        span.textContent = followsOperator && /^[−+][\d∞]/.test(text) ? `(${text})` : text;
      };
      if (typeof content === "string") showText(content);
      else this.#updaters.push(() => showText(formatValue(this.#numbers[content])));
      return span;
    });
    return createElement("span", { className }, ...spans);
  }

  #createLines(lines: InspectorLine[]): HTMLElement[] {
    const elements: HTMLElement[] = [];
    for (const { style, label, terms, note } of lines) {
      const children = terms.flatMap((tokens) => [this.#createTerm("term", tokens), " "]);
      const line = createDiv(
        `line ${style}`,
        label && createElement("b", {}, label),
        createElement("span", { className: "terms" }, ...children),
        note && createElement("span", { className: "remark" }, note),
      );
      if (style === "sum" && elements.at(-1)?.className !== "sums")
        elements.push(createDiv("sums"));
      if (style === "sum") elements.at(-1)?.append(line);
      else elements.push(line);
    }
    return elements;
  }

  /** The values that are read, each action's total as a bar, and one action's sum. */
  #createBackup({ neighborCaption, actions }: InspectorLayout, neighbors: Neighbor[]) {
    const sums = actions.map(({ lines }) => createDiv("action-sum", ...this.#createLines(lines)));
    const rows = actions.map((action) => this.#createBar(action, actions));
    const showSum = () => {
      const counted = actions.find((action) => this.#numbers[action.selectorIndex]);
      const shown = this.#pointedAction ?? counted ?? actions[0];
      for (const [index, action] of actions.entries()) {
        sums[index].classList.toggle("spacer", action !== shown);
        rows[index].ariaPressed = String(action === shown);
      }
    };
    const pointAt = (action?: InspectorAction) => {
      this.#pointedAction = action;
      showSum();
      this.onPoint();
    };
    for (const [index, row] of rows.entries()) {
      row.onpointerenter = row.onfocus = () => pointAt(actions[index]);
      row.onblur = () => pointAt();
      row.onpointerleave = ({ pointerType }) => pointerType === "mouse" && pointAt();
    }
    this.#updaters.push(showSum);
    const cells = createDiv("neighbors", ...neighbors.map((one) => this.#createNeighbor(one)));
    const values = createDiv("read-values", this.#createTerm("caption", neighborCaption), cells);
    return [createDiv("backup", values, createDiv("bars", ...rows)), createDiv("stack", ...sums)];
  }

  #createBar(action: InspectorAction, actions: InspectorAction[]): HTMLElement {
    const [bar, tag] = [createDiv("bar"), createElement("span", { className: "tag" }, action.tag)];
    const total = this.#createTerm("total", [[action.totalIndex, ""]]);
    const sign = createElement("span", { title: action.name }, action.sign);
    const row = createElement("button", {}, sign, createDiv("bar-track", bar), total, tag);
    this.#updaters.push(() => {
      const totals = actions.map(({ totalIndex }) => this.#numbers[totalIndex]);
      const ends = [0, ...totals.filter(Number.isFinite)];
      const [low, high] = [Math.min(...ends), Math.max(...ends)];
      const value = Math.min(Math.max(this.#numbers[action.totalIndex], low), high);
      const toPercent = (length: number) => `${(100 * length) / (high - low || 1)}%`;
      bar.style.marginLeft = toPercent(Math.min(value, 0) - low);
      bar.style.width = toPercent(Math.abs(value));
      row.className = this.#numbers[action.selectorIndex] ? "counted" : "";
    });
    return row;
  }

  #createNeighbor({ state, row, column, valueIndex, label }: Neighbor): HTMLElement {
    const cell = createDiv(state === this.#shown?.layout.state ? "own" : "");
    cell.style.gridArea = `${row + 1} / ${column + 1}`;
    const text = createElement("span");
    cell.append(...(label ? [createElement("small", {}, label)] : []), text);
    this.#updaters.push(() => {
      const { frame, theme, colorMap } = this.#scene;
      const tile = frame.tiles[state];
      const value = this.#numbers[valueIndex ?? -1];
      const shade = valueIndex === null ? getTileShade(tile, theme) : colorMap(value);
      cell.style.background = shade?.fill ?? "";
      text.className = valueIndex === null ? "tile" : "role-read";
      // A terminal's reward is paid on arrival, and its value is 0.
      text.textContent = tile.role === "wall" ? "" : formatValue(valueIndex === null ? 0 : value);
    });
    return cell;
  }

  #createLargeCell({ caption, valueIndices, selected }: LargeCell): HTMLElement {
    const count = valueIndices.length;
    const parts = valueIndices.flatMap((valueIndex, action) => {
      const [dy, dx] = count > 1 ? this.#scene.frame.world.directions[action] : [0, 0];
      const shape = count === 1 ? "whole" : count > 5 || !(dx || dy) ? "square" : "triangle";
      const fill = createDiv(`fill ${shape}`);
      const text = this.#createTerm(selected.includes(action) ? "digits role-read" : "digits", [
        [valueIndex, ""],
      ]);
      for (const { style } of [fill, text]) style.cssText = `--dx: ${dx}; --dy: ${dy}`;
      this.#updaters.push(() => {
        fill.style.background = this.#scene.colorMap(this.#numbers[valueIndex]).fill;
      });
      return [fill, text];
    });
    const cell = createDiv(count === 1 ? "large-cell single" : "large-cell", ...parts);
    return createDiv("", createDiv("caption", caption), cell);
  }
}
