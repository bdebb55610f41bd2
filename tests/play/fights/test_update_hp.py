"""/hp and Update HP, with what people really type."""

import pytest

from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge
from bot.play.characters import gauges
from tests.support.parties import hit_points, scores
from tests.support.table import BRAN

FIFTH, XCEPTIONAL = ["HP", "Temp", "d10"], ["Rage", "Precognition", "Grace"]


def read(text, labels):
    return {label: gauge.now for label, gauge in gauges.read_gauges(text, labels).items()}


@pytest.mark.parametrize(
    "typed",
    [
        *("17", " 17 ", "１７", "17.", "17/44", "17 / 44", "17 of 44", "17 out of 44", "=17"),
        *("17hp", "17 HP", "hp17", "HP: 17", "hp=17", "17/44 hp", "17 hit points", "17 hp left"),
        *("I’m on 17", "at 17"),
    ],
)
def test_ways_to_say_17(typed):
    assert read(typed, FIFTH) == {"HP": 17}


@pytest.mark.parametrize(
    "typed",
    [
        *("17 temp 5", "17, 5 temp", "17 (5 temp)", "17 hp 5 temp hp", "5 temp, 17", "17 5thp"),
        *("HP 17/44 · Temp 5", "hp: 17; temporary HP: 5", "17 hp and 5 temporary hit points"),
    ],
)
def test_ways_to_add_temporary_hp(typed):
    assert read(typed, FIFTH) == {"HP": 17, "Temp": 5}


@pytest.mark.parametrize("typed", ["d10 3", "d10 3/5", "3d10", "3 hit dice left", "HD: 3"])
def test_ways_to_give_the_hit_dice_left(typed):
    assert read(typed, FIFTH) == {"d10": 3}


def test_thousands_and_scores_cut_short():
    assert gauges.read_gauges("1,200/9,999", FIFTH) == {"HP": Gauge(1200, 9999)}
    assert read("2 rage 1 precog", XCEPTIONAL) == {"Rage": 2, "Precognition": 1}
    assert read("g1 r3", XCEPTIONAL) == {"Grace": 1, "Rage": 3}


@pytest.mark.parametrize(
    ("typed", "labels", "why"),
    [
        ("-7", FIFTH, "no sign"),
        ("44 − 27", FIFTH, "no sign"),
        ("+5", FIFTH, "no sign"),
        ("17.5", FIFTH, "cannot read"),
        ("seventeen", FIFTH, "cannot read"),
        ("", FIFTH, "cannot read"),
        ("HP 17, Temp , d10 3", FIFTH, "cannot read"),
        ("9" * 30, FIFTH, "cannot read"),
        ("17, 5", FIFTH, "HP twice"),
        ("kits 3", FIFTH, "HP, Temp or d10"),
        ("2d6", FIFTH, "HP, Temp or d10"),
        ("hd 3", ["HP", "d8", "d6"], "d8 or d6"),
        ("2", XCEPTIONAL, "Rage, Precognition or Grace"),
    ],
)
def test_what_is_unclear_is_never_guessed(typed, labels, why):
    with pytest.raises(Refusal, match=why):
        gauges.read_gauges(typed, labels)


@pytest.mark.real_bot
async def test_hp_is_set_in_public_logged_and_undone(adventurers):
    t = adventurers
    seen = await t.do(t.ann, "hp", value="17, 5 temp, 3 hit dice")
    assert not seen.private and "44 → 17/44 · Temp 0 → 5 · d10 3/5" in seen
    assert "HP 44/44 → 17/44" in await t.do(t.bob, "log")
    await t.do(t.ann, "undo")
    assert t["Bran Stonefist"].hp == 44 and t["Bran Stonefist"].temp == 0


async def test_0_leaves_the_conscious_dying_and_changes_nothing_for_anyone_else(plain_party):
    t = plain_party
    assert "dying" in await t.do(t.ann, "hp", value=0)
    await t.do(t.ann, "fightforlife", [5])
    await t.refused(t.do(t.ann, "hp", value=0), "nothing changed")
    await t.adjust("Odo", [2], state="stable")
    await t.refused(t.do(t.dee, "hp", value=0), "nothing changed")
    await t.do(t.ann, "hp", value=6)
    assert (t["Bran Stonefist"].hp, t["Bran Stonefist"].failures) == (6, 0)


async def test_hp_refuses_the_impossible_and_never_revives(plain_party):
    t = plain_party
    await t.refused(t.do(t.ann, "hp", value=45), "0 to 44")
    await t.refused(t.do(t.ann, "hp", value="17/50"), "/character edit")
    await t.refused(t.do(t.ann, "hp", value="d10 6"), "0 to 5")
    form = await t.do(t.gm, "hp")
    await t.adjust("Odo", state="dead")
    await t.refused(t.do(t.gm, "hp", value=5, character="odo"), "dead")
    await t.refused(t.submit(t.gm, form, "Mira: 5\nOdo: 5"), "Odo is dead")


async def test_the_form_has_a_line_for_each_of_the_pressers_characters(plain_party):
    t = plain_party
    await t.adjust("Kestrel", player=t.ann.mention, hp=9, d6=1)
    assert list((await t.do(t.ann, "hp")).fields.values()) == [
        "Bran Stonefist: HP 44/44, Temp 0, d10 5/5\nKestrel: HP 9/21, Temp 0, d8 3/3, d6 1/2"
    ]


async def test_only_what_is_changed_applies(plain_party):
    t = plain_party
    form = await t.do(t.gm, "hp")
    (text,) = form.fields.values()
    await t.do(t.gm, "damage", character="party", amount=1)
    edited = text.replace("44/44, Temp 0", "44/44, Temp 4").replace("27/27", "9/27")
    await t.submit(t.gm, form, edited)
    assert hit_points(t) == [43, 32, 20, 9] and t["Bran Stonefist"].temp == 4


async def test_lines_may_be_retyped_in_any_order_with_short_names(plain_party):
    t = plain_party
    await t.submit(t.gm, await t.do(t.gm, "hp"), "odo 3\n\n  STONE : 17 hp\nmira=20\nkes temp 2")
    assert hit_points(t) == [17, 20, 21, 3] and t["Kestrel"].temp == 2


@pytest.mark.parametrize(
    "typed", ["17", "Temp 2\nHP: 17", "bran 17", "Bran Stonefist:17", "I'm on 17"]
)
async def test_a_lone_character_needs_no_name(plain_party, typed):
    t = plain_party
    await t.submit(t.ann, await t.do(t.ann, "hp"), typed)
    assert t["Bran Stonefist"].hp == 17


async def test_full_is_max_hp(plain_party):
    t = plain_party
    await t.adjust("Bran", hp=3)
    await t.do(t.ann, "hp", value="Full")
    assert t["Bran Stonefist"].hp == 44


async def test_every_mistake_is_named_nobody_changes_and_the_text_comes_back(plain_party):
    t, typed = plain_party, "Bran: 17\nMira: 99\nKestrel: a bit\nWren: 3\nbran 4"
    mistakes = await t.refused(
        t.submit(t.gm, await t.do(t.gm, "hp"), typed), "0 to 33", "“a bit”", "Wren", "HP twice"
    )
    again = await t.press(t.gm, mistakes, "Fix it")
    assert list(again.fields.values()) == [typed]
    await t.submit(t.gm, again, "Bran: 17")
    assert hit_points(t) == [17, 33, 21, 27]


async def test_a_player_cannot_type_in_a_line_for_someone_else(plain_party):
    t = plain_party
    for typed in ("Bran: 17\nMira: 3", "mira 3"):
        await t.refused(t.submit(t.ann, await t.do(t.ann, "hp"), typed), "names in the form")
    await t.refused(t.submit(t.ann, await t.do(t.ann, "hp"), "x\n" * 2000), "over 50 lines")


async def test_names_that_look_like_values_or_each_other_keep_their_own_lines(revisited):
    t, names = revisited, ["Bran: HP", "Bran 2", "2", "Bran: 5", "a, b: c"]
    for name in names:
        await t.create(t.ann, name, *BRAN)
    form = await t.do(t.ann, "hp")
    lines = next(iter(form.fields.values())).splitlines()
    await t.submit(
        t.ann, form, "\n".join(line.replace("44/", f"{n}/") for n, line in enumerate(lines, 1))
    )
    assert [t[name].hp for name in ("Bran", *names)] == [1, 2, 3, 4, 5, 6]


async def test_a_form_from_before_approval_can_still_be_saved(adventurers):
    t = adventurers
    await t.do(t.gm, "damage", character="party", amount=15)
    await t.do(t.gm, "rest", kind="short")
    early = await t.press(t.ann, t.card, "Update HP")
    await t.choose(t.gm, t.card, "leave", "Odo")
    await t.press(t.gm, t.card, "Approve")
    await t.submit(t.ann, early, "30")
    await t.do(t.dee, "hp", value=2)
    assert hit_points(t) == [30, 18, 6, 2]


async def test_in_xceptional_hp_opens_the_form_with_the_scores(heroes):
    t = heroes
    form = await t.do(t.ann, "hp", value=2)
    assert list(form.fields.values()) == ["Bran Stonefist: Rage 4/4, Precognition 4/4, Grace 4/4"]
    assert "unconscious" in await t.submit(t.ann, form, "bran: precog 0, 3 grace")
    assert scores(t)[0] == (4, 0, 3)
    await t.refused(t.submit(t.bob, await t.do(t.bob, "hp"), "rage 5"), "0 to 4")
