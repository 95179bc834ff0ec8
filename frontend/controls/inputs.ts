// Form controls. Each sends its block's event with the user's value.
import type { Control } from "../payload.ts";
import {
  createChangeDetector,
  createDiv,
  createElement,
  createIcon,
  createIconButton,
  setLabel,
  type View,
  type ViewContext,
} from "./dom.ts";

const MAX_UPLOAD_BYTES = 1_000_000;

export abstract class InputView implements View<Control> {
  abstract root: HTMLElement;
  protected readonly label = createElement("span", { className: "label" });

  constructor(
    protected control: Control,
    protected readonly context: ViewContext,
  ) {}

  update(control: Control): void {
    this.control = control;
    this.root.className = `control ${control.kind} ${control.style ?? ""}`;
    this.root.title = control.help ?? "";
    // Replacing the text node between mousedown and mouseup would lose the click.
    if (this.label.textContent !== control.label) this.label.textContent = control.label;
    this.showOptions?.();
    if (!this.context.hasPendingEvent(control.key)) this.showValue?.();
  }

  protected showOptions?(): void;
  protected showValue?(): void;

  protected sendValue(value: unknown, isDragging = false): void {
    this.context.sendEvent({ ...this.control.event, value, source: this.control.key, isDragging });
  }
}

export class SelectView extends InputView {
  readonly #select = createElement("select", { onchange: () => this.#commitValue() });
  readonly #haveOptionsChanged = createChangeDetector();
  readonly root = createElement("label", {}, this.label, this.#select);

  protected override showOptions(): void {
    const { key, label, options = [] } = this.control;
    this.#select.dataset.testid = key;
    this.#select.ariaLabel = label;
    if (!this.#haveOptionsChanged(options)) return;
    const groups = [...Map.groupBy(options, (option) => option.group)].flatMap(
      ([name, members]) => {
        const items: HTMLElement[] = members.map(({ label, value }) => new Option(label, value));
        return name ? createElement("optgroup", { label: name }, ...items) : items;
      },
    );
    this.#select.replaceChildren(...groups);
  }

  protected override showValue(): void {
    if (this.#select.value !== this.control.value) this.#select.value = String(this.control.value);
  }

  #commitValue(): void {
    this.sendValue(this.#select.value);
  }
}

/** A box that shows the accepted value again after every entry, refused or not. */
export class NumberBox {
  readonly input = createElement("input", { type: "text", inputMode: "decimal", size: 6 });
  #isDirty = false;

  constructor(onCommit: (value: number | string) => void) {
    const { input } = this;
    input.oninput = () => {
      this.#isDirty = true;
    };
    input.onchange = () => {
      const value = Number(input.value.replace("−", "-") || Number.NaN);
      this.#isDirty = false;
      onCommit(Number.isFinite(value) ? value : input.value); // the view model words the refusal
    };
    input.onblur = () => {
      this.#isDirty = false;
    };
    input.onkeyup = ({ key }) => key === "Enter" && input.blur();
  }

  showValue(value: number): void {
    const rounded = Number(value.toPrecision(10));
    const text = rounded && Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
    if (!this.#isDirty && this.input.value !== text) this.input.value = text;
  }
}

export class NumberView extends InputView {
  readonly #box = new NumberBox((value) => this.sendValue(value));
  readonly #minus = createIconButton("minus", () => this.#addStep(-1));
  readonly #plus = createIconButton("plus", () => this.#addStep(1));
  readonly root = createDiv(
    "",
    this.label,
    createDiv("stepper", this.#box.input, this.#minus, this.#plus),
  );

  protected override showOptions(): void {
    const { control, context } = this;
    this.#box.input.ariaLabel = control.label;
    this.#box.input.inputMode = "text"; // a phone's decimal keypad has no minus sign
    setLabel(
      this.#minus,
      context.strings.decrease.replace("{name}", () => control.label),
    );
    setLabel(
      this.#plus,
      context.strings.increase.replace("{name}", () => control.label),
    );
  }

  protected override showValue(): void {
    this.#box.showValue(Number(this.control.value));
  }

  #addStep(sign: number): void {
    const { step = 1, stops: [low, high] = [-Infinity, Infinity] } = this.control;
    const sum = Number((Number(this.#box.input.value) + sign * step).toFixed(10));
    const value = Math.min(Math.max(sum, low), high);
    this.#box.showValue(value);
    this.sendValue(value);
  }
}

export class ToggleView extends InputView {
  readonly #checkbox: HTMLInputElement = createElement("input", {
    type: "checkbox",
    onchange: () => this.sendValue(this.#checkbox.checked),
  });
  readonly root = createElement("label", {}, this.#checkbox, this.label);

  protected override showValue(): void {
    this.#checkbox.checked = Boolean(this.control.value);
  }
}

/** A dimmed button still sends its event, since an unanswered event may have enabled it. */
export class ButtonView extends InputView {
  readonly root = createElement(
    "button",
    { onclick: () => this.context.sendEvent(this.control.event) },
    this.control.icon && createIcon(this.control.icon),
    this.label,
  );

  protected override showOptions(): void {
    const { key, label, help, value } = this.control;
    setLabel(this.root, label);
    this.root.title = help ?? label;
    this.root.dataset.testid = key;
    this.root.ariaPressed = value === undefined ? null : String(value);
  }
}

/** Refused text stays in the box, to be corrected. */
export class TextInputView extends InputView {
  readonly #isMultiline = this.control.kind === "textarea";
  readonly #input = this.#isMultiline
    ? createElement("textarea", { rows: 9, wrap: "off", spellcheck: false })
    : createElement("input", {
        type: "text",
        // With a button of its own, leaving the field must not submit it too.
        onchange: () => this.control.submitLabel || this.#commitValue(),
        onkeydown: ({ key }) =>
          void (key === "Enter" && this.#submit.textContent && this.#commitValue()),
      });
  readonly #submit = createElement("button", { onclick: () => this.#commitValue() });
  readonly #hasValueChanged = createChangeDetector();
  readonly root = createDiv(
    "",
    createElement("label", {}, this.label, this.#input),
    Boolean(this.control.submitLabel) && this.#submit,
  );

  protected override showValue(): void {
    const { submitLabel = "", value } = this.control;
    if (this.#submit.textContent !== submitLabel) this.#submit.textContent = submitLabel;
    if (this.#hasValueChanged(value)) this.#input.value = String(value);
  }

  #commitValue(): void {
    this.sendValue(this.#input.value);
  }
}

export class FileView extends InputView {
  readonly #input = createElement("input", { type: "file", onchange: () => this.#sendFile() });
  readonly root = createElement("label", {}, this.label, this.#input);

  #sendFile(): void {
    const [file] = this.#input.files ?? [];
    const reader = new FileReader();
    reader.onload = () => {
      this.sendValue(String(reader.result).split(",")[1] ?? "");
      this.#input.value = ""; // so that the same file can be opened again
    };
    // One byte past the limit is enough for the view model to refuse it.
    if (file) reader.readAsDataURL(file.slice(0, MAX_UPLOAD_BYTES + 1));
  }
}
