"""/campaign block."""

import json

from bot.store import restoring
from tests.support.character_files import beyond
from tests.support.table import BRAN


def bran(t):
    return next(c for c in t.state.characters.values() if c.name == "Bran")


async def block_ann(t):
    return await t.do(t.gm, "campaign block", who=t.ann)


async def erase(t, who):
    asked = await t.press(who, await t.do(who, "privacy"), "Erase")
    await t.press(who, asked, "Confirm")


def required_options(t, command):
    values = {
        "string": "Bran",
        "integer": 1,
        "user": t.bob,
        "channel": t.channel,
        "attachment": ("a.json", json.dumps(beyond()).encode()),
    }
    return {p.display_name: values[p.type.name] for p in command.parameters if p.required}


async def test_every_command_but_privacy_is_refused(revisited):
    t = revisited
    await block_ann(t)
    names = set(t.ann.available_commands(t.channel)) - {"privacy"}
    commands = [c for c in t.world.env.bot.tree.walk_commands() if c.qualified_name in names]
    assert len(commands) == len(names) > 20
    for command in commands:
        step = t.do(t.ann, command.qualified_name, **required_options(t, command))
        await t.refused(step, "blocked you")
    await t.refused(t.do(t.ann, "privacy"), "Bran")


async def test_presses_forms_and_autocomplete_are_refused_until_it_is_lifted(revisited):
    t = revisited
    form = await t.do(t.ann, "character create", name="Odo")
    prompt = await t.do(t.ann, "character delete")
    await block_ann(t)
    await t.refused(t.submit(t.ann, form, *BRAN), "blocked you")
    await t.refused(t.press(t.ann, prompt, "Confirm"), "blocked you")
    assert not await t.ann.autocomplete(t.channel, "character sheet", "character", "")
    await t.do(t.gm, "campaign block", who=t.ann, remove=True)
    assert await t.ann.autocomplete(t.channel, "character sheet", "character", "")
    await t.do(t.ann, "character away", character="Bran")
    assert not bran(t).away
    await t.refused(t.do(t.gm, "campaign block", who=t.ann, remove=True), "not blocked")


async def test_it_benches_their_characters_and_ends_their_request(revisited):
    t = revisited
    await t.adjust("Bran", hp=0)
    await t.do(t.ann, "rest", kind="long")
    await block_ann(t)
    assert bran(t).away and t.state.rest is None
    assert "called off" in t.card_text and not t.card_buttons


async def test_someone_elses_rest_goes_on_without_them(revisited):
    t = revisited
    await t.do(t.bob, "rest", kind="long")
    await block_ann(t)
    assert t.state.rest and "Not in this rest: Bran." in t.card_text and "Mira" in t.card_text


async def test_undo_reaches_what_they_did_and_never_lifts_the_block(revisited):
    t = revisited
    await t.do(t.ann, "damage", character="Bran", amount=4)
    await block_ann(t)
    await t.do(t.gm, "undo")
    assert t["Bran"].hp == 44 and bran(t).away
    await t.refused(t.do(t.ann, "party"), "blocked you")


async def test_undo_and_redo_bring_their_character_back_only_to_the_bench(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    await t.press(t.ann, await t.do(t.ann, "character delete", character="Odo"), "Confirm")
    await t.do(t.ann, "character away", character="Bran")
    await t.do(t.ann, "character away", character="Bran")
    undone = await t.do(t.gm, "undo")
    await block_ann(t)
    assert "player is blocked: Bran" in await t.press(t.gm, undone, "Redo")
    for _ in range(3):
        assert [c.name for c in t.state.present] == ["Mira"]
        last = await t.do(t.gm, "undo")
    assert "player is blocked: Odo" in last and [c.name for c in t.state.present] == ["Mira"]
    assert restoring.verify(t.world.path, t.world.store.rulesets)


async def test_undo_walks_back_through_a_rest_that_they_were_blocked_in(revisited):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.adjust("Mira", hp=10)
    await t.do(t.ann, "rest", kind="short")
    await t.press(t.gm, t.card, "Approve")
    await t.do(t.bob, "heal", patient="Bran", method="kit")
    await t.press(t.ann, t.card, "Roll", [10])
    await block_ann(t)
    assert restoring.verify(t.world.path, t.world.store.rulesets)
    await t.press(t.gm, await t.do(t.gm, "undo"), "Redo")
    await t.do(t.gm, "undo", rest=True)
    assert t["Bran"].hp == 10 and bran(t).away and t.state.rest is None


async def test_a_gm_may_play_their_character_and_they_are_not_pinged(revisited):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.adjust("Mira", hp=10)
    await block_ann(t)
    await t.do(t.gm, "character away", character="Bran")
    await t.do(t.gm, "damage", character="Mira", amount=1)
    await t.do(t.gm, "undo")
    assert not bran(t).away
    await t.rest("short")
    await t.press(t.gm, t.card, "Nudge")
    pings = " ".join(message.content for message in t.channel.history())
    assert t.bob.mention in pings and t.ann.mention not in pings


async def test_a_gm_can_delete_their_characters_and_undo_that(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    blocked = await block_ann(t)
    await t.refused(t.press(t.bob, blocked, "Delete their characters"), "Only a GM")
    await t.press(t.gm, blocked, "Delete their characters")
    assert [c.name for c in t.state.characters.values()] == ["Mira"]
    await t.do(t.gm, "undo")
    assert len(t.state.characters) == 3


async def test_the_delete_button_goes_with_the_block(revisited):
    t = revisited
    blocked = await block_ann(t)
    await t.do(t.gm, "campaign block", who=t.ann, remove=True)
    await t.refused(t.press(t.gm, blocked, "Delete their characters"), "no longer blocked")


async def test_it_outlasts_erasure_which_leaves_no_id(revisited):
    t = revisited
    await block_ann(t)
    with t.world.forgetting(t.ann.id):
        await erase(t, t.ann)
    await t.world.restart()
    await t.refused(t.do(t.ann, "character create", name="Bran"), "blocked you")


async def test_only_a_gm_blocks_and_a_gm_cannot_be_blocked(revisited):
    t = revisited
    role = t.server.guild.create_role("GM")
    by_role = t.server.member("second", role)
    await t.do(t.admin, "config gm", who=role)
    for who in (t.bob, t.admin):
        await t.refused(t.do(who, "campaign block", who=t.ann), "Only a GM")
    for who in (t.gm, by_role):
        await t.refused(t.do(t.gm, "campaign block", who=who), "A GM cannot be blocked")


async def test_it_covers_one_campaign_and_leaves_an_admin_their_config(revisited, xceptional):
    t = revisited
    await block_ann(t)
    assert "Bran" in await xceptional.do(t.ann, "party")
    await t.do(t.gm, "campaign block", who=t.admin)
    await t.refused(t.do(t.admin, "party"), "blocked you")
    assert not (await t.do(t.admin, "config gm", who=t.gm, remove=True)).private
