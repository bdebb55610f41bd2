"""Approve and Finish with no GM there: whether they may be pressed, and what comes of it."""

from collections.abc import Iterator

from msgspec.structs import replace

from bot.engine.actions import Action, Approve, Finish, Move
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw
from bot.engine.outcome import Outcome
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.state import Actor, AnyCampaign
from bot.engine.unattended import APPROVAL
from bot.play import moves

# The last line of the first event of such a press.
BY_ITSELF = "The bot did this, as the table's settings say."

# It has a GM's authority and confirms nothing, so whatever a GM would be asked stops it.
_STAND_IN = Actor(0, gm=True)


class NeedsGM(Exception):
    """The press is left to a GM. The message says why."""


class _RiggedDice:
    """Dice at their lowest or highest, which land on one of the `perils` of every table."""

    def __init__(self, high_d20: bool, high: bool, peril: int) -> None:
        self._high_d20, self._high, self._peril = high_d20, high, peril
        self.thrown: list[Throw] = []

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        self.thrown.append(throw)
        if throw.perils:
            return (throw.perils[self._peril % len(throw.perils)],)
        high = self._high_d20 if throw.sides == 20 else self._high
        return (throw.sides if high else 1,) * throw.count


def _extremes() -> Iterator[Dice]:
    """Yield dice for each extreme of luck. What each is asked to roll decides which follow it."""
    for high_d20, high in ((False, False), (False, True), (True, False), (True, True)):
        yield (first := _RiggedDice(high_d20, high, 0))
        if not first.thrown:
            return
        for peril in range(1, max(len(throw.perils) for throw in first.thrown)):
            yield _RiggedDice(high_d20, high, peril)


def _press(
    ruleset: Ruleset, campaign: AnyCampaign, action: Action, dice: Dice, serial: int
) -> Outcome:
    try:
        return moves.apply(ruleset, campaign, _STAND_IN, Move(action), dice, serial)
    except Ask:
        raise NeedsGM("It could kill.") from None
    except Refusal as refused:
        raise NeedsGM(str(refused)) from None


def _press_if_safe(
    ruleset: Ruleset, campaign: AnyCampaign, action: Action, dice: Dice, serial: int
) -> Outcome:
    """Press it, unless the rest could kill between here and its end.

    That is judged before any real roll. Throwing away only the rolls that kill would be cheating.
    """
    for luck in _extremes():
        after = _press(ruleset, campaign, action, luck, serial).campaign
        if after.rest:
            _press(ruleset, after, Finish(), luck, serial)
    outcome = _press(ruleset, campaign, action, dice, serial)
    first, *others = outcome.events
    signed = replace(first, lines=(*first.lines, BY_ITSELF))
    return replace(outcome, events=(signed, *others))


def waives_approval(ruleset: Ruleset, campaign: AnyCampaign) -> bool:
    """Return whether the settings let a request of the open rest's kind begin by itself."""
    approval = APPROVAL.value_in(campaign.settings)
    return approval == "none" or (approval == "long" and ruleset.rests.is_short(campaign))


def approve(ruleset: Ruleset, campaign: AnyCampaign, dice: Dice, serial: int) -> Outcome:
    """Begin the rest that has been asked for, or raise `NeedsGM`."""
    assert campaign.rest
    if ruleset.rests.request(campaign, campaign.rest).warnings:
        raise NeedsGM("Its card has a warning.")
    return _press_if_safe(ruleset, campaign, Approve(), dice, serial)


def finish(ruleset: Ruleset, campaign: AnyCampaign, dice: Dice, serial: int) -> Outcome:
    """Finish the rest in progress, or raise `NeedsGM`."""
    return _press_if_safe(ruleset, campaign, Finish(), dice, serial)
