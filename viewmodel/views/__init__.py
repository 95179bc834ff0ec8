"""Each family of runs supplies its own picture, sentences, inspector, charts and steps."""

from typing import Any

from ..results.learner_run import LearnerRun
from ..results.own_run import OwnRun
from ..results.planner_run import PlannerRun
from ..results.program_run import RecordedRun
from ..results.run_result import AnyResult
from .learner import LearnerView
from .own import OwnView
from .planner import DrawnPolicyView, PlannerView
from .recorded import RecordedView
from .run_view import AnyView

_VIEW_TYPES: dict[type, Any] = {
    PlannerRun: PlannerView,
    LearnerRun: LearnerView,
    OwnRun: OwnView,
    RecordedRun: RecordedView,
}


def create_view(result: AnyResult) -> AnyView:
    view_type: Any = DrawnPolicyView if result.algorithm.draws_policy else _VIEW_TYPES[type(result)]
    return view_type(result)
