"""Which line of a student's program is running, and whether its loops end."""

import dis
import math
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, FrameType
from typing import Any

import numpy as np

_LIBRARY_PREFIXES = (
    "<frozen",
    *(
        f"{Path(file).parents[depth]}{os.sep}"
        for file, depth in ((dis.__file__, 0), (np.__file__, 1), (__file__, 1))
    ),
)
_TOOL_ID = 4  # sys.monitoring reserves 0, 1, 2 and 5 for debuggers, coverage and profilers
_STORES = ("STORE_SUBSCR", "STORE_SLICE")


class StopProgram(BaseException):
    """Ends a student's program. Its own `except Exception` does not catch this."""

    def __init__(self, cause: str | None, detail: str = "") -> None:
        self.cause, self.detail = cause, detail  # no cause: the recording is full


def is_program_code(code: CodeType) -> bool:
    name = code.co_filename  # numpy's Cython files have relative names
    return not (name.startswith(_LIBRARY_PREFIXES) or name.endswith((".pyx", ".pxd", ".pxi")))


def find_program_frame(frame: FrameType | None) -> FrameType | None:
    """The nearest caller that is neither a library nor gridsweep."""
    while frame and not is_program_code(frame.f_code):
        frame = frame.f_back
    return frame


def find_assignment_line(frame: FrameType, is_table: Callable[[Any], bool]) -> int | None:
    """The line of `frame`'s code that assigns to `name[…]` for the table, if there is only one."""
    instructions, lines = list(dis.get_instructions(frame.f_code)), set()
    starts = [
        (one.positions.lineno or 0, one.positions.col_offset or 0)
        for one in instructions
        if one.positions
    ]
    for store, start in zip(instructions, starts, strict=True):
        if store.opname not in _STORES or not store.positions:
            continue
        end = store.positions.end_lineno or 0, store.positions.end_col_offset or 0
        first = next((index for index, one in enumerate(starts) if start <= one < end), 0)
        # One instruction may load two names: the value and the table, or the table and an index.
        is_merged = starts[first] != start
        names = instructions[first - is_merged].argval
        name = names[is_merged] if isinstance(names, tuple) and len(names) == 2 else names
        if isinstance(name, str) and is_table(frame.f_locals.get(name, frame.f_globals.get(name))):
            lines.add(start[0])
    return lines.pop() if len(lines) == 1 else None


class Monitor:
    """Counts a program's loop iterations, and reports its assignments to entries and its results.

    Attributes:
        remaining_iterations: The program is stopped when they run out.
        deadline: A `time.monotonic()`, after which they run out.
        on_store: Called before each `x[…] = …`, with its line.
        result_frame: Of the latest function of the program that has returned or yielded.
    """

    def __init__(self, max_iterations: int, deadline: float = math.inf) -> None:
        self.remaining_iterations, self.deadline = max_iterations, deadline
        self.on_store: Callable[[int], None] | None = None
        self.result_frame: FrameType | None = None
        self.loop_line: int | None = None  # of the loop that ran out of iterations
        self._store_lines: dict[CodeType, dict[int, int]] = {}
        self._loops: dict[tuple[CodeType, int], None] = {}

    @contextmanager
    def watch_program(self) -> Iterator[None]:
        monitoring, events = sys.monitoring, sys.monitoring.events
        monitoring.use_tool_id(_TOOL_ID, "gridsweep")
        try:
            monitoring.register_callback(_TOOL_ID, events.PY_START, self._start_code)
            monitoring.register_callback(_TOOL_ID, events.INSTRUCTION, self._note_store)
            monitoring.register_callback(_TOOL_ID, events.JUMP, self._count_jump)
            monitoring.register_callback(_TOOL_ID, events.PY_RETURN, self._note_result)
            monitoring.register_callback(_TOOL_ID, events.PY_YIELD, self._note_result)
            monitoring.set_events(_TOOL_ID, events.PY_START)
            monitoring.restart_events()
            yield
        finally:
            monitoring.free_tool_id(_TOOL_ID)

    def _start_code(self, code: CodeType, _offset: int) -> object:
        if is_program_code(code):
            events = sys.monitoring.events
            kinds = events.INSTRUCTION if self.on_store else events.PY_RETURN | events.PY_YIELD
            sys.monitoring.set_local_events(_TOOL_ID, code, events.JUMP | kinds)
            stores = (one for one in dis.get_instructions(code) if one.opname in _STORES)
            self._store_lines[code] = {one.offset: one.line_number or 0 for one in stores}
        return sys.monitoring.DISABLE

    def _note_store(self, code: CodeType, offset: int) -> object:
        if not (self.on_store and (line := self._store_lines[code].get(offset))):
            return sys.monitoring.DISABLE
        return self.on_store(line)

    def _note_result(self, _code: CodeType, _offset: int, _value: object) -> None:
        self.result_frame = sys._getframe(1)

    def _count_jump(self, code: CodeType, source: int, destination: int) -> object:
        """The loop to blame is the outermost that still repeats near the limit."""
        if destination > source:
            return sys.monitoring.DISABLE
        self.remaining_iterations -= 1
        if not self.remaining_iterations % 1024 and time.monotonic() > self.deadline:
            self.remaining_iterations = -1
        if self.remaining_iterations < 20_000:
            self._loops[code, destination] = None
            if self.remaining_iterations < 0:
                self.loop_line = self.loop_line or self._find_outer_loop(sys._getframe(1))
                raise StopProgram("endless_loop")
        return None

    def _find_outer_loop(self, frame: FrameType | None) -> int | None:
        line = None
        while frame:
            if offsets := [offset for code, offset in self._loops if code is frame.f_code]:
                lines = frame.f_code.co_lines()
                line = next(one for start, end, one in lines if start <= min(offsets) < end)
            frame = frame.f_back
        return line
