"""A lesson's sentences with their figures filled in, and its claims checked."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...viewmodel.formatting import format_number
from ...viewmodel.lessons.averages import AVERAGES
from ...viewmodel.lessons.lesson import COMPARISONS, Lesson
from ...viewmodel.lessons.metrics import METRICS
from ...viewmodel.lessons.texts import fill_placeholders, list_placeholders
from ...viewmodel.payload.diagnostics import describe_cap
from ...viewmodel.results import create_run_task
from ...viewmodel.state.session_state import SessionState
from ..run_parts import request_learner


class Measurement(NamedTuple):
    value: float
    text: str
    stop: str  # why the value is no answer; empty if it is one


class FigureSet:
    """Measures a lesson's figures under one position of its controls. None means not yet."""

    def __init__(self, state: SessionState, lesson: Lesson, controls: Mapping[str, Any]) -> None:
        self.state, self.lesson, self.controls = state, lesson, controls

    def fill_text(self, text: str) -> str | None:
        text = self.lesson.translate_text(text)
        if (
            measured := self._measure_all(list_placeholders(text, self.lesson.is_markdown))
        ) is None:
            return None
        figures = {name: one.text for name, one in measured.items()}
        return fill_placeholders(text, self.lesson.is_markdown, figures)

    def find_stop(self, text: str) -> str:
        measured = self._measure_all(list_placeholders(text, self.lesson.is_markdown)) or {}
        return next((one.stop for one in measured.values() if one.stop), "")

    def list_false_claims(self) -> list[str]:
        claims = self.lesson.claims
        sides = [side for claim in claims for side in (claim.left, claim.right)]
        if (measured := self._measure_all(s for s in sides if isinstance(s, str))) is None:
            return []
        values = {side: measured[side].value if isinstance(side, str) else side for side in sides}
        return [
            c.text for c in claims if not COMPARISONS[c.comparison](values[c.left], values[c.right])
        ]

    def _measure_all(self, names: Iterable[str]) -> dict[str, Measurement] | None:
        measured = {name: self._measure_figure(name) for name in names}
        ready = {name: one for name, one in measured.items() if one}
        return ready if len(ready) == len(measured) else None

    def _measure_figure(self, name: str) -> Measurement | None:
        figure = self.lesson.get_figure(name)
        world, settings = self.lesson.set_up_board(figure.board, self.controls, figure.changes)
        task = create_run_task(settings.build_setup(world), len(self.lesson.boards))
        result = self.state.jobs.request_job(task).result
        if not (result and result.reason):
            return None
        if average := AVERAGES.get(figure.metric):
            if not result.record:
                return Measurement(math.nan, format_number(math.nan), "")
            records = request_learner(self.state, result, settings.runs).records
            if len(records) < settings.runs:
                return None
            value = float(average(records, result))
            return Measurement(value, format_number(value), "")
        metric = METRICS[figure.metric]
        value = float(metric.measure(result, settings))
        is_answer = not metric.depends_on_run or "cap" in figure.changes
        return Measurement(value, metric.format(value), "" if is_answer else describe_cap(result))
