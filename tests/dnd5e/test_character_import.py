"""/character import, with one small file for each trap of the two formats."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from bot.engine import actions
from bot.engine.dice.rolls import FairDice
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Campaign
from bot.games.dnd5e.house_rules.loading import REVISITED
from bot.games.dnd5e.ruleset import FifthEdition
from bot.play import moves
from bot.store.campaigns import encode_state
from tests.support.character_files import (
    beyond,
    beyond_class,
    beyond_item,
    effect,
    foundry,
    foundry_class,
    foundry_item,
    modifier,
    scores,
)
from tests.support.fuzzing import mutate
from tests.support.seen import embeds_json
from tests.wire.model import as_read


async def bring(revisited, file, who=None, filename="wren.json", **options):
    data = file if isinstance(file, bytes) else json.dumps(file).encode()
    return await revisited.do(
        who or revisited.cy, "character import", file=(filename, data), **options
    )


def with_modifiers(inventory=(), **groups):
    return beyond(
        modifiers={g.rstrip("_"): found for g, found in groups.items()}, inventory=list(inventory)
    )


def medicine_edit(kind, value, skill=13):
    return {"typeId": kind, "value": value, "valueId": skill}


TOUGH = modifier("bonus", "hit-points-per-level", 2)
CON_1, CON_19 = (
    modifier("bonus", "constitution-score", 1, isGranted=False),
    modifier("set", "constitution-score", 19, 7),
)
AMULET = effect("system.abilities.con.value", "19", 4)
PER_LEVEL = effect("system.attributes.hp.bonuses.level", "2")
KIT = {"name": "Healer’s Kit"}
VERSION_1 = {
    "name": "Wren",
    "type": "character",
    "data": foundry(hp={"max": 44, "value": "30"})["system"],
    "items": [{"type": "class", "data": {"levels": 5, "hitDice": "d10", "hitDiceUsed": 2}}],
    "effects": [effect("data.skills.med.bonuses.check", "+1")],
}

TRAPS = {
    "beyond, bare": (beyond(), ["HP 44/44", "d10 5/5", "Con +2", "Medicine +1", "34 (fixed) + 10"]),
    "beyond, wrapped": ({"success": True, "data": beyond()}, ["HP 44/44"]),
    "beyond, wrapped twice": ({"data": {"character": beyond(name=" Wrèn ")}}, ["Wrèn · healthy"]),
    "numbers as strings and nulls": (
        beyond(removedHitPoints="9", temporaryHitPoints=None, stats=scores("14", "12")),
        ["HP 35/44"],
    ),
    "pools by size, and the first class's full die": (
        beyond(
            classes=[beyond_class(2, 8, False, 1), beyond_class(1, 12), beyond_class(2, 8, False)],
            baseHitPoints=32,
        ),
        ["HP 42/42", "d12 1/1", "d8 3/4"],
    ),
    "ids with a decimal point": (
        beyond(stats=[{"id": 3.0, "value": 14.0}, {"id": 5.0, "value": 12}]),
        ["HP 44/44"],
    ),
    "a stale base": (beyond(baseHitPoints=20), ["HP 44/44", "two readings", "or 30"]),
    "no word on how HP are counted": (
        beyond(baseHitPoints=30, preferences={}),
        ["HP 44/44", "or 40"],
    ),
    "a feature not yet reached": (
        beyond(
            classes=[
                beyond_class(5, 10)
                | {"classFeatures": [{"definition": {"id": 1, "requiredLevel": 6}}]}
            ],
            modifiers={"class": [modifier("expertise", "medicine")]},
        ),
        ["Medicine +1", "not reached"],
    ),
    "more HP than the maximum": (foundry(hp={"value": 54}), ["HP 44/44", "54 current HP"]),
    "an effect that is not read": (
        foundry(foundry_item(effect("system.skills.med.mod", "2"))),
        ["not read"],
    ),
    "a maximum set by hand, beside a bonus that it overrides": (
        beyond(overrideHitPoints=60, bonusHitPoints=7, removedHitPoints=11),
        ["HP 49/60"],
    ),
    "rolled HP": (beyond(baseHitPoints=30, preferences={"hitPointType": 2}), ["HP 40/40"]),
    "overridden HP takes no Con": (
        beyond(overrideHitPoints=50, modifiers={"feat": [TOUGH]}),
        ["HP 50/50"],
    ),
    "a temporary maximum": (
        beyond(bonusHitPoints=5),
        ["HP 49/49", "max HP 44: Aid +5", "making it 49"],
    ),
    "tough counts once": (with_modifiers(feat=[TOUGH]), ["HP 54/54"]),
    "draconic resilience counts sorcerer levels": (
        beyond(
            classes=[beyond_class(5, 6, features=[9]), beyond_class(2, 8, False, features=[1])],
            baseHitPoints=32,
            stats=scores(18, 10),
            modifiers={"class": [modifier("bonus", "hit-points-per-level", 1, 9)]},
        ),
        ["HP 65/65"],
    ),
    "a potion is not max HP": (
        with_modifiers([beyond_item(1)], item=[modifier("bonus", "hit-points", dice={"n": 2})]),
        ["HP 44/44"],
    ),
    "identical choices both count": (with_modifiers(class_=[CON_1, CON_1]), ["Con +3", "HP 49/49"]),
    "scores stop at 20": (
        beyond(stats=scores(20, 12), modifiers={"feat": [CON_1, CON_1]}),
        ["Con +5"],
    ),
    "unless the cap is raised": (
        beyond(
            stats=scores(20, 12),
            modifiers={
                "feat": [CON_1, CON_1, modifier("bonus", "ability-score-maximum", 2, statId=3)]
            },
        ),
        ["Con +6"],
    ),
    "bonus and override scores": (
        beyond(bonusStats=scores(2), overrideStats=scores(None, 8)),
        ["Con +3", "Medicine −1"],
    ),
    "an attuned item sets a score": (
        with_modifiers([beyond_item(7, attunes=True, attuned=True)], item=[CON_19]),
        ["Con +4"],
    ),
    "an unattuned one does not": (
        with_modifiers([beyond_item(7, attunes=True)], item=[CON_19]),
        ["Con +2"],
    ),
    "nor one in the pack": (
        with_modifiers([beyond_item(7, equipped=False)], item=[CON_19]),
        ["Con +2"],
    ),
    "a 2024 background replaces the species' bonus": (
        beyond(
            modifiers={"race": [CON_1, CON_1]},
            background={
                "definition": {"grantedFeats": [{"name": "Sage Ability Score Improvements"}]}
            },
        ),
        ["Con +2", "left out"],
    ),
    "the ordinary feat does not": (
        beyond(
            modifiers={"race": [CON_1, CON_1]},
            feats=[{"definition": {"name": "Ability Score Improvement"}}],
        ),
        ["Con +3"],
    ),
    "the best training only": (
        with_modifiers(
            class_=[
                modifier("expertise", "medicine"),
                modifier("proficiency", "medicine"),
                modifier("half-proficiency", "ability-checks"),
            ]
        ),
        ["Medicine +7"],
    ),
    "half proficiency and a flat bonus": (
        with_modifiers(
            class_=[
                modifier("half-proficiency", "ability-checks"),
                modifier("bonus", "ability-checks", 1),
            ]
        ),
        ["Medicine +3"],
    ),
    "a bonus that is no number": (
        with_modifiers(feat=[modifier("bonus", "medicine", statId=6)]),
        ["Medicine +1", "not a flat number"],
    ),
    "hand edits": (
        beyond(
            characterValues=[
                medicine_edit(26, 3, "13"),
                medicine_edit(24, 1),
                medicine_edit(27, 4),
                medicine_edit(25, 9, 12),
            ]
        ),
        ["Medicine +8"],
    ),
    "an override beats other edits": (
        beyond(characterValues=[medicine_edit(24, 3), medicine_edit(23, 0)]),
        ["Medicine +0", "set by hand"],
    ),
    "kits are assumed full": (
        beyond(inventory=[beyond_item(1, "Healer's Kit", quantity=2)]),
        ["Kits 20", "assumed"],
    ),
    "left-over death saves": (
        beyond(deathSaves={"failCount": 3}, conditions=[{"id": 4, "level": 2}]),
        ["Wren · exhausted", "HP 44/44", "Exhaustion 2"],
    ),
    "dying": (
        beyond(removedHitPoints=44, deathSaves={"failCount": 2, "successCount": None}),
        ["dying", "Failures 2/3"],
    ),
    "halved by exhaustion": (
        beyond(conditions=[{"id": 4, "level": 4}]),
        ["HP 22/22", "max HP 44: halved"],
    ),
    "foundry, derived": (
        foundry(hp={"value": 20, "temp": 3}),
        ["HP 20/44", "Temp 3", "Medicine +1"],
    ),
    "foundry, wrapped, with keyed advancement": (
        {"actor": foundry(classes=[foundry_class(spent=2, keyed=True)])},
        ["HP 44/44", "d10 3/5"],
    ),
    "foundry 1, whose data is no wrapper": (VERSION_1, ["HP 30/44", "d10 3/5", "Medicine +2"]),
    "a Beyond character in the flags": (
        foundry(flags={"ddbimporter": beyond(overrideHitPoints=1)}),
        ["Foundry", "HP 44/44"],
    ),
    "a stored maximum is final": (foundry(foundry_item(PER_LEVEL), hp={"max": 41}), ["HP 41/41"]),
    "rolled levels give at least 1": (
        foundry(
            classes=[foundry_class(2, "d6", hp={"1": "max", "2": 1, "3": 6})],
            system={"abilities": {"con": {"value": 6}, "wis": {"value": 10}}},
        ),
        ["HP 5/5"],
    ),
    "a level with no HP": (
        foundry(classes=[foundry_class(2, hp={"1": "max"})]),
        ["HP 12/12", "or 20"],
    ),
    "foundry's tough counts once": (
        foundry(foundry_item(PER_LEVEL), hp={"bonuses": {"overall": "3"}}),
        ["HP 57/57"],
    ),
    "an effect on both actor and item": (
        foundry(
            foundry_item(PER_LEVEL),
            effects=[PER_LEVEL | {"origin": "Actor.a.Item.item1", "transfer": False}],
        ),
        ["HP 54/54"],
    ),
    "an amulet": (
        foundry(foundry_item(AMULET, equipped=True, attunement="required", attuned=True)),
        ["Con +4", "HP 54/54"],
    ),
    "an old amulet": (foundry(foundry_item(AMULET, attunement=2)), ["Con +4"]),
    "effects that are off": (
        foundry(
            foundry_item(AMULET, attunement="required"),
            foundry_item(AMULET, attunement=1, id="old"),
            foundry_item(AMULET, equipped=False),
            foundry_item(AMULET | {"transfer": False}, AMULET | {"disabled": True}),
            effects=[AMULET | {"origin": "Item.old"}],
        ),
        ["Con +2"],
    ),
    "a multiplier, and no stored totals": (
        foundry(med={"value": 2, "ability": "int", "mod": 9, "total": 9}),
        ["Medicine +10"],
    ),
    "half proficiency stated twice": (
        foundry(foundry_item(effect("flags.dnd5e.jackOfAllTrades", "true", 5)), med={"value": 0.5}),
        ["Medicine +2"],
    ),
    "dice in a formula are left out": (
        foundry(system={"bonuses": {"abilities": {"check": "1d4", "skill": "+ 2"}}}),
        ["Medicine +3", "1d4", "not worked out"],
    ),
    "a temporary maximum in foundry": (
        foundry(hp={"tempmax": -10, "value": 34}),
        ["HP 34/34", "max HP 44: drained −10", "making it 34"],
    ),
    "part-used kits": (
        foundry(foundry_item(**KIT, quantity=2, uses={"max": "10", "spent": 3})),
        ["Kits 17"],
    ),
    "an old part-used kit": (
        foundry(foundry_item(**KIT, uses={"max": 10, "value": 4})),
        ["Kits 4"],
    ),
    "dead": (foundry(hp={"value": 0}, attributes={"death": {"failure": 3}}), ["Wren · dead"]),
}


@pytest.mark.parametrize(("file", "shown"), TRAPS.values(), ids=TRAPS)
async def test_the_preview_is_private_stores_nothing_and_is_what_gets_saved(revisited, file, shown):
    preview = await revisited.refused(bring(revisited, file), *shown)
    assert preview.buttons[:3] == ["Save", "Edit", "Cancel"]
    status = as_read(preview.message.embeds[0].fields[0].value).splitlines()[0]
    assert status in await revisited.press(revisited.cy, preview, "Save")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
async def test_a_file_saved_from_a_browser_or_notepad_reads_the_same(revisited, encoding):
    text = json.dumps(beyond(name="Wrèn"), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    saved = await bring(revisited, text.encode(encoding), filename="wren.txt")
    assert saved.text == (await bring(revisited, beyond(name="Wrèn"))).text and "HP 44/44" in saved


WRONG = {
    "an NPC": foundry(type="npc"),
    "pf2e": foundry(_stats={"systemId": "pf2e"}),
    "no Con score": foundry(_stats={}, system={"abilities": {}}),
    "a PDF": b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n1 0 obj",
    "saved web page": b"\n<!DOCTYPE html><html><body>Wren</body></html>",
    "private": {"id": 0, "success": False, "message": "Unauthorized Access Attempt.", "data": None},
    "cut off": json.dumps(beyond()).encode()[:90],
    "empty": b" ",
    "too deeply": b"[" * 100_000,
    "absurdly large number": b'{"a": ' + b"9" * 5000 + b"}",
    "not a D&D Beyond or Foundry": [1, 2],
    "not Unicode": b"\x89PNG\r\n\x1a\n" * 9,
}


@pytest.mark.parametrize("cause", WRONG)
async def test_the_wrong_file_is_named_with_how_to_get_the_right_one(revisited, cause):
    await revisited.refused(bring(revisited, WRONG[cause]), cause, "Export Data")


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (beyond(baseHitPoints=1e300), "again"),
        (beyond(classes=[beyond_class(9999, 8)]), "again"),
        (beyond(inventory=[0] * 10**6), "far more than any character has"),
    ],
    ids=["HP", "level", "items"],
)
async def test_absurd_numbers_are_refused(revisited, file, why):
    await revisited.refused(bring(revisited, file), why)


async def test_xceptional_has_no_files(xceptional):
    await xceptional.refused(bring(xceptional, beyond()), "/character create")


async def test_edit_and_the_other_reading_change_what_is_saved(revisited):
    preview = await revisited.press(
        revisited.cy,
        await bring(revisited, beyond(baseHitPoints=20, removedHitPoints=4)),
        "Use max HP 30",
    )
    form = await revisited.press(revisited.cy, preview, "Edit")
    assert list(form.fields.values()) == ["30", "5d10", "+2", "+1", "0"]
    edited = await revisited.refused(
        revisited.submit(revisited.cy, form, "30", "5d10", "+2", "+6", "4"), "HP 26/30"
    )
    await revisited.press(revisited.cy, edited, "Save")
    assert (revisited["Wren"].hp, revisited["Wren"].medicine, revisited["Wren"].kits) == (26, 6, 4)


async def test_a_homebrew_die_must_be_edited_before_saving(revisited):
    preview = await revisited.refused(
        bring(revisited, beyond(classes=[beyond_class(5, 20)])), "no d20"
    )
    assert preview.buttons == ["Edit", "Cancel", "Use max HP 44"]


async def test_someone_stable_has_their_hours_rolled_on_saving(revisited):
    preview = await bring(revisited, beyond(removedHitPoints=44, deathSaves={"isStabilized": True}))
    assert "Wakes in 3 hours" in await revisited.press(revisited.cy, preview, "Save", [3])


@pytest.mark.real_bot
async def test_a_level_up_keeps_damage_dice_kits_and_history_and_can_be_undone(revisited):
    await revisited.adjust("Bran", hp=14, d10=3, kits=4)
    before = revisited.state
    file = beyond(name="BRAN", classes=[beyond_class(6, 10)], baseHitPoints=40)
    await revisited.refused(bring(revisited, file), "Someone else's")
    seen = await revisited.press(
        revisited.ann,
        await revisited.refused(bring(revisited, file, revisited.ann), "updates your Bran"),
        "Save",
    )
    assert "HP 14/44 → 22/52" in seen and "d10 3/5 → 4/6" in seen and revisited["Bran"].kits == 4
    assert "Bran joins" in await revisited.do(revisited.ann, "log", character="Bran")
    await revisited.do(revisited.gm, "undo")
    assert revisited.state == before
    assert "Bran II joins" in await revisited.press(
        revisited.cy, await bring(revisited, file, name="Bran II"), "Save"
    )


async def test_save_keeps_up_with_what_happened_since_the_preview(revisited):
    preview = await revisited.press(
        revisited.bob,
        await bring(revisited, beyond(name="Mira", baseHitPoints=20), revisited.bob),
        "Use max HP",
    )
    await revisited.do(revisited.bob, "kits", amount=4, give_to="Bran")
    await revisited.press(revisited.bob, preview, "Save")
    assert (revisited["Mira"].max_hp, revisited["Mira"].kits) == (30, 6)
    preview = await bring(revisited, beyond(), revisited.gm)
    await revisited.create(revisited.cy, "Wren", "9", "d6", "0", "0", "")
    await revisited.refused(revisited.press(revisited.gm, preview, "Save"), "This updates Wren")


@settings(max_examples=600)
@given(st.sampled_from([file for file, _ in TRAPS.values()]), st.data())
def test_no_json_crashes_a_reader_or_saves_an_unsound_sheet(file, data):
    document, ruleset = mutate(file, data), FifthEdition(REVISITED)
    try:
        action = ruleset.file_reader()(json.dumps(document).encode(), None)
        for step in ("preview", "save"):
            move = actions.Move(replace(action, step=step))
            outcome = moves.apply(ruleset, Campaign(480), Actor(1), move, FairDice(min), 1)
            assert json.dumps(embeds_json(outcome.card), ensure_ascii=False).encode()
    except Refusal as refusal:
        assert str(refusal).encode()
        return
    assert (
        encode_state(ruleset, outcome.campaign)
        and not ruleset.bind(outcome.campaign).sheets.faults()
    )


def test_half_an_emoji_in_a_file_is_left_out_of_the_refusal_that_quotes_it():
    actor = {"type": "character", "items": [], "system": {"a": 1}}
    actor["_stats"] = {"systemId": "pf2e\ud83d"}
    with pytest.raises(Refusal, match="is from “pf2e”"):
        FifthEdition(REVISITED).file_reader()(json.dumps(actor).encode(), None)
