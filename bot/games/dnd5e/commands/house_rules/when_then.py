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
from bot.games.dnd5e.house_rules.keys import Known, split_injury
from bot.games.dnd5e.house_rules.layer import Fields, Layer, as_key
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import NO_AMOUNT, every_effect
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
            Button("Add a wound…", AddRule(wound=True)),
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
    events += [f"without:{name}" for name in house.supplies]
    effects = {effect.key: effect.about for effect in every_effect(house.counters)}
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


def _rule(answers: Sequence[str], house: HouseRules) -> Fields:
    when, then, amount, save, only_if = answers
    conditions = {name: text for name, text in (("if", only_if), ("save", save)) if text}
    return {"when": when, **conditions, **_then(then, amount, house)}


def _wound_form(house: HouseRules) -> Form:
    fields = [
        _form(house).fields[0],
        Field("The wound, and how long it lasts", "Broken ribs, or Limp for 2d6 days"),
        Field("Max HP that it takes away", "5, 1d6 or level. Blank for none", required=False),
        Field("Penalty to checks and Con saves", "2. Blank for none", required=False),
        Field("Medicine DC to treat it", "12. Blank if it cannot be treated", required=False),
    ]
    return Form("A new wound", fields)


def _wound(answers: Sequence[str], house: HouseRules) -> Fields:
    when, words, lost, penalty, treat = answers
    lost = lost.lstrip("-− ")  # it is taken away, with a sign or without
    change = f"-{lost}" if lost.isalnum() else f"-({lost})"
    typed = {"max_hp": lost and change, "penalty": penalty, "treat": treat}
    details = {key: text for key, text in typed.items() if text}
    if taken := details.keys() & house.counters.keys():
        raise Refusal(f"One of your counters is called {taken.pop()}, so leave that box blank.")
    return {"when": when, **split_injury(words, Known(house.counters, house.rests, ())), **details}


def _then(picked: str, amount: str, house: HouseRules) -> Fields:
    """Return the keys that the form's effect and its amount stand for."""
    key, _, table = picked.partition(":")
    if effect := next((each for each in every_effect(house.counters) if each.key == key), None):
        return effect.from_form(amount, Known(house.counters, house.rests, ()))
    if table and amount:
        raise Refusal(NO_AMOUNT)
    return {key: table or amount}  # a counter that has gone meanwhile is refused by name


def _change(rules: Rules, layer: Layer) -> Card:
    """Play by that layer, and keep the list of rules open."""
    card = rules.change(layer)
    return replace(card, menu=show(Rules(rules.turn), ShowEventRules()))


def add(rules: Rules, action: AddRule) -> Card:
    rules.turn.require_gm("add a rule")
    form, keys_from = (_wound_form, _wound) if action.wound else (_form, _rule)

    def read(answers: Sequence[str]) -> Layer:
        rule = keys_from([*map(visible, answers)], rules.house)
        layer = rules.checked_in_form(replace(rules.own, rules=(*rules.own.rules, rule)))
        if layer.rules[-1] in rules.own.rules:
            raise Refusal("You have that very rule already.")
        return layer

    return _change(rules, rules.turn.fill(form(rules.house), read))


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
