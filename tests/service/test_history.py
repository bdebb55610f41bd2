"""/undo and /log."""

from tests.support.table import text_of


async def test_undo_takes_back_a_death_in_public_and_the_roll_stays_in_the_log(revisited):
    await revisited.adjust("Bran", hp=0, failures=2)
    before = revisited.state
    await revisited.do(revisited.ann, "fightforlife", [7])
    seen = await revisited.do(revisited.gm, "undo")
    assert not seen.private and "Bran dies" in seen and "State dead → dying" in seen
    assert revisited.state == before
    log = await revisited.do(revisited.bob, "log")
    assert "Bran dies (undone)" in log and "d20: 7" in log and revisited.ann.mention in log


async def test_undo_repeats_to_the_start_and_passes_over_an_admins_changes(revisited):
    await revisited.do(revisited.admin, "config gm", who=revisited.cy)
    assert "Mira joins" in await revisited.do(revisited.gm, "undo")
    assert "Bran joins" in await revisited.do(revisited.cy, "undo")
    await revisited.refused(revisited.do(revisited.gm, "undo"), "nothing more")


async def test_a_deleted_character_comes_back_in_their_place(revisited):
    before = revisited.state
    await revisited.press(
        revisited.ann, await revisited.do(revisited.ann, "character delete"), "Confirm"
    )
    await revisited.do(revisited.gm, "undo")
    assert revisited.state == before and list(revisited.state.characters) == list(before.characters)


async def test_buttons_from_an_undone_future_are_stale_and_the_card_works_again(revisited):
    await revisited.adjust("Bran", hp=10)
    await revisited.rest("short")
    untreated = revisited.card_text
    treated = await revisited.do(revisited.gm, "heal", patient="Bran", healer="Mira", method="kit")
    assert revisited.card_text != untreated
    await revisited.do(revisited.gm, "undo")
    assert revisited["Mira"].kits == 10 and revisited.card_text == untreated
    await revisited.press(revisited.bob, revisited.card, "Treat everyone", [20])
    await revisited.refused(revisited.press(revisited.ann, treated, "One d10"), "/undo")


async def test_a_finished_rest_reopens_step_by_step_or_goes_in_one(revisited):
    await revisited.adjust("Bran", hp=10, d10=2)
    before = revisited.state
    await revisited.rest("long")
    await revisited.do(revisited.bob, "heal", [5], patient="Bran", method="both")
    await revisited.press(revisited.ann, revisited.card, "Roll until full")
    summary = revisited.card
    undone = await revisited.do(revisited.gm, "undo")
    assert revisited.card.id != summary.id and "Finish" in revisited.card_buttons
    await revisited.press(revisited.gm, undone, "Undo the whole rest")
    assert revisited.state == before and revisited.card_buttons == []
    await revisited.rest("long")
    await revisited.press(revisited.gm, revisited.card, "Finish")
    await revisited.do(revisited.gm, "undo", rest=True)
    assert revisited.state == before and revisited.card_lines == [
        "Rest taken back",
        "This was undone.",
    ]


async def test_taking_back_an_earlier_rest_first_names_what_else_would_go(xceptional):
    await xceptional.refused(xceptional.do(xceptional.gm, "undo", rest=True), "No whole rest")
    before = xceptional.state
    await xceptional.rest()
    await xceptional.do(xceptional.ann, "damage", character="Bran", amount=1, kind="rage")
    asked = await xceptional.refused(
        xceptional.do(xceptional.gm, "undo", rest=True), "Bran takes 1 Hit"
    )
    await xceptional.press(xceptional.gm, asked, "Confirm")
    assert xceptional.state == before


async def pages(table, **options):
    page = await table.do(table.ann, "log", **options)
    texts = [page.text]
    while "Older" in page.buttons:
        page = await table.press(table.ann, page, "Older")
        texts.append(text_of(page.message))
    return texts


async def test_the_log_pages_through_everything_or_one_character(revisited):
    for amount in range(1, 8):
        await revisited.do(revisited.gm, "damage", character="Bran", amount=amount)
        await revisited.do(revisited.gm, "kits", character="Mira", amount=amount)
    everything = await pages(revisited)
    assert len(everything) == 3 and "Day 1, 08:00" in everything[0]
    assert all("".join(everything).count(f"takes {n} damage") == 1 for n in range(1, 8))
    brans = "".join(await pages(revisited, character="bran"))
    assert brans.count("damage") == 7 and "Mira" not in brans and "Mira" in everything[0]


async def test_one_very_long_action_is_paged_without_losing_a_roll(xceptional):
    await xceptional.adjust("Bran", rage=1)
    await xceptional.do(xceptional.gm, "time skip", [5, 5, 5, 5] * 20, days=20)
    assert "".join(await pages(xceptional)).count("5 × 5") == 40


async def test_taking_back_a_rest_asks_before_removing_someone_made_during_it(xceptional):
    await xceptional.adjust("Bran", rage=2)
    await xceptional.rest()
    await xceptional.create(xceptional.cy, "Odo", "2", "2", "2", "", "")
    await xceptional.press(xceptional.gm, xceptional.card, "Accept", [6, 6])
    await xceptional.refused(xceptional.do(xceptional.gm, "undo", rest=True), "removes Odo")


async def test_an_undo_does_not_throw_away_someone_elses_form(revisited):
    form = await revisited.do(revisited.cy, "character create", name="Odo")
    await revisited.do(revisited.gm, "undo")
    assert "Odo joins" in await revisited.submit(revisited.cy, form, "9", "d6", "0", "0", "")
