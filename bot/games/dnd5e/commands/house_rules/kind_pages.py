"""The /houserules pages that list, add, change and remove kinds of rest."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import HouseRule
from bot.engine.cards import Button, Card, Field, Form, Line, Menu, Option, Row, Strong
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import folded, read_display_name, strip_invisible
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.settings import Setting
from bot.games.dnd5e.actions import AddKind, ShowKinds
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor
from bot.games.dnd5e.commands.house_rules.obstacles import remove_obstacles
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.layer import Layer, as_key, match_choice, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import house_rule_text, rest_kinds
from bot.play import house_rules as shared

USUAL = "usual"  # typed as a value, it puts the field back to what the preset has
# If no layer sets one of these fields, it has the first of its key's words.
_OPTIONAL = ("die", "asked_by", "limit", "interrupted", "where", "ends")


def _describe_field(kind: RestKind, field: str, house: HouseRules) -> str:
    return capitalised(rest_kinds.describe_field(kind, field, house))


def _field_title(kind_name: str, field: str) -> str:
    about = REST_KEYS[field].about
    return f"{kind_name}: {about[:1].lower()}{about[1:]}"


def field_names(house: HouseRules) -> dict[str, str]:
    """Return the title of each field of each kind of rest, by a name such as `long.hp`."""
    return {
        f"{key}.{field}": _field_title(kind.name, field)
        for key, kind in house.rests.items()
        for field in REST_KEYS
        if field != "like" or key not in ("short", "long")
    }


def as_setting(house: HouseRules, key: str, field: str) -> Setting:
    """Return one field of a kind of rest as a setting, so that it is asked for like any other."""
    words, is_free, kind = REST_KEYS[field].words, REST_KEYS[field].hint, house.rests.get(key)
    values = dict.fromkeys(words, "")
    if kind and not is_free:
        for word in words:
            values[word] = f"{_describe_field(replace(kind, **{field: word}), field, house)}."
    title = _field_title(kind.name if kind else titled(key), field)
    now = f"{_describe_field(kind, field, house)}." if kind else ""
    free = "{}" if is_free else ""
    name = f"{key}.{field}"
    return Setting(name, title, values, free, strip_invisible, format_value=lambda _: now)


def _with_field(custom: Layer, key: str, field: str, value: str) -> Layer:
    """Return the layer with one field of a kind of rest set, or unset if the value is `USUAL`."""
    fields = {**custom.rests.get(key, {}), field: value}
    if as_key(value) == USUAL and field != "name":
        del fields[field]
    return custom.with_rest_kind(key, fields)


def _change_and_show_kind(rules: RulesEditor, layer: Layer, key: str) -> Card:
    """Apply the layer, then show that kind's page, or the list if the kind has gone."""
    return rules.change_and_show(layer, lambda after: show(after, ShowKinds(key)))


def set_field(rules: RulesEditor, key: str, field: str, typed: str | None) -> Card:
    """Set one field of the kind of rest `key`, asking for the value if none was typed."""
    field = match_choice("a field of a rest", field, REST_KEYS)
    if field == "like" or as_key(key) in rules.house.rests:
        key = as_key(key)
    else:
        key = read_display_name("a kind of rest", key, rules.turn.game.kinds_of_rest())
    if typed is not None and as_key(typed) == USUAL:
        if field == "like" and "like" in rules.custom.rests.get(key, {}):
            rules.turn.require_gm("change a house rule")
            return remove(rules, key)
        return _change_and_show_kind(rules, _with_field(rules.custom, key, field, typed), key)
    kinds = loading.fields_of_rests(loading.merge_with_preset(rules.preset, rules.custom))
    now = kinds.get(key, {}).get(field, REST_KEYS[field].words[0] if field in _OPTIONAL else "")

    def check(value: str) -> Layer:
        return rules.checked(_with_field(rules.custom, key, field, value))

    setting, back = as_setting(rules.house, key, field), Button("Back", ShowKinds(key))
    value = shared.read_new_value(rules.turn, setting, now, typed, check, back)
    return _change_and_show_kind(rules, _with_field(rules.custom, key, field, value), key)


def remove(rules: RulesEditor, key: str) -> Card:
    """Remove a kind of rest that the table added, asking first, or reset a built-in kind."""
    rules.turn.resolve_action(HouseRule("drop", key), answered=True)
    layer = replace(rules.custom, rests=without(rules.custom.rests, key))
    is_added = "like" in rules.custom.rests[key]
    # If anything is in the way, the change asks about that, and one question is enough.
    if is_added and not remove_obstacles(rules.custom, rules.house, layer)[1]:
        title = f"Remove the kind of rest {rules.house.rests[key].name}?"
        confirm(rules.turn.move, title, ["/undo brings it back."])
    return _change_and_show_kind(rules, layer, key)


def show(rules: RulesEditor, action: ShowKinds) -> Card:
    """Show one kind of rest with a menu of its fields, or else the list of kinds."""
    house, gm = rules.house, rules.turn.actor.gm
    if action.kind not in house.rests:
        lines: list[Line] = [
            (Strong(kind.name), f": {rest_kinds.describe_without_name(kind, house)}")
            for kind in house.rests.values()
        ]
        buttons = [Button(kind.name, ShowKinds(key)) for key, kind in house.rests.items()]
        add_kind = Button("Add a kind…", AddKind(), "primary")
        rows = [buttons, [add_kind, shared.BACK]] if gm else [[shared.BACK]]
        return Card("Kinds of rest", lines, controls=rows, private=True)
    kind = house.rests[action.kind]
    options = [
        Option(key.about, f"{kind.key}.{field}", about=_describe_field(kind, field, house))
        for field, key in without(REST_KEYS, "like").items()
    ]
    buttons = [Button("Back", ShowKinds())]
    if fields := rules.custom.rests.get(kind.key):
        label = "Remove this kind" if "like" in fields else "Back to the usual"
        buttons.insert(0, Button(label, HouseRule("drop", kind.key), "danger"))
    if house_rule_text.list_formulas(rules.custom, house):
        buttons.insert(-1, shared.DETAILS)
    controls: list[Row] = [Menu("Change a field", HouseRule(), options), buttons]
    description = rest_kinds.describe_rest_kind(kind, house)
    return Card(kind.name, [description], controls=controls, private=True)


def add(rules: RulesEditor, action: AddKind) -> Card:
    """Ask for a new kind of rest in a form, add it, and show its page."""
    models = tuple(Option(kind.name, key) for key, kind in rules.house.rests.items())
    fields = [
        Field("Its name", "Rest in a haven"),
        Field("It starts as a copy of", options=models),
        Field("How long it takes", "10m, 8h or 7 days. Blank for the same", required=False),
        Field("HP healed by itself", "all, 0 or max_hp / 2. Blank for the same", required=False),
    ]

    def read(answers: Sequence[str]) -> Layer:
        name, *others = map(strip_invisible, answers)
        words = re.sub(r"^[\d_]+", "", "_".join(re.findall(r"[^\W_]+", folded(name))))
        if not words or folded(name) in (folded(k.name) for k in rules.house.rests.values()):
            raise Refusal("Its name needs a word in it, and must differ from the other kinds'.")
        key, number = words[:24].rstrip("_"), 1
        while key in rules.house.rests:
            number += 1
            key = f"{words[:22].rstrip('_')}_{number}"
        typed = zip(("like", "length", "hp"), others, strict=True)
        kind = {"name": name, **{field: text for field, text in typed if text}}
        return rules.checked(replace(rules.custom, rests={**rules.custom.rests, key: kind}))

    layer = rules.turn.ask_form(Form("A new kind of rest", fields), read)
    return _change_and_show_kind(rules, layer, list(layer.rests)[-1])
