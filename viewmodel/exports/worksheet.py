"""Exercises as a printable HTML document, with one page for each version."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...engine.analysis.exercises import Exercise, create_exercise
from ...engine.analysis.exercises.sweeps import (
    ActionEntry,
    PolicyExercise,
    SweepExercise,
    TableExercise,
)
from ...engine.drawing.board import Board
from ...engine.drawing.document import draw_document
from ...engine.drawing.scale import Scale
from ...engine.drawing.svg import escape_text
from ...engine.worlds.world import World
from ..exercises import wording
from ..exercises.notation import format_cells
from ..exercises.options import DEFAULT_OPTIONS, ROUTE_TIE, TITLES
from ..exercises.route_tie import RouteTie, create_route_tie, list_tie_working
from ..exercises.rules import list_rules, list_world_rules
from ..messages import _, current_language, translate_text
from ..payload.run_picture import describe_world
from ..state.session_state import SessionState
from .boards import count_columns

_MAX_SIDE = 16  # a larger board's numbers are too small to read on paper
_CELL_WIDTH, _MIN_FIGURE_WIDTH = 1.2, 10  # in cm; they leave room for the rest of the page
_STYLE = """
body { max-width: 18cm; margin: 0 auto; font: 11pt/1.4 system-ui, sans-serif; color: #000 }
section { break-after: page; padding-top: 1em }
section:last-child { break-after: auto }
h1 { font-size: 1.5em; margin: 0 }
h2 { font-size: 1.1em; break-after: avoid }
svg { display: block; width: 100%; height: auto; max-height: 15cm; break-inside: avoid }
table { border-collapse: collapse; margin: 1em auto; break-inside: avoid; text-align: center }
th, td { border: 1px solid #777; padding: .4em .6em }
th { white-space: nowrap }
td:empty { width: 7em; height: 2em }
@media screen { body { padding: 0 1cm; background: #fff } }
.name { margin: 2em 0 1.5em }
.formula { text-align: center; font-size: 1.15em }
.working { white-space: pre-wrap; font-size: .9em; break-inside: avoid }
"""


def create_exercises(state: SessionState) -> Iterator[Exercise]:
    """A single sheet has the real run's values, unless its default is trivial. Several vary."""
    options: dict[str, Any] = DEFAULT_OPTIONS | state.worksheet

    arguments = state.world, state.settings.gamma, options["kind"], options["sweep"]
    seeds = range(1, options["versions"] + 1)
    if len(seeds) == 1:
        real = create_exercise(*arguments)
        if not (_has_one_answer(real) and "sweep" not in state.worksheet):
            return iter([real])
    return (create_exercise(*arguments, seed) for seed in seeds)


def _has_one_answer(exercise: Exercise) -> bool:
    """As in the first sweeps of a world in which every step has the same reward."""
    if not isinstance(exercise, SweepExercise):
        return False
    answers = [round(entry.expected, exercise.decimals) for entry in exercise.entries]
    return len(answers) > len(set(answers)) == 1


def write_worksheets(state: SessionState, has_answers: bool, max_pages: int | None = None) -> str:
    options: dict[str, Any] = DEFAULT_OPTIONS | state.worksheet
    title = _("Answer key") if has_answers else _("Worksheet")
    if max(state.world.shape) > _MAX_SIDE:
        raise ValueError(_("A worksheet holds at most {limit} rows and columns.", limit=_MAX_SIDE))
    if options["kind"] == ROUTE_TIE:
        seeds = range(1, options["versions"] + 1) if options["versions"] > 1 else [0]
        ties = (create_route_tie(state.world, seed) for seed in seeds)
        sheets = (_generate_tie_parts(tie, title, has_answers) for tie in ties)
    else:
        sheets = (_generate_parts(one, title, has_answers) for one in create_exercises(state))
    pages = (f"<section>{'\n'.join(parts)}</section>" for parts in islice(sheets, max_pages))
    return (
        f'<!doctype html>\n<html lang="{current_language.get()}"><meta charset="utf-8">\n'
        f"{_build_tag('title', title)}<style>{_STYLE}</style>\n{'\n'.join(pages)}\n</html>\n"
    )


def _generate_heading(
    kind: str, world: World, seed: int, title: str, has_answers: bool
) -> Iterator[str]:
    version = [_("Version {number}", number=seed)] if seed else []
    yield _build_tag("h1", translate_text(TITLES[kind]))
    yield _build_tag("div", " · ".join([title, describe_world(world), *version]))
    if not has_answers:
        yield _build_tag("p", _("Name: {blank}", blank="_" * 40), "name")


def _generate_tie_parts(tie: RouteTie, title: str, has_answers: bool) -> Iterator[str]:
    yield from _generate_heading(ROUTE_TIE, tie.world, tie.seed, title, has_answers)
    yield _build_tag(
        "p", " ".join([_("A cell is written as (row, column)."), *list_world_rules(tie.world)])
    )
    yield _build_tag("p", "G = R₁ + γ R₂ + γ² R₃ + …", "formula")
    task = _(
        "Write each route's return as a function of γ. Then find the γ between 0 and 1 at which "
        "they are equal, to 2 decimals. A route that returns to a cell repeats its loop for ever."
    )
    yield _build_tag("p", task)
    boards = [
        Board(
            tie.world.layout, None, titles=[name], route=route.states, route_actions=route.actions
        )
        for name, route in zip((_("Route A"), _("Route B")), tie.routes, strict=True)
    ]
    yield draw_document(boards, Scale(), "", {}, count_columns(boards), current_language.get())
    if has_answers:
        yield _build_tag("h2", _("Working"))
        yield from (_build_tag("p", line) for line in list_tie_working(tie))
    else:
        yield _build_table([_("Route A"), _("Route B"), "γ"], [["", "", ""]])


def _generate_parts(exercise: Exercise, title: str, has_answers: bool) -> Iterator[str]:
    kind = wording.KINDS[exercise.kind]
    yield from _generate_heading(exercise.kind, exercise.world, exercise.seed, title, has_answers)
    yield _build_tag("p", " ".join(list_rules(exercise)))
    yield _build_tag("p", kind.formula, "formula")
    yield _build_tag("p", wording.describe_task(exercise))
    yield _draw_boards(exercise, has_answers)
    if given_q := wording.list_given_q(exercise):
        yield _build_table(given_q[0], given_q[1:])
    if not isinstance(exercise, TableExercise):
        yield _build_episode_table(exercise, has_answers)
    elif not _has_answer_board(exercise):
        cells = [format_cells(exercise.world, entry.state) for entry in exercise.entries]
        answers = [wording.format_answer(exercise, e) * has_answers for e in exercise.entries]
        yield _build_table(["s", *cells], [[_get_answer_title(exercise), *answers]])
    if has_answers:
        yield _build_tag("h2", _("Working"))
        for entry in exercise.entries:
            heading = [format_cells(exercise.world, entry.state)] * isinstance(
                exercise, TableExercise
            )
            yield _build_tag(
                "p", "\n".join(heading + wording.list_working(exercise, entry)), "working"
            )


def _draw_boards(exercise: Exercise, has_answers: bool) -> str:
    world, layout = exercise.world, exercise.world.layout
    title, given = wording.get_given_values(exercise)
    boards = [Board(layout, given, titles=[] if given is None else [title])]
    if layout.has_terminal_values and given is not None:
        boards[0].terminal_text = "both"
    if isinstance(exercise, SweepExercise | PolicyExercise) and _has_answer_board(exercise):
        values = np.full(world.mdp.states, np.nan)
        action_mask = np.zeros((world.mdp.states, world.mdp.actions), bool)
        is_asked = np.isin(np.arange(world.mdp.states), [e.state for e in exercise.entries])
        for entry in exercise.entries if has_answers else ():
            if isinstance(entry, ActionEntry):
                action_mask[entry.state, list(entry.actions)] = True
            else:
                values[entry.state] = exercise.round_values(entry.expected)
        answer_box_mask = None if has_answers else is_asked
        titles = [_get_answer_title(exercise)]
        boards.append(Board(layout, values, action_mask, titles, answer_box_mask=answer_box_mask))
    scale = Scale(decimals=exercise.decimals)
    markup = draw_document(boards, scale, "", {}, len(boards), current_language.get())
    width = max(_CELL_WIDTH * len(boards) * (world.shape[1] + 1), _MIN_FIGURE_WIDTH)
    return f'<div style="max-width: {width:.1f}cm; margin: auto">{markup}</div>'


def _has_answer_board(exercise: Exercise) -> bool:
    """Two large boards do not fit side by side, so their answers go in a table."""
    return 2 * exercise.world.shape[1] <= _MAX_SIDE


def _get_answer_title(exercise: Exercise) -> str:
    return _("Greedy actions") if exercise.kind == "policy" else _("New values V′")


def _build_episode_table(exercise: Exercise, has_answers: bool) -> str:
    header, *steps = wording.list_steps(exercise)
    answers = (wording.format_answer(exercise, entry) * has_answers for entry in exercise.entries)
    quantity = "V(s)" if exercise.kind == "td" else "Q(s, a)"
    title = "Gₜ" if exercise.kind == "return" else _("New {quantity}", quantity=quantity)
    return _build_table([*header, title], ([*s, a] for s, a in zip(steps, answers, strict=True)))


def _build_table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [("th", header), *(("td", row) for row in rows)]
    markup = (f"<tr>{''.join(_build_tag(tag, cell) for cell in row)}</tr>" for tag, row in lines)
    return f"<table>{''.join(markup)}</table>"


def _build_tag(name: str, text: str, style: str = "") -> str:
    return f"<{name}{f' class="{style}"' * bool(style)}>{escape_text(text)}</{name}>"
