"""A death, a fall or a waking is a new public message, and every chance comes before the fight."""

import pytest

from tests.rulesets.steps import FAIL, PASS, accept_plan, confirm_finish, on_card
from tests.support.fifth_edition import play_by


@pytest.fixture
async def night(xceptional):
    """Bran is unconscious, and has had no Healing today."""
    await xceptional.adjust("Bran", grace=0)
    await xceptional.rest()
    return xceptional


@pytest.fixture
async def last_chance(night):
    """Only Fight for Life is left."""
    await on_card(night, night.bob, "Treat everyone", *FAIL, *FAIL)
    return night


def announced(table, seen, headline):
    """In public. A waking is told by the rest card, and anything graver by a new message."""
    if headline.endswith(" wakes"):
        name = headline.removesuffix(" wakes")
        return f"**{name}** woke" in table.card_text or f"🩹 **{name}**" in table.card_text
    news = [m for m in seen.messages if not m.ephemeral and m.id != table.card.id]
    return any(headline in embed.title for m in news for embed in m.embeds)


@pytest.mark.parametrize("medic_has_tried", [False, True])
async def test_a_gm_rolls_a_players_fight_only_after_one_confirm(night, medic_has_tried):
    if medic_has_tried:
        await on_card(night, night.bob, "Treat everyone", *FAIL, *FAIL)
    asked = await night.refused(night.do(night.gm, "fightforlife", character="Bran"), "36%")
    assert announced(night, await night.press(night.gm, asked, "Confirm", FAIL), "Bran dies")


@pytest.mark.parametrize(
    ("ruleset", "field", "value"),
    [
        ("revisited", "exhaustion", "6"),
        ("revisited", "state", "dead"),
        ("xceptional", "state", "dead"),
    ],
)
async def test_adjust_kills_only_after_confirm(world, ruleset, field, value):
    table = await world.server.table(ruleset)
    form = ("9", "d6", "0", "0", "") if ruleset == "revisited" else ("2", "2", "2", "", "")
    await table.create(table.ann, "Bran", *form)
    adjust = table.do(table.gm, "adjust", character="Bran", field=field, value=value)
    seen = await table.press(table.gm, await table.refused(adjust, "Bran"), "Confirm")
    assert table["Bran"].dead and not seen.private


async def test_after_a_failed_guided_recovery_the_days_healing_is_offered_everywhere(night):
    failed = await night.do(night.bob, "heal", FAIL, patient="Bran", method="guided")
    assert "Bran · Healing 44%" in failed.buttons
    assert "Mira: press Accept" in night.card_text
    await night.refused(on_card(night, night.ann, "Fight for Life"), "could still try Healing")
    assert "Bran · Healing 44%" in (await on_card(night, night.bob, "Treat one")).buttons
    assert announced(night, await night.do(night.bob, "heal", PASS, patient="Bran"), "Bran wakes")


async def treat_everyone(night, *roll):
    return await on_card(night, night.bob, "Treat everyone", *roll)


async def accept(night, *roll):
    return await accept_plan(night, night.bob, *roll)


@pytest.mark.parametrize("tend", [treat_everyone, accept, confirm_finish])
async def test_the_unused_healing_comes_first_and_waking_helps_guided_recovery(night, tend):
    seen = await tend(night, 1, 3, 2, 3)
    story = "Healing 1×3 +1, woke · Guided 2×3 ✓"  # a 6 passes only once he is awake
    assert story in night.card_text and announced(night, seen, "Bran wakes")


async def test_finish_tries_healing_after_a_failed_guided_recovery_too(night):
    await night.do(night.bob, "heal", FAIL, patient="Bran", method="guided")
    await confirm_finish(night, *PASS, *FAIL)
    assert night["Bran"].scores == (3, 2, 1)
    assert "Guided 5×5 ✗ · Healing 6×6 +1, woke · Natural 5×5 ✗" in night.card_lines


async def test_failing_the_fight_from_the_card_is_announced_and_in_the_summary(last_chance):
    table = last_chance
    seen = await on_card(table, table.ann, "Fight for Life", *FAIL)
    assert announced(table, seen, "Bran dies")
    assert "💀 **Bran** ▱▱▱▱▱▱▱▱ Grace 0/3, dead" in table.card_text
    assert "Fight for Life 5×5 = 25 against Target 6, failed" in table.card_text


@pytest.mark.parametrize(
    ("roll", "news"), [(FAIL, "Bran dies"), (PASS + PASS, "Bran wakes")], ids=["death", "waking"]
)
async def test_what_finish_brings_is_announced(last_chance, roll, news):
    assert announced(last_chance, await confirm_finish(last_chance, *roll), news)


async def test_whoever_owes_the_fight_can_be_neither_done_nor_bench_themself(last_chance):
    table = last_chance
    await table.refused(on_card(table, table.ann, "Done"), "Fight for Life")
    await table.refused(table.do(table.ann, "character away"), "Only a GM")
    await table.do(table.gm, "character away", character="Bran")
    assert table.state.rest is None and table["Bran"].unconscious


async def test_done_does_not_hide_a_fight_that_is_owed_later(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=1)
    await table.rest()
    await on_card(table, table.ann, "Done")
    fell = await table.do(table.gm, "damage", character="Bran", amount=1, kind="grace")
    assert not fell.private and "unconscious" in fell
    assert table.card_lines[1:3] == [
        "**Mira: press Accept**, to tend the hurt",
        "💤 **Bran** ▰▰▰▰▰▱▱▱ Grace 1 → 0/3, unconscious · Healing, then Guided Recovery",
    ]
    await confirm_finish(table, *FAIL, *FAIL, *FAIL)
    assert table["Bran"].dead


async def test_a_player_with_two_who_owe_it_is_asked_for_whom(xceptional):
    table = xceptional
    await table.create(table.ann, "Pip", "2", "2", "2", "", "")
    for name in ("Bran", "Mira", "Pip"):
        await table.adjust(name, grace=0)
    await table.rest()
    asked = await table.refused(on_card(table, table.ann, "Fight for Life"))
    assert asked.buttons == ["Bran", "Pip"]
    assert announced(table, await table.press(table.ann, asked, "Pip", FAIL), "Pip dies")
    assert table["Bran"].unconscious


async def test_finish_asks_again_if_the_risk_has_grown_since_it_was_shown(night):
    asked = await night.refused(on_card(night, night.gm, "Finish"), "11% to die")
    await night.do(night.bob, "character away")
    await night.refused(night.press(night.gm, asked, "Confirm"), "36% to die")


async def test_someone_who_comes_back_unconscious_in_the_night_must_see_it_through(xceptional):
    table = xceptional
    await table.adjust("Bran", grace=0)
    await table.do(table.ann, "character away")
    await table.adjust("Mira", grace=1)
    await table.rest()
    await table.do(table.ann, "character away")
    assert "Fight for Life" in await table.rest_buttons(table.ann)
    await table.refused(on_card(table, table.gm, "Finish"), "Bran may have to Fight for Life")


@pytest.mark.parametrize("way", ["at once", "kit first", "by a plan", "by orders"])
async def test_a_kit_and_a_passed_check_wake_the_stable_in_a_rest(revisited, way):
    table = revisited
    await table.adjust("Bran", [4], state="stable")
    if way == "by orders":
        await table.order(table.ann, "Bran", healing="at Finish")
        await table.order(table.bob, "Mira", Treating="checks and kits")
    await table.rest("short")
    assert way == "by orders" or "stable · kit and check" in table.card_text
    if way == "at once":
        seen = await table.do(table.bob, "heal", [5], patient="Bran", method="both")
    elif way == "kit first":
        await table.do(table.bob, "heal", patient="Bran", method="kit")
        seen = await on_card(table, table.bob, "Treat everyone", 5)
    elif way == "by a plan":
        seen = await accept_plan(table, table.bob, 5)
    else:
        seen = await on_card(table, table.gm, "Finish", 5, 1, 1)
    story = "Kit · Check 10, passed · Wakes +1"
    assert (f"📜 {story} · 1 die +3" if way == "by orders" else story) in table.card_lines
    assert "Bran wakes" not in seen


async def test_waking_by_the_hours_of_a_rest_or_by_a_hit_die_is_announced(revisited):
    table = revisited
    await table.adjust("Bran", [4], state="stable")
    await table.rest("short")
    await on_card(table, table.bob, "Treat everyone", 5)
    assert announced(table, await on_card(table, table.ann, "Roll", 3), "Bran wakes")
    await table.adjust("Bran", [4], state="stable")
    assert announced(table, await table.rest("long"), "Bran wakes")


@pytest.fixture
async def stable(world):
    """Bran is stable. In a long rest he wakes with 1 HP, and a rule at dawn fells him again."""
    t = await play_by(world, '[[rules]]\nwhen = "dawn"\nhp = -2')
    await t.adjust("Bran", hp=0)
    await t.adjust("Bran", roll=[1], state="stable")
    return t


@pytest.fixture
async def second_fall(stable):
    return stable, await stable.rest("long")


async def test_a_skip_warns_of_someone_who_would_start_dying(stable):
    await stable.refused(stable.do(stable.gm, "time skip", days=2), "Bran would start dying")


async def test_a_waking_is_told_before_the_rule_that_follows_it(second_fall):
    assert "Wakes +1 · ⚖️ House rule: HP −1 · Fell" in second_fall[0].card_text


async def test_waking_and_falling_again_in_one_step_is_announced_with_only_that_story(second_fall):
    t, approved = second_fall
    assert t["Bran"].dying
    (announcement,) = [m for m in approved.messages if m.embeds[0].title == "Bran is dying"]
    assert announcement.embeds[0].description.count("House rule") == 1  # Mira's is on the summary


@pytest.mark.real_bot
async def test_details_do_not_put_a_natural_waking_down_to_a_house_rule(second_fall):
    t, _ = second_fall
    details = (await t.press(t.gm, t.card, "Details")).text
    assert details.index("Time passes for Bran") < details.index("House rules act on Bran")
