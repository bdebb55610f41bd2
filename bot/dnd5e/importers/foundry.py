"""Foundry VTT's dnd5e actor export. Active effects are stored, but not applied."""

import re
from collections import defaultdict
from collections.abc import Iterator

from bot.dnd5e.importers import reading
from bot.dnd5e.importers.node import Node
from bot.dnd5e.importers.reading import KIT_USES, Class, Reading, Wear
from bot.engine.refusal import Refusal
from bot.engine.text.formatting import count, quoted
from bot.engine.text.parsing import plain

_ADD, _LOWER, _RAISE, _REPLACE = 2, 3, 4, 5
_MODES = {"2": _ADD, "3": _LOWER, "4": _RAISE, "5": _REPLACE}
_MODES |= {"add": _ADD, "downgrade": _LOWER, "upgrade": _RAISE, "override": _REPLACE}
_ABILITIES = ("str", "dex", "con", "int", "wis", "cha")


def system_of(document: Node) -> Node:
    """Version 1 calls it `data`."""
    return document["system"] or document["data"]


def _in_use(item: Node) -> bool:
    system = system_of(item)
    unattuned = system["attunement"].text in ("required", "1") and not system["attuned"]
    return system["equipped"].value is not False and not unattuned


def _changes(effect: Node) -> list[Node]:
    return list(effect["changes"] or effect["system.changes"])


def _marks(item_id: str, effect: Node) -> list[object]:
    """Two ways to know one effect on both the actor and its item."""
    what = tuple((c["key"].text, c["value"].text) for c in _changes(effect))
    return [(item_id, what), *[(effect["_id"].text, what)] * effect["_id"].given]


def _live_effects(actor: Node) -> Iterator[Node]:
    passed_on = [(item, e) for item in actor["items"] for e in item["effects"] if e["transfer"]]
    twins = {
        mark: n for n, (item, e) in enumerate(passed_on) for mark in _marks(item["_id"].text, e)
    }
    copied = set()
    for effect in actor["effects"]:
        marks = _marks(effect["origin"].text.rpartition(".")[2], effect)
        twin = next((twins[mark] for mark in marks if mark in twins), None)
        copied.add(twin)
        if twin is None or _in_use(passed_on[twin][0]):
            yield effect
    yield from (e for n, (item, e) in enumerate(passed_on) if n not in copied and _in_use(item))


def _order(change: Node) -> float:
    return change["priority"].decimal() if change["priority"].is_number else 10 * _mode(change)


def _mode(change: Node) -> int:
    return _MODES.get(change["mode"].text or change["type"].text, 0)


class _Actor:
    def __init__(self, root: Node) -> None:
        self.root, self.system = root, system_of(root)
        self.notes: list[str] = []
        self.other_max_hp: list[int] = []
        self.class_items = [system_of(i) for i in root["items"] if i["type"].text == "class"]
        self.classes = list(map(self._class, self.class_items))
        self.level = reading.total_level(self.classes)
        self.changes: dict[str, list[Node]] = defaultdict(list)
        for effect in _live_effects(root):
            for change in () if effect["disabled"] else _changes(effect):
                self.changes[re.sub(r"^(system|data)\.", "", change["key"].text)].append(change)

    def _class(self, item: Node) -> Class:
        die = re.fullmatch(
            r"1?d?([0-9]{1,3})", (item["hd.denomination"] or item["hitDice"]).text.lower()
        )
        if not die:
            raise Refusal(
                "A class in that file has no Hit Die. Set it in Foundry, and export again."
            )
        if item["hd.additional"].text not in ("", "0"):
            self.notes.append("A class has additional Hit Dice, which are left out.")
        spent = item["hd.spent"] or item["hitDiceUsed"]
        return Class(item["levels"].number(), int(die[1]), spent.number())

    def _plain(self, node: Node, what: str) -> float | None:
        """Bonuses are formulas. Only whole numbers, and sums of them, are taken."""
        if not node.given or node.is_number:
            return node.decimal()
        formula = plain(node.text).replace(" ", "")
        if re.fullmatch(r"[+-]?[0-9]{1,4}([+-][0-9]{1,4})*", formula):
            return sum(map(int, re.findall(r"[+-]?[0-9]+", formula)))
        self.notes.append(
            f"{what} leaves out the formula {quoted(node.text)}, which is not worked out."
        )
        return None

    def value(self, path: str, what: str) -> float:
        """A stored value, with the effects on it."""
        value = self._plain(self.system[path], what) or 0
        for change in sorted(self.changes[path], key=_order):
            mode, amount = _mode(change), self._plain(change["value"], what)
            if not mode:
                self.notes.append(f"{what} leaves out an effect of a kind that is not worked out.")
            elif amount is not None:
                results = {
                    _ADD: value + amount,
                    _LOWER: min(value, amount),
                    _RAISE: max(value, amount),
                }
                value = results.get(mode, amount)
        return value

    def modifier(self, ability: str) -> int:
        path = f"abilities.{ability}.value"
        self.system[path].required(f"{ability.title()} score")
        return reading.modifier(int(self.value(path, ability.title())))

    def _hp_by_level(self, item: Node, of: Class) -> list[int | None]:
        steps = [a["value"] for a in item["advancement"] if a["type"].text == "HitPoints"]
        taken = [steps[0][str(level)] if steps else Node(None) for level in range(1, of.levels + 1)]
        named = {"max": of.die, "avg": reading.fixed_hp(of.die)}
        return [named.get(hp.text) or hp.number() if hp.given else None for hp in taken]

    def max_hp(self, con: int) -> tuple[int, str]:
        if self.changes["attributes.hp.max"]:
            self.notes.append(
                "An effect changes max HP directly, and is left out. Check your sheet."
            )
        if stored := self.system["attributes.hp.max"].number():
            return stored, f"{stored}, as stored on the sheet"
        dice = with_con = assumed = gaps = 0
        for item, of in zip(self.class_items, self.classes, strict=True):
            for hp in self._hp_by_level(item, of):
                if hp is None:
                    gaps, assumed = gaps + 1, assumed + max(1, reading.fixed_hp(of.die) + con)
                else:
                    dice, with_con = dice + hp, with_con + max(1, hp + con)
        levels = count(self.level, "level")
        total, working = reading.summed(
            [
                ("Hit Dice", dice),
                ("Con", with_con - dice),
                (
                    f"bonus, {levels}",
                    int(self.value("attributes.hp.bonuses.level", "Max HP")) * self.level,
                ),
                ("bonus", int(self.value("attributes.hp.bonuses.overall", "Max HP"))),
            ]
        )
        if gaps:
            self.other_max_hp.append(total + assumed)
            self.notes.append(
                f"No HP are recorded for {count(gaps, 'level')}. Max HP is {total} without, as "
                f"Foundry has it, or {total + assumed} at the average."
            )
        return total, working

    def medicine(self) -> tuple[int, str]:
        named = [
            self.system["skills.med.ability"],
            *(c["value"] for c in self.changes["skills.med.ability"]),
        ]
        ability = next((n.text for n in reversed(named) if n.text in _ABILITIES), "wis")
        flag = "flags.dnd5e.jackOfAllTrades"
        flags = [self.root[flag], *(change["value"] for change in self.changes[flag])]
        jack = flags[-1].text.lower() in ("true", "1")
        multiplier = max(self.value("skills.med.value", "Medicine"), 0.5 * jack)
        read = {
            f"skills.med.{key}" for key in ("value", "ability", "bonuses.check", "bonuses.passive")
        }
        if any(key.startswith("skills.med.") and key not in read for key in self.changes):
            self.notes.append("An effect changes Medicine in a way that is not read. Check it.")
        bonuses = {
            "skill bonus": "skills.med.bonuses.check",
            f"{ability.title()} checks": f"abilities.{ability}.bonuses.check",
            "all checks": "bonuses.abilities.check",
            "all skills": "bonuses.abilities.skill",
        }
        return reading.summed(
            [
                (ability.title(), self.modifier(ability)),
                reading.training(multiplier, self.level),
                *((label, int(self.value(path, "Medicine"))) for label, path in bonuses.items()),
            ]
        )

    def kit_uses(self) -> int:
        total = 0
        for item in self.root["items"]:
            kit = system_of(item)
            names = item["name"].text, kit["identifier"].text
            if item["type"].text == "feat" or not any(map(reading.is_healers_kit, names)):
                continue
            each = kit["uses.max"].number() if kit["uses.max"].is_number else 0
            if not each and kit["uses.value"]:
                each, left = KIT_USES, kit["uses.value"].number()
            elif not each:
                each = KIT_USES
                self.notes.append(f"A healer's kit has no count of uses: {KIT_USES} is assumed.")
                left = each
            elif kit["uses.spent"].given:
                left = each - kit["uses.spent"].number()
            else:
                left = kit["uses.value"].number(each)
            if (quantity := kit["quantity"].number(1)) > 0:
                total += max(0, left) + (quantity - 1) * each
        return total


def read(root: Node) -> Reading:
    actor = _Actor(root)
    con, attributes = actor.modifier("con"), actor.system["attributes"]
    (max_hp, hp_working), (medicine, medicine_working) = actor.max_hp(con), actor.medicine()
    if shift := int(actor.value("attributes.hp.tempmax", "Max HP")):
        actor.other_max_hp.append(max_hp + shift)
        actor.notes.append(
            f"A temporary change to max HP, making it {max_hp + shift}, is left out."
        )
    wear = Wear(
        hp=attributes["hp.value"].number() if attributes["hp.value"].given else None,
        temp=attributes["hp.temp"].number(),
        spent=reading.spent_dice(actor.classes),
        exhaustion=attributes["exhaustion"].number(),
        successes=attributes["death.success"].number(),
        failures=attributes["death.failure"].number(),
    )
    form = reading.form(max_hp, actor.classes, con, medicine, actor.kit_uses())
    extras = tuple(actor.notes), tuple(actor.other_max_hp)
    return Reading(
        "Foundry VTT", root["name"].text, form, wear, hp_working, medicine_working, *extras
    )
