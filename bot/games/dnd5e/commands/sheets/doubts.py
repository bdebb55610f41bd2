"""Values on the character form that a sheet can hold, but that are probably slips."""

from collections.abc import Iterator

from bot.engine.text.formatting import signed
from bot.games.dnd5e.commands.sheets.form import hit_dice
from bot.games.dnd5e.importers.arithmetic import KIT_USES
from bot.games.dnd5e.rules.sheet import Sheet

# Tough's 2, and 1 each for a dwarf, a draconic sorcerer and a berserker axe.
_MOST_EXTRA_A_LEVEL = 5
_BOON_OF_FORTITUDE, _BOON_LEVEL = 40, 19
# Beyond expertise: Wisdom's 5, and a few from items.
_MOST_EXTRA_MEDICINE = 8


def _max_hp(sheet: Sheet) -> Iterator[str]:
    least = sheet.level * max(1, 1 + sheet.con)
    most = sum(pool.total * max(1, pool.size + sheet.con) for pool in sheet.dice)
    extra = sheet.level * _MOST_EXTRA_A_LEVEL
    if sheet.level >= _BOON_LEVEL:
        extra += _BOON_OF_FORTITUDE
    if not least <= sheet.max_hp <= most + extra:
        yield (
            f"Max HP is {sheet.max_hp}, but {hit_dice(sheet)} with Con {signed(sheet.con)} gives "
            f"{least} to {most}. Hit Dice are one for each level: 5d10 at level 5."
        )


def _medicine(sheet: Sheet) -> Iterator[str]:
    if sheet.medicine > 2 * sheet.proficiency + _MOST_EXTRA_MEDICINE:
        yield (
            f"Medicine {signed(sheet.medicine)} is very high at level {sheet.level}. "
            "It is the bonus added to the d20, not a score."
        )


def about(sheet: Sheet, old: Sheet | None) -> list[str]:
    """Return what looks wrong, leaving out whatever the `old` sheet had already."""
    settled = [*_max_hp(old), *_medicine(old)] if old else []
    found = [doubt for doubt in (*_max_hp(sheet), *_medicine(sheet)) if doubt not in settled]
    if sheet.kits == 1 and not (old and old.kits):
        found.append(f"Kit uses is 1, but one new healer's kit has {KIT_USES} uses.")
    return found
