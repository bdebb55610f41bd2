"""The night, as the rest card plays it."""

from collections.abc import Sequence
from typing import ClassVar

from bot.engine import actions
from bot.engine.rests import Controls, Request, Rests, Standing
from bot.engine.state import Character, Rest
from bot.engine.text.cards import Button
from bot.engine.text.formatting import percent
from bot.rulesets.xceptional.advice import medics
from bot.rulesets.xceptional.advice.medics import XceptionalCampaign
from bot.rulesets.xceptional.commands import heal, steps
from bot.rulesets.xceptional.commands.night import Recover, risks
from bot.rulesets.xceptional.commands.steps import XceptionalTurn
from bot.rulesets.xceptional.rules import night
from bot.rulesets.xceptional.rules.ladder import chance
from bot.rulesets.xceptional.rules.sheet import Night, Sheet

_LOWER_IS_BETTER = "Rolls pass at or under the Target: lower is better."


def _medics_chances(sheet: Sheet, progress: Night) -> str:
    chances = ["Healing"] if night.can_have_last_attempt(sheet, progress) else []
    if night.can_be_guided(sheet, progress):
        chances.append("Guided Recovery")
    return " and ".join(chances)


class Nights(Rests[Sheet, Night]):
    kinds: ClassVar = {"night": "Night's rest"}

    def must_rest(self, sheet: Sheet) -> bool:
        return sheet.unconscious

    def request(self, campaign: XceptionalCampaign, rest: Rest[Sheet, Night]) -> Request:
        why = "has orders to help" if medics.able(campaign) else "is conscious and resting"
        warnings = {}
        for c in campaign.present:
            if c.sheet.unconscious and not medics.best_medic(campaign, c):
                risk = percent(1 - chance(medics.targets_alone(campaign, c)[0]))
                warnings[c.id] = f"no medic {why}, so they must Fight for Life: {risk} to die."
        return Request(warnings=warnings)

    def begin(
        self, turn: XceptionalTurn, sleepers: Sequence[Character[Sheet]], in_full: bool
    ) -> None:
        for character in sleepers:
            turn.join(character, Night())

    def standing(self, campaign: XceptionalCampaign, character: Character[Sheet]) -> Standing:
        sheet, progress = character.sheet, campaign.resting[character.id].progress
        owed = night.must_fight(sheet, progress)
        if not (owed or night.may_recover(sheet, progress)):
            if sheet.hits and (progress.guided or progress.natural):
                return Standing("One Hit comes back at dawn.")
            return Standing("No Hit comes back tonight. A power still works." if sheet.hits else "")
        step = "Fight for Life" if owed else "roll Natural Recovery"
        if (chances := _medics_chances(sheet, progress)) and medics.able(campaign):
            return Standing(
                f"Needs a medic for {chances}, or else must {step}", awaited=True, owed=owed
            )
        return Standing(f"Must {step}" if owed else f"Can {step}", awaited=True, owed=owed)

    def controls(self, campaign: XceptionalCampaign) -> Controls:
        sleepers, healer, patient = medics.sleepers(campaign), [], []
        if medics.untreated(campaign) and medics.able(campaign):
            healer = [
                Button("Treat everyone", actions.TreatAll(), "primary"),
                Button("Treat one…", heal.Guide()),
                Button("Suggest", actions.Suggest()),
            ]
        if any(c.sheet.conscious and night.may_recover(c.sheet, p) for c, p in sleepers):
            patient.append(Button("Natural Recovery", Recover()))
        if any(night.must_fight(c.sheet, p) for c, p in sleepers):
            patient.append(Button("Fight for Life", actions.FightForLife(), "danger"))
        hint = f"{_LOWER_IS_BETTER} Finish has the best medic try first, then rolls what is left."
        return Controls(healer=healer, patient=patient, hint=hint)

    def risks(self, campaign: XceptionalCampaign) -> dict[int, str]:
        owing = [
            c for c, progress in medics.sleepers(campaign) if night.must_fight(c.sheet, progress)
        ]
        return risks(campaign, owing, 1)

    def finish(self, turn: XceptionalTurn) -> None:
        steps.see_night_out(turn)

    def reminder(self, campaign: XceptionalCampaign) -> str:
        return _LOWER_IS_BETTER if campaign.rest and campaign.rest.events else ""

    def tidy(self, turn: XceptionalTurn) -> None:
        """Whoever arrives during the night joins it, and so does anyone left out who falls."""
        for character in turn.campaign.living if turn.campaign.in_rest else ():
            wanted = character.sheet.unconscious or character.id not in turn.rest.left_out
            if wanted and character.id not in turn.rest.members:
                turn.join(character, Night())
