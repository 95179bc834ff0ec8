// The static site: requests go to Python in a worker. Until it has loaded, a recording answers.
import type { CodeHost } from "../code/runner.ts";
import { createElement } from "../controls/dom.ts";
import type { Reply } from "../payload.ts";
import type { Host, Request } from "./client.ts";
import { decodeMessage } from "./codec.ts";
import type { RuntimeUrls } from "./pyodide.ts";
import { RecordedHost, type Recording } from "./recorded.ts";
import type { WorkerMessage, WorkerSettings } from "./site_worker.ts";

const POLL_DELAY_MS = 40;

/** What hosts/site/build.py writes into index.html. */
export interface Site {
  appDirectory: string;
  runtimeDirectory: string;
  /** Of the session worker's downloads. */
  totalBytes: number;
  /** By language. */
  strings: Record<string, Record<"loading" | "failed" | "retry", string>>;
}

const waitForPoll = () => new Promise((resolve) => setTimeout(resolve, POLL_DELAY_MS));

function chooseLanguage(languages: string[]): string {
  const requested = new URLSearchParams(location.search).get("lang") ?? "";
  const tags = [...(languages.includes(requested) ? [requested] : []), ...navigator.languages];
  const candidates = tags.flatMap((tag) => {
    try {
      const { language, script } = new Intl.Locale(tag).maximize();
      return [`${language}-${script}`, language];
    } catch {
      return []; // a browser may report a tag that is not valid, such as "C"
    }
  });
  return candidates.find((tag) => languages.includes(tag)) ?? languages[0];
}

/** The JSON data in a link's `w`. See viewmodel/state/links.py. */
function unpackLink(text: string): Promise<Record<string, unknown>> {
  const bytes = Uint8Array.fromBase64(text.split(".")[1], { alphabet: "base64url" });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** The screen that hosts/site/opening.py recorded for this URL, if its link changes nothing. */
async function fetchOpening(site: Site, language: string): Promise<RecordedHost | undefined> {
  const fields = new URLSearchParams(`${location.hash.slice(1)}&${location.search.slice(1)}`);
  const { page = "playground", lesson = "", slide = "1", w } = Object.fromEntries(fields);
  const name = encodeURIComponent(`opening-${language}-${page}-${lesson}-${slide}.bin`);
  const response = await fetch(`${site.appDirectory}/${name}`);
  if (!response.ok) return undefined;
  const recording = decodeMessage<Recording>(await response.bytes());
  const link = w ? await unpackLink(w) : recording.link;
  const isRecorded = Object.entries(recording.link ?? {}).every(
    ([key, value]) => JSON.stringify(link?.[key]) === JSON.stringify(value),
  );
  return isRecorded ? new RecordedHost(recording) : undefined;
}

export class SiteHost implements Host {
  readonly ownsPage = true;
  readonly status = createElement("div", { id: "loading", role: "status" });
  readonly code: CodeHost = {
    getScriptUrl: (name) => new URL(`${this.site.appDirectory}/${name}`, location.href).href,
    getRuntimeUrls: async () => this.#getRuntimeUrls(),
  };
  readonly #strings: Site["strings"][string];
  #opening?: Promise<RecordedHost | undefined>;
  #readyWorker?: Worker;
  #awaitedReply?: PromiseWithResolvers<Reply>;
  #hasShownOpening = false;
  #openingPlayId?: string;

  constructor(readonly site: Site) {
    const language = chooseLanguage(Object.keys(site.strings));
    this.#strings = site.strings[language];
    document.documentElement.lang = language;
    this.#opening = fetchOpening(site, language).catch(() => undefined); // Python draws it later
    // The opening gets the bandwidth first.
    void this.#opening.then(() => this.#startWorker());
  }

  async exchange(request: Request): Promise<Reply> {
    if (!this.#readyWorker) return this.#exchangeWithOpening(request);
    this.#awaitedReply = Promise.withResolvers();
    this.#readyWorker.postMessage(JSON.stringify(request));
    const reply = await this.#awaitedReply.promise;
    const timeline = reply.payload?.timeline;
    if (timeline && this.#hasShownOpening) {
      this.#openingPlayId ??= timeline.playId;
      if (timeline.playId === this.#openingPlayId) timeline.playId = ""; // it has played already
    }
    return reply;
  }

  async getPlotlyUrl(): Promise<string> {
    return `${this.site.runtimeDirectory}/plotly.min.js`;
  }

  /** It acknowledges no event, so the client keeps them all for Python. */
  async #exchangeWithOpening(request: Request): Promise<Reply> {
    const payload = (await (await this.#opening)?.exchange(request))?.payload ?? null;
    if (payload) this.#hasShownOpening = true;
    else await waitForPoll();
    return { appliedCount: 0, history: [], progress: null, payload };
  }

  #getRuntimeUrls(): RuntimeUrls {
    return {
      runtime: new URL(`${this.site.runtimeDirectory}/`, location.href).href,
      source: this.code.getScriptUrl("source.zip"),
    };
  }

  #startWorker(): void {
    const bar = createElement("progress", { value: 0, ariaLabel: this.#strings.loading });
    this.status.replaceChildren(this.#strings.loading, bar);
    const worker = new Worker(this.code.getScriptUrl("site-worker.js"), { type: "module" });
    worker.onerror = () => this.#showFailure(worker);
    worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
      if (data.reply) this.#awaitedReply?.resolve(decodeMessage(data.reply));
      else if (data.fraction) bar.value = data.fraction;
      else if (data.isReady) this.#finishLoading(worker);
      else if (data.error) this.#showFailure(worker, data.error);
    };
    const { totalBytes } = this.site;
    worker.postMessage({ ...this.#getRuntimeUrls(), totalBytes } satisfies WorkerSettings);
  }

  #finishLoading(worker: Worker): void {
    [this.#readyWorker, this.#opening] = [worker, undefined];
    this.status.replaceChildren();
    // Only now, so that it copies the files from the browser's cache. It needs HTTPS or localhost.
    navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
  }

  /** After a crash, a new worker restores the session from the request's URL. */
  #showFailure(worker: Worker, detail = ""): void {
    console.error("The Python worker failed.", detail);
    worker.terminate();
    this.#readyWorker = undefined;
    this.#awaitedReply?.reject(new Error(detail));
    const onclick = () => this.#startWorker();
    const button = createElement("button", { onclick }, this.#strings.retry);
    this.status.replaceChildren(this.#strings.failed, button);
  }
}
