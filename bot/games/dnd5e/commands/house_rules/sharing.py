"""House rules as a file: Download, and the file option of /houserules."""

from msgspec.structs import replace

from bot.engine.actions import LoadRules
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Card, File
from bot.games.dnd5e.actions import DownloadRules
from bot.games.dnd5e.commands.house_rules.changing import Rules
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.layer import written


def _of_the_table(rules: Rules) -> set[str]:
    return {setting.name for setting in rules.ruleset.settings if setting.of_the_table}


def download(rules: Rules, action: DownloadRules) -> Card:
    """Give the rules of the game. How this table plays is left out, so that they can be shared."""
    key, own = rules.house.preset.key, rules.own
    settings = {
        s.name: s.value_in(own.settings)
        for s in rules.ruleset.settings
        if s.name == "edition" or (s.value_in(own.settings) != s.default and not s.of_the_table)
    }
    text = written(replace(own, based_on=key, settings=settings))
    lines = ["Keep it, share it, or edit it. A GM loads it with the file option of /houserules."]
    return Card("House rules", lines, private=True, file=File("house-rules.toml", text.encode()))


def load(rules: Rules, action: LoadRules) -> Card:
    rules.turn.require_gm("change the house rules")
    if not action.text.strip():
        raise Refusal(
            "That file is empty, so nothing was changed. Download gives one to start from."
        )
    layer = checking.from_file(rules.house.preset.key, action.text)
    kept = {name: v for name, v in rules.own.settings.items() if name in _of_the_table(rules)}
    return rules.change(replace(layer, settings=kept | layer.settings), preview=True)
