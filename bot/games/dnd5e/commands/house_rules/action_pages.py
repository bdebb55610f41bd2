"""The /houserules pages that list, add, edit and remove custom actions."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import count

from msgspec.structs import replace

from bot.engine.cards import Button, Card, Field, Form, Menu, Option, Row
from bot.engine.parsing import strip_invisible
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import AddAction, EditAction, RemoveAction, ShowActions
from bot.games.dnd5e.commands.house_rules import editing, when_then
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.keys import action_keys
from bot.games.dnd5e.house_rules.layer import Fields, Layer, as_key, without
from bot.games.dnd5e.text import action_text
from bot.play.house_rules import BACK

_EXAMPLE = "None yet. An example: once a day, a DC 12 Nature check finds herbs that heal 1d4 HP."
_CHECK = re.compile(r"([^0-9]*)([0-9]+)([^0-9]*)")


def _require_action(rules: RulesEditor, key: str) -> Fields:
    """Return the action's fields, including any from a ready-made rule. Refuse if it has gone."""
    actions = loading.merge_with_preset(rules.preset, rules.custom).actions
    if key not in actions:
        raise Refusal("That action has gone. /houserules shows what there is now.")
    return actions[key]


def _action_page(rules: RulesEditor, key: str) -> Card:
    """Return the page for editing a custom action. Refuse a player, or an action that has gone."""
    rules.turn.require_gm("change an action")
    fields, house = _require_action(rules, key), rules.house
    menus = editing.field_menus(fields, action_keys(house.counters), house, EditAction(key))
    remove = Button("Remove this action", RemoveAction(key), "danger")
    buttons = [remove, Button("Back", ShowActions())]
    lines = [action_text.describe_action(action := house.actions[key], house)]
    if action.check:
        lines.append("A change here is for every try. For one, as on poor ground, give /do a dc.")
    return Card(action.rule.name, lines, controls=[*menus, buttons], private=True)


def _list_page(rules: RulesEditor) -> Card:
    house, buttons, menus = rules.house, [BACK], list[Row]()
    lines = [f"⚖️ {action_text.describe_action(each, house)}" for each in house.actions.values()]
    if rules.turn.actor.gm:
        buttons.insert(0, Button("Add an action…", AddAction(), "primary"))
        options = [Option(each.rule.name, key) for key, each in house.actions.items()]
        menus.append(Menu("Edit or remove an action", ShowActions(picked=True), options))
    title = "Actions that a player can take"
    return Card(title, lines or [_EXAMPLE], controls=[buttons, *menus], private=True)


def show(rules: RulesEditor, action: ShowActions) -> Card:
    """Show the list of actions, or the page of the one that was picked from it."""
    return _action_page(rules, rules.picked) if action.picked else _list_page(rules)


def _inline_ready_made_action(rules: RulesEditor, key: str) -> Layer:
    """Return the table's layer with this action's ready-made rule, if any, unticked and copied."""
    custom = rules.custom
    for name in custom.use:
        files = loading.ready_made_layers(name, rules.preset)
        if key in (provided := [each for file in files for each in file.actions]):
            copied = {each: _require_action(rules, each) for each in provided}
            use = tuple(other for other in custom.use if other != name)
            custom = replace(custom, actions=custom.actions | copied, use=use)
    return custom


def _keep_needed_counters(rules: RulesEditor, layer: Layer) -> Layer:
    """Add any counter that the layer's actions use, and that only an unticked rule provided."""
    left = loading.merge_with_preset(rules.preset, layer).counters
    used = {name.rpartition(".")[2] for fields in layer.actions.values() for name in fields}
    given = {n: str(start) for n, start in rules.house.counters.items() if n in used - left.keys()}
    return replace(layer, counters=layer.counters | given)


def _layer_with_action(rules: RulesEditor, key: str, fields: Fields) -> Layer:
    """Return the table's layer with the action. Dropping a field unticks a ready-made one."""
    custom, preset = rules.custom, rules.preset
    ready = loading.merge_with_preset(preset, replace(custom, actions={})).actions.get(key, {})
    if ready.keys() - fields.keys():
        custom, ready = _inline_ready_made_action(rules, key), {}
    changed = {name: text for name, text in fields.items() if ready.get(name) != text}
    actions = custom.actions | {key: changed}
    if ready and not changed:
        del actions[key]
    return _keep_needed_counters(rules, replace(custom, actions=actions))


def _parse_check(text: str) -> Fields:
    """Return the `skill` and `check` fields for "Survival 15", "DC 15 Survival" or "12"."""
    if not text:
        return {}
    if not (found := _CHECK.fullmatch(text)):
        raise Refusal("Give the check as a skill and its DC, such as Survival 15.")
    skill = re.sub(r"(?i)(?<![a-z])(dc|check)\b|[,:().]", "", f"{found[1]} {found[3]}").strip()
    return {"skill": skill, "check": found[2]} if skill else {"check": found[2]}


def _unused_key(rules: RulesEditor, name: str) -> str:
    stem = "_".join(re.findall("[a-z]+", as_key(name)))[:20].rstrip("_") or "action"
    keys = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
    return next(key for key in keys if key not in rules.house.actions)


def add(rules: RulesEditor, action: AddAction) -> Card:
    """Ask for a new custom action in a form, add it, and show its page."""
    fields = [
        Field("Its name", "Gather herbs"),
        Field("Its check: a skill and a DC", "Nature 12. Blank for no check", required=False),
        *when_then.effect_fields(rules.house),
        Field("How often", "1 a day, 2 a short rest, or 1 a day for the party", required=False),
    ]

    def read(answers: Sequence[str]) -> tuple[Layer, str]:
        name, check, then, amount, limit = map(strip_invisible, answers)
        typed = {"name": name, **({"limit": limit} if limit else {}), **_parse_check(check)}
        if taken := typed.keys() & rules.house.counters.keys():
            raise Refusal(f"One of your counters is called {taken.pop()}, so leave that box blank.")
        typed |= when_then.parse_effect_fields(then, amount, rules.house)
        return rules.checked(_layer_with_action(rules, key := _unused_key(rules, name), typed)), key

    layer, key = rules.turn.ask_form(Form("A new action", fields), read)
    return rules.change_and_show(layer, lambda after: _action_page(after, key))


def edit(rules: RulesEditor, action: EditAction) -> Card:
    """Ask for a new value of one field of a custom action, apply it, and show the action's page."""
    key, fields = action.key, _require_action(rules, action.key)
    put = partial(_layer_with_action, rules, key)
    layer = editing.ask_for_field(rules, action, fields, action_keys(rules.house.counters), put)
    return rules.change_and_show(layer, lambda after: _action_page(after, key))


def remove(rules: RulesEditor, action: RemoveAction) -> Card:
    """Remove a custom action. Untick any ready-made rule that gave it, keeping other actions."""
    _require_action(rules, action.key)
    custom = _inline_ready_made_action(rules, action.key)
    layer = replace(custom, actions=without(custom.actions, action.key))
    return rules.change_and_show(_keep_needed_counters(rules, layer), _list_page)
