"""A party of four for any ruleset, each with a player of their own."""

from tests.support.table import BRAN, MIRA

FIFTH = {
    "Bran Stonefist": BRAN,
    "Mira": MIRA,
    "Kestrel": ("21", "3d8 + 2d6", "+1", "0", ""),
    "Odo": ("27", "5d6", "0", "0", ""),
}
XCEPTIONAL = {name: ("4", "4", "4", "3" if name == "Mira" else "", "2") for name in FIFTH}


async def party(world, ruleset):
    """Ann plays Bran, Bob the medic Mira, Cy Kestrel and Dee Odo."""
    t = await world.server.table(ruleset)
    forms = XCEPTIONAL if ruleset == "xceptional" else FIFTH
    for player, (name, form) in zip((t.ann, t.bob, t.cy, t.dee), forms.items(), strict=True):
        await t.create(player, name, *form)
    return t


def hit_points(table):
    return [c.sheet.hp for c in table.state.characters.values()]


def scores(table):
    return [c.sheet.scores for c in table.state.characters.values()]
