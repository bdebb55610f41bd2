"""A table's own house rules as sentences."""

from collections.abc import Iterable, Iterator, Sequence

from bot.engine.dice.formulas import Formula
from bot.engine.settings import Setting
from bot.engine.text.formatting import every, titled
from bot.games.dnd5e.house_rules import files
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.files import READY_MADE
from bot.games.dnd5e.house_rules.layer import Layer, written
from bot.games.dnd5e.house_rules.layers import house_rules
from bot.games.dnd5e.house_rules.settings import WITH_FILES, settings_of
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import event_rules, rest_kinds


def _overruled(names: Iterable[str], alone: HouseRules, house: HouseRules) -> str:
    """Return a warning, if later rules change a field that those ready-made files set.

    `alone` is the rules without the later ones.
    """
    layers = (layer for name in names for layer in files.ready_made(name, house.preset.key))
    changed = dict.fromkeys(
        house.rests[key].name
        for layer in layers
        for key, fields in layer.rests.items()
        if fields.keys() & rest_kinds.differing(alone.rests[key], house.rests[key])
    )
    return f" But what you have set for {every(list(changed))} wins." if changed else ""


def of_setting(setting: Setting, own: Layer, house: HouseRules) -> str:
    sentence = setting.sentence(setting.value_in(own.settings))
    if setting.name not in WITH_FILES or setting.name == "edition":
        return sentence
    names = [f"{setting.name}-{value}" for value in setting.values]
    return sentence + _overruled(names, _without_own(own, house), house)


def _without_own(own: Layer, house: HouseRules, *use: str) -> HouseRules:
    """Return the rules with only the dials that stand for files, and these ready-made ones."""
    dials = {name: value for name, value in own.settings.items() if name in WITH_FILES}
    return house_rules(house.preset.key, dials, written(Layer(use=use)))


def of_settings(own: Layer, house: HouseRules) -> list[str]:
    """Return the sentences for the settings that differ from the preset's."""
    settings = settings_of(house.preset.key)
    return [of_setting(s, own, house) for s in settings if s.value_in(own.settings) != s.default]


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


def of_ready_made(own: Layer, house: HouseRules) -> list[str]:
    return [
        READY_MADE[name][1] + _overruled([name], _without_own(own, house, name), house)
        for name in own.use
    ]


def of_use_and_events(own: Layer, house: HouseRules) -> list[str]:
    """Return the sentences for all but the settings and the kinds of rest."""
    return [
        *of_ready_made(own, house),
        *(
            f"{titled(name)}: a counter on every sheet, starting at {n}."
            for name, n in own.counters.items()
        ),
        *(event_rules.sentence(rule, house) for rule in own_rules(own, house)),
        *(row for table in own.tables for row in event_rules.rows(table, house)),
    ]


def sentences(own: Layer, house: HouseRules) -> list[str]:
    """Return all that differs from the preset."""
    return [*of_settings(own, house), *of_use_and_events(own, house), *_rests(own, house)]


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
