"""Detecting whether an uploaded file is from D&D Beyond or Foundry, and importing it."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers import beyond, foundry
from bot.games.dnd5e.importers.foundry_actor import system_of
from bot.games.dnd5e.importers.imported import ImportedCharacter
from bot.games.dnd5e.importers.json_values import JsonNode

BEYOND_ADDRESS = "character-service.dndbeyond.com/character/v5/character/"
_HOW_TO_EXPORT = (
    "From D&D Beyond: make the character public, open "
    f"{BEYOND_ADDRESS} followed by the number in their "
    "sheet's address, and save that as a file. From Foundry: right-click the character in the "
    "Actors tab, and choose Export Data. From anywhere else: type the numbers into "
    "/character create."
)
_IS_A_PDF = "That is a PDF, and I need the character's JSON."
_MOST_VALUES = 250_000  # an empty list is 3 bytes in a file, and over 60 in memory
_MOST_WRAPPERS = 6
_MOST_IN_A_LAYER = 1_000
_WEB_PAGE = re.compile(r"<(!doctype html|html|head|body|meta)\b", re.IGNORECASE)


def _refusal(cause: str) -> Refusal:
    """Return a refusal that gives the cause, and then says how to export a character."""
    return Refusal(f"{cause} {_HOW_TO_EXPORT}")


def _parse_json(data: bytes) -> object:
    if sum(map(data.count, (b",", b"[", b"{"))) > _MOST_VALUES:
        raise _refusal("That file holds far more than any character has.")
    try:
        return json.loads(data)
    except RecursionError:
        raise _refusal("That file is nested far too deeply to be a character.") from None
    except UnicodeDecodeError as error:
        if data.startswith(b"%PDF"):
            cause = _IS_A_PDF
        elif error.end >= len(error.object):
            cause = "That file is cut off."
        else:
            cause = "That file is not Unicode text. If you edited it, save it as UTF-8."
    except json.JSONDecodeError as error:
        cause = _explain_invalid_json(error)
    except ValueError:
        cause = "That file holds an absurdly large number."
    raise _refusal(cause)


def _explain_invalid_json(error: json.JSONDecodeError) -> str:
    start = error.doc.lstrip()[:2000]
    if not start:
        return "That file is empty."
    if start.startswith("%PDF"):
        return _IS_A_PDF
    if start.startswith(("{", "[")):
        return f"That file is cut off or damaged, at line {error.lineno}."
    if _WEB_PAGE.search(start):
        return "That is a saved web page, and I need the raw JSON."
    if start.startswith("<"):
        return "That is XML, so it is another product's sheet, which I cannot read."
    return "That file is not JSON."


def _read_foundry_actor(actor: JsonNode) -> ImportedCharacter:
    """Import a Foundry actor, or refuse unless it is a player character of the dnd5e system."""
    places = ("_stats.systemId", "_stats.exportSource.systemId", "flags.exportSource.system")
    game = next((actor[place].text for place in places if actor[place]), "dnd5e")
    if game != "dnd5e":
        raise _refusal(f"That Foundry actor is from {quoted(game)}, not the dnd5e system.")
    if (kind := actor["type"].keyword) != "character":
        what = "an NPC" if kind == "npc" else f"of the type {quoted(kind)}"
        raise _refusal(
            f"That Foundry actor is {what}, not a player character: use /character create."
        )
    if not system_of(actor)["abilities.con.value"].is_given:
        raise _refusal("That Foundry actor has no Con score, so it is not from the dnd5e system.")
    return foundry.read_actor(actor)


def _is_foundry_actor(node: JsonNode) -> bool:
    has_system = isinstance(system_of(node).value, dict)
    return bool(node["type"].keyword) and node["items"].value is not None and has_system


def _is_beyond_character(node: JsonNode) -> bool:
    return isinstance(node.value, dict) and {"baseHitPoints", "classes"} <= node.value.keys()


def _child_containers(layer: list[JsonNode]) -> Iterator[JsonNode]:
    """Yield the objects and lists that are directly inside the JSON nodes in `layer`."""
    for node in layer:
        if isinstance(node.value, dict | list):
            entries = node.value.values() if isinstance(node.value, dict) else node.value
            yield from (JsonNode(entry) for entry in entries if isinstance(entry, dict | list))


def read_character_file(data: bytes) -> ImportedCharacter:
    """Return the character in an uploaded file, or refuse by saying what the file is instead."""
    layer, seen = [JsonNode(_parse_json(data))], []
    # Tools wrap a character under any name. The outermost counts: an actor's flags may hold more.
    for _ in range(_MOST_WRAPPERS):
        found = [node for node in layer if _is_foundry_actor(node) or _is_beyond_character(node)]
        if len(found) > 1:
            raise _refusal("That file holds more than one character. Export each on their own.")
        if found:
            read = _read_foundry_actor if _is_foundry_actor(found[0]) else beyond.read_character
            return read(found[0])
        seen += layer
        layer = list(islice(_child_containers(layer), _MOST_IN_A_LAYER))
    if any(node["success"].value is False or node["errorCode"] for node in seen):
        raise _refusal(
            "That is D&D Beyond's error reply: the character is private, or is not there."
        )
    if any(node["averageHitPoints"] or node["challengeRatingId"] for node in seen):
        raise _refusal("That is a monster or NPC, not a player character: use /character create.")
    raise _refusal(
        "That is not a D&D Beyond or Foundry character. It may be another product's sheet."
    )
