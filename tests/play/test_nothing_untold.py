"""Changes that are easy to leave off a card, and rolls that are easy to leave out of the log."""

import pytest

from tests.support.fifth_edition import hurt, play_by, start

A_LIMP_ON_A_FALL = '[[rules]]\nwhen = "falls"\ninjury = "A limp"\nlasts = "2 days"\n'


async def test_a_rest_tells_what_its_hours_did_to_someone_whom_it_passed_by(world):
    t = await start(world, "5e")
    await t.do(t.bob, "heal", patient="Bran", method="aid", amount=5)
    await hurt(t, "Mira", 3)
    await t.rest("long", who="Mira", hours=8)
    assert t["Bran"].hp == 44
    assert "49 → 44/44" in t.card_text and "Aid ends −5" in t.card_text


@pytest.mark.real_bot
async def test_undo_tells_of_an_injury_and_a_modifier_beside_the_hp(world):
    t = await play_by(world, A_LIMP_ON_A_FALL)
    await hurt(t, "Bran", 44)
    assert "Injuries: A limp → none" in await t.do(t.gm, "undo")
    await t.submit(t.ann, await t.do(t.ann, "character edit"), "49", None, "3")
    assert "Con +3 → +2" in await t.do(t.gm, "undo")


async def test_skipped_days_tell_of_an_injury_that_heals(world):
    t = await play_by(world, A_LIMP_ON_A_FALL)
    await hurt(t, "Bran", 44)
    await t.adjust("Bran", hp=44)
    assert "Injuries 1 → 0" in await t.do(t.gm, "time skip", days=3)


async def test_a_rule_that_runs_many_times_is_added_up(world):
    t = await play_by(world, '[[rules]]\nwhen = "dawn"\nhp = -2\n')
    assert "7 times · HP −14" in await t.insist(t.gm, t.do(t.gm, "time advance", duration="7 days"))


async def test_an_update_gives_the_death_saves_beside_what_a_rule_did(world):
    t = await play_by(world, A_LIMP_ON_A_FALL)
    seen = await t.do(t.ann, "hp", value="0, 1 success, 2 failures")
    assert "A limp" in seen and "1 passed, 2 failed" in seen


async def test_an_update_from_before_a_rest_shows_what_it_changed(world):
    t = await play_by(world, "[counters]\nluck = 3\n")
    await hurt(t, "Bran", 20)
    await t.rest("short")
    assert "Luck 3 → 1" in await t.do(t.ann, "hp", value="luck 1")


async def test_hp_lost_to_exhaustion_in_a_rest_does_not_read_as_levels(world):
    t = await start(world, "5e", edition="2014")
    await hurt(t, "Mira", 10)
    await t.rest("short")
    await t.do(t.gm, "exhaustion", levels=4, character="Bran")
    assert "HP lost to exhaustion −22" in t.card_text


@pytest.mark.real_bot
async def test_a_roll_that_came_to_nothing_is_not_a_players_to_take_back(world):
    t = await play_by(world, '[[rules]]\nwhen = "damaged"\nif = "1d6 > 2"\nexhaustion = 1\n')
    await t.do(t.ann, "damage", [1], character="Bran", amount="5")
    await t.refused(t.do(t.ann, "undo"), "roll")


async def test_a_change_of_rule_tells_of_a_max_hp_that_it_halves_or_restores(world):
    t = await start(world, "5e", edition="2024")
    await t.adjust("Bran", hp=10, exhaustion=4)
    assert "HP 10/44 → 10/22" in await t.do(t.gm, "houserules", name="edition", value="2014")
    assert "HP 10/22 → 10/44" in await t.do(t.gm, "houserules", name="edition", value="2024")


async def test_healing_tells_that_it_clears_a_failure_that_a_rule_gave(world):
    t = await play_by(world, '[[rules]]\nwhen = "damaged"\nfailures = 1\n')
    await hurt(t, "Bran", 5)
    assert "Failures 0/3" in await t.do(t.ann, "hp", value="44")


async def test_a_typed_roll_that_is_no_longer_needed_is_said_to_be_unused(world):
    t = await play_by(world, '[[rules]]\nwhen = "damaged"\nif = "hp < 20"\nsave = 10\nhp = -1\n')
    await t.house(dice="table")
    form = await t.do(t.gm, "damage", character="Bran", amount="30")
    await t.do(t.bob, "heal", patient="Bran", method="temp", amount=20)
    seen = await t.submit(t.gm, form, "4")
    assert t["Bran"].hp == 34
    assert "not used as things turned out: Constitution save for Bran" in seen


@pytest.mark.real_bot
async def test_a_move_tells_of_failed_saves_that_stricter_rules_cut(world):
    t, there = await start(world, "5e", saves_to_die="5"), await world.server.table("5e")
    await t.do(t.ann, "hp", value="0, 4 failures")
    seen = await t.do(t.gm, "character move", character="Bran", to=there.channel)
    assert there["Bran"].failures == 2 and "4 failed → 0 passed, 2 failed" in seen


async def test_nobody_is_asked_whose_kit_when_no_patient_can_have_one(world):
    t = await start(world, "revisited")
    await t.adjust("Bran", hp=10, kits=3)
    await t.rest("short")
    more = await t.press(t.gm, t.card, "More…")
    await t.do(t.bob, "heal", patient="Bran", method="kit")
    await t.refused(t.press(t.gm, more, "Use kits…"), "Nobody else can have a kit now")


async def test_saves_that_start_afresh_are_shown(world):
    t = await play_by(world, '[[rules]]\nwhen = "wakes"\nhp = -9\n')
    await t.do(t.ann, "hp", value="0, 2 successes")
    assert "Successes 0/3" in await t.do(t.bob, "heal", patient="Bran", amount=3)


@pytest.mark.real_bot
async def test_redo_does_not_roll_a_rest_that_began_by_itself_again(world):
    t = await play_by(world, '[rests.short]\nhp = "1d6"\n')
    await hurt(t, "Bran", 20)
    await t.do(t.ann, "rest", kind="short")
    await t.do(t.gm, "houserules", [4, 4], name="approval", value="none")
    beginning, change = await t.do(t.gm, "undo"), await t.do(t.gm, "undo")
    await t.press(t.gm, change, "Redo")
    assert not t.state.in_rest
    await t.press(t.gm, beginning, "Redo")
    assert t["Bran"].hp == 28


async def test_a_rest_tells_of_lifting_the_exhaustion_that_waking_in_it_gave(revisited):
    t = revisited
    await t.house(edition="2024", use="exhaustion-on-waking")
    await t.do(t.gm, "damage", character="Bran", amount="44", kind="knockout")
    await t.rest("short")
    assert t["Bran"].exhaustion == 0  # R5
    assert "Wakes · ⚖️ Coming round: Exhaustion +1 · Exhaustion lifts" in t.card_text


@pytest.mark.real_bot
async def test_the_gms_log_tells_of_hidden_failures_that_a_rest_clears(revisited):
    t = revisited
    await t.house(death_saves="secret", failures_clear="short")
    await t.adjust("Bran", failures=2)
    await t.rest("short")
    assert t["Bran"].failures == 0
    assert "Failures 2/3 → 0/3" in await t.do(t.gm, "log")
