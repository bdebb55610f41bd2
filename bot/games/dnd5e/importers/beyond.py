"""Reading a D&D Beyond character."""

from collections import defaultdict

from msgspec import Struct

from bot.engine.formatting import count, signed
from bot.games.dnd5e.importers import features, findings
from bot.games.dnd5e.importers.features import KIT_USES, Class, Feature, Gift, Gifts, bare_name
from bot.games.dnd5e.importers.findings import MaxHP, Reading, Wear
from bot.games.dnd5e.importers.json_values import Node

ABILITIES = ("", "strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
CON, WIS = 3, 5


class ClassFeature(Struct, frozen=True):
    name: str
    class_level: int
    reached: bool
    of_first_class: bool


class Character:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.notes: list[str] = []
        self.classes = [
            Class(
                c["level"].number(),
                c["definition.hitDice"].required("Hit Die"),
                c["hitDiceUsed"].number(),
            )
            for c in root["classes"]
        ]
        self.level = features.total_level(self.classes)
        self.features = self._class_features()
        self.worn = {
            item["definition.id"].text: item["definition"]
            for item in root["inventory"]
            if item["equipped"] and (item["isAttuned"] or not item["definition.canAttune"])
        }
        self._modifiers: dict[tuple[str, str], list[tuple[str, Node]]] = defaultdict(list)
        for group in ("race", "class", "background", "feat", "item"):
            for modifier in root["modifiers"][group]:
                if group != "item" or modifier["componentId"].text in self.worn:
                    key = modifier["type"].keyword, modifier["subType"].keyword
                    self._modifiers[key].append((group, modifier))
        self.proficiency = features.proficiency(self.level)
        self.proficiency += sum(bonus for _, bonus in self.bonuses("proficiency-bonus"))

    def _class_features(self) -> dict[str, ClassFeature]:
        """Return each feature and chosen option, by id."""
        found: dict[str, ClassFeature] = {}
        for c in self.root["classes"]:
            level = c["level"].number()
            is_first = bool(c["isStartingClass"]) or len(self.classes) == 1
            listed = [f["definition"] for f in c["classFeatures"]]
            listed += [*c["definition.classFeatures"], *c["subclassDefinition.classFeatures"]]
            for feature in listed:
                reached = feature["requiredLevel"].number() <= level
                # A feature with no id still has a name to be known by.
                key = feature["id"].text or feature["name"].text
                found[key] = ClassFeature(feature["name"].text, level, reached, is_first)
        for option in self.root["options.class"]:
            if parent := found.get(option["componentId"].text):
                found.setdefault(option["definition.id"].text, parent)
        return found

    def modifiers(self, kind: str, *about: str) -> list[tuple[str, Node]]:
        """Return the lasting modifiers of a kind, each with its group."""
        return [
            (group, modifier)
            for subject in about
            for group, modifier in self._modifiers[kind, subject]
            if self._lasts(group, modifier)
        ]

    def _lasts(self, group: str, modifier: Node) -> bool:
        what = _subject(modifier)
        if modifier["duration.durationInterval"]:
            self.notes.append(f"A bonus to {what} is left out: it is temporary.")
            return False
        if group != "class" or not self.features:
            return True
        feature = self.features.get(modifier["componentId"].text)
        if feature is None:
            self.notes.append(f"A bonus to {what} is counted, but its class feature is not listed.")
            return True
        if not feature.reached:
            self.notes.append(f"A bonus to {what} is left out: its class feature is not reached.")
        return feature.reached

    def unconditional(self, kind: str, *about: str) -> list[tuple[str, Node]]:
        found = []
        for group, modifier in self.modifiers(kind, *about):
            if modifier["restriction"]:
                self.notes.append(
                    f"A bonus to {_subject(modifier)} is left out: it applies only sometimes."
                )
            else:
                found.append((group, modifier))
        return found

    def amount(self, bonus: Node) -> int:
        if not bonus["value"].given:
            self.notes.append(f"A bonus to {_subject(bonus)} is left out: it is not a flat number.")
        return bonus["value"].number()

    def bonuses(self, *about: str) -> list[tuple[str, int]]:
        return [(group, self.amount(bonus)) for group, bonus in self.unconditional("bonus", *about)]

    def modifier(self, ability: int) -> int:
        return features.modifier(self._score(ability))

    def _score(self, ability: int) -> int:
        name = ABILITIES[ability]
        if (override := self._stat("overrideStats", ability)).given:
            return override.number()
        bonuses = self.modifiers("bonus", f"{name}-score")
        if any(group == "race" for group, _ in bonuses) and self._background_raises_scores():
            bonuses = [(group, m) for group, m in bonuses if group != "race"]
            self.notes.append(
                f"The species' {name.title()} bonus is left out: the background raises scores."
            )
        raised = self.modifiers("bonus", "ability-score-maximum")
        cap = 20 + sum(self.amount(m) for _, m in raised if m["statId"].text == str(ability))
        score = self._stat("stats", ability).required(f"{name.title()} score")
        score = min(cap, score + sum(self.amount(m) for _, m in bonuses))
        score += self._stat("bonusStats", ability).number()
        floors = [m["value"].number() for _, m in self.modifiers("set", f"{name}-score")]
        return max([score, *floors])

    def _stat(self, table: str, ability: int) -> Node:
        return next(
            (s["value"] for s in self.root[table] if s["id"].text == str(ability)), Node(None)
        )

    def _background_raises_scores(self) -> bool:
        granted = [feat["name"].text for feat in self.root["background.definition.grantedFeats"]]
        # "Ability Score Improvement" on its own is the ordinary feat, not a background's.
        granted += [feat["definition.name"].text[1:] for feat in self.root["feats"]]
        return any("Ability Score" in name for name in granted)


def _subject(modifier: Node) -> str:
    return modifier["subType"].keyword.replace("-", " ")


_ROLLED = "2"


def _read_max_hp(character: Character) -> MaxHP:
    root, notes = character.root, character.notes
    if override := root["overrideHitPoints"].number():
        return MaxHP(override, f"{override}, set by hand on the sheet")
    extras = [
        (f"Con, {count(character.level, 'level')}", character.modifier(CON) * character.level),
        *_bonuses_by_level(character),
        *_flat_bonuses(character),
    ]
    stored = root["baseHitPoints"].number()
    if root["preferences.hitPointType"].text == _ROLLED and stored:
        return MaxHP(*features.summed([("rolled", stored), *extras]))
    first = _first_die(character)
    fixed = first - features.fixed_hp(first)
    fixed += sum(c.levels * features.fixed_hp(c.die) for c in character.classes)
    total, working = features.summed([("fixed", fixed), *extras])
    if not stored:
        notes.append("The file has no HP of its own, so the fixed HP for each level is assumed.")
    if stored in (0, fixed):
        return MaxHP(total, working)
    other = total - fixed + stored
    can_be_rolled = (
        first + character.level - 1 <= stored <= sum(c.levels * c.die for c in character.classes)
    )
    holds_the_damage = root["removedHitPoints"].number() <= other + root["bonusHitPoints"].number()
    if not (can_be_rolled and holds_the_damage):
        notes.append(
            f"Max HP is {total} from class levels. The file's stored figure would give {other}, "
            "which is impossible for this character."
        )
        return MaxHP(total, working)
    notes.append(
        f"Max HP has two readings: {total} from class levels, or {other} "
        "from a stored figure, often out of date. Check your sheet."
    )
    return MaxHP(total, working, other)


def _first_die(character: Character) -> int:
    listed = zip(character.classes, character.root["classes"], strict=True)
    return next((c for c, node in listed if node["isStartingClass"]), character.classes[0]).die


def _bonuses_by_level(character: Character) -> list[tuple[str, int]]:
    terms = []
    for group, bonus in character.modifiers("bonus", "hit-points-per-level"):
        levels = character.level
        if group == "class" and (feature := character.features.get(bonus["componentId"].text)):
            levels = feature.class_level
        elif group == "class" and len(character.classes) > 1:
            character.notes.append(
                "A class gives extra HP a level, but not which; every level is counted."
            )
        terms.append((f"{group}, {count(levels, 'level')}", character.amount(bonus) * levels))
    return terms


def _flat_bonuses(character: Character) -> list[tuple[str, int]]:
    """Return flat bonuses to max HP. One with dice, a condition or no attunement is healing."""
    terms = []
    for group, bonus in character.modifiers("bonus", "hit-points"):
        if bonus["dice"] or not bonus["value"]:
            continue
        usable = group == "item" and not character.worn[bonus["componentId"].text]["canAttune"]
        if usable or bonus["restriction"]:
            character.notes.append(
                f"Something grants {bonus['value'].number()} HP. That is read as healing, "
                "not max HP."
            )
        else:
            terms.append((group, bonus["value"].number()))
    return terms


_MEDICINE, _SKILLS = "13", "1958004211"
_TRAINING = {"half-proficiency": 0.5, "proficiency": 1.0, "expertise": 2.0}
# The kinds of edit that a player can make to a skill.
_OVERRIDE, _BONUSES, _TRAINED, _ABILITY = "23", ("24", "25"), "26", "27"
_EDITED_TRAINING = {1: 0.0, 2: 0.5, 3: 1.0, 4: 2.0}


def _edits(character: Character) -> dict[str, Node]:
    return {
        value["typeId"].text: value["value"]
        for value in character.root["characterValues"]
        if value["valueId"].text == _MEDICINE
        and value["valueTypeId"].text in ("", _SKILLS)
        and value["value"].given
    }


def _ability(character: Character) -> int:
    edited = _edits(character).get(_ABILITY, Node(None)).number()
    return edited if 0 < edited < len(ABILITIES) else WIS


def _checks(character: Character) -> tuple[str, str]:
    return "ability-checks", f"{ABILITIES[_ability(character)]}-ability-checks"


def _medicine_training(character: Character) -> float:
    """Return how many times the proficiency bonus counts."""
    edited = _edits(character).get(_TRAINED, Node(None)).number()
    if edited in _EDITED_TRAINING:
        return _EDITED_TRAINING[edited]
    trained = [times for kind, times in _TRAINING.items() if character.modifiers(kind, "medicine")]
    if character.modifiers("half-proficiency", *_checks(character)):
        trained.append(0.5)
    return max(trained, default=0)


def _medicine_bonus(character: Character) -> tuple[int, str]:
    edits, ability = _edits(character), _ability(character)
    if _OVERRIDE in edits:
        override = edits[_OVERRIDE].number()
        return override, f"{signed(override)}, set by hand on the sheet"
    return features.summed(
        [
            (ABILITIES[ability][:3].title(), character.modifier(ability)),
            features.training(_medicine_training(character), character.proficiency),
            *character.bonuses("medicine", *_checks(character)),
            *(("by hand", edits[kind].number()) for kind in _BONUSES if kind in edits),
        ]
    )


def kit_uses(character: Character) -> int:
    uses = 0
    for item in character.root["inventory"]:
        if not features.is_healers_kit(item["definition.name"].text):
            continue
        each = item["limitedUse.maxUses"].number()
        if not each:
            each = KIT_USES
            character.notes.append(f"The file does not record kit uses: {each} a kit is assumed.")
        uses += item["quantity"].number(1) * each - item["limitedUse.numberUsed"].number()
    return uses


def _read_traits(character: Character) -> dict[str, Gift]:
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
        medicine_training=_medicine_training(character),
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


_EXHAUSTION = "4"


def read(root: Node) -> Reading:
    character = Character(root)
    con, maximum = character.modifier(CON), _read_max_hp(character)
    wear = _wear(character, maximum.total)
    skill, skill_working = _medicine_bonus(character)
    form = findings.form(maximum.total, character.classes, con, skill, kit_uses(character))
    found = _read_traits(character)
    return Reading(
        source="D&D Beyond",
        name=root["name"].text,
        form=form,
        wear=wear,
        max_hp_working=maximum.working,
        medicine_working=skill_working,
        notes=tuple(dict.fromkeys(character.notes)),
        other_max_hp=maximum.alternatives,
        traits={name: gift.value for name, gift in found.items()},
        trait_origins={name: gift.origin for name, gift in found.items()},
    )


def _wear(character: Character, maximum: int) -> Wear:
    root = character.root
    # A maximum that was set by hand is the whole of it.
    shifts = [] if root["overrideHitPoints"].number() else [root["bonusHitPoints"].number()]
    raised, lowered = findings.raised_and_lowered(maximum, shifts, character.notes)
    levels = [c["level"].number() for c in root["conditions"] if c["id"].text == _EXHAUSTION]
    return Wear(
        damage=root["removedHitPoints"].number(),
        temp=root["temporaryHitPoints"].number(),
        spent=features.spent_dice(character.classes),
        exhaustion=max(levels, default=0),
        successes=root["deathSaves.successCount"].number(),
        failures=root["deathSaves.failCount"].number(),
        stable=bool(root["deathSaves.isStabilized"]),
        raised=raised,
        lowered=lowered,
    )
