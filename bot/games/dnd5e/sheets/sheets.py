"""Fifth edition's sheets, as the shared code reads, changes and shows them."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.engine.sheets import Gauge, Sheets
from bot.engine.state import AnyCampaign, AnyCharacter, Character, Condition
from bot.engine.text.cards import Button
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.rules import hit_dice, hit_points
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.sheet import FATAL_EXHAUSTION, MAX_DICE, Sheet
from bot.games.dnd5e.sheets import adjusting, form
from bot.games.dnd5e.text import sheet as text
from bot.games.dnd5e.text.times import span
from bot.games.dnd5e.variant import Variant


def _faults(sheet: Sheet, edition: Edition) -> Iterator[str]:
    sizes = [pool.size for pool in sheet.dice]
    if sheet.missing(edition) < 0:
        yield "someone has more HP than their maximum"
    if (
        sizes != sorted(set(sizes), reverse=True)
        or sheet.level > MAX_DICE
        or any(pool.left > pool.total for pool in sheet.dice)
    ):
        yield "someone's Hit Dice do not add up"
    if (
        sheet.conscious + sheet.stable + sheet.dead > 1
        or (sheet.successes + sheet.failures and not sheet.dying)
        or (not sheet.dead and (sheet.exhaustion == FATAL_EXHAUSTION or sheet.changed_max <= 0))
    ):
        yield "someone is in two states at once"


class Sheets5e(Sheets[Any]):
    form = form.FORM
    adjustable = adjusting.FIELDS

    def __init__(self, variant: Variant) -> None:
        self.variant = variant

    def read_form(self, answers: Sequence[str]) -> Sheet:
        return form.read_form(self.variant.sheet_type, answers)

    def form_values(self, sheet: Sheet) -> Sequence[str]:
        return form.form_values(sheet)

    def revise(self, campaign: AnyCampaign, old: Sheet, new: Sheet, by_gm: bool) -> Sheet:
        return form.revise(old, new, self.variant.edition(campaign), by_gm)

    def adjust(
        self, campaign: AnyCampaign, character: AnyCharacter, field: str, text: str, dice: Dice
    ) -> Sheet:
        return adjusting.adjust(character, field, text, self.variant.edition(campaign), dice)

    def gauges(self, campaign: AnyCampaign, sheet: Sheet) -> dict[str, Gauge]:
        return {
            "HP": Gauge(sheet.hp, sheet.full_hp(self.variant.edition(campaign))),
            "Temp": Gauge(sheet.temp),
            **{f"d{pool.size}": Gauge(pool.left, pool.total) for pool in sheet.dice},
        }

    def with_gauge(self, campaign: AnyCampaign, sheet: Sheet, label: str, value: int) -> Sheet:
        if label == "HP":
            return hit_points.set_hp(sheet, value, self.variant.edition(campaign))
        if label == "Temp":
            return replace(sheet, temp=value)
        pool = next(pool for pool in sheet.dice if label == f"d{pool.size}")
        return hit_dice.with_left(sheet, pool.size, value - pool.left)

    def faults(self, campaign: AnyCampaign) -> list[str]:
        edition = self.variant.edition(campaign)
        return [fault for c in campaign.characters.values() for fault in _faults(c.sheet, edition)]

    def condition(self, campaign: AnyCampaign, sheet: Sheet) -> Condition:
        return sheet.condition(self.variant.edition(campaign))

    def life(self, sheet: Sheet) -> int:
        return sheet.hp

    def values(self, campaign: AnyCampaign, sheet: Sheet) -> dict[str, str]:
        return text.values(sheet, self.variant.edition(campaign))

    def status(self, campaign: AnyCampaign, sheet: Sheet) -> str:
        return text.status(sheet, self.variant.edition(campaign))

    def change(self, campaign: AnyCampaign, before: Sheet, after: Sheet, resting: bool) -> str:
        return text.change(before, after, self.variant.edition(campaign), resting)

    def small_print(self, campaign: AnyCampaign, sheet: Sheet) -> dict[str, str]:
        found = text.small_print(sheet, self.variant.edition(campaign))
        rests = {"Last rest:": sheet.rest_ended, "Last long rest:": sheet.long_rest_ended}
        for label, ended in rests.items():
            if ended is not None:
                ago = campaign.clock - ended
                found[label] = f"ended {span(ago)} ago" if ago > 0 else "has just ended"
        return found

    def emergency(self, characters: Sequence[Character[Sheet]]) -> list[Button]:
        if not any(c.sheet.dying for c in characters):
            return []
        return [
            Button("Death save", DeathSave(), "danger"),
            Button("First aid", GiveFirstAid(), "primary"),
        ]
