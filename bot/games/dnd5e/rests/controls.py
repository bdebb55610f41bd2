"""Fifth edition's part of the approved rest's card."""

from collections.abc import Collection

from bot.engine.actions import Heal, Suggest, TreatAll
from bot.engine.cards import Button
from bot.engine.rests import Controls
from bot.games.dnd5e.actions import Refill, Spend, Treat
from bot.games.dnd5e.rests import fights, hours, parts, request
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rules import limits, treatment
from bot.games.dnd5e.state import Campaign5e
from bot.games.dnd5e.text.roll_text import roll_label
from bot.play.rests.rest_card import UPDATE_HP

_TREAT_ALL = Button(
    "Treat everyone", TreatAll(), about="a Medicine check on each patient. No kit can follow it"
)
_KITS = Button("Use kits…", Treat(method="kit"), about="choose who gets a kit use")
_TREAT_ONE = Button("Treat one…", Treat(), about="a check, a kit or both, for one patient")
_SUGGEST = Button("Suggest", Suggest(), about="the working of the plan, with what each kit adds")
_HIT_DICE = Button("Hit Dice…", Spend(), about="choose how many dice to spend, and how")


def _injured(rest: OpenRest, in_plan: Collection[int]) -> list[str]:
    """Return the injuries of those whose own line gives their part in the plan instead."""
    lines = []
    for character in rest.sleepers:
        if character.id in in_plan and (injuries := character.sheet.injuries):
            named = [f"{each.name} ({each.ends(rest.house, how='')})" for each in injuries[:2]]
            more = [f"{len(injuries) - 2} more: see /heal"] if injuries[2:] else []
            lines.append(f"{character.name}: {' · '.join([*named, *more])}")
    return lines


def treat_injury(campaign: Campaign5e) -> list[Button]:
    """Return the button, if anyone in the rest has an injury that could be treated today."""
    resting = (c for c in campaign.living if c.id in campaign.resting)
    if not any(limits.treatable(c.sheet, campaign.clock) for c in resting):
        return []
    return [Button("Treat injury…", Heal(method="treat"), about="a Medicine check, once a day")]


def _for_healers(rest: OpenRest) -> list[Button]:
    """Return only the buttons that would do something."""
    checks = not all(treatment.needs_kit_first(rest.patient(c)) for c in rest.untreated)
    kits = rest.kit_holders and any(not rest.members[c.id].progress.kit for c in rest.untreated)
    buttons = [*([_TREAT_ALL] if checks else []), *([_KITS] if kits else [])]
    if rest.has_checks and (checks or any(treatment.can_heal(p) for _, p in rest.unfinished)):
        buttons.append(_SUGGEST)
    if rest.has_checks and (checks or kits):
        buttons.append(_TREAT_ONE)
    return buttons


def controls(rest: PlannedRest) -> Controls:
    first, lead, by_hand = parts.whose_turn(rest), parts.buttons(rest), []
    if able := list(filter(treatment.can_heal, map(rest.patient, rest.sleepers))):
        by_hand = [_HIT_DICE]
        # Without treatment, the plan's own button rolls until full.
        if rest.has_treatment or not lead or all(patient.needs_maximum for patient in able):
            by_hand.insert(0, Button(roll_label(able), Refill(), about="spend your Hit Dice"))
    in_time = [c for c in rest.sleepers if rest.members[c.id].progress.is_untouched(c.sheet)]
    out_of_date = fights.out_of_date(rest, in_time)
    injuries, in_words = treat_injury(rest.campaign), parts.in_words(rest, first)
    return Controls(
        lines=[
            *_injured(rest, in_words),
            *out_of_date,
            *hours.provisions_in(rest),
            *request.extra_healing(rest),
        ],
        healer=[*_for_healers(rest), *injuries],
        patient=by_hand,
        gm=[request.EXTRA_HEALING],
        first=first,
        urgent=[*([UPDATE_HP] if out_of_date else []), *injuries],
        lead=[*lead, *by_hand[-1:]] if len(lead) == 1 else lead,
        parts=in_words,
    )
