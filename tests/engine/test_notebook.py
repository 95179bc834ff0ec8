import inspect

import gymnasium
import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.notebook import Playground
from gridsweep.engine.programs import RecordUpdates
from gridsweep.viewmodel.code.assignments import load_assignments
from tests.codec import decode_message
from tests.driver import Driver

CORRIDOR = engine.World.parse("S..G")


def iterate_values(mdp, gamma):
    values = np.zeros(mdp.states)
    while True:
        yield values
        values = mdp.compute_q(values, gamma).max(axis=0)


class WidgetDriver(Driver):
    """One view of a widget, which exchanges messages with it in place of a comm."""

    def __init__(self, widget):
        self.widget = widget
        super().__init__(url="")

    session = property(lambda self: self, lambda self, _session: None)
    state = property(lambda self: self.widget._state)

    def handle_request(self, request):
        replies = []
        self.widget.send = lambda _content, buffers=(): replies.extend(buffers)
        message = {"id": "1", "request": request | {"clientId": str(id(self))}}
        self.widget._answer_message(self.widget, message, [])
        return decode_message(replies[0])


def test_views_share_world():
    widget = Playground(CORRIDOR, gamma=0.5)
    first, second = WidgetDriver(widget), WidgetDriver(widget)
    assert first.get_values().tolist() == [0.25, 0.5, 1, 0]
    first.paint_cells("hole", (0, 1))
    second.paint_cells("wall", (0, 2))
    assert widget.world.rows == ("SH#G",)


def test_world_assignment_keeps_gamma():
    widget = Playground(gamma=0.5)
    widget.world = CORRIDOR
    assert WidgetDriver(widget).get_values()[0] == 0.25


def test_function_reruns_after_edit():
    driver = WidgetDriver(Playground(CORRIDOR, 0.5, values=iterate_values))
    assert driver.get_values(frame=1).tolist() == [0, 0, 1, 0]
    driver.paint_cells("wall", (0, 1))
    assert driver.get_values().tolist() == driver.get_values(panel=1).tolist() == [0, 0, 1, 0]
    assert "your values equal the exact ones" in driver.text


@pytest.mark.parametrize("wrap", [iter, engine.run])
def test_generator_or_run_plays_beside_exact_values(wrap):
    values = wrap([[[0, 0, 0, 0]], [[0.25, 0.75, 1, 0]]])
    driver = WidgetDriver(Playground(CORRIDOR, 0.5, values=values))
    assert "At iteration 1, the largest error is 0.25, at row 0, column 1." in driver.text
    assert driver.payload["brushes"] == []
    assert "Your values" in driver.send_event("export_file", format="svg").download


def divide_by_zero(mdp, gamma):
    yield np.zeros(mdp.states)
    yield 1 / 0


def return_values(mdp, gamma):
    return np.zeros(mdp.states)


def return_nothing(mdp, gamma):
    mdp.compute_q(np.zeros(mdp.states), gamma)


def pass_wrong_shape(mdp, gamma):
    yield mdp.start.reshape(3, 3)


def yield_too_many(mdp, gamma):
    yield np.zeros(mdp.states + 1)


def yield_nan(mdp, gamma):
    yield np.full(mdp.states, np.nan)


def accumulate_values(mdp, gamma):
    values = np.zeros(mdp.states)
    while True:
        yield values
        values += mdp.compute_q(values, gamma).max(axis=0)


def add_rewards(mdp, gamma):
    for step in range(10_000):
        yield np.full(mdp.states, step)


@pytest.mark.parametrize(
    ("function", "expected", "code"),
    [
        (divide_by_zero, "raised ZeroDivisionError: division by zero", "yield 1 / 0"),
        (return_values, "returned without yielding", "return np.zeros"),
        (return_nothing, "returned without yielding", "mdp.compute_q("),
        (pass_wrong_shape, "raised ValueError", "yield mdp.start"),
        (yield_too_many, "yielded an array of size 5, but this world has 4", "yield np.zeros"),
        (yield_nan, "yielded values that are not numbers", "yield np.full"),
        (accumulate_values, "diverge", "yield values"),
        (add_rewards, "diverge", "yield np.full"),
    ],
)
def test_faulty_function_is_named_with_its_line(function, expected, code):
    text = WidgetDriver(Playground(CORRIDOR, values=function)).text
    lines, first_number = inspect.getsourcelines(function)
    number = first_number + next(index for index, line in enumerate(lines) if code in line)
    assert f"{function.__name__} {expected}" in text
    assert f"Line {number}: {code}" in text


def test_slow_convergence_is_not_divergence():
    world = engine.World(("S..",), step=1)
    assert "diverge" not in WidgetDriver(Playground(world, 0.9999, values=iterate_values)).text


def test_still_follows_edits_and_escapes_text():
    widget = Playground(engine.World(("S..G",), name="<b>"))
    WidgetDriver(widget).paint_cells("hole", (0, 1))
    assert "SH.G" in widget._static_preview
    assert "<b>" not in widget._static_preview


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"world": "cliff"}, "world"),
        ({"gamma": 2}, "gamma"),
        ({"world": engine.World(("." * 500,))}, "at most"),
        ({"world": CORRIDOR, "values": [[1, 2]]}, "2 values; expected 4"),
    ],
)
def test_invalid_argument_is_named(arguments, expected):
    with pytest.raises(ValueError, match=expected):
        Playground(**arguments)


def test_learner_goes_on_after_episodes_that_change_nothing():
    q = np.zeros((4, 4))
    tables = [q.copy()] * 30 + [q + np.eye(4)[2] * 0.5] * 5
    driver = WidgetDriver(Playground(CORRIDOR, 0.5, values=iter(tables)))
    assert driver.panel["captions"][-1] == "Iteration 34"
    assert driver.get_values().tolist() == [0.5] * 4
    assert driver.enter_value("Show", "q").panel["q"] is not None


def test_q_may_have_its_actions_first():
    world = engine.World.parse("S.G")
    driver = WidgetDriver(Playground(world, values=[world.mdp.compute_q(np.zeros(3), 0.9)]))
    assert driver.get_values().tolist() == [0, 1, 0]


def record_cliff():
    q, namespace = np.zeros((48, 4)), {}
    env = RecordUpdates(gymnasium.make("CliffWalking-v1"), q)
    exec(load_assignments()["q_learning"].solution, namespace)
    np.random.seed(0)
    namespace["q_learning"](env, q, 1, 0.5, 0.1, 200)
    return env.recording, q


def test_recording_plays_with_its_own_order_of_actions():
    recording, q = record_cliff()
    driver = WidgetDriver(Playground(engine.preset("cliff"), values=recording))
    np.testing.assert_allclose(driver.get_values(), q.max(axis=1), 1e-6)
    assert driver.panel["routes"][-1]["states"] == [36, *range(24, 36), 47]
    assert "s = (3, 0)" in driver.enter_value("Timeline", "steps").get_inspector_lines(1)[1]
    with pytest.raises(ValueError, match="Pass the world in which they were recorded"):
        Playground(engine.World(("." * 6,) * 8), values=recording)


def test_code_page_is_hidden():
    driver = WidgetDriver(Playground()).send_event("open_page", value="code")
    assert "code" not in [
        driver.payload["page"],
        *(o["value"] for o in driver.payload["navigation"]),
    ]
