"""`Sheets5e`: how the code that all games share reads, changes and shows a fifth-edition sheet."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.actions import Peek
from bot.engine.cards import Button
from bot.engine.dice.rolls import Dice
from bot.engine.sheets import Deed, Gauge, Sheets
from bot.engine.state import Audience, Condition
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.commands import adjusting, sheet_form, traits
from bot.games.dnd5e.house_rules.layer import as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_DICE, Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e
from bot.games.dnd5e.text import action_text, sheet_text


def _impossible_states(sheet: Sheet, house: HouseRules) -> Iterator[str]:
    sizes = [pool.size for pool in sheet.dice]
    if sheet.status(house).missing < 0:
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
            and (sheet.exhaustion >= house.exhaustion_kills or sheet.adjusted_max_hp <= 0)
        )
    ):
        yield "someone is in two states at once"


class Sheets5e(Sheets[Sheet]):
    form = sheet_form.FORM
    read_form = staticmethod(sheet_form.read_form)
    form_values = staticmethod(sheet_form.form_values)
    suspect_values = staticmethod(sheet_form.suspect_values)
    welcome = staticmethod(traits.welcome)

    def __init__(self, house: HouseRules, campaign: Campaign5e) -> None:
        self.house, self.campaign = house, campaign

    def revise(self, old: Sheet, new: Sheet, by_gm: bool) -> Sheet:
        return sheet_form.revise(old, new, self.house, by_gm)

    def adjustable(self) -> Mapping[str, str]:
        counters = dict.fromkeys(self.house.counters, "a counter")
        skills = {as_key(skill): f"{skill} bonus" for skill in self.house.skills}
        need_fields = adjusting.daily_need_fields(self.house)
        needs = dict.fromkeys(need_fields, "what they need at each dawn")
        return skills | counters | needs | adjusting.FIELDS

    def adjust(self, character: Character5e, field: str, text: str, dice: Dice) -> Sheet:
        scene = Scene(self.house, dice, self.campaign.clock)
        return adjusting.adjust(character, field, text, scene)

    def gauges(self, sheet: Sheet) -> dict[str, Gauge]:
        return adjusting.gauges(sheet, self.house)

    def with_gauge(self, sheet: Sheet, label: str, value: int, dice: Dice) -> Sheet:
        return adjusting.with_gauge(sheet, label, value, self.house, dice)

    def faults(self) -> list[str]:
        characters = self.campaign.characters.values()
        return [fault for c in characters for fault in _impossible_states(c.sheet, self.house)]

    def condition(self, sheet: Sheet) -> Condition:
        return sheet.status(self.house).condition

    def can(self, sheet: Sheet, deed: Deed) -> bool:
        status = sheet.status(self.house)
        return status.can_act if deed == "act" else status.can_give_aid

    def hit_points(self, sheet: Sheet) -> int:
        return sheet.hp

    def values(self, sheet: Sheet) -> dict[str, str]:
        return sheet_text.values(sheet, self.house)

    def summary(self, sheet: Sheet) -> str:
        return sheet_text.summary(sheet, self.house)

    def describe_change(self, before: Sheet, after: Sheet, resting: bool) -> str:
        return sheet_text.describe_change(before, after, self.house, resting)

    def tallies(self, sheet: Sheet) -> str:
        return sheet_text.tallies(sheet, self.house)

    def bar(self, sheet: Sheet) -> str:
        return sheet_text.hp_bar(sheet, self.house)

    def details(self, sheet: Sheet) -> dict[str, str]:
        rests = sheet_text.rest_details(sheet, self.campaign.clock, self.house)
        return sheet_text.details(sheet, self.house) | rests

    def fixed_details(self, sheet: Sheet) -> dict[str, str]:
        return sheet_text.fixed_details(sheet, self.house)

    def all_values(self, sheet: Sheet) -> dict[str, str]:
        found = super().all_values(sheet)
        for label in (sheet_text.USUAL_MAX, sheet_text.WITHOUT):
            found.pop(label, None)
        return found | sheet_text.itemised_max_hp_and_hunger(sheet, self.house)

    def secret_audience(self) -> Audience | None:
        audiences: dict[str, Audience] = {"secret": "owner", "blind": "gm"}
        return audiences.get(self.house.death_saves)

    def at_worst(self, sheet: Sheet) -> Sheet:
        hidden = sheet_text.hides_failures(sheet, self.house)
        return replace(sheet, failures=self.house.saves_to_die - 1) if hidden else sheet

    def secrets(self, sheet: Sheet) -> dict[str, str]:
        return sheet_text.secrets(sheet, self.house)

    def emergency_buttons(self, characters: Sequence[Character5e]) -> list[Button]:
        down = [c for c in characters if c.sheet.down]
        custom = action_text.buttons_for_downed(down, self.campaign, self.house)
        if not any(c.sheet.dying for c in characters):
            return custom
        buttons = [
            Button("Death save", DeathSave(), "danger"),
            Button("First aid", GiveFirstAid(), "primary"),
        ]
        return (
            [*buttons, Button("Peek", Peek()), *custom]
            if self.secret_audience()
            else buttons + custom
        )
