"""/odds: the best choice in a sentence, and a chart of them all."""

from collections.abc import Sequence
from fractions import Fraction

from msgspec.structs import replace

from bot.engine.actions import Odds
from bot.engine.state import AnyCampaign, Character, Member, Rest
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.charts import Spread, SpreadChart
from bot.engine.text.formatting import capitalised, percent
from bot.engine.turn import AnyTurn
from bot.games.dnd5e.advice import prospects, survival
from bot.games.dnd5e.advice.prospects import Treatment
from bot.games.dnd5e.commands.wounds import first_aid
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rules.patient import ALMOST_NOTHING, AnyPatient
from bot.games.dnd5e.rules.rest import Asked
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.text import rolls
from bot.games.dnd5e.text.methods import CARE
from bot.games.dnd5e.variant import Variant, is_resting
from bot.play.characters import choose


def _first_aid(variant: Variant, campaign: AnyCampaign, patient: Character[Sheet]) -> list[Line]:
    """Each method by its best healer, the best method first."""
    rules, sheet = variant.first_aid(campaign), patient.sheet

    def merit(option: tuple[str, Character[Sheet]]) -> tuple[Fraction, Fraction]:
        method, healer = option
        wakes, still_dying = first_aid.chances(rules, sheet, healer.sheet, method)
        return -still_dying, wakes

    awake = [c for c in campaign.present if c.sheet.conscious]
    options = [(m, c) for c in awake for m in first_aid.useful_methods(rules, sheet, c.sheet)]
    best: dict[str, Character[Sheet]] = {}
    for method, healer in sorted(options, key=merit, reverse=True):
        best.setdefault(method, healer)
    lines: list[Line] = []
    for method, healer in best.items():
        worth = first_aid.worth(rules, sheet, healer.sheet, method)
        text = f"{CARE[method].label} by {healer.name}: {worth}."
        lines.append(text if lines else (Strong("Best first aid."), f" {text}"))
    if sheet.dying:
        lines.append(f"Left alone, {percent(survival.death_alone(sheet, rules.edition))} to die.")
    return lines


def _after_sleeping(rests: Rests5e, campaign: AnyCampaign, kind: str) -> AnyCampaign:
    """The campaign if such a rest were approved now. Its hours wake the healers too."""
    variant, rest = rests.variant, campaign.rest
    if rest is None or rest.approved or rest.kind != kind:
        rest = Rest(0, kind, campaign.clock)
    campaign = replace(campaign, rest=rest)
    rules = variant.rest(campaign, kind)
    asked = Asked(campaign.clock, rest.hours, rest.interruptions)
    sleepers = [c for c in rests.sleepers(campaign, rest) if not c.sheet.dying]
    length = rules.length(asked, [c.sheet for c in sleepers])
    characters = dict(campaign.characters)
    members = {}
    for c in sleepers:
        restores = rules.barred(c.sheet, asked, length) is None
        characters[c.id] = replace(c, sheet=rules.sleep(c.sheet, asked.now, length, restores).sheet)
        members[c.id] = Member(c.sheet, variant.progress_type(restores=restores))
    return replace(
        campaign, characters=characters, rest=replace(rest, approved=True, members=members)
    )


def _best(treatments: Sequence[Treatment]) -> Treatment:
    """A kit has to earn its place."""
    best = treatments[0]
    for other in treatments[1:]:
        if other.uses_kit and not best.uses_kit:
            better = other.prospect.adds_to(best.prospect) > ALMOST_NOTHING
        else:
            better = other.prospect.beats(best.prospect)
        if better:
            best = other
    return best


def _sentence(title: str, patient: AnyPatient, best: Treatment, untreated: Treatment) -> Line:
    full, prospect = patient.sheet.full_hp(patient.rest.edition), best.prospect
    if not patient.progress.restores:
        return (Strong(f"{title}:"), " it would restore nothing.")
    text = f"{rolls.tenths(patient.sheet.hp + prospect.hp)}/{full} HP"
    if prospect.dice:
        left = rolls.tenths(prospects.dice_afterwards(patient, prospect))
        text += f" on average, spending {rolls.dice_used(prospect.dice)} and ending with {left}"
    if best is untreated:
        return (Strong(f"{title}:"), f" {text}.")
    without = rolls.tenths(patient.sheet.hp + untreated.prospect.hp) + " HP"
    if untreated.prospect.dice:
        without += f" for {rolls.dice_used(untreated.prospect.dice)}"
    return (
        Strong(f"{title}: best with {best.words}."),
        f" {capitalised(text)}. Without that, {without}.",
    )


def _rests(
    rests: Rests5e, campaign: AnyCampaign, character: Character[Sheet]
) -> tuple[list[Line], SpreadChart | None]:
    if is_resting(campaign, character):
        futures = {"This rest": campaign}
    else:
        futures = {
            title: _after_sleeping(rests, campaign, kind) for kind, title in rests.kinds.items()
        }
    lines: list[Line] = []
    panels, told, most = {}, [], character.sheet.hp
    for title, future in futures.items():
        if character.id not in future.resting:
            lines.append((Strong(f"{title}:"), " they would not be in it."))
            continue
        patient = rests.variant.patient(future, character)
        treatments = rests.treatments(future, character)
        best, full = _best(treatments), patient.sheet.full_hp(patient.rest.edition)
        lines.append(_sentence(title, patient, best, treatments[0]))
        panels[title] = [
            Spread(
                t.label,
                {full - short: chance for short, chance in t.prospect.short_by.items()},
                t is best,
            )
            for t in treatments
        ]
        averages = [
            f"{t.label} {rolls.tenths(patient.sheet.hp + t.prospect.hp)}" for t in treatments
        ]
        told.append(f"{title}: {', '.join(averages)}.")
        most = max(most, full)
    if not panels:
        return lines, None
    least = min(
        hp for rows in panels.values() for row in rows for hp in (*row.chances, character.sheet.hp)
    )
    alt = f"The spread of HP after each treatment. Averages. {' '.join(told)}"
    return lines, SpreadChart(alt, least, most, panels)


def _could_gain(sheet: Sheet) -> bool:
    """A long rest may give back a maximum that was drained or halved."""
    return not sheet.dead and sheet.hp < sheet.changed_max + sheet.drained


def show(rests: Rests5e, turn: AnyTurn, action: Odds) -> Card:
    campaign, character = turn.campaign, choose.anyone(turn, action.who, Odds)
    sheet, variant = character.sheet, rests.variant
    lines: list[Line] = []
    chart, controls = None, []
    if not (sheet.conscious or sheet.dead or is_resting(campaign, character)):
        lines += _first_aid(variant, campaign, character)
    if not _could_gain(sheet):
        lines.append("Nothing to roll for.")
        hurt = [c for c in campaign.living if _could_gain(c.sheet)]
        controls = [[Button(c.name, Odds(c.id)) for c in hurt]]
    elif not sheet.dying:
        sentences, chart = _rests(rests, campaign, character)
        lines += sentences
    lines += variant.outlook(campaign, sheet)
    footer = "Dice are spent largest first, until full or 1 HP short." if chart else ""
    title = f"Odds for {character.name}, on {turn.sheets.values(campaign, sheet)['HP']} HP"
    return Card(title, lines, controls=controls, footer=footer, private=True, chart=chart)
