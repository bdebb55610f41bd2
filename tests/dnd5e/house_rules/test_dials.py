"""Each dial, through the bot."""

import pytest

from tests.support.fifth_edition import give, hurt, start

cases = pytest.mark.parametrize


async def save(table, *faces):
    return await table.do(table.ann, "fightforlife", faces)


@cases(
    ("value", "amount", "faces", "healed"),
    [
        ("rolled", "potion", [1, 2], 5),
        ("max", "potion", [], 10),
        ("max", "2 greater healing potions", [], 40),
        ("max", "2d4+2 healing word", [1, 2], 5),
        ("action-max", "max potion", [], 10),
        ("action-max", "potion rolled", [1, 2], 5),
    ],
)
async def test_potions(world, value, amount, faces, healed):
    table = await start(world, "5e", potions=value)
    await hurt(table, "Bran", 43)
    await table.do(table.ann, "heal", faces, patient="Bran", amount=amount)
    assert table["Bran"].hp == 1 + healed


@cases(("label", "faces", "healed"), [("Action:", [], 10), ("Bonus action:", [1, 2], 5)])
async def test_a_potion_asks_how_it_is_taken(world, label, faces, healed):
    table = await start(world, "revisited", potions="action-max")
    await hurt(table, "Bran", 43)
    asked = await table.refused(table.do(table.ann, "heal", patient="Bran", amount="potion"))
    await table.press(table.ann, asked, label, faces)
    assert table["Bran"].hp == 1 + healed


async def test_the_dc_of_a_death_save_is_a_formula(world):
    table = await start(world, "5e", death_save_dc="12 + 2 * failures")
    await hurt(table, "Bran", 44)
    for face in (11, 13, 16):
        await save(table, face)
    assert (table["Bran"].successes, table["Bran"].failures) == (1, 2)


async def test_the_counts_that_kill_and_stabilise(world):
    table = await start(world, "5e", saves_to_die="5", saves_to_live="1")
    await hurt(table, "Bran", 44)
    await save(table, 1)
    assert "Failures 4/5" in await save(table, 1)
    await save(table, 10, 2)
    assert table["Bran"].stable and "fifth failure" in await table.do(
        table.ann, "rules", topic="B3"
    )


@cases(("until", "after_short"), [("short", 0), ("long", 2)])
async def test_failures_that_last(world, until, after_short):
    table = await start(world, "5e", failures_clear=until)
    await hurt(table, "Bran", 44)
    await save(table, 1)
    await table.do(table.bob, "heal", patient="Bran", amount="44")
    assert "Failures 2/3" in await table.do(table.bob, "character sheet", character="Bran")
    await table.rest("short")
    assert table["Bran"].failures == after_short
    await table.rest("long")
    assert table["Bran"].failures == 0


async def test_kept_failures_count_at_the_next_fall_and_death_clears_them(world):
    table = await start(world, "5e", failures_clear="long")
    await table.adjust("Bran", failures=2)
    await hurt(table, "Bran", 44)
    await save(table, 9)
    await table.do(table.gm, "heal", patient="Bran", method="revive")
    assert (table["Bran"].hp, table["Bran"].failures) == (1, 0)


@cases(("damage", "dead"), [(44 + 21, False), (44 + 22, True)])
async def test_instant_death(world, damage, dead):
    table = await start(world, "5e", instant_death="max_hp / 2")
    await hurt(table, "Bran", damage)
    assert table["Bran"].dead == dead


async def test_linear_exhaustion_that_kills_at_ten(world):
    table = await start(world, "revisited", exhaustion_effects="linear", exhaustion_kills="10")
    assert "−9 on d20 rolls" in await table.do(table.ann, "exhaustion", levels=9)
    assert table["Bran"].hp == 44
    await hurt(table, "Bran", 44)
    await save(table, 18)
    await save(table, 19)
    assert (table["Bran"].successes, table["Bran"].failures) == (1, 1)
    await table.press(
        table.gm, await table.do(table.gm, "exhaustion", levels=1, character="Bran"), "Confirm"
    )
    assert table["Bran"].dead


async def test_hit_dice_outside_a_rest(world):
    table = await start(world, "5e", field_dice="level / 2")
    await hurt(table, "Bran", 30)
    heal = {"patient": "Bran", "method": "hit-die"}
    await table.refused(table.do(table.ann, "heal", amount="3", **heal), "from 1 to 2")
    await table.press(table.ann, await table.do(table.ann, "heal", **heal), "2 dice", [3, 4])
    assert (table["Bran"].hp, len(table["Bran"].dice_left)) == (14 + 5 + 6, 3)


@cases(("name", "value"), [("exhaustion_kills", "3"), ("saves_to_die", "2")])
@pytest.mark.real_bot
async def test_a_change_kills_only_once_confirmed_and_can_be_undone(world, name, value):
    table = await start(world, "5e", failures_clear="long")
    await table.adjust("Bran", exhaustion=3, failures=2)
    asked = await table.refused(
        table.do(table.gm, "houserules", name=name, value=value), "would die"
    )
    await table.press(table.gm, asked, "Confirm")
    assert table["Bran"].dead
    await table.do(table.gm, "undo")
    assert table["Bran"].hp == 44 and table.state.settings == {"failures_clear": "long"}


@pytest.mark.real_bot
async def test_a_move_to_stricter_rules_does_not_kill(world):
    table, other = await start(world, "5e", exhaustion_kills="10"), await world.server.table("5e")
    await table.adjust("Bran", exhaustion=8)
    seen = await table.do(table.gm, "character move", character="Bran", to=other.channel)
    assert "Exhaustion 8 → 5" in seen
    assert (other["Bran"].exhaustion, other["Bran"].hp) == (5, 44)


async def test_a_companion_has_a_d4_and_is_outside_the_party(world):
    table = await start(world, "revisited")
    await table.create(table.ann, "Owl", "3", "1d4", "-1", "+9", "")
    await give(table, "Owl", companion=True)
    await hurt(table, "party", 2)
    assert [table[name].hp for name in ("Bran", "Mira", "Owl")] == [42, 31, 3]
    await table.rest("short")
    assert "Owl" not in await table.press(table.gm, table.card, "Suggest")
    healers = await table.press(table.gm, table.card, "Treat everyone")
    assert healers.buttons == ["Bran · Medicine +0, Kits 0", "Mira · Medicine +5, Kits 10"]
    await give(table, "Owl", companion="off")
    assert "Owl" in await table.press(table.gm, table.card, "Suggest")
