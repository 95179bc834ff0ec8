import re

import pytest

from gridsweep import engine
from gridsweep.viewmodel.exercises.route_tie import create_route_tie, format_return
from gridsweep.viewmodel.lessons import catalog, challenges
from tests.pages.lesson_driver import LessonDriver, open_lesson, open_source, reload_page

CHALLENGES = [
    (name, number)
    for name in catalog.list_lesson_paths()
    for number, slide in enumerate(catalog.load_lesson(name).slides, start=1)
    if slide.challenge
]
TWO_GOALS = 'map = "gS..G"\ntiles = { g = { kind = "terminal", reward = 1 }, G = { reward = 4 } }'


@pytest.mark.parametrize(("name", "number"), CHALLENGES)
def test_challenge_starts_unsolved_and_its_controls_solve_it(name, number):
    driver, slide = open_lesson(name, number), catalog.load_lesson(name).slides[number - 1]
    solution, world = dict(slide.challenge.solution), slide.set_up_challenge()
    assert "Solved" not in driver.text
    for state in solution.pop("cells", ()):
        driver.paint_cells(slide.challenge.brush, divmod(state, world.shape[1]))
    for control, value in solution.items():
        assert value in challenges.CONTROLS[control].stops
        driver.enter_value(challenges.CONTROLS[control].label, value)
    assert "✓ Solved" in driver.text
    assert "✓ Solved" in reload_page(driver).text
    assert "Solved" not in driver.press_button("Start again").text
    assert "✓ Solved" in driver.press_button("Show a solution").text
    # Value iteration, which the challenge does not use, finds the same route and no other.
    solved = challenges.apply_solution(slide.challenge, world)
    frames = engine.value_iteration(solved.mdp, solved.gamma)
    best, route = (
        next(f for k, f in enumerate(frames) if k and f.delta < 1e-9).best,
        slide.challenge.route,
    )
    assert [best[state].nonzero()[0].tolist() for state in route.states[:-1]] == [
        [a] for a in route.actions
    ]


@pytest.mark.parametrize(
    ("gamma", "verdict"),
    [
        (0.5, "A tie does not count"),
        (0.500001, "✓ Solved"),
        (0.499999, "has the return 0.999996, and the optimal one has 1"),
        (0, "Not yet"),
        (1, "has the return 4, and the optimal one has 8"),
        (2, "from 0 to 1"),
    ],
)
def test_tie_does_not_count(gamma, verdict):
    assert verdict in open_lesson("horizon", 4).enter_value("Discount factor", gamma).text


def test_painting_keeps_to_limit_and_off_the_route():
    driver = open_lesson("challenges", 6)
    assert "not a floor cell outside the route" in driver.paint_cells("wall", (0, 1)).text
    assert "Erase one first" in driver.paint_cells("wall", (1, 0), (2, 0), (0, 2)).text
    assert "Painted so far: 2" in driver.paint_cells("wall", (1, 0), (2, 0)).text
    assert "Solved" in driver.paint_cells("floor", (2, 0)).paint_cells("wall", (1, 2)).text
    assert (
        "no control called 'gamma'"
        in driver.send_event("set_challenge_rule", name="gamma", value=0.1).text
    )


@pytest.mark.parametrize(
    "settings", [{"gamma": 0.8}, {"method": "own", "policy": "@A", "world": TWO_GOALS}]
)
def test_challenge_made_in_playground_is_unsolved_and_solvable(settings):
    driver = LessonDriver(**settings).send_event("toggle_drawer", drawer="share")
    driver.press_button("Add the route as a challenge").press_button("Open your lesson")
    assert "Not yet" in driver.text
    assert "✓ Solved" in driver.press_button("Show a solution").text
    driver.send_event("edit_challenge", name="cells", value=2)
    assert not driver.send_event("edit_challenge", name="gamma", value=False).find_control(
        "Show a solution"
    )


def test_route_that_no_control_decides_is_refused():
    driver = LessonDriver("S.\n.G").send_event("capture_slide", asChallenge=True)
    assert "the only optimal one" in driver.text


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('route = ["right"]', "needs a control, or a cell"),
        ('route = ["up", "right"], cells = 1', "only one action in each cell"),
        ('route = ["right"], controls = ["alpha"]', "one of gamma, slip, step"),
        ('route = ["right"], cells = 1, solution.gamma = 0.5', "no control called 'gamma'"),
    ],
)
def test_invalid_challenge_names_cause(table, message):
    assert message in open_source(f'world = {{ map = "S.G" }}\nchallenge = {{ {table} }}').text


def test_discount_links_to_challenges():
    driver = LessonDriver(page="discount").press_button("Challenges: make a route optimal")
    assert "1 of 8" in driver.text


def test_tie_worksheet_has_preview_and_its_key_shows_equation():
    driver = LessonDriver(TWO_GOALS).send_event("open_drawer", value="worksheet")
    driver.enter_value("Exercise", "route_tie")
    sheet, key = driver.export_file("worksheet"), driver.export_file("answers")
    assert [block["text"] for block in driver.blocks if block["kind"] == "document"] == [sheet]
    assert all(text in key and text not in sheet for text in ("1 = 4γ²", "γ² = 1 / 4", "γ = 0.5."))
    assert "does not change with γ" in driver.send_event("import_text", value="S.G").text


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "world",
    [
        engine.preset("three-routes"),
        engine.preset("discount-grid"),
        engine.World.parse(f"step = -0.1\n{TWO_GOALS}"),
        engine.World.parse('map = "c.SG"\ntiles.c = { kind = "floor", reward = 1 }'),
    ],
)
def test_both_sides_of_printed_equation_equal_the_optimum(world, seed):
    tie = create_route_tie(world, seed)
    optimum = engine.solve(tie.world.mdp, tie.gamma).values[tie.routes[0].states[0]]
    for route in tie.routes:
        source = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", r"**\g<0>", format_return(tie, route))
        source = re.sub(
            r"(?<=\d)γ", "*γ", source.translate(str.maketrans("−⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"))
        )
        assert eval(source, {"γ": tie.gamma}) == pytest.approx(optimum, abs=1e-7)
