"""The medics' rolls that Suggest shows, and that Accept, Treat everyone and Finish make."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.state import Character
from bot.games.xceptional.advice import medics, patients
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.night import MedicTest
from bot.games.xceptional.rules.settings import favourite
from bot.games.xceptional.rules.sheet import Sheet


class PlannedRoll(Struct, frozen=True):
    test: MedicTest
    medic: Character[Sheet]
    patient: Character[Sheet]


def _woken(patient: Character[Sheet]) -> Character[Sheet] | None:
    """Return an unconscious patient as one passed Healing would leave them, if that is awake."""
    after = healing.regain_hits(patient.sheet, 1, favourite(patient))
    return replace(patient, sheet=after) if after.conscious else None


def targets(campaign: XceptionalCampaign, roll: PlannedRoll) -> list[int]:
    """Return the roll's target, and then any other that it has if Healing first wakes them."""
    sheet, progress = roll.patient.sheet, medics.progress_of(campaign, roll.patient)
    sheets = [sheet]
    follows_healing = roll.test is MedicTest.GUIDED and night.can_have_last_attempt(sheet, progress)
    if follows_healing and (woken := _woken(roll.patient)):
        sheets.append(woken.sheet)
    found = [medics.target(campaign, roll.test, roll.medic, each) for each in sheets]
    return list(dict.fromkeys(found))


def rolls_left(
    campaign: XceptionalCampaign, medic: Character[Sheet] | None = None
) -> list[PlannedRoll]:
    """Return the tests still due to each patient, by this medic or else the best for each."""
    return [
        PlannedRoll(test, chosen, patient)
        for patient, progress in patients.sleepers(campaign)
        for test in night.due_tests(patient.sheet, progress)
        if (chosen := medic or medics.best_medic(campaign, test, patient))
    ]


def would_do_better(
    campaign: XceptionalCampaign, woken: Character[Sheet], roll: PlannedRoll
) -> bool:
    """Return whether someone newly woken would take this roll on, at a higher target."""
    if woken.id == roll.patient.id:
        if roll.test is MedicTest.HEALING:  # X8
            return False
        roll = replace(roll, patient=woken)
    if not medics.will_treat(woken, roll.patient):
        return False
    theirs, planned = targets(campaign, replace(roll, medic=woken)), targets(campaign, roll)
    return theirs[0] > planned[0] or theirs[-1] > planned[-1]


def waking_roll(campaign: XceptionalCampaign, rolls: Sequence[PlannedRoll]) -> PlannedRoll | None:
    """Return the Healing that could wake a better medic for another of these rolls, if any.

    Of several it is the best medic's, and those who treat nobody else come last.
    """
    wakers = [
        (roll, woken)
        for roll in rolls
        if roll.test is MedicTest.HEALING and (woken := _woken(roll.patient))
    ]

    def merit(waker: tuple[PlannedRoll, Character[Sheet]]) -> tuple[bool, list[int]]:
        roll, woken = waker
        skill = [medics.target(campaign, test, woken, roll.patient.sheet) for test in MedicTest]
        return medics.treats_others(woken), skill

    for roll, woken in sorted(wakers, key=merit, reverse=True):
        if any(would_do_better(campaign, woken, other) for other in rolls):
            return roll
    return None


def next_rolls(campaign: XceptionalCampaign, rolls: Sequence[PlannedRoll]) -> Sequence[PlannedRoll]:
    """Return the rolls to make now: all of them, unless one decides who should make the others."""
    first = waking_roll(campaign, rolls)
    return [first] if first else rolls


def best_plan(campaign: XceptionalCampaign) -> Sequence[PlannedRoll]:
    """Return the next rolls by the best medics, each of whom can tend any number."""
    return next_rolls(campaign, rolls_left(campaign))


def patients_of(rolls: Sequence[PlannedRoll]) -> list[Character[Sheet]]:
    """Return each patient of these rolls once, in order."""
    return list({roll.patient.id: roll.patient for roll in rolls}.values())
