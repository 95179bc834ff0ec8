"""Events that open a page, a URL or a drawer."""

from urllib.parse import parse_qsl

from ...engine.validation import format_value
from ..messages import LANGUAGES, _, match_language
from ..payload.types import Event
from ..state.links import decode_link
from ..state.session_state import SessionState
from ..state.settings import Settings
from .code import open_default_world, select_assignment
from .handlers import register_handler
from .lessons import restore_lesson


@register_handler
def open_url(state: SessionState, event: Event) -> None:
    """A link, a reload or the Back button. Links of version 1 have their fields in the query."""
    query, _hash, fragment = str(event["value"]).removeprefix("?").partition("#")
    fields = dict(parse_qsl(query) + parse_qsl(fragment))
    is_first = not state.is_open
    state.is_open = True
    if is_first:  # Back does not take back a choice of language
        state.language = match_language([fields.get("lang", "")])
    state.show_page(fields["page"] if fields.get("page") in state.pages else "playground")
    if state.page == "lessons":
        restore_lesson(state, fields, {})  # so that a damaged link still opens its slide
    if "w" not in fields:
        if state.page == "code":
            open_default_world(state)
            select_assignment(state, fields.get("assignment", state.code.assignment))
        if is_first and state.page == "playground":
            state.request_playback()
        return
    link = decode_link(fields["w"])
    if link.world != state.world:
        state.remember_world()
        state.manual_control = None
    state.replace_all(link.world, link.settings)
    if state.page == "lessons":
        restore_lesson(state, fields, link.lesson)
    elif state.page == "code":
        select_assignment(state, fields.get("assignment", state.code.assignment), link.program)


@register_handler
def open_page(state: SessionState, event: Event) -> None:
    if event["value"] not in state.pages:
        return
    settings = state.settings
    if event["value"] == "compare" and state.page == "playground":
        # The user's own choice of boards stays, until they choose a method that it lacks.
        is_missing = all(one.method != settings.method for one in settings.list_compared_methods())
        if is_missing and (state.is_method_new or settings.contenders == Settings().contenders):
            state.settings = settings.choose_rival()
        state.is_method_new = False
        if settings.opened:
            state.change_settings(view="tracks")
    if event["value"] == "code":
        open_default_world(state)
    state.show_page(event["value"])


@register_handler
def toggle_drawer(state: SessionState, event: Event) -> None:
    """A drawer's kind, such as "edit", closes any of its tabs."""
    is_open = event["drawer"] in (state.drawer, state.drawer.partition("-")[0])
    state.drawer, state.map_import = "" if is_open else str(event["drawer"]), None


@register_handler
def open_drawer(state: SessionState, event: Event) -> None:
    state.drawer = str(event["value"])


@register_handler
def toggle_section(state: SessionState, event: Event) -> None:
    state.expanded ^= {str(event["name"])[:100]}


@register_handler
def set_language(state: SessionState, event: Event) -> None:
    if event["value"] not in LANGUAGES:
        raise ValueError(
            _("There is no language called {name}.", name=format_value(event["value"]))
        )
    state.language = event["value"]
