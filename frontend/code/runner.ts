// Keeps one worker with Python ready, and replaces it when a program has to be stopped.
import type { RuntimeUrls } from "../transport/pyodide.ts";
import type { WorkerSettings } from "./worker.ts";

/** What a host provides for the Code page. */
export interface CodeHost {
  getScriptUrl(name: string): string;
  /** Rejects with an error whose message is the key of a string. */
  getRuntimeUrls(onDownload: (fraction: number) => void): Promise<RuntimeUrls>;
}

/** A worker's answer: recordings, or why there are none. */
export interface Outcome {
  results?: unknown;
  cause?: string;
  line?: number | null;
  error?: string;
}

export class Runner {
  #worker?: Worker;
  #ready?: Promise<boolean>;
  #answer = Promise.withResolvers<Outcome>();

  constructor(
    readonly host: CodeHost,
    readonly getMemoryLimit: () => number,
    /** With the key of a string, or "" when Python is ready; and a fraction, unless it failed. */
    readonly showStatus: (key: string, fraction?: number) => void,
  ) {}

  /** Resolves with whether Python has loaded. After a failure, the next call tries again. */
  loadPython(): Promise<boolean> {
    this.#ready ??= this.#startWorker().then(
      () => {
        this.showStatus("");
        return true;
      },
      (error: Error) => {
        this.#discardWorker();
        this.showStatus(error.message.startsWith("runtime") ? error.message : "runtimeFailed");
        return false;
      },
    );
    return this.#ready;
  }

  /** Python must have loaded. */
  async runProgram(source: string, setups: string, timeLimitSeconds: number): Promise<Outcome> {
    const answer = this.#askWorker({ source, setups });
    const timer = setTimeout(() => this.stopProgram("timeout"), 1000 * timeLimitSeconds);
    const outcome = await answer;
    clearTimeout(timer);
    if (outcome.results) return outcome;
    // Only a new worker ends a loop, or gives memory back.
    this.#discardWorker();
    void this.loadPython();
    return { cause: "failed", ...outcome };
  }

  stopProgram(cause: string): void {
    this.#answer.resolve({ cause });
  }

  async #startWorker(): Promise<void> {
    this.showStatus("runtimeLoading", Number.NaN);
    const urls = await this.host.getRuntimeUrls((at) => this.showStatus("runtimeDownloading", at));
    this.showStatus("runtimeLoading", Number.NaN);
    this.#worker = new Worker(this.host.getScriptUrl("program-worker.js"), { type: "module" });
    this.#worker.onmessage = ({ data }) => this.#answer.resolve(data);
    this.#worker.onerror = (event) => {
      event.preventDefault?.();
      this.#answer.resolve({ error: event.message ?? "The worker's script did not load." });
    };
    const settings: WorkerSettings = { ...urls, memoryLimitBytes: this.getMemoryLimit() };
    const { error } = await this.#askWorker(settings);
    if (error) throw new Error(error);
  }

  #askWorker(message: object): Promise<Outcome> {
    this.#answer = Promise.withResolvers();
    this.#worker?.postMessage(message);
    return this.#answer.promise;
  }

  #discardWorker(): void {
    this.#worker?.terminate();
    this.#worker = this.#ready = undefined;
  }
}
