"""The rulesets that a channel can choose from."""

from bot.engine.ruleset import AnyRuleset
from bot.rulesets.revisited import Revisited
from bot.rulesets.xceptional import Xceptional

RULESETS: tuple[AnyRuleset, ...] = (Xceptional(), Revisited())
