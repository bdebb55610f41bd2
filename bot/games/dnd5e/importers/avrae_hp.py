"""HP from Avrae's tracker, and from its attack, status, rest, death save and HP messages."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Embed, Message
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers import avrae_sheet
from bot.games.dnd5e.importers.avrae_sheet import COMBAT_HP, SHEET_HP, clean_lines, clean_text

_HP_FIELD, _SAVES_FIELD = "hit points", "death saves"
_LABELS = (_HP_FIELD, "hp")
_NAME = r"(?P<name>[^<]{1,100}?)"
# What comes before a name in the tracker: an initiative, with # on its turn, or - in a group.
_INITIATIVE = r"(?:# ?)?-?[0-9]{1,9}:"
_PLACE = rf"(?:{_INITIATIVE} |- )?"
_ROW = re.compile(rf"(?:{_INITIATIVE}|- |(?=.*<))(?P<name>[^<(]+)")
_COMBAT_CHANGE = re.compile(rf"{_NAME}: {COMBAT_HP}")
_SHEET_CHANGE = re.compile(rf"{_NAME}: {SHEET_HP}")
_TRACKER_ENTRY = re.compile(rf"{_PLACE}{_NAME} {COMBAT_HP}")
_LARGE_GROUP = re.compile(rf"{_PLACE}{_NAME} \([0-9]+ combatants\)")
_REST_TITLE = re.compile(rf"{_NAME} (?:took a (?:Long|Short) Rest|reset all counters)!")
_DEATH_SAVE_TITLE = re.compile(rf"{_NAME} (?:makes|succeeds|fails) a Death Save!")
_DEATH_SAVE_FOOTER = re.compile(rf"{_NAME} is (?:(?P<up>UP with 1 HP)|STABLE|DEAD)!")
_SAVES = re.compile(r"F (?P<failures>[〇◉]{3}) \| (?P<successes>[〇◉]{3}) S")
# What only Avrae writes, and nobody types into Update HP. People do type "9/27 (+4 temp)".
_CHANGE = r"/[0-9]+(?: \([0-9]+ temp\) \(| \((?!\+[0-9]+ temp\))(?:[+-][0-9]|[^=]{1,200}=))"
_AVRAE_MARKERS = re.compile(
    rf"{COMBAT_HP}|{_CHANGE}|{_SAVES.pattern}| \([0-9]+ combatants\)$"
    r"|^Hit Points$|^Proficiency Bonus:"
)


class DeathSaves(Struct, frozen=True):
    successes: int
    failures: int


class Combatant(Struct, frozen=True):
    """Someone whom a message names. `hit_points` is None if Avrae shows a word, as in Bloodied."""

    name: str
    hit_points: avrae_sheet.HitPoints | None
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
            hit_points = None if is_hidden else avrae_sheet.hit_points_from_match(found)
            yield _Mention(Combatant(found["name"], hit_points), found.re is not _TRACKER_ENTRY)


def _match_field(embed: Embed, label: str, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
    values = (value for name, value in embed.fields if clean_text(name).casefold() == label)
    lines = clean_lines(next(values, ""))
    return re.fullmatch(pattern, lines[0]) if lines else None


def _parse_embed(embed: Embed) -> Combatant | None:
    """Return the combatant in a status, rest or death save embed, or None for any other."""
    title = clean_text(embed.title)
    saved = _DEATH_SAVE_TITLE.fullmatch(title)
    fate = _DEATH_SAVE_FOOTER.fullmatch(clean_text(embed.footer))
    named = _REST_TITLE.fullmatch(title) or saved or fate
    if not (name := named["name"] if named else clean_text(embed.author)):
        return None
    marks, saves = _match_field(embed, _SAVES_FIELD, _SAVES), None
    if marks:
        saves = DeathSaves(marks["successes"].count("◉"), marks["failures"].count("◉"))
    if found := _match_field(embed, _HP_FIELD, SHEET_HP):
        hit_points = avrae_sheet.hit_points_from_match(found)
        # Above 0 HP, any saves are left over from an earlier fall.
        return Combatant(name, hit_points, saves if hit_points.current <= 0 else None)
    if fate and fate["up"]:
        return Combatant(name, avrae_sheet.HitPoints(1, None, None))
    if saves and (saved or fate):
        return Combatant(name, avrae_sheet.HitPoints(0, None, None), saves)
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
    lines = clean_lines(message.content)
    yield from _parse_lines(lines)
    for embed in (*_rebuild_pasted_embeds(lines), *message.embeds):
        if combatant := _parse_embed(embed):
            yield _Mention(combatant, is_change=bool(embed.title))
        yield from _parse_lines(clean_lines(embed.footer))
    for name, hit_points in avrae_sheet.named_hit_points(message):
        yield _Mention(Combatant(name, hit_points))


def _can_be_same_combatant(mention: _Mention, earlier: Combatant) -> bool:
    """Return whether a mention repeats earlier numbers, or is a change with the same max HP."""
    new, old = mention.combatant.hit_points, earlier.hit_points
    if mention.is_change:
        return (new and new.maximum) == (old and old.maximum)
    return new == old and mention.combatant.saves == earlier.saves


def _rows_without_hp(lines: list[str]) -> Iterator[str]:
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        heads_a_group = below.startswith("- ") and not line.startswith("- ") and "<" not in line
        is_read = heads_a_group or _LARGE_GROUP.fullmatch(line) or gives_hit_points(line)
        if not is_read and (row := _ROW.match(line)):
            yield row["name"].strip()


def read_hit_points(message: Message) -> HPReport:
    """Return everyone whose HP the message gives, or refuse if there is nobody."""
    avrae_sheet.require_message_size(message)
    latest: dict[str, Combatant] = {}
    unclear = set()
    for mention in _find_mentions(message):
        key = mention.combatant.name.casefold()
        if key in latest and not _can_be_same_combatant(mention, latest[key]):
            unclear.add(key)
        latest[key] = mention.combatant
    lines = clean_lines(message.content)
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
    return any(map(_AVRAE_MARKERS.search, clean_lines(text)))


def gives_hit_points(line: str) -> bool:
    """Return whether one line names someone, and gives their HP."""
    return any(_parse_lines(clean_lines(line)))
