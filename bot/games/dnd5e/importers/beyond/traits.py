"""Where D&D Beyond keeps what gives traits."""

from bot.games.dnd5e.importers import features
from bot.games.dnd5e.importers.beyond import medicine
from bot.games.dnd5e.importers.beyond.character import Character
from bot.games.dnd5e.importers.features import Feature, Gifts, bare_name
from bot.games.dnd5e.importers.json_values import Node


def read(character: Character) -> dict[str, str]:
    saves = character.bonuses("saving-throws", "death-saving-throws")
    songs = [
        feature.class_level
        for feature in character.features.values()
        if ("class", bare_name(feature.name)) == features.SONG_OF_REST
    ]
    gifts = Gifts(
        features=_features(character),
        save_bonus=sum(bonus for _, bonus in saves),
        # Advantage on all saves or all checks nearly always has a condition, stated or not.
        save_advantage=bool(character.unconditional("advantage", "death-saving-throws")),
        medicine_advantage=bool(character.unconditional("advantage", "medicine")),
        medicine_training=medicine.training(character),
        proficiency=character.proficiency,
        bard_level=max(songs, default=0),
    )
    return features.traits(gifts, character.notes)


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
