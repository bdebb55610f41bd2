"""`respite demo`, as a process, in a real browser."""

import asyncio
import os
import re
import signal
import sys
from contextlib import asynccontextmanager

import pytest

from bot.catalogue import RULESETS
from tests.support.browser import CHROMIUM, visit
from tests.support.hosted import RESPITE, execute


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


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
@pytest.mark.parametrize("ruleset", [ruleset.key for ruleset in RULESETS])
async def test_the_welcome_can_be_followed_from_the_fight_to_the_rest(tmp_path, ruleset):
    assert CHROMIUM
    blow = {"Who is hurt": ["Bran", "Mira"], "Amount": "2d4 flames"}
    if ruleset == "xceptional":
        blow = {"Who is hurt": ["Mira"], "Amount": "1", "Kind": ["Rage"]}
    async with demo(tmp_path, "--ruleset", ruleset) as url, visit(url) as page:
        await page.sees("/odds")
        await page.view_as("GM")
        await page.press("Damage")
        await page.fill_in(blow)
        await page.sees("💥")
        await page.view_as("Mira")
        await page.press("Heal")
        await page.fill_in({"Who is healed": ["Bran"], "Amount": "2"})
        await page.press("Rest")
        if ruleset != "xceptional":
            await page.press("Short rest" if ruleset == "5e" else "Long rest")
        await page.view_as("GM")
        await page.press("Approve")
        await page.view_as("Mira")
        await page.sees("Your turn in the rest")
        await page.press("Roll until full" if ruleset == "5e" else "Accept")
        if ruleset != "xceptional":
            await page.view_as("GM")
            await page.press("Finish")
            await page.press("Go ahead")
            await page.sees("Coming round" if ruleset == "5e" else "enough for 9 days")
            await page.view_as("Mira")
        await page.type("/help")
        await page.sees("@\u200bGM")
        assert not re.search(r"\d{15}", await page.messages.inner_text())


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
async def test_a_rest_finishes_when_its_time_is_up(tmp_path):
    async with demo(tmp_path, "--ruleset", "5e") as url, visit(url) as page:
        await page.view_as("GM")
        await page.press("Rest")
        await page.press("Short rest")
        await page.press("Approve")
        await page.sees("in progress")
        execute(next(tmp_path.glob("*/demo.db")), "UPDATE campaign SET finish_at = 1")
        await page.sees("Its time was up")


async def test_without_the_extra_it_says_how_to_get_it():
    script = "import sys; sys.modules['simcord'] = None; from bot.cli import main; main()"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, "demo", stderr=asyncio.subprocess.PIPE
    )
    _, said = await process.communicate()
    assert process.returncode == 1 and b"--extra demo" in said and b"Traceback" not in said
