"""A character's classes, the modifiers that are in force, and the scores that they give."""

from collections import defaultdict

from msgspec import Struct

from bot.games.dnd5e.importers import arithmetic
from bot.games.dnd5e.importers.arithmetic import Class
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
        self.level = arithmetic.total_level(self.classes)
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
        self.proficiency = arithmetic.proficiency(self.level)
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
        return arithmetic.modifier(self._score(ability))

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
