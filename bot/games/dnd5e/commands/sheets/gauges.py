"""The values on a fifth-edition sheet that Update HP can set."""

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge
from bot.engine.text.formatting import titled
from bot.games.dnd5e.house_rules.mistakes import as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import dying, hit_dice, hit_points
from bot.games.dnd5e.rules.sheet import Sheet
from bot.play.characters.gauges import STABLE


def gauges(sheet: Sheet, house: HouseRules) -> dict[str, Gauge]:
    """Return them in the order that they are set in: what HP allows comes after HP."""
    has_failures = sheet.dying or house.keeps_failures
    return {
        "HP": Gauge(sheet.hp, sheet.full_hp(house)),
        "Temp": Gauge(sheet.temp),
        **{f"d{pool.size}": Gauge(pool.left, pool.total) for pool in sheet.dice},
        "Kits": Gauge(sheet.kits, listed=sheet.kits > 0),
        "Failures": Gauge(sheet.failures, house.saves_to_die, listed=has_failures, secret=True),
        "Successes": Gauge(sheet.successes, house.saves_to_live, listed=sheet.dying, secret=True),
        STABLE: Gauge(int(sheet.stable), 1, listed=sheet.stable),
        **{titled(name): Gauge(n) for name, n in sheet.counted(house).items()},
    }


def _with_saves(sheet: Sheet, label: str, value: int, house: HouseRules, dice: Dice) -> Sheet:
    if sheet.dead:
        if label == STABLE or value >= house.saves_to_live:
            raise Refusal("That many failures is death, so they cannot also be stable or dying.")
        return sheet
    if label == STABLE:
        if sheet.hp:
            raise Refusal("Only someone on 0 HP is stable or dying. Set HP to 0 too.")
        if value:
            return dying.stabilise(sheet, house, dice)
        return replace(sheet, wakes_in=0, knocked_out=False)
    if label == "Failures" and house.keeps_failures and value < house.saves_to_die:
        return replace(sheet, failures=value)
    if not (value or sheet.dying):
        return sheet
    if sheet.hp:
        raise Refusal("Only someone on 0 HP makes death saves. Set HP to 0 too.")
    if label == "Failures":
        return dying.fail_saves(replace(sheet, failures=0), value, house)
    if value >= house.saves_to_live:
        return dying.stabilise(sheet, house, dice)
    return replace(sheet, successes=value, wakes_in=0, knocked_out=False)


def with_gauge(sheet: Sheet, label: str, value: int, house: HouseRules, dice: Dice) -> Sheet:
    if as_key(label) in house.counters:
        return sheet.with_counters({as_key(label): value})
    if label == "HP":
        return hit_points.set_hp(sheet, value, house)
    if label == "Temp":
        return replace(sheet, temp=value)
    if label == "Kits":
        return replace(sheet, kits=value)
    if label in ("Failures", "Successes", STABLE):
        return _with_saves(sheet, label, value, house, dice)
    pool = next(pool for pool in sheet.dice if label == f"d{pool.size}")
    return hit_dice.with_left(sheet, pool.size, value - pool.left)
