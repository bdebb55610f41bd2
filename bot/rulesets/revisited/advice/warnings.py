"""A word before something scarce is wasted."""

from collections.abc import Sequence
from fractions import Fraction

from bot.dnd5e.advice.prospects import SOME_OF_A_DIE, Prospect
from bot.dnd5e.rules import d20
from bot.dnd5e.rules.d20 import USUAL, Situation
from bot.dnd5e.text import rolls
from bot.engine.dice.probability import CLEARLY_BETTER
from bot.engine.state import Character
from bot.engine.text.formatting import every, percent
from bot.rulesets.revisited.advice import odds
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.rules import treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.settings import house_rules
from bot.rulesets.revisited.variant import RevisitedCampaign


def gain(better: Prospect, worse: Prospect) -> str:
    return in_words(better.hp - worse.hp, worse.dice - better.dice)


def in_words(hp: Fraction, dice: Fraction) -> str:
    """HP added and Hit Dice saved, whichever there is to speak of."""
    parts = [rolls.average(hp)] if hp >= 0.5 or dice < SOME_OF_A_DIE else []
    if dice >= 0.05:
        parts.append(f"{rolls.dice_used(dice)} saved")
    return every(parts)


def better_checker(
    case: Case, healer: Character[Sheet], kit: bool = False, situation: Situation = USUAL
) -> Character[Sheet] | None:
    """Someone with a clearly better chance at the patient's one check, if that check matters."""
    best = case.best_checker(kit)
    if best is None or best.id == healer.id:
        return None
    if case.chance(best, kit) - case.chance(healer, kit, situation) < CLEARLY_BETTER:
        return None
    passed, failed = (
        odds.from_here(treatment.treat(case.patient, kit, ok, False)) for ok in (True, False)
    )
    return best if passed.beats(failed) or treatment.can_be_woken(case.patient) else None


def own_check_tip(campaign: RevisitedCampaign, waiting: Sequence[Character[Sheet]]) -> list[str]:
    """For the party's medic, if Treat everyone would waste their own check on disadvantage."""
    house = house_rules(campaign.settings)
    medic = max(
        odds.able(campaign),
        key=lambda c: d20.chance(d20.medicine_check(c.sheet, house.edition, house.dc)),
        default=None,
    )
    if medic is None or medic not in waiting:
        return []
    case = Case(campaign, medic)
    best = case.best_checker()
    if best is None or case.chance(best) - case.chance(medic) < CLEARLY_BETTER:
        return []
    return [
        f"💡 Let {best.name} check {medic.name} first: {percent(case.chance(best))}, "
        f"against {percent(case.chance(medic))} for a check on oneself."
    ]


def free_check(case: Case) -> list[str]:
    """For someone about to spend a die, if a check first would clearly help."""
    # In a short rest, a check after the kit betters one die only, which is not worth a stop.
    best = case.best_checker() if case.patient.rest.is_long else None
    if best is None:
        return []
    checked, unchecked = case.prospect(False, best), case.prospect(False, None)
    if not checked.clearly_beats(unchecked):
        return []
    return [
        f"A check by {best.name} is free, and worth {gain(checked, unchecked)} on average.",
        "Once a die is spent, it is too late for one.",
    ]
