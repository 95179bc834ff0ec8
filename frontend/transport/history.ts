// Keeps the browser's URL equal to the session's. The view model decides which events add an entry.
import type { BoardEvent, HistoryEntry } from "../payload.ts";
import type { TextStore } from "./storage.ts";

const createEntryId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const readLocation = () => location.search + location.hash;

export class UrlHistory {
  /** The query and fragment that describe the session. */
  url = "";
  readonly #ownsPage: boolean;
  /** The true URL of each entry that the user left before its last edit was answered. */
  readonly #corrections: TextStore;
  readonly #unwritten: HistoryEntry[] = [];
  #entryId = "";
  #hasMoved = true;

  constructor(ownsPage: boolean, corrections: TextStore) {
    [this.#ownsPage, this.#corrections] = [ownsPage, corrections];
  }

  /** After Back or Forward. */
  recordMove(): void {
    this.#hasMoved = true;
  }

  /** The event that follows a move. Call it only when every earlier event has been answered. */
  takeOpenEvent(): BoardEvent | undefined {
    if (!this.#hasMoved) return undefined;
    this.#hasMoved = false;
    if (!this.#ownsPage) return { kind: "open_url", value: "" };
    const last = this.#unwritten.splice(0).at(-1);
    if (last) this.#corrections.writeEntries({ [this.#entryId]: last.url });
    // A URL that the user typed into an entry gets a state of null, and so a new id.
    this.#entryId = history.state?.gridsweepEntry ?? createEntryId();
    const value = this.#corrections.readEntries()[this.#entryId] ?? readLocation();
    this.#corrections.writeEntries({ [this.#entryId]: "" });
    this.#writeEntry("replaceState", value);
    return { kind: "open_url", value };
  }

  /** A new entry is written at once, since Back may follow. An edit's waits for `writeEntries`. */
  addEntries(entries: HistoryEntry[]): void {
    this.url = entries.at(-1)?.url ?? this.url;
    if (this.#ownsPage) this.#unwritten.push(...entries);
    if (entries.some((entry) => entry.isNew)) this.writeEntries();
  }

  writeEntries(): void {
    for (const { url, isNew } of this.#hasMoved ? [] : this.#unwritten.splice(0)) {
      if (url === readLocation()) continue;
      if (isNew) this.#entryId = createEntryId();
      this.#writeEntry(isNew ? "pushState" : "replaceState", url);
    }
  }

  #writeEntry(method: "pushState" | "replaceState", url: string): void {
    history[method]({ gridsweepEntry: this.#entryId }, "", location.pathname + url);
  }
}

/** The same session on another page, for a link that opens in a new tab. */
export function replacePage(url: string, page: string): string {
  const [query, fragment = ""] = url.split("#");
  const fields = new URLSearchParams(fragment);
  fields.set("page", page);
  return `${query}#${fields}`;
}
