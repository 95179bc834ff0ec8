// CodeMirror. It is a bundle of its own, which only the Code page loads.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { Annotation, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

const markLine = StateEffect.define<number | null>();
const isExternal = Annotation.define<boolean>();

/** The mark belongs to the program that was run, so any edit removes it. */
const markedLine = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const line = effects.find((effect) => effect.is(markLine))?.value;
    if (line === undefined) return docChanged ? Decoration.none : marks;
    if (line === null || line < 1 || line > newDoc.lines) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "marked" }).range(newDoc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly #view: EditorView;
  /** By key, so that each document keeps its cursor and its Undo. */
  readonly #states = new Map<string, EditorState>();
  #key = "";
  #markedLine: number | null = null;

  constructor(
    parent: HTMLElement,
    readonly onEdit: (text: string) => void,
  ) {
    this.#view = new EditorView({ parent });
  }

  showDocument(key: string, text: string, isReadOnly: boolean, label: string): void {
    const view = this.#view;
    if (key !== this.#key) {
      this.#states.set(this.#key, view.state);
      view.setState(this.#states.get(key) ?? this.#createState(text, isReadOnly));
      this.#key = key;
    }
    view.contentDOM.ariaLabel = label;
    if (text === view.state.doc.toString()) return;
    const changes = { from: 0, to: view.state.doc.length, insert: text };
    view.dispatch({ changes, annotations: isExternal.of(true) });
  }

  showMark(line: number | null): void {
    const view = this.#view;
    const isNew = line !== this.#markedLine && line !== null && line <= view.state.doc.lines;
    const scroll = isNew ? [EditorView.scrollIntoView(view.state.doc.line(line).from)] : [];
    this.#markedLine = line;
    view.dispatch({ effects: [markLine.of(line), ...scroll] });
  }

  #createState(doc: string, isReadOnly: boolean): EditorState {
    const reportEdit = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      const isEdit = docChanged && !transactions.some((one) => one.annotation(isExternal));
      if (isEdit) this.onEdit(state.doc.toString());
    });
    const extensions = [
      [lineNumbers(), history(), bracketMatching(), indentOnInput(), indentUnit.of("    ")],
      [pythonLanguage, syntaxHighlighting(classHighlighter), markedLine, reportEdit],
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorState.readOnly.of(isReadOnly),
    ];
    return EditorState.create({ doc, extensions });
  }
}
