"""Approve and Finish with no GM there: whether they may be pressed, and what comes of it."""

from msgspec.structs import replace

from bot.engine.actions import Action, Approve, Finish, Move
from bot.engine.dice.rolls import Dice, extremes
from bot.engine.formatting import every
from bot.engine.outcome import Outcome
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.settings import APPROVAL
from bot.engine.state import Actor, AnyCampaign, Condition
from bot.play import moves

# The last line of the first event of such a press.
BY_ITSELF = "The bot did this, as the table's settings say."

# It has a GM's authority and confirms nothing, so whatever a GM would be asked stops it.
_STAND_IN = Actor(0, gm=True)


class NeedsGM(Exception):
    """The press is left to a GM. The message says why."""


def _press(
    ruleset: Ruleset, campaign: AnyCampaign, action: Action, dice: Dice, serial: int
) -> Outcome:
    try:
        return moves.apply(ruleset, campaign, _STAND_IN, Move(action), dice, serial)
    except Ask:
        raise NeedsGM("It could kill.") from None
    except Refusal as refused:
        raise NeedsGM(str(refused)) from None


def _require_safe(ruleset: Ruleset, campaign: AnyCampaign, action: Action, serial: int) -> None:
    """Leave the press to a GM if the rest could kill between here and its end.

    That is judged before any real roll. Throwing away only the rolls that kill would be cheating.
    """
    for luck in extremes():
        after = _press(ruleset, campaign, action, luck, serial).campaign
        if after.rest:
            _press(ruleset, after, Finish(), luck, serial)


def _signed_press(
    ruleset: Ruleset, campaign: AnyCampaign, action: Action, dice: Dice, serial: int
) -> Outcome:
    outcome = _press(ruleset, campaign, action, dice, serial)
    first, *others = outcome.events
    signed = replace(first, lines=(*first.lines, BY_ITSELF))
    return replace(outcome, events=(signed, *others))


def waives_approval(ruleset: Ruleset, campaign: AnyCampaign) -> bool:
    """Return whether the settings let a request of the open rest's kind begin by itself."""
    approval = APPROVAL.value_in(campaign.settings)
    return approval == "none" or (approval == "long" and ruleset.rests.is_short(campaign))


def _left_in_danger(ruleset: Ruleset, campaign: AnyCampaign) -> list[str]:
    """Return the names of those whom the rest would pass by while their lives are at stake."""
    return [
        c.name
        for c in filter(campaign.is_passed_by, campaign.living)
        if ruleset.rests.must_rest(c.sheet)
        or ruleset.sheets.condition(campaign, c.sheet) is Condition.DYING
    ]


def require_can_begin(ruleset: Ruleset, campaign: AnyCampaign, serial: int) -> None:
    """Raise `NeedsGM` if anything holds up the rest that has been asked for."""
    assert campaign.rest
    if ruleset.rests.request(campaign, campaign.rest).warnings:
        raise NeedsGM("Its card has a warning.")
    if names := _left_in_danger(ruleset, campaign):
        raise NeedsGM(f"It would leave {every(names)} in danger of death.")
    _require_safe(ruleset, campaign, Approve(), serial)


def approve(ruleset: Ruleset, campaign: AnyCampaign, dice: Dice, serial: int) -> Outcome:
    """Begin the rest that has been asked for, or raise `NeedsGM`."""
    require_can_begin(ruleset, campaign, serial)
    return _signed_press(ruleset, campaign, Approve(), dice, serial)


def finish(ruleset: Ruleset, campaign: AnyCampaign, dice: Dice, serial: int) -> Outcome:
    """Finish the rest in progress, or raise `NeedsGM`."""
    _require_safe(ruleset, campaign, Finish(), serial)
    return _signed_press(ruleset, campaign, Finish(), dice, serial)
