"""A word before a life is risked, or a medic's chance given up."""

from collections.abc import Sequence

from bot.engine.state import Character
from bot.engine.text.formatting import percent
from bot.games.xceptional.advice import medics, odds
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.sheet import Sheet

_FORESEEN = 14  # nights; by then nearly everyone has woken or died


def risk_of_fight(campaign: XceptionalCampaign, character: Character[Sheet]) -> str:
    fight, _ = medics.targets_alone(campaign, character)
    return percent(1 - chance(fight))


def chances_left(campaign: XceptionalCampaign, patient: Character[Sheet]) -> list[str]:
    """What the best medic could still try."""
    medic = medics.best_medic(campaign, patient)
    if medic is None:
        return []
    progress, targets = campaign.resting[patient.id].progress, {}
    if night.can_have_last_attempt(patient.sheet, progress):
        targets["Healing"] = healing.healing_target(medic.sheet, patient.sheet)
    if night.can_be_guided(patient.sheet, progress):
        targets["Guided Recovery"] = medics.guided_target(campaign, medic, patient.sheet)
    whom = patient.as_seen_by(medic)
    return [
        f"{medic.name} could still try {test} on {whom}: {percent(chance(target))} to pass."
        for test, target in targets.items()
    ]


def risks(
    campaign: XceptionalCampaign, unconscious: Sequence[Character[Sheet]], nights: int
) -> dict[int, str]:
    """A sentence for each of them whom that many nights could kill."""
    nights, when = min(nights, _FORESEEN), "tonight"
    if nights > 1:
        when = f"in the next {nights} nights, if the medics stay as they are"
    return {
        c.id: f"{c.name} may have to Fight for Life: {percent(risk)} to die {when}."
        for c in unconscious
        if (risk := odds.death_within(campaign, c, nights))
    }
