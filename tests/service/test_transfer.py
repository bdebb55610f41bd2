"""/campaign export and /campaign import."""

import copy
import gzip
import json
from pathlib import Path

import pytest

from bot.service import transfer
from bot.service.caller import Caller
from bot.service.config import SetRuleset
from bot.service.service import Service
from bot.store import copying

FIXTURES = Path(__file__).parents[1] / "fixtures"
SAMPLE = json.loads((FIXTURES / "export-1-revisited.json").read_bytes())


async def exported(table):
    seen = await table.refused(table.do(table.gm, "campaign export"))
    return await seen.message.attachments[0].read()


async def load(table, data):
    return await table.do(table.admin, "campaign import", file=("campaign.json.gz", data))


@pytest.fixture
async def abroad(world):
    return await (await world.new_server()).table()


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data,
        gzip.decompress,
        lambda data: (
            json.dumps(json.loads(gzip.decompress(data)), indent=1)
            .replace("\n", "\r\n")
            .encode("utf-16")
        ),
        lambda data: b"\xef\xbb\xbf" + gzip.decompress(data),
    ],
    ids=["zipped", "unzipped", "notepad", "bom"],
)
async def test_a_campaign_moves_between_servers_with_its_history_and_no_gm(
    revisited, abroad, resave
):
    await revisited.adjust("Bran", hp=10)
    await revisited.rest("short")
    await revisited.do(revisited.bob, "heal", [12], patient="Bran", method="check")
    assert "/config gm" in await load(abroad, resave(await exported(revisited)))
    assert abroad.state == revisited.state and "12 + 5 = 17" in await abroad.do(abroad.ann, "log")
    await abroad.refused(abroad.do(abroad.admin, "undo"), "Only a GM")
    await abroad.do(abroad.admin, "config gm", who=abroad.gm)
    assert "Mira treats Bran" in await abroad.do(abroad.gm, "undo")
    assert "finished" in await abroad.press(abroad.gm, await abroad.do(abroad.gm, "rest"), "Finish")


@pytest.mark.parametrize(
    ("ruleset", "shown"), [("revisited", "HP 26/44"), ("xceptional", "Grace 0/3")]
)
async def test_exports_of_format_1_still_load(abroad, ruleset, shown):
    await load(abroad, (FIXTURES / f"export-1-{ruleset}.json").read_bytes())
    assert shown in await abroad.do(abroad.ann, "party")


async def test_characters_keep_their_order_whatever_the_files_is(abroad):
    file = copy.deepcopy(SAMPLE)
    file["state"]["characters"] = dict(reversed(file["state"]["characters"].items()))
    await load(abroad, json.dumps(file).encode())
    assert [c.name for c in abroad.state.characters.values()] == ["Bran", "Mira", "Guard"]


async def test_an_import_never_overwrites_a_campaign_playing_or_parked(revisited):
    data = await exported(revisited)
    await revisited.refused(load(revisited, data), "never replaces")
    await revisited.do(revisited.admin, "config ruleset", ruleset="xceptional")
    await revisited.press(
        revisited.admin, await revisited.do(revisited.admin, "config delete"), "Confirm"
    )
    await revisited.refused(load(revisited, data), "never replaces")


def spoiled(change):
    file = copy.deepcopy(SAMPLE)
    change(file, next(iter(file["state"]["characters"].values())))
    return json.dumps(file).encode()


BAD = {
    "cut off or damaged": gzip.compress(json.dumps(SAMPLE).encode())[:-20],
    "not a campaign export": b"[" * 10**5,
    "/character import": b'{"name": "Bran"}',
    "newer": spoiled(lambda file, _: file.update(version=6)),
    "no ruleset": spoiled(lambda file, _: file.update(ruleset="gurps")),
    "unknown field": spoiled(lambda file, _: file.update(gms=[1])),
    "more HP": spoiled(lambda _, hero: hero["sheet"].update(hp=45)),
    "9999": spoiled(lambda _, hero: hero["sheet"].update(kits=10_000)),
    "share a name": spoiled(lambda _, hero: hero.update(name="MIRA")),
    "house rule": spoiled(lambda file, _: file["state"].update(settings={"edition": "3"})),
    "undo history": spoiled(lambda file, _: file.update(history=[], undo_to=file["revision"] + 1)),
    "1,099,511,627,776 leaves no room": spoiled(lambda file, _: file["state"].update(clock=2**40)),
    "1,099,511,627,775 leaves no room": spoiled(
        lambda _, hero: hero["sheet"].update(awake=2**40 - 1)
    ),
    "1,099,511,627,774 leaves no room": spoiled(
        lambda file, _: file["history"][-1]["before"][0].update(clock=2**40 - 2)
    ),
    "an owner for": spoiled(lambda file, _: file["owners"].update({"18": 5})),
    "about a character": spoiled(
        lambda file, _: file["history"][0]["events"][0].update(about=[18])
    ),
    "too long": spoiled(
        lambda file, _: file["history"][0].update(events=[{"headline": ""}] * 20_001)
    ),
    "no history": spoiled(lambda file, _: file.pop("history")),
    "it is cut off": json.dumps(SAMPLE).encode()[:-1],
    "out of order": spoiled(lambda file, _: file["history"].reverse()),
    "before entry": spoiled(
        lambda file, _: file["history"][-1]["before"][0].update(settings={"edition": "3"})
    ),
}
TOO_LARGE = {
    "over 64 MiB": lambda: gzip.compress(b" " * (65 << 20), 1),
    "over 4 MiB": lambda: spoiled(lambda file, _: file["history"].append(["abc"] * 2**20)),
    "over 500,000": lambda: gzip.compress(
        spoiled(lambda file, _: file.update(history=[{}] * 500_001))
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("cause", TOO_LARGE)
async def test_too_large_a_file_is_refused_before_anything_changes(abroad, cause):
    await abroad.refused(load(abroad, TOO_LARGE[cause]()), cause)


@pytest.mark.parametrize("cause", BAD)
async def test_a_bad_file_is_refused_before_anything_changes(abroad, cause):
    await abroad.refused(load(abroad, BAD[cause]), cause)


async def test_text_in_an_imported_history_stays_text(abroad):
    await load(
        abroad,
        spoiled(lambda file, _: file["history"][-1]["events"][0].update(lines=["[a](b)\n# @here"])),
    )
    assert "\\[a\\](b) \\# @\u200bhere" in await abroad.do(abroad.ann, "log")


async def test_too_long_a_history_loses_its_oldest_entries_and_says_so(
    revisited, abroad, monkeypatch
):
    for amount in range(1, 60):
        await revisited.do(revisited.gm, "kits", character="Bran", amount=amount)
    monkeypatch.setattr(transfer, "MAX_UPLOAD", 1500)
    seen = await revisited.do(revisited.gm, "campaign export")
    data = await seen.message.attachments[0].read()
    assert "were left out" in seen and len(data) <= 1500
    await load(abroad, data)
    assert abroad.state == revisited.state and "gains 59" in await abroad.do(abroad.ann, "log")


async def test_the_reply_says_to_download_the_file(revisited):
    assert "Download the file now" in await revisited.do(revisited.gm, "campaign export")


async def test_an_import_that_loses_its_channel_meanwhile_leaves_nothing(abroad, monkeypatch):
    fill = copying.insert_history

    async def overtaken(store, *arguments):
        await fill(store, *arguments)
        rival = Caller(1, 1, abroad.server.guild.id, abroad.channel.id, admin=True)
        await Service(store, None).perform(rival, SetRuleset("xceptional"))

    monkeypatch.setattr(copying, "insert_history", overtaken)
    assert "never replaces" in await load(abroad, json.dumps(SAMPLE).encode())
    assert abroad.world.sql("SELECT ruleset FROM campaign") == [("xceptional",)]
