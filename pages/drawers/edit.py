"""The world's rules, its size, and its text."""

from collections.abc import Iterable

from ...engine.worlds.world import World
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_input,
    build_segments,
    build_text,
)
from ...viewmodel.payload.types import Block
from ...viewmodel.registry import Parameter
from ...viewmodel.state import rules
from ...viewmodel.state.session_state import SessionState
from ..controls import describe_about
from .legend_form import build_legend_form

EDIT_TABS = {"": N_("Rewards"), "motion": N_("Motion"), "size": N_("Map"), "text": N_("File")}


def build_edit_drawer(state: SessionState, tab: str) -> list[Block]:
    if state.map_import:
        return build_legend_form(state.map_import)
    labels = {f"edit-{key}": translate_text(label) for key, label in EDIT_TABS.items()}
    tabs = build_segments(
        "tabs", _("Edit the world"), {"kind": "open_drawer"}, f"edit-{tab}", labels
    )
    about = [build_text(text, "quiet")] if (text := describe_about(state.world)) and not tab else []
    builders = {
        "": _build_rewards,
        "motion": _build_motion,
        "size": _build_size,
        "text": _build_file,
    }
    return [tabs, *builders[tab](state), *about]


def _build_rule_inputs(key: str, world: World, parameters: Iterable[Parameter]) -> Block:
    event = {"kind": "set_rule"}
    inputs = (build_input(rule, rules.get_rule(world, rule.name), event) for rule in parameters)
    return build_group(key, "pairs", inputs)


def _build_rewards(state: SessionState) -> list[Block]:
    return [_build_rule_inputs("rewards", state.world, rules.REWARD_RULES)]


def _build_motion(state: SessionState) -> list[Block]:
    wind = rules.get_rule(state.world, "wind") or " ".join("0" * state.world.shape[1])
    event = {"kind": "set_rule", "name": "wind"}
    return [
        _build_rule_inputs("motion", state.world, rules.MOTION_RULES),
        build_control(
            "field", "wind", _("Wind of each column, in cells upwards"), event, value=wind
        ),
        build_text(_("Uneven slip"), "subheading"),
        _build_rule_inputs("slip", state.world, rules.SLIP_RULES),
    ]


def _build_size(state: SessionState) -> list[Block]:
    height, width = state.world.shape
    resize, set_option = {"kind": "resize_world"}, {"kind": "set_random_option"}
    inputs = [
        build_input(rules.ROWS, height, resize),
        build_input(rules.COLUMNS, width, resize),
        build_input(rules.RANDOM_HOLES, state.random_holes, set_option),
        build_input(rules.RANDOM_SEED, state.random_seed, set_option),
    ]
    button = build_button("random", _("Make a random map"), {"kind": "make_random_map"})
    clear = build_button("clear", _("Clear the map"), {"kind": "clear_board"})
    return [
        build_group("size", "pairs", inputs),
        build_group("map-actions", "row", [button, clear]),
    ]


def _build_file(state: SessionState) -> list[Block]:
    return [
        build_control(
            "textarea",
            "world-text",
            _("Edit the world's file, or paste a map"),
            {"kind": "import_text"},
            value=state.saved_world.dumps(),
            submitLabel=_("Use this text"),
        ),
        build_control(
            "file", "world-file", _("Open a world file or a map"), {"kind": "import_file"}
        ),
    ]
