"""What treatment adds to a fifth-edition rest and its card."""

from bot.engine.actions import Suggest, TreatAll
from bot.engine.outcome import Shown
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.rests import Controls, Standing
from bot.engine.state import Character
from bot.engine.text.cards import Button, Row
from bot.engine.text.formatting import every, listed
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.advice import choices
from bot.games.dnd5e.advice.prospects import Treatment
from bot.games.dnd5e.rests.rests import Rests5e
from bot.play.characters import choose
from bot.rulesets.revisited import text
from bot.rulesets.revisited.actions import TakeHalf
from bot.rulesets.revisited.advice import odds, warnings
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.commands import agreed, orders, steps, treat
from bot.rulesets.revisited.rules import long_rest, resources, treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.rules.treatment import Patient
from bot.rulesets.revisited.variant import RevisitedCampaign, RevisitedTurn


class RevisitedRests(Rests5e):
    def treat(self, turn: RevisitedTurn, action: Treat) -> Shown:
        return treat.treat(self, turn, action)

    def take_half(self, turn: RevisitedTurn, action: TakeHalf) -> Shown:
        turn.require_approved()
        character = choose.mine(turn, action.who, TakeHalf)
        resting = character.id in turn.rest.members and not character.away
        if not resting or long_rest.half_hp(self.variant.patient(turn.campaign, character)) is None:
            raise Refusal(
                f"That choice is no longer open to {character.name}. Press Hit Dice again."
            )
        parts = steps.take_half(turn, character)
        return self.report(turn, character, turn.events[-1].headline, parts)

    def treatments(
        self, campaign: RevisitedCampaign, character: Character[Sheet]
    ) -> list[Treatment]:
        return Case(campaign, character).treatments()

    def can_heal(self, patient: Patient) -> bool:
        return bool(patient.offer.ways) or long_rest.half_hp(patient) is not None

    def choices(self, character: Character[Sheet], patient: Patient) -> list[Row]:
        if (half := long_rest.half_hp(patient)) is None:
            return super().choices(character, patient)
        label = f"Half max HP, no dice · +{min(half, patient.missing)} HP"
        return choices.choices(character.id, patient, Button(label, TakeHalf(character.id)))

    def warn_before_dice(self, turn: RevisitedTurn, character: Character[Sheet]) -> None:
        case = Case(turn.campaign, character)
        if (long_rest.half_hp(case.patient) or 0) >= case.patient.missing:
            lines = [f"Taking half max HP brings {character.name} to full and costs no dice."]
            instead = Button("Take half", TakeHalf(character.id), "primary")
            confirm(turn.move, "Spend dice anyway?", lines, "Go ahead", instead)
        elif best := warnings.free_checker(case):
            first = []
            if turn.may_act_for(best):
                first.append(
                    Button("Check first", Treat(character.id, "check", best.id), "primary")
                )
            question = f"Spend {character.name}'s dice without a check?"
            confirm(turn.move, question, warnings.free_check(case, best), "Go ahead", *first)

    def will_spend(self, campaign: RevisitedCampaign, character: Character[Sheet]) -> bool:
        needs = agreed.awaited(campaign, character)
        if needs and not needs.giver:
            return True
        return super().will_spend(campaign, character) and orders.can_reach(campaign, character)

    def wastes_kit(self, patient: Patient) -> bool:
        """Not if it has woken them, nor if Finish will take a free half for them."""
        if patient.progress.woken or long_rest.half_hp(patient) is not None:
            return False
        return super().wastes_kit(patient)

    def why_no_dice(self, patient: Patient) -> str:
        if treatment.treatable(patient):
            if patient.sheet.has_dice:
                return "Treatment comes first: a healer can press Treat everyone."
            return f"{text.what_is_needed(patient)}: a healer can press Treat one."
        return (patient.can_gain and text.what_is_closed(patient)) or super().why_no_dice(patient)

    def standing(self, campaign: RevisitedCampaign, character: Character[Sheet]) -> Standing:
        own = super().standing(campaign, character)
        if not own.awaited and (patients := agreed.waiting_for(campaign, character)):
            names = listed([c.name for c in patients])
            return Standing(f"Is needed by the plan for {names}: press Suggest", awaited=True)
        return own

    def next_step(
        self, campaign: RevisitedCampaign, character: Character[Sheet], patient: Patient
    ) -> Standing:
        if healers := agreed.yet_to_accept(campaign, character):
            names = every([campaign.characters[id].name for id in healers])
            return Standing(f"Accepted the plan, which needs {names} to accept too", awaited=True)
        if self.can_heal(patient):
            return Standing(text.what_is_open(patient), awaited=True)
        if not treatment.treatable(patient):
            return Standing(self.why_no_dice(patient))
        able = [c for c in odds.able(campaign) if not campaign.resting[c.id].done]
        if treatment.needs_kit_first(patient):
            able = [c for c in able if c.sheet.kits]
        if able:
            step = text.what_is_needed(patient)
            if patient.sheet.has_dice and treatment.can_be_woken(patient):
                step += ". Both together wake them"
            return Standing(step, awaited=True)
        return Standing(f"{text.what_is_needed(patient)}, and nobody is left to give it.")

    def healer_buttons(self, campaign: RevisitedCampaign) -> Controls:
        """Only those that would do something."""
        waiting, buttons, hint = odds.untreated(campaign), [], ""
        patients = self.variant.patients(campaign, waiting)
        checks = any(not treatment.needs_kit_first(patient) for patient in patients)
        kit_open = any(not patient.progress.kit for patient in patients)
        kits = kit_open and any(c.sheet.kits for c in odds.able(campaign))
        if checks:
            buttons.append(Button("Treat everyone", TreatAll(), "primary"))
        if kits:
            buttons.append(
                Button("Use kits…", Treat(method="kit"), "plain" if checks else "primary")
            )
        if checks or kits:
            buttons.append(Button("Treat one…", Treat()))
        if checks or any(self.can_heal(p) for _, p in self.variant.unfinished(campaign)):
            buttons.append(Button("Suggest", Suggest()))
        if checks and kits:
            hint = "Kits first: Treat everyone only makes checks, and no kit can follow one."
        tip = warnings.who_should_check(campaign, waiting) if checks else []
        return Controls(tip, buttons, hint=hint)

    def reminder(self, campaign: RevisitedCampaign) -> str:
        notes = []
        members = [campaign.characters[id] for id in campaign.resting]
        patients = self.variant.patients(campaign, members)
        hurt = [p for p in patients if p.can_gain and p.sheet.has_dice and not p.nearly_full]
        if hurt and not hurt[0].rest.is_long:
            notes.append(text.SHORT_REST_DICE)
        if any(resources.recharges(patient.progress) for patient in patients):
            notes.append(super().reminder(campaign))
        return " ".join(notes)

    def follow_orders(self, turn: RevisitedTurn) -> None:
        agreed.carry_on(turn, finishing=True)
        orders.carry_out(turn)

    def tidy(self, turn: RevisitedTurn) -> None:
        super().tidy(turn)
        if turn.campaign.in_rest:
            agreed.carry_on(turn)
