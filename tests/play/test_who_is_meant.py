"""Names that would mislead, `me`, and which of a player's characters a command means."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.parties import hit_points
from tests.support.table import BRAN


@pytest.mark.parametrize(
    ("name", "why"),
    [
        ("Party", "means everyone"),
        ("ｐａｒ\u200dｔｙ", "means everyone"),
        ("me", "your active character"),
        ("\u3164", "needs a name"),
        ("\u2800 \u2800\ufe0f", "needs a name"),
        ("Mi\u200dra", "already a character called Mira"),
        ("Mira\u3164", "already a character called Mira"),
        ("bran, mira", "a list"),
    ],
)
async def test_a_name_that_would_mislead_is_refused(plain_party, name, why):
    t = plain_party
    await t.refused(t.do(t.cy, "character create", name=name), why)
    await t.refused(t.do(t.gm, "adjust", character="Odo", field="name", value=name), why[:6])


@pytest.mark.parametrize("name", ["party", "me", "\u3164", "Mi\u200dra"])
@pytest.mark.real_bot
async def test_such_a_name_from_an_older_campaign_is_found_by_autocomplete(plain_party, name):
    t = plain_party
    with closing(sqlite3.connect(t.world.path)) as db, db:
        db.execute("UPDATE campaign SET state = replace(state, '\"Odo\"', ?)", (f'"{name}"',))
        db.execute("PRAGMA user_version = 4")
    await t.world.restart()
    offered = await t.gm.autocomplete(t.channel, "damage", "character", "")
    await t.do(t.gm, "damage", character=offered[3]["value"], amount=2)
    await t.do(t.gm, "damage", character="party", amount=1)
    assert hit_points(t) == [43, 32, 20, 24]


@pytest.mark.real_bot
async def test_me_is_the_callers_active_character(plain_party):
    t = plain_party
    await t.create(t.outsider, "Melf", *BRAN)
    await t.do(t.bob, "damage", character="Me", amount=3)
    assert hit_points(t) == [44, 30, 21, 27, 44]
    await t.do(t.bob, "heal", patient="me", amount=1)
    assert "Mira" in await t.do(t.bob, "log", character="me") and t["Mira"].hp == 31
    await t.refused(t.do(t.gm, "damage", character="bran, me", amount=3), "no active character")


async def test_a_second_character_says_which_is_active(revisited):
    t = revisited
    made = await t.submit(t.ann, await t.do(t.ann, "character create", name="Wren"), *BRAN)
    assert "Bran is the active character" in made


async def test_a_benched_character_gives_way_or_is_asked_about(revisited):
    t = revisited
    await t.create(t.ann, "Wren", *BRAN)
    await t.do(t.ann, "character use", character="Bran")
    await t.do(t.ann, "character away", character="Bran")
    await t.do(t.ann, "hp", value=20)
    assert hit_points(t) == [44, 33, 20]
    await t.do(t.bob, "character away")
    await t.refused(t.do(t.bob, "damage", character="me", amount=1), "Mira is away")
    asked = await t.refused(t.do(t.bob, "hp", value=20), "Mira is away")
    await t.press(t.bob, asked, "Mira")
    assert t["Mira"].hp == 20
