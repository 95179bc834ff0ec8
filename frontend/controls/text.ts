// Sentences, mathematics, Markdown and tables.
import katex from "katex";
import { Marked, type Token, type Tokens } from "marked";
import type { Table, Text } from "../payload.ts";
import { getRouteColorName } from "../render/theme.ts";
import { createDiv, createElement } from "./dom.ts";

const SYMBOL_ROLES = ["state", "next", "reward", "discount", "probability", "rate"];
/** \state{V(s)} and its siblings name a symbol's role. A value that is read is violet. */
const MACROS = Object.fromEntries(
  SYMBOL_ROLES.map((role) => [`\\${role}`, `\\htmlClass{role-${role}}{#1}`]),
);
const MARKDOWN_TAGS: Record<string, keyof HTMLElementTagNameMap> = {
  paragraph: "p",
  strong: "strong",
  em: "em",
  codespan: "code",
  list: "ul",
  list_item: "li",
  text: "span",
  escape: "span",
};

const markdown = new Marked({
  extensions: [
    {
      name: "math",
      level: "inline",
      start: (source) => source.indexOf("$"),
      tokenizer(source) {
        const match = /^\$(?!\s)([^$]+?)(?<!\s)\$(?!\d)/.exec(source);
        return match ? { type: "math", raw: match[0], text: match[1] } : undefined;
      },
    },
  ],
});

export function createMath(tex: string): HTMLElement {
  const element = createElement("span");
  katex.render(tex, element, {
    macros: { ...MACROS },
    trust: (context) => context.command === "\\htmlClass" && context.class.startsWith("role-"),
    strict: false,
    throwOnError: false,
  });
  return element;
}

/** A formula on a line of its own, scaled down where the line is too narrow. */
export function createEquation(tex: string, isDisplay = true): HTMLElement {
  const math = createMath(isDisplay ? `\\displaystyle ${tex}` : tex);
  const root = createDiv("equation", math);
  const observer = new ResizeObserver(() => {
    if (!root.isConnected) return observer.disconnect();
    math.style.scale = String(Math.min(1, root.clientWidth / math.offsetWidth));
  });
  observer.observe(root);
  observer.observe(math);
  return root;
}

/** HTML, links and images have no tag here, so they appear as they were typed. */
function convertToken(token: Token): Node | string {
  const { type, raw, text, tokens, items, ordered } = token as Tokens.Generic;
  if (type === "math") return createMath(text);
  if (!(type in MARKDOWN_TAGS)) return raw;
  const children = (items ?? tokens)?.map(convertToken) ?? [text];
  return createElement(ordered ? "ol" : MARKDOWN_TAGS[type], {}, ...children);
}

export function createText({ kind, text, style }: Text): HTMLElement {
  if (kind === "math") return createEquation(text, style !== "inline");
  if (kind === "code") return createElement("pre", { tabIndex: 0 }, text);
  const children = kind === "markdown" ? markdown.lexer(text).map(convertToken) : [text];
  const element = createDiv(`text ${style}`, ...children);
  element.role = { error: "alert", warning: "status", status: "status" }[style] ?? null;
  return element;
}

/** The first cell of each row is its header. */
export function createTable({ label, header, rows, colorIndices = [] }: Table): HTMLElement {
  const createHeader = (scope: string, text: string) =>
    createElement(text ? "th" : "td", text ? { scope } : {}, text);
  const createRow = ([first, ...cells]: string[]) =>
    createElement(
      "tr",
      {},
      createHeader("row", first),
      ...cells.map((text) => createElement("td", {}, text)),
    );
  const head = createElement("tr", {}, ...header.map((text) => createHeader("col", text)));
  for (const [index, colorIndex] of colorIndices.entries()) {
    head.cells[index + 1].style.color = `var(--${getRouteColorName(colorIndex)})`;
  }
  const table = createElement("table", { ariaLabel: label }, head, ...rows.map(createRow));
  return createElement("div", { className: "table", tabIndex: 0 }, table);
}
