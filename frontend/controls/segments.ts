// A row of buttons of which one is pressed. The rare choices are in a menu at its end.
import { createElement } from "./dom.ts";

export interface Segment {
  label: string;
  isRare: boolean;
  icon?: Node;
  help?: string;
}

export class Segments {
  readonly root = createElement("div", { className: "segments", role: "group" });
  #buttons = new Map<number, HTMLElement>();
  #menu?: HTMLSelectElement;

  constructor(readonly onSelect: (index: number) => void) {}

  showSegments(segments: Segment[], moreLabel: string): void {
    const menu = createElement("select", { ariaLabel: `${this.root.ariaLabel}: ${moreLabel}` });
    menu.append(createElement("option", { value: "", hidden: true }, moreLabel));
    menu.onchange = () => this.onSelect(Number(menu.value));
    this.#buttons = new Map();
    for (const [index, { label, isRare, icon, help = "" }] of segments.entries()) {
      const properties = { ariaLabel: label, title: help, onclick: () => this.onSelect(index) };
      const text = createElement("span", { className: "label" }, label);
      if (isRare) menu.append(new Option(label, String(index)));
      else this.#buttons.set(index, createElement("button", properties, icon, text));
    }
    this.#menu = menu;
    this.root.replaceChildren(...this.#buttons.values(), ...(menu.length > 1 ? [menu] : []));
  }

  showSelection(selected: number): void {
    for (const [index, button] of this.#buttons) button.ariaPressed = String(index === selected);
    if (!this.#menu) return;
    this.#menu.value = this.#buttons.has(selected) ? "" : String(selected);
    this.#menu.classList.toggle("pressed", this.#menu.value !== "");
  }
}
