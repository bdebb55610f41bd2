"""A preset's rulebook as a campaign's settings leave it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from bot.engine.rulebook import Rule, Rulebook, Topic
from bot.games.dnd5e.house_rules.layer import Layer
from bot.games.dnd5e.house_rules.layers import house_rules
from bot.games.dnd5e.house_rules.settings import PRESETS
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import rest_kinds
from bot.games.dnd5e.text.rolls import ORDINALS
from bot.games.dnd5e.text.rulebook import as_written, revisited
from bot.games.dnd5e.text.rulebook.house import topics as house_topics

BOOKS = {"5e": as_written.RULEBOOK, "revisited": revisited.RULEBOOK}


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
        "W6": house.rest_limit == "as-written" and any(k.is_night for k in house.rests.values()),
    }


def _reworded(rule: Rule, house: HouseRules, usual: HouseRules) -> Rule | None:
    """Return the rule, in words made from the data if that has changed. A ruling then goes."""
    fields = defaultdict(list)
    for key, _, field in (name.partition(".") for name in rule.reads.split()):
        fields[key].append(field)
    pairs = [(house.rests[k], usual.rests[k], field) for k in fields for field in fields[k]]
    if all(getattr(now, field) == getattr(was, field) for now, was, field in pairs):
        return rule
    sentences = [rest_kinds.sentence(house.rests[key], fields[key], house) for key in fields]
    return replace(rule, text=" ".join(sentences)) if rule.number else None


def _topics(preset: str, house: HouseRules, settings: Mapping[str, str]) -> Iterator[Topic]:
    usual = house_rules(preset, {"edition": house.edition.year})
    for topic in BOOKS[preset].under(settings).topics:
        reworded = (_reworded(rule, house, usual) for rule in topic.rules)
        yield replace(topic, rules=[rule for rule in reworded if rule])


def wording(house: HouseRules, settings: Mapping[str, str]) -> dict[str, str]:
    """Return all that a rule's text may name, or be tied to."""
    kills, kept = settings["instant_death"], "the successes, but not the failures"
    return {
        **settings,
        **{group: "on" if on else "off" for group, on in _switches(house).items()},
        "kills_outright": "your max HP" if kills == "max_hp" else kills,
        "nth_success": ORDINALS[house.saves_to_live - 1],
        "nth_failure": ORDINALS[house.saves_to_die - 1],
        "wiped": kept if house.keeps_failures else "both counts",
    }


def as_set(house: HouseRules, settings: Mapping[str, str], layer: Layer) -> Rulebook:
    """Return the preset's rules, and whichever of the other preset's are switched on."""
    own, switches = house.preset.key, _switches(house)
    settings = wording(house, settings)
    topics = [topic for topic in _topics(own, house, settings) if topic.rules]
    for other in BOOKS.keys() - {own}:
        theirs = (rule for topic in _topics(other, house, settings) for rule in topic.rules)
        on = " ".join(group for group in switches if switches[group]).split()
        if borrowed := [rule for rule in theirs if rule.number in on]:
            topics.append(Topic("borrowed", f"From {PRESETS[other].title}", borrowed))
    return replace(BOOKS[own], topics=[*house_topics(layer, house), *topics])
