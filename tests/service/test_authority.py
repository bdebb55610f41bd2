"""Every command, button, menu and form, tried by everyone, and from everywhere else."""

import json
import math

import pytest

from bot.catalogue import RULESETS
from bot.play import moves
from bot.service.caller import Caller
from bot.service.service import SERVICE_COMMANDS, Service
from bot.store import backups, database
from tests.support.avrae import read, tracker
from tests.support.character_files import beyond
from tests.support.controls import ADMIN, ANN, ANYONE, BOB, GM, PLAYERS, every_control
from tests.support.table import BRAN, MIRA, controls_of

KEYS = [ruleset.key for ruleset in RULESETS]
X_FORMS = ("3", "2", "3", "", "2"), ("2", "3", "2", "2", "1")
FIFTH_ONLY = {
    "supplies",
    "do",
    "character import",
    "character traits",
    "time advance",
    "kits",
    "exhaustion",
}


def commands(t, ruleset, spare, twin, export):
    """Each command, with options that would work, and who may use it. Bran is Ann's."""
    bran, both = {"character": "Bran"}, {"character": "Bran, Mira"}
    hit = {"amount": 1, "kind": "grace"} if ruleset == "xceptional" else {"amount": 1}
    file = ("b.json", json.dumps(beyond(name="Bran")).encode())
    return [
        ("config ruleset", {"ruleset": "xceptional", "channel": spare.channel}, ADMIN),
        ("config gm", {"who": t.dee}, ADMIN),
        ("config show", {}, ADMIN),
        ("config share", {"channel": spare.channel}, ADMIN),
        ("config delete", {}, ADMIN),
        ("campaign export", {}, GM),
        ("campaign import", {"file": ("a.json.gz", export)}, ADMIN),
        ("campaign block", {"who": t.dee}, GM),
        ("houserules", {"name": "dice", "value": "table"}, GM),
        ("houserules", {"name": "approval", "value": "none"}, GM),
        ("houserules", {"name": "finish_after", "value": "90m"}, GM),
        ("time advance", {"duration": "1h"}, GM),
        ("time skip", {"days": 1}, GM),
        ("adjust", {**bran, "field": "name", "value": "Brandt"}, GM),
        ("undo", {}, GM),
        ("undo", bran, GM),
        ("party", {"live": True}, GM),
        ("party", {"where": "haven"}, GM),
        ("supplies", {**bran, "amount": "+1 rations"}, ANN),
        ("supplies", {"character": "party", "amount": "+1 rations"}, GM),
        ("supplies", {"character": "Mira", "amount": "1 ration", "give_to": "Bran"}, BOB),
        ("do", {**bran, "action": "Forage"}, ANN),
        ("character create", {"name": "Guard", "npc": True}, GM),
        ("character move", {**both, "to": twin.channel}, GM),
        ("character import", {"file": file}, ANN),
        ("character edit", bran, ANN),
        ("character traits", {**bran, "trait": "durable", "value": "on"}, ANN),
        ("character use", bran, ANN),
        ("character away", bran, ANN),
        ("character away", both, GM),
        ("character orders", bran, ANN),
        ("character delete", bran, ANN),
        ("damage", {**bran, **hit}, ANN),
        ("damage", {**both, **hit}, GM),
        ("damage", {"character": "party", **hit}, GM),
        ("damage", {**bran, "half": "Mira", **hit}, GM),
        ("damage", {**bran, "quarter": "Mira", **hit}, GM),
        ("hp", {**bran, "value": 2}, ANN),
        ("exhaustion", {**bran, "levels": 1}, ANN),
        ("exhaustion", {**both, "levels": 1}, GM),
        ("exhaustion", {**bran, "levels": -1}, GM),
        ("kits", {**bran, "amount": 1}, ANN),
        ("kits", {"character": "Mira", "amount": 1, "give_to": "Bran"}, BOB),
        ("fightforlife", bran, ANN),
        ("heal", {"patient": "party", "healer": "Mira", "amount": 1}, BOB),
        ("heal", {"patient": "Bran", "amount": 1}, PLAYERS),
        ("rest", {}, PLAYERS),
        ("rest", {"who": "Bran"}, ANN),
        ("rest", {"who": "Bran, Mira"}, GM),
        ("character sheet", bran, ANYONE),
        ("odds", bran, ANYONE),
        *((name, {}, ANYONE) for name in ("party", "log", "rules", "help", "privacy")),
    ]


def was_refused(seen):
    return seen.private and not seen.message.embeds[0].title


async def new_table(server, ruleset):
    t = await server.table(ruleset)
    patient, medic = X_FORMS if ruleset == "xceptional" else (BRAN, MIRA)
    await t.create(t.ann, "Bran", *patient)
    await t.create(t.bob, "Mira", *medic)
    await t.adjust("Bran", **({"rage": 1} if ruleset == "xceptional" else {"hp": 5}))
    return t


async def open_config_to_all(server):
    """Discord's own restriction is only a default, which a server can lift."""
    config = next(c for c in await server.world.env.bot.tree.fetch_commands() if c.name == "config")
    people = {getattr(server, person): True for person in ANYONE}
    server.guild.set_command_permissions(config.id, people)


async def set_the_scene(t, ruleset, name, options):
    if name == "fightforlife" and ruleset == "xceptional":
        await t.adjust("Bran", rage=0)
        await t.rest()
    elif name == "fightforlife":
        await t.adjust("Bran", hp=0)
    elif name == "undo":  # or each player could take back the making of their character
        await t.do(t.gm, "character away", character="Bran, Mira")
    elif name == "do":
        await t.house(use="foraging")
        await t.adjust("Bran", survival=1)
    elif name == "supplies":
        await t.house(use="rations")
    elif options.get("levels") == -1:
        await t.adjust("Bran", exhaustion=1)


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", KEYS)
async def test_every_command(world, ruleset):
    world.dice.unload()
    await open_config_to_all(world.server)
    first = await new_table(world.server, ruleset)
    export = await (await first.do(first.gm, "campaign export")).message.attachments[0].read()
    rows = commands(first, ruleset, first, first, export)
    assert {row[0] for row in rows} == set(first.admin.available_commands(first.channel))
    for index, (name, _, allowed) in enumerate(rows):
        if ruleset == "xceptional" and (name in FIFTH_ONLY or "where" in rows[index][1]):
            continue
        # Those who may not go first, and so need no fresh table.
        one, *others = sorted(allowed)
        for people in ([*(ANYONE - allowed), one], *([person] for person in others)):
            server = await world.new_server()
            await open_config_to_all(server)
            t, spare = await new_table(server, ruleset), await server.table()
            twin = await server.table(ruleset) if name == "character move" else spare
            options = commands(t, ruleset, spare, twin, export)[index][1]
            await set_the_scene(t, ruleset, name, options)
            for person in people:
                where = spare if name == "campaign import" else t
                step = where.do(getattr(t, person), name, **options)
                seen = await (step if person in allowed else t.refused(step))
                assert was_refused(seen) == (person not in allowed), (name, options, person, seen)


@pytest.mark.parametrize("ruleset", KEYS)
async def test_the_message_command(world, ruleset):
    t, fight = await new_table(world.server, ruleset), tracker("Bran <4/44 HP>")
    for person in ANYONE:
        seen = await t.refused(read(t, getattr(t, person), fight))  # a preview saves nothing
        assert was_refused(seen) == (person not in ANN or ruleset == "xceptional"), person
    await t.do(t.gm, "campaign block", who=t.ann)
    await t.refused(read(t, t.ann, fight), "blocked")
    nowhere = await world.server.table()
    await t.refused(read(nowhere, t.gm, fight), "No ruleset")


def ticket_of(seen, use):
    """Its id, and answers that would be accepted."""
    if isinstance(use, tuple):
        return seen.form["custom_id"], use
    found = [c for m in seen.messages for c in controls_of(m)]
    if not use:
        menu = next(c for c in found if "options" in c)
        return menu["custom_id"], [menu["options"][-1]["value"]]
    labelled = [c for c in found if c.get("label", "").startswith(use)]
    assert labelled, (use, seen)
    return labelled[0]["custom_id"], None


def turned_away(reply):
    return reply.refused or bool(reply.card and reply.card.title == "Nothing was saved")


# Never on a button, menu or form, or (Erase) only ever about whoever presses it.
TYPED_ONLY = {
    *("ShowParty", "ShowSheet", "Odds", "Kits", "ShowPrivacy", "Erase", "MoveCharacters"),
    *("SetRuleset", "SetGM", "ShowConfig", "Share", "Block", "Unblock", "ReadMessage"),
    "ClearRejoined",  # it needs a thread, so test_splits.py has it
    "ShowCounter",  # it is never a card's first menu, and only shows
    *(
        "Do",
        "AllowDo",
        "SetSkill",
        "ShowActions",
        "AddAction",
        "EditAction",
        "RemoveAction",
    ),  # test_actions.py has these
    *("AgreeRules", "FollowRules"),  # and test_one_rulebook.py has these
}


@pytest.mark.slow
@pytest.mark.parametrize("ruleset", KEYS)
async def test_every_button_menu_and_form(world, ruleset, tmp_path, monkeypatch):
    """Only one person sees a private button, so these ids go straight to the service."""
    # SimCord's clock stops at the bot's edge.
    monkeypatch.setattr("bot.service.tickets.HELD_SECONDS", math.inf)
    world.dice.unload()
    t, neighbour = await new_table(world.server, ruleset), await new_table(world.server, ruleset)
    abroad = await new_table(await world.new_server(), ruleset)
    tickets, tried = world.env.bot.service.tickets, set()

    async def attempt(table, who, text, answers, guild=None):
        """On a copy of the database, so that each attempt meets the same game."""
        copy = tmp_path / "copy.db"
        copy.unlink(missing_ok=True)
        backups.copy(world.path, copy)
        where = guild or table.server.guild.id, table.channel.id
        async with database.connect(copy, world.store.rulesets) as store:
            service = Service(store, world.dice)
            service.tickets = tickets
            caller = Caller(1, who.id, *where, admin=who is table.admin)
            reply = await service.press(caller, text, 1, answers)
        assert not (turned_away(reply) and reply.changed)
        return reply

    async for seen, use, allowed in every_control(t, ruleset):
        text, answers = ticket_of(seen, use)
        action = tickets.unpack(text).move.action
        tried.add(type(action).__name__)
        for person in ANYONE:
            reply = await attempt(t, getattr(t, person), text, answers)
            assert turned_away(reply) == (person not in allowed), (use, action, person, reply.card)
        for table in (neighbour, abroad):
            for who in (table.gm, table.admin):
                reply = await attempt(table, who, text, answers)
                assert reply.refused or action.lasts == "always", (use, action)
        reply = await attempt(t, t.gm, text, answers, abroad.server.guild.id)
        assert reply.refused or use in ("Cancel", "Characters"), (use, action)
    actions = [*moves.actions_of(world.store.rulesets[ruleset]), *SERVICE_COMMANDS]
    elsewhere = {
        "revisited": {"FightForLife", "Skip"},
        "5e": {"FightForLife", "Skip", "TreatAll", "Suggest", "Accept", "TakeHalf"},
        "xceptional": {"AskRest", "SetHP", "BringParty", "Peek"},
    }
    assert {action.__name__ for action in actions} - tried <= TYPED_ONLY | elsewhere[ruleset]


async def test_one_server_never_sees_anothers_data(revisited):
    abroad = await (await revisited.world.new_server()).table("revisited")
    await abroad.refused(abroad.do(abroad.gm, "character sheet", character="Bran"), "Nobody")
    assert await abroad.gm.autocomplete(abroad.channel, "heal", "patient", "") == []
    assert "Campaign 1" in await revisited.do(revisited.admin, "config show")
    assert "Campaign 1" not in await abroad.do(abroad.admin, "config show")
    await abroad.refused(abroad.do(abroad.admin, "config delete", campaign=1), "no campaign 1")
    await abroad.refused(
        abroad.do(abroad.admin, "config share", channel=abroad.channel, campaign=1), "no campaign 1"
    )


async def test_a_gm_who_has_been_removed_cannot_use_a_prompt_from_before(revisited):
    asked = await revisited.do(revisited.gm, "time advance", duration="74h")
    await revisited.do(revisited.admin, "config gm", who=revisited.gm, remove=True)
    await revisited.refused(revisited.press(revisited.gm, asked, "Confirm"), "Only a GM")


@pytest.mark.parametrize(
    "text", ["", "x", "p1:1:0:[]", 'p1:1:0:["Nope"]', 'p1:1:0:["Damage",1]', "p1:1:0:[[", "hdead"]
)
async def test_a_malformed_or_expired_id_is_refused(revisited, text):
    caller = Caller(1, revisited.gm.id, revisited.server.guild.id, revisited.channel.id)
    assert (
        "expired"
        in (await revisited.world.env.bot.service.press(caller, text, 1, None)).card.lines[0]
    )
