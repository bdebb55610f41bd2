"""Days of ordinary nights, for /time skip."""

from typing import Generic

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.engine.state import DAY
from bot.games.dnd5e.rules.hit_dice import Spent
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Progress, RestRules
from bot.games.dnd5e.rules.sheet import AnySheet, Sheet
from bot.games.dnd5e.rules.time import DAWN, hours_pass


class Schedule(Struct, frozen=True):
    """`nights` long rests between `start` and `end`, each from fresh `progress`."""

    rest: RestRules
    progress: Progress
    start: int
    end: int
    nights: int


class Downtime(Struct, Generic[AnySheet], frozen=True):
    sheet: AnySheet
    spent: dict[int, list[Spent]]  # by night, from 1


def _recovered(sheet: Sheet, rest: RestRules) -> bool:
    all_dice = all(pool.left == pool.total for pool in sheet.dice)
    return all_dice and not sheet.exhaustion and not sheet.missing(rest.edition)


def _last_waking(sheet: Sheet, schedule: Schedule) -> int:
    """The last morning, or as much later as a whole number of days since the rest before."""
    start, end = schedule.start, schedule.end
    morning = end - (end - DAWN) % DAY
    before = start - DAY if sheet.long_rest_ended is None else sheet.long_rest_ended
    return min(end, max(morning, before + end - start))


def downtime(sheet: AnySheet, schedule: Schedule, dice: Dice) -> Downtime[AnySheet]:
    """Untreated. The hurt spend Hit Dice on every night but the last."""
    rest, minutes, spent = schedule.rest, schedule.end - schedule.start, {}
    if not schedule.nights:
        return Downtime(hours_pass(sheet, minutes, rest.edition).sheet, {})
    woke_last = _last_waking(sheet, schedule)
    sheet = hours_pass(replace(sheet, drained=0), minutes, rest.edition).sheet
    night_length = minutes // schedule.nights
    for night in range(1, schedule.nights + 1):
        evening = schedule.start + (night - 1) * night_length
        sheet = rest.sleep(sheet, evening, night_length, True).sheet
        patient, tonight = Patient(sheet, schedule.progress, rest), []
        while night < schedule.nights and patient.offer.ways and not patient.nearly_full:
            patient, die = patient.spend(patient.sheet.dice_left[0], patient.offer.ways[0], dice)
            tonight.append(die)
        sheet = rest.dice_back(patient.sheet, patient.progress).sheet
        if tonight:
            spent[night] = tonight
        if _recovered(sheet, rest):
            break
    return Downtime(replace(sheet, rest_ended=woke_last, long_rest_ended=woke_last), spent)
