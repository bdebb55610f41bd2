"""Standing orders, which Finish carries out. With none, nothing of a character's is spent."""

from bot.engine.state import Character
from bot.games.dnd5e.advice.habits import THRIFTY, UNTIL_FULL, Habit
from bot.games.dnd5e.rests.spending import BY_ORDERS
from bot.rulesets.revisited.advice import odds, planner
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.commands import steps
from bot.rulesets.revisited.rules import long_rest
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.settings import SPEND, TREAT
from bot.rulesets.revisited.variant import VARIANT, RevisitedCampaign, RevisitedTurn

_HABITS = {"spend": UNTIL_FULL, "suggested": THRIFTY}


def _ordered(campaign: RevisitedCampaign, *orders: str) -> list[Character[Sheet]]:
    """Done sets a character's orders aside."""
    able = [c for c in odds.able(campaign) if not campaign.resting[c.id].done]
    return [c for c in able if TREAT.value_in(c.orders) in orders]


def _checkers(campaign: RevisitedCampaign) -> list[Character[Sheet]]:
    return _ordered(campaign, "checks", "kits", "suggested")


def can_reach(campaign: RevisitedCampaign, character: Character[Sheet]) -> bool:
    """Whether orders could get them a Hit Die. The stable cannot check themselves."""
    has_offer = bool(VARIANT.patient(campaign, character).offer.ways)
    return has_offer or character.sheet.conscious or bool(_checkers(campaign))


def _treat(
    turn: RevisitedTurn,
    character: Character[Sheet],
    habit: Habit | None,
    giver: Character[Sheet] | None,
) -> None:
    case, checkers = Case(turn.campaign, character), _checkers(turn.campaign)
    if habit and case.character.sheet.conscious:
        checkers.append(case.character)  # it costs nothing, and may be the only way to a die
    holders = [c for c in _ordered(turn.campaign, "kits") if c.sheet.kits]
    if habit and giver is None and holders and case.kit_open:
        with_kit = case.prospect(True, case.best_checker(True, checkers), habit)
        without = case.prospect(False, case.best_checker(False, checkers), habit)
        if with_kit.clearly_beats(without):
            giver = max(holders, key=lambda c: c.sheet.kits)
    checker = case.best_checker(giver is not None, checkers)
    steps.give_care(turn, character, giver, checker, mark=BY_ORDERS)


def carry_out(turn: RevisitedTurn) -> None:
    campaign, givers = turn.campaign, {}
    spenders = [c for c, _ in VARIANT.unfinished(campaign) if SPEND.value_in(c.orders) in _HABITS]
    habits = {c.id: _HABITS[SPEND.value_in(c.orders)] for c in spenders}
    if followers := _ordered(campaign, "suggested"):
        plan = planner.plan(campaign, spenders, _checkers(campaign), followers)
        givers = {step.patient.id: step.giver for step in plan}
    waiting = odds.untreated(campaign)
    for character in sorted(waiting, key=lambda c: -VARIANT.patient(campaign, c).missing):
        _treat(turn, character, habits.get(character.id), givers.get(character.id))
    for character in [c for c in turn.members() if not c.away]:
        if character.id in habits:
            steps.heal_up(turn, character, habits[character.id], BY_ORDERS)
        elif long_rest.half_hp(VARIANT.patient(turn.campaign, character)) is not None:
            steps.take_half(turn, character)  # it is free, so nobody would turn it down
