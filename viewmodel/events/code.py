"""Events of the Code page. They carry a program's text and its recordings, and run nothing."""

from ...engine.analysis.programs.setups import list_checker_setups
from ...engine.validation import format_value
from ..code.assignments import find_open_gap, load_assignments, load_opening_world
from ..code.transfer import MAX_OUTPUT_LENGTH
from ..messages import _
from ..payload.types import Event
from ..state.code_state import (
    FINISHED_ASSIGNMENTS,
    MAX_SOURCE_LENGTH,
    TABS,
    CodeState,
    Submission,
    compute_setup_id,
    list_parameter_names,
)
from ..state.session_state import SessionState
from .handlers import register_handler


def select_assignment(state: SessionState, name: str, shared_source: str = "") -> None:
    if name not in (names := load_assignments()):
        message = _(
            "The assignment must be one of {names}, not {name}.",
            names=", ".join(names),
            name=format_value(name),
        )
        raise ValueError(message)
    _check_length(shared_source)
    if (name, shared_source) != (state.code.assignment, state.code.shared_source):
        state.code = CodeState(name, "shared" if shared_source else "own", shared_source)


def open_default_world(state: SessionState) -> None:
    """Unless the user has chosen or painted a world."""
    if state.world == SessionState().world:
        state.load_world(load_opening_world())


def _check_length(source: str) -> None:
    if len(source) > MAX_SOURCE_LENGTH:
        fields = {"count": f"{len(source):,}", "limit": f"{MAX_SOURCE_LENGTH:,}"}
        raise ValueError(_("The program has {count} characters. The limit is {limit}.", **fields))


def _get_submission(state: SessionState, event: Event) -> Submission:
    """A late answer to an earlier Run goes to a submission that nothing shows."""
    submission = state.code.submission
    return (
        submission if submission and submission.id == event["id"] else Submission("", False, None)
    )


@register_handler
def open_assignment(state: SessionState, event: Event) -> None:
    """From a lesson it opens on its own world."""
    select_assignment(state, str(event["value"]))
    if state.page != "code":
        state.load_world(load_opening_world())
    state.show_page("code")


@register_handler
def open_code_tab(state: SessionState, event: Event) -> None:
    state.code.tab = TABS[TABS.index(event["value"])]


@register_handler
def submit_program(state: SessionState, event: Event) -> None:
    _check_length(source := str(event["text"]))
    is_own = state.code.tab in ("own", "algorithm")
    state.code.submission = Submission(str(event["id"])[:100], is_own, find_open_gap(source))


@register_handler
def report_results(state: SessionState, event: Event) -> None:
    """Only those that the screen still needs are kept. A task checks each recording."""
    submission, results = _get_submission(state, event), dict(event["results"])
    kept = {}
    for setup in state.code.list_setups(state.world, state.settings):
        if result := submission.results.get(setup) or results.get(compute_setup_id(setup)):
            recording, output = result
            kept[setup] = str(recording), str(output)[: MAX_OUTPUT_LENGTH + 1]
    submission.results = kept


@register_handler
def report_stop(state: SessionState, event: Event) -> None:
    submission, line = _get_submission(state, event), event.get("line")
    submission.stop_cause = str(event["cause"])[:20]
    submission.stop_line = line if isinstance(line, int) else None


@register_handler
def show_verdict(state: SessionState, event: Event) -> None:
    """The board sends this back when a verdict arrives, and the timeline goes to it."""
    submission, name = _get_submission(state, event), state.code.assignment
    submission.shown_verdict = str(event["verdict"])[:100]
    state.change_settings(**dict(event["changes"]))
    if event["isCorrect"] and submission.is_own:
        names = [one for one in state.storage.read_list(FINISHED_ASSIGNMENTS) if one != name]
        state.storage.write_list(FINISHED_ASSIGNMENTS, [*names, name])


@register_handler
def open_checker_world(state: SessionState, event: Event) -> None:
    code = state.code
    code.checker_setup = setup = list_checker_setups(code.assignment)[event["index"]]
    state.load_world(setup.world)
    names = list_parameter_names(code.assignment)
    state.change_settings(**{f"program_{name}": getattr(setup, name) for name in names})
