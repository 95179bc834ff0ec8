"""Whole sentences with {named} placeholders, translated through gettext."""

import gettext
from collections.abc import Iterable
from contextvars import ContextVar
from functools import cache

from ..engine.errors import WorldError
from ..engine.worlds.presets import ASSETS

LANGUAGES = {"en": "English", "zh-Hant": "繁體中文", "zh-Hans": "简体中文"}
_TRADITIONAL_SUBTAGS = {"hant", "tw", "hk", "mo"}

# A context variable, so that users of one server each have their own language.
current_language = ContextVar("current_language", default="en")


@cache
def _load_catalog(language: str) -> gettext.NullTranslations:
    locale = language.replace("-", "_")
    return gettext.translation("gridsweep", ASSETS / "locales", [locale], fallback=True)


def translate_text(text: str) -> str:
    """The translation of a message that was marked with `N_`, or else the text itself."""
    return text and _load_catalog(current_language.get()).gettext(text)


def _(message: str, /, **fields: object) -> str:
    return translate_text(message).format(**fields)


def ngettext(singular: str, plural: str, count: int, /, **fields: object) -> str:
    message = _load_catalog(current_language.get()).ngettext(singular, plural, count)
    return message.format(count=f"{count:,}", **fields)


def N_(message: str) -> str:  # noqa: N802
    """Mark a message for extraction. `translate_text` translates it when it is shown."""
    return message


def translate_error(error: ValueError) -> str:
    if isinstance(error, WorldError):
        return _(error.template, **error.arguments)
    return str(error)


def match_language(tags: Iterable[str]) -> str:
    """The first supported language among BCP 47 tags such as "zh-TW"; "" if there is none."""
    for tag in tags:
        language, *subtags = tag.lower().replace("_", "-").split("-")
        if language == "zh":
            is_traditional = "hans" not in subtags and _TRADITIONAL_SUBTAGS.intersection(subtags)
            return "zh-Hant" if is_traditional else "zh-Hans"
        if language in LANGUAGES:
            return language
    return ""
