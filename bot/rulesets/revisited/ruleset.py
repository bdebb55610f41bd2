"""Healing Revisited, put together."""

from typing import ClassVar

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.state import AnyCampaign
from bot.games.dnd5e import ruleset as shared
from bot.games.dnd5e.rules import sheet as base
from bot.rulesets.revisited import settings
from bot.rulesets.revisited.actions import TakeHalf
from bot.rulesets.revisited.commands import plans, treat_all
from bot.rulesets.revisited.rests import RevisitedRests
from bot.rulesets.revisited.rulebook import RULEBOOK
from bot.rulesets.revisited.rules import daily_limit
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.sheets import RevisitedSheets
from bot.rulesets.revisited.variant import VARIANT, RevisitedCampaign

_RESTS = RevisitedRests(VARIANT)


class Revisited(shared.Ruleset5e):
    key = "revisited"
    title = "Healing Revisited"
    campaign_type = RevisitedCampaign
    sheets = RevisitedSheets(VARIANT)
    rests = _RESTS
    rulebook = RULEBOOK
    orders = (settings.SPEND, settings.TREAT)
    settings = settings.SETTINGS
    commands: ClassVar = {
        **shared.commands(_RESTS),
        actions.TreatAll: treat_all.treat_all,
        actions.Suggest: plans.suggest,
        actions.Accept: plans.accept,
        TakeHalf: _RESTS.take_half,
    }

    def carry(self, sheet: base.Sheet, old: AnyCampaign, new: AnyCampaign) -> Sheet:
        """Today's count of rests goes along, whatever day it is there."""
        arrived = daily_limit.on_day(super().carry(sheet, old, new), old.clock)
        return replace(arrived, rest_day=max(0, daily_limit.day(new.clock)))
