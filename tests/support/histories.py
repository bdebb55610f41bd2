"""Long campaigns for the real process, made by stretching the export of a short one."""

import gzip
import json

from tests.support.hosted import Party
from tests.wire.model import Upload

STURDY = ("9999", "20d10", "+2", "+5", "100")


def stretched(file, entries, characters=0):
    """Its last entry is repeated, and its last character is copied to the bench."""
    *history, last = file["history"]
    file = {**file, "revision": entries, "undo_to": entries, "history": "@"}
    present = file["state"]["characters"]
    model = list(present.values())[-1]
    extras = range(last["seq"], last["seq"] + characters - len(present))
    copies = {id: {**model, "id": id, "name": f"Extra {id}", "away": True} for id in extras}
    file["state"] = {**file["state"], "characters": present | copies}
    texts = [json.dumps(entry) for entry in history]
    for seq in range(last["seq"], entries + 1):
        entry = {**last, "seq": seq, "at": last["at"] + 7 * seq}
        if seq > last["seq"]:
            entry["previous"] = seq - 1
        if file["version"] > 1:
            entry["before"] = [_varied(edit, seq) for edit in last["before"]]
        texts.append(json.dumps(entry, separators=(",", ":"), ensure_ascii=False))
    text = json.dumps(file).replace('"@"', f"[{','.join(texts)}]")
    return Upload("campaign.json.gz", gzip.compress(text.encode(), 1))


def _varied(edit, seq):
    return {**edit, "to": edit["to"] - seq % 50} if edit["at"][-1] == "hp" else edit


class Saga(Party):
    """Its newest entry is Mira's player healing Bran, so erasing them must rewrite each copy."""

    @classmethod
    async def begin(cls, wire, channel):
        saga = await cls.gather(wire, channel, Bran=STURDY, Mira=STURDY)
        await saga.do("damage", character="Bran", amount=100)
        heal = {"patient": "Bran", "healer": "Mira", "method": "magic", "amount": 1}
        await saga.do("heal", saga.players["Mira"], **heal)
        (data,) = (await saga.do("campaign export")).attachments.values()
        saga.file = json.loads(gzip.decompress(data))
        await saga.delete()
        return saga

    async def load(self, upload):
        reply = await self.do("campaign import", file=upload)
        if "imported" in reply.text:
            await self.do("config gm", who=self.gm)
        return reply

    async def delete(self):
        return await self.wire.click(self.gm, (await self.do("config delete")).message, "Confirm")

    async def ask_to_erase(self):
        """The message with Confirm on it, for Mira's player."""
        player = self.players["Mira"]
        shown = await self.do("privacy", player)
        await self.wire.click(player, shown.message, "Erase")
        return shown.message
