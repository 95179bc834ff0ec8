// The browser's location, history and storage, in memory.
export function installBrowser(url: string) {
  const entries: { url: string; state: unknown }[] = [{ url, state: null }];
  let index = 0;
  const readUrl = () => new URL(entries[index].url, "http://localhost/");
  const createEntry = (state: unknown, path: string) => ({ url: path.slice(1), state });
  const history = {
    get state() {
      return entries[index].state;
    },
    replaceState(state: unknown, _title: string, path: string) {
      entries[index] = createEntry(state, path);
    },
    pushState(state: unknown, _title: string, path: string) {
      entries.splice(++index, Infinity, createEntry(state, path));
    },
  };
  const createStorage = () => {
    const items = new Map<string, string>();
    return { getItem: items.get.bind(items), setItem: items.set.bind(items) };
  };
  const globals = {
    history,
    location: new Proxy({}, { get: (_target, name) => readUrl()[name as keyof URL] }),
    localStorage: createStorage(),
    sessionStorage: createStorage(),
    requestAnimationFrame: (callback: () => void) => setTimeout(callback),
  };
  for (const [name, value] of Object.entries(globals)) {
    Object.defineProperty(globalThis, name, { value, configurable: true });
  }
  return {
    listUrls: () => entries.map((entry) => entry.url),
    moveBy: (offset: number) => {
      index += offset;
    },
  };
}
