"""The result of checking a program: data for a page, and an English message made from it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

import numpy as np

from ...drawing.numbers import format_significant
from .setups import ProgramSetup

type Status = Literal["passed", "failed", "not_reached"]

_SIGNS = dict(
    zip(
        ((0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1), (0, 0)),
        "←↓→↑↙↘↗↖•",
        strict=True,
    )
)


class Sentence:
    """English with {named} placeholders. The app translates `template`, and fills in `fields`."""

    def __init__(self, template: str, /, **fields: object) -> None:
        self.template, self.fields = template, fields

    def __str__(self) -> str:
        return self.template.format(**self.fields)


class Check(NamedTuple):
    label: Sentence
    status: Status


class Term(NamedTuple):
    text: str  # a number, or the signs between two numbers
    is_marked: bool = False  # the other calculation has something else here


class Calculation(NamedTuple):
    terms: Sequence[Term]
    result: str

    def __str__(self) -> str:
        return " = ".join(filter(None, ["".join(term.text for term in self.terms), self.result]))


class WrongNumber(NamedTuple):
    """The first wrong entry of a table.

    Attributes:
        action: None in a table of V. In a policy, the action that is not greedy.
        actual, expected: The entry; or for a policy, that action's q and the largest q.
        context: The step, or the backup, in symbols.
        actual_calculation: It has no terms if no known mistake gives `actual`.
        episode, step: Of a learner, counted from 1.
        sweep: Of a planner: one of its recording's `sweeps`.
    """

    state: int
    action: int | None
    actual: float
    expected: float
    context: str
    actual_calculation: Calculation
    expected_calculation: Calculation
    episode: int | None = None
    step: int | None = None
    sweep: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class ProgramDiagnosis:
    """The result of `check_program` or `diagnose_updates`.

    Attributes:
        is_correct: True or False; or None if the run shows too little to decide.
        cause: The name of the mistake, or None if none was found.
        line: The line that wrote the first wrong number or failed, or None if it is unknown.
        headline, details: The sentences of `message`.
        wrong_number: The first wrong number, if there is one.
        checks: What was checked, each "passed", "failed" or "not_reached".
        setup: The run in which the mistake showed, with its `.world`; None for a user's own loop.
    """

    is_correct: bool | None
    headline: Sentence
    details: Sequence[Sentence] = ()
    cause: str | None = None
    line: int | None = None
    wrong_number: WrongNumber | None = None
    checks: Sequence[Check] = field(default=())
    setup: ProgramSetup | None = None

    @property
    def message(self) -> str:
        """The verdict in English, with the first wrong calculation beside the right one."""
        lines = [" ".join(map(str, (self.headline, *self.details)))]
        if wrong := self.wrong_number:
            lines += [
                f"  Where:        {wrong.context}",
                f"  Your program: {wrong.actual_calculation}",
                f"  Expected:     {wrong.expected_calculation}",
            ]
            if self.setup:
                rows = " / ".join(self.setup.world.rows)
                lines.append(f"  The map:      {rows}, with γ = {self.setup.gamma:g}")
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<ProgramDiagnosis: {self.message}>"


class Notation(NamedTuple):
    """How states and actions are written: as cells and arrows, or as the environment has them."""

    state_shape: tuple[int, ...]
    directions: Sequence[tuple[int, int]] = ()

    def format_state(self, state: int) -> str:
        index = tuple(map(int, np.unravel_index(state, self.state_shape)))
        return str(index if len(index) > 1 else index[0])

    def format_action(self, action: int) -> str:
        return _SIGNS[self.directions[action]] if self.directions else str(action)


def get_status(is_failed: object, is_reached: object = True) -> Status:
    return "failed" if is_failed else "passed" if is_reached else "not_reached"


def format_number(value: float, digits: int = 6) -> str:
    return format_significant(float(value) + 0.0, digits) if np.isfinite(value) else str(value)


def fill_terms(template: str, numbers: Mapping[str, float]) -> list[str]:
    """`template`, split at its {placeholders}. A negative number after a sign has parentheses."""
    terms = re.split(r"\{(\w+)\}", template)
    for index in range(1, len(terms), 2):
        number = numbers[terms[index]]
        is_operand = terms[index - 1].endswith(("+ ", "− ", "× "))
        terms[index] = ("({})" if number < 0 and is_operand else "{}").format(format_number(number))
    return [term for term in terms if term]


def compare_calculations(
    actual_terms: list[str], actual: float, expected_terms: list[str], expected: float
) -> tuple[Calculation, Calculation]:
    """The two calculations, with the terms marked in which they differ."""
    marks = [True] * len(actual_terms), [bool(actual_terms)] * len(expected_terms)
    for *starts, size in SequenceMatcher(None, actual_terms, expected_terms).get_matching_blocks():
        for side, start in zip(marks, starts, strict=True):
            side[start : start + size] = [False] * size
    digits = 6 if format_number(actual) != format_number(expected) else 12
    return (
        Calculation(
            list(map(Term, actual_terms, marks[0], strict=False)), format_number(actual, digits)
        ),
        Calculation(
            list(map(Term, expected_terms, marks[1], strict=False)), format_number(expected, digits)
        ),
    )
