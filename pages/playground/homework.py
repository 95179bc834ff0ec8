"""A student's table of values or actions, checked against what is on screen."""

from dataclasses import replace

import numpy as np

from ...engine.analysis.diagnosis.checker import Diagnosis
from ...engine.analysis.diagnosis.learned import Assessment, mask_greedy_actions
from ...engine.errors import NoLimitError
from ...engine.validation import format_value
from ...engine.worlds.world import World
from ...viewmodel.exercises.homework import (
    CheckedPolicy,
    CheckedTable,
    Target,
    Verdict,
    check_table,
)
from ...viewmodel.exercises.notation import format_actions
from ...viewmodel.exercises.pasted_table import PastedTable, parse_table
from ...viewmodel.exercises.readings import READING_OPTIONS, list_quantities
from ...viewmodel.exercises.wording import describe_mistake
from ...viewmodel.formatting import format_number, format_position
from ...viewmodel.messages import N_, _, ngettext
from ...viewmodel.payload.backup_inspector import add_backups
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_input,
    build_text,
)
from ...viewmodel.payload.diagnostics import describe_no_limit
from ...viewmodel.payload.inspector import InspectorBuilder
from ...viewmodel.payload.picture import PictureData, create_empty_panel
from ...viewmodel.payload.run_picture import describe_setup
from ...viewmodel.payload.types import Block, Inspector
from ...viewmodel.registry import ALGORITHMS
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import SETTINGS, Settings
from ...viewmodel.tasks import Task
from ..content import Deferred, PageContent

_MAX_LIGHT_STATES = 50


def show_homework(state: SessionState, page: PageContent) -> None:
    world, settings, event = state.world, state.settings, {"kind": "check_homework"}
    label = _("Your values, or your policy")
    page.drawer = [
        build_control(
            "textarea", "homework", label, event, value=state.homework, submitLabel=_("Check")
        )
    ]
    if settings.checks_sweep:  # only a link turns it on
        page.drawer += [
            build_input(SETTINGS[name], settings[name])
            for name in ("checks_sweep", "checked_sweep")
        ]
    if not (target := _find_target(state, page)):
        return
    is_empty = not state.homework.strip()
    sentences = [_describe_target(target), _describe_format(world, settings.shown_view) * is_empty]
    page.drawer.append(build_text(" ".join(sentences).strip(), "quiet"))
    if is_empty:
        return
    try:
        table = parse_table(state.homework, world)
    except ValueError as error:
        page.drawer.append(build_text(str(error), "error"))
        return
    is_light = world.mdp.states <= _MAX_LIGHT_STATES and (target.step or 0) <= 100
    arguments = target, table, tuple(state.homework_reading.items())
    job = state.jobs.request_job(Task(check_table, arguments, N_("Checking…"), is_light))
    if not (verdict := job.result):
        return
    if isinstance(verdict.result, NoLimitError):
        page.drawer.append(build_text(describe_no_limit(world, verdict.result.state), "error"))
    elif isinstance(verdict.result, ValueError):
        page.drawer.append(build_text(str(verdict.result), "error"))
    else:
        _show_result(page, target, verdict.result, job.version)
    page.drawer += _build_reading(table, world, verdict)
    page.drawer.append(
        build_button("clear-homework", _("Clear"), event | {"value": ""}, style="small")
    )


def _build_reading(table: PastedTable, world: World, verdict: Verdict) -> list[Block]:
    """How the text was read, in controls that change it."""
    inputs, notes = [], []
    for name, value in verdict.reading._asdict().items():
        option = READING_OPTIONS[name]
        if name == "quantity":
            labels = option.choices or {}
            option = replace(option, choices={q: labels[q] for q in list_quantities(table, world)})
        if value:
            inputs.append(build_input(option, value, {"kind": "set_homework_reading"}))
    if verdict.is_other_convention:
        notes.append(
            _("Your table uses another order than the board, so it is read as shown here.")
        )
    if table.has_action_header:
        notes.append(_("Its header gave the order of the actions."))
    if lines := _(", ").join(map(format_value, table.skipped_lines)):
        notes.append(_("These lines were not read as entries: {lines}.", lines=lines))
    blocks: list[Block] = [build_text(" ".join(notes), "quiet")] if notes else []
    return [*blocks, build_group("reading", "column", inputs)]


def _find_target(state: SessionState, page: PageContent) -> Target | None:
    """None until the run has a frame. A learner's estimates are random, so they are no target."""
    settings, screen = state.settings, page.screen
    if settings.checks_sweep:
        return Target(
            Settings(gamma=settings.gamma).build_setup(state.world), settings.checked_sweep
        )
    if not (screen and page.result):
        return None
    is_converged = screen.is_final and page.result.reason == "converged"
    is_exact = (
        is_converged or screen.is_limit or screen.algorithm.learns or screen.algorithm.draws_policy
    )
    return Target(screen.setup, None if is_exact else screen.step)


def _describe_target(target: Target) -> str:
    if target.step is not None:
        text = _(
            "Your table is compared with {setup}, at k = {k}.",
            setup=describe_setup(target.setup),
            k=target.step,
        )
    elif ALGORITHMS[target.setup.method].evaluates:
        text = _("Your table is compared with the exact values of the policy that is evaluated.")
    elif ALGORITHMS[target.setup.method].learns:
        text = _("Your table is judged as one that this method has learned.")
    else:
        text = _(
            "Your table is compared with the optimum. For one sweep, go to it on the timeline."
        )
    return text


def _describe_format(world: World, view: str) -> str:
    if view != "q":
        return _("Write one line for each row of the map, and # for a wall.")
    actions = format_actions(world, range(world.mdp.actions))
    return _("For Q, write one line for each cell, in the order {actions}.", actions=actions)


def _show_result(
    page: PageContent, target: Target, checked: CheckedTable | CheckedPolicy, version: str
) -> None:
    """The board shows the student's own table, with its wrong cells marked."""
    world = target.setup.final_world
    panel, quantity = create_empty_panel(world), "values"
    page.timeline, page.inspector, page.is_inspectable = None, None, False
    page.brushes, page.banner, page.results, page.footer = [], [], [], []
    page.screen, page.options = None, []
    if isinstance(checked, CheckedPolicy):
        panel.action_masks, panel.marked = checked.action_mask[None], checked.diagnosis.wrong_states
        panel.captions = [_("Your policy")]
        page.drawer.append(_describe_policy(world, checked))
    else:
        result = checked.diagnosis
        mask = mask_greedy_actions(world.mdp, target.setup.gamma, result.values)
        panel.action_masks = (mask & ~mask.all(axis=1, keepdims=True))[None]
        values = np.where(np.isnan(result.values).T & ~world.mdp.active_mask, 0, result.values.T).T
        if values.ndim == 2:
            panel.q, values, quantity = values[None], np.fmax.reduce(values, axis=1), "q"
        panel.values, panel.marked, panel.terminal_text = values[None], result.wrong_states, "both"
        panel.captions = [_("Your values")]
        page.drawer += _describe_table(target, checked)
        if checked.assessment:
            panel.marked = None
        elif (sweep := result.matched_sweep) is not None:
            changes = {"frame": sweep, "checks_sweep": False}
            if (
                page.result
                and page.result.setup == target.setup
                and sweep in page.result.track.steps
            ):
                event = {"kind": "set_values", "changes": changes}
                page.drawer.append(
                    build_button("go-to-sweep", _("Compare with sweep {k}", k=sweep), event)
                )
        elif result.state is not None and result.sweep != 0:
            frame, state, steps = result.frame, result.state, [result.sweep or 0]

            def build_inspector() -> Inspector:
                add_backups(builder := InspectorBuilder(), target.setup, [frame], state, steps)
                return builder.build_inspector()

            page.inspector, page.results = (
                Deferred(version, build_inspector),
                [{"kind": "inspector"}],
            )
    caption, labels = describe_setup(target.setup), {"marked": _("Your entry is wrong")}
    if isinstance(checked, CheckedTable):
        labels["policy"] = _("Greedy for your values")
    picture = PictureData(
        [panel], version, quantity, caption=caption, labels=labels, description=""
    )
    page.picture = Deferred(version, lambda: picture)


def _describe_table(target: Target, checked: CheckedTable) -> list[Block]:
    diagnosis, assessment, epsilon = checked
    algorithm, blocks = ALGORITHMS[target.setup.method], list[Block]()
    if assessment:
        blocks.append(_describe_assessment(assessment, diagnosis))
    else:
        blocks += _describe_values(target.setup.final_world, diagnosis)
    notes = []
    if epsilon:
        notes.append(
            _(
                "With a constant ε = {epsilon}, this method approaches the values of the best "
                "ε-greedy policy, so those were compared.",
                epsilon=format_number(epsilon),
            )
        )
    if assessment:
        notes.append(
            _(
                "A learned table is noisy, so it cannot show whether your program is right. "
                "The Code page checks each of its updates."
            )
        )
    elif diagnosis.cause == "unknown" and diagnosis.sweep is None and not algorithm.learns:
        notes.append(_("If this table was learned from episodes, choose that method first."))
    return [*blocks, *[build_text(" ".join(notes), "quiet")] * bool(notes)]


def _describe_assessment(assessment: Assessment, diagnosis: Diagnosis) -> Block:
    sentences = [_("Your table is far from the values that this method approaches.")]
    if assessment.is_near:
        sentences = [_("Your table is near the values that this method approaches.")]
    sentences.append(
        _(
            "On the entries that its policy uses, its RMS error is {error}, "
            "for values of about {size} in size.",
            error=format_number(round(assessment.error, 9), 2),
            size=format_number(assessment.size, 2),
        )
    )
    if not np.isnan(assessment.policy_value):
        sentences.append(
            _(
                "From the start, its greedy policy has the exact value {value}, "
                "and the optimum is {optimum}.",
                value=format_number(assessment.policy_value),
                optimum=format_number(assessment.optimal_value),
            )
        )
    if not assessment.is_near and not np.nan_to_num(diagnosis.values).any():
        sentences.append(_("Every entry is 0, so no reward has reached the table."))
    elif not assessment.is_near and diagnosis.cause in ("missing_discount", "discounted_reward"):
        sentences.append(describe_mistake(str(diagnosis.cause), _("this table")))
    return build_text(" ".join(sentences), "answer" if assessment.is_plausible else "warning")


def _describe_values(world: World, diagnosis: Diagnosis) -> list[Block]:
    if diagnosis.state is None:
        sentences = [_("Every value is right.")]
        if diagnosis.has_ignored_errors:
            sentences = [_("Every value is right in the cells that the agent can reach.")]
        if diagnosis.blank_count:
            sentences = [_("Your values are right. Blank and unreachable cells were not checked.")]
        if diagnosis.distance and diagnosis.sweep is None:
            distance = format_number(diagnosis.distance, 2)
            sentences.append(
                _("Your run stopped within {distance} of the exact values.", distance=distance)
            )
        if diagnosis.has_terminal_rewards:
            sentences.append(_("You show a terminal cell's reward. By convention, its value is 0."))
        return [build_text(" ".join(sentences), "answer")]
    if diagnosis.cause == "stopped_early":
        text = _(
            "These are the right values of sweep {k}. They have not converged yet.",
            k=diagnosis.matched_sweep,
        )
        return [build_text(text, "warning")]
    if diagnosis.cause == "sweep_offset":
        text = _(
            "These are the right values of sweep {k}, not of sweep {expected}.",
            k=diagnosis.matched_sweep,
            expected=diagnosis.sweep,
        )
        if diagnosis.matched_sweep is None:
            text = _("These are the right final values, not those of sweep {k}.", k=diagnosis.sweep)
        return [build_text(text, "warning")]
    index: tuple[int, ...] = (diagnosis.state,)
    position = format_position(diagnosis.state, world.shape[1])
    if diagnosis.action is not None:
        index += (diagnosis.action,)
        position += f" ({format_actions(world, [diagnosis.action])})"
    given = diagnosis.values[index]
    text = ngettext(
        "{count} cell is wrong. At {position} you have {given}, and it should be {expected}.",
        "{count} cells are wrong. The first is at {position}: you have {given}, "
        "and it should be {expected}.",
        int(diagnosis.wrong_states.sum()),
        position=position,
        given=_("a blank") if np.isnan(given) else format_number(given, 6),
        expected=format_number(diagnosis.expected[index], 6),
    )
    return [
        build_text(f"{text} {describe_mistake(str(diagnosis.cause), _('this table'))}", "warning")
    ]


def _describe_policy(world: World, result: CheckedPolicy) -> Block:
    diagnosis = result.diagnosis
    if diagnosis.state is None or diagnosis.action is None:
        if result.is_greedy_check:
            return build_text(_("Every action is right for these values."), "answer")
        return build_text(_("Your policy is optimal."), "answer")
    text = ngettext(
        "{count} cell has a wrong action. At {position} you have {given}, and the best is {best}.",
        "{count} cells have a wrong action. The first is at {position}: you have {given}, "
        "and the best is {best}.",
        int(diagnosis.wrong_states.sum()),
        position=format_position(diagnosis.state, world.shape[1]),
        given=format_actions(world, [diagnosis.action]),
        best=format_actions(world, np.flatnonzero(diagnosis.greedy_mask[diagnosis.state])),
    )
    effect = _("Its action value is lower by {loss}.", loss=format_number(diagnosis.loss))
    if not diagnosis.loss:
        effect = _("It ties for one step, but your policy can then go round in a loop for ever.")
    return build_text(f"{text} {effect}", "warning")
