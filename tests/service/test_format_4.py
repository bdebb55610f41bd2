"""What version 0.4.0 wrote opens whole, from its database and from its exports."""

import gzip
import json
import shutil
from pathlib import Path

import pytest
from msgspec.structs import replace

from bot.catalogue import RULESETS
from bot.engine.actions import AskRest, ShowLog, ShowParty, Undo
from bot.service.undo import Redo
from bot.store import database, erasure, restoring
from bot.store.opening import open_store
from tests.service.test_transfer import load
from tests.service.test_upgrade import assert_upgrades_whole
from tests.support.format_4 import (
    ANN,
    BOB,
    CY,
    DATABASE,
    DEE,
    GM,
    MID_ERASURE,
    NAMES,
    NOTES,
    decoded,
    export_of,
    old_campaign,
)
from tests.support.monkey.steps import controls_on

ELSEWHERE = 99
EVERY_ORDER = NOTES["campaigns"]["every-order"]["undone"]
ORDERS = {
    "Bran": {"dice": "spend", "treat": "kits"},  # both were `suggested`
    "Mira": {"dice": "spend"},  # and `checks`
    "Kestrel": {"dice": "save", "treat": "none"},
    "Odo": {"treat": "kits"},
    "Wren": {"treat": "asked"},
    "Tam": {},  # `free`
}
OF_THE_DELETED = {"Pip": {"dice": "spend"}, "Sam": {"dice": "spend", "treat": "kits"}}


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(DATABASE, tmp_path))


@pytest.fixture
async def store(tmp_path, upgraded):
    async with open_store(Path(shutil.copy(upgraded(DATABASE), tmp_path)), RULESETS) as store:
        yield store
        assert restoring.verify(store.path, store.rulesets) >= len(NAMES)


@pytest.fixture(params=["database", "export"])
def old(request, store):
    """Opens a campaign by its name."""

    async def opened(name):
        game = old_campaign(store, name)
        if request.param == "export":
            game.channel = ELSEWHERE
            reply = await game.adopt(export_of(name), ELSEWHERE)
            assert not reply.refused, reply.card
        return game

    return opened


async def state_of(game):
    """The campaign, apart from its standing orders."""
    state = (await game.record()).state
    party = {id: replace(c, orders={}) for id, c in state.characters.items()}
    return replace(state, characters=party)


async def orders_in(game):
    return {c.name: c.orders for c in (await game.record()).state.characters.values()}


async def undo_everything(game):
    """Return each state on the way, and the entry of each undo."""
    states, undos = [await state_of(game)], []
    while not (await game.insist(GM, Undo())).refused:
        states.append(await state_of(game))
        undos.append((await game.record()).revision)
    return states, undos


async def accept(game, user):
    shown = await game.do(user, AskRest())
    button = next(c for c in controls_on(shown.card or shown.rest.card) if c.label == "Accept")
    return await game.insist(user, button.move.action)


async def test_the_database_becomes_format_5_with_its_log_and_a_backup(tmp_path):
    await assert_upgrades_whole(DATABASE, 4, len(NAMES), tmp_path)


@pytest.mark.parametrize("name", NAMES)
async def test_undo_retraces_the_same_states_and_redo_comes_back(old, name):
    game = await old(name)
    states, undos = await undo_everything(game)
    assert states == [decoded(game.ruleset, s) for s in NOTES["campaigns"][name]["undone"]]
    for undo, state in zip(reversed(undos), reversed(states[:-1]), strict=True):
        assert not (await game.do(GM, Redo(undo))).refused
        assert await state_of(game) == state


@pytest.mark.parametrize("name", ["mid-plan", "every-order", "mid-night"])
async def test_an_undo_from_before_the_upgrade_is_put_back(store, name):
    game, notes = old_campaign(store, name), NOTES["campaigns"][name]
    assert not (await game.do(GM, Redo(notes["undo"]))).refused
    states, _ = await undo_everything(game)
    assert states == [decoded(game.ruleset, s) for s in notes["redone"]]


async def test_redo_names_what_an_undo_from_before_the_upgrade_took_back(store):
    game = old_campaign(store, "mid-night")
    undo = NOTES["campaigns"]["mid-night"]["undo"]
    step = "Kestrel will roll Natural Recovery if the medic fails"  # as 0.4.0 logged it
    assert (await game.do(GM, Redo(undo))).card.lines == [f"↪️ {step}"]
    newest = [section.heading for section in (await game.do(GM, ShowLog())).card.sections[:2]]
    assert newest == [f"{undo + 1}. Put back: {step}", f"{undo}. Taken back: {step}"]


async def test_an_entry_that_the_bot_made_is_still_the_bots(path):
    signed = [{"headline": "Ok", "lines": ["The bot did this, as the table's settings say."]}]
    with database.connect_directly(path, "rw") as db:
        db.execute("UPDATE journal SET actor = NULL, events = ?", (json.dumps(signed),))
        db.commit()
    async with open_store(path, RULESETS) as store:
        log = (await old_campaign(store, "plain").do(GM, ShowLog())).card
    assert {entry.lines[0][-1] for entry in log.sections} == {"Respite"}


@pytest.mark.parametrize("name", ["Party", "me", "Mi\u200dra"])
@pytest.mark.parametrize("source", ["database", "export"])
async def test_a_name_that_cannot_be_typed_gains_its_id(path, name, source):
    """Early versions allowed these. Pip is deleted, so only undo reaches that name."""

    def renamed(text):
        return text.replace('"name":"Pip"', f'"name":"{name}"').replace(':"Odo"', ':"party,"')

    with database.connect_directly(path, "rw") as db:
        db.create_function("renamed", 1, renamed)
        db.execute("UPDATE campaign SET state = renamed(state)")
        db.execute("UPDATE journal SET before = renamed(before) WHERE before NOTNULL")
        db.commit()
    async with open_store(path, RULESETS) as store:
        game = old_campaign(store, "every-order")
        if source == "export":
            game.channel = ELSEWHERE
            file = renamed(gzip.decompress(export_of("every-order")).decode())
            assert not (await game.adopt(file.encode(), ELSEWHERE)).refused
        states, _ = await undo_everything(game)
    ids = {c["name"]: id for s in EVERY_ORDER for id, c in s.get("characters", {}).items()}
    names = {c.name for state in states for c in state.characters.values()}
    assert {f"{name} (#{ids['Pip']})", f"party, (#{ids['Odo']})", "Mira"} <= names
    assert names.isdisjoint([name, "party,"])


async def test_orders_become_the_nearest_even_for_the_deleted(old):
    game = await old("every-order")
    assert await orders_in(game) == ORDERS
    for _ in range(3):
        await game.insist(GM, Undo())
    assert await orders_in(game) == ORDERS | OF_THE_DELETED


async def test_orders_are_upgraded_in_the_steps_that_a_redo_writes_again(store):
    game = old_campaign(store, "every-order")
    await game.do(GM, Redo(NOTES["campaigns"]["every-order"]["undo"]))
    for _ in range(4):
        await game.insist(GM, Undo())
    assert await orders_in(game) == ORDERS | OF_THE_DELETED


async def test_suggested_was_the_default_in_rules_without_checks(old):
    orders = await orders_in(await old("plain"))
    assert orders == {"Bran": {}, "Mira": {"dice": "spend", "treat": "kits"}}


async def test_xceptional_keeps_its_orders(old):
    assert (await orders_in(await old("mid-night")))["Mira"] == {
        "treat": "suggested",
        "tie": "grace",
    }


@pytest.mark.parametrize("name", NAMES)
async def test_a_gm_is_told_once_if_orders_have_changed(store, name):
    game = old_campaign(store, name)
    first, second = [(await game.do(GM, ShowParty())).aside for _ in range(2)]
    assert ("/character orders" in repr(first)) == (name == "every-order") and second is None


async def test_news_of_the_last_upgrade_is_still_told(path):
    with database.connect_directly(path, "rw") as db:
        db.execute("INSERT INTO untold_upgrade SELECT id, 'Rations are shared.' FROM campaign")
        db.commit()
    async with open_store(path, RULESETS) as store:
        told = (await old_campaign(store, "every-order").do(GM, ShowParty())).aside.lines
    assert told[0] == "Rations are shared." and "/character orders" in told[1]


async def test_the_gm_of_an_import_is_told_of_its_orders(world):
    t = await world.server.table()
    await load(t, export_of("every-order"))
    named = await t.do(t.admin, "config gm", who=t.gm)
    assert "/character orders" in f"{named} {await t.do(t.gm, 'party')}"


async def test_a_part_that_was_waiting_is_asked_for_again(old):
    game = await old("mid-plan")
    before = await state_of(game)
    assert not any(member.accepted or member.no_kits for member in before.resting.values())
    for user in (ANN, BOB, CY, DEE, BOB):
        if (await state_of(game)).rest:
            await accept(game, user)
    after = await state_of(game)
    bran, mira, _, odo = (c.sheet for c in after.characters.values())
    assert after.rest is None and odo.kits < 10
    assert bran.hp > 8 and len(bran.dice_left) < 3 and mira.hp > 12


async def test_a_rest_that_needs_kits_is_played_to_its_end(old):
    game = await old("plain")
    for user in (ANN, BOB):
        assert not (await accept(game, user)).refused
    state = await state_of(game)
    mira, bran = (c.sheet for c in state.characters.values())
    assert state.rest is None and mira.kits == 8 and mira.hp > 23 and bran.hp > 14


async def test_an_early_accept_still_stands_in_a_night(old):
    game = await old("mid-night")
    game.dice.roll = lambda throw, judge=None: (5,) * throw.count  # every test fails
    await accept(game, BOB)
    bran, _, kestrel = (await state_of(game)).resting.values()
    assert (bran.progress.natural, kestrel.progress.natural) == (False, None)
    await accept(game, CY)
    assert (await state_of(game)).rest is None


async def test_an_imported_rest_is_finished_from_its_card(world):
    t = await world.server.table()
    await load(t, export_of("plain"))
    await t.do(t.admin, "config gm", who=t.gm)
    await t.do(t.gm, "rest")
    assert "finished" in await t.press(t.gm, t.card, "Finish", roll=[5, 8])
    assert (t["Mira"].hp, t["Bran"].hp) == (33, 14)  # she has orders, and he is asked again


async def test_an_erasure_that_was_under_way_is_finished(path):
    path.write_bytes(gzip.decompress(MID_ERASURE.read_bytes()))
    async with open_store(path, RULESETS) as store:
        game = old_campaign(store, "mid-plan")
        for id in (1, 2, 5):
            await erasure.finish(store, id)
        async with store.session() as db:
            assert not await erasure.campaigns_being_erased(db)
        states, _ = await undo_everything(game)
        assert restoring.verify(store.path, store.rulesets) == len(NAMES)
    names = {c.name for state in states for c in state.characters.values()}
    assert names == {"Bran", "Mira", "Odo"} and not states[-1].characters


async def test_a_field_of_format_4_is_refused_in_format_5(world):
    t = await world.server.table()
    file = json.loads(gzip.decompress(export_of("mid-night"))) | {"version": 5}
    await t.refused(load(t, json.dumps(file).encode()), "following")


@pytest.mark.parametrize(
    "edit",
    [
        {"at": ["rest", "members"], "to": [1]},
        {"at": ["rest", "members", 2, "progress"], "to": "kit_from"},
        {"at": ["rest", "members", 2, "progress", "kit_from_nobody"], "to": 1},
        {"at": ["characters", 2, "orders"], "to": {"dice": ["suggested"]}},
        {"at": []},
    ],
    ids=str,
)
async def test_a_damaged_export_is_refused(world, edit):
    t = await world.server.table()
    file = json.loads(gzip.decompress(export_of("mid-plan")))
    next(e for e in file["history"] if e["seq"] == file["undo_to"])["before"] = [edit]
    await t.refused(load(t, json.dumps(file).encode()), "changed or damaged")
