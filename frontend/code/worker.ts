// The worker in which a student's program runs. Its first message says where Python is.
import { importPythonModule, type RuntimeUrls, reportError } from "../transport/pyodide.ts";

export interface WorkerSettings extends RuntimeUrls {
  memoryLimitBytes: number;
}

interface ProgramWorkerModule {
  run_job(source: string, setups: string): string;
}

const WASM_PAGE_BYTES = 65_536;
let hasReachedMemoryLimit = false;

/** Pyodide would grow to 4 GB, which can crash the tab. A refusal is a MemoryError in Python. */
function limitMemory(maxBytes: number): void {
  const growFreely = WebAssembly.Memory.prototype.grow;
  WebAssembly.Memory.prototype.grow = function (pageCount: number) {
    const byteCount = this.buffer.byteLength + pageCount * WASM_PAGE_BYTES;
    if (byteCount <= maxBytes) return growFreely.call(this, pageCount);
    hasReachedMemoryLimit = true;
    throw new RangeError(`${byteCount} bytes exceed the limit of ${maxBytes}.`);
  };
}

async function startPython(settings: WorkerSettings): Promise<void> {
  limitMemory(settings.memoryLimitBytes);
  const module = await importPythonModule<ProgramWorkerModule>(
    "gridsweep.hosts.runtime.program_worker",
    settings,
    ["numpy", "gymnasium"],
  );
  self.onmessage = ({ data }) => {
    try {
      postMessage(JSON.parse(module.run_job(data.source, data.setups)));
    } catch (error) {
      // Python may have had no memory left in which to report its MemoryError.
      if (hasReachedMemoryLimit) postMessage({ cause: "memory" });
      else reportError(error);
    }
  };
  postMessage({});
}

self.onmessage = ({ data }) => startPython(data).catch(reportError);
