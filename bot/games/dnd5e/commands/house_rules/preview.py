"""What differs between two sets of house rules, found by comparing them as they would play."""

from collections import Counter
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.formatting import titled
from bot.engine.settings import Setting
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.layer import Fields, Layer, written
from bot.games.dnd5e.house_rules.loading import READY_MADE, WITH_FILES, house_rules
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES
from bot.games.dnd5e.text import action_text, own_rules, rest_kinds, rule_text

# The heading in a file, the name under it, and which row, field or repeat it is.
_Place = tuple[str, str, int | str]


class _Part(Struct, frozen=True):
    """A counter, rule, action, row of a table, or field of a kind of rest."""

    value: object
    sentence: str = ""
    fields: Fields = {}  # as a file has them


def _identity(rule: EventRule, house: HouseRules) -> str:
    """Return what two rules share if they play alike, whether they are ticked or written out."""
    names = {name for formula in own_rules.formulas_of(rule, house) for name in formula.names}
    ignores_a_counter = rule.ready_made and bool(
        names & FORMULA_NAMES.keys() & house.counters.keys()
    )
    in_order = replace(
        rule,
        effects=dict(sorted(rule.effects.items())),
        otherwise=dict(sorted(rule.otherwise.items())),
        ready_made=ignores_a_counter,
    )
    return repr(in_order)


def _parts(own: Layer, house: HouseRules) -> dict[_Place, _Part]:
    whole, seen = loading.stacked(house.preset.key, own), Counter[str]()
    parts: dict[_Place, _Part] = {}
    for name, start in house.counters.items():
        heading = "supplies" if name in house.supplies else "counters"
        starts = {name: str(start)}
        alone = Layer(supplies=starts) if name in house.supplies else Layer(counters=starts)
        parts[heading, name, 0] = _Part(start, own_rules.of_counters(alone)[name])
    for rule, fields in zip(house.rules, whole.rules, strict=True):
        seen[name := _identity(rule, house)] += 1
        parts["rules", name, seen[name]] = _Part(name, rule_text.sentence(rule, house), fields)
    for key, action in house.actions.items():
        sentence = action_text.sentence(action, house)
        parts["actions", key, 0] = _Part(action, sentence, whole.actions[key])
    for key, rows in house.tables.items():
        for n, sentence in enumerate(rule_text.rows(key, house)):
            earlier = sum(row.weight for row in rows[:n])
            parts["tables", key, earlier] = _Part(rows[n], sentence, whole.tables[key][n])
    for key, kind in house.rests.items():
        parts |= {("rests", key, name): _Part(getattr(kind, name, None)) for name in REST_KEYS}
    return parts


def _only_in(these: Mapping[_Place, _Part], those: Mapping[_Place, _Part]) -> dict[_Place, _Part]:
    return {
        place: part
        for place, part in these.items()
        if place not in those or those[place].value != part.value
    }


def _places_of(name: str, own: Layer, house: HouseRules) -> set[_Place]:
    """Return the parts that a ready-made rule brings."""
    # The other dials bring no parts, and may name a counter that these two layers lack.
    dials = {k: v for k, v in own.settings.items() if k in (*WITH_FILES, "exhaustion_clock")}
    ticked, bare = (
        _parts(layer, house_rules(house.preset.key, dials, written(layer)))
        for layer in (Layer(use=(name,), settings=dials), Layer(settings=dials))
    )
    return set(_only_in(ticked, bare))


def _one_side(
    own: Layer, house: HouseRules, other: Layer, other_house: HouseRules, by_file: bool
) -> list[_Part]:
    """Return what these rules have and the others lack. A whole ready-made rule is one part."""
    parts, others = _parts(own, house), _parts(other, other_house)
    changed, ticks = _only_in(parts, others), []
    for name, sentence in zip(own.use, own_rules.of_ready_made(own, house), strict=True):
        if name in other.use:
            continue
        places = _places_of(name, own, house) & parts.keys()
        # Counters are shared between rules, and a part that is on both sides was only edited.
        comes_or_goes = [
            place in changed and (place not in others or place[1] in ("short", "long"))
            for place in places
            if place[0] not in ("supplies", "counters")
        ]
        if not by_file or (comes_or_goes and all(comes_or_goes)):
            ticks.append(_Part(name, sentence))
            for place in places:
                if place[0] == "rules" or place[1] not in getattr(own, place[0]):
                    changed.pop(place, None)
    return ticks + [part for part in changed.values() if part.sentence]


def _told_apart(part: _Part, others: list[_Part]) -> str:
    """Return its sentence, with the values that differ if another part has the same sentence."""
    twin = next((other for other in others if other.sentence == part.sentence), part)
    values = [f"{k} = {text}" for k, text in part.fields.items() if twin.fields.get(k) != text]
    return f"{part.sentence} ({', '.join(values)})" if values else part.sentence


def _is_reordered(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> bool:
    before, after = (
        [place for place in _parts(own, house) if place[0] == "rules"]
        for own, house in ((old, was), (new, now))
    )
    return [p for p in before if p in after] != [p for p in after if p in before]


def _of_rests(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> Iterator[str]:
    """Yield what has changed in each kind, whether by its own fields, a dial, a tick or `like`."""
    for key in _differing(was.rests, now.rests):
        before, after = was.rests.get(key), now.rests.get(key)
        if before and after:
            typed = _differing(old.rests.get(key, {}), new.rests.get(key, {}))
            fields = rest_kinds.differing(before, after)
            if after.needs_kit and not before.spends_dice and "needs" not in fields:
                fields.append("needs")
            idle = () if after.spends_dice else ("needs", "die")
            if said := [f for f in fields if f in typed or f not in idle]:
                yield rest_kinds.sentence(after, said, now)
        elif after:
            yield rest_kinds.whole(after, now)
        elif before:
            yield f"No longer a kind of rest: {before.name}."


def _changed_settings(
    old: Layer, new: Layer, now: HouseRules
) -> Iterator[tuple[Setting, str, str]]:
    """Yield each setting that has changed, with its value before and after."""
    for setting in loading.settings_of(now.preset.key):
        before, after = (setting.worded(setting.value_in(own.settings)) for own in (old, new))
        if before != after:
            yield setting, before, after


def differences(
    old: Layer, was: HouseRules, new: Layer, now: HouseRules, by_file: bool = False
) -> list[str]:
    """Return what a change does, or nothing if it does nothing.

    A tick that is made by hand is always named, even where the rules play as they did.
    """
    lines = [
        f"{own_rules.of_setting(setting, new, now)} ({setting.name} {before} → {after})"
        for setting, before, after in _changed_settings(old, new, now)
    ]
    came, went = _one_side(new, now, old, was, by_file), _one_side(old, was, new, now, by_file)
    lines += [_told_apart(part, went) for part in came]
    lines += [f"No longer: {_told_apart(part, came)}" for part in went]
    lines += _of_rests(old, was, new, now)
    if _is_reordered(old, was, new, now):
        lines.append("The rules run in a new order.")
    if lines:
        kept = tuple(name for name in new.use if name in old.use)
        earlier, later = (
            [
                *own_rules.of_ready_made(replace(own, use=kept), house),
                *own_rules.of_epic_days(house),
            ]
            for own, house in ((old, was), (new, now))
        )
        lines += [line for line in later if line not in earlier]
    return lines


def _differing(old: Mapping[str, object], new: Mapping[str, object]) -> list[str]:
    return [key for key in {**old, **new} if old.get(key) != new.get(key)]


def changed_names(old: Layer, was: HouseRules, new: Layer, now: HouseRules) -> str:
    """Return a few words for each rule that a change touches."""
    names = [
        f"{setting.name} {before} → {after}"
        for setting, before, after in _changed_settings(old, new, now)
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
    names += [
        f"{now.rests[key].name} (follows)"
        for key in _differing(was.rests, now.rests)
        if key in was.rests and key in now.rests and key not in ("short", "long")
        if old.rests.get(key) == new.rests.get(key)
    ]
    names += map(titled, _differing(old.supplies | old.counters, new.supplies | new.counters))
    earlier, later = (
        Counter(
            rule_text.describe_unpunctuated(rule, house) for rule in own_rules.own_rules(own, house)
        )
        for own, house in ((old, was), (new, now))
    )
    names += [f"{rule} (added)" for rule in later - earlier]
    names += [f"{rule} (removed)" for rule in earlier - later]
    actions = {**was.actions, **now.actions}
    names += [f"the action {actions[k].rule.name}" for k in _differing(old.actions, new.actions)]
    names += [f"the table {titled(key)}" for key in _differing(old.tables, new.tables)]
    return "; ".join(names) or "their order, or a formula"
