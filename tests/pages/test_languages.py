"""Choosing a language, and a walk through the app in each that finds any English left."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from gridsweep import engine
from gridsweep.viewmodel.lessons.catalog import list_lesson_paths, load_lesson
from gridsweep.viewmodel.registry import ALGORITHMS
from tests.driver import Driver, build_fragment
from tests.pages.translation_check import NAMES, check_translated

each_language = pytest.mark.parametrize("language", ["zh-Hant", "zh-Hans"])


def open_app(language, world="three-routes", page="playground", **settings):
    url = f"?lang={language}{build_fragment(world, page, **settings)}"
    return check_translated(Driver(url=url).wait_for_jobs())


def walk_drawers(driver):
    """Every drawer that the page has a button for, and every tab of each."""
    driver.state.expanded |= {"formats", "routes", "endings"}
    for block in driver.blocks:
        if block.get("event", {}).get("kind") == "toggle_drawer":
            check_translated(driver.send_event(**block["event"]))
            for tab in driver.blocks:
                if tab.get("event", {}).get("kind") == "open_drawer":
                    for option in tab.get("options", [tab["event"]]):
                        check_translated(driver.send_event("open_drawer", value=option["value"]))
            driver.send_event("open_drawer", value="")


def test_untranslated_text_is_detected():
    with pytest.raises(AssertionError, match="Playground"):
        open_app("en")


@each_language
@pytest.mark.parametrize("method", ALGORITHMS)
def test_every_method_is_translated(language, method):
    driver = open_app(language, "russell-norvig", method=method, episodes=20, runs=2)
    walk_drawers(driver)
    for view in ALGORITHMS[method].views[::-1]:
        check_translated(driver.set_value("view", view))
    check_translated(driver.send_event("try_policy"))
    check_translated(driver.send_event("open_step").set_value("substep", 1))
    check_translated(
        driver.send_event("toggle_manual_control", value=True).send_event("move_agent", action=2)
    )


@each_language
def test_every_preset_and_random_map_are_translated(language):
    for world in (*engine.load_presets(), engine.random_world(8, 8), "S.", "S#G", "#"):
        open_app(language, world)


@each_language
def test_discount_and_compare_are_translated(language):
    for dial in ("gamma", "step", "slip"):
        walk_drawers(open_app(language, "bridge", "discount", dial=dial))
    walk_drawers(open_app(language, page="compare"))
    contenders = [{"method": "sarsa", "alpha": alpha} for alpha in (0.1, 0.5)]
    walk_drawers(open_app(language, page="compare", contenders=contenders, episodes=20))


@pytest.mark.parametrize("name", list_lesson_paths())
def test_every_lesson_is_translated(name):
    driver = check_translated(Driver(url=f"?lang=zh-Hant#page=lessons&lesson={name}"))
    for _slide in load_lesson(name).slides:  # test_lessons.py computes what follows each guess
        check_translated(driver.send_event("open_slide", offset=1))
    check_translated(driver.send_event("set_language", value="zh-Hans"))


@each_language
@pytest.mark.parametrize("key", ["svg", "worksheet"])
def test_exported_pictures_are_translated_and_name_their_language(language, key):
    markup = open_app(language).send_event("export_file", format=key).download
    assert f'lang="{language}"' in markup
    text = re.sub(r"<style>.*</style>|<[^>]*>", " ", markup, flags=re.S)
    assert re.findall("[A-Za-z]{3,}", NAMES.sub("", text)) == []


@each_language
def test_errors_are_translated(language):
    driver = open_app(language).send_event("open_drawer", value="homework")
    check_translated(driver.send_event("check_homework", value="1 2"))
    assert check_translated(driver.send_event("open_url", value="#w=2.AA")).state.error
    assert "第 1 " in check_translated(driver.send_event("import_text", value="S.G\n.")).state.error


@pytest.mark.parametrize(
    ("query", "browser_languages", "expected"),
    [
        ("", ["zh-TW", "en"], "zh-Hant"),
        ("", ["zh-HK"], "zh-Hant"),
        ("", ["fr", "zh-CN"], "zh-Hans"),
        ("", ["zh-Hans-HK"], "zh-Hans"),
        ("", ["en-GB", "zh"], "en"),
        ("", ["fr"], "en"),
        ("?lang=zh-Hans", ["zh-TW"], "zh-Hans"),
        ("?lang=en", ["zh-TW"], "en"),
        ("?lang=xx", ["zh-TW"], "zh-Hant"),
    ],
)
def test_url_language_overrides_browser_language(query, browser_languages, expected):
    assert Driver(url=query, languages=browser_languages).payload["language"] == expected


def test_language_change_preserves_state_and_updates_link():
    driver = Driver("S.G").paint_cells("hole", 1).set_value("gamma", 0.5)
    world, settings = driver.state.world, driver.state.settings
    driver.send_event("set_language", value="zh-Hans")
    assert (driver.state.world, driver.state.settings) == (world, settings)
    assert Driver(url=driver.history[-1]["url"], languages=["en"]).find_control("撤销")
    assert driver.press_button("撤销").state.world.rows == ("S.G",)


def test_language_is_isolated_between_concurrent_sessions():
    def list_headlines(language):
        driver = Driver("S.G", languages=[language])
        banners = [driver.set_value("cell", n % 2).payload["banner"] for n in range(20)]
        return {banner[0]["blocks"][0]["text"].split(" · ")[1] for banner in banners}

    with ThreadPoolExecutor(3) as pool:
        headlines = list(pool.map(list_headlines, ["en", "zh-TW", "zh-CN"]))
    assert headlines == [{"Value iteration"}, {"價值迭代"}, {"值迭代"}]
