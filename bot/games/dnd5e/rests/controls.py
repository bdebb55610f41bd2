"""Fifth edition's buttons and extra lines for an approved rest's card."""

from collections.abc import Collection

from bot.engine.actions import Heal, Suggest, TreatAll
from bot.engine.cards import Button
from bot.engine.rests import Controls
from bot.games.dnd5e.actions import Refill, Spend, Treat
from bot.games.dnd5e.rests import fights, hours, parts, request
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rules import limits, treatment
from bot.games.dnd5e.state import Campaign5e
from bot.games.dnd5e.text.roll_text import roll_label
from bot.games.dnd5e.text.sheet_text import name_and_ending
from bot.play.rests.rest_card import UPDATE_HP

_TREAT_ALL = Button(
    "Treat everyone", TreatAll(), about="a Medicine check on each patient. No kit can follow it"
)
_KITS = Button("Use kits…", Treat(method="kit"), about="choose who gets a kit use")
_TREAT_ONE = Button("Treat one…", Treat(), about="a check, a kit or both, for one patient")
_SUGGEST = Button("Suggest", Suggest(), about="the working of the plan, with what each kit adds")
_HIT_DICE = Button("Hit Dice…", Spend(), about="choose how many dice to spend, and how")


def _injury_lines(rest: OpenRest, in_plan: Collection[int]) -> list[str]:
    """Return a line of injuries for each member `in_plan`, whose own line has no room for them."""
    lines = []
    for character in rest.sleepers:
        if character.id in in_plan and (injuries := character.sheet.injuries):
            named = [name_and_ending(each, rest.house) for each in injuries[:2]]
            more = [f"{len(injuries) - 2} more: see /heal"] if injuries[2:] else []
            lines.append(f"{character.name}: {' · '.join([*named, *more])}")
    return lines


def injury_buttons_for(campaign: Campaign5e) -> list[Button]:
    """Return the Treat injury button, if any member has an injury that can be treated today."""
    resting = (c for c in campaign.living if c.id in campaign.resting)
    if not any(limits.treatable_injuries(c.sheet, campaign.clock) for c in resting):
        return []
    return [Button("Treat injury…", Heal(method="treat"), about="a Medicine check, once a day")]


def _usable_healer_buttons(rest: OpenRest) -> list[Button]:
    checks = not all(treatment.needs_kit_first(rest.patient(c)) for c in rest.untreated)
    kits = rest.kit_holders and any(not rest.members[c.id].progress.kit for c in rest.untreated)
    buttons = [*([_TREAT_ALL] if checks else []), *([_KITS] if kits else [])]
    if rest.has_checks and (checks or any(treatment.can_heal(p) for _, p in rest.unfinished)):
        buttons.append(_SUGGEST)
    if rest.has_checks and (checks or kits):
        buttons.append(_TREAT_ONE)
    return buttons


def _patient_buttons(rest: PlannedRest) -> list[Button]:
    """Return the buttons for spending Hit Dice without following the plan."""
    patients = list(filter(treatment.can_heal, map(rest.patient, rest.sleepers)))
    if not patients:
        return []
    plan_rolls_until_full = rest.plan and not rest.has_treatment
    if plan_rolls_until_full and not all(patient.needs_maximum for patient in patients):
        return [_HIT_DICE]
    return [Button(roll_label(patients), Refill(), about="spend your Hit Dice"), _HIT_DICE]


def controls(rest: PlannedRest) -> Controls:
    medics_turn, plan_buttons = parts.whose_turn(rest), parts.plan_buttons_for(rest)
    patient_buttons, injury_buttons = _patient_buttons(rest), injury_buttons_for(rest.campaign)
    if patient_buttons and len(plan_buttons) == 1:  # the card has room for one more
        plan_buttons.append(_HIT_DICE)
    descriptions = parts.describe_parts(rest, medics_turn)
    # Once the rest has changed a member's sheet, it is too late to ask for an update of HP.
    untouched = [c for c in rest.sleepers if rest.members[c.id].progress.is_untouched(c.sheet)]
    hp_warning = fights.stale_hp_warning(rest, untouched)
    return Controls(
        lines=[
            *_injury_lines(rest, descriptions),
            *hp_warning,
            *hours.rest_supply_lines(rest),
            *request.extra_healing_lines(rest),
        ],
        healer=[*_usable_healer_buttons(rest), *injury_buttons],
        patient=patient_buttons,
        gm=[request.EXTRA_HEALING],
        medics_turn=medics_turn,
        urgent=[UPDATE_HP, *injury_buttons] if hp_warning else injury_buttons,
        plan_buttons=plan_buttons,
        parts=descriptions,
    )
