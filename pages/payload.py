"""From a session's state to what the board shows. Nothing here changes that state."""

from collections.abc import Callable, Collection

import numpy as np

from ..viewmodel.exports import EXPORTERS
from ..viewmodel.messages import LANGUAGES, _, current_language, translate_text
from ..viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_icon_button,
    build_options,
    build_text,
)
from ..viewmodel.payload.picture import PictureData, create_empty_panel, encode_picture
from ..viewmodel.payload.run_picture import describe_world
from ..viewmodel.payload.strings import build_strings
from ..viewmodel.payload.types import Block, Download, Part, Payload
from ..viewmodel.state.session_state import PAGES, SessionState
from ..viewmodel.tasks import FAILURE_MESSAGE
from .code import build_code_page
from .compare import build_compare_page
from .content import Deferred, PageContent
from .controls import build_drawer_button, build_method_menu, build_undo_buttons, build_world_bar
from .discount import build_discount_page
from .drawers import DRAWERS_UNDER_CONTROLS, build_drawer
from .drawers.share import create_export_source
from .lessons import build_lessons_page
from .playground import build_playground

_PAGE_BUILDERS = {
    "playground": build_playground,
    "discount": build_discount_page,
    "compare": build_compare_page,
    "lessons": build_lessons_page,
    "code": build_code_page,
}


def build_page(state: SessionState) -> PageContent:
    """From the results that are ready. The others are left as unfinished jobs in `state.jobs`."""
    return _PAGE_BUILDERS[state.page](state)


def assemble_payload(
    state: SessionState,
    page: PageContent,
    held_versions: Collection[str] = (),
    download: Download | None = None,
) -> Payload:
    language = current_language.get()

    def build_part[Content](version: str, build: Callable[[], Content]) -> Part[Content]:
        version = f"{language} {version}"
        return Part(version=version, content=None if version in held_versions else build())

    messages = _list_messages(state)
    inspector, drawer = page.inspector, build_drawer(state, page)
    if page.slide and drawer:  # beside the slide, so that it covers none of it
        page.slide["editor"], drawer, messages = [drawer[0], *messages, *drawer[1:]], [], []
    keeps_controls = not drawer or state.drawer.partition("-")[0] in DRAWERS_UNDER_CONTROLS
    return Payload(
        language=language,
        page=state.page,
        title=_build_title(state, page),
        strings=build_part("strings", build_strings),
        navigation=build_options(
            {key: translate_text(label) for key, label in state.pages.items()}
        ),
        header=_build_header(state, language),
        toolbar=page.toolbar,
        brushes=page.brushes,
        tools=page.tools,
        options=page.options,
        footer=page.footer,
        banner=[_build_headline(state, page), *messages, *page.banner],
        picture=build_part(
            f"picture {page.picture.version}", lambda: encode_picture(page.picture.build())
        ),
        inspector=build_part(f"inspector {inspector.version}", inspector.build)
        if inspector
        else None,
        isInspectable=page.is_inspectable,
        agentState=page.agent_state,
        animation=page.animation,
        timeline=page.timeline,
        controls=[*(page.controls if keeps_controls else ()), *(() if drawer else messages)],
        results=(page.results or []) if state.jobs.has_failures else page.results,
        actions=page.actions,
        drawer=[*drawer[:1], *messages, *drawer[1:]] if drawer else [],
        download=download,
        slide=page.slide,
        program=page.program,
    )


def build_failure_page(state: SessionState) -> PageContent:
    """After a fault in one page, the user can still undo, edit, or save the world."""
    picture = PictureData([create_empty_panel(state.world)], "failure")
    page = PageContent(Deferred(f"failure {hash(state.world)}", lambda: picture))
    page.toolbar = [build_world_bar(state)]
    page.tools = build_undo_buttons(state)
    page.controls = [build_method_menu(state.settings.method, {})]
    page.results = [build_text(translate_text(FAILURE_MESSAGE), "error")]
    return page


def _list_messages(state: SessionState) -> list[Block]:
    failure = translate_text(FAILURE_MESSAGE) * state.jobs.has_failures
    texts = (state.error, "error"), (failure, "error"), (state.notice, "answer")
    return [build_text(text, style) for text, style in texts if text]


def _build_title(state: SessionState, page: PageContent) -> str:
    subject = page.subject or describe_world(state.world)
    return f"{subject} · {translate_text(PAGES[state.page])} · gridsweep"


def _build_header(state: SessionState, language: str) -> list[Block]:
    menu = build_control(
        "select",
        "language",
        _("Language"),
        {"kind": "set_language"},
        value=language,
        options=build_options(LANGUAGES),
        style="unlabelled plain",
    )
    present = build_button("present", _("Present"), {"kind": "toggle_presenter"})
    return [menu, build_drawer_button(state, "share", _("Share")), present]


def _build_headline(state: SessionState, page: PageContent) -> Block:
    panels = (  # the other pages always show their charts
        ("backup", _("Calculation (B)"), page.is_inspectable or page.inspector),
        ("chart", _("Chart (C)"), page.figures and state.page in ("playground", "compare")),
    )
    buttons = [
        build_button(f"toggle-{name}", label, {"kind": "toggle_panel", "name": name}, style="small")
        for name, label, is_available in panels
        if is_available
    ]
    close = build_icon_button("close", _("Leave the presenter view"), {"kind": "toggle_presenter"})
    return build_group("headline", "", [build_text(page.headline, "title"), *buttons, close])


def build_download(state: SessionState, page: PageContent) -> Download | None:
    """The requested file, as soon as the page's results are complete. Raises ValueError."""
    request, jobs = state.export, state.jobs.unfinished_jobs
    if not request or not (exporter := EXPORTERS.get(request.subject)):
        return None
    is_waiting = any(not job.task.is_background for job in jobs)
    if is_waiting and request.subject not in ("world", "lesson"):
        return None
    text = exporter.write(create_export_source(state, page, request.argument))
    # Without a byte-order mark, Excel reads a CSV file in the system's legacy encoding.
    encoding = "utf-8-sig" if exporter.media_type == "text/csv" and not text.isascii() else "utf-8"
    data = np.frombuffer(text.encode(encoding, "replace"), np.uint8)
    return Download(
        id=request.id, name=exporter.get_file_name(state), mediaType=exporter.media_type, data=data
    )
