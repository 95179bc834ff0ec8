"""Which settings have an effect on a slide. Formats 2 and 3 refuse the others."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any

from ...engine.validation import format_value
from ..messages import _
from ..state.settings import SETTINGS
from .averages import AVERAGES
from .lesson import GRAPH_METRICS, PAGES_BY_SHOW, Slide
from .metrics import METRICS, SETTING_METRICS

type NameSets = Iterable[set[str]]  # lazy, since the first set nearly always decides


def generate_reachable_settings(slide: Slide) -> Iterator[set[str]]:
    """Those that have an effect on a board that does not set them itself."""
    for index, board in enumerate(slide.boards):
        for names in _generate_effective_settings(slide, index, {}):
            yield names - board.changes.keys()


def find_unused_names(names: Iterable[str], effective: NameSets) -> list[str]:
    unused, name_sets = list(names), iter(effective)
    while unused and (found := next(name_sets, None)) is not None:
        unused = [name for name in unused if name not in found]
    return unused


def check_names(names: Iterable[str], effective: NameSets) -> None:
    if unused := find_unused_names(names, effective):
        name = format_value(unused[0])
        raise ValueError(_("The setting {name} would have no effect here.", name=name))


def check_effects(slide: Slide, own_keys: Mapping[str, Any]) -> None:
    """`own_keys` are those that the slide does not inherit from its file."""
    indices = range(len(slide.boards))
    for index in indices:
        check_names(slide.boards[index].changes, _generate_effective_settings(slide, index, {}))
    own_names = [*own_keys.get("settings", ()), *slide.controls]
    check_names(own_names, generate_reachable_settings(slide))
    if slide.curves and not any(_can_learn(slide, index, {}) for index in indices):
        raise ValueError(_("The key curves needs a board that learns."))
    for name in (*slide.list_quoted_metrics(), *own_keys.get("figures", ())):
        metric, index, changes = slide.get_metric_reference(name)
        index = min(index, len(slide.boards) - 1)  # of a metric that no text quotes
        name_sets = _generate_effective_settings(slide, index, changes)
        positions = {"cell", "frame"} if metric == "cell_value" else set()
        effective = (names - {"view", "cell", "frame"} for names in name_sets)
        check_names(changes, chain([positions], effective))
        if metric in AVERAGES and not _can_learn(slide, index, changes):
            raise ValueError(_("The figure {name} needs a board that learns.", name=name))


def list_available_metrics(slide: Slide) -> list[str]:
    """The names that the slide's texts can quote."""
    if slide.graph:
        return [*slide.figures, *GRAPH_METRICS]
    if not slide.has_world:
        return [*slide.figures, *SETTING_METRICS]
    averages = AVERAGES if _can_learn(slide, 0, {}) else ()
    return [*slide.figures, *SETTING_METRICS, *METRICS, *averages]


def _can_learn(slide: Slide, index: int, changes: Mapping[str, Any]) -> bool:
    return not find_unused_names(["runs"], _generate_effective_settings(slide, index, changes))


def _generate_effective_settings(
    slide: Slide, index: int, changes: Mapping[str, Any]
) -> Iterator[set[str]]:
    """As the slide opens, and then at each other choice of one of its menus and switches."""
    if slide.graph:
        yield {"gamma", "frame"}
        return
    yield {"gamma", "method", "scale", "shift", "frame"}
    if slide.show in PAGES_BY_SHOW:  # a page reads settings that no single run has
        yield {*SETTINGS, "left", "right", "contenders"} - {"runs"}
    positions: list[dict[str, Any]] = [{}]
    for control in (SETTINGS[name] for name in slide.controls if name != "view"):
        options = control.choices or ((False, True) if isinstance(control.default, bool) else ())
        positions += [{control.name: option} for option in options]
    for controls in positions:
        settings = slide.build_settings(index, controls, changes)
        conditions = {
            "size": slide.boards[index].world is None,
            "tuned": settings.algorithm.tuned,
            "view": settings.view in slide.list_views(index, settings.algorithm.views),
            "cell": not index and (slide.detail == "backup" or settings.view == "successor"),
        }
        yield {
            *settings.list_run_settings(),
            *(name for name, holds in conditions.items() if holds),
        }
