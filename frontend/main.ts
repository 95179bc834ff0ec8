// The bundle's entry points, one for each host.
import { Board } from "./board.ts";
import { writeColorVariables } from "./render/theme.ts";
import styles from "./styles/index.css";
import type { Host } from "./transport/client.ts";
import { decodeMessage } from "./transport/codec.ts";
import { createStaticPreview, NotebookHost, type WidgetModel } from "./transport/notebook.ts";
import { RecordedHost } from "./transport/recorded.ts";
import { type Site, SiteHost } from "./transport/site.ts";
import { type StreamlitContext, StreamlitHost } from "./transport/streamlit.ts";

const STYLE_ID = "gridsweep-styles";

/** Show a board in `parent`, until `signal` aborts. */
export function mountBoard(parent: HTMLElement, host: Host, signal = new AbortController().signal) {
  if (!document.getElementById(STYLE_ID)) {
    const properties = { id: STYLE_ID, textContent: writeColorVariables() + styles };
    document.head.append(Object.assign(document.createElement("style"), properties));
  }
  const board = new Board(host, signal);
  parent.append(board.root);
  board.client.start();
  return board;
}

/** A saved HTML file. */
export function mountRecording(bytes: Uint8Array): void {
  mountBoard(document.body, new RecordedHost(decodeMessage(bytes)));
}

/** The static site. */
export function mountSite(site: Site): void {
  mountBoard(document.body, new SiteHost(site));
}

/** One view of a notebook widget. Returns the function that removes it. */
export function mountWidget(model: WidgetModel, parent: HTMLElement): () => void {
  const controller = new AbortController();
  const host = new NotebookHost(model, controller.signal);
  const board = mountBoard(parent, host, controller.signal);
  parent.append(...createStaticPreview(model, controller.signal));
  host.onChange = () => board.client.requestReply();
  // Jupyter would set this class at a kernel's restart, but anywidget removes its listener.
  model.on("comm_live_update", () => parent.classList.add("jupyter-widgets-disconnected"));
  // JupyterLab hides the page while it changes the theme, which cancels the board's transition.
  const observer = new MutationObserver(() => setTimeout(() => board.refreshTheme(), 100));
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-name"] });
  controller.signal.addEventListener("abort", () => observer.disconnect());
  parent.dataset.lmSuppressShortcuts = "true"; // in JupyterLab, "1" would make the cell a heading
  return () => controller.abort();
}

// On the window, since Streamlit may import the module again after it reconnects.
const page = window as { gridsweep?: { host: StreamlitHost; board: Board } };

/** Streamlit calls this after each run of the script. The board and its unsent events persist. */
export default function renderComponent(context: StreamlitContext): void {
  if (!page.gridsweep) {
    const host = new StreamlitHost(context);
    page.gridsweep = { host, board: mountBoard(context.parentElement, host) };
  }
  const { host, board } = page.gridsweep;
  host.updateContext(context);
  if (board.root.parentElement !== context.parentElement) context.parentElement.append(board.root);
}
