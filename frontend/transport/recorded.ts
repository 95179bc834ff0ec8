// A recorded run. It answers the events that need no Python: the cell, and the timeline's step.
import type { Inspector, Payload, Reply } from "../payload.ts";
import type { Host, Request } from "./client.ts";

export interface Recording {
  payload: Payload;
  /** One for each state, or none. */
  inspectors: Inspector[];
  /** On the site, the entries that a link must have for this to be its picture. */
  link: Record<string, unknown> | null;
}

export class RecordedHost implements Host {
  readonly ownsPage = true;
  #appliedCount = 0;

  constructor(readonly recording: Recording) {}

  async exchange(request: Request): Promise<Reply> {
    const { payload, inspectors } = this.recording;
    const events = request.events.filter(({ number }) => number > this.#appliedCount);
    for (const { number, kind, name, value } of events) {
      this.#appliedCount = number;
      if (kind !== "set_value" || typeof value !== "number") continue;
      if (name === "cell" && value in inspectors) {
        payload.inspector = { version: `${value}`, content: inspectors[value] };
      }
      if (name === "frame" && payload.timeline) payload.timeline.step = value;
    }
    return {
      appliedCount: this.#appliedCount,
      history: [],
      progress: null,
      payload: events.length ? payload : null,
    };
  }
}
