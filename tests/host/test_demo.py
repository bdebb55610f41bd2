"""`respite demo`, as a process, in a real browser."""

import asyncio
import os
import re
import signal
import sys
from contextlib import asynccontextmanager

import pytest

from tests.support.browser import CHROMIUM, visit
from tests.support.hosted import RESPITE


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
@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
async def test_a_player_types_rest_and_the_gm_approves_it(tmp_path, ruleset):
    assert CHROMIUM
    async with demo(tmp_path, "--ruleset", ruleset) as url, visit(url) as page:
        await page.sees("/odds")
        await page.type("/rest")
        if ruleset == "revisited":
            await page.press("Long rest")
        await page.sees("Waiting for a GM to approve")
        await page.view_as("GM")
        await page.press("Approve")
        await page.sees("Waiting for Bran, Mira, Kestrel and Odo")
        await page.sees(
            "HP 14 → 17" if ruleset == "revisited" else "Fight for Life (Target 6, 64%)"
        )


async def test_without_the_extra_it_says_how_to_get_it():
    script = "import sys; sys.modules['simcord'] = None; from bot.cli import main; main()"
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, "demo", stderr=asyncio.subprocess.PIPE
    )
    _, said = await process.communicate()
    assert process.returncode == 1 and b"--extra demo" in said and b"Traceback" not in said
