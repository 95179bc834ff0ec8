"""The user's own lessons in the browser's storage: the draft, and those that it replaced."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from ..state.storage import BrowserStorage

MAX_DRAFT_BYTES = 300_000  # so that its link is within `links.MAX_LENGTH` even uncompressed
_MAX_RECENT_DRAFTS = 8
_MAX_RECENT_BYTES = 2 * MAX_DRAFT_BYTES  # every request carries the storage
_RECENT_DRAFTS = "recent-drafts"

type Table = Mapping[str, Any]


def list_recent_drafts(storage: BrowserStorage) -> list[tuple[str, str]]:
    """The label and the file of each, from the latest."""
    entries = storage.read_list(_RECENT_DRAFTS)
    return [(str(e[0]), str(e[1])) for e in entries if isinstance(e, list) and len(e) == 2]


def remember_draft(storage: BrowserStorage, label: str, source: str, new_source: str) -> None:
    others = [one for one in list_recent_drafts(storage) if one[1] not in (source, new_source)]
    entries = [(label, source), *others][:_MAX_RECENT_DRAFTS]
    totals = accumulate(len(text.encode("utf-8", "replace")) for _label, text in entries)
    kept = [one for one, total in zip(entries, totals, strict=True) if total <= _MAX_RECENT_BYTES]
    storage.write_list(_RECENT_DRAFTS, kept)


def find_slide(shown: Sequence[Table], index: int, stored: Sequence[Table]) -> int | None:
    """Where `shown[index]` is in `stored`, which another tab may have edited. None if deleted."""
    table = shown[index]
    matches = [i for i, other in enumerate(stored) if other == table]
    if len(matches) >= shown.count(table):  # equal slides keep their order
        return matches[shown[:index].count(table)]
    edited = [i for i, other in enumerate(stored) if other not in shown]
    matches += [
        i
        for i in edited
        if sum(stored[i].get(key) != table.get(key) for key in {*stored[i], *table}) == 1
    ]
    return min(matches, key=lambda i: abs(i - index), default=None)
