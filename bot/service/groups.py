"""One rulebook for a split party: a change of house rule reaches every group."""

from collections.abc import Callable, Sequence
from functools import partial
from random import SystemRandom

from msgspec.structs import replace

from bot.engine.actions import Action, Cancel, HouseRule, LoadRules, Move
from bot.engine.budget import Budget
from bot.engine.cards import Button, Card, Line, Mention, Menu, Row
from bot.engine.dice.rolls import FairDice
from bot.engine.formatting import count
from bot.engine.outcome import Outcome
from bot.engine.prompts import Ask, Confirm, confirm
from bot.engine.refusal import AlreadySo, Refusal
from bot.engine.state import Actor
from bot.play import moves
from bot.play.house_rules import FollowRules, panel_title, rules_of_the_game
from bot.service.caller import Caller
from bot.service.job import Commands, Job
from bot.service.replies import Reply, of_outcome
from bot.store import campaigns, journal
from bot.store.campaigns import Record
from bot.store.database import Session, Store, StoreError

# Marks among a move's confirmations. The first is handed on from page to page.
_ALONE, _ALONE_THIS_ONCE = 1, 2
_MOST_LINES = 30
_DIFFER = "⚠️ The groups of this split party play by different house rules."

Step = tuple[Record, Outcome]


class AgreeRules(Action, frozen=True):
    """Have every group play by the rules of one, which is this one unless it is named."""

    lasts = "campaign"
    source: int = 0


_AGREE = Button("Make them agree…", AgreeRules(), "primary")


async def _others(db: Session, record: Record) -> list[Record]:
    ids = await campaigns.relatives(db, record.id)
    found = [await campaigns.by_id(db, record.guild, id) for id in ids]
    return [other for other in found if other and other.ruleset is record.ruleset]


def _differ(one: Record, other: Record) -> bool:
    ours, theirs = one.game, other.game
    return rules_of_the_game(ours) != rules_of_the_game(theirs) and ours.rules != theirs.rules


def _played(record: Record, user: int, action: FollowRules, warnings: list[str]) -> Outcome | None:
    """Return what the change does in that group, if anything, noting what it would ask first."""
    move, actor = Move(action), Actor(user, gm=True)
    while True:
        try:
            dice, serial = FairDice(SystemRandom().randint), record.revision + 1
            return moves.apply(record.ruleset, record.state, actor, move, dice, serial)
        except AlreadySo:
            return None
        except Confirm as asked:
            warnings += [line for line in asked.card.lines if isinstance(line, str)]
            move = asked.accepted
        except Ask as asked:
            raise Refusal(" ".join(map(str, asked.card.lines))) from None


async def _plan(
    job: Job, changes: Sequence[tuple[Record, FollowRules]], others: Sequence[Record]
) -> tuple[list[Step], list[str]]:
    """Work out each group's change away from the lock. Return them, and any warnings."""
    warnings: list[str] = []

    def work() -> list[Step]:
        played = [(r, _played(r, job.caller.user, action, warnings)) for r, action in changes]
        return [(record, outcome) for record, outcome in played if outcome]

    here = job.record
    async with job.db.released() as store:
        steps = await store.slow_work.run(here.guild, work, Budget())
    now = await campaigns.by_id(job.db, here.guild, here.id)
    if now != here or await _others(job.db, here) != others:
        raise _Busy
    return steps, list(dict.fromkeys(warnings))[:_MOST_LINES]


class _Busy(Refusal):
    def __init__(self) -> None:
        super().__init__("Something else was done just then, so nothing was changed. Try again.")


async def _store(job: Job, steps: Sequence[Step], reply: Reply) -> Reply:
    """Store each other group's change as a step of its own undo, and tell it in its channel."""
    where: list[Line] = []
    then, author = list(reply.then), journal.Author(job.caller.user, gm=True)
    for old, outcome in steps:
        new = replace(old, state=outcome.campaign)
        new = await journal.save(job.db, old, new, outcome.events, author, undoable=True)
        if channel := await campaigns.channel_of(job.db, old.id):
            then.append((channel, of_outcome(new, outcome)))
            where.append(("It applies in ", Mention("channel", channel), " too."))
    if where and (card := reply.card):
        footer = "Each group has its own /undo. /houserules can change one group alone."
        reply = replace(reply, card=replace(card, lines=[*card.lines, *where], footer=footer))
    return replace(reply, then=tuple(then))


def _marked(move: Action | Move, mark: int) -> Move:
    move = move if isinstance(move, Move) else Move(move)
    if mark in move.confirmed or isinstance(move.action, Cancel):
        return move
    return replace(move, confirmed=(*move.confirmed, mark))


def _alone_button(move: Action | Move) -> Button:
    return Button("This group alone", _marked(move, _ALONE_THIS_ONCE))


async def commit(job: Job, outcome: Outcome, answer: Callable[[Record], Reply]) -> Reply:
    """Store an outcome. If it changes the rules of the game, so do the other groups."""
    old, new = job.record.state, outcome.campaign
    if (old.settings, old.house_rules) == (new.settings, new.house_rules):
        return await job.commit(outcome, answer)
    was, now = (rules_of_the_game(job.record.ruleset.bind(state)) for state in (old, new))
    if was == now or not (others := await _others(job.db, job.record)):
        return await job.commit(outcome, answer)
    if {_ALONE, _ALONE_THIS_ONCE} & set(job.move.confirmed):
        reply = await job.commit(outcome, answer)
        return _with(reply, ["It is for this group alone."])
    alone = _alone_button(job.move)
    try:
        steps, warnings = await _plan(job, [(o, FollowRules(was, now)) for o in others], others)
    except _Busy:
        raise
    except Refusal as why:
        lines = str(why).splitlines()
        buttons = [alone, Button("Cancel", Cancel())]
        raise Ask("Another group cannot take this change", lines, buttons) from None
    if warnings:
        confirm(job.move, "Change it in the other groups too?", warnings, "Confirm", alone)
    async with job.db.transaction():
        return await _store(job, steps, await job.commit(outcome, answer))


async def agree(job: Job, action: AgreeRules) -> Reply:
    job.require_gm("change the house rules")
    here, others = job.record, await _others(job.db, job.record)
    source = next((r for r in (here, *others) if r.id == (action.source or here.id)), None)
    if source is None:
        raise Refusal("That group has rejoined, so nothing was changed.")
    rules = rules_of_the_game(source.game)
    behind = [record for record in (here, *others) if _differ(record, source)]
    if not behind:
        raise Refusal("Every group plays by the same house rules already.")
    changes = [(record, FollowRules(rules_of_the_game(record.game), rules)) for record in behind]
    steps, warnings = await _plan(job, changes, others)
    told = [line for _, outcome in steps if outcome.card for line in outcome.card.lines]
    lines = list(dict.fromkeys([*warnings, *(line for line in told if isinstance(line, str))]))
    whose, instead = "the other group's", []
    if source is here:
        whose = "this group's"
        if not any(_differ(record, behind[0]) for record in behind):
            instead = [Button("Take theirs instead…", AgreeRules(behind[0].id))]
    lines = [f"This changes {count(len(steps), 'group')}:", *lines[:_MOST_LINES]]
    confirm(job.move, f"Play by {whose} rules everywhere?", lines, "Confirm", *instead)
    reply = job.reply(Card("The groups agree", ["Every group plays by the same house rules."]))
    async with job.db.transaction():
        if steps and steps[0][0] is here:
            _, outcome = steps.pop(0)
            reply = await job.commit(outcome, partial(of_outcome, outcome=outcome))
        return await _store(job, steps, reply)


def _extended(card: Card, lines: Sequence[Line], buttons: Sequence[Button]) -> Card:
    rows = list(card.controls)
    last = rows.pop() if rows and not isinstance(rows[-1], Menu) else ()
    assert not isinstance(last, Menu)
    rows += [[*last, *buttons]] if last or buttons else []
    return replace(card, lines=[*card.lines, *lines], controls=rows)


def _with(reply: Reply, lines: Sequence[Line], buttons: Sequence[Button] = ()) -> Reply:
    return replace(reply, card=reply.card and _extended(reply.card, lines, buttons))


async def after_move(job: Job, source: Record, target: Record, reply: Reply) -> Reply:
    """Say so if characters have gone to a group of their party whose rules differ."""
    others = await _others(job.db, source)
    if target.id not in (other.id for other in others) or not _differ(source, target):
        return reply
    if source.split_in and not source.state.characters:
        return _with(
            reply, ["⚠️ The house rules there differ from those that this group played by."]
        )
    return _with(reply, [_DIFFER], [_AGREE])


async def after_undo(job: Job, old: Record, new: Record, reply: Reply) -> Reply:
    """Say so if an undo, which is one group's own, has left the groups with different rules."""
    if _differ(old, new) and any(_differ(new, other) for other in await _others(job.db, new)):
        return _with(reply, [_DIFFER], [_AGREE])
    return reply


def _kept_alone(card: Card) -> Card:
    rows: list[Row] = [
        replace(row, move=_marked(row.move, _ALONE))
        if isinstance(row, Menu)
        else [replace(button, move=_marked(button.move, _ALONE)) for button in row]
        for row in card.controls
    ]
    return replace(
        card, lines=[*card.lines, "Changes here are for this group alone."], controls=rows
    )


async def on_pages(store: Store, caller: Caller, move: Move, reply: Reply) -> Reply:
    """Add to a page of /houserules whom its changes reach, and whether the groups differ."""
    card = reply.card
    page = card and (card.menu or card)
    if not (card and page and page.private and page.controls):
        return reply
    alone = _ALONE in move.confirmed
    is_panel = page.title in map(panel_title, store.rulesets.values())
    is_preview = isinstance(move.action, LoadRules) and not (move.confirmed or card.menu)
    page = _kept_alone(page) if alone else page
    if is_panel or is_preview:
        try:
            async with store.session() as db:
                job = await Job.load(db, caller)
                others = await _others(db, job.record)
        except (Refusal, StoreError):
            others = []  # a change that has been made must still be told
        if others and is_panel:
            page = _for_groups(page, job, others, alone)
        elif others and not isinstance(first := page.controls[0], Menu):
            line = "It reaches every group of the split party."
            page = _extended(page, [line], [_alone_button(first[0].move)])
    return replace(reply, card=replace(card, menu=page) if card.menu else page)


def _for_groups(panel: Card, job: Job, others: Sequence[Record], alone: bool) -> Card:
    lines = [] if alone else ["A change of rule reaches every group of the split party."]
    buttons = [
        Button("Change every group", HouseRule())
        if alone
        else Button("Change this group alone", _marked(HouseRule(), _ALONE))
    ]
    if any(_differ(job.record, other) for other in others):
        lines.append(_DIFFER)
        buttons.append(_AGREE)
    return _extended(panel, lines, buttons if job.author.gm else [])


COMMANDS: Commands = {AgreeRules: agree}
