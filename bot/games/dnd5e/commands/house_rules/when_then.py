"""Adding and removing "when this, then that" rules, with no file."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import HouseRule
from bot.engine.cards import MENU_SIZE, Button, Card, Field, Form, Menu, Option, Row
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import visible
from bot.engine.prompts import checksum
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import AddCounter, AddRule, RemoveRule, ShowEventRules
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.house_rules.event_rules import EVENTS
from bot.games.dnd5e.house_rules.keys import EFFECT_KEYS, Known, split_injury
from bot.games.dnd5e.house_rules.layer import Fields, Layer, as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.text import rule_text


def _mark(rule: Fields) -> str:
    """Return what tells a rule from the others, even after some have come or gone."""
    return str(checksum(rule))


def show(rules: Rules, action: ShowEventRules) -> Card:
    house, controls = rules.house, list[Row]()
    lines = [rule_text.sentence(rule, house) for rule in house.rules]
    buttons = [Button("Back", HouseRule())]
    if rules.turn.actor.gm:
        buttons[:0] = [
            Button("Add a rule…", AddRule(), "primary"),
            Button("Add a counter…", AddCounter()),
        ]
        own = dict(
            zip(
                map(_mark, rules.own.rules), lines[len(lines) - len(rules.own.rules) :], strict=True
            )
        )
        options = [Option(text, mark, about=text[100:]) for mark, text in own.items()]
        for start in range(0, len(options), MENU_SIZE):
            controls.append(
                Menu(
                    "Remove a later rule" if start else "Remove a rule",
                    RemoveRule(start),
                    options[start : start + MENU_SIZE],
                )
            )
    example = "None yet. An example: when someone takes a critical hit, add 1 exhaustion."
    return Card(
        "When this, then that",
        [f"📜 {line}" for line in lines] or [example],
        controls=[buttons, *controls],
        private=True,
    )


def _form(house: HouseRules) -> Form:
    events = [*EVENTS, *(f"rest:{key}" for key in house.rests)]
    effects = {
        name: key.about for name, key in EFFECT_KEYS.items() if name not in ("lasts", "name")
    }
    effects |= {name: f"Add to {titled(name)}" for name in house.counters}
    effects |= {f"roll_on:{name}": f"Roll on the table {titled(name)}" for name in house.tables}
    fields = [
        Field(
            "When",
            options=tuple(Option(capitalised(rule_text.when(e, house)), e) for e in events),
        ),
        Field("Then", options=tuple(Option(about, name) for name, about in effects.items())),
        Field(
            "How much, or the words",
            "1, -1d6, or Cracked ribs for 2d6 days. Blank for 1",
            required=False,
        ),
        Field("Only on a failed Con save, of DC", "15. Blank for no save", required=False),
        Field("Only if", "damage >= max_hp / 2. Blank for always", required=False),
    ]
    return Form("A new rule", fields)


def _change(rules: Rules, layer: Layer) -> Card:
    """Play by that layer, and keep the list of rules open."""
    card = rules.change(layer)
    return replace(card, menu=show(Rules(rules.turn), ShowEventRules()))


def add(rules: Rules, action: AddRule) -> Card:
    rules.turn.require_gm("add a rule")

    def read(answers: Sequence[str]) -> Layer:
        when, effect, amount, save, only_if = map(visible, answers)
        effect, _, table = effect.partition(":")
        if (table or effect == "dies") and amount:
            raise Refusal("That effect takes no amount or words. Leave that box blank.")
        usual = {"roll_on": table, "dies": "true", "injury": "", "say": ""}.get(effect, "1")
        conditions = {name: text for name, text in (("if", only_if), ("save", save)) if text}
        rule = {"when": when, **conditions, effect: amount or usual}
        if effect == "injury":
            rule |= split_injury(amount, Known(rules.house.counters, rules.house.rests, ()))
        layer = rules.checked_in_form(replace(rules.own, rules=(*rules.own.rules, rule)))
        if layer.rules[-1] in rules.own.rules:
            raise Refusal("You have that very rule already.")
        return layer

    return _change(rules, rules.turn.fill(_form(rules.house), read))


def add_counter(rules: Rules, action: AddCounter) -> Card:
    rules.turn.require_gm("add a counter")

    def read(answers: Sequence[str]) -> Layer:
        counters = {**rules.own.counters, as_key(answers[0]): answers[1].strip() or "0"}
        return rules.checked_in_form(replace(rules.own, counters=counters))

    fields = [Field("Its name", "Water"), Field("What it starts at", "Blank for 0", required=False)]
    return _change(rules, rules.turn.fill(Form("A counter on every sheet", fields), read))


def remove(rules: Rules, action: RemoveRule) -> Card:
    rules.turn.require_gm("remove a rule")
    marks, left = list(map(_mark, rules.own.rules)), list(rules.own.rules)
    if (picked := "".join(rules.turn.move.answers or ())) not in marks:
        raise Refusal("That rule has gone already. /houserules shows what is left.")
    del left[marks.index(picked)]
    return _change(rules, replace(rules.own, rules=tuple(left)))
