"""A campaign's settings, and its rules as those settings leave them."""

from collections.abc import Mapping

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.settings import Setting
from bot.engine.text.cards import Button, Card, Line, Menu, Option, Section, Strong
from bot.engine.text.parsing import read_choice
from bot.engine.turn import AnyTurn

_MOST_EXPLAINED = 5


def other_values(setting: Setting, now: str) -> str:
    values = list(setting.values)
    if len(values) > _MOST_EXPLAINED:
        return f"any of {min(values, key=int)} to {max(values, key=int)}"
    return "; ".join(f"{value} ({setting.values[value]})" for value in values if value != now)


def _describe(setting: Setting, chosen: Mapping[str, str]) -> Section:
    now = setting.value_in(chosen)
    lines = [f"{setting.about}: {setting.values[now]}.", f"Or {other_values(setting, now)}."]
    return Section(f"{setting.name}: {now}", lines)


def house_rule(turn: AnyTurn, action: actions.HouseRule) -> Card:
    settings, chosen = {s.name: s for s in turn.ruleset.settings}, turn.campaign.settings
    if action.name is None:
        if action.value is not None:
            raise Refusal("Name the setting too. /houserules on its own lists them.")
        sections = [_describe(setting, chosen) for setting in settings.values()]
        lines = ["A GM changes one with /houserules name value. Play needs none of them."]
        return Card(f"House rules: {turn.ruleset.title}", lines, sections, private=True)
    name = read_choice("a house rule", action.name, {n: s.about for n, s in settings.items()})
    setting, was = settings[name], settings[name].value_in(chosen)
    if action.value is None:
        if turn.actor.gm and len(setting.values) <= _MOST_EXPLAINED:
            others = [Button(v, actions.HouseRule(name, v)) for v in setting.values if v != was]
            about = [f"{value}: {text}" for value, text in setting.values.items()]
            raise Ask(f"{name} is {was}. Change it?", about, others)
        return Card("House rule", sections=[_describe(setting, chosen)], private=True)
    turn.require_gm("change a house rule")
    try:
        value = read_choice("a value", action.value, setting.values)
    except Refusal:
        raise Refusal(f"{name} is {was}, and can only be {other_values(setting, was)}.") from None
    if value == was:
        raise Refusal(f"{name} is {value} already, so nothing changed.")
    turn.change(settings={**chosen, name: value})
    lines = [f"{name} {was} → {value}", f"{setting.about}: {setting.values[value]}."]
    turn.tell("House rule changed", lines)
    return turn.report()


def rules(turn: AnyTurn, action: actions.ShowRules) -> Card:
    ruleset = turn.ruleset
    now = {s.name: s.value_in(turn.campaign.settings) for s in ruleset.settings}
    topics = {topic.key: topic.title for topic in ruleset.topics}
    options = [Option(title, key) for key, title in topics.items()]
    controls = [Menu("Choose a topic", actions.ShowRules(), options)] if options else []
    card = Card(ruleset.title, controls=controls, private=True)
    typed = action.topic or next(iter(turn.move.answers or ()), None)
    if typed is None:
        sections = [
            Section("Topics", list(topics.values())),
            Section("Settings here", [" · ".join(f"{k} {v}" for k, v in now.items())]),
        ]
        return replace(card, lines=[ruleset.credit], sections=sections)
    numbered = {r.number: t.key for t in ruleset.topics for r in t.rules if r.number}
    key = numbered.get(typed.strip().upper()) or read_choice("a topic", typed, topics)
    lines: list[Line] = [
        (Strong(rule.number or "Ruling"), " " + rule.text.format_map(now))
        for topic in ruleset.topics
        if topic.key == key
        for rule in topic.rules
        if rule.when is None or now[rule.when[0]] == rule.when[1]
    ]
    footer = "Numbered rules are the source's. A ruling is Respite's, where the source is silent."
    return replace(card, title=f"{ruleset.title}: {topics[key]}", lines=lines, footer=footer)
