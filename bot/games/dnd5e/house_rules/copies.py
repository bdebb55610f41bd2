"""A table's own copy of a ready-made rule, which would run beside it if that were ticked."""

import re

from msgspec.structs import replace

from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.layer import Fields, Layer, without

_PROSE = ("name", "about", "injury", "say")
_MEALTIMES = ("dawn", "rest", "rest:long", "rest:camp")


def words_in(fields: Fields) -> set[str]:
    """Return every key and name in them, outside their prose."""
    texts = (f"{key} {text}" for key, text in fields.items() if key not in _PROSE)
    return set(re.findall("[a-z_][a-z0-9_]*", " ".join(texts).lower()))


def _versions(name: str, preset: str) -> list[Layer]:
    return [*loading.ready_made(f"format-3/{name}", preset), *loading.ready_made(name, preset)]


def has_exact_copy(own: Layer, name: str, preset: str) -> bool:
    return any(rule in own.rules for layer in _versions(name, preset) for rule in layer.rules)


def _does_the_same(rule: Fields, ready: Layer) -> bool:
    """Return whether it is one of those rules, rolls on their table, or is a meal or its lack."""
    when, words = rule.get("when"), words_in(rule)
    for its in ready.rules:
        same_name = "name" in its and rule.get("name") == its["name"]
        if when == its["when"] and (rule == its or same_name or words & ready.tables.keys()):
            return True
    for supply in words & ready.supplies.keys():
        eats_or_starves = rule.get(supply, "").startswith("-") or "exhaustion" in rule
        if when == f"without:{supply}" or (when in _MEALTIMES and eats_or_starves):
            return True
    return False


def without_copy(own: Layer, name: str, preset: str) -> Layer:
    """Return the rules without their copy of that one, old or new. A counter keeps its start."""
    rests, layers = dict(own.rests), _versions(name, preset)
    for layer in layers:
        for key, its in layer.rests.items():
            theirs = rests.get(key, {})
            if "like" in theirs and "like" in its:  # a whole kind, and not a change to one
                theirs = {}
            rests[key] = {field: text for field, text in theirs.items() if its.get(field) != text}
    ready = loading.piled(layers, Layer())
    starts = (ready.counters | ready.supplies).items()
    return replace(
        own,
        rests={key: fields for key, fields in rests.items() if fields},
        counters=dict(pair for pair in own.counters.items() if pair not in starts),
        supplies=dict(pair for pair in own.supplies.items() if pair not in starts),
        rules=tuple(rule for rule in own.rules if not _does_the_same(rule, ready)),
        tables=without(own.tables, *ready.tables),
    )
