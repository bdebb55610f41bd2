"""The rules with no Discord: load them, add a party, take a step, simulate.

    game = load(BY_KEY["5e"], 'use = ["exhaustion-at-0"]')
    game = with_party(game, {"Bran": ["30", "4d10", "+2", "0", "0"]})
    game = step(game, Damage("Bran", "30"), dice).game

Each of these makes a GM's move through `moves.apply`, as a press in Discord does, so none can leave
out a table's rules. A `Game` never changes: keep one, and any number of runs can start from it.
"""

from collections.abc import Callable, Generator, Iterator, Mapping, Sequence

from msgspec import Struct

from bot.engine.actions import Action, Create, LoadRules, Move
from bot.engine.cards import Card
from bot.engine.dice.rolls import LOWEST_DICE, Dice
from bot.engine.prompts import Ask, Confirm
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.ruleset import Game, Ruleset
from bot.engine.state import Actor, Campaign, Event
from bot.play import moves

_GM = Actor(1, gm=True)

# Yields each action, and is sent the game that it leaves.
Script = Generator[Action, Game, object]


class StepResult(Struct, frozen=True):
    """The game after an action, and what happened. It has a card only if one was asked for."""

    game: Game
    events: tuple[Event, ...]
    card: Card | None


def load(ruleset: Ruleset, house_rules: str = "") -> Game:
    """Return a new campaign under a table's TOML file, or refuse it as /houserules would."""
    game = ruleset.bind(Campaign(ruleset.clock.start))
    if not house_rules.strip():
        return game
    try:
        return step(game, LoadRules(house_rules), LOWEST_DICE).game
    except AlreadySo:
        return game


def with_party(game: Game, party: Mapping[str, Sequence[str]]) -> Game:
    """Add NPCs, each by name with its answers to the form of /character create, or refuse."""
    labels = [field.label for field in game.sheets.form]
    for name, answers in party.items():
        if len(answers) != len(labels):
            raise Refusal(f"{name} needs one answer for each of these: {', '.join(labels)}.")
        game = step(game, Create(name, npc=True), LOWEST_DICE, answers).game
    return game


def step(
    game: Game, action: Action, dice: Dice, answers: Sequence[str] | None = None, card: bool = False
) -> StepResult:
    """Play an action as a GM who accepts every warning. `answers` fill in its form or menu.

    Any other question is a `Refusal`, since the action should have said which it meant.
    """
    campaign, move = game.campaign, Move(action, answers=tuple(answers) if answers else None)
    serial = _unused_serial(campaign)
    while True:
        try:
            outcome = moves.apply(game.ruleset, campaign, _GM, move, dice, serial, quiet=not card)
        except Confirm as warning:
            move = warning.accepted
        except Ask as question:
            lines = [line for line in question.card.lines if isinstance(line, str)]
            raise Refusal("\n".join([question.card.title, *lines])) from None
        else:
            shown = (outcome.card or outcome.rest_ending) if card else None
            return StepResult(game.ruleset.bind(outcome.campaign), outcome.events, shown)


def simulate(game: Game, script: Callable[[Game], Script], dice: Dice) -> Iterator[StepResult]:
    """Play a script, and yield each step. Inside a `Budget`, it may raise `OverBudget`."""
    actions = script(game)
    action = next(actions, None)
    while action is not None:
        yield (result := step(game, action, dice))
        game = result.game
        try:
            action = actions.send(game)
        except StopIteration:
            return


def _unused_serial(campaign: Campaign) -> int:
    """Return a number above the id of every character, and of the open and interrupted rests."""
    rests = [rest.id for rest in (campaign.rest, campaign.interrupted) if rest]
    return 1 + max([*campaign.characters, *rests], default=0)
