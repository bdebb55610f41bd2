"""A live message that has fallen behind catches up with nobody acting, on the real process."""

import asyncio
import signal

import pytest

from tests.support.hosted import RUN, full_disk, restart, sql, until
from tests.wire.model import Fault

HOUR = 3600


async def set_hp(party, hp):
    return await party.do("adjust", character="Bran", field="hp", value=str(hp))


async def post_board(party):
    return (await party.do("party", live=True)).message


async def post_rest(party):
    await party.do("damage", character="Bran", amount=5000)
    await party.do("damage", character="Mira", amount=5000)
    return await party.rest(kind="long")


@pytest.mark.parametrize("post", [post_board, post_rest])
async def test_after_an_outage(wire, party, post):
    live = await post(party)
    wire.expire_tokens()
    wire.api.faults.append(fault := Fault(503, match="PATCH /channels"))
    await set_hp(party, 1234)
    await until(lambda: "1234" in live.text)
    assert not fault.times


async def test_after_a_token_calls_it_unknown(wire, party):
    board = await post_board(party)
    wire.api.faults.append(fault := Fault(404, code=10008, match="PATCH /webhooks"))
    await set_hp(party, 1234)
    await until(lambda: "1234" in board.text)
    assert not fault.times


async def test_after_the_answer_to_posting_it_was_lost(wire, party):
    wire.api.faults.append(Fault(502, applied=True))
    board = await post_board(party)
    await set_hp(party, 1234)
    await until(lambda: "1234" in board.text)


async def test_after_it_was_posted_on_a_full_disk(wire, bot, party):
    old = await post_board(party)
    await until(lambda: sql(wire, "SELECT 1 FROM board"))
    with full_disk(bot):
        board = await post_board(party)
        await until(lambda: "has moved" in old.text)
        assert sql(wire, "SELECT message FROM board") == [(old.id,)]
    await until(lambda: sql(wire, "SELECT message FROM board") == [(board.id,)])
    await restart(wire, bot)
    await set_hp(party, 1234)
    await until(lambda: "1234" in board.text)


async def test_a_rest_card_after_a_crash(wire, bot, party):
    card = await post_rest(party)
    wire.api.faults.append(fault := Fault(503, times=100, match="PATCH"))
    await set_hp(party, 1234)
    await bot.stop(signal.SIGKILL)
    fault.times = 0
    assert "1234" not in card.text
    await wire.start_bot(RUN)
    await until(lambda: "1234" in card.text)


async def test_an_old_copy_that_could_not_be_retired_at_first(wire, party):
    old = await post_rest(party)
    wire.expire_tokens()
    wire.api.faults.append(fault := Fault(503, match="PATCH /channels"))
    await party.do("rest")
    await until(lambda: "has moved" in old.text)
    assert not (fault.times or old.components)


async def test_an_old_copy_when_the_new_is_pressed_before_the_bot_hears_of_it(wire, party):
    old = await post_rest(party)
    wire.api.faults.append(Fault(lag=1))
    new = (await party.do("rest")).message
    await wire.click(party.players["Mira"], new, "Accept")
    await until(lambda: "has moved" in old.text)
    assert new.components and not old.components


@pytest.mark.parametrize("haste", [1])  # Discord counts the edits by its own clock
async def test_old_messages_keep_to_their_channels_edit_limit(wire, party):
    board, card = await post_board(party), await post_rest(party)
    await until(lambda: "Long rest" in board.text)
    wire.api.skew += 2 * HOUR
    for hp in range(1001, 1016):
        await set_hp(party, hp)
        await asyncio.sleep(0.3)
    await until(lambda: "1015" in board.text and "1015" in card.text)
    assert not wire.api.violations
