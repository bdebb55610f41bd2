"""What each member of a rest can do next, and what Done or Finish would waste."""

from msgspec.structs import replace

from bot.engine.rests import Standing
from bot.engine.settings import fights_elsewhere
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.formatting import every, listed
from bot.engine.unattended import APPROVAL
from bot.games.dnd5e.advice import agreement, by_orders
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import treatment as words


def _awaiting_treatment(rest: OpenRest, patient: Patient) -> Standing:
    needed, able = words.what_is_needed(patient), rest.able
    if patient.kind.has_checks:
        able = [c for c in able if not rest.is_done(c)]
    if treatment.needs_kit_first(patient):
        able = [c for c in able if c.sheet.kits]
    if not able and patient.kind.has_checks:
        return Standing(f"{needed}, and nobody is left to give it.")
    if not able:
        return Standing("Hit Dice need a kit use, and nobody here has one. /kits adds some.")
    if patient.usable_dice and treatment.can_be_woken(patient):
        needed += ". Both together wake them"
    return Standing(needed, awaited=True, press=None)  # it is a healer's turn


def next_step(rest: OpenRest, character: Character5e) -> Standing:
    """Return what they can do about their own wounds, or why they can do no more."""
    patient = rest.patient(character)
    if not patient.can_gain:
        return Standing()
    if patient.nearly_full:
        return Standing("1 HP short, not worth a die.")
    if healers := agreement.yet_to_accept(rest, character):
        names = every([rest.campaign.characters[id].name for id in healers])
        return Standing(f"Accepted the plan, which needs {names} to accept too", True, None)
    if treatment.can_heal(patient):
        return Standing(words.what_is_open(patient), awaited=True)
    if treatment.treatable(patient):
        return _awaiting_treatment(rest, patient)
    return Standing(words.why_no_dice(patient))


def _may_be_hurt_elsewhere(rest: OpenRest, character: Character5e) -> bool:
    """Return whether their HP may be from before a fight, with no GM there to have seen that."""
    settings = rest.campaign.settings
    if character.hp_updated or not (character.hp_shown_wrong or fights_elsewhere(settings)):
        return False
    patient = rest.patient(character)
    # Even a rest that fills HP does nothing for someone who began it at 0, as a message may show.
    fills_hp = patient.kind.hp.constant == MAX_AMOUNT and not character.hp_shown_wrong
    matters = patient.progress.restores and not fills_hp
    return matters and patient.progress.is_untouched and APPROVAL.value_in(settings) != "gm"


def standing(rest: OpenRest, character: Character5e) -> Standing:
    own = next_step(rest, character)
    if not own.awaited and (patients := agreement.waiting_for(rest, character)):
        names = listed([c.name for c in patients])
        return Standing(f"Is needed by the plan for {names}: press Suggest", True, "Suggest")
    comes_first = character.hp_known_out_of_date or not own.awaited
    if comes_first and _may_be_hurt_elsewhere(rest, character):
        return Standing(awaited=True, press="Update HP")
    if own.awaited and by_orders.covers(rest, character):
        return replace(own, by_orders=True)
    return own


def wastes_kit(patient: Patient) -> bool:
    """Return whether stopping now wastes a kit. Not if it woke them, or earned a free half."""
    progress = patient.progress
    if progress.woken or treatment.half_hp(patient) is not None:
        return False
    return bool(progress.kit and not progress.spent and patient.offer.ways)


def lost_by_finish(rest: OpenRest) -> list[str]:
    hurt, kits = [], []
    for character, patient in rest.unfinished:
        if not (patient.can_gain and patient.usable_dice) or patient.nearly_full:
            continue
        if by_orders.will_spend(rest, character):
            continue
        if wastes_kit(patient):
            kits.append(character.name)
        elif treatment.can_heal(patient) or next_step(rest, character).awaited:
            hurt.append(character.name)
    losses = [f"waste the kit used on {listed(kits)}"] if kits else []
    if hurt:
        who = "everyone" if len(hurt) == len(rest.campaign.present) > 2 else listed(hurt)
        losses.append(f"leave {who} hurt, with Hit Dice unspent")
    return [f"⚠️ Finish now would {', and '.join(losses)}."] if losses else []
