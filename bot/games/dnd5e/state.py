"""The engine's types, as fifth edition fills them in, and a campaign's rules."""

from functools import cached_property

from msgspec.structs import replace

from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import Turn
from bot.games.dnd5e.house_rules import layer
from bot.games.dnd5e.house_rules.layer import Layer
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet

Campaign5e = Campaign[Sheet, Progress]
Character5e = Character[Sheet]
Rest5e = Rest[Sheet, Progress]


class Turn5e(Turn[Sheet, Progress]):
    @cached_property
    def parts_played(self) -> set[int]:
        """Return the set that records the id of each member whose plan step this turn played."""
        return set()

    @property
    def house(self) -> HouseRules:
        """Return the campaign's rules as they now are. An `OpenRest` may have older ones."""
        return rules_of(self.ruleset.key, self.campaign)


def rules_of(preset: str, campaign: Campaign5e) -> HouseRules:
    """Return a campaign's rules as they now are, given its settings, house rules and place."""
    return house_rules(preset, campaign.settings, campaign.house_rules, campaign.haven)


def table_layer(campaign: Campaign5e) -> Layer:
    """Return the layer of the table's own house rules and settings."""
    return replace(layer.parse_layer_strictly(campaign.house_rules), settings=campaign.settings)
