"""The night, as the rest card plays it."""

from collections.abc import Sequence
from typing import ClassVar

from bot.engine import actions
from bot.engine.rests import Beginning, Controls, MedicsTurn, Request, Rests, Standing
from bot.engine.state import Character, Rest
from bot.engine.text.cards import Button
from bot.engine.text.formatting import every
from bot.games.xceptional.advice import medics, patients, planner, warnings
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.advice.planner import PlannedRoll
from bot.games.xceptional.commands import rolling
from bot.games.xceptional.commands.actions import Guide, Recover
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.sheet import Night, Sheet
from bot.games.xceptional.text import next_steps, rolls

_TREAT_ALL = Button("Treat everyone", actions.TreatAll(), "primary", "every test that is due")
_TREAT_ONE = Button("Treat one…", Guide(), about="Healing or Guided Recovery, for one patient")
_SUGGEST = Button("Suggest", actions.Suggest(), "primary", "who should tend whom")
_RECOVER = Button("Natural Recovery", Recover(), "primary", "roll for yourself")
_FIGHT = Button("Fight for Life", actions.FightForLife(), "danger", "roll to survive the night")


def _whose_turn(plan: Sequence[PlannedRoll]) -> MedicsTurn:
    best = list(dict.fromkeys(roll.medic.id for roll in plan))
    button = _TREAT_ALL if len(best) == 1 else _SUGGEST
    return MedicsTurn(best, button.label, [roll.patient.id for roll in plan])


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

    def beginning(
        self, campaign: XceptionalCampaign, character: Character[Sheet]
    ) -> Beginning[Sheet] | None:
        """Until something happens to them, their scores are still those from before sleep."""
        member = campaign.resting[character.id]
        untouched = member.progress == Night() and member.before.scores == character.sheet.scores
        return Beginning(character.sheet, True) if untouched else None

    def standing(self, campaign: XceptionalCampaign, character: Character[Sheet]) -> Standing:
        sheet, progress = character.sheet, campaign.resting[character.id].progress
        step = next_steps.next_step(sheet, progress, bool(medics.able(campaign)))
        if self.owes(campaign, character):
            return Standing(step, True, _FIGHT.label)
        return Standing(step, night.may_recover(sheet, progress), _RECOVER.label)

    def owes(self, campaign: XceptionalCampaign, character: Character[Sheet]) -> bool:
        return night.must_fight(character.sheet, campaign.resting[character.id].progress)

    def controls(self, campaign: XceptionalCampaign) -> Controls:
        healer, patient, hint = [], [], rolls.LOWER_IS_BETTER
        able, plan = medics.able(campaign), planner.best_plan(campaign)
        if able and patients.awaiting_a_medic(campaign):
            healer.append(_TREAT_ALL)
        if plan:
            healer.append(_SUGGEST)
        if able and patients.treatable(campaign):
            healer.append(_TREAT_ONE)
        if patients.owing_a_fight(campaign):
            patient.append(_FIGHT)
        if patients.recovering(campaign):
            patient.append(_RECOVER)
        if plan:
            hint += " Finish has the best medic try first, then rolls what is left."
        elif patient:
            hint += " Finish rolls what is left."
        first, urgent = _whose_turn(plan) if plan else None, [_FIGHT] if _FIGHT in patient else []
        return Controls((), healer, patient, hint=hint, first=first, urgent=urgent)

    def risks(self, campaign: XceptionalCampaign) -> dict[int, str]:
        return warnings.risks(campaign, patients.owing_a_fight(campaign), 1)

    def finish(self, turn: XceptionalTurn) -> None:
        rolling.finish_night(turn)
        fought = [c for c in turn.members() if turn.rest.members[c.id].progress.fought]
        if won := [c.name for c in fought if not c.sheet.dead]:
            turn.news.insert(0, f"💪 {every(won)} won the Fight for Life.")
        if lost := [c.name for c in fought if c.sheet.dead]:
            turn.news.insert(0, f"💀 {every(lost)} fought for life, and died.")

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
