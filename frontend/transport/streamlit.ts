// The Streamlit host: requests go to the HTTP route, or through the script if that is unreachable.
import type { Reply } from "../payload.ts";
import type { Host, Request } from "./client.ts";
import { decodeMessage } from "./codec.ts";

const TIMEOUT_MS = 8000;
const ROUTE_RETRY_DELAY_MS = 20_000;

export interface StreamlitContext {
  data: Uint8Array | null;
  parentElement: HTMLElement;
  setTriggerValue(name: string, value: unknown): void;
}

export class StreamlitHost implements Host {
  readonly ownsPage = true;
  #awaitedReply?: { requestId: string; resolve: (reply: Reply) => void };
  #routeRetryTime = 0;

  constructor(private context: StreamlitContext) {}

  /** Streamlit calls the component again after each run of the script. */
  updateContext(context: StreamlitContext): void {
    this.context = context;
    if (!context.data) return;
    const { requestId, reply } = decodeMessage<{ requestId: string; reply: Reply }>(context.data);
    if (requestId === this.#awaitedReply?.requestId) this.#awaitedReply.resolve(reply);
  }

  async exchange(request: Request): Promise<Reply> {
    if (performance.now() < this.#routeRetryTime) return this.#exchangeWithScript(request);
    return this.#exchangeWithRoute(request).catch(async () => {
      const reply = await this.#exchangeWithScript(request);
      this.#routeRetryTime = performance.now() + ROUTE_RETRY_DELAY_MS;
      return reply;
    });
  }

  // URLs are relative, so that they survive a proxy that adds or strips a path prefix.
  async getPlotlyUrl(): Promise<string> {
    return "board/plotly.min.js";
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

  #exchangeWithScript(request: Request): Promise<Reply> {
    const { promise, resolve, reject } = Promise.withResolvers<Reply>();
    const requestId = `${request.clientId}-${performance.now()}`;
    this.#awaitedReply = { requestId, resolve };
    this.context.setTriggerValue("request", { requestId, request });
    setTimeout(reject, TIMEOUT_MS / 2);
    return promise;
  }
}
