"""Blackjack (Sutton & Barto, Examples 5.1 and 5.3). Writes blackjack.html.

A state is (the player's sum, the dealer's card, whether an ace counts as 11), as in Gymnasium.
The rules are those of `gymnasium.make("Blackjack-v1", sab=False)`: the deck is infinite, and 21 in
two cards counts like any other 21.
"""

from collections import defaultdict
from functools import cache
from itertools import product

from plotly.subplots import make_subplots

from gridsweep import engine

CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # 1 is the ace


def add_card(total: int, has_ace: bool, card: int) -> tuple[int, bool]:
    """The new sum, and whether an ace counts as 11 in it."""
    low_total = total - 10 * has_ace + card
    is_usable = (has_ace or card == 1) and low_total <= 11
    return low_total + 10 * is_usable, is_usable


@cache
def compute_dealer_totals(total: int, has_ace: bool) -> dict[int, float]:
    """The probability of each final sum of a dealer who hits below 17. Going bust counts as 0."""
    if total >= 17:
        return {total if total <= 21 else 0: 1.0}
    totals: dict[int, float] = defaultdict(float)
    for card, probability in CARDS.items():
        for final, share in compute_dealer_totals(*add_card(total, has_ace, card)).items():
            totals[final] += probability * share
    return totals


def list_actions(total: int, dealer: int, has_ace: bool) -> dict[str, list[tuple[object, ...]]]:
    finals = compute_dealer_totals(*add_card(0, False, dealer))
    hands = [(p, *add_card(total, has_ace, card)) for card, p in CARDS.items()]
    return {
        "stick": [
            (p, None, (total > final) - (total < final), True) for final, p in finals.items()
        ],
        "hit": [(p, (new, dealer, ace), -(new > 21), new > 21) for p, new, ace in hands],
    }


start: dict[tuple[int, int, bool], float] = defaultdict(float)
for first, second, dealer in product(CARDS, repeat=3):
    total, has_ace = add_card(*add_card(0, False, first), second)
    start[total, dealer, has_ace] += CARDS[first] * CARDS[second] * CARDS[dealer]
states = sorted({*start, *((21, dealer, False) for dealer in CARDS)})
table = {state: list_actions(*state) for state in states}
mdp = engine.MDP.from_table(table, start=[start[state] for state in states])
solution = engine.solve(mdp, gamma=1)
print(f"The expected reward of a game under optimal play: {mdp.start @ solution.values:.4f}")

values = dict(zip(states, solution.values, strict=True))
actions = dict(zip(states, solution.best.argmax(axis=1), strict=True))
figure = make_subplots(1, 2, subplot_titles=("No usable ace", "Usable ace"))
for has_ace in (False, True):
    rows = [[(total, dealer, has_ace) for dealer in CARDS] for total in range(12, 22)]
    figure.add_heatmap(
        z=[[values[state] for state in row] for row in rows],
        text=[[mdp.action_names[actions[state]] for state in row] for row in rows],
        **{"x0": 1, "y0": 12, "texttemplate": "%{text}", "coloraxis": "coloraxis"},
        row=1,
        col=1 + has_ace,
    )
figure.update_xaxes(title="Dealer's card").update_yaxes(title="Player's sum")
figure.write_html("blackjack.html")
