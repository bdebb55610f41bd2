"""The end of a rest: Done, Finish, and finishing by itself."""

from collections.abc import Mapping

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Move
from bot.engine.cards import Button, Card
from bot.engine.dice.rolls import extreme_dice
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.rests import MemberStatus
from bot.engine.ruleset import Game
from bot.engine.state import Actor, Character
from bot.engine.turn import Turn, start_turn
from bot.play import finished_rest
from bot.play.characters import choose
from bot.play.rests import story


def _whose_done(turn: Turn, action: actions.Done) -> list[Character]:
    """Return the characters whom a press of Done means, or ask if that is unclear."""
    if action.who is not None:
        return choose.own_characters(turn, action.who, actions.Done)
    members, user = turn.rest.members, turn.actor.user
    theirs = [c for c in turn.campaign.living if c.id in members and turn.may_act_for(c)]
    awaited = [c for c in theirs if story.member_status(turn.game, c).awaited]
    finished = [c for c in theirs if members[c.id].done and c not in awaited]
    if not (awaited or finished):
        return [c for c in theirs if c.owner == user]
    if len(awaited) == 1 and awaited[0].owner in (user, None) and not finished:
        return awaited
    buttons = [Button(c.name, actions.Done(c.id)) for c in awaited]
    if len(awaited) > 1 and not turn.actor.gm:
        buttons.insert(0, Button("All of them", actions.Done(tuple(c.id for c in awaited))))
    back = [Button(f"{c.name} carries on", actions.CarryOn(c.id)) for c in finished]
    title = "Who is done?" if awaited else "Already done"
    raise Ask(title, ["Until the rest ends, Done can be taken back."], buttons, back)


def done(turn: Turn, action: actions.Done) -> PlacedCard:
    """Mark the actor's characters as done with the rest, asking first if that wastes anything."""
    turn.require_approved()
    members = turn.rest.members
    chosen = [c for c in _whose_done(turn, action) if c.id in members and not c.away]
    for character in chosen:
        if turn.game.rest.must_roll(character):
            raise Refusal(f"{character.name} cannot be done yet, with a Fight for Life still owed.")
    chosen = [c for c in chosen if not members[c.id].done]
    if not chosen:
        raise Refusal("The rest is not waiting for you. Its card shows whom it is waiting for.")
    lost: list[str] = []
    for character in chosen:  # one at a time, since what Done wastes depends on who is left
        lost += filter(None, [turn.game.rest.lost_by_done(character)])
        turn.change_member(character, done=True)
    if lost:
        move = replace(turn.move, action=actions.Done(tuple(c.id for c in chosen)))
        confirm(move, "Done already?", lost, "Go ahead")
    for character in chosen:
        turn.log(f"{character.name} is done", [], character)
    turn.title_if_several("Done")
    return on_rest_card()


def carry_on(turn: Turn, action: actions.CarryOn) -> PlacedCard:
    """Take back Done for one of the actor's characters. Refuse if that character is not done."""
    turn.require_approved()
    character = choose.own_character(turn, action.who, actions.CarryOn)
    if character.id not in turn.rest.members or not turn.rest.members[character.id].done:
        raise Refusal(f"{character.name} has not pressed Done. Carry on from the rest card.")
    turn.change_member(character, done=False)
    turn.log(f"{character.name} is not done after all", [], character)
    return on_rest_card()


def _finish_rest(turn: Turn) -> str:
    """Finish the open rest, make its summary, and return the headline that was logged."""
    headline = f"{turn.game.rest.name()} finished"
    turn.log(headline)
    earlier = list(turn.remarks)
    news = turn.game.rest.finish(turn)
    turn.remarks = earlier  # the summary shows any later ones
    turn.update_story_totals()
    turn.rest_ending = Card(headline) if turn.quiet else story.summary(turn, news)
    finished_rest.mark_correctable(turn, turn.members())
    finished_rest.close_and_keep(turn)
    return headline


def finish(turn: Turn, action: actions.Finish) -> PlacedCard:
    """Finish the approved rest for a GM, asking first if that could kill or waste anything."""
    turn.require_gm("finish a rest")
    turn.require_approved()
    lost = turn.game.rest.lost_by_finish() if turn.actor.user else []  # the bot is user 0
    if risks := turn.game.rest.death_risks():
        confirm(turn.move, "Finish the rest?", [*risks.values(), *lost])
        turn.allow_deaths(risks)
    elif lost:
        confirm(turn.move, "Finish already?", lost, "Go ahead")
    headline = _finish_rest(turn)
    return on_rest_card(Card(f"🌅 {headline}", tone="rest"))


def before_time_passes(turn: Turn, question: str, risks: Mapping[int, str]) -> None:
    """Finish an approved rest before the clock moves, or refuse if one is only requested.

    One confirmation covers that and the `risks`, warnings by the id of each character whom the time
    could kill, whose deaths are then allowed. `question` is its title if no rest is open.
    """
    rest = turn.campaign.rest
    if rest and not rest.approved:
        raise Refusal(
            "A rest is waiting for your answer. Approve or Deny it first; /rest shows it."
        )
    if rest:
        risks = {**turn.game.rest.death_risks(), **risks}
        lines = ["Finish ends it, and then the clock moves.", *turn.game.rest.lost_by_finish()]
        title = f"{turn.game.rest.name()} is still open"
        confirm(turn.move, title, [*lines, *risks.values()], "Confirm" if risks else "Finish")
        _finish_rest(turn)
    elif risks:
        confirm(turn.move, question, list(risks.values()))
    turn.allow_deaths(risks)


def endangered_by_ending(game: Game) -> list[Character]:
    """Return the characters whom a house rule could kill as the rest ends, by rigged dice."""
    campaign = game.campaign
    assert campaign.rest
    if not (campaign.house_rules or campaign.rest.approved_under):
        return []
    at_worst, dead = game.sheets.at_worst, set[int]()
    feared = {id: replace(c, sheet=at_worst(c.sheet)) for id, c in campaign.characters.items()}
    start, gm, move = replace(campaign, characters=feared), Actor(0, True), Move(actions.Finish())
    for luck in extreme_dice():
        trial = start_turn(game.ruleset.bind(start), gm, move, luck, 0, quiet=True)
        _finish_rest(trial)
        dead.update(c.id for c in trial.campaign.characters.values() if c.sheet.dead)
    return [c for c in campaign.living if c.id in dead]


def _waits_for(turn: Turn, id: int, status: MemberStatus) -> bool:
    """Return whether the rest must wait for this member before finishing by itself.

    As a GM approves, it does not wait for their character or an NPC that standing orders can play.
    """
    own = turn.campaign.characters[id].owner in (turn.actor.user, None)
    approves = isinstance(turn.move.action, actions.Approve | actions.NextNight)
    return status.awaited and not (status.by_orders and own and approves)


def finish_if_nobody_is_awaited(turn: Turn, statuses: Mapping[int, MemberStatus]) -> None:
    """Finish a rest that `finishes_itself` if it awaits nobody, unless that could kill.

    A GM's Approve finishes it even so, since it asks the GM before anyone dies.
    """
    if not (turn.campaign.in_rest and turn.game.rest.finishes_itself):
        return
    if any(_waits_for(turn, id, status) for id, status in statuses.items()):
        return
    if not (turn.start.in_rest and endangered_by_ending(turn.game)):
        _finish_rest(turn)
