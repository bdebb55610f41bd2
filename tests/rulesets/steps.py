"""Steps that the tests of both house rulesets take."""

from tests.support.table import BRAN

PASS, FAIL = (6, 6), (5, 5)  # an Xceptional test, at any target


async def logged(table):
    """The newest page of /log, which has the working that cards leave out."""
    return await table.do(table.gm, "log")


async def details(table):
    return await table.press(table.gm, table.card, "Details")


async def on_card(table, who, label, *roll):
    return await table.press(who, table.card, label, roll)


async def accept_plan(table, who, *roll):
    return await table.press(who, await on_card(table, who, "Suggest"), "Accept", roll)


async def lost_by_finish(table):
    """What a GM is told that Finish would waste. It must be something."""
    return await table.refused(table.press(table.gm, table.card, "Finish", heed=True))


async def confirm_finish(table, *roll):
    """With someone's life at stake."""
    asked = await table.refused(on_card(table, table.gm, "Finish"), "to die")
    return await table.press(table.gm, asked, "Confirm", roll)


async def leave_out(table, *names, **options):
    """Ask for a rest, and approve it without these."""
    await table.do(table.gm, "rest", **options)
    await table.choose(table.gm, table.card, "leave", *names)
    return await on_card(table, table.gm, "Approve")


async def add_fighter(table, who, name, **sheet):
    """Another with Bran's numbers."""
    await table.create(who, name, *BRAN)
    await table.adjust(name, **sheet)
