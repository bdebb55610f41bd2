"""finish_after: the bot presses Finish, once, when a rest's time is up. And players can nudge."""

import re
import time

import pytest

from bot.store.database import StoreError
from tests.support.fifth_edition import play_by
from tests.support.hosted import execute
from tests.support.seen import text_of
from tests.support.town import time_passes

pytestmark = pytest.mark.real_bot


@pytest.fixture
async def t(revisited):
    """A long rest is waiting for Bran, for two hours."""
    await revisited.adjust("Bran", hp=5)
    await revisited.house(finish_after="2h")
    await revisited.rest("long")
    return revisited


def minutes_left(t):
    (at,) = re.findall(r"It finishes <t:(\d+):R>", t.card.embeds[0].description)
    return round((int(at) - time.time()) / 60)


def wind_back(t, minutes):
    execute(t.world.path, f"UPDATE campaign SET finish_at = finish_at - {60 * minutes}")


@pytest.mark.parametrize(
    ("typed", "kept"), [("1m", "1m"), ("1h 30m", "90m"), ("48 Hours", "2d"), ("7 days", "7d")]
)
async def test_any_wait_from_a_minute_to_a_week_is_taken(xceptional, typed, kept):
    await xceptional.house(finish_after=typed)
    assert xceptional.state.settings["finish_after"] == kept


@pytest.mark.parametrize("typed", ["0m", "7d 1m", "soon", "12", "-1h", "999 days"])
async def test_any_other_is_refused(revisited, typed):
    step = revisited.do(revisited.gm, "houserules", name="finish_after", value=typed)
    await revisited.refused(step, "1m to 7d")


async def test_it_outlasts_a_restart_and_fires_once(t):
    assert minutes_left(t) == 120
    await t.world.restart()
    await time_passes(t.world, 119)
    assert t.state.in_rest
    await time_passes(t.world, 120)
    assert t.state.rest is None and "Long rest finished" in t.card_text
    assert "Its time was up" in text_of(t.channel.history()[-1])
    after = t.world.dump(), len(t.channel.history())
    await t.world.restart()
    await time_passes(t.world, 10_000)
    assert (t.world.dump(), len(t.channel.history())) == after


async def test_a_timed_finish_leaves_one_notice_and_no_ping(t):
    assert any("Your turn" in message.content for message in t.channel.history())
    await time_passes(t.world, 120)
    (notice,) = [m for m in t.channel.history() if m.id > t.card.id]
    assert "Its time was up" in text_of(notice)
    await t.world.restart()
    assert "Long rest finished" in t.card_text


async def test_play_does_not_put_it_off_and_a_new_setting_does(t):
    wind_back(t, 100)
    await t.do(t.ann, "damage", character="Bran", amount=1)
    await t.do(t.ann, "undo")
    assert minutes_left(t) == 20
    await t.house(finish_after="1d")
    assert minutes_left(t) == 24 * 60 and "⏰" in t.card_text
    await t.house(finish_after="never")
    await time_passes(t.world, 10_000)
    assert t.state.in_rest and "⏰" not in t.card_text


async def test_a_request_has_no_deadline_and_a_finished_rests_is_gone(t):
    assert "⏰" in t.card_text
    await t.press(t.gm, t.card, "Finish")
    await t.do(t.ann, "rest", kind="short")
    await time_passes(t.world, 10_000)
    assert not t.state.rest.approved and "⏰" not in t.card_text


async def test_undo_starts_the_wait_again_and_undo_rest_takes_it_all_back(revisited):
    t = revisited
    await t.adjust("Bran", hp=5)
    await t.house(approval="none", finish_after="2h")
    before = t.state
    await t.do(t.ann, "rest", kind="long")
    wind_back(t, 120)
    await time_passes(t.world, 0)
    await t.refused(t.do(t.ann, "undo"), "Only a GM")
    await t.do(t.gm, "undo")
    await time_passes(t.world, 1)
    assert t.state.in_rest and minutes_left(t) == 120
    await time_passes(t.world, 120)
    assert t.state.rest is None
    await t.do(t.gm, "undo", rest=True)
    await time_passes(t.world, 10_000)
    assert t.state == before


async def test_the_bot_rolls_for_a_table_of_real_dice_and_wakes_no_gm(xceptional):
    t = xceptional
    await t.adjust("Bran", rage=2)
    await t.house(approval="none", finish_after="1m", dice="table")
    await t.do(t.ann, "rest")
    assert "The bot rolls any dice for that" in t.card_text
    assert not (await t.press(t.ann, t.card, "Done")).pings
    t.world.dice.load(1, 1)  # Mira's Guided Recovery passes
    await time_passes(t.world, 1)
    assert t.state.rest is None and t["Bran"].scores == (3, 2, 3)


async def test_one_that_could_kill_calls_the_gm_once_and_goes_ahead_when_it_is_safe(xceptional):
    t = xceptional
    await t.adjust("Bran", rage=0)
    await t.house(finish_after="1m")
    await t.rest()
    for _ in range(2):
        await time_passes(t.world, 1)
        await t.adjust("Mira", grace="-1" if t["Mira"].hits == 0 else "+1")
    assert t.state.in_rest and "only a GM can finish it" in t.card_text
    (ping,) = [m.content for m in t.channel.history() if "time is up" in m.content]
    assert ping.startswith(t.gm.mention)
    t.world.dice.unload()
    await t.do(t.bob, "heal", patient="Bran", amount=1)
    await time_passes(t.world, 1)
    assert t.state.rest is None and not t["Bran"].dead


async def test_a_house_rule_that_could_kill_holds_it_too(world):
    t = await play_by(world, 'finish_after = "1m"\n[[rules]]\nwhen = "rest"\nsave = 5\ndies = true')
    await t.adjust("Bran", hp=5)
    await t.rest("short")
    await time_passes(world, 1)
    assert t.state.in_rest and "only a GM can finish it" in t.card_text


async def test_a_parked_campaign_waits(t):
    await t.do(t.admin, "config ruleset", ruleset="xceptional")
    before = t.world.sql("SELECT revision FROM campaign")
    await time_passes(t.world, 120)
    assert t.world.sql("SELECT revision FROM campaign") == before and len(before) == 2


async def test_a_damaged_campaign_holds_up_no_other(t, xceptional):
    await xceptional.house(finish_after="3h")
    await xceptional.rest()
    execute(t.world.path, "UPDATE campaign SET state = '{}' WHERE ruleset = 'revisited'")
    with pytest.raises(StoreError):
        await time_passes(t.world, 180)
    assert xceptional.state.rest is None


async def test_a_player_can_nudge_but_not_more_often_by_asking_afresh(t):
    assert (await t.press(t.ann, t.card, "Nudge")).pings[0].startswith(t.bob.mention)
    await t.press(t.gm, t.card, "Finish")
    await t.do(t.ann, "rest", kind="short")
    await t.refused(t.press(t.ann, t.card, "Nudge"), "just been nudged")
