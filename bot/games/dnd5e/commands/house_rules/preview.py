"""Describing a change to the house rules, by comparing the rules in force before and after it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.formatting import titled
from bot.engine.settings import Setting
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.layer import Fields, Layer, to_toml
from bot.games.dnd5e.house_rules.loading import READY_MADE, SETTINGS_WITH_FILES, house_rules
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES
from bot.games.dnd5e.text import action_text, house_rule_text, rest_kinds, rule_text
from bot.games.dnd5e.text.house_rule_text import describe_ready_made_rules, describe_setting

# Identifies a part: its heading in a file, its name, and which row, field or repeat it is.
_PartId = tuple[str, str, int | str]


class _Part(Struct, frozen=True):
    """A counter, rule, action, row of a table, or field of a kind of rest."""

    value: object
    sentence: str = ""
    fields: Fields = {}  # as a file has them


def _rule_fingerprint(rule: EventRule, house: HouseRules) -> str:
    """Return text that is equal for two rules that behave alike, whether ready-made or not."""
    names = house_rule_text.names_read_by(rule, house)
    shadowed = names & FORMULA_NAMES.keys() & house.counters.keys()
    effects, otherwise = (dict(sorted(each.items())) for each in (rule.effects, rule.otherwise))
    ready_made = rule.ready_made and bool(shadowed)
    return repr(replace(rule, effects=effects, otherwise=otherwise, ready_made=ready_made))


def _split_into_parts(custom: Layer, house: HouseRules) -> dict[_PartId, _Part]:
    merged, seen = loading.merge_with_preset(house.preset.key, custom), Counter[str]()
    parts: dict[_PartId, _Part] = {}
    for name, sentence in house_rule_text.describe_counters(merged).items():
        heading = "supplies" if name in house.supplies else "counters"
        parts[heading, name, 0] = _Part(house.counters[name], sentence)
    for rule, fields in zip(house.rules, merged.rules, strict=True):
        seen[name := _rule_fingerprint(rule, house)] += 1
        parts["rules", name, seen[name]] = _Part(name, rule_text.describe_rule(rule, house), fields)
    for key, action in house.actions.items():
        sentence = action_text.describe_action(action, house)
        parts["actions", key, 0] = _Part(action, sentence, merged.actions[key])
    for key, rows in house.tables.items():
        for n, sentence in enumerate(rule_text.describe_table_rows(key, house)):
            earlier = sum(row.weight for row in rows[:n])
            parts["tables", key, earlier] = _Part(rows[n], sentence, merged.tables[key][n])
    for key, kind in house.rests.items():
        parts |= {("rests", key, name): _Part(getattr(kind, name, None)) for name in REST_KEYS}
    return parts


class _Version:
    """The rules on one side of a change: the table's layer, the rules in force, and their parts."""

    def __init__(self, layer: Layer, house: HouseRules) -> None:
        self.layer, self.house, self.parts = layer, house, _split_into_parts(layer, house)

    def rules_shared_with(self, other: Self) -> list[_PartId]:
        """Return the ids of the event rules that both versions have, in this version's order."""
        return [id for id in self.parts if id[0] == "rules" and id in other.parts]

    def parts_not_in(self, other: Self) -> dict[_PartId, _Part]:
        """Return the parts that the other version lacks, or has with another value."""
        return {
            id: part
            for id, part in self.parts.items()
            if id not in other.parts or other.parts[id].value != part.value
        }


def _parts_of_ready_made(name: str, version: _Version) -> set[_PartId]:
    """Return the ids of the version's parts that ticking the ready-made rule `name` brings."""
    # The other dials bring no parts, and may name a counter that these two layers lack.
    relevant = (*SETTINGS_WITH_FILES, "exhaustion_clock")
    dials = {key: value for key, value in version.layer.settings.items() if key in relevant}
    ticked, bare = (
        _Version(layer, house_rules(version.house.preset.key, dials, to_toml(layer)))
        for layer in (Layer(use=(name,), settings=dials), Layer(settings=dials))
    )
    return ticked.parts_not_in(bare).keys() & version.parts.keys()


def _parts_to_report(version: _Version, other: _Version, by_file: bool) -> list[_Part]:
    """Return the parts that `other` lacks, counting a ready-made rule that it lacks as one part.

    If the change is `by_file`, a ready-made rule counts only if all of its parts differ.
    """
    layer, changed, ticks = version.layer, version.parts_not_in(other), []
    sentences = describe_ready_made_rules(layer, version.house)
    for name, sentence in zip(layer.use, sentences, strict=True):
        if name in other.layer.use:
            continue
        ids = _parts_of_ready_made(name, version)
        # Counters are shared between rules, and a part that is on both sides was only edited.
        comes_or_goes = [
            id in changed and (id not in other.parts or id[1] in ("short", "long"))
            for id in ids
            if id[0] not in ("supplies", "counters")
        ]
        if not by_file or (comes_or_goes and all(comes_or_goes)):
            ticks.append(_Part(name, sentence))
            for id in ids:
                if id[0] == "rules" or id[1] not in getattr(layer, id[0]):
                    changed.pop(id, None)
    return ticks + [part for part in changed.values() if part.sentence]


def _describe_distinctly(part: _Part, others: list[_Part]) -> str:
    """Return the part's sentence, adding the differing values if one of `others` reads the same."""
    twin = next((other for other in others if other.sentence == part.sentence), part)
    values = [f"{k} = {text}" for k, text in part.fields.items() if twin.fields.get(k) != text]
    return f"{part.sentence} ({', '.join(values)})" if values else part.sentence


def _describe_rests(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> Iterator[str]:
    """Describe each changed kind of rest, whether by its fields, a dial, a tick or `like`."""
    for key in _changed_keys(was.rests, now.rests):
        before, after = was.rests.get(key), now.rests.get(key)
        if before and after:
            typed = _changed_keys(old.rests.get(key, {}), new.rests.get(key, {}))
            fields = rest_kinds.changed_fields(before, after)
            if after.needs_kit and not before.spends_dice and "needs" not in fields:
                fields.append("needs")
            unused = () if after.spends_dice else ("needs", "die")
            if fields := [f for f in fields if f in typed or f not in unused]:
                yield rest_kinds.describe_rest_fields(after, fields, now)
        elif after:
            yield rest_kinds.describe_rest_kind(after, now)
        elif before:
            yield f"No longer a kind of rest: {before.name}."


def _changed_settings(old: Layer, new: Layer, preset: str) -> Iterator[tuple[Setting, str]]:
    """Yield each setting that has changed, with words such as "potions rolled → max"."""
    for setting in loading.settings_of(preset):
        before = setting.format_value(setting.value_in(old.settings))
        after = setting.format_value(setting.value_in(new.settings))
        if before != after:
            yield setting, f"{setting.name} {before} → {after}"


def differences(
    old: Layer, was: HouseRules, new: Layer, now: HouseRules, by_file: bool = False
) -> list[str]:
    """Return a line for each thing that a change of rules does, or none if it does nothing.

    Unless the change comes `by_file`, a ticked rule is named even if the rules behave as before.
    """
    settings = _changed_settings(old, new, now.preset.key)
    lines = [f"{describe_setting(setting, new, now)} ({change})" for setting, change in settings]
    before, after = _Version(old, was), _Version(new, now)
    added = _parts_to_report(after, before, by_file)
    removed = _parts_to_report(before, after, by_file)
    lines += [_describe_distinctly(part, removed) for part in added]
    lines += [f"No longer: {_describe_distinctly(part, added)}" for part in removed]
    lines += _describe_rests(old, was, new, now)
    if before.rules_shared_with(after) != after.rules_shared_with(before):
        lines.append("The rules run in a new order.")
    if lines:
        kept = tuple(name for name in new.use if name in old.use)
        earlier, later = (
            describe_ready_made_rules(replace(custom, use=kept), house)
            + house_rule_text.warn_if_rests_miss_meals(house)
            for custom, house in ((old, was), (new, now))
        )
        lines += [line for line in later if line not in earlier]
    return lines


def _changed_keys(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def _count_custom_rules(custom: Layer, house: HouseRules) -> Counter[str]:
    """Return how many times the table has each event rule of its own, by the rule's description."""
    rules = house_rule_text.custom_event_rules(custom, house)
    return Counter(rule_text.describe_rule(rule, house).removesuffix(".") for rule in rules)


def summarise_change(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> str:
    """Return a few words for each rule that a change touches, for the log's headline."""
    names = [change for _, change in _changed_settings(old, new, now.preset.key)]
    names += [f"{READY_MADE[name][0]} (on)" for name in new.use if name not in old.use]
    names += [f"{READY_MADE[name][0]} (off)" for name in old.use if name not in new.use]
    for key in _changed_keys(old.rests, new.rests):
        if key in was.rests and key in now.rests:
            fields = _changed_keys(old.rests.get(key, {}), new.rests.get(key, {}))
            names.append(f"{now.rests[key].name} ({', '.join(fields)})")
        elif key in now.rests:
            names.append(f"{now.rests[key].name} (added)")
        else:
            names.append(f"{was.rests[key].name} (removed)")
    names += [
        f"{now.rests[key].name} (follows)"
        for key in _changed_keys(was.rests, now.rests)
        if key in was.rests and key in now.rests and key not in ("short", "long")
        if old.rests.get(key) == new.rests.get(key)
    ]
    names += map(titled, _changed_keys(old.supplies | old.counters, new.supplies | new.counters))
    earlier, later = _count_custom_rules(old, was), _count_custom_rules(new, now)
    names += [f"{rule} (added)" for rule in later - earlier]
    names += [f"{rule} (removed)" for rule in earlier - later]
    actions = {**was.actions, **now.actions}
    names += [f"the action {actions[k].rule.name}" for k in _changed_keys(old.actions, new.actions)]
    names += [f"the table {titled(key)}" for key in _changed_keys(old.tables, new.tables)]
    return "; ".join(names) or "their order, or a formula"
