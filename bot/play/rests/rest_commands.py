"""The life of a rest in any ruleset: asked for, answered, and finished."""

from bot.engine import actions
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Condition, Rest
from bot.engine.text.cards import Button, Card
from bot.engine.text.parsing import read_choice
from bot.engine.turn import AnyTurn
from bot.play.rests import rest_card


def ask_rest(turn: AnyTurn, action: actions.AskRest) -> Card | None:
    campaign, ruleset = turn.campaign, turn.ruleset
    if not turn.actor.gm and turn.active() is None:
        raise Refusal("Only players and GMs can call a rest. Join with /character create.")
    kind = action.kind and read_choice("a kind of rest", action.kind, ruleset.rest_kinds)
    turn.post_card = True
    if campaign.rest:
        if kind or action.hours:
            press = "Finish" if campaign.rest.approved else "Approve or Deny"
            lines = [f"Here is its card. A GM must press {press} before another can be asked for."]
            return Card("A rest is already open", lines, private=True)
        return None
    if not rest_card.living(ruleset, campaign):
        raise Refusal(
            "Nobody is here to rest. Use /character create, or /character away to return."
        )
    kind = ruleset.rest_kind(kind, action.hours)
    if kind is None:
        kinds = [Button(t, actions.AskRest(k), "primary") for k, t in ruleset.rest_kinds.items()]
        raise Ask("Which kind of rest?", [], kinds)
    turn.change(rest=Rest(turn.serial, kind, campaign.clock, action.hours, turn.actor.user))
    turn.tell(f"{_name(turn)} requested")
    return None


def _name(turn: AnyTurn) -> str:
    return turn.ruleset.rest_kinds[turn.rest.kind]


def _require_requested(turn: AnyTurn) -> None:
    if turn.rest.approved:
        raise Refusal("That rest has already been approved. Carry on from its card, or /rest.")


def leave_out(turn: AnyTurn, action: actions.LeaveOut) -> Card:
    turn.require_gm("leave characters out")
    _require_requested(turn)
    chosen = [c for c in turn.campaign.present if str(c.id) in (turn.move.answers or ())]
    for character in chosen:
        if turn.ruleset.must_rest(character.sheet):
            raise Refusal(
                f"{character.name} is {turn.condition(character)} and cannot be left out. "
                "Heal them first, or bench them with /character away."
            )
    turn.change_rest(left_out=tuple(c.id for c in chosen))
    headline = "Left out of the rest" if chosen else "Nobody is left out of the rest"
    turn.tell(headline, [c.name for c in chosen], *chosen)
    turn.on_card = True
    return turn.report()


def approve(turn: AnyTurn, action: actions.Approve) -> Card:
    turn.require_gm("approve a rest")
    _require_requested(turn)
    sleepers = rest_card.sleepers(turn.ruleset, turn.campaign, turn.rest)
    if not sleepers:
        raise Refusal("Nobody would rest. Put someone back in, or press Deny.")
    turn.tell(f"{_name(turn)} approved" + (" in full" if action.in_full else ""))
    card = turn.report()
    turn.change_rest(approved=True, began=turn.campaign.clock)
    turn.ruleset.begin(turn, sleepers, action.in_full)
    turn.on_card = True
    return card


def call_off(turn: AnyTurn, action: actions.Deny | actions.Interrupt | actions.Withdraw) -> Card:
    if isinstance(action, actions.Withdraw):
        if turn.rest.asker != turn.actor.user and not turn.actor.gm:
            raise Refusal("Only whoever asked for this rest can withdraw it. A GM can deny it.")
        how = "withdrawn"
    else:
        turn.require_gm("deny or interrupt a rest")
        how = "denied" if isinstance(action, actions.Deny) else "interrupted"
    _require_requested(turn)
    turn.tell(f"{_name(turn)} {how}", ["It does not count, and no time passes."])
    turn.change(rest=None)
    turn.last_card = turn.report(tone="warning")
    return turn.last_card


def done(turn: AnyTurn, action: actions.Done) -> Card:
    turn.require_approved()
    busy = [c for c in turn.members() if not turn.rest.members[c.id].done]
    if action.who is None and not turn.actor.gm:
        finished = [c for c in busy if turn.may_act_for(c)]
    else:
        one = turn.one_of(action.who, busy, actions.Done, "Everyone is done. Press Finish.")
        finished = [one] if one in busy else []
    if not finished:
        raise Refusal("The rest is not waiting for you. Its card shows whom it is waiting for.")
    for character in finished:
        turn.change_member(character, done=True)
        turn.tell(f"{character.name} is done", [], character)
    turn.on_card = True
    return turn.report()


def finish(turn: AnyTurn, action: actions.Finish) -> Card:
    turn.require_gm("finish a rest")
    turn.require_approved()
    living = [c for c in turn.members() if turn.condition(c) is not Condition.DEAD]
    headline = _close(turn)
    died = [c.name for c in living if turn.condition(turn.find(c.id)) is Condition.DEAD]
    lines = [f"💀 {name} died." for name in died] + ["The rest card has the summary."]
    return Card(headline, lines, footer=turn.ruleset.game_time(turn.campaign.clock), tone="rest")


def _close(turn: AnyTurn) -> str:
    headline = f"{_name(turn)} finished"
    turn.tell(headline)
    turn.ruleset.finish(turn)
    turn.last_card = rest_card.summary(turn.ruleset, turn.campaign, turn.rest)
    turn.change(rest=None)
    return headline


def offer_finish(turn: AnyTurn) -> None:
    """The clock cannot move while a rest is open."""
    if turn.campaign.in_rest:
        lines = ["Finish ends it, and then the clock moves."]
        confirm(turn.move, f"{_name(turn)} is still open", lines, "Finish")
    elif turn.campaign.rest:
        raise Refusal(
            "A rest is waiting for your answer. Approve or Deny it first; /rest shows it."
        )


def finish_if_open(turn: AnyTurn) -> None:
    if turn.campaign.in_rest:
        _close(turn)


def settle(turn: AnyTurn) -> bool:
    """Finish a rest that has nobody left to wait for, where the ruleset lets it."""
    ruleset, campaign = turn.ruleset, turn.campaign
    if not (ruleset.finishes_itself and campaign.in_rest):
        return False
    if any(rest_card.next_step(ruleset, campaign, c) for c in turn.members()):
        return False
    _close(turn)
    return True
