"""What version 0.3.0 wrote opens whole, from its database and from its exports."""

import gzip
import json
import shutil
import tomllib
from pathlib import Path

import msgspec
import pytest

from bot.catalogue import RULESETS
from bot.engine.actions import (
    Advance,
    Approve,
    AskRest,
    Finish,
    GoTo,
    SetHP,
    ShowLog,
    ShowParty,
    ShowSheet,
    Skip,
    Undo,
)
from bot.engine.cards import Mention
from bot.games.dnd5e.actions import Spend, Treat
from bot.games.dnd5e.rules.hit_dice import RollMode
from bot.service.config import SetGM
from bot.service.uploads import Upload
from bot.store import database, erasure, restoring
from bot.store.opening import open_store
from tests.service.test_upgrade import assert_upgrades_whole
from tests.support.format_3 import ANN, BOB, DATABASE, GM, NAMES, NOTES, export_of, old_campaign
from tests.support.table import LoadedDice

ELSEWHERE = 99


@pytest.fixture
async def store(tmp_path, upgraded):
    async with open_store(Path(shutil.copy(upgraded(DATABASE), tmp_path)), RULESETS) as store:
        yield store
        assert restoring.verify(store.path, store.rulesets) >= len(NAMES)


@pytest.fixture(params=["database", "export"])
def old(request, store):
    """Opens a campaign by its name. Its dice are loaded."""

    async def opened(name):
        game, data = old_campaign(store, name), export_of(name)
        game.dice.roll = (dice := LoadedDice()).roll
        game.load = dice.load

        async def download():
            return data

        if request.param == "export":
            game.channel = ELSEWHERE
            reply = await game.service.import_campaign(game.caller(GM), Upload(len(data), download))
            assert not reply.refused, reply.card
            await game.do(GM, SetGM(Mention("user", GM)))
        return game

    return opened


def outline(state):
    """What a stored state says in any format: the time, the rest, and how each character is."""
    rest, kept = state.get("rest", {}), ("hp", "dice", "kits", "exhaustion", "scores")
    party = {
        c["name"]: [c["owner"], *map(c["sheet"].get, kept)]
        for c in state.get("characters", {}).values()
    }
    return (
        state["clock"],
        rest.get("id"),
        rest.get("approved"),
        list(rest.get("members", ())),
        party,
    )


async def outline_now(game):
    return outline(json.loads(msgspec.json.encode((await game.record()).state)))


async def party(game):
    return repr((await game.do(GM, ShowParty())).card)


async def whole_rest(game, kind):
    for action in (AskRest(kind), Approve()):
        assert not (await game.insist(GM, action)).refused
    if (await game.record()).state.rest:
        await game.insist(GM, Finish())


async def test_the_database_becomes_format_5_with_its_log_and_a_backup(tmp_path):
    await assert_upgrades_whole(DATABASE, 3, len(NAMES), tmp_path)


@pytest.mark.parametrize("name", NAMES)
async def test_undo_retraces_the_same_states(old, name):
    game = await old(name)
    assert "Bran" in repr(await game.do(GM, ShowLog()))
    states = [await outline_now(game)]
    while not (await game.do(GM, Undo())).refused:
        states.append(await outline_now(game))
    assert states == list(map(outline, NOTES["campaigns"][name]["undone"]))


async def test_it_exports_as_format_5(old):
    game = await old("mid-treatment")
    exported = (await game.service.export(game.caller(GM))).card.file.data
    assert json.loads(gzip.decompress(exported))["version"] == 5


async def test_ready_made_rules_keep_their_counts_and_go_on(old):
    game = await old("ready-made")
    shown = await party(game)
    assert "Rations 9" in shown and "Rations 3" in shown
    assert "only in a haven" in repr((await game.do(ANN, AskRest("long"))).card)
    await whole_rest(game, "camp")
    shown = await party(game)
    assert "Rations 8" in shown and "Rations 2" in shown
    assert "Wrenched knee" in repr((await game.do(ANN, ShowSheet())).card)
    game.load(20, 1)  # the saves of a sleepless night
    await game.insist(GM, Advance("25h", sleep=False))
    assert [(await game.sheet(name)).exhaustion for name in ("Bran", "Mira")] == [0, 1]


async def test_a_tables_own_rule_and_formula_still_read_rations(old):
    game = await old("own-rule-on-rations")
    await whole_rest(game, "short")
    assert (await game.sheet("Bran")).hp == 23 + 2
    shown = await party(game)
    assert "Rations 1" in shown and "Rations 8" in shown


async def test_a_skip_asks_before_the_old_rule_for_rations_starves_a_haven(old):
    game = await old("own-rule-on-rations")
    await game.do(GM, GoTo("haven"))
    before = (await game.record()).state
    asked = await game.do(GM, Skip(14, where="haven"))
    assert asked.card.private and any("Bran would" in line for line in asked.card.lines)
    assert (await game.record()).state == before


async def test_a_tables_own_counters_named_water_and_haven_stay_its_own(old):
    game = await old("own-counters")
    await whole_rest(game, "long")
    assert (await game.sheet("Mira")).hp == 10
    shown = await party(game)
    assert shown.count("Water 2") == 2 and "Haven 1" in shown


async def test_a_camp_goes_on_and_gives_no_dice_back(old):
    game = await old("mid-camp")
    game.load(3)
    await game.do(ANN, Spend(None, RollMode.PLAIN, 10))
    await game.insist(GM, Finish())
    bran = await game.sheet("Bran")
    assert (bran.hp, len(bran.dice_left)) == (22 + 3 + 2, 3)
    assert (await game.record()).state.rest is None


async def test_a_long_rest_remembers_who_was_treated(old):
    game = await old("mid-treatment")
    assert (await game.do(BOB, Treat("Bran", "check"))).refused
    assert not (await game.insist(BOB, Treat("Odo", "kit"))).refused
    game.load(1, 4)
    await game.do(ANN, Spend(None, RollMode.ADVANTAGE, 10))
    assert (await game.sheet("Bran")).hp == 25 + 4 + 2 and (await game.sheet("Mira")).kits == 8


async def test_a_rest_under_way_takes_an_update_as_now_and_asks_first(old):
    """An older format did not keep what a sum needs."""
    game = await old("mid-treatment")
    card = (await game.do(ANN, SetHP("7"))).card
    assert "Bran: this can only be how they are now: HP 7/44." in card.lines
    await game.insist(ANN, SetHP("7"))
    assert (await game.sheet("Bran")).hp == 7


async def test_a_rest_that_rolled_its_healing_does_not_roll_again(old):
    game = await old("mid-rolled-rest")
    await game.insist(GM, Finish())
    assert [(await game.sheet(name)).hp for name in ("Bran", "Mira")] == [21, 25]
    game.load(5, 1)
    await whole_rest(game, "short")
    assert [(await game.sheet(name)).hp for name in ("Bran", "Mira")] == [26, 26]


async def test_a_night_pays_what_was_earned_before_the_upgrade(old):
    game = await old("mid-night")
    game.load(*[5] * 8)  # whatever is still to be rolled fails
    await game.insist(GM, Finish())
    assert (await game.sheet("Bran")).scores == (2, 2, 3)
    assert (await game.sheet("Mira")).scores == (2, 3, 1)


async def test_a_split_party_is_still_one_family(store):
    tavern, crypt = old_campaign(store, "split-tavern"), old_campaign(store, "split-crypt")
    await tavern.do(GM, SetGM(Mention("user", BOB)))
    assert Mention("user", BOB) in (await crypt.record()).gms
    assert "Rations 6" in await party(crypt)
    assert [c.name for c in (await tavern.record()).state.living] == ["Mira"]


async def test_an_erasure_that_was_under_way_leaves_upgraded_rules(tmp_path):
    path, name = Path(shutil.copy(DATABASE, tmp_path)), "own-rule-on-rations"
    with database.connect_directly(path, "rw") as db:
        ((id,),) = db.execute(
            "INSERT INTO erasure (campaign, user, characters, asked_at, announce, seq, undo_to, "
            "state) SELECT campaign, 1, '[]', revision, 0, revision, undo_to, state FROM campaign "
            "JOIN channel ON campaign = campaign.id WHERE channel.id = ? RETURNING campaign",
            (NOTES["campaigns"][name]["channel"],),
        ).fetchall()
        db.commit()
    async with open_store(path, RULESETS) as store:
        await erasure.finish(store, id)
        game, rules = old_campaign(store, name), []
        while not (await game.do(GM, Undo())).refused:
            rules.append((await game.record()).state.house_rules)
    own = [text for text in rules if "min(3, rations)" in text]
    assert own and all("use" not in tomllib.loads(text) for text in own)
