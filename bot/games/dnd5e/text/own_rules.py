"""A table's own house rules as sentences."""

from collections.abc import Iterator, Sequence

from bot.engine.dice.formulas import Formula
from bot.engine.text.formatting import every, titled
from bot.games.dnd5e.house_rules import files
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.files import READY_MADE
from bot.games.dnd5e.house_rules.layer import Layer
from bot.games.dnd5e.house_rules.settings import settings_of
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import event_rules, rest_kinds


def _settings(own: Layer, house: HouseRules) -> dict[str, str]:
    return {
        setting.name: setting.sentence(value)
        for setting in settings_of(house.preset.key)
        if (value := setting.value_in(own.settings)) != setting.default
    }


def _rests(own: Layer, house: HouseRules) -> list[str]:
    lines = []
    for key, fields in own.rests.items():
        kind = house.rests[key]
        if "like" in fields:
            lines.append(rest_kinds.whole(kind, house))
        else:
            lines += [rest_kinds.sentence(kind, [field], house) for field in fields]
    return lines


def own_rules(own: Layer, house: HouseRules) -> Sequence[EventRule]:
    """Return the rules that the table wrote itself, which come after the ready-made ones."""
    return house.rules[len(house.rules) - len(own.rules) :]


def _ready_made(name: str, own: Layer, house: HouseRules) -> str:
    """Return its sentence, and say so if the table's own settings win over part of it."""
    theirs = [
        (key, f)
        for layer in files.ready_made(name, house.preset.key)
        for key, fields in layer.rests.items()
        for f in fields
    ]
    changed = dict.fromkeys(
        house.rests[key].name for key, f in theirs if f in own.rests.get(key, ())
    )
    but = f" But what you have set for {every(list(changed))} wins." if changed else ""
    return READY_MADE[name][1] + but


def of_use_and_events(own: Layer, house: HouseRules) -> list[str]:
    """Return the sentences for all but the settings and the kinds of rest."""
    return [
        *(_ready_made(name, own, house) for name in own.use),
        *(
            f"{titled(name)}: a counter on every sheet, starting at {n}."
            for name, n in own.counters.items()
        ),
        *(event_rules.sentence(rule, house) for rule in own_rules(own, house)),
        *(row for table in own.tables for row in event_rules.rows(table, house)),
    ]


def sentences(own: Layer, house: HouseRules) -> list[str]:
    """Return all that differs from the preset."""
    return [*_settings(own, house).values(), *of_use_and_events(own, house), *_rests(own, house)]


def gives_saves_away(house: HouseRules) -> list[str]:
    """Return the rules whose public effects would tell the table how a hidden save went."""

    def reads_failures(rule: EventRule) -> bool:
        return any("failures" in formula.names for formula in formulas_of(rule, house))

    telling = (r for r in house.rules if r.when == "fails-save" or reads_failures(r))
    return list(dict.fromkeys(map(event_rules.label, telling))) if house.hides_saves else []


def formulas_of(rule: EventRule, house: HouseRules) -> Iterator[Formula]:
    yield from filter(None, (rule.only_if, rule.save))
    for effects in house.effects_of(rule):
        yield from effects.added.values()
        yield from filter(None, (effects.temp, effects.lasts.amount))
