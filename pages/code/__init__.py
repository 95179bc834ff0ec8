"""Code: write an algorithm, run it in the browser, and see its first wrong number on the board."""

import json

from ...engine.analysis.programs.setups import PARAMETERS
from ...viewmodel.code.assignments import load_assignments
from ...viewmodel.formatting import format_setting
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_input,
    build_options,
    build_segments,
    build_slider,
    build_text,
)
from ...viewmodel.payload.pseudocode import build_pseudocode
from ...viewmodel.payload.types import Block, Program
from ...viewmodel.registry import ALGORITHMS
from ...viewmodel.state.code_state import (
    FINISHED_ASSIGNMENTS,
    MAX_SOURCE_LENGTH,
    MEMORY_LIMIT_MB,
    TIME_LIMIT_SECONDS,
    compute_setup_id,
    list_parameter_names,
)
from ...viewmodel.state.session_state import SessionState
from ...viewmodel.state.settings import SETTINGS, Settings
from .. import controls
from ..brushes import list_tile_brushes
from ..content import PageContent
from .screen import show_submission

_TAB_LABELS = {
    "own": N_("Your code"),
    "algorithm": N_("Algorithm"),
    "solution": N_("Solution"),
    "shared": N_("Shared"),
}
_ARGUMENTS = {
    "P": N_("P[s][a] lists the outcomes of an action, each as (p, s2, r, terminated)."),
    "policy": N_("policy[s, a] is the probability of the action a in the state s."),
    "env": N_("env is a Gymnasium environment: call env.reset() and env.step(a)."),
    "V": N_("V is an array with one value for each state. Change it in place."),
    "Q": N_("Q is an array with one row for each state. Change it in place."),
}


def build_code_page(state: SessionState) -> PageContent:
    code, assignment = state.code, load_assignments()[state.code.assignment]
    submission, setups = code.submission, code.list_setups(state.world, state.settings)
    missing = {}
    if submission and not submission.stop_cause and state.world.mdp.start.any():
        missing = {compute_setup_id(s): s.to_json() for s in setups if s not in submission.results}
    program = Program(
        storageKey=code.storage_key,
        starter=assignment.starter,
        fixedSource={"solution": assignment.solution, "shared": code.shared_source}.get(code.tab),
        fileName=f"{assignment.name}.py",
        mainBlock=assignment.main_block,
        maxLength=MAX_SOURCE_LENGTH,
        timeLimitSeconds=TIME_LIMIT_SECONDS,
        memoryLimitBytes=MEMORY_LIMIT_MB * 10**6,
        submissionId=submission.id if submission else "",
        setups=json.dumps(missing) if missing else "",
        markedLine=None,
        verdictEvent=None,
    )
    page = show_submission(state, setups, program)
    page.subject, page.program = translate_text(ALGORITHMS[assignment.name].label), program
    page.toolbar = [controls.build_world_bar(state)]
    page.brushes, page.tools = list_tile_brushes(), controls.build_undo_buttons(state)
    page.options += _build_settings_button(state)
    if "arguments" in state.expanded:  # the footer has no height for the settings and the chart
        page.footer = [_build_settings(state), *page.footer * bool(page.inspector)]
    page.controls = [_build_bar(state, is_running=bool(missing)), *_build_more(state)]
    if code.tab == "algorithm":
        page.controls += _build_algorithm(assignment.name)
    else:
        page.controls.append({"kind": "editor"})
    return page


def _build_bar(state: SessionState, is_running: bool) -> Block:
    code, finished = state.code, state.storage.read_list(FINISHED_ASSIGNMENTS)
    names = {
        name: translate_text(ALGORITHMS[name].label) + " ✓" * (name in finished)
        for name in load_assignments()
    }
    menu = build_control(
        "select",
        "assignment",
        _("Assignment"),
        {"kind": "open_assignment"},
        value=code.assignment,
        options=build_options(names),
        style="unlabelled strong",
    )
    labels = {tab: translate_text(label) for tab, label in _TAB_LABELS.items()}
    labels = {tab: label for tab, label in labels.items() if tab != "shared" or code.shared_source}
    tabs = build_segments("tab", _("Show"), {"kind": "open_code_tab"}, code.tab, labels)
    (more,) = controls.build_disclosure(state, "code", _("More"), list)
    label, kind = (_("Stop"), "stop_program") if is_running else (_("Run"), "run_program")
    run = build_button(
        "run", label, {"kind": kind}, style="primary", help=_("Ctrl+Enter runs the program")
    )
    return build_group("code-bar", "code-bar", [menu, tabs, more, run])


def _build_more(state: SessionState) -> list[Block]:
    """The browser carries these out, since it holds the code."""
    if "code" not in state.expanded:
        return []
    has_earlier = state.storage.read_list(f"earlier {state.code.storage_key}")
    commands = {"save_program": _("Save as a file"), "open_program": _("Open a file")}
    if state.code.tab in ("solution", "shared"):
        commands["copy_program"] = _("Copy to your code")
    else:
        commands["reset_program"] = _("Reset")
    commands |= {"restore_program": _("Bring back your earlier code")} if has_earlier else {}
    buttons = [
        build_button(kind, text, {"kind": kind}, style="small") for kind, text in commands.items()
    ]
    return [build_group("code-commands", "row", buttons)]


def _build_algorithm(name: str) -> list[Block]:
    sentences = [translate_text(_ARGUMENTS[one]) for one in PARAMETERS[name] if one in _ARGUMENTS]
    listing = build_pseudocode(Settings(method=name, tuned=False))
    return [listing, *(build_text(sentence, "quiet") for sentence in sentences)]


def _list_setting_names(state: SessionState) -> list[str]:
    return ["gamma", *(f"program_{name}" for name in list_parameter_names(state.code.assignment))]


def _build_settings_button(state: SessionState) -> list[Block]:
    """Its label states the values."""
    parameters = [SETTINGS[name] for name in _list_setting_names(state)]
    values = [
        f"{p.symbol} = {format_setting(state.settings[p.name])}" for p in parameters if p.symbol
    ]
    event, is_open = {"kind": "toggle_section", "name": "arguments"}, "arguments" in state.expanded
    label = "\N{EN SPACE}".join(values)
    return [
        build_button("arguments", label, event, value=is_open, help=_("Settings"), style="small")
    ]


def _build_settings(state: SessionState) -> Block:
    inputs = [
        (build_slider if SETTINGS[name].stops else build_input)(
            SETTINGS[name], state.settings[name]
        )
        for name in _list_setting_names(state)
    ]
    return build_group("arguments", "arguments", inputs)
