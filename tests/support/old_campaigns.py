"""Playing on in the campaigns that older versions left in `tests/fixtures`."""

import gzip
import itertools
import json
from pathlib import Path

from bot.engine.cards import Mention
from bot.service.caller import Caller
from bot.service.config import SetGM
from bot.service.uploads import Upload
from bot.store import campaigns
from tests.support.monkey.hands import Hands

FIXTURES = Path(__file__).parents[1] / "fixtures"
_INTERACTIONS = itertools.count(10_000)


def read_notes(version):
    return json.loads(
        gzip.decompress((FIXTURES / f"database-{version}-undone.json.gz").read_bytes())
    )


def read_export(version, name):
    return (FIXTURES / f"export-{version}-{name}.json.gz").read_bytes()


class OldCampaign(Hands):
    """The campaign of that name, in a store that was opened on a copy of that format's database."""

    def __init__(self, version, store, name):
        notes = read_notes(version)
        ruleset = json.loads(gzip.decompress(read_export(version, name)))["ruleset"]
        super().__init__(store, ruleset, 1, notes["campaigns"][name]["channel"])
        self.server, self.gm = notes["server"], notes["gm"]

    def caller(self, user, channel=None):
        channel = channel or self.channel
        return Caller(next(_INTERACTIONS), user, self.server, channel, admin=user == self.gm)

    async def adopt(self, data, channel):
        async def download():
            return data

        reply = await self.service.import_campaign(
            self.caller(self.gm, channel), Upload(len(data), download)
        )
        await self.do(self.gm, SetGM(Mention("user", self.gm)), channel)
        return reply

    async def record(self, channel=None):
        async with self.store.session() as db:
            found = await campaigns.in_channel(db, self.server, channel or self.channel, None)
        return found.record

    async def sheet(self, name):
        characters = (await self.record()).state.characters.values()
        return next(c.sheet for c in characters if c.name == name)
