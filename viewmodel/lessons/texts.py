"""A lesson's texts: their versions by language, and the metrics that they quote."""

import re
from collections.abc import Callable, Collection, Mapping

from ..messages import LANGUAGES, _

# Escapes, code and mathematics match without a group, so their braces stay as they are.
_VERBATIM = (
    r"\\.|```(?s:.+?)```|~~~(?s:.+?)~~~|`[^`]*`|\$\$(?s:.+?)\$\$|\$(?!\s)[^$]+(?<!\s)\$(?!\d)"
)
_PLACEHOLDER = re.compile(
    _VERBATIM + r"|\{(?P<name>\w+)(?:\|(?P<singular>[^{}|]*)\|(?P<plural>[^{}|]*))?\}"
)
_IMAGE = re.compile(_VERBATIM + r"|!\[[^][]*\]\((?:<([^<>:]+)>|([^()\s:]+))(?: \"[^\"]*\")?\)")


def list_placeholders(text: str) -> list[str]:
    return [match["name"] for match in _PLACEHOLDER.finditer(text) if match["name"]]


def list_images(text: str) -> list[str]:
    """The file names of its images. A URL is none."""
    return [name for match in _IMAGE.finditer(text) if (name := match[1] or match[2])]


def remove_verbatim(text: str) -> str:
    """Without its mathematics and code."""
    return re.sub(_VERBATIM, " ", text)


def fill_placeholders(text: str, numbers: Mapping[str, str]) -> str:
    """{name|sweep|sweeps} is the number and then the noun that agrees with it."""

    def format_match(match: re.Match[str]) -> str:
        if not match["name"]:
            return match[0]
        number = numbers[match["name"]]
        noun = match["singular" if number == "1" else "plural"]
        return f"{number} {noun}" if noun else number

    return _PLACEHOLDER.sub(format_match, text)


def escape_placeholders(text: str, known_names: Collection[str]) -> str:
    """Braces round any name other than `known_names` become text."""
    return _PLACEHOLDER.sub(
        lambda match: "\\" * (match["name"] not in (None, *known_names)) + match[0], text
    )


def escape_markdown(text: str) -> str:
    """Markdown that shows the plain `text`, in which every {name} is still a placeholder."""
    pattern = r"(\{\w+\})|[][\\`*_<>$#~{]|^[-+]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )"
    return re.sub(pattern, lambda match: match[1] or f"\\{match[0]}", " ".join(text.split()))


class TextReader:
    """Reads texts that are strings or tables by language, and collects their translations."""

    def __init__(self) -> None:
        self.translations: dict[str, dict[str, str]] = {}

    def read_text(self, key: str, entry: object, convert: Callable[[str], str] = str) -> str:
        """The English version, or else the first, which stands for the text in a `Slide`."""
        if isinstance(entry, str):
            return convert(entry.strip())
        table = entry if isinstance(entry, dict) else {}
        if not table or not all(k in LANGUAGES and isinstance(v, str) for k, v in table.items()):
            raise ValueError(
                _(
                    "The key {key} must be text in quotes, or a table of texts for {languages}.",
                    key=key,
                    languages=", ".join(LANGUAGES),
                )
            )
        versions = {language: convert(text.strip()) for language, text in table.items()}
        text = versions.get("en", next(iter(versions.values())))
        self.translations[text] = self.translations.get(text, {}) | versions
        return text
