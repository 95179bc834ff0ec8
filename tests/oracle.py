"""A second implementation of the rules and of the optimum: plain loops and exact fractions."""

import math
from fractions import Fraction

from hypothesis import strategies as st

from gridsweep.engine import Slip, Tile, World

DIRECTIONS = [(0, -1), (1, 0), (0, 1), (-1, 0), (1, -1), (1, 1), (-1, 1), (-1, -1)]
UNEVEN_SLIPS = [Slip(0.2, 0.05, 0.1, 0.05), Slip(0.1, 0.2, 0.7), Slip(none=0.5), Slip(right=1.0)]


def rotate_direction(direction, degrees):
    """Counter-clockwise on the map, where rows increase downwards."""
    down, right = direction
    angle = math.atan2(-down, right) + math.radians(degrees)
    return -round(math.sin(angle)), round(math.cos(angle))


def convert_to_fraction(number):
    simple = Fraction(number).limit_denominator(100)
    return simple if float(simple) == number else Fraction(repr(float(number)))


def build_transition_table(world):
    """For each state and action, a list of (probability, next state or None, reward)."""
    height, width = world.shape
    step, bump = convert_to_fraction(world.step), convert_to_fraction(world.bump)
    walls = {
        frozenset([(row, column), (row + (side == "down"), column + (side == "right"))])
        for row, column, side in world.walls
    }

    def get_slips(cell):
        slip = world.slip if get_tile(cell).slip is None else get_tile(cell).slip
        if isinstance(slip, Slip):
            return [convert_to_fraction(probability) for probability in slip]
        return [convert_to_fraction(slip) / 2, convert_to_fraction(slip) / 2, 0, 0]

    def get_tile(cell):
        return world.legend[world.rows[cell[0]][cell[1]]]

    def get_reward(cell):
        if get_tile(cell).reward is None:
            return step if get_tile(cell).kind == "floor" else 0
        return convert_to_fraction(get_tile(cell).reward)

    def is_open(cell, row, column):
        is_inside = 0 <= row < height and 0 <= column < width
        is_walled = frozenset([cell, (row, column)]) in walls
        return is_inside and not is_walled and get_tile((row, column)).kind != "wall"

    def list_successors(cell, reward):
        if get_tile(cell).kind == "terminal":
            return [(1, None, reward)]
        to = get_tile(cell).to or cell
        cells = to if isinstance(to[0], tuple) else [to]
        return [(Fraction(1, len(cells)), row * width + column, reward) for row, column in cells]

    def apply_move(cell, direction, wind):
        (row, column), (down, right) = cell, direction
        down -= wind
        column += right * is_open(cell, row, column + right)
        for _ in range(abs(down)):
            if is_open((row, column), row + down // abs(down), column):
                row += down // abs(down)
        blocked = (row, column) == cell and (down, right) != (0, 0)
        if world.pay == "leave":
            return [(1, row * width + column, get_reward(cell) + bump * blocked)]
        return list_successors((row, column), step + bump if blocked else get_reward((row, column)))

    def list_winds(column):
        wind, noise = world.wind[column] if world.wind else 0, convert_to_fraction(world.wind_noise)
        return (
            [(1 - noise, wind), (noise / 2, wind + 1), (noise / 2, wind - 1)] if wind else [(1, 0)]
        )

    def list_directions(action, slips):
        if action == world.moves:
            return [(1, (0, 0))]
        direction, angle = DIRECTIONS[action], 360 // world.moves
        turned = [rotate_direction(direction, turn) for turn in (angle, -angle, 180)]
        return [(1 - sum(slips), direction), *zip(slips, [*turned, (0, 0)], strict=True)]

    def list_outcomes(cell, action):
        if get_tile(cell).kind != "floor":
            is_state = world.pay == "leave" and get_tile(cell).kind != "wall"
            return list_successors(cell, get_reward(cell)) if is_state else [(1, None, 0)]
        if action == world.moves and world.stay is True:
            return apply_move(cell, (0, 0), 0)
        return [
            (p * q * share, successor, reward)
            for p, direction in list_directions(action, get_slips(cell))
            for q, wind in list_winds(cell[1])
            for share, successor, reward in apply_move(cell, direction, wind)
            if p * q
        ]

    cells = [divmod(state, width) for state in range(height * width)]
    actions = range(world.moves + bool(world.stay))
    return [[list_outcomes(cell, action) for action in actions] for cell in cells]


def compute_action_value(outcomes, values, gamma):
    return sum(p * (r + (0 if s is None else gamma * values[s])) for p, s, r in outcomes)


def evaluate_policy(moves, policy, gamma):
    """Gauss-Jordan elimination on sparse rows. `policy[s][a]` is a probability."""
    rows = []
    for state, probabilities in enumerate(policy):
        row = {state: Fraction(1), "r": Fraction(0)}
        for probability, outcomes in zip(probabilities, moves[state], strict=True):
            for p, target, reward in outcomes if probability else ():
                row["r"] += probability * p * reward
                if target is not None:
                    row[target] = row.get(target, 0) - probability * p * gamma
        rows.append(row)
    for state, row in enumerate(rows):
        pivot = row.pop(state)
        for key in row:
            row[key] /= pivot
        for other in rows:
            if factor := other.pop(state, 0):
                for key, entry in row.items():
                    other[key] = other.get(key, 0) - factor * entry
    return [row["r"] for row in rows]


def build_deterministic_policy(moves, actions):
    return [[int(a == action) for a in range(len(moves[0]))] for action in actions]


def solve_world(world, gamma, actions=None):
    """Optimal values, and each state's optimal actions as a list of booleans.

    `actions` is an initial policy, which affects only the time.
    """
    moves = build_transition_table(world)
    actions = actions or [0] * len(moves)
    while True:
        values = evaluate_policy(moves, build_deterministic_policy(moves, actions), gamma)
        q = [
            [compute_action_value(outcomes, values, gamma) for outcomes in state] for state in moves
        ]
        if all(max(row) == value for row, value in zip(q, values, strict=True)):
            break
        actions = [row.index(max(row)) for row in q]
    floor = [world.legend[symbol].kind == "floor" for symbol in "".join(world.rows)]
    return values, [[f and x == max(row) for x in row] for f, row in zip(floor, q, strict=True)]


ALMOST_ONE = 1 - Fraction(1, 10**40)


def compute_undiscounted_limit(values):
    """Values at γ = 1, from exact ones at ALMOST_ONE."""
    return [
        float("inf") * float(v) if abs(v) > 10**20 else float(v) * (abs(v) > 1e-20) for v in values
    ]


@st.composite
def generate_worlds(draw, side=4, rewards=(-10.0, -1.0, -0.04, 0.0, 0.5, 1.0, 3.0)):
    """Small worlds that use every rule."""
    height, width = draw(st.integers(1, side)), draw(st.integers(2, side))
    reward = st.sampled_from(rewards)
    symbols = st.sampled_from("......S#HGXJIID")
    cells = draw(st.lists(symbols, min_size=height * width, max_size=height * width))
    target = draw(st.integers(0, len(cells) - 1))
    other = draw(st.integers(0, len(cells) - 1))
    cells[target] = cells[other] = "."
    targets = divmod(target, width), divmod(other, width), divmod(other, width)
    sides = st.sampled_from(["left", "down", "right", "up"])
    walls = st.tuples(st.integers(0, height - 1), st.integers(0, width - 1), sides)
    winds = st.lists(st.integers(-1, 2), min_size=width, max_size=width).map(tuple)
    return World(
        tuple("".join(cells[i : i + width]) for i in range(0, len(cells), width)),
        {
            "H": Tile("terminal", draw(reward)),
            "G": Tile("terminal", draw(reward)),
            "X": Tile("floor", draw(reward)),
            "J": Tile("jump", draw(reward), draw(st.sampled_from([targets[0], targets]))),
            "I": Tile("floor", slip=draw(st.sampled_from([0.5, 2 / 3, 1.0, *UNEVEN_SLIPS]))),
            "D": Tile("floor", slip=0.0),
        },
        step=draw(st.just(0.0) | reward),
        bump=draw(st.just(0.0) | reward),
        slip=draw(
            st.sampled_from([0.0, 0.0, 0.2, 2 / 3, 1.0])
            | st.sampled_from([0.0, 0.2, *UNEVEN_SLIPS])
        ),
        stay=draw(st.sampled_from([False, False, True, "drift"])),
        pay=draw(st.sampled_from(["enter", "leave"])),
        wind=draw(st.just(()) | winds),
        moves=draw(st.sampled_from([4, 4, 8])),
        wind_noise=draw(st.sampled_from([0.0, 0.0, 2 / 3, 1.0])),
        walls=draw(st.lists(walls, max_size=4)),
    )
