"""A student's table of values, checked against the optimum or against one sweep."""

from collections.abc import Iterator

import numpy as np

from ...engine.analysis.diagnosis.checker import Diagnosis, diagnose_values
from ...engine.analysis.diagnosis.mistakes import compute_frame
from ...engine.errors import NoLimitError
from ...engine.planning.frames import Frame
from ...engine.worlds.world import World
from ...viewmodel.formatting import format_number, format_position
from ...viewmodel.messages import N_, _, ngettext, translate_text
from ...viewmodel.payload.backup_inspector import add_backups
from ...viewmodel.payload.blocks import build_control, build_input, build_text
from ...viewmodel.payload.diagnostics import describe_no_limit
from ...viewmodel.payload.inspector import InspectorBuilder
from ...viewmodel.payload.picture import PanelData, PictureData
from ...viewmodel.payload.run_picture import describe_setup, list_inspector_labels
from ...viewmodel.payload.types import Inspector
from ...viewmodel.results.reference import is_light_problem
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import SETTINGS, Settings
from ...viewmodel.state.value_table import ValueTable, parse_value_table
from ...viewmodel.tasks import Report, Task
from ..content import Deferred, PageContent

_CAUSES = {
    "in_place": N_("They are what you get by updating in place, and not from the previous sweep."),
    "missing_discount": N_("They are what you get by leaving γ out."),
    "discounted_reward": N_("They are what you get from γ(r + V) in place of r + γV."),
    "missing_termination": N_(
        "They are what you get by adding a next value after the episode has ended."
    ),
    "ignored_slip": N_("They are what you get by taking the intended move as certain."),
    "mean_for_max": N_("They are what you get by averaging over actions in place of the maximum."),
    "sweep_offset": N_("They are one sweep too early or too late."),
    "transposed": N_("They are the right values, read by columns in place of rows."),
    "unknown": N_("None of the usual mistakes gives them."),
}


def compute_diagnosis(
    world: World, gamma: float, entries: ValueTable, sweep: int | None
) -> Iterator[Report[tuple[Diagnosis, Frame] | NoLimitError]]:
    try:
        diagnosis = diagnose_values(world.mdp, gamma, entries, sweep)
        yield Report(1.0, (diagnosis, compute_frame(world.mdp, gamma, sweep)))
    except NoLimitError as error:
        yield Report(1.0, error)


def show_homework(state: SessionState, page: PageContent) -> None:
    world, settings = state.world, state.settings
    sweep = settings.checked_sweep if settings.checks_sweep else None
    page.drawer = [
        build_input(SETTINGS["checks_sweep"], settings.checks_sweep),
        *([] if sweep is None else [build_input(SETTINGS["checked_sweep"], sweep)]),
        build_control(
            "textarea",
            "homework",
            _("Your values, one row a line"),
            {"kind": "check_homework"},
            value=state.homework,
            submitLabel=_("Check"),
        ),
        build_text(_("Rounded values are right to their last digit. Write # for a wall."), "quiet"),
    ]
    if not state.homework.strip():
        return
    try:
        arguments = world, settings.gamma, parse_value_table(state.homework, world.shape), sweep
    except ValueError as error:
        page.drawer.append(build_text(str(error), "error"))
        return
    is_light = is_light_problem(world.mdp, 1)
    job = state.jobs.request_job(Task(compute_diagnosis, arguments, N_("Checking…"), is_light))
    if isinstance(job.result, NoLimitError):
        page.drawer.append(build_text(describe_no_limit(world, job.result.state), "error"))
    elif job.result:
        _show_diagnosis(state, page, *job.result, job.version)


def _show_diagnosis(
    state: SessionState, page: PageContent, diagnosis: Diagnosis, frame: Frame, version: str
) -> None:
    world, wrong_state = state.world, diagnosis.state
    setup = Settings(gamma=state.settings.gamma).build_setup(world)

    def build_picture() -> PictureData:
        no_arrows = np.zeros((1, world.mdp.states, world.mdp.actions), bool)
        values = np.where(np.isnan(diagnosis.values) & ~world.mdp.active_mask, 0, diagnosis.values)
        panel = PanelData([world], values[None], no_arrows, captions=[_("Your values")])
        panel.marked, panel.terminal_text = diagnosis.wrong_states, "both"
        labels = {
            "marked": _("wrong"),
            **({} if wrong_state is None else list_inspector_labels(True)),
        }
        return PictureData([panel], version, caption=describe_setup(setup, False), labels=labels)

    def build_inspector() -> Inspector:
        add_backups(builder := InspectorBuilder(), setup, [frame], wrong_state or 0)
        return builder.build_inspector()

    page.picture, page.timeline, page.inspector = Deferred(version, build_picture), None, None
    page.is_inspectable, page.brushes, page.banner = False, [], []
    if wrong_state is None:
        page.results = [build_text(_("Every value is right."), "answer")]
        return
    text = ngettext(
        "{count} value is wrong. At {position} you have {given}, and it should be {expected}.",
        "{count} values are wrong. The first is at {position}: you have {given}, "
        "and it should be {expected}.",
        int(diagnosis.wrong_states.sum()),
        position=format_position(wrong_state, world.shape[1]),
        given=format_number(diagnosis.values[wrong_state], 6),
        expected=format_number(diagnosis.expected[wrong_state], 6),
    )
    cause = translate_text(_CAUSES[str(diagnosis.cause)])
    page.inspector = Deferred(version, build_inspector)
    page.results = [build_text(f"{text} {cause}", "warning"), {"kind": "inspector"}]
