"""The terms that the lessons define, and those of them that a slide's text uses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from ..messages import _
from ..payload.types import Event, Term
from .catalog import list_lesson_paths, load_lesson_file
from .lesson import Lesson
from .texts import remove_verbatim


class GlossaryEntry(NamedTuple):
    term: str
    definition: str
    lesson_title: str
    event: Event  # opens the slide that defines it

    @property
    def pattern(self) -> str:
        """For Python and JavaScript. It matches an English plural. Chinese has no word breaks."""
        escaped = re.sub(r"[][\\^$.*+?(){}|]", r"\\\g<0>", self.term).replace(" ", r"\s")
        if re.search("[\u4e00-\u9fff]", self.term):
            return escaped
        plural = f"{escaped[:-1]}(?:y|ies)" if escaped.endswith("y") else f"{escaped}s?"
        return rf"(?<![a-z-]){plural}(?![a-z-])"


def _generate_entries(name: str, lesson: Lesson, slide_count: int) -> Iterator[GlossaryEntry]:
    for number, slide in enumerate(lesson.slides[:slide_count], start=1):
        event = {"kind": "open_lesson", "value": name, "slide": number}
        for texts in slide.terms:
            term, definition = map(slide.translate_text, texts)
            yield GlossaryEntry(term, definition, lesson.title, event)


def list_entries(name: str = "", own: Lesson | None = None, slide: int = 1) -> list[GlossaryEntry]:
    """Those defined before that slide of the lesson `own`, which is called `name`; or else all.

    A lecturer's lesson comes after all of the built-in ones. A later definition wins.
    """
    entries: list[GlossaryEntry] = []
    for key, path in takewhile(lambda item: item[0] != name, list_lesson_paths().items()):
        with suppress(ValueError):  # the table of contents reports a faulty lesson
            lesson = load_lesson_file(path)
            entries += _generate_entries(key, lesson, len(lesson.slides))
    entries += _generate_entries(name, own, slide - 1) if own else ()
    return list({entry.term.casefold(): entry for entry in entries}.values())


def take_terms(text: str, entries: list[GlossaryEntry]) -> list[Term]:
    """The entries that `text` uses. They leave `entries`, so that a slide marks each once."""
    terms, rest = [], remove_verbatim(text)
    for entry in sorted(entries, key=lambda entry: -len(entry.term)):
        rest, count = re.subn(entry.pattern, " ", rest, flags=re.IGNORECASE)
        if count:
            entries.remove(entry)
            label = _("Go to “{lesson}”", lesson=entry.lesson_title)
            terms.append(
                Term(
                    pattern=entry.pattern,
                    definition=entry.definition,
                    linkLabel=label,
                    event=entry.event,
                )
            )
    return terms
