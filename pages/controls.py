"""The controls that several pages share."""

from collections.abc import Callable, Iterable

from ..engine.worlds.presets import load_preset_groups, load_presets
from ..engine.worlds.world import World
from ..viewmodel.messages import _, ngettext, translate_text
from ..viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_icon_button,
    build_input,
    build_options,
    build_segments,
    build_slider,
)
from ..viewmodel.payload.run_picture import describe_world, translate_world_name
from ..viewmodel.payload.types import Block, Control, Event, Option
from ..viewmodel.registry import ALGORITHMS, Algorithm
from ..viewmodel.results.dial import create_slider_task
from ..viewmodel.state import world_library
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.state.settings import SETTINGS, VIEWS, Settings


def build_drawer_button(state: SessionState, drawer: str, label: str, style: str = "") -> Control:
    event = {"kind": "toggle_drawer", "drawer": drawer}
    is_open = drawer in (state.drawer, state.drawer.partition("-")[0])
    return build_button(f"open-{drawer}", label, event, style=style, value=is_open)


def build_disclosure(
    state: SessionState, name: str, label: str, build_blocks: Callable[[], Iterable[Block]]
) -> list[Block]:
    """A button, and the blocks that it reveals. They are built only while they are shown."""
    is_open, event = name in state.expanded, {"kind": "toggle_section", "name": name}
    button = build_button(f"more-{name}", label, event, value=is_open, style="plain")
    return [button, *(build_blocks() if is_open else ())]


def build_undo_buttons(state: SessionState) -> list[Block]:
    return [
        build_icon_button("undo", _("Undo"), {"kind": "undo_edit"}, not state.history.past),
        build_icon_button("redo", _("Redo"), {"kind": "redo_edit"}, not state.history.future),
    ]


def build_world_bar(state: SessionState) -> Block:
    """The choice of world, and the button that edits it."""
    worlds, options = _list_worlds(state)
    own_keys = (key for key, world in worlds.items() if world == state.world)
    selected = world_library.find_preset_key(state.world) or next(own_keys, "")
    if not selected:
        options[:0] = build_options({"": _name_edited_world(state.world.name)})
    menu = build_control(
        "select",
        "world",
        _("World"),
        {"kind": "open_world"},
        value=selected,
        options=options,
        style="unlabelled strong fitted",
        help=describe_about(state.world),
    )
    return build_group(
        "world", "", [menu, build_drawer_button(state, "edit", _("Edit world"), "plain")]
    )


def _list_worlds(state: SessionState) -> tuple[dict[str, World], list[Option]]:
    """The worlds that have a key of their own, and the menu's options."""
    worlds, labels = dict(load_presets()), {}
    for key, path in world_library.list_course_paths().items():
        try:
            worlds[key] = world_library.load_course_world(path)
            labels[key] = worlds[key].name
        except ValueError:  # choosing it shows the cause
            labels[key] = path.name
    recent = {
        f"{world_library.RECENT_PREFIX}{index}": f"{index + 1}. {_name_edited_world(name)}"
        for index, (name, _text) in enumerate(world_library.list_recent_worlds(state.storage))
    }
    options = build_options(recent, _("Your recent worlds")) + build_options(
        labels, _("This course")
    )
    for source, keys in load_preset_groups().items():
        options += build_options(
            {key: describe_world(worlds[key]) for key in keys}, translate_text(source)
        )
    return worlds, options


def _name_edited_world(name: str) -> str:
    is_edited = any(preset.name == name for preset in load_presets().values())
    return (
        _("{name}, edited", name=translate_text(name)) if is_edited else translate_world_name(name)
    )


def describe_about(world: World) -> str:
    """An edit can make a preset's description false."""
    if key := world_library.find_preset_key(world):
        return translate_text(load_presets()[key].about)
    text = translate_text(world.about)
    is_edited = any(preset.name == world.name for preset in load_presets().values())
    return _("Before your edits: {description}", description=text) if text and is_edited else text


def build_method_menu(
    method: str, event: Event, algorithms: Iterable[Algorithm] = ALGORITHMS.values()
) -> Control:
    menu = build_input(SETTINGS["method"], method, event, "unlabelled strong grow")
    menu["options"] = [
        {"value": one.key, "label": translate_text(one.label), "group": translate_text(one.family)}
        for one in algorithms
    ]
    return menu


def build_table_switch(view: str) -> Block:
    labels = {name: translate_text(VIEWS[name]) for name in ("values", "q")}
    return build_segments("view", _("Show"), {"kind": "set_value", "name": "view"}, view, labels)


def build_gamma_slider(state: SessionState) -> Control:
    """With a colour for each route, once the search has found that there are several."""
    slider = build_slider(SETTINGS["gamma"], state.settings.gamma)
    if state.world.mdp.start.any():
        task = create_slider_task(state.world, state.settings.gamma)
        search = state.jobs.request_job(task).result
        if search and len(bands := search.items) > 1:
            slider["bands"] = [(band.low, band.high, index) for index, band in enumerate(bands)]
            slider["help"] = _("Each colour is a range of γ in which one route is optimal.")
            slider["note"] = (
                ngettext("{count} optimal route", "{count} optimal routes", len(bands))
                if search.is_finished and search.is_complete
                else _("{count} or more routes", count=len(bands))
            )
    return slider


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


def build_reset_buttons(textbook_label: str, recommended_label: str) -> Block:
    buttons = (
        build_button(
            f"reset-{tuned}", label, {"kind": "reset_parameters", "tuned": tuned}, style="small"
        )
        for tuned, label in ((False, textbook_label), (True, recommended_label))
    )
    return build_group("reset", "row", buttons)
