"""Fifth edition as written, put together."""

from typing import ClassVar

from bot.engine.actions import HouseRule
from bot.engine.state import AnyCampaign, Campaign
from bot.engine.text.cards import Button, Card
from bot.games.dnd5e import ruleset as shared
from bot.games.dnd5e.rules.editions import EDITIONS
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.settings import SPEND
from bot.games.dnd5e.sheets.sheets import Sheets5e
from bot.rulesets.plain_5e.rests import PlainRests
from bot.rulesets.plain_5e.rulebook import RULEBOOK
from bot.rulesets.plain_5e.settings import EDITION, KITS, SETTINGS
from bot.rulesets.plain_5e.variant import VARIANT

_RESTS = PlainRests(VARIANT)


class Plain5e(shared.Ruleset5e):
    key = "5e"
    title = "Fifth edition"
    campaign_type = Campaign[Sheet, Progress]
    sheets = Sheets5e(VARIANT)
    rests = _RESTS
    rulebook = RULEBOOK
    settings = SETTINGS
    orders = (SPEND, KITS)
    commands: ClassVar = shared.commands(_RESTS)

    def welcome(self, campaign: AnyCampaign) -> Card:
        year = EDITION.value_in(campaign.settings)
        others = [
            Button(f"Play the {y} rules", HouseRule(EDITION.name, y)) for y in EDITIONS if y != year
        ]
        return Card("", [f"It plays the {year} rules."], controls=[others])
