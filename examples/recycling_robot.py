"""The recycling robot (Sutton & Barto, Example 3.3). Writes recycling_robot.svg.

The state is the battery's charge. The book leaves the probabilities and two rewards as symbols.
"""

from pathlib import Path

from gridsweep import engine

ALPHA, BETA = 0.8, 0.3  # the probabilities that a search leaves the charge high, and low
SEARCH_REWARD, WAIT_REWARD, RESCUE_REWARD = 5, 1, -3

table = {
    "high": {
        "search": [(ALPHA, "high", SEARCH_REWARD, False), (1 - ALPHA, "low", SEARCH_REWARD, False)],
        "wait": [(1, "high", WAIT_REWARD, False)],
    },
    "low": {
        "search": [(BETA, "low", SEARCH_REWARD, False), (1 - BETA, "high", RESCUE_REWARD, False)],
        "wait": [(1, "low", WAIT_REWARD, False)],
        "recharge": [(1, "high", 0, False)],
    },
}
mdp = engine.MDP.from_table(table, start="high")
solution = engine.solve(mdp, gamma=0.9)
for name, value, best in zip(mdp.state_names, solution.values, solution.best, strict=True):
    print(f"{name}: {mdp.action_names[best.argmax()]}, with the value {value:.2f}")

# A notebook shows this graph for the expression `solution`.
Path("recycling_robot.svg").write_text(solution._repr_svg_() or "", "utf-8")
