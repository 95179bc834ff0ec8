// The Streamlit host: requests go to the HTTP route, or through the script if that is unreachable.
import type { CodeHost } from "../code/runner.ts";
import type { Reply } from "../payload.ts";
import type { Host, Request } from "./client.ts";
import { createScriptUrl, decodeMessage } from "./codec.ts";

const DOWNLOAD_POLL_MS = 400;
const TIMEOUT_MS = 8000;
const PLOTLY_TIMEOUT_MS = 30_000;
const ROUTE_RETRY_DELAY_MS = 20_000;

export interface StreamlitContext {
  data: Uint8Array | null;
  parentElement: HTMLElement;
  setTriggerValue(name: string, value: unknown): void;
}

/** The board reports an outage itself, and keeps the edits. Streamlit's dialog would block them. */
function closeConnectionDialog(): void {
  for (const dialog of document.getElementsByClassName("stDialog")) {
    if (!dialog.textContent.startsWith("Connection error")) continue;
    dialog.querySelector<HTMLElement>('button[aria-label="Close"]')?.click();
  }
}

const resolveRoute = (path: string) => new URL(`board/${path}`, location.href).href;

/** The server downloads Python once, and then serves it. */
const codeHost: CodeHost = {
  getScriptUrl: resolveRoute,
  async getRuntimeUrls(onDownload) {
    const options = { method: "POST", headers: { "content-type": "application/json" } };
    for (let query = "?retry"; ; query = "") {
      const response = await fetch(resolveRoute(`runtime${query}`), options);
      const { directory, fraction, error } = await response.json();
      if (error) throw new Error(error);
      const source = resolveRoute("source.zip");
      if (directory) return { runtime: resolveRoute(`runtime/${directory}/`), source };
      onDownload(fraction);
      await new Promise((resolve) => setTimeout(resolve, DOWNLOAD_POLL_MS));
    }
  },
};

export class StreamlitHost implements Host {
  readonly code = codeHost;
  readonly ownsPage = true;
  #awaitedReply?: { requestId: string; resolve: (reply: unknown) => void };
  #lastCall: Promise<unknown> = Promise.resolve();
  #plotlyUrl?: Promise<string>;
  #routeRetryTime = 0;

  constructor(private context: StreamlitContext) {
    new MutationObserver(closeConnectionDialog).observe(document.body, {
      childList: true,
      subtree: true,
    });
  }

  /** Streamlit calls the component again after each run of the script. */
  updateContext(context: StreamlitContext): void {
    this.context = context;
    if (!context.data) return;
    const { requestId, reply } = decodeMessage<{ requestId: string; reply: unknown }>(context.data);
    if (requestId === this.#awaitedReply?.requestId) this.#awaitedReply.resolve(reply);
  }

  async exchange(request: Request): Promise<Reply> {
    if (performance.now() < this.#routeRetryTime) return this.#callScript<Reply>(request);
    return this.#exchangeWithRoute(request).catch(async () => {
      const reply = await this.#callScript<Reply>(request);
      this.#routeRetryTime = performance.now() + ROUTE_RETRY_DELAY_MS;
      return reply;
    });
  }

  // URLs are relative, so that they survive a proxy that adds or strips a path prefix.
  async getPlotlyUrl(): Promise<string> {
    if (!this.#routeRetryTime) return "board/plotly.min.js";
    this.#plotlyUrl ??= this.#callScript<string>(undefined, PLOTLY_TIMEOUT_MS).then(
      createScriptUrl,
    );
    this.#plotlyUrl.catch(() => {
      this.#plotlyUrl = undefined;
    });
    return this.#plotlyUrl;
  }

  async #exchangeWithRoute(request: Request): Promise<Reply> {
    const response = await fetch("board/events", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (!response.ok) throw new Error(`board/events returned status ${response.status}.`);
    return decodeMessage(new Uint8Array(await response.arrayBuffer()));
  }

  /** One call at a time, since Streamlit keeps only the last. No `request` asks for plotly.js. */
  #callScript<Result>(request?: Request, timeoutMs = TIMEOUT_MS / 2): Promise<Result> {
    const sendCall = () => {
      const { promise, resolve, reject } = Promise.withResolvers<unknown>();
      const requestId = `${performance.timeOrigin + performance.now()}`;
      this.#awaitedReply = { requestId, resolve };
      this.context.setTriggerValue("request", { requestId, request });
      setTimeout(reject, timeoutMs);
      return promise;
    };
    this.#lastCall = this.#lastCall.then(sendCall, sendCall);
    return this.#lastCall as Promise<Result>;
  }
}
