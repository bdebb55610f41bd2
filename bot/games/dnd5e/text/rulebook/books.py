"""A preset's rulebook as a campaign's settings leave it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from bot.engine.rulebook import Rule, Rulebook, Topic
from bot.engine.text.formatting import either, every
from bot.games.dnd5e.house_rules.layer import Layer
from bot.games.dnd5e.house_rules.layers import house_rules
from bot.games.dnd5e.house_rules.settings import PRESETS
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import event_rules, own_rules, rest_kinds
from bot.games.dnd5e.text.limits import a_rest
from bot.games.dnd5e.text.rolls import ORDINALS
from bot.games.dnd5e.text.rulebook import as_written, revisited
from bot.games.dnd5e.text.rulebook.house import topics as house_topics

BOOKS = {"5e": as_written.RULEBOOK, "revisited": revisited.RULEBOOK}
_NEEDS_HP = " You need 1 HP to begin one."


def _switches(house: HouseRules) -> dict[str, bool]:
    """Return whether each group of rules is played, for those that either preset can switch on."""
    kinds = [kind for kind in house.rests.values() if kind.spends_dice]
    return {
        "R2": house.kit_and_check == "wakes",
        "R4": house.rest_limit == "three-a-day",
        "R6 R7": house.exhaustion_clock,
        "R8 R10": any(kind.has_checks and not kind.is_long for kind in kinds),
        "R9": house.has_checks,
        "R12 R13 R14 R15": any(kind.has_checks and kind.is_long for kind in kinds),
        "W2": any(not kind.has_checks for kind in kinds),
        "kits": all(kind.needs_kit for kind in kinds),
        "W6": house.rest_limit == "as-written" and any(k.is_night for k in house.rests.values()),
    }


def _wait_for_some(house: HouseRules) -> str:
    """Return W6 where it holds back only some kinds of long rest."""
    nights = either([a_rest(kind) for kind in house.rests.values() if kind.is_night])
    moment = "ends 24" if house.edition.long_rests_apart == "24 hours, end to end" else "begins 16"
    return (
        f"To do any good, {nights} {moment} hours or more after the last long rest ended. "
        "Other kinds need not wait."
    )


def _reworded(rule: Rule, house: HouseRules, usual: HouseRules) -> Rule | None:
    """Return the rule, in words made from the data if that has changed. A ruling then goes."""
    if rule.number == "W6" and any(k.is_long and not k.is_night for k in house.rests.values()):
        return replace(rule, text=_wait_for_some(house))
    fields = defaultdict(list)
    for key, _, field in (name.partition(".") for name in rule.reads.split()):
        fields[key].append(field)
    pairs = [(house.rests[k], usual.rests[k], field) for k in fields for field in fields[k]]
    if all(getattr(now, field) == getattr(was, field) for now, was, field in pairs):
        return rule
    sentences = [rest_kinds.sentence(house.rests[key], fields[key], house) for key in fields]
    text = " ".join(sentences) + _NEEDS_HP * rule.text.endswith(_NEEDS_HP)
    return replace(rule, text=text) if rule.number else None


def _usual(preset: str, house: HouseRules) -> HouseRules:
    return house_rules(preset, {"edition": house.edition.year})


def _completed(topic: Topic, house: HouseRules) -> Topic:
    """Return a rest's own topic, led by whatever has changed that its rules do not speak of."""
    if (key := topic.key.removesuffix("-rest")) not in ("short", "long"):
        return topic
    kind, usual = house.rests[key], _usual(house.preset.key, house).rests[key]
    said = {name for rule in topic.rules if rule.number for name in rule.reads.split()}
    if unsaid := [f for f in rest_kinds.differing(usual, kind) if f"{key}.{f}" not in said]:
        lead = Rule("House rule", rest_kinds.sentence(kind, unsaid, house))
        return replace(topic, rules=[lead, *topic.rules])
    return topic


def _topics(preset: str, house: HouseRules, settings: Mapping[str, str]) -> Iterator[Topic]:
    usual, book = _usual(preset, house), BOOKS[preset]
    applying = {topic.key: topic.rules for topic in book.under(settings).topics}
    for topic in book.topics:
        reworded = (_reworded(rule, house, usual) for rule in applying.get(topic.key, ()))
        yield replace(topic, rules=[rule for rule in reworded if rule])


def _cost_of_sleeplessness(house: HouseRules) -> str:
    rules = [
        f"“{event_rules.label(rule)}”"
        for rule in house.rules
        if any("hours_since_long" in f.names for f in own_rules.formulas_of(rule, house))
    ]
    return f"only what is in {every(list(dict.fromkeys(rules)))}" if rules else "nothing by itself"


def wording(house: HouseRules, settings: Mapping[str, str]) -> dict[str, str]:
    """Return all that a rule's text may name, or be tied to."""
    kills, kept = settings["instant_death"], "the successes, but not the failures"
    return {
        **settings,
        **{group: "on" if on else "off" for group, on in _switches(house).items()},
        "kills_outright": "your max HP" if kills == "max_hp" else kills,
        "nth_success": ORDINALS[house.saves_to_live - 1],
        "nth_failure": ORDINALS[house.saves_to_die - 1],
        "needs_hp": _NEEDS_HP * house.preset.rests_as_written,
        "sleeplessness": _cost_of_sleeplessness(house),
        "wiped": kept if house.keeps_failures else "both counts",
    }


def as_set(house: HouseRules, settings: Mapping[str, str], layer: Layer) -> Rulebook:
    """Return the preset's rules, and whichever of the other preset's are switched on."""
    own, switches = house.preset.key, _switches(house)
    settings = wording(house, settings)
    completed = (_completed(topic, house) for topic in _topics(own, house, settings))
    topics = [topic for topic in completed if topic.rules]
    for other in BOOKS.keys() - {own}:
        theirs = (rule for topic in _topics(other, house, settings) for rule in topic.rules)
        on = " ".join(group for group in switches if switches[group]).split()
        if borrowed := [rule for rule in theirs if rule.number in on]:
            topics.append(Topic("borrowed", f"From {PRESETS[other].title}", borrowed))
    return replace(BOOKS[own], topics=[*house_topics(layer, house, _usual(own, house)), *topics])
