"""Adding, editing and removing the table's own actions, with no file."""

import re
from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from bot.engine.actions import HouseRule
from bot.engine.cards import Button, Card, Field, Form, Menu, Option, Row
from bot.engine.parsing import visible
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import AddAction, EditAction, RemoveAction, ShowActions
from bot.games.dnd5e.commands.house_rules import editing, when_then
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.keys import ACTION_KEYS, Key, cost_keys
from bot.games.dnd5e.house_rules.layer import Fields, Layer, as_key, without
from bot.games.dnd5e.text import action_text

_EXAMPLE = "None yet. An example: once a day, a DC 12 Nature check finds herbs that heal 1d4 HP."
_CHECK = re.compile(r"([^0-9]*)([0-9]+)([^0-9]*)")


def _fields(rules: Rules, key: str) -> Fields:
    actions = loading.stacked(rules.house.preset.key, rules.own).actions
    if key not in actions:
        raise Refusal("That action has gone. /houserules shows what there is now.")
    return actions[key]


def _keys(rules: Rules) -> dict[str, Key]:
    return ACTION_KEYS | cost_keys(rules.house.counters)


def _page(rules: Rules, key: str) -> Card:
    rules.turn.require_gm("change an action")
    fields, house = _fields(rules, key), rules.house
    menus = editing.menus(fields, _keys(rules), house, lambda menu: EditAction(key, menu=menu))
    buttons = [
        Button("Remove this action", RemoveAction(key), "danger"),
        Button("Back", ShowActions()),
    ]
    lines = [action_text.sentence(action := house.actions[key], house)]
    if action.check:
        lines.append("A change here is for every try. For one, as on poor ground, give /do a dc.")
    return Card(action.rule.name, lines, controls=[*menus, buttons], private=True)


def _list(rules: Rules) -> Card:
    house, buttons, menus = rules.house, [Button("Back", HouseRule())], list[Row]()
    lines = [f"⚖️ {action_text.sentence(each, house)}" for each in house.actions.values()]
    if rules.turn.actor.gm:
        buttons.insert(0, Button("Add an action…", AddAction(), "primary"))
        options = [Option(each.rule.name, key) for key, each in house.actions.items()]
        menus.append(Menu("Edit or remove an action", ShowActions(picked=True), options))
    title = "Actions that a player can take"
    return Card(title, lines or [_EXAMPLE], controls=[buttons, *menus], private=True)


def show(rules: Rules, action: ShowActions) -> Card:
    return _page(rules, rules.picked) if action.picked else _list(rules)


def _unticked(rules: Rules, key: str) -> Layer:
    """Return the layer with the ready-made rule that has that action, if any, written out."""
    own, preset = rules.own, rules.house.preset.key
    for name in own.use:
        if key in (ready := loading.piled(loading.ready_made(name, preset), Layer())).actions:
            actions = own.actions | {each: _fields(rules, each) for each in ready.actions}
            use = tuple(other for other in own.use if other != name)
            own = replace(own, actions=actions, use=use)
    return own


def _counting(rules: Rules, layer: Layer) -> Layer:
    """Return the layer with any counter that only an unticked rule gave, and its actions add to."""
    left = loading.stacked(rules.house.preset.key, layer).counters
    used = {name.rpartition(".")[2] for fields in layer.actions.values() for name in fields}
    given = {n: str(start) for n, start in rules.house.counters.items() if n in used - left.keys()}
    return replace(layer, counters=layer.counters | given)


def _with(rules: Rules, key: str, fields: Fields) -> Layer:
    """Return the layer with that action. A ready-made one stays ticked, unless it loses a key."""
    own = rules.own
    ready = loading.stacked(rules.house.preset.key, replace(own, actions={})).actions.get(key, {})
    if ready.keys() - fields.keys():
        own, ready = _unticked(rules, key), {}
    changed = {name: text for name, text in fields.items() if ready.get(name) != text}
    actions = own.actions | {key: changed}
    if ready and not changed:
        del actions[key]
    return _counting(rules, replace(own, actions=actions))


def _check(text: str) -> Fields:
    """Return the keys for words such as "Survival 15", "DC 15 Survival" or "12"."""
    if not text:
        return {}
    if not (found := _CHECK.fullmatch(text)):
        raise Refusal("Give the check as a skill and its DC, such as Survival 15.")
    skill = re.sub(r"(?i)(?<![a-z])(dc|check)\b|[,:().]", "", f"{found[1]} {found[3]}").strip()
    return {"skill": skill, "check": found[2]} if skill else {"check": found[2]}


def _new_key(rules: Rules, name: str) -> str:
    own = "_".join(re.findall("[a-z]+", as_key(name)))[:20].rstrip("_") or "action"
    keys = (own if n == 1 else f"{own}_{n}" for n in count(1))
    return next(key for key in keys if key not in rules.house.actions)


def add(rules: Rules, action: AddAction) -> Card:
    rules.turn.require_gm("add an action")
    fields = [
        Field("Its name", "Gather herbs"),
        Field("Its check: a skill and a DC", "Nature 12. Blank for no check", required=False),
        *when_then.effect_fields(rules.house),
        Field("How often", "1 a day, 2 a short rest, or 1 a day for the party", required=False),
    ]

    def read(answers: Sequence[str]) -> tuple[Layer, str]:
        name, check, then, amount, limit = map(visible, answers)
        own = {"name": name, **({"limit": limit} if limit else {}), **_check(check)}
        if taken := own.keys() & rules.house.counters.keys():
            raise Refusal(f"One of your counters is called {taken.pop()}, so leave that box blank.")
        own |= when_then.effect_from(then, amount, rules.house)
        return rules.checked(_with(rules, key := _new_key(rules, name), own)), key

    layer, key = rules.turn.fill(Form("A new action", fields), read)
    return rules.change_and_show(layer, lambda after: _page(after, key))


def edit(rules: Rules, action: EditAction) -> Card:
    rules.turn.require_gm("change an action")
    key, fields = action.key, _fields(rules, action.key)
    if not action.field:
        action = EditAction(key, rules.picked)
        rules.turn.means(action, answered=True)
    layer = editing.edited(
        rules, fields, action.field, _keys(rules), lambda changed: _with(rules, key, changed)
    )
    return rules.change_and_show(layer, lambda after: _page(after, key))


def remove(rules: Rules, action: RemoveAction) -> Card:
    rules.turn.require_gm("remove an action")
    _fields(rules, action.key)
    own = _unticked(rules, action.key)
    layer = _counting(rules, replace(own, actions=without(own.actions, action.key)))
    return rules.change_and_show(layer, _list)
