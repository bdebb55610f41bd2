"""The rest card: who is asked, whom it waits for, and how it survives."""

import logging

import pytest

from bot.games.dnd5e.rests import steps
from tests.support.seeds import seeds
from tests.support.table import BRAN, MIRA, text_of


@pytest.fixture
async def hurt(revisited):
    await revisited.adjust("Bran", hp=10)
    await revisited.adjust("Mira", hp=10)
    return revisited


async def post_again(table):
    """A new copy of the card, while the old one cannot be retired."""
    with table.edits_refused():
        await table.do(table.ann, "rest")


@pytest.mark.real_bot
async def test_a_request_pings_the_gm_once(hurt):
    revisited = hurt
    await revisited.press(
        revisited.ann, await revisited.refused(revisited.do(revisited.ann, "rest")), "Long rest"
    )
    assert [user.id for user in revisited.card.mentions] == [revisited.gm.id]
    assert {"Approve", "Deny", "Interrupt", "Withdraw"} <= set(
        await revisited.rest_buttons(revisited.gm)
    )
    assert not (await revisited.do(revisited.bob, "rest")).message.content
    await revisited.press(revisited.gm, revisited.card, "Approve")
    assert sum(bool(message.mentions) for message in revisited.channel.history()) == 1


@pytest.mark.real_bot
async def test_a_gm_role_is_pinged_and_can_approve(revisited):
    role = revisited.server.guild.create_role("Storytellers", mentionable=True)
    second = revisited.server.member("second", role)
    await revisited.do(revisited.admin, "config gm", who=role)
    card = await revisited.do(revisited.gm, "rest", kind="short")
    assert card.message.content == role.mention
    assert "finished" in await revisited.press(second, card, "Approve")


async def test_the_asker_can_withdraw_and_the_gm_can_deny(revisited):
    card = await revisited.do(revisited.ann, "rest", kind="short")
    assert "Withdraw" not in await revisited.rest_buttons(revisited.bob)
    assert "Withdraw" in await revisited.rest_buttons(revisited.ann)
    assert "withdrawn" in await revisited.press(revisited.ann, card, "Withdraw")
    denied = await revisited.press(
        revisited.gm, await revisited.do(revisited.ann, "rest", kind="short"), "Deny"
    )
    assert "denied" in denied and not denied.buttons and revisited.state.clock == 8 * 60


async def test_it_shows_whom_it_waits_for_and_finishes_when_all_are_done(hurt):
    revisited = hurt
    assert "Mira: press Accept" in await revisited.rest("long")
    await revisited.press(revisited.ann, revisited.card, "Done")
    assert "Mira: press" in revisited.card_text and "✅ Done" in revisited.card_text
    assert "Waiting for Mira." in await revisited.do(revisited.ann, "party")
    await revisited.refused(revisited.press(revisited.ann, revisited.card, "Done"), "Already done")
    more = await revisited.press(revisited.cy, revisited.card, "More")
    assert more.buttons == ["Update HP", "Nudge", "Details"]
    await revisited.press(revisited.bob, revisited.card, "Done")
    assert "10 → 13/44" in revisited.card_text and revisited.card_buttons == [
        "Update HP",
        "Details",
    ]


async def test_an_absent_player_cannot_block_it(hurt):
    revisited = hurt
    await revisited.rest("long")
    await revisited.press(
        revisited.gm, await revisited.press(revisited.gm, revisited.card, "Done"), "Bran"
    )
    await revisited.do(revisited.gm, "character away", character="Mira")
    assert revisited.state.rest is None and "finished" in revisited.card_text


async def test_a_player_with_two_characters_is_asked_which(hurt):
    revisited = hurt
    await revisited.create(revisited.ann, "Odo", *BRAN)
    await revisited.adjust("Odo", hp=38)
    await revisited.rest("long")
    await revisited.press(
        revisited.ann,
        await revisited.refused(revisited.press(revisited.ann, revisited.card, "Roll until full")),
        "Odo",
        [1],
    )
    assert (revisited["Bran"].hp, revisited["Odo"].hp) == (13, 44)
    assert "38 → 44/44" in revisited.card_text


async def test_treating_step_by_step_stays_private_and_the_card_tells_the_table(hurt):
    revisited = hurt
    await revisited.rest("short")
    methods = await revisited.press(
        revisited.bob, await revisited.press(revisited.bob, revisited.card, "Treat one"), "Bran"
    )
    assert (await revisited.press(revisited.bob, methods, "Kit and check", [5])).private
    assert "Kit · Check 10, passed" in revisited.card_text and "Kits 10 → 9" in revisited.card_text


@pytest.mark.real_bot
async def test_approve_works_days_later_and_after_a_restart_once(hurt):
    revisited = hurt
    first = await revisited.do(revisited.ann, "rest", kind="short")
    await post_again(revisited)
    await revisited.world.restart()
    await revisited.world.env.advance_time(5 * 86_400)
    await revisited.press(revisited.gm, revisited.card, "Approve")
    await revisited.refused(
        revisited.press(revisited.gm, first, "Approve"), "already been done: Short rest approved"
    )
    assert revisited.state.clock == 9 * 60 and "has moved" in text_of(first.message)


@pytest.mark.real_bot
async def test_one_players_press_leaves_anothers_button_working(hurt):
    revisited = hurt
    await revisited.adjust("Mira", hp=29)
    await revisited.create(revisited.cy, "Odo", *BRAN)
    await revisited.adjust("Odo", hp=1)
    old = await revisited.rest("long")
    await post_again(revisited)
    await revisited.press(revisited.ann, revisited.card, "Done")
    await revisited.press(revisited.bob, old, "Roll until full", [1])
    assert revisited["Mira"].hp == 33 and "→ 33/33" in revisited.card_text


@pytest.mark.real_bot
async def test_a_button_of_a_rest_that_is_over_says_so(hurt):
    revisited = hurt
    old = await revisited.rest("short")
    panel = await revisited.press(revisited.bob, old, "Treat one")
    await post_again(revisited)
    await revisited.press(revisited.gm, revisited.card, "Finish")
    await revisited.rest("short")
    await revisited.refused(
        revisited.press(revisited.ann, old, "Done"), "over", "Short rest finished"
    )
    await revisited.refused(revisited.press(revisited.bob, panel, "Bran"), "over")
    assert not old.message.components


@pytest.mark.real_bot
async def test_a_card_that_fails_to_post_does_not_take_over_the_last_summary(revisited):
    summary = (await revisited.rest("short")).message
    revisited.world.env.inject_error("POST", "/interactions/*", status=404, code=10062)
    await revisited.ann.slash(revisited.channel, "rest", kind="long")
    await revisited.do(revisited.ann, "damage", character="Bran", amount=1)
    assert (
        "Short rest finished" in text_of(summary)
        and "Approve" in (await revisited.do(revisited.ann, "rest")).buttons
    )


@pytest.mark.real_bot
async def test_a_step_is_posted_where_the_card_is_in_another_channel(hurt):
    revisited, other = hurt, await hurt.server.table()
    await revisited.do(revisited.admin, "config share", channel=other.channel)
    await revisited.rest("short")
    seen = await other.press(
        revisited.bob, await other.do(revisited.bob, "heal", patient="Bran"), "Check", [7]
    )
    assert not seen.messages[-1].ephemeral
    assert "check 12, passed" in seen and "Check 12, passed" in revisited.card_text


@pytest.mark.real_bot
async def test_a_deleted_card_loses_nothing_and_rest_shows_it_again(hurt):
    revisited = hurt
    await revisited.rest("short")
    await revisited.card.delete()
    assert "Kits 10 → 9" in await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    again = await revisited.do(revisited.ann, "rest")
    assert "Kit" in again.text.splitlines() and "Kits 10 → 9" in again


@pytest.mark.real_bot
async def test_a_private_step_posts_a_new_card_if_the_old_cannot_be_edited(hurt):
    revisited = hurt
    old = (await revisited.rest("short")).message
    methods = await revisited.press(
        revisited.bob, await revisited.press(revisited.bob, old, "Treat one"), "Bran"
    )
    with revisited.edits_refused():
        await revisited.press(revisited.bob, methods, "Kit ·")
    assert revisited.card.id != old.id and "Kit" in revisited.card_text.splitlines()


@pytest.mark.real_bot
async def test_a_crash_behind_a_button_or_command_is_logged_and_apologised_for(
    hurt, monkeypatch, caplog
):
    revisited = hurt
    await revisited.rest("short")
    monkeypatch.setattr(steps, "give_care", lambda *_: 1 / 0)
    await revisited.refused(
        revisited.press(revisited.bob, revisited.card, "Treat everyone"), "Sorry"
    )
    await revisited.refused(
        revisited.do(revisited.bob, "heal", patient="Bran", method="kit"), "Sorry"
    )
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


@seeds(8, quick=1)
@pytest.mark.parametrize(("ruleset", "kind"), NIGHTS)
@pytest.mark.real_bot
async def test_a_routine_night_takes_two_clicks_each_at_most(world, ruleset, kind, seed):
    table = await party_of_four(world, ruleset)
    world.dice.unload(seed)
    await table.do(table.ann, "rest", kind=kind)
    clicks = []

    async def click(who, label):
        clicks.append(who.name)
        seen = await table.press(who, table.card, label)
        assert not seen.private, seen

    await click(table.gm, "Approve")
    await click(table.bob, "Accept")
    for name, player in table.players.items():
        waiting = table.card.embeds[0].description.splitlines()[0]
        if table.state.rest and name in waiting.partition(":")[0]:
            await click(player, table.card_buttons[0])
    if table.state.rest:
        await click(table.gm, "Finish")
    assert "finished" in table.card_text and all(name in table.card_text for name in table.players)
    details = await table.press(table.gm, table.card, "Details")
    assert details.text.count("Mira") >= 3
    assert max(map(clicks.count, clicks)) <= 2


@pytest.mark.parametrize(("ruleset", "kind"), NIGHTS)
async def test_with_standing_orders_the_gms_two_clicks_are_enough(world, ruleset, kind):
    table = await party_of_four(world, ruleset)
    if ruleset == "revisited":
        for name, player in table.players.items():
            await table.order(player, name, healing="at Finish")
    await table.press(table.gm, await table.do(table.ann, "rest", kind=kind), "Approve")
    world.dice.roll = lambda throw, judge: (
        (6 if ruleset == "xceptional" else throw.sides - 1,) * throw.count
    )
    await table.press(table.gm, table.card, "Finish")
    healed = {"night": "Grace 1 → 2/3", "long": "24 → 44/44", "short": "24 → 35/44"}
    assert table.card_text.count(healed[kind]) >= 3 and table.state.rest is None


@pytest.mark.real_bot
async def test_a_full_day_and_night_in_both_rulesets_with_a_restart_mid_rest(world):
    revisited, xceptional = (
        await party_of_four(world, "revisited"),
        await party_of_four(world, "xceptional"),
    )

    # Morning: Odo falls at both tables.
    await revisited.do(revisited.gm, "damage", character="Odo", amount=30)
    await xceptional.do(xceptional.gm, "damage", character="Odo", amount=1, kind="grace")
    await revisited.do(revisited.cy, "fightforlife", [7])
    await revisited.do(revisited.bob, "heal", [12], patient="Odo", method="both")
    await xceptional.do(xceptional.bob, "heal", [4, 4], patient="Odo")
    await xceptional.do(xceptional.bob, "heal", [3, 3], patient="Bran")
    assert (revisited["Odo"].hp, xceptional["Odo"].unconscious, xceptional["Bran"].scores) == (
        1,
        True,
        (3, 2, 2),
    )

    # Midday: a short rest at one table only.
    await revisited.rest("short")
    await revisited.do(revisited.bob, "heal", patient="Odo", method="kit")
    for face in (10, 2):
        await revisited.press(revisited.cy, revisited.card, "Roll", [face])
    await revisited.press(revisited.gm, revisited.card, "Finish")
    await revisited.do(revisited.gm, "time advance", duration="11h")

    # Evening: both rests begin, and the bot restarts in the middle of them.
    await revisited.press(
        revisited.gm, await revisited.do(revisited.dee, "rest", kind="long"), "Approve"
    )
    await xceptional.press(xceptional.gm, await xceptional.do(xceptional.dee, "rest"), "Approve")
    await revisited.press(revisited.bob, revisited.card, "Treat everyone", [15, 2, 19, 9, 1])
    await xceptional.do(xceptional.bob, "heal", [5, 5] * 5, patient="party", method="healing")
    await xceptional.press(
        xceptional.bob, xceptional.card, "Treat everyone", [1, 1, 5, 5, 5, 5, 5, 5]
    )
    await revisited.press(revisited.ann, revisited.card, "Roll", [9, 3, 2, 8])
    await world.restart()
    await xceptional.do(xceptional.cy, "fightforlife", [2, 2, 1, 3])
    await xceptional.press(xceptional.dee, xceptional.card, "Natural Recovery", [4, 1])
    await xceptional.press(xceptional.gm, xceptional.card, "Finish", [6, 2])
    await revisited.press(
        revisited.cy,
        await revisited.press(revisited.cy, revisited.card, "Hit Dice"),
        "Half until full",
    )
    await revisited.press(revisited.dee, revisited.card, "Roll", [10, 10])
    await revisited.press(revisited.bob, revisited.card, "Done")

    # The morning after.
    names = list(revisited.players)
    assert [revisited[name].hp for name in names] == [44, 15, 41, 44]
    assert [len(revisited[name].dice_left) for name in names] == [3, 5, 2, 3]
    assert revisited["Mira"].kits == 8 and "Day 1, 20:00 → Day 2, 06:00" in revisited.card_text
    assert [xceptional[name].scores[2] for name in names] == [3, 2, 1, 1]
    assert "Day 1 → Day 2" in xceptional.card_text and xceptional["Odo"].conscious


async def test_a_meal_that_all_eat_alike_is_told_once(revisited):
    t = revisited
    await t.house(use="rations")
    await t.adjust("Bran", hp=10)
    await t.rest("long")
    assert t.card_lines[3:6] == [
        "🩹 **Bran** ▰▰▰▱▱▱▱▱ 10 → 13/44 · check, then about 4 dice",
        "💚 **Mira** needs nothing",
        "🍞 Rations −1 (each)",
    ]
    assert "Rations: 18, enough for 9 days" in t.card_text
