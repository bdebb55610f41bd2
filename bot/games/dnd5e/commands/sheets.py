"""Fifth edition's sheets, as the shared code reads, changes and shows them."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.actions import Peek
from bot.engine.cards import Button
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import capitalised
from bot.engine.sheets import Gauge, Sheets
from bot.engine.state import Audience, Condition
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.commands import adjusting, sheet_form, traits
from bot.games.dnd5e.house_rules.value import HouseRules, Preset
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_DICE, Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, rules_of
from bot.games.dnd5e.text import sheet_text


def _faults(sheet: Sheet, house: HouseRules) -> Iterator[str]:
    sizes = [pool.size for pool in sheet.dice]
    if sheet.missing(house) < 0:
        yield "someone has more HP than their maximum"
    if (
        sizes != sorted(set(sizes), reverse=True)
        or sheet.level > MAX_DICE
        or any(pool.left > pool.total for pool in sheet.dice)
    ):
        yield "someone's Hit Dice do not add up"
    if (
        (sheet.dead and (sheet.hp or sheet.wakes_in))
        or (sheet.hp and sheet.wakes_in and not sheet.knocked_out)
        or (sheet.successes and not sheet.dying)
        or (sheet.failures and sheet.dead)
        or sheet.failures >= house.saves_to_die
        or (
            not sheet.dead
            and (sheet.exhaustion >= house.exhaustion_kills or sheet.changed_max <= 0)
        )
    ):
        yield "someone is in two states at once"


class Sheets5e(Sheets[Sheet]):
    form = sheet_form.FORM
    adjustable = adjusting.FIELDS

    def __init__(self, preset: Preset) -> None:
        self._preset = preset

    def _house(self, campaign: Campaign5e) -> HouseRules:
        return rules_of(self._preset, campaign)

    def read_form(self, answers: Sequence[str]) -> Sheet:
        return sheet_form.read_form(answers)

    def form_values(self, sheet: Sheet) -> Sequence[str]:
        return sheet_form.form_values(sheet)

    def revise(self, campaign: Campaign5e, old: Sheet, new: Sheet, by_gm: bool) -> Sheet:
        return sheet_form.revise(old, new, self._house(campaign), by_gm)

    def doubts(self, sheet: Sheet, old: Sheet | None) -> list[str]:
        return sheet_form.doubts_about(sheet, old)

    def welcome(self, character: Character5e) -> tuple[list[str], list[Button]]:
        return traits.welcome(character)

    def adjustable_in(self, campaign: Campaign5e) -> Mapping[str, str]:
        counters = dict.fromkeys(self._house(campaign).counters, "a counter")
        return counters | adjusting.FIELDS

    def adjust(
        self, campaign: Campaign5e, character: Character5e, field: str, text: str, dice: Dice
    ) -> Sheet:
        return adjusting.adjust(
            character, field, text, Scene(self._house(campaign), dice, campaign.clock)
        )

    def gauges(self, campaign: Campaign5e, sheet: Sheet) -> dict[str, Gauge]:
        return adjusting.gauges(sheet, self._house(campaign))

    def with_gauge(
        self, campaign: Campaign5e, sheet: Sheet, label: str, value: int, dice: Dice
    ) -> Sheet:
        return adjusting.with_gauge(sheet, label, value, self._house(campaign), dice)

    def faults(self, campaign: Campaign5e) -> list[str]:

        return [
            fault
            for c in campaign.characters.values()
            for fault in _faults(c.sheet, self._house(campaign))
        ]

    def condition(self, campaign: Campaign5e, sheet: Sheet) -> Condition:
        return sheet.condition(self._house(campaign))

    def life(self, sheet: Sheet) -> int:
        return sheet.hp

    def values(self, campaign: Campaign5e, sheet: Sheet) -> dict[str, str]:
        return sheet_text.values(sheet, self._house(campaign))

    def status(self, campaign: Campaign5e, sheet: Sheet) -> str:
        return sheet_text.status(sheet, self._house(campaign))

    def change(self, campaign: Campaign5e, before: Sheet, after: Sheet, resting: bool) -> str:
        return sheet_text.change(before, after, self._house(campaign), resting)

    def bar(self, campaign: Campaign5e, sheet: Sheet) -> str:
        return sheet_text.hp_bar(sheet, self._house(campaign))

    def small_print(self, campaign: Campaign5e, sheet: Sheet) -> dict[str, str]:
        return sheet_text.small_print(sheet, self._house(campaign)) | sheet_text.rests(
            sheet, campaign.clock, self._house(campaign)
        )

    def particulars(self, campaign: Campaign5e, sheet: Sheet) -> dict[str, str]:
        return sheet_text.particulars(sheet, self._house(campaign))

    def whole(self, campaign: Campaign5e, sheet: Sheet) -> dict[str, str]:
        """Return every value, with each change to the maximum apart so that it compares alone."""
        found = super().whole(campaign, sheet)
        found.pop(sheet_text.USUAL_MAX, None)
        causes = sheet_text.changes_to_max(sheet, self._house(campaign))
        return found | {capitalised(cause): how for cause, how in causes.items()}

    def audience(self, campaign: Campaign5e) -> Audience | None:
        audiences: dict[str, Audience] = {"secret": "owner", "blind": "gm"}
        return audiences.get(self._house(campaign).death_saves)

    def at_worst(self, campaign: Campaign5e, sheet: Sheet) -> Sheet:
        house = self._house(campaign)
        hidden = "Failures" in sheet_text.secrets(sheet, house)
        return replace(sheet, failures=house.saves_to_die - 1) if hidden else sheet

    def secrets(self, campaign: Campaign5e, sheet: Sheet) -> dict[str, str]:
        return sheet_text.secrets(sheet, self._house(campaign))

    def emergency(self, campaign: Campaign5e, characters: Sequence[Character5e]) -> list[Button]:
        if not any(c.sheet.dying for c in characters):
            return []
        buttons = [
            Button("Death save", DeathSave(), "danger"),
            Button("First aid", GiveFirstAid(), "primary"),
        ]
        return [*buttons, Button("Peek", Peek())] if self.audience(campaign) else buttons
