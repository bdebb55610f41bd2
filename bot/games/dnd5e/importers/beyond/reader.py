"""Reading a D&D Beyond character."""

from bot.games.dnd5e.importers import arithmetic, reading
from bot.games.dnd5e.importers.beyond import max_hp, medicine, traits
from bot.games.dnd5e.importers.beyond.character import CON, Character
from bot.games.dnd5e.importers.json_values import Node
from bot.games.dnd5e.importers.reading import Reading, Wear

_EXHAUSTION = "4"


def read(root: Node) -> Reading:
    character = Character(root)
    con, maximum = character.modifier(CON), max_hp.read(character)
    wear = _wear(character, maximum.total)
    skill, skill_working = medicine.bonus(character)
    form = reading.form(maximum.total, character.classes, con, skill, medicine.kit_uses(character))
    found = traits.read(character)
    return Reading(
        source="D&D Beyond",
        name=root["name"].text,
        form=form,
        wear=wear,
        max_hp_working=maximum.working,
        medicine_working=skill_working,
        notes=tuple(dict.fromkeys(character.notes)),
        other_max_hp=maximum.alternatives,
        traits={name: gift.value for name, gift in found.items()},
        trait_origins={name: gift.origin for name, gift in found.items()},
    )


def _wear(character: Character, maximum: int) -> Wear:
    root = character.root
    # A maximum that was set by hand is the whole of it.
    shifts = [] if root["overrideHitPoints"].number() else [root["bonusHitPoints"].number()]
    raised, lowered = reading.raised_and_lowered(maximum, shifts, character.notes)
    levels = [c["level"].number() for c in root["conditions"] if c["id"].text == _EXHAUSTION]
    return Wear(
        damage=root["removedHitPoints"].number(),
        temp=root["temporaryHitPoints"].number(),
        spent=arithmetic.spent_dice(character.classes),
        exhaustion=max(levels, default=0),
        successes=root["deathSaves.successCount"].number(),
        failures=root["deathSaves.failCount"].number(),
        stable=bool(root["deathSaves.isStabilized"]),
        raised=raised,
        lowered=lowered,
    )
