import contextlib
import pickle
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridsweep.engine import Tile, World, WorldError, load_presets, preset
from gridsweep.engine.worlds.presets import ASSETS
from tests.case_files import load_cases
from tests.oracle import generate_worlds

LAKE = ("SFF", "FHG")


@pytest.mark.parametrize(
    "text",
    [
        "SFF\nFHG",
        "\ufeffSFF\r\nFHG\r\n",
        "SFF\rFHG",
        "\n\n   SFF  \n\n\tFHG\n\n",
        "S F F\nF H G",
        "S\u00a0F\u00a0F\nF H G\u00a0",
        "sff\nfHg",
        "```text\nSFF\nFHG\n```\n",
        '["SFF", "FHG"]',
        "desc = [\n  'SFF',  # start\n  'FHG',\n]",
        'env = gym.make("FrozenLake-v1", desc=["SFF", "FHG"], is_slippery=False)',
        '"4x4": ["SFF", "FHG"],',
        "[[b'S', b'F', b'F'], [b'F', b'H', b'G']]",
        '"SFF",\n"FHG",',
        "S,F,F\nF,H,G",
        "S; F; F;;\n;;;;\nF; H; G;;",
        "\tS\tF\tF\n\tF\tH\tG",
        '"S","F","F"\n"F","H","G"',
        'map = ["SFF", "FHG"]',
        'Map = """\r\n  s f f\r\n  f h g\r\n"""\r\nPAY = "Enter"',
    ],
)
def test_equivalent_map_formats(text, tmp_path):
    path = tmp_path / "world"
    path.write_bytes(text.encode())
    assert World.parse(text) == World.load(path) == World(LAKE)


def test_lower_case_tile_symbol_is_preserved():
    world = World.parse('map = "sgG"\n[tiles]\ng = { kind = "terminal", reward = 2 }')
    assert world.rows == ("SgG",)


def test_built_in_tile_keeps_what_is_not_redefined():
    assert World.parse('map = "SG"\n[tiles]\nG = { reward = 5 }').legend["G"] == Tile("terminal", 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("SFF\nFG", "row 1 has length 2, but row 0 has length 3"),
        ("SFF\nFXG", "'X' at row 1, column 1"),
        ("S,F,F\nF,,G", "row 1, column 1 .* is empty"),
        ("S,F,F\n,H,G", "row 1, column 0 .* is empty"),
        ("S,F,F\nF,H,", "row 1, column 2 .* is empty"),
        ("## S.\n#G ##", "'##' at row 0, column 0"),
        ("S  G\n# #", "ragged"),
        ('MAPS = {"a": ["SF", "FG"], "b": ["SG", "FF"]}', "several lists"),
        ('make("FrozenLake-v1", desc=["SG"], is_slippery=icy)', "is_slippery, 'icy'"),
        ('make("FrozenLake-v1", desc=["SG"], success_rate=1/0)', "success_rate"),
        ('moves = 6\nmap = "SG"', "moves must be 4 or 8"),
        ('stay = "float"\nmap = "SG"', "stay must be"),
        ('wind_noise = 2\nmap = "SG"', "wind_noise must be"),
        ('slip = { lft = 0.1 }\nmap = "SG"', "'slip.lft'. Did you mean left"),
        ('slip = { left = -0.1 }\nmap = "SG"', "slip.left must be"),
        ('slip = { left = 0.6, none = 0.6 }\nmap = "SG"', "sum to 1.2"),
        ('map = "SG"\n[tiles]\nS = { goal = true }', "only a terminal"),
        ("wind = [0, 1]", "needs a map"),
        ('My lake\nmap = "SG"', "line 1.*'My lake'"),
        ('slipp = 0.1\nmap = "SG"', "'slipp'. Did you mean slip"),
        ('slip = 1.5\nmap = "SG"', "slip must be .* from 0 to 1, not 1.5"),
        ('slip = true\nmap = "SG"', "slip must be"),
        ('step = nan\nmap = "SG"', "step must be a finite number"),
        ('map = "SG"\n[tiles]\nG = { reward = inf }', "tiles.G.reward must be a finite"),
        ('map = "SG"\n[tiles]\nG = { rewrd = 1 }', "'tiles.G.rewrd'"),
        ('map = "SG"\n[tiles]\nslip = 0.1', "slip is below"),
        ('map = "SX"\n[tiles]\nX = { kind = "lava" }', "Tile X: kind"),
        (
            'map = "SJG"\n[tiles]\nJ = { kind = "jump", to = [0, 2] }',
            "column 2, which is not a floor",
        ),
        ('map = "SJG"\n[tiles]\nJ = { kind = "jump", to = [-1, 0] }', "outside"),
        ('map = "SJG"\n[tiles]\nJ = { kind = "jump" }', "needs to ="),
        ('wind = [1]\nmap = "SG"', "wind has length 1, but the map has width 2"),
        ('wind = [0, 0.5]\nmap = "SG"', "wind in column 1"),
        ('pay = "later"\nmap = "SG"', "pay must be"),
        ('format = 2\nmap = "SG"', "format is 2.* Upgrade"),
        ('format = "1"\nmap = "SG"', "format is '1'.* no quotes"),
        ("gamma = 0.9", "needs a map"),
        ('["SFF", "FHG"', "list that starts on line 1"),
        pytest.param("a." * 50_000 + "a = 1", "too many dots", id="deep key"),
        pytest.param("map = " + "[" * 50_000, "cannot be read", id="deep list"),
        pytest.param(("." * 1001 + "\n") * 1000, "limit is 1,000,000 cells", id="large map"),
        pytest.param("[#" * 300_000, "Unknown symbol", id="many comments"),
        pytest.param(" " * 5_000_001, "limit of 5 MB", id="large file"),
    ],
)
def test_invalid_text_names_cause_and_position(text, message):
    with pytest.raises(WorldError, match=message) as caught:
        World.parse(text)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.template.format(**error.arguments) == str(error) == str(caught.value)


def test_decode_error_names_line(tmp_path):
    path = tmp_path / "world.toml"
    path.write_bytes('map = "SG"\nname = "Café"'.encode("cp1252"))
    with pytest.raises(WorldError, match="Line 2 is not UTF-8"):
        World.load(path)


@given(generate_worlds(), st.text(max_size=50), st.text(max_size=50))
def test_world_file_round_trip(world, name, about):
    world = replace(world, name=name, about=about)
    assert World.parse(world.dumps()) == world


def test_preset_file_round_trip():
    assert set(load_presets()) == {path.stem for path in (ASSETS / "worlds").iterdir()}
    assert all(World.parse(world.dumps()) == world for world in load_presets().values())


def test_format_1_file_loads_every_field():
    world = World.load(Path(__file__).parents[2] / "cases" / "format-1.toml")
    tiles = {"J": Tile("jump", -2.0, (0, 0)), "木": Tile("floor", 0.5), "G": Tile("terminal", 3.0)}
    rules = (0.95, -0.04, 0.2, -1.0, True, "leave", (0, 1, 0, -1))
    assert world == World(("S.木G", ".#JH"), tiles, "湖 «Озеро»", 'Every "key".', *rules)


MAP_TEXTS = [case["text"] for case in load_cases("maps")]
FRAGMENTS = [
    *"SFG.#H=\"'[]{},;\n\t -\\\x00é",
    '"""',
    "map",
    "tiles",
    "wind",
    "to",
    "1",
    "1e999",
    "true",
]


@settings(max_examples=600)
@given(
    st.sampled_from(
        [preset("cliff").dumps(), preset("windy").dumps(), '["SF", "FG"]', "", *MAP_TEXTS]
    ),
    st.integers(0, 30) | st.integers(0, 300),
    st.integers(0, 8),
    st.lists(st.sampled_from(FRAGMENTS), max_size=8).map("".join) | st.text(max_size=8),
)
def test_any_text_gives_world_or_world_error(text, at, cut, fragment):
    with contextlib.suppress(WorldError):
        world = World.parse(text[:at] + fragment + text[at + cut :])
        assert world.mdp.states == len("".join(world.rows))


@settings(max_examples=300)
@given(
    st.sampled_from(
        [
            "name",
            "gamma",
            "step",
            "slip",
            "moves",
            "stay",
            "pay",
            "wind",
            "format",
            "tiles",
            "tiles.J",
        ]
    ),
    st.sampled_from(["", ".kind", ".reward", ".to", ".left", ".goal"]),
    st.sampled_from(["1", "-1.5", "9" * 400, '"x"', "[]", "[[1], 2]", "{}", "1979-05-27", "false"]),
)
def test_any_value_of_any_key_gives_world_or_world_error(key, part, value):
    with contextlib.suppress(WorldError):
        assert World.parse(f'map = "SG"\n{key}{part} = {value}').mdp.states == 2
