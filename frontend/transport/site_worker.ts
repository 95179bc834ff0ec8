// The static site's Python. site.ts starts the worker that holds the session, and that one starts
// the workers of its long jobs. The first message says where Python is. See hosts/site/workers.py.
import { importPythonModule, type RuntimeUrls, reportError } from "./pyodide.ts";

export interface WorkerSettings extends RuntimeUrls {
  totalBytes: number;
}

export interface WorkerMessage {
  fraction?: number;
  isReady?: boolean;
  error?: string;
  reply?: Uint8Array<ArrayBuffer>;
}

interface PythonBytes {
  toJs(): Uint8Array<ArrayBuffer>;
  destroy(): void;
}

interface PortOwner {
  copy(): PortOwner;
  handle_error(): void;
  handle_message(reply?: Uint8Array): void;
}

interface WorkersModule {
  run_command(message: unknown): PythonBytes;
  create_session_handler(openPort: (owner: PortOwner) => object): WorkersModule["run_command"];
}

const DOWNLOAD_SHARE = 0.8; // of the progress bar; the rest is the import of the engine
const JOB_WORKER_NAME = "jobs";

// Workers load one at a time, and after the session's first answer.
const firstAnswer = Promise.withResolvers<void>();
let loadQueue = firstAnswer.promise;
let loadedBytes = 0;

async function countBytes(response: Response, totalBytes: number): Promise<void> {
  const write = (chunk: Uint8Array) => {
    loadedBytes += chunk.length;
    postMessage({ fraction: (DOWNLOAD_SHARE * loadedBytes) / totalBytes });
  };
  await response.body?.pipeTo(new WritableStream({ write }));
}

function openPort(borrowedOwner: PortOwner, settings: WorkerSettings) {
  const owner = borrowedOwner.copy();
  let worker: Worker;
  loadQueue = loadQueue.then(() => {
    const { promise, resolve } = Promise.withResolvers<void>();
    worker = new Worker(location.href, { type: "module", name: JOB_WORKER_NAME });
    worker.onerror = (event) => {
      event.preventDefault?.();
      resolve(owner.handle_error());
    };
    worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
      if (data.error) resolve(owner.handle_error());
      else if (!data.fraction) resolve(owner.handle_message(data.reply));
    };
    worker.postMessage(settings);
    return promise;
  });
  return {
    send_message: (message: PythonBytes) => worker.postMessage(message.toJs()),
    terminate: () => worker.terminate(),
  };
}

async function startPython(settings: WorkerSettings): Promise<void> {
  const module = await importPythonModule<WorkersModule>(
    "gridsweep.hosts.site.workers",
    settings,
    ["numpy"],
    (response) => countBytes(response, settings.totalBytes),
  );
  const handleMessage =
    self.name === JOB_WORKER_NAME
      ? module.run_command
      : module.create_session_handler((owner) => openPort(owner, settings));
  self.onmessage = ({ data }) => {
    const proxy = handleMessage(data);
    const reply = proxy.toJs();
    proxy.destroy(); // Python's objects are not garbage-collected from here
    postMessage({ reply }, { transfer: [reply.buffer] });
    firstAnswer.resolve();
  };
  postMessage({ isReady: true });
}

self.onmessage = ({ data }) => startPython(data).catch(reportError);
