// Named texts that the browser keeps. Where it refuses storage, they last as long as the page.
type Texts = Record<string, string>;

export class TextStore {
  readonly #area: "localStorage" | "sessionStorage";
  /** Several courses may share a host, so the page's path is part of the key. */
  readonly #key = `gridsweep ${location.pathname}`;
  #unsaved?: Texts;

  constructor(area: "localStorage" | "sessionStorage") {
    this.#area = area;
  }

  readEntries(): Texts {
    try {
      return this.#unsaved ?? JSON.parse(globalThis[this.#area].getItem(this.#key) ?? "{}");
    } catch {
      return {};
    }
  }

  /** An empty text deletes its name. */
  writeEntries(changes: Texts): void {
    const entries = Object.entries({ ...this.readEntries(), ...changes });
    this.#unsaved = Object.fromEntries(entries.filter(([, text]) => text));
    try {
      globalThis[this.#area].setItem(this.#key, JSON.stringify(this.#unsaved));
      this.#unsaved = undefined;
    } catch {
      // The quota is used up, or an embedding page forbids storage.
    }
  }
}
