"""Describing a custom action: what it does, why it cannot be taken now, and its button."""

from collections.abc import Collection, Sequence

from bot.engine.actions import Do
from bot.engine.cards import Button
from bot.engine.formatting import capitalised, count, join_and
from bot.engine.state import Campaign
from bot.games.dnd5e.house_rules import wording
from bot.games.dnd5e.house_rules.event_rules import CustomAction
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import custom_actions
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import rest_kinds, rule_text, supply_text


def _format_amount(n: int, name: str) -> str:
    nouns = {
        "dice": ("Hit Die", "Hit Dice"),
        "kits": ("kit use", "kit uses"),
        "hp": ("HP", "HP"),
        "herbs": ("herb", "herbs"),
    }
    return count(n, *nouns[name]) if name in nouns else supply_text.format_amount(n, name)


def describe_cost(action: CustomAction) -> str:
    return join_and([_format_amount(n, name) for name, n in action.cost.items()])


def _describe_rolls_and_effects(action: CustomAction, house: HouseRules) -> tuple[str, str]:
    """Return a phrase for the rolls that an action needs ("" if none), and one for its effects."""
    rule, rolls, others = action.rule, [], []
    if action.check:
        dc = wording.describe_dc(action.check, house.counters)
        rolls.append(f"a passed {action.skill + ' check' if action.skill else 'd20'} against {dc}")
        others.append("fails")
    if rule.save:
        dc = wording.describe_dc(rule.save, house.counters)
        rolls.append(f"a failed Constitution save against {dc}")
        others.append("the save passes" if action.check else "passes")
    effects = rule_text.describe_effects(rule, ", or ".join(others), house)
    return f"on {', and then '.join(rolls)}" if rolls else "", effects


def describe_action(action: CustomAction, house: HouseRules) -> str:
    rule, terms = action.rule, ["An action, by /do"]
    if action.asked_by == "gm":
        terms.append("that a GM gives")
    if action.on != "self":
        terms.append("on someone else" if action.on == "another" else "on anyone")
    if action.while_down:
        terms.append("for someone who is down")
    if rule.where != "anywhere":
        terms.append(rest_kinds.WHERE[rule.where])
    if action.limit:
        each = " for each patient" * (action.on != "self")
        whose = " for the party" if action.limit.for_party else each
        terms.append(rest_kinds.describe_limit(action.limit) + whose)
    if action.cost:
        terms.append(f"at a cost to the doer of {describe_cost(action)}")
    if rule.only_if:
        terms.append(f"if {wording.describe_condition(rule.only_if, house.counters)}")
    rolls, effects = _describe_rolls_and_effects(action, house)
    conditions = ", ".join(filter(None, [*terms, rolls]))
    return f"{rule_text.format_heading(rule)}{conditions} → {effects}."


def _why_absent(character: Character5e) -> str | None:
    if character.sheet.dead:
        return f"{character.name} is dead."
    if character.away:
        return f"{character.name} is away. Bring them back with /character away first."
    return None


def why_unavailable(
    action: CustomAction,
    doer: Character5e,
    campaign: Campaign,
    house: HouseRules,
    patient: Character5e | None = None,
) -> str | None:
    """Return why the doer cannot take the action on the patient (by default, anyone), or None."""
    name = f"“{action.rule.name}”"
    if absence := _why_absent(doer):
        return absence
    if not house.allows_here(action.rule.where):
        return f"{name} is done {rest_kinds.WHERE[action.rule.where]}. A GM has /party where."
    for key, n in action.cost.items():
        if (has := custom_actions.spendable(doer.sheet, house)[key]) < n + (key == "hp"):
            needed = _format_amount(n, key) + ", which must leave 1" * (key == "hp")
            return f"{name} costs {needed}, and {doer.name} has {has or 'none'}."
    if patient or action.on == "self":
        return _why_unavailable_on(action, doer, patient or doer, campaign, house)
    first = None
    for each in campaign.living:
        if not (why := _why_unavailable_on(action, doer, each, campaign, house)):
            return None
        first = first or why
    return f"{doer.name} has nobody to use {name} on. {first}"


def _why_unavailable_on(
    action: CustomAction,
    doer: Character5e,
    character: Character5e,
    campaign: Campaign,
    house: HouseRules,
) -> str | None:
    who, sheet, name = character.name, character.sheet, f"“{action.rule.name}”"
    is_own = character.id == doer.id
    if not (is_own or doer.sheet.status(house).can_act):
        return f"{doer.name} is down, and {name} needs someone on their feet."
    if action.on == ("another" if is_own else "self"):
        return f"{name} is done on {'someone else' if is_own else 'oneself'}, so not on {who}."
    if absence := _why_absent(character):
        return absence
    if action.while_down and not sheet.down:
        return f"{name} is for someone who is down, and {who} is not."
    if not (action.while_down or sheet.status(house).can_act):
        return f"{who} is down, and {name} needs someone on their feet."
    party = [c.sheet for c in campaign.characters.values()]
    if (limit := action.limit) and custom_actions.is_used_up(action, sheet, party, campaign.clock):
        dawn = rest_kinds.format_next_dawn(campaign.clock)
        again = dawn if limit.per == "day" else f"a {limit.per}"
        used = f"{who} has {'used' if action.on == 'self' else 'had'}"
        return (
            f"{'The party has used' if limit.for_party else used} {name}, and the limit is "
            f"{rest_kinds.describe_limit(limit)}. Try again after {again}."
        )
    member = campaign.resting.get(character.id)
    scene = Scene(house, MIDDLING_DICE, campaign.clock, len(member.progress.spent) if member else 0)
    if action.rule.only_if and custom_actions.is_ruled_out(action, sheet, scene):
        test = wording.describe_condition(action.rule.only_if, house.counters)
        return f"{who} can {'use' if is_own else 'have'} {name} only if {test}."
    if is_own and action.cost:
        sheet = custom_actions.pay_cost(action, sheet, house)
    if short := custom_actions.find_shortfall(action, sheet, scene):
        effect, needed = short[0], _format_amount(short[1], short[0].key)
        return f"{name} takes {needed}, and {who} has {effect.number(sheet, house) or 'none'}."
    return None


def available_actions(
    characters: Sequence[Character5e], campaign: Campaign, house: HouseRules, gm: bool = True
) -> list[CustomAction]:
    """Return the custom actions that any of the characters could take now, GM-only ones if `gm`."""
    return [
        action
        for action in house.actions.values()
        if gm or action.asked_by == "anyone"
        if any(not why_unavailable(action, c, campaign, house) for c in characters)
    ]


def button(action: CustomAction, house: HouseRules, who: int | None = None) -> Button:
    """Return the button that takes the action as `who`. None leaves the character open."""
    summary = " → ".join(filter(None, _describe_rolls_and_effects(action, house)))
    about = action.rule.about or capitalised(summary)
    return Button(action.rule.name, Do(action.key, who), about=about)


def buttons_for_downed(
    down: Sequence[Character5e], campaign: Campaign, house: HouseRules
) -> list[Button]:
    """Return a button for each action that a downed character could take or be given."""
    pairs = [(who, doer) for who in down for doer in campaign.living]
    return [
        button(action, house)
        for action in house.actions.values()
        if action.while_down
        if any(not why_unavailable(action, doer, campaign, house, who) for who, doer in pairs)
    ]


def foraging_buttons(
    campaign: Campaign, house: HouseRules, missed: Collection[str]
) -> list[Button]:
    """Return a button for each available action that could find one of the `missed` supplies."""
    return [
        button(action, house)
        for action in available_actions(campaign.living, campaign, house, gm=False)
        if custom_actions.can_find_supplies(action, missed, house)
    ]
