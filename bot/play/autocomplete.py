"""What each option of a command offers as it is typed."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from bot.engine.amounts.potions import POTIONS
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import Actor, AnyCampaign
from bot.engine.text.parsing import folded
from bot.play import amounts
from bot.play.characters import choose
from bot.play.characters.editing import ADJUSTABLE
from bot.play.names import find, find_all, namesake

Subject = Literal[
    "anyone", "mine", "list of anyone", "list of mine", "amount", "method", "damage", "roll",
    "trait", "trait value", "rest", "field", "setting", "value", "topic", "ruleset",
]  # fmt: skip
# (value, label). A name's label is the bare name: Discord sends it if the user edits the option.
Suggestions = list[tuple[str, str]]

_MOST, _LONGEST = 25, 100


def matching(offered: Mapping[str, str], typed: str) -> Suggestions:
    """Those that start with what was typed come first."""
    typed = folded(typed)
    matches = [pair for pair in offered.items() if typed in folded(pair[1])]
    return sorted(matches, key=lambda pair: not folded(pair[1]).startswith(typed))[:_MOST]


def described(choices: Mapping[str, str]) -> dict[str, str]:
    return {key: f"{key}: {about}" for key, about in choices.items()}


def _names(campaign: AnyCampaign, actor: Actor, anyone: bool) -> dict[str, str]:
    characters = sorted(campaign.characters.values(), key=lambda c: c.away)
    return {c.name: c.name for c in characters if anyone or actor.may_act_for(c)}


def _lists(campaign: AnyCampaign, actor: Actor, anyone: bool, typed: str) -> Suggestions:
    names = _names(campaign, actor, anyone)
    so_far, comma, last = typed.rpartition(",")
    if not comma:
        if (anyone or actor.gm) and len(campaign.living) > 1 and not namesake(campaign, "party"):
            names["party"] = "party"
        return matching(names, typed)
    whole_names = matching(names, typed)
    with suppress(Refusal):
        for character in find_all(campaign, so_far):
            names.pop(character.name, None)
    lists = [f"{so_far.strip()}, {name}" for name, _ in matching(names, last)]
    offered = dict(whole_names) | {text: text for text in lists if len(text) <= _LONGEST}
    return list(offered.items())[:_MOST]


def _amounts(
    ruleset: Ruleset, campaign: AnyCampaign, actor: Actor, typed: str, named_healer: str
) -> Suggestions:
    healer = choose.active(campaign, actor)
    if named_healer:
        with suppress(Refusal):
            healer = find(campaign, named_healer)
    known = list(POTIONS) if amounts.has_potions(ruleset) else []
    if healer and actor.may_act_for(healer):
        known += healer.amounts
    typed = typed.strip()
    offered = {typed: typed} if 0 < len(typed) <= _LONGEST else {}
    offered |= dict(matching({amount: amount for amount in known}, typed))
    return list(offered.items())


def _choices(ruleset: Ruleset, subject: Subject, setting: str) -> Mapping[str, str]:
    match subject:
        case "rest":
            return ruleset.rests.kinds
        case "field":
            return {**ruleset.sheets.adjustable, **ADJUSTABLE}
        case "setting":
            return {s.name: s.about for s in ruleset.settings}
        case "value":
            name = setting.partition(":")[0]  # Discord may send the label
            return next((s.values for s in ruleset.settings if s.name == name), {})
        case "topic":
            return {topic.key: topic.title for topic in ruleset.rulebook.topics}
    return ruleset.choices.get(subject, {})


def suggest(
    ruleset: Ruleset,
    campaign: AnyCampaign,
    actor: Actor,
    subject: Subject,
    typed: str,
    others: Mapping[str, str],
) -> Suggestions:
    """`others` is what the command's other options hold so far."""
    if subject in ("anyone", "mine"):
        return matching(_names(campaign, actor, subject == "anyone"), typed)
    if subject in ("list of anyone", "list of mine"):
        return _lists(campaign, actor, subject == "list of anyone", typed)
    if subject == "amount":
        return _amounts(ruleset, campaign, actor, typed, others.get("healer", ""))
    return matching(described(_choices(ruleset, subject, others.get("name", ""))), typed)
