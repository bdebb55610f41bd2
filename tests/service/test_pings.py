"""Who is pinged for a rest, and when."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.fifth_edition import play_by
from tests.support.table import BRAN, MIRA


def pinged(seen):
    contents = " ".join([*seen.pings, *(m.content for m in seen.messages)])
    return {word for word in contents.split() if word.startswith("<@")}


def mentions(*people):
    return {person.mention for person in people}


def let_pass(table, seconds):
    with closing(sqlite3.connect(table.world.path)) as db, db:
        db.execute("UPDATE journal SET at = at - ?", (seconds,))
        db.execute("UPDATE ping SET nudged_at = nudged_at - ?", (seconds,))


@pytest.fixture
async def t(world):
    """A short rest will wait for both Ann and Bob, and no check comes first."""
    t = await world.server.table("5e")
    await t.create(t.ann, "Bran", *BRAN)
    await t.create(t.bob, "Mira", *MIRA)
    await t.adjust("Bran", hp=5)
    await t.adjust("Mira", hp=5)
    return t


@pytest.fixture
async def night(xceptional):
    """Bob plays the medic, and the day's Healing is used up."""
    await xceptional.adjust("Bran", rage=1, attempts=2)
    await xceptional.adjust("Mira", rage=1, attempts=2)
    return xceptional


def standing_pings(t):
    """The bot's plain messages that are still in the channel, oldest first."""
    return [m.content for m in sorted(t.channel.history(), key=lambda m: m.id) if not m.embeds]


async def test_the_medic_is_pinged_then_whoever_must_roll(night):
    t = night
    approved = await t.rest()
    assert pinged(approved) == mentions(t.bob) and f"/{t.card.id})" in approved.pings[0]
    treated = await t.press(t.bob, t.card, "Accept", [5, 5, 6, 6])
    assert pinged(treated) == mentions(t.ann) and standing_pings(t) == treated.pings
    last = await t.press(t.ann, t.card, "Accept", [6, 6])
    assert not last.pings and treated.pings[0] not in standing_pings(t) and t.state.rest is None


@pytest.mark.parametrize("kind", ["short", "long"])
async def test_in_healing_revisited_medic_and_patient_are_pinged_together(revisited, kind):
    t = revisited
    await t.adjust("Bran", hp=5)
    assert pinged(await t.rest(kind)) == mentions(t.ann, t.bob)
    assert not pinged(await t.press(t.bob, t.card, "Treat everyone", [15]))
    assert "Bran: press Accept" in t.card_text


async def test_where_dice_need_a_kit_whoever_has_one_is_pinged_with_the_patient(t):
    await t.house(kit_dependency="on")
    await t.adjust("Mira", hp=33)
    assert pinged(await t.rest("short")) == mentions(t.ann, t.bob)
    assert "Mira: press Accept" in t.card_text


async def test_those_with_standing_orders_are_left_alone(t):
    await t.order(t.ann, "Bran", healing="at Finish")
    assert pinged(await t.rest("short")) == mentions(t.bob)
    assert pinged(await t.press(t.bob, t.card, "Done")) == mentions(t.gm)


async def test_so_is_a_medic_whose_only_patient_has_them(revisited):
    t = revisited
    await t.adjust("Bran", hp=5)
    await t.adjust("Mira", kits=0)
    await t.order(t.ann, "Bran", healing="at Finish")
    assert not pinged(await t.rest("long")) and "a GM to press Finish" in t.card_text
    await t.adjust("Mira", kits=1)  # which only she can give
    assert "**Mira: press Accept**" in t.card_text


@pytest.mark.parametrize("ending", ["Finish", "Done", "time"])
async def test_every_ping_goes_when_the_rest_ends_even_after_a_restart(t, ending):
    await t.rest("short")
    await t.press(t.gm, t.card, "Nudge")
    await t.world.restart()
    if ending == "Done":
        await t.press(t.ann, t.card, "Done")
        await t.press(t.bob, t.card, "Done")
    elif ending == "time":
        await t.press(t.gm, await t.do(t.gm, "time advance", duration="1h"), "Finish")
    else:
        await t.press(t.gm, t.card, "Finish")
    assert standing_pings(t) == [] and "Short rest finished" in t.card_text


async def test_a_ping_stands_as_it_was_sent_until_all_whom_it_names_have_acted(t):
    await t.create(t.cy, "Odo", *BRAN)
    await t.adjust("Odo", hp=5)
    (ping,) = (await t.rest("short")).pings
    await t.press(t.ann, t.card, "Done")
    assert standing_pings(t) == [ping]
    await t.do(t.gm, "undo")
    for player in (t.bob, t.cy):
        await t.press(player, t.card, "Done")
        assert standing_pings(t) == [ping]
    await t.press(t.ann, t.card, "Done")
    assert standing_pings(t) == []


async def test_a_ping_does_not_stand_for_someone_whom_it_left_out(t):
    await t.do(t.gm, "campaign block", who=t.bob)
    await t.create(t.gm, "Mule", *BRAN, npc=True)
    await t.adjust("Mule", hp=5)
    assert pinged(await t.rest("short")) == mentions(t.ann)
    await t.press(t.ann, t.card, "Done")
    assert t.state.rest and standing_pings(t) == []


@pytest.mark.parametrize("restart", [False, True])
async def test_a_patient_who_accepted_and_is_called_again_has_only_the_new_ping(revisited, restart):
    t = revisited
    await t.adjust("Bran", hp=5)
    (first,) = (await t.rest("short")).pings
    await t.press(t.ann, t.card, "Without kits")
    assert standing_pings(t) == [first]
    if restart:
        await t.world.restart()
    again = await t.press(t.bob, t.card, "Done")
    assert pinged(again) == mentions(t.ann) and standing_pings(t) == again.pings


async def test_undoing_the_approval_takes_its_ping_down(t):
    assert (await t.rest("short")).pings
    await t.do(t.gm, "undo")
    assert not standing_pings(t)


async def test_a_revival_pings_the_gm_and_is_logged_but_asking_again_pings_nobody(t):
    await t.adjust("Bran", state="dead")
    assert pinged(await t.do(t.bob, "heal", patient="Bran", method="revive")) == mentions(t.gm)
    assert "Mira would revive Bran" in await t.do(t.ann, "log")
    again = await t.do(t.bob, "heal", patient="Bran", method="revive")
    assert not pinged(again) and "revives Bran" in await t.press(t.gm, again, "Approve")


async def test_a_request_is_known_by_what_it_asks_and_for_whom_whatever_their_names(world):
    async def ask(action, patient):
        return pinged(await t.do(t.bob, "do", action=action, patient=patient))

    harm = 'on = "another"\nexhaustion = 1\n'
    t = await play_by(world, f"[actions.leech]\n{harm}[actions.bleed]\n{harm}")
    await t.create(t.ann, "Odo", *BRAN)
    assert await ask("leech", "Bran") == mentions(t.gm)
    await t.do(t.gm, "adjust", character="Bran", field="name", value="Brandon")
    assert not await ask("leech", "Brandon")
    assert await ask("bleed", "Brandon") == await ask("leech", "Odo") == mentions(t.gm)


async def test_the_healer_feat_pings_the_patients_player_and_is_logged(t):
    await t.do(t.bob, "character traits", trait="healer")
    offer = await t.do(t.bob, "heal", patient="Bran", method="healer-feat")
    assert pinged(offer) == mentions(t.ann)
    assert "Mira offers Bran the Healer feat" in await t.do(t.ann, "log")


async def test_neither_undo_nor_a_restart_pings_anyone_again(night):
    t = night
    await t.rest()
    assert (await t.press(t.bob, t.card, "Accept", [5, 5, 6, 6])).pings
    await t.world.restart()
    assert not (await t.do(t.gm, "undo")).pings
    assert not (await t.press(t.bob, t.card, "Accept", [5, 5, 6, 6])).pings


async def test_the_next_rest_pings_afresh(t):
    await t.rest("short")
    await t.do(t.gm, "undo")
    await t.press(t.gm, t.card, "Deny")
    assert pinged(await t.rest("short")) == mentions(t.ann, t.bob)


async def test_nobody_is_pinged_for_their_own_press_then_or_later(t):
    await t.do(t.admin, "config gm", who=t.ann)
    await t.do(t.ann, "rest", kind="short")
    assert pinged(await t.press(t.ann, t.card, "Approve")) == mentions(t.bob)
    assert not (await t.press(t.bob, t.card, "Done")).pings


async def test_nor_through_a_role(t):
    role = t.server.guild.create_role("GMs", mentionable=True)
    await t.do(t.admin, "config gm", who=role)
    assert pinged(await t.do(t.server.member("eve", role), "rest", kind="short")) == mentions(t.gm)


async def test_a_player_with_two_characters_is_named_once(t):
    await t.create(t.ann, "Odo", *BRAN)
    await t.adjust("Odo", hp=5)
    (ping,) = (await t.rest("short")).pings
    assert ping.count(t.ann.mention) == 1


async def test_an_npcs_turn_is_the_gms(t):
    await t.do(t.admin, "config gm", who=t.dee)
    await t.create(t.gm, "Mule", *BRAN, npc=True)
    await t.adjust("Mule", hp=5)
    assert pinged(await t.rest("short")) == mentions(t.ann, t.bob, t.dee)


async def test_the_house_rule_silences_them_all(t):
    await t.house(pings="off")
    assert not pinged(await t.do(t.ann, "rest", kind="short"))
    assert not pinged(await t.press(t.gm, t.card, "Approve"))
    await t.refused(t.press(t.gm, t.card, "Nudge"), "Pings are off")


async def test_nudge_repeats_it_once_in_five_minutes(night):
    t = night
    await t.rest()
    await t.press(t.ann, t.card, "Done")
    await t.refused(t.press(t.outsider, t.card, "Nudge"), "Only a GM, or a player")
    assert pinged(await t.press(t.gm, t.card, "Nudge")) == mentions(t.bob)
    await t.world.restart()
    let_pass(t, 270)
    await t.refused(t.press(t.gm, t.card, "Nudge"), "again in 1 minute")
    let_pass(t, 30)
    assert pinged(await t.press(t.gm, t.card, "Nudge")) == mentions(t.bob)
    let_pass(t, 300)
    await t.refused(t.press(t.bob, t.card, "Nudge"), "nobody but you")


async def test_asking_again_within_five_minutes_of_ones_own_withdraw_pings_nobody(t):
    async def ask_and_withdraw(who):
        asked = pinged(await t.do(who, "rest", kind="short"))
        await t.press(who, t.card, "Withdraw")
        return asked

    assert await ask_and_withdraw(t.ann) == mentions(t.gm)
    await t.world.restart()
    let_pass(t, 270)
    assert not await ask_and_withdraw(t.ann)
    assert await ask_and_withdraw(t.bob) == mentions(t.gm)
    let_pass(t, 300)
    assert await ask_and_withdraw(t.ann) == mentions(t.gm)


async def test_nor_does_asking_again_after_an_undo_but_after_a_denial_it_does(t):
    await t.do(t.bob, "rest", kind="short")
    await t.press(t.gm, t.card, "Deny")
    assert pinged(await t.do(t.bob, "rest", kind="short")) == mentions(t.gm)
    await t.do(t.gm, "undo")
    assert not pinged(await t.do(t.bob, "rest", kind="short"))
