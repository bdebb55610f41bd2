"""Campaigns that version 0.4.0 played, in one database and as an export each.

Ann plays Bran (44 HP, 5d10, Con +2), Bob Mira, Cy Kestrel and Dee Odo.

| Name | Ruleset | How it was left |
|---|---|---|
| mid-plan | revisited | Ticks rations. A short rest, after a long one. Bran has updated his HP from 10 to 8, and has 3 dice. He and Mira (12 HP) have accepted, and wait for Odo's 10 kits. Mira has promised Bran a check. Kestrel chose Without kits, spent 2 dice, and took 2 damage. Odo's Accept, which ended the rest, is undone |
| every-order | revisited | Between them, six characters have every standing order. Pip and Sam, who had orders too, are deleted. Damage to Odo is undone from under Sam's deletion |
| plain | 5e | `kit_dependency` is on, in a short rest. Bran (14 HP) has accepted, and waits for Mira's 10 kits. He came from Healing Revisited with both orders at `suggested` |
| mid-night | xceptional | A night. Bran, on Rage 1/3, has accepted and waits for Mira. Kestrel's Accept is undone |

`MID_ERASURE` is the same database, stopped once it had begun to erase Cy's data.

`NOTES` has the ids, and each state that the same version passed through when undoing everything:
at once (`undone`), and after a Redo of the entry `undo` (`redone`).
"""  # noqa: E501

import gzip
import itertools
import json
from pathlib import Path

from bot.engine.cards import Mention
from bot.games.dnd5e.rules.rest import Progress
from bot.service.caller import Caller
from bot.service.config import SetGM
from bot.service.uploads import Upload
from bot.store import campaigns
from tests.support.monkey.hands import Hands

FIXTURES = Path(__file__).parents[1] / "fixtures"
DATABASE = FIXTURES / "database-4.db"
MID_ERASURE = FIXTURES / "database-4-mid-erasure.db.gz"
NOTES = json.loads(gzip.decompress((FIXTURES / "database-4-undone.json.gz").read_bytes()))
NAMES = list(NOTES["campaigns"])
SERVER, GM, ANN, BOB, CY, DEE = (NOTES[key] for key in ("server", "gm", "ann", "bob", "cy", "dee"))
_INTERACTIONS = itertools.count(10_000)


def export_of(name):
    return (FIXTURES / f"export-4-{name}.json.gz").read_bytes()


def decoded(ruleset, old):
    """Return an older format's state with all that it should keep, apart from its orders."""
    state = json.loads(json.dumps(old))
    for character in state.get("characters", {}).values():
        character.pop("orders", None)
    for member in state.get("rest", {}).get("members", {}).values():
        if ruleset.key == "xceptional":
            member["accepted"] = member.pop("following", False)
            continue
        member.pop("following", None)
        member.pop("no_kits", None)
        kept = member["progress"].keys() & Progress.__struct_fields__
        member["progress"] = {name: member["progress"][name] for name in kept}
    return campaigns.state_decoder(ruleset).decode(json.dumps(state))


class OldCampaign(Hands):
    """The campaign of that name, in a store that was opened on a copy of `DATABASE`."""

    def __init__(self, store, name):
        ruleset = json.loads(gzip.decompress(export_of(name)))["ruleset"]
        super().__init__(store, ruleset, 1, NOTES["campaigns"][name]["channel"])

    def caller(self, user, channel=None):
        return Caller(next(_INTERACTIONS), user, SERVER, channel or self.channel, admin=user == GM)

    async def adopt(self, data, channel):
        async def download():
            return data

        reply = await self.service.import_campaign(
            self.caller(GM, channel), Upload(len(data), download)
        )
        await self.do(GM, SetGM(Mention("user", GM)), channel)
        return reply

    async def record(self, channel=None):
        async with self.store.session() as db:
            return (await campaigns.in_channel(db, SERVER, channel or self.channel, None)).record
