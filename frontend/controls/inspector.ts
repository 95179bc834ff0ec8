// The update rule and its numbers for the frame on screen. The view model has done the arithmetic.
import type { Inspector, InspectorLine, Token } from "../payload.ts";
import { formatNumber } from "../render/format.ts";
import { createDiv, createElement } from "./dom.ts";
import { createEquation } from "./text.ts";

const DIGITS = 4;

/** The inspected state, and the states that its update reads. */
export interface InspectedCells {
  state: number;
  nextStates: number[];
  otherNextStates: number[];
}

export class InspectorView {
  readonly #rule = createDiv("rule");
  readonly #lines = createDiv("lines");
  readonly root = createDiv("inspector", this.#rule, this.#lines);
  #shown?: { inspector: Inspector; frameIndex: number; rule: string; cells: InspectedCells };

  showFrame(inspector: Inspector, frameIndex: number): InspectedCells {
    const shown = this.#shown;
    if (shown?.inspector === inspector && shown.frameIndex === frameIndex) return shown.cells;
    const { state, rule, lines } = inspector.layouts[inspector.layoutIndices[frameIndex]];
    const rowLength = inspector.numbers.length / inspector.layoutIndices.length;
    const numbers = inspector.numbers.subarray(frameIndex * rowLength);
    const isSelected = ({ style, selector }: InspectorLine) =>
      selector === null ? style === "selected" : numbers[selector] !== 0;
    if (rule !== shown?.rule) this.#rule.replaceChildren(rule && createEquation(rule));
    this.#lines.replaceChildren(
      ...lines.map((line) => createLine(line, numbers, isSelected(line))),
    );
    const nextStates = lines.filter(isSelected).flatMap((line) => line.nextStates);
    const otherNextStates = lines
      .flatMap((line) => line.nextStates)
      .filter((next) => !nextStates.includes(next));
    const cells = { state, nextStates, otherNextStates };
    this.#shown = { inspector, frameIndex, rule, cells };
    return cells;
  }
}

function createLine(line: InspectorLine, numbers: Float64Array, isSelected: boolean): HTMLElement {
  const createTerm = (className: string, tokens: Token[]) => {
    const spans = tokens.map(([content, role], index) => {
      const text = typeof content === "string" ? content : formatNumber(numbers[content], DIGITS);
      const followsOperator = /[×+−] ?$/.test(String(tokens[index - 1]?.[0]));
      const shown = followsOperator && /^[−+]/.test(text) && role ? `(${text})` : text;
      return role ? createElement("span", { className: `role-${role}` }, shown) : shown;
    });
    return createElement("span", { className }, ...spans);
  };
  const terms = line.terms.flatMap((tokens) => [createTerm("term", tokens), " "]);
  return createDiv(
    `line ${isSelected ? "row selected" : line.style}`,
    line.label && createElement("b", {}, line.label),
    createElement("span", { className: "terms" }, ...terms),
    line.result.length > 0 && createTerm("result", line.result),
  );
}
