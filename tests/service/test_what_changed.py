"""/undo, Redo and /log name what changed."""

import pytest

from tests.support.fifth_edition import start

cases = pytest.mark.parametrize


@pytest.fixture(params=["5e", "revisited", "xceptional"])
async def t(request, world, xceptional):
    return xceptional if request.param == "xceptional" else await start(world, request.param)


async def named_everywhere(t, words, **options):
    undone = await t.do(t.gm, "undo", **options)
    assert words in undone
    assert words in newest_heading(await t.do(t.bob, "log"))
    assert words in await t.press(t.gm, undone, "Redo")
    assert words in newest_heading(await t.do(t.bob, "log"))
    return undone


def newest_heading(log):
    return log.message.embeds[0].fields[0].name


async def test_a_setting_a_name_and_a_death(t):
    await t.house(pings="off")
    await named_everywhere(t, "pings on → off")
    await t.adjust("Bran", name="Brandt")
    await named_everywhere(t, "Bran is renamed Brandt")
    await t.adjust("Brandt", state="dead")
    assert "Brandt: healthy → dead" in newest_heading(await t.do(t.bob, "log"))
    await named_everywhere(t, "healthy → dead")


async def test_everyone_who_was_benched_together(t):
    def changes(seen):
        return [(field.name.split()[1], field.value) for field in seen.message.embeds[0].fields]

    await t.do(t.gm, "character away", character="Bran, Mira")
    undone = await t.do(t.gm, "undo")
    assert changes(undone) == [("Bran", "Back in play"), ("Mira", "Back in play")]
    redone = await t.press(t.gm, undone, "Redo")
    assert changes(redone) == [("Bran", "Now away"), ("Mira", "Now away")]


async def test_a_whole_rest(t):
    t.world.dice.unload()
    night = hasattr(t["Bran"], "scores")
    await t.adjust("Bran", **({"rage": 1} if night else {"exhaustion": 1}))
    await t.rest(None if night else "long")
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")
    undone = await named_everywhere(t, ", from Day 1", rest=True)
    assert ("Night" if night else "Long rest") in undone and undone.text.count("↩️") == 1


@cases(
    ("name", "value", "words"),
    [
        ("use", "rations", "Daily rations in the wild (on)"),
        ("long.hp", "5", "Long rest (hp)"),
        ("nap.like", "short", "Nap (added)"),
        ("counters.luck", "2", "changed: Luck"),
    ],
)
async def test_a_tables_own_rules(revisited, name, value, words):
    await revisited.house(**{name: value})
    await named_everywhere(revisited, words)


async def test_an_adjustment_names_its_value_unless_that_is_hidden(world):
    t = await start(world, "5e", death_saves="secret")
    await t.adjust("Bran", kits=3)
    await named_everywhere(t, "adjusts Bran: Kits")
    await t.adjust("Bran", hp=0, failures=2)
    assert (await t.do(t.gm, "undo")).lines[1:-1] == ["↩️ The GM adjusts Bran"]
    assert "adjusts Bran" in (log := await t.do(t.bob, "log")) and "Failures" not in log
    assert "Failures" in await t.do(t.gm, "log")
