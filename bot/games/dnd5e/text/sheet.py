"""How a sheet is written."""

from collections.abc import Sequence

from bot.engine.text.formatting import bar, signed
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import limits
from bot.games.dnd5e.rules.sheet import Boost, Sheet
from bot.games.dnd5e.text import traits
from bot.games.dnd5e.text.times import span

_SPEED_HALVED, _NO_SPEED = 2, 5  # levels of exhaustion, in 2014


def _shown_max(sheet: Sheet, house: HouseRules) -> int:
    drained_away = sheet.drained and sheet.changed_max <= 0
    return 0 if drained_away else sheet.full_hp(house)


def values(sheet: Sheet, house: HouseRules) -> dict[str, str]:
    return {
        "HP": f"{sheet.hp}/{_shown_max(sheet, house)}",
        "Temp": str(sheet.temp),
        **{f"d{pool.size}": f"{pool.left}/{pool.total}" for pool in sheet.dice},
        "Kits": str(sheet.kits),
        "Exhaustion": str(sheet.exhaustion),
    }


def saves(sheet: Sheet) -> str:
    return f"Successes {sheet.successes}/3 · Failures {sheet.failures}/3"


def status(sheet: Sheet, house: HouseRules) -> str:
    parts = [f"{label} {value}" for label, value in values(sheet, house).items() if value != "0"]
    if sheet.dying:
        parts.append(saves(sheet))
    elif sheet.wakes_in:
        parts.append(f"Wakes in {span(sheet.wakes_in)}")
    return f"{bar(sheet.hp, sheet.full_hp(house))} {' · '.join(parts)}"


def _count(label: str, before: int, after: int) -> str:
    return f"{label} {after}" if before == after else f"{label} {before} → {after}"


def change(before: Sheet, after: Sheet, house: HouseRules, resting: bool) -> str:
    """Return HP, and whatever else has changed or matters now."""
    was = "" if before.hp == after.hp else f"{before.hp} → "
    full = _shown_max(after, house)
    parts = [f"{bar(after.hp, full or 1)} {was}{after.hp}/{full}"]
    if before.temp or after.temp:
        parts.append(_count("Temp", before.temp, after.temp))
    if resting or before.dice != after.dice:
        parts += [f"d{pool.size} {pool.left}/{pool.total}" for pool in after.dice]
    if before.kits != after.kits or (resting and after.kits):
        parts.append(_count("Kits", before.kits, after.kits))
    if before.exhaustion or after.exhaustion:
        parts.append(_count("Exhaustion", before.exhaustion, after.exhaustion))
    return " · ".join(parts)


def exhaustion_effects(sheet: Sheet, house: HouseRules) -> str:
    """B6: return all that their level of exhaustion does, also to what Respite does not roll."""
    level, edition = sheet.exhaustion, house.edition
    if edition.penalty_a_level:
        return f"−{edition.penalty_a_level * level} on d20 rolls, and −{5 * level} feet of speed"
    effects = ["disadvantage on checks"]
    if level >= edition.saves_at_disadvantage:
        effects = ["disadvantage on checks, attacks and all saves"]
    if level >= _SPEED_HALVED:
        effects.append("no speed" if level >= _NO_SPEED else "half speed")
    if level >= edition.max_hp_halved:
        effects.append("half max HP")
    return ", and ".join(filter(None, [", ".join(effects[:-1]), effects[-1]]))


def _running(boosts: Sequence[Boost]) -> str:
    starts = [0, *(boost.ends_in for boost in boosts)]
    spans = zip(boosts, starts, strict=False)
    return ", then ".join(f"+{b.amount} for {span(b.ends_in - start)} more" for b, start in spans)


def changed_max(sheet: Sheet, house: HouseRules) -> str:
    causes = [
        f"{spell} {_running(boosts)}"
        for spell, boosts in (("Aid", sheet.aids), ("Heroes' Feast", sheet.feasts))
        if boosts
    ]
    if sheet.drained:
        causes.append(f"drained −{sheet.drained} until a long rest")
    if sheet.exhaustion >= house.edition.max_hp_halved:
        causes.append(f"halved until exhaustion is below {house.edition.max_hp_halved}")
    return f"{sheet.max_hp}: {'; '.join(causes)}" if causes else ""


def small_print(sheet: Sheet, house: HouseRules) -> dict[str, str]:
    found = {"Con": signed(sheet.con), "Medicine": signed(sheet.medicine)}
    if changed := changed_max(sheet, house):
        found["Usual max HP"] = changed
    if sheet.exhaustion and not sheet.dead:
        found["Exhaustion gives"] = exhaustion_effects(sheet, house)
    if sheet.dying:
        found["Death saves"] = f"{sheet.successes} passed, {sheet.failures} failed"
    if sheet.wakes_in:
        found["Wakes in"] = span(sheet.wakes_in)
    if has := traits.listed(sheet.traits):
        found["Traits:"] = ", ".join(has)
    if sheet.traits.relentless and sheet.relentless_used:
        found["Relentless"] = "is spent until a long rest"
    if sheet.had_healer_feat:
        found["Healer feat"] = "cannot heal them again until a rest"
    return found


def rests(sheet: Sheet, now: int, house: HouseRules) -> dict[str, str]:
    """Return when they last rested, and whatever the rules count about that."""
    found = {}
    for label, ended in (
        ("Last rest:", sheet.rest_ended),
        ("Last long rest:", sheet.long_rest_ended),
    ):
        if ended is not None:
            found[label] = f"ended {span(now - ended)} ago" if now > ended else "has just ended"
    if house.rest_limit == "three-a-day":
        today = limits.on_day(sheet, now)
        short = today.short_rests + today.short_rests_beyond
        found["Rests today:"] = f"{short} short, {today.long_rested + today.long_rests_beyond} long"
    if house.exhaustion_clock:
        found["Towards exhaustion:"] = (
            f"{span(sheet.awake)} with no rest, {span(sheet.since_long_rest)} with no long rest"
        )
    return found
