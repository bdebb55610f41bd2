"""Downloading and uploading house rules, and copying a change from another group of a party."""

from collections.abc import Sequence
from typing import Any, NoReturn

from msgspec.structs import replace

from bot.engine.actions import LoadRules
from bot.engine.cards import Button, Card, Field, File, Form
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import DownloadRules, UploadRules
from bot.games.dnd5e.commands.house_rules.changing import RulesEditor
from bot.games.dnd5e.house_rules import checking, loading
from bot.games.dnd5e.house_rules.layer import Layer, parse_layer_strictly, to_toml
from bot.play import house_rules as shared


def download(rules: RulesEditor, action: DownloadRules) -> Card:
    """Send the rules as a file to share, without table preferences such as dice and pings."""
    key, custom = rules.preset, rules.custom
    settings = {
        s.name: s.value_in(custom.settings)
        for s in rules.ruleset.settings
        if s.name == "edition" or (s.value_in(custom.settings) != s.default and not s.is_preference)
    }
    lines = ["Keep it, share it, or edit it. A GM loads it with Upload, in /houserules."]
    buttons = [shared.BACK]
    if action.spelled_out:
        custom = loading.inline_ready_made(key, custom)
        lines.append("The ready-made rules are written out in it, to change as you like.")
    elif custom.use:
        buttons.insert(0, Button("Spell out the ready-made rules", DownloadRules(True)))
    text = to_toml(replace(custom, based_on=key, settings=settings))
    file = File("house-rules.toml", text.encode())
    return Card("House rules", lines, controls=[buttons], private=True, file=file)


def upload(rules: RulesEditor, action: UploadRules) -> Card:
    """Ask for a rules file. The file arrives later, as a `LoadRules` action."""

    def without_a_file(answers: Sequence[str]) -> NoReturn:
        raise Refusal("No file came with that.")

    field = Field("A file of house rules", about="You see what it changes first", file=True)
    return rules.turn.ask_form(Form("Upload house rules", [field]), without_a_file)


def load(rules: RulesEditor, action: LoadRules) -> Card:
    """Preview a rules file, and apply it once confirmed. Preferences that it omits are kept."""
    if not action.text.strip():
        raise Refusal(
            "That file is empty, so nothing was changed. Download gives one to start from."
        )
    layer = checking.from_file(rules.preset, action.text)
    preferences = {setting.name for setting in rules.ruleset.settings if setting.is_preference}
    kept = {name: value for name, value in rules.custom.settings.items() if name in preferences}
    return rules.change(replace(layer, settings=kept | layer.settings), preview=True)


def _merge_change(was: Any, now: Any, ours: Any) -> Any:
    """Three-way merge: apply the change from `was` to `now` to `ours`, a section of a layer."""
    if was == now:
        return ours
    if ours == was or isinstance(now, str):
        return now
    if isinstance(now, tuple):
        gone, new = [x for x in was if x not in now], [x for x in now if x not in (*was, *ours)]
        # An edited rule keeps its place.
        left = [(new.pop(0) if new else None) if x in gone else x for x in ours]
        return (*filter(None, left), *new)
    found = dict(ours)
    for key in (key for key in {**was, **now} if was.get(key) != now.get(key)):
        if key in ("short", "long") and isinstance(now.get(key, was.get(key)), dict):
            found[key] = _merge_change(was.get(key, {}), now.get(key, {}), ours.get(key, {}))
        elif key in was and key in now and key in ours:
            found[key] = _merge_change(was[key], now[key], ours[key])
        else:
            found[key] = now.get(key)
    return {key: value for key, value in found.items() if value}


def copy_change(rules: RulesEditor, action: shared.FollowRules) -> Card:
    """Make the same change to these rules that another group of a split party made to its own."""
    was, now = (parse_layer_strictly(each.house_rules) for each in (action.was, action.now))
    parts = {
        part: _merge_change(*(getattr(layer, part) for layer in (was, now, rules.custom)))
        for part in Layer.__struct_fields__
    }
    settings = shared.follow_settings(rules.custom.settings, action)
    return rules.change(replace(Layer(**parts), settings=settings))
