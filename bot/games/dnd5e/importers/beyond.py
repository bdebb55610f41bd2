"""Importing a character from D&D Beyond's JSON."""

from collections import defaultdict

from msgspec import Struct

from bot.engine.formatting import count, signed
from bot.games.dnd5e.importers import features, imported
from bot.games.dnd5e.importers.features import KIT_USES, Calculation, ClassLevels, Feature
from bot.games.dnd5e.importers.imported import CurrentState, ImportedCharacter
from bot.games.dnd5e.importers.json_values import JsonNode

ABILITIES = ("", "strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
CON, WIS = 3, 5


class ClassFeature(Struct, frozen=True):
    name: str
    class_level: int
    reached: bool
    of_first_class: bool


class BeyondCharacter:
    """A file's classes, items and modifiers. Reading them adds to `notes` whatever is left out."""

    def __init__(self, root: JsonNode) -> None:
        self.root = root
        self.notes: list[str] = []
        self.classes = [_read_class(node) for node in root["classes"]]
        self.level = features.character_level(self.classes)
        self.features = self._features_and_options_by_id()
        self.active_items = {
            item["definition.id"].text: item["definition"]
            for item in root["inventory"]
            if item["equipped"] and (item["isAttuned"] or not item["definition.canAttune"])
        }
        self._modifiers: dict[tuple[str, str], list[tuple[str, JsonNode]]] = defaultdict(list)
        for group in ("race", "class", "background", "feat", "item"):
            for modifier in root["modifiers"][group]:
                if group != "item" or modifier["componentId"].text in self.active_items:
                    key = modifier["type"].keyword, modifier["subType"].keyword
                    self._modifiers[key].append((group, modifier))
        self.proficiency = features.proficiency_bonus(self.level)
        self.proficiency += sum(bonus for _, bonus in self.bonuses("proficiency-bonus"))

    def _features_and_options_by_id(self) -> dict[str, ClassFeature]:
        found: dict[str, ClassFeature] = {}
        for c in self.root["classes"]:
            level = c["level"].as_int()
            is_first = bool(c["isStartingClass"]) or len(self.classes) == 1
            listed = [f["definition"] for f in c["classFeatures"]]
            listed += [*c["definition.classFeatures"], *c["subclassDefinition.classFeatures"]]
            for feature in listed:
                reached = feature["requiredLevel"].as_int() <= level
                # A feature with no id still has a name to be known by.
                key = feature["id"].text or feature["name"].text
                found[key] = ClassFeature(feature["name"].text, level, reached, is_first)
        for option in self.root["options.class"]:
            if parent := found.get(option["componentId"].text):
                found.setdefault(option["definition.id"].text, parent)
        return found

    def modifiers(self, kind: str, *subjects: str) -> list[tuple[str, JsonNode]]:
        """Return each permanent modifier of a `kind` such as "bonus" to any of the subjects.

        A subject is what is modified, such as "medicine". Each modifier comes after its group,
        such as "race".
        """
        return [
            (group, modifier)
            for subject in subjects
            for group, modifier in self._modifiers[kind, subject]
            if self._is_permanent(group, modifier)
        ]

    def _note_left_out(self, modifier: JsonNode, reason: str) -> None:
        self.notes.append(f"A bonus to {_subject_of(modifier)} is left out: {reason}.")

    def _is_permanent(self, group: str, modifier: JsonNode) -> bool:
        if modifier["duration.durationInterval"]:
            self._note_left_out(modifier, "it is temporary")
            return False
        if group != "class" or not self.features:
            return True
        feature = self.features.get(modifier["componentId"].text)
        if feature is None:
            what = _subject_of(modifier)
            self.notes.append(f"A bonus to {what} is counted, but its class feature is not listed.")
            return True
        if not feature.reached:
            self._note_left_out(modifier, "its class feature is not reached")
        return feature.reached

    def unconditional(self, kind: str, *subjects: str) -> list[tuple[str, JsonNode]]:
        """Return those of `modifiers` that have no restriction on when they apply."""
        found = []
        for group, modifier in self.modifiers(kind, *subjects):
            if modifier["restriction"]:
                self._note_left_out(modifier, "it applies only sometimes")
            else:
                found.append((group, modifier))
        return found

    def flat_value(self, bonus: JsonNode) -> int:
        """Return a bonus's number, or 0 with a note if it has none."""
        if not bonus["value"].is_given:
            self._note_left_out(bonus, "it is not a flat number")
        return bonus["value"].as_int()

    def bonuses(self, *subjects: str) -> list[tuple[str, int]]:
        """Return the group and value of each unconditional bonus to any of the subjects."""
        found = self.unconditional("bonus", *subjects)
        return [(group, self.flat_value(bonus)) for group, bonus in found]

    def ability_modifier(self, ability: int) -> int:
        """Return the modifier for an index into `ABILITIES`, or refuse if it has no score."""
        return features.ability_modifier(self._score(ability))

    def _score(self, ability: int) -> int:
        name = ABILITIES[ability]
        if (override := self._stat_in("overrideStats", ability)).is_given:
            return override.as_int()
        bonuses = self.modifiers("bonus", f"{name}-score")
        if any(group == "race" for group, _ in bonuses) and self._background_raises_scores():
            bonuses = [(group, m) for group, m in bonuses if group != "race"]
            self.notes.append(
                f"The species' {name.title()} bonus is left out: the background raises scores."
            )
        raised = self.modifiers("bonus", "ability-score-maximum")
        cap = 20 + sum(self.flat_value(m) for _, m in raised if m["statId"].text == str(ability))
        score = self._stat_in("stats", ability).required_int(f"{name.title()} score")
        score = min(cap, score + sum(self.flat_value(m) for _, m in bonuses))
        score += self._stat_in("bonusStats", ability).as_int()
        floors = [m["value"].as_int() for _, m in self.modifiers("set", f"{name}-score")]
        return max([score, *floors])

    def _stat_in(self, table: str, ability: int) -> JsonNode:
        values = (s["value"] for s in self.root[table] if s["id"].text == str(ability))
        return next(values, JsonNode(None))

    def _background_raises_scores(self) -> bool:
        granted = [feat["name"].text for feat in self.root["background.definition.grantedFeats"]]
        # "Ability Score Improvement" on its own is the ordinary feat, not a background's.
        granted += [feat["definition.name"].text[1:] for feat in self.root["feats"]]
        return any("Ability Score" in name for name in granted)


def _read_class(node: JsonNode) -> ClassLevels:
    levels, die = node["level"].as_int(), node["definition.hitDice"].required_int("Hit Die")
    return ClassLevels(levels, die, node["hitDiceUsed"].as_int())


def _subject_of(modifier: JsonNode) -> str:
    return modifier["subType"].keyword.replace("-", " ")


_ROLLED_HP_TYPE = "2"


def _read_max_hp(character: BeyondCharacter) -> Calculation:
    """Return lasting max HP, with a second total and a note if the file can be read two ways."""
    root, notes = character.root, character.notes
    if override := root["overrideHitPoints"].as_int():
        return Calculation(override, f"{override}, set by hand on the sheet")
    level = character.level
    extras = [
        (f"Con, {count(level, 'level')}", character.ability_modifier(CON) * level),
        *_hp_per_level_terms(character),
        *_flat_hp_terms(character),
    ]
    stored = root["baseHitPoints"].as_int()
    if root["preferences.hitPointType"].text == _ROLLED_HP_TYPE and stored:
        return features.add_up([("rolled", stored), *extras])
    listed = zip(character.classes, root["classes"], strict=True)
    first = next((c for c, node in listed if node["isStartingClass"]), character.classes[0]).die
    fixed = first - features.average_hp(first)
    fixed += sum(c.levels * features.average_hp(c.die) for c in character.classes)
    by_level = features.add_up([("fixed", fixed), *extras])
    total = by_level.total
    if not stored:
        notes.append(features.FIXED_HP_NOTE)
    if stored in (0, fixed):
        return by_level
    other = total - fixed + stored
    can_be_rolled = first + level - 1 <= stored <= sum(c.levels * c.die for c in character.classes)
    holds_the_damage = root["removedHitPoints"].as_int() <= other + root["bonusHitPoints"].as_int()
    if not (can_be_rolled and holds_the_damage):
        notes.append(
            f"Max HP is {total} from class levels. The file's stored figure would give {other}, "
            "which is impossible for this character."
        )
        return by_level
    notes.append(
        f"Max HP has two readings: {total} from class levels, or {other} "
        "from a stored figure, often out of date. Check your sheet."
    )
    return Calculation(total, by_level.working, other)


def _hp_per_level_terms(character: BeyondCharacter) -> list[tuple[str, int]]:
    terms = []
    for group, bonus in character.modifiers("bonus", "hit-points-per-level"):
        levels = character.level
        if group == "class" and (feature := character.features.get(bonus["componentId"].text)):
            levels = feature.class_level
        elif group == "class" and len(character.classes) > 1:
            character.notes.append(
                "A class gives extra HP a level, but not which; every level is counted."
            )
        terms.append((f"{group}, {count(levels, 'level')}", character.flat_value(bonus) * levels))
    return terms


def _flat_hp_terms(character: BeyondCharacter) -> list[tuple[str, int]]:
    """Return each flat bonus to max HP, after its group.

    One with dice or a condition, or from an item that needs no attunement, is taken for healing.
    """
    terms = []
    for group, bonus in character.modifiers("bonus", "hit-points"):
        if bonus["dice"] or not bonus["value"]:
            continue
        id = bonus["componentId"].text
        usable = group == "item" and not character.active_items[id]["canAttune"]
        if usable or bonus["restriction"]:
            character.notes.append(
                f"Something grants {bonus['value'].as_int()} HP. That is read as healing, "
                "not max HP."
            )
        else:
            terms.append((group, bonus["value"].as_int()))
    return terms


_MEDICINE, _SKILLS = "13", "1958004211"
_TRAINING = {"half-proficiency": 0.5, "proficiency": 1.0, "expertise": 2.0}
# The kinds of edit that a player can make to a skill.
_OVERRIDE, _BONUSES, _TRAINED, _ABILITY = "23", ("24", "25"), "26", "27"
_EDITED_TRAINING = {1: 0.0, 2: 0.5, 3: 1.0, 4: 2.0}


def _medicine_edits(character: BeyondCharacter) -> dict[str, JsonNode]:
    """Return what the player has set by hand on the Medicine skill, by kind of edit."""
    return {
        value["typeId"].text: value["value"]
        for value in character.root["characterValues"]
        if value["valueId"].text == _MEDICINE
        and value["valueTypeId"].text in ("", _SKILLS)
        and value["value"].is_given
    }


def _medicine_ability(character: BeyondCharacter) -> int:
    """Return the index in `ABILITIES` of the ability that Medicine uses."""
    edited = _medicine_edits(character).get(_ABILITY, JsonNode(None)).as_int()
    return edited if 0 < edited < len(ABILITIES) else WIS


def _ability_check_subjects(character: BeyondCharacter) -> tuple[str, str]:
    """Return the subjects of modifiers to all checks, and to those of Medicine's ability."""
    return "ability-checks", f"{ABILITIES[_medicine_ability(character)]}-ability-checks"


def _medicine_prof_multiplier(character: BeyondCharacter) -> float:
    edited = _medicine_edits(character).get(_TRAINED, JsonNode(None)).as_int()
    if edited in _EDITED_TRAINING:
        return _EDITED_TRAINING[edited]
    trained = [times for kind, times in _TRAINING.items() if character.modifiers(kind, "medicine")]
    if character.modifiers("half-proficiency", *_ability_check_subjects(character)):
        trained.append(0.5)
    return max(trained, default=0)


def _medicine_bonus(character: BeyondCharacter) -> Calculation:
    edits, ability = _medicine_edits(character), _medicine_ability(character)
    if _OVERRIDE in edits:
        override = edits[_OVERRIDE].as_int()
        return Calculation(override, f"{signed(override)}, set by hand on the sheet")
    terms = [
        (ABILITIES[ability][:3].title(), character.ability_modifier(ability)),
        features.proficiency_term(_medicine_prof_multiplier(character), character.proficiency),
        *character.bonuses("medicine", *_ability_check_subjects(character)),
        *(("by hand", edits[kind].as_int()) for kind in _BONUSES if kind in edits),
    ]
    return features.add_up(terms)


def _count_kit_uses(character: BeyondCharacter) -> int:
    uses = 0
    for item in character.root["inventory"]:
        if not features.is_healers_kit(item["definition.name"].text):
            continue
        each = item["limitedUse.maxUses"].as_int()
        if not each:
            each = KIT_USES
            character.notes.append(f"The file does not record kit uses: {each} a kit is assumed.")
        uses += max(0, item["quantity"].as_int(1) * each - item["limitedUse.numberUsed"].as_int())
    return uses


def _trait_sources(character: BeyondCharacter) -> features.TraitSources:
    saves = character.unconditional("bonus", "saving-throws", "death-saving-throws")
    songs = [
        feature.class_level
        for feature in character.features.values()
        if ("class", features.simple_name(feature.name)) == features.SONG_OF_REST
    ]
    givers = (_modifier_source(character, group, bonus) for group, bonus in saves if bonus["value"])
    return features.TraitSources(
        features=_named_features(character),
        save_bonus=sum(character.flat_value(bonus) for _, bonus in saves),
        save_bonus_from=tuple(givers),
        con_save=_has_con_save(character),
        # Advantage on all saves or all checks nearly always has a condition, stated or not.
        save_advantage=bool(character.unconditional("advantage", "death-saving-throws")),
        medicine_advantage=bool(character.unconditional("advantage", "medicine")),
        medicine_training=_medicine_prof_multiplier(character),
        proficiency=character.proficiency,
        bard_level=max(songs, default=0),
    )


def _modifier_source(character: BeyondCharacter, group: str, modifier: JsonNode) -> str:
    """Return the name of the item, feature or feat that a modifier belongs to, if it is listed."""
    id, root = modifier["componentId"].text, character.root
    if group == "item":
        return character.active_items[id]["name"].text
    if group == "class":
        return character.features[id].name if id in character.features else ""
    givers = {"feat": root["feats"], "race": root["race.racialTraits"]}.get(group, ())
    return next((g["definition.name"].text for g in givers if g["definition.id"].text == id), "")


def _has_con_save(character: BeyondCharacter) -> bool:
    """Return whether the character is proficient in Con saves, other than by a second class."""
    for group, modifier in character.unconditional("proficiency", "constitution-saving-throws"):
        feature = character.features.get(modifier["componentId"].text)
        if group != "class" or feature is None or feature.of_first_class:
            return True
        if not features.simple_name(feature.name).startswith(("proficiencies", "core ")):
            return True
    return False


def _named_features(character: BeyondCharacter) -> set[Feature]:
    root = character.root
    found = [("feat", feat["definition.name"].text) for feat in root["feats"]]
    found += [("item", item["name"].text) for item in character.active_items.values()]
    replaced = _replaced_ids(root["optionalOrigins"], "affectedRacialTraitId")
    found += [
        ("race", trait["definition.name"].text)
        for trait in root["race.racialTraits"]
        if trait["definition.id"].text not in replaced
        and trait["definition.requiredLevel"].as_int() <= character.level
    ]
    replaced = _replaced_ids(root["optionalClassFeatures"], "affectedClassFeatureId")
    found += [
        ("class", feature.name)
        for key, feature in character.features.items()
        if feature.reached and key not in replaced
    ]
    return {(group, features.simple_name(name)) for group, name in found}


def _replaced_ids(options: JsonNode, key: str) -> set[str]:
    """Return the ids, found under `key`, of the features that the chosen `options` replace."""
    return {option[key].text for option in options if option[key].is_given}


_EXHAUSTION = "4"


def read_character(root: JsonNode) -> ImportedCharacter:
    """Import a character, or refuse if a needed number is missing or absurd."""
    character = BeyondCharacter(root)
    con, max_hp = character.ability_modifier(CON), _read_max_hp(character)
    return ImportedCharacter(
        source="D&D Beyond",
        name=root["name"].text,
        classes=character.classes,
        con=con,
        max_hp=max_hp,
        state=_read_state(character, max_hp.total),
        medicine=_medicine_bonus(character),
        kit_uses=_count_kit_uses(character),
        traits=features.find_traits(_trait_sources(character), character.notes),
        notes=tuple(dict.fromkeys(character.notes)),
    )


def _read_state(character: BeyondCharacter, maximum: int) -> CurrentState:
    root = character.root
    # A maximum that was set by hand is the whole of it.
    shifts = [] if root["overrideHitPoints"].as_int() else [root["bonusHitPoints"].as_int()]
    raised, lowered = imported.split_max_hp_changes(maximum, shifts, character.notes)
    levels = [c["level"].as_int() for c in root["conditions"] if c["id"].text == _EXHAUSTION]
    return CurrentState(
        damage=root["removedHitPoints"].as_int(),
        temp=root["temporaryHitPoints"].as_int(),
        exhaustion=max(levels, default=0),
        successes=root["deathSaves.successCount"].as_int(),
        failures=root["deathSaves.failCount"].as_int(),
        stable=bool(root["deathSaves.isStabilized"]),
        raised=raised,
        lowered=lowered,
    )
