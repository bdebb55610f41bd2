"""The /houserules pages that list, add, edit and remove event rules and counters."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import HouseRule
from bot.engine.cards import MENU_SIZE, Button, Card, Field, Form, Menu, Option, Row
from bot.engine.formatting import titled
from bot.engine.parsing import strip_invisible
from bot.engine.prompts import checksum
from bot.engine.refusal import Refusal
from bot.games.dnd5e import actions
from bot.games.dnd5e.commands.house_rules import editing
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor
from bot.games.dnd5e.house_rules.keys import RULE_KEYS, KnownNames, parse_injury_phrase
from bot.games.dnd5e.house_rules.layer import Fields, Layer, as_key, without
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import NO_AMOUNT, every_effect
from bot.games.dnd5e.text import house_rule_text, rule_text
from bot.play.house_rules import BACK, DETAILS

_BACK_TO_LIST = Button("Back", actions.ShowEventRules())
_CONDITION_FIELDS = (
    Field("Only on a failed Con save, of DC", "15. Blank for no save", required=False),
    Field("Only if", "damage >= max_hp / 2. Blank for always", required=False),
)
_WOUND_FIELDS = (
    Field("The wound, and how long it lasts", "Broken ribs, or Limp for 2d6 days"),
    editing.MAX_HP_FIELD,
    Field("Penalty to checks and Con saves", "2. Blank for none", required=False),
    Field("Medicine DC to treat it", "12. Blank if it cannot be treated", required=False),
)


def _rule_id(rule: Fields) -> str:
    """Return an id for the rule that stays the same as other rules are added or removed."""
    return str(checksum(rule))


def _rule_index(rules: RulesEditor, rule_id: str) -> int:
    """Return the index of the table's own rule with that id. Refuse if it has changed or gone."""
    if rule_id not in (ids := list(map(_rule_id, rules.custom.rules))):
        raise Refusal("That rule has changed or gone. /houserules shows what there is now.")
    return ids.index(rule_id)


def show_list(rules: RulesEditor, action: actions.ShowEventRules) -> Card:
    """Show the page that lists the event rules and counters."""
    house, custom, menus = rules.house, rules.custom, list[Row]()
    counters = house_rule_text.describe_counters(custom)
    lines = [f"⚖️ {rule_text.describe_rule(rule, house)}" for rule in house.rules]
    lines = lines or ["None yet. An example: when someone takes a critical hit, add 1 exhaustion."]
    lines += counters.values()
    buttons = [DETAILS, BACK] if house_rule_text.list_formulas(custom, house) else [BACK]
    if rules.turn.actor.gm:
        buttons[:0] = [
            Button("Add a rule…", actions.AddRule(), "primary"),
            Button("Add a wound…", actions.AddRule(wound=True)),
            Button("Add a counter…", actions.AddCounter()),
        ]
        own = zip(custom.rules, house_rule_text.custom_event_rules(custom, house), strict=True)
        by_id = {_rule_id(fields): rule_text.describe_rule(rule, house) for fields, rule in own}
        options = [Option(text, rule_id, about=text[100:]) for rule_id, text in by_id.items()]
        for start in range(0, len(options), MENU_SIZE):
            prompt = f"Edit or remove a {'later ' if start else ''}rule"
            menus.append(Menu(prompt, actions.ShowRule(menu=start), options[start:][:MENU_SIZE]))
        options = [Option(titled(name), name) for name in counters]
        menus.append(Menu("Edit or remove a counter", actions.ShowCounter(), options))
    return Card("When this, then that", lines, controls=[buttons, *menus], private=True)


def _rule_page(rules: RulesEditor, index: int) -> Card:
    house, fields = rules.house, rules.custom.rules[index]
    rule = house_rule_text.custom_event_rules(rules.custom, house)[index]
    menus = editing.field_menus(fields, RULE_KEYS, house, actions.EditRule(_rule_id(fields)))
    remove = Button("Remove this rule", actions.RemoveRule(mark=_rule_id(fields)), "danger")
    controls: list[Row] = [*menus, [remove, _BACK_TO_LIST]]
    lines = [rule_text.describe_rule(rule, house)]
    return Card(rule_text.display_name(rule), lines, controls=controls, private=True)


def show_rule(rules: RulesEditor, action: actions.ShowRule) -> Card:
    return _rule_page(rules, _rule_index(rules, action.mark or rules.picked))


def edit_rule(rules: RulesEditor, action: actions.EditRule) -> Card:
    """Ask for a new value of one field of an event rule, apply it, and show the rule's page."""
    index, custom = _rule_index(rules, action.mark), rules.custom

    def put(rule: Fields) -> Layer:
        return replace(custom, rules=(*custom.rules[:index], rule, *custom.rules[index + 1 :]))

    layer = editing.ask_for_field(rules, action, custom.rules[index], RULE_KEYS, put)
    return rules.change_and_show(layer, lambda after: _rule_page(after, index))


def show_counter(rules: RulesEditor, action: actions.ShowCounter) -> Card:
    """Show the page of the counter that was picked in a menu. Refuse if it has gone."""
    counters = house_rule_text.describe_counters(rules.custom)
    if (name := rules.picked) not in counters:
        raise Refusal("That counter has gone. /houserules shows what there is now.")
    buttons = [
        Button("Change its start…", HouseRule(f"counters.{name}")),
        Button("Remove this counter", HouseRule("drop", f"counters.{name}"), "danger"),
        _BACK_TO_LIST,
    ]
    lines = [counters[name], "/adjust changes what someone has now."]
    return Card(titled(name), lines, controls=[buttons], private=True)


def effect_fields(house: HouseRules) -> list[Field]:
    """Return a form's fields for one effect, and its amount."""
    effects = {effect.key: effect.about for effect in every_effect(house.counters)}
    effects |= {f"roll_on:{name}": f"Roll on the table {titled(name)}" for name in house.tables}
    options = tuple(Option(about, name) for name, about in effects.items())
    # With every counter, supply and table that is allowed, the last tables do not fit.
    then = Field("Then", options=options[:MENU_SIZE])
    example = "1, -1d6, or Cracked ribs for 2d6 days. Blank for 1"
    return [then, Field("How much, or the words", example, required=False)]


def _parse_rule_form(answers: Sequence[str], house: HouseRules) -> Fields:
    then, amount, save, only_if = answers
    conditions = {name: text for name, text in (("if", only_if), ("save", save)) if text}
    return conditions | parse_effect_fields(then, amount, house)


def _parse_wound_form(answers: Sequence[str], house: HouseRules) -> Fields:
    words, lost, penalty, treat = answers
    typed = {"max_hp": editing.max_hp_change(lost), "penalty": penalty, "treat": treat}
    details = {key: text for key, text in typed.items() if text}
    if taken := details.keys() & house.counters.keys():
        raise Refusal(f"One of your counters is called {taken.pop()}, so leave that box blank.")
    return parse_injury_phrase(words, KnownNames(house.counters, house.rests)) | details


def parse_effect_fields(picked: str, amount: str, house: HouseRules) -> Fields:
    """Return a rule's fields for the effect picked in a form, and the amount typed for it."""
    key, _, table = picked.partition(":")
    if effect := next((each for each in every_effect(house.counters) if each.key == key), None):
        return effect.from_form(amount, KnownNames(house.counters, house.rests))
    if table and amount:
        raise Refusal(NO_AMOUNT)
    return {key: table or amount}  # a counter that has gone meanwhile is refused by name


def change_and_show_list(rules: RulesEditor, layer: Layer) -> Card:
    """Apply the layer as the table's rules, and show the list of event rules and counters."""
    return rules.change_and_show(layer, lambda after: show_list(after, actions.ShowEventRules()))


def add_rule(rules: RulesEditor, action: actions.AddRule) -> Card:
    """Ask for a new event rule, or a rule that wounds, in a form. Add it, and show its page."""
    when = Field("When", options=editing.event_options(rules.house))
    form = Form("A new rule", [when, *effect_fields(rules.house), *_CONDITION_FIELDS])
    parse = _parse_rule_form
    if action.wound:
        form, parse = Form("A new wound", [when, *_WOUND_FIELDS]), _parse_wound_form

    def read(answers: Sequence[str]) -> Layer:
        event, *others = map(strip_invisible, answers)
        rule = {"when": event} | parse(others, rules.house)
        layer = rules.checked(replace(rules.custom, rules=(*rules.custom.rules, rule)))
        if layer.rules[-1] in rules.custom.rules:
            raise Refusal("You have that very rule already.")
        return layer

    return rules.change_and_show(rules.turn.ask_form(form, read), lambda new: _rule_page(new, -1))


def add_counter(rules: RulesEditor, action: actions.AddCounter) -> Card:
    """Ask for a new counter or supply in a form, add it, and show the list."""

    def read(answers: Sequence[str]) -> Layer:
        name, start, daily = as_key(answers[0]), answers[1].strip() or "0", answers[2]
        if name in rules.house.counters:
            raise Refusal("You have a counter of that name already.")
        return rules.checked(with_counter(rules.custom, name, start, bool(daily)))

    supply = Option("Yes: everyone needs one each day in the wild", "supply")
    fields = [
        Field("Its name", "Torches"),
        Field("What it starts at", "Blank for 0", required=False),
        Field("Is it a supply?", "No", required=False, options=(supply,)),
    ]
    layer = rules.turn.ask_form(Form("A counter on every sheet", fields), read)
    return change_and_show_list(rules, layer)


def with_counter(custom: Layer, name: str, start: str, supply: bool) -> Layer:
    """Return the layer with a counter, or a daily supply, that starts at `start`."""
    if supply:
        counters = without(custom.counters, name)
        return replace(custom, supplies={**custom.supplies, name: start}, counters=counters)
    return replace(custom, counters={**custom.counters, name: start})


def remove_rule(rules: RulesEditor, action: actions.RemoveRule) -> Card:
    left = list(rules.custom.rules)
    del left[_rule_index(rules, action.mark or rules.picked)]
    return change_and_show_list(rules, replace(rules.custom, rules=tuple(left)))


def remove_counter(rules: RulesEditor, name: str) -> Card:
    counters, supplies = without(rules.custom.counters, name), without(rules.custom.supplies, name)
    return change_and_show_list(rules, replace(rules.custom, counters=counters, supplies=supplies))
