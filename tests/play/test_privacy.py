"""/privacy."""

from tests.support.table import BRAN


async def erase(table, who, label="Erase"):
    asked = await table.refused(table.press(who, await table.do(who, "privacy"), label), "for good")
    return await table.press(who, asked, "Confirm")


async def test_it_shows_what_is_stored_even_where_there_is_no_campaign(r):
    lobby = await r.server.table()
    await lobby.refused(lobby.do(r.ann, "privacy"), "Character: Bran", "1 action", "7 days")
    assert not (await r.refused(r.do(r.outsider, "privacy"), "Nothing is stored")).buttons


async def test_erasing_in_the_middle_of_a_rest_leaves_the_others_playing(r):
    await r.adjust("Bran", hp=10)
    await r.adjust("Mira", hp=10)
    await r.do(r.bob, "rest", kind="short")
    await r.press(r.gm, r.card, "Approve")
    await r.do(r.bob, "heal", patient="Bran", method="kit")
    assert (await erase(r, r.bob)).private
    dump = "\n".join([*r.world.dump(), r.card_text])
    assert "Mira" not in dump and str(r.bob.id) not in dump
    assert "Bran joins" in await r.do(r.ann, "log", character="Bran")
    await r.refused(r.do(r.gm, "undo"), "nothing more")
    assert "HP 10/44 → 15/44" in await r.press(r.ann, r.card, "Roll until full", [3])


async def test_a_deleted_characters_history_and_a_gms_name_go_too(r):
    await r.create(r.gm, "Odo", *BRAN)
    await r.press(r.gm, await r.do(r.gm, "character delete", character="Odo"), "Confirm")
    await r.do(r.gm, "damage", character="Bran", amount=3)
    await erase(r, r.gm)
    dump = "\n".join(r.world.dump())
    assert "Odo" not in dump and str(r.gm.id) not in dump and "Bran takes 3" in dump


async def test_other_servers_are_only_counted_and_erased_only_on_request(r):
    abroad = await (await r.world.new_server()).table("revisited")
    ann_abroad = abroad.server.guild.add_member(r.ann.user)
    await abroad.create(ann_abroad, "Secret", *BRAN)
    shown = await r.do(r.ann, "privacy")
    assert "1 campaign in other servers" in shown and "Secret" not in shown
    await erase(r, r.ann)
    assert abroad["Secret"]
    await erase(r, r.ann, "Erase in every server")
    assert not abroad.state.characters
