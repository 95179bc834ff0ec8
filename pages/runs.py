"""The runs that share one timeline, for every page that shows some."""

from collections.abc import Sequence

from ..viewmodel.payload.picture import PictureData
from ..viewmodel.payload.types import Inspector
from ..viewmodel.registry import RunSetup
from ..viewmodel.results import create_run_task, get_runnable_setup
from ..viewmodel.state.session_state import SessionState
from ..viewmodel.views import create_view
from ..viewmodel.views.picture import build_runs_picture
from ..viewmodel.views.run_view import AnyView
from .content import Deferred


class Runs:
    def __init__(self, state: SessionState, setups: Sequence[RunSetup]) -> None:
        self.setups = [get_runnable_setup(setup) for setup in setups]
        self.jobs = [state.jobs.request_job(create_run_task(one, len(setups))) for one in setups]
        self.started = [create_view(job.result) if job.result else None for job in self.jobs]

    @property
    def views(self) -> list[AnyView]:
        """Empty until every run is past its preview."""
        views = [view for view in self.started if view and view.result.reference]
        return views if len(views) == len(self.jobs) else []

    def defer_picture(
        self, titles: Sequence[str], view: str = "values", cell: int | None = None
    ) -> Deferred[PictureData]:
        """With a `cell`, a linear learner's board marks the cells that share its features."""
        state = None
        if cell is not None and "features" in self.setups[0].values:
            state = get_inspected_state(self.setups[0], cell)
        run_id = "+".join(str(job.id) for job in self.jobs)
        return Deferred(
            f"{[job.version for job in self.jobs]} {view} {titles} {state}",
            lambda: build_runs_picture(run_id, self.setups, self.started, titles, view, state),
        )

    def defer_inspector(self, cell: int, index: int = 0) -> Deferred[Inspector] | None:
        if not self.views:
            return None
        view, state = self.views[index], get_inspected_state(self.setups[index], cell)
        return Deferred(f"{self.jobs[index].version} {state}", lambda: view.build_inspector(state))


def get_inspected_state(setup: RunSetup, cell: int) -> int:
    mdp = setup.final_world.mdp
    return cell if 0 <= cell < mdp.states else int(mdp.start.argmax())
