"""Xceptional as a ruleset: which function plays each action."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from bot.engine import actions
from bot.engine.actions import Action
from bot.engine.ruleset import Command, Game, Ruleset
from bot.engine.settings import DICE, FINISH_AFTER, PINGS
from bot.engine.state import Character
from bot.games.xceptional import hits, nights, odds_card, tending
from bot.games.xceptional.book import RULEBOOK
from bot.games.xceptional.nights import Nights
from bot.games.xceptional.rolling import Attempt, Guide, Recover
from bot.games.xceptional.rules import APPROVAL, NIGHT, SURVIVAL_SCORE, TIE, TREAT, CampaignX
from bot.games.xceptional.scores import XceptionalSheets


class XceptionalGame(Game):
    """Xceptional bound to one campaign. `Game` has the contract of each method."""

    after_action = staticmethod(nights.follow_up)

    @cached_property
    def sheets(self) -> XceptionalSheets:
        return XceptionalSheets(self.campaign)

    @cached_property
    def rest(self) -> Nights:
        return Nights(self.campaign)

    def heal_methods(self, healer: Character, patients: Sequence[Character]) -> Sequence[str]:
        return hits.open_methods(self.campaign, patients)


_COMMANDS: Mapping[type[Action], Command] = {
    actions.AskRest: nights.request_night,
    actions.Damage: hits.damage,
    actions.Heal: hits.heal,
    Attempt: hits.attempt_healing,
    Guide: tending.guide,
    actions.TreatAll: tending.treat_everyone,
    actions.Suggest: tending.suggest,
    actions.Accept: tending.accept,
    actions.FightForLife: nights.fight_for_life,
    Recover: nights.natural_recovery,
    actions.Skip: nights.skip_nights,
    actions.Odds: odds_card.show_odds,
}


class Xceptional(Ruleset):
    key = system = "xceptional"
    title = "Xceptional"
    campaign_type = CampaignX
    game_type = XceptionalGame
    kinds_of_rest: ClassVar = {"night": nights.NIGHT}
    rulebook = RULEBOOK
    settings = (SURVIVAL_SCORE, DICE, PINGS, APPROVAL, FINISH_AFTER)
    orders = (NIGHT, TREAT, TIE)
    choices: ClassVar = {"method": hits.METHODS, "damage": hits.KINDS}
    commands = _COMMANDS
    alternatives: ClassVar = {
        actions.ImportHelp: "It has no character files to import. Use /character create.",
        actions.Kits: "Healing needs no kit: use /heal.",
        actions.Advance: "Time passes in nights: use /rest or /time skip.",
        actions.ReadMessage: "It reads fifth-edition HP from Avrae. To set scores, use /hp.",
        actions.Exhaust: "Record any toll as Hits, with /damage.",
        actions.Traits: "For a power that heals, use /heal with an amount.",
    }
    tips: ClassVar = {
        "/damage": "record Hits to a score, for one or for several",
        "/heal": "a Healing test, the day's Healing on the whole party, or a power's amount",
        "/hp": "say what your scores are, after a fight played elsewhere",
        "/rest": "ask the GM for the night, then use the card's buttons",
        "/fightforlife": "at night, if you are unconscious and untended",
    }
