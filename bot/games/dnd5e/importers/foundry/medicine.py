"""The Medicine skill, and healer's kits."""

from bot.games.dnd5e.importers import arithmetic, features
from bot.games.dnd5e.importers.arithmetic import KIT_USES
from bot.games.dnd5e.importers.foundry.actor import ABILITIES, Actor
from bot.games.dnd5e.importers.foundry.effects import system_of
from bot.games.dnd5e.importers.json_values import Node

_WHAT = "Medicine"
_UNDERSTOOD = {
    f"skills.med.{key}"
    for key in ("value", "ability", "bonuses.check", "bonuses.passive", "roll.mode")
}


def _ability(actor: Actor) -> str:
    path = "skills.med.ability"
    named = [actor.system[path], *(change.value for change in actor.changes(path, _WHAT))]
    return next((n.keyword for n in reversed(named) if n.keyword in ABILITIES), "wis")


def training(actor: Actor) -> float:
    """Return how many times the proficiency bonus counts."""
    least = 0.5 if actor.flag("jackOfAllTrades", _WHAT) else 0
    return max(actor.value("skills.med.value", _WHAT), least)


def has_advantage(actor: Actor) -> bool:
    paths = "skills.med.roll.mode", f"abilities.{_ability(actor)}.check.roll.mode"
    return sum(actor.value(path, _WHAT) for path in paths) > 0


def bonus(actor: Actor) -> tuple[int, str]:
    if any(path.startswith("skills.med.") for path in actor.all_changes.keys() - _UNDERSTOOD):
        actor.notes.append("An effect changes Medicine in a way that is not read. Check it.")
    ability = _ability(actor)
    bonuses = {
        "skill bonus": "skills.med.bonuses.check",
        f"{ability.title()} checks": f"abilities.{ability}.bonuses.check",
        "all checks": "bonuses.abilities.check",
        "all skills": "bonuses.abilities.skill",
    }
    return arithmetic.summed(
        [
            (ability.title(), actor.modifier(ability)),
            arithmetic.training(training(actor), actor.proficiency),
            *((label, int(actor.value(path, _WHAT))) for label, path in bonuses.items()),
        ]
    )


def kit_uses(actor: Actor) -> int:
    total = 0
    for item in actor.root["items"]:
        kit = system_of(item)
        names = item["name"].text, kit["identifier"].text
        if item["type"].keyword == "feat" or not any(map(features.is_healers_kit, names)):
            continue
        each, left = _uses(kit["uses"], actor.notes)
        if (quantity := kit["quantity"].number(1)) > 0:
            total += max(0, left) + (quantity - 1) * each
    return total


def _uses(uses: Node, notes: list[str]) -> tuple[int, int]:
    """Return the uses in a full kit, and those left in the open one."""
    each = uses["max"].number() if uses["max"].is_number else 0
    if each and uses["spent"].given:
        return each, each - uses["spent"].number()
    if each:
        return each, uses["value"].number(each)
    if uses["value"]:
        return KIT_USES, uses["value"].number()
    notes.append(f"A healer's kit has no count of uses: {KIT_USES} is assumed.")
    return KIT_USES, KIT_USES
