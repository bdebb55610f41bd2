"""What the rules as written add to a fifth-edition rest and its card."""

from bot.engine.outcome import Shown
from bot.engine.rests import Controls, Standing
from bot.engine.state import AnyCampaign, Character
from bot.engine.text.cards import Button
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.advice import prospects
from bot.games.dnd5e.advice.prospects import Treatment
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rules.sheet import Sheet
from bot.rulesets.plain_5e import kits
from bot.rulesets.plain_5e.variant import PlainPatient


class PlainRests(Rests5e):
    def treat(self, turn: AnyTurn, action: Treat) -> Shown:
        return kits.treat(self, turn, action)

    def treatments(self, campaign: AnyCampaign, character: Character[Sheet]) -> list[Treatment]:
        patient = self.variant.patient(campaign, character)
        untreated = prospects.from_dice(patient)
        if not kits.needed(patient):
            return [Treatment("Hit Dice" if patient.offer.ways else "Rest", "", untreated)]
        found = [Treatment("No kit", "", untreated)]
        if kits.holders(campaign):
            with_kit = prospects.from_dice(patient.having(kit=True))
            found.append(Treatment("Kit", "a kit", with_kit, uses_kit=True))
        return found

    def why_no_dice(self, patient: PlainPatient) -> str:
        if kits.needed(patient):
            return "Hit Dice need a kit use first."
        if patient.can_gain and not patient.rest.spends_dice:
            return "Hit Dice are spent in short rests. Magic still works."
        return super().why_no_dice(patient)

    def next_step(
        self, campaign: AnyCampaign, character: Character[Sheet], patient: PlainPatient
    ) -> Standing:
        if not kits.needed(patient):
            return super().next_step(campaign, character, patient)
        if kits.holders(campaign):
            return Standing("Needs a kit use to spend Hit Dice", awaited=True)
        return Standing("Hit Dice need a kit use, and nobody here has one. /kits adds some.")

    def will_spend(self, campaign: AnyCampaign, character: Character[Sheet]) -> bool:
        if not super().will_spend(campaign, character):
            return False
        needs_kit = kits.needed(self.variant.patient(campaign, character))
        return not needs_kit or character in kits.ordered(campaign)

    def healer_buttons(self, campaign: AnyCampaign) -> Controls:
        if kits.waiting(campaign) and kits.holders(campaign):
            return Controls(healer=[Button("Use kits…", Treat(method="kit"), "primary")])
        return Controls()

    def follow_orders(self, turn: AnyTurn) -> None:
        kits.follow_orders(turn)
        super().follow_orders(turn)

    def finish(self, turn: AnyTurn) -> None:
        super().finish(turn)
        for character in kits.waiting(turn.campaign):
            turn.note("No kit, so no Hit Dice", character)
