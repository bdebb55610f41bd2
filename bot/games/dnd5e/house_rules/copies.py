"""Finding and removing a table's own copy of a ready-made rule, so that it does not run twice."""

import re

from msgspec.structs import replace

from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.layer import Fields, Layer, without

_FREE_TEXT_KEYS = ("name", "about", "injury", "say")
_MEALTIMES = ("dawn", "rest", "rest:long", "rest:camp")


def identifiers_in(fields: Fields) -> set[str]:
    """Return the keys and the names used in a rule's fields, ignoring its free text."""
    texts = (f"{key} {text}" for key, text in fields.items() if key not in _FREE_TEXT_KEYS)
    return set(re.findall("[a-z_][a-z0-9_]*", " ".join(texts).lower()))


def _old_and_new_layers(name: str, preset: str) -> list[Layer]:
    """Return a ready-made rule's layers as save format 3 had them, and then as they are now."""
    old = loading.ready_made_layers(f"format-3/{name}", preset)
    return old + loading.ready_made_layers(name, preset)


def has_exact_copy(custom: Layer, name: str, preset: str) -> bool:
    """Return whether the table's layer has an exact copy of an event rule of ready-made `name`."""
    layers = _old_and_new_layers(name, preset)
    return any(rule in custom.rules for layer in layers for rule in layer.rules)


def _duplicates_ready_made(rule: Fields, ready: Layer) -> bool:
    """Return whether the rule matches a ready-made one, uses its table, or handles its supply."""
    when, words = rule.get("when"), identifiers_in(rule)
    for original in (each for each in ready.rules if each["when"] == when):
        same_name = "name" in original and rule.get("name") == original["name"]
        if rule == original or same_name or words & ready.tables.keys():
            return True
    for supply in words & ready.supplies.keys():
        eats_or_starves = rule.get(supply, "").startswith("-") or "exhaustion" in rule
        if when == f"without:{supply}" or (when in _MEALTIMES and eats_or_starves):
            return True
    return False


def without_copy(custom: Layer, name: str, preset: str) -> Layer:
    """Remove the table's copy of the ready-made rule `name`. A changed counter start is kept."""
    rests, layers = dict(custom.rests), _old_and_new_layers(name, preset)
    for layer in layers:
        for key, original in layer.rests.items():
            copy = rests.get(key, {})
            if "like" in copy and "like" in original:  # a whole kind, and not a change to one
                copy = {}
            rests[key] = dict(pair for pair in copy.items() if pair not in original.items())
    ready = loading.merge_layers(layers, Layer())
    starts = (ready.counters | ready.supplies).items()
    return replace(
        custom,
        rests={key: fields for key, fields in rests.items() if fields},
        counters=dict(pair for pair in custom.counters.items() if pair not in starts),
        supplies=dict(pair for pair in custom.supplies.items() if pair not in starts),
        rules=tuple(rule for rule in custom.rules if not _duplicates_ready_made(rule, ready)),
        tables=without(custom.tables, *ready.tables),
    )
