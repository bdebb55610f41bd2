"""Fifth edition's part of the approved rest's card."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal, Suggest, TreatAll
from bot.engine.cards import Button
from bot.engine.rests import Controls, MedicsTurn
from bot.games.dnd5e.actions import Refill, Spend, Treat
from bot.games.dnd5e.rests import advice, fights, request, standing
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rules import limits, treatment
from bot.games.dnd5e.state import Campaign5e, Character5e
from bot.games.dnd5e.text.roll_text import roll_label
from bot.play.rests.rest_card import UPDATE_HP

_TREAT_ALL = Button("Treat everyone", TreatAll(), "primary", "a Medicine check on each patient")
_KITS = Button("Use kits…", Treat(method="kit"), "primary", "choose who gets a kit use")
_TREAT_ONE = Button("Treat one…", Treat(), about="a check, a kit or both, for one patient")
_SUGGEST = Button("Suggest", Suggest(), "primary", "the best plan, to accept in one press")
_HIT_DICE = Button("Hit Dice…", Spend(), about="choose how many dice to spend, and how")


def treat_injury(campaign: Campaign5e) -> list[Button]:
    """Return the button, if anyone in the rest has an injury that could be treated today."""
    resting = (c for c in campaign.living if c.id in campaign.resting)
    if not any(limits.treatable(c.sheet, campaign.clock) for c in resting):
        return []
    return [Button("Treat injury…", Heal(method="treat"), about="a Medicine check, once a day")]


def _turn_of(medic: Character5e, button: Button, patients: Sequence[Character5e]) -> MedicsTurn:
    return MedicsTurn([medic.id], button.label, [c.id for c in patients])


def _plan_first(rest: OpenRest) -> MedicsTurn | None:
    """Return the turn of the healers whom an accepted plan is waiting for, if there are any."""
    following = [c for c in rest.sleepers if rest.members[c.id].following]
    healers = sorted({id for c in following for id in standing.yet_to_accept(rest, c)})
    return MedicsTurn(healers, _SUGGEST.label, [c.id for c in rest.untreated]) if healers else None


def _checks_first(
    rest: OpenRest, waiting: Sequence[Character5e]
) -> tuple[MedicsTurn | None, list[str]]:
    """Return whose turn it is to check these patients, and any tip about that."""
    medic = advice.best_medic(rest, waiting)
    if medic is None:
        return None, []
    if medic in waiting and rest.patient(medic).progress.kit:
        waiting = [c for c in waiting if c is not medic]  # their own check could only do harm
    better = advice.better_than_own_check(rest, medic) if medic in waiting else None
    tips = [better[1]] if better else []
    if better and len(waiting) == 1:
        medic = better[0]
    if rest.is_done(medic) or medic in standing.checkers(rest, for_spender=False):
        # Their player is not to be disturbed, unless someone can do nothing without them.
        waiting = [c for c in waiting if not treatment.can_heal(rest.patient(c))]
    return _turn_of(medic, _TREAT_ALL, waiting) if waiting else None, tips


def _for_healers(rest: OpenRest) -> Controls:
    """Return only the buttons that would do something, and whose turn it is to press one."""
    needs_kit = [c for c in rest.untreated if treatment.needs_kit_first(rest.patient(c))]
    checks = [c for c in rest.untreated if c not in needs_kit]
    holders = rest.kit_holders if rest.untreated else []
    kits = bool(holders) and any(not rest.members[c.id].progress.kit for c in rest.untreated)
    buttons = [*([_TREAT_ALL] if checks else []), *([_KITS] if kits else [])]
    if rest.has_checks and (checks or any(treatment.can_heal(p) for _, p in rest.unfinished)):
        buttons.append(_SUGGEST)
    if rest.has_checks and (checks or kits):
        buttons.append(_TREAT_ONE)
    first, tips = _plan_first(rest), list[str]()
    if not first and (waiting := [c for c in checks if not standing.covers(rest, c)]):
        first, tips = _checks_first(rest, waiting)
    if not first and kits and (waiting := [c for c in needs_kit if not standing.covers(rest, c)]):
        holder = max(holders, key=lambda c: (not rest.is_done(c), c.sheet.kits))
        first = _turn_of(holder, _KITS, waiting)
    hint = "Kits first: no kit can follow a check." if checks and kits else ""
    return Controls(tips, buttons, hint=hint, first=first)


def controls(rest: OpenRest) -> Controls:
    own, buttons = _for_healers(rest), []
    if able := list(filter(treatment.can_heal, map(rest.patient, rest.sleepers))):
        roll = Button(roll_label(able), Refill(), "primary", "spend your Hit Dice")
        buttons = [roll, _HIT_DICE]
    in_time = [c for c in rest.sleepers if rest.members[c.id].progress.is_untouched]
    out_of_date = fights.out_of_date(rest.campaign, in_time)
    injuries = treat_injury(rest.campaign)
    return replace(
        own,
        lines=[*out_of_date, *request.extra_healing(rest), *own.lines],
        patient=buttons,
        gm=[request.EXTRA_HEALING],
        healer=[*own.healer, *injuries],
        urgent=[*([UPDATE_HP] if out_of_date else []), *injuries],
    )
