// The notebook widget: requests go to the kernel through the widget's comm.
import { createElement } from "../controls/dom.ts";
import type { Reply } from "../payload.ts";
import type { Host, Request } from "./client.ts";
import { createScriptUrl, decodeMessage } from "./codec.ts";

/** From engine/notebook.py. Every view of the widget gets every message. */
interface KernelMessage {
  /** Of the message that this one answers. */
  id?: string;
  isChanged?: boolean;
}

type MessageListener = (message: KernelMessage, buffers: DataView<ArrayBuffer>[]) => void;

type ModelEvent = "msg:custom" | "change:_static_preview" | "comm_live_update";

/** The part of anywidget's model that is used here. */
export interface WidgetModel {
  send(content: object): void;
  get(name: "_static_preview"): string;
  on(name: ModelEvent, listener: MessageListener): void;
  off(name: ModelEvent, listener: MessageListener): void;
}

/** The static preview. It replaces the board when Jupyter marks the view as disconnected. */
export function createStaticPreview(model: WidgetModel, signal: AbortSignal): HTMLElement[] {
  const preview = createElement("div", { className: "gridsweep-fallback" });
  const showPreview = () => {
    preview.innerHTML = model.get("_static_preview");
  };
  showPreview();
  model.on("change:_static_preview", showPreview);
  signal.addEventListener("abort", () => model.off("change:_static_preview", showPreview));
  // The same picture is the cell's next output, which is needed only when there is no view.
  const copy = `:not(.gridsweep-fallback) > .${preview.firstElementChild?.classList[1]}`;
  return [preview, createElement("style", {}, `${copy} { display: none }`)];
}

let plotlyUrl: Promise<string> | undefined;

export class NotebookHost implements Host {
  readonly ownsPage = false;
  /** Called when Python or another view has changed the session. */
  onChange?: () => void;
  readonly #resolvers = new Map<string, (bytes: Uint8Array<ArrayBuffer>) => void>();

  constructor(
    readonly model: WidgetModel,
    signal: AbortSignal,
  ) {
    const handleMessage: MessageListener = ({ id = "", isChanged }, [view]) => {
      const resolve = this.#resolvers.get(id);
      this.#resolvers.delete(id);
      if (resolve) resolve(new Uint8Array(view.buffer, view.byteOffset, view.byteLength));
      else if (isChanged) this.onChange?.();
    };
    model.on("msg:custom", handleMessage);
    signal.addEventListener("abort", () => model.off("msg:custom", handleMessage));
  }

  async exchange(request: Request): Promise<Reply> {
    return decodeMessage(await this.#callKernel({ request }));
  }

  getPlotlyUrl(): Promise<string> {
    plotlyUrl ??= this.#callKernel({ file: "plotly" }).then(createScriptUrl);
    return plotlyUrl;
  }

  /** It has no timeout, since the kernel answers only after any running cell has finished. */
  #callKernel(content: object): Promise<Uint8Array<ArrayBuffer>> {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    return new Promise((resolve) => {
      this.#resolvers.set(id, resolve);
      this.model.send({ id, ...content });
    });
  }
}
