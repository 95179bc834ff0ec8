"""The tasks that pages ask for. Their results are picklable, and hold no text."""

from typing import Any

from ..messages import N_
from ..registry import ALGORITHMS, RunSetup
from ..state.settings import Settings
from ..tasks import Task
from .learner_run import compute_learner_run
from .planner_run import compute_planner_run
from .reference import is_light_problem
from .run_result import AnyResult


def get_runnable_setup(setup: RunSetup) -> RunSetup:
    """With no floor no episode can start, so the default planner draws the world."""
    if setup.world.mdp.start.any():
        return setup
    return Settings(gamma=setup.gamma).build_setup(setup.world)


def create_run_task(setup: RunSetup, share: int = 1) -> Task[AnyResult]:
    """`share` is the number of runs that divide the budget of frames."""
    setup = get_runnable_setup(setup)
    learns = ALGORITHMS[setup.method].learns
    compute_run: Any = compute_learner_run if learns else compute_planner_run
    label = N_("Learning…") if learns else N_("Solving…")
    return Task(compute_run, (setup, share), label, is_light_problem(setup.world.mdp, setup.gamma))
