"""Telling what a file is from what is in it."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers import beyond, foundry
from bot.games.dnd5e.importers.findings import Reading
from bot.games.dnd5e.importers.foundry_actor import system_of
from bot.games.dnd5e.importers.json_values import Node

BEYOND_ADDRESS = "character-service.dndbeyond.com/character/v5/character/"
HOW = (
    "From D&D Beyond: make the character public, open "
    f"{BEYOND_ADDRESS} followed by the number in their "
    "sheet's address, and save that as a file. From Foundry: right-click the character in the "
    "Actors tab, and choose Export Data. From anywhere else: type the numbers into "
    "/character create."
)
_MOST_VALUES = 250_000  # an empty list is 3 bytes in a file, and over 60 in memory
_MOST_WRAPPERS = 6
_MOST_IN_A_LAYER = 1_000
_WEB_PAGE = re.compile(r"<(!doctype html|html|head|body|meta)\b", re.IGNORECASE)


def _wrong(cause: str) -> Refusal:
    return Refusal(f"{cause} {HOW}")


def _parse(data: bytes) -> object:
    if sum(map(data.count, (b",", b"[", b"{"))) > _MOST_VALUES:
        raise _wrong("That file holds far more than any character has.")
    try:
        return json.loads(data)
    except RecursionError:
        raise _wrong("That file is nested far too deeply to be a character.") from None
    except UnicodeDecodeError as error:
        if data.startswith(b"%PDF"):
            cause = "That is a PDF, and I need the character's JSON."
        elif error.end >= len(error.object):
            cause = "That file is cut off."
        else:
            cause = "That file is not Unicode text. If you edited it, save it as UTF-8."
    except json.JSONDecodeError as error:
        cause = _why_not_json(error)
    except ValueError:
        cause = "That file holds an absurdly large number."
    raise _wrong(cause)


def _why_not_json(error: json.JSONDecodeError) -> str:
    start = error.doc.lstrip()[:2000]
    if not start:
        return "That file is empty."
    if start.startswith("%PDF"):
        return "That is a PDF, and I need the character's JSON."
    if start.startswith(("{", "[")):
        return f"That file is cut off or damaged, at line {error.lineno}."
    if _WEB_PAGE.search(start):
        return "That is a saved web page, and I need the raw JSON."
    if start.startswith("<"):
        return "That is XML, so it is another product's sheet, which I cannot read."
    return "That file is not JSON."


def _read_actor(actor: Node) -> Reading:
    places = ("_stats.systemId", "_stats.exportSource.systemId", "flags.exportSource.system")
    game = next((actor[place].text for place in places if actor[place]), "dnd5e")
    if game != "dnd5e":
        raise _wrong(f"That Foundry actor is from {quoted(game)}, not the dnd5e system.")
    if (kind := actor["type"].keyword) != "character":
        what = "an NPC" if kind == "npc" else f"of the type {quoted(kind)}"
        raise _wrong(
            f"That Foundry actor is {what}, not a player character: use /character create."
        )
    if not system_of(actor)["abilities.con.value"].given:
        raise _wrong("That Foundry actor has no Con score, so it is not from the dnd5e system.")
    return foundry.read(actor)


def _is_actor(node: Node) -> bool:
    has_system = isinstance(system_of(node).value, dict)
    return bool(node["type"].keyword) and node["items"].value is not None and has_system


def _is_beyond(node: Node) -> bool:
    return isinstance(node.value, dict) and {"baseHitPoints", "classes"} <= node.value.keys()


def _inside(layer: list[Node]) -> Iterator[Node]:
    for node in layer:
        if isinstance(node.value, dict | list):
            entries = node.value.values() if isinstance(node.value, dict) else node.value
            yield from (Node(entry) for entry in entries if isinstance(entry, dict | list))


def read(data: bytes) -> Reading:
    layer, seen = [Node(_parse(data))], []
    # Tools wrap a character under any name. The outermost counts: an actor's flags may hold more.
    for _ in range(_MOST_WRAPPERS):
        found = [node for node in layer if _is_actor(node) or _is_beyond(node)]
        if len(found) > 1:
            raise _wrong("That file holds more than one character. Export each on their own.")
        if found:
            return _read_actor(found[0]) if _is_actor(found[0]) else beyond.read(found[0])
        seen += layer
        layer = list(islice(_inside(layer), _MOST_IN_A_LAYER))
    if any(node["success"].value is False or node["errorCode"] for node in seen):
        raise _wrong("That is D&D Beyond's error reply: the character is private, or is not there.")
    if any(node["averageHitPoints"] or node["challengeRatingId"] for node in seen):
        raise _wrong("That is a monster or NPC, not a player character: use /character create.")
    raise _wrong(
        "That is not a D&D Beyond or Foundry character. It may be another product's sheet."
    )
