"""The Playground: paint a world, pick a method, and watch it converge."""

from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_group,
    build_segments,
    build_slider,
    build_text,
)
from ...viewmodel.payload.learner_diagnostics import describe_options
from ...viewmodel.payload.pseudocode import build_pseudocode
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import VIEWS
from .. import controls
from ..brushes import list_arrow_brushes, list_tile_brushes
from ..content import PageContent
from .homework import show_homework
from .own_run import build_own_run_page
from .run_screen import build_run_screen
from .stepping import build_step_controls

_MIN_WIDE_RATIO = 2.2  # of a world that leaves room for the chart under the board


def build_playground(state: SessionState) -> PageContent:
    if state.own_values:
        return build_own_run_page(state, state.own_values)
    world, algorithm, page = state.world, state.settings.algorithm, build_run_screen(state)
    page.toolbar = [controls.build_world_bar(state)]
    page.tools = controls.build_undo_buttons(state)
    page.options = page.options or [_build_view_switch(state)]
    page.controls = _build_controls(state)
    page.actions = _build_actions(state) if world.mdp.start.any() else []
    if not state.manual_control:
        page.brushes = list_arrow_brushes(world) if algorithm.draws_policy else list_tile_brushes()
    if page.timeline:
        page.timeline["playId"] = "" if state.settings.opened else state.play_id
        page.timeline["blocks"] = build_step_controls(state, page.run)
    is_wide = world.shape[1] >= _MIN_WIDE_RATIO * world.shape[0]
    page.show_parts(under_board=("charts", "note") if is_wide else ())
    if "pseudocode" in state.expanded and page.results is not None:
        page.results.insert(0, build_pseudocode(state.settings, page.current_lines))
    if state.drawer == "homework" and page.actions:
        show_homework(state, page)
    return page


def _build_view_switch(state: SessionState) -> Block:
    views = state.settings.algorithm.views
    labels = {name: translate_text(VIEWS[name]) for name in views}
    event, count = {"kind": "set_value", "name": "view"}, 1 + ("q" in views)
    return build_segments("view", _("Show"), event, state.settings.shown_view, labels, count)


def _build_controls(state: SessionState) -> list[Block]:
    settings = state.settings
    method_row: list[Block] = [controls.build_method_menu(settings.method, {})]
    event = {"kind": "toggle_section", "name": "pseudocode"}
    is_open = "pseudocode" in state.expanded
    method_row.append(build_button("pseudocode", _("Algorithm"), event, value=is_open))
    if settings.list_parameters():
        method_row.append(controls.build_drawer_button(state, "settings", _("Settings")))
    blocks: list[Block] = [
        build_group("method", "", method_row),
        controls.build_gamma_slider(state),
    ]
    if is_open:  # the box takes the space of the method's own sliders
        return blocks
    for parameter in settings.list_primary_parameters():
        key = "epsilon" if parameter.name == "theta" else parameter.name
        blocks.append(build_slider(parameter, settings[parameter.name], key))
    # The user's own moves explore, so only the decay of α still applies.
    values = (
        state.setup.values
        if not state.manual_control
        else {"alpha_exponent": state.setup.values.get("alpha_exponent")}
    )
    if text := describe_options(values):
        blocks.append(build_text(text, "quiet"))
    return blocks


def _build_actions(state: SessionState) -> list[Block]:
    buttons: list[Block] = []
    if state.settings.algorithm.draws_policy:
        event = {"kind": "improve_policy"}
        buttons.append(
            build_button("improve", _("Improve the policy one step"), event, style="primary")
        )
        buttons.append(build_button("clear", _("Clear the arrows"), {"kind": "clear_policy"}))
    is_manual = bool(state.manual_control)
    manual = {"kind": "toggle_manual_control", "value": not is_manual}
    return [
        *buttons,
        build_button("try", _("Run episodes"), {"kind": "try_policy"}),
        build_button("manual", _("Be the agent"), manual, value=is_manual),
        controls.build_drawer_button(state, "homework", _("Check my values")),
    ]
