"""/odds: the chances in a sentence, and a chart of the nights ahead."""

from collections.abc import Mapping
from fractions import Fraction

from bot.engine.actions import Odds
from bot.engine.state import Character, Condition
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.charts import NightsChart
from bot.engine.text.formatting import count, percent
from bot.games.xceptional.advice import medics, odds
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import next_steps
from bot.play.characters import choose, healers

_STATES = {
    Condition.DEAD: "dead",
    Condition.UNCONSCIOUS: "unconscious",
    Condition.HURT: "hurt",
    Condition.HEALTHY: "healed",
}


def _shares(states: Mapping[Condition, Fraction]) -> str:
    return ", ".join(
        f"{percent(states[state])} {word}" for state, word in _STATES.items() if state in states
    )


def _answer(
    campaign: XceptionalCampaign, patient: Character[Sheet], medic: Character[Sheet] | None
) -> list[Line]:
    def tonight(tending: Character[Sheet] | None) -> str:
        spread = odds.tonight(campaign, patient, tending)
        if patient.sheet.unconscious:
            return percent(odds.death(spread))
        return percent(odds.hit_back(spread, patient.sheet))

    what = "to die tonight" if patient.sheet.unconscious else "for a Hit back tonight"
    lines: list[Line] = []
    if medic is None:
        lines.append((Strong("No medic can help:"), f" {tonight(None)} {what}."))
    elif next_steps.medics_tests(patient.sheet, medics.progress_of(campaign, patient)):
        worth = f" {tonight(medic)} {what}. Untended, {tonight(None)}."
        lines.append((Strong(f"Best tended by {medic.name}:"), worth))
    else:
        lines.append((Strong("A medic has nothing left to try:"), f" {tonight(None)} {what}."))
    if patient.sheet.unconscious:
        risk = percent(odds.death_before_waking(campaign, patient))
        lines.append(f"Never tended, {risk} to die before waking.")
    return lines


def _healers(campaign: XceptionalCampaign, patient: Character[Sheet]) -> list[Line]:
    sheet, left = patient.sheet, healing.attempts_left(patient.sheet)
    guided = night.can_be_guided(sheet, medics.progress_of(campaign, patient))
    lines: list[Line] = [f"{count(left, 'Healing attempt')} left today."]
    able = sorted(medics.able(campaign), key=lambda c: -medics.guided_target(campaign, c, sheet))
    for healer in able:
        parts = []
        if left:
            parts.append(f"Healing {percent(chance(healing.healing_target(healer.sheet, sheet)))}")
        if guided:
            parts.append(f"Guided {percent(chance(medics.guided_target(campaign, healer, sheet)))}")
        if parts:
            lines.append(f"{healer.name}: {' · '.join(parts)}")
    return lines


def _chart(
    campaign: XceptionalCampaign, patient: Character[Sheet], medic: Character[Sheet] | None
) -> NightsChart:
    runs = {"Untended": odds.forecast(campaign, patient, None)}
    if medic:
        runs["Tended"] = odds.forecast(campaign, patient, medic)
    alt = " ".join(
        f"{title}, after seven nights: {_shares(dawns[-1])}." for title, dawns in runs.items()
    )
    panels = {
        title: [[float(dawn.get(state, 0)) for state in _STATES] for dawn in dawns]
        for title, dawns in runs.items()
    }
    return NightsChart(alt, list(_STATES.values()), panels)


def show(turn: XceptionalTurn, action: Odds) -> Card:
    campaign, patient = turn.campaign, choose.anyone(turn, action.who, Odds)
    title = f"Odds for {patient.name}, {turn.condition(patient)}"
    if patient.sheet.dead or not patient.sheet.hits:
        hurt = [Button(c.name, Odds(c.id)) for c in campaign.living if c.sheet.hits]
        return Card(title, ["Nothing to roll for."], controls=[hurt], private=True)
    left_out = healers.is_elsewhere(campaign, patient) and patient.sheet.conscious
    if patient.away or left_out:
        why = "Away" if patient.away else "Left out of this night"
        return Card(title, [f"{why}, so they roll nothing until they are back."], private=True)
    medic = medics.best_medic(campaign, patient)
    lines = [*_answer(campaign, patient, medic), *_healers(campaign, patient)]
    assumes = (
        "Assumes no new Hits, Healing only on the unconscious, and a medic who stays as they are."
    )
    return Card(title, lines, footer=assumes, private=True, chart=_chart(campaign, patient, medic))
