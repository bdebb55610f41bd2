"""Avrae's notation for HP, and parsing a character's numbers from its `!sheet`."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Message
from bot.engine.formatting import join_and, number, signed
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.features import Calculation, ClassLevels, ImportedTrait
from bot.games.dnd5e.importers.imported import CurrentState, ImportedCharacter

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
_REQUIRED = {
    "Proficiency Bonus": rf"^{_FIRST_LABEL} {_BONUS}",
    "HP": rf"^HP: {SHEET_HP}$",
    "CON": rf"\bCON: [0-9]{{1,2}} \({_BONUS}\)",
    "WIS": rf"\bWIS: [0-9]{{1,2}} \({_BONUS}\)",
}
_ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")
_MEDICINE = rf"^Skill Proficiencies:.* Medicine {_BONUS}(?: \((?:[A-Za-z]+, )?(Adv|Dis)\))?"


class AvraeCharacter(ImportedCharacter, frozen=True, kw_only=True):
    """A character from `!sheet`, with the facts from which `with_notes` words its notes."""

    every_save: int  # a bonus that all six saving throws have
    medicine_disadvantage: bool


def with_notes(character: AvraeCharacter) -> AvraeCharacter:
    """Return the character with a note on each thing that importing the sheet leaves out."""
    notes = [
        "The sheet shows no feats, kits or spent Hit Dice. See /character traits, /kits and /hp."
    ]
    if character.every_save:
        notes.append(
            f"Every save has {signed(character.every_save)}. If death saves do too, "
            "give it as the save bonus in /character traits."
        )
    if character.medicine_disadvantage:
        notes.append(
            "Medicine has disadvantage, which is not kept. Give it in /heal's roll option."
        )
    return replace(character, notes=tuple(notes))


class _SheetText(Struct, frozen=True):
    name: str
    race_and_classes: str
    body: str


def _find_sheets(message: Message) -> Iterator[_SheetText]:
    """Yield each sheet in an embed, or in the text as if pasted."""
    embeds = [(embed.description, clean_text(embed.author)) for embed in message.embeds]
    for text, author in [(message.content, ""), *embeds]:
        lines = clean_lines(text)
        starts = [index for index, line in enumerate(lines) if line.startswith(_FIRST_LABEL)]
        for start, end in pairwise([*starts, len(lines)]):
            name = lines[start - 2] if start >= 2 else ""  # where pasting puts the author
            heading = lines[start - 1] if start else ""
            yield _SheetText(author or name, heading, "\n".join(lines[start:end]))


def _search(pattern: str, sheet: _SheetText) -> re.Match[str] | None:
    return re.search(pattern, sheet.body, re.MULTILINE)


def _parse_classes(line: str) -> tuple[ClassLevels, ...]:
    """Parse a line such as "Hill Dwarf Cleric 5/Fighter 2", or return () if it has another form.

    Nothing marks where the race ends, so an unknown first class has the race in its name.
    """
    classes = list[ClassLevels]()
    for part in re.split(r"(?<=[0-9]) ?/ ?", line):
        name, _, levels = part.rpartition(" ")
        if not (name and re.fullmatch("[1-9][0-9]?", levels)):
            return ()
        if not classes and (known := _RACE_AND_CLASS.fullmatch(name)):
            name = known[1]
        classes.append(ClassLevels(int(levels), _HIT_DICE.get(name.lower(), 0), name=name))
    return tuple(classes)


def _added_to_save(ability: str, sheet: _SheetText) -> int:
    """Return how much higher an ability's saving throw is than its modifier."""
    modifier = _search(rf"\b{ability[:3].upper()}: [0-9]{{1,2}} \({_BONUS}\)", sheet)
    save = _search(rf"^Save Proficiencies:.* {ability} {_BONUS}", sheet)
    return int(save[1]) - int(modifier[1]) if save and modifier else 0


def _parse_sheet(sheet: _SheetText) -> AvraeCharacter:
    found = {label: it for label, pattern in _REQUIRED.items() if (it := _search(pattern, sheet))}
    if missing := [label for label in _REQUIRED if label not in found]:
        raise Refusal(
            f"I could not read that sheet's {join_and(missing)}. Use the whole of !sheet."
        )
    traits = {}

    # A save is listed for any bonus, such as a ring's, and not only for proficiency.
    added = {ability: _added_to_save(ability, sheet) for ability in _ABILITIES}
    every_save, proficiency = min(added.values()), int(found["Proficiency Bonus"][1])
    if added["Constitution"] - every_save >= max(1, proficiency):
        traits["con-save"] = ImportedTrait("the sheet's saving throws")

    medicine, origin = int(found["WIS"][1]), "Wisdom, since the sheet does not list it"
    if skill := _search(_MEDICINE, sheet):
        medicine, origin = int(skill[1]), "the sheet's skills"
    if skill and skill[2] == "Adv":
        traits["medicine-advantage"] = ImportedTrait(origin)

    hit_points = hit_points_from_match(found["HP"])
    max_hp = hit_points.maximum or 0
    return AvraeCharacter(
        source="Avrae",
        name=sheet.name,
        classes=_parse_classes(sheet.race_and_classes),
        con=int(found["CON"][1]),
        max_hp=Calculation(max_hp, f"{max_hp}, as the sheet has it"),
        state=CurrentState(hp=hit_points.current, temp=hit_points.temporary or 0),
        medicine=Calculation(medicine, f"{signed(medicine)}, from {origin}"),
        traits=traits,
        medium="sheet",
        medicine_guessed=skill is None,
        every_save=every_save,
        medicine_disadvantage=skill is not None and skill[2] == "Dis",
    )


def read_sheet(message: Message) -> AvraeCharacter | None:
    """Return the character on the message's `!sheet`, or None with no sheet. Refuse several."""
    require_message_size(message)
    sheets = list(_find_sheets(message))
    if len(sheets) > 1:
        raise Refusal(f"That has {len(sheets)} sheets. Use one at a time.")
    return with_notes(_parse_sheet(sheets[0])) if sheets else None


def named_hit_points(message: Message) -> Iterator[tuple[str, HitPoints]]:
    """Yield the name and HP of each sheet that gives both."""
    for sheet in _find_sheets(message):
        if sheet.name and (found := _search(_REQUIRED["HP"], sheet)):
            yield sheet.name, hit_points_from_match(found)
