"""Named texts that the user's browser keeps between visits."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass
class BrowserStorage:
    """Every request that has events brings the browser's copy, and every reply takes `changes`."""

    entries: Mapping[str, str] = field(default_factory=dict)
    changes: dict[str, str] = field(default_factory=dict)  # until a reply has delivered them
    autosaved_world: tuple[str, str] | None = None  # the recent world that this tab is editing

    def read_list(self, name: str) -> list[Any]:
        """Empty if there is none, or if it is damaged."""
        try:
            value = json.loads(self.read_text(name))
        except ValueError, RecursionError:
            return []
        return value if isinstance(value, list) else []

    def write_list(self, name: str, items: list[Any]) -> None:
        self.changes[name] = json.dumps(items, ensure_ascii=False)

    def read_text(self, name: str) -> str:
        return self.changes.get(name, self.entries.get(name, ""))

    def confirm_changes(self) -> None:
        self.entries, self.changes = {**self.entries, **self.changes}, {}
