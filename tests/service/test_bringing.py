"""Switching a channel between the two fifth-edition rulesets."""

import pytest

from bot.store import restoring


@pytest.fixture
async def t(revisited):
    yield revisited
    assert restoring.verify(revisited.world.path, revisited.world.store.rulesets)


def switch(t, ruleset="5e", **options):
    return t.do(t.admin, "config ruleset", ruleset=ruleset, gm=t.gm, **options)


def party(state):
    return [(c.name, c.owner, c.sheet.hp, c.sheet.kits) for c in state.characters.values()]


async def test_it_copies_characters_and_rules_and_leaves_the_parked_campaign_whole(t):
    await t.adjust("Bran", hp=10)
    await t.house(dice="table", medicine_dc=12)
    await t.do(t.gm, "campaign block", who=t.cy)
    before, started = t.state, await switch(t)
    await t.refused(t.press(t.ann, started, "Bring the party"), "Only an admin")
    brought = await t.press(t.gm, started, "Bring the party")
    # 2014 is Healing Revisited's default, and not this ruleset's.
    assert all(text in brought for text in ("2 characters", "edition: 2014", "dice: table"))
    assert t.state.settings == {"edition": "2014", "dice": "table", "medicine_dc": "12"}
    assert party(t.state) == party(before)
    await t.refused(t.do(t.cy, "party"), "blocked you")
    await t.refused(t.press(t.admin, started, "Bring the party"), "has characters now")
    assert "Bring the party" not in (await switch(t, "revisited")).buttons
    assert t.state == before


async def test_the_gms_come_too_when_an_admin_brings_the_party(t):
    started = await t.do(t.admin, "config ruleset", ruleset="5e")
    await t.refused(t.do(t.gm, "time advance", duration="1h"), "Only a GM")
    await t.press(t.admin, started, "Bring the party")
    assert not (await t.do(t.gm, "time advance", duration="1h")).private


async def test_the_reply_offers_the_other_edition_which_does_not_use_up_bring_the_party(t):
    started = await switch(t)
    assert "2024 rules" in started
    await t.press(t.gm, started, "Play the 2014 rules")
    assert t.state.settings == {"edition": "2014"}
    await t.press(t.gm, started, "Bring the party")
    assert t["Bran"].hp == 44


async def test_from_another_channel_only_bring_the_party_is_offered(t):
    lobby = await t.server.table("xceptional")
    started = await switch(lobby, channel=t.channel)
    assert started.buttons == ["Bring the party"]
    await lobby.press(t.admin, started, "Bring the party")
    assert t["Bran"].hp == 44 and not lobby.state.characters


async def test_it_is_not_offered_for_another_game(t):
    assert (await switch(t, "xceptional")).buttons == []


async def test_characters_move_between_the_two_with_their_orders(t):
    other = await t.server.table("5e")
    await t.order(t.ann, "Bran", healing="at Finish", Treating="nobody else")
    await t.do(t.gm, "character move", character="Bran", to=other.channel)
    (bran,) = other.state.characters.values()
    assert bran.orders == {"dice": "spend", "treat": "none"}
    await other.do(t.gm, "character move", character="Bran", to=t.channel)
    assert t["Bran"].hp == 44


async def test_a_blocked_players_character_arrives_benched(t):
    started = await switch(t)
    await t.do(t.gm, "campaign block", who=t.ann)
    assert "player is blocked: Bran" in await t.press(t.gm, started, "Bring the party")
    assert [character.name for character in t.state.present] == ["Mira"]


async def test_a_default_stays_behind_unless_a_gm_chose_it(t):
    await t.house(pings="off")
    await t.house(pings="on")
    await t.press(t.gm, await switch(t), "Bring the party")
    assert t.state.settings == {"edition": "2014", "pings": "on"}
