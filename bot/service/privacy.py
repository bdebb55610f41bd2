"""/privacy: showing a person what is stored about them, and erasing it."""

import logging
from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.cards import Button, Card, Line, Link, Section
from bot.engine.formatting import count, join_and
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.service import erasing
from bot.service.caller import is_blocked
from bot.service.job import Commands, Job
from bot.service.replies import Reply
from bot.store import backups, erasure
from bot.store.database import Stopping, Store, StoreError
from bot.store.erasure import UserData

logger = logging.getLogger("respite")

_MAX_NAMED = 10


class ShowPrivacy(Action, frozen=True):
    """/privacy, with the URLs of any policy and terms that the host has set in Discord."""

    lasts = "always"
    policy: str | None = None
    terms: str | None = None


class Erase(Action, frozen=True):
    lasts = "always"
    everywhere: bool = False


async def _find_user_data(store: Store, user: int, guild: int | None) -> list[UserData]:
    """Return what each campaign holds about a user, in one server or, with None, in all."""
    async with store.batch():
        return await store.read(erasure.find_user_data, store, user, guild)


async def _campaign_section(store: Store, data: UserData, user: int) -> Section:
    lines = [f"Character: {name}" for name in data.names]
    if data.deleted:
        lines.append(f"The history of {count(data.deleted, 'deleted character')}")
    if data.gm:
        lines.append("You are named as a GM")
    async with store.batch():
        actions = await store.read(erasure.count_actions, data.campaign, user)
    lines.append(f"{count(actions, 'action')} of yours in the log")
    return Section(f"Campaign {data.campaign} · {data.title}", lines)


async def show_privacy(job: Job, action: ShowPrivacy) -> Reply:
    user = job.caller.user
    async with job.db.released() as store:
        everywhere = await _find_user_data(store, user, None)
        here = [data for data in everywhere if data.guild == job.caller.guild]
        sections = [await _campaign_section(store, data, user) for data in here]
    lines: list[Line] = [
        "Respite keeps your Discord user id, your characters' names and numbers, and a log of "
        "what you did with it and when. It sees a message only when someone uses Read into "
        "Respite on it, and keeps only the names and numbers that are saved.",
        f"Backups last {backups.KEEP_DAYS} days. A server's data goes {erasing.GRACE_DAYS} "
        "days after the bot is removed.",
    ]
    under_way = await erasure.is_under_way(job.db, user)
    if under_way:
        lines.append("The erasure that you asked for is still under way.")
    if job.record_or_none and is_blocked(job.record_or_none, job.caller):
        lines.append(
            "You are blocked from this campaign. A hash of your id is kept for that, even after "
            "you erase."
        )
    elif not (here or under_way):
        lines.append("Nothing is stored about you in this server.")
    buttons = [Button("Erase", Erase(), "danger")] if here else []
    if elsewhere := len(everywhere) - len(here):
        lines.append(f"You are also in {count(elsewhere, 'campaign')} in other servers.")
        buttons.append(Button("Erase in every server", Erase(everywhere=True), "danger"))
    for label, url in ("Privacy policy", action.policy), ("Terms of service", action.terms):
        if url:  # a bracket would end the link early
            lines.append((Link(label, url.replace("(", "%28").replace(")", "%29")),))
    return Reply(Card("Your data", lines, sections, [buttons], private=True))


def _warning_lines(found: Sequence[UserData], guild: int) -> list[str]:
    """List what will be erased. Naming the characters stops an old Confirm erasing a new one."""
    lines = [
        "Your characters, their history and your id go from "
        f"{count(len(found), 'campaign')}, for good."
    ]
    names = [name for data in found if data.guild == guild for name in data.names]
    named = names[:_MAX_NAMED]
    if more := sum(len(data.names) for data in found) - len(named):
        named.append(count(more, "other character" if named else "character"))
    if named:
        lines.append(f"That erases {join_and(named)}.")
    lines.append("The others play on, and are told that someone has left.")
    if alone := sum(data.only_gm for data in found):
        lines.append(
            f"⚠️ You are the only GM of {count(alone, 'campaign')}. Nobody there can approve a rest "
            "or undo until an admin names another with /config gm."
        )
    return lines


async def erase(job: Job, action: Erase) -> Reply:
    """Ask the caller to confirm, and then erase their data from this server or from all."""
    db, user = job.db, job.caller.user
    guild = None if action.everywhere else job.caller.guild
    async with db.released() as store:
        found = await _find_user_data(store, user, guild)
    if not found:
        raise Refusal("There is nothing of yours left to erase. /privacy shows what is stored.")
    confirm(job.move, "Erase your data?", _warning_lines(found, job.caller.guild))
    queued = await erasing.queue_erasure(db, user, guild, found)
    async with db.released() as store:
        return await _finish_and_announce(store, queued)


async def _finish_and_announce(store: Store, queued: Sequence[int]) -> Reply:
    """Finish a queued erasure and announce it. If that fails, the host's timers do both later."""
    try:
        await erasing.finish_erasures(store, queued)
        finished = await store.in_session(erasure.take_unannounced, queued)
        reply = await erasing.build_notices(store, finished)
    except (Stopping, StoreError) as error:
        logger.warning("An erasure will be finished later: %s", error)
        status = (
            "I was interrupted, and will finish as soon as I can. You need do nothing more, and "
            "any character that you make from now on stays."
        )
        return Reply(_result_card("Your data is being erased", status))
    status = f"It is gone from {count(len(queued), 'campaign')}."
    return replace(reply, card=_result_card("Your data is erased", status))


def _result_card(title: str, status: str) -> Card:
    lines = [
        status,
        f"Backups lose it within {backups.KEEP_DAYS} days, and restoring one erases it again.",
        "Messages already posted in Discord, and files that a GM has exported, are not changed.",
    ]
    return Card(title, lines, tone="good", private=True)


COMMANDS: Commands = {ShowPrivacy: show_privacy, Erase: erase}
