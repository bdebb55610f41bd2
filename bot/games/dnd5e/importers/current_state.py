"""How a file says that a character stands today, put on a fresh sheet."""

from msgspec.structs import replace

from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.importers.reading import Wear
from bot.games.dnd5e.rules import dying, hit_points
from bot.games.dnd5e.rules.sheet import Sheet

_FATAL_EXHAUSTION, _FATAL_FAILURES = 6, 3  # in the rules that a file was written under


def _spared(count: int, fatal_there: int, fatal_here: int) -> int:
    """Return the count, short of death if they live there: as in a move, stricter rules spare."""
    return min(count, fatal_here - 1) if count < fatal_there else count


def file_hp(max_hp: int, wear: Wear) -> int:
    return max(0, max_hp + wear.raised - wear.lowered - wear.damage if wear.hp is None else wear.hp)


def worn(sheet: Sheet, wear: Wear, house: HouseRules) -> Sheet:
    """Return the sheet as the file has it. The stable stay dying until their hours are rolled."""
    aid = min(MAX_AMOUNT, max(0, wear.raised))
    sheet = replace(
        sheet,
        hp=file_hp(sheet.max_hp, wear),
        temp=min(MAX_AMOUNT, max(0, wear.temp)),
        dice=tuple(
            replace(p, left=max(0, p.total - wear.spent.get(p.size, 0))) for p in sheet.dice
        ),
        aid=aid,
        aid_ends_in=hit_points.AID_LASTS if aid else 0,
        drained=min(sheet.max_hp - 1, max(0, wear.lowered)),
    )
    exhaustion = _spared(wear.exhaustion, _FATAL_EXHAUSTION, house.exhaustion_kills)
    sheet = hit_points.with_exhaustion(sheet, exhaustion, house)
    if not sheet.dying:  # above 0 HP, any death saves are left over from an earlier fall
        return sheet
    return dying.fail_saves(
        replace(sheet, successes=min(house.saves_to_live - 1, max(0, wear.successes))),
        _spared(max(0, wear.failures), _FATAL_FAILURES, house.saves_to_die),
        house,
    )


def is_stable(sheet: Sheet, wear: Wear) -> bool:
    return sheet.dying and (wear.stable or wear.successes >= 3)
