"""What the static site shows before Python has loaded, recorded when the site is built."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qs, urlencode

from ...pages.runs import Runs
from ...pages.session import Session
from ...viewmodel.events import apply_event
from ...viewmodel.exports.html_file import encode_recording
from ...viewmodel.lessons.catalog import list_lesson_paths, load_lesson
from ...viewmodel.messages import LANGUAGES, N_, current_language, translate_text
from ...viewmodel.payload.types import Payload
from ...viewmodel.state.links import unpack_link

_LOADING_STRINGS = {
    "loading": N_("Loading Python… Your edits are kept until it is ready."),
    "failed": N_("Python could not be loaded. Check the connection."),
    "retry": N_("Try again"),
}


def translate_loading_strings(language: str) -> dict[str, str]:
    with current_language.set(language):
        return {key: translate_text(message) for key, message in _LOADING_STRINGS.items()}


def write_openings(directory: Path) -> None:
    """One file for each language and screen, under the name that site.ts derives from a URL."""
    for page, lesson, slide in _list_screens():
        session = Session()
        state = session.state
        fields = urlencode({"page": page, "lesson": lesson, "slide": slide})
        apply_event(state, {"kind": "open_url", "value": f"#{fields}"})
        _version, link = unpack_link(parse_qs(state.url.removeprefix("#"))["w"][0])
        if page == "lessons":  # a slide has its own world and settings
            link = {"lesson": link["lesson"]}
        for language in LANGUAGES:
            with current_language.set(language):
                payload = _build_final_payload(session)
                inspectors = []
                if page == "playground":
                    (run,) = Runs(state, [state.setup]).views
                    inspectors = list(map(run.build_inspector, range(state.world.mdp.states)))
            path = directory / f"opening-{language}-{page}-{lesson}-{slide}.bin"
            path.write_bytes(encode_recording(payload, inspectors, link))


def _list_screens() -> Iterator[tuple[str, str, int]]:
    yield from ((page, "", 1) for page in ("playground", "discount", "lessons"))
    for name in list_lesson_paths():
        yield from (("lessons", name, index + 1) for index in range(len(load_lesson(name).slides)))


def _build_final_payload(session: Session) -> Payload:
    payload = session.build_payload()
    while session.state.jobs.unfinished_jobs:
        if session.state.jobs.advance_jobs():
            payload = session.build_payload()
    return payload
