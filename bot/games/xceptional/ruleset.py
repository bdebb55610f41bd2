"""Xceptional as a ruleset: which function plays each action."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

from bot.engine import actions
from bot.engine.actions import Action
from bot.engine.ruleset import Command, Ruleset
from bot.engine.settings import DICE, PINGS
from bot.engine.state import AnyCharacter
from bot.engine.unattended import FINISH_AFTER
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.commands import attempt, damage, heal, odds
from bot.games.xceptional.commands.actions import Attempt, Guide, Recover
from bot.games.xceptional.commands.night import guide, skip, suggest, survival, treat_all
from bot.games.xceptional.commands.night.rest import Nights
from bot.games.xceptional.commands.sheets import XceptionalSheets
from bot.games.xceptional.rules.settings import APPROVAL, SURVIVAL_SCORE, TIE, TREAT
from bot.games.xceptional.text.rulebook import RULEBOOK

_NIGHTS = Nights()


_COMMANDS: Mapping[type[Action], Command] = {
    actions.Damage: damage.damage,
    actions.Heal: heal.heal,
    Attempt: attempt.attempt,
    Guide: guide.guide,
    actions.TreatAll: treat_all.treat_all,
    actions.Suggest: suggest.suggest,
    actions.Accept: suggest.accept,
    actions.FightForLife: survival.fight_for_life,
    Recover: survival.recover,
    actions.Skip: partial(skip.skip, _NIGHTS),
    actions.Odds: odds.show,
}


class Xceptional(Ruleset):
    key = game = "xceptional"
    title = "Xceptional"
    campaign_type = XceptionalCampaign
    sheets = XceptionalSheets()
    rests = _NIGHTS
    rulebook = RULEBOOK
    settings = (SURVIVAL_SCORE, DICE, PINGS, APPROVAL, FINISH_AFTER)
    orders = (TREAT, TIE)
    choices: ClassVar = {"method": heal.METHODS, "damage": damage.KINDS}
    commands = _COMMANDS
    instead: ClassVar = {
        actions.ImportHelp: "It has no character files to import. Use /character create.",
        actions.Kits: "Healing needs no kit: use /heal.",
        actions.Advance: "Time passes in nights: use /rest or /time skip.",
        actions.ReadMessage: "It reads fifth-edition HP from Avrae. To set scores, use /hp.",
        actions.Exhaust: "Record any toll as Hits, with /damage.",
        actions.Traits: "For a power that heals, use /heal with an amount.",
    }
    tips: ClassVar = {
        "/damage": "record Hits to a score, for one or for several",
        "/heal": "a Healing test, twice a day on each patient, or a power's amount",
        "/hp": "say what your scores are, after a fight played elsewhere",
        "/rest": "ask the GM for the night, then use the card's buttons",
        "/fightforlife": "at night, if you are unconscious and untended",
    }

    def methods(
        self, campaign: XceptionalCampaign, healer: AnyCharacter, patients: Sequence[AnyCharacter]
    ) -> Sequence[str]:
        return heal.open_methods(campaign, patients)
