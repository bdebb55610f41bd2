"""A table's own house rules as sentences, and what a change does to them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from bot.engine.dice.formulas import Formula
from bot.engine.text.formatting import titled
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


def _beyond_settings(own: Layer, house: HouseRules) -> list[str]:
    return [
        *(READY_MADE[name][1] for name in own.use),
        *_rests(own, house),
        *(
            f"{titled(name)}: a counter on every sheet, from {n}."
            for name, n in own.counters.items()
        ),
        *(event_rules.sentence(rule, house) for rule in own_rules(own, house)),
        *(row for table in own.tables for row in event_rules.rows(table, house)),
    ]


def sentences(own: Layer, house: HouseRules) -> list[str]:
    """Return all that differs from the preset."""
    return [*_settings(own, house).values(), *_beyond_settings(own, house)]


def differences(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> list[str]:
    """Return what a change does, or nothing if it does nothing."""
    lines = []
    for setting in settings_of(now.preset.key):
        before, after = setting.value_in(old.settings), setting.value_in(new.settings)
        if before != after:
            lines.append(f"{setting.sentence(after)} ({setting.name} {before} → {after})")
    earlier, later = Counter(_beyond_settings(old, was)), Counter(_beyond_settings(new, now))
    lines += (later - earlier).elements()
    lines += [f"No longer: {line}" for line in (earlier - later).elements()]
    if not lines and (was.rules, was.rests) != (now.rules, now.rests):
        lines.append("The same rules run in a new order.")
    return lines


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def changed_names(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> str:
    """Return a few words for each rule that a change touches."""
    names = [
        f"{setting.name} {before} → {after}"
        for setting in settings_of(now.preset.key)
        if (before := setting.value_in(old.settings)) != (after := setting.value_in(new.settings))
    ]
    names += [f"{READY_MADE[name][0]} (on)" for name in new.use if name not in old.use]
    names += [f"{READY_MADE[name][0]} (off)" for name in old.use if name not in new.use]
    for key in _differing(old.rests, new.rests):
        if key in was.rests and key in now.rests:
            fields = _differing(old.rests.get(key, {}), new.rests.get(key, {}))
            names.append(f"{now.rests[key].name} ({', '.join(fields)})")
        elif key in now.rests:
            names.append(f"{now.rests[key].name} (added)")
        else:
            names.append(f"{was.rests[key].name} (removed)")
    names += map(titled, _differing(old.counters, new.counters))
    earlier, later = (
        Counter(event_rules.sentence(rule, house).rstrip(".") for rule in own_rules(own, house))
        for own, house in ((old, was), (new, now))
    )
    names += [f"{rule} (added)" for rule in later - earlier]
    names += [f"{rule} (removed)" for rule in earlier - later]
    names += [f"the table {titled(key)}" for key in _differing(old.tables, new.tables)]
    return "; ".join(names) or "their order"


def gives_saves_away(house: HouseRules) -> list[str]:
    """Return the rules whose public effects would tell the table how a hidden save went."""

    def reads_failures(rule: EventRule) -> bool:
        return any("failures" in formula.names for formula in formulas_of(rule, house))

    telling = (r for r in house.rules if r.when == "fails-save" or reads_failures(r))
    return list(dict.fromkeys(map(event_rules.label, telling))) if house.hides_saves else []


def formulas_of(rule: EventRule, house: HouseRules) -> Iterator[Formula]:
    yield from filter(None, (rule.only_if, rule.save))
    for effects in (rule.effects, *(row.effects for row in house.tables.get(rule.roll_on, ()))):
        yield from effects.added.values()
        yield from filter(None, (effects.temp, effects.lasts.amount))
