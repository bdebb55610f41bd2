"""What a button carries, how long it lasts, and what a press uses up."""

import itertools
import shutil
import tracemalloc

import pytest

from bot.catalogue import RULESETS
from bot.engine.actions import Action, Create, Move
from bot.engine.cards import Card, Field, Form
from bot.engine.prompts import ShowForm, confirm
from bot.play.rests import rest_card
from bot.service import tickets
from bot.service.caller import Caller, Stamp, stamp_of
from bot.service.replies import Reply
from bot.service.service import SERVICE_COMMANDS, Service
from bot.service.tickets import Ticket, Tickets
from bot.store import campaigns
from bot.store.opening import open_store
from tests.support.hosted import FORMAT_1
from tests.support.table import BRAN, LoadedDice, World, controls_of

INTERACTIONS = itertools.count(1)


async def press(t, who, text, message=1, answers=None):
    caller = Caller(next(INTERACTIONS), who.id, t.server.guild.id, t.channel.id)
    return await t.world.env.bot.service.press(caller, text, message, answers)


async def record_of(t):
    async with t.world.store.session() as db:
        return (await campaigns.in_channel(db, t.server.guild.id, t.channel.id, None)).record


async def draw(t, move, shared=False):
    ticket = Ticket(move if isinstance(move, Move) else Move(move), stamp_of(await record_of(t)))
    return t.world.env.bot.service.tickets.pack(Ticket(ticket.move, ticket.stamp, shared))


async def test_one_servers_long_prompts_expire_only_its_own_and_memory_is_bounded(revisited):
    t, tickets = revisited, revisited.world.env.bot.service.tickets
    opened = await t.do(t.cy, "character create", name="龍" * 50)
    assert "龍" not in opened.form["custom_id"]
    abroad = stamp_of(await record_of(await (await t.world.new_server()).table("revisited")))
    tracemalloc.start()
    for n in range(5000):
        newest = tickets.pack(Ticket(Move(Create("Odo"), draft=(f"{n:4000}",)), abroad))
    used, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert used < 6 << 20 and tickets.unpack(newest).move.action == Create("Odo")
    await t.submit(t.cy, opened, *BRAN)
    assert t["龍" * 50]


async def test_a_long_prompt_lasts_an_hour(revisited, monkeypatch):
    monkeypatch.setattr(tickets, "HELD_SECONDS", 0)
    opened = await revisited.do(revisited.cy, "character create", name="龍" * 50)
    await revisited.refused(revisited.submit(revisited.cy, opened, *BRAN), "expired")


@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
async def test_a_rest_cards_buttons_need_no_memory_however_old_the_campaign(
    revisited, xceptional, ruleset
):
    t = {"revisited": revisited, "xceptional": xceptional}[ruleset]
    t.world.dice.unload()
    await t.adjust("Bran", **({"hp": 5} if t is revisited else {"rage": 1}))
    await t.do(t.gm, "rest", **({"kind": "long"} if t is revisited else {}))
    tickets, oldest = Tickets(SERVICE_COMMANDS, RULESETS), Stamp(10**9, 2**40, 2**40, 2**28)
    for label in ("Approve", "Finish", None):
        for control in controls_of(t.card):
            ticket = Ticket(tickets.unpack(control["custom_id"]).move, oldest, True)
            text = tickets.pack(ticket)
            # Each id in the action may grow to 13 digits as well.
            assert (
                len(text) <= 100 - 12 and Tickets(SERVICE_COMMANDS, RULESETS).unpack(text) == ticket
            )
        if label:
            await t.press(t.gm, t.card, label)


# As the first release drew them on the open rest of the database of format 1.
RELEASED = [
    '["Suggest"]',
    '["Refill",null,null]',
    '["Spend",null,null,null]',
    '["Done",null]',
    '["Finish"]',
    '["SetExtra"]',
]


async def press_after_upgrade(folder, action):
    async with open_store(shutil.copy(FORMAT_1, folder / "respite.db"), RULESETS) as store:
        async with store.session() as db:
            ((guild,),) = await db.run("SELECT guild FROM campaign WHERE id = 1")
            record = await campaigns.by_id(db, guild, 1)
        dice = LoadedDice()
        dice.unload()
        caller = Caller(1, record.gms[0].id, guild, record.card[0])
        reply = await Service(store, dice).press(caller, f"c1:17:13:{action}", 1, None)
    card = rest_card.current_card(record.ruleset.bind(record.state), record.deadline)
    return reply, reply.rest is not None and reply.rest.card == card


@pytest.mark.parametrize("action", RELEASED)
async def test_a_released_rest_cards_button_works_or_redraws_its_card(tmp_path, action):
    reply, redrawn = await press_after_upgrade(tmp_path, action)
    assert redrawn or not reply.refused, reply.card


@pytest.mark.parametrize("action", ['["Retired"]', '["Done",{}]'])
async def test_a_rest_cards_button_that_cannot_be_read_redraws_its_card(tmp_path, action):
    reply, redrawn = await press_after_upgrade(tmp_path, action)
    assert redrawn and "upgraded" in reply.card.lines[0]


def with_its_own_wave(key):
    class Wave(Action, frozen=True):
        pass

    base = type(RULESETS[0])
    commands = {**base.commands, Wave: lambda turn, action: Card(key)}
    return type(key, (base,), {"key": key, "title": key, "commands": commands})(), Wave


async def test_two_rulesets_actions_of_one_name_keep_their_own_buttons(tmp_path):
    waves = dict(map(with_its_own_wave, ("first", "second")))
    async with World(tmp_path / "respite.db", list(waves)) as world:
        for ruleset, wave in waves.items():
            t = await world.server.table(ruleset.key)
            text = await draw(t, wave())
            await world.restart()
            assert (await press(t, t.ann, text)).card.title == ruleset.key


class Once(Action, frozen=True):
    pass


class Each(Action, frozen=True):
    lasts = "until undo"
    uses_up = "button"


class Again(Action, frozen=True):
    lasts = "campaign"
    uses_up = "nothing"
    asks: str = ""


async def carry_out(job, action):
    if action == Again("form"):
        raise ShowForm(Form("Form", [Field("Field")]), Move(Once()))
    if action == Again("warning"):
        confirm(job.move, "Sure?", [])
    await job.log_admin_change(job.record, "Carried out")
    return Reply(Card("Carried out"))


@pytest.fixture
async def t(monkeypatch, revisited):
    for action in (Once, Each, Again):
        monkeypatch.setitem(SERVICE_COMMANDS, action, carry_out)
    await revisited.world.restart()
    return revisited


@pytest.mark.parametrize(
    ("action", "refused"),
    [
        (Once(), [False, True, True, False]),
        (Each(), [False, True, False, False]),
        (Again(), [False, False, False, False]),
    ],
)
async def test_what_a_press_uses_up(t, action, refused):
    text, presses = await draw(t, action), [(t.ann, 1), (t.ann, 1), (t.bob, 1), (t.ann, 2)]
    assert [(await press(t, who, text, message)).refused for who, message in presses] == refused


async def test_a_reusable_buttons_forms_all_count_even_after_an_undo(t):
    text = await draw(t, Again("form"))
    await t.do(t.gm, "undo")
    forms = [(await press(t, t.ann, text)).ticket for _ in range(2)]
    await t.world.restart()
    for form in forms:
        assert not (await press(t, t.ann, form, answers=["x"])).refused


async def test_a_warning_on_the_way_from_a_reusable_button_is_accepted_only_once(t):
    asked = await press(t, t.ann, await draw(t, Again("warning")))
    go_on = await draw(t, asked.card.controls[0][0].move)
    assert [(await press(t, t.ann, go_on, 2)).refused for _ in range(2)] == [False, True]


async def test_a_lasting_button_on_a_rest_card_outlasts_the_rest(t):
    await t.do(t.ann, "rest", kind="long")
    once, each, again = [await draw(t, action, True) for action in (Once(), Each(), Again())]
    await t.press(t.gm, t.card, "Deny")
    assert not (await press(t, t.ann, each)).refused and not (await press(t, t.ann, again)).refused
    on_a_copy, on_the_card = await press(t, t.ann, once), await press(t, t.ann, once, t.card.id)
    assert "rest is over" in on_a_copy.card.lines[0] and on_a_copy.remove_buttons
    assert on_the_card.refused and not on_the_card.remove_buttons


@pytest.mark.parametrize("move", [Move(Once()), Move(Each(), confirmed=(1,))])
async def test_the_answer_to_a_prompt_counts_once_whatever_has_been_done_since(t, move):
    text = await draw(t, move)
    assert not (await press(t, t.ann, text)).refused
    await t.adjust("Bran", hp=5)
    assert (await press(t, t.ann, text)).refused
