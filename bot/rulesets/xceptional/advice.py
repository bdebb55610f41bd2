"""/odds, and the suggested plan for a night."""

from collections.abc import Mapping
from fractions import Fraction

from bot.engine.actions import Accept, Odds, Suggest
from bot.engine.refusal import Refusal
from bot.engine.state import Condition
from bot.engine.text.cards import Button, Card, Grid, Line, Section
from bot.engine.text.formatting import count, percent
from bot.rulesets.xceptional import by_night, healing, medics, odds, wording
from bot.rulesets.xceptional.ladder import chance
from bot.rulesets.xceptional.sheet import Hero, Party, Play

_BAR = 12
_SHADES = {
    Condition.DEAD: ("█", "dead"),
    Condition.UNCONSCIOUS: ("▒", "unconscious"),
    Condition.HURT: ("░", "hurt"),
    Condition.HEALTHY: ("·", "healed"),
}


def _stacked(states: Mapping[Condition, Fraction]) -> str:
    """Each boundary goes to the nearest cell, but a chance of death of 1% or more always shows."""
    bar, so_far = "█" * (states.get(Condition.DEAD, 0) * 100 >= 1), Fraction(0)
    for state, (shade, _) in _SHADES.items():
        so_far += states.get(state, 0)
        bar = bar.ljust(round(so_far * _BAR), shade)
    return bar


def _shares(states: Mapping[Condition, Fraction]) -> str:
    return ", ".join(
        f"{percent(states[s])} {word}" for s, (_, word) in _SHADES.items() if s in states
    )


def _forecast(party: Party, patient: Hero) -> Section:
    medic = medics.best_medic(party, patient)
    runs = {"Untended": odds.forecast(party, patient, None)}
    if medic:
        runs["Tended"] = odds.forecast(party, patient, medic)
    rows = ["  " + " ".join(title.ljust(_BAR) for title in runs).rstrip()]
    for number, dawns in enumerate(zip(*runs.values(), strict=True), 1):
        rows.append(f"{number} " + " ".join(map(_stacked, dawns)))
    key = [f"{shade} {word}".ljust(_BAR + 2) for shade, word in _SHADES.values()]
    lines: list[Line] = [Grid([*rows, "", key[0] + key[1].rstrip(), key[2] + key[3].rstrip()])]
    lines.append(f"After 7, untended: {_shares(runs['Untended'][-1])}")
    if medic:
        lines.append(f"Tended by {medic.name}: {_shares(runs['Tended'][-1])}")
    return Section("The next seven nights", lines)


def show_odds(turn: Play, action: Odds) -> Card:
    party, patient = turn.campaign, turn.anyone(action.who, Odds)
    sheet, top = patient.sheet, turn.section(patient)
    if sheet.dead or not sheet.hits:
        hurt = [
            Button(c.name, Odds(c.id)) for c in party.present if c.sheet.hits and not c.sheet.dead
        ]
        return Card(
            top.heading, [*top.lines, "Nothing to roll for."], controls=[hurt], private=True
        )
    lines = list(top.lines)
    if sheet.unconscious:
        death = percent(odds.death_before_waking(party, patient))
        lines.append(f"Untended, {death} to die before waking.")
    left = healing.attempts_left(sheet)
    guided = not party.in_rest or patient in by_night.untreated(party)
    healers = []
    for healer in sorted(medics.awake(party), key=lambda c: -medics.target_for(party, c, patient)):
        day = healing.healing_target(healer.sheet, sheet)
        parts = [f"Healing {percent(chance(day))}"] if left else []
        if guided:
            parts.append(f"Guided {percent(chance(medics.target_for(party, healer, patient)))}")
        healers += [f"{healer.name}: {' · '.join(parts)}"] if parts else []
    sections = [
        Section(
            f"Healers · {count(left, 'attempt')} left today", healers or ["Nobody can try now."]
        ),
        _forecast(party, patient),
    ]
    assumes = "Assumes no new Hits, no Healing by day, and a medic whose scores stay as they are."
    return Card(f"Odds: {top.heading}", lines, sections, footer=assumes, private=True)


def plan(party: Party) -> list[tuple[Hero, Hero]]:
    """(medic, patient). A medic can tend any number, so each patient simply gets their best."""
    pairs = [(medics.best_medic(party, patient), patient) for patient in by_night.untreated(party)]
    return [(medic, patient) for medic, patient in pairs if medic]


def _require_plan(turn: Play) -> list[tuple[Hero, Hero]]:
    turn.require_approved()
    if not (pairs := plan(turn.campaign)):
        raise Refusal("No Guided Recovery is left to plan. The card shows what is still owed.")
    return pairs


def suggest(turn: Play, action: Suggest) -> Card:
    party, pairs, sections = turn.campaign, _require_plan(turn), []
    for medic, patient in pairs:
        alone, tended = odds.tonight(party, patient, None), odds.tonight(party, patient, medic)
        back = [percent(odds.hit_back(s, patient.sheet)) for s in (alone, tended)]
        lines = [
            f"{medic.name} tends them: {wording.odds(medics.target_for(party, medic, patient))}"
        ]
        if patient.sheet.unconscious:
            deaths = [percent(odds.death(s)) for s in (alone, tended)]
            lines.append(f"Death tonight {deaths[0]} → {deaths[1]}")
        lines.append(f"A Hit back {back[0]} → {back[1]}")
        sections.append(Section(patient.name, lines))
    reason = ["Each patient gets their best medic: the fewest deaths, then the most Hits back."]
    mine = any(turn.may_act_for(medic) for medic, _ in pairs)
    controls = [[Button("Accept", Accept(), "good")]] if mine else []
    footer = "Accept makes your medics' attempts." if mine else "The medic or a GM can accept it."
    return Card("Suggested plan", reason, sections, controls, footer, private=True)


def accept(turn: Play, action: Accept) -> Card:
    mine = [(medic, patient) for medic, patient in _require_plan(turn) if turn.may_act_for(medic)]
    if not mine:
        raise Refusal("The plan has no step for your characters. The medic or a GM can accept it.")
    for medic, patient in mine:
        by_night.tend(turn, medic, patient)
    return turn.report()
