"""The one description of what is on screen. Exports, trials, matrices and the checker read it."""

from dataclasses import dataclass

from ..engine import AnyFrame
from ..engine.model.arrays import Array
from ..engine.worlds.world import World
from .registry import ALGORITHMS, Algorithm, RunSetup
from .results.run_result import AnyResult


@dataclass(frozen=True, eq=False)
class Screen:
    setup: RunSetup
    world: World  # of this frame, in a run whose world changes
    frame: AnyFrame
    action_mask: Array  # (S, A): the arrows
    policy: Array  # (S, A): the probabilities that the arrows stand for
    view: str
    step: int  # the sweep or the episode
    substep: int | None = None  # the position inside it, if it is stepped through
    cell: int = 0  # the first state, in the view "successor"
    is_final: bool = False  # the last frame of the run
    is_limit: bool = False  # the infinite limit, which no sweep reaches
    is_manual: bool = False  # learned from the user's moves, and not by the run
    has_script: bool = True  # whether a program can stop at exactly this frame

    @property
    def algorithm(self) -> Algorithm:
        return ALGORITHMS[self.setup.method]


def describe_frame(result: AnyResult, step: int, view: str) -> Screen:
    """The last frame of the timeline up to `step`. -1 is the end."""
    track = result.track
    index = track.find_index(step)
    policy = result.get_policy(index, view)
    frame, step = track.frames[index], track.steps[index]
    is_greedy = not result.shows_policy(view)
    return Screen(
        result.setup,
        result.setup.get_world(step),
        frame,
        track.action_masks[index] if is_greedy else (policy > 0) & frame.mdp.decision_mask[:, None],
        policy,
        view,
        step,
        is_final=index >= result.last_index,
        is_limit=index > result.last_index,
    )
