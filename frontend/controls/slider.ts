// A labelled slider that answers while it is dragged. Its stops need not be evenly spaced.
import { SERIES_COLORS } from "../render/colors.ts";
import { formatNumber } from "../render/format.ts";
import { createChangeDetector, createDiv, createElement } from "./dom.ts";
import { InputView, NumberBox } from "./inputs.ts";

export class SliderView extends InputView {
  readonly #box = new NumberBox((value) => this.sendValue(value));
  readonly #marks = createDiv("marks");
  readonly #haveMarksChanged = createChangeDetector();
  readonly #range = createElement("input", {
    type: "range",
    min: "0",
    oninput: () => this.#sendStop(true),
    onchange: () => this.#sendStop(false),
  });
  readonly root = createDiv(
    "",
    this.label,
    this.#box.input,
    createDiv("track", this.#marks, this.#range),
  );

  get #stops(): number[] {
    return this.control.stops ?? [];
  }

  protected override showOptions(): void {
    const { key, label, ticks = [], bands = [], stopLabels = [] } = this.control;
    const { strings } = this.context;
    this.root.dataset.testid = key;
    this.#range.ariaLabel = label;
    this.#box.input.ariaLabel = strings.exactValue.replace("{name}", () => label);
    this.#range.max = String(this.#stops.length - 1);
    if (!this.#haveMarksChanged([ticks, bands, stopLabels, this.#stops.at(-1)])) return;
    const stripes = bands.map(([low, high], index) => {
      const stripe = this.#createMark("band", low);
      stripe.style.width = `${100 * (this.#getFraction(high) - this.#getFraction(low))}%`;
      stripe.style.background = SERIES_COLORS[index % SERIES_COLORS.length];
      return stripe;
    });
    this.#marks.replaceChildren(
      ...stripes,
      ...ticks.map((value) => this.#createMark(bands.length ? "tick minor" : "tick", value)),
      ...stopLabels.map((value) =>
        this.#createMark("stop", value, formatNumber(value).replace(/^1×/, "")),
      ),
    );
  }

  protected override showValue(): void {
    const value = Number(this.control.value);
    this.#box.showValue(value);
    this.#range.ariaValueText = String(value);
    if (this.#stops[this.#range.valueAsNumber] === value) return;
    this.#range.valueAsNumber = Math.round(this.#getFraction(value) * (this.#stops.length - 1));
  }

  #sendStop(isDragging: boolean): void {
    const value = this.#stops[this.#range.valueAsNumber];
    this.#box.showValue(value);
    this.sendValue(value, isDragging);
  }

  #createMark(className: string, value: number, text = ""): HTMLElement {
    const mark = createElement("span", { className }, text);
    mark.style.left = `${100 * this.#getFraction(value)}%`;
    return mark;
  }

  /** How far along the track a value lies. */
  #getFraction(value: number): number {
    const stops = this.#stops;
    const next = stops.findIndex((stop) => stop >= value);
    if (next <= 0 || value === stops.at(-1)) return next === 0 ? 0 : 1;
    return (next - (stops[next] - value) / (stops[next] - stops[next - 1])) / (stops.length - 1);
  }
}
