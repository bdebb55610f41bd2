"""The Medicine skill, and healer's kits."""

from bot.engine.text.formatting import signed
from bot.games.dnd5e.importers import arithmetic, features
from bot.games.dnd5e.importers.arithmetic import KIT_USES
from bot.games.dnd5e.importers.beyond.character import ABILITIES, WIS, Character
from bot.games.dnd5e.importers.json_values import Node

_MEDICINE, _SKILLS = "13", "1958004211"
_TRAINING = {"half-proficiency": 0.5, "proficiency": 1.0, "expertise": 2.0}
# The kinds of edit that a player can make to a skill.
_OVERRIDE, _BONUSES, _TRAINED, _ABILITY = "23", ("24", "25"), "26", "27"
_EDITED_TRAINING = {1: 0.0, 2: 0.5, 3: 1.0, 4: 2.0}


def _edits(character: Character) -> dict[str, Node]:
    return {
        value["typeId"].text: value["value"]
        for value in character.root["characterValues"]
        if value["valueId"].text == _MEDICINE
        and value["valueTypeId"].text in ("", _SKILLS)
        and value["value"].given
    }


def _ability(character: Character) -> int:
    edited = _edits(character).get(_ABILITY, Node(None)).number()
    return edited if 0 < edited < len(ABILITIES) else WIS


def _checks(character: Character) -> tuple[str, str]:
    return "ability-checks", f"{ABILITIES[_ability(character)]}-ability-checks"


def training(character: Character) -> float:
    """Return how many times the proficiency bonus counts."""
    edited = _edits(character).get(_TRAINED, Node(None)).number()
    if edited in _EDITED_TRAINING:
        return _EDITED_TRAINING[edited]
    trained = [times for kind, times in _TRAINING.items() if character.modifiers(kind, "medicine")]
    if character.modifiers("half-proficiency", *_checks(character)):
        trained.append(0.5)
    return max(trained, default=0)


def bonus(character: Character) -> tuple[int, str]:
    edits, ability = _edits(character), _ability(character)
    if _OVERRIDE in edits:
        override = edits[_OVERRIDE].number()
        return override, f"{signed(override)}, set by hand on the sheet"
    return arithmetic.summed(
        [
            (ABILITIES[ability][:3].title(), character.modifier(ability)),
            arithmetic.training(training(character), character.proficiency),
            *character.bonuses("medicine", *_checks(character)),
            *(("by hand", edits[kind].number()) for kind in _BONUSES if kind in edits),
        ]
    )


def kit_uses(character: Character) -> int:
    uses = 0
    for item in character.root["inventory"]:
        if not features.is_healers_kit(item["definition.name"].text):
            continue
        each = item["limitedUse.maxUses"].number()
        if not each:
            each = KIT_USES
            character.notes.append(f"The file does not record kit uses: {each} a kit is assumed.")
        uses += item["quantity"].number(1) * each - item["limitedUse.numberUsed"].number()
    return uses
