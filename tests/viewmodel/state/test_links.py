import base64
import contextlib
import json
import random
import zlib
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridsweep import engine
from gridsweep.viewmodel.registry import ALGORITHMS
from gridsweep.viewmodel.state.links import Link, decode_link, encode_link
from gridsweep.viewmodel.state.settings import SETTINGS, Settings
from tests.driver import Driver, build_fragment
from tests.oracle import generate_worlds
from tests.pages.test_session import JSON

CLIFF = encode_link(Link(engine.preset("cliff"), Settings()))


def pack_content(content):
    return "2." + base64.urlsafe_b64encode(zlib.compress(json.dumps(content).encode())).decode()


@given(
    generate_worlds(),
    st.text(st.characters(codec="utf-8"), max_size=20),
    st.floats(0, 1),
    st.sampled_from(list(ALGORITHMS)),
)
def test_link_round_trip(world, name, gamma, method):
    link = Link(
        replace(world, name=name),
        Settings().apply_changes({"gamma": gamma, "method": method, "seed": 7}),
    )
    assert decode_link(encode_link(link)) == link


def test_link_does_not_depend_on_defaults(monkeypatch):
    contenders = [{"method": "sarsa"}, {"method": "q_learning"}]
    settings = Settings().apply_changes({"method": "q_learning", "contenders": contenders})
    world = engine.preset("cliff")

    def list_setups(settings):
        return [one.build_setup(world) for one in (settings, *settings.list_compared_methods())]

    expected, text = list_setups(settings), encode_link(Link(world, settings))
    for method in ("sarsa", "q_learning"):
        monkeypatch.setitem(ALGORITHMS[method].tuned, "episodes", 7)
    assert list_setups(settings) != expected
    assert list_setups(decode_link(text).settings) == expected


def test_defaults_follow_method_after_link_is_opened():
    settings = Driver(url=build_fragment("SG", method="q_learning", seed=3)).state.settings
    changed = settings.apply_changes({"method": "monte_carlo"})
    assert (changed["episodes"], changed["seed"]) == (
        ALGORITHMS["monte_carlo"].tuned["episodes"],
        3,
    )


def test_incompressible_world_link_round_trip():
    symbols = [chr(0x4E00 + i) for i in range(90)]
    tiles = {symbol: engine.Tile("floor", random.Random(symbol).random()) for symbol in symbols}
    rows = tuple("".join(random.Random(row).choices(symbols, k=100)) for row in range(100))
    world = engine.World(rows, tiles, about="é" * 2000)
    settings = Settings().apply_changes({"stages": [(k, world) for k in range(1, 9)]})
    assert decode_link(encode_link(Link(world, settings))) == Link(world, settings)


def test_truncated_link_raises_error():
    for length in range(2, len(CLIFF)):
        with pytest.raises(ValueError, match=f"cut off or damaged: it stops at character {length}"):
            decode_link(CLIFF[:length])


@given(st.text() | st.text().map("1.".__add__) | JSON.map(pack_content))
def test_anything_else_is_refused(text):
    with pytest.raises(ValueError, match="link"):
        decode_link(text)


@given(st.sampled_from([*SETTINGS, "policy", "mixtures", "stages", "contenders", "left"]), JSON)
def test_any_setting_is_accepted_or_refused(name, value):
    with contextlib.suppress(ValueError):
        link = decode_link(pack_content({"world": "SG", "settings": {name: value}}))
        assert decode_link(encode_link(link)) == link


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3" + CLIFF[1:], "reads versions 1 to 2"),
        ("2." + "A" * 500_000, "limit of 500,000"),
        (
            pack_content({"world": "." * 2_000_000, "settings": {}}),
            "unpacks to more than the limit",
        ),
        (pack_content({"world": "." * 101, "settings": {}}), "at most 100×100"),
        (
            pack_content({"world": "SG", "settings": {"episodes": 10**9}}),
            r"Episodes must be .* 50,000",
        ),
        (
            pack_content({"world": "SG", "settings": {"stages": [[1, "S.G"]]}}),
            "In stages, the world up to episode",
        ),
    ],
    ids=range(6),
)
def test_oversized_link_is_rejected(text, message):
    with pytest.raises(ValueError, match=message):
        decode_link(text)


def test_truncated_link_shows_error_and_preserves_url():
    driver = Driver(url=f"#w={CLIFF[:40]}")
    assert "The link is cut off" in driver.text
    assert (driver.state.world, driver.history) == (engine.preset("three-routes"), [])
