// Sends events and receives payloads, with one request in flight. Each event has a number and is
// repeated until it is acknowledged, so none is lost and none is applied twice.
import type { BoardEvent, Part, Payload, Progress, Reply } from "../payload.ts";
import { UrlHistory } from "./history.ts";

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
}

/** What a host provides. It carries messages, and holds no logic. */
export interface Host {
  exchange(request: Request): Promise<Reply>;
  getPlotlyUrl?(): Promise<string>;
  /** Whether the board fills the page, and so owns its URL and its keyboard. */
  ownsPage: boolean;
}

export interface Listener {
  readonly isPainting: boolean;
  showPayload(payload: Payload): void;
  showProgress(progress: Progress | null): void;
  showConnection(isConnected: boolean): void;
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
  readonly #history: UrlHistory;
  #heldParts = new Map<string, unknown>();
  #eventCount = 0;
  #sentCount = 0;
  #isBusy = false;
  #timer = 0;

  constructor(
    readonly host: Host,
    readonly listener: Listener,
    readonly signal: AbortSignal,
  ) {
    this.#history = new UrlHistory(host.ownsPage, (event) => this.sendEvent(event), signal);
  }

  start(): void {
    this.#history.openCurrentUrl();
  }

  /** Returns the event's number. */
  sendEvent(event: BoardEvent): number {
    const last = this.pendingEvents.at(-1);
    if (last?.isDragging && last.number > this.#sentCount && last.source === event.source) {
      this.pendingEvents.pop();
    }
    this.pendingEvents.push({ ...event, number: ++this.#eventCount });
    queueMicrotask(() => this.requestReply());
    return this.#eventCount;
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
    this.#history.addEntries(reply.history);
    if (this.pendingEvents.length) this.#scheduleRequest(0);
    this.listener.showProgress(reply.progress);
    if (reply.payload) this.listener.showPayload(this.#fillParts(reply.payload));

    // A change of URL and the next poll would both take processor time from an event's answer.
    if (reply.history.length) await waitForPaint();
    this.#history.writeEntries();
    if (reply.progress && !this.pendingEvents.length) {
      this.#scheduleRequest(reply.progress.pollDelayMs);
    }
  }

  #buildRequest(): Request {
    return {
      clientId: this.#clientId,
      url: this.#history.url,
      languages: navigator.languages,
      events: [...this.pendingEvents],
      heldVersions: [...this.#heldParts.keys()],
    };
  }

  #scheduleRequest(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.requestReply(), delayMs);
  }

  #fillParts(payload: Payload): Payload {
    const parts: Part<unknown>[] = [payload.strings, payload.picture];
    if (payload.inspector) parts.push(payload.inspector);
    for (const part of parts) part.content ??= this.#heldParts.get(part.version);
    this.#heldParts = new Map(parts.map(({ version, content }) => [version, content]));
    return payload;
  }
}
