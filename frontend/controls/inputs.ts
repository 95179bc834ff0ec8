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
import { Segments } from "./segments.ts";

const MAX_UPLOAD_BYTES = 1_000_000;
const AUTOSAVE_DELAY_MS = 600;

export abstract class InputView implements View<Control> {
  abstract root: HTMLElement;
  protected readonly label = createElement("span", { className: "label" });

  constructor(
    protected control: Control,
    protected readonly context: ViewContext,
  ) {}

  update(control: Control): void {
    this.control = control;
    this.root.className = `control ${control.kind}-control ${control.style ?? ""}`;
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

export class SegmentsView extends InputView {
  readonly #segments = new Segments((index) => {
    this.#segments.showSelection(index);
    this.sendValue(this.control.options?.[index].value);
  });
  readonly #haveOptionsChanged = createChangeDetector();
  readonly root = createDiv("", this.label, this.#segments.root);

  protected override showOptions(): void {
    const { key, label, options = [] } = this.control;
    Object.assign(this.#segments.root, { ariaLabel: label }).dataset.testid = key;
    if (!this.#haveOptionsChanged([label, options])) return;
    const segments = options.map(({ label, group }) => ({ label, isRare: group === "more" }));
    this.#segments.showSegments(segments, this.context.strings.more);
  }

  protected override showValue(): void {
    const { options = [], value } = this.control;
    this.#segments.showSelection(options.findIndex((option) => option.value === value));
  }
}

/** The link is this frame's own address, which inside an iframe is not the one in the address bar. */
export class LinkView extends InputView {
  readonly #field = createElement("input", { type: "text", readOnly: true });
  readonly #button = createElement(
    "button",
    { className: "primary" },
    createIcon("link"),
    this.label,
  );
  readonly #status = createElement("span", { role: "status" });
  readonly root = createDiv("", this.#button, this.#field, this.#status);

  protected override showValue(): void {
    const link = new URL(String(this.control.value), location.href).href;
    if (link !== this.#field.value) [this.#field.value, this.#status.textContent] = [link, ""];
    this.#field.ariaLabel = this.context.strings.link;
    this.#field.onfocus = () => this.#field.select();
    this.#button.onclick = () => this.#copyLink();
  }

  /** navigator.clipboard is missing over plain HTTP, and refused in most iframes. */
  #copyLink(): void {
    const { copied, copyFailed } = this.context.strings;
    this.#field.select();
    this.#status.textContent = document.execCommand("copy") ? copied : copyFailed;
  }
}

/** A box that shows the accepted value again after every entry, refused or not. */
export class NumberBox {
  readonly input = createElement("input", { type: "text", size: 6 });
  #isDirty = false;

  constructor(onCommit: (text: string) => void) {
    const { input } = this;
    input.oninput = () => {
      this.#isDirty = true;
    };
    input.onchange = () => {
      this.#isDirty = false;
      onCommit(input.value); // the view model reads the number, and words any refusal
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
    const sum = Number(((Number(this.#box.input.value) || 0) + sign * step).toFixed(10));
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

/** What the user has typed into each box and not yet had accepted. It outlasts a closed drawer. */
const drafts = new Map<string, string>();

/** A box with a button keeps refused text, to be corrected. One without shows the accepted value. */
export class TextInputView extends InputView {
  readonly #input =
    this.control.kind === "textarea"
      ? createElement("textarea", {
          rows: 9,
          wrap: this.control.style === "prose" ? "soft" : "off",
          spellcheck: false,
          onchange: () => this.control.submitLabel || this.#commitValue(),
        })
      : createElement("input", {
          type: "text",
          // With a button of its own, leaving the field must not submit it too.
          onchange: () => this.control.submitLabel || this.#commitValue(),
          onkeydown: ({ key }) =>
            void (key === "Enter" && this.control.submitLabel && this.#commitValue()),
        });
  readonly #submit = createElement("button", { onclick: () => this.#commitValue() });
  readonly root = createDiv(
    "",
    createElement("label", {}, this.label, this.#input),
    Boolean(this.control.submitLabel) && this.#submit,
  );
  /** The accepted value at the time of the submission that is awaiting its answer. */
  #valueAtSubmission?: unknown;
  #autosaveTimer?: ReturnType<typeof setTimeout>;

  protected override showValue(): void {
    const { key, submitLabel = "", value } = this.control;
    if (this.#submit.textContent !== submitLabel) this.#submit.textContent = submitLabel;
    const isAnswered = this.#valueAtSubmission !== undefined;
    if (isAnswered && (value !== this.#valueAtSubmission || !submitLabel)) drafts.delete(key);
    if (drafts.get(key) === value) drafts.delete(key);
    this.#valueAtSubmission = undefined;
    const text = drafts.get(key) ?? String(value);
    if (this.#input.value !== text) this.#input.value = text;
    this.#input.oninput = () => {
      this.#valueAtSubmission = undefined;
      drafts.set(key, this.#input.value);
      clearTimeout(this.#autosaveTimer);
      // Prose is saved in a pause too, so that a reload loses nothing. The box keeps what was typed.
      if (this.control.style === "prose" && this.#input.value.trim()) {
        this.#autosaveTimer = setTimeout(
          () => this.sendValue(this.#input.value),
          AUTOSAVE_DELAY_MS,
        );
      }
    };
  }

  #commitValue(): void {
    clearTimeout(this.#autosaveTimer);
    if (!this.control.submitLabel) drafts.delete(this.control.key); // the box may be gone by the reply
    this.#valueAtSubmission = this.control.value;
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
