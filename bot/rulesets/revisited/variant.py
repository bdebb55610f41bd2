"""Which of Healing Revisited's rules apply to a campaign."""

from typing import ClassVar

from msgspec.structs import replace

from bot.engine.state import AnyCampaign, Campaign
from bot.engine.turn import Turn
from bot.games.dnd5e.rules.rest import RestRules
from bot.games.dnd5e.rules.time import Passed
from bot.games.dnd5e.text.times import span
from bot.games.dnd5e.variant import Variant
from bot.rulesets.revisited.rules import daily_limit, sleeplessness
from bot.rulesets.revisited.rules.first_aid import FirstAid
from bot.rulesets.revisited.rules.long_rest import LongRest
from bot.rulesets.revisited.rules.sheet import Progress, Sheet
from bot.rulesets.revisited.rules.short_rest import ShortRest
from bot.rulesets.revisited.rules.treatment import TreatedRest
from bot.rulesets.revisited.settings import EDITION, house_rules

RevisitedCampaign = Campaign[Sheet, Progress]
RevisitedTurn = Turn[Sheet, Progress]


class RevisitedVariant(Variant):
    sheet_type = Sheet
    progress_type = Progress
    edition_setting = EDITION
    checks_in_rests = True
    bars: ClassVar = {
        "limit": "only three rests a day do",
        "second long rest": "only one long rest a day does",
    }

    def first_aid(self, campaign: AnyCampaign) -> FirstAid:
        house = house_rules(campaign.settings)
        return FirstAid(house.edition, house.dc, "R1", house.kit_and_check_wakes)

    def rest(self, campaign: AnyCampaign, kind: str) -> TreatedRest:
        house, rest = house_rules(campaign.settings), campaign.rest
        if rest and rest.kind == kind and (dc := rest.terms.get("dc")):
            house = replace(house, dc=dc)
        return LongRest(house.edition, house) if kind == "long" else ShortRest(house.edition, house)

    def stay_awake(
        self, campaign: AnyCampaign, sheet: Sheet, minutes: int, awake_for: int
    ) -> Passed[Sheet]:
        return sleeplessness.stay_awake(sheet, minutes, awake_for, house_rules(campaign.settings))

    def caution(self, campaign: AnyCampaign, sheet: Sheet, rest: RestRules) -> str | None:
        now, house = campaign.clock, house_rules(campaign.settings)
        if rest.is_long or daily_limit.on_day(sheet, now).long_rested:
            return None
        if daily_limit.is_reached(daily_limit.count_short_rest(sheet, now, True), now, True, house):
            return "a third rest today, so a long rest before 06:00 would restore nothing."
        return None

    def outlook(self, campaign: AnyCampaign, sheet: Sheet) -> list[str]:
        if sheet.dead or sheet.dying or not house_rules(campaign.settings).exhaustion_clock:
            return []
        wait = span(sleeplessness.until_next_level(sheet))
        return [f"With no rest, Exhaustion {sheet.exhaustion + 1} strikes in {wait}."]


VARIANT = RevisitedVariant()
