"""`Sheets5e`: how the code that all games share reads, changes and shows a fifth-edition sheet."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.actions import Peek
from bot.engine.cards import Button
from bot.engine.dice.rolls import Dice
from bot.engine.formatting import titled
from bot.engine.sheets import Deed, Gauge
from bot.engine.state import Audience, Condition
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.commands import adjusting, sheet_form, traits
from bot.games.dnd5e.house_rules.layer import as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import hit_dice, hit_points
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.sheet import MAX_DICE, Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e
from bot.games.dnd5e.text import action_text
from bot.games.dnd5e.text.sheet_text import SheetText
from bot.play.characters.gauges import FELL, STABLE


def _impossible_states(sheet: Sheet, house: HouseRules) -> Iterator[str]:
    sizes = [pool.size for pool in sheet.dice]
    if sheet.status(house).missing < 0:
        yield "someone has more HP than their maximum"
    overfull = any(pool.left > pool.total for pool in sheet.dice)
    if overfull or sizes != sorted(set(sizes), reverse=True) or sheet.level > MAX_DICE:
        yield "someone's Hit Dice do not add up"
    should_be_dead = sheet.exhaustion >= house.exhaustion_kills or sheet.adjusted_max_hp <= 0
    if (
        (sheet.dead and (sheet.hp or sheet.wakes_in or sheet.failures))
        or (should_be_dead and not sheet.dead)
        or (sheet.hp and sheet.wakes_in and not sheet.knocked_out)
        or (sheet.successes and not sheet.dying)
        or sheet.failures >= house.saves_to_die
    ):
        yield "someone is in two states at once"


class Sheets5e(SheetText):
    """Fifth edition's sheets in one campaign. `Sheets`, the base class, documents each method."""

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
        """Return the values of Update HP in the order to set them, since death saves need HP."""
        house, dying = self.house, sheet.dying
        has_failures = dying or house.keeps_failures
        return {
            "HP": Gauge(sheet.hp, sheet.status(house).max_hp),
            "Temp": Gauge(sheet.temp),
            **{f"d{pool.size}": Gauge(pool.left, pool.total) for pool in sheet.dice},
            "Kits": Gauge(sheet.kits, listed=sheet.kits > 0, now_only=True),
            "Failures": Gauge(sheet.failures, house.saves_to_die, listed=has_failures, secret=True),
            "Successes": Gauge(sheet.successes, house.saves_to_live, listed=dying, secret=True),
            STABLE: Gauge(int(sheet.stable), 1, listed=sheet.stable),
            **({FELL: Gauge(0, listed=False)} if house.has_fall_rules else {}),
            **{
                titled(name): Gauge(n, pooled=name in house.supplies, now_only=True)
                for name, n in sheet.counter_values(house).items()
            },
        }

    def with_gauge(self, sheet: Sheet, label: str, value: int, dice: Dice) -> Sheet:
        if as_key(label) in self.house.counters:
            return sheet.with_counters({as_key(label): value})
        if label == "HP":
            return hit_points.correct_hp(sheet, value, self.house)
        if label in ("Temp", "Kits"):
            return replace(sheet, **{label.lower(): value})
        if label in ("Failures", "Successes", STABLE):
            return adjusting.with_dying_gauge(sheet, label, value, self.house, dice)
        pool = next(pool for pool in sheet.dice if label == f"d{pool.size}")
        return hit_dice.adjust_dice_left(sheet, pool.size, value - pool.left)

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

    def secret_audience(self) -> Audience | None:
        audiences: dict[str, Audience] = {"secret": "owner", "blind": "gm"}
        return audiences.get(self.house.death_saves)

    def at_worst(self, sheet: Sheet) -> Sheet:
        hidden = self.hides_failures(sheet)
        return replace(sheet, failures=self.house.saves_to_die - 1) if hidden else sheet

    def emergency_buttons(self, characters: Sequence[Character5e]) -> list[Button]:
        down = [c for c in characters if c.sheet.down]
        custom = action_text.buttons_for_downed(down, self.campaign, self.house)
        if not any(c.sheet.dying for c in characters):
            return custom
        peek = [Button("Peek", Peek())] if self.secret_audience() else []
        save = Button("Death save", DeathSave(), "danger")
        return [save, Button("First aid", GiveFirstAid(), "primary"), *peek, *custom]
