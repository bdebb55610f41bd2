"""A D&D Beyond character's max HP, without temporary changes."""

from bot.engine.text.formatting import count
from bot.games.dnd5e.importers import arithmetic
from bot.games.dnd5e.importers.beyond.character import CON, Character
from bot.games.dnd5e.importers.reading import MaxHP

_ROLLED = "2"


def read(character: Character) -> MaxHP:
    root, notes = character.root, character.notes
    if override := root["overrideHitPoints"].number():
        return MaxHP(override, f"{override}, set by hand on the sheet")
    extras = [
        (f"Con, {count(character.level, 'level')}", character.modifier(CON) * character.level),
        *_bonuses_by_level(character),
        *_flat_bonuses(character),
    ]
    stored = root["baseHitPoints"].number()
    if root["preferences.hitPointType"].text == _ROLLED and stored:
        return MaxHP(*arithmetic.summed([("rolled", stored), *extras]))
    first = _first_die(character)
    fixed = first - arithmetic.fixed_hp(first)
    fixed += sum(c.levels * arithmetic.fixed_hp(c.die) for c in character.classes)
    total, working = arithmetic.summed([("fixed", fixed), *extras])
    if not stored:
        notes.append("The file has no HP of its own, so the fixed HP for each level is assumed.")
    if stored in (0, fixed):
        return MaxHP(total, working)
    other = total - fixed + stored
    can_be_rolled = (
        first + character.level - 1 <= stored <= sum(c.levels * c.die for c in character.classes)
    )
    holds_the_damage = root["removedHitPoints"].number() <= other + root["bonusHitPoints"].number()
    if not (can_be_rolled and holds_the_damage):
        notes.append(
            f"Max HP is {total} from class levels. The file's stored figure would give {other}, "
            "which is impossible for this character."
        )
        return MaxHP(total, working)
    notes.append(
        f"Max HP has two readings: {total} from class levels, or {other} "
        "from a stored figure, often out of date. Check your sheet."
    )
    return MaxHP(total, working, other)


def _first_die(character: Character) -> int:
    listed = zip(character.classes, character.root["classes"], strict=True)
    return next((c for c, node in listed if node["isStartingClass"]), character.classes[0]).die


def _bonuses_by_level(character: Character) -> list[tuple[str, int]]:
    terms = []
    for group, bonus in character.modifiers("bonus", "hit-points-per-level"):
        levels = character.level
        if group == "class" and (feature := character.features.get(bonus["componentId"].text)):
            levels = feature.class_level
        elif group == "class" and len(character.classes) > 1:
            character.notes.append(
                "A class gives extra HP a level, but not which; every level is counted."
            )
        terms.append((f"{group}, {count(levels, 'level')}", character.amount(bonus) * levels))
    return terms


def _flat_bonuses(character: Character) -> list[tuple[str, int]]:
    """Return flat bonuses to max HP. One with dice, a condition or no attunement is healing."""
    terms = []
    for group, bonus in character.modifiers("bonus", "hit-points"):
        if bonus["dice"] or not bonus["value"]:
            continue
        usable = group == "item" and not character.worn[bonus["componentId"].text]["canAttune"]
        if usable or bonus["restriction"]:
            character.notes.append(
                f"Something grants {bonus['value'].number()} HP. That is read as healing, "
                "not max HP."
            )
        else:
            terms.append((group, bonus["value"].number()))
    return terms
