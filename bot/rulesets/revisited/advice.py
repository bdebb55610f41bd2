"""/odds."""

from msgspec.structs import replace

from bot.engine.actions import Odds
from bot.engine.text.cards import Card, Grid, Line, Section
from bot.engine.text.formatting import percent
from bot.rulesets.revisited import (
    care,
    checks,
    clock,
    d20,
    hit_dice,
    in_the_field,
    odds,
    spending,
    treating,
    wording,
)
from bot.rulesets.revisited.care import CARE, CARE_LABELS
from bot.rulesets.revisited.hit_dice import Bedside, Extra
from bot.rulesets.revisited.house import House, house_rules
from bot.rulesets.revisited.sheet import Hero, Party, Play, Sheet, Stay

_ROWS = {"check": "Check", "kit": "Kit", "both": "Both"}


def _first_aid(party: Party, patient: Hero, house: House) -> Section:
    sheet, lines = patient.sheet, []
    for method in in_the_field.first_aid_methods(sheet, house):
        kit, checked = CARE[method]
        able = [c for c in care.awake(party) if c.sheet.kits or not kit]
        rolls = {c.id: d20.medicine_check(c.sheet, house, house.dc) for c in able}
        if not able:
            lines.append(f"{CARE_LABELS[method]}: nobody {'has a kit' if kit else 'is conscious'}")
            continue
        healer = max(able, key=lambda c: d20.chance(rolls[c.id]))
        worth = in_the_field.first_aid_worth(sheet, healer.sheet, 0, house, method)
        _, dies = odds.after_first_aid(sheet, kit, rolls[healer.id] if checked else None, house)
        risk = f", {percent(dies)} to die if that is all" if dies else ""
        lines.append(f"{CARE_LABELS[method]} by {healer.name}: {worth}{risk}")
    return Section("First aid", lines or ["None can do more."])


def _row(label: str, at: Bedside, kit: bool, check: d20.D20 | None, own: bool) -> str:
    prospect = odds.from_treatment(at, kit, check, own)
    hp, dice = float(at.sheet.hp + prospect.hp), float(odds.dice_afterwards(at, prospect))
    return f"{label:<9}{hp:>6.1f}{percent(prospect.full):>7}{kit:>4}{dice:>5.1f}"


def _treatments(healers: list[Hero], patient: Hero, at: Bedside, title: str) -> Section:
    if not at.stay.restores:
        return Section(title, ["It would restore nothing."])
    rows = [
        f"{'':<9}{'HP':>6}{'Full':>7}{'Kit':>4}{'Dice':>5}",
        _row("As is" if at.stay != Stay() else "None", at, False, None, False),
    ]
    lines: list[Line] = []
    if hit_dice.treatable(at):
        others = [c for c in healers if c.id != patient.id]
        best = checks.best_checker(at, others, patient, False)
        theirs = checks.check_by(at, best, patient, False) if best else None
        options = {m: CARE[m] for m in _ROWS if not (CARE[m][0] and at.stay.kit)}
        for method, (kit, checked) in options.items():
            if theirs or not checked:
                rows.append(_row(_ROWS[method], at, kit, theirs if checked else None, False))
        for method, (kit, checked) in options.items():
            if checked and at.sheet.conscious:
                check = hit_dice.treatment_check(at, at.sheet, True, kit)
                rows.append(_row(f"Own {method}", at, kit, check, True))
        if best and theirs:
            lines.append(f"Checks by {best.name}: {percent(d20.chance(theirs))} to pass")
    return Section(title, [Grid(rows), *lines])


def _rests(party: Party, patient: Hero, house: House) -> list[Section]:
    if treating.is_resting(party, patient) and not party.resting[patient.id].done:
        at = spending.bedside(party, patient)
        return [_treatments(care.awake(party), patient, at, "In this rest")]
    sections = []
    for kind in ("short", "long"):
        sheet, restores = _slept(party, patient.sheet, kind, house)
        asked = party.rest if party.rest and party.rest.kind == kind and not party.in_rest else None
        at = Bedside(sheet, Stay(restores), kind, house, Extra.of(asked.terms if asked else {}))
        # The rest's hours also wake the healers, and ease their exhaustion.
        healers = [
            replace(c, sheet=_slept(party, c.sheet, kind, house)[0])
            for c in party.present
            if not (c.sheet.dead or c.sheet.dying)
        ]
        awake = [c for c in healers if c.sheet.conscious]
        sections.append(_treatments(awake, patient, at, f"After a {kind} rest"))
    return sections


def _slept(party: Party, sheet: Sheet, kind: str, house: House) -> tuple[Sheet, bool]:
    """The sheet after a rest that starts now, and whether that rest restores anything."""
    restores = clock.restores(sheet, kind, party.clock, house)
    length = clock.rest_length(party.clock, kind, None)
    return clock.sleep(sheet, kind, party.clock, length, restores, house), restores


def show_odds(turn: Play, action: Odds) -> Card:
    party, patient = turn.campaign, turn.anyone(action.who, Odds)
    sheet, house, top = patient.sheet, house_rules(party.settings), turn.section(patient)
    lines, sections, footer = list(top.lines), [], ""
    if sheet.dying:
        lines.append(f"Left alone, {percent(odds.death_alone(sheet, house))} to die.")
    if (sheet.dying or sheet.stable) and not treating.is_resting(party, patient):
        sections.append(_first_aid(party, patient, house))
    if not (sheet.dead or sheet.dying) and sheet.hp < sheet.max_hp:
        sections += _rests(party, patient, house)
        footer = (
            "Averages, spending dice until full, largest first. HP: after the cap. "
            "Full: the chance of full HP. Kit: uses spent. Dice: in hand after the rest."
        )
    if house.exhaustion_clock and not sheet.dead:
        wait = wording.span(odds.next_exhaustion(sheet))
        lines.append(f"With no rest, Exhaustion {sheet.exhaustion + 1} strikes in {wait}.")
    return Card(f"Odds: {top.heading}", lines, sections, footer=footer, private=True)
