"""A "when this, then that" rule, as data."""

from collections.abc import Mapping

from msgspec import Struct

from bot.engine.dice.expressions import Formula

# What completes "When", for each event but `rest:KIND`.
EVENTS = {
    "falls": "someone falls to 0 HP",
    "fails-save": "someone fails a death save",
    "wakes": "someone comes round",
    "stabilised": "someone becomes stable",
    "revived": "someone is revived",
    "damaged": "someone takes damage",
    "critical": "someone takes a critical hit",
    "rest": "any rest ends",
    "dawn": "dawn comes, at 06:00",
}


class Lasts(Struct, frozen=True):
    """How long an injury stays: `amount` times `unit` minutes, or until a kind of rest."""

    amount: Formula | None = None
    unit: int = 1
    until: str = ""


class Effects(Struct, frozen=True):
    """`added` has a formula for each of exhaustion, hp, failures and the counters that changes."""

    name: str = ""
    added: Mapping[str, Formula] = {}
    temp: Formula | None = None
    injury: str = ""
    lasts: Lasts = Lasts()
    dies: bool = False
    say: str = ""


class TableRow(Struct, frozen=True):
    weight: int
    effects: Effects


class EventRule(Struct, frozen=True):
    when: str
    effects: Effects
    only_if: Formula | None = None
    save: Formula | None = None
    roll_on: str = ""
