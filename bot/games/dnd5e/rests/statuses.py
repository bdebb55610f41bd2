"""Each member's status in a rest: what can be done next, and what Done or Finish would waste."""

from msgspec.structs import replace

from bot.engine.actions import UpdateHP
from bot.engine.formatting import join_and, join_some
from bot.engine.rests import MemberStatus
from bot.engine.settings import APPROVAL
from bot.games.dnd5e.actions import PlayPart
from bot.games.dnd5e.rests import fights
from bot.games.dnd5e.rests.open_rest import OpenRest, has_orders_to_heal
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.state import Character5e
from bot.games.dnd5e.text import roll_text


def _heals_at_finish(rest: PlannedRest, character: Character5e) -> bool:
    """Return whether Finish would play a member's part, and that part could heal them."""
    if not rest.is_left_to_finish(character):
        return False
    return treatment.can_heal(rest.patient(character)) or character.id in rest.care_at_finish


def is_left_to_orders(rest: PlannedRest, character: Character5e) -> bool:
    """Return whether standing orders will heal a member, so that the player is not needed."""
    by_orders = has_orders_to_heal(character) and not rest.has_accepted(character)
    return by_orders and _heals_at_finish(rest, character)


def _keeps_a_patient_waiting(rest: PlannedRest, healer: Character5e) -> bool:
    """Return whether a patient who has accepted the plan still waits for this healer's Accept."""
    steps = map(rest.step_for, filter(rest.has_accepted, rest.sleepers))
    return any(step and healer in rest.awaited_healers(step) for step in steps)


def _status_awaiting_treatment(rest: PlannedRest, patient: Patient) -> MemberStatus:
    needed = roll_text.describe_needs(patient)
    able = [c for c in rest.able_healers if not rest.is_done(c)]
    if treatment.needs_kit_first(patient):
        able = rest.givers
    if not (able or patient.kind.has_checks or rest.kit_holders):
        return MemberStatus("Hit Dice need a kit use, and nobody here has one. /kits adds some.")
    if not able:
        return MemberStatus(f"{needed}, and nobody is left to give it.")
    if patient.usable_dice and treatment.can_be_woken(patient):
        needed += ". Both together wake them"
    return MemberStatus(needed, awaited=True)  # it is a healer's turn


def _healing_status(rest: PlannedRest, patient: Patient) -> MemberStatus:
    """Return what healing is open to a patient, whether or not the plan has been accepted."""
    if not patient.can_gain:
        return MemberStatus()
    if patient.nearly_full:
        return MemberStatus("1 HP short, not worth a die.")
    if treatment.can_heal(patient):
        return MemberStatus(roll_text.describe_options(patient), awaited=True)
    if treatment.can_be_treated(patient):
        return _status_awaiting_treatment(rest, patient)
    return MemberStatus(roll_text.why_no_dice(patient))


def patient_status(rest: PlannedRest, character: Character5e) -> MemberStatus:
    """Return a member's status as a patient: what can be done next, or why nothing can."""
    found = _healing_status(rest, rest.patient(character))
    if not (found.awaited and rest.has_accepted(character)):
        return found
    if (step := rest.step_for(character)) is None:
        return MemberStatus("✅ Done")  # they could go on, but the plan does not
    if healers := rest.awaited_healers(step):
        names = join_and([c.name for c in healers])
        return MemberStatus(f"Has accepted, and waits for {names}", awaited=True)
    return found


def _may_be_hurt_elsewhere(rest: OpenRest, character: Character5e) -> bool:
    """Return whether a member's HP may be from before a fight, if rests need no GM's approval."""
    settings = rest.campaign.settings
    if character.hp_updated or not fights.is_tracked(rest.campaign, character):
        return False
    patient = rest.patient(character)
    # Even a rest that fills HP does nothing for someone who began it at 0, as a message may show.
    fills_hp = fights.fills_hp(rest, character) and not character.hp_shown_wrong
    matters = (patient.progress.restores and not fills_hp) or rest.house.has_fall_rules
    untouched = patient.progress.is_untouched(patient.sheet)
    return matters and untouched and APPROVAL.value_in(settings) != "gm"


def member_status(rest: PlannedRest, character: Character5e) -> MemberStatus:
    """Return a member's status as a patient or a healer, or as one who should update HP."""
    own = patient_status(rest, character)
    if not own.awaited and _keeps_a_patient_waiting(rest, character):
        return MemberStatus(awaited=True, press=PlayPart)
    comes_first = character.hp_known_out_of_date or not own.awaited
    if comes_first and _may_be_hurt_elsewhere(rest, character):
        return MemberStatus(awaited=True, press=UpdateHP)
    if own.awaited and is_left_to_orders(rest, character):
        return replace(own, by_orders=True)
    return own


def wastes_kit(patient: Patient) -> bool:
    """Return whether stopping now wastes a kit: it has neither woken nor healed the patient."""
    progress = patient.progress
    if progress.woken or treatment.half_hp_healing(patient) is not None:
        return False
    return bool(progress.kit and not progress.spent and patient.offer.ways)


def lost_by_finish(rest: PlannedRest) -> list[str]:
    """Return any warning of the kits and Hit Dice that pressing Finish now would leave unused."""
    hurt, kits = [], []
    for character, patient in rest.unfinished:
        if not (patient.can_gain and patient.usable_dice) or patient.nearly_full:
            continue
        if _heals_at_finish(rest, character):
            continue
        if wastes_kit(patient):
            kits.append(character.name)
        elif treatment.can_heal(patient) or patient_status(rest, character).awaited:
            hurt.append(character.name)
    losses = [f"waste the kit used on {join_some(kits)}"] if kits else []
    if hurt:
        who = "everyone" if len(hurt) == len(rest.campaign.present) > 2 else join_some(hurt)
        losses.append(f"leave {who} hurt, with Hit Dice unspent")
    return [f"⚠️ Finish now would {', and '.join(losses)}."] if losses else []


def lost_by_done(rest: PlannedRest, character: Character5e) -> str | None:
    """Return any warning of the kit that the character's Done would waste, or keep from others."""
    losses = []
    if wastes_kit(rest.patient(character)):
        losses.append(
            f"A kit was used on {character.name}. It is wasted unless they spend a Hit Die."
        )
    if others := [s.patient.name for s in rest.plan if s.giver == character != s.patient]:
        losses.append(f"The plan uses {character.name}'s kit on {join_some(others)}.")
        losses.append("Done keeps it, and the rest ends if it has nobody else to wait for.")
    return " ".join(losses) or None
