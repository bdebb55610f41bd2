"""The fuzzer reaches every place that takes text."""

from tools.fuzzer import targets
from tools.fuzzer.stage import Stage


async def test_it_finds_options_autocompletes_and_forms_and_leaves_the_scene_as_it_was(world):
    stage = Stage(world)
    await stage.set_scene("revisited", resting=False, characters=5)
    before = stage.table.state
    found = {target.name for target in await targets.discover(stage)}
    assert found >= {
        "/heal modifier",
        "/time advance duration",
        "/damage half, autocomplete",
        "/character create: Hit Dice",
        "/party > Damage: Amount",
    }
    assert stage.table.state == before
