// Elements are built from properties and text nodes, never from HTML, so users' text stays text.
import type { Block, BoardEvent } from "../payload.ts";
import type { Strings } from "../render/format.ts";
import type { Theme } from "../render/theme.ts";

const ICON_PATHS: Record<string, string> = {
  play: "M7 4l13 8-13 8z",
  pause: "M8 5v14M16 5v14",
  back: "M15 5l-7 7 7 7",
  forward: "M9 5l7 7-7 7",
  skipBack: "M17 5l-7 7 7 7M6 5v14",
  skipForward: "M7 5l7 7-7 7M18 5v14",
  undo: "M8 4L3 9l5 5M3 9h11a6 6 0 010 12h-4",
  redo: "M16 4l5 5-5 5M21 9H10a6 6 0 000 12h4",
  camera: "M3 8h4l2-3h6l2 3h4v11H3zM12 10a3 3 0 100 6 3 3 0 000-6",
  video: "M3 6h12v12H3zM15 10l6-3v10l-6-3",
  download: "M12 4v11M7 10l5 5 5-5M5 20h14",
  link: "M10 14l4-4M8 11l-2.5 2.5a3.5 3.5 0 005 5L13 16M16 13l2.5-2.5a3.5 3.5 0 00-5-5L11 8",
  sheet: "M6 3h9l4 4v14H6zM9 12h7M9 16h7",
  close: "M6 6l12 12M18 6L6 18",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  up: "M5 15l7-7 7 7",
  down: "M5 9l7 7 7-7",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};

/** The element that shows one block, and is updated in place so that it keeps focus. */
export interface View<Shown extends Block> {
  root: HTMLElement;
  update(block: Shown): void;
}

/** What views need from the board. */
export interface ViewContext {
  strings: Strings;
  theme: Theme;
  inspectorRoot: HTMLElement;
  editorRoot: HTMLElement;
  signal: AbortSignal;
  sendEvent(event: BoardEvent): void;
  /** While a control's event is unanswered, the user's value is newer than the payload's. */
  hasPendingEvent(source: string): boolean;
  /** Whether the latest event came from a slider that is still held. */
  isDragging: boolean;
  getPlotlyUrl(): Promise<string> | undefined;
}

type Child = Node | string | false | undefined;

export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child): child is Node | string => Boolean(child)));
  return element;
}

export function createDiv(className: string, ...children: Child[]): HTMLDivElement {
  return createElement("div", { className }, ...children);
}

export function createSvgElement(tag: string, attributes: object, text = ""): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

export function createIcon(name: string): SVGElement {
  const attributes = { viewBox: "0 0 24 24", "aria-hidden": true, class: `glyph ${name}` };
  const svg = createSvgElement("svg", attributes);
  svg.append(createSvgElement("path", { d: ICON_PATHS[name] }));
  return svg;
}

export function createIconButton(icon: string, onclick: () => void): HTMLButtonElement {
  return createElement("button", { className: "icon", onclick }, createIcon(icon));
}

export function setLabel(element: HTMLElement, label: string, shortcut = ""): void {
  element.ariaLabel = label;
  element.title = shortcut ? `${label} (${shortcut})` : label;
}

/** Returns a function that tells whether its argument differs from that of the previous call. */
export function createChangeDetector(): (value: unknown) => boolean {
  let previous: string | undefined;
  return (value) => {
    const current = JSON.stringify(value);
    const hasChanged = current !== previous;
    previous = current;
    return hasChanged;
  };
}
