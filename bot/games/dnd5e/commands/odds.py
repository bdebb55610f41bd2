"""/odds: a character's chances with first aid and in each kind of rest, with a chart."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.engine.actions import Odds
from bot.engine.cards import Button, Card, Line, Spread, SpreadChart, Strong
from bot.engine.formatting import capitalised, percent
from bot.engine.state import Member, Rest
from bot.games.dnd5e.commands import first_aid
from bot.games.dnd5e.house_rules.kinds import format_duration
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import advice, prospects
from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rests.prospects import Treatment
from bot.games.dnd5e.rules import recovery, sleeplessness
from bot.games.dnd5e.rules.d20 import NO_SITUATION
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.patient import NEGLIGIBLE_HP, Patient
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.games.dnd5e.text import roll_text
from bot.games.dnd5e.text.methods import CARE
from bot.play.characters import choose

_MOST_CHARTED = 3  # kinds of rest


def _first_aid_lines(
    house: HouseRules, campaign: Campaign5e, patient: Character5e, may_see_saves: bool
) -> list[Line]:
    """Return a line for each method of first aid by its best healer, then the odds with no help."""
    sheet = patient.sheet

    def chances(method: str, healer: Character5e) -> tuple[Fraction, Fraction]:
        return first_aid.chances(house, sheet, healer.sheet, method, NO_SITUATION)

    def rank(option: tuple[str, Character5e]) -> tuple[Fraction, Fraction]:
        wakes, still_dying = chances(*option)
        return -still_dying, wakes

    healers = (c for c in campaign.present if not c.is_companion)
    able = [c for c in healers if c.sheet.status(house).can_give_aid]
    options = [(m, c) for c in able for m in first_aid.useful_methods(house, sheet, c.sheet)]
    best: dict[str, Character5e] = {}
    for method, healer in sorted(options, key=rank, reverse=True):
        best.setdefault(method, healer)
    lines: list[Line] = []
    for method, healer in best.items():
        odds = first_aid.describe_chances(sheet, method, *chances(method, healer))
        text = f"{CARE[method].label} by {healer.name}: {odds}."
        lines.append(text if lines else (Strong("Best first aid."), f" {text}"))
    if sheet.dying and may_see_saves:
        risk = first_aid.death_chance_unaided(sheet, Scene(house, MIDDLING_DICE, campaign.clock))
        lines.append(f"Left alone, {percent(risk)} to die.")
    elif sheet.dying:
        lines.append("Their death saves are hidden, and so are their chances if left alone.")
    events = ("death-save", "fails-save", "would-die", "stabilised", "healed", "wakes")
    return [*lines, *advice.uncounted_rules_note(house, events, [house.death_save_dc], down=True)]


def _simulate_approval(house: HouseRules, campaign: Campaign5e, kind: str) -> OpenRest:
    """Return a rest of this kind as if approved now, with its hours passed, so healers may wake."""
    asked = campaign.rest
    if asked is None or asked.approved or asked.kind != kind:
        asked = Rest(0, kind, campaign.clock)
    left_out = (*asked.left_out, *(c.id for c in campaign.living if c.sheet.dying))
    rest = OpenRest(house, replace(campaign, rest=replace(asked, left_out=left_out)))
    characters, members = dict(campaign.characters), {}
    scene = Scene(house, MIDDLING_DICE, campaign.clock, runs_rules=False)
    for c in rest.sleepers:
        restores = rest.why_no_benefit(c) is None
        requested = rest.asked_for(c)
        lived = recovery.pass_rest_hours_alone(c.sheet, requested, rest.length, restores, scene)
        rested = recovery.wake_from_rest(lived, c.sheet, rest.kind_of(c), restores, scene)
        characters[c.id] = replace(c, sheet=rested.sheet)
        members[c.id] = Member(c.sheet, Progress(restores, most_dice=rested.most_dice))
    approved = replace(asked, approved=True, members=members)
    return OpenRest(house, replace(campaign, characters=characters, rest=approved))


def _best_treatment(treatments: Sequence[Treatment]) -> Treatment:
    """Return the best treatment. One that uses a kit must add more than 1 HP to be preferred."""
    best = treatments[0]
    for other in treatments[1:]:
        if other.uses_kit and not best.uses_kit:
            better = other.prospect.adds_to(best.prospect) > NEGLIGIBLE_HP
        else:
            better = other.prospect.beats(best.prospect)
        if better:
            best = other
    return best


def _describe_rest(
    title: str, patient: Patient, best: Treatment, untreated: Treatment, before_rest: Sheet
) -> Line:
    """Return a line with the patient's average HP after the best treatment, and without it."""
    full, prospect = patient.status.max_hp, best.prospect
    if not patient.progress.restores:
        return (Strong(f"{title}:"), " it would restore nothing.")
    text = f"{roll_text.one_decimal(patient.sheet.hp + prospect.hp)}/{full} HP"
    if prospect.dice:
        left = roll_text.one_decimal(prospects.dice_afterwards(patient, prospect, before_rest))
        spent = roll_text.format_average_dice(prospect.dice)
        text += f" on average, spending {spent} and ending with {left}"
    if best is untreated:
        return (Strong(f"{title}:"), f" {text}.")
    without = roll_text.one_decimal(patient.sheet.hp + untreated.prospect.hp) + " HP"
    if untreated.prospect.dice:
        without += f" for {roll_text.format_average_dice(untreated.prospect.dice)}"
    heading = Strong(f"{title}: best with {best.words}.")
    return (heading, f" {capitalised(text)}. Without that, {without}.")


def _rest_odds(
    house: HouseRules, campaign: Campaign5e, character: Character5e
) -> tuple[list[Line], SpreadChart | None]:
    """Return lines and any chart for the character's open rest, or else for each kind of rest."""
    if is_resting(campaign, character):
        rests = {"This rest": OpenRest(house, campaign)}
    else:
        kinds = house.rests.values()
        rests = {kind.name: _simulate_approval(house, campaign, kind.key) for kind in kinds}
    lines: list[Line] = []
    panels: dict[str, list[Spread]] = {}
    alt_texts, passed_over, charted_hp = [], list[str](), {character.sheet.hp}
    for title, rest in rests.items():
        if character.id not in rest.members:
            lines.append((Strong(f"{title}:"), " they would not be in it."))
            continue
        patient = rest.patient(character)
        treatments = PatientCase(rest, character).treatments()
        best, full = _best_treatment(treatments), patient.status.max_hp
        before_rest = rest.members[character.id].before
        lines.append(_describe_rest(title, patient, best, treatments[0], before_rest))
        passed_over = passed_over or advice.unwilling_healers_note(rest, [character])
        if len(panels) == _MOST_CHARTED:
            continue
        panels[title], averages = [], []
        for each in treatments:
            chances = {full - short: chance for short, chance in each.prospect.short_by.items()}
            panels[title].append(Spread(each.label, chances, each is best))
            charted_hp.update([full, *chances])
            average = roll_text.one_decimal(patient.sheet.hp + each.prospect.hp)
            averages.append(f"{each.label} {average}")
        alt_texts.append(f"{title}: {', '.join(averages)}.")
    lines += passed_over
    if not panels:
        return lines, None
    alt = f"The spread of HP after each treatment. Averages. {' '.join(alt_texts)}"
    return lines, SpreadChart(alt, min(charted_hp), max(charted_hp), panels)


def _rest_could_heal(sheet: Sheet) -> bool:
    """Return whether a rest could add HP, counting any max HP that it would restore first."""
    lasting = sum(i.max_hp for i in sheet.injuries if i.max_hp > 0 or not (i.ends_in or i.until))
    return not sheet.dead and sheet.hp < sheet.adjusted_max_hp + sheet.drained + lasting


def show(turn: Turn5e, action: Odds) -> Card:
    """Handle /odds. For anyone who may not see hidden death saves, the odds assume none so far."""
    house = turn.house
    campaign, character = turn.campaign, choose.any_character(turn, action.who, Odds)
    audience = turn.sheets.secret_audience()
    if not (may_see_saves := audience is None or turn.actor.may_know(character, audience)):
        character = replace(character, sheet=replace(character.sheet, successes=0, failures=0))
        campaign = replace(campaign, characters={**campaign.characters, character.id: character})
    sheet = character.sheet
    lines: list[Line] = []
    chart, controls = None, []
    if sheet.down and not (sheet.dead or is_resting(campaign, character)):
        lines += _first_aid_lines(house, campaign, character, may_see_saves)
    if not _rest_could_heal(sheet):
        lines.append("Nothing to roll for.")
        hurt = [c for c in campaign.living if _rest_could_heal(c.sheet)]
        controls = [[Button(c.name, Odds(c.id)) for c in hurt]]
    elif not sheet.dying:
        sentences, chart = _rest_odds(house, campaign, character)
        kinds = house.rests.values()
        formulas = [f for k in kinds for f in (k.hp, k.dice, k.dice_back, k.exhaustion_lifted)]
        lines += sentences
        lines += advice.uncounted_rules_note(house, ("rest", "dawn", "wakes"), formulas)
    if house.exhaustion_clock and not (sheet.dead or sheet.dying):
        wait = format_duration(sleeplessness.until_next_level(sheet))
        lines.append(f"With no rest, Exhaustion {sheet.exhaustion + 1} strikes in {wait}.")
    footer = "Dice are spent largest first, until full or 1 HP short." if chart else ""
    title = f"Odds for {character.name}, on {turn.sheets.values(sheet)['HP']} HP"
    return Card(title, lines, controls=controls, footer=footer, private=True, chart=chart)
