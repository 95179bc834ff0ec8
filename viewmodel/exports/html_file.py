"""A run as one HTML file: the board's bundle and a recording, both compressed."""

import base64
import gzip
from dataclasses import replace

import numpy as np

from ...engine import AnyFrame
from ...engine.drawing.svg import escape_text
from ...engine.worlds.presets import ASSETS
from ..messages import _, current_language
from ..payload.blocks import build_text
from ..payload.codec import encode_message
from ..payload.picture import PictureData, encode_picture
from ..payload.run_picture import describe_setup
from ..payload.strings import build_strings
from ..payload.types import Block, Inspector, Part, Payload, Timeline
from ..results.run_result import AnyResult, Track
from ..views import create_view
from ..views.picture import build_runs_picture
from .source import ExportSource

MAX_BYTES = 990_000
MAX_INSPECTED_STATES = 1100
_MIN_FRAMES = 4
_INSPECTOR_DIGITS = 6  # three more than are shown, so that rounding twice seldom differs

_TEMPLATE = """<!doctype html>
<html lang="{language}"><meta charset="utf-8">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>{title}</title>
<body><script type="module">
const unpack = (text) => new Response(
  new Blob([Uint8Array.fromBase64(text)]).stream().pipeThrough(new DecompressionStream("gzip")),
  {{ headers: {{ "content-type": "text/javascript" }} }});
const {{ mountRecording }} = await import(URL.createObjectURL(await unpack("{bundle}").blob()));
mountRecording(await unpack("{recording}").bytes());
</script></body></html>
"""


def write_html_file(source: ExportSource) -> str:
    """With as many frames as fit in `MAX_BYTES`."""
    result, screen = source.get_run()
    fields = {
        "language": current_language.get(),
        "title": escape_text(describe_setup(result.setup)),
        "bundle": _pack_bytes((ASSETS / "board.js").read_bytes()),
    }
    if screen.view == "successor":  # one picture, which no frame of the run holds
        payload = _build_payload(source.build_picture(), has_inspector=False)
        return _TEMPLATE.format(**fields, recording=_pack_bytes(encode_recording(payload, [])))
    available_bytes = MAX_BYTES - len(_TEMPLATE.format(**fields, recording="").encode())
    max_cells = create_view(result).max_recorded_cells
    frame_count = min(max_cells // result.setup.world.mdp.states, len(result.track.steps))
    while True:
        thinned = replace(result, track=_thin_track(result.track, max(frame_count, _MIN_FRAMES)))
        recording = _pack_bytes(_record_run(thinned, screen.view))
        if len(recording) <= available_bytes or frame_count <= _MIN_FRAMES:
            return _TEMPLATE.format(**fields, recording=recording)
        frame_count = int(0.7 * frame_count * available_bytes / len(recording))


def encode_recording(payload: Payload, inspectors: list[Inspector], link: object = None) -> bytes:
    """For `Recording` in frontend/transport/recorded.ts."""
    rounded = [one | {"numbers": _round_numbers(one["numbers"])} for one in inspectors]
    return encode_message({"payload": payload, "inspectors": rounded, "link": link})


def _pack_bytes(data: bytes) -> str:
    return base64.b64encode(gzip.compress(data, 6, mtime=0)).decode()


def _round_numbers(numbers: np.ndarray) -> np.ndarray:
    """Digits that are never shown would only resist compression."""
    with np.errstate(all="ignore"):
        scale = np.maximum(10 ** (_INSPECTOR_DIGITS - 1 - np.floor(np.log10(abs(numbers)))), 1)
        rounded = np.copysign(np.floor(abs(numbers) * scale + 0.5) / scale, numbers)
    return np.where(np.isfinite(rounded), rounded, numbers)


def _thin_track(track: Track[AnyFrame], frame_count: int) -> Track[AnyFrame]:
    """The first frames are consecutive, and the gaps then widen up to the last frame."""
    spare_count = max(len(track.steps) - frame_count, 0)
    ranks = np.arange(min(frame_count, len(track.steps)))
    skipped = spare_count * np.maximum(2 * ranks / (frame_count - 1) - 1, 0) ** 2
    kept = (ranks + skipped.round().astype(int)).tolist()
    return Track(
        [track.steps[i] for i in kept],
        [track.frames[i] for i in kept],
        track.action_masks[kept],
        [track.routes[track.route_indices[i]] for i in kept],
        ranks.tolist(),
    )


def _record_run(result: AnyResult, view: str) -> bytes:
    mdp = result.setup.final_world.mdp
    run = create_view(result)
    picture = build_runs_picture("recorded", [result.setup], [run], [""], view)
    states = range(mdp.states if mdp.states <= MAX_INSPECTED_STATES else 0)
    inspectors = [run.build_inspector(state) for state in states]
    payload = _build_payload(picture, has_inspector=bool(inspectors))
    if inspectors:
        payload["inspector"] = Part(version="first", content=inspectors[mdp.start.argmax()])
    return encode_recording(payload, inspectors)


def _build_payload(picture: PictureData, has_inspector: bool) -> Payload:
    """The board, the timeline and the inspector: what works without Python."""
    caption = build_text(picture.caption, "title")
    results: list[Block] = [
        build_text(_("Click a cell to inspect it."), "quiet"),
        {"kind": "inspector"},
    ]
    timeline = Timeline(
        step=-1,
        event={"kind": "set_value", "name": "frame"},
        playId="recorded",
        beforeFirst=None,
        afterLast=None,
        blocks=[],
    )
    return Payload(
        language=current_language.get(),
        page="playground",
        title=picture.caption,
        strings=Part(version="strings", content=build_strings()),
        navigation=[],
        header=[],
        toolbar=[caption],
        brushes=[],
        tools=[],
        options=[],
        footer=[],
        banner=[caption],
        picture=Part(version="picture", content=encode_picture(picture)),
        inspector=None,
        isInspectable=has_inspector,
        agentState=None,
        animation=None,
        timeline=timeline if len(picture.panels[0].steps) > 1 else None,
        controls=[],
        results=results if has_inspector else [],
        actions=[],
        drawer=[],
        download=None,
        slide=None,
    )
