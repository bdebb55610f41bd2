"""D&D Beyond's character JSON. It stores neither scores nor max HP, only what adds up to them."""

from bot.dnd5e.importers import reading
from bot.dnd5e.importers.node import Node
from bot.dnd5e.importers.reading import KIT_USES, Class, Reading, Wear
from bot.engine.text.formatting import count, signed

_ABILITIES = ("", "strength", "dexterity", "constitution", "intelligence", "wisdom", "charisma")
_CON, _WIS = 3, 5
_EXHAUSTION, _MEDICINE, _SKILLS, _ROLLED_HP = "4", "13", "1958004211", "2"
_TRAINING = {"half-proficiency": 0.5, "proficiency": 1.0, "expertise": 2.0}
# The kinds of edit that a player can make to a skill.
_OVERRIDE, _BONUSES, _TRAINED, _ABILITY = "23", ("24", "25"), "26", "27"
_EDITED_TRAINING = {1: 0.0, 2: 0.5, 3: 1.0, 4: 2.0}


class _Character:
    def __init__(self, root: Node) -> None:
        self.root = root
        self.notes: list[str] = []
        self.other_max_hp: list[int] = []
        self.classes = [
            Class(
                c["level"].number(),
                c["definition.hitDice"].required("Hit Die"),
                c["hitDiceUsed"].number(),
            )
            for c in root["classes"]
        ]
        self.level = reading.total_level(self.classes)
        self.features = self._features()
        worn = {
            item["definition.id"].text
            for item in root["inventory"]
            if item["equipped"] and (item["isAttuned"] or not item["definition.canAttune"])
        }
        self.modifiers = [
            (group, modifier)
            for group in ("race", "class", "background", "feat", "item")
            for modifier in root["modifiers"][group]
            if group != "item" or modifier["componentId"].text in worn
        ]

    def _features(self) -> dict[str, tuple[int, bool]]:
        """Each class feature and chosen option: its class's level, and whether it is reached."""
        found: dict[str, tuple[int, bool]] = {}
        for c in self.root["classes"]:
            level = c["level"].number()
            listed = [f["definition"] for f in c["classFeatures"]]
            listed += [*c["definition.classFeatures"], *c["subclassDefinition.classFeatures"]]
            found |= {f["id"].text: (level, f["requiredLevel"].number() <= level) for f in listed}
        for option in self.root["options.class"]:
            if parent := found.get(option["componentId"].text):
                found.setdefault(option["definition.id"].text, parent)
        return found

    def _of(self, kind: str, *about: str) -> list[tuple[str, Node]]:
        found = []
        for group, m in self.modifiers:
            if m["type"].text != kind or m["subType"].text not in about:
                continue
            what = m["subType"].text.replace("-", " ")
            feature = self.features.get(m["componentId"].text) if group == "class" else None
            if feature and not feature[1]:
                self.notes.append(
                    f"A bonus to {what} is left out: its class feature is not reached."
                )
                continue
            if group == "class" and self.features and not feature:
                self.notes.append(
                    f"A bonus to {what} is counted, but its class feature is not listed."
                )
            if kind == "bonus" and not m["value"].given and what != "hit points":
                self.notes.append(
                    f"A {group} bonus to {what} is left out: it is not a flat number."
                )
            found.append((group, m))
        return found

    def _stat(self, table: str, ability: int) -> Node:
        return next(
            (s["value"] for s in self.root[table] if s["id"].text == str(ability)), Node(None)
        )

    def _background_raises_scores(self) -> bool:
        granted = [feat["name"].text for feat in self.root["background.definition.grantedFeats"]]
        # "Ability Score Improvement" on its own is the ordinary feat, not a background's.
        granted += [feat["definition.name"].text[1:] for feat in self.root["feats"]]
        return any("Ability Score" in name for name in granted)

    def score(self, ability: int) -> int:
        name = _ABILITIES[ability]
        if (override := self._stat("overrideStats", ability)).given:
            return override.number()
        bonuses = self._of("bonus", f"{name}-score")
        if any(group == "race" for group, _ in bonuses) and self._background_raises_scores():
            bonuses = [(group, m) for group, m in bonuses if group != "race"]
            self.notes.append(
                f"The species' {name.title()} bonus is left out: the background raises scores."
            )
        raised = self._of("bonus", "ability-score-maximum")
        cap = 20 + sum(m["value"].number() for _, m in raised if m["statId"].text == str(ability))
        score = self._stat("stats", ability).required(f"{name.title()} score")
        score = min(cap, score + sum(m["value"].number() for _, m in bonuses))
        score += self._stat("bonusStats", ability).number()
        return max([score, *(m["value"].number() for _, m in self._of("set", f"{name}-score"))])

    def _levels_of_feature(self, feature: str) -> int:
        if feature in self.features:
            return self.features[feature][0]
        if len(self.classes) > 1:
            self.notes.append(
                "A class gives extra HP a level, but not which; every level is counted."
            )
        return self.level

    def max_hp(self, con: int) -> tuple[int, str]:
        root = self.root
        if override := root["overrideHitPoints"].number():
            return override, f"{override}, set by hand on the sheet"
        extras = [(f"Con, {count(self.level, 'level')}", con * self.level)]
        for group, bonus in self._of("bonus", "hit-points-per-level"):
            levels = (
                self._levels_of_feature(bonus["componentId"].text)
                if group == "class"
                else self.level
            )
            extras.append((f"{group}, {count(levels, 'level')}", bonus["value"].number() * levels))
        if any(m["value"] and not m["dice"] for _, m in self._of("bonus", "hit-points")):
            self.notes.append(
                "Something grants flat hit points. That is read as healing, not max HP."
            )
        stored = root["baseHitPoints"].number()
        if root["preferences.hitPointType"].text == _ROLLED_HP and stored:
            return reading.summed([("rolled", stored), *extras])
        firsts = [
            c
            for c, node in zip(self.classes, root["classes"], strict=True)
            if node["isStartingClass"]
        ]
        first = (firsts or self.classes)[0].die
        base = first - reading.fixed_hp(first)
        base += sum(c.levels * reading.fixed_hp(c.die) for c in self.classes)
        total, working = reading.summed([("fixed", base), *extras])
        if not stored:
            self.notes.append(
                "The file has no HP of its own, so the fixed HP for each level is assumed."
            )
        elif stored != base:
            self.other_max_hp.append(total - base + stored)
            self.notes.append(
                f"Max HP has two readings: {total} from class levels, or {self.other_max_hp[-1]} "
                "from a stored figure, often out of date. Check your sheet."
            )
        return total, working

    def medicine(self) -> tuple[int, str]:
        edits = {
            value["typeId"].text: value["value"]
            for value in self.root["characterValues"]
            if value["valueId"].text == _MEDICINE
            and value["valueTypeId"].text in ("", _SKILLS)
            and value["value"].given
        }
        if _OVERRIDE in edits:
            override = edits[_OVERRIDE].number()
            return override, f"{signed(override)}, set by hand on the sheet"
        ability = edits[_ABILITY].number() if _ABILITY in edits else _WIS
        ability = ability if 0 < ability < len(_ABILITIES) else _WIS
        checks = ("ability-checks", f"{_ABILITIES[ability]}-ability-checks")
        trained = [times for kind, times in _TRAINING.items() if self._of(kind, "medicine")]
        multiplier = max([0.5 * bool(self._of("half-proficiency", *checks)), *trained])
        if _TRAINED in edits:
            multiplier = _EDITED_TRAINING.get(edits[_TRAINED].number(), multiplier)
        terms = [
            (_ABILITIES[ability][:3].title(), reading.modifier(self.score(ability))),
            reading.training(multiplier, self.level),
        ]
        for group, bonus in self._of("bonus", "medicine", *checks):
            if bonus["restriction"]:
                self.notes.append(
                    f"Medicine leaves out a {group} bonus that applies only sometimes."
                )
            else:
                terms.append((group, bonus["value"].number()))
        terms += [("by hand", edits[kind].number()) for kind in _BONUSES if kind in edits]
        return reading.summed(terms)

    def kit_uses(self) -> int:
        uses = 0
        for item in self.root["inventory"]:
            if reading.is_healers_kit(item["definition.name"].text):
                each = item["limitedUse.maxUses"].number()
                uses += (
                    item["quantity"].number(1) * (each or KIT_USES)
                    - item["limitedUse.numberUsed"].number()
                )
                if not each:
                    self.notes.append(
                        f"The file does not record kit uses: {KIT_USES} a kit is assumed."
                    )
        return uses


def read(root: Node) -> Reading:
    character = _Character(root)
    con = reading.modifier(character.score(_CON))
    (max_hp, hp_working), (medicine, medicine_working) = character.max_hp(con), character.medicine()
    if bonus := root["bonusHitPoints"].number():
        character.other_max_hp.append(max_hp + bonus)
        character.notes.append(
            f"A temporary change to max HP, making it {max_hp + bonus}, is left out."
        )
    levels = [c["level"].number() for c in root["conditions"] if c["id"].text == _EXHAUSTION]
    wear = Wear(
        damage=root["removedHitPoints"].number(),
        temp=root["temporaryHitPoints"].number(),
        spent=reading.spent_dice(character.classes),
        exhaustion=max(levels, default=0),
        successes=root["deathSaves.successCount"].number(),
        failures=root["deathSaves.failCount"].number(),
        stable=bool(root["deathSaves.isStabilized"]),
    )
    form = reading.form(max_hp, character.classes, con, medicine, character.kit_uses())
    extras = tuple(character.notes), tuple(character.other_max_hp)
    return Reading(
        "D&D Beyond", root["name"].text, form, wear, hp_working, medicine_working, *extras
    )
