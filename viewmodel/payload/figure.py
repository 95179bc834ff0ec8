"""A line chart as a Plotly figure, in plain dicts. The board adds its size, fonts and theme.

A colour is "@name", for a colour of assets/theme.json, with an optional "/xx" for its opacity.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape, unescape
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...engine.model.arrays import Array
from ..formatting import format_number
from ..messages import _
from .types import Chart

INK, MUTED = "@ink", "@muted"
SERIES_COUNT = 6
ROUTE_COLOR_COUNT = 3
_MAX_POINTS = 400
_LABEL_HEIGHT_PX = 18
_TITLE_SHARE = 0.24  # of the x axis, which its title takes at the right end


def get_color(index: int) -> str:
    return f"@series{index % SERIES_COUNT}"


@dataclass
class Figure:
    name: str
    x_title: str
    is_logarithmic: bool = False
    has_cursor: bool = False  # at the timeline's step, or else at `cursor`
    cursor: float | None = None
    x_axis: dict[str, Any] = field(default_factory=dict)
    y_axis: dict[str, Any] = field(default_factory=dict)
    transform_x: Callable[[Any], Array] = np.asarray  # from a value to its position on the axis
    traces: list[dict[str, Any]] = field(default_factory=list)
    shapes: list[dict[str, Any]] = field(default_factory=list)
    annotations: list[dict[str, Any]] = field(default_factory=list)
    lines: list[tuple[str, Any, Any]] = field(default_factory=list)  # name, x, y: every point

    def add_line(
        self, name: str, x: ArrayLike, y: ArrayLike, color: str, dash: str = "solid", **fields: Any
    ) -> None:
        """An infinity or a NaN leaves a gap."""
        self.lines.append((name, np.asarray(x, float), np.asarray(y, float)))
        line = {"color": color, "width": 2 if dash == "solid" else 1.5, "dash": dash}
        self.add_trace(name, x, y, **{"line": line, "showlegend": bool(name), **fields})

    def add_trace(self, name: str, x: ArrayLike, y: ArrayLike, **fields: Any) -> None:
        """A drawing alone, which the exported data leave out."""
        xs, ys = self.transform_x(np.asarray(x, float)), np.asarray(y, float)
        kept = np.linspace(0, len(xs) - 1, min(len(xs), _MAX_POINTS)).round().astype(int)
        trace = {
            "type": "scatter",
            "name": escape(name, quote=False),  # Plotly reads HTML tags
            "x": xs[kept],
            "y": np.where(np.isfinite(ys[kept]), ys[kept], np.nan),
            "mode": "lines" if np.isfinite(ys).sum() > 1 else "markers",
            "showlegend": False,
        }
        self.traces.append(trace | fields)

    def add_interval(self, x: ArrayLike, low: ArrayLike, high: ArrayLike, color: str) -> None:
        fields: dict[str, Any] = {"line": {"width": 0}, "hoverinfo": "skip", "mode": "lines"}
        self.add_line("", x, low, color, **fields)
        self.add_line("", x, high, color, fill="tonexty", fillcolor=f"{color}/2e", **fields)

    def add_vertical_rule(self, x: float, color: str = MUTED, dash: str = "dot") -> None:
        x, line = float(self.transform_x(x)), {"color": color, "width": 1.5, "dash": dash}
        self.shapes.append(
            {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "line": line}
        )

    def add_label(self, text: str, x: float, y: float, color: str = MUTED, **fields: Any) -> None:
        """By default it stands above and to the right of its point."""
        if math.isfinite(y) and (y > 0 or not self.is_logarithmic):
            y = math.log10(y) if self.is_logarithmic else float(y)
            position = {"x": float(self.transform_x(x)), "y": y}
            anchors = {"xanchor": "left", "yanchor": "bottom", "showarrow": False}
            content = {"text": escape(text, quote=False), "font": {"color": color}}
            self.annotations.append(position | anchors | content | fields)

    def fit_to_final_values(self) -> None:
        """Keep a few extreme early values from flattening the rest."""
        lines = [trace["y"] for trace in self.traces if trace["name"]]
        finals = [np.median(y[-len(y) // 4 :]) for y in lines if len(y)]
        if not (finals := [final for final in finals if np.isfinite(final)]):
            return
        spread = 6 * max(max(finals) - min(finals), abs(max(finals))) or np.inf
        low, high = np.nanmin(np.concatenate(lines)), np.nanmax(np.concatenate(lines))
        if low < (floor := min(finals) - spread):
            self.y_axis["range"] = [floor, high + (high - floor) / 12]

    def label_lines(self) -> None:
        """Name each line at its end, in place of a legend. Labels that would touch are stacked."""
        ends = []
        for trace in (trace for trace in self.traces if trace["showlegend"]):
            trace["showlegend"] = False
            with np.errstate(divide="ignore", invalid="ignore"):
                y = np.log10(trace["y"]) if self.is_logarithmic else trace["y"]
            if len(shown := np.flatnonzero(np.isfinite(y))):
                tail = y[shown[-1 if self.is_logarithmic else -len(shown) // 3 :]]
                ends.append((tail.mean(), trace["x"][shown[-1]], tail, y[shown], trace))
        if not ends:
            return
        values = np.concatenate([end[3] for end in ends])
        low, high = self.y_axis.get("range") or (values.min(), values.max())
        label_height = (high - low) / 5 or 1.0  # in data units, on the lowest chart
        # Labels stack towards the middle of the axis, where the lines leave space.
        sign = -1 if np.mean([end[0] for end in ends]) > (low + high) / 2 else 1
        ends.sort(key=lambda end: sign * end[0])
        stacks: list[tuple[float, bool, list[Any]]] = []  # y, is_above, and the labelled ends
        for end in ends:
            is_above = sign > 0 or not stacks
            y, members = np.clip(end[2].max() if is_above else end[2].min(), low, high), [end]
            if stacks and stacks[-1][1] == is_above:
                last_y, _is_above, last_members = stacks[-1]
                if sign * (y - last_y) < len(last_members) * label_height:
                    y, members = sign * max(sign * y, sign * last_y), [*stacks.pop()[2], end]
            stacks.append((y, is_above, members))
        for y, is_above, members in stacks:
            for index, (_y, x, _tail, _values, trace) in enumerate(members):
                self.add_label(
                    unescape(trace["name"]),
                    x,
                    10**y if self.is_logarithmic else y,
                    trace["line"]["color"],
                    xanchor="left" if x < max(end[1] for end in ends) / 2 else "right",
                    yanchor="bottom" if is_above else "top",
                    yshift=sign * index * _LABEL_HEIGHT_PX,
                    borderpad=0,
                    bgcolor="@panel/cc",
                )
        if "range" in self.y_axis and sign < 0:
            self.y_axis["range"] = [low, float(max(high, stacks[0][0] + label_height))]

    def build_chart(self) -> Chart:
        traces = [dict(trace) for trace in self.traces]
        y_axis: dict[str, Any] = {"exponentformat": "power"}
        if self.is_logarithmic:
            y_axis |= {"type": "log"} if "range" in self.y_axis else _build_log_axis(traces)
        x_axis = self.x_axis if "type" in self.x_axis else self._build_x_axis() | self.x_axis
        title = {"text": escape(self.x_title), "x": 1, "y": 0, "xref": "paper", "yref": "paper"}
        title |= {"xanchor": "right", "yanchor": "top", "yshift": -4, "showarrow": False}
        names = [trace["name"] for trace in traces if trace["name"]]
        layout = {
            "showlegend": sum(trace["showlegend"] for trace in traces) > 1,
            "legend": {"orientation": "h", "traceorder": "normal", "y": 1, "yanchor": "bottom"},
            "hovermode": self.transform_x is np.asarray and "x unified",
            "shapes": self.shapes,
            "annotations": self.annotations + [title] * x_axis.get("showticklabels", True),
            "xaxis": x_axis,
            "yaxis": y_axis | self.y_axis,
        }
        data = [
            trace | {axis: [None if v != v else v for v in trace[axis].tolist()] for axis in "xy"}
            for trace in traces
        ]
        return Chart(
            name=self.name,
            description=_(
                "{chart} against {x}: {lines}",
                chart=self.name,
                x=self.x_title,
                lines=", ".join(names),
            ),
            figure={"data": data, "layout": layout},
            cursorRange=tuple(x_axis["range"]) if self.has_cursor else None,
            cursor=None if self.cursor is None else float(self.transform_x(self.cursor)),
        )

    def _build_x_axis(self) -> dict[str, Any]:
        """Round ticks, which end before the axis's title."""
        xs = np.concatenate([[0.0] * self.has_cursor, *(trace["x"] for trace in self.traces)])
        low, high = self.x_axis.get("range") or ((xs.min(), xs.max()) if len(xs) else (0, 1))
        span = float(high - low) or 1.0
        unit = 10.0 ** math.floor(math.log10(span / 7))
        step = max(next(n * unit for n in (1, 2, 5, 10) if n * unit >= span / 7), self.has_cursor)
        ticks = step * np.arange(math.ceil(low / step), (high - _TITLE_SHARE * span) // step + 1)
        return {
            "range": [float(low) - 0.015 * span, float(low) + 1.015 * span],
            "tickvals": ticks.tolist(),
            "ticktext": [format_number(tick, 6) for tick in ticks.tolist()],
        }


def _build_log_axis(traces: list[dict[str, Any]]) -> dict[str, Any]:
    """A log axis has no 0, so exact zeros are drawn at an extra tick that is labelled 0."""
    values = np.concatenate([[np.nan], *(trace["y"] for trace in traces)])
    exponents = np.log10(values[values > 0]) if (values > 0).any() else np.zeros(1)
    low, high = max(int(np.floor(exponents.min())), -300), min(int(np.ceil(exponents.max())), 300)
    stride = (high - low) // 4 + 1
    ticks = [*range(high, low - stride, -stride)]
    labels = [format_number(10.0**tick).removeprefix("1×") for tick in ticks]
    if (values == 0).any():
        ticks, labels = [*ticks, max(ticks[-1] - stride, -320)], [*labels, "0"]
        for trace in traces:
            trace["customdata"] = [format_number(y) for y in trace["y"].tolist()]
            trace["hovertemplate"] = "%{customdata}"
            trace["y"] = np.where(trace["y"] == 0, 10.0 ** ticks[-1], trace["y"])
    axis = {"type": "log", "tickvals": [10.0**tick for tick in ticks], "ticktext": labels}
    # Within two powers of ten, a range that fits the curve may hold one tick or none.
    return axis | ({"range": [ticks[-1] - 0.05, high + 0.05]} if high - low <= 2 else {})
