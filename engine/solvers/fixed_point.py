"""Exact Bellman residuals, as integers in a unit that shrinks with each correction.

The leading digits of a residual cancel, so the integers stay short at any precision. With the
round numbers that people type for γ and the slip, they fit in int64.
"""

import math
from copy import copy
from fractions import Fraction

import numpy as np

from ..model.arrays import Array, StateArray, pad_terminal
from ..model.mdp import MDP
from ..model.precision import MAX_SWEEP_GAMMA

_GUARD_BITS = 130  # of a probability that has no short fraction
_MIN_STEP_BITS, _MAX_STEP_BITS = 32, 52  # of precision that one correction adds
_INTEGER_BITS = 58  # of the 63 in an int64; the rest hold the sums and the factor 5 below
_MAX_DENOMINATOR = 1000  # of a fraction that a person may have meant
_DECIMAL_PRECISION = 1e-15  # a decimal of 15 digits survives conversion to float64
_SUM_EXPONENT = 500  # values are summed with rewards near 2^500, so that no digit underflows
_to_integers = np.frompyfunc(int, 1, 1)


class FixedPointResidual:
    """r + γPv − v, where v is the sum of the corrections so far.

    `advantage`, `error` and each correction are floats in the current unit, 2^`exponent`.
    """

    def __init__(self, mdp: MDP, gamma: float, digits: int) -> None:
        discount = recover_fraction(gamma) if gamma < MAX_SWEEP_GAMMA else Fraction(repr(gamma))
        bits = math.ceil(digits * math.log2(10)) + _GUARD_BITS
        probability, denominator = _convert_probabilities(mdp, bits)
        self._discount, self._scale = discount, discount.denominator * denominator
        spare_bits = _INTEGER_BITS - (self._scale * math.ceil(1 / (1 - gamma))).bit_length()
        is_short = spare_bits >= _MIN_STEP_BITS
        self._dtype = np.int64 if is_short else object
        self._step_bits = min(spare_bits, _MAX_STEP_BITS) if is_short else _MAX_STEP_BITS
        self._mdp, self._moves, self._horizon = mdp, copy(mdp.moves), 1 / (1 - gamma)
        self._moves.probability = probability.astype(self._dtype)

        self.exponent = self._first_exponent = math.frexp(abs(mdp.reward).max())[1]
        levels, self._level_index = np.unique(mdp.reward, return_inverse=True)
        # The part of each reward that is below the unit, and so not yet in the residual.
        self._remainders = np.array(list(map(recover_fraction, levels.tolist())))
        self._remainders /= Fraction(2) ** self.exponent
        self._residual = np.zeros(mdp.expected_reward.shape, self._dtype)  # times `_scale`
        self._sum, self.advantage, self.error = np.zeros(mdp.states), self._residual * 1.0, 1.0

    @property
    def value_error(self) -> float:
        """A bound on |v* − v|."""
        return 2 * self.error * self._horizon

    @property
    def correct_digits(self) -> float:
        """Below the largest reward."""
        return (self._first_exponent - self.exponent) * math.log10(2) - math.log10(self.value_error)

    def add_correction(self, correction: StateArray) -> None:
        shift = max(self._step_bits - math.frexp(self.error)[1], 0)
        self.exponent -= shift
        correction = np.rint(np.ldexp(correction, shift))
        self._sum += np.ldexp(correction, self.exponent - self._first_exponent + _SUM_EXPONENT)
        v = _to_integers(correction) if self._dtype is object else correction.astype(np.int64)
        reward = self._remainders * 2**shift // 1
        self._remainders = self._remainders * 2**shift - reward
        target = self._discount.denominator * reward.astype(self._dtype)[self._level_index]
        target += self._discount.numerator * pad_terminal(v)[self._mdp.successor]
        residual = (self._residual << shift) + self._moves.compute_expectation(target)
        residual -= self._scale * v
        self.error = float(abs(residual.max(axis=0)).max() / self._scale) + 1
        # An action below this limit cannot become optimal, so its integer need not grow.
        self._residual = np.maximum(residual, -self._scale * math.ceil(5 * self.value_error))
        self.advantage = (self._residual / self._scale).astype(float)

    def compute_values(self) -> StateArray:
        exponent = self.exponent - self._first_exponent + _SUM_EXPONENT
        values = np.where(abs(self._sum) > math.ldexp(self.value_error, exponent), self._sum, 0.0)
        return np.ldexp(values, self._first_exponent - _SUM_EXPONENT)


def recover_fraction(number: float) -> Fraction:
    """The number that a float approximates: 1/10 for 0.1, and 2/3 for 0.6666666666666666."""
    fraction = Fraction(number).limit_denominator(_MAX_DENOMINATOR)
    is_meant = math.isclose(fraction, number, rel_tol=_DECIMAL_PRECISION)
    return fraction if is_meant else Fraction(f"{number:.15g}")


def _convert_probabilities(mdp: MDP, bits: int) -> tuple[Array, int]:
    """Integer numerators and their denominator: exact if that fits in `bits` bits."""
    levels, index = np.unique(mdp.probability, return_inverse=True)
    fractions = list(map(recover_fraction, levels.tolist()))
    scale = math.lcm(*(fraction.denominator for fraction in fractions))
    numerators = np.array([int(fraction * scale) for fraction in fractions], object)[index]
    totals, denominator = mdp.moves.sum_by_action(numerators), 1
    for total in set(totals.flat):
        denominator = min(math.lcm(denominator, total), 1 << bits)
    return numerators * denominator // totals, denominator
