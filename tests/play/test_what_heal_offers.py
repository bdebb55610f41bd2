"""/heal and its autocomplete offer what would work, the commonest first."""

import pytest

from tests.support.fifth_edition import give, hurt, start

cases = pytest.mark.parametrize
BOOSTS = ["temp", "aid", "feast"]


@pytest.fixture(params=["5e", "revisited"])
async def t(request, world):
    return await start(world, request.param)


async def offered(t, who, **filled):
    found = await who.autocomplete(t.channel, "heal", "method", "", **filled)
    return [choice["value"] for choice in found]


async def test_it_follows_the_patient_and_the_healer(t):
    assert await offered(t, t.bob, patient="Bran") == BOOSTS
    await hurt(t, "Bran", 10)
    for filled in ({}, {"patient": "Bran"}, {"patient": "nobody yet"}):
        assert await offered(t, t.bob, **filled) == ["magic", "potion", *BOOSTS]
    assert await offered(t, t.bob, patient="party") == ["magic", *BOOSTS]
    await give(t, "Mira", healer=True)
    assert "healer-feat" in await offered(t, t.bob, patient="Bran")
    assert "healer-feat" not in await offered(t, t.gm, patient="Bran", healer="Bran")
    await hurt(t, "Mira", 33)
    no_kit = ["magic", "potion", "check", "stabilise", *BOOSTS]
    assert await offered(t, t.ann, patient="Mira") == no_kit
    await t.adjust("Mira", state="dead")
    assert await offered(t, t.ann, patient="Mira") == ["revive"]


async def test_the_healer_feat_needs_a_healer_who_can_give_aid(t):
    await give(t, "Mira", healer=True)
    await hurt(t, "Bran", 10)
    await hurt(t, "Mira", 33)
    assert "healer-feat" not in await offered(t, t.bob, patient="Bran", healer="Mira")


async def test_in_a_rest_treatment_is_first_until_it_is_had(revisited):
    t = revisited
    await hurt(t, "Bran", 30)
    await t.rest("long")
    assert (await offered(t, t.bob, patient="Bran"))[:4] == ["check", "kit", "both", "magic"]
    await t.do(t.bob, "heal", patient="Bran", method="kit")
    assert (await offered(t, t.bob, patient="Bran"))[:2] == ["check", "magic"]


async def test_a_hit_die_is_offered_where_a_house_rule_allows_it(t):
    await hurt(t, "Bran", 30)
    await t.house(field_dice=1)
    assert "hit-die" in await offered(t, t.ann, patient="Bran")
    assert "hit-die" not in await offered(t, t.bob, patient="Bran")


@cases("damage", [30, 44])
async def test_a_potion_is_one_press(t, damage):
    await hurt(t, "Bran", damage)
    asked = await t.do(t.bob, "heal", patient="Bran")
    await t.press(t.bob, asked, "Potion", [3, 4])
    assert t["Bran"].hp == 44 - damage + 3 + 4 + 2


@cases(
    ("amount", "faces", "healed"),
    [("greater", [1] * 4, 8), ("2", [2] * 4, 12), ("7", [], 7), ("max potion", [], 10)],
)
async def test_the_method_potion_takes_its_kind_as_the_amount(revisited, amount, faces, healed):
    t = revisited
    await hurt(t, "Bran", 30)
    await t.do(t.ann, "heal", faces, patient="Bran", method="potion", amount=amount)
    assert t["Bran"].hp == 14 + healed


async def test_xceptional(xceptional):
    t = xceptional
    assert await offered(t, t.bob, patient="Bran") == []
    await t.adjust("Bran", rage=1)
    assert await offered(t, t.bob, patient="Bran") == ["healing", "power"]
    await t.adjust("Bran", attempts=2)
    assert await offered(t, t.bob, patient="Bran") == ["power"]
    await t.rest()
    assert await offered(t, t.bob, patient="Bran") == ["guided", "power"]
