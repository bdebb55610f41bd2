"""Tending the whole party: Treat everyone, Suggest and Accept."""

from collections.abc import Sequence
from functools import partial

from bot.engine.actions import Accept, Suggest, TreatAll
from bot.engine.outcome import Shown, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.formatting import every, percent
from bot.games.xceptional.advice import medics, odds
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.commands import guards, rolling
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import next_steps, rolls
from bot.play.characters import healers

Pairs = Sequence[tuple[Character[Sheet], Character[Sheet]]]


def _tend_all(turn: XceptionalTurn, pairs: Pairs, title: str) -> Shown:
    lines: list[Line] = []
    for medic, patient in pairs:
        rolling.tend(turn, medic, patient)
        lines += turn.story(patient)
    return on_rest_card(Card(title, lines, footer=rolls.LOWER_IS_BETTER))


def _warn_of_poor_medic(
    turn: XceptionalTurn, medic: Character[Sheet], patients: Sequence[Character[Sheet]]
) -> None:
    for patient in patients:
        target = partial(medics.guided_target, turn.campaign, patient=patient.sheet)
        if best := medics.better_healer(turn.campaign, medic, patient, target):
            names = every([c.name for c in patients])
            lines = [f"This uses up all that a medic can try tonight for {names}."]
            lines += [rolls.chance_of(c.name, target(c)) for c in (medic, best)]
            healers.confirm_worse_of_all(turn, medic, best, "There is a better medic", lines)
            return


def treat_all(turn: XceptionalTurn, action: TreatAll) -> Shown:
    guards.require_night(turn, "Guided Recovery")
    patients = medics.untreated(turn.campaign)
    if not patients:
        raise Refusal(next_steps.NOBODY_WAITS)
    medic = guards.medic_on_card(turn, action.healer, TreatAll, patients[0])
    _warn_of_poor_medic(turn, medic, patients)
    pairs = [(medic, patient) for patient in patients]
    return _tend_all(turn, pairs, f"{medic.name} tends everyone")


def _describe(
    campaign: XceptionalCampaign, medic: Character[Sheet], patient: Character[Sheet]
) -> Line:
    nights = odds.tonight(campaign, patient, None), odds.tonight(campaign, patient, medic)
    if patient.sheet.unconscious:
        what, chances = "Death tonight", [odds.death(night) for night in nights]
    else:
        what, chances = "A Hit back", [odds.hit_back(night, patient.sheet) for night in nights]
    tests = next_steps.medics_tests(patient.sheet, campaign.resting[patient.id].progress)
    worth = " → ".join(map(percent, chances))
    return Strong(patient.name), f": {tests} by {medic.name}. {what} {worth}"


def _plan_card(turn: XceptionalTurn, title: str) -> Card:
    pairs = medics.plan(turn.campaign)
    if not pairs:
        raise Refusal("No medic has anything left to try. The card shows what is still owed.")
    lines = [_describe(turn.campaign, medic, patient) for medic, patient in pairs]
    if not any(turn.may_act_for(medic) for medic, _ in pairs):
        return Card(title, lines, footer="The medic or a GM can accept it.", private=True)
    plan = tuple((patient.id, 0, medic.id) for medic, patient in pairs)
    controls = [[Button("Accept", Accept(plan), "good")]]
    footer = "Each patient gets their best medic. Accept makes your medics' attempts."
    return Card(title, lines, controls=controls, footer=footer, private=True)


def suggest(turn: XceptionalTurn, action: Suggest) -> Card:
    turn.require_approved()
    return _plan_card(turn, "Suggested plan")


def accept(turn: XceptionalTurn, action: Accept) -> Card | Shown:
    turn.require_approved()
    campaign = turn.campaign
    theirs = {c.id for c in campaign.characters.values() if turn.may_act_for(c)}
    waiting = {c.id for c in medics.untreated(campaign)}
    shown = {
        (medic, patient)
        for patient, _, medic in action.plan
        if medic in theirs and patient in waiting
    }
    pairs = [(medic, patient) for medic, patient in medics.plan(campaign) if medic.id in theirs]
    if shown != {(medic.id, patient.id) for medic, patient in pairs}:
        return _plan_card(turn, "The plan has changed, and nothing is rolled")
    if not pairs:
        raise Refusal("The plan has no step left for your characters. The card shows what is left.")
    return _tend_all(turn, pairs, "Plan accepted")
