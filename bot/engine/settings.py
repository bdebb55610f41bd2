"""House rules and standing orders, and the house rules that every ruleset has."""

from collections.abc import Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace


class Setting(Struct, frozen=True):
    """A house rule or a standing order. `values` explains each value, the default first."""

    name: str
    about: str
    values: Mapping[str, str]

    @property
    def default(self) -> str:
        return next(iter(self.values))

    def with_default(self, value: str | None) -> Self:
        return replace(self, values={value: self.values[value], **self.values}) if value else self

    def value_in(self, chosen: Mapping[str, str]) -> str:
        """Return the chosen value. An order that these rules do not have counts as the default."""
        value = chosen.get(self.name, "")
        return value if value in self.values else self.default


DICE = Setting(
    "dice",
    "Who rolls the dice",
    {"bot": "The bot rolls.", "table": "You roll real dice, and type in the faces."},
)
PINGS = Setting(
    "pings",
    "Pings during a rest",
    {
        "on": "Whoever a rest is waiting for is pinged, once.",
        "off": "A rest in progress pings nobody.",
    },
)
