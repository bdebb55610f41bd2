"""Reading a Foundry actor's max HP, Medicine, kits and traits."""

from bot.engine.formatting import count
from bot.games.dnd5e.importers import features, foundry_actor, imported
from bot.games.dnd5e.importers.features import KIT_USES, Calculation, ClassLevels, Feature
from bot.games.dnd5e.importers.foundry_actor import ABILITIES, Actor, names_of, system_of
from bot.games.dnd5e.importers.imported import CurrentState, ImportedCharacter
from bot.games.dnd5e.importers.json_values import JsonNode

_MAX_HP_PATH, _MAX_HP = "attributes.hp.max", "Max HP"


def _read_max_hp(actor: Actor) -> Calculation:
    """Return max HP, with a second total and a note if only some levels have HP recorded."""
    if stored := actor.system[_MAX_HP_PATH].as_int():
        changed = _sum_with_max_hp_effects(actor, [("stored", stored)])
        if changed.total != stored:
            return changed
        return Calculation(stored, f"{stored}, as stored on the sheet")
    levels: list[tuple[int | None, int]] = []
    for item, c in zip(actor.class_items, actor.classes, strict=True):
        levels += [(hp, c.die) for hp in _hp_by_level(system_of(item), c)]
    recorded = [hp for hp, _ in levels if hp is not None]
    assumed = [features.average_hp(die) for hp, die in levels if hp is None]
    if not recorded:
        actor.notes.append(features.FIXED_HP_NOTE)
        _, first_die = levels[0]
        return _max_hp_from_rolls(actor, [first_die, *assumed[1:]])
    max_hp = _max_hp_from_rolls(actor, recorded)
    if not assumed:
        return max_hp
    other = _max_hp_from_rolls(actor, recorded + assumed).total
    actor.notes.append(
        f"No HP are recorded for {count(len(assumed), 'level')}. Max HP is {max_hp.total} without, "
        f"as Foundry has it, or {other} at the average."
    )
    return Calculation(max_hp.total, max_hp.working, other)


def _hp_by_level(item: JsonNode, taken_class: ClassLevels) -> list[int | None]:
    """Return the HP recorded for each level of a class, with None where there is no record."""
    steps = (step["value"] for step in item["advancement"] if step["type"].keyword == "hitpoints")
    by_level = next(steps, JsonNode(None))
    taken = [by_level[str(level)] for level in range(1, taken_class.levels + 1)]
    named = {"max": taken_class.die, "avg": features.average_hp(taken_class.die)}
    return [named.get(hp.keyword) or hp.as_int() if hp.is_given else None for hp in taken]


def _max_hp_from_rolls(actor: Actor, dice: list[int]) -> Calculation:
    """Return max HP with Con, bonuses and effects. `dice` has the HP rolled for each level."""
    con = actor.ability_modifier("con")
    each_level = int(actor.value("attributes.hp.bonuses.level", _MAX_HP))
    terms = [
        ("Hit Dice", sum(dice)),
        ("Con", sum(max(1, hp + con) for hp in dice) - sum(dice)),
        (f"bonus, {count(actor.level, 'level')}", each_level * actor.level),
        ("bonus", int(actor.value("attributes.hp.bonuses.overall", _MAX_HP))),
    ]
    return _sum_with_max_hp_effects(actor, terms)


def _sum_with_max_hp_effects(actor: Actor, terms: list[tuple[str, int]]) -> Calculation:
    before = sum(value for _, value in terms)
    after = int(actor.apply_changes(before, _MAX_HP_PATH, _MAX_HP))
    return features.add_up([*terms, ("effects", after - before)])


_MEDICINE = "Medicine"
_KNOWN_SKILL_KEYS = ("value", "ability", "bonuses.check", "bonuses.passive", "roll.mode")


def _medicine_ability(actor: Actor) -> str:
    path = "skills.med.ability"
    named = [actor.system[path], *(change.value for change in actor.changes(path, _MEDICINE))]
    return next((n.keyword for n in reversed(named) if n.keyword in ABILITIES), "wis")


def _medicine_prof_multiplier(actor: Actor) -> float:
    least = 0.5 if actor.flag("jackOfAllTrades", _MEDICINE) else 0
    return max(actor.value("skills.med.value", _MEDICINE), least)


def _has_medicine_advantage(actor: Actor) -> bool:
    paths = "skills.med.roll.mode", f"abilities.{_medicine_ability(actor)}.check.roll.mode"
    return sum(actor.value(path, _MEDICINE) for path in paths) > 0


def _medicine_bonus(actor: Actor) -> Calculation:
    unknown_paths = actor.all_changes.keys() - {f"skills.med.{key}" for key in _KNOWN_SKILL_KEYS}
    if any(path.startswith("skills.med.") for path in unknown_paths):
        actor.notes.append("An effect changes Medicine in a way that is not read. Check it.")
    ability = _medicine_ability(actor)
    bonuses = {
        "skill bonus": "skills.med.bonuses.check",
        f"{ability.title()} checks": f"abilities.{ability}.bonuses.check",
        "all checks": "bonuses.abilities.check",
        "all skills": "bonuses.abilities.skill",
    }
    terms = [
        (ability.title(), actor.ability_modifier(ability)),
        features.proficiency_term(_medicine_prof_multiplier(actor), actor.proficiency),
        *((label, int(actor.value(path, _MEDICINE))) for label, path in bonuses.items()),
    ]
    return features.add_up(terms)


def _count_kit_uses(actor: Actor) -> int:
    total = 0
    for item in actor.root["items"]:
        if item["type"].keyword == "feat" or not any(map(features.is_healers_kit, names_of(item))):
            continue
        each, left = _read_kit(system_of(item)["uses"], actor.notes)
        if (quantity := system_of(item)["quantity"].as_int(1)) > 0:
            total += max(0, left) + (quantity - 1) * each
    return total


def _read_kit(uses: JsonNode, notes: list[str]) -> tuple[int, int]:
    """Return the uses in a full kit, and those left in the open one."""
    each = uses["max"].as_int() if uses["max"].is_number else 0
    if each and uses["spent"].is_given:
        return each, each - uses["spent"].as_int()
    if each:
        return each, uses["value"].as_int(each)
    if uses["value"]:
        return KIT_USES, uses["value"].as_int()
    notes.append(f"A healer's kit has no count of uses: {KIT_USES} is assumed.")
    return KIT_USES, KIT_USES


_SAVES = "The death save"
_SAVE_BONUSES = ("bonuses.abilities.save", "attributes.death.bonuses.save")
_FLAGS = {
    "halflingLucky": ("race", "halfling luck"),
    "reliableTalent": ("class", "reliable talent"),
    "diamondSoul": ("class", "diamond soul"),
}


def _trait_sources(actor: Actor) -> features.TraitSources:
    return features.TraitSources(
        features=_named_features(actor),
        save_bonus=sum(int(actor.value(path, _SAVES)) for path in _SAVE_BONUSES),
        save_bonus_from=tuple(c.effect for p in _SAVE_BONUSES for c in actor.changes(p, _SAVES)),
        con_save=actor.value("abilities.con.proficient", "The Constitution save") >= 1,
        save_advantage=actor.value("attributes.death.roll.mode", _SAVES) > 0,
        medicine_advantage=_has_medicine_advantage(actor),
        medicine_training=_medicine_prof_multiplier(actor),
        proficiency=actor.proficiency,
        bard_level=actor.class_levels.get("bard", 0),
    )


def _named_features(actor: Actor) -> set[Feature]:
    found = {feature for flag, feature in _FLAGS.items() if actor.flag(flag, "The sheet")}
    for item in actor.root["items"]:
        for name in names_of(item):
            found |= {(group, name) for group in _possible_feature_groups(actor, item, name)}
    return found


def _possible_feature_groups(actor: Actor, item: JsonNode, name: str) -> tuple[str, ...]:
    """Return the groups, such as "race" or "feat", in which an item may count as a feature."""
    system = system_of(item)
    if item["type"].keyword != "feat":
        return ("item",) if foundry_actor.is_equipped(item) else ()
    if group := system["type.value"].keyword:
        return (group,)
    # Old files do not group their features, so only a halfling's Lucky is the racial one.
    race = f"{system['requirements'].text} {actor.system['details.race'].text}"
    if name in ("lucky", "luck") and "halfling" not in race.lower():
        return ("feat",)
    return "race", "class", "feat"


def read_actor(root: JsonNode) -> ImportedCharacter:
    """Import an actor, or refuse if a needed number is missing or absurd."""
    actor = Actor(root, foundry_actor.changes_by_path(root))
    con, max_hp = actor.ability_modifier("con"), _read_max_hp(actor)
    return ImportedCharacter(
        source="Foundry VTT",
        name=root["name"].text,
        classes=actor.classes,
        con=con,
        max_hp=max_hp,
        state=_read_state(actor, max_hp.total),
        medicine=_medicine_bonus(actor),
        kit_uses=_count_kit_uses(actor),
        traits=features.find_traits(_trait_sources(actor), actor.notes),
        notes=tuple(dict.fromkeys(actor.notes)),
    )


def _read_state(actor: Actor, maximum: int) -> CurrentState:
    with_temporary = Actor(actor.root, actor.all_changes, with_temporary=True)
    # Like Aid, `tempmax` is temporary whatever sets it.
    shifts = [int(with_temporary.value("attributes.hp.tempmax", "Max HP"))]
    actor.notes += with_temporary.notes
    shifts.append(_read_max_hp(with_temporary).total - maximum)
    raised, lowered = imported.split_max_hp_changes(maximum, shifts, actor.notes)
    attributes = actor.system["attributes"]
    return CurrentState(
        hp=attributes["hp.value"].as_int() if attributes["hp.value"].is_given else None,
        temp=attributes["hp.temp"].as_int(),
        exhaustion=attributes["exhaustion"].as_int(),
        successes=attributes["death.success"].as_int(),
        failures=attributes["death.failure"].as_int(),
        raised=raised,
        lowered=lowered,
    )
