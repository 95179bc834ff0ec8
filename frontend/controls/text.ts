// Sentences, mathematics, Markdown, drawings and tables.
import katex from "katex";
import { Marked, type Token, type Tokens } from "marked";
import type { Drawing, Table, Text } from "../payload.ts";
import { createDiv, createElement, createSvgElement, type ViewContext } from "./dom.ts";
import { createTermMarker } from "./terms.ts";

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

const MATH_PATTERNS = {
  displayMath: /^\$\$(.+?)\$\$/s,
  math: /^\$(?!\s)([^$]+?)(?<!\s)\$(?!\d)/,
};

function defineMath(name: keyof typeof MATH_PATTERNS, level: "inline" | "block") {
  return {
    name,
    level,
    start: (source: string) => source.indexOf(level === "block" ? "\n$$" : "$"),
    tokenizer(source: string) {
      const match = MATH_PATTERNS[name].exec(source);
      return match ? { type: name, raw: match[0], text: match[1] } : undefined;
    },
  };
}

// As a block too, so that a line of TeX that starts with + or - does not become a list.
const markdown = new Marked({
  extensions: [
    defineMath("math", "inline"),
    defineMath("displayMath", "inline"),
    defineMath("displayMath", "block"),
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

/** So that "γ = 0.9" or "(0, 1)" stays on one line. */
function joinEquations(text: string): string {
  return text.replaceAll(" = ", "\u00a0=\u00a0").replace(/(\(\d+,) /g, "$1\u00a0");
}

/** What a text may hold besides emphasis, lists and mathematics. */
interface Extras {
  images?: Text["images"];
  /** Splits plain text at the glossary's terms. */
  markTerms?: (text: string) => (Node | string)[];
}

function convertTokens(tokens: Token[], extras: Extras): (Node | string)[] {
  return tokens.flatMap((token) => convertToken(token, extras));
}

function createMarkdownTable({ header, rows }: Tokens.Table, extras: Extras): HTMLElement {
  const createRow = (cells: Tokens.TableCell[]) => {
    const elements = cells.map(({ header, align, tokens }) => {
      const tag = header && tokens.length ? "th" : "td";
      const cell = createElement(tag, {}, ...convertTokens(tokens, extras));
      cell.style.textAlign = align ?? "left";
      return cell;
    });
    return createElement("tr", {}, ...elements);
  };
  const table = createElement("table", {}, ...[header, ...rows].map(createRow));
  return createElement("div", { className: "table", tabIndex: 0 }, table);
}

/** HTML has no tag here, nor has a link or an image that is not allowed: they appear as typed. */
function convertToken(token: Token, extras: Extras): Node | string | (Node | string)[] {
  const { type, raw, text, tokens, items, ordered, href } = token as Tokens.Generic;
  const { images, markTerms = (plain) => [plain] } = extras;
  const convertChildren = () => {
    const isMarkable = !["strong", "link", "heading"].includes(type);
    if (items ?? tokens) return convertTokens(items ?? tokens, isMarkable ? extras : { images });
    return type === "text" ? markTerms(joinEquations(text)) : [text];
  };
  if (type === "math") return createMath(text);
  if (type === "displayMath") return createEquation(text);
  if (images && type === "heading") return createElement("h3", {}, ...convertChildren());
  if (images && type === "code") return createElement("pre", { tabIndex: 0 }, text);
  if (images && type === "table") return createMarkdownTable(token as Tokens.Table, { images });
  if (images && type === "image" && Object.hasOwn(images, href)) {
    return createElement("img", { src: images[href], alt: text });
  }
  if (images && type === "link" && /^https?:\/\//i.test(href)) {
    return createElement("a", { href, target: "_blank", rel: "noreferrer" }, ...convertChildren());
  }
  if (!(type in MARKDOWN_TAGS)) return raw;
  return createElement(ordered ? "ol" : MARKDOWN_TAGS[type], {}, ...convertChildren());
}

export function convertInlineMarkdown(text: string): (Node | string)[] {
  return convertTokens(markdown.Lexer.lexInline(text, markdown.defaults), {});
}

export function createText(block: Text, context: ViewContext): HTMLElement {
  const { kind, text, style, images, terms = [] } = block;
  if (kind === "math") return createEquation(text, style !== "inline");
  if (kind === "code") return createElement("pre", { tabIndex: 0 }, text);
  if (kind === "document") {
    const frame = createElement("iframe", { title: context.strings.preview });
    frame.setAttribute("sandbox", "");
    return createDiv("document", Object.assign(frame, { srcdoc: text }));
  }
  const markTerms = createTermMarker(terms, convertInlineMarkdown, context);
  const children =
    kind === "markdown"
      ? convertTokens(markdown.lexer(text), { images, markTerms })
      : [joinEquations(text)];
  const element = createDiv(`text ${style}`, ...children);
  element.role = { error: "alert", warning: "status", status: "status" }[style] ?? null;
  return element;
}

export function createDrawing({ label, width, height, shapes }: Drawing): HTMLElement {
  const viewBox = `0 0 ${width} ${height}`;
  const svg = createSvgElement("svg", { viewBox, role: "img", "aria-label": label });
  svg.style.width = `${width / 13.5}em`;
  svg.append(...shapes.map(({ tag, attributes, text }) => createSvgElement(tag, attributes, text)));
  return createDiv("drawing", svg);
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
      // A narrow table may wrap a number before its power of ten.
      ...cells.map((text) => createElement("td", {}, text.replace("×10", "\u200b×10"))),
    );
  const head = createElement("tr", {}, ...header.map((text) => createHeader("col", text)));
  for (const [index, colorIndex] of colorIndices.entries()) {
    head.cells[index + 1].style.color = `var(--series${colorIndex})`;
  }
  const table = createElement("table", { ariaLabel: label }, head, ...rows.map(createRow));
  return createElement("div", { className: "table", tabIndex: 0 }, table);
}
