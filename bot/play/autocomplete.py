"""What each option of a command offers as it is typed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal

from bot.engine.actions import GoTo
from bot.engine.amounts.potions import POTIONS
from bot.engine.parsing import EVERYONE, name_key
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.engine.state import Actor, Character
from bot.play import amounts
from bot.play.characters.editing import ADJUSTABLE
from bot.play.names import Names, active, find, find_all
from bot.play.place import PLACES

Subject = Literal[
    "anyone", "mine", "list of anyone", "list of mine", "amount", "method", "damage", "roll",
    "trait", "trait value", "rest", "field", "setting", "value", "topic", "ruleset", "place",
    "action",
]  # fmt: skip
# (value, label). A name's label is the bare name: Discord sends it if the user edits the option.
Suggestions = list[tuple[str, str]]

_MOST, _LONGEST = 25, 100


def matching(offered: Mapping[str, str], typed: str) -> Suggestions:
    """Return the choices whose labels contain the typed text, those that start with it first.

    `offered` maps each value to its label. No more are returned than Discord can show.
    """
    if len(typed) > _LONGEST:
        return []
    typed = name_key(typed)
    places = {value: name_key(label).find(typed) for value, label in offered.items()}
    matches = [pair for pair in offered.items() if places[pair[0]] >= 0]
    return sorted(matches, key=lambda pair: places[pair[0]] > 0)[:_MOST]


def label_choices(choices: Mapping[str, str]) -> dict[str, str]:
    """Return a label for each choice: its key, and then its description."""
    return {key: f"{key}: {about}" for key, about in choices.items()}


def _names_benched_last(among: Sequence[Character]) -> dict[str, str]:
    return {c.name: c.name for c in sorted(among, key=lambda c: c.away)}


def _suggest_lists(
    names: Names, among: Sequence[Character], with_party: bool, typed: str
) -> Suggestions:
    """Return the typed list of names, with each way to complete its last name."""
    offered = _names_benched_last(among)
    so_far, comma, last = typed.rpartition(",")
    if not comma:
        return matching(offered | ({EVERYONE: EVERYONE} if with_party else {}), typed)
    whole_names = matching(offered, typed)
    with suppress(Refusal):
        for character in names.find_all(so_far):
            offered.pop(character.name, None)
    lists = [f"{so_far.strip()}, {name}" for name, _ in matching(offered, last)]
    offered = dict(whole_names) | {text: text for text in lists if len(text) <= _LONGEST}
    return list(offered.items())[:_MOST]


def _suggest_amounts(game: Game, actor: Actor, typed: str, named_healer: str) -> Suggestions:
    """Return the typed text, then the matching potions and amounts that the healer has used."""
    healer = active(game.campaign, actor)
    if named_healer:
        with suppress(Refusal):
            healer = find(game.campaign, named_healer, actor)
    known = list(POTIONS) if amounts.has_potions(game.ruleset) else []
    if healer and actor.may_act_for(healer):
        remembered = map(amounts.bracket_source_names, healer.amounts)
        known += [text for text in remembered if len(text) <= _LONGEST]
    typed = typed.strip()
    offered = {typed: typed} if 0 < len(typed) <= _LONGEST else {}
    offered |= dict(matching({amount: amount for amount in known}, typed))
    return list(offered.items())


def _usable_methods(game: Game, actor: Actor, others: Mapping[str, str]) -> dict[str, str]:
    """Return the methods of /heal that would work, given the `others` options typed so far.

    A healer or patient not yet known may be anyone. If none would work, it may return them all.
    """
    campaign = game.campaign
    every_method = game.ruleset.choices.get("method", {})
    able = [c for c in campaign.present if game.sheets.can(c.sheet, "act")]
    healers = [c for c in able if actor.may_act_for(c)]
    if (own := active(campaign, actor)) and own in healers:
        healers = [own]
    lists = [[c] for c in campaign.present]
    with suppress(Refusal):
        healers = [find(campaign, others["healer"], actor)] if others.get("healer") else healers
    with suppress(Refusal):
        lists = [find_all(campaign, others["patient"], actor)] if others.get("patient") else lists
    found = [game.heal_methods(h, patients) for h in healers for patients in lists]
    if len(found) == 1:
        return {method: every_method[method] for method in found[0]}
    # With nobody conscious or nobody hurt, there is nothing to go by.
    usable = {method for methods in found for method in methods} or every_method
    return {method: about for method, about in every_method.items() if method in usable}


def _usable_actions(game: Game, actor: Actor, named: str) -> dict[str, str]:
    """Return the table's own actions open to the `named` character, or else to the actor's."""
    theirs = [c for c in game.campaign.living if actor.may_act_for(c)]
    with suppress(Refusal):
        theirs = [find(game.campaign, named, actor)] if named else theirs
    return {button.label: button.label for button in game.custom_action_buttons(theirs, actor.gm)}


def _choices(game: Game, subject: Subject, setting: str) -> Mapping[str, str]:
    """Return each value of an option with its description. `setting` is for the subject "value"."""
    match subject:
        case "place":
            return PLACES if GoTo in game.ruleset.commands else {}
        case "field":
            return {**game.sheets.adjustable(), **ADJUSTABLE}
        case "setting":
            return game.rule_names()
        case "value":
            return game.rule_values(setting.partition(":")[0])  # Discord may send the label
        case "topic":
            return {topic.key: topic.title for topic in game.rulebook().topics}
    return game.ruleset.choices.get(subject, {})


def suggest(
    game: Game, actor: Actor, subject: Subject, typed: str, others: Mapping[str, str]
) -> Suggestions:
    """Return the choices for an option of this `subject`. `others` has the other options' text."""
    if len(typed) > _LONGEST:
        return []  # no choice can be that long
    if subject in ("anyone", "mine", "list of anyone", "list of mine"):
        names, anyone = Names(game.campaign, actor), subject.endswith("anyone")
        among = [c for c in game.campaign.characters.values() if anyone or actor.may_act_for(c)]
        if subject.startswith("list"):
            with_party = (anyone or actor.gm) and len(game.campaign.living) > 1
            return _suggest_lists(names, among, with_party, typed)
        return matching(_names_benched_last(among), typed)
    if subject == "amount":
        return _suggest_amounts(game, actor, typed, others.get("healer", ""))
    if subject == "action":
        return matching(_usable_actions(game, actor, others.get("character", "")), typed)
    if subject == "rest":
        return matching(game.kinds_of_rest(), typed)
    if subject == "method":
        return matching(label_choices(_usable_methods(game, actor, others)), typed)
    return matching(label_choices(_choices(game, subject, others.get("name", ""))), typed)
