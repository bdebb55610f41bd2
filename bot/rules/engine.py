"""The one way into the rules."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from bot.rules import actions, house_rules, overview, rest_card, resting, roster
from bot.rules.actions import Action, Move
from bot.rules.cards import Card, Section
from bot.rules.dice import Dice
from bot.rules.ruleset import AnyCampaign, AnyRuleset, Handler
from bot.rules.state import Actor, Event
from bot.rules.stops import Refusal
from bot.rules.turn import Turn

SHARED: Mapping[type[Action], Handler] = {
    actions.Create: roster.create,
    actions.Edit: roster.edit,
    actions.Adjust: roster.adjust,
    actions.Use: roster.use,
    actions.Away: roster.away,
    actions.Delete: roster.delete,
    actions.Orders: roster.orders,
    actions.HouseRule: house_rules.house_rule,
    actions.ShowRules: house_rules.rules,
    actions.ShowParty: overview.party,
    actions.ShowSheet: overview.sheet,
    actions.AskRest: resting.ask_rest,
    actions.LeaveOut: resting.leave_out,
    actions.Approve: resting.approve,
    actions.Deny: resting.call_off,
    actions.Interrupt: resting.call_off,
    actions.Withdraw: resting.call_off,
    actions.Done: resting.done,
    actions.Finish: resting.finish,
}


class Outcome(Struct, frozen=True):
    """With no events, nothing changed and there is only something to show."""

    campaign: AnyCampaign
    events: tuple[Event, ...]
    card: Card | None
    rest_card: Card | None = None
    on_card: bool = False  # the rest card alone tells the table what happened
    post_card: bool = False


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
    if not (turn.events or turn.post_card):
        return Outcome(campaign, (), card)
    if turn.events:
        told = len(turn.events)
        ruleset.tidy(turn)
        follows = [Section(event.headline, event.lines) for event in turn.events[told:]]
        if resting.settle(turn):
            follows.append(Section("🌅 The rest is over", ["Its card has the summary."]))
        if card and follows:
            controls = () if turn.last_card else card.controls
            card = replace(card, sections=[*card.sections, *follows], controls=controls)
    shown = turn.last_card or rest_card.current(ruleset, turn.campaign)
    on_card = turn.on_card and turn.last_card is None
    return Outcome(turn.campaign, tuple(turn.events), card, shown, on_card, turn.post_card)
