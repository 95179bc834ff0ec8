"""An assignment is one file in assets/assignments: its solution, with a TODO above each gap."""

import re
from functools import cache
from typing import NamedTuple

from ...engine.analysis.programs.setups import PARAMETERS
from ...engine.worlds.presets import ASSETS
from ...engine.worlds.world import World
from ..messages import translate_text

DIRECTORY = ASSETS / "assignments"
_GAP = re.compile(r"# TODO: (?P<hint>.*)\n(?P<left>.*? \+?= )(?P<right>.*)")
_COMMENT = re.compile(r"(?<=# )(?:TODO: )?(.*)")
_OPEN_GAP = re.compile(r"^[^#\n]*= *\.\.\.\s*(#.*)?$", re.MULTILINE)
_MAIN_BLOCK = """

if __name__ == "__main__":
    from gridsweep.engine.programs import check_program

    print(check_program({name}, "{name}").message)
"""


class Assignment(NamedTuple):
    name: str  # of its algorithm, its function and its file
    lesson_names: list[str]  # those that end with a link to it
    text: str

    @property
    def solution(self) -> str:
        return _translate_comments(self.text)

    @property
    def starter(self) -> str:
        return _translate_comments(_GAP.sub(r"# TODO: \g<hint>\n\g<left>...", self.text), "TODO: ")

    @property
    def main_block(self) -> str:
        """What a saved file needs to check itself under plain Python."""
        return _MAIN_BLOCK.format(name=self.name)

    def list_comments(self) -> list[str]:
        return _COMMENT.findall(self.text)


def _translate_comments(text: str, gap_prefix: str = "") -> str:
    return _COMMENT.sub(
        lambda match: gap_prefix * (match[0] != match[1]) + translate_text(match[1]), text
    )


@cache
def load_assignments() -> dict[str, Assignment]:
    files = {name: (DIRECTORY / f"{name}.py").read_text("utf-8") for name in PARAMETERS}
    return {
        name: Assignment(name, header.split()[2:], text)
        for name, content in files.items()
        for header, _newline, text in [content.partition("\n")]
    }


@cache
def load_opening_world() -> World:
    return World.parse((DIRECTORY / "world.toml").read_text("utf-8"))


def find_open_gap(source: str) -> int | None:
    """The number of the first line that still assigns the three dots."""
    match = _OPEN_GAP.search(source)
    return source.count("\n", 0, match.start()) + 1 if match else None
