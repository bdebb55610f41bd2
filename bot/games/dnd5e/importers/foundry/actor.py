"""An actor's classes, and its stored values with the effects on them."""

import re

from bot.engine.refusal import Refusal
from bot.engine.text.formatting import quoted
from bot.games.dnd5e.importers import arithmetic
from bot.games.dnd5e.importers.arithmetic import Class
from bot.games.dnd5e.importers.features import bare_name
from bot.games.dnd5e.importers.foundry import formulas
from bot.games.dnd5e.importers.foundry.effects import Change, system_of
from bot.games.dnd5e.importers.json_values import LARGEST, Node

ABILITIES = ("str", "dex", "con", "int", "wis", "cha")
_MOST_CHANGES = 50


class Actor:
    """An actor under its lasting effects, and with `today` under temporary ones too."""

    def __init__(self, root: Node, changes: dict[str, list[Change]], today: bool = False) -> None:
        self.root, self.system = root, system_of(root)
        self.all_changes, self._today = changes, today
        self.notes: list[str] = []
        self.class_items = [item for item in root["items"] if item["type"].keyword == "class"]
        self.classes = [_class(system_of(item)) for item in self.class_items]
        self.level = arithmetic.total_level(self.classes)
        self.class_levels = {
            _identifier(item): of.levels
            for item, of in zip(self.class_items, self.classes, strict=True)
        }
        self._names: dict[str, int] = {}
        self._learn_names()
        if any(system_of(i)["hd.additional"].text not in ("", "0") for i in self.class_items):
            self.notes.append("A class has additional Hit Dice, which are left out.")

    def _learn_names(self) -> None:
        """Work out what formulas may name. Levels, proficiency and abilities build in turn."""
        self._names["@details.level"] = self.level
        for identifier, levels in self.class_levels.items():
            self._names[f"@classes.{identifier}.levels"] = levels
        by_level = arithmetic.proficiency(self.level)
        self.proficiency = int(self.changed(by_level, "attributes.prof", "The proficiency bonus"))
        self._names["@prof"] = self._names["@attributes.prof"] = self.proficiency
        # What is odd about an ability is noted only if it is asked for later.
        noted = len(self.notes)
        self._names |= {
            f"@abilities.{ability}.mod": self.modifier(ability)
            for ability in ABILITIES
            if self.system[f"abilities.{ability}.value"].is_number
        }
        del self.notes[noted:]

    def changes(self, path: str, what: str) -> list[Change]:
        listed = self.all_changes.get(path, [])
        if len(listed) > _MOST_CHANGES:
            raise Refusal("That file has far more effects than any character has. Export it again.")
        if self._today:
            return listed
        for change in listed:
            if change.temporary:
                name = quoted(change.effect) if change.effect else "an effect"
                self.notes.append(f"{what} does not keep {name}, which is temporary.")
        return [change for change in listed if not change.temporary]

    def changed(self, value: float, path: str, what: str) -> float:
        for change in self.changes(path, what):
            if change.operation is None:
                self.notes.append(f"{what} leaves out an effect of a kind that is not worked out.")
            elif (amount := self._amount(change.value, what)) is not None:
                value = change.operation(value, amount)
            if abs(value) > LARGEST:
                raise Refusal(f"In that file, {path} is absurdly large. Export it again.")
        return value

    def value(self, path: str, what: str) -> float:
        return self.changed(self._amount(self.system[path], what) or 0, path, what)

    def _amount(self, formula: Node, what: str) -> float | None:
        amount = formulas.evaluate(formula, self._names)
        if amount is None:
            self.notes.append(
                f"{what} leaves out the formula {quoted(formula.text)}, which is not worked out."
            )
        return amount

    def flag(self, name: str, what: str) -> bool:
        path = f"flags.dnd5e.{name}"
        settings = [self.root[path], *(change.value for change in self.changes(path, what))]
        return settings[-1].keyword in ("true", "1")

    def modifier(self, ability: str) -> int:
        path = f"abilities.{ability}.value"
        self.system[path].required(f"{ability.title()} score")
        return arithmetic.modifier(int(self.value(path, ability.title())))


def _identifier(item: Node) -> str:
    return system_of(item)["identifier"].text or bare_name(item["name"].text).replace(" ", "-")


def _class(item: Node) -> Class:
    size = item["hd.denomination"] or item["hitDice"]
    die = re.fullmatch(r"(?:1?d)?([0-9]{1,3})", size.keyword)
    if not die:
        raise Refusal("A class in that file has no Hit Die. Set it in Foundry, and export again.")
    spent = item["hd.spent"] or item["hitDiceUsed"]
    return Class(item["levels"].number(), int(die[1]), spent.number())
