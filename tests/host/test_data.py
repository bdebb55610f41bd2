"""The database file: what is refused, migrations, and servers that leave."""

import json
import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from bot.catalogue import RULESETS
from bot.store import backups, opening
from bot.store.database import StoreError
from bot.store.opening import open_store
from tests.support.hosted import DAY, FORMAT_1, RUN, Party, execute, respite, sql, until
from tests.wire.model import APP_ID, Channel, Guild, User


def overwrite(path, start, length):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * length)


SPOILERS = {
    "newer version": lambda path: execute(path, "PRAGMA user_version = 99"),
    "damaged;": lambda path: overwrite(path, 4096, 8192),
    "not a database": lambda path: overwrite(path, 0, 100),
    "is damaged": lambda path: overwrite(path, path.read_bytes().index(b"CREATE TABLE journal"), 1),
    "another program": lambda path: execute(path, "PRAGMA application_id = 7"),
}


@pytest.mark.parametrize("cause", SPOILERS)
async def test_a_file_that_cannot_be_used_gets_a_plain_message_and_is_untouched(wire, db, cause):
    SPOILERS[cause](db)
    before = db.read_bytes()
    status, output = await respite(wire, "run")
    assert status == 1 and cause in output and len(output.splitlines()) == 1
    for command in (["check"], ["backup", "copy.db"]):
        status, output = await respite(wire, *command)
        assert status == 1 and len(output.splitlines()) == 1
    assert db.read_bytes() == before and not (wire.folder / "copy.db").exists()


async def test_an_emptied_file_is_not_taken_for_a_new_database(wire, db):
    backups.make_backup(db, "daily")
    db.write_bytes(b"")
    status, output = await respite(wire, "run")
    assert status == 1 and "respite restore" in output


async def test_a_read_only_file(wire, db):
    execute(db, "PRAGMA journal_mode = WAL")
    db.chmod(0o400)
    before = db.read_bytes()
    # Root may write to anything, unless it gives that up.
    as_user = []
    if os.geteuid() == 0:
        as_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"]
    bot = await wire.launch([*as_user, *RUN])
    assert await bot.wait() == 1 and "read-only" in bot.log and db.read_bytes() == before
    db.chmod(0o600)
    await wire.start_bot([*as_user, *RUN])


async def test_a_second_process_is_turned_away_and_the_first_plays_on(wire, party):
    (wire.folder / "alias.db").symlink_to("respite.db")
    for command, env in (["run"], {"RESPITE_DB": "alias.db"}), (["restore", str(FORMAT_1)], {}):
        status, output = await respite(wire, *command, **env)
        assert status == 1 and "Another Respite" in output
    assert "Bran" in (await party.do("party")).text


async def test_a_database_of_format_1_opens_whole_and_plays_on(wire, db):
    ((guild, gms),) = sql(wire, "SELECT DISTINCT guild, gms FROM campaign")
    gm = User(json.loads(gms)[0]["id"])
    seats = sql(wire, "SELECT id FROM channel ORDER BY campaign")
    channels = tuple(Channel(id, guild) for (id,) in seats)
    wire.guilds.append(Guild(guild, guild + 1, channels))
    await wire.start_bot(RUN)
    revisited, xceptional = Party(wire, channels[0], "revisited"), Party(wire, channels[1], "")
    assert revisited.sheet("Bran")["hp"] == 26
    for party in (revisited, xceptional):
        card = (await party.do("rest", gm)).message
        await party.press(gm, card, "Finish")
        assert "finished" in card.text
    assert xceptional.sheet("Bran")["scores"] == [3, 2, 1]
    while not (await revisited.do("undo", gm)).ephemeral:
        pass
    assert sql(wire, "SELECT state -> 'characters' FROM campaign WHERE id = 1") == [(None,)]


SHIFT_CLOCK = """
    ALTER TABLE campaign ADD COLUMN motto TEXT;
    UPDATE campaign SET state = json_set(state, '$.clock', json_extract(state, '$.clock') + 1440);
    UPDATE journal SET before = json_insert(before, '$[#]', json('{"at": ["clock"], "to": 1441}'))
    WHERE campaign = 2 AND seq = 2;
"""


def snapshot(path):
    with closing(sqlite3.connect(path)) as connection:
        return [*connection.iterdump(), *connection.execute("PRAGMA user_version").fetchone()]


async def test_a_migration_follows_a_backup_and_can_rewrite_the_json_in_rows(db, monkeypatch):
    monkeypatch.setattr(opening, "MIGRATIONS", [*opening.MIGRATIONS, SHIFT_CLOCK])
    async with open_store(db, RULESETS) as store, store.session() as session:
        ((state, _),) = await session.run("SELECT state, motto FROM campaign WHERE id = 2")
        ((before,),) = await session.run(
            "SELECT before FROM journal WHERE campaign = 2 AND seq = 2"
        )
    assert json.loads(state)["clock"] == json.loads(before)[-1]["to"] == 1441
    (backup,) = backups.folder(db).glob("before-upgrade-*")
    assert snapshot(backup) == snapshot(FORMAT_1)


@pytest.mark.parametrize(
    ("bad", "error"),
    [
        ("DROP TABLE nothing", sqlite3.OperationalError),
        ("UPDATE journal SET before = '[{}]' WHERE before NOTNULL", StoreError),
    ],
)
async def test_migrations_that_fail_or_leave_unreadable_json_change_nothing(
    db, bad, error, monkeypatch
):
    monkeypatch.setattr(opening, "MIGRATIONS", [*opening.MIGRATIONS, SHIFT_CLOCK, bad])
    with pytest.raises(error):
        async with open_store(db, RULESETS):
            pass
    assert snapshot(db) == snapshot(FORMAT_1)


async def test_a_servers_data_goes_30_days_after_removal_even_offline_but_not_in_an_outage(
    wire, bot
):
    removed, removed_offline, in_outage = guilds = list(wire.guilds)
    for guild in guilds:
        await Party.gather(wire, guild.channels[0])

    def departed():
        return {guild for (guild,) in sql(wire, "SELECT guild FROM departure")}

    async def restart_after(days):
        await bot.stop()
        execute(wire.folder / "respite.db", f"UPDATE departure SET at = at - {days * DAY}")
        shutil.rmtree(backups.folder(wire.folder / "respite.db"), ignore_errors=True)
        started = await wire.start_bot(RUN)
        await until(lambda: "Backed up" in started.log)  # which follows the sweep
        return started, {guild for (guild,) in sql(wire, "SELECT guild FROM campaign")}

    await until(lambda: "Backed up" in bot.log)  # or the first sweep would find them all joined
    await wire.gateway.dispatch(0, "GUILD_DELETE", {"id": str(in_outage.id), "unavailable": True})
    await wire.gateway.dispatch(0, "GUILD_DELETE", {"id": str(removed.id)})
    await until(departed)
    assert departed() == {removed.id}
    wire.guilds[:] = wire.gateway.unavailable[:] = [in_outage]
    bot, kept = await restart_after(29)
    assert len(kept) == 3 and departed() == {removed.id, removed_offline.id}
    bot, kept = await restart_after(1)
    assert kept == {removed_offline.id, in_outage.id}
    wire.guilds.append(removed_offline)
    bot, kept = await restart_after(99)
    assert len(kept) == 2 and not departed()


@pytest.mark.parametrize("owner", [7, "NULL"], ids=["named", "from before that was stored"])
async def test_another_applications_token_removes_nothing_until_the_host_says_so(wire, bot, owner):
    for guild in wire.guilds:
        await Party.gather(wire, guild.channels[0])
    await bot.stop()
    path, (shared, left, _) = wire.folder / "respite.db", wire.guilds
    execute(path, f"UPDATE host SET application = {owner}")
    execute(path, f"INSERT INTO departure (guild, at) VALUES ({left.id}, 0)")
    wire.guilds[:] = [shared]

    bot = await wire.start_bot(RUN)
    await until(lambda: f"RESPITE_APPLICATION={APP_ID}" in bot.log)
    await bot.stop()
    assert sql(wire, "SELECT guild FROM departure") == [(left.id,)]
    assert len(sql(wire, "SELECT id FROM campaign")) == 3

    bot = await wire.start_bot(RUN, RESPITE_APPLICATION=str(APP_ID))
    await until(lambda: "Erased the data of 1" in bot.log)
    assert len(sql(wire, "SELECT guild FROM departure")) == 1
    assert sql(wire, "SELECT application FROM host") == [(APP_ID,)]


async def test_an_upgraded_database_takes_the_application_that_is_in_its_servers(wire, bot, party):
    await bot.stop()
    execute(wire.folder / "respite.db", "UPDATE host SET application = NULL")
    await wire.start_bot(RUN)
    await until(lambda: sql(wire, "SELECT application FROM host") == [(APP_ID,)])
