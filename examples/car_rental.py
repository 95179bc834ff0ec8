"""Jack's car rental (Sutton & Barto, Example 4.2). Writes car_rental.html.

The state is the number of cars at each of two locations. The action is the number of cars moved
overnight from the first location to the second.
"""

from math import exp, factorial

import numpy as np
from plotly.subplots import make_subplots

from gridsweep import engine

SIZE, MAX_MOVED = 21, 5  # a location holds 0 to 20 cars
RENTAL_INCOME, MOVE_COST = 10, 2


def compute_capped_poisson(mean: float, cap: int) -> np.ndarray:
    """The distribution of min(X, cap), where X is Poisson."""
    head = [exp(-mean) * mean**count / factorial(count) for count in range(cap)]
    return np.array([*head, max(1 - sum(head), 0)])


def model_location(request_mean: float, return_mean: float) -> tuple[np.ndarray, np.ndarray]:
    """For each morning count: the distribution of the evening count, and the expected income."""
    transition, income = np.zeros((SIZE, SIZE)), np.zeros(SIZE)
    for cars in range(SIZE):
        for rented, probability in enumerate(compute_capped_poisson(request_mean, cars)):
            remaining = cars - rented
            returned = compute_capped_poisson(return_mean, SIZE - 1 - remaining)
            transition[cars, remaining:] += probability * returned
            income[cars] += probability * rented * RENTAL_INCOME
    return transition, income


def build_arrays() -> tuple[np.ndarray, np.ndarray]:
    """P as (S, A, S), and R as (S, A) with -inf where a location has too few cars to move."""
    (p_first, r_first), (p_second, r_second) = model_location(3, 3), model_location(4, 2)
    p = np.zeros((SIZE**2, 2 * MAX_MOVED + 1, SIZE**2))
    r = np.full(p.shape[:2], -np.inf)
    for state, action in np.ndindex(r.shape):
        moved = action - MAX_MOVED
        first, second = min(state // SIZE - moved, SIZE - 1), min(state % SIZE + moved, SIZE - 1)
        if first >= 0 and second >= 0:
            p[state, action] = np.outer(p_first[first], p_second[second]).ravel()
            r[state, action] = r_first[first] + r_second[second] - MOVE_COST * abs(moved)
    return p, r


if __name__ == "__main__":
    solution = engine.solve(engine.MDP.from_arrays(*build_arrays()), gamma=0.9)
    values = solution.values.reshape(SIZE, SIZE)
    policy = solution.best.argmax(axis=1).reshape(SIZE, SIZE) - MAX_MOVED
    print(f"V(0, 0) = {values[0, 0]:.3f}, V(20, 20) = {values[-1, -1]:.3f}")

    figure = make_subplots(1, 2, subplot_titles=("Value", "Cars moved"), horizontal_spacing=0.2)
    figure.add_heatmap(z=values, colorbar_x=0.41, row=1, col=1)
    figure.add_heatmap(z=policy, colorscale="RdBu", zmid=0, row=1, col=2)
    figure.update_xaxes(title="Cars at the second location")
    figure.update_yaxes(title="Cars at the first location").write_html("car_rental.html")
