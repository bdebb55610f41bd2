"""Healing Revisited with some commands swapped, to show the interface any card or form."""

import copy

from bot.catalogue import RULESETS


def sketch(commands):
    ruleset = copy.copy(next(r for r in RULESETS if r.key == "revisited"))
    ruleset.commands = {**ruleset.commands, **commands}
    return ruleset
