"""The controls that several pages share."""

from collections.abc import Iterable
from dataclasses import replace

from ..engine.worlds.presets import load_preset_groups, load_presets
from ..engine.worlds.world import World
from ..viewmodel.formatting import format_number, format_signed
from ..viewmodel.messages import N_, _, translate_text
from ..viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_input,
    build_options,
    build_slider,
    build_text,
)
from ..viewmodel.payload.run_picture import describe_world
from ..viewmodel.payload.types import Block, Control, Event
from ..viewmodel.registry import ALGORITHMS, Algorithm, Parameter
from ..viewmodel.results.dial import DialSetup, create_bands_task
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.state.settings import SETTINGS, Settings

_DRAWERS = {"edit": (N_("Edit"), "edit"), "export": (N_("Export"), "download")}


def build_drawer_button(state: SessionState, drawer: str, label: str, icon: str = "") -> Control:
    event = {"kind": "toggle_drawer", "drawer": drawer}
    is_open = drawer in (state.drawer, state.drawer.partition("-")[0])
    return build_button(f"open-{drawer}", label, event, icon=icon, value=is_open)


def build_world_bar(state: SessionState, extra: Iterable[Block] = ()) -> Block:
    """The choice of world, its drawers, and what a viewer must know of its rules."""
    presets, world = load_presets(), state.world
    selected = next((key for key, preset in presets.items() if preset == world), "")
    options = [
        option
        for source, keys in load_preset_groups().items()
        for option in build_options(
            {key: describe_world(presets[key]) for key in keys}, translate_text(source)
        )
    ]
    if not selected:
        name, is_edited = describe_world(world), any(p.name == world.name for p in presets.values())
        options[:0] = build_options({"": _("{name}, edited", name=name) if is_edited else name})
    menu = build_control(
        "select",
        "world",
        _("World"),
        {"kind": "open_preset"},
        value=selected,
        options=options,
        style="unlabelled grow",
    )
    drawers = [
        build_drawer_button(state, drawer, translate_text(label), icon)
        for drawer, (label, icon) in _DRAWERS.items()
    ]
    rules = build_text(describe_rules(world), "rules")
    return build_group("world", "row", [menu, *drawers, *(extra or [rules])])


def describe_rules(world: World) -> str:
    return _(
        "slip {slip} · step reward {reward}",
        slip=format_number(sum(world.slip_probabilities)),
        reward=format_signed(world.step),
    )


def build_about(world: World) -> list[Block]:
    """An edit can make a preset's description false."""
    text = translate_text(world.about)
    preset = next((p for p in load_presets().values() if p.about == world.about), None)
    if not (text and preset):
        return [build_text(text, "quiet")] if text else []
    original = _("Originally: {description}", description=text)
    if preset != replace(world, gamma=preset.gamma):
        return [build_text(original, "quiet")]
    # The longer text's height is reserved, so that the first stroke does not move the board.
    texts = [build_text(text, "quiet"), build_text(original, "quiet spacer")]
    return [build_group("about", "stack", texts)]


def build_method_menu(
    method: str, event: Event, algorithms: Iterable[Algorithm] = ALGORITHMS.values()
) -> Control:
    menu = build_input(SETTINGS["method"], method, event, "inline grow")
    menu["options"] = [
        {"value": one.key, "label": translate_text(one.label), "group": translate_text(one.family)}
        for one in algorithms
    ]
    return menu


def build_gamma_slider(state: SessionState) -> Control:
    """With a mark wherever the route switches, once the search has found it."""
    slider = build_slider(SETTINGS["gamma"], state.settings.gamma)
    if state.world.mdp.start.any():
        task = create_bands_task(DialSetup(state.world, "gamma"), is_background=True)
        if progress := state.jobs.request_job(task).result:
            slider["ticks"] = [band.low for band in progress.items[1:]]
    return slider


def get_primary_parameter(settings: Settings) -> Parameter | None:
    used = settings.list_parameters()
    return next((one for one in settings.algorithm.primary if one in used), None)


def build_parameter_inputs(
    world: World, settings: Settings, event: Event | None = None, hidden: Iterable[str] = ()
) -> Block:
    """Only the parameters that have an effect on this method."""
    inputs = []
    for parameter in settings.list_parameters():
        value = settings[parameter.name]
        if parameter.automatic and not value:
            value = parameter.automatic(world.mdp)
        if parameter.name not in hidden:
            inputs.append(build_input(parameter, value, event))
    inputs.sort(key=lambda control: ("select", "number", "toggle").index(control["kind"]))
    return build_group("parameters", "pairs", inputs)
