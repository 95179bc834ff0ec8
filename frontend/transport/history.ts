// Keeps the browser's URL equal to the session's. The view model decides which events add an entry.
import type { BoardEvent, HistoryEntry } from "../payload.ts";

export class UrlHistory {
  /** The query and fragment that describe the session. */
  url = "";
  #latestOpenNumber = 0;
  readonly #unwritten: HistoryEntry[] = [];

  constructor(
    readonly ownsPage: boolean,
    readonly sendEvent: (event: BoardEvent) => number,
    signal: AbortSignal,
  ) {
    if (ownsPage) addEventListener("popstate", () => this.openCurrentUrl(), { signal });
  }

  openCurrentUrl(): void {
    const value = this.ownsPage ? location.search + location.hash : "";
    this.#latestOpenNumber = this.sendEvent({ kind: "open_url", value });
  }

  /** A new entry is written at once, since Back may follow. An edit's waits for `writeEntries`. */
  addEntries(entries: HistoryEntry[]): void {
    this.url = entries.at(-1)?.url ?? this.url;
    this.#unwritten.push(...entries);
    if (entries.some((entry) => entry.isNew)) this.writeEntries();
  }

  writeEntries(): void {
    for (const { eventNumber, url, isNew } of this.#unwritten.splice(0)) {
      // The reply to an event from before Back was pressed must not overwrite the entry now shown.
      if (!this.ownsPage || eventNumber < this.#latestOpenNumber) continue;
      if (url === location.search + location.hash) continue;
      history[isNew ? "pushState" : "replaceState"](null, "", location.pathname + url);
    }
  }
}
