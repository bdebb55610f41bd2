"""A character's numbers from Avrae's `!sheet`."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from bot.engine.messages import Message
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import every, signed
from bot.games.dnd5e.importers.arithmetic import Class
from bot.games.dnd5e.importers.avrae.message import cleaned, lines_of, require_within_limit
from bot.games.dnd5e.importers.avrae.notation import OUT_OF_A_FIGHT, HitPoints, hp_in
from bot.games.dnd5e.importers.reading import Reading, Wear, form

_HIT_DICE = {
    **dict.fromkeys(("sorcerer", "wizard"), 6),
    **dict.fromkeys(("artificer", "bard", "cleric", "druid", "monk", "rogue", "warlock"), 8),
    **dict.fromkeys(("blood hunter", "bloodhunter", "fighter", "paladin", "ranger"), 10),
    "barbarian": 12,
}
_RACE_AND_CLASS = re.compile(rf"(?:.* )?({'|'.join(_HIT_DICE)})", re.IGNORECASE)
_FIRST_LABEL = "Proficiency Bonus:"
_BONUS = r"([+-][0-9]{1,2})(?![0-9])"
_REQUIRED = {
    "Proficiency Bonus": rf"^{_FIRST_LABEL} {_BONUS}",
    "HP": rf"^HP: {OUT_OF_A_FIGHT}$",
    "CON": rf"\bCON: [0-9]{{1,2}} \({_BONUS}\)",
    "WIS": rf"\bWIS: [0-9]{{1,2}} \({_BONUS}\)",
}
_ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")
_MEDICINE = rf"^Skill Proficiencies:.* Medicine {_BONUS}(?: \((?:[A-Za-z]+, )?(Adv|Dis)\))?"

Edge = Literal["advantage", "disadvantage"]
_EDGES: dict[str, Edge] = {"Adv": "advantage", "Dis": "disadvantage"}

_ORIGINS = {"con-save": "the sheet's saving throws", "medicine-advantage": "the sheet's skills"}


class ClassLevels(Struct, frozen=True):
    """Levels in one class. `hit_die` is None for an unknown class, and must be asked for."""

    name: str
    levels: int
    hit_die: int | None


class CharacterNumbers(Struct, frozen=True):
    """What `!sheet` says of a character. `constitution` and `wisdom` are modifiers.

    `name` is None if pasted text leaves it out, and `classes` is empty if they cannot be read.
    Nothing marks where the race ends, so an unknown first class has the race in its name.
    `medicine` is None if it is not listed, and `every_save` is a bonus that all six saves have.
    """

    name: str | None
    classes: tuple[ClassLevels, ...]
    hit_points: HitPoints
    constitution: int
    proficient_in_con_saves: bool
    every_save: int
    wisdom: int
    medicine: int | None
    medicine_edge: Edge | None


class _SheetText(Struct, frozen=True):
    name: str | None
    race_and_classes: str
    body: str


def _sheets_in(text: str, author: str | None) -> Iterator[_SheetText]:
    """Yield each sheet in the text. Pasted text has its name on the line above its classes."""
    lines = lines_of(text)
    starts = [index for index, line in enumerate(lines) if line.startswith(_FIRST_LABEL)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        name = lines[start - 2] if start >= 2 else None
        heading = lines[start - 1] if start else ""
        yield _SheetText(author or name, heading, "\n".join(lines[start:end]))


def _sheets(message: Message) -> list[_SheetText]:
    texts = [(message.content, ""), *((e.description, cleaned(e.author)) for e in message.embeds)]
    return [sheet for text, author in texts for sheet in _sheets_in(text, author)]


def _search(pattern: str, sheet: _SheetText) -> re.Match[str] | None:
    return re.search(pattern, sheet.body, re.MULTILINE)


def _classes(line: str) -> tuple[ClassLevels, ...]:
    """Read a line such as "Hill Dwarf Cleric 5/Fighter 2"."""
    classes = list[ClassLevels]()
    for part in re.split(r"(?<=[0-9]) ?/ ?", line):
        name, _, levels = part.rpartition(" ")
        if not (name and re.fullmatch("[1-9][0-9]?", levels)):
            return ()
        if not classes and (known := _RACE_AND_CLASS.fullmatch(name)):
            name = known[1]
        classes.append(ClassLevels(name, int(levels), _HIT_DICE.get(name.lower())))
    return tuple(classes)


def _added_to_save(ability: str, sheet: _SheetText) -> int:
    """Return what the save has above its ability's modifier."""
    modifier = _search(rf"\b{ability[:3].upper()}: [0-9]{{1,2}} \({_BONUS}\)", sheet)
    save = _search(rf"^Save Proficiencies:.* {ability} {_BONUS}", sheet)
    return int(save[1]) - int(modifier[1]) if save and modifier else 0


def _numbers(sheet: _SheetText) -> CharacterNumbers:
    found = {label: it for label, pattern in _REQUIRED.items() if (it := _search(pattern, sheet))}
    if missing := [label for label in _REQUIRED if label not in found]:
        raise Refusal(f"I could not read that sheet's {every(missing)}. Use the whole of !sheet.")
    # A save is listed for any bonus, such as a ring's, and not only for proficiency.
    added = {ability: _added_to_save(ability, sheet) for ability in _ABILITIES}
    every_save, proficiency = min(added.values()), int(found["Proficiency Bonus"][1])
    medicine = _search(_MEDICINE, sheet)
    return CharacterNumbers(
        name=sheet.name,
        classes=_classes(sheet.race_and_classes),
        hit_points=hp_in(found["HP"]),
        constitution=int(found["CON"][1]),
        proficient_in_con_saves=added["Constitution"] - every_save >= max(1, proficiency),
        every_save=every_save,
        wisdom=int(found["WIS"][1]),
        medicine=int(medicine[1]) if medicine else None,
        medicine_edge=_EDGES.get(medicine[2]) if medicine else None,
    )


def read_sheet(message: Message) -> CharacterNumbers | None:
    """Return the character on the message's sheet, or None if it has no sheet."""
    require_within_limit(message)
    sheets = _sheets(message)
    if len(sheets) > 1:
        raise Refusal(f"That has {len(sheets)} sheets. Use one at a time.")
    return _numbers(sheets[0]) if sheets else None


def named_hit_points(message: Message) -> Iterator[tuple[str, HitPoints]]:
    """Yield the name and HP of each sheet that gives both."""
    for sheet in _sheets(message):
        if sheet.name and (found := _search(_REQUIRED["HP"], sheet)):
            yield sheet.name, hp_in(found)


def reading_of(name: str, numbers: CharacterNumbers) -> Reading:
    """Return the sheet as the import preview takes it, once every class has its Hit Die."""
    classes = [Class(c.levels, c.hit_die, spent=0) for c in numbers.classes if c.hit_die]
    hit_points, traits = numbers.hit_points, {}
    notes = [
        "The sheet shows no feats, kits or spent Hit Dice. See /character traits, /kits and /hp."
    ]
    if numbers.proficient_in_con_saves:
        traits["con-save"] = "on"
    if numbers.every_save:
        notes.append(
            f"Every save has {signed(numbers.every_save)}. If death saves do too, "
            "give it as the save bonus in /character traits."
        )
    if numbers.medicine_edge == "advantage":
        traits["medicine-advantage"] = "on"
    elif numbers.medicine_edge:
        notes.append(
            "Medicine has disadvantage, which is not kept. Give it in /heal's roll option."
        )
    medicine, whose = numbers.wisdom, "Wisdom, since the sheet does not list it"
    if numbers.medicine is not None:
        medicine, whose = numbers.medicine, "the sheet's skills"
    return Reading(
        "Avrae",
        name,
        form(hit_points.maximum or 0, classes, numbers.constitution, medicine, kits=0),
        Wear(hp=hit_points.current, temp=hit_points.temporary or 0),
        f"{hit_points.maximum or 0}, as the sheet has it",
        f"{signed(medicine)}, from {whose}",
        tuple(notes),
        traits=traits,
        medium="sheet",
        trait_origins={name: _ORIGINS[name] for name in traits},
        medicine_guessed=numbers.medicine is None,
    )
