// The brushes, and the fields of the selected one.
import type { Brush } from "../payload.ts";
import { createChangeDetector, createDiv, createElement, createIcon, setLabel } from "./dom.ts";

export class BrushBar {
  readonly root = createDiv("brushes");
  readonly fieldsRoot = createDiv("brush-fields");
  readonly #haveBrushesChanged = createChangeDetector();
  readonly #fieldValues = new Map<string, number | boolean>();
  #brushes: Brush[] = [];
  #selected?: Brush;

  /** What a stroke paints; undefined while inspecting. */
  get paint(): Record<string, unknown> | undefined {
    if (!this.#selected?.paint) return undefined;
    const { paint, fields } = this.#selected;
    const values = fields.map(({ name, value }) => [name, this.#fieldValues.get(name) ?? value]);
    return { ...paint, ...Object.fromEntries(values) };
  }

  showBrushes(brushes: Brush[]): void {
    if (!this.#haveBrushesChanged(brushes)) return;
    const isSameSet = brushes[0]?.name === this.#brushes[0]?.name;
    const kept = brushes.findIndex((brush) => isSameSet && brush.name === this.#selected?.name);
    this.#brushes = brushes;
    const buttons = brushes.map(({ name, label, sign, paint }, index) => {
      const swatch = createElement("span", { className: `swatch ${name}` });
      swatch.dataset.sign = sign;
      const button = createElement("button", { onclick: () => this.selectBrush(index) });
      button.append(
        paint ? swatch : createIcon("inspect"),
        createElement("span", { className: "label" }, label),
      );
      setLabel(button, label, index < 9 ? String(index + 1) : "");
      return button;
    });
    this.root.replaceChildren(...buttons);
    this.root.classList.toggle("dense", brushes.length > 7);
    this.#selected = undefined;
    this.fieldsRoot.replaceChildren();
    this.selectBrush(Math.max(kept, 0));
  }

  selectBrush(index: number): void {
    if (!this.#brushes[index]) return;
    this.#selected = this.#brushes[index];
    for (const [i, button] of [...this.root.children].entries()) {
      button.ariaPressed = String(i === index);
    }
    this.fieldsRoot.replaceChildren(
      ...this.#selected.fields.map((field) => this.#createField(field)),
    );
  }

  #createField({ name, label, value: initial }: Brush["fields"][number]): HTMLElement {
    const value = this.#fieldValues.get(name) ?? initial;
    const isToggle = typeof value === "boolean";
    const input = isToggle
      ? createElement("input", { type: "checkbox", checked: value })
      : createElement("input", { type: "number", step: "any", value: String(value) });
    input.oninput = () =>
      this.#fieldValues.set(name, isToggle ? input.checked : input.valueAsNumber || 0);
    return createElement("label", {}, ...(isToggle ? [input, label] : [label, input]));
  }
}
