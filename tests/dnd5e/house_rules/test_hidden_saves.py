"""Hidden death saves are hidden everywhere."""

import pytest

from tests.service.test_transfer import exported, load
from tests.support.fifth_edition import hurt, play_by, start
from tests.support.seen import Seen, text_of

cases = pytest.mark.parametrize

DYING = "🩸 **Bran** ▱▱▱▱▱▱▱▱ 0/44, dying"


async def all_that_is_seen(table, *viewers):
    looks = [("party", {}), ("log", {}), ("log", {"character": "Bran"})]
    looks += [(command, {"character": "Bran"}) for command in ("character sheet", "odds")]
    seen = [
        await table.do(who, command, **options) for who in viewers for command, options in looks
    ]
    return [shown(each) for each in seen]


def shown(seen):
    colours = [embed.colour for message in seen.messages for embed in message.embeds]
    return seen.text, seen.buttons, colours


@cases("ruleset", ["5e", "revisited"])
@cases("mode", ["secret", "blind"])
@pytest.mark.real_bot
async def test_what_others_see_does_not_depend_on_the_roll(world, ruleset, mode):
    views = []
    for face in (1, 7, 15):
        table = await start(world, ruleset, death_saves=mode, failures_clear="long")
        viewers = [table.bob, table.ann] if mode == "blind" else [table.bob]
        await hurt(table, "Bran", 44)
        seen = [await table.do(table.ann, "fightforlife", [face])]
        seen += [await table.do(table.gm, "undo")]
        seen += [await table.press(table.gm, seen[-1], "Redo")]
        view = await all_that_is_seen(table, *viewers)
        seen += [await table.do(table.bob, "heal", patient="Bran", amount="5")]
        view += await all_that_is_seen(table, *viewers)
        seen += [await table.rest("long")]
        view += await all_that_is_seen(table, *viewers)
        await table.house(death_saves="open")
        view += [shown(await table.do(who, "log", character="Bran")) for who in viewers]
        views.append([*map(shown, seen), *view])
    assert views[0] == views[1] == views[2]


@cases("mode", ["secret", "blind"])
@cases("failures", [0, 1, 2])
async def test_a_gm_confirms_every_hidden_save_for_a_player(world, mode, failures):
    table = await start(world, "5e", death_saves=mode)
    card = await hurt(table, "Bran", 44)
    if failures:
        await table.adjust("Bran", failures=failures)
    risk = f"{(0, 5, 45)[failures]}% chance"
    await table.refused(table.do(table.gm, "fightforlife", character="Bran"), risk)
    asked = await table.press(table.gm, await table.press(table.gm, card, "Death save"), "Bran")
    assert "rolls in secret" in await table.press(table.gm, asked, "Confirm", [12])
    assert (table["Bran"].successes, table["Bran"].failures) == (1, failures)


@pytest.mark.real_bot
async def test_undo_and_redo_look_alike_whether_or_not_a_hidden_count_changed(world):
    views = []
    for failures in (1, 2):
        table = await start(world, "5e", death_saves="secret")
        await hurt(table, "Bran", 44)
        await table.adjust("Bran", failures=1)
        await table.do(table.gm, "hp", character="Bran", value="0, 1 failure")
        await table.do(table.gm, "adjust", character="Bran", field="failures", value=failures)
        undone = await table.do(table.gm, "undo")
        views.append([shown(undone), shown(await table.press(table.gm, undone, "Redo"))])
        assert table["Bran"].failures == failures and "Death save" in undone.buttons
    assert views[0] == views[1]


@cases(("mode", "knowing"), [("secret", {"ann", "gm"}), ("blind", {"gm"})])
@pytest.mark.real_bot
async def test_peek_and_the_log_show_it_to_those_who_may_know(world, mode, knowing):
    table = await start(world, "5e", death_saves=mode)
    await hurt(table, "Bran", 44)
    card = await table.do(table.ann, "fightforlife", [7])
    for name in ("ann", "bob", "gm", "outsider"):
        who = getattr(table, name)
        for seen in (await table.press(who, card, "Peek"), await table.do(who, "log")):
            assert seen.private
            assert ("d20: 7" in seen and "Failures 1/3" in seen) == (name in knowing)


async def test_the_table_sees_death_and_not_the_roll(world):
    table = await start(world, "5e", death_saves="secret")
    await hurt(table, "Bran", 44)
    hit = await hurt(table, "Bran", "1 crit")
    assert hit.lines[1:] == [DYING, "Damage at 0 HP is a failed death save."]
    seen = await table.do(table.ann, "fightforlife", [7])
    assert seen.lines == ["Death save: Bran dies", "💀 **Bran** ▱▱▱▱▱▱▱▱ 0/44, dead"]


async def test_the_bot_rolls_blind_saves_at_a_table_with_real_dice(world):
    table = await start(world, "5e", death_saves="blind", dice="table")
    await hurt(table, "Bran", 44)
    await table.do(table.ann, "fightforlife", [7])
    assert table["Bran"].failures == 1


async def test_the_gm_is_told_of_a_rule_that_would_give_a_save_away(world):
    table = await start(world, "5e", death_saves="secret")
    seen = await table.do(table.gm, "houserules", name="use", value="exhaustion-on-failed-save")
    assert "give a hidden save away" in seen


async def test_it_also_rolls_for_any_rule_that_a_blind_save_sets_off(world):
    rule = '[[rules]]\nwhen = "fails-save"\nsave = 12\nexhaustion = 1'
    table = await play_by(world, f'dice = "table"\ndeath_saves = "blind"\n{rule}')
    await hurt(table, "Bran", 44)
    await table.do(table.ann, "fightforlife", [7, 3])
    assert (table["Bran"].failures, table["Bran"].exhaustion) == (1, 1)


def answered_apart(seen):
    """Return the public text, which must be in no answer to the interaction."""
    assert seen.result.response.ephemeral and not seen.result.followups
    return "\n".join(text_of(m) for m in seen.messages if not m.ephemeral)


SECRET_OPTIONS = [
    ("hp", {"value": "0, 2 failures"}, [], "Failures 0/3 → 2/3"),
    ("adjust", {"field": "failures", "value": "2"}, [], "Failures 0/3 → 2/3"),
    ("adjust", {"field": "successes", "value": "+1"}, [], "Successes 0/3 → 1/3"),
    ("fightforlife", {"modifier": "2"}, [7], "Failures 1/3"),
]


@cases("resting", [False, True])
@cases(("command", "options", "roll", "secret"), SECRET_OPTIONS)
@pytest.mark.real_bot
async def test_secret_options_are_answered_in_private_and_the_card_is_posted_apart(
    world, command, options, roll, secret, resting
):
    table = await start(world, "5e", death_saves="secret")
    if resting:
        await hurt(table, "Mira", 5)
        await table.rest("short")
    await hurt(table, "Bran", 44)
    who = table.ann if command == "fightforlife" else table.gm
    seen = await table.do(who, command, roll, character="Bran", **options)
    if resting and command == "hp":  # he has fallen in the rest, so it asks
        assert seen.private
        seen = await table.press(who, seen, "Now")
        public = seen.text
    else:
        public = answered_apart(seen)
    assert "Bran" in public and "/3" not in seen
    peeked = await table.press(table.gm, seen, "Peek")
    assert secret in peeked and "/3" in peeked


@pytest.mark.real_bot
async def test_so_is_the_form_that_a_save_with_real_dice_opens(world):
    table = await start(world, "5e", death_saves="secret", dice="table")
    await hurt(table, "Bran", 44)
    form = Seen(await table.ann.slash(table.channel, "fightforlife", roll="advantage"))
    assert "rolls in secret" in answered_apart(await table.submit(table.ann, form, "7 3"))


@pytest.mark.real_bot
async def test_that_answer_tells_a_player_nothing_of_a_blind_save(world):
    table = await start(world, "5e", death_saves="blind")
    await hurt(table, "Bran", 44)
    seen = await table.do(table.ann, "fightforlife", [7], modifier="2")
    assert "rolls in secret" in answered_apart(seen)
    assert seen.lines == [
        "Only you can see what you typed.",
        "Death save: Bran rolls in secret",
        DYING,
    ]


@pytest.mark.real_bot
async def test_an_export_with_hidden_rolls_is_imported_in_private(world):
    table, abroad = await start(world, "5e", death_saves="blind"), await world.server.table()
    assert "Campaign imported" in answered_apart(await load(abroad, await exported(table)))


@cases(("mode", "value"), [("open", "0, 2 failures"), ("secret", "17")])
async def test_options_that_hide_nothing_are_answered_in_public(world, mode, value):
    table = await start(world, "5e", death_saves=mode)
    assert not (await table.do(table.ann, "hp", value=value)).result.response.ephemeral
