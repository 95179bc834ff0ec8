"""A script that computes the frame on screen."""

from ..results.run_result import RunResult


def write_script(result: RunResult, step: int) -> str:
    setup, index = result.setup, result.track.find_index(step)
    call = repr(result.algorithm.factory(setup))
    lines = "".join(f"    {line + '\n'!r}\n" for line in setup.world.dumps().split("\n") if line)
    values = f"engine.run(frames, theta=0, cap={result.track.steps[index]}).frames[-1].values"
    if index > result.last_index:
        values = "engine.runner.target(next(frames))  # the limit"
    return (
        f"{'import numpy as np\n' if 'np.' in call else ''}"
        "from gridsweep import engine\n\n"
        f"world = engine.World.parse(\n{lines})\n"
        "mdp = world.mdp\n"
        f"frames = {call}\n"
        f"values = {values}\n"
        "print(values.reshape(world.shape))\n"
    )
