"""The rest card: who is asked, whom it waits for, and how it survives."""

import logging

import pytest

from bot.rulesets.revisited import hit_dice
from tests.support.table import BRAN, MIRA, text_of


@pytest.fixture
async def hurt(r):
    await r.adjust("Bran", hp=10)
    await r.adjust("Mira", hp=10)
    return r


async def test_the_gm_is_pinged_once_and_nobody_else_ever(hurt):
    r = hurt
    await r.press(r.ann, await r.refused(r.do(r.ann, "rest")), "Long rest")
    assert [user.id for user in r.card.mentions] == [r.gm.id]
    assert {"Approve", "Deny", "Interrupt", "Withdraw"} <= set(r.card_buttons)
    assert not (await r.do(r.bob, "rest")).message.content
    await r.press(r.gm, r.card, "Approve")
    assert sum(bool(message.mentions) for message in r.channel.history()) == 1


async def test_a_gm_role_is_pinged_and_can_approve(r):
    role = r.server.guild.create_role("Storytellers", mentionable=True)
    second = r.server.member("second", role)
    await r.do(r.admin, "config gm", who=role)
    card = await r.do(r.gm, "rest", kind="short")
    assert card.message.content == role.mention
    assert "finished" in await r.press(second, card, "Approve")


async def test_the_asker_can_withdraw_and_the_gm_can_deny(r):
    card = await r.do(r.ann, "rest", kind="short")
    await r.refused(r.press(r.bob, card, "Withdraw"), "whoever asked")
    assert "withdrawn" in await r.press(r.ann, card, "Withdraw")
    denied = await r.press(r.gm, await r.do(r.ann, "rest", kind="short"), "Deny")
    assert "denied" in denied and not denied.buttons and r.state.clock == 8 * 60


async def test_it_shows_whom_it_waits_for_and_finishes_when_all_are_done(hurt):
    r = hurt
    assert "Waiting for Bran and Mira." in await r.rest("long")
    assert "Waiting for Mira." in await r.press(r.ann, r.card, "Done")
    assert "Waiting for Mira." in await r.do(r.ann, "party")
    await r.refused(r.press(r.ann, r.card, "Done"), "not waiting for you")
    summary = await r.press(r.bob, r.card, "Done")
    assert "HP 10/44 → 13/44" in summary and not summary.buttons


async def test_an_absent_player_cannot_block_it(hurt):
    r = hurt
    await r.rest("long")
    await r.press(r.gm, await r.press(r.gm, r.card, "Done"), "Bran")
    await r.do(r.gm, "character away", character="Mira")
    assert r.state.rest is None and "finished" in r.card_text


async def test_a_player_with_two_characters_is_asked_which(hurt):
    r = hurt
    await r.create(r.ann, "Odo", *BRAN)
    await r.adjust("Odo", hp=40)
    await r.rest("long")
    await r.press(r.ann, await r.refused(r.press(r.ann, r.card, "Roll until full")), "Odo", [1])
    assert (r["Bran"].hp, r["Odo"].hp) == (13, 44) and "HP 44/44" in r.card_text


async def test_treating_step_by_step_stays_private_and_the_card_tells_the_table(hurt):
    r = hurt
    await r.rest("short")
    methods = await r.press(r.bob, await r.press(r.bob, r.card, "Treat one"), "Bran")
    assert (await r.press(r.bob, methods, "Kit and check", [5])).private
    assert "Mira's check: passed" in r.card_text and "Kits 9" in r.card_text


async def test_approve_works_days_later_and_after_a_restart_once(hurt):
    r = hurt
    first = await r.do(r.ann, "rest", kind="short")
    await r.do(r.ann, "rest")
    await r.world.env.advance_time(5 * 86_400)
    await r.world.restart()
    await r.press(r.gm, r.card, "Approve")
    await r.refused(r.press(r.gm, first, "Approve"), "already been done: Short rest approved")
    assert r.state.clock == 9 * 60 and "in progress" in text_of(first.message)


async def test_one_players_press_leaves_anothers_button_working(hurt):
    r = hurt
    await r.adjust("Mira", hp=30)
    await r.create(r.cy, "Odo", *BRAN)
    await r.adjust("Odo", hp=1)
    old = await r.rest("long")
    await r.do(r.ann, "rest")
    await r.press(r.ann, r.card, "Done")
    await r.press(r.bob, old, "Roll until full", [1])
    assert r["Mira"].hp == 33 and "HP 33/33" in r.card_text


async def test_a_button_of_a_rest_that_is_over_says_so(hurt):
    r = hurt
    old = await r.rest("short")
    panel = await r.press(r.bob, old, "Treat one")
    await r.do(r.ann, "rest")
    await r.press(r.gm, r.card, "Finish")
    await r.rest("short")
    await r.refused(r.press(r.ann, old, "Done"), "over", "Short rest finished")
    await r.refused(r.press(r.bob, panel, "Bran"), "over")
    assert not old.message.components


async def test_a_card_that_fails_to_post_does_not_take_over_the_last_summary(r):
    summary = (await r.rest("short")).message
    r.world.env.inject_error("POST", "/interactions/*", status=404, code=10062)
    await r.ann.slash(r.channel, "rest", kind="long")
    await r.do(r.ann, "damage", character="Bran", amount=1)
    assert (
        "Short rest finished" in text_of(summary)
        and "Approve" in (await r.do(r.ann, "rest")).buttons
    )


async def test_a_step_is_posted_where_the_card_is_in_another_channel(hurt):
    r, other = hurt, await hurt.server.table()
    await r.do(r.admin, "config share", channel=other.channel)
    await r.rest("short")
    seen = await other.press(r.bob, await other.do(r.bob, "heal", patient="Bran"), "Check", [7])
    assert not seen.messages[-1].ephemeral and "7 + 5 = 12" in seen and "7 + 5 = 12" in r.card_text


async def test_a_deleted_card_loses_nothing_and_rest_shows_it_again(hurt):
    r = hurt
    await r.rest("short")
    await r.card.delete()
    assert "Kits 10 → 9" in await r.do(r.bob, "heal", patient="Bran", method="kit")
    assert "Mira uses a kit" in await r.do(r.ann, "rest")


async def test_a_private_step_posts_a_new_card_if_the_old_cannot_be_edited(hurt):
    r = hurt
    old = (await r.rest("short")).message
    methods = await r.press(r.bob, await r.press(r.bob, old, "Treat one"), "Bran")
    r.world.env.inject_error("PATCH", "/channels/*/messages/*", status=403, code=50001)
    await r.press(r.bob, methods, "Kit ·")
    assert r.card.id != old.id and "Mira uses a kit" in r.card_text


async def test_a_crash_behind_a_button_or_command_is_logged_and_apologised_for(
    hurt, monkeypatch, caplog
):
    r = hurt
    await r.rest("short")
    monkeypatch.setattr(hit_dice, "treat", lambda *_: 1 / 0)
    await r.refused(r.press(r.bob, r.card, "Treat everyone"), "Sorry")
    await r.refused(r.do(r.bob, "heal", patient="Bran", method="kit"), "Sorry")
    errors = [record for record in caplog.records if record.levelno == logging.ERROR]
    assert [record.exc_info[0] for record in errors] == [ZeroDivisionError] * 2
    caplog.clear()


async def party_of_four(world, ruleset):
    """All hurt and conscious. Bob's Mira is the medic."""
    table = await world.server.table(ruleset)
    forms = {
        "revisited": (BRAN, MIRA),
        "xceptional": (("3", "2", "3", "", "2"), ("2", "3", "3", "3", "1")),
    }
    plain, medic = forms[ruleset]
    table.players = {"Bran": table.ann, "Mira": table.bob, "Odo": table.cy, "Wren": table.dee}
    for name, player in table.players.items():
        await table.create(player, name, *(medic if name == "Mira" else plain))
        wound = {"amount": 20} if ruleset == "revisited" else {"amount": 2, "kind": "grace"}
        await table.do(player, "damage", character=name, **wound)
    return table


NIGHTS = [("xceptional", "night"), ("revisited", "long"), ("revisited", "short")]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("ruleset", "kind"), NIGHTS)
async def test_a_routine_night_takes_two_clicks_each_at_most(world, ruleset, kind, seed):
    table = await party_of_four(world, ruleset)
    world.dice.unload(seed)
    await table.do(table.ann, "rest", kind=kind)
    clicks = []

    async def click(who, label):
        clicks.append(who.name)
        assert not (await table.press(who, table.card, label)).private

    await click(table.gm, "Approve")
    await click(table.bob, "Treat everyone")
    for name, player in table.players.items():
        waiting = table.card.embeds[0].description
        if "Waiting" in waiting and name in waiting:
            await click(
                player, "Natural Recovery" if ruleset == "xceptional" else "Roll until full"
            )
    if table.state.rest:
        await click(table.gm, "Finish")
    assert "finished" in table.card_text and table.card_text.count("Mira") >= 5
    assert max(map(clicks.count, clicks)) <= 2


@pytest.mark.parametrize(("ruleset", "kind"), NIGHTS)
async def test_with_standing_orders_the_gms_two_clicks_are_enough(world, ruleset, kind):
    table = await party_of_four(world, ruleset)
    if ruleset == "revisited":
        await table.order(table.bob, "Mira", Treating="with checks")
        for name, player in table.players.items():
            await table.order(player, name, Hit="until full")
    await table.press(table.gm, await table.do(table.ann, "rest", kind=kind), "Approve")
    world.dice.roll = lambda throw, judge: (
        (6 if ruleset == "xceptional" else throw.sides - 1,) * throw.count
    )
    await table.press(table.gm, table.card, "Finish")
    healed = {"night": "Grace 1/3 → 2/3", "long": "HP 24/44 → 44/44", "short": "HP 24/44 → 35/44"}
    assert table.card_text.count(healed[kind]) >= 3 and table.state.rest is None


async def test_a_full_day_and_night_in_both_rulesets_with_a_restart_mid_rest(world):
    r, x = await party_of_four(world, "revisited"), await party_of_four(world, "xceptional")

    # Morning: Odo falls at both tables.
    await r.do(r.gm, "damage", character="Odo", amount=30)
    await x.do(x.gm, "damage", character="Odo", amount=1, kind="grace")
    await r.do(r.cy, "fightforlife", [7])
    await r.do(r.bob, "heal", [12], patient="Odo", method="both")
    await x.do(x.bob, "heal", [4, 4], patient="Odo")
    await x.do(x.bob, "heal", [3, 3], patient="Bran")
    assert (r["Odo"].hp, x["Odo"].unconscious, x["Bran"].scores) == (1, True, (3, 2, 2))

    # Midday: a short rest at one table only.
    await r.rest("short")
    await r.do(r.bob, "heal", patient="Odo", method="kit")
    await r.press(r.cy, r.card, "Roll until full", [10, 2])
    await r.press(r.gm, r.card, "Finish")
    await r.do(r.gm, "time advance", duration="11h")

    # Evening: both rests begin, and the bot restarts in the middle of them.
    await r.press(r.gm, await r.do(r.dee, "rest", kind="long"), "Approve")
    await x.press(x.gm, await x.do(x.dee, "rest"), "Approve")
    await r.press(r.bob, r.card, "Treat everyone", [15, 2, 19, 9, 1])
    await x.press(x.bob, x.card, "Treat everyone", [1, 1, 5, 5, 5, 5, 5, 5])
    await r.press(r.ann, r.card, "Roll until full", [9, 3, 2, 8])
    await world.restart()
    await x.do(x.cy, "fightforlife", [2, 2, 1, 3])
    await x.press(x.dee, x.card, "Natural Recovery", [4, 1])
    await x.press(x.gm, x.card, "Finish", [6, 2])
    await r.press(r.cy, await r.press(r.cy, r.card, "Hit Dice"), "Half until full")
    await r.press(r.dee, r.card, "Roll until full", [10, 10])
    await r.press(r.bob, r.card, "Done")

    # The morning after.
    names = list(r.players)
    assert [r[name].hp for name in names] == [44, 15, 41, 44]
    assert [len(r[name].dice_left) for name in names] == [3, 5, 2, 3]
    assert r["Mira"].kits == 8 and "Day 1, 20:00 → Day 2, 06:00" in r.card_text
    assert [x[name].scores[2] for name in names] == [3, 2, 1, 1]
    assert "Day 1 → Day 2" in x.card_text and "Wakes at dawn" in x.card_text
