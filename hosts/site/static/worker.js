// Python in a worker. frontend/transport/site.ts sends it requests, and reads its messages.
const { runtimeDirectory, numpyWheel, totalBytes } = $SETTINGS;
const DOWNLOAD_SHARE = 0.8; // of the progress bar; the rest is the import of the engine
const RUNTIME_URL = new URL(`../${runtimeDirectory}/`, location.href).href;
const CREATE_HANDLER = `
import json
from pyodide.ffi import to_js
from gridsweep.pages.session import Session, check_request
from gridsweep.viewmodel.payload.codec import encode_message

session = Session()
lambda text: to_js(encode_message(session.handle_request(check_request(json.loads(text)))))
`;

const reportError = (error) => postMessage({ error: String(error) });
let loadedBytes = 0;

async function countBytes(response) {
  if (!response.ok) throw new Error(`${response.url} returned status ${response.status}.`);
  const reader = response.body.getReader();
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    loadedBytes += chunk.value.length;
    postMessage({ fraction: (DOWNLOAD_SHARE * loadedBytes) / totalBytes });
  }
}

// Pyodide reports no progress, and waits for ever if its WebAssembly cannot be fetched.
const fetchDirectly = fetch;
self.fetch = (...parameters) => {
  const pending = fetchDirectly(...parameters);
  pending.then((response) => countBytes(response.clone())).catch(reportError);
  return pending;
};

async function startPython() {
  const source = fetch("source.zip").then((response) => response.arrayBuffer());
  const { loadPyodide } = await import(`${RUNTIME_URL}pyodide.mjs`);
  const pyodide = await loadPyodide({
    indexURL: RUNTIME_URL,
    packages: [RUNTIME_URL + numpyWheel],
  });
  pyodide.unpackArchive(await source, "zip");
  const handleRequest = pyodide.runPython(CREATE_HANDLER);
  self.onmessage = ({ data }) => {
    const reply = handleRequest(data);
    postMessage({ reply }, [reply.buffer]);
  };
  postMessage({ isReady: true });
}

startPython().catch(reportError);
