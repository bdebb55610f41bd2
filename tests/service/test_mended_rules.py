"""The ready-made rules of format 3: as mended for a table that only ticks, or else as they were."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from bot.catalogue import BY_KEY, RULESETS
from bot.engine.actions import ShowParty, Undo
from bot.engine.state import Campaign, Character
from bot.games.dnd5e.state import rules_of, table_layer
from bot.service.undo import Redo
from bot.store import restoring
from bot.store.campaigns import as_json
from bot.store.migrations.upgrade import upgrade_state
from bot.store.opening import open_store
from tests.service.test_format_3 import old, store, whole_rest  # noqa: F401
from tests.support.fifth_edition import bran
from tests.support.format_3 import ANN, DATABASE, GM, old_campaign

cases = pytest.mark.parametrize
TICKS = 'use = ["rations", "safe-havens", "sleepless-nights", "lingering-injuries"]\n'


def upgraded(text, sheet=None, preset="5e", **settings):
    party = {1: Character(1, "Bran", sheet or bran())}
    return upgrade_state(BY_KEY[preset], 3, Campaign(0, party, settings=settings, house_rules=text))


@cases(
    "own",
    [
        "",
        '[rests.short]\nlength = "10m"\n',
        "[counters]\nwater = 4\nhaven = 0\n",
        '[[rules]]\nwhen = "dawn"\nsay = "Count your rations, and break camp"\n',
    ],
)
def test_rules_that_touch_nothing_mended_keep_their_ticks(own):
    assert upgraded(TICKS + own).house_rules == TICKS + own


@cases("preset", ["5e", "revisited"])
@cases(
    "own",
    [
        '[[rules]]\nwhen = "dawn"\nrations = -1\n',
        "[counters]\nrations = 3\n",
        "[rests.long]\nexhaustion_lifted = 2\n",
        '[rests.long]\nasked_by = "anyone"\n',
        '[rests.inn]\nlike = "long"\n',
        '[[rules]]\nwhen = "critical"\nroll_on = "lingering"\n',
    ],
)
def test_rules_that_touch_one_keep_the_old_as_their_own(preset, own):
    campaign = upgraded(TICKS + own, preset=preset)
    house = rules_of(preset, campaign)
    assert table_layer(campaign).use == () and not BY_KEY[preset].bind(campaign).rule_faults()
    assert [rule.when for rule in house.rules if rule.name == "A meal"] == ["rest:long"]
    assert not house.supplies and {kind.where for kind in house.rests.values()} == {"anywhere"}


def test_a_dial_that_reads_rations_touches_them_and_rules_keep_their_order():
    text = 'use = ["lingering-injuries", "breathers", "exhaustion-at-0", "rations"]\n'
    campaign = upgraded(text, death_save_dc="15 - rations")
    assert table_layer(campaign).use == ("breathers",)
    names = [rule.name for rule in rules_of("5e", campaign).rules]
    assert names == ["Lingering injury", "Falling", "Hunger", "A meal"]


def test_a_companion_still_carries_what_it_had():
    campaign = upgraded(TICKS, bran(companion=True))
    assert campaign.characters[1].sheet.counter_values(rules_of("5e", campaign)) == {"rations": 10}


@cases(("name", "told"), [("ready-made", "at each dawn"), ("own-rule-on-rations", "keep the old")])
async def test_its_gm_is_told_once(old, name, told):  # noqa: F811
    game = await old(name)
    assert not (await game.do(ANN, ShowParty())).aside
    assert told in repr((await game.do(GM, ShowParty())).aside)
    await game.do(GM, Undo())
    assert not (await game.do(GM, ShowParty())).aside


async def test_a_table_with_nothing_mended_is_told_nothing(old):  # noqa: F811
    assert not (await (await old("own-counters")).do(GM, ShowParty())).aside


async def test_a_long_rest_still_eats_where_the_old_rations_are_kept(old):  # noqa: F811
    game = await old("own-rule-on-rations")
    await whole_rest(game, "long")
    assert dict((await game.sheet("Bran")).counters) == {"rations": 1}
    while not (await game.do(GM, Undo())).refused:
        state = (await game.record()).state
        has_its_own = "min(3, rations)" in state.house_rules
        assert not (has_its_own and rules_of("5e", state).supplies)


async def test_a_camp_under_way_keeps_the_old_rules_and_the_campaign_does_not(old):  # noqa: F811
    record = await (await old("mid-camp")).record()
    assert record.game.rest.house.rests["long"].asked_by == "gm"
    assert record.game.house.rests["long"].where == "haven"


async def test_redo_puts_back_the_old_rules_too(tmp_path):
    """The fixture has no Redo waiting, so one is stored as format 3 stored it."""
    path, name = Path(shutil.copy(DATABASE, tmp_path)), "own-rule-on-rations"
    with closing(sqlite3.connect(path)) as db, db:
        sql = "SELECT id, revision, undo_to, state ->> 'house_rules' FROM campaign"
        id, last, at, text = next(row for row in db.execute(sql) if "min(3," in (row[3] or ""))
        image = as_json([{"at": ["house_rules"], "to": text.replace("min(3,", "min(4,")}])
        back = as_json([{"at": ["house_rules"], "to": text}])
        for seq, undone, before in ((last + 1, 1, back), (last + 2, 0, None)):
            db.execute(
                "INSERT INTO journal (campaign, seq, actor, at, clock, rest, previous, undone, "
                "about, events, before) VALUES (?, ?, ?, 0, 0, 0, ?, ?, '[]', ?, ?)",
                (id, seq, GM, at, undone, '[{"headline":"House rule changed"}]', before),
            )
        redo = id, last + 2, f"[{last + 1}]", last + 1, at, image
        db.execute("INSERT INTO redo VALUES (?, ?, ?, ?, ?, ?)", redo)
        db.execute("UPDATE campaign SET revision = ? WHERE id = ?", (last + 2, id))
    async with open_store(path, RULESETS) as opened:
        game = old_campaign(opened, name)
        before = (await game.record()).state
        assert not (await game.do(GM, Redo(last + 2))).refused
        expected = before.house_rules.replace("min(3,", "min(4,")
        assert (await game.record()).state == replace(before, house_rules=expected)
        await game.do(GM, Undo())
        assert (await game.record()).state == before and restoring.verify(path, opened.rulesets)
