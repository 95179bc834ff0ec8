// Python in a worker. frontend/transport/site.ts starts the one that holds the session, and that
// one starts the workers of its long jobs. See hosts/site/workers.py.
const { runtimeDirectory, totalBytes } = $SETTINGS;
const DOWNLOAD_SHARE = 0.8; // of the progress bar; the rest is the import of the engine
const RUNTIME_URL = new URL(`../${runtimeDirectory}/`, location.href).href;
const JOB_WORKER_NAME = "jobs";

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

// Workers load one at a time, and after the session's first answer.
const firstAnswer = Promise.withResolvers();
let loadQueue = firstAnswer.promise;

function openPort(borrowedOwner) {
  const owner = borrowedOwner.copy();
  let worker;
  loadQueue = loadQueue.then(() => {
    const { promise, resolve } = Promise.withResolvers();
    worker = new Worker(location.href, { type: "module", name: JOB_WORKER_NAME });
    worker.onerror = (event) => {
      event.preventDefault?.();
      resolve(owner.handle_error());
    };
    worker.onmessage = ({ data }) => {
      if (data.error) worker.onerror(data);
      else if (!data.fraction) resolve(owner.handle_message(data.reply));
    };
    return promise;
  });
  return {
    send_message: (message) => worker.postMessage(message.toJs()),
    terminate: () => worker.terminate(),
  };
}

/** Python's objects are not garbage-collected from here, so each is destroyed after its use. */
function takeBytes(proxy) {
  const bytes = proxy.toJs();
  proxy.destroy();
  return bytes;
}

async function startPython() {
  // Unpacked as a plain archive, numpy loads only the extension modules that are imported.
  const archives = [`${RUNTIME_URL}numpy.zip`, "source.zip"].map(async (url) =>
    (await fetch(url)).arrayBuffer(),
  );
  const { loadPyodide } = await import(`${RUNTIME_URL}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL: RUNTIME_URL });
  for (const archive of await Promise.all(archives)) pyodide.unpackArchive(archive, "zip");
  const module = pyodide.pyimport("gridsweep.hosts.site.workers");
  const isJobWorker = self.name === JOB_WORKER_NAME;
  const handleMessage = isJobWorker ? module.run_command : module.create_session_handler(openPort);
  self.onmessage = ({ data }) => {
    const reply = takeBytes(handleMessage(data));
    postMessage({ reply }, [reply.buffer]);
    firstAnswer.resolve();
  };
  postMessage({ isReady: true });
}

startPython().catch(reportError);
