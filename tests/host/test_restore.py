"""`respite check` and `respite restore`, and buttons drawn since the backup."""

import copy
import shutil
import signal
from pathlib import Path

import pytest

from bot.store import backups
from tests.support.hosted import (
    FORMAT_1,
    RUN,
    Party,
    execute,
    respite,
    restore,
    sql,
    until,
)


def state(wire):
    return sql(wire, "SELECT state, revision FROM campaign")


async def test_backup_while_running_then_restore_over_a_crashed_database(wire, bot, party):
    await party.do("damage", character="Bran", amount=1)
    assert await respite(wire, "backup", "copy.db") == (0, "Backed up to copy.db.\n")
    status, output = await respite(wire, "backup", "copy.db")
    assert status == 1 and "already" in output
    await party.do("damage", character="Bran", amount=1)
    await bot.stop(signal.SIGKILL)
    status, output = await respite(wire, "restore", "copy.db")
    assert status == 0 and party.sheet("Bran")["hp"] == 9998
    assert "1 campaign" in (await respite(wire, "check"))[1]
    (kept,) = backups.folder(wire.folder / "respite.db").glob("before-restore-*.db")
    assert "9997" in sql(wire, "SELECT state FROM campaign", file=kept)[0][0]
    await wire.start_bot(RUN)
    assert "HP 9998/9999" in (await party.do("party")).text


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE campaign SET state = json_set(state, '$.characters.2.sheet.hp', 45) WHERE id = 1",
        "UPDATE journal SET before = '[]' WHERE before NOTNULL",
        "DELETE FROM journal WHERE seq = 3",
    ],
)
async def test_check_looks_inside_rows_and_restore_refuses_what_it_fails(wire, db, damage):
    bad = Path(shutil.copy(db, wire.folder / "bad.db"))
    execute(bad, damage)
    status, output = await respite(wire, "check", RESPITE_DB="bad.db")
    assert status == 1 and output.startswith("Campaign 1")
    status, output = await respite(wire, "restore", "bad.db")
    assert (
        status == 1
        and "Nothing was restored" in output
        and db.read_bytes() == FORMAT_1.read_bytes()
    )
    assert (await respite(wire, "restore", "bad.db", "--anyway"))[0] == 0


async def test_a_card_drawn_after_the_backup_does_not_approve_a_newer_rest(wire, bot, party):
    await party.do("damage", character="Bran", amount=9000)
    await respite(wire, "backup", "copy.db")
    cards = []
    # The same backup twice over: each future is its own.
    for _ in range(2):
        cards.append((await party.do("rest", kind="short")).message)
        bot = await restore(wire, bot)
    long = (await party.do("rest", kind="long")).message
    before = state(wire)
    for card in cards:
        reply = await wire.click(party.gm, card, "Approve")
        assert reply.ephemeral and "restored from a backup" in reply.text
        await until(lambda card=card: not card.components)
    assert state(wire) == before
    await wire.click(party.gm, long, "Approve")
    assert state(wire) != before


async def test_buttons_from_before_the_backup_work_and_a_later_copy_is_redrawn(wire, bot, party):
    await party.do("damage", character="Bran", amount=5)
    card = (await party.do("rest", kind="short")).message
    early = copy.deepcopy(card)
    await respite(wire, "backup", "copy.db")
    await wire.click(party.gm, card, "Approve")
    await restore(wire, bot)
    assert "restored from a backup" in (await wire.click(party.gm, card, "Finish")).text
    await until(lambda: any(c.get("label") == "Approve" for c in card.components))
    await wire.click(party.gm, early, "Approve")
    assert '"approved":true' in state(wire)[0][0]


async def test_a_discarded_campaigns_prompt_does_not_reach_the_one_with_its_number(wire, bot):
    channel = wire.guilds[0].channels[0]
    await respite(wire, "backup", "copy.db")
    party = await Party.gather(wire, channel)
    lobby = wire.guilds[0].channels[1]
    here = await party.do("config delete")
    elsewhere = await wire.slash(party.gm, lobby, "config delete", campaign=1)
    await restore(wire, bot)
    await Party.gather(wire, channel)
    for asked in (here, elsewhere):
        assert "restored" in (await wire.click(party.gm, asked.message, "Confirm")).text
    assert sql(wire, "SELECT id FROM campaign") == [(1,)]
