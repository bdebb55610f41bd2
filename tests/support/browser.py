"""The demo's page, driven as a person would."""

import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
_OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Demo:
    def __init__(self, page):
        self.page = page
        self.messages = page.locator("#channel-message-list")

    async def settle(self):
        await self.page.wait_for_function("() => window.simcordPreview?.ready")

    async def view_as(self, name):
        await self.page.locator("#viewer-picker").select_option(label=name)
        await self.settle()

    async def type(self, command):
        box = self.page.locator("#channel-composer-input")
        await box.click()
        await box.press_sequentially(command)
        await self.page.get_by_role("option").filter(has_text=command).first.wait_for()
        await self.page.keyboard.press("Enter")
        await self.page.locator("#send-message").click()
        await self.settle()

    async def press(self, label):
        await self.messages.get_by_role("button", name=label).last.click()
        await self.settle()

    async def pick(self, menu, *options):
        """Pick from the menu at this position, in the newest message that has any."""
        message = self.messages.locator("> *").filter(has=self.page.get_by_role("combobox")).last
        await message.get_by_role("combobox").nth(menu).click()
        for option in options:
            await self.page.get_by_role("option", name=option).last.click()
        if await (apply := self.page.get_by_role("button", name="Apply", exact=True)).count():
            await apply.click()
        await self.settle()

    async def fill_in(self, answers):
        """The open form, by its labels. A list is of options to pick."""
        form = self.page.get_by_role("dialog").last
        for label, answer in answers.items():
            if isinstance(answer, str):
                await form.get_by_role("textbox", name=label).fill(answer)
                continue
            await form.get_by_role("combobox", name=label).click()
            for option in answer:
                await self.page.get_by_role("option", name=option).last.click()
            await form.click(position={"x": 8, "y": 8})  # to close the list
        await form.get_by_role("button", name="Submit").click()
        await self.settle()

    async def last_with(self, text):
        """Return the newest message with this text, once it is on the page."""
        message = self.messages.locator("> *").filter(has_text=text).last
        await message.wait_for()
        return message

    async def sees(self, text):
        await self.messages.get_by_text(text).last.wait_for()


@asynccontextmanager
async def visit(url, width=1100, height=900, scale=1):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=CHROMIUM, args=_OFFLINE)
        page = await browser.new_page(
            viewport={"width": width, "height": height}, device_scale_factor=scale
        )
        page.set_default_timeout(20_000)
        await page.goto(url)
        demo = Demo(page)
        await demo.settle()
        yield demo
        await browser.close()


@asynccontextmanager
async def watching(table, who, width, height):
    """Yield a function that returns the newest message with some text, as they now see it."""
    async with (
        table.world.env.preview(table.channel, viewers=[who], layout="channel") as preview,
        visit(preview.url, width, height) as demo,
    ):

        async def newest(text):
            await demo.page.get_by_role("button", name="Refresh").first.click()
            await demo.settle()
            return await demo.last_with(text)

        yield newest
