"""Which active effects are in force, and what each changes."""

import operator
import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from msgspec import Struct

from bot.games.dnd5e.importers.features import bare_name
from bot.games.dnd5e.importers.json_values import Node

Operation = Callable[[float, float], float]

# Older files give a mode by its number, and newer ones by its name.
_MODE_NUMBERS = {"multiply": "1", "add": "2", "downgrade": "3", "upgrade": "4", "override": "5"}
_OPERATIONS: dict[str, Operation] = {
    "1": operator.mul,
    "2": operator.add,
    "3": min,
    "4": max,
    "5": lambda _, amount: amount,
}
_DURATIONS = ("seconds", "rounds", "turns", "value")


class Change(Struct, frozen=True):
    """One change by an effect. `operation` is None if only an add-on can work it out."""

    effect: str
    value: Node
    operation: Operation | None
    priority: int
    temporary: bool


def system_of(document: Node) -> Node:
    """Return the `system` object, which version 1 calls `data`."""
    return document["system"] or document["data"]


def in_use(item: Node) -> bool:
    system = system_of(item)
    unattuned = system["attunement"].keyword in ("required", "1") and not system["attuned"]
    return system["equipped"].value is not False and not unattuned


def changes_by_path(actor: Node) -> dict[str, list[Change]]:
    """Return the changes to each path, in the order that they apply."""
    spells = {item["_id"].text for item in actor["items"] if item["type"].keyword == "spell"} - {""}
    found = defaultdict(list)
    for source, effect in _in_force(actor):
        name = (effect["name"] or effect["label"]).text
        # The campaign's own rules apply exhaustion, and an aura fails when its paladin drops.
        if effect["disabled"] or bare_name(name).startswith(("exhaustion", "aura of protection")):
            continue
        temporary = source in spells or any(effect["duration"][unit] for unit in _DURATIONS)
        for change in _changes(effect):
            path = re.sub(r"^(system|data)\.", "", change["key"].text)
            found[path].append(_change(change, name, temporary))
    return {path: sorted(listed, key=lambda c: c.priority) for path, listed in found.items()}


def _change(change: Node, effect: str, temporary: bool) -> Change:
    mode = change["mode"].text or _MODE_NUMBERS.get(change["type"].keyword, "")
    operation = _OPERATIONS.get(mode)
    priority = 10 * int(mode) if operation else 0
    if re.fullmatch(r"-?[0-9]+", change["priority"].text):
        priority = int(change["priority"].text)
    return Change(effect, change["value"], operation, priority, temporary)


def _changes(effect: Node) -> list[Node]:
    return list(effect["changes"] or effect["system.changes"])


def _marks(item_id: str, effect: Node) -> list[object]:
    """Return the ways to know one effect on both the actor and its item."""
    what = tuple((c["key"].text, c["value"].text) for c in _changes(effect))
    if effect["_id"].given:
        return [(item_id, what), (effect["_id"].text, what)]
    return [(item_id, what)]


def _in_force(actor: Node) -> Iterator[tuple[str, Node]]:
    """Return each effect once, with the id of the item that it comes from."""
    passed_on = [(item, e) for item in actor["items"] for e in item["effects"] if e["transfer"]]
    twins = {
        mark: n for n, (item, e) in enumerate(passed_on) for mark in _marks(item["_id"].text, e)
    }
    copied = set()
    for effect in actor["effects"]:
        source = effect["origin"].text.partition(".ActiveEffect.")[0].rpartition(".")[2]
        twin = next((twins[mark] for mark in _marks(source, effect) if mark in twins), None)
        copied.add(twin)
        if twin is None or in_use(passed_on[twin][0]):
            yield source, effect
    for n, (item, effect) in enumerate(passed_on):
        if n not in copied and in_use(item):
            yield item["_id"].text, effect
