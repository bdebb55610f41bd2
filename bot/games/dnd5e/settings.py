"""The settings and the standing order that every fifth-edition ruleset has."""

from bot.engine.settings import Setting

_EDITIONS = {
    "2014": "The 2014 rules: exhaustion gives disadvantage, and at level 4 halves max HP.",
    "2024": "The 2024 rules: exhaustion takes 2 a level off rolls, and a Hit Die heals at least 1.",
}
SPEND = Setting("dice", "Hit Dice", {"save": "save them", "spend": "spend until full"})


def edition_setting(default: str) -> Setting:
    return Setting("edition", "Which edition's rules", {default: _EDITIONS[default]} | _EDITIONS)
