"""A sheet meets other rules alike by a change of rule, a move, or an import."""

import json

import pytest

from tests.support.character_files import beyond
from tests.support.fifth_edition import hurt, start
from tests.support.town import move


async def by_a_change_of_rule(t):
    seen = await t.do(t.gm, "houserules", name="failures_clear", value="healed")
    return t, await t.press(t.gm, seen, "Confirm") if seen.private else seen


async def by_a_move(t):
    there = await t.server.table("5e")
    return there, await move(t, "Bran", there)


@pytest.mark.parametrize("route", [by_a_change_of_rule, by_a_move])
@pytest.mark.parametrize(("hp", "kept"), [(10, 0), (0, 2)])
@pytest.mark.real_bot
async def test_kept_failures_clear_under_rules_that_do_not_keep_them(world, route, hp, kept):
    t = await start(world, "5e", failures_clear="long")
    await t.adjust("Bran", hp=hp, failures=2)
    there, _ = await route(t)
    assert there["Bran"].failures == kept
    if hp:
        await hurt(there, "Bran", hp)
        await hurt(there, "Bran", 1)
        assert there["Bran"].dying and there["Bran"].failures == 1


@pytest.mark.real_bot
async def test_a_move_says_that_they_clear(world):
    t = await start(world, "5e", failures_clear="long")
    await t.adjust("Bran", failures=2)
    _, seen = await by_a_move(t)
    assert "change Bran: Failures 2/3 → 0/3" in seen


@pytest.mark.parametrize(("failed", "dead"), [(2, False), (3, True)])
async def test_stricter_rules_do_not_kill_someone_who_is_imported(world, failed, dead):
    t = await start(world, "5e", saves_to_die=2, exhaustion_kills=4)
    file = beyond(
        removedHitPoints=44, deathSaves={"failCount": failed}, conditions=[{"id": 4, "level": 5}]
    )
    preview = await t.do(t.cy, "character import", file=("wren.json", json.dumps(file).encode()))
    assert ("stop one short" in preview) != dead
    await t.press(t.cy, preview, "Save")
    assert t["Wren"].dead == dead
    assert dead or (t["Wren"].failures, t["Wren"].exhaustion) == (1, 3)
