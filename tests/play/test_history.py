"""/undo and /log."""

from tests.support.table import text_of


async def test_undo_takes_back_a_death_in_public_and_the_roll_stays_in_the_log(r):
    await r.adjust("Bran", hp=0, failures=2)
    before = r.state
    await r.do(r.ann, "fightforlife", [7])
    seen = await r.do(r.gm, "undo")
    assert not seen.private and "Bran dies" in seen and "State dead → dying" in seen
    assert r.state == before
    log = await r.do(r.bob, "log")
    assert "Bran dies (undone)" in log and "d20: 7" in log and r.ann.mention in log


async def test_undo_repeats_to_the_start_and_passes_over_an_admins_changes(r):
    await r.do(r.admin, "config gm", who=r.cy)
    assert "Mira joins" in await r.do(r.gm, "undo")
    assert "Bran joins" in await r.do(r.cy, "undo")
    await r.refused(r.do(r.gm, "undo"), "nothing more")


async def test_a_deleted_character_comes_back_in_their_place(r):
    before = r.state
    await r.press(r.ann, await r.do(r.ann, "character delete"), "Confirm")
    await r.do(r.gm, "undo")
    assert r.state == before and list(r.state.characters) == list(before.characters)


async def test_buttons_from_an_undone_future_are_stale_and_the_card_works_again(r):
    await r.adjust("Bran", hp=10)
    await r.rest("short")
    treated = await r.do(r.gm, "heal", patient="Bran", healer="Mira", method="kit")
    await r.do(r.gm, "undo")
    assert r["Mira"].kits == 10 and "uses a kit" not in r.card_text
    await r.press(r.bob, r.card, "Treat everyone", [20])
    await r.refused(r.press(r.ann, treated, "One d10"), "/undo")


async def test_a_finished_rest_reopens_step_by_step_or_goes_in_one(r):
    await r.adjust("Bran", hp=10, d10=2)
    before = r.state
    await r.rest("long")
    await r.do(r.bob, "heal", [5], patient="Bran", method="both")
    await r.press(r.ann, r.card, "Roll until full")
    summary = r.card
    undone = await r.do(r.gm, "undo")
    assert r.card.id != summary.id and "Roll until full" in r.card_buttons
    await r.press(r.gm, undone, "Undo the whole rest")
    assert r.state == before and r.card_buttons == []
    await r.rest("long")
    await r.press(r.gm, r.card, "Finish")
    await r.do(r.gm, "undo", rest=True)
    assert r.state == before and "finished" not in r.card_text


async def test_taking_back_an_earlier_rest_first_names_what_else_would_go(x):
    await x.refused(x.do(x.gm, "undo", rest=True), "No whole rest")
    before = x.state
    await x.rest()
    await x.press(x.gm, x.card, "Finish")
    await x.do(x.ann, "damage", character="Bran", amount=1, kind="rage")
    asked = await x.refused(x.do(x.gm, "undo", rest=True), "Bran takes 1 Hit")
    await x.press(x.gm, asked, "Confirm")
    assert x.state == before


async def pages(table, **options):
    page = await table.do(table.ann, "log", **options)
    texts = [page.text]
    while "Older" in page.buttons:
        page = await table.press(table.ann, page, "Older")
        texts.append(text_of(page.message))
    return texts


async def test_the_log_pages_through_everything_or_one_character(r):
    for amount in range(1, 8):
        await r.do(r.gm, "damage", character="Bran", amount=amount)
        await r.do(r.gm, "kits", character="Mira", amount=amount)
    everything = await pages(r)
    assert len(everything) == 3 and "Day 1, 08:00" in everything[0]
    assert all("".join(everything).count(f"takes {n} damage") == 1 for n in range(1, 8))
    brans = "".join(await pages(r, character="bran"))
    assert brans.count("damage") == 7 and "Mira" not in brans


async def test_one_very_long_action_is_paged_without_losing_a_roll(x):
    await x.adjust("Bran", rage=1)
    await x.do(x.gm, "time skip", [5, 5, 5, 5] * 20, days=20)
    assert "".join(await pages(x)).count("5 × 5") == 40


async def test_taking_back_a_rest_asks_before_removing_someone_made_during_it(x):
    await x.rest()
    await x.create(x.cy, "Odo", "2", "2", "2", "", "")
    await x.press(x.gm, x.card, "Finish")
    await x.refused(x.do(x.gm, "undo", rest=True), "removes Odo")


async def test_an_undo_does_not_throw_away_someone_elses_form(r):
    form = await r.do(r.cy, "character create", name="Odo")
    await r.do(r.gm, "undo")
    assert "Odo joins" in await r.submit(r.cy, form, "9", "d6", "0", "0", "")
