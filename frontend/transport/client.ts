// Sends events and receives payloads, with one request in flight. Each event has a number and is
// repeated until it is acknowledged, so none is lost and none is applied twice.
import type { CodeHost } from "../code/runner.ts";
import type { BoardEvent, Payload, Progress, Reply } from "../payload.ts";
import { UrlHistory } from "./history.ts";
import { TextStore } from "./storage.ts";

const RETRY_DELAY_MS = 1000;
const PAINT_TIMEOUT_MS = 100;
const STROKE_POLL_MS = 50;

export interface NumberedEvent extends BoardEvent {
  number: number;
}

export interface Request {
  clientId: string;
  /** Restores the session if the host does not know `clientId`. */
  url: string;
  languages: readonly string[];
  events: NumberedEvent[];
  heldVersions: string[];
  /** What the browser keeps between visits. Polls leave it out. */
  storage?: Record<string, string>;
}

/** What a host provides. It carries messages, and holds no logic. */
export interface Host {
  exchange(request: Request): Promise<Reply>;
  getPlotlyUrl?(): Promise<string>;
  /** Without it, the host has no Code page. */
  code?: CodeHost;
  /** Whether the board fills the page, and so owns its URL and its keyboard. */
  ownsPage: boolean;
  /** Shown in the top bar, for what the host has to say of itself. */
  status?: HTMLElement;
}

export interface Listener {
  readonly isPainting: boolean;
  showPayload(payload: Payload): void;
  showProgress(progress: Progress | null): void;
  showConnection(isConnected: boolean): void;
  showUrl(url: string): void;
}

/** With a timeout, since a hidden tab has no frames. */
function waitForPaint(): Promise<unknown> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, PAINT_TIMEOUT_MS);
  });
}

export class Client {
  pendingEvents: NumberedEvent[] = [];
  readonly #clientId = crypto.getRandomValues(new Uint32Array(4)).join("-");
  readonly host: Host;
  readonly listener: Listener;
  readonly signal: AbortSignal;
  readonly #history: UrlHistory;
  readonly #storage = new TextStore("localStorage");
  #heldParts = new Map<string, unknown>();
  #eventCount = 0;
  #sentCount = 0;
  #isBusy = false;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(host: Host, listener: Listener, signal: AbortSignal) {
    [this.host, this.listener, this.signal] = [host, listener, signal];
    this.#history = new UrlHistory(host.ownsPage, new TextStore("sessionStorage"));
  }

  start(): void {
    const handleMove = () => {
      this.#history.recordMove();
      this.#openLocation();
    };
    if (this.host.ownsPage) addEventListener("popstate", handleMove, { signal: this.signal });
    this.#openLocation();
  }

  sendEvent(event: BoardEvent): void {
    const last = this.pendingEvents.at(-1);
    if (last?.isDragging && last.number > this.#sentCount && last.source === event.source) {
      this.pendingEvents.pop();
    }
    this.pendingEvents.push({ ...event, number: ++this.#eventCount });
    queueMicrotask(() => this.requestReply());
  }

  async requestReply(): Promise<void> {
    if (this.#isBusy || this.signal.aborted) return;
    // Polls advance the jobs, which the coming edit would wait for and then cancel.
    if (this.listener.isPainting && !this.pendingEvents.length) {
      return this.#scheduleRequest(STROKE_POLL_MS);
    }
    clearTimeout(this.#timer);
    [this.#isBusy, this.#sentCount] = [true, this.#eventCount];
    const reply = await this.host.exchange(this.#buildRequest()).catch(() => undefined);
    this.#isBusy = false;
    this.listener.showConnection(reply !== undefined);
    if (!reply) return this.#scheduleRequest(RETRY_DELAY_MS);

    this.pendingEvents = this.pendingEvents.filter(({ number }) => number > reply.appliedCount);
    if (Object.keys(reply.storage ?? {}).length) this.#storage.writeEntries(reply.storage ?? {});
    this.#history.addEntries(reply.history);
    this.#openLocation();
    if (this.pendingEvents.length) this.#scheduleRequest(0);
    this.listener.showProgress(reply.progress);
    if (reply.payload) this.listener.showPayload(this.#fillParts(reply.payload));

    // A change of URL and the next poll would both take processor time from an event's answer.
    if (reply.history.length) await waitForPaint();
    this.#history.writeEntries();
    this.listener.showUrl(this.#history.url);
    if (reply.progress && !this.pendingEvents.length) {
      this.#scheduleRequest(reply.progress.pollDelayMs);
    }
  }

  /** Back waits for the edits before it, so that Forward finds them. */
  #openLocation(): void {
    const event = !this.pendingEvents.length && this.#history.takeOpenEvent();
    if (event) this.sendEvent(event);
  }

  #buildRequest(): Request {
    return {
      clientId: this.#clientId,
      url: this.#history.url,
      languages: navigator.languages,
      events: [...this.pendingEvents],
      heldVersions: [...this.#heldParts.keys()],
      storage: this.pendingEvents.length ? this.#storage.readEntries() : undefined,
    };
  }

  #scheduleRequest(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.requestReply(), delayMs);
  }

  #fillParts(payload: Payload): Payload {
    const parts: { version: string; content: unknown }[] = [payload.strings, payload.picture];
    if (payload.inspector) parts.push(payload.inspector);
    for (const part of parts) part.content ??= this.#heldParts.get(part.version);
    this.#heldParts = new Map(parts.map(({ version, content }) => [version, content]));
    return payload;
  }
}
