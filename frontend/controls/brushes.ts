// The brushes, the fields of the selected one, and the pointer that carries its icon.
import type { Brush } from "../payload.ts";
import type { Strings } from "../render/format.ts";
import { createCanvas, Renderer } from "../render/renderer.ts";
import { SHAPES, type Theme } from "../render/theme.ts";
import { createChangeDetector, createDiv, createElement } from "./dom.ts";
import { Segments } from "./segments.ts";

const CURSOR_SIZE = 32; // browsers may refuse a larger one
const POINTER_PATH = "M1 1v14l4-3.5 3 6 2.4-1.2-2.9-5.8h5z";

export class BrushBar {
  readonly #segments = new Segments((index) => this.selectBrush(index));
  readonly root = createDiv("brushes", this.#segments.root);
  readonly fieldsRoot = createDiv("brush-fields");
  readonly #haveBrushesChanged = createChangeDetector();
  readonly #fieldValues = new Map<string, string | boolean>();
  #brushes: Brush[] = [];
  #selected?: Brush;
  #theme!: Theme;

  /** `onSelect` gets the CSS cursor of the selected brush. */
  constructor(readonly onSelect: (cursor: string) => void) {}

  /** What a stroke paints; undefined while inspecting. */
  get paint(): Record<string, unknown> | undefined {
    if (!this.#selected?.paint) return undefined;
    const { paint, fields } = this.#selected;
    const values = fields.map(({ name, value }) => [name, this.#fieldValues.get(name) ?? value]);
    return { ...paint, ...Object.fromEntries(values) };
  }

  showBrushes(brushes: Brush[], strings: Strings, theme: Theme): void {
    if (!this.#haveBrushesChanged([brushes, theme.isDark])) return;
    const isSameSet = brushes[0]?.name === this.#brushes[0]?.name;
    const kept = brushes.findIndex((brush) => isSameSet && brush.name === this.#selected?.name);
    [this.#brushes, this.#theme] = [brushes, theme];
    const segments = brushes.map(({ name, label, sign, isRare }, index) => {
      const icon = createElement("span", { className: `swatch ${name}`, ariaHidden: "true" });
      icon.dataset.sign = sign; // drawn by CSS, so that it is no part of the button's name
      return { label, isRare, icon, help: index < 9 ? `${label} (${index + 1})` : label };
    });
    this.#segments.root.ariaLabel = strings.brush;
    this.#segments.showSegments(segments, strings.more);
    this.root.hidden = !brushes.length;
    this.#selected = undefined;
    this.fieldsRoot.replaceChildren();
    this.onSelect("");
    this.selectBrush(Math.max(kept, 0));
  }

  selectBrush(index: number): void {
    const brush = this.#brushes[index];
    if (!brush) return;
    this.#selected = brush;
    this.#segments.showSelection(index);
    this.fieldsRoot.replaceChildren(...brush.fields.map((field) => this.#createField(field)));
    this.onSelect(brush.paint ? drawCursor(brush, this.#theme) : "");
  }

  /** A number stays text here. The view model reads it, and words any refusal. */
  #createField({ name, label, value: initial }: Brush["fields"][number]): HTMLElement {
    const value = this.#fieldValues.get(name) ?? initial;
    const isToggle = typeof value === "boolean";
    const input = isToggle
      ? createElement("input", { type: "checkbox", checked: value })
      : createElement("input", { type: "text", value: String(value) });
    input.oninput = () => this.#fieldValues.set(name, isToggle ? input.checked : input.value);
    return createElement("label", {}, ...(isToggle ? [input, label] : [label, input]));
  }
}

function drawCursor({ name, sign }: Brush, theme: Theme): string {
  const renderer = new Renderer(createCanvas(CURSOR_SIZE, CURSOR_SIZE), theme);
  const { ink, background, tileInk, tileLine, pit, hole, goal, wall, positive, ice } = theme.colors;
  const [center, unit, border] = [[22, 22], [36, 0], { color: background, width: 1.5 }];
  const fill = { hole, goal, wall, floor: positive, ice }[name] ?? background;
  renderer.drawBox(
    center,
    [18, 18],
    4,
    fill,
    fill === background ? { color: ink, width: 1 } : border,
  );
  if (name === "goal") renderer.drawShape(SHAPES.flag, center, unit, tileInk);
  if (name === "hole")
    renderer.drawShape(SHAPES.pit, center, [30, 0], pit, { color: tileLine, width: 1 });
  renderer.drawText(sign, center, 13, ink, { weight: 700 });
  renderer.drawShape(POINTER_PATH, [0, 0], [1, 0], ink, { ...border, width: 1 });
  return `url(${renderer.context.canvas.toDataURL()}) 1 1, crosshair`;
}
