"""What a chart shows, without saying how. A chart never holds a name."""

from collections.abc import Mapping, Sequence

from msgspec import Struct


class Spread(Struct, frozen=True):
    """The chance of each final HP after one treatment."""

    label: str
    chances: Mapping[int, float]
    best: bool = False


class SpreadChart(Struct, frozen=True):
    """One or two titled panels of up to four treatments, on one scale from `now` to `full` HP."""

    alt: str
    now: int
    full: int
    panels: Mapping[str, Sequence[Spread]]


class NightsChart(Struct, frozen=True):
    """One or two titled panels. Each night has the chance of each of `states`, worst first."""

    alt: str
    states: Sequence[str]
    panels: Mapping[str, Sequence[Sequence[float]]]


Chart = SpreadChart | NightsChart
