"""The chances of someone at 0 HP."""

from collections import defaultdict
from fractions import Fraction
from functools import cache

from bot.engine.dice.rolls import FairDice
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import d20, dying
from bot.games.dnd5e.rules.d20 import D20, USUAL, Situation
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import Sheet

# The hours until waking make no difference to anything here.
_ANY_DICE = FairDice(min)


def _after_save(sheet: Sheet, scene: Scene, situation: Situation = USUAL) -> dict[Sheet, Fraction]:
    ends: dict[Sheet, Fraction] = defaultdict(Fraction)
    for (counted, passed), chance in d20.results(d20.death_save(sheet, scene, situation)).items():
        ends[dying.settle_save(sheet, counted, passed, scene.house, _ANY_DICE).sheet] += chance
    return ends


def death_by_this_save(sheet: Sheet, scene: Scene, situation: Situation) -> Fraction:
    if dying.needs_no_save(sheet, scene.house):
        return Fraction(0)
    return sum(
        (chance for end, chance in _after_save(sheet, scene, situation).items() if end.dead),
        Fraction(0),
    )


def death_alone(sheet: Sheet, scene: Scene) -> Fraction:
    """Return the chance of death, over as many death saves as it takes."""

    @cache
    def doom(now: Sheet) -> Fraction:
        if not now.dying or dying.needs_no_save(now, scene.house):
            return Fraction(now.dead)
        ends = _after_save(now, scene)
        return sum((chance * doom(end) for end, chance in ends.items()), Fraction(0))

    return doom(sheet)


def after_first_aid(
    house: HouseRules, patient: Sheet, healer: Sheet, kit: bool, check: D20 | None
) -> tuple[Fraction, Fraction]:
    """Return the chances of waking at once, and of still dying."""
    passes = d20.chance(check) if check else Fraction(0)
    wakes = still_dying = Fraction(0)
    for passed, chance in ((True, passes), (False, 1 - passes)):
        after = dying.first_aid(patient, healer, kit, passed, house, _ANY_DICE).sheet
        wakes += chance * after.conscious
        still_dying += chance * after.dying
    return wakes, still_dying
