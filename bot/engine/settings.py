"""House rules and standing orders, and the house rules that every ruleset has."""

from collections.abc import Mapping

from msgspec import Struct


class Setting(Struct, frozen=True):
    """A house rule or a standing order. `values` explains each value, the default first."""

    name: str
    about: str
    values: Mapping[str, str]

    def value_in(self, chosen: Mapping[str, str]) -> str:
        return chosen.get(self.name) or next(iter(self.values))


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
