"""Keeping the groups of a split party on the same house rules, by copying each change to all."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Action, Cancel, HouseRule, LoadRules, Move
from bot.engine.budget import Budget
from bot.engine.cards import Button, Card, Line, Mention, Menu, Row
from bot.engine.formatting import count
from bot.engine.outcome import Outcome
from bot.engine.prompts import Ask, Confirm, confirm
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.state import Actor
from bot.play import moves
from bot.play.house_rules import FollowRules, rules_in_common
from bot.service.caller import Caller
from bot.service.job import Commands, Job
from bot.service.replies import Reply, outcome_reply
from bot.store import campaigns, journal
from bot.store.campaigns import Record
from bot.store.database import Session, Stopping, Store, StoreError

# Flags kept in `Move.confirmed`, for a change to this group alone. `_ALONE` passes to later pages.
_ALONE, _ALONE_THIS_ONCE = 1, 2
_MAX_LINES = 30
_RULES_DIFFER = "⚠️ The groups of this split party play by different house rules."

_GroupChange = tuple[Record, Outcome]  # a group's campaign, and what a rule change does to it


class AgreeRules(Action, frozen=True):
    """Give every group the rules of campaign `source` or, with 0, those of this group."""

    lasts = "campaign"
    source: int = 0


_AGREE_BUTTON = Button("Make them agree…", AgreeRules(), "primary")


async def _other_groups(db: Session, record: Record) -> list[Record]:
    """Return the split party's other groups that play the same ruleset."""
    relatives = await campaigns.load_relatives(db, record)
    return [other for other in relatives if other.ruleset is record.ruleset]


def _rules_differ(one: Record, other: Record) -> bool:
    ours, theirs = one.game, other.game
    return rules_in_common(ours) != rules_in_common(theirs) and ours.rules != theirs.rules


def _try_in_group(
    job: Job, record: Record, action: FollowRules, warnings: list[str]
) -> Outcome | None:
    """Return the outcome of a rule change in one group, or None if it changes nothing there.

    Any confirmation is accepted, and its lines are appended to `warnings`.
    """
    assert job.dice
    move, actor, serial = Move(action), Actor(job.caller.user, gm=True), record.revision + 1
    while True:
        try:
            return moves.apply(record.ruleset, record.state, actor, move, job.dice, serial)
        except AlreadySo:
            return None
        except Confirm as asked:
            warnings += [line for line in asked.card.lines if isinstance(line, str)]
            move = asked.accepted
        except Ask as asked:
            raise Refusal(" ".join(map(str, asked.card.lines))) from None


async def _plan_changes(
    job: Job, actions: Sequence[tuple[Record, FollowRules]], others: Sequence[Record]
) -> tuple[list[_GroupChange], list[str]]:
    """Work out each group's change with the lock released. Return the changes and any warnings.

    Refuses if this campaign, or any of `others`, has changed meanwhile.
    """
    warnings: list[str] = []

    def work() -> list[_GroupChange]:
        played = [(r, _try_in_group(job, r, action, warnings)) for r, action in actions]
        return [(record, outcome) for record, outcome in played if outcome]

    here = job.record
    async with job.db.released() as store:
        changes = await store.slow_work.run(here.guild, work, Budget())
    now = await campaigns.by_id(job.db, here.guild, here.id)
    if now != here or await _other_groups(job.db, here) != others:
        raise _ChangedMeanwhile
    return changes, list(dict.fromkeys(warnings))[:_MAX_LINES]


class _ChangedMeanwhile(Refusal):
    def __init__(self) -> None:
        super().__init__("Something else was done just then, so nothing was changed. Try again.")


async def _save_changes(job: Job, changes: Sequence[_GroupChange], reply: Reply) -> Reply:
    """Save each group's change as an undo step there, and add its announcement to the reply."""
    where: list[Line] = []
    follow_ups, author = list(reply.follow_ups), journal.Author(job.caller.user, gm=True)
    for old, outcome in changes:
        new = replace(old, state=outcome.campaign)
        new = await journal.save(job.db, old, new, outcome.events, author, undoable=True)
        if channel := await campaigns.home_channel(job.db, old.id):
            follow_ups.append((channel, outcome_reply(new, outcome)))
            where.append(("It applies in ", Mention("channel", channel), " too."))
    if where and (card := reply.card):
        footer = "Each group has its own /undo. /houserules can change one group alone."
        reply = replace(reply, card=replace(card, lines=[*card.lines, *where], footer=footer))
    return replace(reply, follow_ups=tuple(follow_ups))


def _with_alone_flag(move: Action | Move, flag: int) -> Move:
    """Return the move, marked with `_ALONE` or `_ALONE_THIS_ONCE` to change this group alone."""
    move = move if isinstance(move, Move) else Move(move)
    if flag in move.confirmed or isinstance(move.action, Cancel):
        return move
    return replace(move, confirmed=(*move.confirmed, flag))


def _this_group_alone_button(move: Action | Move) -> Button:
    return Button("This group alone", _with_alone_flag(move, _ALONE_THIS_ONCE))


async def commit(job: Job, outcome: Outcome, make_reply: Callable[[Record], Reply]) -> Reply:
    """Save an outcome, and copy a rule change to the other groups. It may ask the GM first."""
    old, new = job.record.state, outcome.campaign
    if (old.settings, old.house_rules) == (new.settings, new.house_rules):
        return await job.commit(outcome, make_reply)
    was, now = (rules_in_common(job.record.ruleset.bind(state)) for state in (old, new))
    if was == now or not (others := await _other_groups(job.db, job.record)):
        return await job.commit(outcome, make_reply)
    if {_ALONE, _ALONE_THIS_ONCE} & set(job.move.confirmed):
        return _extend_reply(await job.commit(outcome, make_reply), ["It is for this group alone."])
    alone = _this_group_alone_button(job.move)
    actions = [(other, FollowRules(was, now)) for other in others]
    try:
        changes, warnings = await _plan_changes(job, actions, others)
    except (_ChangedMeanwhile, Stopping):
        raise
    except Refusal as why:
        buttons = [alone, Button("Cancel", Cancel())]
        raise Ask("Another group cannot take this change", str(why).splitlines(), buttons) from None
    if warnings:
        confirm(job.move, "Change it in the other groups too?", warnings, "Confirm", alone)
    async with job.db.transaction():
        return await _save_changes(job, changes, await job.commit(outcome, make_reply))


async def agree_rules(job: Job, action: AgreeRules) -> Reply:
    """Give every group the same house rules, once a GM has confirmed what that changes."""
    job.require_gm("change the house rules")
    here, others = job.record, await _other_groups(job.db, job.record)
    source = next((r for r in (here, *others) if r.id == (action.source or here.id)), None)
    if source is None:
        raise Refusal("That group has rejoined, so nothing was changed.")
    rules = rules_in_common(source.game)
    differing = [record for record in (here, *others) if _rules_differ(record, source)]
    if not differing:
        raise Refusal("Every group plays by the same house rules already.")
    actions = [(record, FollowRules(rules_in_common(record.game), rules)) for record in differing]
    changes, warnings = await _plan_changes(job, actions, others)
    card_lines = [line for _, outcome in changes if outcome.card for line in outcome.card.lines]
    lines = list(dict.fromkeys(warnings + [line for line in card_lines if isinstance(line, str)]))
    whose, instead = "the other group's", []
    if source is here:
        whose = "this group's"
        if not any(_rules_differ(record, differing[0]) for record in differing):
            instead = [Button("Take theirs instead…", AgreeRules(differing[0].id))]
    lines = [f"This changes {count(len(changes), 'group')}:", *lines[:_MAX_LINES]]
    confirm(job.move, f"Play by {whose} rules everywhere?", lines, "Confirm", *instead)
    reply = job.reply(Card("The groups agree", ["Every group plays by the same house rules."]))
    async with job.db.transaction():
        if changes and changes[0][0] is here:
            _, outcome = changes.pop(0)
            reply = await job.commit(outcome, partial(outcome_reply, outcome=outcome))
        return await _save_changes(job, changes, reply)


def _extend_card(card: Card, lines: Sequence[Line], buttons: Sequence[Button]) -> Card:
    """Return the card with more lines, and with more buttons at the end of its last row."""
    rows = list(card.controls)
    last = rows.pop() if rows and not isinstance(rows[-1], Menu) else ()
    assert not isinstance(last, Menu)
    rows += [[*last, *buttons]] if last or buttons else []
    return replace(card, lines=[*card.lines, *lines], controls=rows)


def _extend_reply(reply: Reply, lines: Sequence[Line], buttons: Sequence[Button] = ()) -> Reply:
    return replace(reply, card=reply.card and _extend_card(reply.card, lines, buttons))


async def warn_after_move(job: Job, source: Record, target: Record, reply: Reply) -> Reply:
    """Add a warning if characters have moved to a group of their party with other house rules."""
    others = await _other_groups(job.db, source)
    if target.id not in (other.id for other in others) or not _rules_differ(source, target):
        return reply
    if source.split_in and not source.state.characters:
        warning = "⚠️ The house rules there differ from those that this group played by."
        return _extend_reply(reply, [warning])
    return _extend_reply(reply, [_RULES_DIFFER], [_AGREE_BUTTON])


async def warn_after_undo(job: Job, old: Record, new: Record, reply: Reply) -> Reply:
    """Add a warning if an undo, which affects one group, has left the groups' rules different."""
    others = await _other_groups(job.db, new) if _rules_differ(old, new) else []
    if any(_rules_differ(new, other) for other in others):
        return _extend_reply(reply, [_RULES_DIFFER], [_AGREE_BUTTON])
    return reply


def _flag_controls_alone(card: Card) -> Card:
    """Return the card with every button and menu set to change this group alone."""
    rows: list[Row] = [
        replace(row, move=_with_alone_flag(row.move, _ALONE))
        if isinstance(row, Menu)
        else [replace(button, move=_with_alone_flag(button.move, _ALONE)) for button in row]
        for row in card.controls
    ]
    lines = [*card.lines, "Changes here are for this group alone."]
    return replace(card, lines=lines, controls=rows)


async def annotate_rules_page(store: Store, caller: Caller, move: Move, reply: Reply) -> Reply:
    """If the reply is a page of /houserules, add which groups its changes reach."""
    card = reply.card
    page = card and (card.menu or card)
    if not (card and page and page.private and page.controls):
        return reply
    alone = _ALONE in move.confirmed
    is_preview = isinstance(move.action, LoadRules) and not (move.confirmed or card.menu)
    page = _flag_controls_alone(page) if alone else page
    if page.is_rules_panel or is_preview:
        try:
            async with store.session() as db:
                job = await Job.load(db, caller)
                others = await _other_groups(db, job.record)
        except (Refusal, StoreError):
            others = []  # a change that has been saved must still be shown
        if others and page.is_rules_panel:
            page = _annotate_panel(page, job, others, alone)
        elif others and not isinstance(first := page.controls[0], Menu):
            line = "It reaches every group of the split party."
            page = _extend_card(page, [line], [_this_group_alone_button(first[0].move)])
    return replace(reply, card=replace(card, menu=page) if card.menu else page)


def _annotate_panel(panel: Card, job: Job, others: Sequence[Record], alone: bool) -> Card:
    """Add to the main /houserules page a GM's switch of one group or all, and any warning."""
    if alone:
        lines, buttons = [], [Button("Change every group", HouseRule())]
    else:
        lines = ["A change of rule reaches every group of the split party."]
        buttons = [Button("Change this group alone", _with_alone_flag(HouseRule(), _ALONE))]
    if any(_rules_differ(job.record, other) for other in others):
        lines.append(_RULES_DIFFER)
        buttons.append(_AGREE_BUTTON)
    return _extend_card(panel, lines, buttons if job.actor.gm else [])


COMMANDS: Commands = {AgreeRules: agree_rules}
