"""Whatever is done to an export, it is refused, or it passes `respite check` and can be played."""

import asyncio
import copy
import gzip
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import inspect

from bot.engine.actions import (
    Advance,
    Approve,
    AskRest,
    Damage,
    Finish,
    Interrupt,
    Odds,
    ShowSheet,
    Skip,
    Suggest,
    Undo,
)
from bot.service import export_file
from bot.service.config import DeleteCampaign
from bot.store import restoring
from tests.support.fuzzing import JSON, mutate, places
from tests.support.monkey import GM, playing

FIXTURES = Path(__file__).parents[1] / "fixtures"


@given(st.lists(JSON, max_size=5), st.integers(1, 9), st.sampled_from([None, 1]))
def test_a_file_is_split_at_the_right_places_however_it_arrives(values, size, indent):
    values.append('"]}\\')
    text = json.dumps(values, indent=indent).encode()
    splitter = export_file.JsonStream(text[at : at + size] for at in range(0, len(text), size))
    parts = [json.loads(splitter.value()) for _ in splitter.members(b"[", b"]")]
    assert json.dumps(parts) == json.dumps(values)


def numbers(node):
    """Each place that holds a whole number."""
    return [(n, key) for n, key in places(node) if type(n[key]) is int]


async def refused_or_playable(folder, ruleset, change):
    async with playing(folder / "respite.db", ruleset, 1) as monkey:
        file = change(await good_export(monkey))
        if (await monkey.adopt(json.dumps(file).encode(), 11)).refused:
            return
        assert restoring.verify(monkey.store.path, monkey.store.rulesets) == 2
        monkey.channel = 11
        for _ in range(3):
            for _ in range(15):
                await monkey.step()
            for _ in range(8):
                await monkey.insist(GM, Undo())
        assert restoring.verify(monkey.store.path, monkey.store.rulesets) == 2


async def good_export(monkey):
    """The sample of format 1, and the same as it is exported now."""
    old = (FIXTURES / f"export-1-{monkey.ruleset.key}.json").read_bytes()
    monkey.channel = 12
    await monkey.adopt(old, 12)
    new = gzip.decompress(await monkey.export())
    await monkey.insist(GM, DeleteCampaign())
    return json.loads(old), json.loads(new)


@settings(max_examples=150)
@given(st.sampled_from(["revisited", "xceptional"]), st.sampled_from([0, 1]), st.data())
def test_any_changed_export_is_refused_or_passes_the_check_and_plays(ruleset, version, data):
    def change(files):
        file = files[version]
        if data.draw(st.booleans()):
            return mutate(file, data)
        node, key = data.draw(
            st.sampled_from(numbers(file["state"]) + numbers(file["history"][-3:]))
        )
        node[key] = data.draw(st.sampled_from([0, 1, 9999, 10**11, 2**40, 2**63 - 1, 2**64, -1]))
        return file

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(refused_or_playable(Path(folder), ruleset, change))


def extremes(kind, path=()):
    """The path of each whole number that a type can hold, with the least and most it may be."""
    if isinstance(kind, inspect.UnionType):
        kind = kind.types[0]
    if isinstance(kind, inspect.StructType):
        for field in kind.fields:
            yield from extremes(field.type, (*path, field.name))
    elif isinstance(kind, inspect.DictType) and isinstance(kind.key_type, inspect.IntType):
        yield from extremes(kind.value_type, (*path, "2"))
    elif isinstance(kind, inspect.IntType) and kind.le is not None and kind.le <= 2**40:
        yield path, max(kind.ge, -export_file.MAX_COUNT)
        yield path, min(kind.le, export_file.MAX_COUNT)


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
async def test_each_number_at_its_limits_is_refused_or_leaves_room_to_play(tmp_path, ruleset):
    good, played = json.loads((FIXTURES / f"export-1-{ruleset}.json").read_bytes()), 0
    async with playing(tmp_path / "respite.db", ruleset, 1) as monkey:
        for path, value in extremes(inspect.type_info(monkey.ruleset.campaign_type)):
            file = copy.deepcopy(good) | {"history": []}
            node = file["state"]
            for key in path[:-1]:
                node = node.setdefault(key, {})
            node[path[-1]] = value
            monkey.channel = 11
            if (await monkey.adopt(json.dumps(file).encode(), 11)).refused:
                continue
            played += 1
            for kind in list(monkey.ruleset.kinds_of_rest) * 2:
                for action in (Finish(), AskRest(kind), Interrupt(), AskRest(kind), Approve()):
                    await monkey.insist(GM, action)
            for action in (
                Odds("Bran"),
                Suggest(),
                Finish(),
                Advance("30h"),
                Skip(3),
                ShowSheet("Bran"),
            ):
                await monkey.insist(GM, action)
            assert restoring.verify(monkey.store.path, monkey.store.rulesets) == 2, path
            await monkey.insist(GM, DeleteCampaign())
    assert played > 10


@pytest.mark.parametrize(
    "change",
    [
        lambda rest: rest.update(totals={"2": {f"Cause {n}": 1 for n in range(20)}}),
        lambda rest: rest.update(totals={"2": {"Damage": -(10**10)}}),
        lambda rest: rest["members"]["2"]["progress"].update(spent=[10] * 200),
    ],
    ids=["causes", "total", "dice"],
)
async def test_a_rest_that_is_full_to_the_brim_is_refused_or_can_go_on(tmp_path, change):
    file = json.loads((FIXTURES / "export-1-revisited.json").read_bytes()) | {"history": []}
    change(file["state"]["rest"])
    async with playing(tmp_path / "respite.db", "revisited", 1) as monkey:
        if (await monkey.adopt(json.dumps(file).encode(), 11)).refused:
            return
        monkey.channel = 11
        assert not (await monkey.do(GM, Damage("Bran", "1"))).refused
        assert restoring.verify(monkey.store.path, monkey.store.rulesets) == 2
        await monkey.insist(GM, Finish())
        assert (await monkey.record()).state.rest is None
