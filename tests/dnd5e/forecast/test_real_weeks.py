"""A forecast's weeks, typed as commands into the real bot, come out as the forecast says."""

from statistics import fmean

import pytest

from bot.catalogue import BY_KEY
from bot.engine.actions import Advance, Approve, AskRest, Damage, Finish, Heal
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.commands.forecast import figures, playing
from tests.support.fifth_edition import give, upload
from tests.support.parties import party

WEEKS = 4
FILES = {
    "scars": (
        "5e",
        "deadly",
        """
        use = ["lingering-injuries", "exhaustion-at-0", "half-healing"]
        potions = "action-max"
        failures_clear = "long"
        [[rules]]
        when = "would-die"
        save = 12
        otherwise = { state = "stable", injury = "Scarred" }
        """,
    ),
    "the long road": (
        "5e",
        "hard",
        """
        edition = "2014"
        use = ["safe-havens", "rations", "breathers"]
        kit_dependency = "on"
        death_saves = "blind"
        """,
    ),
    "fever": (
        "revisited",
        "hard",
        """
        medicine_dc = 14
        [counters]
        fever = 0
        [[rules]]
        when = "critical"
        fever = "1d4"
        [[rules]]
        when = "rest:long"
        if = "fever"
        save = "10 + fever"
        exhaustion = 1
        """,
    ),
}


async def seated(world, ruleset, rules):
    t = await party(world, ruleset)
    await t.press(t.gm, await upload(t, rules), "Confirm")
    await give(t, "Odo", halfling_luck=True, song_of_rest="d6")
    for character in t.state.characters.values():
        panel = await t.do(t.gm, "character orders", character=character.name)
        panel = await t.choose(t.gm, panel, "My healing", "at Finish")
        await t.choose(t.gm, panel, "Treating", "checks and kits")
    return t


async def type_in(t, action):
    name = {id: character.name for id, character in t.state.characters.items()}
    match action:
        case Damage(who, amount, kind):
            kinds = {"kind": kind} if kind else {}
            seen = await t.do(t.gm, "damage", character=name[who], amount=amount, **kinds)
        case DeathSave(who):
            seen = await t.do(t.gm, "fightforlife", character=name[who])
        case GiveFirstAid(who, method, healer):
            seen = await t.do(t.gm, "heal", patient=name[who], method=method, healer=name[healer])
        case Heal(who, method, healer, amount):
            options = {"method": method, "healer": name[healer], "amount": amount}
            seen = await t.do(t.gm, "heal", patient=name[who], **options)
        case AskRest(kind):
            seen = await t.do(t.gm, "rest", kind=kind)
        case Approve() | Finish():
            seen = await t.press(t.gm, t.card, type(action).__name__)
        case Advance(duration):
            seen = await t.do(t.gm, "time advance", duration=duration)
    while seen.messages and seen.private and "Cancel" in seen.buttons:
        seen = await t.press(t.gm, seen, seen.buttons[0])


async def play_week(t, ruleset, pace, number):
    for day in range(playing.WEEK):
        dice = playing.SeededDice(f"week {number}, day {day}")
        t.world.dice.roll = dice.roll
        script, game = playing.fighting_day(ruleset.bind(t.state), pace, dice), None
        try:
            while True:
                await type_in(t, script.send(game))
                game = ruleset.bind(t.state)
        except StopIteration:
            assert t.state.rest is None
    return [character.sheet for character in t.state.characters.values()]


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
async def test_the_same_weeks_by_command_agree(world, file, monkeypatch):
    monkeypatch.setattr(figures, "WEEKS", WEEKS)
    key, pace, rules = FILES[file]
    ends = []
    for number in range(WEEKS):
        t = await seated(world, key, rules)
        fresh = {c.name: c.sheet for c in t.state.characters.values()}
        game = playing.start(BY_KEY[key].bind(t.state), fresh)
        ends.append(await play_week(t, BY_KEY[key], pace, number))
    (told,) = figures.play_weeks([game], pace)
    living = [[sheet for sheet in end if not sheet.dead] for end in ends]
    full = sum(sheet.max_hp for sheet in fresh.values())
    played = (
        fmean(len(sheets) < len(fresh) for sheets in living),
        fmean(sum(sheet.hp for sheet in sheets) / full for sheets in living),
        fmean(fmean([sheet.exhaustion for sheet in sheets] or [0]) for sheets in living),
        fmean(fmean([len(sheet.injuries) for sheet in sheets] or [0]) for sheets in living),
    )
    figures_of = [(week.killed, week.hp[-1], week.exhaustion, week.injuries) for week in told]
    assert played == pytest.approx([fmean(each) for each in zip(*figures_of, strict=True)])
    assert 0 < played[1] < 1
