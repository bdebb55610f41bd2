"""The bot's own presses of Approve and Finish, with no GM there, and the checks before them."""

from msgspec.structs import replace

from bot.engine.actions import Action, Approve, Finish, Move
from bot.engine.dice.rolls import Dice, extreme_dice
from bot.engine.formatting import join_and
from bot.engine.outcome import Outcome
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.engine.settings import APPROVAL
from bot.engine.state import Actor, Condition
from bot.play import moves

_BY_ITSELF = "The bot did this, as the table's settings say."
# The bot has a GM's authority and confirms nothing, so whatever a GM would be asked stops it.
_STAND_IN = Actor(0, gm=True)


class NeedsGM(Exception):
    """The press is left to a GM. The message says why."""


def _press(game: Game, action: Action, dice: Dice, serial: int) -> Outcome:
    """Play an action with a GM's authority. Raise `NeedsGM` if it asks anything, or is refused."""
    try:
        return moves.apply(game.ruleset, game.campaign, _STAND_IN, Move(action), dice, serial)
    except Ask:
        raise NeedsGM("It could kill.") from None
    except Refusal as refused:
        raise NeedsGM(str(refused)) from None


def _require_safe(game: Game, action: Action, serial: int) -> None:
    """Raise `NeedsGM` if the action, or the Finish after it, could kill or is refused.

    That is judged before any real roll. Throwing away only the rolls that kill would be cheating.
    """
    for luck in extreme_dice():
        after = _press(game, action, luck, serial).campaign
        if after.rest:
            _press(game.ruleset.bind(after), Finish(), luck, serial)


def _press_as_bot(game: Game, action: Action, dice: Dice, serial: int) -> Outcome:
    """Press the button, and mark the first event that it logs as the bot's own doing."""
    outcome = _press(game, action, dice, serial)
    first, *others = outcome.events
    signed = replace(first, lines=(*first.lines, _BY_ITSELF), kind="by bot")
    return replace(outcome, events=(signed, *others))


def waives_approval(game: Game) -> bool:
    """Return whether the settings let a request of the open rest's kind begin by itself."""
    approval = APPROVAL.value_in(game.campaign.settings)
    return approval == "none" or (approval == "long" and game.rest.is_short())


def require_can_begin(game: Game, serial: int) -> None:
    """Raise `NeedsGM` if the requested rest has a warning, could kill, or cannot be approved."""
    assert game.campaign.rest
    if game.rest.request().warnings:
        raise NeedsGM("Its card has a warning.")
    if absent_in_danger := [
        c.name
        for c in filter(game.campaign.is_absent, game.campaign.living)
        if game.rest.must_rest(c.sheet) or game.sheets.condition(c.sheet) is Condition.DYING
    ]:
        raise NeedsGM(f"It would leave {join_and(absent_in_danger)} in danger of death.")
    _require_safe(game, Approve(), serial)


def approve(game: Game, dice: Dice, serial: int) -> Outcome:
    """Begin the rest that has been asked for, or raise `NeedsGM`."""
    require_can_begin(game, serial)
    return _press_as_bot(game, Approve(), dice, serial)


def finish(game: Game, dice: Dice, serial: int) -> Outcome:
    """Finish the rest in progress, or raise `NeedsGM`."""
    _require_safe(game, Finish(), serial)
    return _press_as_bot(game, Finish(), dice, serial)
