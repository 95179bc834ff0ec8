"""Which settings have an effect in a lesson. Format 2 refuses the others."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...engine.validation import format_value
from ..messages import _
from ..registry import ALGORITHMS, PARAMETERS
from ..state.links import check_stages
from ..state.settings import SETTINGS
from .averages import AVERAGES
from .lesson import Lesson


def check_effects(lesson: Lesson) -> None:
    """A setting or a control of the lesson must reach a board that does not set it itself."""
    reachable: set[str] = set()
    for index, board in enumerate(lesson.boards):
        effective = _list_effective_settings(lesson, index, {})
        _check_names(board.changes, effective)
        reachable |= effective - board.changes.keys()
    _check_names([*lesson.settings, *lesson.controls], reachable)
    for name in {*lesson.figures, *lesson.list_quoted_figures()}:
        metric, index, changes = lesson.get_figure(name)
        effective = _list_effective_settings(lesson, index, changes)
        _check_names(changes, effective - {"view", "cell"})
        if metric in AVERAGES and "runs" not in effective:
            raise ValueError(_("The figure {name} needs a board that learns.", name=name))
    if lesson.curves and not any(
        "runs" in _list_effective_settings(lesson, index, {}) for index in range(len(lesson.boards))
    ):
        raise ValueError(_("The key curves needs a board that learns."))


def _check_names(names: Iterable[str], effective: set[str]) -> None:
    if unused := [name for name in names if name not in effective]:
        name = format_value(unused[0])
        raise ValueError(_("The setting {name} would have no effect here.", name=name))


def _list_effective_settings(lesson: Lesson, index: int, changes: Mapping[str, Any]) -> set[str]:
    """As the lesson opens, or at any other choice of one of its menus and switches."""
    positions: list[dict[str, Any]] = [{}]
    for control in (SETTINGS[name] for name in lesson.controls if name != "view"):
        options = control.choices or ((False, True) if isinstance(control.default, bool) else ())
        positions += [{control.name: option} for option in options]

    names = {"gamma", "method", "scale", "shift"}
    for controls in positions:
        world, settings = lesson.set_up_board(index, controls, changes)
        check_stages(world, settings)
        algorithm, values = ALGORITHMS[settings.method], settings.build_setup(world).values
        is_drawn = algorithm.draws_policy or "drawn" in values.values()
        conditions = {
            "size": lesson.boards[index].world is None,
            "runs": algorithm.learns,
            "stages": algorithm.learns,
            "tuned": algorithm.tuned,
            "policy": is_drawn,
            "mixtures": is_drawn,
            "view": settings.view in lesson.list_views(index, algorithm.views),
            "cell": not index and (lesson.detail == "backup" or settings.view == "successor"),
        }
        names |= values.keys() & PARAMETERS.keys()
        names |= {name for name, holds in conditions.items() if holds}
    return names
