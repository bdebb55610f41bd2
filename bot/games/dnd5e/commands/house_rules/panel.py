"""The /houserules command: its main card, its options, and the handler for each button."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec.structs import replace

from bot.engine.actions import Action, HouseRule, LoadRules
from bot.engine.cards import Button, Card, Menu, Option, Row
from bot.engine.formatting import titled
from bot.engine.parsing import read_choice
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Command, Ruleset
from bot.engine.settings import Setting
from bot.games.dnd5e import actions
from bot.games.dnd5e.commands.forecast import trying
from bot.games.dnd5e.commands.house_rules import action_pages, files, kind_pages, ticks, when_then
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.layer import Layer, as_key
from bot.games.dnd5e.house_rules.loading import READY_MADE
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.state import Turn5e
from bot.games.dnd5e.text import house_rule_text
from bot.play import house_rules as shared

_VERBS = {"use": "Play a ready-made rule", "drop": "Stop playing a ready-made rule"}
_LABELS = {key: label for key, (label, _) in READY_MADE.items()}
_MOST_LISTED = 12


def name_choices(ruleset: Ruleset, house: HouseRules) -> dict[str, str]:
    """Return the autocomplete choices for the `name` option, each with its description."""
    settings = {setting.name: setting.about for setting in ruleset.settings}
    counters = {f"counters.{name}": "What it starts at" for name in house.counters}
    return _VERBS | settings | kind_pages.field_names(house) | counters


def value_choices(
    ruleset: Ruleset, house: HouseRules, custom: Layer, name: str
) -> Mapping[str, str]:
    """Return the autocomplete choices for the `value` option, given the `name` option."""
    if name in _VERBS:
        return {k: label for k, label in _LABELS.items() if (k in custom.use) == (name == "drop")}
    key, _, field = name.partition(".")
    if field in REST_KEYS:
        setting = kind_pages.as_setting(house, key, field)
        return {word: about or setting.about for word, about in setting.values.items()}
    return next((setting.values for setting in ruleset.settings if setting.name == name), {})


def _settings_menu(rules: RulesEditor, prompt: str, preferences: bool) -> Menu:
    """Return a menu of the game's settings, or of the table's `preferences`, such as pings."""
    options = []
    for setting in (s for s in rules.ruleset.settings if s.is_preference == preferences):
        value = setting.value_in(rules.custom.settings)
        label = f"{setting.about} ({setting.format_value(value)})"
        options.append(Option(label, setting.name, about=setting.sentence(value)))
    return Menu(prompt, HouseRule(menu=int(preferences)), options)


def main_card(rules: RulesEditor) -> Card:
    house, gm = rules.house, rules.turn.actor.gm
    lines = [f"✅ {line}" for line in house_rule_text.describe_house_rules(rules.custom, house)]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED:] = [f"And {len(lines) - _MOST_LISTED} more. /rules has them all."]
    if not lines:
        how = "None yet. Tick any that your table plays, below."
        lines = [how if gm else "None. A GM can add some."]
    pages = [
        Button("Kinds of rest…", actions.ShowKinds()),
        Button("When this, then that…", actions.ShowEventRules()),
    ]
    if gm or house.actions:
        pages.append(Button("Actions…", actions.ShowActions()))
    file_buttons = [Button("Download", actions.DownloadRules())]
    if gm:
        pages.insert(0, Button("More rules to tick…", actions.ShowTicks()))
        file_buttons.append(Button("Upload…", actions.UploadRules()))
    controls: list[Row] = [ticks.checklist(rules)] if gm else []
    prompt = "Change a house rule" if gm else "See what else a GM could choose"
    controls += [
        pages,
        _settings_menu(rules, prompt, preferences=False),
        _settings_menu(rules, "How this table plays: dice, pings and more", preferences=True),
        [Button("Try these rules", trying.TryRules()), *file_buttons],
    ]
    now = rules.turn.game.setting_values()
    footer = " · ".join(f"{name}: {now[name]}" for name in house.preset.first_settings)
    title = shared.panel_title(rules.ruleset)
    return Card(title, lines, (), controls, footer, private=True, is_rules_panel=True)


def _command(handler: Callable[[RulesEditor, Any], Card], gm_only: str = "") -> Command:
    """Wrap a handler so that a change leaves the main card on screen, unless it set a page.

    With `gm_only`, anyone else is refused. It completes the sentence "Only a GM can".
    """

    def command(turn: Turn5e, action: Action) -> Card:
        if gm_only:
            turn.require_gm(gm_only)
        card = handler(RulesEditor(turn), action)
        # A file's card lists its rules and offers to try them, so the main card would repeat it.
        if card.private or card.menu or isinstance(action, LoadRules):
            return card
        return replace(card, menu=main_card(RulesEditor(turn)))

    return command


def _use_or_drop(rules: RulesEditor, verb: str, typed: str | None) -> Card:
    """Tick ("use") or untick ("drop") the ready-made rules typed, or else show the main card.

    The verb "drop" also removes a kind of rest or a counter.
    """
    if typed is None:
        return main_card(rules)
    rules.turn.require_gm("change a house rule")
    custom = rules.custom
    if verb == "drop" and as_key(typed) in custom.rests:
        return kind_pages.remove(rules, as_key(typed))
    counter = as_key(typed).removeprefix("counters.").removeprefix("supplies.")
    # A bare name such as `rations` means the ready-made rule, if that is ticked.
    means_ticked_rule = counter == as_key(typed) and counter in custom.use
    if verb == "drop" and counter in custom.counters | custom.supplies and not means_ticked_rule:
        return when_then.remove_counter(rules, counter)
    parts = [typed] if ":" in typed else typed.replace("armor", "armour").split(",")
    named = [read_choice("a ready-made rule", part.strip(), _LABELS) for part in parts]
    use = (*custom.use, *named) if verb == "use" else tuple(n for n in custom.use if n not in named)
    return rules.tick(replace(custom, use=use))


def _set_counter_start(rules: RulesEditor, heading: str, name: str, typed: str | None) -> Card:
    """Set what a counter starts at, asking if not typed. `heading` is "counters" or "supplies"."""
    setting = Setting(f"{heading}.{name}", f"What {titled(name)} starts at", {}, "It starts at {}.")
    is_new = heading == "supplies" and name not in rules.house.supplies
    now = "" if is_new else str(rules.house.counters.get(name, ""))
    start = shared.read_new_value(rules.turn, setting, now, typed)
    supply = heading == "supplies" or name in rules.custom.supplies
    layer = when_then.with_counter(rules.custom, name, start, supply)
    return when_then.change_and_show_list(rules, layer)


def _set_setting(rules: RulesEditor, setting: Setting, typed: str | None) -> Card:
    """Change a setting to the value typed, or else ask for one. Only a GM may."""

    def layer(value: str) -> Layer:
        settings = {**rules.custom.settings, setting.name: value}
        return rules.checked(replace(rules.custom, settings=settings))

    now = setting.value_in(rules.custom.settings)
    return rules.change(layer(shared.read_new_value(rules.turn, setting, now, typed, layer)))


def house_rule(rules: RulesEditor, action: HouseRule) -> Card:
    """Handle /houserules: show the main card, or change whatever its `name` option names."""
    turn = rules.turn
    if action.name is None and turn.move.answers:
        action = HouseRule(turn.move.answers[0])
        turn.resolve_action(action, answered=True)
    if action.name is None:
        if action.value is not None:
            raise Refusal("Name the setting too. /houserules on its own lists them.")
        return main_card(rules)
    settings = {setting.name: setting for setting in rules.ruleset.settings}
    typed = action.name.partition(":")[0].strip().removeprefix("rests.")
    spaced = {name.replace(".", "_"): name for name in kind_pages.field_names(rules.house)}
    key, dot, field = spaced.get(as_key(typed), typed).partition(".")
    if dot and as_key(key) in ("counters", "supplies"):
        return _set_counter_start(rules, as_key(key), as_key(field), action.value)
    if dot:
        return kind_pages.set_field(rules, key, field, action.value)
    offered = {**{name: setting.about for name, setting in settings.items()}, **_VERBS}
    if as_key(action.name) in map(as_key, READY_MADE):
        raise Refusal(
            "That is a ready-made rule. Give it as the value, with use or drop as the name."
        )
    name = read_choice("a house rule", action.name, offered)
    if name in _VERBS:
        return _use_or_drop(rules, name, action.value)
    return _set_setting(rules, settings[name], action.value)


COMMANDS: Mapping[type[Action], Command] = {
    HouseRule: _command(house_rule),
    LoadRules: _command(files.load, gm_only="change the house rules"),
    shared.FollowRules: _command(files.copy_change),
    actions.UploadRules: _command(files.upload, gm_only="change the house rules"),
    actions.DownloadRules: _command(files.download),
    actions.TickRules: _command(ticks.apply_ticks, gm_only="change a house rule"),
    actions.ShowTicks: _command(ticks.show_checklists, gm_only="change a house rule"),
    actions.ShowKinds: _command(kind_pages.show),
    actions.AddKind: _command(kind_pages.add, gm_only="add a kind of rest"),
    actions.ShowEventRules: _command(when_then.show_list),
    actions.AddRule: _command(when_then.add_rule, gm_only="add a rule"),
    actions.ShowRule: _command(when_then.show_rule, gm_only="change a rule"),
    actions.EditRule: _command(when_then.edit_rule, gm_only="change a rule"),
    actions.ShowCounter: _command(when_then.show_counter),
    actions.AddCounter: _command(when_then.add_counter, gm_only="add a counter"),
    actions.RemoveRule: _command(when_then.remove_rule, gm_only="remove a rule"),
    actions.ShowActions: _command(action_pages.show),
    actions.AddAction: _command(action_pages.add, gm_only="add an action"),
    actions.EditAction: _command(action_pages.edit, gm_only="change an action"),
    actions.RemoveAction: _command(action_pages.remove, gm_only="remove an action"),
    trying.TryRules: trying.try_rules,
}
