// The Code page's editor, its files and its runs. The user's code is kept in the browser, and only
// the text that was on screen when the user pressed Run is ever run.
import { createDiv, createElement, type ViewContext } from "../controls/dom.ts";
import type { Program } from "../payload.ts";
import { downloadBlob } from "../render/capture.ts";
import { renderMessage } from "../render/format.ts";
import { TextStore } from "../transport/storage.ts";
import type { Editor } from "./editor.ts";
import { type CodeHost, Runner } from "./runner.ts";

const MAX_EARLIER_VERSIONS = 5;

export class CodePanel {
  readonly #frame = createDiv("code-frame");
  readonly #status = createElement("div", { className: "code-status", role: "status" });
  readonly root = createDiv("code-editor", this.#frame, this.#status);
  readonly commands: Record<string, () => unknown> = {
    run_program: () => this.#submitProgram(),
    stop_program: () => this.#stopProgram(),
    save_program: () => this.#saveFile(),
    open_program: () => this.#fileInput.click(),
    reset_program: () => this.#replaceCode(this.#program.starter),
    copy_program: () => this.#replaceCode(this.#source),
    restore_program: () => this.#restoreCode(),
  };

  readonly #storage = new TextStore("localStorage");
  readonly #fileInput = createElement("input", { type: "file", accept: ".py,.txt" });
  readonly #runner: Runner;
  #editor?: Editor;
  #hasStarted = false;
  #program!: Program;
  #submission = { id: "", source: "" };
  #state: "idle" | "waiting" | "running" = "idle";
  #doneJob = "";
  #sentVerdict = "";

  constructor(
    readonly context: ViewContext,
    readonly host: CodeHost,
  ) {
    this.#runner = new Runner(
      host,
      () => this.#program.memoryLimitBytes,
      (key, fraction) => this.#showStatus(key, fraction),
    );
    this.#fileInput.onchange = () => this.#openFile();
    // Another tab may have edited the code.
    const { signal } = context;
    addEventListener("storage", () => this.#editor && this.#showSource(), { signal });
  }

  get #ownSource(): string {
    return this.#storage.readEntries()[this.#program.storageKey] ?? this.#program.starter;
  }

  get #source(): string {
    return this.#program.fixedSource ?? this.#ownSource;
  }

  showProgram(program: Program): void {
    this.#program = program;
    if (!this.#hasStarted) this.#startLoading();
    this.#showSource();
    void this.#runJob();
    const event = JSON.stringify(program.verdictEvent);
    if (program.verdictEvent && event !== this.#sentVerdict) {
      this.context.sendEvent(program.verdictEvent);
    }
    this.#sentVerdict = event;
  }

  #startLoading(): void {
    this.#hasStarted = true;
    const loadEditor = async () => {
      // A browser remembers a failed import, so each try has its own URL.
      const url =
        this.host.getScriptUrl("editor.js") + (this.#frame.dataset.error ? `?${Date.now()}` : "");
      const module: { Editor: typeof Editor } = await import(url);
      this.#editor ??= new module.Editor(this.#frame, (text) => this.#writeCode(text));
      this.#frame.dataset.error = "";
      this.#showSource();
    };
    loadEditor()
      .catch(() => {
        this.#frame.dataset.error = this.context.strings.editorFailed;
      })
      .then(() => this.#runner.loadPython())
      .then((isReady) => (isReady ? this.#runJob() : undefined));
  }

  #showStatus(key: string, fraction?: number): void {
    const { strings } = this.context;
    const bar = createElement("progress", { ariaLabel: strings[key] ?? "" });
    if (fraction !== undefined && !Number.isNaN(fraction)) bar.value = fraction;
    const retry = createElement("button", { onclick: () => this.#startLoading() }, strings.retry);
    this.#status.replaceChildren(
      ...(key ? [strings[key], fraction === undefined ? retry : bar] : []),
    );
    this.#status.dataset.state = key || "ready";
  }

  #showSource(): void {
    const { storageKey, fixedSource, submissionId, markedLine } = this.#program;
    const key = fixedSource === null ? storageKey : fixedSource;
    const source = this.#source;
    this.#editor?.showDocument(key, source, fixedSource !== null, this.context.strings.editor);
    const isSubmitted = submissionId === this.#submission.id && source === this.#submission.source;
    this.#editor?.showMark(isSubmitted ? markedLine : null);
  }

  /** An empty text would delete the entry, and bring the starter back. */
  #writeCode(text: string): void {
    this.#storage.writeEntries({ [this.#program.storageKey]: text || "\n" });
  }

  #readEarlierCode(): string[] {
    return JSON.parse(this.#storage.readEntries()[`earlier ${this.#program.storageKey}`] ?? "[]");
  }

  #replaceCode(text: string): void {
    const [old, earlier] = [this.#ownSource, this.#readEarlierCode()];
    const isWork = old !== text && old !== this.#program.starter;
    this.#showOwnCode(text, isWork ? [...earlier.filter((one) => one !== old), old] : earlier);
  }

  /** The code that it replaces goes to the far end of the list, so that none is lost. */
  #restoreCode(): void {
    const [old, earlier] = [this.#ownSource, this.#readEarlierCode()];
    const text = earlier.pop() ?? old;
    this.#showOwnCode(text, old === this.#program.starter ? earlier : [old, ...earlier]);
  }

  #showOwnCode(text: string, earlier: string[]): void {
    const kept = JSON.stringify(earlier.slice(-MAX_EARLIER_VERSIONS));
    this.#storage.writeEntries({ [`earlier ${this.#program.storageKey}`]: kept });
    this.#writeCode(text);
    this.#showSource();
    this.context.sendEvent({ kind: "open_code_tab", value: "own" });
  }

  #saveFile(): void {
    const { fileName, mainBlock } = this.#program;
    const source = `${this.#source.trimEnd()}\n`;
    const parts = source.includes("__main__") ? [source] : [source, mainBlock];
    downloadBlob(new Blob(parts, { type: "text/x-python" }), fileName);
  }

  async #openFile(): Promise<void> {
    const [file] = this.#fileInput.files ?? [];
    if (!file) return;
    const { maxLength, mainBlock } = this.#program;
    const text = (await file.slice(0, 4 * maxLength + 4).text()).replace(/\r\n?/g, "\n");
    this.#fileInput.value = ""; // so that the same file can be opened again
    if (text.length <= maxLength && text.trim() && !/[\0\ufffd]/.test(text)) {
      return this.#replaceCode(text.replace(mainBlock, ""));
    }
    const fields = { name: file.name, limit: maxLength };
    this.#status.replaceChildren(renderMessage(this.context.strings.fileRefused, fields));
  }

  #submitProgram(): void {
    if (this.#status.dataset.state === "ready") this.#showStatus("");
    this.#submission = {
      id: crypto.getRandomValues(new Uint32Array(2)).join("-"),
      source: this.#source,
    };
    this.context.sendEvent({ kind: "submit_program", id: this.#submission.id, text: this.#source });
  }

  #stopProgram(): void {
    if (this.#state === "running") this.#runner.stopProgram("stopped");
    this.context.sendEvent({
      kind: "report_stop",
      id: this.#program.submissionId,
      cause: "stopped",
    });
  }

  /** One at a time: a run that the page no longer needs still ends sooner than Python would load. */
  async #runJob(): Promise<void> {
    if (this.#state !== "idle" || !this.#program.setups) return;
    this.#state = "waiting";
    const isReady = await this.#runner.loadPython();
    const [{ id, source }, { submissionId, setups, timeLimitSeconds }] = [
      this.#submission,
      this.#program,
    ];
    const job = `${id} ${setups}`;
    this.#state = "idle";
    if (!isReady || !setups || submissionId !== id) return;
    if (job === this.#doneJob && this.context.hasPendingEvent("program")) return;
    [this.#state, this.#doneJob] = ["running", job];
    const outcome = await this.#runner.runProgram(source, setups, timeLimitSeconds);
    this.#state = "idle";
    const kind = outcome.results ? "report_results" : "report_stop";
    const { results, cause, line } = outcome;
    this.context.sendEvent({ kind, id, results, cause, line, source: "program" });
  }
}
