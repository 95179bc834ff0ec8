"""A lesson's texts: their versions by language, and the figures that they quote."""

import re
from collections.abc import Mapping

from ..messages import LANGUAGES, _

_PLAIN_PLACEHOLDER = re.compile(r"\{(?P<name>\w+)\}")
# Escapes, code and $mathematics$ match without a name, so their braces stay as they are.
_MARKDOWN_PLACEHOLDER = re.compile(
    r"\\.|`[^`]*`|\$(?!\s)[^$]+(?<!\s)\$(?!\d)"
    r"|\{(?P<name>\w+)(?:\|(?P<singular>[^{}|]*)\|(?P<plural>[^{}|]*))?\}"
)


def list_placeholders(text: str, is_markdown: bool) -> list[str]:
    pattern = _MARKDOWN_PLACEHOLDER if is_markdown else _PLAIN_PLACEHOLDER
    return [match["name"] for match in pattern.finditer(text) if match["name"]]


def fill_placeholders(text: str, is_markdown: bool, figures: Mapping[str, str]) -> str:
    """In Markdown, {name|sweep|sweeps} is the figure and then the noun that agrees with it."""

    def format_match(match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        figure = figures[match["name"]]
        noun = match.groupdict().get("singular" if figure == "1" else "plural")
        return f"{figure} {noun}" if noun else figure

    if is_markdown:
        return _MARKDOWN_PLACEHOLDER.sub(format_match, text)
    return " ".join(_PLAIN_PLACEHOLDER.sub(format_match, text).split())


class TextReader:
    """Reads texts that are strings or tables by language, and collects their translations."""

    def __init__(self) -> None:
        self.translations: dict[str, dict[str, str]] = {}

    def read_text(self, key: str, entry: object) -> str:
        """The English version, or else the first, which stands for the text in a `Lesson`."""
        if isinstance(entry, str):
            return entry.strip()
        table = entry if isinstance(entry, dict) else {}
        if not table or not all(k in LANGUAGES and isinstance(v, str) for k, v in table.items()):
            raise ValueError(
                _(
                    "The key {key} must be text in quotes, or a table of texts for {languages}.",
                    key=key,
                    languages=", ".join(LANGUAGES),
                )
            )
        versions = {language: text.strip() for language, text in table.items()}
        text = versions.get("en", next(iter(versions.values())))
        self.translations[text] = self.translations.get(text, {}) | versions
        return text
