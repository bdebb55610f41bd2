"""Which rest rules apply to a campaign."""

from typing import ClassVar

from bot.engine.state import AnyCampaign
from bot.games.dnd5e.rules.dying import FirstAid
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.rest import Progress, RestRules
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.variant import Variant, in_the_rest
from bot.rulesets.plain_5e.rules.long_rest import LongRest
from bot.rulesets.plain_5e.rules.rest import PlainRest
from bot.rulesets.plain_5e.rules.short_rest import ShortRest
from bot.rulesets.plain_5e.settings import EDITION, KIT_DEPENDENCY, LONG_REST_HEALS, REST_LENGTH

PlainPatient = Patient[Progress, PlainRest]

_FIRST_AID_DC = 10


class PlainVariant(Variant):
    edition_setting = EDITION
    bars: ClassVar = {
        "no HP": "it needs 1 HP at the start",
        "24 hours, end to end": "only one long rest in 24 hours does",
        "16 hours between": "16 hours must pass between two long rests",
    }

    def first_aid(self, campaign: AnyCampaign) -> FirstAid:
        return FirstAid(self.edition(campaign), _FIRST_AID_DC, "W1")

    def _short_rest(self, campaign: AnyCampaign) -> ShortRest:
        needs_kit = KIT_DEPENDENCY.value_in(campaign.settings) == "on"
        return ShortRest(self.edition(campaign), REST_LENGTH.value_in(campaign.settings), needs_kit)

    def _long_rest(self, campaign: AnyCampaign) -> LongRest:
        short = self._short_rest(campaign)
        heals = LONG_REST_HEALS.value_in(campaign.settings) == "all"
        return LongRest(short.edition, short.pace, short.needs_kit, heals)

    def rest(self, campaign: AnyCampaign, kind: str) -> PlainRest:
        return self._long_rest(campaign) if kind == "long" else self._short_rest(campaign)

    def caution(self, campaign: AnyCampaign, sheet: Sheet, rest: RestRules) -> str | None:
        if not (rest.awaits_kit(Progress()) and sheet.missing(rest.edition)):
            return None
        if any(c.sheet.kits for c in in_the_rest(campaign)):
            return None
        return "Hit Dice need a kit use, and nobody in the rest has one. /kits adds some."

    def nights_in(self, campaign: AnyCampaign, sheet: Sheet, days: int) -> int:
        return self._long_rest(campaign).nights_in(sheet, days)


VARIANT = PlainVariant()
