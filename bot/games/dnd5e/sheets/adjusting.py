"""The GM's corrections. Each changes what it names, and no more."""

from msgspec.structs import replace

from bot.engine.dice.rolls import Dice
from bot.engine.refusal import Refusal
from bot.engine.state import HOUR, MAX_AMOUNT, Character
from bot.engine.text.formatting import capitalised
from bot.engine.text.parsing import read_change, read_choice, read_yes
from bot.games.dnd5e.rules import dying, hit_dice, hit_points
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.sheet import CON_RANGE, FATAL_EXHAUSTION, MEDICINE_RANGE, SIZES, Sheet
from bot.games.dnd5e.sheets.form import read_hit_dice, with_dice

FIELDS = {
    "hp": "current HP",
    "state": "dead, alive, stable or dying",
    "exhaustion": "exhaustion level",
    "temp": "temporary HP",
    "kits": "kit uses",
    **{f"d{size}": f"d{size} Hit Dice left" for size in sorted(SIZES)},
    "max_hp": "the lasting max HP",
    "aid": "what Aid adds to max HP",
    "drained": "what life drain takes off max HP",
    "hit_dice": "all Hit Dice, such as 5d10",
    "con": "Con modifier",
    "medicine": "Medicine bonus",
    "successes": "death-save successes",
    "failures": "death-save failures",
    "wakes_in": "hours until a stable character wakes",
    "relentless_used": "has used Relentless since a long rest, yes or no",
    "had_healer_feat": "has had the Healer feat since a rest, yes or no",
}
_NUMBERS = {
    "temp": (0, MAX_AMOUNT),
    "kits": (0, MAX_AMOUNT),
    "con": CON_RANGE,
    "medicine": MEDICINE_RANGE,
}
_MAXIMUMS = {"max_hp": 1, "aid": 0, "drained": 0}
_STATES = {state: state for state in ("dead", "alive", "stable", "dying")}


def _with_state(sheet: Sheet, state: str, edition: Edition, dice: Dice) -> Sheet:
    if state == "dead":
        return hit_points.die(sheet)
    if sheet.dead:
        sheet = hit_points.alive_again(sheet)
    if state == "stable":
        return dying.stabilise(sheet, dice)
    if state == "dying":
        return replace(sheet, hp=0, wakes_in=0, knocked_out=False)
    return hit_points.regain_hp(sheet, 0 if sheet.hp else 1, edition)


def _with_saves(
    character: Character[Sheet], field: str, text: str, edition: Edition, dice: Dice
) -> Sheet:
    sheet = character.sheet
    if not sheet.dying:
        raise Refusal(f"{character.name} is not dying. Adjust their state to dying first.")
    saves = read_change(field.title(), text, getattr(sheet, field), 0, 3)
    if saves < 3:
        return replace(sheet, **{field: saves})
    return _with_state(sheet, "dead" if field == "failures" else "stable", edition, dice)


def _with_maximum(sheet: Sheet, field: str, text: str, edition: Edition) -> Sheet:
    """Current HP is only capped."""
    value = read_change(
        capitalised(FIELDS[field]), text, getattr(sheet, field), _MAXIMUMS[field], MAX_AMOUNT
    )
    sheet = replace(sheet, **{field: value})
    ends_in = (sheet.aid_ends_in or hit_points.AID_LASTS) if sheet.aid else 0
    return hit_points.capped(replace(sheet, aid_ends_in=ends_in), edition)


def _with_dice_left(character: Character[Sheet], field: str, text: str) -> Sheet:
    for pool in character.sheet.dice:
        if field == f"d{pool.size}":
            left = read_change(f"The {field} dice left", text, pool.left, 0, pool.total)
            return hit_dice.with_left(character.sheet, pool.size, left - pool.left)
    raise Refusal(f"{character.name} has no {field} Hit Dice. Adjust hit_dice to give them some.")


def adjust(
    character: Character[Sheet], field: str, text: str, edition: Edition, dice: Dice
) -> Sheet:
    sheet, label = character.sheet, capitalised(FIELDS[field])
    if sheet.dead and field in ("hp", "temp", "exhaustion"):
        raise Refusal(f"{character.name} is dead. To revive them, adjust their state to alive.")
    if field in _NUMBERS:
        return replace(
            sheet, **{field: read_change(label, text, getattr(sheet, field), *_NUMBERS[field])}
        )
    if field in _MAXIMUMS:
        return _with_maximum(sheet, field, text, edition)
    match field:
        case "state":
            return _with_state(sheet, read_choice("a state", text, _STATES), edition, dice)
        case "hp":
            hp = read_change(label, text, sheet.hp, 0, sheet.full_hp(edition))
            return hit_points.set_hp(sheet, hp, edition)
        case "hit_dice":
            return with_dice(sheet, read_hit_dice(text))
        case "exhaustion":
            level = read_change(label, text, sheet.exhaustion, 0, FATAL_EXHAUSTION)
            return hit_points.with_exhaustion(sheet, level, edition)
        case "successes" | "failures":
            return _with_saves(character, field, text, edition, dice)
        case "relentless_used" | "had_healer_feat":
            return replace(sheet, **{field: read_yes(text)})
        case "wakes_in":
            if not sheet.stable:
                raise Refusal(
                    f"{character.name} is not stable. Adjust their state to stable first."
                )
            return replace(
                sheet, wakes_in=read_change(label, text, sheet.wakes_in // HOUR, 1, 4) * HOUR
            )
    return _with_dice_left(character, field, text)
