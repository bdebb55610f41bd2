"""Takes the README's pictures from the demo, at a phone's width: `python -m tools.screenshots`."""

import asyncio
import random
from contextlib import asynccontextmanager

from bot import demo
from bot.engine.dice.rolls import FairDice
from tests.support.browser import visit
from tools.manual import DOCS


@asynccontextmanager
async def picture(name, words):
    """Of the card with these words, once the block has played up to it."""
    dice = FairDice(random.Random(4).randint)
    async with (
        demo.open_preview("revisited", dice=dice) as preview,
        visit(preview.url, 390, 1800, 2) as page,
    ):
        yield page
        await page.page.mouse.move(0, 0)
        await page.page.evaluate("document.activeElement.blur()")
        await (await page.last_with(words)).screenshot(path=DOCS / "images" / f"{name}.png")


async def main():
    async with picture("board", "Stays up to date") as page:
        await page.sees("Update HP")
    async with picture("rest-card", "Long rest in progress") as page:
        await page.press("Rest")
        await page.press("Long rest")
        await page.view_as("GM")
        await page.press("Approve")
        await page.view_as("Mira")
    async with picture("odds", "Odds for Bran") as page:
        await page.view_as("Bran")
        await page.type("/odds")
        await page.messages.locator("img[src^='blob:']").last.wait_for()
    async with picture("forecast", "With safe havens") as page:
        page.page.set_default_timeout(60_000)
        await page.view_as("GM")
        await page.type("/houserules")
        await page.messages.get_by_role("combobox").first.click()
        await page.page.get_by_role("option", name="safe havens").click()
        await page.page.get_by_role("button", name="Apply").click()
        changed = await page.last_with("House rule changed")
        await changed.get_by_role("button", name="Try these rules").click()
        await page.messages.locator("img[src^='blob:']").last.wait_for()


if __name__ == "__main__":
    asyncio.run(main())
