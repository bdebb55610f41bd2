"""The methods `healer-feat` and `hit-die`."""

from msgspec.structs import replace

from bot.dnd5e.actions import AcceptFeat
from bot.dnd5e.commands import kits
from bot.dnd5e.rules import feats
from bot.dnd5e.rules.editions import Edition
from bot.dnd5e.rules.feats import Mended
from bot.dnd5e.rules.sheet import Sheet
from bot.dnd5e.text import rolls
from bot.dnd5e.variant import Variant
from bot.engine.actions import Heal
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card, Line
from bot.engine.turn import AnyTurn
from bot.play.characters import choose, healers
from bot.play.names import find


def _no_feat(edition: Edition, patient: Character[Sheet], healer: Character[Sheet]) -> str | None:
    if not healer.sheet.traits.healer:
        return f"{healer.name} does not have the Healer trait. /character traits adds it."
    if not healer.sheet.kits:
        return f"{healer.name} has no kit uses left. Add some with /kits."
    if not patient.sheet.missing(edition):
        return f"{patient.name} is at full HP. /party shows who is hurt."
    if edition.healer == "heals a d6" and patient.sheet.had_healer_feat:
        return f"{patient.name} has had the Healer feat since their last rest. Use magic, or /rest."
    if edition.healer == "heals a Hit Die" and not patient.sheet.has_dice:
        return f"{patient.name} has no Hit Dice left for the Healer feat. Use magic, or /rest."
    return None


def _no_recovery(edition: Edition, character: Character[Sheet]) -> str | None:
    if not feats.has_speedy_recovery(character.sheet, edition):
        return (
            "Outside a rest, only the Durable trait of the 2024 rules spends a Hit Die. Use /rest."
        )
    if not character.sheet.missing(edition):
        return f"{character.name} is at full HP. /party shows who is hurt."
    if not character.sheet.has_dice:
        return f"{character.name} has no Hit Dice left. Use magic, or /rest."
    return None


def buttons(
    turn: AnyTurn, edition: Edition, patient: Character[Sheet], healer: Character[Sheet] | None
) -> list[Button]:
    """Those of the two that would work now."""
    found = []
    if healer and not _no_feat(edition, patient, healer):
        found.append(Button("Healer feat", Heal(patient.id, "healer-feat", healer.id), "primary"))
    if turn.may_act_for(patient) and patient.sheet.conscious and not _no_recovery(edition, patient):
        found.append(Button("Hit Die (Durable)", Heal(patient.id, "hit-die"), "primary"))
    return found


def _loss_in_rest(variant: Variant, turn: AnyTurn, character: Character[Sheet]) -> list[str]:
    """A die spent by a trait counts as spent in the open rest, which may close doors."""
    if character.id not in turn.campaign.resting:
        return []
    patient = variant.patient(turn.campaign, character)
    if patient.can_gain and variant.checks_in_rests and not patient.progress.spent:
        return [f"It counts as {character.name}'s first die of this rest, so treatment is over."]
    return []


def _report(
    turn: AnyTurn,
    title: str,
    patient: Character[Sheet],
    healer: Character[Sheet] | None,
    mended: Mended[Sheet],
) -> Card:
    die, dice_line = mended.die, f"🎲 d{mended.die.size}: {rolls.die_sum(mended.die)}"
    turn.set_sheet(patient, mended.sheet)
    if mended.used_hit_die and patient.id in turn.campaign.resting:
        progress = turn.rest.members[patient.id].progress
        turn.change_member(
            patient, progress=replace(progress, spent=(*progress.spent, die.size)[-200:])
        )
    lines: list[Line] = [kits.spend_kit(turn, healer)] if healer else []
    turn.tell(title, [dice_line], patient, healer)
    lines += [dice_line + rolls.in_brackets(rolls.die_traits([die])), turn.line(patient)]
    return Card(title, lines, tone="good")


def _use_feat(
    turn: AnyTurn, edition: Edition, patient: Character[Sheet], healer: Character[Sheet]
) -> Card:
    if edition.healer == "heals a d6":
        mended = feats.healer_2014(patient.sheet, edition, turn.dice(patient))
    else:
        mended = feats.healer_2024(patient.sheet, healer.sheet, edition, turn.dice(patient))
    title = f"Healer feat: {healer.name} tends {patient.as_seen_by(healer)}"
    return _report(turn, title, patient, healer, mended)


def healer_feat(variant: Variant, turn: AnyTurn, action: Heal, patient: Character[Sheet]) -> Card:
    edition = variant.edition(turn.campaign)
    healer = healers.choose_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if reason := _no_feat(edition, patient, healer):
        raise Refusal(reason)
    if edition.healer == "heals a d6":
        return _use_feat(turn, edition, patient, healer)
    loss = _loss_in_rest(variant, turn, patient)
    if turn.may_act_for(patient):
        if loss:
            confirm(turn.move, "Spend the die now?", loss, "Go ahead")
        return _use_feat(turn, edition, patient, healer)
    answer = AcceptFeat(patient.id, healer.id)
    choices = [Button("Accept", answer, "good"), Button("Deny", replace(answer, accepted=False))]
    lines = [
        f"It spends one of {patient.name}'s Hit Dice, so their player or a GM must agree.",
        *loss,
    ]
    return Card(f"{healer.name} offers {patient.name} the Healer feat", lines, controls=[choices])


def answer_feat(variant: Variant, turn: AnyTurn, action: AcceptFeat) -> Card:
    patient, edition = (
        choose.authorised(turn, find(turn.campaign, action.patient)),
        variant.edition(turn.campaign),
    )
    if not action.accepted:
        headline = f"{patient.name} turns down the Healer feat"
        turn.tell(headline, [], patient)
        return Card(headline)
    choose.require_alive(patient)
    healer = healers.require_fit(turn, find(turn.campaign, action.healer))
    if edition.healer != "heals a Hit Die":
        raise Refusal("The edition has changed since that was offered. Use /heal again.")
    if reason := _no_feat(edition, patient, healer):
        raise Refusal(reason)
    return _use_feat(turn, edition, patient, healer)


def hit_die(variant: Variant, turn: AnyTurn, character: Character[Sheet]) -> Card:
    edition = variant.edition(turn.campaign)
    healers.require_fit(turn, choose.authorised(turn, character))
    if reason := _no_recovery(edition, character):
        raise Refusal(reason)
    if loss := _loss_in_rest(variant, turn, character):
        confirm(turn.move, "Spend the die now?", loss, "Go ahead")
    mended = feats.speedy_recovery(character.sheet, edition, turn.dice(character))
    return _report(turn, f"Durable: {character.name} spends a Hit Die", character, None, mended)
