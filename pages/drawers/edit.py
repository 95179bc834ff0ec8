"""The world's rules, its size, and its text."""

from collections.abc import Iterable

from ...engine.worlds.world import World
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_input,
    build_text,
)
from ...viewmodel.payload.types import Block
from ...viewmodel.registry import Parameter
from ...viewmodel.state import rules
from ...viewmodel.state.session_state import SessionState
from .legend_form import build_legend_form

EDIT_TABS = {"": N_("Rewards"), "motion": N_("Motion"), "size": N_("Size"), "text": N_("File")}


def build_edit_drawer(state: SessionState, tab: str) -> list[Block]:
    if state.map_import:
        return build_legend_form(state.map_import)
    buttons = [
        build_button(
            f"tab-{key}",
            translate_text(label),
            {"kind": "open_drawer", "drawer": f"edit-{key}"},
            value=key == tab,
            style="small",
        )
        for key, label in EDIT_TABS.items()
    ]
    builders = {
        "": _build_rewards,
        "motion": _build_motion,
        "size": _build_size,
        "text": _build_file,
    }
    return [build_group("tabs", "row tight", buttons), *builders[tab](state)]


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
        build_control("field", "wind", _("Wind: cells up, for each column"), event, value=wind),
        build_text(_("Uneven slip"), "heading"),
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
    return [build_group("size", "pairs", inputs), button]


def _build_file(state: SessionState) -> list[Block]:
    return [
        build_control(
            "textarea",
            "world-text",
            _("Edit any key, or paste a map"),
            {"kind": "import_text"},
            value=state.saved_world.dumps(),
            submitLabel=_("Use this text"),
        ),
        build_control(
            "file", "world-file", _("Open a world file or a map"), {"kind": "import_file"}
        ),
    ]
