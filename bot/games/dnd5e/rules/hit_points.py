"""Gaining HP, and what caps them."""

from msgspec.structs import replace

from bot.engine.state import HOUR
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.sheet import FATAL_EXHAUSTION, AnySheet

AID_LASTS = 8 * HOUR


def die(sheet: AnySheet) -> AnySheet:
    return replace(
        sheet, dead=True, hp=0, temp=0, successes=0, failures=0, wakes_in=0, knocked_out=False
    )


def regain_hp(sheet: AnySheet, amount: int, edition: Edition) -> AnySheet:
    """B3: any HP wakes the dying and clears their saves."""
    if amount == 0 or sheet.dead:
        return sheet
    hp = min(sheet.full_hp(edition), sheet.hp + amount)
    return replace(sheet, hp=hp, successes=0, failures=0, wakes_in=0, knocked_out=False)


def set_hp(sheet: AnySheet, hp: int, edition: Edition) -> AnySheet:
    """0 leaves the conscious dying, and changes nothing for anyone else."""
    return regain_hp(replace(sheet, hp=0), hp, edition)


def gain_temp_hp(sheet: AnySheet, amount: int) -> AnySheet:
    """B1: temporary HP do not add up."""
    return replace(sheet, temp=max(sheet.temp, amount))


def capped(sheet: AnySheet, edition: Edition) -> AnySheet:
    """After max HP has fallen. B8: a maximum of 0 is death."""
    if sheet.changed_max <= 0:
        return die(sheet)
    return replace(sheet, hp=min(sheet.hp, sheet.full_hp(edition)))


def with_exhaustion(sheet: AnySheet, level: int, edition: Edition) -> AnySheet:
    """B6: level 6 is death, and max HP may be halved on the way."""
    if level >= FATAL_EXHAUSTION:
        return die(replace(sheet, exhaustion=FATAL_EXHAUSTION))
    return capped(replace(sheet, exhaustion=max(0, level)), edition)


def aid(sheet: AnySheet, amount: int, edition: Edition) -> AnySheet:
    """B7. A second gives only what it has over the first, and starts the hours again."""
    raised = replace(sheet, aid=max(sheet.aid, amount), aid_ends_in=AID_LASTS)
    return regain_hp(raised, raised.aid - sheet.aid, edition)


def revive(sheet: AnySheet, hp: int, edition: Edition) -> AnySheet:
    """B10: alive with that many HP, and perhaps a level of exhaustion lighter."""
    lifts = edition.revival_lifts_a_level or sheet.exhaustion == FATAL_EXHAUSTION
    exhaustion = max(0, sheet.exhaustion - 1) if lifts else sheet.exhaustion
    return regain_hp(alive_again(replace(sheet, exhaustion=exhaustion)), hp, edition)


def alive_again(sheet: AnySheet) -> AnySheet:
    """At 0 HP, and with nothing left that would kill them again at once."""
    return replace(
        sheet.restarted(),
        dead=False,
        exhaustion=min(sheet.exhaustion, FATAL_EXHAUSTION - 1),
        drained=min(sheet.drained, sheet.max_hp - 1),
    )
