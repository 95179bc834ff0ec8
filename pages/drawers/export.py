"""What can be taken away from the page on screen."""

from functools import cache

from ...viewmodel.exports import EXPORTERS, Exporter, ExportSource
from ...viewmodel.exports.python_script import write_script
from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.blocks import build_button, build_control, build_group, build_text
from ...viewmodel.payload.types import Block, Control, Text
from ...viewmodel.state.session_state import SessionState
from ..content import PageContent
from ..run_parts import build_inspector


def create_export_source(
    state: SessionState, page: PageContent, argument: str = ""
) -> ExportSource:
    step = page.timeline["step"] if page.timeline else -1
    build_picture = cache(page.picture.build)
    return ExportSource(
        state, build_picture, step, page.figures, page.result, build_inspector, argument
    )


def _build_export_control(key: str, exporter: Exporter) -> Control:
    label, event = translate_text(exporter.label), {"kind": "export_file", "format": key}
    if example := exporter.example_argument:
        return build_control("field", key, label, event, value=example, submitLabel=_("Save"))
    return build_button(key, label, event, icon="download")


def build_export_drawer(state: SessionState, page: PageContent) -> list[Block]:
    source = create_export_source(state, page)
    buttons = [build_button("png", _("The board as a PNG"), {"kind": "save_png"}, icon="camera")]
    if page.timeline:
        buttons.append(
            build_button("video", _("The run as a video"), {"kind": "record_video"}, icon="video")
        )
    buttons += [
        _build_export_control(key, exporter)
        for key, exporter in EXPORTERS.items()
        if exporter.label and exporter.is_available(source)
    ]
    if state.page != "lessons":
        event = {"kind": "open_drawer", "drawer": "worksheet"}
        buttons.append(build_button("open-worksheet", _("Worksheet"), event))
    blocks: list[Block] = [build_group("formats", "column menu", buttons)]
    if state.has_url:
        note = _("The address of this page holds the world and the settings.")
        blocks.append(build_text(note, "quiet"))
    if page.result and page.result.reason:
        script = write_script(page.result, state.settings.frame)
        blocks.append(Text(kind="code", text=script, style=""))
    return blocks
