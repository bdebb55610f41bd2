"""Which methods of /heal would work now, for autocomplete."""

from collections.abc import Sequence

from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.commands.treatment import questions
from bot.games.dnd5e.commands.wounds import feats, field_dice, first_aid
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Campaign5e, Character5e
from bot.play.characters import healers


def _care(
    house: HouseRules, campaign: Campaign5e, healer: Character5e, patient: Character5e
) -> list[str]:
    if is_resting(campaign, patient):
        case = Case(OpenRest(house, campaign), patient)
        can_treat = treatment.treatable(case.patient) and not healers.is_elsewhere(campaign, healer)
        return questions.open_care(case, healer) if can_treat else []
    if patient.sheet.conscious:
        return []
    return first_aid.useful_methods(house, patient.sheet, healer.sheet)


def _for_one(
    house: HouseRules, campaign: Campaign5e, healer: Character5e, patient: Character5e
) -> list[str]:
    sheet, care = patient.sheet, _care(house, campaign, healer, patient)
    methods = (
        [*care, "magic", "potion"] if patient.id in campaign.resting else ["magic", "potion", *care]
    )
    if sheet.dying:
        methods.append("stabilise")
    if not feats.no_feat(house, patient, healer):
        methods.append("healer-feat")
    if healer.id == patient.id and sheet.conscious and sheet.dice_left:
        in_the_field = field_dice.allowed(house, campaign, patient)
        if in_the_field or not feats.no_recovery(house, campaign, patient):
            methods.append("hit-die")
    return methods


def of(
    house: HouseRules, campaign: Campaign5e, healer: Character5e, patients: Sequence[Character5e]
) -> list[str]:
    """Return the methods that this healer could use on all these patients, the commonest first."""
    alone = len(patients) == 1
    if any(c.sheet.dead for c in patients):
        return ["revive"] if alone else []
    boosts = ["temp", "aid", "feast"]
    if not any(c.sheet.missing(house) for c in patients):
        return boosts
    return [*(_for_one(house, campaign, healer, patients[0]) if alone else ["magic"]), *boosts]
