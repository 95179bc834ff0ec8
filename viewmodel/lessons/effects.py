"""Which settings have an effect on a slide. Formats 2 and 3 refuse the others."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...engine.validation import format_value
from ..messages import _
from ..state.links import check_stages
from ..state.settings import SETTINGS
from .averages import AVERAGES
from .lesson import PAGES_BY_SHOW, Slide


def list_reachable_settings(slide: Slide) -> set[str]:
    """Those that have an effect on a board that does not set them itself."""
    return {
        name
        for index, board in enumerate(slide.boards)
        for name in _list_effective_settings(slide, index, {}) - board.changes.keys()
    }


def check_effects(slide: Slide, own_keys: Mapping[str, Any]) -> None:
    """`own_keys` are those that the slide does not inherit from its file."""
    effective = [_list_effective_settings(slide, index, {}) for index in range(len(slide.boards))]
    for board, names in zip(slide.boards, effective, strict=True):
        check_names(board.changes, names)
    check_names([*own_keys.get("settings", ()), *slide.controls], list_reachable_settings(slide))
    if slide.curves and not any("runs" in names for names in effective):
        raise ValueError(_("The key curves needs a board that learns."))
    for name in (*slide.list_quoted_figures(), *own_keys.get("figures", ())):
        metric, index, changes = slide.get_figure(name)
        index = min(index, len(slide.boards) - 1)  # of a figure that no text quotes
        names = _list_effective_settings(slide, index, changes) - {"view", "cell", "frame"}
        check_names(changes, names | ({"cell", "frame"} if metric == "cell_value" else set()))
        if metric in AVERAGES and "runs" not in names:
            raise ValueError(_("The figure {name} needs a board that learns.", name=name))


def check_names(names: Iterable[str], effective: set[str]) -> None:
    if unused := [name for name in names if name not in effective]:
        name = format_value(unused[0])
        raise ValueError(_("The setting {name} would have no effect here.", name=name))


def _list_effective_settings(slide: Slide, index: int, changes: Mapping[str, Any]) -> set[str]:
    """As the slide opens, or at any other choice of one of its menus and switches."""
    if slide.graph:
        return {"gamma", "frame"}
    positions: list[dict[str, Any]] = [{}]
    for control in (SETTINGS[name] for name in slide.controls if name != "view"):
        options = control.choices or ((False, True) if isinstance(control.default, bool) else ())
        positions += [{control.name: option} for option in options]

    names = {"gamma", "method", "scale", "shift", "frame"}
    for controls in positions:
        world, settings = slide.set_up_board(index, controls, changes)
        check_stages(world, settings)
        algorithm = settings.algorithm
        conditions = {
            "size": slide.boards[index].world is None,
            "tuned": algorithm.tuned,
            "view": settings.view in slide.list_views(index, algorithm.views),
            "cell": not index and (slide.detail == "backup" or settings.view == "successor"),
        }
        names |= set(settings.list_run_settings())
        names |= {name for name, holds in conditions.items() if holds}
    if slide.show in PAGES_BY_SHOW:  # a page reads settings that no single run has
        names |= {*SETTINGS, "left", "right", "contenders"} - {"runs"}
    return names
