"""Supplies go only where they were typed or eaten, and whoever has a day's food does not starve."""

from collections import Counter

from msgspec.structs import replace

from tests.promises.checks.stock import (
    cost,
    doing,
    handed_over,
    house_of,
    is_audited,
    rules_change,
    typed_values,
)
from tests.promises.doctoring import broken_by, doctored, finding, leaving, leaving_everyone, only
from tests.support.monkey.commands import need

_DAY, _DAWN = 24 * 60, 6 * 60


def dawns(step):
    return (step.after.clock - _DAWN) // _DAY - (step.before.clock - _DAWN) // _DAY


def _meals(step):
    """Return how many dawns of this step were in the wild."""
    return 0 if step.after.haven or step.rewinds else dawns(step)


def _audited_supplies(step):
    """Return the supplies that only typing and eating can have changed in this step."""
    if not step.fifth or step.before.house_rules != step.after.house_rules:
        return []
    kept = set(house_of(step).supplies) & set(step.ruleset.bind(step.after).house.supplies)
    return [x for x in sorted(kept) if is_audited(step, x) and not rules_change(step, x)]


def _pack(step, character, name):
    return character.sheet.counter_values(house_of(step))[name]


def _days_without(character, name):
    return dict(character.sheet.without).get(name, 0)


def _is_named(who, character):
    if isinstance(who, tuple):
        return character.id in who
    words = (word.strip().lower() for word in who.split(","))
    return any(word == "party" or character.name.lower().startswith(word) for word in words)


def _shares_meals(step, character):
    """A rest for some passes the others by, even if it is asked for and over in the one step."""
    rest = step.after.rest
    if not rest and step.does("AskRest"):
        return not character.away and _is_named(step.action.who or "party", character)
    if not (rest or step.does("Advance", "Skip", "BoardRest", "NextNight")):
        rest = step.before.interrupted if step.does("Resume") else step.before.rest
    return not character.away and (not rest or rest.only is None or character.id in rest.only)


def _at_table(step):
    return [(was, now) for was, now in step.pairs() if _shares_meals(step, now)]


def _supplied(step, name):
    """Return what /supplies adds to each character's pack of that supply."""
    if not step.does("Supplies"):
        return Counter()
    typed, times = handed_over(step)
    amount, _, word = typed.partition(" ")
    if word not in ("", name):
        return Counter()
    if amount == "-all":
        return Counter({id: -_pack(step, step.before.characters[id], name) for id in times})
    return Counter({id: int(amount) * n for id, n in times.items()})


def _taken(step, name):
    """Return what left each pack, apart from what was typed. A typed supply is as it is now."""
    supplied, taken = _supplied(step, name), Counter()
    for was, now in step.pairs():
        if was.sheet.is_companion == now.sheet.is_companion:  # a companion's pack starts empty
            had = typed_values(step, was).get(name.title(), _pack(step, was, name))
            taken[was.id] = had + supplied[was.id] - cost(step, was, name) - _pack(step, now, name)
    return taken


def _with_packs(step, state, change):
    def changed(character):
        more = {name: change(_pack(step, character, name)) for name in house_of(step).supplies}
        return replace(character, sheet=character.sheet.with_counters(more))

    return replace(state, characters={id: changed(c) for id, c in state.characters.items()})


def _with_a_supply(n):
    return lambda step: step.fifth and leaving(step, _with_packs(step, step.after, n.__add__))


@broken_by(
    only(doing("Supplies"), _with_a_supply(1)),
    only(doing("Supplies"), _with_a_supply(-1)),
    only(doing("Damage"), _with_a_supply(-1)),
    only(lambda step: step.updates and step.before.in_rest, _with_a_supply(1)),
    only(_meals, _with_a_supply(-1)),
    only(_meals, _with_a_supply(1)),
)
def supplies_change_only_by_what_was_typed_or_eaten(step):
    """Each eats their whole need at each dawn until there is too little, and at no other time.

    Only for someone who dies in the step is the number of meals not known.
    """
    for name in _audited_supplies(step):
        taken, meals, least, most = _taken(step, name), _meals(step), 0, 0
        for was, now in step.pairs():
            assert taken[was.id] >= 0, (was.name, name)
            assert not taken[was.id] or _shares_meals(step, now), (was.name, name)
        for was, now in _at_table(step):
            eaten = max(0, meals - _days_without(now, name))
            least += need(now.sheet, name) * eaten
            most += need(was.sheet, name) * (meals if now.sheet.dead else eaten)
        assert least <= taken.total() <= most, name


def _taken_since_dawn(step, name):
    """Return what has left each pack untyped, since the last dawn or whatever is not audited."""
    taken = Counter()
    for earlier in step.earlier():
        if earlier.counted:
            if dawns(earlier) or name not in _audited_supplies(earlier):
                break
            taken += _taken(earlier, name)
    return taken


def _left_hungry(step):
    def hungry(character):
        without = tuple((name, 1) for name in house_of(step).supplies)
        return replace(character, sheet=replace(character.sheet, without=without))

    return step.fifth and leaving_everyone(step, hungry)


def _with_the_food_eaten_on_arrival(step):
    """Return a dawn as if the food that was bought just before it had been eaten at once."""
    bought = next((earlier for earlier in step.earlier() if earlier.counted), None)
    if not (bought and bought.does("Supplies")):
        return None
    bought = leaving(bought, _with_packs(bought, bought.after, lambda _: 0))
    step = leaving(step, _with_packs(step, step.after, lambda _: 0))
    return doctored(_left_hungry(finding(step, bought.after)), previous=bought)


def _with_hunger_acting(step):
    def acting(event):
        return replace(event, lines=(*event.lines, "⚖️ Hunger: Exhaustion +1"))

    return doctored(step, events=tuple(map(acting, step.events)))


def _has_felt_the_lack(step, character, name):
    house = house_of(step)
    rules = [rule.name for rule in house.rules if rule.when == f"without:{name}" and rule.name]
    lines = (x for e in step.events if e.about[:1] == (character.id,) for x in e.lines)
    return any(f"⚖️ {rule}" in line for line in lines for rule in rules)


@broken_by(
    only(_meals, _left_hungry),
    only(_meals, _with_the_food_eaten_on_arrival),
    only(_meals, _with_hunger_acting),
)
def someone_who_has_each_days_food_by_its_dawn_does_not_go_without(step):
    """It may be in their own pack, or the party may have enough for all. Companions eat last."""
    for name in _audited_supplies(step) if step.counted and _meals(step) else ():
        table, meals, early = _at_table(step), _meals(step), _taken_since_dawn(step, name)
        had = {was.id: _pack(step, was, name) + early[was.id] for was, _ in table}
        plenty = sum(had.values()) >= meals * sum(need(was.sheet, name) for was, _ in table)
        left = sum(_pack(step, now, name) for _, now in table)
        for was, now in table:
            own = meals == 1 and not was.sheet.is_companion and had[was.id] >= need(was.sheet, name)
            if not now.sheet.dead and (plenty or own or left >= need(was.sheet, name)):
                assert not _days_without(now, name), (was.name, name)
                assert not _has_felt_the_lack(step, was, name), (was.name, name)
