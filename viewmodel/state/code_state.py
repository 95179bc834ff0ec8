"""What the Code page keeps. The user's code itself is kept by the browser."""

import hashlib
import json
from dataclasses import dataclass, field, replace

from ...engine.analysis.programs.setups import PARAMETERS, ProgramSetup, list_checker_setups
from ...engine.worlds.world import World
from .settings import Settings

MAX_SOURCE_LENGTH = 20_000
TIME_LIMIT_SECONDS = 15
MEMORY_LIMIT_MB = 500  # of the worker, with Python itself
FINISHED_ASSIGNMENTS = "finished-assignments"  # a list of names in the browser's storage
TABS = ("own", "algorithm", "solution", "shared")


@dataclass
class Submission:
    """One press of Run. Later edits of the world run the same program again."""

    id: str  # chosen by the browser, which runs nothing under another id
    is_own: bool
    gap_line: int | None
    results: dict[ProgramSetup, tuple[str, str]] = field(default_factory=dict)  # packed, and output
    stop_cause: str = ""
    stop_line: int | None = None
    shown_verdict: str = ""  # the id of the verdict that the timeline has gone to


@dataclass
class CodeState:
    assignment: str = "value_iteration"
    tab: str = "own"
    shared_source: str = ""  # of a link
    submission: Submission | None = None
    checker_setup: ProgramSetup | None = None  # whose world the user has opened

    @property
    def storage_key(self) -> str:
        return f"program {self.assignment}"

    def list_setups(self, world: World, settings: Settings) -> list[ProgramSetup]:
        """That of the screen, and then the checker's."""
        setup, checker = ProgramSetup(self.assignment, world, settings.gamma), self.checker_setup
        if checker and checker.world == world:  # with its random first table and its step limit
            setup = replace(checker, gamma=settings.gamma)
        values = {
            name: settings[f"program_{name}"] for name in list_parameter_names(self.assignment)
        }
        return [replace(setup, **values), *list_checker_setups(self.assignment)]


def list_parameter_names(assignment: str) -> list[str]:
    """Those that the user sets, besides γ."""
    names = ("alpha", "epsilon", "theta", "episodes")
    return [name for name in names if name in PARAMETERS[assignment]]


def compute_setup_id(setup: ProgramSetup) -> str:
    return hashlib.sha256(json.dumps(setup.to_json()).encode()).hexdigest()[:16]
