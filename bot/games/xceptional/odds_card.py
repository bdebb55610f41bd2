"""/odds: the chances in a sentence, and a chart of the nights ahead."""

from collections.abc import Callable, Mapping
from fractions import Fraction

from msgspec.structs import replace

from bot.engine.actions import Odds
from bot.engine.cards import Button, Card, Line, NightsChart, Strong
from bot.engine.formatting import count, every, percent
from bot.engine.state import Character, Condition
from bot.games.xceptional import medics
from bot.games.xceptional.chances import (
    Spread,
    after_finish,
    death,
    death_before_waking,
    forecast,
    hit_back,
    later_medic,
    tonight,
    waking_roll,
)
from bot.games.xceptional.medics import XceptionalCampaign
from bot.games.xceptional.rolling import XceptionalTurn
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.night import MedicTest
from bot.games.xceptional.rules.sheet import Sheet
from bot.play.characters import choose

_STATES = {
    Condition.DEAD: "dead",
    Condition.UNCONSCIOUS: "unconscious",
    Condition.HURT: "hurt",
    Condition.HEALTHY: "healed",
}
_LABELS = {MedicTest.HEALING: "Healing", MedicTest.GUIDED: "Guided"}


def _shares(states: Mapping[Condition, Fraction]) -> str:
    return ", ".join(
        f"{percent(states[state])} {word}" for state, word in _STATES.items() if state in states
    )


def _depends(
    campaign: XceptionalCampaign, patient: Character[Sheet], worth: Callable[[Spread], str]
) -> list[str]:
    """Return a line if the best figure counts on a medic who has to be woken first."""
    roll = waking_roll(campaign)
    if roll is None or roll.patient.id == patient.id:
        return []
    medic = roll.patient
    tried = replace(medic, sheet=replace(medic.sheet, tried_unconscious=True))
    failed = replace(campaign, characters={**campaign.characters, medic.id: tried})
    without, with_them = (after_finish(c, [patient])[patient.id] for c in (failed, campaign))
    if without == with_them:
        return []
    wakes = percent(chance(medics.target(campaign, roll.test, roll.medic, medic.sheet)))
    return [
        f"That counts on {roll.medic.name} first trying to wake {medic.name}, the better medic: "
        f"{wakes} to pass. If that fails, it is {worth(without)}."
    ]


def _answer(campaign: XceptionalCampaign, patient: Character[Sheet], tended: Spread) -> list[Line]:
    """Return the lines that say how tonight may go, and who should tend the patient."""
    sheet, progress = patient.sheet, medics.progress_of(campaign, patient)

    def worth(spread: Spread) -> str:
        return percent(death(spread) if sheet.unconscious else hit_back(spread, sheet))

    def best_at(tests: list[MedicTest]) -> str:
        best = [medics.best_medic(campaign, test, patient) for test in tests]
        return every(list(dict.fromkeys(medic.name for medic in best if medic)))

    what = "to die tonight" if sheet.unconscious else "for a Hit back tonight"
    untended = worth(tonight(campaign, patient))
    depends = _depends(campaign, patient, worth)
    if names := best_at(night.due_tests(sheet, progress)):
        heading, chances = (
            "Best tended" if depends else f"Best tended by {names}",
            f"{worth(tended)} {what}. Untended, {untended}",
        )
    elif names := best_at(night.open_tests(sheet, progress)):
        heading, chances = f"{names} can still try Healing", f"without it, {untended} {what}"
    elif medics.willing(campaign, patient):
        heading, chances = "A medic has nothing left to try", f"{untended} {what}"
    else:
        heading, chances = "No medic can help", f"{untended} {what}"
    lines: list[Line] = [(Strong(f"{heading}:"), f" {chances}."), *depends]
    if sheet.unconscious:
        risk = percent(death_before_waking(campaign, patient))
        lines.append(f"Never tended, {risk} to die before waking.")
    return lines


def _healers(campaign: XceptionalCampaign, patient: Character[Sheet]) -> list[Line]:
    """Return each medic's chances at the tests still open, the best at the next test first."""
    sheet = patient.sheet
    lines: list[Line] = [f"{count(healing.attempts_left(sheet), 'Healing attempt')} left today."]
    tests = night.open_tests(sheet, medics.progress_of(campaign, patient))
    if not tests:
        return lines
    for medic in medics.ranked(campaign, tests[0], medics.able(campaign), patient):
        chances = [
            f"{label} {percent(chance(medics.target(campaign, test, medic, sheet)))}"
            for test, label in _LABELS.items()
            if test in tests
        ]
        lines.append(f"{medic.name}: {' · '.join(chances)}")
    return lines


def _chart(campaign: XceptionalCampaign, patient: Character[Sheet], tended: Spread) -> NightsChart:
    runs = {"Untended": forecast(campaign, patient, tonight(campaign, patient), None)}
    if medic := later_medic(campaign, patient):
        runs["Tended"] = forecast(campaign, patient, tended, medic)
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
    left_out = choose.is_elsewhere(campaign, patient) and patient.sheet.conscious
    if campaign.is_passed_by(patient) or left_out:
        why = "Away" if patient.away else "Left out of this night"
        return Card(title, [f"{why}, so they roll nothing until they are back."], private=True)
    tended = after_finish(campaign, [patient])[patient.id]
    lines = [*_answer(campaign, patient, tended), *_healers(campaign, patient)]
    assumes = (
        "Assumes no new Hits, Healing only on the unconscious, and on later nights a medic "
        "who stays as they are."
    )
    return Card(title, lines, footer=assumes, private=True, chart=_chart(campaign, patient, tended))
