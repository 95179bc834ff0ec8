// Shows a list of blocks, reusing the element of each block that was there before.
import type { Block, Card, Group } from "../payload.ts";
import { drawThumbnail } from "../render/thumbnail.ts";
import { AnswerView } from "./answer.ts";
import { ChartsView } from "./charts.ts";
import {
  createChangeDetector,
  createDiv,
  createElement,
  type View,
  type ViewContext,
} from "./dom.ts";
import {
  ButtonView,
  FileView,
  LinkView,
  NumberView,
  SegmentsView,
  SelectView,
  TextInputView,
  ToggleView,
} from "./inputs.ts";
import { createListing } from "./listing.ts";
import { SliderView } from "./slider.ts";
import { createDrawing, createTable, createText } from "./text.ts";

const INPUT_VIEWS = {
  select: SelectView,
  slider: SliderView,
  number: NumberView,
  toggle: ToggleView,
  button: ButtonView,
  field: TextInputView,
  textarea: TextInputView,
  file: FileView,
  segments: SegmentsView,
  link: LinkView,
};

export class BlockList {
  readonly root: HTMLElement;
  #views = new Map<string, View<Block>>();

  constructor(
    className: string,
    readonly context: ViewContext,
  ) {
    this.root = createDiv(className);
  }

  showBlocks(blocks: Block[]): void {
    const views = new Map<string, View<Block>>();
    for (const [index, block] of blocks.entries()) {
      const key = getBlockKey(block, index);
      const view = this.#views.get(key) ?? createView(block, this.context);
      view.update(block);
      views.set(views.has(key) ? `${key} ${index}` : key, view);
      this.#views.delete(key);
    }
    for (const view of this.#views.values()) view.root.remove();
    this.#views = views;
    // Moving an element would end a drag and drop its focus, so only misplaced ones move.
    for (const [index, { root }] of [...views.values()].entries()) {
      const current = this.root.children[index] ?? null;
      if (current !== root) this.root.insertBefore(root, current);
    }
  }
}

function getBlockKey(block: Block, index: number): string {
  if ("key" in block) return `${block.kind} ${block.key}`;
  return block.kind === "card" ? `card ${index}` : JSON.stringify(block);
}

function createView(block: Block, context: ViewContext): View<Block> {
  switch (block.kind) {
    case "text":
    case "markdown":
    case "math":
    case "code":
    case "document":
      return { root: createText(block, context), update() {} };
    case "listing":
      return { root: createListing(block), update() {} };
    case "table":
      return { root: createTable(block), update() {} };
    case "drawing":
      return { root: createDrawing(block), update() {} };
    case "answer":
      return new AnswerView(block, context);
    case "inspector":
      return { root: context.inspectorRoot, update() {} };
    case "editor":
      return { root: context.editorRoot, update() {} };
    case "charts":
      return new ChartsView(context);
    case "card":
      return createCardView(context);
    case "group":
      return createGroupView(context);
    default:
      return new INPUT_VIEWS[block.kind](block, context);
  }
}

function createGroupView(context: ViewContext): View<Group> {
  const list = new BlockList("", context);
  return {
    root: list.root,
    update({ key, style, blocks }) {
      if (key === "verdict") Object.assign(list.root, { role: "status" }).dataset.testid = key;
      list.root.className = `group ${style}`;
      list.showBlocks(blocks);
    },
  };
}

function createCardView(context: ViewContext): View<Card> {
  const root = createElement("button", { className: "card" });
  const hasCardChanged = createChangeDetector();
  return {
    root,
    update({ title, lines, world, route, selected, event }) {
      root.onclick = () => event && context.sendEvent(event);
      root.disabled = !event;
      root.classList.toggle("selected", selected);
      if (!hasCardChanged([title, lines, world, route, context.theme.isDark])) return;
      const text = createElement("span", {}, createElement("b", {}, title), lines.join("\n"));
      root.replaceChildren(drawThumbnail(world, route, context.theme), text);
    },
  };
}
