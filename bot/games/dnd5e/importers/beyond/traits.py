"""Where D&D Beyond keeps what gives traits."""

from bot.games.dnd5e.importers import features
from bot.games.dnd5e.importers.beyond import medicine
from bot.games.dnd5e.importers.beyond.character import Character
from bot.games.dnd5e.importers.features import Feature, Gift, Gifts, bare_name
from bot.games.dnd5e.importers.json_values import Node


def read(character: Character) -> dict[str, Gift]:
    saves = character.unconditional("bonus", "saving-throws", "death-saving-throws")
    songs = [
        feature.class_level
        for feature in character.features.values()
        if ("class", bare_name(feature.name)) == features.SONG_OF_REST
    ]
    gifts = Gifts(
        features=_features(character),
        save_bonus=sum(character.amount(bonus) for _, bonus in saves),
        save_bonus_from=tuple(_giver(character, g, bonus) for g, bonus in saves if bonus["value"]),
        con_save=_has_con_save(character),
        # Advantage on all saves or all checks nearly always has a condition, stated or not.
        save_advantage=bool(character.unconditional("advantage", "death-saving-throws")),
        medicine_advantage=bool(character.unconditional("advantage", "medicine")),
        medicine_training=medicine.training(character),
        proficiency=character.proficiency,
        bard_level=max(songs, default=0),
    )
    return features.traits(gifts, character.notes)


def _giver(character: Character, group: str, modifier: Node) -> str:
    """Return the name of the item, feature or feat that a modifier belongs to, if it is listed."""
    id, root = modifier["componentId"].text, character.root
    if group == "item":
        return character.worn[id]["name"].text
    if group == "class":
        return character.features[id].name if id in character.features else ""
    givers = {"feat": root["feats"], "race": root["race.racialTraits"]}.get(group, ())
    return next((g["definition.name"].text for g in givers if g["definition.id"].text == id), "")


def _has_con_save(character: Character) -> bool:
    """Return whether they are proficient. A file lists a second class's saves, which it lacks."""

    def counts(group: str, modifier: Node) -> bool:
        feature = character.features.get(modifier["componentId"].text)
        if group != "class" or feature is None or feature.of_first_class:
            return True
        return not bare_name(feature.name).startswith(("proficiencies", "core "))

    found = character.unconditional("proficiency", "constitution-saving-throws")
    return any(counts(group, modifier) for group, modifier in found)


def _features(character: Character) -> set[Feature]:
    root = character.root
    found = [("feat", feat["definition.name"].text) for feat in root["feats"]]
    found += [("item", item["name"].text) for item in character.worn.values()]
    replaced = _replaced(root["optionalOrigins"], "affectedRacialTraitId")
    found += [
        ("race", trait["definition.name"].text)
        for trait in root["race.racialTraits"]
        if trait["definition.id"].text not in replaced
        and trait["definition.requiredLevel"].number() <= character.level
    ]
    replaced = _replaced(root["optionalClassFeatures"], "affectedClassFeatureId")
    found += [
        ("class", feature.name)
        for key, feature in character.features.items()
        if feature.reached and key not in replaced
    ]
    return {(group, bare_name(name)) for group, name in found}


def _replaced(options: Node, key: str) -> set[str]:
    return {option[key].text for option in options if option[key].given}
