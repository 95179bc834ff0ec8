// Plotly figures from the view model, one at a time, with a cursor at the timeline's step.
import type { Chart, Charts } from "../payload.ts";
import { createDiv, createElement, type View, type ViewContext } from "./dom.ts";

/** Drawing takes longer than an edit, so it waits until the edits pause. */
const DRAW_DELAY_MS = 120;
const MAX_TAB_COUNT = 2;
const MARGINS = { left: 3.7, right: 0.8, bottom: 2.7 }; // in font sizes

interface Plotly {
  react(root: HTMLElement, data: object[], layout: object, config: object): Promise<unknown>;
}

let plotlyLoad: Promise<Plotly> | undefined;

function loadPlotly(url: Promise<string>): Promise<Plotly> {
  plotlyLoad ??= url.then(
    (src) =>
      new Promise((resolve, reject) => {
        const onload = () => resolve(Reflect.get(window, "Plotly"));
        document.head.append(createElement("script", { src, onload, onerror: reject }));
      }),
  );
  return plotlyLoad.catch((error) => {
    plotlyLoad = undefined; // the next draw tries again
    throw error;
  });
}

export class ChartsView implements View<Charts> {
  readonly #tabs = createDiv("tabs");
  readonly #plot = createElement("div", { className: "plot", role: "img" });
  readonly #cursor = createDiv("cursor");
  readonly root = createDiv("charts", this.#tabs, createDiv("figure", this.#cursor, this.#plot));
  #charts: Chart[] = [];
  #selectedName = "";
  #drawnFigure = "";
  #timer = 0;

  constructor(readonly context: ViewContext) {
    this.#cursor.dataset.testid = "chart-cursor";
    const observer = new ResizeObserver(() => this.#scheduleDraw(DRAW_DELAY_MS));
    observer.observe(this.root);
    context.signal.addEventListener("abort", () => observer.disconnect());
  }

  update({ charts }: Charts): void {
    const listNames = (list: Chart[]) => list.map((chart) => chart.name).join();
    const haveNamesChanged = listNames(charts) !== listNames(this.#charts);
    this.#charts = charts;
    if (haveNamesChanged) this.#showTabs();
    this.#plot.ariaLabel = this.#selected.description;
    this.#scheduleDraw(DRAW_DELAY_MS);
  }

  get #selected(): Chart {
    return this.#charts.find((chart) => chart.name === this.#selectedName) ?? this.#charts[0];
  }

  #showTabs(): void {
    const names = this.#charts.map((chart) => chart.name);
    const selectChart = (name: string) => {
      this.#selectedName = name;
      for (const tab of this.#tabs.querySelectorAll("button")) {
        tab.ariaPressed = String(tab.textContent === this.#selected.name);
      }
      this.#scheduleDraw(0);
    };
    const menu = createElement("select", { ariaLabel: this.context.strings.chart });
    menu.append(...names.map((name) => new Option(name)));
    menu.value = this.#selected.name;
    menu.onchange = () => selectChart(menu.value);
    const tabs = names.map((name) =>
      createElement("button", { onclick: () => selectChart(name) }, name),
    );
    this.#tabs.replaceChildren(...(names.length > MAX_TAB_COUNT ? [menu] : tabs));
    this.#tabs.hidden = names.length < 2;
    selectChart(this.#selectedName);
  }

  #scheduleDraw(delayMs: number): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#drawChart(), delayMs);
  }

  async #drawChart(): Promise<void> {
    if (!this.root.offsetWidth) return;
    const url = this.context.getPlotlyUrl();
    const plotly = url && (await loadPlotly(url).catch(() => undefined));
    this.#plot.dataset.error = plotly ? "" : this.context.strings.chartFailed;
    const { figure, cursorRange, description } = this.#selected;
    const layout = this.#buildLayout(figure.layout);
    const serialized = JSON.stringify([figure.data, layout]);
    if (!plotly || serialized === this.#drawnFigure) return;
    this.#drawnFigure = serialized;
    this.#plot.ariaLabel = description;
    // CSS places the cursor from this range and the board's --step, with no work per frame.
    const [low, high] = cursorRange ?? [0, 1];
    this.#cursor.hidden = !cursorRange;
    this.#cursor.style.setProperty("--low", String(low));
    this.#cursor.style.setProperty("--span", String(high - low || 1));
    const [data, copiedLayout] = JSON.parse(serialized); // Plotly changes its arguments
    await plotly.react(this.#plot, data, copiedLayout, { displayModeBar: false });
  }

  #buildLayout(layout: Chart["figure"]["layout"]): object {
    const { fontSize, fontFamily, textColor, background } = this.context.theme;
    const [l, r, b] = Object.values(MARGINS).map((margin) => margin * fontSize);
    const axis = { fixedrange: true, gridcolor: "rgba(136,136,136,0.25)", zeroline: false };
    return {
      ...layout,
      width: this.#plot.clientWidth,
      height: this.#plot.clientHeight,
      margin: { l, r, b, t: 4 },
      font: { family: fontFamily, size: fontSize * 0.85, color: textColor },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      legend: { ...(layout.legend as object), bgcolor: background }, // it covers the cursor
      hoverlabel: { bgcolor: background },
      xaxis: { ...axis, showgrid: false, ...(layout.xaxis as object) },
      yaxis: { ...axis, ...(layout.yaxis as object) },
    };
  }
}
