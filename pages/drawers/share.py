"""What can be taken away from the screen: first its link, then the common files, then the rest."""

from functools import cache

from ...viewmodel.exports import EXPORTERS, ExportSource
from ...viewmodel.exports.python_script import write_script
from ...viewmodel.lessons.catalog import DRAFT
from ...viewmodel.messages import _, current_language, translate_text
from ...viewmodel.payload.blocks import build_button, build_control, build_group, build_text
from ...viewmodel.payload.types import Block, Control, Text
from ...viewmodel.state.session_state import SessionState
from ..content import PageContent
from ..controls import build_disclosure


def create_export_source(
    state: SessionState, page: PageContent, argument: str = ""
) -> ExportSource:
    step, build_picture = page.timeline["step"] if page.timeline else -1, cache(page.picture.build)
    return ExportSource(
        state,
        build_picture,
        step,
        page.figures,
        page.result,
        page.screen,
        argument,
    )


def build_export_control(key: str) -> Control:
    exporter, event = EXPORTERS[key], {"kind": "export_file", "format": key}
    if example := exporter.example_argument:
        label = translate_text(exporter.label)
        return build_control("field", key, label, event, value=example, submitLabel=_("Save"))
    return build_button(key, translate_text(exporter.label), event, icon="download")


def build_link_control(state: SessionState) -> Control:
    code = state.code  # the link holds the program on screen, which the address does not
    program = (
        code.shared_source if code.tab == "shared" else state.storage.read_text(code.storage_key)
    )
    link = f"?lang={current_language.get()}#{state.build_url(program).partition('#')[2]}"
    return build_control("link", "link", _("Copy link"), {"kind": ""}, value=link)


def _build_lesson_buttons(state: SessionState) -> list[Control]:
    add = build_button("capture", _("Add to lesson"), {"kind": "capture_slide"}, icon="plus")
    event = {"kind": "open_lesson", "value": DRAFT, "edits": True}
    edit = build_button("open-draft", _("Open your lesson"), event, icon="forward")
    can_capture = bool(state.lesson.name) if state.page == "lessons" else not state.own_values
    can_capture &= state.page != "code"
    event = {"kind": "capture_slide", "asChallenge": True}
    challenge = build_button("challenge", _("Add the route as a challenge"), event, icon="plus")
    challenge["help"] = _("A slide on which students must make this route optimal")
    buttons = [add] * can_capture + [challenge] * (can_capture and state.page == "playground")
    return buttons + [edit] * bool(state.storage.read_text(DRAFT))


def build_share_drawer(state: SessionState, page: PageContent) -> list[Block]:
    blocks: list[Block] = []
    if state.has_url:
        blocks.append(build_link_control(state))
        note = _("The link opens this screen, with its world and settings.")
        if state.manual_control:
            note = _(
                "The link holds the world and the settings. To keep your moves, "
                "add this screen to a lesson."
            )
        if state.page == "code":
            note = _(
                "The link holds your code, the world and the settings. It runs nothing by itself."
            )
        blocks.append(build_text(note, "quiet"))
    buttons = [build_button("png", _("Picture"), {"kind": "save_png"}, icon="camera")]
    if state.page != "lessons":
        event = {"kind": "open_drawer", "value": "worksheet"}
        buttons.append(build_button("open-worksheet", _("Worksheet"), event, icon="sheet"))
        buttons.append(build_export_control("world"))
    if page.slide:
        labels = {False: _("Print as a handout"), True: _("Print with the answers")}
        buttons += [
            build_button(
                f"print-{value}",
                label,
                {"kind": "print_handout", "hasAnswers": value},
                icon="sheet",
            )
            for value, label in labels.items()
        ]
    buttons += _build_lesson_buttons(state)
    more = build_disclosure(state, "formats", _("More"), lambda: _list_other_formats(state, page))
    return [*blocks, build_group("common-formats", "column menu", buttons), *more]


def _list_other_formats(state: SessionState, page: PageContent) -> list[Block]:
    source = create_export_source(state, page)
    video = build_button("video", _("The run as a video"), {"kind": "record_video"}, icon="video")
    buttons = [video] if page.timeline else []
    buttons += [
        build_export_control(key)
        for key, exporter in EXPORTERS.items()
        if exporter.label and key != "world" and exporter.is_available(source)
    ]
    blocks: list[Block] = [build_group("formats", "column menu", buttons)]
    if page.screen and EXPORTERS["python"].is_available(source):
        blocks.append(Text(kind="code", text=write_script(page.screen), style=""))
    return blocks
