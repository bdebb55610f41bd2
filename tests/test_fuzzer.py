"""The fuzzer reaches every place that takes text."""

from random import Random

import pytest

from tools.fuzzer import files, targets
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


@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("/houserules file", "Nothing was changed"),
        ("/campaign import file, its rules", "its house rules have a mistake"),
        ("/character import file", "From D&D Beyond"),
    ],
)
async def test_its_files_get_as_far_as_the_reader_that_they_are_for(world, target, words):
    stage = Stage(world)
    await stage.set_scene("5e", resting=False, characters=3)
    assert words in await stage.play(files.TARGETS[target](Random(1)))
