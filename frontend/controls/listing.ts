// A box of pseudocode or a calculation, whose marked line follows the timeline.
import type { Listing } from "../payload.ts";
import { createDiv, createElement } from "./dom.ts";
import { convertInlineMarkdown, createEquation } from "./text.ts";

export function createListing({ title, style, lines, currentIndices }: Listing): HTMLElement {
  const items = lines.map(({ depth, label, text, result, isPending }) => {
    const columns = Object.entries({ label, text, result }).map(([name, source]) => {
      const [, tex] = /^\$([^$]+)\$$/.exec(source) ?? []; // a whole formula shrinks, and never wraps
      const children = tex ? [createEquation(tex, false)] : convertInlineMarkdown(source);
      return createDiv(`line-${name}`, ...children);
    });
    const item = createElement("li", { className: isPending ? "pending" : "" }, ...columns);
    item.style.setProperty("--depth", String(depth));
    return item;
  });
  const heading = title && createDiv("title", title);
  const root = createDiv(`listing ${style}`, heading, createElement("ol", {}, ...items));
  root.dataset.currentIndices = currentIndices.join();
  markLine(root, 0);
  return root;
}

function markLine(listing: HTMLElement, frameIndex: number): void {
  const indices = listing.dataset.currentIndices?.split(",") ?? [];
  const current = indices[frameIndex] ?? indices.at(-1);
  for (const [index, item] of listing.querySelectorAll("li").entries()) {
    item.ariaCurrent = String(index) === current ? "step" : null;
  }
}

export function markCurrentLines(root: HTMLElement, frameIndex: number): void {
  for (const listing of root.querySelectorAll<HTMLElement>(".layout .listing")) {
    markLine(listing, frameIndex);
  }
}
