"""The limits of float64 that the solvers share, each with its reason.

float64 has a relative rounding error of 1.1e-16, and keeps all its digits from 2.2e-308 to
1.8e308. A constant that only one method needs stands at the top of that method's module.
"""

# Two action values are equal within this relative difference. It is about 10⁴ rounding errors,
# which covers a linear solve of a well-conditioned chain.
TIE_TOLERANCE = 1e-12

# Above the threshold at which a policy is improved, so that a test with it includes every tie.
WIDE_TOLERANCE = 10 * TIE_TOLERANCE

# A few dozen rounding errors. A sum or a residual that is smaller, relative to its terms, is noise.
ROUNDING_NOISE = 1e-14

# Added to a magnitude before it is multiplied by a tolerance, so that the product is still a
# normal number. Values below it compare as equal.
MAGNITUDE_FLOOR = 1e-290

# The smallest divisor, and the largest quotient. Both are 10⁸ inside the range of float64, which
# leaves room for a sum over a million states.
TINY, HUGE = 1e-300, 1e300

# An error is amplified by the horizon 1 / (1 − γ). Up to this γ that costs at most 3 digits, so a
# small change per sweep, or a small residual, implies a small error.
MAX_SWEEP_GAMMA = 0.999

# From this γ, a tie within TIE_TOLERANCE can hide a loss of 1e-7 of the value or more.
ILL_CONDITIONED_GAMMA = 1 - 1e-5
