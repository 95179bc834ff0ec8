"""Lessons: the choice among them, and the textbooks' figures."""

from ...engine.validation import format_value
from ...viewmodel.lessons.catalog import TEXTBOOK, list_lesson_paths, load_lesson_file
from ...viewmodel.lessons.lesson import Lesson
from ...viewmodel.messages import _, translate_text
from ...viewmodel.payload.blocks import (
    build_button,
    build_control,
    build_group,
    build_options,
    build_text,
)
from ...viewmodel.payload.picture import PictureData, create_blank_panel
from ...viewmodel.payload.types import Block, Option
from ...viewmodel.state.session_state import SessionState
from ..content import Deferred, PageContent
from .lesson import build_lesson_page
from .textbook import build_textbook_page


def build_lessons_page(state: SessionState) -> PageContent:
    lessons: dict[str, Lesson | ValueError] = {}
    for name, path in list_lesson_paths().items():
        try:
            lessons[name] = load_lesson_file(path)
        except ValueError as error:
            lessons[name] = error
    requested = state.lesson.name
    name = requested if requested in (*lessons, TEXTBOOK) else next(iter(lessons))

    if name == TEXTBOOK:
        page = build_textbook_page(state)
    elif isinstance(selected := lessons[name], Lesson):
        page = build_lesson_page(state, selected)
    else:
        blank = PictureData([create_blank_panel(state.world)], "error")
        page = PageContent(Deferred(f"error {name}", lambda: blank))
        page.results = [build_text(str(selected), "error")]
    if requested and requested != name:
        text = _(
            "There is no lesson called {name}, so this is the first.", name=format_value(requested)
        )
        page.controls.insert(0, build_text(text, "warning"))
    page.toolbar.insert(0, _build_lesson_bar(state, _list_options(lessons), name))
    return page


def _list_options(lessons: dict[str, Lesson | ValueError]) -> list[Option]:
    """Numbered, by chapter. A lesson with no chapter joins those that follow the chapters."""
    chapters: dict[str, dict[str, str]] = {}
    for name, lesson in lessons.items():
        chapter, title = "", name
        if isinstance(lesson, Lesson):
            chapter = translate_text(lesson.translate_text(lesson.chapter))
            title = lesson.translate_text(lesson.title)
        chapters.setdefault(chapter, {})[name] = title
    options: list[Option] = []
    for chapter in sorted(chapters, key=lambda chapter: not chapter):
        numbered = enumerate(chapters[chapter].items(), start=len(options) + 1)
        options += build_options({name: f"{n}. {title}" for n, (name, title) in numbered}, chapter)
    return options + build_options({TEXTBOOK: _("Textbook figures")})


def _build_lesson_bar(state: SessionState, options: list[Option], name: str) -> Block:
    names = [option["value"] for option in options]
    following = names[(names.index(name) + 1) % len(names)]
    menu = build_control(
        "select",
        "lesson",
        _("Lesson"),
        {"kind": "open_lesson"},
        value=name,
        options=options,
        style="unlabelled grow",
    )
    buttons = [
        build_button(
            "next", _("Next"), {"kind": "open_lesson", "value": following}, icon="forward"
        ),
        build_button("playground", _("Open in the playground"), {"kind": "open_in_playground"}),
    ]
    return build_group("lesson", "row", [menu, *buttons])
