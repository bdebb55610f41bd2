"""One request, with its campaign loaded and the database lock held."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from bot.engine.actions import Action, Move
from bot.engine.cards import Card
from bot.engine.dice.rolls import Dice
from bot.engine.outcome import Outcome
from bot.engine.prompts import require_gm
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Event
from bot.service.caller import Caller, actor_in, require_unblocked, stamp_of
from bot.service.replies import Reply
from bot.store import campaigns, erasure, history, journal
from bot.store.campaigns import Record
from bot.store.database import Session

NO_CAMPAIGN = (
    "No ruleset is set in this channel. Someone with Manage Server can start one with "
    "/config ruleset."
)
ERASURE_UNDER_WAY = "Someone's data is being erased from this campaign. Try again in a minute."

MAX_CAMPAIGNS = 100
MAX_REJOINED = 500


@dataclass
class Job:
    db: Session
    caller: Caller
    move: Move
    record_or_none: Record | None  # None if the channel has no campaign
    press_key: str | None = None
    dice: Dice | None = None  # the service's dice; None if the request is not an action

    @classmethod
    async def load(cls, db: Session, caller: Caller) -> "Job":
        """Return the job for a file or autocomplete, not an action. Refuse a blocked caller."""
        found = await campaigns.in_channel(db, caller.guild, caller.channel, caller.parent)
        require_unblocked(found.record, caller)
        return cls(db, caller, Move(Action()), found.record)

    @property
    def record(self) -> Record:
        """Return the channel's campaign, or refuse if there is none."""
        if self.record_or_none is None:
            raise Refusal(NO_CAMPAIGN)
        return self.record_or_none

    @property
    def actor(self) -> Actor:
        return actor_in(self.record, self.caller)

    @property
    def author(self) -> journal.Author:
        gm = self.record_or_none is not None and self.actor.gm
        return journal.Author(self.caller.user, self.caller.interaction, self.press_key, gm)

    def require_admin(self) -> None:
        if not self.caller.admin:
            raise Refusal("That needs the Manage Server permission. Ask a server admin.")

    def require_gm(self, deed: str) -> None:
        """Refuse unless the caller is a GM. `deed` is a verb phrase for the refusal's text."""
        require_gm(self.actor, deed)

    async def require_no_erasure(self, record: Record) -> None:
        """Refuse while someone's data is being erased from this campaign."""
        if record.id in await erasure.campaigns_being_erased(self.db):
            raise Refusal(ERASURE_UNDER_WAY)

    async def require_campaign_room(self, resuming: int | None = None) -> None:
        """Refuse if a new campaign, or campaign `resuming`, would pass the server's limit.

        Splits that have rejoined do not count, and have a limit of their own.
        """
        guild = self.caller.guild
        rejoined = await campaigns.rejoined_ids(self.db, guild)
        if resuming is not None and resuming not in rejoined:
            return  # it is counted already
        if await campaigns.count_in_guild(self.db, guild) - len(rejoined) >= MAX_CAMPAIGNS:
            raise Refusal(
                f"This server has {MAX_CAMPAIGNS} campaigns, which is the limit. "
                "Remove one with /config delete first."
            )

    async def require_under_split_limit(self) -> None:
        """Refuse if the server is at its limit of campaigns, or of splits that have rejoined."""
        await self.require_campaign_room()
        if len(await campaigns.rejoined_ids(self.db, self.caller.guild)) >= MAX_REJOINED:
            raise Refusal(
                f"This server keeps the logs of {MAX_REJOINED} splits that have rejoined, which is "
                "the limit. Name a thread that has had one, or have an admin clear them in "
                "/config show."
            )

    async def commit(self, outcome: Outcome, make_reply: Callable[[Record], Reply]) -> Reply:
        """Save the outcome if it logged anything, and return `make_reply` of the new record."""
        old = self.record
        new = replace(old, state=outcome.campaign)
        if not outcome.events:
            return make_reply(new)
        # A choice such as /character use is an undo step only if it changed something else too.
        action = self.move.action
        is_step = action.undoable or history.with_current_choices(old.state, new.state) != new.state
        change = journal.prepare(old, new, outcome.events, self.author, is_step, outcome.rest_step)
        reply = make_reply(change.record)  # first, so a card that cannot be made changes nothing
        await journal.commit(self.db, change)
        return reply

    async def log_admin_change(self, record: Record, headline: str) -> None:
        """Log an administrative change, in an entry that /undo passes over."""
        await journal.save(self.db, record, record, [Event(headline)], self.author, undoable=False)

    def reply(self, card: Card) -> Reply:
        """Return a reply whose buttons are stamped with the campaign as it was loaded."""
        return Reply(card, stamp_of(self.record_or_none))


Commands = Mapping[type[Action], Callable[[Job, Any], Awaitable[Reply]]]
