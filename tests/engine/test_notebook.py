import numpy as np
import pytest

from gridsweep import engine
from gridsweep.engine.notebook import Playground
from gridsweep.viewmodel.payload.codec import decode_message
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


def test_the_world_follows_the_painting_in_every_view():
    widget = Playground(CORRIDOR, gamma=0.5)
    first, second = WidgetDriver(widget), WidgetDriver(widget)
    assert first.get_values().tolist() == [0.25, 0.5, 1, 0]
    first.paint_cells("hole", (0, 1))
    second.paint_cells("wall", (0, 2))
    assert widget.world.rows == ("SH#G",)


def test_assigning_a_world_keeps_gamma():
    widget = Playground(gamma=0.5)
    widget.world = CORRIDOR
    assert WidgetDriver(widget).get_values()[0] == 0.25


def test_a_function_is_called_again_after_an_edit():
    driver = WidgetDriver(Playground(CORRIDOR, 0.5, values=iterate_values))
    assert driver.get_values(frame=1).tolist() == [0, 0, 1, 0]
    driver.paint_cells("wall", (0, 1))
    assert driver.get_values().tolist() == driver.get_values(panel=1).tolist() == [0, 0, 1, 0]
    assert "your values equal the exact ones" in driver.text


@pytest.mark.parametrize("wrap", [iter, engine.run])
def test_a_generator_or_its_run_plays_beside_the_exact_values(wrap):
    values = wrap([[[0, 0, 0, 0]], [[0.25, 0.75, 1, 0]]])
    driver = WidgetDriver(Playground(CORRIDOR, 0.5, values=values))
    assert "At step 1, the largest error is 0.25, at row 0, column 1." in driver.text
    assert driver.payload["brushes"] == []
    assert "Your values" in driver.send_event("export_file", format="svg").download


def test_an_exception_in_the_function_is_shown():
    driver = WidgetDriver(Playground(CORRIDOR, values=lambda mdp, gamma: 1 / 0))
    assert "ZeroDivisionError: division by zero" in driver.text


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"world": "cliff"}, "world"),
        ({"gamma": 2}, "gamma"),
        ({"world": engine.World(("." * 500,))}, "at most"),
        ({"world": CORRIDOR, "values": [[1, 2]]}, "2 values; expected 4"),
    ],
)
def test_a_bad_argument_is_named(arguments, expected):
    with pytest.raises(ValueError, match=expected):
        Playground(**arguments)
