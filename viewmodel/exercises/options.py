"""What the user chooses about a worksheet."""

from ..messages import N_
from ..registry import Parameter
from .wording import KINDS

WORKSHEET_OPTIONS = {
    option.name: option
    for option in (
        Parameter("kind", N_("Exercise"), "values", choices={k: v.title for k, v in KINDS.items()}),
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
