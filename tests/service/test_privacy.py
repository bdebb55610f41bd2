"""/privacy."""

from tests.support.table import BRAN


async def erase(table, who, label="Erase"):
    asked = await table.refused(table.press(who, await table.do(who, "privacy"), label), "for good")
    return await table.press(who, asked, "Confirm")


async def test_it_shows_what_is_stored_even_where_there_is_no_campaign(revisited):
    lobby = await revisited.server.table()
    await lobby.refused(lobby.do(revisited.ann, "privacy"), "Character: Bran", "1 action", "7 days")
    assert not (
        await revisited.refused(revisited.do(revisited.outsider, "privacy"), "Nothing is stored")
    ).buttons


async def test_erasing_in_the_middle_of_a_rest_leaves_the_others_playing(revisited):
    await revisited.adjust("Bran", hp=10)
    await revisited.adjust("Mira", hp=10)
    await revisited.do(revisited.bob, "rest", kind="short")
    await revisited.press(revisited.gm, revisited.card, "Approve")
    await revisited.do(revisited.bob, "heal", patient="Bran", method="kit")
    await erase(revisited, revisited.bob)
    dump = "\n".join([*revisited.world.dump(), revisited.card_text])
    assert "Mira" not in dump and str(revisited.bob.id) not in dump
    assert "Bran joins" in await revisited.do(revisited.ann, "log", character="Bran")
    assert "HP 10/44 → 15/44" in await revisited.press(
        revisited.ann, revisited.card, "Roll until full", [3]
    )


async def test_a_deleted_characters_history_and_a_gms_name_go_too(revisited):
    await revisited.create(revisited.gm, "Odo", *BRAN)
    await revisited.press(
        revisited.gm,
        await revisited.do(revisited.gm, "character delete", character="Odo"),
        "Confirm",
    )
    await revisited.do(revisited.gm, "damage", character="Bran", amount=3)
    await erase(revisited, revisited.gm)
    dump = "\n".join(revisited.world.dump())
    assert "Odo" not in dump and str(revisited.gm.id) not in dump and "Bran takes 3" in dump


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
