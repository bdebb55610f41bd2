"""HP from Avrae's tracker, and from its attack, status, rest, sheet and HP messages."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec import Struct

from bot.engine.messages import Message
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers.avrae import sheet
from bot.games.dnd5e.importers.avrae.message import cleaned, lines_of, require_within_limit
from bot.games.dnd5e.importers.avrae.notation import IN_A_FIGHT, OUT_OF_A_FIGHT, HitPoints, hp_in

_FIELD = "hit points"
_LABELS = (_FIELD, "hp")
_NAME = r"(?P<name>[^<]{1,100}?)"
# What comes before a name in the tracker: an initiative, with # on its turn, or - in a group.
_PLACE = r"(?:(?:# ?)?-?[0-9]{1,9}: |- )?"
_CHANGED_IN_A_FIGHT = re.compile(rf"{_NAME}: {IN_A_FIGHT}")
_CHANGED_OUT_OF_A_FIGHT = re.compile(rf"{_NAME}: {OUT_OF_A_FIGHT}")
_LISTED = re.compile(rf"{_PLACE}{_NAME} {IN_A_FIGHT}")
# Avrae names a monster by its first two letters and a number, unless it is told otherwise.
_MONSTERS_NAME = re.compile("[A-Z]{2}[0-9]+")
# What only Avrae writes, and nobody types into Update HP.
_SIGNS = re.compile(
    rf"{IN_A_FIGHT}|/[0-9]+(?: \([0-9]+ temp\))? \([+-][0-9]+\)$|^Hit Points$|^Proficiency Bonus:"
)

Kind = Literal["character", "monster", "unknown"]


class Combatant(Struct, frozen=True):
    """Someone whom a message names. `hit_points` is None if Avrae hides them behind a word.

    Only a character has HP out of a fight. "monster" is a guess from the name, which should not
    overrule a character who is called just that.
    """

    name: str
    hit_points: HitPoints | None
    kind: Kind = "unknown"

    @property
    def hidden(self) -> bool:
        return self.hit_points is None


class Findings(Struct, frozen=True):
    """Each name once, in the message's order. Names given HP that disagree are only `unclear`."""

    combatants: tuple[Combatant, ...]
    unclear: tuple[str, ...] = ()


class _Mention(Struct, frozen=True):
    """A combatant as one line gives them. A line that reports a change outdates those above it."""

    combatant: Combatant
    is_change: bool = False


def _in_a_fight(found: re.Match[str]) -> Combatant:
    kind: Kind = "monster" if _MONSTERS_NAME.fullmatch(found["name"]) else "unknown"
    return Combatant(found["name"], None if found["hidden"] else hp_in(found), kind)


def _on_line(line: str) -> _Mention | None:
    if found := _CHANGED_IN_A_FIGHT.match(line):
        return _Mention(_in_a_fight(found), is_change=True)
    if found := _LISTED.match(line):
        return _Mention(_in_a_fight(found))
    found = _CHANGED_OUT_OF_A_FIGHT.fullmatch(line)
    if found and found["name"].casefold() not in _LABELS:
        return _Mention(Combatant(found["name"], hp_in(found), "character"), is_change=True)
    return None


def _on_lines(lines: list[str]) -> Iterator[_Mention]:
    for mention in filter(None, map(_on_line, lines)):
        # After an open bracket, what looks like HP is a note about someone who has none.
        name = mention.combatant.name
        if name.count("(") <= name.count(")"):
            yield mention


def _in_field(name: str, label: str, value: str) -> Iterator[_Mention]:
    if name and cleaned(label).casefold() == _FIELD:
        for line in lines_of(value)[:1]:
            if found := re.fullmatch(OUT_OF_A_FIGHT, line):
                yield _Mention(Combatant(name, hp_in(found), "character"))


def _mentions(message: Message) -> Iterator[_Mention]:
    lines = lines_of(message.content)
    yield from _on_lines(lines)
    # An embed that is copied by hand has its author, a field's name and its value on three lines.
    for (name, label), value in zip(pairwise(lines), lines[2:], strict=False):
        yield from _in_field(name, label, value)
    for embed in message.embeds:
        author = cleaned(embed.author)
        for label, value in embed.fields:
            yield from _in_field(author, label, value)
        yield from _on_lines(lines_of(embed.footer))
    for name, hit_points in sheet.named_hit_points(message):
        yield _Mention(Combatant(name, hit_points, "character"))


def _maximum(combatant: Combatant) -> int | None:
    return combatant.hit_points.maximum if combatant.hit_points else None


def _agrees(mention: _Mention, earlier: Combatant) -> bool:
    """Return whether both can be one combatant: unchanged, or since hurt or healed."""
    if mention.is_change:
        return _maximum(mention.combatant) == _maximum(earlier)
    return mention.combatant.hit_points == earlier.hit_points


def read_hit_points(message: Message) -> Findings:
    """Return everyone whose HP the message gives, or refuse with what was looked for."""
    require_within_limit(message)
    latest: dict[str, Combatant] = {}
    unclear = set()
    for mention in _mentions(message):
        key = mention.combatant.name.casefold()
        if key in latest and not _agrees(mention, latest[key]):
            unclear.add(key)
        latest[key] = mention.combatant
    if not latest:
        raise Refusal(
            "I found no HP there. I look for Avrae's initiative tracker, an attack's or spell's "
            "result, !g hp, !g status, a rest or !sheet, with HP such as “Pip: 22/45”."
        )
    return Findings(
        tuple(combatant for key, combatant in latest.items() if key not in unclear),
        tuple(combatant.name for key, combatant in latest.items() if key in unclear),
    )


def is_from_avrae(text: str) -> bool:
    """Return whether pasted text has HP written as only Avrae writes them."""
    return any(map(_SIGNS.search, lines_of(text)))


def gives_hit_points(line: str) -> bool:
    """Return whether one line names someone, and gives their HP."""
    return any(_on_lines(lines_of(line)))
