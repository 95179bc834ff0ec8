"""A line chart as a Plotly figure, in plain dicts. The board adds its size, fonts and theme."""

from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..messages import _
from .types import Chart

# Okabe and Ito's palette, which colour-blind viewers can tell apart.
COLORS = ["#0f7fc4", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
GRAY = "#8a8f98"
_MAX_POINTS = 400


def get_color(index: int) -> str:
    return COLORS[index % len(COLORS)]


@dataclass
class Figure:
    name: str
    x_title: str
    y_title: str = ""
    is_logarithmic: bool = False
    has_cursor: bool = False  # the x axis counts the timeline's steps
    x_axis: dict[str, Any] = field(default_factory=dict)
    y_axis: dict[str, Any] = field(default_factory=dict)
    traces: list[dict[str, Any]] = field(default_factory=list)
    shapes: list[dict[str, Any]] = field(default_factory=list)
    lines: list[tuple[str, Any, Any]] = field(default_factory=list)  # name, x, y: every point

    def add_line(
        self, name: str, x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid", **fields: Any
    ) -> None:
        """An infinity or a NaN leaves a gap."""
        xs, ys = np.asarray(x, float), np.asarray(y, float)
        self.lines.append((name, xs, ys))
        kept = np.linspace(0, len(xs) - 1, min(len(xs), _MAX_POINTS)).round().astype(int)
        self.traces.append(
            {
                "type": "scatter",
                "name": escape(name, quote=False),  # Plotly reads HTML tags
                "x": xs[kept],
                "y": np.where(np.isfinite(ys[kept]), ys[kept], np.nan),
                "mode": "lines+markers" if len(xs) < 15 and dash == "solid" else "lines",
                "line": {"color": color, "width": 2.5, "dash": dash},
                "showlegend": bool(name),
                **fields,
            }
        )

    def add_interval(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str) -> None:
        fields: dict[str, Any] = {"line": {"width": 0}, "hoverinfo": "skip", "mode": "lines"}
        red, green, blue = bytes.fromhex(color[1:])
        self.add_line("", x, low, color, **fields)
        fill_color = f"rgba({red},{green},{blue},0.2)"
        self.add_line("", x, high, color, fill="tonexty", fillcolor=fill_color, **fields)

    def add_vertical_rule(self, x: float) -> None:
        line = {"color": GRAY, "width": 1, "dash": "dot"}
        self.shapes.append(
            {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}
        )

    def fit_to_final_values(self) -> None:
        """Keep a few extreme early values from flattening the rest."""
        lines = [trace["y"] for trace in self.traces if trace["name"]]
        finals = [y[-1] for y in lines if len(y) and np.isfinite(y[-1])]
        if not finals:
            return
        spread = 2 * max(max(finals) - min(finals), abs(max(finals))) or np.inf
        low, high = np.nanmin(np.concatenate(lines)), np.nanmax(np.concatenate(lines))
        if low < (floor := min(finals) - spread):
            self.y_axis["range"] = [floor, high + (high - floor) / 20]

    def build_chart(self) -> Chart:
        y_axis = {"title": {"text": self.y_title, "standoff": 4}, "exponentformat": "power"}
        y_axis |= self._build_log_axis() if self.is_logarithmic else {}
        x_axis = {"title": {"text": self.x_title, "standoff": 4}, "exponentformat": "none"}
        cursor_range = None
        if self.has_cursor:
            last = max((trace["x"].max(initial=1) for trace in self.traces), default=1)
            cursor_range = -0.02 * last, 1.02 * last
            x_axis |= {"range": cursor_range} | ({"dtick": 1} if last < 6 else {})  # type: ignore[arg-type]
        layout = {
            "showlegend": True,
            "legend": {
                "orientation": "h",
                "traceorder": "normal",
                "x": 0,
                "y": 1,
                "yanchor": "bottom",
            },
            "hovermode": "x unified",
            "shapes": self.shapes,
            "xaxis": x_axis | self.x_axis,
            "yaxis": y_axis | self.y_axis,
        }
        data = [
            trace | {axis: [None if v != v else v for v in trace[axis].tolist()] for axis in "xy"}
            for trace in self.traces
        ]
        lines = ", ".join(trace["name"] for trace in self.traces if trace["name"])
        description = _(
            "{chart} against {x}: {lines}", chart=self.name, x=self.x_title, lines=lines
        )
        figure = {"data": data, "layout": layout}
        return Chart(
            name=self.name, description=description, figure=figure, cursorRange=cursor_range
        )

    def _build_log_axis(self) -> dict[str, Any]:
        """A log axis has no 0, so exact zeros are drawn at an extra tick that is labelled 0."""
        values = np.concatenate([[np.nan], *(trace["y"] for trace in self.traces)])
        exponents = np.log10(values[values > 0]) if (values > 0).any() else np.zeros(1)
        low, high = max(int(np.floor(exponents.min())), -300), int(np.ceil(exponents.max()))
        stride = (high - low) // 5 + 1
        ticks = [*range(high, low - stride, -stride)]
        labels = [f"10<sup>{tick}</sup>".replace("-", "−") if tick else "1" for tick in ticks]
        if (values == 0).any():
            ticks, labels = [*ticks, max(ticks[-1] - stride, -320)], [*labels, "0"]
            for trace in self.traces:
                trace["customdata"] = [f"{y:.3g}" for y in trace["y"]]
                trace["hovertemplate"] = "%{customdata}"
                trace["y"] = np.where(trace["y"] == 0, 10.0 ** ticks[-1], trace["y"])
        return {"type": "log", "tickvals": [10.0**tick for tick in ticks], "ticktext": labels}
