"""The exception types that the engine raises."""

UNKNOWN_STATE = -1


class WorldError(ValueError):
    """An invalid world. The message names the cause and the position.

    `template` is an English sentence with {named} placeholders, which `arguments` fill. The app
    translates the template.
    """

    def __init__(self, template: str, /, **arguments: object) -> None:
        super().__init__(template.format(**arguments) if arguments else template)
        self.template, self.arguments = template, arguments


class UnknownSymbolsError(WorldError):
    """A map that needs a legend for its `symbols`. `cells` holds the map as it was written."""

    symbols: tuple[str, ...] = ()  # in order of appearance
    cells: tuple[tuple[str, ...], ...] = ()  # the whole map as it was written, by row


class NoLimitError(ValueError):
    """At γ = 1 the partial sums of rewards from `state` oscillate, so it has no value."""

    def __init__(self, state: int, position: str) -> None:
        super().__init__(state, position)
        self.state, self.position = state, position

    def __str__(self) -> str:
        return (
            f"At γ = 1 the sum of rewards from {self.position} has no limit: positive and "
            "negative rewards cancel without converging. Lower γ, or change a reward."
        )


class EpisodeLengthError(NoLimitError):
    """Episodes end, but their expected length or return is beyond float64.

    The overflow spreads through the linear solve, so `state` is `UNKNOWN_STATE`.
    """

    def __str__(self) -> str:
        return (
            "At γ = 1 a policy's episodes are so long that their expected length or return "
            "exceeds 1e299, and cannot be computed. Lower γ, or make rare moves more probable."
        )
