"""A script that computes the values on screen."""

from ...engine import TrainingSession
from ..registry import Call
from ..screen import Screen


def write_script(screen: Screen) -> str:
    world = screen.setup.world
    body = _write_computation(screen) + _write_view(screen)
    shape = "*world.shape, -1" if screen.view == "q" else "world.shape"
    lines = "".join(f"    {line + '\n'!r}\n" for line in world.dumps().split("\n") if line)
    return (
        f"{'import numpy as np\n' if 'np.' in body else ''}"
        "from gridsweep import engine\n\n"
        f"world = engine.World.parse(\n{lines})\n"
        "mdp = world.mdp\n"
        f"{body}\n"
        f"print({'q' if screen.view == 'q' else 'values'}.reshape({shape}))\n"
    )


def _write_view(screen: Screen) -> str:
    """From `frame` and its `values` to the numbers of the view on screen."""
    gamma = screen.setup.gamma
    if screen.view == "successor":
        policy = f"policy = np.array({screen.policy.tolist()})  # that of the arrows"
        row = f"engine.compute_successor_row(mdp, policy, {gamma}, {screen.cell})"
        return f"\n{policy}\nvalues = {row}"
    return {
        "q": f"\nq = mdp.compute_q(values, {gamma}).T" if screen.is_limit else "\nq = frame.q",
        "visits": "\nvalues = frame.visits",
        "error": "\nvalues = values - engine.runner.target(frame)",
        "loss": f"\nvalues = engine.solve(mdp, {gamma}).values - values",
    }.get(screen.view, "")


def _write_computation(screen: Screen) -> str:
    call = screen.algorithm.factory(screen.setup)
    frame = f"engine.run(frames, theta=0, cap={screen.step}).frames[-1]"
    if screen.is_limit:
        return f"frames = {call!r}\nvalues = engine.runner.target(next(frames))  # the limit"
    if screen.substep is None:
        return f"frames = {call!r}\nframe = {frame}\nvalues = frame.values"
    if screen.algorithm.learns:
        return (
            f"session = {Call(TrainingSession, *call.arguments, **call.keywords)!r}\n"
            f"for episode in range({screen.step - 1}):\n    session.run_episode()\n"
            f"for step in range({screen.substep}):\n    session.run_step()\n"
            "frame = session.get_frame()\nvalues = frame.values"
        )
    last_state = screen.frame.mdp.active_mask.nonzero()[0][screen.substep]
    return (
        f"frames = {call!r}\nframe = {frame}\n"
        f"is_updated = np.arange(mdp.states) <= {last_state}  # the sweep goes row by row\n"
        "values = np.where(is_updated, frame.values, frame.previous)"
    )
