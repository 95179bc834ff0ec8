// What a lesson's slide adds to the board: the boxes in its cells, and its editor.
import { BlockList } from "./controls/blocks.ts";
import type { ViewContext } from "./controls/dom.ts";
import type { SlideLayout } from "./payload.ts";
import type { Grid } from "./render/grid.ts";

const MIN_TEXT_PERCENT = 70;

export class SlideView {
  readonly boxes: BlockList;
  readonly editor: BlockList;
  #slide: SlideLayout | null = null;
  #textPercent = 100;

  constructor(readonly context: ViewContext & { root: HTMLElement }) {
    this.boxes = new BlockList("boxes", context);
    this.editor = new BlockList("editor", context);
  }

  showSlide(slide: SlideLayout | null): void {
    const { root } = this.context;
    if (slide?.id !== this.#slide?.id) {
      for (const scroller of [root, root.querySelector(".side")]) scroller?.scrollTo(0, 0);
      this.#setTextSize(100);
    }
    this.#slide = slide;
    root.classList.toggle("slide", slide !== null);
    root.classList.toggle("text-only", slide?.hasBoard === false);
    this.boxes.showBlocks(slide?.boxes ?? []);
    this.editor.showBlocks(slide?.editor ?? []);
  }

  /** A clicker cannot scroll, so the presenter view shrinks a text that does not fit. */
  fitText(): void {
    const side = this.context.root.querySelector(":is(.presenting, .copying).slide .side");
    while (side && side.scrollHeight > side.clientHeight && this.#textPercent > MIN_TEXT_PERCENT) {
      this.#setTextSize(this.#textPercent - 5);
    }
  }

  #setTextSize(percent: number): void {
    this.#textPercent = percent;
    this.context.root.style.setProperty("--fitted-size", `${percent}%`);
  }

  positionBoxes(grid: Grid): void {
    for (const [index, { state }] of this.#slide?.boxes.entries() ?? []) {
      const [x, y] = grid.getPoint(state);
      const { style } = this.boxes.root.children[index] as HTMLElement;
      style.cssText = `left: ${x}px; top: ${y}px; --cell: ${grid.cellSize}px`;
    }
  }
}
