"""The data for "when this, then that" rules, their random tables, and custom actions."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct

from bot.engine.dice.expressions import Formula
from bot.games.dnd5e.house_rules.kinds import Limit, Where

MAX_INJURY_TEXT = 100

# What completes "When", for each event but `rest:KIND`.
EVENTS = {
    "falls": "someone falls to 0 HP",
    "fails-save": "someone fails a death save",
    "wakes": "someone comes round",
    "stabilised": "someone becomes stable",
    "revived": "someone is revived",
    "damaged": "someone takes damage",
    "critical": "someone takes a critical hit",
    "death-save": "someone rolls a death save",
    "would-die": "a blow or a death save would kill someone",
    "healed": "someone is healed",
    "potion": "someone drinks a potion",
    "rest": "any rest ends",
    "dawn": "dawn comes, at 06:00",
}

# The effects of a rule or a table's row: each parsed value, by its key in rules/effects.py.
# A rule's may also have `roll_on`, the key of a table to roll on.
Effects = Mapping[str, Any]


class TableRow(Struct, frozen=True):
    weight: int
    name: str
    effects: Effects


class EventRule(Struct, frozen=True):
    effects: Effects
    when: str = ""
    name: str = ""
    only_if: Formula | None = None
    save: Formula | None = None
    where: Where = "anywhere"
    ready_made: bool = False  # if so, built-in names take precedence over counters
    otherwise: Effects = {}  # in place of `effects`, when the save passes
    about: str = ""  # the GM's own sentence


class CustomAction(Struct, frozen=True):
    """An action that house rules add to /do. Its `rule` has no event, and always a name."""

    key: str
    rule: EventRule
    check: Formula | None = None
    skill: str = ""
    limit: Limit | None = None
    asked_by: Literal["anyone", "gm"] = "anyone"
    while_down: bool = False
    on: Literal["self", "another", "anyone"] = "self"
    cost: Mapping[str, int] = {}  # by `kits`, `dice`, `hp` or a counter's name
