"""Exact chances for the nights ahead, from the functions that play them."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import Dice
from bot.engine.state import Condition
from bot.rulesets.xceptional import medics, night
from bot.rulesets.xceptional.sheet import SURVIVAL_SCORE, Hero, Night, Party, Sheet, favourite

Spread = dict[Sheet, Fraction]


def one_night(
    sheet: Sheet, progress: Night, guided: int | None, targets: tuple[int, int], tie: int
) -> Spread:
    """How the patient may stand at dawn, if a medic tries at the target `guided`."""

    def play(dice: Dice) -> Sheet:
        so_far = progress
        if guided is not None and night.can_be_guided(sheet, so_far):
            so_far, _ = night.guided_recovery(guided, dice)
        result = night.recover(sheet, so_far, targets, dice)
        return night.dawn(result.sheet, result.night, tie)

    return outcomes(play)


def tonight(party: Party, patient: Hero, medic: Hero | None) -> Spread:
    """Takes in whatever an open night has already rolled."""
    member = party.resting.get(patient.id)
    progress = member.progress if member else Night()
    guided = medics.target_for(party, medic, patient) if medic else None
    targets = medics.targets_alone(party, patient)
    return one_night(patient.sheet, progress, guided, targets, favourite(patient))


def _weighted(spread: Spread, value: Callable[[Sheet], Fraction | bool]) -> Fraction:
    return sum((chance * value(sheet) for sheet, chance in spread.items()), Fraction(0))


def death(spread: Spread) -> Fraction:
    return _weighted(spread, lambda sheet: sheet.dead)


def hit_back(spread: Spread, before: Sheet) -> Fraction:
    return _weighted(spread, lambda sheet: sheet.hits < before.hits)


def death_within(party: Party, patient: Hero, nights: int) -> Fraction:
    """If the GM finishes each night, beginning with any that is open."""
    dawns = forecast(party, patient, medics.medic_at_finish(party, patient), nights)
    return dawns[-1].get(Condition.DEAD, Fraction(0))


def _later_nights(party: Party, patient: Hero, medic: Hero | None) -> Callable[[Sheet], Spread]:
    survival_score = SURVIVAL_SCORE.value_in(party.settings)

    @cache
    def after(sheet: Sheet) -> Spread:
        guided = None
        if medic:
            guided = night.guided_target(sheet if medic.id == patient.id else medic.sheet, sheet)
        targets = night.survival_targets(sheet, survival_score)
        return one_night(sheet, Night(), guided, targets, favourite(patient))

    return after


def death_before_waking(party: Party, patient: Hero) -> Fraction:
    """Untended, over as many nights as it takes."""
    after = _later_nights(party, patient, None)

    def doom(sheet: Sheet) -> Fraction:
        if not sheet.unconscious:
            return Fraction(sheet.dead)
        # A night that changes nothing is simply played again.
        ends = {end: chance for end, chance in after(sheet).items() if end != sheet}
        return _weighted(ends, doom) / sum(ends.values())

    return _weighted(tonight(party, patient, None), doom)


def forecast(
    party: Party, patient: Hero, medic: Hero | None, nights: int = 7
) -> list[dict[Condition, Fraction]]:
    """The patient's state at each dawn. The medic keeps the scores they have now."""
    after = _later_nights(party, patient, medic)
    spread, dawns = tonight(party, patient, medic), []
    for _ in range(nights):
        states: dict[Condition, Fraction] = defaultdict(Fraction)
        following: Spread = defaultdict(Fraction)
        for sheet, chance in spread.items():
            states[sheet.condition] += chance
            for end, share in after(sheet).items():
                following[end] += chance * share
        dawns.append(states)
        spread = following
    return dawns
