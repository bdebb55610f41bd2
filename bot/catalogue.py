"""The rulesets that a channel can choose from."""

from bot.engine.ruleset import Ruleset
from bot.games.xceptional.ruleset import Xceptional
from bot.rulesets.plain_5e.ruleset import Plain5e
from bot.rulesets.revisited.ruleset import Revisited

RULESETS: tuple[Ruleset, ...] = (Xceptional(), Revisited(), Plain5e())
