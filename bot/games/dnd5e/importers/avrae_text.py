"""Reading Avrae's messages: a character from `!sheet`, or HP from a tracker, attack or status."""

import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Embed, Message
from bot.engine.formatting import join_and, number, signed
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.features import Calculation, ClassLevels, ImportedTrait
from bot.games.dnd5e.importers.imported import CurrentState, ImportedCharacter

# The most that Discord allows: 4,000 characters of content, and 6,000 across the embeds.
MAX_CHARACTERS = 10_000
_PASTED = str.maketrans("−", "-", "\u200b\u200e\u200f\u2060\ufeff")
# Copying can drop the escape character and leave the rest. [10m] is a duration.
_COLOUR = re.compile(r"\x1b\[[0-9;]*m|\[[0-9][0-9;]*m(?!\])")


def _require_message_size(message: Message) -> None:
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


def _clean_text(text: str) -> str:
    """Return the text with single spaces, and without colour codes or the marks that pasting adds.

    It is not normalised: that would alter names, and can make text eighteen times as long.
    """
    return " ".join(_COLOUR.sub("", text).translate(_PASTED).split())


def _clean_lines(text: str) -> list[str]:
    """Return the lines that are not blank, cleaned, and without bold or code fences."""
    lines = (_clean_text(line).replace("**", "").strip("` ") for line in text.splitlines())
    return [line for line in lines if line]


_HP = r"(?P<hp>-?[0-9]{1,9})"
_MAXIMUM = r"/(?P<maximum>[0-9]{1,9})"
_TEMP = r"(?P<temp>[0-9]{1,9}) temp"
_HIDDEN = "(?P<hidden>Healthy|Injured|Bloodied|Critical|Dead|Very Dead)"

# <31/75 HP, 4 temp>, <12 HP> or <Bloodied>
_COMBAT_HP = rf"<(?:{_HP}(?:{_MAXIMUM})? HP(?:, {_TEMP})?|{_HIDDEN})>"
# 22/45 (3 temp) (-8 HP). The last brackets are the change, which has many forms.
_SHEET_HP = rf"{_HP}{_MAXIMUM}(?: \({_TEMP}\))?(?: \(.*\))?"


class HitPoints(Struct, frozen=True):
    """HP as Avrae has them, with None for what the message does not say.

    `current` can be below 0, or above the maximum.
    """

    current: int
    maximum: int | None
    temporary: int | None = 0


def _hit_points_from_match(found: re.Match[str]) -> HitPoints:
    """Return the HP in a match of `_COMBAT_HP` or `_SHEET_HP`. A maximum of 0 was never set."""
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
    "HP": rf"^HP: {_SHEET_HP}$",
    "CON": rf"\bCON: [0-9]{{1,2}} \({_BONUS}\)",
    "WIS": rf"\bWIS: [0-9]{{1,2}} \({_BONUS}\)",
}
_ABILITIES = ("Strength", "Dexterity", "Constitution", "Intelligence", "Wisdom", "Charisma")
_MEDICINE = rf"^Skill Proficiencies:.* Medicine {_BONUS}(?: \((?:[A-Za-z]+, )?(Adv|Dis)\))?"


class AvraeCharacter(ImportedCharacter, frozen=True, kw_only=True):
    """A character from `!sheet`, with the facts that `sheet_notes` puts into words."""

    every_save: int  # a bonus that all six saving throws have
    medicine_disadvantage: bool


def sheet_notes(character: AvraeCharacter) -> list[str]:
    """Return a note on each thing that importing the sheet leaves out."""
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
    return notes


class _SheetText(Struct, frozen=True):
    name: str
    race_and_classes: str
    body: str


def _find_sheets(message: Message) -> Iterator[_SheetText]:
    """Yield each sheet in an embed, or in the text as if pasted."""
    embeds = [(embed.description, _clean_text(embed.author)) for embed in message.embeds]
    for text, author in [(message.content, ""), *embeds]:
        lines = _clean_lines(text)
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
    """Return the sheet's character, or refuse if it lacks HP, Con, Wis or a proficiency bonus."""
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

    hit_points = _hit_points_from_match(found["HP"])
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
    """Return the character on the message's `!sheet`, or None with no sheet.

    Refuse several sheets, an incomplete one, or a message that is too long.
    """
    _require_message_size(message)
    sheets = list(_find_sheets(message))
    if len(sheets) > 1:
        raise Refusal(f"That has {len(sheets)} sheets. Use one at a time.")
    return _parse_sheet(sheets[0]) if sheets else None


_HP_FIELD, _SAVES_FIELD = "hit points", "death saves"
_LABELS = (_HP_FIELD, "hp")
_NAME = r"(?P<name>[^<]{1,100}?)"
# What comes before a name in the tracker: an initiative, with # on its turn, or - in a group.
_INITIATIVE = r"(?:# ?)?-?[0-9]{1,9}:"
_PLACE = rf"(?:{_INITIATIVE} |- )?"
_ROW = re.compile(rf"(?:{_INITIATIVE}|- |(?=.*<))(?P<name>[^<(]+)")
_COMBAT_CHANGE = re.compile(rf"{_NAME}: {_COMBAT_HP}")
_SHEET_CHANGE = re.compile(rf"{_NAME}: {_SHEET_HP}")
_TRACKER_ENTRY = re.compile(rf"{_PLACE}{_NAME} {_COMBAT_HP}")
_LARGE_GROUP = re.compile(rf"{_PLACE}{_NAME} \([0-9]+ combatants\)")
_REST_TITLE = re.compile(rf"{_NAME} (?:took a (?:Long|Short) Rest|reset all counters)!")
_DEATH_SAVE_TITLE = re.compile(rf"{_NAME} (?:makes|succeeds|fails) a Death Save!")
_DEATH_SAVE_FOOTER = re.compile(rf"{_NAME} is (?:(?P<up>UP with 1 HP)|STABLE|DEAD)!")
_SAVES = re.compile(r"F (?P<failures>[〇◉]{3}) \| (?P<successes>[〇◉]{3}) S")
# What only Avrae writes, and nobody types into Update HP. People do type "9/27 (+4 temp)".
_CHANGE = r"/[0-9]+(?: \([0-9]+ temp\) \(| \((?!\+[0-9]+ temp\))(?:[+-][0-9]|[^=]{1,200}=))"
_AVRAE_MARKERS = re.compile(
    rf"{_COMBAT_HP}|{_CHANGE}|{_SAVES.pattern}| \([0-9]+ combatants\)$"
    r"|^Hit Points$|^Proficiency Bonus:"
)


class DeathSaves(Struct, frozen=True):
    successes: int
    failures: int


class Combatant(Struct, frozen=True):
    """Someone whom a message names. `hit_points` is None if Avrae shows a word, as in Bloodied."""

    name: str
    hit_points: HitPoints | None
    saves: DeathSaves | None = None


class HPReport(Struct, frozen=True):
    """The HP that one message gives, with each combatant once and in the message's order.

    `unclear` has the names that were given conflicting HP. `groups` are too large for the tracker
    to list their members, and `unread` has the start of each tracker row that gives no HP.
    """

    combatants: tuple[Combatant, ...]
    unclear: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    is_tracker: bool = False


class _Mention(Struct, frozen=True):
    """A combatant's numbers on one line. A line that reports a change overrides earlier ones."""

    combatant: Combatant
    is_change: bool = False


def _parse_lines(lines: list[str]) -> Iterator[_Mention]:
    """Yield a mention for each line that names someone, and gives their HP."""
    for line in lines:
        in_combat = _COMBAT_CHANGE.match(line) or _TRACKER_ENTRY.match(line)
        found = in_combat or _SHEET_CHANGE.fullmatch(line)
        if not found or (not in_combat and found["name"].casefold() in _LABELS):
            continue
        # After an open bracket, what looks like HP is a note about someone who has none.
        if found["name"].count("(") <= found["name"].count(")"):
            is_hidden = in_combat and found["hidden"]
            hit_points = None if is_hidden else _hit_points_from_match(found)
            yield _Mention(Combatant(found["name"], hit_points), found.re is not _TRACKER_ENTRY)


def _match_field(embed: Embed, label: str, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
    """Match the first line of the embed's field called `label`, which is given in lower case."""
    values = (value for name, value in embed.fields if _clean_text(name).casefold() == label)
    lines = _clean_lines(next(values, ""))
    return re.fullmatch(pattern, lines[0]) if lines else None


def _parse_embed(embed: Embed) -> Combatant | None:
    """Return the combatant in a status, rest or death save embed, or None for any other."""
    title = _clean_text(embed.title)
    saved = _DEATH_SAVE_TITLE.fullmatch(title)
    fate = _DEATH_SAVE_FOOTER.fullmatch(_clean_text(embed.footer))
    named = _REST_TITLE.fullmatch(title) or saved or fate
    if not (name := named["name"] if named else _clean_text(embed.author)):
        return None
    marks, saves = _match_field(embed, _SAVES_FIELD, _SAVES), None
    if marks:
        saves = DeathSaves(marks["successes"].count("◉"), marks["failures"].count("◉"))
    if found := _match_field(embed, _HP_FIELD, _SHEET_HP):
        hit_points = _hit_points_from_match(found)
        # Above 0 HP, any saves are left over from an earlier fall.
        return Combatant(name, hit_points, saves if hit_points.current <= 0 else None)
    if fate and fate["up"]:
        return Combatant(name, HitPoints(1, None, None))
    if saves and (saved or fate):
        return Combatant(name, HitPoints(0, None, None), saves)
    return None


def _rebuild_pasted_embeds(lines: list[str]) -> list[Embed]:
    """Rebuild embeds that were copied by hand, which puts each part on a line of its own."""
    embeds = [Embed()]
    for above, line, below in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if _REST_TITLE.fullmatch(line) or _DEATH_SAVE_TITLE.fullmatch(line):
            embeds.append(Embed(title=line))
        elif _DEATH_SAVE_FOOTER.fullmatch(line):
            embeds[-1] = replace(embeds[-1], footer=line)
        elif line.casefold() in (_HP_FIELD, _SAVES_FIELD):
            if line.casefold() == _HP_FIELD and not _REST_TITLE.fullmatch(above):
                embeds.append(Embed(author=above))
            embeds[-1] = replace(embeds[-1], fields=(*embeds[-1].fields, (line, below)))
    return embeds


def _find_mentions(message: Message) -> Iterator[_Mention]:
    lines = _clean_lines(message.content)
    yield from _parse_lines(lines)
    for embed in (*_rebuild_pasted_embeds(lines), *message.embeds):
        if combatant := _parse_embed(embed):
            yield _Mention(combatant, is_change=bool(embed.title))
        yield from _parse_lines(_clean_lines(embed.footer))
    for sheet in _find_sheets(message):
        if sheet.name and (found := _search(_REQUIRED["HP"], sheet)):
            yield _Mention(Combatant(sheet.name, _hit_points_from_match(found)))


def _can_be_same_combatant(mention: _Mention, earlier: Combatant) -> bool:
    """Return whether a mention repeats earlier numbers, or is a change with the same max HP."""
    new, old = mention.combatant.hit_points, earlier.hit_points
    if mention.is_change:
        return (new and new.maximum) == (old and old.maximum)
    return new == old and mention.combatant.saves == earlier.saves


def _rows_without_hp(lines: list[str]) -> Iterator[str]:
    """Yield the name on each row of an initiative tracker that gives no HP and is no group."""
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        heads_a_group = below.startswith("- ") and not line.startswith("- ") and "<" not in line
        is_read = heads_a_group or _LARGE_GROUP.fullmatch(line) or gives_hit_points(line)
        if not is_read and (row := _ROW.match(line)):
            yield row["name"].strip()


def read_hit_points(message: Message) -> HPReport:
    """Return everyone whose HP the message gives, or refuse if there is nobody."""
    _require_message_size(message)
    latest: dict[str, Combatant] = {}
    unclear = set()
    for mention in _find_mentions(message):
        key = mention.combatant.name.casefold()
        if key in latest and not _can_be_same_combatant(mention, latest[key]):
            unclear.add(key)
        latest[key] = mention.combatant
    lines = _clean_lines(message.content)
    groups = tuple(group["name"] for group in map(_LARGE_GROUP.fullmatch, lines) if group)
    is_tracker = bool(groups) or any(re.match(_INITIATIVE, line) for line in lines)
    if not (latest or groups):
        raise Refusal(
            "I found no HP there. I look for Avrae's initiative tracker, an attack's or spell's "
            "result, !g hp, !g status, !g ds, a rest or !sheet, with HP such as “Pip: 22/45”."
        )
    return HPReport(
        tuple(combatant for key, combatant in latest.items() if key not in unclear),
        tuple(combatant.name for key, combatant in latest.items() if key in unclear),
        groups,
        tuple(_rows_without_hp(lines)) if is_tracker else (),
        is_tracker,
    )


def is_from_avrae(text: str) -> bool:
    """Return whether pasted text has HP written as only Avrae writes them."""
    return any(map(_AVRAE_MARKERS.search, _clean_lines(text)))


def gives_hit_points(line: str) -> bool:
    """Return whether one line names someone, and gives their HP."""
    return any(_parse_lines(_clean_lines(line)))
