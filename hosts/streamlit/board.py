"""The board as a Streamlit component. The script carries requests if the HTTP route cannot."""

import streamlit as st

from ...engine.worlds.presets import ASSETS
from ...viewmodel.payload.codec import encode_message
from ..plotly_script import PLOTLY_PATH
from .sessions import store

_KEY = "board"
# Streamlit's menu, with the choice of theme, stays above the board. On a phone it would cover it.
_PAGE_STYLE = """<style>
[data-testid="stHeader"] { height: 2.8rem; min-height: 0; background: none; }
[data-testid="stHeader"], [data-testid="stHeader"] * { pointer-events: none !important; }
[data-testid="stHeader"] button { pointer-events: auto !important; }
[data-testid="stStatusWidget"], [data-testid="stAppDeployButton"] { display: none; }
[data-stale="true"] { opacity: 1 !important; }
@media (max-width: 760px) { [data-testid="stHeader"] { display: none; } }
</style>"""

_mount_component = st.components.v2.component(
    "gridsweep_board", js=(ASSETS / "board.js").read_text("utf-8"), isolate_styles=False
)


def _answer_request() -> None:
    if message := st.session_state[_KEY].get("request"):
        request = message.get("request")  # without one, the board asks for plotly.js
        reply = store.handle_request(request) if request else PLOTLY_PATH.read_text("utf-8")
        st.session_state.reply = encode_message({"requestId": message["requestId"], "reply": reply})


def show_page() -> None:
    st.set_page_config("gridsweep", str(ASSETS / "icon.svg"), layout="wide")
    st.html(_PAGE_STYLE)
    _mount_component(
        key=_KEY, data=st.session_state.get("reply"), on_request_change=_answer_request
    )
