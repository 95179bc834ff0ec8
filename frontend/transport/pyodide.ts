// Loads Python in a worker: for the static site's session, and for a student's program.
export interface RuntimeUrls {
  /** A directory, with its final slash. */
  runtime: string;
  source: string;
}

export const reportError = (error: unknown) => postMessage({ error: String(error) });

/** `packages` names archives of the runtime. `onResponse` sees each download, Pyodide's own too. */
export async function importPythonModule<Module>(
  name: string,
  { runtime, source }: RuntimeUrls,
  packages: string[],
  onResponse?: (response: Response) => Promise<void>,
): Promise<Module> {
  // Pyodide reports no progress, and waits for ever if its WebAssembly cannot be fetched.
  const fetchDirectly = fetch;
  self.fetch = async (...parameters) => {
    const response = await fetchDirectly(...parameters).catch(() => Response.error());
    if (response.ok) onResponse?.(response.clone()).catch(reportError);
    else reportError(`${parameters[0]} returned status ${response.status}.`);
    return response;
  };
  // Unpacked as a plain archive, numpy loads only the extension modules that are imported.
  const urls = [...packages.map((one) => `${runtime}${one}.zip`), source];
  const archives = Promise.all(urls.map(async (url) => (await fetch(url)).arrayBuffer()));
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: runtime });
  for (const archive of await archives) pyodide.unpackArchive(archive, "zip");
  self.fetch = fetchDirectly;
  return pyodide.pyimport(name);
}
