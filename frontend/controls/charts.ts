// Plotly figures from the view model, one at a time, with a cursor at the timeline's step.
import type { Chart, Charts } from "../payload.ts";
import { MIN_FONT_SIZE } from "../render/theme.ts";
import {
  createChangeDetector,
  createDiv,
  createElement,
  type View,
  type ViewContext,
} from "./dom.ts";

/** Drawing takes longer than an edit, so it waits until the edits pause, except during a drag. */
const DRAW_DELAY_MS = 120;
const MARGINS = { left: 3.2, right: 0.8, bottom: 1.7 }; // in font sizes, as in results.css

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
  readonly #title = createDiv("text title");
  readonly #menu = createElement("select", { className: "plain" });
  readonly #plot = createElement("div", { className: "plot", role: "img" });
  readonly #cursor = createDiv("cursor");
  readonly root = createDiv(
    "charts",
    createDiv("group", this.#title, this.#menu),
    createDiv("figure", this.#plot, this.#cursor),
  );
  readonly #haveNamesChanged = createChangeDetector();
  #charts: Chart[] = [];
  #selection = { name: "", index: 0, language: "" };
  #drawnFigure = "";
  #timer = 0;

  constructor(readonly context: ViewContext) {
    this.#cursor.dataset.testid = "chart-cursor";
    this.#menu.onchange = () => {
      this.#selectChart(Number(this.#menu.value));
      this.update({ kind: "charts", key: "", charts: this.#charts });
    };
    const observer = new ResizeObserver(() => this.#scheduleDraw());
    observer.observe(this.root);
    context.signal.addEventListener("abort", () => observer.disconnect());
  }

  update({ charts }: Charts): void {
    const { strings, theme } = this.context;
    this.#charts = charts;
    if (theme.language !== this.#selection.language) this.#selectChart(this.#selection.index);
    const names = charts.map((chart) => chart.name);
    if (this.#haveNamesChanged([names, strings.moreCharts])) {
      const placeholder = createElement("option", { hidden: true }, strings.moreCharts);
      this.#menu.replaceChildren(placeholder, ...names.map((name, i) => new Option(name, `${i}`)));
      Object.assign(this.#menu, { ariaLabel: strings.moreCharts, hidden: names.length < 2 });
    }
    const { name, description, cursor } = this.#selected;
    this.#menu.selectedIndex = 0;
    if (this.#title.textContent !== name) this.#title.textContent = name;
    this.#plot.ariaLabel = description;
    this.#cursor.style.setProperty("--at", cursor === null ? "var(--step, 0)" : String(cursor));
    this.#scheduleDraw();
  }

  get #selected(): Chart {
    return this.#charts.find((chart) => chart.name === this.#selection.name) ?? this.#charts[0];
  }

  /** A choice is kept by its name, and across a change of language by its index. */
  #selectChart(index: number): void {
    const isChosen = index > 0 || this.#selection.name !== "";
    const name = (isChosen && this.#charts[index]?.name) || "";
    this.#selection = { name, index, language: this.context.theme.language };
  }

  #scheduleDraw(): void {
    if (this.#timer && this.context.isDragging) return;
    clearTimeout(this.#timer);
    this.root.ariaBusy = "true";
    this.#timer = window.setTimeout(async () => {
      await this.#drawChart().finally(() => this.#timer || this.root.removeAttribute("aria-busy"));
    }, DRAW_DELAY_MS);
  }

  async #drawChart(): Promise<void> {
    this.#timer = 0;
    if (!this.root.offsetWidth) return;
    const url = this.context.getPlotlyUrl();
    const plotly = url && (await loadPlotly(url).catch(() => undefined));
    this.#plot.dataset.error = plotly ? "" : this.context.strings.chartFailed;
    const { figure, cursorRange } = this.#selected;
    const colors: Record<string, string> = this.context.theme.colors;
    const layout = this.#buildLayout(figure.layout as Record<string, unknown>);
    const serialized = JSON.stringify([figure.data, layout]).replace(
      /(color":")@(\w+)(?:\/(\w+))?/g, // a colour of the theme, and optionally its opacity
      (_, key, name, opacity = "") => key + colors[name] + opacity,
    );
    if (!plotly || serialized === this.#drawnFigure) return;
    this.#drawnFigure = serialized;
    // CSS places the cursor from this range and the board's --step, with no work per frame.
    const [low, high] = cursorRange ?? [0, 1];
    this.#cursor.hidden = !cursorRange;
    this.#cursor.style.setProperty("--low", String(low));
    this.#cursor.style.setProperty("--span", String(high - low || 1));
    const [data, copiedLayout] = JSON.parse(serialized); // Plotly changes its arguments
    await plotly.react(this.#plot, data, copiedLayout, { displayModeBar: false });
  }

  #buildLayout(layout: Record<string, unknown>): object {
    const { fontSize, fontFamily } = this.context.theme;
    const [l, r, b] = Object.values(MARGINS).map((margin) => margin * fontSize);
    const axis = { fixedrange: true, gridcolor: "@line", zeroline: false, ticklabelstandoff: 6 };
    const xaxis = { ...axis, showgrid: false, showticklabels: true, ...(layout.xaxis as object) };
    return {
      ...layout,
      width: this.#plot.clientWidth,
      height: this.#plot.clientHeight,
      margin: { l, r, b: xaxis.showticklabels ? b : 2, t: 8 },
      font: { family: fontFamily, size: Math.max(fontSize * 0.82, MIN_FONT_SIZE), color: "@muted" },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      hoverlabel: { bgcolor: "@background", bordercolor: "@border", font: { color: "@ink" } },
      xaxis,
      yaxis: { ...axis, nticks: 5, ...(layout.yaxis as object) },
    };
  }
}
