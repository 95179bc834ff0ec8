"""A board for the current route and for each of its neighbours."""

from collections.abc import Sequence

import numpy as np

from ...viewmodel.messages import N_, _
from ...viewmodel.payload.picture import PanelData, PictureData, create_empty_panel
from ...viewmodel.payload.types import PanelCard
from ...viewmodel.results.dial import DialBoard, compute_board
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Job, Task
from ..content import Deferred
from .selection import Selection, ShownRoute, format_bound, name_route


def request_boards(state: SessionState, selection: Selection) -> list[Job[DialBoard]]:
    """The current value's comes first in the queue."""
    mdp, setup, jobs = state.world.mdp, selection.setup, {}
    shows_visits = state.settings.traffic and bool(mdp.start.any())
    for value in (selection.value, *(route.value for route in selection.routes)):
        is_light = is_light_problem(mdp, value if setup.name == "gamma" else setup.gamma)
        task = Task(compute_board, (setup, value, shows_visits), N_("Solving…"), is_light)
        jobs[value] = state.jobs.request_job(task)
    return [jobs[route.value] for route in selection.routes]


def defer_picture(
    state: SessionState, selection: Selection, boards: Sequence[Job[DialBoard]], caption: str
) -> Deferred[PictureData]:
    routes, shows_visits = selection.routes, state.settings.traffic
    cards = [_build_card(selection, route) for route in routes]

    def build_picture() -> PictureData:
        panels = [
            _build_panel(state, selection, route, job.result)
            for route, job in zip(routes, boards, strict=True)
        ]
        for panel, card in zip(panels, cards, strict=True):
            panel.card = card
        run_id = "+".join(str(job.id) for job in boards)
        picture = PictureData(
            panels, run_id, "traffic" if shows_visits else "values", caption=caption
        )
        picture.description, picture.has_rules = (
            None if shows_visits else "",
            selection.dial.name == "gamma",
        )
        picture.labels["hint"] = _("Differs from the route before")
        by_value = {route.value: panel for route, panel in zip(routes, panels, strict=True)}
        if not all(job.result for job in boards):
            picture.status = "preview" if any(job.result for job in boards) else "placeholder"
        elif (second := by_value.get(selection.second_value)) is not None:  # type: ignore[arg-type]
            second.marked = (second.action_masks != by_value[selection.value].action_masks).any(
                axis=2
            )[0]
            picture.labels["marked"] = _("Action differs from the selected board's")
        return picture

    return Deferred(
        f"{[job.version for job in boards]} {hash(str([routes, cards]))}", build_picture
    )


def _build_panel(
    state: SessionState, selection: Selection, route: ShownRoute, board: DialBoard | None
) -> PanelData:
    title = _("Optimal route") if route.band_index is None else name_route(route.band_index)
    panel, shows_visits = create_empty_panel(state.world, title), state.settings.traffic
    message = N_("Visits at {setting}") if shows_visits else N_("Values at {setting}")
    panel.captions = [_(message, setting=selection.describe_value(route.value))]
    if board:
        panel.values, panel.action_masks = board.values[None], board.action_mask[None]
        panel.terminal_text = "probability" if shows_visits else None
        band_route = (
            board.route if route.band_index is None else selection.bands[route.band_index].route
        )
        is_optimal = band_route.is_allowed_by(state.world.mdp, board.action_mask)
        panel.routes = [band_route if is_optimal else board.route]  # of tied routes, the band's
        if (
            is_optimal
            and route.band_index
            and (variant := selection.find_variant(route.band_index))
        ):
            panel.hints = np.zeros_like(board.action_mask)
            for step in variant[1]:
                panel.hints[band_route.states[step], band_route.actions[step]] = True
    return panel


def _build_card(selection: Selection, route: ShownRoute) -> PanelCard:
    is_selected = route.value == selection.value
    event = {"kind": "set_value", "name": selection.parameter.name, "value": route.value}
    return PanelCard(
        colorIndex=route.band_index or 0,
        subtitle="" if route.band_index is None else _describe_range(selection, route.band_index),
        isSelected=is_selected,
        event=None if is_selected else event,
    )


def _describe_range(selection: Selection, index: int) -> str:
    band, bands, dial = selection.bands[index], selection.bands, selection.dial
    is_first, is_last = band.low == dial.low, band.high == dial.high
    message = {
        (True, True): "",
        (True, False): N_("{symbol} below {high}"),
        (False, True): N_("{symbol} above {low}"),
        (False, False): N_("{symbol} from {low} to {high}"),
    }[is_first, is_last]
    low, high = (format_bound(value, bands) for value in (band.low, band.high))
    return _(message, symbol=selection.symbol * (dial.name == "gamma"), low=low, high=high).strip()
