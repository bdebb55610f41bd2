"""The bot keeps its promises after every step of random play, under any mix of house rules."""

from contextlib import asynccontextmanager

import pytest

from bot.engine import actions
from bot.games.dnd5e.actions import Spend
from bot.service.config import SetRuleset
from bot.service.moving import MoveCharacters
from tests.promises.checks import PROMISES, food, sums
from tests.support.avrae import tracker
from tests.support.monkey import GM, PLAYERS, playing
from tests.support.monkey.cast import NAMES, NEXT_DOOR, SHEETS
from tests.support.monkey.steps import controls_on

STEPS, SEEDS, MOST_SEEDS = 400, 4, 60
# Each ruleset, and the one next door, to which its characters can move.
NEIGHBOURS = {"xceptional": "xceptional", "revisited": "5e", "5e": "revisited"}
# The seeds take these in turn, over their random settings, so that none is left to chance.
TABLES = [
    {"approval": "none", "finish_after": "4h"},
    {"dice": "table"},
    {"death_saves": "secret", "finish_after": "4h"},
    {},
]


@asynccontextmanager
async def game(path, ruleset, seed, **options):
    """Start a game under random house rules, in which two players have two characters each."""
    async with playing(path, ruleset, seed, undoing=True, by_post=True, **options) as monkey:
        await monkey.do(GM, SetRuleset(NEIGHBOURS[ruleset]), NEXT_DOOR)
        await monkey.mix_settings()
        await monkey.mix_settings(NEXT_DOOR)
        for setting in TABLES[seed % len(TABLES)].items():
            await monkey.insist(GM, actions.HouseRule(*setting))
        await monkey.create(PLAYERS[0], NAMES[3], SHEETS[ruleset][3])
        await monkey.create(PLAYERS[1], NAMES[4], SHEETS[ruleset][0])
        if ruleset != "xceptional":
            await monkey.type(GM, actions.Traits(NAMES[3], "healer", "on"))
            await monkey.type(GM, actions.Traits(NAMES[0], "durable", "on"))
        await monkey.give_orders()
        yield monkey


def check(step):
    try:
        for promise in PROMISES:
            promise(step)
    except Exception as broken:
        broken.add_note("\n".join(map(repr, [*reversed(list(step.earlier())[:12]), step])))
        raise


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("ruleset", NEIGHBOURS)
async def test_every_promise_is_kept(ruleset, seed, tmp_path):
    async with game(tmp_path / "respite.db", ruleset, seed, full_forecasts=True) as monkey:
        counted = 0
        for _ in range(STEPS):
            check(step := await monkey.step())
            counted += step.counted
    assert counted > STEPS / 10


def notices(promise, doctor, step):
    """Return whether the promise fails once the step is doctored to break it."""
    false_step = doctor(step)
    try:
        if false_step:
            promise(false_step)
    except AssertionError:
        return True
    return False


async def press(monkey, step, label, user=None):
    offers = ((m, control) for m in step.messages for control in controls_on(m.card))
    offer = next(x for x in offers if x[1].label.startswith(label))
    return await monkey.click(user or step.user, *offer)


async def sleeping_medic(path, timed):
    """Return a short rest in which the patient accepts, and the medic with the kits never comes."""
    async with playing(path, "revisited", 0) as monkey:
        await monkey.insist(GM, actions.HouseRule("finish_after", "4h"))
        await monkey.type(GM, actions.Damage(NAMES[0], "34"))
        approved = await press(monkey, await monkey.type(GM, actions.AskRest("short")), "Approve")
        accepted = await press(monkey, approved, "Accept", PLAYERS[0])
        ended = await (monkey.run_out_of_time() if timed else monkey.type(GM, actions.Finish()))
        if ended.after.rest:
            ended = await press(monkey, ended, "Go ahead")
        assert ended.ends_the_rest
        return [approved, accepted, ended]


@pytest.mark.parametrize("timed", [False, True])
async def test_every_promise_is_kept_while_the_medic_sleeps(timed, tmp_path):
    for step in await sleeping_medic(tmp_path / "respite.db", timed):
        check(step)


async def test_every_promise_is_kept_when_rations_are_typed_after_a_gift_in_camp(tmp_path):
    async with playing(tmp_path / "respite.db", "revisited", 0) as monkey:
        await monkey.insist(GM, actions.LoadRules('use = ["rations"]'))
        await monkey.type(GM, actions.Supplies("+10 rations", NAMES[0]))
        await monkey.type(GM, actions.Damage(NAMES[0], "5"))
        check(await press(monkey, await monkey.type(GM, actions.AskRest("long")), "Approve"))
        check(await monkey.type(PLAYERS[0], actions.Supplies("9 rations", NAMES[0], NAMES[1])))
        typed = await monkey.type(PLAYERS[0], actions.SetHP("rations 3"))
        assert typed.counted and typed.before.in_rest
        check(typed)


async def test_every_promise_is_kept_when_one_sleeps_alone_and_it_ends_at_once(tmp_path):
    async with playing(tmp_path / "respite.db", "5e", 0) as monkey:
        await monkey.insist(GM, actions.LoadRules('use = ["rations"]'))
        await monkey.insist(GM, actions.HouseRule("approval", "none"))
        await monkey.type(GM, actions.Damage(NAMES[0], "5"))
        slept = await monkey.type(PLAYERS[0], actions.AskRest("long", who="qui"))
        assert food.dawns(slept) == 1 and not slept.after.rest
        check(slept)


async def test_every_promise_is_kept_when_a_slip_is_lifted_from_under_half_a_rest(tmp_path):
    async with playing(tmp_path / "respite.db", "5e", 0) as monkey:
        await monkey.insist(GM, actions.HouseRule("approval", "none"))
        await monkey.type(GM, actions.Damage(NAMES[0], "5"))
        await monkey.type(GM, actions.Damage(NAMES[2], "5"))
        await monkey.type(GM, actions.AskRest("short"))
        check(await monkey.type(GM, actions.Undo()))
        lifted = await monkey.type(GM, actions.Undo(who=NAMES[2]))
        assert lifted.counted and lifted.after.rest and not lifted.after.in_rest
        check(lifted)


async def lean_days(path):
    """Return a hungry dawn, and then days on each of which everyone is given one ration."""
    async with playing(path, "5e", 0) as monkey:
        await monkey.insist(GM, actions.LoadRules('use = ["rations"]'))
        return [step async for step in monkey.hand_to_mouth(7)]


async def test_a_party_that_lives_from_hand_to_mouth_gets_no_worse(tmp_path):
    steps = await lean_days(tmp_path / "respite.db")
    for step in steps:
        check(step)
    mornings = [step.after.characters.values() for step in steps if food.dawns(step)]
    hungry = [[bool(c.sheet.without) for c in party] for party in mornings]
    first = hungry.index([True] * 3)
    assert hungry[first + 1 :] == [[False] * 3] * (len(mornings) - first - 1) != []
    assert all(c.sheet.exhaustion <= 1 for party in mornings for c in party)


async def herbal_night(path):
    """Return a poultice, a purge that waits for a GM, a night, and then Next night."""
    async with playing(path, "5e", 0) as monkey:
        purge = '[actions.purge]\non = "another"\ncost = { herbs = 1, hp = 2 }\nexhaustion = 1'
        await monkey.insist(GM, actions.LoadRules(f'use = ["herbalism", "rations"]\n{purge}'))
        await monkey.type(GM, actions.Adjust(NAMES[0], "herbs", "2"))
        await monkey.type(GM, actions.Adjust(NAMES[2], "rations a day", "4"))
        await monkey.type(GM, actions.Damage(NAMES[1], "5"))
        steps = [
            await monkey.type(PLAYERS[0], actions.Do(key, bonus=2, patient=NAMES[1]))
            for key in ("poultice", "purge")
        ]
        steps.append(await press(monkey, steps[-1], "Approve", GM))
        steps.append(await press(monkey, await monkey.type(GM, actions.AskRest("long")), "Approve"))
        steps.append(await press(monkey, steps[-1], "Next night"))
        assert all(step.counted for step in steps) and food.dawns(steps[-1]) == 1
        return steps


async def unapproved_night(path):
    """Return a gift of kits, a night that begins unasked and rolls HP, and an update in it."""
    async with playing(path, "5e", 0) as monkey:
        file = (
            '[counters]\ndawns = 0\n[[rules]]\nwhen = "dawn"\ndawns = 1\n[rests.long]\nhp = "1d4"'
        )
        await monkey.insist(GM, actions.LoadRules(file))
        await monkey.insist(GM, actions.HouseRule("approval", "none"))
        given = await monkey.type(GM, actions.Kits(2, NAMES[2], NAMES[0]))
        await monkey.type(GM, actions.Damage(NAMES[0], "30"))
        asked = await monkey.type(GM, actions.AskRest("long"))
        return [given, asked, await monkey.type(GM, actions.SetHP("kits 1", NAMES[0]))]


async def rare_steps(path):
    """Return a short game of what random play seldom does: one Hit Die, and a fall by the board."""
    async with playing(path, "5e", 0) as monkey:
        file = '[counters]\nfalls = 0\n[[rules]]\nwhen = "falls"\nfalls = 1'
        await monkey.insist(GM, actions.LoadRules(file))
        await monkey.type(GM, actions.Damage(NAMES[0], "5"))
        await press(monkey, await monkey.type(GM, actions.AskRest("short")), "Approve")
        one_die = await press(monkey, await monkey.type(PLAYERS[0], Spend()), "One d")
        opened = await monkey.type(GM, actions.BoardDamage())
        who, _, *others = opened.reply.form.fields
        answers = [who.options[0].value, "44", *("" for _ in others)]
        return [one_die, await monkey.submit(opened, answers)]


async def counted_falls(path):
    """Return a fall by each of three more routes, under a rule that counts them."""
    async with playing(path, "5e", 0) as monkey:
        file = '[counters]\nfalls = 0\n[[rules]]\nwhen = "falls"\nfalls = 1'
        await monkey.insist(GM, actions.LoadRules(file))
        hit = await monkey.type(GM, actions.Damage(NAMES[0], "44"))
        opened = await monkey.type(GM, actions.UpdateHP())
        updated = await monkey.submit(opened, [f"{NAMES[1]}: HP 0"])
        updated = await press(monkey, updated, "No")  # whether another has fallen too
        pasted = actions.Message(tracker(f"{NAMES[2]} <0/20 HP>"))
        read = await press(monkey, await monkey.type(GM, actions.ReadMessage(pasted)), "Save")
        assert all(c.sheet.down for c in read.after.characters.values())
        return [hit, updated, read]


async def unconscious_night(path):
    """Return the Finish of an Xceptional night in which nobody has tended the one who is down."""
    async with playing(path, "xceptional", 0) as monkey:
        await monkey.type(GM, actions.Adjust(NAMES[0], "rage", "0"))
        await press(monkey, await monkey.type(GM, actions.AskRest()), "Approve")
        ended = await monkey.type(GM, actions.Finish())
        if ended.after.rest:
            ended = await press(monkey, ended, "Confirm")
        assert ended.ends_the_rest
        return [ended]


async def rare_steps_with_treatment(path):
    """Return two more: Accept on a fresh Suggest, and a move to another ruleset."""
    async with playing(path, "revisited", 0) as monkey:
        await monkey.do(GM, SetRuleset("5e"), NEXT_DOOR)
        moved = await monkey.type(GM, MoveCharacters(NAMES[2], NEXT_DOOR))
        await monkey.type(GM, actions.Damage(NAMES[0], "34"))
        await press(monkey, await monkey.type(GM, actions.AskRest("short")), "Approve")
        suggested = await monkey.type(PLAYERS[1], actions.Suggest())
        return [moved, await press(monkey, suggested, "Accept")]


async def corrections(path):
    """Return a correction in a rest, and then one from its summary, after damage and healing."""
    async with playing(path, "revisited", 0) as monkey:
        await monkey.type(GM, actions.Damage(NAMES[0], "30"))
        await press(monkey, await monkey.type(GM, actions.AskRest("long")), "Approve")
        await monkey.type(GM, actions.Damage(NAMES[0], "2"))
        asked = await monkey.type(GM, actions.SetHP("9", NAMES[0]))
        in_rest = await press(monkey, asked, "Before the rest")
        ended = await monkey.type(GM, actions.Finish())
        if ended.after.rest:
            ended = await press(monkey, ended, "Go ahead")
        asked = await monkey.submit(await press(monkey, ended, "Update HP"), [f"{NAMES[0]}: HP 5"])
        return [in_rest, await press(monkey, asked, "Before the rest")]


async def test_the_sum_is_checked_in_a_rest_and_after_it(tmp_path):
    promise = sums.hp_from_before_a_rest_gains_the_sleep_and_all_that_came_since
    for step in await corrections(tmp_path / "respite.db"):
        check(step)
        assert sum(notices(promise, doctor, step) for doctor in PROMISES[promise]) == 2


async def test_play_puts_every_promise_to_the_test_and_each_can_fail(tmp_path):
    """A change to the rules sends each seed down another path, so play goes on until it has."""
    unproven = [(promise, doctor) for promise in PROMISES for doctor in PROMISES[promise]]
    scripted = await rare_steps(tmp_path / "rare.db")
    scripted += await rare_steps_with_treatment(tmp_path / "treatment.db")
    scripted += await counted_falls(tmp_path / "falls.db")
    scripted += await unconscious_night(tmp_path / "unconscious.db")
    scripted += await corrections(tmp_path / "corrections.db")
    scripted += await herbal_night(tmp_path / "herbs.db")
    scripted += await unapproved_night(tmp_path / "unapproved.db")
    scripted += await lean_days(tmp_path / "lean.db")
    for timed in (False, True):
        scripted += await sleeping_medic(tmp_path / f"medic-{timed}.db", timed)
    for step in scripted:
        check(step)
        unproven = [pair for pair in unproven if not notices(*pair, step)]
    for seed in range(SEEDS, MOST_SEEDS):
        for ruleset in (key for key in NEIGHBOURS if unproven):
            async with game(tmp_path / f"{ruleset}-{seed}.db", ruleset, seed) as monkey:
                for _ in range(STEPS):
                    check(step := await monkey.step())
                    unproven = [pair for pair in unproven if not notices(*pair, step)]
    assert not [(promise.__name__, PROMISES[promise].index(doc)) for promise, doc in unproven]
