import tracemalloc
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from gridsweep.engine import (
    MDP,
    MapReading,
    Tile,
    UnknownSymbolsError,
    World,
    WorldError,
    read_world,
    solve,
)
from tests.case_files import load_cases


@pytest.mark.parametrize(
    "case", load_cases("maps") + load_cases("maps-2"), ids=lambda case: case["about"]
)
def test_map_import_cases(case):
    if "same_as" in case:
        expected = replace(World.parse(case["same_as"]), name=case.get("name", ""))
        world = World.parse(case["text"], case.get("legend"))
        assert (replace(world, tiles=expected.tiles), world.legend) == (expected, expected.legend)
        return
    with pytest.raises(WorldError) as caught:
        World.parse(case["text"])
    assert [name for name in case["error_names"] if name not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("S,,\n,,G", "S.. ..G"),
        ("\ufeffsep=;\r\nS;F;F\r\nF;H;G\r\n", "SFF FHG"),
        ('"sep=,"\nWeek 3,,\nS,,\n,,G', "S.. ..G"),
        ("SEP=\t\nS\tF\nH\tG", "SF HG"),
        (",#,G\n,S,H\n,,\n", ".#G .SH ..."),
        ("S\t\tG\n#\t\t#", "S.G #.#"),
        ("S  \n   \n  G", "S.. ... ..G"),
        ("    #####\n    #S G#\n    #####\n", "##### #S.G# #####"),
        (" #G\nS# ", ".#G S#."),
        ('["S  ", "  G"]', "S.. ..G"),
        ('"S  #",\n"#  G",', "S..# #..G"),
        ("S # G\nH # H", "S#G H#H"),
        ("  SG \n #H\n\n", "SG #H"),
        ("array([[b'S', b'F'],\n [b'H', b'G']], dtype='|S1')", "SF HG"),
        ("['S', 'F']\n['H', 'G']", "SF HG"),
        ('gamma = 0.9\nlake = ["S#", ".G"]  # row [0] is on top\nprint(lake[0])', "S# .G"),
        ("Week 3,,\n,,\nS,F,F\nF,H,G", "SFF FHG"),
        ("Lake (gamma = 0.9)\n\nS F F\nF H G", "SFF FHG"),
    ],
)
def test_blank_cells_titles_and_printed_lists(text, rows):
    assert World.parse(text).rows == tuple(rows.split())


@given(
    st.integers(2, 5).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(-1, 1), min_size=width, max_size=width), min_size=1, max_size=4
        )
    ),
    st.sampled_from(
        [str, lambda cells: str(np.array(cells)), lambda cells: repr(np.array(cells, float))]
    )
    | st.sampled_from([",", "; ", "\t", " ", "  "]).map(
        lambda separator: lambda cells: "\n".join(separator.join(map(str, row)) for row in cells)
    ),
)
def test_matrix_of_numbers_with_legend(cells, format_matrix):
    world = World.parse(format_matrix(cells), {0: "floor", 1: "wall", -1: "hole"})
    assert world.rows == tuple("".join(".#H"[cell] for cell in row) for row in cells)


def test_legend_may_hold_tiles_and_override_built_in_symbols():
    legend = {
        "G": "floor",
        "mud": Tile("floor", -3),
        "$": Tile("terminal", 5),
        "H": Tile("wall"),
        "x": "hole",
    }
    world = World.parse("S,G,mud,$,H,x", legend)
    assert [world.get_role(symbol) for symbol in world.rows[0]] == [
        "start",
        "floor",
        "floor",
        "goal",
        "wall",
        "hole",
    ]
    assert [world.get_reward(symbol) for symbol in world.rows[0]] == [0, 0, -3, 5, 0, 0]
    with pytest.raises(WorldError, match="legend maps 'x' to 'lava'"):
        World.parse("Sx", {"x": "lava"})


def test_every_number_of_cs188_map_keeps_its_reward():
    world = World.parse("[['_', 1, '#', 10], [-10, 'S', 0, +2.5], ['G', '_', -10, -1]]")
    rewards = [[world.get_reward(symbol) for symbol in row] for row in world.rows]
    assert rewards == [[0, 1, 0, 10], [-10, 0, 0, 2.5], [1, 0, -10, -1]]
    assert np.flatnonzero(world.mdp.goal).tolist() == [1, 3, 7, 8]


def test_unknown_symbols_error_has_cells():
    with pytest.raises(UnknownSymbolsError) as caught:
        World.parse("Maze\n 0  10 0\n-1   S 0")
    assert caught.value.symbols == ("0", "10", "-1")
    assert caught.value.cells == (("0", "10", "0"), ("-1", "S", "0"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('map = "SG"', MapReading("toml", None, None, False, False, None)),
        ("Lake\nS;;G\n#;;#", MapReading("text", ";", "Lake", True, False, None)),
        ("_ _ 1\nS _ -1", MapReading("text", " ", None, False, True, None)),
        ('make("FrozenLake-v1", desc=["SG"])', MapReading("list", None, None, False, False, True)),
    ],
)
def test_map_reading_fields(text, expected):
    assert read_world(text)[1] == expected


@pytest.mark.parametrize(
    "arguments",
    ["", "is_slippery=False", "success_rate=3.0/4.0", "reward_schedule=(10, -5, -0.1)"],
)
def test_parsed_code_matches_gymnasium(arguments):
    code = f'gymnasium.make("FrozenLake-v1", desc=["SFF", "FHG"], {arguments})'
    expected = MDP.from_gymnasium(eval(code, {"gymnasium": gymnasium}))
    assert solve(World.parse(code).mdp, 0.9).values == approx(solve(expected, 0.9).values)


def test_pasted_list_takes_memory_in_proportion_to_its_cells():
    text = str([["F"] * 200] * 200)
    tracemalloc.start()
    World.parse(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50 * 200**2


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake8x8-v1", {}),
        ("FrozenLake-v1", {"desc": None, "map_name": "8x8", "is_slippery": False}),
        ("FrozenLake-v1", {"map_name": "4x4", "reward_schedule": [10, -1, 0]}),
    ],
)
@pytest.mark.parametrize("prefix", ["", "import gymnasium as gym\nenv = "])
def test_code_may_name_one_of_gymnasiums_lakes(name, options, prefix):
    arguments = "".join(f", {key}={value!r}" for key, value in options.items())
    world = World.parse(f"{prefix}gym.make({name!r}{arguments})")
    expected = solve(MDP.from_gymnasium(gymnasium.make(name, **options)), 0.9).values
    assert solve(world.mdp, 0.9).values == approx(expected)


@pytest.mark.parametrize("argument", ["desc=generate_random_map(8)", "map_name='9x9'"])
def test_code_whose_map_is_not_literal_raises_error(argument):
    with pytest.raises(WorldError, match=f"value of {argument.partition('=')[0]}"):
        World.parse(f"gym.make('FrozenLake-v1', {argument})")


def test_path_is_checked():
    with pytest.raises(ValueError, match="path must be"):
        World.load(3.5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("SFXF\nFHFH\nFFFG", "symbol 'X' at row 0"),
        ("xxxx\nS..G", "symbol 'x' at row 0"),
        ("abc\nSxG", "symbol 'a' at row 0"),
        ("10 20 x\nS _ _", "symbol 'x' at row 0"),
        ("[['S', 0, 0], [0, 1, 'G']]", "legend"),
        ("gym.make('FrozenLake-v1', map_name='8x8', slippery=False)", "keyword 'slippery'"),
        ("gym.make('FrozenLake-v1', desc=['SF', 'FG'], step_cost=f(1))", "keyword 'step_cost'"),
        ("gym.make(id='Lake-v2', desc=['SF', 'FG'])", "'Lake-v2' is not"),
        ("env = gym.make('CliffWalking-v1')", "'CliffWalking-v1' is not"),
        ('map = "SG"\nname = “Lake”', "Line 2 has curly quotes"),
        ('name = "Lake”\nmap = "SG"', "Line 1 has curly quotes"),
        ('map = """\nSG\n”””\n', "Line 3 has curly quotes"),
        ("[“SF”, “FG”]", "Line 1 has curly quotes"),
        ('about = "a “lake”" x\nmap = "SG"', "cannot be read at line 1"),
        ('map = "SG"\nstay = True', "Line 2 has True. Write true and false in lower case"),
    ],
)
def test_ambiguous_text_error_names_cause(text, message):
    with pytest.raises(WorldError, match=message):
        World.parse(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_spreadsheet_text_encodings(encoding, tmp_path):
    (path := tmp_path / "map.txt").write_bytes("冰湖\t\r\nS\tF\r\nH\tG\r\n".encode(encoding))
    if encoding == "utf-16-be":
        path.write_bytes(b"\xfe\xff" + path.read_bytes())
    assert World.load(path) == World(("SF", "HG"), name="冰湖")


def test_cs188_list_keeps_rewards():
    world = World.parse("grid = [[' ', ' ', 1], ['S', '#', 10], [-10, -10, -10]]")
    rewards = [[world.get_reward(symbol) for symbol in row] for row in world.rows]
    assert (rewards, world.pay) == ([[0, 0, 1], [0, 0, 10], [-10] * 3], "leave")


def test_decimal_point_of_cs188_reward_is_not_floor():
    world = World.parse("grid = [[' ', ' ', +0.5], ['S', ' ', -2.5]]")
    assert world.rows == ("..G", "S.H")
    assert (world.tiles["G"].reward, world.tiles["H"].reward) == (0.5, -2.5)


@pytest.mark.parametrize("first_row", ["SDDD", "FDDD", "SDEC"])
def test_first_row_with_unknown_symbols_is_no_title(first_row):
    with pytest.raises(UnknownSymbolsError):
        World.parse(f"{first_row}\nFFFF\nFHFF\nFFFG")
    assert World.parse("Snow\nFFFF\nFHFF\nFFFG").name == "Snow"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'title = "A"\n[[slides]]\ntext = "B"\nworld.map = ["SG"]', "is a lesson"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is not text"),
    ],
)
def test_file_of_another_kind(data, message, tmp_path):
    (path := tmp_path / "file").write_bytes(data)
    with pytest.raises(WorldError, match=message):
        World.load(path)
