"""/privacy."""

import pytest

from bot.engine.state import Event
from bot.store import erasure, restoring
from bot.store.erasure import Eraser
from tests.support.table import BRAN, text_of


async def erase(table, who, label="Erase"):
    asked = await table.refused(table.press(who, await table.do(who, "privacy"), label), "for good")
    return await table.press(who, asked, "Confirm")


async def test_it_shows_what_is_stored_even_where_there_is_no_campaign(revisited):
    lobby = await revisited.server.table()
    await lobby.refused(lobby.do(revisited.ann, "privacy"), "Character: Bran", "1 action", "7 days")
    assert not (
        await revisited.refused(revisited.do(revisited.outsider, "privacy"), "Nothing is stored")
    ).buttons


async def test_the_title_of_a_list_loses_an_erased_healer_and_keeps_the_others(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    await t.do(t.gm, "damage", character="Bran, Mira, Odo", amount=10)
    await t.do(t.bob, "heal", patient="Bran, Odo", amount=5)
    await t.do(t.gm, "undo")
    with t.world.forgetting("Mira", t.bob.id):
        await erase(t, t.bob)
    log = await t.do(t.gm, "log")
    assert "Mira" not in log and "+5 · Bran and Odo" in log


async def test_erasing_in_the_middle_of_a_rest_leaves_the_others_playing(revisited):
    await revisited.adjust("Bran", hp=10)
    await revisited.adjust("Mira", hp=10)
    await revisited.do(revisited.bob, "rest", kind="short")
    await revisited.press(revisited.gm, revisited.card, "Approve")
    await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    assert "Mira" in revisited.card_text
    with revisited.world.forgetting("Mira", revisited.bob.id):
        await erase(revisited, revisited.bob)
    assert "Mira" not in revisited.card_text and revisited.bob.mention not in revisited.card_text
    assert "Bran joins" in await revisited.do(revisited.ann, "log", character="Bran")
    await revisited.press(revisited.ann, revisited.card, "Roll", [3])
    assert revisited["Bran"].hp == 15


async def test_a_request_of_theirs_that_waits_to_be_resumed_loses_their_id(revisited):
    t = revisited
    await t.do(t.bob, "rest", kind="long")
    await t.press(t.gm, t.card, "Interrupt")
    assert t.state.interrupted
    with t.world.forgetting(t.bob.id):
        await erase(t, t.bob)
    assert t.state.interrupted


async def test_a_deleted_characters_history_and_a_gms_name_go_too(revisited):
    await revisited.create(revisited.gm, "Odo", *BRAN)
    await revisited.press(
        revisited.gm,
        await revisited.do(revisited.gm, "character delete", character="Odo"),
        "Confirm",
    )
    await revisited.do(revisited.gm, "damage", character="Bran", amount=3)
    with revisited.world.forgetting("Odo", revisited.gm.id):
        await erase(revisited, revisited.gm)
    assert "Bran takes 3" in "\n".join(revisited.world.dump())


async def test_other_servers_are_only_counted_and_erased_only_on_request(revisited):
    abroad = await (await revisited.world.new_server()).table("revisited")
    ann_abroad = abroad.server.guild.add_member(revisited.ann.user)
    await abroad.create(ann_abroad, "Secret", *BRAN)
    shown = await revisited.do(revisited.ann, "privacy")
    assert "1 campaign in other servers" in shown and "Secret" not in shown
    await erase(revisited, revisited.ann)
    assert abroad["Secret"]
    await erase(revisited, revisited.ann, "Erase in every server")
    assert not abroad.state.characters


async def test_a_passer_bys_mischief_can_be_undone_after_they_erase_themselves(xceptional):
    t = xceptional
    await t.create(t.dee, "Odo", "2", "2", "2", "", "")
    await t.press(t.dee, await t.do(t.dee, "character delete"), "Confirm")
    await t.create(t.cy, "Vandal", "2", "2", "2", "1", "")
    await t.do(t.gm, "damage", character="Bran", amount=3, kind="grace")
    await t.rest()
    bran = next(iter(t.state.characters))
    untried = t.state.resting[bran]
    await t.do(t.cy, "heal", [2, 3], patient="Bran", healer="Vandal", method="guided")
    assert t.state.resting[bran].progress.guided is False
    with t.world.forgetting("Vandal", t.cy.id):
        await erase(t, t.cy)
    assert "Someone has left" in text_of(t.channel.history()[-1]) and "Vandal" not in t.card_text
    log = await t.do(t.ann, "log", character="Bran")
    assert "(erased)" in log and "Vandal" not in log
    await t.do(t.gm, "undo")
    assert t.state.resting[bran] == untried
    parties = []
    while not (await t.do(t.gm, "undo")).private:
        parties.append([character.name for character in t.state.characters.values()])
    assert parties[-4:] == [["Bran", "Mira", "Odo"], ["Bran", "Mira"], ["Bran"], []]
    dump = "\n".join(t.world.dump())
    assert "Vandal" not in dump and str(t.cy.id) not in dump


@pytest.mark.parametrize(
    ("gone", "kept", "text", "left"),
    [
        ("Bran", "Bran the Bold", "Bran treats Bran the Bold", "(erased) treats Bran the Bold"),
        ("Bran the Bold", "Bran", "Bran treats Bran the Bold", "Bran treats (erased)"),
        ("Al", "Mira", "Al's Almanac: Mira, Al", "(erased)'s Almanac: Mira, (erased)"),
        ("(a+)?", "Mira", "Mira treats (a+)?.", "Mira treats (erased)."),
    ],
)
def test_only_whole_names_are_replaced(gone, kept, text, left):
    events = [Event(text, (text,), (1, 2), names=(gone, kept))]
    assert Eraser(9, {1}).scrub_events(events) == (Event(left, (left,), (2,), names=(kept,)),)


def test_secret_lines_go_with_their_subject_and_otherwise_lose_the_name():
    event = Event("Mira treats Al", about=(1, 2), names=("Al", "Mira"), secret=("Mira: 2 saves",))
    assert Eraser(9, {1}).scrub_events([event])[0].secret == ()
    assert Eraser(9, {2}).scrub_events([event])[0].secret == ("(erased): 2 saves",)


def test_an_event_about_them_alone_goes_and_so_does_one_that_does_not_give_their_name():
    others = Event("Mira rests", about=(2,))
    events = [Event("Al rests", about=(1,), names=("Al",)), Event("Al and Mira", about=(1, 2))]
    assert Eraser(9, {1}).scrub_events([*events, others]) == (others,)


async def test_each_name_that_they_went_by_is_replaced(revisited):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.do(t.bob, "heal", patient="Bran", healer="Mira", method="magic", amount=3)
    await t.do(t.gm, "adjust", character="Mira", field="name", value="Wren")
    await t.do(t.bob, "heal", patient="Bran", healer="Wren", method="magic", amount=3)
    with t.world.forgetting("Mira", "Wren"):
        await erase(t, t.bob)
    assert (await t.do(t.ann, "log")).text.count("(erased)") >= 2


async def test_an_undone_action_of_theirs_cannot_be_put_back(revisited):
    t = revisited
    await t.create(t.cy, "Vandal", *BRAN)
    undone = await t.do(t.gm, "undo")
    await t.world.restart()  # or the button would be taken off
    with t.world.forgetting("Vandal"):
        await erase(t, t.cy)
        await t.refused(t.press(t.gm, undone, "Redo"), "cannot be put back")


async def test_a_character_that_they_gave_away_stays_and_undo_does_not_bring_their_id_back(
    revisited,
):
    t = revisited
    await t.adjust("Bran", player=t.cy.mention)
    with t.world.forgetting(t.ann.id):
        await erase(t, t.ann)
        await t.do(t.gm, "undo")
    assert t["Bran"]


async def test_every_table_is_told_in_its_own_channel_without_a_name(revisited):
    lobby, second = await revisited.server.table(), await revisited.server.table("revisited")
    await second.create(second.ann, "Secret", *BRAN)
    await erase(lobby, lobby.ann)
    for table in (revisited, second):
        told = text_of(table.channel.history()[-1])
        assert "Someone has left" in told and "Secret" not in told and "Bran" not in told


async def test_an_only_gm_is_warned_first(revisited):
    t = revisited

    async def warning():
        return await t.refused(t.press(t.gm, await t.do(t.gm, "privacy"), "Erase"))

    assert "only GM" in await warning()
    await t.do(t.admin, "config gm", who=t.cy)
    assert "only GM" not in await warning()


async def test_nothing_leaves_or_comes_back_while_erasures_are_unfinished(revisited):
    t, store = revisited, revisited.world.store
    await t.create(t.cy, "Odo", *BRAN)
    async with store.session() as db:
        for user in (t.ann, t.bob):
            await erasure.queue(db, user.id, None, announce=True)
    for command in ("undo", "campaign export"):
        await t.refused(t.do(t.gm, command), "being erased")
    with t.world.forgetting("Bran", "Mira"):
        await erasure.finish(store, 1)
    await t.do(t.gm, "undo")
    assert not t.state.characters and restoring.verify(store.path, store.rulesets)


async def test_a_name_that_was_typed_into_someone_elses_button_goes_too(revisited):
    t = revisited
    await t.do(t.gm, "character away", character="Bran")
    asked = await t.do(t.gm, "character away", character="Bran, Mira")
    await t.press(t.gm, asked, "Swap")
    assert t.world.sql("SELECT 1 FROM journal WHERE step LIKE '%Mira%'")
    with t.world.forgetting("Mira"):
        await erase(t, t.bob)
