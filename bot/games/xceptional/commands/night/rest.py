"""The night, as the rest card plays it."""

from collections.abc import Sequence
from typing import ClassVar

from bot.engine import actions
from bot.engine.rests import Controls, Request, Rests, Standing
from bot.engine.state import Character, Rest
from bot.engine.text.cards import Button
from bot.engine.text.formatting import listed
from bot.games.xceptional.advice import medics, patients, planner, warnings
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.advice.planner import PlannedRoll
from bot.games.xceptional.commands import rolling
from bot.games.xceptional.commands.actions import Guide, Recover
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.sheet import Night, Sheet
from bot.games.xceptional.text import next_steps, rolls


def _whose_turn(plan: Sequence[PlannedRoll]) -> list[str]:
    first, *others = dict.fromkeys(roll.medic.name for roll in plan)
    if others:
        return [f"🩺 {listed([first, *others])} are the best medics. Suggest shows who tends whom."]
    return [f"🩺 {first} is the best medic, and can press Treat everyone."]


class Nights(Rests[Sheet, Night]):
    kinds: ClassVar = {"night": "Night's rest"}

    def must_rest(self, sheet: Sheet) -> bool:
        return sheet.unconscious

    def request(self, campaign: XceptionalCampaign, rest: Rest[Sheet, Night]) -> Request:
        why = "has orders to help" if medics.able(campaign) else "is conscious and resting"
        unaided = {}
        for c in campaign.in_camp:
            if c.sheet.unconscious and not medics.willing(campaign, c):
                risk = warnings.risk_of_fight(campaign, c)
                unaided[c.id] = f"no medic {why}, so they must Fight for Life: {risk} to die."
        return Request(warnings=unaided)

    def begin(
        self, turn: XceptionalTurn, sleepers: Sequence[Character[Sheet]], in_full: bool
    ) -> None:
        for character in sleepers:
            turn.join(character, Night())

    def standing(self, campaign: XceptionalCampaign, character: Character[Sheet]) -> Standing:
        sheet, progress = character.sheet, campaign.resting[character.id].progress
        step = next_steps.next_step(sheet, progress, bool(medics.able(campaign)))
        return Standing(step, self.owes(campaign, character) or night.may_recover(sheet, progress))

    def owes(self, campaign: XceptionalCampaign, character: Character[Sheet]) -> bool:
        return night.must_fight(character.sheet, campaign.resting[character.id].progress)

    def controls(self, campaign: XceptionalCampaign) -> Controls:
        lines, healer, patient, hint = [], [], [], rolls.LOWER_IS_BETTER
        if medics.able(campaign):
            if patients.awaiting_a_medic(campaign):
                healer.append(Button("Treat everyone", actions.TreatAll(), "primary"))
            if patients.treatable(campaign):
                healer.append(Button("Treat one…", Guide()))
        if patients.recovering(campaign):
            patient.append(Button("Natural Recovery", Recover()))
        if patients.owing_a_fight(campaign):
            patient.append(Button("Fight for Life", actions.FightForLife(), "danger"))
        if plan := planner.best_plan(campaign):
            lines = _whose_turn(plan)
            healer.append(Button("Suggest", actions.Suggest()))
            hint += " Finish has the best medic try first, then rolls what is left."
        elif patient:
            hint += " Finish rolls what is left."
        return Controls(lines, healer, patient, hint=hint)

    def risks(self, campaign: XceptionalCampaign) -> dict[int, str]:
        return warnings.risks(campaign, patients.owing_a_fight(campaign), 1)

    def finish(self, turn: XceptionalTurn) -> None:
        rolling.finish_night(turn)

    def reminder(self, campaign: XceptionalCampaign) -> str:
        return rolls.LOWER_IS_BETTER if campaign.rest and campaign.rest.events else ""

    def follow_up(self, turn: XceptionalTurn) -> None:
        """Add to the night whoever arrives during it, and anyone left out who falls."""
        if not turn.campaign.in_rest:
            return
        for character in turn.campaign.in_camp:
            wanted = character.sheet.unconscious or character.id not in turn.rest.left_out
            if wanted and character.id not in turn.rest.members:
                turn.join(character, Night())
