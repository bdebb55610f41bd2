"""Adding, editing and removing "when this, then that" rules and counters, with no file."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import HouseRule
from bot.engine.cards import MENU_SIZE, Button, Card, Field, Form, Menu, Option, Row
from bot.engine.formatting import capitalised, titled
from bot.engine.parsing import visible
from bot.engine.prompts import checksum
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import (
    AddCounter,
    AddRule,
    EditRule,
    RemoveRule,
    ShowCounter,
    ShowEventRules,
    ShowRule,
)
from bot.games.dnd5e.commands.house_rules import editing
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.house_rules.event_rules import EVENTS
from bot.games.dnd5e.house_rules.keys import RULE_KEYS, Known, split_injury
from bot.games.dnd5e.house_rules.layer import Fields, Layer, as_key, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import NO_AMOUNT, every_effect
from bot.games.dnd5e.text import own_rules, rule_text
from bot.play.house_rules import DETAILS


def _mark(rule: Fields) -> str:
    """Return what tells a rule from the others, even after some have come or gone."""
    return str(checksum(rule))


def _own(rules: Rules, mark: str) -> int:
    """Return the place of the table's own rule with that mark."""
    if mark not in (marks := list(map(_mark, rules.own.rules))):
        raise Refusal("That rule has changed or gone. /houserules shows what there is now.")
    return marks.index(mark)


def show(rules: Rules, action: ShowEventRules) -> Card:
    house, own, menus = rules.house, rules.own, list[Row]()
    lines = [f"⚖️ {rule_text.sentence(rule, house)}" for rule in house.rules]
    lines = lines or ["None yet. An example: when someone takes a critical hit, add 1 exhaustion."]
    lines += own_rules.of_counters(own).values()
    buttons = [*[DETAILS] * bool(own_rules.details(own, house)), Button("Back", HouseRule())]
    if rules.turn.actor.gm:
        buttons[:0] = [
            Button("Add a rule…", AddRule(), "primary"),
            Button("Add a wound…", AddRule(wound=True)),
            Button("Add a counter…", AddCounter()),
        ]
        texts = (rule_text.sentence(rule, house) for rule in own_rules.own_rules(own, house))
        marked = dict(zip(map(_mark, own.rules), texts, strict=True))
        options = [Option(text, mark, about=text[100:]) for mark, text in marked.items()]
        for start in range(0, len(options), MENU_SIZE):
            prompt = f"Edit or remove a {'later ' if start else ''}rule"
            menus.append(Menu(prompt, ShowRule(menu=start), options[start : start + MENU_SIZE]))
        counters = [Option(titled(name), name) for name in own_rules.of_counters(own)]
        menus.append(Menu("Edit or remove a counter", ShowCounter(), counters))
    return Card("When this, then that", lines, controls=[buttons, *menus], private=True)


def _events(house: HouseRules) -> tuple[Option, ...]:
    events = [*EVENTS, *(f"rest:{key}" for key in house.rests)]
    events += [f"without:{name}" for name in house.supplies]
    return tuple(Option(capitalised(rule_text.when(e, house)), e) for e in events)


def show_rule(rules: Rules, action: ShowRule) -> Card:
    rules.turn.require_gm("change a rule")
    mark, house = action.mark or rules.picked, rules.house
    place = _own(rules, mark)
    rule = own_rules.own_rules(rules.own, house)[place]
    menus = editing.menus(
        rules.own.rules[place], RULE_KEYS, house, lambda menu: EditRule(mark, menu=menu)
    )
    buttons = [
        Button("Remove this rule", RemoveRule(mark=mark), "danger"),
        Button("Back", ShowEventRules()),
    ]
    lines = [rule_text.sentence(rule, house)]
    return Card(rule_text.label(rule), lines, controls=[*menus, buttons], private=True)


def _open(rules: Rules, layer: Layer, place: int) -> Card:
    """Play by that layer, and go to the page of its rule in that place."""
    card, after = rules.change(layer), Rules(rules.turn)
    return replace(card, menu=show_rule(after, ShowRule(_mark(after.own.rules[place]))))


def edit(rules: Rules, action: EditRule) -> Card:
    rules.turn.require_gm("change a rule")
    place, own = _own(rules, action.mark), rules.own
    if not action.field:
        action = EditRule(action.mark, rules.picked)
        rules.turn.means(action, answered=True)

    def put(rule: Fields) -> Layer:
        return replace(own, rules=(*own.rules[:place], rule, *own.rules[place + 1 :]))

    events = _events(rules.house) if action.field == "when" else ()
    layer = editing.edited(rules, own.rules[place], action.field, RULE_KEYS, put, events)
    return _open(rules, layer, place)


def show_counter(rules: Rules, action: ShowCounter) -> Card:
    counters = own_rules.of_counters(rules.own)
    if (name := rules.picked) not in counters:
        raise Refusal("That counter has gone. /houserules shows what there is now.")
    buttons = [
        Button("Change its start…", HouseRule(f"counters.{name}")),
        Button("Remove this counter", HouseRule("drop", f"counters.{name}"), "danger"),
        Button("Back", ShowEventRules()),
    ]
    lines = [counters[name], "/adjust changes what someone has now."]
    return Card(titled(name), lines, controls=[buttons], private=True)


def effect_fields(house: HouseRules) -> list[Field]:
    """Return a form's fields for one effect, and its amount."""
    effects = {effect.key: effect.about for effect in every_effect(house.counters)}
    effects |= {f"roll_on:{name}": f"Roll on the table {titled(name)}" for name in house.tables}
    options = tuple(Option(about, name) for name, about in effects.items())
    return [
        # With every counter, supply and table that is allowed, the last tables do not fit.
        Field("Then", options=options[:MENU_SIZE]),
        Field(
            "How much, or the words",
            "1, -1d6, or Cracked ribs for 2d6 days. Blank for 1",
            required=False,
        ),
    ]


def _form(house: HouseRules) -> Form:
    fields = [
        Field("When", options=_events(house)),
        *effect_fields(house),
        Field("Only on a failed Con save, of DC", "15. Blank for no save", required=False),
        Field("Only if", "damage >= max_hp / 2. Blank for always", required=False),
    ]
    return Form("A new rule", fields)


def _rule(answers: Sequence[str], house: HouseRules) -> Fields:
    when, then, amount, save, only_if = answers
    conditions = {name: text for name, text in (("if", only_if), ("save", save)) if text}
    return {"when": when, **conditions, **effect_from(then, amount, house)}


def _wound_form(house: HouseRules) -> Form:
    fields = [
        Field("When", options=_events(house)),
        Field("The wound, and how long it lasts", "Broken ribs, or Limp for 2d6 days"),
        editing.MAX_HP,
        Field("Penalty to checks and Con saves", "2. Blank for none", required=False),
        Field("Medicine DC to treat it", "12. Blank if it cannot be treated", required=False),
    ]
    return Form("A new wound", fields)


def _wound(answers: Sequence[str], house: HouseRules) -> Fields:
    when, words, lost, penalty, treat = answers
    typed = {"max_hp": editing.max_hp_change(lost), "penalty": penalty, "treat": treat}
    details = {key: text for key, text in typed.items() if text}
    if taken := details.keys() & house.counters.keys():
        raise Refusal(f"One of your counters is called {taken.pop()}, so leave that box blank.")
    return {"when": when, **split_injury(words, Known(house.counters, house.rests)), **details}


def effect_from(picked: str, amount: str, house: HouseRules) -> Fields:
    """Return the keys that the form's effect and its amount stand for."""
    key, _, table = picked.partition(":")
    if effect := next((each for each in every_effect(house.counters) if each.key == key), None):
        return effect.from_form(amount, Known(house.counters, house.rests))
    if table and amount:
        raise Refusal(NO_AMOUNT)
    return {key: table or amount}  # a counter that has gone meanwhile is refused by name


def change(rules: Rules, layer: Layer) -> Card:
    """Play by that layer, and keep the list of rules open."""
    return rules.change_and_show(layer, lambda after: show(after, ShowEventRules()))


def add(rules: Rules, action: AddRule) -> Card:
    rules.turn.require_gm("add a rule")
    form, keys_from = (_wound_form, _wound) if action.wound else (_form, _rule)

    def read(answers: Sequence[str]) -> Layer:
        rule = keys_from([*map(visible, answers)], rules.house)
        layer = rules.checked(replace(rules.own, rules=(*rules.own.rules, rule)))
        if layer.rules[-1] in rules.own.rules:
            raise Refusal("You have that very rule already.")
        return layer

    return _open(rules, rules.turn.fill(form(rules.house), read), -1)


def add_counter(rules: Rules, action: AddCounter) -> Card:
    rules.turn.require_gm("add a counter")

    def read(answers: Sequence[str]) -> Layer:
        name, start, daily = as_key(answers[0]), answers[1].strip() or "0", answers[2]
        if name in rules.house.counters:
            raise Refusal("You have a counter of that name already.")
        return rules.checked(with_start(rules.own, name, start, bool(daily)))

    supply = Option("Yes: everyone needs one each day in the wild", "supply")
    fields = [
        Field("Its name", "Torches"),
        Field("What it starts at", "Blank for 0", required=False),
        Field("Is it a supply?", "No", required=False, options=(supply,)),
    ]
    return change(rules, rules.turn.fill(Form("A counter on every sheet", fields), read))


def with_start(own: Layer, name: str, start: str, supply: bool) -> Layer:
    if supply:
        return replace(
            own, supplies=own.supplies | {name: start}, counters=without(own.counters, name)
        )
    return replace(own, counters={**own.counters, name: start})


def remove(rules: Rules, action: RemoveRule) -> Card:
    rules.turn.require_gm("remove a rule")
    left = list(rules.own.rules)
    del left[_own(rules, action.mark or rules.picked)]
    return change(rules, replace(rules.own, rules=tuple(left)))


def remove_counter(rules: Rules, name: str) -> Card:
    counters, supplies = without(rules.own.counters, name), without(rules.own.supplies, name)
    return change(rules, replace(rules.own, counters=counters, supplies=supplies))
