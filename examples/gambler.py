"""The gambler's problem (Sutton & Barto, Example 4.3). Writes gambler.html.

The state is the capital, and the action is the stake, so the available actions differ by state.
"""

from plotly.subplots import make_subplots

from gridsweep import engine

GOAL, HEADS_PROBABILITY = 100, 0.4

table = {
    capital: {
        stake: [
            (HEADS_PROBABILITY, capital + stake, capital + stake == GOAL, capital + stake == GOAL),
            (1 - HEADS_PROBABILITY, capital - stake, 0, capital == stake),
        ]
        for stake in range(1, min(capital, GOAL - capital) + 1)
    }
    for capital in range(GOAL + 1)
}
solution = engine.solve(engine.MDP.from_table(table), gamma=1)
print(f"Probability of reaching {GOAL} from 50: {solution.values[50]:.6f}")

capitals, stakes = solution.best.nonzero()
figure = make_subplots(2, 1, subplot_titles=("Probability of winning", "Every optimal stake"))
figure.add_scatter(y=solution.values[:GOAL], row=1, col=1)
figure.add_scatter(x=capitals, y=stakes, mode="markers", row=2, col=1)
figure.update_xaxes(title="Capital").update_layout(showlegend=False).write_html("gambler.html")
