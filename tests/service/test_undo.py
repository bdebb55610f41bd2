"""What an undo takes and leaves, who may use it, and Redo."""

import pytest
from msgspec.structs import replace

from bot.store import journal, undoing
from bot.store.campaigns import by_id
from tests.support.table import BRAN


def character(table, name):
    return next(c for c in table.state.characters.values() if c.name == name)


async def hurt(table, who, name, amount):
    return await table.do(who, "damage", character=name, amount=amount)


async def set_an_order(table, who, name):
    panel = await table.do(who, "character orders", character=name)
    menu = next(c for c in panel.controls if "options" in c)
    option = next(o for o in menu["options"] if not o.get("default"))
    await table.choose(who, panel, menu["placeholder"], option["label"])
    assert character(table, name).orders


async def test_undo_and_redo_show_how_far_the_clock_moves(revisited):
    t = revisited
    await t.do(t.gm, "time advance", duration="5h")
    undone = await t.do(t.gm, "undo")
    assert "Day 1, 13:00 → Day 1, 08:00" in undone
    assert "Day 1, 08:00 → Day 1, 13:00" in await t.press(t.gm, undone, "Redo")


BOTH = "Bran, Mira"


@pytest.mark.parametrize(
    ("ruleset", "command", "options", "title"),
    [
        ("revisited", "damage", {"character": BOTH, "amount": "5"}, "Damage: 5"),
        ("revisited", "heal", {"patient": BOTH, "amount": "5"}, "Healing: +5"),
        ("revisited", "exhaustion", {"character": BOTH, "levels": 1}, "Exhaustion +1"),
        ("revisited", "character away", {"character": BOTH}, "Away"),
        (
            "revisited",
            "adjust",
            {"character": BOTH, "field": "hp", "value": "3"},
            "The GM adjusts hp",
        ),
        ("xceptional", "damage", {"character": BOTH, "amount": "1 rage"}, "1 Hit to Rage"),
        ("xceptional", "heal", {"patient": BOTH, "amount": "1"}, "A power: 1"),
    ],
)
async def test_a_step_on_a_list_is_titled_with_everyone(world, ruleset, command, options, title):
    t, title = await world.server.table(ruleset), f"{title} · Bran and Mira"
    for name in ("Bran", "Mira"):
        await t.create(
            t.ann, name, *(("3", "2", "3", "", "2") if ruleset == "xceptional" else BRAN)
        )
    await hurt(t, t.gm, BOTH, "2 grace" if ruleset == "xceptional" else 10)
    await t.do(t.gm, command, **options)
    assert f". {title}" in await t.do(t.gm, "log")
    undone = await t.do(t.gm, "undo")
    assert f"↩️ {title}" in undone
    assert f"Taken back: {title}" in await t.do(t.gm, "log", character="Mira")
    assert f"↪️ {title}" in await t.press(t.gm, undone, "Redo")


async def test_so_is_an_update_of_several_characters_hp(revisited):
    t = revisited
    await t.submit(t.gm, await t.do(t.gm, "hp"), "Bran: 5\nMira: 6")
    assert "↩️ Brought up to date · Bran and Mira" in await t.do(t.gm, "undo")


async def test_so_is_one_press_that_spends_several_characters_hit_dice(world):
    t = await world.server.table("5e")
    for name in ("Bran", "Mira"):
        await t.create(t.ann, name, *BRAN)
    await hurt(t, t.gm, BOTH, 3)
    await t.rest("short")
    await t.press(t.ann, t.card, t.card_buttons[0], roll=[5, 5])
    assert ". Hit Dice · Bran and Mira" in await t.do(t.gm, "log")


async def test_the_title_of_a_list_leaves_out_anyone_whom_it_did_not_change(revisited):
    t = revisited
    await hurt(t, t.gm, "Bran", 10)
    await t.create(t.ann, "Odo", *BRAN)
    await t.do(t.gm, "adjust", character="Bran, Odo", field="hp", value="44")
    assert "↩️ The GM adjusts Bran: HP" in await t.do(t.gm, "undo")


async def test_private_choices_are_passed_over_and_outlast_undo_and_redo(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    await hurt(t, t.gm, "Bran", 30)
    await set_an_order(t, t.ann, "Bran")
    await t.do(t.ann, "character use", character="Odo")
    chosen = character(t, "Bran").orders, {t.ann.id: character(t, "Odo").id}
    undone = await t.do(t.gm, "undo")
    assert t["Bran"].hp == 44 and (character(t, "Bran").orders, t.state.active) == chosen
    await set_an_order(t, t.bob, "Mira")
    await t.press(t.gm, undone, "Redo")
    assert t["Bran"].hp == 14 and (character(t, "Bran").orders, t.state.active) == chosen
    assert character(t, "Mira").orders


async def test_undoing_a_deletion_keeps_a_later_pick_and_undoing_a_birth_drops_its_own(revisited):
    t = revisited
    await t.create(t.ann, "Odo", *BRAN)
    await t.do(t.ann, "character use", character="Bran")
    await t.press(t.ann, await t.do(t.ann, "character delete", character="Bran"), "Confirm")
    await t.do(t.ann, "character use", character="Odo")
    await t.do(t.gm, "undo")
    assert t.state.active == {t.ann.id: character(t, "Odo").id}
    await t.do(t.gm, "undo")
    assert t.state.active == {}


async def test_a_whole_rest_names_and_asks_about_whatever_else_was_done_in_it(revisited):
    t = revisited
    await hurt(t, t.gm, "Bran", 30)
    before = t.state
    await t.rest("long")
    await t.adjust("Bran", max_hp=52)
    await t.do(t.bob, "kits", character="Mira", amount=10)
    await t.do(t.gm, "adjust", character="Mira", field="name", value="Mirabel")
    query = "SELECT events ->> '$[0].headline' FROM journal ORDER BY seq DESC LIMIT 3"
    headlines = [headline for (headline,) in t.world.sql(query)]
    await set_an_order(t, t.ann, "Bran")
    orders = character(t, "Bran").orders
    asked = await t.refused(t.do(t.gm, "undo", rest=True), "3 actions", *headlines)
    assert asked.lines[2:] == [f"↩️ {headline}" for headline in headlines]
    assert "The whole rest is taken back" in await t.press(t.gm, asked, "Confirm")
    assert character(t, "Bran").orders == orders
    assert [c.sheet for c in t.state.characters.values()] == [
        c.sheet for c in before.characters.values()
    ]


async def test_a_denied_request_is_not_called_a_whole_rest(revisited):
    t = revisited
    await t.do(t.ann, "rest", kind="long")
    await t.press(t.gm, t.card, "Deny")
    seen = await t.do(t.gm, "undo", rest=True)
    assert seen.lines[0] == "The request for a rest is taken back" and "denied" in seen
    assert t.state.rest is None


async def test_a_rest_too_long_to_take_back_at_once_is_refused(revisited, monkeypatch):
    monkeypatch.setattr(undoing, "MAX_ENTRIES", 3)
    await hurt(revisited, revisited.gm, "Bran", 30)
    await revisited.rest("long")
    for _ in range(2):
        await hurt(revisited, revisited.gm, "Bran", 1)
    await revisited.refused(revisited.do(revisited.gm, "undo", rest=True), "within reach")


async def test_redo_puts_back_a_death_in_public_with_the_same_dice(revisited):
    t = revisited
    await t.adjust("Bran", hp=0, failures=2)
    await t.do(t.ann, "fightforlife", [7])
    dead = t.state
    undone = await t.do(t.gm, "undo")
    assert "(undone)" in await t.do(t.ann, "log")
    await t.refused(t.press(t.ann, undone, "Redo"), "Only a GM")
    seen = await t.press(t.gm, undone, "Redo")
    assert t.state == dead and not seen.private and "dead" in seen
    assert "(undone)" not in await t.do(t.ann, "log")
    await t.do(t.gm, "undo")
    assert not t["Bran"].dead


async def test_several_undos_are_put_back_newest_first(revisited):
    t = revisited
    await hurt(t, t.gm, "Bran", 1)
    await hurt(t, t.gm, "Bran", 10)
    first, second = await t.do(t.gm, "undo"), await t.do(t.gm, "undo")
    await t.refused(t.press(t.gm, first, "Redo"), "cannot be put back")
    await t.press(t.gm, second, "Redo")
    await t.press(t.gm, first, "Redo")
    assert t["Bran"].hp == 33


@pytest.mark.parametrize("undone_again", [False, True])
async def test_redo_lasts_only_until_something_else_is_done(revisited, undone_again):
    t = revisited
    await hurt(t, t.gm, "Bran", 10)
    undone = await t.do(t.gm, "undo")
    await t.world.restart()  # or the button would be taken off
    await hurt(t, t.bob, "Mira", 1)
    if undone_again:
        await t.do(t.gm, "undo")
    await t.refused(t.press(t.gm, undone, "Redo"), "cannot be put back")


async def test_a_whole_rest_is_put_back_and_so_is_its_end(revisited):
    t = revisited
    t.world.dice.unload()
    await hurt(t, t.gm, "Bran", 30)
    await t.rest("long")
    resting = t.state
    await t.press(t.gm, await t.do(t.gm, "undo", rest=True), "Redo")
    assert t.state == resting
    await t.press(t.gm, t.card, "Finish")
    finished = t.state
    await t.press(t.gm, await t.do(t.gm, "undo"), "Redo")
    assert (
        t.state == finished and finished.rest is None and t.card_buttons == ["Update HP", "Details"]
    )


async def test_a_player_takes_back_their_own_typo_and_no_more(revisited):
    t = revisited
    await hurt(t, t.ann, "Bran", 1)
    await hurt(t, t.ann, "Bran", 44)
    await t.refused(t.do(t.cy, "undo"), "someone else's")
    await t.refused(t.do(t.bob, "undo"), "Take this back?", "It removes Mira")
    await t.refused(t.do(t.ann, "undo", rest=True), "Only a GM")
    undone = await t.do(t.ann, "undo")
    assert t["Bran"].hp == 43 and not undone.private
    await t.refused(t.do(t.ann, "undo"), "newest action")
    await t.refused(t.press(t.bob, undone, "Redo"), "Only a GM")
    assert not (await t.press(t.ann, undone, "Redo")).private and t["Bran"].hp == 0


@pytest.mark.parametrize("who", ["ann", "gm"])
async def test_undo_after_a_pick_asks_before_it_removes_a_new_character(revisited, who):
    t, who = revisited, getattr(revisited, who)
    await t.create(who, "Odo", *BRAN)
    await t.do(who, "character use", character="Odo")
    asked = await t.refused(t.do(who, "undo"), "Take this back?", "It removes Odo")
    await t.press(who, asked, "Confirm")
    assert [c.name for c in t.state.characters.values()] == ["Bran", "Mira"]


async def test_a_players_undo_asks_before_it_passes_over_their_own_choice(revisited):
    t = revisited
    await hurt(t, t.ann, "Bran", 7)
    await set_an_order(t, t.bob, "Mira")
    await t.do(t.ann, "undo")
    assert t["Bran"].hp == 44
    await hurt(t, t.ann, "Bran", 9)
    await set_an_order(t, t.ann, "Bran")
    await t.press(t.ann, await t.refused(t.do(t.ann, "undo"), "Bran takes 9"), "Confirm")
    assert t["Bran"].hp == 44


async def test_a_player_cannot_undo_dice_an_approval_or_past_someone_else(revisited):
    t = revisited
    await t.adjust("Bran", hp=0)
    await t.do(t.ann, "fightforlife", [7])
    await t.refused(t.do(t.ann, "undo"), "dice")
    await t.adjust("Bran", hp=10)
    await t.do(t.ann, "rest", kind="long")
    await t.press(t.gm, t.card, "Approve")
    await t.refused(t.do(t.ann, "undo"), "a rest has begun", "Only a GM")
    await t.do(t.admin, "config gm", who=t.gm, remove=True)
    await t.refused(t.do(t.gm, "undo"), "start or the end of a rest")


@pytest.mark.parametrize(("who", "survives"), [("ann", True), ("gm", False)])
async def test_other_peoples_buttons_outlast_a_players_undo_only(revisited, who, survives):
    t = revisited
    await hurt(t, t.ann, "Bran", 4)
    asked = await t.do(t.bob, "character delete", character="Mira")
    await t.do(getattr(t, who), "undo")
    await t.press(t.bob, asked, "Confirm")
    assert len(t.state.characters) == (1 if survives else 2)


async def test_undo_and_redo_stop_at_a_final_change(revisited):
    t = revisited
    await hurt(t, t.gm, "Bran", 4)
    undone = await t.do(t.gm, "undo")
    async with t.world.store.session() as db, db.transaction():
        old = await by_id(db, t.server.guild.id, 1)
        new = replace(old, state=old.state.without({character(t, "Mira").id}))
        await journal.save_and_end_undo(db, old, new, [], journal.Author(None))
    await t.refused(t.press(t.gm, undone, "Redo"), "cannot be put back")
    await hurt(t, t.gm, "Bran", 4)
    await t.do(t.gm, "undo")
    await t.refused(t.do(t.gm, "undo"), "stops where characters were moved")


async def test_an_action_in_a_rest_of_25_adds_little_to_the_journal(revisited):
    t = revisited
    t.world.dice.unload()
    names = [f"Hero {n}" for n in range(23)]
    for name in names:
        await t.create(t.gm, name, *BRAN, npc=True)
        await hurt(t, t.gm, name, 40)
    await hurt(t, t.gm, "Bran", 40)
    await t.rest("long")
    for name in (*names[:9], "Bran"):
        await t.do(t.gm, "heal", patient=name, healer="Mira", method="kit")
    await t.insist(t.ann, t.press(t.ann, t.card, "Roll until full"))
    assert t["Bran"].hp > 20
    size = "length(CAST(events || before || about || ifnull(step, '') AS BLOB))"
    sizes = t.world.sql(f"SELECT {size} FROM journal WHERE rest ORDER BY seq LIMIT -1 OFFSET 2")
    assert len(t.state.resting) == 25 and len(sizes) == 11
    assert max(sizes) < (1536 - 100,)  # the rest of a row is a dozen numbers


async def test_an_undo_that_leaves_someone_dying_offers_their_death_save(revisited):
    t = revisited
    await t.adjust("Bran", hp=0)
    await t.adjust("Bran", hp=5)
    await t.press(t.ann, await t.do(t.gm, "undo"), "Death save", [12])
    assert t["Bran"].successes == 1


async def test_a_rest_that_ended_as_it_was_approved_goes_and_comes_back_as_a_whole(revisited):
    t = revisited
    await t.rest("short")
    assert t.state.rest is None
    undone = await t.do(t.gm, "undo", rest=True)
    assert "The whole rest is taken back" in undone and "taken back" in t.card_text
    await t.press(t.gm, undone, "Redo")
    assert "taken back" not in t.card_text and t.card_buttons == ["Update HP", "Details"]


async def test_an_interruption_that_is_put_back_can_still_be_resumed(revisited):
    t = revisited
    await t.do(t.ann, "rest", kind="long")
    await t.press(t.gm, t.card, "Interrupt")
    await t.press(t.gm, await t.do(t.gm, "undo"), "Redo")
    await t.press(t.gm, t.card, "Resume")
    assert t.state.rest.interruptions == 1


@pytest.mark.parametrize("whole", [False, True])
async def test_a_rest_that_is_put_back_shows_again_what_it_did_for_each(revisited, whole):
    t = revisited
    await t.adjust("Bran", hp=10)
    await t.rest("long")
    await t.press(t.gm, t.card, "Finish")
    undone = await t.do(t.gm, "undo", rest=whole)
    await t.press(t.gm, undone, "Redo")
    # R16: a night's sleep gives 1 + Con.
    assert "over again" in t.card_text and "10 → 13/44" in t.card_text


@pytest.mark.parametrize("by_role", [False, True])
async def test_a_removed_gm_can_neither_redo_nor_undo_what_they_did_as_gm(revisited, by_role):
    t = revisited
    role = t.server.guild.create_role("GM")
    former = t.server.member("former", role)
    await t.do(t.admin, "config gm", who=role if by_role else former)
    for hp in ("9", "1"):
        await t.do(former, "adjust", character="Bran", field="hp", value=hp)
    undone = await t.do(former, "undo")
    await t.do(t.admin, "config gm", who=role if by_role else former, remove=True)
    await t.refused(t.press(former, undone, "Redo"), "Only a GM")
    await t.press(t.gm, undone, "Redo")
    await t.refused(t.do(former, "undo"), "Only a GM")
    assert t["Bran"].hp == 1


@pytest.mark.parametrize("whole", [False, True])
async def test_a_night_that_is_put_back_shows_its_death(xceptional, whole):
    t = xceptional
    await t.adjust("Mira", state="dead")
    await t.adjust("Bran", grace=0)
    await t.rest()
    await t.do(t.ann, "fightforlife", (2, 4))
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")
    await t.press(t.gm, await t.do(t.gm, "undo", rest=whole), "Redo")
    (line,) = [line for line in t.card_text.splitlines() if line.startswith("💀")]
    assert "over again" in t.card_text and "Bran" in line and "dead" in line
