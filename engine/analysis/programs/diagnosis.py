"""The verdict on one recording, or on a program's runs in several worlds."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...model.arrays import Array
from ...validation import check_type, check_unit_interval
from .behavior import diagnose_exploration, diagnose_policy_following
from .causes import describe_failure
from .monte_carlo import diagnose_monte_carlo
from .planners import diagnose_policy_iteration, diagnose_sweeps
from .recordings import Recording, UpdateRecording
from .setups import LEARNERS, PARAMETERS, ProgramSetup, check_algorithm, list_checker_setups
from .temporal_difference import describe_thin_evidence, diagnose_td
from .verdicts import Check, Notation, ProgramDiagnosis, Sentence

_STATUS_ORDER = ("not_reached", "passed", "failed")
_VAGUE_CAUSES = {"unknown", "wrong_improvement"}


def diagnose_updates(
    recording: UpdateRecording,
    algorithm: str,
    gamma: float,
    alpha: float | None = None,
    epsilon: float | None = None,
) -> ProgramDiagnosis:
    """Check every update of a recorded training loop, and name the cause of the first wrong one.

    Args:
        recording: The `.recording` of a `RecordUpdates` environment.
        algorithm: "monte_carlo_prediction", "td_prediction", "sarsa" or "q_learning".
        gamma: The discount factor that the program used.
        alpha, epsilon: Its step size and its probability of a random action. Leave out one that
            decays, and `alpha` for Monte Carlo's sample mean.

    Returns:
        A `ProgramDiagnosis`, with `is_correct`, `cause`, `message` and `line`.

    Raises:
        ValueError: An argument is out of range, or the table is V where `algorithm` learns Q.
    """
    check_type("recording", recording, UpdateRecording, " Pass env.recording.")
    check_algorithm(algorithm, LEARNERS)
    check_unit_interval("gamma", gamma)
    for name, value in (("alpha", alpha), ("epsilon", epsilon)):
        if value is not None:
            check_unit_interval(name, value)
    name = PARAMETERS[algorithm][1]
    if len(recording.writes) and (recording.initial.shape[1] > 1) != (name == "Q"):
        raise ValueError(
            f"{algorithm} learns {name}, but the recorded table is not a {name} table."
        )
    notation = Notation(recording.state_shape)
    diagnosis = _diagnose_learner(recording, algorithm, gamma, alpha, epsilon, None, notation)
    return _add_failure(diagnosis, recording, algorithm)


def diagnose_run(setup: ProgramSetup, recording: Recording) -> ProgramDiagnosis:
    """The verdict on one run of `run_program`."""
    if isinstance(recording, UpdateRecording):
        alpha = setup.alpha if "alpha" in PARAMETERS[setup.algorithm] else None
        notation = Notation(setup.world.shape, setup.world.action_directions)
        parameters = setup.gamma, alpha, setup.epsilon, setup.build_policy(), notation
        diagnosis = _diagnose_learner(recording, setup.algorithm, *parameters)
        is_short = recording.is_complete and 2 * recording.episode_count < setup.episodes - 1
        if is_short and diagnosis.is_correct is not False and not recording.failure:
            headline = Sentence(
                "Your program runs {count} of its {total} episodes.",
                count=recording.episode_count,
                total=setup.episodes,
            )
            advice = Sentence(
                "Check that each episode begins with env.reset, "
                "and that return comes after the loop."
            )
            diagnosis = ProgramDiagnosis(
                False, headline, [advice], "stopped_early", checks=diagnosis.checks
            )
    elif not recording.count:
        diagnosis = ProgramDiagnosis(None, Sentence("Your program could not be checked."))
    else:
        is_iteration = setup.algorithm == "policy_iteration"
        with np.errstate(all="ignore"):  # a wrong program's values may overflow
            diagnosis = (diagnose_policy_iteration if is_iteration else diagnose_sweeps)(
                setup, recording
            )
    return replace(_add_failure(diagnosis, recording, setup.algorithm), setup=setup)


def diagnose_runs(runs: Sequence[tuple[ProgramSetup, Recording]]) -> ProgramDiagnosis:
    """The verdict on a program, from runs that include those of `list_checker_setups`.

    The first wrong run is described, if the checker's worlds confirm its cause: elsewhere two
    mistakes can give the same numbers. In the user's own world, reaching the limit on loops proves
    no mistake, since at γ = 1 a right program may never end.
    """
    diagnoses = [diagnose_run(*run) for run in runs]
    checker_setups = list_checker_setups(runs[0][0].algorithm)
    slow = [d for d in diagnoses if d.cause == "endless_loop" and d.setup not in checker_setups]
    diagnoses = [diagnosis for diagnosis in diagnoses if diagnosis not in slow] or slow
    checks: dict[str, Check] = {}
    for check in (check for diagnosis in diagnoses for check in diagnosis.checks):
        other = checks.setdefault(check.label.template, check)
        checks[check.label.template] = max(
            other, check, key=lambda c: _STATUS_ORDER.index(c.status)
        )

    if wrong := [diagnosis for diagnosis in diagnoses if diagnosis.cause]:
        confirmed = {one.cause for one in wrong if one.setup in checker_setups} - _VAGUE_CAUSES
        first = min(wrong, key=lambda one: one.cause not in confirmed)
        return replace(first, checks=list(checks.values()))
    decided = [diagnosis for diagnosis in diagnoses if diagnosis.is_correct]
    if not decided:
        return diagnoses[-1]
    # The first sentence of an undecided run says why it is, which the other runs make up for.
    notes = list(diagnoses[0].details[diagnoses[0].is_correct is None :])
    notes += [Sentence("In this world it did not end in time, so it was stopped.")] * bool(slow)
    if slow and runs[0][0].gamma == 1 and runs[0][0].algorithm == "policy_iteration":
        notes.append(
            Sentence(
                "At γ = 1, the evaluation of a policy that never ends its episode can go on for "
                "ever. Try a smaller γ."
            )
        )
    headline = Sentence("Your program is right.")
    return ProgramDiagnosis(True, headline, notes, checks=list(checks.values()), setup=runs[0][0])


def _diagnose_learner(
    recording: UpdateRecording,
    algorithm: str,
    gamma: float,
    alpha: float | None,
    epsilon: float | None,
    policy: Array | None,
    notation: Notation,
) -> ProgramDiagnosis:
    if not len(recording.steps):
        return describe_thin_evidence(Sentence("The program took no step."), ())
    with np.errstate(all="ignore"):  # a wrong program's values may overflow
        if algorithm == "monte_carlo_prediction":
            diagnosis = diagnose_monte_carlo(recording, gamma, alpha, notation)
        else:
            diagnosis = diagnose_td(recording, algorithm, gamma, alpha, notation)
    is_zero = not (recording.writes["value"].any() or np.nan_to_num(recording.initial).any())
    is_unchanged = is_zero or not len(recording.writes)
    if is_unchanged and diagnosis.cause and recording.table_type != "integer":
        advice = Sentence("Check that it updates this table in place, and not a copy.")
        is_reward = diagnosis.cause == "missing_reward"  # which keeps a table of zeros as it is
        diagnosis = replace(
            diagnosis,
            headline=Sentence("Your program never changes its table."),
            details=[advice, *[Sentence("Or else its update leaves out the reward.")] * is_reward],
            cause=diagnosis.cause if is_reward else "no_updates",
        )
    if not recording.is_complete:
        note = Sentence(
            "Only the first {count} steps were checked.", count=f"{len(recording.steps):,}"
        )
        diagnosis = replace(diagnosis, details=[*diagnosis.details, note])

    if recording.initial.shape[1] > 1:
        behavior = diagnose_exploration(recording, epsilon)
    elif policy is not None:
        behavior = diagnose_policy_following(recording, policy)
    else:
        return diagnosis
    checks = [*diagnosis.checks, *behavior.checks]
    if diagnosis.cause:
        return replace(diagnosis, checks=checks)
    if behavior.cause:
        return replace(behavior, checks=checks)
    return replace(diagnosis, details=[*diagnosis.details, *behavior.details], checks=checks)


def _add_failure(
    diagnosis: ProgramDiagnosis, recording: Recording, algorithm: str
) -> ProgramDiagnosis:
    """A wrong number comes first only where it may be why a planner never ended."""
    if not (failure := recording.failure):
        return diagnosis
    is_planner_loop = failure.cause == "endless_loop" and algorithm not in LEARNERS
    if is_planner_loop and diagnosis.cause not in (None, "stopped_early"):
        return diagnosis
    described = describe_failure(failure, algorithm)
    unreached = [Check(check.label, "not_reached") for check in diagnosis.checks]
    return replace(described, checks=[*described.checks, *unreached])
