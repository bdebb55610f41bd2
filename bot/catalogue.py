"""The rulesets that a channel can choose from."""

from bot.engine.ruleset import Ruleset
from bot.games.dnd5e.house_rules.loading import AS_WRITTEN, REVISITED
from bot.games.dnd5e.ruleset import FifthEdition
from bot.games.xceptional.ruleset import Xceptional

RULESETS: tuple[Ruleset, ...] = (Xceptional(), FifthEdition(REVISITED), FifthEdition(AS_WRITTEN))
BY_KEY = {ruleset.key: ruleset for ruleset in RULESETS}
