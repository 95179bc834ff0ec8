"""A slide's exercise: the given numbers, a box for each answer, the marks and the working."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np

from ...engine.analysis.exercises import Exercise, create_exercise
from ...engine.analysis.exercises.episodes import EpisodeExercise, UpdateExercise
from ...engine.analysis.exercises.sweeps import ActionEntry, SweepExercise, TableExercise
from ...engine.model.mdp import Outcome
from ...viewmodel.exercises import wording
from ...viewmodel.exercises.notation import format_actions, format_given
from ...viewmodel.exercises.rules import list_rules
from ...viewmodel.formatting import format_subscript, parse_number
from ...viewmodel.lessons.lesson import Slide
from ...viewmodel.messages import _, ngettext, translate_error
from ...viewmodel.payload.arrows import build_arrow
from ...viewmodel.payload.blocks import build_button, build_group, build_table, build_text
from ...viewmodel.payload.picture import PictureData, create_empty_panel
from ...viewmodel.payload.types import Annotations, Answer, Block
from ...viewmodel.state.session_state import Attempt, SessionState
from ..content import Deferred, PageContent
from .contents import defer_map

_MAX_SIDE = 8  # of a map whose cells can hold a box on a phone
_create_cached = lru_cache(16)(create_exercise)


def build_exercise_page(state: SessionState, slide: Slide) -> tuple[PageContent, list[Answer]]:
    """The page, and the boxes that stand in the cells of its last board."""
    (world, settings), attempt = slide.set_up_board(0, state.lesson.changes), state.lesson.attempt
    options = {**slide.exercise, "seed": slide.exercise.get("seed", 0) + attempt.variant}
    try:
        exercise = _create_cached(world, settings.gamma, **options)
    except ValueError as error:
        return PageContent(
            defer_map(world), results=[build_text(translate_error(error), "error")]
        ), []
    is_on_board = isinstance(exercise, TableExercise) and max(world.shape) <= _MAX_SIDE
    version = f"exercise {hash(world)} {settings.gamma} {options}"
    page = PageContent(Deferred(version, lambda: _build_picture(exercise, version, is_on_board)))
    formula = [] if "$$" in slide.text else [build_text(wording.KINDS[exercise.kind].formula, "")]
    page.controls = [*formula, build_text(wording.describe_task(exercise), "task")]
    steps = wording.list_steps(exercise)  # a′ is the variable of Q-learning's maximum on a slide
    steps = [row[:-1] for row in steps] if exercise.kind == "q_learning" else steps
    tables = wording.list_given_q(exercise), steps
    blocks = [build_table(rows[0][0], rows[0], rows[1:]) for rows in tables if rows]
    page.footer = [
        build_group("given", "given row", blocks),
        build_text(" ".join(list_rules(exercise)), "rules"),
    ]
    boxes = [_build_box(exercise, attempt, index) for index in range(len(exercise.entries))]
    page.results = [
        build_group("answers", "answers", () if is_on_board else boxes),
        *_build_feedback(exercise, attempt),
        _build_buttons(exercise, attempt),
        *_build_working(exercise, attempt),
    ]
    return page, boxes if is_on_board else []


def _build_picture(exercise: Exercise, version: str, is_on_board: bool) -> PictureData:
    title, values = wording.get_given_values(exercise)
    world, given = exercise.world, create_empty_panel(exercise.world, title)
    picture = PictureData([given], version, description="", has_rules=False)
    picture.decimals, picture.labels = (
        exercise.decimals,
        {
            "unknown": _("Not needed")
            if isinstance(exercise, EpisodeExercise)
            else _("No value yet")
        },
    )
    if values is not None:
        given.values = values[None]
    if isinstance(exercise, UpdateExercise) and values is None:
        given.values, given.q = exercise.given.max(axis=1)[None], exercise.given[None]
        picture.quantity = "q"
    if isinstance(exercise, EpisodeExercise):
        given.annotations = _draw_episode(exercise)
    if not is_on_board:
        picture.description = given.title * (values is not None)
        return picture
    asked = create_empty_panel(world, _("Greedy actions: your turn"))
    if isinstance(exercise, SweepExercise):
        asked.title, asked.values = _("New values V′: your turn"), exercise.new_values[None].copy()
        asked.values[0, [entry.state for entry in exercise.entries]] = np.nan
    picture.panels.append(asked)
    return picture


def _draw_episode(exercise: EpisodeExercise) -> Annotations:
    """An arrow for each row of the table."""
    arrows = []
    for t, step in enumerate(exercise.episode):
        outcome = Outcome(0.5, step.next_state, step.reward, step.terminated)
        label = f"t = {t}"
        if exercise.kind == "return":
            label = f"{format_subscript('R', t + 1)} = {format_given(step.reward)}"
        arrows.append(build_arrow(exercise.world, step.state, step.action, outcome, label))
    return Annotations(arrows=arrows, labels=[], outlinedStates=[], outlinedActions=[])


def _mark_answer(exercise: Exercise, entry: wording.Entry, text: str) -> str:
    """Why `text` is not right, or "" if it is."""
    answer: float | str | Collection[int]
    try:
        actions = [a for a in range(exercise.world.mdp.actions) if str(a) in text]
        answer = actions if isinstance(entry, ActionEntry) else parse_number(text)
    except ValueError as error:
        return translate_error(error)
    if isinstance(answer, str) or not np.isfinite(answer).all():
        return _("Type a number, such as 0.25 or 1/4.")
    return wording.describe_answer(exercise, entry, answer)


def _list_checked(attempt: Attempt) -> dict[int, str]:
    """The answers that have not been changed since the latest Check."""
    checked = (attempt.checked_answers or {}).items()
    return {i: text for i, text in checked if text.strip() and attempt.answers.get(i) == text}


def _build_box(exercise: Exercise, attempt: Attempt, index: int) -> Answer:
    entry, world, text = exercise.entries[index], exercise.world, attempt.answers.get(index, "")
    is_checked, is_revealed = index in _list_checked(attempt), attempt.worked_entry is not None
    mark = ("wrong" if _mark_answer(exercise, entry, text) else "right") if is_checked else ""
    if is_revealed and mark != "right":
        digits = "".join(map(str, entry.actions)) if isinstance(entry, ActionEntry) else ""
        text, mark = digits or wording.format_answer(exercise, entry), "revealed"
    signs = [format_actions(world, [action]) for action in range(world.mdp.actions)]
    return Answer(
        kind="answer",
        key=f"answer-{index}",
        label=wording.format_label(exercise, entry),
        event={"kind": "set_answer", "index": index},
        value=text,
        mark=mark,
        state=entry.state,
        arrows=list(zip(signs, world.action_directions, strict=True))
        if isinstance(entry, ActionEntry)
        else [],
    )


def _build_feedback(exercise: Exercise, attempt: Attempt) -> list[Block]:
    if attempt.checked_answers is None or attempt.worked_entry is not None:
        return []
    checked, count = _list_checked(attempt), len(exercise.entries)
    marks = [
        (wording.format_label(exercise, entry), _mark_answer(exercise, entry, checked[index]))
        for index, entry in enumerate(wording.list_entries(exercise))
        if index in checked
    ]
    blocks: list[Block] = [
        build_text(_("✗ {entry} is not right yet. {cause}", entry=label, cause=cause), "error")
        for label, cause in marks
        if cause
    ]
    if (right_count := len(marks) - len(blocks)) == count:
        return [build_text(_("✓ Every answer is right."), "answer right")]
    summary = ngettext(
        "{count} of {total} answers is right.",
        "{count} of {total} answers are right.",
        right_count,
        total=count,
    )
    return [*blocks[:2], build_text(summary)]


def _build_buttons(exercise: Exercise, attempt: Attempt) -> Block:
    checked, is_shown = _list_checked(attempt), attempt.worked_entry is not None
    unsolved = (
        index
        for index, entry in enumerate(wording.list_entries(exercise))
        if index not in checked or _mark_answer(exercise, entry, checked[index])
    )
    event = {"kind": "show_working", "value": None if is_shown else next(unsolved, 0)}
    label = _("Hide the working") if is_shown else _("Show the working")
    buttons = [
        build_button("check", _("Check"), {"kind": "check_answers"}, style="primary"),
        build_button("working", label, event, style="plain"),
        build_button("another", _("Another one"), {"kind": "vary_exercise"}, style="plain"),
    ]
    return build_group("exercise-buttons", "row exercise-buttons", buttons)


def _build_working(exercise: Exercise, attempt: Attempt) -> list[Block]:
    if (shown := attempt.worked_entry) is None or shown not in range(len(exercise.entries)):
        return []
    tabs = [
        build_button(
            f"working-{index}",
            wording.format_label(exercise, entry),
            {"kind": "show_working", "value": index},
            value=index == shown,
            style="small plain",
        )
        for index, entry in enumerate(wording.list_entries(exercise))
    ]
    lines = [
        build_text(line, "") for line in wording.list_working(exercise, exercise.entries[shown])
    ]
    return [
        build_group("entries", "row tight", tabs),
        build_group("working", "working column", lines),
    ]
