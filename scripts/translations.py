"""Keeps the gettext catalogues in assets/locales. docs/translating.md describes the workflow."""

import ast
import tomllib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from gridsweep.engine.analysis.textbook import load_printed_tables
from gridsweep.engine.worlds.presets import ASSETS, load_presets
from gridsweep.viewmodel.code import assignments
from gridsweep.viewmodel.lessons.catalog import load_lesson_file
from gridsweep.viewmodel.messages import LANGUAGES

ROOT = ASSETS.parent
TRANSLATED_LANGUAGES = [language for language in LANGUAGES if language != "en"]
_PACKAGES = ("engine", "viewmodel", "pages", "hosts")
_MARKERS = ("_", "N_", "ngettext", "WorldError", "UnknownSymbolsError", "Sentence")
_FIXED_DATE = datetime(2027, 1, 1, tzinfo=UTC)  # so that an update with no news changes no file

type MessageId = str | tuple[str, ...] | list[str]


def _extract_from_code() -> Iterator[tuple[Path, MessageId]]:
    """By the syntax tree, since Babel's own extractor warns of each f-string among the fields."""
    for path in sorted(path for name in _PACKAGES for path in (ROOT / name).rglob("*.py")):
        calls = [
            node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call)
        ]
        for call in sorted(calls, key=lambda call: call.lineno):
            texts = [str(one.value) for one in call.args[:2] if isinstance(one, ast.Constant)]
            if texts and (name := ast.unparse(call.func)) in _MARKERS:
                yield path, tuple(texts) if name == "ngettext" else texts[0]


def _extract_from_assets() -> Iterator[tuple[Path, MessageId]]:
    for key, world in load_presets().items():
        yield from ((ASSETS / "worlds" / f"{key}.toml", text) for text in (world.name, world.about))
    groups = ASSETS / "preset-groups.toml"
    yield from ((groups, label) for label in tomllib.loads(groups.read_text("utf-8")))
    for figure in load_printed_tables():
        authors = figure.source.partition(", ")[0]
        yield from ((ASSETS / "textbook.json", text) for text in (figure.source, authors))
    yield assignments.DIRECTORY / "world.toml", assignments.load_opening_world().name
    for name, assignment in assignments.load_assignments().items():
        path = assignments.DIRECTORY / f"{name}.py"
        yield from ((path, text) for text in assignment.list_comments())
    for path in sorted((ASSETS / "lessons").glob("*.toml")):
        lesson = load_lesson_file(path)
        for slide in (lesson.cover, *lesson.slides):
            texts = [slide.chapter, slide.title, slide.text, slide.question, *slide.choices]
            texts += [slide.answer, slide.explanation, slide.live]
            texts += [slide.equation] * ("\\text{" in slide.equation)
            texts += [board.title for board in slide.boards]
            texts += [text for pair in slide.terms for text in pair]
            texts += slide.example.labels.values() if slide.example else ()
            texts += [board.world.name for board in slide.boards if board.world]
            if slide.graph:
                texts += map(str, (*slide.graph.state_names, *slide.graph.action_names))
            yield from ((path, text) for text in texts)


def extract_messages() -> Catalog:
    template = Catalog(creation_date=_FIXED_DATE)
    for path, message in (*_extract_from_code(), *_extract_from_assets()):
        if message:
            template.add(message, locations=[(path.relative_to(ROOT).as_posix(), 0)])
    return template


def get_catalog_path(language: str) -> Path:
    return ASSETS / "locales" / language.replace("-", "_") / "LC_MESSAGES" / "gridsweep.po"


def read_catalog(language: str) -> Catalog:
    if (path := get_catalog_path(language)).exists():
        return pofile.read_po(BytesIO(path.read_bytes()), abort_invalid=True)
    locale, header = language.replace("-", "_"), "# gridsweep. See docs/translating.md."
    contacts = dict.fromkeys(
        ("msgid_bugs_address", "last_translator", "language_team"), "gridsweep"
    )
    return Catalog(
        locale, None, header, "gridsweep", "1", revision_date=_FIXED_DATE, fuzzy=False, **contacts
    )


def compile_catalog(catalog: Catalog) -> bytes:
    mofile.write_mo(output := BytesIO(), catalog)
    return output.getvalue()


def list_forms(text: str | Sequence[str] | None) -> list[str]:
    """A message's id or translation, or each of its plural forms."""
    return [text or ""] if text is None or isinstance(text, str) else list(text)


def list_unfinished(catalog: Catalog) -> list[MessageId]:
    return [one.id for one in catalog if one.id and (one.fuzzy or not all(list_forms(one.string)))]


def update_catalog(language: str, template: Catalog) -> None:
    """A changed message keeps its old translation, marked fuzzy, which is not compiled."""
    catalog, path = read_catalog(language), get_catalog_path(language)
    catalog.update(template)
    for message in catalog:  # Babel's guesses, which "80% of" and TeX's braces mislead
        message.flags -= {"python-format", "python-brace-format"}
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        pofile.write_po(file, catalog, width=100, ignore_obsolete=True, include_lineno=False)
    path.with_suffix(".mo").write_bytes(compile_catalog(read_catalog(language)))
    unfinished = list_unfinished(catalog)
    print(f"{path.relative_to(ROOT)}: {len(unfinished)} of {len(catalog)} messages to translate")


if __name__ == "__main__":
    messages = extract_messages()
    for name in TRANSLATED_LANGUAGES:
        update_catalog(name, messages)
