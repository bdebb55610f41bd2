"""Which rest rules apply to a campaign, and the kits that Hit Dice may need."""

from typing import ClassVar, NoReturn

from msgspec.structs import replace

from bot.dnd5e.actions import Treat
from bot.dnd5e.advice import prospects
from bot.dnd5e.advice.prospects import Treatment
from bot.dnd5e.commands.kits import require_kit, spend_kit
from bot.dnd5e.rests.rests import Rests5e
from bot.dnd5e.rests.spending import BY_ORDERS
from bot.dnd5e.rules.dying import FirstAid
from bot.dnd5e.rules.patient import Patient
from bot.dnd5e.rules.rest import Progress
from bot.dnd5e.rules.sheet import Sheet
from bot.dnd5e.variant import Variant, is_resting
from bot.engine.actions import Heal
from bot.engine.outcome import Shown
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.rests import Controls, Standing
from bot.engine.state import AnyCampaign, Character
from bot.engine.text.cards import Button
from bot.engine.turn import AnyTurn
from bot.play.characters import choose, healers
from bot.play.names import find
from bot.rulesets.plain_5e.rules import LongRest, PlainRest, ShortRest
from bot.rulesets.plain_5e.settings import (
    EDITION,
    KIT_DEPENDENCY,
    KITS,
    LONG_REST_HEALS,
    REST_LENGTH,
)

PlainPatient = Patient[Progress, PlainRest]


class PlainVariant(Variant):
    edition_setting = EDITION
    bars: ClassVar = {
        "no HP": "it needs 1 HP at the start",
        "24 hours, end to end": "only one long rest in 24 hours does",
        "16 hours between": "16 hours must pass between two long rests",
    }

    def first_aid(self, campaign: AnyCampaign) -> FirstAid:
        return FirstAid(self.edition(campaign), 10, "W1")

    def _long_rest(self, campaign: AnyCampaign) -> LongRest:
        short, heals = (
            self._short_rest(campaign),
            LONG_REST_HEALS.value_in(campaign.settings) == "all",
        )
        return LongRest(short.edition, short.pace, short.needs_kit, heals)

    def _short_rest(self, campaign: AnyCampaign) -> ShortRest:
        needs_kit = KIT_DEPENDENCY.value_in(campaign.settings) == "on"
        return ShortRest(self.edition(campaign), REST_LENGTH.value_in(campaign.settings), needs_kit)

    def rest(self, campaign: AnyCampaign, kind: str) -> PlainRest:
        return self._long_rest(campaign) if kind == "long" else self._short_rest(campaign)

    def nights_in(self, campaign: AnyCampaign, sheet: Sheet, days: int) -> int:
        return self._long_rest(campaign).nights_in(sheet, days)


def _needs_kit(patient: PlainPatient) -> bool:
    return not patient.offer.ways and bool(patient.having(kit=True).offer.ways)


def _holders(campaign: AnyCampaign) -> list[Character[Sheet]]:
    members = (campaign.characters[id] for id in campaign.resting)
    return [c for c in members if c.sheet.kits and c.sheet.conscious and not c.away]


class PlainRests(Rests5e):
    def _waiting_for_kit(self, campaign: AnyCampaign) -> list[Character[Sheet]]:
        return [
            c
            for c, patient in self.variant.unfinished(campaign)
            if _needs_kit(patient) and not patient.nearly_full
        ]

    def _choose_patient(self, turn: AnyTurn, action: Treat) -> NoReturn:
        if not (waiting := self._waiting_for_kit(turn.campaign)):
            raise Refusal("Nobody is waiting for a kit. The rest card shows what is left.")
        choose.ask_who(
            "Who gets a kit?", waiting, lambda id: replace(action, patient=id, method="kit")
        )

    def _give_kit(
        self, turn: AnyTurn, character: Character[Sheet], giver: Character[Sheet], mark: str = ""
    ) -> str:
        spend_kit(turn, giver)
        progress = turn.rest.members[character.id].progress
        turn.change_member(character, progress=replace(progress, kit=True), done=False)
        part = f"{mark}Own kit" if giver.id == character.id else f"{mark}{giver.name}'s kit"
        turn.note(part, character, giver)
        turn.tell(f"{giver.name} uses a kit on {character.as_seen_by(giver)}", [], character, giver)
        return part

    def treat(self, turn: AnyTurn, action: Treat) -> Shown:
        turn.require_approved()
        if action.patient is None:
            self._choose_patient(turn, action)
        campaign, character = turn.campaign, find(turn.campaign, action.patient)
        if not is_resting(campaign, character):
            raise Refusal(f"{character.name} is not resting now, so nothing was spent. Use /heal.")
        patient = self.variant.patient(campaign, character)
        if action.method is None:
            buttons = (
                [Button("Kit", replace(action, method="kit"), "primary")]
                if _needs_kit(patient)
                else []
            )
            buttons.append(Button("Magic…", Heal(character.id, "magic", action.healer)))
            raise Ask(
                f"Heal {character.name} how?", ["Hit Dice are spent from the rest card."], buttons
            )
        if action.method != "kit" or not _needs_kit(patient):
            instead = (
                "Use the method kit."
                if _needs_kit(patient)
                else "Use the rest card, or the method magic."
            )
            raise Refusal(f"In this rest, that would do nothing for {character.name}. {instead}")

        def again(id: int) -> Treat:
            return replace(action, healer=id)

        giver = (
            choose.one_of(turn, _holders(campaign), again, "Whose kit?")
            if action.healer is None
            else None
        )
        giver = giver or healers.choose_healer(turn, action.healer, again, in_rest=True)
        require_kit(giver, "Add some with /kits.")
        if patient.nearly_full:
            confirm(
                turn.move, "Are you sure?", [f"{character.name} is only 1 HP short."], "Go ahead"
            )
        part = self._give_kit(turn, character, giver)
        return self.report(turn, character, turn.events[-1].headline, [part])

    def treatments(self, campaign: AnyCampaign, character: Character[Sheet]) -> list[Treatment]:
        patient = self.variant.patient(campaign, character)
        label = "No kit" if _needs_kit(patient) else "Hit Dice" if patient.offer.ways else "Rest"
        found = [Treatment(label, "", prospects.from_dice(patient))]
        if _needs_kit(patient) and _holders(campaign):
            found.append(
                Treatment(
                    "Kit", "a kit", prospects.from_dice(patient.having(kit=True)), uses_kit=True
                )
            )
        return found

    def why_no_dice(self, patient: PlainPatient) -> str:
        if _needs_kit(patient):
            return "Hit Dice need a kit use first. Press Use kits."
        if patient.can_gain and not patient.rest.spends_dice:
            return "Hit Dice are spent in short rests. Magic still works."
        return super().why_no_dice(patient)

    def next_step(
        self, campaign: AnyCampaign, character: Character[Sheet], patient: PlainPatient
    ) -> Standing:
        if not _needs_kit(patient):
            return super().next_step(campaign, character, patient)
        if _holders(campaign):
            return Standing("Needs a kit use to spend Hit Dice", awaited=True)
        return Standing(
            "Hit Dice need a kit use, and nobody here has one. /kits adds some.", awaited=True
        )

    def healer_buttons(self, campaign: AnyCampaign) -> Controls:
        if self._waiting_for_kit(campaign) and _holders(campaign):
            return Controls(healer=[Button("Use kits…", Treat(method="kit"), "primary")])
        return Controls()

    def follow_orders(self, turn: AnyTurn) -> None:
        """Ordered kits go to the most hurt first, and only to those who will spend dice."""
        waiting = [
            c for c in self._waiting_for_kit(turn.campaign) if self.will_spend(turn.campaign, c)
        ]
        for character in sorted(
            waiting, key=lambda c: -self.variant.patient(turn.campaign, c).missing
        ):
            able = [c for c in _holders(turn.campaign) if not turn.rest.members[c.id].done]
            if givers := [c for c in able if KITS.value_in(c.orders) == "kits"]:
                self._give_kit(turn, character, max(givers, key=lambda c: c.sheet.kits), BY_ORDERS)
        super().follow_orders(turn)
