"""The verdict on a program in words, and its first wrong number beside the right one."""

from collections.abc import Iterable

from ...engine.analysis.programs.setups import ProgramSetup, list_checker_setups
from ...engine.analysis.programs.verdicts import (
    Calculation,
    ProgramDiagnosis,
    Sentence,
    WrongNumber,
)
from ...viewmodel.code.transfer import MAX_OUTPUT_LENGTH
from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_button, build_group, build_text
from ...viewmodel.payload.inspector import build_layout, build_line
from ...viewmodel.payload.types import Block, InspectorLayout, InspectorLine, Text, Token
from ...viewmodel.registry import ALGORITHMS
from ...viewmodel.state.code_state import MEMORY_LIMIT_MB, TIME_LIMIT_SECONDS, Submission

_STOP_MESSAGES = {
    "stopped": N_("You stopped the program."),
    "timeout": N_("The program was stopped, since it ran for more than {seconds} seconds."),
    "memory": N_("The program was stopped, since it needed more than {megabytes} MB of memory."),
}
_CHECK_SIGNS = {"passed": "✓", "failed": "✗", "not_reached": "–"}


def build_verdict(style: str, headline: str, details: Iterable[str] = ()) -> Block:
    blocks = [build_text(headline, "subheading"), build_text(" ".join(details), "")]
    return build_group("verdict", f"verdict column {style}", blocks)


def describe_stop(submission: Submission) -> Block:
    message = _STOP_MESSAGES.get(
        submission.stop_cause, N_("Python failed while it ran the program.")
    )
    style = "" if submission.stop_cause == "stopped" else "wrong"
    advice = _("You can run it again.")
    if submission.stop_cause == "timeout":
        advice = _(
            "Check that each loop ends. A right program can also take this long: "
            "then try a smaller world, a smaller γ or fewer episodes."
        )
    return build_verdict(
        style, _(message, seconds=TIME_LIMIT_SECONDS, megabytes=MEMORY_LIMIT_MB), [advice]
    )


def describe_gap(line: int) -> Block:
    advice = _("Replace the three dots with what the comment above them describes.")
    return build_verdict("", _("Line {line} still has a gap.", line=line), [advice])


def describe_diagnosis(
    diagnosis: ProgramDiagnosis, shown: ProgramSetup, is_own: bool
) -> list[Block]:
    style = {True: "right", False: "wrong", None: ""}[diagnosis.is_correct]
    headline, details = (
        _translate_sentence(diagnosis.headline),
        list(map(_translate_sentence, diagnosis.details)),
    )
    if diagnosis.is_correct and not is_own:
        headline = _("This program is right. Now write your own, under Your code.")
    blocks: list[Block] = []
    if diagnosis.cause and diagnosis.setup and diagnosis.setup != shown:
        details.append(_("This happens in one of the checker's own worlds."))
        index = list_checker_setups(shown.algorithm).index(diagnosis.setup)
        event = {"kind": "open_checker_world", "index": index}
        blocks.append(build_button("checker-world", _("Open that world"), event, style="small"))
    checks = [
        build_text(f"{_CHECK_SIGNS[check.status]} {_translate_sentence(check.label)}", check.status)
        for check in diagnosis.checks
    ]
    return [
        build_verdict(style, headline, details),
        *blocks,
        build_group("checks", "checks column", checks),
    ]


def describe_output(output: str) -> list[Block]:
    note = _("Only the first {limit} characters are shown.", limit=f"{MAX_OUTPUT_LENGTH:,}")
    blocks: list[Block] = [
        build_text(_("Printed output"), "title"),
        Text(kind="code", text=output[:MAX_OUTPUT_LENGTH], style="output"),
        *[build_text(note, "quiet")] * (len(output) > MAX_OUTPUT_LENGTH),
    ]
    return blocks if output else []


def describe_wrong_number(wrong: WrongNumber, algorithm: str) -> InspectorLayout:
    lines = [
        build_line("sum", wrong.context, label=_("The step") if wrong.step else _("The backup")),
        _build_calculation(wrong.actual_calculation, _("Your program")),
        _build_calculation(wrong.expected_calculation, translate_text(ALGORITHMS[algorithm].label)),
    ]
    return build_layout(wrong.state, [], "", lines) | {"wrongEntry": (wrong.state, wrong.action)}


def _build_calculation(calculation: Calculation, label: str) -> InspectorLine:
    terms: list[list[Token]] = [
        [(text, "read" * is_marked)] for text, is_marked in calculation.terms
    ]
    result = [("= " * bool(terms), ""), (calculation.result, "result")]
    return build_line("sum", [token for term in terms for token in term], result, label=label)


def _translate_sentence(sentence: Sentence) -> str:
    return translate_text(sentence.template).format(**sentence.fields)
