"""What the static site shows before Python has loaded, recorded when the site is built."""

from ...pages.runs import Runs
from ...pages.session import Session
from ...viewmodel.exports.html_file import encode_recording
from ...viewmodel.messages import N_, current_language, translate_text

_LOADING_STRINGS = {
    "loading": N_("Loading Python… Your edits are kept until it is ready."),
    "failed": N_("Python could not be loaded. Check the connection."),
    "retry": N_("Try again"),
}


def translate_loading_strings(language: str) -> dict[str, str]:
    with current_language.set(language):
        return {key: translate_text(message) for key, message in _LOADING_STRINGS.items()}


def record_opening(language: str) -> bytes:
    """The first page of a new session, with every job finished and every cell's inspector."""
    session = Session()
    state = session.state
    state.request_playback()
    with current_language.set(language):
        payload = session.build_payload()
        while state.jobs.unfinished_jobs:
            if state.jobs.advance_jobs():
                payload = session.build_payload()
        (run,) = Runs(state, [state.setup]).views
        inspectors = [run.build_inspector(cell) for cell in range(state.world.mdp.states)]
    return encode_recording(payload, inspectors)
