"""What the user chooses about a worksheet."""

from ..messages import N_
from ..registry import Parameter
from .wording import KINDS

ROUTE_TIE = "route_tie"  # the one kind that is only a worksheet
TITLES = {key: kind.title for key, kind in KINDS.items()} | {
    ROUTE_TIE: N_("The γ at which two routes tie")
}
WORKSHEET_OPTIONS = {
    option.name: option
    for option in (
        Parameter("kind", N_("Exercise"), "values", choices=TITLES),
        Parameter("sweep", N_("Sweep"), 2, 1, 100),
        Parameter(
            "versions",
            N_("Versions"),
            1,
            1,
            30,
            help=N_("Each version has the same task with other numbers, and its own key."),
        ),
    )
}
DEFAULT_OPTIONS = {name: option.default for name, option in WORKSHEET_OPTIONS.items()}
