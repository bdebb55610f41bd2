"""Putting a campaign's rules together: the preset first, and then each later layer."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from bot.engine.dice.formulas import Formula
from bot.engine.text.formatting import titled
from bot.games.dnd5e.house_rules import files, keys, reading
from bot.games.dnd5e.house_rules.editions import EDITIONS, Edition, with_linear_exhaustion
from bot.games.dnd5e.house_rules.event_rules import Effects, EventRule, TableRow
from bot.games.dnd5e.house_rules.keys import REST_KEYS, ROW_KEYS, RULE_KEYS, Known
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.layer import Fields, Layer
from bot.games.dnd5e.house_rules.mistakes import as_key
from bot.games.dnd5e.house_rules.settings import DIALS, PRESETS, WITH_FILES, settings_of
from bot.games.dnd5e.house_rules.value import HouseRules

_NOT_COPIED = ("name", "limit", "asked_by")  # by `like`


def stacked(preset: str, own: Layer) -> Layer:
    """Return the preset, the ready-made rules and a table's own, as one layer. Later ones win."""
    settings = {s.name: s.value_in(own.settings) for s in settings_of(preset)}
    chosen = [f"{name}-{settings[name]}" for name in WITH_FILES]
    layers = [files.preset(preset)]
    for name in (*chosen, *own.use):
        layers += files.ready_made(name, preset)
    rests: dict[str, Fields] = {}
    counters, rules, tables = Fields(), list[Fields](), dict[str, tuple[Fields, ...]]()
    for layer in (*layers, own):
        for key, fields in layer.rests.items():
            rests[key] = rests.get(key, {}) | fields
        counters |= layer.counters
        rules += layer.rules
        tables |= layer.tables
    return Layer(preset, own.use, settings, rests, counters, tuple(rules), tables)


def known_in(whole: Layer) -> Known:
    return Known(whole.counters, whole.rests, whole.tables)


def fields_of_rests(whole: Layer) -> dict[str, Fields]:
    """Return every field of each kind of rest, with those that `like` copies."""
    found: dict[str, Fields] = {}
    for key, fields in whole.rests.items():
        model = found[as_key(fields["like"])] if "like" in fields else {}
        copied = {name: text for name, text in model.items() if name not in _NOT_COPIED}
        found[key] = {"name": titled(key)} | copied | fields
    return found


def _kind(key: str, fields: Fields, known: Known) -> RestKind:
    values = keys.values(fields, REST_KEYS, known)
    values.pop("like", None)
    return RestKind(key=key, **values)


def _effects(values: Mapping[str, Any], known: Known) -> Effects:
    added = {n: values[n] for n in ("exhaustion", "hp", "failures", *known.counters) if n in values}
    others = ("name", "temp", "injury", "lasts", "dies", "say")
    return Effects(added=added, **{name: values[name] for name in others if name in values})


def event_rule(fields: Fields, known: Known) -> EventRule:
    values = keys.values(fields, keys.with_counters(RULE_KEYS, known), known)
    return EventRule(
        values["when"],
        _effects(values, known),
        values.get("if"),
        values.get("save"),
        values.get("roll_on", ""),
    )


def _row(fields: Fields, known: Known) -> TableRow:
    values = keys.values(fields, keys.with_counters(ROW_KEYS, known), known)
    return TableRow(values.get("weight", 1), _effects(values, known))


def _dial(kind: object, text: str, known: Known) -> Any:
    if kind is Edition:
        return EDITIONS[text]
    if kind is Formula:
        return known.formula(text)
    if kind is bool:
        return text in ("on", "yes")
    return int(text) if kind is int else text


def house_rules(preset: str, settings: Mapping[str, str], own: str = "") -> HouseRules:
    """Return the rules that a campaign's settings and its own file come to."""
    return _put_together(preset, tuple(settings.items()), own)


@lru_cache(maxsize=512)  # or every request would read every formula again
def _put_together(preset: str, settings: tuple[tuple[str, str], ...], own: str) -> HouseRules:
    whole = stacked(preset, replace(reading.read_whole(own), settings=dict(settings)))
    known = known_in(whole)
    dials = {name: _dial(kind, whole.settings[name], known) for name, (kind, _) in DIALS.items()}
    if dials["exhaustion_effects"] == "linear":
        dials["edition"] = with_linear_exhaustion(dials["edition"])
    return HouseRules(
        preset=PRESETS[preset],
        rests={key: _kind(key, fields, known) for key, fields in fields_of_rests(whole).items()},
        counters={name: int(start) for name, start in whole.counters.items()},
        rules=tuple(event_rule(fields, known) for fields in whole.rules),
        tables={key: tuple(_row(row, known) for row in rows) for key, rows in whole.tables.items()},
        **dials,
    )
