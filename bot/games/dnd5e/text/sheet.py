"""How a sheet is written."""

from bot.engine.text.formatting import bar, signed
from bot.games.dnd5e.rules.editions import Edition
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.text import traits
from bot.games.dnd5e.text.times import span


def _shown_max(sheet: Sheet, edition: Edition) -> int:
    drained_away = sheet.drained and sheet.changed_max <= 0
    return 0 if drained_away else sheet.full_hp(edition)


def values(sheet: Sheet, edition: Edition) -> dict[str, str]:
    return {
        "HP": f"{sheet.hp}/{_shown_max(sheet, edition)}",
        "Temp": str(sheet.temp),
        **{f"d{pool.size}": f"{pool.left}/{pool.total}" for pool in sheet.dice},
        "Kits": str(sheet.kits),
        "Exhaustion": str(sheet.exhaustion),
    }


def saves(sheet: Sheet) -> str:
    return f"Successes {sheet.successes}/3 · Failures {sheet.failures}/3"


def status(sheet: Sheet, edition: Edition) -> str:
    parts = [f"{label} {value}" for label, value in values(sheet, edition).items() if value != "0"]
    if sheet.dying:
        parts.append(saves(sheet))
    elif sheet.stable:
        parts.append(f"Wakes in {span(sheet.wakes_in)}")
    return f"{bar(sheet.hp, sheet.full_hp(edition))} {' · '.join(parts)}"


def _count(label: str, before: int, after: int) -> str:
    return f"{label} {after}" if before == after else f"{label} {before} → {after}"


def change(before: Sheet, after: Sheet, edition: Edition, resting: bool) -> str:
    """HP, and whatever else has changed or matters now."""
    was = "" if before.hp == after.hp else f"{before.hp} → "
    full = _shown_max(after, edition)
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


def exhaustion_effects(sheet: Sheet, edition: Edition) -> str:
    level, effects = sheet.exhaustion, []
    if edition.penalty_a_level:
        effects.append(f"−{edition.penalty_a_level * level} on checks and death saves")
    if level >= edition.saves_at_disadvantage:
        effects.append("disadvantage on checks and death saves")
    elif level >= edition.checks_at_disadvantage:
        effects.append("disadvantage on checks")
    if level >= edition.max_hp_halved:
        effects.append("half max HP")
    return ", and ".join(effects)


def changed_max(sheet: Sheet, edition: Edition) -> str:
    causes = []
    if sheet.aid:
        causes.append(f"Aid +{sheet.aid} for {span(sheet.aid_ends_in)} more")
    if sheet.drained:
        causes.append(f"drained −{sheet.drained} until a long rest")
    if sheet.exhaustion >= edition.max_hp_halved:
        causes.append(f"halved until exhaustion is below {edition.max_hp_halved}")
    return f"{sheet.max_hp}: {'; '.join(causes)}" if causes else ""


def small_print(sheet: Sheet, edition: Edition) -> dict[str, str]:
    found = {"Con": signed(sheet.con), "Medicine": signed(sheet.medicine)}
    if changed := changed_max(sheet, edition):
        found["Usual max HP"] = changed
    if sheet.exhaustion and not sheet.dead:
        found["Exhaustion gives"] = exhaustion_effects(sheet, edition)
    if sheet.dying:
        found["Death saves"] = f"{sheet.successes} passed, {sheet.failures} failed"
    if sheet.stable:
        found["Wakes in"] = span(sheet.wakes_in)
    if has := traits.listed(sheet.traits):
        found["Traits:"] = ", ".join(has)
    if sheet.traits.relentless and sheet.relentless_used:
        found["Relentless"] = "is spent until a long rest"
    if sheet.had_healer_feat:
        found["Healer feat"] = "cannot heal them again until a rest"
    return found
