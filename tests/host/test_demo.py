"""`respite demo`, as a process, in a real browser."""

import asyncio
import json
import os
import re
import signal
import sqlite3
import sys
import tomllib
from contextlib import asynccontextmanager, closing

import pytest
from playwright.async_api import expect

from bot.catalogue import RULESETS
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.loading import READY_MADE
from tests.support.browser import CHROMIUM, visit
from tests.support.hosted import RESPITE, execute

PHONE = 360, 720
in_chromium = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")


def stored_rules(folder):
    with closing(sqlite3.connect(next(folder.glob("*/demo.db")))) as db:
        (state,) = db.execute("SELECT state FROM campaign").fetchone()
    return tomllib.loads(json.loads(state)["house_rules"])


@asynccontextmanager
async def demo(folder, *options):
    process = await asyncio.create_subprocess_exec(
        RESPITE,
        "demo",
        "--no-browser",
        *options,
        cwd=folder,
        env={"TMPDIR": str(folder)},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        line = await asyncio.wait_for(process.stdout.readline(), 60)
        yield re.search(r"http://127\.0\.0\.1:\S+", line.decode())[0]
    finally:
        process.send_signal(signal.SIGINT)
        status = await asyncio.wait_for(process.wait(), 30)
    assert status == 0 and not list(folder.iterdir())


@in_chromium
@pytest.mark.parametrize("ruleset", [ruleset.key for ruleset in RULESETS])
async def test_the_welcome_can_be_followed_from_the_fight_to_the_rest(tmp_path, ruleset):
    assert CHROMIUM
    blow = {"Who is hurt": ["Bran", "Mira"], "Amount": "2d4 flames"}
    if ruleset == "xceptional":
        blow = {"Who is hurt": ["Mira"], "Amount": "1", "Kind": ["Rage"]}
    async with demo(tmp_path, "--ruleset", ruleset) as url, visit(url, *PHONE) as page:
        await expect(page.messages.get_by_text("The party is hurt")).to_be_in_viewport()
        hurt, heal, rest, play = [
            await step.locator("strong").all_inner_texts()
            for step in await page.messages.locator("ol > li").all()
        ]
        await page.view_as("GM")
        await page.press(*hurt)
        await page.fill_in(blow)
        await page.sees("💥")
        await page.view_as("Mira")
        await page.press(*heal)
        await page.fill_in({"Who is healed": ["Bran"], "Amount": "2"})
        *asking, approve = rest
        for label in asking:
            await page.press(label)
        await page.view_as("GM")
        await page.press(approve)
        await page.view_as("Mira")
        await page.sees("Your turn in the rest")
        await expect(page.messages.locator("a[href*='discord.com']")).to_have_count(0)
        step, finish = play
        await page.press(step)
        if ruleset != "xceptional":
            await page.view_as("GM")
            await page.press(finish)
            await page.press("Go ahead")
            await page.sees("Coming round" if ruleset == "5e" else "enough for 9 days")
            await page.view_as("Mira")
        await page.type("/help")
        await page.sees("@\u200bGM")
        assert not re.search(r"\d{15}", await page.messages.inner_text())


@in_chromium
async def test_a_rest_finishes_when_its_time_is_up(tmp_path):
    async with demo(tmp_path, "--ruleset", "5e") as url, visit(url, *PHONE) as page:
        await page.view_as("GM")
        await page.press("Rest")
        await page.press("Short rest")
        await page.press("Approve")
        await page.sees("in progress")
        execute(next(tmp_path.glob("*/demo.db")), "UPDATE campaign SET finish_at = 1")
        await page.sees("Its time was up")


@in_chromium
async def test_an_answer_is_brought_into_view_as_the_welcome_says(tmp_path):
    async with demo(tmp_path, "--ruleset", "5e") as url, visit(url, *PHONE) as page:
        _, label = await page.messages.locator("p").first.locator("strong").all_inner_texts()
        view = page.page.get_by_role("button", name=label)
        await page.type("/help")
        await view.click()
        await expect(page.messages.get_by_text("This channel plays")).to_be_in_viewport()
        await page.press("Rest")
        await view.click()
        await expect(page.messages.get_by_text("Which kind of rest?")).to_be_in_viewport()


@in_chromium
async def test_ticks_stay_when_another_menu_takes_the_place_of_theirs(tmp_path):
    async with demo(tmp_path, "--ruleset", "5e") as url, visit(url, *PHONE) as page:
        await page.view_as("GM")
        await page.type("/houserules")
        await page.pick(0, *(READY_MADE[name][0] for name in ("safe-havens", "rations")))
        await page.press("More rules to tick…")
        await page.pick(2, READY_MADE["foraging"][0])
        await page.pick(0, READY_MADE["exhaustion-at-0"][0])
        assert set(stored_rules(tmp_path)["use"]) == {
            *("exhaustion-on-waking", "safe-havens", "rations", "foraging", "exhaustion-at-0")
        }


@in_chromium
async def test_one_entry_of_an_edit_page_can_be_picked_again_and_again(tmp_path):
    async with demo(tmp_path, "--ruleset", "5e") as url, visit(url, *PHONE) as page:
        await page.view_as("GM")
        await page.type("/houserules")
        await page.press("Kinds of rest…")
        await page.press("Short rest")
        form = page.page.get_by_role("dialog").last
        for amount in ("7", "9"):
            await page.pick(0, REST_KEYS["hp"].about)
            await form.get_by_role("textbox").fill(amount)
            await form.get_by_role("button", name="Submit").click()
            await page.settle()
            assert str(stored_rules(tmp_path)["rests"]["short"]["hp"]) == amount


async def test_without_the_extra_it_says_how_to_get_it():
    script = "import sys; sys.modules['simcord'] = None; from bot.cli import main; main()"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, "demo", stderr=asyncio.subprocess.PIPE
    )
    _, said = await process.communicate()
    assert process.returncode == 1 and b"--extra demo" in said and b"Traceback" not in said
