"""Crashes, races, and failures of Discord and of the disk, against the real process."""

import asyncio
import copy
import random
import re
import signal
import sqlite3
from contextlib import closing

import pytest

from bot.catalogue import RULESETS
from bot.store import database, opening
from tests.support.hosted import RUN, sql, until
from tests.wire.model import Fault

resource = pytest.importorskip("resource")


def entries(wire, text):
    return sql(wire, "SELECT count(*) FROM journal WHERE events LIKE ?", f"%{text}%")[0][0]


async def test_kill_9_in_a_burst_20_times_loses_nothing_that_was_seen(wire, bot, party):
    pick, names, seen = random.Random(9), list(party.players), set()
    for _ in range(20):
        # A hand-over changes two sheets, so half of one would show in the total.
        requests = [
            wire.command(
                party.players[giver], party.channel, "kits", amount=1, give_to=names[n - 1]
            )
            for _ in range(25)
            for n, giver in enumerate(names)
        ]
        burst = [asyncio.create_task(wire.deliver(request)) for request in requests]
        answers = asyncio.as_completed(burst)
        for _ in range(pick.randint(1, 40)):
            await next(answers)
        await bot.stop(signal.SIGKILL)
        for task in burst:
            task.cancel()
        await asyncio.gather(*burst, *answers, return_exceptions=True)
        replies = [wire.api.replies[request["token"]][0] for request in requests]
        seen |= {int(reply.payload["id"]) for reply in replies if "gives" in reply.text}
        bot = await wire.start_bot(RUN)
        assert seen <= {id for (id,) in sql(wire, "SELECT interaction FROM journal")}
        for n, name in enumerate(names):
            given, got = entries(wire, f"{name} gives"), entries(wire, f"gives {name}")
            assert party.sheet(name)["kits"] == 100 - given + got, n
    assert 20 <= len(seen) < 2000
    with database.connect_directly(wire.folder / "respite.db") as db:
        assert not list(opening.find_faults(db, {ruleset.key: ruleset for ruleset in RULESETS}))


@pytest.fixture
async def wounded(party):
    for name in party.players:
        await party.do("damage", character=name, amount=5000)
    return party


async def press_together(wire, card, label, users):
    shown = copy.deepcopy(card)
    return await asyncio.gather(*(wire.click(user, shown, label) for user in users))


async def test_20_presses_of_one_button_apply_once_and_the_others_are_told_privately(wire, wounded):
    party, second_gm = wounded, wire.user()
    await party.do("config gm", who=second_gm)
    card = (await party.do("rest", kind="short")).message
    methods = None
    for label, users in (
        ("Approve", [party.gm, second_gm] * 10),
        ("Kit", [party.players["Mira"]] * 20),
    ):
        if label == "Kit":
            methods = (await party.do("heal", users[0], patient="Bran")).message
            label = methods.components[1]["label"]
        replies = await press_together(wire, methods or card, label, users)
        told = [reply for reply in replies if reply.kind == 4]
        assert len(told) == 19 and all(r.ephemeral and "already" in r.text for r in told)
    assert (entries(wire, "rest approved"), party.sheet("Mira")["kits"]) == (1, 99)


async def test_a_double_click_spends_one_die(wire, wounded):
    party, player = wounded, wounded.players["Bran"]
    card = await party.rest(kind="long")
    await party.press(party.players["Mira"], card, "Treat everyone")
    await until(lambda: "Check " in card.text)
    panel = (await wire.click(player, card, "Hit Dice…")).message
    await press_together(wire, panel, panel.components[0]["label"], [player] * 20)
    assert party.sheet("Bran")["dice"][0]["left"] == 19


async def test_different_players_pressing_at_once_all_apply_and_the_card_ends_current(
    wire, wounded
):
    party = wounded
    card = await party.rest(kind="long")
    await party.press(party.players["Mira"], card, "Treat everyone")
    await until(lambda: "Check " in card.text)
    wire.api.faults.append(Fault(delay=0.3))  # so the first press's edit lands last
    await press_together(wire, card, "Accept", list(party.players.values())[:3])
    await until(lambda: card.text.count("d10 0/20") == 3)
    assert entries(wire, "plan accepted") == 3 and "Wren: press" in card.text


async def test_a_redelivered_interaction_applies_once(wire, bot, party):
    first = await party.do("damage", character="Bran", amount=1)
    await wire.redeliver(first)
    await bot.stop()
    await wire.start_bot(RUN)
    await wire.redeliver(first)
    assert party.sheet("Bran")["hp"] == 9998


@pytest.mark.parametrize(
    "fault",
    [Fault(500), Fault(500, applied=True), Fault(404), Fault(delay=3.2)],
    ids=["retried", "response lost", "refused", "too slow"],
)
async def test_discord_failing_after_the_commit_never_rolls_again_or_denies_it(wire, party, fault):
    await party.do("damage", character="Bran", amount=9999)
    wire.timeout = 1.5
    wire.api.faults.append(copy.copy(fault))
    reply = await party.do("fightforlife", character="Bran")
    await party.do("party")
    await asyncio.sleep(fault.delay / 1.5)
    assert entries(wire, "Death save:") == 1 and "othing" not in reply.text
    (roll,) = re.findall(r"d20: (\d+)", (await party.do("log")).text)
    assert f"🎲 {roll} " in reply.text or not reply.acked


async def test_a_slow_disk_still_gets_an_answer_and_a_refusal_stays_private(wire, party):
    with closing(sqlite3.connect(wire.folder / "respite.db", isolation_level=None)) as db:
        db.execute("BEGIN IMMEDIATE")  # the bot's write waits behind this one
        hit = asyncio.create_task(party.do("damage", character="Bran", amount=1))
        await asyncio.sleep(0.1)
        refused = asyncio.create_task(
            party.do("damage", party.players["Odo"], character="Bran", amount=1)
        )
        form = asyncio.create_task(party.do("character edit", party.players["Mira"]))
        await asyncio.sleep(3.2)
    hit, refused, form = await hit, await refused, await form
    await until(lambda: "9998" in hit.text)
    assert hit.acked and hit.kind == 5 and not hit.message.ephemeral
    await until(lambda: hit.messages[0].deleted)  # the placeholder
    assert "not your character" in refused.text and all(m.ephemeral for m in refused.messages)
    assert (await wire.click(party.players["Mira"], form.message, "Continue")).kind == 9


async def test_a_full_disk_gets_a_plain_message_and_play_goes_on_once_there_is_room(
    wire, bot, party
):
    unlimited = resource.RLIM_INFINITY
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (5000, unlimited))
    reply = await party.do("damage", character="Bran", amount=1)
    assert reply.ephemeral and "disk is full" in reply.text and "Nothing was changed" in reply.text
    assert "HP 9999/9999" in (await party.do("character sheet", character="Bran")).text
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    assert "9999 → 9997/9999" in (await party.do("damage", character="Bran", amount=2)).text


async def test_a_rest_card_never_shows_a_press_that_could_not_be_stored(wire, bot, wounded):
    party, unlimited = wounded, resource.RLIM_INFINITY
    card = await party.rest(kind="long")
    await party.press(party.players["Mira"], card, "Treat everyone")
    await until(lambda: "Check " in card.text)
    before = card.text
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (5000, unlimited))
    refused = await wire.click(party.players["Bran"], card, "Done")
    assert refused.ephemeral and "disk is full" in refused.text and card.text == before
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
    await wire.click(party.players["Odo"], card, "Done")
    assert ": press" in card.text


async def test_a_reader_or_a_full_disk_does_not_turn_an_erasure_into_a_failure(wire, bot, party):
    async def erase(name):
        player = party.players[name]
        asked = await wire.click(player, (await party.do("privacy", player)).message, "Erase")
        return await wire.click(player, asked.message, "Confirm")

    with database.connect_directly(wire.folder / "respite.db") as reader:
        reader.executescript("BEGIN; SELECT * FROM campaign")
        reply = await erase("Bran")
    assert "is erased" in reply.text and reply.kind == 7  # not deferred
    await erase("Mira")
    for _ in range(400):  # so that emptying the log must grow the file, or write far into it
        await party.do("damage", character="Wren", amount=1)
    with closing(sqlite3.connect(wire.folder / "respite.db")) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    limit = (wire.folder / "respite.db").stat().st_size - 8192
    resource.prlimit(bot.child.pid, resource.RLIMIT_FSIZE, (limit, resource.RLIM_INFINITY))
    reply = await erase("Odo")
    assert ("is erased" in reply.text) == ("Odo" not in (await party.do("party")).text)
