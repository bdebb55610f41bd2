"""Warnings for when a life is risked, or a medic's chance given up."""

from collections.abc import Sequence

from bot.engine.state import Character, Condition
from bot.engine.text.formatting import percent
from bot.games.xceptional.advice import medics, odds
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.sheet import Sheet

_FORESEEN = 14  # nights; by then nearly everyone has woken or died


def risk_of_fight(campaign: XceptionalCampaign, character: Character[Sheet]) -> str:
    fight, _ = medics.survival_targets(campaign, character)
    return percent(1 - chance(fight))


def chances_left(campaign: XceptionalCampaign, patient: Character[Sheet]) -> list[str]:
    """Return a sentence for each test still due to the patient, by the best medic for it."""
    lines = []
    for test in night.due_tests(patient.sheet, medics.progress_of(campaign, patient)):
        if medic := medics.best_medic(campaign, test, patient):
            passes = percent(chance(medics.target(campaign, test, medic, patient.sheet)))
            whom = patient.as_seen_by(medic)
            lines.append(f"{medic.name} could still try {test} on {whom}: {passes} to pass.")
    return lines


def risks(
    campaign: XceptionalCampaign, unconscious: Sequence[Character[Sheet]], nights: int
) -> dict[int, str]:
    """Return a sentence for each of them whom that many nights could kill, by id."""
    nights, when = min(nights, _FORESEEN), "tonight"
    if nights > 1:
        when = f"in the next {nights} nights, if the medics stay as they are"
    first_dawns, sentences = odds.after_finish(campaign, unconscious), {}
    for c in unconscious:
        medic = odds.later_medic(campaign, c)
        last_dawn = odds.forecast(campaign, c, first_dawns[c.id], medic, nights)[-1]
        if risk := last_dawn.get(Condition.DEAD):
            sentences[c.id] = f"{c.name} may have to Fight for Life: {percent(risk)} to die {when}."
    return sentences
