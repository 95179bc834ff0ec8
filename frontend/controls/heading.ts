// The frame's name, and beside it the sentence that says what the numbers mean.
import type { Picture } from "../payload.ts";
import { renderMessage } from "../render/format.ts";
import type { Frame } from "../render/frame.ts";
import { createDiv, createElement } from "./dom.ts";

function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export class Heading {
  readonly #label = createElement("span");
  readonly #longestLabel = createElement("span", { className: "spacer" });
  readonly #description = createDiv("");
  readonly #note = createDiv("note");
  readonly root = createDiv(
    "heading",
    createDiv("frame-label stack", this.#label, this.#longestLabel),
    createDiv("sentences", this.#description, this.#note),
  );

  constructor() {
    this.#label.dataset.testid = "frame-label";
  }

  /** For a saved picture. */
  get text(): string {
    return [this.#label.textContent, this.#note.textContent].filter(Boolean).join(" · ");
  }

  showFrame({ panels, stepCaption, status, description }: Picture, frame: Frame, step: number) {
    const { captions, notes } = frame.panel;
    const isShared = panels.length > 1 || frame.panel.card !== null;
    const lastStep = Math.max(...panels.map((panel) => panel.steps.at(-1) ?? 0));
    const describeStep = (k: number) => renderMessage(stepCaption, { step: k });
    const sharedLabel = status === "full" ? describeStep(step) : "";
    setText(this.#label, isShared ? sharedLabel : captions[frame.index]);
    // Its width is reserved, so that the sentence stands still while the run plays.
    setText(this.#longestLabel, isShared ? describeStep(lastStep) : (captions.at(-1) ?? ""));
    setText(this.#description, description);
    setText(this.#note, isShared ? "" : notes[frame.index]);
    this.root.hidden = !description && !this.#longestLabel.textContent;
  }
}
