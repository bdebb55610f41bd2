"""The one way into the rules."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action, Move
from bot.engine.dice.rolls import Dice
from bot.engine.outcome import Outcome, PlacedCard, Placement
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Command, Ruleset
from bot.engine.state import Actor, AnyCampaign
from bot.engine.text.cards import Card, Line, Strong
from bot.engine.turn import ENTERED, AnyTurn, Turn
from bot.play import board_forms, house_rules, life_and_death, party
from bot.play.characters import editing, orders, roster, sheet, update_hp
from bot.play.rests import finishing, requests, rest_buttons, story

# The commands of every ruleset, unless it has its own. The second kind must know the ruleset.
_COMMANDS: Mapping[type[Action], Command] = {
    actions.Create: editing.create,
    actions.Edit: editing.edit,
    actions.Rename: editing.rename,
    actions.Adjust: editing.adjust,
    actions.Use: roster.use,
    actions.Delete: roster.delete,
    actions.CarryOn: finishing.carry_on,
}
_RULESET_COMMANDS: Mapping[type[Action], Callable[[Ruleset, AnyTurn, Any], Card | PlacedCard]] = {
    actions.SetHP: update_hp.set_hp,
    actions.UpdateHP: update_hp.update_hp,
    actions.Away: roster.away,
    actions.Orders: orders.orders,
    actions.HouseRule: house_rules.house_rule,
    actions.ShowRules: house_rules.rules,
    actions.ShowParty: party.party,
    actions.ShowSheet: sheet.sheet,
    actions.OpenSheet: sheet.open_sheet,
    actions.BoardDamage: board_forms.damage,
    actions.BoardHeal: board_forms.heal,
    actions.BoardRest: board_forms.rest,
    actions.AskRest: requests.ask,
    actions.Resume: requests.resume,
    actions.LeaveOut: requests.leave_out,
    actions.Approve: requests.approve,
    actions.Deny: requests.deny,
    actions.Interrupt: requests.interrupt,
    actions.Withdraw: requests.withdraw,
    actions.More: rest_buttons.more,
    actions.Done: finishing.done,
    actions.Finish: finishing.finish,
}


def actions_of(ruleset: Ruleset) -> list[type[Action]]:
    """Return everything that can be asked of a campaign of this ruleset."""
    return list({**_COMMANDS, **_RULESET_COMMANDS, **ruleset.commands})


def _play(ruleset: Ruleset, turn: AnyTurn, action: Action) -> Card | PlacedCard:
    kind = type(action)
    if command := ruleset.commands.get(kind) or _COMMANDS.get(kind):
        return command(turn, action)
    if kind in _RULESET_COMMANDS:
        return _RULESET_COMMANDS[kind](ruleset, turn, action)
    instead = ruleset.instead.get(kind, "/help shows what applies here.")
    raise Refusal(f"This channel plays {ruleset.title}, which has no use for that. {instead}")


def _looks_different(turn: AnyTurn, before: Any, after: Any) -> bool:
    whole = partial(turn.sheets.whole, turn.campaign)
    return before is not after and whole(before) != whole(after)


def _follow_through(
    ruleset: Ruleset, turn: AnyTurn, card: Card | None, rest_step: bool
) -> tuple[Card | None, list[Line]]:
    """Apply whatever follows from any change. It may overtake the card, as a plan can."""
    told, drawn = len(turn.events), turn.campaign.characters
    for id in turn.campaign.characters:
        turn.settle(id)
    story.total_the_rest(turn)
    ruleset.rests.follow_up(turn)
    story.total_the_rest(turn)
    follows: list[Line] = [event.headline for event in turn.events[told:]]
    shown = [c for c in turn.campaign.characters.values() if c.id in turn.shown]
    overtaken = [c for c in shown if _looks_different(turn, drawn[c.id].sheet, c.sheet)]
    if card and overtaken and rest_step:
        lines = [line for character in shown for line in turn.story(character)]
        card = replace(card, lines=lines, controls=())
    else:
        follows += [turn.sheets.line(turn.campaign, c, drawn[c.id].sheet) for c in overtaken]
    return card, follows


def _remarks(turn: AnyTurn, card: Card) -> list[Line]:
    """Return what house rules have done, unless the card tells it already as part of a story."""
    told = "\n".join(line for line in card.lines if isinstance(line, str))
    alone = len(turn.shown | {character.id for character, _ in turn.remarks}) == 1
    return [
        text if alone else (Strong(c.name), f" {text}")
        for c, text in turn.remarks
        if text not in told
    ]


def _completed(turn: AnyTurn, card: Card, follows: list[Line], ends_rest: bool) -> Card:
    """Return the command's card, with all that the turn has to add to it."""
    if ends_rest:
        card = replace(card, controls=())
    if not card.private:
        card = life_and_death.with_fates(turn, card)
    lines = [*card.lines, *follows]
    lines += _remarks(turn, card)
    if any(roll.entered for event in turn.all_events() for roll in event.rolls):
        lines.append(ENTERED)
    if ends_rest:
        lines.append("🌅 The rest is over. Its card has the summary.")
    return replace(card, lines=lines)


def apply(
    ruleset: Ruleset, campaign: AnyCampaign, actor: Actor, move: Move, dice: Dice, serial: int
) -> Outcome:
    """Play a move, or raise `Refusal`, `Ask` or `Fill` if it cannot be made as it stands."""
    turn = Turn(ruleset.sheets, ruleset.clock, campaign, actor, move, dice, serial, ruleset.react)
    result = _play(ruleset, turn, move.action)
    if isinstance(result, Card):
        result = PlacedCard(Placement.MESSAGE, result)
    place, card = result.place, result.card
    if not turn.events:
        again = (
            story.standings(ruleset.rests, campaign) if place is Placement.NEW_REST_CARD else None
        )
        return Outcome(campaign, (), card, place, standings=again)
    rest_step, says_it_ended = place is not Placement.MESSAGE, turn.ending is not None
    follows: list[Line] = []
    if move.action.undoable:
        card, follows = _follow_through(ruleset, turn, card, rest_step)
        standings = story.standings(ruleset.rests, turn.campaign)
        finishing.close_if_nobody_is_awaited(ruleset, turn, standings)
        life_and_death.confirm_deaths(turn)
    else:  # a private choice changes nothing else
        standings = story.standings(ruleset.rests, turn.campaign)
    if rest_step and life_and_death.fates(turn):
        place, card = Placement.MESSAGE, life_and_death.announce(turn, card)
    elif rest_step and turn.ending:
        place = Placement.SUMMARY
    if card:
        ends_rest = turn.ending is not None and not (says_it_ended and place is Placement.SUMMARY)
        card = _completed(turn, card, follows, ends_rest)
    events = turn.all_events()
    return Outcome(turn.campaign, events, card, place, rest_step, turn.ending, standings)
