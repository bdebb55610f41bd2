"""/odds: the chances in a sentence, and a chart of the nights ahead."""

from msgspec.structs import replace

from bot.engine.actions import Odds
from bot.engine.cards import Button, Card, Line, NightsChart, Strong
from bot.engine.formatting import count, join_and, percent
from bot.engine.state import Condition
from bot.games.xceptional import chances, medics, plans, rules
from bot.games.xceptional.chances import Spread
from bot.games.xceptional.rolling import TurnX
from bot.games.xceptional.rules import CampaignX, CharacterX, MedicTest
from bot.play.characters import choose

_STATES = {
    Condition.DEAD: "dead",
    Condition.UNCONSCIOUS: "unconscious",
    Condition.HURT: "hurt",
    Condition.HEALTHY: "healed",
}
_FOOTER = "Assumes no new Hits, Accept each night, and after tonight a medic who stays as they are."
_LABELS = {MedicTest.HEALING: "Healing", MedicTest.GUIDED: "Guided"}


def _dawn_chances_if_tended(campaign: CampaignX, patient: CharacterX) -> Spread:
    return chances.dawn_chances_by_id(campaign, [patient], plans.plan_rolls)[patient.id]


def _waking_medic_lines(campaign: CampaignX, patient: CharacterX, tended: Spread) -> list[str]:
    """Return a line if `tended`, the patient's chances, counts on first waking a medic."""
    roll = chances.waking_roll(campaign)
    if roll is None or roll.patient.id == patient.id:
        return []
    medic = roll.patient
    tried = replace(medic, sheet=replace(medic.sheet, tried_unconscious=True))
    still_asleep = replace(campaign, characters={**campaign.characters, medic.id: tried})
    without = _dawn_chances_if_tended(still_asleep, patient)
    if without == tended:
        return []
    wakes = percent(medics.pass_chance(campaign, roll.test, roll.medic, medic.sheet))
    otherwise = chances.format_key_chance(campaign, patient, without)
    return [
        f"That counts on {roll.medic.name} first trying to wake {medic.name}, the better medic: "
        f"{wakes} to pass. If that fails, it is {otherwise}."
    ]


def _summary_lines(campaign: CampaignX, patient: CharacterX, tended: Spread) -> list[Line]:
    """Return the lines that say how tonight may go, and who should tend the patient."""
    must_fight = patient in medics.due_to_fight(campaign)
    what = "to die tonight" if must_fight else "for a Hit back by dawn"
    answer = f"{chances.format_key_chance(campaign, patient, tended)} {what}"
    depends = _waking_medic_lines(campaign, patient, tended)
    if rolls := plans.open_rolls_for(campaign, [patient]):
        names = join_and(list(dict.fromkeys(roll.medic.name for roll in rolls)))
        heading = "Best tended" if depends else f"Best tended by {names}"
        untended = chances.dawn_chances(campaign, patient)
        answer += f". Untended, {chances.format_key_chance(campaign, patient, untended)}"
    elif not medics.able_medics(campaign):
        heading = "No medic can help"
    elif plans.tests_left(campaign, [patient]):
        heading = "Unless a medic steps in"
    else:
        heading = "A medic has nothing left to try"
    lines: list[Line] = [(Strong(f"{heading}:"), f" {answer}."), *depends]
    lines += medics.unused_medic_notes(campaign, [patient])
    if patient.sheet.unconscious:
        risk = percent(chances.death_before_waking(campaign, patient))
        lines.append(f"Never tended, {risk} to die before waking.")
    return lines


def _medic_lines(campaign: CampaignX, patient: CharacterX) -> list[Line]:
    """Return each medic's chances at the tests still open, the best at the next test first."""
    sheet = patient.sheet
    lines: list[Line] = [f"{count(rules.attempts_left(sheet), 'Healing attempt')} left today."]
    tests = rules.open_tests(sheet, medics.progress_of(campaign, patient))
    if not tests:
        return lines
    for medic in medics.rank_medics(campaign, tests[0], medics.able_medics(campaign), patient):
        passes = {test: medics.pass_chance(campaign, test, medic, sheet) for test in tests}
        odds = [f"{_LABELS[test]} {percent(chance)}" for test, chance in passes.items()]
        lines.append(f"{medic.name}: {' · '.join(odds)}")
    return lines


def _build_chart(campaign: CampaignX, patient: CharacterX, tended: Spread) -> NightsChart:
    untended = chances.dawn_chances(campaign, patient)
    runs = {"Untended": chances.forecast(campaign, patient, untended, None)}
    if medic := chances.later_medic(campaign, patient):
        runs["Tended"] = chances.forecast(campaign, patient, tended, medic)
    sentences, panels = [], {}
    for title, dawns in runs.items():
        end = dawns[-1]
        odds = [f"{percent(end[state])} {word}" for state, word in _STATES.items() if state in end]
        sentences.append(f"{title}, after seven nights: {', '.join(odds)}.")
        panels[title] = [[float(dawn.get(state, 0)) for state in _STATES] for dawn in dawns]
    return NightsChart(" ".join(sentences), list(_STATES.values()), panels)


def show_odds(turn: TurnX, action: Odds) -> Card:
    campaign, patient = turn.campaign, choose.any_character(turn, action.who, Odds)
    title = f"Odds for {patient.name}, {turn.condition(patient)}"
    if patient.sheet.dead or not patient.sheet.hits:
        hurt = [Button(c.name, Odds(c.id)) for c in campaign.living if c.sheet.hits]
        return Card(title, ["Nothing to roll for."], controls=[hurt], private=True)
    left_out = choose.is_outside_rest(campaign, patient) and patient.sheet.conscious
    if campaign.is_absent(patient) or left_out:
        why = "Away" if patient.away else "Left out of this night"
        return Card(title, [f"{why}, so they roll nothing until they are back."], private=True)
    campaign = chances.with_night_begun(campaign)
    tended = _dawn_chances_if_tended(campaign, patient)
    lines = [*_summary_lines(campaign, patient, tended), *_medic_lines(campaign, patient)]
    chart = _build_chart(campaign, patient, tended)
    return Card(title, lines, footer=_FOOTER, private=True, chart=chart)
