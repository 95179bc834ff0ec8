"""The panels that open beside the board."""

from ...viewmodel.messages import N_, _, translate_text
from ...viewmodel.payload.blocks import build_group, build_icon_button, build_text
from ...viewmodel.payload.types import Block
from ...viewmodel.state.session_state import SessionState
from ..content import PageContent
from .edit import EDIT_TABS, build_edit_drawer
from .settings import build_settings_drawer
from .share import build_share_drawer
from .worksheet import build_worksheet_drawer

DRAWERS_UNDER_CONTROLS = ("settings", "compared")  # every other drawer takes their place
_TITLES = {
    "edit": N_("Edit the world"),
    "share": N_("Share"),
    "settings": N_("Settings"),
    "compared": N_("Settings"),
    "homework": N_("Check my values"),
    "worksheet": N_("Worksheet"),
}


def build_drawer(state: SessionState, page: PageContent) -> list[Block]:
    """A drawer's name is its kind, and optionally a dash and a tab or an index."""
    kind, _dash, detail = state.drawer.partition("-")
    blocks = page.drawer
    if kind == "edit" and state.page != "lessons":
        blocks = build_edit_drawer(state, detail if detail in EDIT_TABS else "")
    elif kind == "share":
        blocks = build_share_drawer(state, page)
    elif kind == "worksheet" and state.page != "lessons":
        blocks = build_worksheet_drawer(state)
    elif kind == "settings" and state.page == "playground":
        blocks = build_settings_drawer(state)
    if not blocks:
        return []
    close = build_icon_button("close", _("Close"), {"kind": "toggle_drawer", "drawer": kind})
    title = build_text(translate_text(_TITLES[kind]), "title")
    return [build_group("title", "", [title, close]), *blocks]
