"""/houserules and /rules: a campaign's settings, and its rules as those settings leave them."""

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.settings import DICE, PINGS, Setting
from bot.engine.state import FormerRules
from bot.engine.text.cards import Button, Card, Field, Form, Line, Menu, Option, Section, Strong
from bot.engine.text.formatting import either
from bot.engine.text.parsing import read_choice
from bot.engine.turn import AnyTurn

_MOST_EXPLAINED = 5


def is_number(setting: Setting) -> bool:
    return len(setting.values) > _MOST_EXPLAINED


def allowed(setting: Setting) -> str:
    values = list(setting.values)
    if is_number(setting):
        return f"from {min(values, key=int)} to {max(values, key=int)}"
    return either(values)


def _list(ruleset: Ruleset, turn: AnyTurn) -> Card:
    now = ruleset.settings_in(turn.campaign)
    sections = [
        Section(s.about, [f"{s.values[now[s.name]]} ({s.name}: {now[s.name]})"])
        for s in ruleset.settings
    ]
    options = [Option(f"{s.about} ({now[s.name]})", s.name) for s in ruleset.settings]
    prompt = "Change a house rule" if turn.actor.gm else "See what else a GM could choose"
    menu = Menu(prompt, actions.HouseRule(), options)
    return Card(f"House rules: {ruleset.title}", [], sections, [menu], private=True)


def _read_value(setting: Setting, text: str) -> str:
    try:
        return read_choice("a value", text, setting.values)
    except Refusal:
        raise Refusal(f"{setting.name} can only be {allowed(setting)}.") from None


def _ask_value(turn: AnyTurn, setting: Setting, now: str) -> str:
    if is_number(setting) and turn.actor.gm:
        form = Form(setting.about, [Field(f"A number {allowed(setting)}")], [now])
        return turn.fill(form, lambda answers: _read_value(setting, answers[0]))
    if is_number(setting):
        raise Ask(setting.about, [setting.values[now], f"A GM can set it {allowed(setting)}."])
    lines = [
        f"{value} (now): {text}" if value == now else f"{value}: {text}"
        for value, text in setting.values.items()
    ]
    others = [value for value in setting.values if value != now] if turn.actor.gm else []
    raise Ask(setting.about, lines, [Button(v, actions.HouseRule(setting.name, v)) for v in others])


def house_rule(ruleset: Ruleset, turn: AnyTurn, action: actions.HouseRule) -> Card:
    if action.name is None and turn.move.answers:
        action = actions.HouseRule(turn.move.answers[0])
        turn.move = actions.Move(action)
    if action.name is None:
        if action.value is not None:
            raise Refusal("Name the setting too. /houserules on its own lists them.")
        return _list(ruleset, turn)
    settings, chosen = {s.name: s for s in ruleset.settings}, turn.campaign.settings
    name = read_choice("a house rule", action.name, {n: s.about for n, s in settings.items()})
    setting, was = settings[name], settings[name].value_in(chosen)
    if action.value is not None or turn.move.answers:
        turn.require_gm("change a house rule")
    if action.value is None:
        value = _ask_value(turn, setting, was)
    else:
        value = _read_value(setting, action.value)
    if value == was:
        raise Refusal(f"{name} is {value} already, so nothing changed.")
    lines = [f"{name} {was} → {value}", setting.values[value]]
    if turn.campaign.in_rest and setting not in (DICE, PINGS):
        turn.change_rest(approved_under=turn.rest.approved_under or FormerRules(chosen))
        lines.append("The rest that is under way keeps the rules that it was approved under.")
    turn.change(settings={**chosen, name: value})
    turn.log("House rule changed", lines)
    return Card("House rule changed", lines)


def rules(ruleset: Ruleset, turn: AnyTurn, action: actions.ShowRules) -> Card:
    book, now = ruleset.rulebook_in(turn.campaign), ruleset.settings_in(turn.campaign)
    topics = {topic.key: topic.title for topic in book.topics}
    options = [Option(title, key) for key, title in topics.items()]
    controls = [Menu("Choose a topic", actions.ShowRules(), options)] if options else []
    card = Card(ruleset.title, controls=controls, private=True)
    typed = action.topic or next(iter(turn.move.answers or ()), None)
    if typed is None:
        sections = [
            Section("Topics", list(topics.values())),
            Section("Settings here", [" · ".join(f"{k} {v}" for k, v in now.items())]),
        ]
        return replace(card, lines=[book.credit], sections=sections)
    numbered = {r.number: t.key for t in book.topics for r in t.rules if r.number}
    key = numbered.get(typed.strip().upper()) or read_choice("a topic", typed, topics)
    topic = next(topic for topic in book.topics if topic.key == key)
    lines: list[Line] = [(Strong(rule.number or "Ruling"), f" {rule.text}") for rule in topic.rules]
    footer = "A ruling is Respite's decision, where the source is silent."
    return replace(card, title=f"{ruleset.title}: {topic.title}", lines=lines, footer=footer)
