"""Every command, button, menu and form, tried by everyone, and from everywhere else."""

import json

import pytest

from bot.play import moves
from bot.service.caller import Caller
from bot.service.service import SERVICE_COMMANDS, Service
from bot.store import backups, database
from tests.support.character_files import beyond
from tests.support.table import BRAN, MIRA, controls_of

ANYONE = {"outsider", "bob", "ann", "gm", "admin"}
PLAYERS, ANN, BOB, GM, ADMIN = {"ann", "bob", "gm"}, {"ann", "gm"}, {"bob", "gm"}, {"gm"}, {"admin"}
X_FORMS = ("3", "2", "3", "", "2"), ("2", "3", "2", "2", "1")


def commands(t, spare, export):
    """Each command, with options that would work, and who may use it. Bran is Ann's."""
    bran = {"character": "Bran"}
    return {
        "config ruleset": ({"ruleset": "xceptional", "channel": spare.channel}, ADMIN),
        "config gm": ({"who": t.dee}, ADMIN),
        "config show": ({}, ADMIN),
        "config share": ({"channel": spare.channel}, ADMIN),
        "config delete": ({}, ADMIN),
        "campaign export": ({}, GM),
        "campaign import": ({"file": ("a.json.gz", export)}, ADMIN),
        "houserules": ({"name": "edition", "value": "2024"}, GM),
        "time advance": ({"duration": "1h"}, GM),
        "time skip": ({"days": 1}, GM),
        "adjust": ({**bran, "field": "hp", "value": "1"}, GM),
        "undo": ({}, GM),
        "character create": ({"name": "Guard", "npc": True}, GM),
        "character import": ({"file": ("b.json", json.dumps(beyond(name="Bran")).encode())}, ANN),
        "character edit": (bran, ANN),
        "character use": (bran, ANN),
        "character away": (bran, ANN),
        "character orders": (bran, ANN),
        "character delete": (bran, ANN),
        "damage": ({**bran, "amount": 1}, ANN),
        "kits": ({**bran, "amount": 1}, ANN),
        "fightforlife": (bran, ANN),
        "heal": ({"patient": "Bran", "healer": "Mira", "method": "magic", "amount": 1}, BOB),
        "rest": ({"kind": "long"}, PLAYERS),
        "character sheet": (bran, ANYONE),
        "odds": (bran, ANYONE),
        **{name: ({}, ANYONE) for name in ("party", "log", "rules", "help", "privacy")},
    }


def was_refused(seen):
    return seen.private and not seen.message.embeds[0].title


async def new_table(server, ruleset="revisited"):
    t = await server.table(ruleset)
    patient, medic = (BRAN, MIRA) if ruleset == "revisited" else X_FORMS
    await t.create(t.ann, "Bran", *patient)
    await t.create(t.bob, "Mira", *medic)
    await t.adjust("Bran", **({"hp": 5} if ruleset == "revisited" else {"rage": 1}))
    return t


async def open_config_to_all(server):
    """Discord's own restriction is only a default, which a server can lift."""
    config = next(c for c in await server.world.env.bot.tree.fetch_commands() if c.name == "config")
    people = {getattr(server, person): True for person in ANYONE}
    server.guild.set_command_permissions(config.id, people)


@pytest.mark.parametrize("person", sorted(ANYONE))
async def test_every_command(world, person):
    server = world.server
    await open_config_to_all(server)
    world.dice.unload()
    first = await new_table(server)
    export = await (await first.do(first.gm, "campaign export")).message.attachments[0].read()
    names = commands(first, first, export)
    assert set(names) == set(server.admin.available_commands(first.channel))
    for name in names:
        t, spare = await new_table(server), await server.table()
        options, allowed = commands(t, spare, export)[name]
        if name == "fightforlife":
            await t.adjust("Bran", hp=0)
        before = world.dump()
        seen = await (spare if name == "campaign import" else t).do(
            getattr(t, person), name, **options
        )
        assert was_refused(seen) == (person not in allowed), (name, seen)
        assert person in allowed or world.dump() == before


async def scenes(t):
    """Every kind of control, as (its message or form, the label to use, who may use it)."""
    do, press, gm = t.do, t.press, t.gm
    revisited = "hp" in t["Bran"].__struct_fields__
    yield await do(t.ann, "character delete"), "Confirm", ANN
    yield await do(t.ann, "character orders"), "", ANN
    yield await do(t.ann, "character edit"), None, ANN
    yield await do(gm, "character create", name="Guard", npc=True), None, GM
    yield await do(gm, "character use"), "Bran", ANN
    yield await do(gm, "houserules", name="dice"), "table", GM
    yield await do(t.admin, "config delete"), "Confirm", ADMIN
    yield await do(t.ann, "character delete"), "Cancel", ANYONE
    yield await do(t.ann, "rules"), "", ANYONE
    if revisited:
        file = ("b.json", json.dumps(beyond(name="Bran", overrideHitPoints=50)).encode())
        yield await do(t.ann, "character import", file=file), "Save", ANN
        yield await do(t.bob, "heal", patient="Bran", healer="Mira", method="magic"), None, BOB
        yield await do(gm, "time advance", duration="74h"), "Confirm", GM
        yield await do(t.ann, "rest"), "Short rest", PLAYERS
    else:
        yield await do(t.ann, "damage", character="Bran", amount=1), "Rage 1/3", ANN
        await t.adjust("Bran", rage=0)
        yield await do(gm, "time skip", days=1), "Confirm", GM
        await t.adjust("Bran", rage=1)
    await do(t.ann, "rest", kind="long" if revisited else "night")
    for label in ("Approve", "Deny", "Interrupt", "", *["Extra healing…"] * revisited):
        yield await do(gm, "rest"), label, GM
    yield await do(gm, "rest"), "Withdraw", ANN
    await t.rest()
    yield await do(gm, "rest"), "Finish", GM
    for label in ("Treat everyone", "Treat one…", "Done"):
        yield await do(gm, "rest"), label, PLAYERS
    yield await do(gm, "rest"), "Suggest", ANYONE
    yield await press(gm, t.card, "Suggest"), "Accept", PLAYERS if revisited else BOB
    if revisited:
        yield await press(gm, t.card, "Extra healing"), None, GM
        yield await do(t.bob, "heal", patient="Bran"), "Kit ·", BOB
        await do(t.bob, "heal", patient="Bran", method="check")
        yield await do(gm, "rest"), "Roll until full", ANN
        for label in ("One d10", "Roll until full", "Done", ""):
            yield await press(t.ann, t.card, "Hit Dice"), label, ANN
    else:
        yield await do(gm, "rest"), "Natural Recovery", ANN
        await t.adjust("Bran", rage=0)
        yield await do(gm, "rest"), "Fight for Life", ANN
        await t.adjust("Bran", rage=1)
    yield await do(t.ann, "log"), "Older", ANYONE
    await press(gm, t.card, "Finish")
    yield await do(gm, "undo"), "Undo the whole rest", GM


def ticket_of(seen, label):
    """Its id, and answers that would be accepted."""
    if label is None:
        answers = ("99", *BRAN[1:]) if "Max HP" in seen.fields else ("4",) * len(seen.fields)
        return seen.form["custom_id"], answers
    found = [c for m in seen.messages for c in controls_of(m)]
    if not label:
        menu = next(c for c in found if "options" in c)
        return menu["custom_id"], [menu["options"][-1]["value"]]
    return next(c for c in found if c.get("label", "").startswith(label))["custom_id"], None


@pytest.mark.parametrize("ruleset", ["revisited", "xceptional"])
async def test_every_button_menu_and_form(world, ruleset, tmp_path):
    """Only one person sees a private button, so these ids go straight to the service."""
    world.dice.unload()
    t, neighbour = await new_table(world.server, ruleset), await new_table(world.server, ruleset)
    abroad = await new_table(await world.new_server(), ruleset)
    tickets, tried = world.env.bot.front.service.tickets, set()

    async def attempt(table, who, text, answers, guild=None):
        """On a copy of the database, so that each attempt meets the same game."""
        copy = tmp_path / "copy.db"
        copy.unlink(missing_ok=True)
        backups.copy(world.path, copy)
        where = guild or table.server.guild.id, table.channel.id
        async with database.connect(copy, world.store.rulesets) as store:
            service = Service(store, world.dice)
            service.tickets = tickets
            return await service.press(
                Caller(1, who.id, *where, admin=who is table.admin), text, 1, answers
            )

    async for seen, label, allowed in scenes(t):
        text, answers = ticket_of(seen, label)
        action = tickets.unpack(text).move.action
        tried.add(type(action))
        for person in ANYONE:
            reply = await attempt(t, getattr(t, person), text, answers)
            assert reply.refused == (person not in allowed), (label, action, person, reply.card)
        for table in (neighbour, abroad):
            for who in (table.gm, table.admin):
                reply = await attempt(table, who, text, answers)
                assert reply.refused or action.lasts == "always", (label, action)
        assert (
            await attempt(t, t.gm, text, answers, abroad.server.guild.id)
        ).refused or label == "Cancel"
    own = world.store.rulesets[ruleset].handlers
    typed_only = {
        "Adjust",
        "Away",
        "ShowParty",
        "ShowSheet",
        "Odds",
        "Kits",
        "Help",
        "ShowPrivacy",
        "Erase",
    }
    typed_only |= {"SetRuleset", "SetGM", "ShowConfig", "Share"}
    typed_only |= {"Damage", "Skip", "FightForLife"} if ruleset == "revisited" else {"AskRest"}
    assert {a.__name__ for a in {*own, *moves.SHARED, *SERVICE_COMMANDS} - tried} <= typed_only


async def test_one_server_never_sees_anothers_data(revisited):
    abroad = await (await revisited.world.new_server()).table("revisited")
    await abroad.refused(abroad.do(abroad.gm, "character sheet", character="Bran"), "Nobody")
    assert await abroad.gm.autocomplete(abroad.channel, "heal", "patient", "") == []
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
        in (await revisited.world.env.bot.front.service.press(caller, text, 1, None)).card.lines[0]
    )
