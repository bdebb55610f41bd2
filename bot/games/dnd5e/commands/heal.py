"""/heal: choosing the method and passing it on, and listing the methods for autocomplete."""

from collections.abc import Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.amounts import potions
from bot.engine.cards import Button, Card
from bot.engine.outcome import PlacedCard
from bot.engine.parsing import read_choice
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import GiveFirstAid, Treat
from bot.games.dnd5e.commands import feats, first_aid, injuries, magic, treating
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text.methods import AMOUNT_METHODS, CARE, METHODS
from bot.play import amounts
from bot.play.characters import choose


def _rewrite_potion_as_magic(action: Heal) -> Heal:
    """Rewrite the method "potion" as the method "magic", with a potion for its amount."""
    if not action.method or read_choice("a method", action.method, METHODS) != "potion":
        return action
    amount = action.amount or ""
    if not potions.mentions_potion(amount):
        amount = f"{amount} potion".strip()
    return replace(action, method="magic", amount=amount)


def _read_method(action: Heal) -> str | None:
    """Return the /heal method, if any is given or implied. Refuse options that do not suit it."""
    if action.method is None and action.amount is None:
        return None
    method = read_choice("a method", action.method, METHODS) if action.method else "magic"
    if action.amount is not None and method not in (*AMOUNT_METHODS, "revive", "hit-die"):
        raise Refusal(
            f"The method {method} takes no amount. Leave it out, or choose magic or temp."
        )
    makes_check = method == "treat" or (method in CARE and CARE[method].check)
    if (action.modifier not in (None, "0") or action.roll) and not makes_check:
        raise Refusal(f"The method {method} makes no check, so leave out modifier and roll.")
    return method


def _offer_magic(turn: Turn5e, action: Heal, patient: Character5e) -> NoReturn:
    """Ask which magic or feat to use, when neither first aid nor a rest's treatment applies."""
    action = replace(action, modifier=None, roll=None)
    cures = []
    boosts = [Button("Temporary HP…", replace(action, method="temp"))]
    if not patient.sheet.aid:
        boosts.append(Button("Aid, +5", replace(action, method="aid")))
    lines = [turn.sheets.summary(patient.sheet)]
    lines += injuries.format_lines(turn, patient.sheet.injuries)
    if patient.sheet.status(turn.house).missing:
        cures = magic.buttons(patient, action.healer, "primary")
        if turn.house.has_checks and patient.sheet.hp:
            lines.append("Above 0 HP, treatment with kits and checks needs a /rest.")
    cures += feats.buttons(turn, patient, feats.likely_healer(turn, action.healer))
    for_injuries = injuries.buttons(turn, patient, action.healer)
    raise Ask(f"Heal {patient.name} how?", lines, cures, for_injuries, boosts)


def _refuse_kit_or_check(turn: Turn5e, patient: Character5e) -> NoReturn:
    status = patient.sheet.status(turn.house)
    if status.needs_care and not status.missing:
        raise Refusal(f"{patient.name} is at full HP. For an injury, use the method treat or cure.")
    if not status.missing:
        raise Refusal(f"{patient.name} is at full HP. /party shows who is hurt.")
    if turn.campaign.in_rest:
        raise Refusal(f"{patient.name} is not part of this rest. Only magic can heal them now.")
    where = "above 0 HP and not resting" if turn.house.has_checks else "above 0 HP"
    raise Refusal(
        f"{patient.name} is {where}, so kits and checks do nothing. Use /rest, or the method magic."
    )


def _should_offer_magic(turn: Turn5e, action: Heal, patient: Character5e) -> bool:
    """Return whether the patient is at full HP but injured, or the healer too weak to give aid."""
    status = patient.sheet.status(turn.house)
    if status.needs_care and not (status.missing or patient.sheet.down):
        return True
    healer = feats.likely_healer(turn, action.healer)
    healer_status = healer.sheet.status(turn.house) if healer else None
    return bool(healer_status and healer_status.can_act and not healer_status.can_give_aid)


def _heal_without_amount(turn: Turn5e, action: Heal, patient: Character5e) -> Card | PlacedCard:
    """Run a method other than magic, a boost or revival, or ask for a method if none was given."""
    method = action.method
    options = patient.id, method, action.healer, action.modifier, action.roll
    if method == "treat":
        return injuries.treat(turn, action, patient)
    if method == "cure":
        return injuries.cure(turn, action, patient)
    if method is None and _should_offer_magic(turn, action, patient):
        _offer_magic(turn, action, patient)
    if method == "healer-feat":
        return feats.use_healer_feat(turn, action, patient)
    if method == "hit-die":
        return feats.spend_hit_dice(turn, action, patient)
    if method == "stabilise" and not patient.sheet.dying:
        raise Refusal(f"{patient.name} is not dying. Use the method magic, or /rest.")
    if is_resting(turn.campaign, patient):
        turn.resolve_action(Treat(*options))
        return treating.treat(turn, Treat(*options))
    if patient.sheet.down:
        turn.resolve_action(GiveFirstAid(*options))
        return first_aid.first_aid(turn, GiveFirstAid(*options))
    if method is None:
        _offer_magic(turn, action, patient)
    _refuse_kit_or_check(turn, patient)


def heal(turn: Turn5e, action: Heal) -> Card | PlacedCard:
    """Handle /heal: find the patients, and pass the action to the code for its method."""
    action = _rewrite_potion_as_magic(amounts.ask_for_blank_amount(turn, action))
    method = _read_method(action)
    if action.patient is None and method in ("treat", "cure"):
        injuries.ask_for_patient(turn, replace(action, method=method))
    if action.patient is None:
        return treating.treat(turn, Treat(healer=action.healer))
    patients = choose.named_characters(turn, action.patient)
    # With no method given, the amount's words may still name one.
    action = replace(action, patient=tuple(c.id for c in patients), method=action.method and method)
    turn.resolve_action(action)  # so that a form or warning applies to the same patients
    if len(patients) > 1 and method is None:
        raise Refusal("A list needs an amount. For anything else, name one patient at a time.")
    if len(patients) > 1 and method not in AMOUNT_METHODS:
        raise Refusal(f"The method {method} takes no list. Name one patient at a time.")
    if method == "revive":
        return magic.revive(turn, action, patients[0])
    if dead := next((c for c in patients if c.sheet.dead), None):
        if method is None:
            revive = Button("Revive", Heal(dead.id, "revive", action.healer), "primary")
            lines = ["A spell such as Revivify can bring them back."]
            raise Ask(f"{dead.name} is dead", lines, [revive])
        raise Refusal(f"{dead.name} is dead. Only the method revive, or a GM's /undo, can help.")
    if method in AMOUNT_METHODS:
        return magic.heal(turn, action, method, patients)
    return _heal_without_amount(turn, action, patients[0])


def _kit_and_check_methods(
    house: HouseRules, campaign: Campaign5e, healer: Character5e, patient: Character5e
) -> list[str]:
    if not healer.sheet.status(house).can_give_aid:
        return []
    if is_resting(campaign, patient):
        case = PatientCase(OpenRest(house, campaign), patient)
        left_out = choose.is_outside_rest(campaign, healer)
        can_treat = treatment.can_be_treated(case.patient) and not left_out
        return treating.available_methods(case, healer) if can_treat else []
    if not patient.sheet.down:
        return []
    return first_aid.useful_methods(house, patient.sheet, healer.sheet)


def _hp_methods(
    house: HouseRules, campaign: Campaign5e, healer: Character5e, patient: Character5e
) -> list[str]:
    """Return the methods by which the healer could restore the patient's HP, or stop the dying."""
    sheet, care = patient.sheet, _kit_and_check_methods(house, campaign, healer, patient)
    in_rest = patient.id in campaign.resting
    methods = [*care, "magic", "potion"] if in_rest else ["magic", "potion", *care]
    if sheet.dying:
        methods.append("stabilise")
    if feats.can_use_healer_feat(house, patient, healer):
        methods.append("healer-feat")
    if healer.id == patient.id and sheet.status(house).can_act and sheet.dice_left:
        in_the_field = feats.field_dice_allowed(house, campaign, patient)
        if in_the_field or not feats.why_no_durable_die(house, campaign, patient):
            methods.append("hit-die")
    return methods


def available_methods(
    house: HouseRules, campaign: Campaign5e, healer: Character5e, patients: Sequence[Character5e]
) -> list[str]:
    """Return the methods that this healer could use on all these patients, the commonest first."""
    one_patient = len(patients) == 1
    if any(c.sheet.dead for c in patients):
        return ["revive"] if one_patient else []
    boosts = ["temp", "aid", "feast"]
    for_injuries = injuries.useful_methods(patients[0].sheet, campaign.clock) if one_patient else []
    if not any(c.sheet.status(house).missing for c in patients):
        return [*for_injuries, *boosts]
    for_hp = _hp_methods(house, campaign, healer, patients[0]) if one_patient else ["magic"]
    return [*for_hp, *for_injuries, *boosts]
