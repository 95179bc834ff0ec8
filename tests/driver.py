"""A session without a browser: sends events as the board does, and reads the payload."""

from itertools import count

import numpy as np

from gridsweep import engine
from gridsweep.pages.session import Session
from gridsweep.viewmodel.payload.codec import encode_message
from gridsweep.viewmodel.state.links import Link, encode_link
from gridsweep.viewmodel.state.settings import Settings
from gridsweep.viewmodel.tasks import FAILURE_MESSAGE
from tests.codec import decode_floats, decode_message

BLOCK_LISTS = (
    "header",
    "toolbar",
    "tools",
    "options",
    "controls",
    "results",
    "footer",
    "actions",
    "drawer",
)


def load_world(world):
    """A World, a preset's key, or a world's text."""
    if not isinstance(world, str):
        return world
    presets = engine.load_presets()
    return presets[world] if world in presets else engine.World.parse(world)


def build_fragment(world="three-routes", page="playground", **changes):
    world = load_world(world)
    settings = Settings().apply_changes({"gamma": world.gamma, **changes})
    return f"#page={page}&w={encode_link(Link(world, settings))}"


def flatten_blocks(blocks):
    for block in blocks or ():
        yield from flatten_blocks(block["blocks"]) if block["kind"] == "group" else [block]


class Driver:
    def __init__(
        self, world=None, page="playground", url=None, languages=(), storage=(), **changes
    ):
        self.session, self.languages = Session(), list(languages)
        self.storage = dict(storage)  # what the browser keeps
        self._numbers, self._parts, self.history = count(1), {}, []
        if url is None:
            url = build_fragment(world or "three-routes", page, **changes)
        self.send_event("open_url", value=url)

    @property
    def state(self):
        return self.session.state

    def send_event(self, kind, **fields):
        """Returns once every job, except those in the background, is done."""
        self._send_request([{"kind": kind, "number": next(self._numbers), **fields}])
        return self.wait_for_jobs(lambda job: not job.task.is_background)

    def wait_for_jobs(self, is_awaited=lambda job: True):
        while any(map(is_awaited, self.state.jobs.unfinished_jobs)):
            self._send_request([])
        assert FAILURE_MESSAGE not in self.text
        return self

    def _send_request(self, events):
        request = {"clientId": "test", "events": events, "languages": self.languages}
        request["storage"] = dict(self.storage)
        reply = self.session.handle_request(request | {"heldVersions": list(self._parts)})
        self.reply = reply = decode_message(encode_message(reply))
        self.storage |= reply["storage"]
        self.history += reply["history"]
        if payload := reply["payload"]:
            parts = [
                part for name in ("strings", "picture", "inspector") if (part := payload[name])
            ]
            for part in parts:
                part["content"] = part["content"] or self._parts[part["version"]]
            self._parts = {part["version"]: part["content"] for part in parts}
            self.payload = payload
            if payload["download"]:
                self.download = payload["download"]["data"].tobytes().decode()

    @property
    def blocks(self):
        lists = [self.payload[name] for name in BLOCK_LISTS]
        timeline = self.payload["timeline"] or {}
        return [
            block for blocks in (*lists, timeline.get("blocks")) for block in flatten_blocks(blocks)
        ]

    @property
    def text(self):
        """Every sentence, table and card on the page."""
        parts = []
        for block in self.blocks:
            parts += [block.get("text", ""), block.get("title", "")]
            parts += [
                one["text"] if isinstance(one, dict) else one for one in block.get("lines", ())
            ]
            parts += [
                cell for row in (block.get("header", ()), *block.get("rows", ())) for cell in row
            ]
        return " ".join(" ".join(parts).split())

    @property
    def picture(self):
        return self.payload["picture"]["content"]

    @property
    def panel(self):
        return self.picture["panels"][0]

    @property
    def charts(self):
        return [chart for block in self.blocks for chart in block.get("charts", ())]

    def get_lines(self, chart=0):
        return {trace["name"]: trace["y"] for trace in self.get_chart(chart)["figure"]["data"]}

    def get_chart(self, chart=0):
        """By its index or its name."""
        return next(one for i, one in enumerate(self.charts) if chart in (i, one["name"]))

    def get_values(self, frame=-1, panel=0):
        panel = self.picture["panels"][panel]
        return decode_floats(panel["values"]).reshape(len(panel["steps"]), -1)[frame]

    def get_inspector(self, frame=-1):
        """The frame's layout, and its numbers."""
        inspector = self.payload["inspector"]["content"]
        indices, numbers = inspector["layoutIndices"], inspector["numbers"]
        row = numbers.reshape(len(indices), -1)[frame] if numbers.size else np.empty(0)
        return inspector["layouts"][indices[frame]], row

    def get_inspector_lines(self, frame=-1):
        """The title, each action's sum, and the other lines."""
        layout, numbers = self.get_inspector(frame)

        def format_tokens(tokens):
            return "".join(t if isinstance(t, str) else f"{numbers[t]:.6g}" for t, _role in tokens)

        def format_line(line):
            return " ".join(filter(None, [line["label"], *map(format_tokens, line["terms"])]))

        sums = [" ".join(map(format_line, action["lines"])) for action in layout["actions"]]
        lines = [f"{format_line(line)} {line['note']}".strip() for line in layout["lines"]]
        return [
            text.replace("\xa0", " ") for text in (format_tokens(layout["title"]), *sums, *lines)
        ]

    def find_control(self, label):
        return next(
            (block for block in self.blocks if block.get("label") == label and "event" in block),
            None,
        )

    def press_button(self, label):
        return self.send_event(**self.find_control(label)["event"])

    def enter_value(self, label, value):
        return self.send_event(**self.find_control(label)["event"], value=value)

    def set_value(self, name, value):
        return self.send_event("set_value", name=name, value=value)

    def paint_cells(self, role, *cells):
        brush = {"role": role} if isinstance(role, str) else role
        return self.send_event("paint_cells", brush=brush, cells=cells)

    def open_all_formats(self):
        return self.press_button("Share").send_event("toggle_section", name="formats")

    def export_file(self, file_format, **fields):
        self.download = None
        return self.send_event("export_file", format=file_format, **fields).download
