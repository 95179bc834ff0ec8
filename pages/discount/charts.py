"""Each route's return along the varied parameter, and the optimal policy's outcomes."""

from typing import Any

import numpy as np

from ...engine.analysis.switching.band_values import get_inner_bounds
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.figure import INK, ROUTE_COLOR_COUNT, Figure, get_color
from ...viewmodel.results import dial as tasks
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import DIALS
from ...viewmodel.tasks import Task
from .selection import Selection, format_bound, name_route

_MAX_FINE_STATES = 400
_MIN_LINEAR_SHARE = 1e-3  # of the highest return; lower crossings need a logarithmic axis
_MAX_GROWTH = 6  # beyond this many times its size at the switches, a curve leaves the chart


def request_result(
    state: SessionState, selection: Selection, function: Any, *arguments: Any
) -> Any:
    is_light = is_light_problem(state.world.mdp, gamma=1)
    task: Task[Any] = Task(
        function, (selection.setup, *arguments), N_("Charting the routes…"), is_light
    )
    return state.jobs.request_job(task).result


def _sample_axis(selection: Selection, *extra: float) -> tuple[float, ...]:
    """Evenly spaced along the slider."""
    stops, dial = np.array(selection.parameter.stops), selection.dial
    count = 45 if selection.setup.world.mdp.states <= _MAX_FINE_STATES else 14
    even = np.interp(np.linspace(0, 1, count), selection.locate_values(stops), stops)
    return tuple(sorted({*np.clip(even, dial.low, dial.high).tolist(), *extra}))


def build_return_figure(state: SessionState, selection: Selection) -> Figure:
    """The curves cross at the switches, and each is thick where its route is optimal."""
    figure = Figure(
        _("Expected return from S along each route"),
        translate_text(DIALS[selection.dial.name]),
        has_cursor=True,
        cursor=selection.value,
        x_axis={"range": [0, 1], "showticklabels": False},
        transform_x=selection.locate_values,
    )
    curves = {}
    for index in selection.indices:
        band = selection.bands[index]
        samples = _sample_axis(selection, *get_inner_bounds(band))
        if y := request_result(state, selection, tasks.compute_band_values, band, samples):
            curves[index] = np.array(samples), np.array(y)
    for index, (x, y) in curves.items():
        band, color = selection.bands[index], get_color(index % ROUTE_COLOR_COUNT)
        thin, thick = ({"color": color, "width": width} for width in (1.5, 4))
        figure.add_line(name_route(index), x, y, color, line=thin, opacity=0.6, showlegend=False)
        is_inside = (band.low <= x) & (x <= band.high)
        figure.add_trace("", x[is_inside], y[is_inside], line=thick)
    switches = []
    for index in (index for index in curves if index - 1 in curves):
        at = selection.bands[index].low
        returns = (float(np.interp(at, *curves[side])) for side in (index - 1, index))
        switches += [(at, y) for y in returns if np.isfinite(y)][:1]  # at γ = 1 one may be ∞
    points = [x for x, _y in switches] + [selection.value]
    _label_curves(figure, curves, *_fit_range(figure, list(curves.values()), points))
    _mark_switches(figure, selection, switches)
    return figure


def _fit_range(
    figure: Figure, curves: list[tuple[Any, Any]], points: list[float]
) -> tuple[float, float]:
    """In the axis's units. Returns that grow with γ would otherwise flatten the crossings."""
    values = np.concatenate([[np.nan], *(y for _x, y in curves)])
    if not len(values := values[np.isfinite(values)]):
        return 0.0, 1.0
    near = np.array([np.interp(points, x, y) for x, y in curves])
    near = near[np.isfinite(near)]
    if len(near) > 1 and near.min() > 0 and near.max() < values.max() * _MIN_LINEAR_SHARE:
        figure.is_logarithmic = True
        low, high = np.log10(near.min()) - 2, np.log10(values.max())
    else:
        limit = _MAX_GROWTH * max(abs(near).max(initial=0), np.median(abs(values)))
        low, high = max(values.min(), -limit), min(values.max(), limit)
    margin = max((high - low) / 14, abs(high) / 1000) or 1.0  # a flat curve has rounding noise
    figure.y_axis["range"] = [float(low - margin), float(high + 1.5 * margin)]
    return float(low), float(high)


def _label_curves(
    figure: Figure, curves: dict[int, tuple[Any, Any]], low: float, high: float
) -> None:
    """At the right end, moved apart where two curves end together."""
    ends = {
        index: high if figure.is_logarithmic else np.clip(np.nan_to_num(y[-1], nan=low), low, high)
        for index, (_x, y) in curves.items()
    }
    ceiling, spacing = np.inf, (high - low) / 10
    for rank, index in enumerate(sorted(ends, key=lambda index: (-ends[index], -index)), start=1):
        floor = low + (len(ends) - rank) * spacing  # leaves room for the labels below
        y, color = max(min(ends[index], ceiling), floor), get_color(index % ROUTE_COLOR_COUNT)
        ceiling, y = y - spacing, 10**y if figure.is_logarithmic else y
        label = {"xanchor": "right", "bgcolor": "@background/cc"}
        figure.add_label(name_route(index), curves[index][0][-1], y, color, **label)


def _mark_switches(
    figure: Figure, selection: Selection, switches: list[tuple[float, float]]
) -> None:
    if not switches:
        return
    marker = {"size": 11, "color": "@background", "line": {"color": INK, "width": 2}}
    figure.add_trace(
        "", [x for x, _y in switches], [y for _x, y in switches], mode="markers", marker=marker
    )
    for order, (x, y) in enumerate(switches):
        anchors = {"xanchor": "right", "yshift": 4 + 14 * order}
        if order == 1 and selection.locate_values(np.array(x)) < 0.85:  # clear of the cursor
            anchors = {"xanchor": "left", "yanchor": "top", "xshift": 4, "yshift": -2}
        figure.add_label(format_bound(x, selection.bands), x, y, INK, **anchors)


def build_outcome_figures(state: SessionState, selection: Selection) -> list[Figure]:
    """With both sides of each switch, if they are few, to draw a jump as a jump."""
    bands = selection.bands if len(selection.bands) <= 20 else ()
    x = _sample_axis(selection, *(side for band in bands for side in get_inner_bounds(band)))
    if not (found := request_result(state, selection, tasks.compute_prospects, x)):
        return []
    x, outcomes = tuple(found), found.values()
    x_title = translate_text(DIALS[selection.dial.name])
    endings = Figure(
        _("How episodes end"), x_title, y_axis={"tickformat": ".0%", "range": [-0.03, 1.03]}
    )
    endings.add_line(_("goal"), x, [one.goal for one in outcomes], "@goal")
    endings.add_line(_("hole"), x, [one.hole for one in outcomes], INK, "dot")
    steps = Figure(_("Expected steps"), x_title, y_axis={"rangemode": "tozero"})
    steps.add_line(steps.name, x, [one.steps for one in outcomes], INK)
    return [endings, steps]
