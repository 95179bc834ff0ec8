"""The table of "Try this policy"."""

from zlib import crc32

import numpy as np

from ...viewmodel.formatting import format_number, format_percent
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_table, build_text
from ...viewmodel.payload.types import Animation, Block
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.results.run_result import RunResult
from ...viewmodel.results.trial import EPISODE_COUNT, compute_trial
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.tasks import Task
from ..content import PageContent

_ENDINGS = {"goal": N_("Goal"), "hole": N_("Hole"), "never": N_("Cut off")}


def build_trial_blocks(state: SessionState, page: PageContent, result: RunResult) -> list[Block]:
    """Empty unless a trial was asked for on the frame that is still on screen."""
    request = state.trial
    if not request or (request.setup, request.frame) != (result.setup, state.settings.frame):
        return []
    if not result.reason or state.settings.opened:
        return []
    index = result.track.find_index(request.frame)
    mdp, policy = result.track.frames[index].mdp, np.asarray(result.get_policy(index), float)
    arguments = mdp, policy.tobytes(), result.setup.gamma, crc32(request.id.encode())
    task = Task(compute_trial, arguments, N_("Trying the policy…"), is_light_problem(mdp, gamma=1))
    outcome = state.jobs.request_job(task).result
    if not outcome:
        return []
    page.animation = Animation(id=request.id, path=outcome.trial.first_path)

    def format_interval(estimate: str, low: str, high: str) -> str:
        text = _("{estimate} ({low} to {high})", estimate=estimate, low=low, high=high)
        first, space, interval = text.partition(" ")
        return first + space + interval.replace(" ", "\N{NO-BREAK SPACE}")

    rows = [
        [
            translate_text(label),
            format_interval(*(f"{share:.1%}" for share in outcome.trial.share(ending))),
            *(format_percent(getattr(exact, ending)) for exact in outcome.prospects),
        ]
        for ending, label in _ENDINGS.items()
        if any(getattr(exact, ending) for exact in outcome.prospects)
    ]
    sampled_return = format_interval(*map(format_number, outcome.trial.estimate_return()))
    rows.append([_("Return"), sampled_return, *map(format_number, outcome.exact_returns)])
    sampled = _("{count} episodes (95% interval)", count=EPISODE_COUNT)
    note = _(
        "These are for the arrows on screen, within {limit} steps. "
        "The board replays the first episode.",
        limit=f"{outcome.max_steps:,}",
    )
    header = ["", sampled, _("Exact"), _("Random policy")]
    return [
        build_table(_("How the policy's episodes ended"), header, rows),
        build_text(note, "quiet"),
    ]
