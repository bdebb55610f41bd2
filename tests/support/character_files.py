"""Small character files of our own, in D&D Beyond's and Foundry's shapes."""

import json

from bot.games.dnd5e.importers import character_files


def reading_of(file):
    return character_files.read_character_file(
        file if isinstance(file, bytes) else json.dumps(file).encode()
    )


def scores(con=None, wis=None, intelligence=None):
    return [{"id": 3, "value": con}, {"id": 4, "value": intelligence}, {"id": 5, "value": wis}]


def beyond_class(level, die, first=True, used=0, features=()):
    return {
        "level": level,
        "isStartingClass": first,
        "hitDiceUsed": used,
        "definition": {"hitDice": die},
        "classFeatures": [{"definition": {"id": id}} for id in features],
    }


def modifier(kind, about, value=None, source=1, **more):
    return {"type": kind, "subType": about, "value": value, "componentId": source, **more}


def beyond_item(id, name="Trinket", equipped=True, attunes=False, attuned=False, **more):
    definition = {"id": id, "name": name, "canAttune": attunes}
    return {"definition": definition, "equipped": equipped, "isAttuned": attuned, **more}


def beyond(**changes):
    """Wren: level 5, d10, Con 14, Wis 12, fixed HP. So 44 HP and Medicine +1."""
    return {
        "name": "Wren",
        "baseHitPoints": 34,
        "removedHitPoints": 0,
        "preferences": {"hitPointType": 1},
        "classes": [beyond_class(5, 10)],
        "stats": scores(14, 12, 18),
        "bonusStats": scores(),
        "overrideStats": scores(),
        "modifiers": {},
        "inventory": [],
        **changes,
    }


def beyond_feature(name, id=1, level=None):
    return {"definition": {"id": id, "name": name, "requiredLevel": level}}


def foundry_class(levels=5, die="d10", spent=0, hp=None, keyed=False, name=""):
    hp = hp or {"1": "max", **{str(level): "avg" for level in range(2, 21)}}
    steps = [{"type": "Trait", "value": {}}, {"type": "HitPoints", "value": hp}]
    advancement = {f"id{n}": step for n, step in enumerate(steps)} if keyed else steps
    hit_dice = {"denomination": die, "spent": spent}
    return {
        "name": name,
        "type": "class",
        "system": {"levels": levels, "hd": hit_dice, "advancement": advancement},
    }


def effect(key, value, mode=2, **more):
    return {"changes": [{"key": key, "value": value, "mode": mode}], "transfer": True, **more}


def foundry_item(*effects, name="Trinket", id="item1", **system):
    return {
        "_id": id,
        "name": name,
        "type": "equipment",
        "effects": list(effects),
        "system": system,
    }


def foundry_feature(name, group, *effects, **system):
    return foundry_item(*effects, name=name, type={"value": group}, **system) | {"type": "feat"}


def foundry(*items, classes=None, hp=None, med=None, system=None, attributes=None, **changes):
    """The same Wren."""
    return {
        "name": "Wren",
        "type": "character",
        "_stats": {"systemId": "dnd5e"},
        "system": {
            "abilities": {"con": {"value": 14}, "wis": {"value": 12}, "int": {"value": 18}},
            "attributes": {"hp": {"max": None, **(hp or {})}, **(attributes or {})},
            "skills": {"med": {"value": 0, "ability": "wis", **(med or {})}},
            **(system or {}),
        },
        "items": [*(classes or [foundry_class()]), *items],
        "effects": [],
        **changes,
    }
