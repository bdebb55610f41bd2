"""A Foundry actor's classes and stored values, with its active effects on them."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from msgspec import Struct

from bot.engine.dice import expressions
from bot.engine.formatting import quoted
from bot.engine.refusal import Refusal
from bot.games.dnd5e.importers import features
from bot.games.dnd5e.importers.features import ClassLevels, simple_name
from bot.games.dnd5e.importers.json_values import MAX_NUMBER, JsonNode

Operation = Callable[[float, float], float]

# Older files give a mode by its number, and newer ones by its name.
_MODE_NUMBERS = {"multiply": "1", "add": "2", "downgrade": "3", "upgrade": "4", "override": "5"}
_OPERATION_BY_MODE: dict[str, Operation] = {
    "1": operator.mul,
    "2": operator.add,
    "3": min,
    "4": max,
    "5": lambda _, amount: amount,
}
_DURATIONS = ("seconds", "rounds", "turns", "value")


class Change(Struct, frozen=True):
    """One change that an active effect makes. `operation` is None if it needs an add-on."""

    effect: str
    value: JsonNode
    operation: Operation | None
    priority: int
    temporary: bool


def system_of(document: JsonNode) -> JsonNode:
    """Return the `system` object, which version 1 calls `data`."""
    return document["system"] or document["data"]


# The ids in Foundry's own compendiums of the items that matter here.
_COMPENDIUM = {
    "6rocoBx5jdzG1QQH": "Healer's Kit",
    "phbagHealersKit0": "Healer's Kit",
    "97c8i9Z28thvZuA8": "Relentless Endurance",
    "phbsptRelentless": "Relentless Endurance",
    "he8RpPXwSl2lVSIk": "Song of Rest",
    "4v2PiBrAbqDizdSJ": "Trance",
    "LOMdcNAGWh5xpfm4": "Halfling Luck",
}


def names_of(item: JsonNode) -> list[str]:
    """Return every simple name of an item. A translated sheet also stores the English one."""
    source = item["_stats.compendiumSource"] or item["flags.core.sourceId"]
    names = (
        system_of(item)["identifier"].text,
        item["flags.babele.originalName"].text,
        _COMPENDIUM.get(source.text.rpartition(".")[2], ""),
        item["name"].text,
    )
    return [simple_name(name) for name in names if name]


def is_equipped(item: JsonNode) -> bool:
    """Return whether an item is equipped, and attuned if it needs to be."""
    system = system_of(item)
    unattuned = system["attunement"].keyword in ("required", "1") and not system["attuned"]
    return system["equipped"].value is not False and not unattuned


def changes_by_path(actor: JsonNode) -> dict[str, list[Change]]:
    """Return the active effects' changes to each path, in the order that they apply.

    The effects of exhaustion and of Aura of Protection are left out.
    """
    spells = {item["_id"].text for item in actor["items"] if item["type"].keyword == "spell"} - {""}
    found = defaultdict(list)
    for source, effect in _active_effects(actor):
        name = (effect["name"] or effect["label"]).text
        # The campaign's own rules apply exhaustion, and an aura fails when its paladin drops.
        if effect["disabled"] or simple_name(name).startswith(("exhaustion", "aura of protection")):
            continue
        temporary = source in spells or any(effect["duration"][unit] for unit in _DURATIONS)
        for change in _change_nodes(effect):
            path = re.sub(r"^(system|data)\.", "", change["key"].text)
            found[path].append(_read_change(change, name, temporary))
    return {path: sorted(listed, key=lambda c: c.priority) for path, listed in found.items()}


def _read_change(change: JsonNode, effect: str, temporary: bool) -> Change:
    mode = change["mode"].text or _MODE_NUMBERS.get(change["type"].keyword, "")
    operation = _OPERATION_BY_MODE.get(mode)
    priority = 10 * int(mode) if operation else 0
    if re.fullmatch(r"-?[0-9]+", change["priority"].text):
        priority = int(change["priority"].text)
    return Change(effect, change["value"], operation, priority, temporary)


def _change_nodes(effect: JsonNode) -> list[JsonNode]:
    return list(effect["changes"] or effect["system.changes"])


def _duplicate_keys(item_id: str, effect: JsonNode) -> list[object]:
    """Return the keys by which an actor's copy of an item's effect is matched to the original."""
    changes = tuple((c["key"].text, c["value"].text) for c in _change_nodes(effect))
    ids = [item_id, effect["_id"].text] if effect["_id"].is_given else [item_id]
    return [(id, changes) for id in ids]


def _active_effects(actor: JsonNode) -> Iterator[tuple[str, JsonNode]]:
    """Yield each effect once, with the id of the item that it comes from."""
    transferred = [(item, e) for item in actor["items"] for e in item["effects"] if e["transfer"]]
    index_by_key: dict[object, int] = {}
    for n, (item, effect) in enumerate(transferred):
        index_by_key |= dict.fromkeys(_duplicate_keys(item["_id"].text, effect), n)
    copied = set()
    for effect in actor["effects"]:
        source = effect["origin"].text.partition(".ActiveEffect.")[0].rpartition(".")[2]
        keys = _duplicate_keys(source, effect)
        original = next((index_by_key[key] for key in keys if key in index_by_key), None)
        copied.add(original)
        if original is None or is_equipped(transferred[original][0]):
            yield source, effect
    for n, (item, effect) in enumerate(transferred):
        if n not in copied and is_equipped(item):
            yield item["_id"].text, effect


# Foundry keeps fractions until the end, so rounding each division down would spoil `1/2*@prof`.
_USES_A_FRACTION = re.compile(r"/.*[*/]")


def _evaluate_formula(formula: JsonNode, names: Mapping[str, int]) -> float | None:
    """Return a formula's value, or None unless it is arithmetic on numbers and `names`."""
    if not formula.is_given or formula.is_number:
        return formula.as_float()
    text = formula.text.replace("floor(", "(")
    if _USES_A_FRACTION.search(text):
        return None
    used = {name: value for name, value in names.items() if name in text}
    try:
        expression = expressions.read_expression(text, used)
    except Refusal:
        return None
    return None if expression.has_dice else expression.lowest


ABILITIES = ("str", "dex", "con", "int", "wis", "cha")
_MOST_CHANGES = 50


class Actor:
    """A Foundry actor's values under permanent effects, and temporary ones if `with_temporary`.

    Reading a value adds to `notes` whatever is left out, calling the value by its `label`.
    """

    def __init__(
        self, root: JsonNode, changes: dict[str, list[Change]], with_temporary: bool = False
    ) -> None:
        self.root, self.system = root, system_of(root)
        self.all_changes, self._with_temporary = changes, with_temporary
        self.notes: list[str] = []
        self.class_items = [item for item in root["items"] if item["type"].keyword == "class"]
        self.classes = [_read_class(system_of(item)) for item in self.class_items]
        self.level = features.character_level(self.classes)
        self.class_levels = {
            _class_identifier(item): c.levels
            for item, c in zip(self.class_items, self.classes, strict=True)
        }
        self._define_formula_names()
        if any(system_of(i)["hd.additional"].text not in ("", "0") for i in self.class_items):
            self.notes.append("A class has additional Hit Dice, which are left out.")

    def _define_formula_names(self) -> None:
        """Set the @names for formulas, in order: levels, then proficiency, then abilities."""
        self._names = {"@details.level": self.level}
        for identifier, levels in self.class_levels.items():
            self._names[f"@classes.{identifier}.levels"] = levels
        base = features.proficiency_bonus(self.level)
        self.proficiency = int(self.apply_changes(base, "attributes.prof", "The proficiency bonus"))
        self._names["@prof"] = self._names["@attributes.prof"] = self.proficiency
        # What is odd about an ability is noted only if it is asked for later.
        noted = len(self.notes)
        self._names |= {
            f"@abilities.{ability}.mod": self.ability_modifier(ability)
            for ability in ABILITIES
            if self.system[f"abilities.{ability}.value"].is_number
        }
        del self.notes[noted:]

    def changes(self, path: str, label: str) -> list[Change]:
        """Return the effects' changes to a path that this actor counts, noting any left out."""
        listed = self.all_changes.get(path, [])
        if len(listed) > _MOST_CHANGES:
            raise Refusal("That file has far more effects than any character has. Export it again.")
        if self._with_temporary:
            return listed
        for change in listed:
            if change.temporary:
                name = quoted(change.effect) if change.effect else "an effect"
                self.notes.append(f"{label} does not keep {name}, which is temporary.")
        return [change for change in listed if not change.temporary]

    def apply_changes(self, value: float, path: str, label: str) -> float:
        """Return `value` after the effects' changes to a path, or refuse if it grows absurd."""
        for change in self.changes(path, label):
            if change.operation is None:
                self.notes.append(f"{label} leaves out an effect of a kind that is not worked out.")
            elif (amount := self._evaluate_or_note(change.value, label)) is not None:
                value = change.operation(value, amount)
            if abs(value) > MAX_NUMBER:
                raise Refusal(f"In that file, {path} is absurdly large. Export it again.")
        return value

    def value(self, path: str, label: str) -> float:
        """Return the number or formula stored at a path, evaluated and with effects applied."""
        stored = self._evaluate_or_note(self.system[path], label)
        return self.apply_changes(stored or 0, path, label)

    def _evaluate_or_note(self, formula: JsonNode, label: str) -> float | None:
        amount = _evaluate_formula(formula, self._names)
        if amount is None:
            self.notes.append(
                f"{label} leaves out the formula {quoted(formula.text)}, which is not worked out."
            )
        return amount

    def flag(self, name: str, label: str) -> bool:
        """Return whether a dnd5e flag is set, by the actor or by the last effect on it."""
        path = f"flags.dnd5e.{name}"
        settings = [self.root[path], *(change.value for change in self.changes(path, label))]
        return settings[-1].keyword in ("true", "1")

    def ability_modifier(self, ability: str) -> int:
        path = f"abilities.{ability}.value"
        self.system[path].required_int(f"{ability.title()} score")
        return features.ability_modifier(int(self.value(path, ability.title())))


def _class_identifier(item: JsonNode) -> str:
    name = item["flags.babele.originalName"] or item["name"]
    return system_of(item)["identifier"].text or simple_name(name.text).replace(" ", "-")


def _read_class(item: JsonNode) -> ClassLevels:
    size = item["hd.denomination"] or item["hitDice"]
    die = re.fullmatch(r"(?:1?d)?([0-9]{1,3})", size.keyword)
    if not die:
        raise Refusal("A class in that file has no Hit Die. Set it in Foundry, and export again.")
    spent = item["hd.spent"] or item["hitDiceUsed"]
    return ClassLevels(item["levels"].as_int(), int(die[1]), spent.as_int())
