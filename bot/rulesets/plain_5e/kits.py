"""The kit use that Hit Dice need under `kit_dependency`."""

from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.outcome import Shown
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.state import AnyCampaign, Character
from bot.engine.text.cards import Button
from bot.engine.text.formatting import either
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.commands.kits import require_kit, spend_kit
from bot.games.dnd5e.commands.wounds import feats
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rests.spending import BY_ORDERS
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.settings import SPEND
from bot.games.dnd5e.variant import in_the_rest, is_resting
from bot.play.characters import choose, healers
from bot.play.names import find
from bot.rulesets.plain_5e.settings import KITS
from bot.rulesets.plain_5e.variant import VARIANT, PlainPatient


def needed(patient: PlainPatient) -> bool:
    """Whether a kit use is all that stands between them and a Hit Die."""
    return not patient.offer.ways and bool(patient.having(kit=True).offer.ways)


def holders(campaign: AnyCampaign) -> list[Character[Sheet]]:
    return [c for c in in_the_rest(campaign) if c.sheet.kits and c.sheet.conscious]


def waiting(campaign: AnyCampaign) -> list[Character[Sheet]]:
    unfinished = VARIANT.unfinished(campaign)
    return [c for c, patient in unfinished if needed(patient) and not patient.nearly_full]


def _give(
    turn: AnyTurn, character: Character[Sheet], giver: Character[Sheet], mark: str = ""
) -> None:
    spend_kit(turn, giver)
    progress = turn.rest.members[character.id].progress
    turn.change_member(character, progress=replace(progress, kit=True), done=False)
    part = f"{mark}Own kit" if giver.id == character.id else f"{mark}{giver.name}'s kit"
    turn.note(part, character, giver)
    turn.tell(f"{giver.name} uses a kit on {character.as_seen_by(giver)}", [], character, giver)


def _giver(turn: AnyTurn, action: Treat) -> Character[Sheet]:
    def again(id: int) -> Treat:
        return replace(action, healer=id)

    able = holders(turn.campaign)
    if action.healer is None and able:
        if giver := choose.one_of(turn, able, again, "Whose kit?"):
            return giver
        names = either([c.name for c in able])
        raise Refusal(f"You have no kit uses in this rest. Ask whoever plays {names}.")
    giver = healers.choose_healer(turn, action.healer, again, in_rest=True)
    require_kit(giver, "Add some with /kits.")
    return giver


def _choose_patient(turn: AnyTurn, action: Treat) -> NoReturn:
    if not (patients := waiting(turn.campaign)):
        raise Refusal("Nobody is waiting for a kit. The rest card shows what is left.")
    giver = _giver(turn, action)
    choose.ask_who(f"Who gets {giver.name}'s kit?", patients, lambda id: Treat(id, "kit", giver.id))


def _choose_method(turn: AnyTurn, action: Treat, character: Character[Sheet]) -> NoReturn:
    patient = VARIANT.patient(turn.campaign, character)
    if not patient.missing:
        raise Refusal(f"{character.name} is at full HP. /party shows who is hurt.")
    buttons = []
    if needed(patient):
        buttons.append(Button("Kit", Treat(character.id, "kit", action.healer), "primary"))
    buttons.append(Button("Magic…", Heal(character.id, "magic", action.healer)))
    buttons += feats.buttons(VARIANT, turn, character, feats.likely_healer(turn, action.healer))
    raise Ask(f"Heal {character.name} how?", ["Hit Dice are spent from the rest card."], buttons)


def treat(rests: Rests5e, turn: AnyTurn, action: Treat) -> Shown:
    turn.require_approved()
    if action.patient is None:
        _choose_patient(turn, action)
    character = find(turn.campaign, action.patient)
    if not is_resting(turn.campaign, character):
        raise Refusal(f"{character.name} is not resting now, so nothing was spent. Use /heal.")
    if action.method is None:
        _choose_method(turn, action, character)
    patient = VARIANT.patient(turn.campaign, character)
    useless = f"In this rest, that would do nothing for {character.name}."
    if not needed(patient):
        raise Refusal(f"{useless} Use the rest card, or the method magic.")
    if action.method != "kit":
        raise Refusal(f"{useless} Use the method kit.")
    giver = _giver(turn, action)
    if patient.nearly_full:
        move = replace(turn.move, action=replace(action, healer=giver.id))
        confirm(move, "Spend a kit use?", [f"{character.name} is only 1 HP short."], "Go ahead")
    _give(turn, character, giver)
    return rests.report(turn, character, turn.events[-1].headline, [])


def _ordered_givers(campaign: AnyCampaign) -> list[Character[Sheet]]:
    able = [c for c in holders(campaign) if not campaign.resting[c.id].done]
    return [c for c in able if KITS.value_in(c.orders) == "kits"]


def ordered(campaign: AnyCampaign) -> list[Character[Sheet]]:
    """Those whom standing orders would give a kit: the most hurt of those who will spend dice."""
    patients = [c for c in waiting(campaign) if SPEND.value_in(c.orders) == "spend"]
    patients.sort(key=lambda c: -c.sheet.missing(VARIANT.edition(campaign)))
    return patients[: sum(c.sheet.kits for c in _ordered_givers(campaign))]


def follow_orders(turn: AnyTurn) -> None:
    for character in ordered(turn.campaign):
        giver = max(_ordered_givers(turn.campaign), key=lambda c: c.sheet.kits)
        _give(turn, character, giver, BY_ORDERS)
