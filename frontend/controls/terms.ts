// The glossary's terms in a text. CSS shows a term's definition on hover, focus or tap.
import type { Term } from "../payload.ts";
import { createElement, type ViewContext } from "./dom.ts";

type Nodes = (Node | string)[];

/** Returns a function that marks each term once, in the pieces of one text. */
export function createTermMarker(
  terms: Term[],
  convertMarkdown: (text: string) => Nodes,
  context: ViewContext,
): (text: string) => Nodes {
  const unmarked = new Set(terms);
  const pattern = new RegExp(`(${terms.map((term) => term.pattern).join("|")})`, "i");
  const markMatch = (match: string) => {
    const term = terms.find((one) => new RegExp(`^(?:${one.pattern})$`, "i").test(match));
    if (!term || !unmarked.delete(term)) return match;
    const onclick = () => context.sendEvent(term.event);
    const definition = createElement(
      "span",
      { className: "definition" },
      ...convertMarkdown(term.definition),
      createElement("button", { className: "plain small", onclick }, term.linkLabel),
    );
    return createElement("span", { className: "glossary-term", tabIndex: 0 }, match, definition);
  };
  return (text) =>
    terms.length ? text.split(pattern).map((part, i) => (i % 2 ? markMatch(part) : part)) : [text];
}
