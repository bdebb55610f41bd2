"""Standing orders, which Finish carries out. With none, nothing of a character's is spent."""

from collections import defaultdict

from bot.engine.text.formatting import BY_ORDERS, every
from bot.games.dnd5e.advice import by_orders, planner
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.commands.treatment import steps
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Character5e, Turn5e


def _treat(
    house: HouseRules, turn: Turn5e, character: Character5e, giver: Character5e | None
) -> None:
    rest = OpenRest(house, turn.campaign)
    case, habit = Case(rest, character), by_orders.habit(rest, character)
    checkers = by_orders.checkers(rest, for_spender=habit is not None)
    if habit and case.character.sheet.conscious:
        checkers.append(case.character)  # it costs nothing, and may be the only way to a die
    holders = [c for c in by_orders.ordered(rest, "kits") if c.sheet.kits]
    if habit and giver is None and holders and case.kit_open:
        with_kit = case.prospect(True, case.best_checker(True, checkers), habit)
        without = case.prospect(False, case.best_checker(False, checkers), habit)
        if with_kit.clearly_beats(without):
            giver = max(holders, key=lambda c: c.sheet.kits)
    checker = case.best_checker(giver is not None, checkers)
    steps.give_care(house, turn, character, giver, checker, mark=BY_ORDERS)


def _news(before: OpenRest, after: OpenRest) -> list[str]:
    """Return the summary's line on what the orders did."""
    deeds = defaultdict(list)
    for character in before.sleepers:
        was, now = (rest.members[character.id].progress for rest in (before, after))
        if (was.kit, was.check) != (now.kit, now.check):
            deeds["treated"].append(character.name)
        if was.spent != now.spent:
            deeds["spent Hit Dice for"].append(character.name)
        elif was.took_half_hp != now.took_half_hp and by_orders.habit(before, character):
            deeds["took half max HP for"].append(character.name)
    done = ", and ".join(f"{deed} {every(names)}" for deed, names in deeds.items())
    return [f"{BY_ORDERS}Standing orders {done}."] if done else []


def carry_out(house: HouseRules, turn: Turn5e) -> None:
    rest, givers = OpenRest(house, turn.campaign), {}
    if followers := by_orders.ordered(rest, "suggested"):
        spenders = [c for c in rest.sleepers if by_orders.habit(rest, c)]
        plan = planner.plan(rest, spenders, by_orders.checkers(rest, for_spender=True), followers)
        givers = {step.patient.id: step.giver for step in plan}
    for character in by_orders.most_hurt_first(rest):
        _treat(house, turn, character, givers.get(character.id))
    for character in rest.sleepers:
        if habit := by_orders.habit(rest, character):
            steps.heal_up(house, turn, character, habit, BY_ORDERS)
        elif treatment.half_hp(OpenRest(house, turn.campaign).patient(character)) is not None:
            steps.take_half(house, turn, character)  # it is free, so nobody would turn it down
    turn.news += _news(rest, OpenRest(house, turn.campaign))
