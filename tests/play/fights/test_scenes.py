"""What a table does most often, and how many commands, presses and forms each thing takes."""

from collections import Counter
from contextlib import contextmanager

import pytest

from tests.support.parties import hit_points, scores


@contextmanager
def costing(table, **expected):
    """Fails unless what is played inside takes just these commands, presses and forms."""
    counted, ways = Counter(), {"do": "commands", "press": "presses", "submit": "forms"}

    def counting(step, kind):
        def count(*args, **options):
            counted[kind] += 1
            return step(*args, **options)

        return count

    for way, kind in ways.items():
        setattr(table, way, counting(getattr(table, way), kind))
    yield
    for way in ways:
        delattr(table, way)
    assert counted == expected


@pytest.mark.real_bot
async def test_a_fireball_on_four_is_one_command_one_card_and_one_undo(adventurers):
    t, faces = adventurers, [6, 5, 4, 4, 3, 3, 2, 2]
    with costing(t, commands=1):
        seen = await t.do(
            t.gm, "damage", faces, character="party", amount="8d6 fireball", half="mira, odo"
        )
    assert hit_points(t) == [15, 19, 0, 13] and len(seen.messages) == 1 and not seen.private
    assert "Fireball: 29" in seen and "6 5 4 4 3 3 2 2" in seen and "33 → 19/33 (half)" in seen
    with costing(t, commands=1):
        await t.do(t.gm, "undo")
    assert hit_points(t) == [44, 33, 21, 27]


async def test_a_potion_a_spell_and_second_wind_are_one_command_each(adventurers):
    t = adventurers
    await t.adjust("Bran", hp=1)
    with costing(t, commands=3):
        potion = await t.do(t.ann, "heal", [3, 4], patient="bran", amount="potion")
        spell = await t.do(t.bob, "heal", [1, 2], patient="bran", amount="2d4+3 healing word")
        wind = await t.do(t.ann, "heal", [7], patient="bran", amount="1d10+5 Second Wind")
    assert t["Bran Stonefist"].hp == 1 + 9 + 6 + 12
    assert "Potion: +9" in potion and "Healing word from Mira: +6" in spell
    assert "Second Wind: +12" in wind and wind.text.count("Bran") == 1
    offered = await t.bob.autocomplete(t.channel, "heal", "amount", "")
    assert "2d4+3 [healing word]" in [choice["value"] for choice in offered]


async def test_someone_drops_and_rolls_with_one_press_on_the_card_that_says_so(adventurers):
    t = adventurers
    dropped = await t.do(t.gm, "damage", character="kes", amount=25)
    with costing(t, presses=1):
        await t.press(t.cy, dropped, "Death save", [12])
    assert t["Kestrel"].successes == 1


async def test_players_who_fought_elsewhere_fill_in_one_form_each_from_the_card(adventurers):
    t = adventurers
    request = await t.do(t.ann, "rest", kind="short")
    assert "Nobody is hurt" in request
    with costing(t, presses=4, forms=4):
        for player, hp in zip((t.ann, t.bob, t.cy, t.dee), ("17", "20", "3", "26"), strict=True):
            await t.submit(player, await t.press(player, t.card, "Update HP"), hp)
    assert hit_points(t) == [17, 20, 3, 26]
    assert "17/44" in t.card_text and "Nobody is hurt" not in t.card_text


async def test_or_the_gm_fills_in_one_form_for_them_all(adventurers):
    t = adventurers
    await t.do(t.ann, "rest", kind="short")
    with costing(t, presses=1, forms=1):
        form = await t.press(t.gm, t.card, "Update HP")
        (text,) = form.fields.values()
        await t.submit(t.gm, form, text.replace("44/44", "17/44").replace("21/21", "3/21"))
    assert hit_points(t) == [17, 33, 3, 27]


async def test_a_hit_on_the_board_is_a_press_and_a_form(adventurers):
    t = adventurers
    board = await t.do(t.gm, "party", live=True)
    with costing(t, presses=2, forms=2):
        await t.submit(t.gm, await t.press(t.gm, board, "Damage"), ["Odo"], "7")
        await t.submit(t.ann, await t.press(t.ann, board, "Damage"), None, "4")
    assert hit_points(t) == [40, 33, 21, 20]


async def test_a_hit_on_xceptionals_board_is_a_press_and_a_form(heroes):
    t = heroes
    board = await t.do(t.gm, "party", live=True)
    with costing(t, presses=1, forms=1):
        await t.submit(t.gm, await t.press(t.gm, board, "Damage"), ["Odo"], "2", None, "grace")
    assert scores(t)[3] == (4, 4, 2)


@pytest.mark.real_bot
async def test_a_play_by_post_rest_pings_those_whom_it_waits_for_at_no_cost(adventurers):
    t = adventurers
    await t.do(t.gm, "damage", character="bran, odo", amount=15)
    with costing(t, commands=1, presses=1):
        await t.do(t.ann, "rest", kind="short")
        approved = await t.press(t.gm, t.card, "Approve")
    (ping,) = approved.pings
    if "Accept" in t.card_buttons:
        assert t.bob.mention in ping and "Your turn in the rest: press Accept" in ping
        assert not (await t.press(t.bob, t.card, "Accept", [15, 15])).pings
    assert t.ann.mention in ping and t.dee.mention in ping and t.cy.mention not in ping


@pytest.mark.real_bot
async def test_a_player_takes_back_their_own_typo(adventurers):
    t = adventurers
    await t.do(t.ann, "damage", character="bran", amount=41)
    with costing(t, commands=1):
        await t.do(t.ann, "undo")
    assert t["Bran Stonefist"].hp == 44
