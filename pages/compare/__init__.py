"""Compare: two to four methods on one world, with one timeline and one colour scale."""

from collections.abc import Sequence

from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_input,
    build_segments,
    build_slider,
    build_text,
)
from ...viewmodel.payload.types import Block
from ...viewmodel.registry import ALGORITHMS
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import (
    MAX_COMPARED_METHODS,
    SETTINGS,
    SWEPT_VALUES,
    VIEWS,
    Settings,
)
from .. import controls
from ..content import PageContent
from ..playground.stepping import build_episode_switch
from .names import describe_shared_options, name_compared_methods
from .screen import compose_screen, get_view, list_views

_SHARED_SLIDERS = ("epsilon", "alpha")


def build_compare_page(state: SessionState) -> PageContent:
    settings, compared = state.settings, state.settings.list_compared_methods()
    page, learners = compose_screen(state)
    page.toolbar = [controls.build_world_bar(state)]
    page.tools = controls.build_undo_buttons(state)
    page.controls = [_build_method_buttons(state, compared), controls.build_gamma_slider(state)]
    page.controls += _build_shared_sliders(settings, compared)
    if text := describe_shared_options(compared):
        page.controls.append(build_text(text, "quiet"))
    page.drawer = _build_method_drawer(state, compared)
    if len(views := {name: translate_text(VIEWS[name]) for name in list_views(settings)}) > 1:
        event = {"kind": "set_value", "name": "view"}
        page.options = [build_segments("view", _("Show"), event, get_view(settings), views)]
    if page.timeline and all(one.algorithm.learns for one in compared):
        last = min((run.last_step for run in learners), default=None)
        changes = {"substep": 1, "view": "q" if settings.view == "q" else "tracks"}
        page.timeline["blocks"] = build_episode_switch(
            settings.opened, last, changes=changes, end=last or 1
        )
    page.show_parts()
    return page


def _build_method_buttons(state: SessionState, compared: Sequence[Settings]) -> Block:
    buttons = [
        controls.build_drawer_button(state, f"compared-{i}", name, "small")
        for i, name in enumerate(name_compared_methods(compared))
    ]
    if len(compared) < MAX_COMPARED_METHODS:
        event = {"kind": "add_compared_method"}
        buttons.append(
            build_button("add", _("Add a method"), event, icon="plus", style="small plain")
        )
    return build_group("compared", "row", buttons)


def _build_shared_sliders(settings: Settings, compared: Sequence[Settings]) -> list[Block]:
    """A slider moves every method that uses its parameter and has no value of its own."""
    sliders: list[Block] = []
    for name in _SHARED_SLIDERS:
        for one, own in zip(compared, settings.contenders, strict=True):
            if name in one.list_run_settings() and name not in dict(own):
                sliders.append(slider := build_slider(SETTINGS[name], one[name]))
                slider["style"] = "presented"
                break
    return sliders


def _build_method_drawer(state: SessionState, compared: Sequence[Settings]) -> list[Block]:
    index = next((i for i in range(len(compared)) if state.drawer == f"compared-{i}"), None)
    if index is None:
        return []
    settings, event = compared[index], {"kind": "set_compared_value", "index": index}
    comparable = [algorithm for algorithm in ALGORITHMS.values() if algorithm.is_comparable]
    row: list[Block] = [controls.build_method_menu(settings.method, event, comparable)]
    if len(compared) > 2:
        row.append(
            build_button("remove", _("Remove"), {"kind": "remove_compared_method", "index": index})
        )
    sweeps = [
        build_button(
            f"sweep-{p.name}",
            p.symbol,
            {"kind": "sweep_parameter", "index": index, "name": p.name},
            style="small",
        )
        for p in settings.list_parameters()
        if p.name in SWEPT_VALUES
    ]
    blocks: list[Block] = [build_group("method", "", row)]
    if sweeps:
        blocks.append(build_group("sweep", "row", [build_text(_("Compare values of")), *sweeps]))
    blocks.append(controls.build_parameter_inputs(state.world, settings, event, ["exact"]))
    if settings.algorithm.learns:
        labels = _("Textbook settings for all"), _("Recommended settings for all")
        blocks.append(controls.build_reset_buttons(*labels))
        count = state.settings.compared_runs
        blocks.append(build_input(SETTINGS["compared_runs"], count, style="inline"))
    return blocks
