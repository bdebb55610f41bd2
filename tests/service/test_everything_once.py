"""Every slash command and every kind of button, through Discord and the database.

The rules' own tests play without either, so a new command or action must be added to this game.
"""

import json
from types import SimpleNamespace

import pytest

from bot.catalogue import RULESETS
from bot.engine.actions import Move
from bot.play import moves
from bot.play.house_rules import FollowRules
from bot.service.service import SERVICE_COMMANDS
from tests.dnd5e.importers.avrae.messages import SHEET
from tests.support.avrae import read, read_and_save
from tests.support.character_files import beyond
from tests.support.fifth_edition import start, upload
from tests.support.table import BRAN, no_forecast
from tests.support.town import move, thread_of


@pytest.fixture
def tally(world, monkeypatch):
    """The commands that were used, and the types of action that were shown, typed and pressed.

    A request that is refused does not count.
    """
    tally = SimpleNamespace(commands=set(), shown=set(), typed=set(), pressed=set())
    service = world.env.bot.service
    perform, press, for_control = service.perform, service.press, service.tickets.pack_control

    async def on_app_command_completion(interaction, command):
        tally.commands.add(command.qualified_name)

    async def note_typed(caller, action):
        reply = await perform(caller, action)
        if not reply.refused:
            tally.typed.add(type(action))
        return reply

    async def note_pressed(caller, text, message, answers):
        reply = await press(caller, text, message, answers)
        if not reply.refused:
            tally.pressed.add(type(service.tickets.unpack(text).move.action))
        return reply

    def note_shown(stamp, shared, move):
        tally.shown.add(type(move.action if isinstance(move, Move) else move))
        return for_control(stamp, shared, move)

    world.env.bot.add_listener(on_app_command_completion)
    monkeypatch.setattr(service, "perform", note_typed)
    monkeypatch.setattr(service, "press", note_pressed)
    monkeypatch.setattr(service.tickets, "pack_control", note_shown)
    return tally


async def through(t, who, seen, *labels):
    """Press each of these buttons on the answer to the one before."""
    for label in labels:
        seen = await t.press(who, seen, label)
    return seen


async def keep_characters(t):
    do, ann = t.do, t.ann
    await through(t, t.cy, await do(t.cy, "help"), "How to import")
    await through(t, ann, await do(ann, "help"), "Characters")
    await through(t, ann, await do(ann, "help"), "Odds")
    file = ("odo.json", json.dumps(beyond(name="Odo")).encode())
    await through(t, t.cy, await do(t.cy, "character import", file=file), "Save")
    await t.choose(t.cy, await do(t.cy, "character traits"), "", "Durable")
    await t.choose(t.cy, await do(t.cy, "character orders"), "", "")
    await through(t, t.gm, await do(t.gm, "character use"), "Odo")
    await through(t, t.cy, await do(t.cy, "character sheet"), "Away")
    await do(t.cy, "character away", character="Odo")
    await through(t, t.cy, await do(t.cy, "character delete"), "Cancel")
    await through(t, t.cy, await do(t.cy, "character delete"), "Confirm")
    await t.submit(ann, await do(ann, "character edit"), "50", *BRAN[1:])
    more = await through(t, ann, await do(ann, "character sheet"), "More…")
    await through(t, ann, more, "Rename")
    await t.submit(ann, await t.press(ann, more, "Kits"), "1", "")
    await do(ann, "kits", amount=-1)
    await t.choose(ann, await do(ann, "rules"), "", "")
    await through(t, ann, await do(ann, "log"), "Older")


async def fight(t):
    do, gm = t.do, t.gm
    bran, _ = map(str, t.state.characters)
    board = await do(gm, "party", live=True)
    await t.submit(gm, await t.press(gm, board, "Damage"), bran, "9", "", "")
    await t.submit(gm, await t.press(gm, board, "Heal"), bran, "1")
    await t.submit(gm, await t.press(gm, board, "Update HP"), "Bran: 20")
    await t.press(gm, board, "Rest")
    await do(t.ann, "damage", character="Bran", amount=1)
    await through(t, gm, await do(gm, "undo"), "Redo")
    await through(t, gm, await do(gm, "hp", value=18), "Bran")
    await do(t.ann, "odds")
    await through(t, t.bob, await do(t.bob, "heal", patient="Bran"), "Magic")
    await do(t.bob, "character traits", trait="healer")
    await through(t, t.ann, await do(t.bob, "heal", patient="Bran", method="healer-feat"), "Accept")
    fallen = await do(gm, "hp", value=0, character="Bran")
    await t.press(t.ann, fallen, "Death save", [15])
    await do(t.ann, "fightforlife", [15])
    await t.press(t.ann, await do(t.ann, "character sheet"), "Peek")
    await through(t, t.bob, fallen, "First aid", "Kit ·")
    await through(t, gm, await do(gm, "exhaustion", levels=6, character="Bran"), "Confirm")
    await through(t, gm, await do(t.bob, "heal", patient="Bran", method="revive"), "Approve")
    await t.adjust("Bran", hp=5, exhaustion=0, injury="Limp")
    await through(t, gm, await do(t.bob, "heal", patient="Bran", method="cure"), "Approve")
    await t.adjust("Bran", state="dead")
    await t.adjust("Bran", state="alive", hp=5)


async def rest(t):
    do, press, gm = t.do, t.press, t.gm
    await through(t, t.ann, await do(t.ann, "rest"), "Long rest")
    await press(t.ann, t.card, "Withdraw")
    await do(t.ann, "rest", kind="long")
    await press(gm, t.card, "Deny")
    await do(t.ann, "rest", kind="long")
    await press(gm, t.card, "Rest differently")
    await t.choose(gm, t.card, "leave")
    await through(t, gm, await press(gm, t.card, "Interrupt"), "Resume")
    await press(gm, t.card, "Approve")
    await press(gm, t.card, "Nudge")
    await press(gm, t.card, "Extra healing")
    await press(gm, t.card, "Treat one")
    await through(t, t.bob, await press(t.bob, t.card, "Done"), "Go ahead")
    await through(t, t.bob, await press(t.bob, t.card, "Done"), "Mira carries on")
    await press(t.bob, t.card, "Treat everyone")
    await through(t, t.ann, t.card, "Hit Dice", "Half max HP,")
    await press(gm, t.card, "Details")
    await through(t, gm, await do(gm, "undo"), "Undo the whole rest")
    await t.adjust("party", hp=5)
    await t.rest("long")
    await do(t.bob, "heal", [20], patient="Bran", method="check")
    await through(t, t.ann, t.card, "Hit Dice", "Roll until full")
    await press(gm, t.card, "Finish")


async def travel(t):
    do, gm = t.do, t.gm
    await t.house(use="rations")
    await t.house(use="foraging")
    await through(t, t.ann, await do(t.ann, "character sheet"), "Skills…")
    await do(gm, "supplies", amount="+9 rations", character="party")
    await t.submit(t.ann, await do(t.ann, "do", action="Forage"), "1")
    board = await do(gm, "party", live=True)
    await t.press(gm, board, "Supplies…")
    await t.rest("long")
    await t.press(gm, t.card, "Next night")
    await through(t, gm, await do(gm, "time advance", duration="74h"), "Sleep each night")
    await t.press(gm, board, "Reach a haven")
    await through(t, gm, await do(gm, "time skip", days=1), "Stay")


async def play_beside_avrae(t):
    await through(t, t.gm, await read_and_save(t, t.ann, "Bran <4/44 HP>"), "Set fights")
    await t.rest("short")
    await t.press(t.ann, t.card, t.card_buttons[0])
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")
    await t.press(t.ann, t.card, "Lines for Avrae")
    sheet = {"author": {"name": "Bran"}, "description": SHEET.replace("Wizard", "Psion")}
    await through(t, t.ann, await read(t, t.ann, **sheet), "d6", "Save")


async def edit_house_rules(t):
    gm = t.gm

    async def page(*labels):
        return await through(t, gm, await t.do(gm, "houserules"), *labels)

    await t.choose(gm, await page(), "Tick", "Lingering")
    for labels in (["More rules"], ["Download"], ["Upload"], ["Try these"]):
        await page(*labels)
    await page("Kinds", "Add a kind")
    rules = await page("When this,")
    for label in ("Add a rule", "Add a counter"):
        await t.press(gm, rules, label)
    await t.choose(gm, await page("When this,"), "remove a counter", "Luck")
    rule = await t.choose(gm, await page("When this,"), "remove a rule", "revived")
    await t.choose(gm, rule, "", "")
    await t.press(gm, rule, "Remove this rule")
    await through(t, gm, await t.do(t.bob, "do", action="poke", patient="Bran"), "Approve")
    await page("Actions", "Add an action…")
    action = await t.choose(gm, await page("Actions"), "Edit or remove", "Poke")
    await t.choose(gm, action, "the rest", "its check")
    await t.press(gm, action, "Remove this action")


async def split_and_manage(t):
    do, gm, admin = t.do, t.gm, t.admin
    crypt = await thread_of(t)
    await move(t, "Mira", crypt)
    settings = t.state.settings
    await t.house(potions="max")
    await through(crypt, gm, await crypt.do(gm, "undo"), "Make them agree", "Confirm")
    assert crypt.state.settings == t.state.settings == settings
    await move(crypt, "Mira", t)
    await through(t, admin, await do(admin, "config show"), "Clear rejoined splits", "Confirm")
    await through(t, gm, await do(gm, "campaign block", who=t.bob), "Delete their")
    await do(gm, "campaign block", who=t.bob, remove=True)
    await do(admin, "config gm", who=t.dee)
    spare, other = await t.server.table(), await t.server.table()
    await do(admin, "config share", channel=spare.channel)
    (export,) = (await do(gm, "campaign export")).message.attachments
    await other.do(admin, "campaign import", file=("game.json.gz", await export.read()))
    await through(t, gm, await do(admin, "config ruleset", ruleset="5e", gm=gm), "Bring the party")
    await through(t, t.ann, await do(t.ann, "privacy"), "Erase")
    await through(t, admin, await do(admin, "config delete"), "Confirm")


async def play_xceptional(t):
    do, press, gm = t.do, t.press, t.gm
    await through(t, t.ann, await do(t.ann, "damage", character="Bran", amount=2), "Rage")
    await through(t, gm, await do(gm, "heal", patient="Bran"), "Mira")
    await t.adjust("Bran", rage=0, grace=1)
    await t.rest()
    await press(t.ann, t.card, "Fight for Life")
    await press(t.bob, t.card, "Treat one")
    await t.adjust("Bran", rage=1)
    await press(t.ann, t.card, "Natural Recovery")
    await through(t, t.bob, t.card, "Suggest", "Accept")


HOUSE_RULES = """
edition = "2024"
death_saves = "secret"
half = "max-hp"
[counters]
luck = 1
[actions.poke]
on = "anyone"
exhaustion = 1
[[rules]]
when = "revived"
say = "Welcome back"
"""


async def test_every_command_and_every_kind_of_button(world, tally, xceptional):
    world.dice.unload()
    scenes = (keep_characters, fight, rest, travel, play_beside_avrae, edit_house_rules)
    with no_forecast():
        for scene in (*scenes, split_and_manage):
            t = await start(world, "revisited")
            if scene in (fight, rest, edit_house_rules):
                await t.press(t.gm, await upload(t, HOUSE_RULES), "Confirm")
                await t.adjust("Bran", hp=5)
            await scene(t)
        await play_xceptional(xceptional)
    actions = {action for ruleset in RULESETS for action in moves.actions_of(ruleset)}
    commands = {*t.admin.available_commands(t.channel), "Read into Respite"}
    assert commands - tally.commands == set()
    # Only the bot itself plays FollowRules, in the other groups of a split party.
    assert {*actions, *SERVICE_COMMANDS} - tally.typed - tally.pressed == {FollowRules}
    assert tally.shown - tally.pressed == set()
