// The worker in which a student's program runs. Its first message says where Python is.
import type { RuntimeUrls } from "./runner.ts";

interface Pyodide {
  unpackArchive(archive: ArrayBuffer, format: string): void;
  pyimport(name: string): { run_job(source: string, setups: string): string };
}

const reportError = (error: unknown) => postMessage({ error: String(error) });

// Pyodide waits for ever if its WebAssembly cannot be fetched.
const fetchDirectly = fetch;
self.fetch = async (...parameters) => {
  const response = await fetchDirectly(...parameters).catch(() => Response.error());
  if (!response.ok) reportError(`${parameters[0]} returned status ${response.status}.`);
  return response;
};

async function startPython({ runtime, source }: RuntimeUrls): Promise<void> {
  const urls = [`${runtime}numpy.zip`, `${runtime}gymnasium.zip`, source];
  const archives = Promise.all(urls.map(async (url) => (await fetch(url)).arrayBuffer()));
  const { loadPyodide } = await import(`${runtime}pyodide.mjs`);
  const pyodide: Pyodide = await loadPyodide({ indexURL: runtime });
  for (const archive of await archives) pyodide.unpackArchive(archive, "zip");
  const module = pyodide.pyimport("gridsweep.hosts.runtime.program_worker");
  self.fetch = fetchDirectly;
  self.onmessage = ({ data }) => {
    try {
      postMessage(JSON.parse(module.run_job(data.source, data.setups)));
    } catch (error) {
      reportError(error);
    }
  };
  postMessage({});
}

self.onmessage = ({ data }) => startPython(data).catch(reportError);
