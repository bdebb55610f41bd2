"""Adding, changing and removing kinds of rest, with no file."""

import re
from collections.abc import Sequence
from itertools import count

from msgspec.structs import replace

from bot.engine.actions import HouseRule
from bot.engine.cards import Button, Card, Field, Form, Line, Menu, Option, Row, Strong
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import folded, read_named, visible
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.settings import Setting
from bot.games.dnd5e.actions import AddKind, ShowKinds
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.commands.house_rules.obstacles import remove_obstacles
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.layer import Layer, as_key, one_of, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import own_rules, rest_kinds
from bot.play import house_rules as shared

USUAL = "usual"  # typed as a value, it puts the field back to what the preset has
# If no layer sets one of these fields, it has the first of its key's words.
_OPTIONAL = ("die", "asked_by", "limit", "interrupted", "where", "ends")


def _describe_field(kind: RestKind, field: str, house: HouseRules) -> str:
    return capitalised(rest_kinds.clause(kind, field, house))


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
        values = {
            w: f"{_describe_field(replace(kind, **{field: w}), field, house)}." for w in words
        }
    title = _field_title(kind.name if kind else titled(key), field)
    now = f"{_describe_field(kind, field, house)}." if kind else ""
    free = "{}" if is_free else ""
    return Setting(f"{key}.{field}", title, values, free, visible, worded=lambda _: now)


def _with_field(own: Layer, key: str, field: str, value: str) -> Layer:
    fields = {**own.rests.get(key, {}), field: value}
    if as_key(value) == USUAL and field != "name":
        del fields[field]
    return own.with_rest_kind(key, fields)


def _change(rules: Rules, layer: Layer, key: str) -> Card:
    """Play by that layer, and keep that kind's page open, or the list if the kind has gone."""
    return rules.change_and_show(layer, lambda after: show(after, ShowKinds(key)))


def set_field(rules: Rules, key: str, field: str, typed: str | None) -> Card:
    field = one_of("a field of a rest", field, REST_KEYS)
    if field == "like" or as_key(key) in rules.house.rests:
        key = as_key(key)
    else:
        key = read_named("a kind of rest", key, rules.turn.game.kinds_of_rest())
    if typed is not None and as_key(typed) == USUAL:
        if field == "like" and key in rules.own.rests:
            rules.turn.require_gm("change a house rule")
            return remove(rules, key)
        return _change(rules, _with_field(rules.own, key, field, typed), key)
    kinds = loading.fields_of_rests(loading.stacked(rules.house.preset.key, rules.own))
    now = kinds.get(key, {}).get(field, REST_KEYS[field].words[0] if field in _OPTIONAL else "")

    def check(value: str) -> Layer:
        return rules.checked(_with_field(rules.own, key, field, value))

    setting, back = as_setting(rules.house, key, field), Button("Back", ShowKinds(key))
    value = shared.new_value(rules.turn, setting, now, typed, check, back)
    return _change(rules, _with_field(rules.own, key, field, value), key)


def remove(rules: Rules, key: str) -> Card:
    rules.turn.means(HouseRule("drop", key), answered=True)
    layer = replace(rules.own, rests=without(rules.own.rests, key))
    # If anything is in the way, the change asks about that, and one question is enough.
    if "like" in rules.own.rests[key] and not remove_obstacles(rules.own, rules.house, layer)[1]:
        title = f"Remove the kind of rest {rules.house.rests[key].name}?"
        confirm(rules.turn.move, title, ["/undo brings it back."])
    return _change(rules, layer, key)


def show(rules: Rules, action: ShowKinds) -> Card:
    house, gm = rules.house, rules.turn.actor.gm
    if action.kind not in house.rests:
        lines: list[Line] = [
            (Strong(kind.name), f": {rest_kinds.describe_without_name(kind, house)}")
            for kind in house.rests.values()
        ]
        buttons = [Button(kind.name, ShowKinds(key)) for key, kind in house.rests.items()]
        last = [Button("Add a kind…", AddKind(), "primary"), Button("Back", HouseRule())]
        return Card(
            "Kinds of rest", lines, controls=[buttons, last] if gm else [last[1:]], private=True
        )
    kind = house.rests[action.kind]
    options = [
        Option(key.about, f"{kind.key}.{field}", about=_describe_field(kind, field, house))
        for field, key in without(REST_KEYS, "like").items()
    ]
    buttons = [Button("Back", ShowKinds())]
    if fields := rules.own.rests.get(kind.key):
        label = "Remove this kind" if "like" in fields else "Back to the usual"
        buttons.insert(0, Button(label, HouseRule("drop", kind.key), "danger"))
    if own_rules.details(rules.own, house):
        buttons.insert(-1, shared.DETAILS)
    controls: list[Row] = [Menu("Change a field", HouseRule(), options), buttons]
    return Card(kind.name, [rest_kinds.whole(kind, house)], controls=controls, private=True)


def add(rules: Rules, action: AddKind) -> Card:
    rules.turn.require_gm("add a kind of rest")
    models = tuple(Option(kind.name, key) for key, kind in rules.house.rests.items())
    fields = [
        Field("Its name", "Rest in a haven"),
        Field("It starts as a copy of", options=models),
        Field("How long it takes", "10m, 8h or 7 days. Blank for the same", required=False),
        Field("HP healed by itself", "all, 0 or max_hp / 2. Blank for the same", required=False),
    ]

    def read(answers: Sequence[str]) -> Layer:
        name, *others = map(visible, answers)
        words = re.sub(r"^[\d_]+", "", "_".join(re.findall(r"[^\W_]+", folded(name))))
        if not words or folded(name) in (folded(k.name) for k in rules.house.rests.values()):
            raise Refusal("Its name needs a word in it, and must differ from the other kinds'.")
        keys = (
            f"{words[:22].rstrip('_')}_{n}" if n > 1 else words[:24].rstrip("_") for n in count(1)
        )
        key = next(key for key in keys if key not in rules.house.rests)
        typed = zip(("like", "length", "hp"), others, strict=True)
        kind = {"name": name, **{field: text for field, text in typed if text}}
        return rules.checked(replace(rules.own, rests={**rules.own.rests, key: kind}))

    layer = rules.turn.fill(Form("A new kind of rest", fields), read)
    return _change(rules, layer, list(layer.rests)[-1])
