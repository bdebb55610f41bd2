"""The rulesets that a channel can choose from."""

from bot.engine.ruleset import Ruleset
from bot.rulesets.plain_5e.ruleset import Plain5e
from bot.rulesets.revisited.ruleset import Revisited
from bot.rulesets.xceptional.ruleset import Xceptional

RULESETS: tuple[Ruleset, ...] = (Xceptional(), Revisited(), Plain5e())
