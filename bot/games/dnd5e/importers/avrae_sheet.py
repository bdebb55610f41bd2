"""Avrae's notation for HP, and parsing a character's numbers from its `!sheet`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct

from bot.engine.actions import Message
from bot.engine.formatting import every, number, signed
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.features import Calculation, ClassLevels, ImportedTrait
from bot.games.dnd5e.importers.imported import CurrentState, ImportedCharacter
from bot.games.dnd5e.rules.sheet import Edge

# The most that Discord allows: 4,000 characters of content, and 6,000 across the embeds.
MAX_CHARACTERS = 10_000
_PASTED = str.maketrans("−", "-", "\u200b\u200e\u200f\u2060\ufeff")
# Copying can drop the escape character and leave the rest. [10m] is a duration.
_COLOUR = re.compile(r"\x1b\[[0-9;]*m|\[[0-9][0-9;]*m(?!\])")


def require_message_size(message: Message) -> None:
    """Refuse a message that is longer than any that Discord could carry."""
    size = len(message.content)
    for embed in message.embeds:
        size += sum(map(len, (embed.author, embed.title, embed.description, embed.footer)))
        size += sum(len(name) + len(value) for name, value in embed.fields)
    if size > MAX_CHARACTERS:
        raise Refusal(
            f"That has {number(size)} characters, and I read up to {number(MAX_CHARACTERS)}. "
            "Use one message at a time."
        )


def clean_text(text: str) -> str:
    """Return the text with single spaces, and without colour codes or the marks that pasting adds.

    It is not normalised: that would alter names, and can make text eighteen times as long.
    """
    return " ".join(_COLOUR.sub("", text).translate(_PASTED).split())


def clean_lines(text: str) -> list[str]:
    """Return the lines that are not blank, cleaned, and without bold or code fences."""
    lines = (clean_text(line).replace("**", "").strip("` ") for line in text.splitlines())
    return [line for line in lines if line]


_HP = r"(?P<hp>-?[0-9]{1,9})"
_MAXIMUM = r"/(?P<maximum>[0-9]{1,9})"
_TEMP = r"(?P<temp>[0-9]{1,9}) temp"
_HIDDEN = "(?P<hidden>Healthy|Injured|Bloodied|Critical|Dead|Very Dead)"

# <31/75 HP, 4 temp>, <12 HP> or <Bloodied>
COMBAT_HP = rf"<(?:{_HP}(?:{_MAXIMUM})? HP(?:, {_TEMP})?|{_HIDDEN})>"
# 22/45 (3 temp) (-8 HP). The last brackets are the change, which has many forms.
SHEET_HP = rf"{_HP}{_MAXIMUM}(?: \({_TEMP}\))?(?: \(.*\))?"


class HitPoints(Struct, frozen=True):
    """HP as Avrae has them, with None for what the message does not say.

    `current` can be below 0, or above the maximum.
    """

    current: int
    maximum: int | None
    temporary: int | None = 0


def hit_points_from_match(found: re.Match[str]) -> HitPoints:
    """Return the HP in a match of `COMBAT_HP` or `SHEET_HP`. A maximum of 0 was never set."""
    return HitPoints(int(found["hp"]), int(found["maximum"] or 0) or None, int(found["temp"] or 0))


_HIT_DICE = {
    **dict.fromkeys(("sorcerer", "wizard"), 6),
    **dict.fromkeys(("artificer", "bard", "cleric", "druid", "monk", "rogue", "warlock"), 8),
    **dict.fromkeys(("blood hunter", "bloodhunter", "fighter", "paladin", "ranger"), 10),
    "barbarian": 12,
}
_RACE_AND_CLASS = re.compile(rf"(?:.* )?({'|'.join(_HIT_DICE)})", re.IGNORECASE)
_FIRST_LABEL = "Proficiency Bonus:"
_BONUS = r"([+-][0-9]{1,2})(?![0-9])"
_REQUIRED_PATTERNS = {
    "Proficiency Bonus": rf"^{_FIRST_LABEL} {_BONUS}",
    "HP": rf"^HP: {SHEET_HP}$",
    "CON": rf"\bCON: [0-9]{{1,2}} \({_BONUS}\)",
    "WIS": rf"\bWIS: [0-9]{{1,2}} \({_BONUS}\)",
}
_ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")
_MEDICINE = rf"^Skill Proficiencies:.* Medicine {_BONUS}(?: \((?:[A-Za-z]+, )?(Adv|Dis)\))?"

_EDGES: dict[str, Edge] = {"Adv": "advantage", "Dis": "disadvantage"}


class SheetClass(Struct, frozen=True):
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
    classes: tuple[SheetClass, ...]
    hit_points: HitPoints
    constitution: int
    proficient_in_con_saves: bool
    every_save: int
    wisdom: int
    medicine: int | None
    medicine_edge: Edge


class _SheetText(Struct, frozen=True):
    name: str | None
    race_and_classes: str
    body: str


def _find_sheets(message: Message) -> Iterator[_SheetText]:
    """Yield each sheet in an embed, or in the text as if pasted."""
    texts = [
        (message.content, ""),
        *((e.description, clean_text(e.author)) for e in message.embeds),
    ]
    for text, author in texts:
        lines = clean_lines(text)
        starts = [index for index, line in enumerate(lines) if line.startswith(_FIRST_LABEL)]
        for start, end in pairwise([*starts, len(lines)]):
            name = lines[start - 2] if start >= 2 else None  # where pasting puts the author
            heading = lines[start - 1] if start else ""
            yield _SheetText(author or name, heading, "\n".join(lines[start:end]))


def _search(pattern: str, sheet: _SheetText) -> re.Match[str] | None:
    return re.search(pattern, sheet.body, re.MULTILINE)


def _parse_classes(line: str) -> tuple[SheetClass, ...]:
    """Read a line such as "Hill Dwarf Cleric 5/Fighter 2"."""
    classes = list[SheetClass]()
    for part in re.split(r"(?<=[0-9]) ?/ ?", line):
        name, _, levels = part.rpartition(" ")
        if not (name and re.fullmatch("[1-9][0-9]?", levels)):
            return ()
        if not classes and (known := _RACE_AND_CLASS.fullmatch(name)):
            name = known[1]
        classes.append(SheetClass(name, int(levels), _HIT_DICE.get(name.lower())))
    return tuple(classes)


def _added_to_save(ability: str, sheet: _SheetText) -> int:
    """Return how much higher an ability's saving throw is than its modifier."""
    modifier = _search(rf"\b{ability[:3].upper()}: [0-9]{{1,2}} \({_BONUS}\)", sheet)
    save = _search(rf"^Save Proficiencies:.* {ability} {_BONUS}", sheet)
    return int(save[1]) - int(modifier[1]) if save and modifier else 0


def _parse_numbers(sheet: _SheetText) -> CharacterNumbers:
    found = {
        label: it
        for label, pattern in _REQUIRED_PATTERNS.items()
        if (it := _search(pattern, sheet))
    }
    if missing := [label for label in _REQUIRED_PATTERNS if label not in found]:
        raise Refusal(f"I could not read that sheet's {every(missing)}. Use the whole of !sheet.")
    # A save is listed for any bonus, such as a ring's, and not only for proficiency.
    added = {ability: _added_to_save(ability, sheet) for ability in _ABILITIES}
    every_save, proficiency = min(added.values()), int(found["Proficiency Bonus"][1])
    medicine = _search(_MEDICINE, sheet)
    return CharacterNumbers(
        name=sheet.name,
        classes=_parse_classes(sheet.race_and_classes),
        hit_points=hit_points_from_match(found["HP"]),
        constitution=int(found["CON"][1]),
        proficient_in_con_saves=added["Constitution"] - every_save >= max(1, proficiency),
        every_save=every_save,
        wisdom=int(found["WIS"][1]),
        medicine=int(medicine[1]) if medicine else None,
        medicine_edge=_EDGES.get(medicine[2]) if medicine else None,
    )


def read_sheet(message: Message) -> CharacterNumbers | None:
    """Return the character on the message's sheet, or None if it has no sheet."""
    require_message_size(message)
    sheets = list(_find_sheets(message))
    if len(sheets) > 1:
        raise Refusal(f"That has {len(sheets)} sheets. Use one at a time.")
    return _parse_numbers(sheets[0]) if sheets else None


def named_hit_points(message: Message) -> Iterator[tuple[str, HitPoints]]:
    """Yield the name and HP of each sheet that gives both."""
    for sheet in _find_sheets(message):
        if sheet.name and (found := _search(_REQUIRED_PATTERNS["HP"], sheet)):
            yield sheet.name, hit_points_from_match(found)


def to_imported_character(name: str, numbers: CharacterNumbers) -> ImportedCharacter:
    """Convert a sheet for the import preview. Every class must have its Hit Die by then."""
    hit_points, traits = numbers.hit_points, {}
    max_hp = hit_points.maximum or 0
    notes = [
        "The sheet shows no feats, kits or spent Hit Dice. See /character traits, /kits and /hp."
    ]
    if numbers.proficient_in_con_saves:
        traits["con-save"] = ImportedTrait("the sheet's saving throws")
    if numbers.every_save:
        notes.append(
            f"Every save has {signed(numbers.every_save)}. If death saves do too, "
            "give it as the save bonus in /character traits."
        )
    if numbers.medicine_edge == "advantage":
        traits["medicine-advantage"] = ImportedTrait("the sheet's skills")
    elif numbers.medicine_edge:
        notes.append(
            "Medicine has disadvantage, which is not kept. Give it in /heal's roll option."
        )
    medicine, origin = numbers.wisdom, "Wisdom, since the sheet does not list it"
    if numbers.medicine is not None:
        medicine, origin = numbers.medicine, "the sheet's skills"
    return ImportedCharacter(
        source="Avrae",
        name=name,
        classes=[ClassLevels(c.levels, c.hit_die, spent=0) for c in numbers.classes if c.hit_die],
        con=numbers.constitution,
        max_hp=Calculation(max_hp, f"{max_hp}, as the sheet has it"),
        state=CurrentState(hp=hit_points.current, temp=hit_points.temporary or 0),
        medicine=Calculation(medicine, f"{signed(medicine)}, from {origin}"),
        traits=traits,
        notes=tuple(notes),
        medium="sheet",
        medicine_guessed=numbers.medicine is None,
    )
