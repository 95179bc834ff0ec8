// The box for one answer of an exercise: a number to type, or arrows to choose.
import type { Answer } from "../payload.ts";
import {
  createChangeDetector,
  createDiv,
  createElement,
  type View,
  type ViewContext,
} from "./dom.ts";

export class AnswerView implements View<Answer> {
  readonly root = createDiv("");
  readonly #input = createElement("input", { type: "text", autocomplete: "off", maxLength: 40 });
  readonly #arrows = createDiv("arrows");
  readonly #haveArrowsChanged = createChangeDetector();
  #answer: Answer;

  constructor(
    answer: Answer,
    readonly context: ViewContext,
  ) {
    this.#answer = answer;
    this.#input.oninput = () => this.#sendValue();
    this.#input.onkeydown = ({ key }) => void (key === "Enter" && this.#advanceFocus());
  }

  update(answer: Answer): void {
    const { key, label, value, mark, arrows } = answer;
    this.#answer = answer;
    this.root.className = `answer-box ${mark}`;
    this.#input.ariaLabel = label;
    this.#input.ariaInvalid = String(mark === "wrong");
    this.#input.readOnly = mark === "revealed";
    if (this.#haveArrowsChanged([label, arrows])) {
      this.#arrows.replaceChildren(...arrows.map((arrow, i) => this.#createArrow(arrow, i)));
      const name = createElement("span", { className: "label" }, label);
      this.root.replaceChildren(name, arrows.length ? this.#arrows : this.#input);
    }
    if (!this.context.hasPendingEvent(key)) this.#showValue(value);
  }

  #createArrow([sign, [row, column]]: Answer["arrows"][0], action: number): HTMLElement {
    const button = createElement("button", { ariaLabel: `${this.#answer.label} ${sign}` }, sign);
    button.style.gridArea = `${row + 2} / ${column + 2}`;
    button.onclick = () => {
      if (this.#input.readOnly) return;
      const [digits, digit] = [this.#input.value, String(action)];
      this.#showValue(digits.includes(digit) ? digits.replace(digit, "") : digits + digit);
      this.#sendValue();
    };
    return button;
  }

  #showValue(value: string): void {
    if (this.#input.value !== value) this.#input.value = value;
    for (const [action, button] of [...this.#arrows.children].entries()) {
      button.ariaPressed = String(value.includes(String(action)));
    }
  }

  #sendValue(): void {
    const { event, key } = this.#answer;
    this.context.sendEvent({ ...event, value: this.#input.value, source: key });
  }

  /** Enter checks what has been typed so far, and goes on to the next box. */
  #advanceFocus(): void {
    this.context.sendEvent({ kind: "check_answers" });
    this.root.nextElementSibling?.querySelector("input")?.select();
    this.root.nextElementSibling?.querySelector("input")?.focus();
  }
}
