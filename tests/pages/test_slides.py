"""Lessons in format 3: their keys, their exercises and their figures' notes."""

import re
import time

import pytest

from gridsweep.engine.analysis import timing
from gridsweep.engine.analysis.exercises import KINDS
from gridsweep.hosts.site.build import stage_source
from gridsweep.viewmodel.lessons.diagrams import DIAGRAMS
from gridsweep.viewmodel.lessons.reader import parse_lesson
from tests.pages.lesson_driver import LessonDriver, open_lesson

ICE = 'world = { gamma = 0.9, slip = 0.2, map = "..G\\nS.H", tiles = { G = { reward = 10 } } }'


@pytest.fixture
def open_slides(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lessons").mkdir()

    def write_and_open(*slides, defaults=ICE):
        text = "\n[[slides]]\n".join([f'format = 3\ntitle = "Mine"\n{defaults}', *slides])
        (tmp_path / "lessons" / "mine.toml").write_text(text, "utf-8")
        return open_lesson("mine")

    return write_and_open


def test_slide_inherits_and_extends_file_settings(open_slides):
    text = 'text = "{gamma} {cell_value}"'
    defaults = f"{ICE}\n{text}\nsettings = {{ gamma = 0.5, frame = 1 }}"
    driver = open_slides(
        "settings.cell = 1", "settings = { frame = 2, cell = 0 }", defaults=defaults
    )
    assert "0.5 8" in driver.text
    assert (driver.payload["timeline"]["step"], driver.payload["isInspectable"]) == (1, True)
    assert "0.5 3.2" in driver.press_button("Next").text
    assert "0.5 3.2" in LessonDriver(url=driver.history[-1]["url"]).text


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('txet = "a"', "Slide 2: Unknown key 'txet'. Did you mean text?"),
        ("settings.alpha = 0.5", "Slide 2: The setting 'alpha' would have no effect"),
        ('diagram = "tree"', "diagram must be one of v_pi"),
        ("frames = [2, 1]", "rising whole numbers"),
        ("frames = [[1]]", "rising whole numbers"),
        ("exercise = { sweep = 2 }", "exercise.kind must be one of values"),
        ('exercise = { kind = "td", alpha = 3 }', "from 0 to 1"),
        ('choices = ["a"]\nanswer = "a"', "question must be given"),
        ('text = "![](missing.png)"', "'missing.png' must be a PNG"),
        ('text = "![](../lessons/mine.toml)"', "must be a PNG"),
        ('textbook = "1"', "must be a whole number"),
    ],
)
def test_invalid_slide_reports_number_and_cause(open_slides, keys, message):
    assert message in open_slides("", keys).text


def test_image_is_embedded_and_published(open_slides, tmp_path):
    (tmp_path / "lessons" / "dot.svg").write_text("<svg/>")
    driver = open_slides('text = "![a](dot.svg) ![b](https://example.com/b.png)"')
    images = next(block["images"] for block in driver.blocks if block["kind"] == "markdown")
    assert images == {"dot.svg": "data:image/svg+xml;base64,PHN2Zy8+"}
    stage_source(tmp_path / "source", None, tmp_path / "lessons")
    assert (tmp_path / "source" / "lessons" / "dot.svg").exists()


def test_weight_bars_follow_gamma_control(open_slides):
    driver = open_slides('diagram = "weights"\ncontrols = ["gamma"]').set_value("gamma", 0.5)
    texts = [shape["text"] for shape in driver.payload["footer"][0]["shapes"]]
    assert texts[2:9:3] == ["1.00", "0.50", "0.25"]


@pytest.mark.parametrize("name", DIAGRAMS)
def test_diagram_nodes_lie_within_view_box(open_slides, name):
    (drawing,) = open_slides(f'diagram = "{name}"').payload["footer"]
    attributes = [shape["attributes"] for shape in drawing["shapes"] if shape["tag"] != "path"]
    assert all(0 <= one.get("x", one.get("cx")) <= drawing["width"] for one in attributes)
    assert all(0 <= one.get("y", one.get("cy")) <= drawing["height"] for one in attributes)


def test_steering_slide_leaves_playground_unchanged(open_slides):
    driver = open_slides('show = "steering"', defaults='world = { map = "SG" }')
    assert "You reached a goal." in driver.press_button("→").text
    assert (driver.state.manual_control, driver.state.world.shape) == (None, (5, 7))


def test_figures_start_after_first_picture(open_slides):
    keys = 'text = "{estimate}"\nsettings = { method = "sarsa", runs = 50, episodes = 5000 }'
    driver = open_slides("", keys)
    request = {"clientId": "test", "events": [{"kind": "open_slide", "offset": 1, "number": 9}]}
    reply = driver.session.handle_request(request)
    assert reply["payload"]["picture"]["content"]["status"] == "preview"
    assert len(driver.state.jobs.unfinished_jobs) == 1


def enter_answers(driver, *texts):
    for box, text in zip(driver.answer_boxes, texts, strict=False):
        driver.send_event(**box["event"], value=text)
    return driver.press_button("Check")


def test_exercise_marks_each_entry_and_names_mistake(open_slides):
    driver = open_slides('exercise = { kind = "values", sweep = 2 }')
    assert "5.76" not in str(driver.payload["results"]) + str(driver.payload["slide"])
    assert 5.76 not in driver.get_values(panel=1).round(2)
    enter_answers(driver, "6,4", "８．７２", "many")
    assert [box["mark"] for box in driver.answer_boxes] == ["wrong", "right", "wrong"]
    assert "You get 6.4 if you leave out the discount factor γ." in driver.text
    assert "Type a number" in driver.text
    assert "0.8 × [0 + 0.9 × 8]" in driver.press_button("Show the working").text
    assert driver.press_button("Hide the working").answer_boxes[0]["value"] == "6,4"


@pytest.mark.parametrize("kind", KINDS)
def test_revealed_answers_are_accepted_and_variant_differs(open_slides, kind):
    driver, solutions = open_slides(f'exercise.kind = "{kind}"'), []
    for _variant in range(2):
        answers = [box["value"] for box in driver.press_button("Show the working").answer_boxes]
        assert "Every answer is right" in enter_answers(driver, *answers).text
        assert not any(box["value"] for box in driver.press_button("Another one").answer_boxes)
        solutions.append(answers)
    assert solutions[0] != solutions[1]


def test_answers_survive_visit_to_previous_slide(open_slides):
    driver = enter_answers(open_slides("", 'exercise.kind = "values"').press_button("Next"), "5.76")
    assert driver.press_button("Back").press_button("Next").answer_boxes[0]["mark"] == "right"


def test_average_reports_runs_and_truncated_episodes(open_slides):
    settings = 'settings = { method = "sarsa", episodes = 10, max_steps = 2, runs = 3 }'
    text = open_slides(f'text = "{{late_steps}}"\n{settings}', defaults='world = "cliff"').text
    assert "averages are over 3 runs. A board shows only the first run" in text
    assert "The average 2 includes episodes that were cut off at the step limit: 15 of 15." in text


@pytest.mark.parametrize(("trace_decay", "is_diverged"), [(0.8, False), (1, True)])
def test_diverged_estimate_is_labelled(trace_decay, is_diverged):
    driver = open_lesson("n-steps", 5).press_button("Just show me")
    text = driver.set_value("trace_decay", trace_decay).text
    assert bool(re.search(r"\(diverged\) for this λ.*estimates diverged in", text)) == is_diverged


def test_timing_is_positive_under_coarse_clock(monkeypatch):
    read_clock = time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: round(read_clock(), 3))
    timings = timing.measure_timings.__wrapped__(5)
    assert min(timings.sweep_seconds, timings.dense_solve_seconds) > 0


def list_graph_texts(driver):
    drawing = next(block for block in driver.blocks if block["kind"] == "drawing")
    return {shape["text"] for shape in drawing["shapes"]}


def test_graph_follows_sweeps_and_hides_values_before_guess():
    driver = open_lesson("recycling-robot", 4)
    assert {"high", "recharge", "0.7, −3", "5", "1"} <= list_graph_texts(driver)
    assert {"8.78", "4.5"} <= list_graph_texts(driver.send_event("step_lecture", offset=1))
    assert {"42.4", "38.1"} <= list_graph_texts(driver.enter_value("Sweep", "-1"))
    driver = open_lesson("recycling-robot", 2)
    assert "42.4" not in list_graph_texts(driver)
    assert "42.4" in list_graph_texts(driver.press_button("Recharge"))
    assert "+∞" in list_graph_texts(driver.set_value("gamma", 1))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('graph.a.go = [[1, "b", 0, false]]', "Slide 1: .* is 'b', which is not a key"),
        ("graph.a = 3", r"P\['a'\] must be a dict"),
        ("\n".join(f"graph.s{n} = {{}}" for n in range(13)), "at most 12 states"),
        ('graph.a = {}\ntext = "{sweeps}"', "must measure cell_value"),
        ('graph.a = {}\nsettings.method = "sarsa"', "would have no effect"),
    ],
)
def test_invalid_graph_names_cause(keys, message):
    with pytest.raises(ValueError, match=message):
        parse_lesson(f'format = 3\ntitle = "T"\n[[slides]]\n{keys}')


def test_graph_computes_the_sweep_that_it_names(open_slides):
    keys = 'graph.a.stay = [[1, "a", 1, false]]\nsettings.gamma = 1\nframes = [5000]'
    driver = open_slides(f'{keys}\ntext = "V = {{cell_value}}"', defaults="")
    assert "V = 5,000" in driver.text
    assert "Sweep 5,000" in driver.text


def test_slide_without_world_quotes_no_other_world(open_slides):
    driver = open_slides('text = "{goal} at {gamma}"\nsettings.gamma = 0.5', defaults="")
    assert r"\{goal} at 0.5" in driver.text


@pytest.mark.parametrize(("world", "count"), [('{ map = "S.G" }', 5), ('"three-routes"', 13)])
def test_backup_diagram_has_the_branches_of_the_world(open_slides, world, count):
    (drawing,) = open_slides('diagram = "v_pi"', defaults=f"world = {world}").payload["footer"]
    styles = [shape["attributes"]["class"] for shape in drawing["shapes"]]
    assert (styles.count("action"), styles.count("state")) == (4 + 1, count + 1)  # with the key


def test_average_over_diverged_runs_is_marked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lessons").mkdir()
    (tmp_path / "lessons" / "triad.toml").write_text(
        'format = 3\ntitle = "T"\nworld = "cliff"\n[[slides]]\ncurves = ["reward", "steps"]\n'
        'live = "{estimate} and {late_reward}"\n[slides.settings]\nalpha = 1\nruns = 3\n'
        'method = "semi_gradient_q_learning"\nfeatures = "coordinates"\n'
    )
    text = open_lesson("triad").text
    assert "(diverged) and – (diverged)" in text
    assert "diverged in 3 of 3 runs" in text
