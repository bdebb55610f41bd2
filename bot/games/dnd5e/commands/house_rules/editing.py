"""Editing anything that has effects, one field at a time. Its keys make its menus and forms."""

from collections.abc import Callable, Mapping, Sequence

from bot.engine.actions import Action
from bot.engine.cards import MENU_SIZE, Field, Form, Menu, Option
from bot.engine.formatting import capitalised
from bot.engine.parsing import plain, visible
from bot.engine.refusal import Refusal
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.house_rules.keys import Key
from bot.games.dnd5e.house_rules.layer import COST, OTHERWISE, Fields, Layer, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import every_effect, keys_of_rule

_HINTS = {
    "state": "stable, dying or awake",
    "injury": "Cracked ribs",
    "say": "A line for the card",
    "dies": "true",
}


MAX_HP = Field(
    "Max HP that it takes away", "5, 1d6 or level. +5 adds. Blank for none", required=False
)


def max_hp_change(typed: str) -> str:
    """Return a wound's `max_hp`, from what is typed in `MAX_HP`. With no sign, it is taken away."""
    if not typed or plain(typed).startswith(("+", "-")):
        return typed.removeprefix("+").strip()
    return f"-{typed}" if typed.isalnum() else f"-({typed})"


def _effects(fields: Fields, house: HouseRules, prefix: str = "") -> list[str]:
    """Return the effects on offer. Those that it has come first, each with its details."""
    has, others = [], []
    for effect in every_effect(house.counters):
        if prefix + effect.key in fields:
            has += [effect.key, *effect.details]
        else:
            others.append(effect.key)
    return [prefix + name for name in dict.fromkeys([*has, *others])]


def menus(
    fields: Fields, keys: Mapping[str, Key], house: HouseRules, pick: Callable[[int], Action]
) -> list[Menu]:
    """Return menus of its own `keys` and of its effects. `pick` makes each menu's action."""
    every = {**keys, **keys_of_rule(house.counters)}
    own = [n for n in keys if n not in house.counters and (n != "roll_on" or house.tables)]
    groups = {
        "Change or add an effect": _effects(fields, house),
        "Change the rest of it": [name for name in own if not name.startswith(COST)],
    }
    if "save" in fields or "check" in fields:
        prompt = "If the save passes…" if "save" in fields else "If the check fails…"
        groups[prompt] = _effects(fields, house, OTHERWISE)
    if costs := [name for name in own if name.startswith(COST)]:
        groups["What the doer pays…"] = costs

    def option(name: str) -> Option:
        return Option(capitalised(every[name].about), name, about=fields.get(name, ""))

    return [
        Menu(prompt, pick(number), [option(name) for name in names[:MENU_SIZE]])
        for number, (prompt, names) in enumerate(groups.items())
    ]


def _without(fields: Fields, name: str, house: HouseRules) -> Fields:
    """Return the fields less that one, and less any that mean nothing without it."""
    key, gone = name.removeprefix(OTHERWISE), {name}
    for effect in every_effect(house.counters):
        if effect.key == key:
            details = effect.details.keys() - house.counters.keys()
            gone |= {name.removesuffix(key) + detail for detail in details}
    if name == "check" and not house.counters.keys() & {"check", "skill"}:
        gone.add("skill")
    if not fields.keys() & {"save", "check"} - gone:
        gone |= {other for other in fields if other.startswith(OTHERWISE)}
    return without(fields, *gone)


def edited(
    rules: Rules,
    fields: Fields,
    name: str,
    keys: Mapping[str, Key],
    put: Callable[[Fields], Layer],
    options: tuple[Option, ...] = (),
) -> Layer:
    """Ask for one field, and return the layer that `put` makes of the fields as they then are.

    A typed field that is left blank is taken out.
    """
    if not (key := {**keys, **keys_of_rule(rules.house.counters)}.get(name)):
        raise Refusal("That is no longer on offer. /houserules shows what there is now.")

    bare, now = name.removeprefix(OTHERWISE), fields.get(name, "")

    def read(answers: Sequence[str]) -> Layer:
        text = visible(answers[0])
        if bare == "max_hp":
            text = max_hp_change(text)
        changed = {**fields, name: text} if text else _without(fields, name, rules.house)
        return rules.checked(put(changed))

    if bare == "max_hp":
        signed = f"+{now}" if now and not plain(now).startswith(("+", "-")) else now
        return rules.turn.fill(Form("A wound's max HP", [MAX_HP], [signed]), read)
    if not (options or key.hint):
        options = tuple(Option(capitalised(word), word) for word in key.words)
    title = capitalised(key.about)
    usual = "" if bare in keys else "1, -1d6, level / 2, or =0 to set it"
    field = Field(
        title,
        key.hint or _HINTS.get(bare, usual),
        required=bool(options),
        paragraph=bare in ("about", "say"),
        options=options,
        about="" if options else "Leave it blank for none",
    )
    return rules.turn.fill(Form(title, [field], [now]), read)
