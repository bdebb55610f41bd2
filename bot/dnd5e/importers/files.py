"""Telling what a file is from what is in it."""

import json

from bot.dnd5e.importers import beyond, foundry
from bot.dnd5e.importers.node import Node
from bot.dnd5e.importers.reading import Reading
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import quoted

HOW = (
    "From D&D Beyond: make the character public, open "
    "character-service.dndbeyond.com/character/v5/character/ followed by the number in their "
    "sheet's address, and save that as a file. From Foundry: right-click the character in the "
    "Actors tab, and choose Export Data."
)
_WRAPPERS = ("data", "character", "actor")
_MOST_WRAPPERS = 6


def _wrong(cause: str) -> Refusal:
    return Refusal(f"{cause} {HOW}")


def _parse(data: bytes) -> object:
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
        causes = {
            "": "That file is empty.",
            "%": "That is a PDF, and I need the character's JSON.",
            "<": "That is a saved web page, and I need the raw JSON.",
            "{": f"That file is cut off or damaged, at line {error.lineno}.",
        }
        cause = causes.get(error.doc.lstrip()[:1], "That file is not JSON.")
    except ValueError:
        cause = "That file holds an absurdly large number."
    raise _wrong(cause)


def _read_actor(actor: Node) -> Reading:
    places = ("_stats.systemId", "_stats.exportSource.systemId", "flags.exportSource.system")
    game = next((actor[place].text for place in places if actor[place]), "dnd5e")
    if game != "dnd5e":
        raise _wrong(f"That Foundry actor is from {quoted(game)}, not the dnd5e system.")
    if (kind := actor["type"].text) != "character":
        what = "an NPC" if kind == "npc" else f"of the type {quoted(kind)}"
        raise _wrong(
            f"That Foundry actor is {what}, not a player character: use /character create."
        )
    if not foundry.system_of(actor)["abilities.con.value"].given:
        raise _wrong("That Foundry actor has no Con score, so it is not from the dnd5e system.")
    return foundry.read(actor)


def read(data: bytes) -> Reading:
    outer = Node(_parse(data))
    layers, seen = [outer], []
    for _ in range(_MOST_WRAPPERS):
        for node in layers:
            # An actor first: its `data` is no wrapper, and its flags may hold a Beyond character.
            if node["type"].text and node["items"].value is not None:
                return _read_actor(node)
            if isinstance(node.value, dict) and {"baseHitPoints", "classes"} <= node.value.keys():
                return beyond.read(node)
        seen += layers
        layers = [node[key] for node in layers for key in _WRAPPERS if node[key]]
    if any(node["success"].value is False or node["errorCode"] for node in seen):
        raise _wrong("That is D&D Beyond's error reply: the character is private, or is not there.")
    if any(node["averageHitPoints"] or node["challengeRatingId"] for node in seen):
        raise _wrong("That is a monster or NPC, not a player character: use /character create.")
    raise _wrong("That is not a D&D Beyond or Foundry character.")
