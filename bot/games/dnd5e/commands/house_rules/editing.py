"""The menus and forms that edit one field of a rule or a custom action."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from bot.engine.cards import MENU_SIZE, Field, Form, Menu, Option
from bot.engine.formatting import capitalised
from bot.engine.parsing import normalise_text, strip_invisible
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import EditAction, EditRule
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor
from bot.games.dnd5e.house_rules.event_rules import EVENTS
from bot.games.dnd5e.house_rules.keys import Key
from bot.games.dnd5e.house_rules.layer import COST, OTHERWISE, Fields, Layer, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import every_effect, rule_effect_keys
from bot.games.dnd5e.text import rule_text

_HINTS = {
    "state": "stable, dying or awake",
    "injury": "Cracked ribs",
    "say": "A line for the card",
    "dies": "true",
}
MAX_HP_FIELD = Field(
    "Max HP that it takes away", "5, 1d6 or level. +5 adds. Blank for none", required=False
)


def max_hp_change(typed: str) -> str:
    """Turn what is typed in `MAX_HP_FIELD` into a `max_hp` formula. No sign means a loss."""
    if not typed or normalise_text(typed).startswith(("+", "-")):
        return typed.removeprefix("+").strip()
    return f"-{typed}" if typed.isalnum() else f"-({typed})"


def event_options(house: HouseRules) -> tuple[Option, ...]:
    """Return a menu option for each event that can set off a rule."""
    events = [*EVENTS, *(f"rest:{key}" for key in house.rests)]
    events += [f"without:{name}" for name in house.supplies]
    return tuple(Option(capitalised(rule_text.describe_event(e, house)), e) for e in events)


def _effect_names(fields: Fields, house: HouseRules, prefix: str = "") -> list[str]:
    """Return the effect keys to offer, with `prefix`: first those in `fields` and their details."""
    has, others = [], []
    for effect in every_effect(house.counters):
        if prefix + effect.key in fields:
            has += [effect.key, *effect.details]
        else:
            others.append(effect.key)
    return [prefix + name for name in dict.fromkeys([*has, *others])]


def field_menus(
    fields: Fields, keys: Mapping[str, Key], house: HouseRules, edit: EditRule | EditAction
) -> list[Menu]:
    """Return the menus for choosing a field to edit. Each sends the action `edit`."""
    all_keys = {**keys, **rule_effect_keys(house.counters)}
    offered = [n for n in keys if n not in house.counters and (n != "roll_on" or house.tables)]
    groups = {
        "Change or add an effect": _effect_names(fields, house),
        "Change the rest of it": [name for name in offered if not name.startswith(COST)],
    }
    if "save" in fields or "check" in fields:
        prompt = "If the save passes…" if "save" in fields else "If the check fails…"
        groups[prompt] = _effect_names(fields, house, OTHERWISE)
    if costs := [name for name in offered if name.startswith(COST)]:
        groups["What the doer pays…"] = costs

    def option(name: str) -> Option:
        return Option(capitalised(all_keys[name].about), name, about=fields.get(name, ""))

    return [
        Menu(prompt, replace(edit, menu=number), [option(name) for name in names[:MENU_SIZE]])
        for number, (prompt, names) in enumerate(groups.items())
    ]


def _remove_field(fields: Fields, name: str, house: HouseRules) -> Fields:
    """Remove the field `name`, and any others that mean nothing without it."""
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


def ask_for_field(
    rules: RulesEditor,
    action: EditRule | EditAction,
    fields: Fields,
    keys: Mapping[str, Key],
    put: Callable[[Fields], Layer],
) -> Layer:
    """Ask for a new value of one field, and return the validated layer. A blank removes the field.

    The field is `action.field`, or else the one picked in a menu. `put` builds the layer from the
    edited fields.
    """
    name = action.field or rules.picked
    if not action.field:
        rules.turn.resolve_action(replace(action, field=name, menu=0), answered=True)
    if not (key := {**keys, **rule_effect_keys(rules.house.counters)}.get(name)):
        raise Refusal("That is no longer on offer. /houserules shows what there is now.")

    bare, now = name.removeprefix(OTHERWISE), fields.get(name, "")

    def read(answers: Sequence[str]) -> Layer:
        text = strip_invisible(answers[0])
        if bare == "max_hp":
            text = max_hp_change(text)
        changed = {**fields, name: text} if text else _remove_field(fields, name, rules.house)
        return rules.checked(put(changed))

    if bare == "max_hp":
        signed = f"+{now}" if now and not normalise_text(now).startswith(("+", "-")) else now
        return rules.turn.ask_form(Form("A wound's max HP", [MAX_HP_FIELD], [signed]), read)
    options = () if key.hint else tuple(Option(capitalised(word), word) for word in key.words)
    if name == "when":
        options = event_options(rules.house)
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
    return rules.turn.ask_form(Form(title, [field], [now]), read)
