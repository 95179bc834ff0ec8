"""Inventory control with a fixed cost for each order and lost sales. Writes inventory.html.

The state is the stock, and the action is the quantity ordered, which arrives at once.
"""

from math import comb

from plotly.subplots import make_subplots

from gridsweep import engine

CAPACITY, PRICE, UNIT_COST, ORDER_COST, HOLDING_COST = 20, 8, 2, 10, 0.5
DEMAND = [comb(6, count) / 2**6 for count in range(7)]  # binomial, with mean 3


def list_outcomes(stock: int, order: int) -> list[tuple[float, int, float, bool]]:
    stock += order
    cost = ORDER_COST * (order > 0) + UNIT_COST * order + HOLDING_COST * stock
    return [
        (probability, max(stock - demand, 0), PRICE * min(stock, demand) - cost, False)
        for demand, probability in enumerate(DEMAND)
    ]


table = [
    [list_outcomes(stock, order) for order in range(CAPACITY - stock + 1)]
    for stock in range(CAPACITY + 1)
]
solution = engine.solve(engine.MDP.from_table(table), gamma=0.95)
orders = solution.best.argmax(axis=1)
print(f"With at most {orders.nonzero()[0].max()} in stock, order up to {orders[0]}.")

figure = make_subplots(2, 1, subplot_titles=("Value", "Quantity ordered"))
figure.add_scatter(y=solution.values, row=1, col=1)
figure.add_bar(y=orders, row=2, col=1)
figure.update_xaxes(title="Stock").update_layout(showlegend=False).write_html("inventory.html")
