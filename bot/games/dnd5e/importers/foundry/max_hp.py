"""A Foundry actor's max HP: stored, or added up from each level."""

from bot.engine.text.formatting import count
from bot.games.dnd5e.importers import arithmetic
from bot.games.dnd5e.importers.arithmetic import Class
from bot.games.dnd5e.importers.foundry.actor import Actor
from bot.games.dnd5e.importers.foundry.effects import system_of
from bot.games.dnd5e.importers.json_values import Node
from bot.games.dnd5e.importers.reading import MaxHP

_PATH, _WHAT = "attributes.hp.max", "Max HP"


def read(actor: Actor) -> MaxHP:
    if stored := actor.system[_PATH].number():
        total, working = _with_effects(actor, [("stored", stored)])
        return MaxHP(total, f"{stored}, as stored on the sheet" if total == stored else working)
    levels = [
        (hp, of.die)
        for item, of in zip(actor.class_items, actor.classes, strict=True)
        for hp in _hp_by_level(system_of(item), of)
    ]
    recorded = [hp for hp, _ in levels if hp is not None]
    assumed = [arithmetic.fixed_hp(die) for hp, die in levels if hp is None]
    if not recorded:
        actor.notes.append(
            "The file has no HP of its own, so the fixed HP for each level is assumed."
        )
        _, first_die = levels[0]
        return MaxHP(*_from_dice(actor, [first_die, *assumed[1:]]))
    total, working = _from_dice(actor, recorded)
    if not assumed:
        return MaxHP(total, working)
    other, _ = _from_dice(actor, recorded + assumed)
    actor.notes.append(
        f"No HP are recorded for {count(len(assumed), 'level')}. Max HP is {total} without, as "
        f"Foundry has it, or {other} at the average."
    )
    return MaxHP(total, working, other)


def _hp_by_level(item: Node, of: Class) -> list[int | None]:
    steps = (step["value"] for step in item["advancement"] if step["type"].keyword == "hitpoints")
    by_level = next(steps, Node(None))
    taken = [by_level[str(level)] for level in range(1, of.levels + 1)]
    named = {"max": of.die, "avg": arithmetic.fixed_hp(of.die)}
    return [named.get(hp.keyword) or hp.number() if hp.given else None for hp in taken]


def _from_dice(actor: Actor, dice: list[int]) -> tuple[int, str]:
    con = actor.modifier("con")
    each_level = int(actor.value("attributes.hp.bonuses.level", _WHAT))
    terms = [
        ("Hit Dice", sum(dice)),
        ("Con", sum(max(1, hp + con) for hp in dice) - sum(dice)),
        (f"bonus, {count(actor.level, 'level')}", each_level * actor.level),
        ("bonus", int(actor.value("attributes.hp.bonuses.overall", _WHAT))),
    ]
    return _with_effects(actor, terms)


def _with_effects(actor: Actor, terms: list[tuple[str, int]]) -> tuple[int, str]:
    before = sum(value for _, value in terms)
    after = int(actor.changed(before, _PATH, _WHAT))
    return arithmetic.summed([*terms, ("effects", after - before)])
