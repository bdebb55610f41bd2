"""Where Foundry keeps what gives traits."""

from bot.games.dnd5e.importers import features
from bot.games.dnd5e.importers.features import Feature, Gift, Gifts, bare_name
from bot.games.dnd5e.importers.foundry import medicine
from bot.games.dnd5e.importers.foundry.actor import Actor
from bot.games.dnd5e.importers.foundry.effects import in_use, system_of
from bot.games.dnd5e.importers.json_values import Node

_SAVES = "The death save"
_SAVE_BONUSES = ("bonuses.abilities.save", "attributes.death.bonuses.save")
_FLAGS = {
    "halflingLucky": ("race", "halfling luck"),
    "reliableTalent": ("class", "reliable talent"),
    "diamondSoul": ("class", "diamond soul"),
}


def read(actor: Actor) -> dict[str, Gift]:
    gifts = Gifts(
        features=_features(actor),
        save_bonus=sum(int(actor.value(path, _SAVES)) for path in _SAVE_BONUSES),
        save_bonus_from=tuple(
            change.effect for path in _SAVE_BONUSES for change in actor.changes(path, _SAVES)
        ),
        con_save=actor.value("abilities.con.proficient", "The Constitution save") >= 1,
        save_advantage=actor.value("attributes.death.roll.mode", _SAVES) > 0,
        medicine_advantage=medicine.has_advantage(actor),
        medicine_training=medicine.training(actor),
        proficiency=actor.proficiency,
        bard_level=actor.class_levels.get("bard", 0),
    )
    return features.traits(gifts, actor.notes)


def _features(actor: Actor) -> set[Feature]:
    found = {feature for flag, feature in _FLAGS.items() if actor.flag(flag, "The sheet")}
    for item in actor.root["items"]:
        names = {bare_name(item["name"].text), bare_name(system_of(item)["identifier"].text)}
        found |= {(group, name) for name in names for group in _groups(actor, item, name)}
    return found


def _groups(actor: Actor, item: Node, name: str) -> tuple[str, ...]:
    system = system_of(item)
    if item["type"].keyword != "feat":
        return ("item",) if in_use(item) else ()
    if group := system["type.value"].keyword:
        return (group,)
    # Old files do not group their features, so only a halfling's Lucky is the racial one.
    race = f"{system['requirements'].text} {actor.system['details.race'].text}"
    if name in ("lucky", "luck") and "halfling" not in race.lower():
        return ("feat",)
    return "race", "class", "feat"
