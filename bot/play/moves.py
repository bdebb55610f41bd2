"""The one way into the rules."""

from collections.abc import Mapping

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Action, Move
from bot.engine.dice.rolls import Dice
from bot.engine.outcome import Outcome, Place
from bot.engine.refusal import Refusal
from bot.engine.ruleset import AnyRuleset, Handler
from bot.engine.state import Actor, AnyCampaign
from bot.engine.text.cards import Section
from bot.engine.turn import Turn
from bot.play import characters, house_rules, party
from bot.play.rests import rest_card, rest_commands

SHARED: Mapping[type[Action], Handler] = {
    actions.Create: characters.create,
    actions.Edit: characters.edit,
    actions.Adjust: characters.adjust,
    actions.Use: characters.use,
    actions.Away: characters.away,
    actions.Delete: characters.delete,
    actions.Orders: characters.orders,
    actions.HouseRule: house_rules.house_rule,
    actions.ShowRules: house_rules.rules,
    actions.ShowParty: party.party,
    actions.ShowSheet: party.sheet,
    actions.AskRest: rest_commands.ask_rest,
    actions.LeaveOut: rest_commands.leave_out,
    actions.Approve: rest_commands.approve,
    actions.Deny: rest_commands.call_off,
    actions.Interrupt: rest_commands.call_off,
    actions.Withdraw: rest_commands.call_off,
    actions.Done: rest_commands.done,
    actions.Finish: rest_commands.finish,
}


_ENDINGS = (actions.Finish, actions.Deny, actions.Interrupt, actions.Withdraw)


def apply(
    ruleset: AnyRuleset, campaign: AnyCampaign, actor: Actor, move: Move, dice: Dice, serial: int
) -> Outcome:
    """Raises `Refusal`, `Ask` or `Fill` if the move cannot be made as it stands."""
    kind = type(move.action)
    handler = ruleset.handlers.get(kind) or SHARED.get(kind)
    if handler is None:
        instead = ruleset.instead.get(kind, "/help shows what applies here.")
        raise Refusal(f"This channel plays {ruleset.title}, which has no use for that. {instead}")
    turn = Turn(ruleset, campaign, actor, move, dice, serial)
    card = handler(turn, move.action)
    if move.action == actions.ShowParty(live=True):
        return Outcome(campaign, (), card, place=Place.NEW_BOARD)
    if not (turn.events or turn.post_card):
        return Outcome(campaign, (), card)
    if turn.events:
        told = len(turn.events)
        ruleset.tidy(turn)
        follows = [Section(event.headline, event.lines) for event in turn.events[told:]]
        if rest_commands.settle(turn):
            follows.append(Section("🌅 The rest is over", ["Its card has the summary."]))
        if card and follows:
            controls = () if turn.last_card else card.controls
            card = replace(card, sections=[*card.sections, *follows], controls=controls)
    shown = turn.last_card or rest_card.current(ruleset, turn.campaign)
    place = Place.MESSAGE
    if turn.post_card:
        place = Place.NEW_REST_CARD
    elif turn.last_card and (turn.on_card or kind in _ENDINGS):
        place = Place.SUMMARY
    elif turn.on_card:
        place = Place.REST_CARD
    step = place is not Place.MESSAGE
    return Outcome(turn.campaign, tuple(turn.events), card, shown, place, step)


def actions_of(ruleset: AnyRuleset) -> list[type[Action]]:
    """Everything that can be asked of a campaign of this ruleset."""
    return [*SHARED, *ruleset.handlers]
