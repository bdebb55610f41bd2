"""A fifth-edition rest, from its request to its end. A ruleset adds any treatment that it has."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from msgspec.structs import replace

from bot.engine.outcome import Shown, on_rest_card
from bot.engine.rests import Controls, Request, Rests, Standing
from bot.engine.state import AnyCampaign, AnyCharacter, AnyRest
from bot.engine.text.cards import Button, Card, Line, Row
from bot.engine.text.formatting import either, listed
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.actions import Refill, SetExtra, Spend, Treat
from bot.games.dnd5e.advice import choices
from bot.games.dnd5e.advice.habits import UNTIL_FULL
from bot.games.dnd5e.advice.prospects import Treatment
from bot.games.dnd5e.rests import beginning, extra_healing, hours
from bot.games.dnd5e.rests.spending import BY_ORDERS, Spending
from bot.games.dnd5e.rules.hit_points import capped
from bot.games.dnd5e.rules.rest import cuts_short
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.variant import Variant, in_the_rest

# A `Patient`, of whichever progress and rules the ruleset has.
OwnPatient = Any


class Rests5e(Rests[Any, Any]):
    kinds: ClassVar = {"short": "Short rest", "long": "Long rest"}
    finishes_itself = True

    def __init__(self, variant: Variant) -> None:
        self.variant = variant

    # Before it begins

    def kind_for(self, campaign: AnyCampaign, kind: str | None, hours: int | None) -> str | None:
        return beginning.kind_for(self.variant, campaign, kind, hours)

    def request(self, campaign: AnyCampaign, rest: AnyRest) -> Request:
        return beginning.request(self.variant, campaign, self.sleepers(campaign, rest))

    def begin(self, turn: AnyTurn, sleepers: Sequence[AnyCharacter], in_full: bool) -> None:
        beginning.begin(self.variant, turn, sleepers, in_full)

    # Treatment and Hit Dice

    @abstractmethod
    def treat(self, turn: AnyTurn, action: Treat) -> Shown: ...

    @abstractmethod
    def treatments(self, campaign: AnyCampaign, character: AnyCharacter) -> list[Treatment]:
        """For /odds: doing nothing more, and then what the party can really give them."""

    def can_heal(self, patient: OwnPatient) -> bool:
        return bool(patient.offer.ways)

    def choices(self, character: AnyCharacter, patient: OwnPatient) -> list[Row]:
        return choices.choices(character.id, patient)

    def warn_before_dice(self, turn: AnyTurn, character: AnyCharacter) -> None:
        """Stop for a moment if spending now would throw something away."""

    def will_spend(self, campaign: AnyCampaign, character: AnyCharacter) -> bool:
        """Whether Finish would spend their dice."""
        return character.orders.get("dice", "save") != "save"

    def why_no_dice(self, patient: OwnPatient) -> str:
        if not patient.progress.restores:
            return "This rest has nothing more for them."
        if not patient.missing:
            return "They are at full HP."
        return "No Hit Dice left. Magic still works."

    def report(
        self, turn: AnyTurn, character: AnyCharacter, title: str, parts: Sequence[str]
    ) -> Shown:
        """For a step taken away from the rest card: what came of it, and what may come next."""
        character, controls = turn.now(character), []
        lines: list[Line] = [turn.line(character)]
        if parts:
            lines.append(" · ".join(parts))
        standing = self.standing(turn.campaign, character)
        if standing.text:
            lines.append(standing.text)
        if standing.awaited and turn.may_act_for(character):
            controls = self.choices(character, self.variant.patient(turn.campaign, character))
        return on_rest_card(Card(title, lines, controls=controls, tone="good"))

    # The card

    def standing(self, campaign: AnyCampaign, character: AnyCharacter) -> Standing:
        patient = self.variant.patient(campaign, character)
        if not patient.can_gain:
            return Standing()
        if patient.nearly_full:
            return Standing("1 HP short, which is not worth a Hit Die.")
        return self.next_step(campaign, character, patient)

    def next_step(
        self, campaign: AnyCampaign, character: AnyCharacter, patient: OwnPatient
    ) -> Standing:
        """For someone who is hurt."""
        if ways := patient.offer.ways:
            how = either([rolls.HOW[way].strip() for way in ways])
            return Standing(f"Can spend Hit Dice {how}".strip(), awaited=True)
        return Standing(self.why_no_dice(patient))

    def healer_buttons(self, campaign: AnyCampaign) -> Controls:
        return Controls()

    def controls(self, campaign: AnyCampaign) -> Controls:
        own, buttons = self.healer_buttons(campaign), []
        if any(map(self.can_heal, self.variant.patients(campaign, in_the_rest(campaign)))):
            buttons = [Button("Roll until full", Refill(), "primary"), Button("Hit Dice…", Spend())]
        lines = [*extra_healing.described(self.variant, campaign), *own.lines]
        return replace(own, lines=lines, patient=buttons, gm=[Button("Extra healing…", SetExtra())])

    def wastes_kit(self, patient: OwnPatient) -> bool:
        return bool(patient.progress.kit and not patient.progress.spent and patient.offer.ways)

    def lost_by_done(self, campaign: AnyCampaign, character: AnyCharacter) -> str | None:
        if self.wastes_kit(self.variant.patient(campaign, character)):
            return f"A kit was used on {character.name}. It is wasted unless they spend a Hit Die."
        return None

    def lost_by_finish(self, campaign: AnyCampaign) -> list[str]:
        hurt, kits = [], []
        for character, patient in self.variant.unfinished(campaign):
            if not (patient.can_gain and patient.sheet.has_dice) or patient.nearly_full:
                continue
            if self.will_spend(campaign, character):
                continue
            if self.wastes_kit(patient):
                kits.append(character.name)
            elif self.can_heal(patient) or self.next_step(campaign, character, patient).awaited:
                hurt.append(character.name)
        losses = [f"waste the kit used on {listed(kits)}"] if kits else []
        if hurt:
            losses.append(f"leave {listed(hurt)} hurt, with Hit Dice unspent")
        return [f"⚠️ Finish now would {', and '.join(losses)}."] if losses else []

    # The end

    def follow_orders(self, turn: AnyTurn) -> None:
        for character, _ in self.variant.unfinished(turn.campaign):
            if self.will_spend(turn.campaign, character):
                spending = Spending(self.variant, turn, character, BY_ORDERS)
                spending.until_full(UNTIL_FULL)
                spending.finish()

    def finish(self, turn: AnyTurn) -> None:
        self.follow_orders(turn)
        for character in turn.members():
            late = Spending(self.variant, turn, character)  # for a bonus set after their dice
            late.bonuses()
            late.finish()
            patient = self.variant.patient(turn.campaign, character)
            if self.wastes_kit(patient):
                turn.note("Kit wasted", character)
            elif patient.offer.ways and patient.nearly_full:
                turn.note("1 HP short, not worth a die", character)
            if not patient.progress.restores or patient.sheet.dead:
                continue
            regained = patient.rest.dice_back(patient.sheet, patient.progress)
            if regained.dice:
                turn.set_sheet(character, regained.sheet)
                turn.note(hours.dice_back(regained.dice), character)
                turn.tell(
                    f"{character.name} regains Hit Dice", [], character, rules=[regained.rule]
                )

    def reminder(self, campaign: AnyCampaign) -> str:
        restored = [member.progress.restores for member in campaign.resting.values()]
        if not any(restored):
            return ""
        if all(restored):
            return "Recharge spells and features as usual."
        return "Recharge spells and features, for those whom it restored."

    def faults(self, campaign: AnyCampaign) -> list[str]:
        rests = filter(None, (campaign.rest, campaign.interrupted))
        if all(extra_healing.is_sound(rest.terms) for rest in rests):
            return []
        return ["its open rest has an impossible DC or bonus"]

    def tidy(self, turn: AnyTurn) -> None:
        for character in turn.members():
            progress = turn.rest.members[character.id].progress
            if progress.restores and cuts_short(character.sheet):
                turn.change_member(character, progress=replace(progress, restores=False))
                turn.note("Fell, which ends their rest", character)
                turn.tell(
                    f"{character.name}'s rest is cut short",
                    ["No more healing, and no Hit Dice back."],
                    character,
                )
        if turn.campaign.settings != turn.start.settings:
            self._cap_hit_points(turn)

    def _cap_hit_points(self, turn: AnyTurn) -> None:
        """A change of edition can halve max HP."""
        edition = self.variant.edition(turn.campaign)
        for character in turn.campaign.characters.values():
            if character.sheet.missing(edition) < 0:
                sheet = capped(character.sheet, edition)
                headline = (
                    f"{character.name}'s max HP is halved: HP {character.sheet.hp} → {sheet.hp}"
                )
                turn.tell(headline, [], turn.set_sheet(character, sheet), rules=["B6"])
