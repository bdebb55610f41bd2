"""Exact chances for the nights ahead, from the functions that play them."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from msgspec import Struct

from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import Dice
from bot.engine.state import Character, Condition
from bot.games.xceptional.advice import medics
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.settings import SURVIVAL_SCORE, favourite
from bot.games.xceptional.rules.sheet import Night, Sheet

Spread = dict[Sheet, Fraction]


class Medic(Struct, frozen=True):
    """A medic's sheet now, for Healing, and as it stood before sleep, for Guided Recovery."""

    now: Sheet
    slept: Sheet


def one_night(
    sheet: Sheet, progress: Night, medic: Medic | None, targets: tuple[int, int], tie: int
) -> Spread:
    """How the patient may stand at dawn, if the medic tries all that is left to try."""

    def play(dice: Dice) -> Sheet:
        now, so_far = sheet, progress
        if medic and night.can_have_last_attempt(now, so_far):
            now = healing.heal(medic.now, now, 0, tie, dice).sheet
        if medic and night.can_be_guided(now, so_far):
            so_far, _ = night.guided_recovery(night.guided_target(medic.slept, now), dice)
        result = night.recover(now, so_far, targets, dice)
        return night.dawn(result.sheet, result.night, tie)

    return outcomes(play)


def tonight(
    campaign: XceptionalCampaign, patient: Character[Sheet], medic: Character[Sheet] | None
) -> Spread:
    """Takes in whatever an open night has already rolled."""
    progress = medics.progress_of(campaign, patient)
    tending = Medic(medic.sheet, medics.slept(campaign, medic)) if medic else None
    targets = medics.targets_alone(campaign, patient)
    return one_night(patient.sheet, progress, tending, targets, favourite(patient))


def _weighted(spread: Spread, value: Callable[[Sheet], Fraction | bool]) -> Fraction:
    return sum((chance * value(sheet) for sheet, chance in spread.items()), Fraction(0))


def death(spread: Spread) -> Fraction:
    return _weighted(spread, lambda sheet: sheet.dead)


def hit_back(spread: Spread, before: Sheet) -> Fraction:
    return _weighted(spread, lambda sheet: sheet.hits < before.hits)


def death_within(campaign: XceptionalCampaign, patient: Character[Sheet], nights: int) -> Fraction:
    """If the GM finishes each night, beginning with any that is open."""
    dawns = forecast(campaign, patient, medics.best_medic(campaign, patient), nights)
    return dawns[-1].get(Condition.DEAD, Fraction(0))


def _later_nights(
    campaign: XceptionalCampaign, patient: Character[Sheet], medic: Character[Sheet] | None
) -> Callable[[Sheet], Spread]:
    survival_score = SURVIVAL_SCORE.value_in(campaign.settings)

    @cache
    def after(sheet: Sheet) -> Spread:
        tending = None
        if medic and medic.id != patient.id:
            tending = Medic(medic.sheet, medic.sheet)
        elif medic and sheet.conscious:
            tending = Medic(sheet, sheet)
        targets = night.survival_targets(sheet, survival_score)
        return one_night(sheet, Night(), tending, targets, favourite(patient))

    return after


def death_before_waking(campaign: XceptionalCampaign, patient: Character[Sheet]) -> Fraction:
    """Untended, over as many nights as it takes."""
    after = _later_nights(campaign, patient, None)

    def doom(sheet: Sheet) -> Fraction:
        if not sheet.unconscious:
            return Fraction(sheet.dead)
        # A night that changes nothing is simply played again.
        ends = {end: chance for end, chance in after(sheet).items() if end != sheet}
        return _weighted(ends, doom) / sum(ends.values())

    return _weighted(tonight(campaign, patient, None), doom)


def forecast(
    campaign: XceptionalCampaign,
    patient: Character[Sheet],
    medic: Character[Sheet] | None,
    nights: int = 7,
) -> list[dict[Condition, Fraction]]:
    """The patient's state at each dawn. The medic keeps the scores they have now."""
    after = _later_nights(campaign, patient, medic)
    spread, dawns = tonight(campaign, patient, medic), []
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
