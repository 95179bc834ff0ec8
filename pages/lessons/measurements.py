"""A slide's sentences with their metrics filled in, and its claims checked."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...viewmodel.formatting import format_number
from ...viewmodel.lessons.averages import AVERAGES, count_truncated_episodes, has_diverged
from ...viewmodel.lessons.examples import MAX_CELLS
from ...viewmodel.lessons.graphs import request_sweep
from ...viewmodel.lessons.lesson import COMPARISONS, Slide
from ...viewmodel.lessons.metrics import METRICS, SETTING_METRICS, SOLVING_METRICS, compute_metric
from ...viewmodel.lessons.texts import fill_placeholders, list_placeholders
from ...viewmodel.messages import _, current_language
from ...viewmodel.payload.diagnostics import Diagnostic, describe_cap
from ...viewmodel.results import create_run_task
from ...viewmodel.results.learner_run import LearnerRun
from ...viewmodel.results.planner_run import PlannerRun
from ...viewmodel.results.run_result import AnyResult
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from ...viewmodel.views.learner import LearnerView

_ESTIMATES = ("value", "cell_value", "highest", "error", "estimate", "bias", "spread", "rms_error")


class Measurement(NamedTuple):
    value: float
    text: str
    stop: str = ""  # why the value is no answer
    notes: tuple[Diagnostic, ...] = ()  # what the reader must know to read it rightly


class MeasurementSet:
    """Measures a slide's metrics under one position of its controls."""

    def __init__(
        self, state: SessionState, slide: Slide, controls: Mapping[str, Any], can_start: bool
    ) -> None:
        """No job starts without `can_start`, so that none delays the boards."""
        self.state, self.slide, self.controls, self.can_start = state, slide, controls, can_start

    def measure_text(self, text: str) -> dict[str, Measurement | None]:
        """None is a metric that is not ready yet."""
        return self._measure_all(list_placeholders(self.slide.translate_text(text)))

    def fill_text(self, text: str) -> str:
        numbers = {name: one.text if one else "…" for name, one in self.measure_text(text).items()}
        return fill_placeholders(self.slide.translate_text(text), numbers)

    def list_notes(self, *texts: str) -> list[Diagnostic]:
        measured = (one for text in texts for one in self.measure_text(text).values() if one)
        return [note for one in measured for note in one.notes]

    def list_false_claims(self) -> list[str]:
        claims = self.slide.claims
        sides = [side for claim in claims for side in (claim.left, claim.right)]
        values: dict[str | float, float] = {s: s for s in sides if not isinstance(s, str)}
        for name, one in self._measure_all(s for s in sides if isinstance(s, str)).items():
            values |= {name: one.value} if one else {}
        return [
            text
            for text, left, comparison, right in claims
            if {left, right} <= values.keys()
            and not COMPARISONS[comparison](values[left], values[right])
        ]

    def _measure_all(self, names: Iterable[str]) -> dict[str, Measurement | None]:
        return {name: self._measure_metric(name) for name in names}

    def _measure_metric(self, name: str) -> Measurement | None:
        """Fixed metrics are kept, since a drag of a control would else compute them again."""
        cache = {} if self.controls else self.state.lesson.measurements
        key = self.slide, name, current_language.get()
        if not cache.get(key):
            cache[key] = self._compute_metric(name)
        return cache.get(key)

    def _compute_metric(self, name: str) -> Measurement | None:
        reference = self.slide.get_metric_reference(name)
        world, settings = self.slide.set_up_board(reference.board, self.controls, reference.changes)
        if reference.metric in SETTING_METRICS:
            get_value, format_value = SETTING_METRICS[reference.metric]
            return Measurement(get_value(settings), format_value(get_value(settings)))
        if graph := self.slide.graph:
            if not (sweep := request_sweep(self.state.jobs, graph, settings)):
                return None
            state, values = max(settings.cell, 0), sweep[0]
            value = values.item(state) if state < len(values) else math.nan
            return Measurement(value, format_number(value))
        task = create_run_task(settings.build_setup(world), len(self.slide.boards))
        result = self.state.jobs.request_job(task).result if self.can_start else None
        if not (result and result.reason):
            return None
        if reference.metric in AVERAGES:
            return self._compute_average(reference.metric, result, settings.runs)
        metric = METRICS[reference.metric]
        if reference.metric in SOLVING_METRICS and world.cells.size > MAX_CELLS:
            solving = Task(compute_metric, (reference.metric, task, settings), task.label)
            if (value := self.state.jobs.request_job(solving).result) is None:
                return None
        else:
            value = float(metric.measure(result, settings))
        text = metric.format(value)
        record = result.record if isinstance(result, LearnerRun) else None
        if reference.metric in _ESTIMATES and record and has_diverged(record, result):
            text = _("{number} (diverged)", number=text)
        is_answer = not metric.depends_on_run or "cap" in reference.changes
        return Measurement(
            value,
            text,
            describe_cap(result) if isinstance(result, PlannerRun) and not is_answer else "",
        )

    def _compute_average(self, metric: str, result: AnyResult, count: int) -> Measurement | None:
        if not isinstance(result, LearnerRun):
            return Measurement(math.nan, format_number(math.nan))
        if len(records := LearnerView(result).request_records(self.state.jobs, count)) < count:
            return None
        if any(record.has_diverged for record in records) and metric.startswith("late_"):
            return Measurement(math.nan, _("{number} (diverged)", number="–"))
        text, notes = format_number(value := float(AVERAGES[metric](records, result))), []
        if count > 1:
            message = _(
                "The quoted averages are over {count} runs. A board shows only the first run, "
                "so its numbers differ.",
                count=count,
            )
            notes.append(Diagnostic(message, "quiet"))
        if metric in _ESTIMATES and (diverged := sum(has_diverged(r, result) for r in records)):
            message = _(
                "The estimates diverged in {count} of {total} runs: their error grew, and did not "
                "shrink. A smaller α prevents that.",
                count=diverged,
                total=count,
            )
            notes.append(Diagnostic(message))
            text = _("{number} (diverged)", number=text)
        if any(record.has_diverged for record in records):  # their curves have unequal lengths
            return Measurement(value, text, notes=tuple(notes))
        truncated, total = count_truncated_episodes(metric, records, result)
        if truncated and metric != "policy_value":  # that one is exact
            message = _(
                "The average {number} includes episodes that were cut off at the step limit: "
                "{count} of {total}.",
                number=text,
                count=f"{truncated:,}",
                total=f"{total:,}",
            )
            notes.append(Diagnostic(message))
        return Measurement(value, text, notes=tuple(notes))
