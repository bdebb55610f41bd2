"""/houserules and /rules: a campaign's settings, and its rules as those settings leave them."""

from collections.abc import Callable, Mapping, Sequence
from textwrap import shorten

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Field, Form, Line, Menu, Option, Section, Strong
from bot.engine.parsing import read_choice
from bot.engine.prompts import Ask
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.ruleset import Game, Ruleset
from bot.engine.settings import Setting
from bot.engine.state import MAX_LINES, MAX_TEXT, FormerRules
from bot.engine.turn import Turn

BACK = Button("Back", actions.HouseRule())
_DETAILS = "details"
DETAILS = Button("Details", actions.ShowRules(_DETAILS))
_LONGEST_SUMMARY = 200  # characters, in a headline


class FollowRules(actions.Action, frozen=True):
    """Apply a change of rules that another group of a split party has made. It is on no button."""

    corrects = True
    was: FormerRules
    now: FormerRules


def rules_in_common(game: Game) -> FormerRules:
    """Return a campaign's house rules, less the preferences that each group sets for itself."""
    values = game.setting_values()
    settings = (s for s in game.ruleset.settings if not s.is_preference)
    chosen = {s.name: values[s.name] for s in settings if values[s.name] != s.default}
    return FormerRules(chosen, game.campaign.house_rules)


def follow_settings(settings: Mapping[str, str], change: FollowRules) -> dict[str, str]:
    """Return a group's settings, updated with those that another group has changed."""
    was, now = change.was.settings, change.now.settings
    kept = {name: value for name, value in settings.items() if was.get(name) == now.get(name)}
    return kept | {name: value for name, value in now.items() if was.get(name) != value}


def panel_title(ruleset: Ruleset) -> str:
    return f"House rules: {ruleset.title}"


def _settings_card(turn: Turn) -> Card:
    now = turn.game.setting_values()
    sections = [
        Section(s.about, [f"{s.sentence(now[s.name])} ({s.name}: {now[s.name]})"])
        for s in turn.ruleset.settings
    ]
    options = [Option(f"{s.about} ({now[s.name]})", s.name) for s in turn.ruleset.settings]
    prompt = "Change a house rule" if turn.actor.gm else "See what else a GM could choose"
    menu = Menu(prompt, actions.HouseRule(), options)
    return Card(panel_title(turn.ruleset), [], sections, [menu], private=True, is_rules_panel=True)


def _ask_value(
    turn: Turn, setting: Setting, now: str, check: Callable[[str], object], back: Button
) -> str:
    """Return the value that a GM types in a form, if `check` does not refuse it.

    For a setting with fixed choices, or for a player, stop to show a card of its values instead.
    """
    if not (setting.is_number or setting.unlisted_sentence):
        lines = [f"{v}{' (now)' if v == now else ''}: {text}" for v, text in setting.values.items()]
        others = [value for value in setting.values if value != now] if turn.actor.gm else []
        buttons = [Button(value, actions.HouseRule(setting.name, value)) for value in others]
        raise Ask(setting.about, lines, buttons, [back])
    if not turn.actor.gm:
        can = "change it" if setting.unlisted_sentence else f"set it {setting.values_phrase}"
        raise Ask(setting.about, [setting.sentence(now), f"A GM can {can}."], [back])

    def read(answers: Sequence[str]) -> str:
        check(value := setting.read(answers[0]))
        return value

    field = Field(f"A number {setting.values_phrase}")
    if setting.unlisted_sentence:
        field = Field("Its new value", f"Such as {setting.values_phrase}" if setting.values else "")
    return turn.ask_form(Form(setting.about, [field], [now]), read)


def read_new_value(
    turn: Turn,
    setting: Setting,
    now: str,
    typed: str | None,
    check: Callable[[str], object] = str,
    back: Button = BACK,
) -> str:
    """Return a setting's new value, asking if none is `typed`. Refuse a player, or no change.

    `check` may refuse a value from the form, but is not called on a `typed` one.
    """
    if typed is not None or turn.move.answers:
        turn.require_gm("change a house rule")
    value = _ask_value(turn, setting, now, check, back) if typed is None else setting.read(typed)
    if value == now:
        raise Refusal(f"{setting.name} is {value} already, so nothing changed.")
    return value


def save_rules(
    turn: Turn, settings: dict[str, str], rules_file: str, lines: Sequence[str], summary: str
) -> Card:
    """Save and log new settings and a new rules file. A rest that is under way keeps its rules.

    `summary` names the rules that change, for /log and /undo.
    """
    old, old_rules = turn.campaign, rules_in_common(turn.game)
    turn.change_campaign(settings=settings, house_rules=rules_file)
    if old.in_rest and rules_in_common(turn.game) != old_rules:
        former = turn.rest.approved_under or FormerRules(old.settings, old.house_rules)
        turn.change_rest(approved_under=former)
        lines = [*lines, "The rest that is under way keeps the rules that it was approved under."]
    headline = f"House rule changed: {shorten(summary, _LONGEST_SUMMARY, placeholder='…')}"
    turn.log(headline, [line[:MAX_TEXT] for line in lines[: MAX_LINES - 1]])
    return Card("House rule changed", lines)


def _change_settings(turn: Turn, new: dict[str, str]) -> Card:
    """Save and log the `new` settings, with no rules file. Raise `AlreadySo` if none differs."""
    old = turn.campaign.settings
    changed = [s for s in turn.ruleset.settings if s.value_in(old) != s.value_in(new)]
    if not changed:
        raise AlreadySo("Those are the rules already, so nothing changed.")
    names = [f"{s.name} {s.value_in(old)} → {s.value_in(new)}" for s in changed]
    lines = [*names, *(s.sentence(s.value_in(new)) for s in changed)]
    return save_rules(turn, new, "", lines, "; ".join(names))


def show_or_set_rule(turn: Turn, action: actions.HouseRule) -> Card:
    """Play /houserules: show the settings, or let a GM change the one that is named."""
    if action.name is None and turn.move.answers:
        action = actions.HouseRule(turn.move.answers[0])
        turn.resolve_action(action, answered=True)
    if action.name is None:
        if action.value is not None:
            raise Refusal("Name the setting too. /houserules on its own lists them.")
        return _settings_card(turn)
    settings, chosen = {s.name: s for s in turn.ruleset.settings}, turn.campaign.settings
    name = read_choice("a house rule", action.name, {n: s.about for n, s in settings.items()})
    value = read_new_value(turn, settings[name], settings[name].value_in(chosen), action.value)
    card = _change_settings(turn, {**chosen, name: value})
    return replace(card, menu=_settings_card(turn))


def follow_rules(turn: Turn, action: FollowRules) -> Card:
    """Save the settings that another group of a split party has changed. Only a GM may."""
    turn.require_gm("change a house rule")
    return _change_settings(turn, follow_settings(turn.campaign.settings, action))


def show_rules(turn: Turn, action: actions.ShowRules) -> Card:
    book, now = turn.game.rulebook(), turn.game.setting_values()
    topics = {topic.key: topic.title for topic in book.topics}
    options = [Option(title, key) for key, title in topics.items()]
    controls = [Menu("Choose a topic", actions.ShowRules(), options)] if options else []
    card = Card(turn.ruleset.title, controls=controls, private=True)
    typed = action.topic or next(iter(turn.move.answers or ()), None)
    if typed == _DETAILS:
        lines: list[Line] = [*book.formula_lines] or ["No house rule here has a formula."]
        footer = "Division rounds down. A comparison is worth 1 if it is true, and otherwise 0."
        return replace(card, title="The house rules' formulas", lines=lines, footer=footer)
    if book.formula_lines:
        card = replace(card, controls=[*controls, [DETAILS]])
    if typed is None:
        chosen = [
            f"{s.name} {s.format_value(now[s.name])}"
            for s in turn.ruleset.settings
            if s.name == "edition" or now[s.name] != s.default
        ]
        sections = [
            Section("Topics", list(topics.values())),
            Section("Settings here", [" · ".join(chosen) or "All as usual"]),
        ]
        return replace(card, lines=[book.credit], sections=sections)
    numbered = {r.number: t.key for t in book.topics for r in t.rules if r.number}
    key = numbered.get(typed.strip().upper()) or read_choice("a topic", typed, topics)
    topic = next(topic for topic in book.topics if topic.key == key)
    lines = [(Strong(rule.number or "Ruling"), f" {rule.text}") for rule in topic.rules]
    footer = "A ruling is Respite's decision, where the source is silent."
    return replace(card, title=f"{turn.ruleset.title}: {topic.title}", lines=lines, footer=footer)
