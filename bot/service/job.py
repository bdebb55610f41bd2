"""One request, with its campaign loaded and the database lock held."""

from dataclasses import dataclass

from bot.rules.actions import Action, Move
from bot.rules.cards import Card
from bot.rules.state import Actor, Event
from bot.rules.stops import Refusal, require_gm
from bot.service.messages import Caller, Reply, Stamp
from bot.store import campaigns, journal
from bot.store.campaigns import Record
from bot.store.database import Session

NO_CAMPAIGN = (
    "No ruleset is set in this channel. Someone with Manage Server can start one with "
    "/config ruleset."
)


def actor_in(record: Record, caller: Caller) -> Actor:
    named = (
        gm.id == caller.user if gm.kind == "user" else gm.id in caller.roles for gm in record.gms
    )
    return Actor(caller.user, gm=any(named))


def stamp_of(record: Record | None) -> Stamp:
    if record is None:
        return Stamp()
    return Stamp(record.id, record.revision, record.state.rest.id if record.state.rest else 0)


@dataclass
class Job:
    db: Session
    caller: Caller
    move: Move
    found: Record | None
    step: str | None = None

    @classmethod
    async def load(cls, db: Session, caller: Caller) -> "Job":
        """For a request that is not an action: a file, or autocomplete."""
        found = await campaigns.in_channel(db, caller.guild, caller.channel, caller.parent)
        return cls(db, caller, Move(Action()), found.record)

    @property
    def record(self) -> Record:
        if self.found is None:
            raise Refusal(NO_CAMPAIGN)
        return self.found

    @property
    def author(self) -> journal.Author:
        return journal.Author(self.caller.user, self.caller.interaction, self.step)

    def require_admin(self) -> None:
        if not self.caller.admin:
            raise Refusal("That needs the Manage Server permission. Ask a server admin.")

    def require_gm(self, deed: str) -> None:
        require_gm(actor_in(self.record, self.caller), deed)

    async def note(self, record: Record, headline: str) -> None:
        """Journal an admin's change. A GM's /undo passes over these."""
        await journal.save(self.db, record, record, [Event(headline)], self.author, undoable=False)

    def reply(self, card: Card) -> Reply:
        return Reply(card, stamp_of(self.found))
