// A labelled slider that answers while it is dragged. Its stops need not be evenly spaced.
import { formatNumber } from "../render/format.ts";
import { getRouteColorName } from "../render/theme.ts";
import { createChangeDetector, createDiv, createElement } from "./dom.ts";
import { InputView, NumberBox } from "./inputs.ts";
import { findAdjacentStop, findNearestStop, findPosition } from "./stops.ts";

export class SliderView extends InputView {
  readonly #box = new NumberBox((value) => this.sendValue(value));
  readonly #symbol = createElement("b");
  readonly #note = createElement("span", { className: "note" });
  readonly #marks = createDiv("marks");
  readonly #haveMarksChanged = createChangeDetector();
  readonly #range = createElement("input", {
    type: "range",
    min: "0",
    max: "1",
    step: "any",
    oninput: () => this.#sendPosition(true),
    onchange: () => this.#sendPosition(false),
    onkeydown: (event) => this.#handleKey(event),
  });
  readonly root = createDiv(
    "",
    createDiv("caption", this.#symbol, this.label, this.#note),
    this.#box.input,
    createDiv("track", this.#marks, this.#range),
  );
  #value = 0;

  protected override showOptions(): void {
    const { control } = this;
    const { key, label, symbol = "", note = "", ticks = [], bands = [], stopLabels = [] } = control;
    const name = `${symbol} ${label}`.trim();
    this.root.dataset.testid = key;
    this.#range.ariaLabel = name;
    this.#box.input.ariaLabel = this.context.strings.exactValue.replace("{name}", () => name);
    if (!this.#haveMarksChanged([symbol, note, ticks, bands, stopLabels, control.stops])) return;
    [this.#symbol.textContent, this.#note.textContent] = [symbol, note];
    const stripes = bands.map(([low, high, index]) => {
      const stripe = this.#createMark("band", low);
      stripe.style.right = `${100 * (1 - findPosition(control, high))}%`;
      stripe.style.background = `var(--${getRouteColorName(index)})`;
      return stripe;
    });
    this.#marks.replaceChildren(
      ...stripes,
      ...ticks.map((value) => this.#createMark("tick", value)),
      ...stopLabels.map((value) =>
        this.#createMark("stop", value, formatNumber(value).replace(/^1×/, "")),
      ),
    );
  }

  protected override showValue(): void {
    this.#moveTo(Number(this.control.value));
  }

  #moveTo(value: number): void {
    this.#value = value;
    this.#box.showValue(value);
    this.#range.ariaValueText = String(value);
    this.#range.valueAsNumber = findPosition(this.control, value);
  }

  /** The thumb snaps to a stop, so the browser may see no change to report on release. */
  #sendPosition(isDragging: boolean): void {
    const value = findNearestStop(this.control, this.#range.valueAsNumber);
    const hasChanged = value !== this.#value;
    this.#moveTo(value);
    this.#range.onpointerup = isDragging ? () => this.#sendPosition(false) : null;
    if (hasChanged || !isDragging) this.sendValue(value, isDragging);
  }

  #handleKey(event: KeyboardEvent): void {
    const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    this.#moveTo(findAdjacentStop(this.control, this.#value, direction));
    this.sendValue(this.#value);
  }

  #createMark(className: string, value: number, text = ""): HTMLElement {
    const mark = createElement("span", { className }, text);
    mark.style.left = `${100 * findPosition(this.control, value)}%`;
    return mark;
  }
}
