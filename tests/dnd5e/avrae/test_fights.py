"""The setting `fights`: its offer, the mark on a rest's request, and the lines to paste back."""

import re

import pytest

from tests.support.avrae import read, read_and_save, tracker
from tests.support.parties import hit_points, party

OFFER, LINES = "Set fights to avrae", "Lines for Avrae"


def marked(t):
    found = re.search(r"HP not updated since the last rest: (.*)\. Press", t.card_text)
    return found and found[1]


async def finish(t):
    if t.state.rest:
        await t.press(t.gm, t.card, "Finish")


async def test_the_setting_is_offered_once_and_only_a_gm_takes_it(t):
    saved = await read_and_save(t, t.dee, "Odo <5/27 HP>")
    assert (await read_and_save(t, t.bob, "Mira <5/33 HP>")).buttons == []
    await t.refused(t.press(t.dee, saved, OFFER), "Only a GM")
    await t.press(t.gm, saved, OFFER)
    await t.do(t.gm, "rest", kind="short")
    assert marked(t) == "Bran Stonefist and Kestrel"


async def test_a_table_that_fights_here_sees_none_of_it(t):
    await t.do(t.gm, "rest", kind="short")
    assert not marked(t)
    await t.press(t.gm, t.card, "Approve")
    await finish(t)
    assert t.card_buttons == ["Update HP", "Details"]


@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_the_request_marks_whoever_has_not_been_updated_since_the_last_rest(world, ruleset):
    t = await party(world, ruleset)
    await t.house(fights="elsewhere")
    await t.do(t.gm, "damage", character="Odo", amount=9)
    await t.do(t.ann, "rest", kind="short")
    assert marked(t) == "Bran Stonefist, Mira and Kestrel"
    await t.submit(t.ann, await t.press(t.ann, t.card, "Update HP"), None)  # nothing had hit him
    assert marked(t) == "Mira and Kestrel"
    form = await t.press(t.gm, t.card, "Update HP")
    await t.submit(t.gm, form, next(iter(form.fields.values())).replace("33/33", "8/33"))
    assert marked(t) == "Kestrel"
    await t.press(t.gm, t.card, "Approve")
    assert marked(t) == "Kestrel"
    await t.do(t.cy, "hp", value=21)
    assert not marked(t)
    await finish(t)
    assert t.card_buttons == ["Update HP", "Details"]
    await t.do(t.ann, "rest", kind="short")
    assert marked(t) == "Bran Stonefist, Mira, Kestrel and Odo"


async def test_a_rest_that_fills_hp_marks_only_those_for_whom_it_could_matter(world):
    t = await party(world, "5e")
    await t.house(fights="elsewhere")
    await t.do(t.gm, "rest", kind="long")
    assert not marked(t)
    await read_and_save(t, t.ann, "Bran Stonefist <44/44 HP>", "Mira <0/33 HP>")
    assert marked(t) == "Mira"
    await t.press(t.gm, t.card, "Approve")
    await finish(t)
    await t.do(t.gm, "rest", kind="long", hours=8)  # too soon after the last, by W6
    assert marked(t) == "Bran Stonefist, Mira, Kestrel and Odo"


@pytest.mark.parametrize("falls_cost", [False, True])
async def test_nor_does_it_mark_anyone_once_approved_unless_a_fall_has_a_cost(world, falls_cost):
    t = await party(world, "5e")
    await t.house(fights="elsewhere", use="exhaustion-at-0" if falls_cost else "breathers")
    await t.adjust("Odo", hp=3)
    await t.do(t.gm, "rest", kind="long")
    asked = await t.press(t.gm, t.card, "Rest differently")
    await t.choose(t.gm, await t.press(t.gm, asked, "Short rest"), "Only these", "Odo")
    await t.press(t.gm, t.card, "Approve")
    assert t.state.in_rest
    assert marked(t) == ("Bran Stonefist, Mira and Kestrel" if falls_cost else None)


@pytest.mark.real_bot
async def test_each_player_gets_their_own_lines_even_after_a_restart(world):
    t = await party(world, "5e")
    await t.house(fights="avrae")
    await t.adjust("Kestrel", player=t.ann.mention, hp=3)
    await t.do(t.gm, "rest", kind="long")
    await t.choose(t.gm, t.card, "leave", "Odo")
    await t.press(t.gm, t.card, "Approve")
    await world.restart()
    seen = await t.refused(t.press(t.bob, t.card, LINES), "For Mira")
    assert seen.message.content == "!multiline\n!g lr\n!g hp set 33"
    kestrel = await t.press(t.ann, await t.press(t.ann, t.card, LINES), "Kestrel")
    assert kestrel.message.content.endswith("set 21") and "!character" in kestrel
    assert (await t.press(t.ann, kestrel, "Bran")).message.content.endswith("set 44")
    await t.refused(t.press(t.dee, t.card, LINES), "no living character")

    first = t.card
    await t.rest("long", hours=8)  # too soon after the last, by W6
    await finish(t)
    seen = await t.press(t.bob, await t.press(t.bob, t.card, LINES), "33 HP is right")
    assert seen.message.content == "!multiline\n!g hp set 33\n!g thp 0"
    await t.refused(t.press(t.bob, first, LINES), "newest summary")


@pytest.mark.real_bot
async def test_the_lines_come_back_with_a_rest_that_is_redone(t):
    await t.house(fights="avrae")
    await t.adjust("Odo", hp=3)
    await t.rest("short")
    await finish(t)
    await t.press(t.gm, await t.do(t.gm, "undo"), "Redo")
    assert "!g sr\n!g hp set 3" in (await t.press(t.dee, t.card, LINES)).message.content


@pytest.mark.real_bot
async def test_lines_never_heal_someone_whose_hp_was_not_taken(t):
    await t.house(fights="avrae")
    await read_and_save(t, t.gm, "Odo <27/27 HP>")
    fight = tracker("Odo <5/32 HP> (Aid)", "Mira <33/33 HP>")
    assert "32 there and 27 here" in await t.press(t.gm, await read(t, t.gm, fight), "Save")
    await t.do(t.gm, "rest", kind="short")
    assert marked(t) == "Bran Stonefist, Kestrel and Odo"
    await t.press(t.gm, t.card, "Approve")
    await finish(t)
    await t.world.restart()
    assert "set 33" in (await t.press(t.bob, t.card, LINES)).message.content
    warned = await t.refused(t.press(t.dee, t.card, LINES), "not updated", "set it to 27")
    assert not warned.message.content
    await t.do(t.dee, "hp", value=5)
    assert "set 5" in (await t.press(t.dee, t.card, LINES)).message.content


@pytest.mark.parametrize("prefix", ["$", "A!", ">>"])
async def test_the_lines_have_the_tables_prefix(t, prefix):
    await t.house(fights="avrae", avrae_prefix=f" {prefix} ")
    await read_and_save(t, t.dee, "Odo <3/27 HP>")
    await t.rest("short")
    await finish(t)
    lines = (await t.press(t.dee, t.card, LINES)).message.content.splitlines()
    assert lines == [prefix + line for line in ("multiline", "g sr", "g hp set 3", "g thp 0")]


async def test_a_prefix_cannot_ping_or_format(t):
    for prefix in ("@here", "**", "~~", "`", "a b", "avrae!!"):
        changing = t.do(t.gm, "houserules", name="avrae_prefix", value=prefix)
        await t.refused(changing, "1 to 5 letters")


@pytest.mark.real_bot
async def test_lines_do_not_follow_a_character_to_another_campaign(t):
    await t.house(fights="avrae")
    await t.rest("short")
    await finish(t)
    there = await t.server.table("revisited")
    await t.do(t.gm, "character move", character="Odo", to=there.channel)
    assert [c.last_rest for c in there.state.characters.values()] == [None]


class Avrae:
    """The HP that Avrae holds, and what its commands do to them."""

    def __init__(self, maximums):
        self.maximums, self.hp, self.rests = maximums, dict(maximums), []

    def fight(self, *damage):
        self.hp = {
            name: hp - lost for (name, hp), lost in zip(self.hp.items(), damage, strict=True)
        }
        party = [f"{name} <{hp}/{self.maximums[name]} HP> (AC 15)" for name, hp in self.hp.items()]
        return [*party, "GO1 <Dead>", "GO2 <-3/7 HP>"]

    def paste(self, name, content):
        first, *commands = content.splitlines()
        assert first == "!multiline"
        for command in commands:
            if command in ("!g sr", "!g lr"):
                self.rests.append(command)
            if command == "!g lr":
                self.hp[name] = self.maximums[name]
            elif command.startswith("!g hp set "):
                self.hp[name] = int(command.split()[-1])


async def test_a_day_of_three_fights_and_three_rests_with_no_hp_typed(t):
    await t.create(t.outsider, "Pip", "38", "5d8", "+2", "0", "")
    players = {
        "Bran Stonefist": t.ann,
        "Mira": t.bob,
        "Kestrel": t.cy,
        "Odo": t.dee,
        "Pip": t.outsider,
    }
    avrae = Avrae({name: t[name].max_hp for name in players})
    t.world.dice.unload()
    day = [("short", (20, 9, 0, 8, 12)), ("short", (9, 8, 7, 6, 5)), ("long", (12, 9, 8, 7, 6))]
    for kind, damage in day:
        saved = await read_and_save(t, t.gm, *avrae.fight(*damage))
        if OFFER in saved.buttons:
            await t.press(t.gm, saved, OFFER)
        hurt = hit_points(t)
        assert hurt == list(avrae.hp.values())
        await t.do(t.ann, "rest", kind=kind)
        assert not marked(t)
        await t.press(t.gm, t.card, "Approve")
        if kind == "short":
            await t.insist(t.gm, t.press(t.gm, await t.press(t.gm, t.card, "Suggest"), "Accept"))
        await finish(t)
        for name, player in players.items():
            avrae.paste(name, (await t.press(player, t.card, LINES)).message.content)
        assert list(avrae.hp.values()) == hit_points(t) and sum(hit_points(t)) > sum(hurt)
    assert avrae.rests == ["!g sr"] * 10 + ["!g lr"] * 5
    assert avrae.hp != avrae.maximums  # which !g lr alone would have left


@pytest.mark.parametrize(
    ("approval", "kind", "hp"), [("long", "short", 9), ("none", "short", 9), ("none", "long", 33)]
)
@pytest.mark.real_bot
async def test_a_rest_waits_for_a_teammate_whom_a_tracker_showed_as_hurt(world, approval, kind, hp):
    t = await party(world, "5e")
    await t.house(approval=approval)
    await read_and_save(t, t.ann, "Bran Stonefist <44/44 HP>", "Mira <9/33 HP>", "Odo <27/27 HP>")
    await t.do(t.ann, "rest", kind=kind)
    assert t.state.in_rest and "Mira: press Update HP" in t.card_text
    await t.do(t.bob, "hp", value="9")
    assert t["Mira"].hp == hp
    await finish(t)
    assert not any(c.hp_known_out_of_date for c in t.state.characters.values())


@pytest.mark.real_bot
async def test_a_teammate_is_marked_until_their_hp_is_recorded_or_the_paste_undone(t):
    await read_and_save(t, t.bob, "Mira <20/33 HP>")
    await read_and_save(t, t.ann, "Bran Stonefist <40/44 HP>", "Mira <9/33 HP>", "Odo <3/27 HP>")
    await t.do(t.ann, "rest", kind="short")
    assert marked(t) == "Mira and Odo"
    await t.do(t.gm, "damage", character="Odo", amount=24)
    assert marked(t) == "Mira"
    await read_and_save(t, t.ann, "Bran Stonefist <40/44 HP>", "Kestrel <1/21 HP>")
    assert marked(t) == "Mira and Kestrel"
    await t.do(t.ann, "undo")
    assert marked(t) == "Mira"
