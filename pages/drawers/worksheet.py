"""The choice of an exercise to print."""

from ...engine.analysis.exercises import SWEEP_KINDS
from ...viewmodel.exercises.options import DEFAULT_OPTIONS, WORKSHEET_OPTIONS
from ...viewmodel.exports.worksheet import write_worksheets
from ...viewmodel.messages import _, translate_error
from ...viewmodel.payload.blocks import build_button, build_group, build_input, build_text
from ...viewmodel.payload.types import Block, Text
from ...viewmodel.state.session_state import SessionState


def build_worksheet_drawer(state: SessionState) -> list[Block]:
    options = DEFAULT_OPTIONS | state.worksheet
    inputs = [
        build_input(option, options[name], {"kind": "set_worksheet_option"})
        for name, option in WORKSHEET_OPTIONS.items()
        if name != "sweep" or options["kind"] in SWEEP_KINDS
    ]
    form = build_group("worksheet-options", "pairs", inputs)
    try:
        preview = Text(kind="document", text=write_worksheets(state, False, 1), style="")
    except ValueError as error:
        return [form, build_text(translate_error(error), "error")]
    buttons = [
        build_button(key, label, {"kind": "export_file", "format": key}, icon="download")
        for key, label in (("worksheet", _("Save the worksheet")), ("answers", _("Save the key")))
    ]
    note = _("Open the saved file in a browser, and print it.")
    return [
        form,
        build_group("worksheet-files", "row", buttons),
        build_text(note, "quiet"),
        preview,
    ]
