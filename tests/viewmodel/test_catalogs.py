"""The catalogues against the source. After a failure, see docs/translating.md."""

import re
from io import BytesIO
from string import Formatter

import pytest
from babel.messages.mofile import read_mo

from gridsweep.viewmodel.lessons.texts import list_placeholders
from scripts import translations

pytestmark = pytest.mark.parametrize("language", translations.TRANSLATED_LANGUAGES)


@pytest.fixture(scope="module")
def template():
    return translations.extract_messages()


def list_fields(text, is_lesson):
    """The placeholders with their formats, and a lesson's mathematics."""
    if is_lesson:
        return {*list_placeholders(text), *re.findall(r"\$\$.+?\$\$|\$[^$]+\$", text)}
    return {tuple(field[1:]) for field in Formatter().parse(text) if field[1] is not None}


def test_every_message_is_translated(language, template):
    catalog = translations.read_catalog(language)
    assert {message.id for message in catalog} ^ {message.id for message in template} == set()
    assert translations.list_unfinished(catalog) == []


def test_translations_keep_their_placeholders(language):
    for message in list(translations.read_catalog(language))[1:]:  # the first is the header
        source = translations.list_forms(message.id)[-1]
        is_lesson = message.locations[0][0].startswith("assets/")
        for text in translations.list_forms(message.string):
            if "\\text{" in source:  # an equation, in which only the words change
                assert re.sub(r"\\text{.*?}", "", text) == re.sub(r"\\text{.*?}", "", source)
            else:
                assert list_fields(text, is_lesson) == list_fields(source, is_lesson), text


def test_compiled_catalog_is_current(language):
    def read_translations(data):
        return {str(message.id): message.string for message in read_mo(BytesIO(data)) if message.id}

    compiled = translations.get_catalog_path(language).with_suffix(".mo").read_bytes()
    expected = translations.compile_catalog(translations.read_catalog(language))
    assert read_translations(compiled) == read_translations(expected)


def test_catalog_follows_glossary(language):
    glossaries = {
        "zh-Hant": ["價值迭代", "貝爾曼", "機率", "獎勵", "回報", "收縮映射", "貪婪", "掃描"],
        "zh-Hans": ["贝尔曼", "概率", "奖励", "回报", "收缩映射", "贪心", "扫描"],
    }
    text = translations.get_catalog_path(language).read_text("utf-8")
    for owner, terms in glossaries.items():
        assert [term in text for term in terms] == [owner == language] * len(terms)
