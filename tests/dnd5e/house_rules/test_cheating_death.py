"""Rules for death saves, healing and the brink of death, and effects that set a number or state."""

import pytest

from tests.support.fifth_edition import hurt, play_by, start, upload

cases = pytest.mark.parametrize


def rule(when, *lines):
    return "\n".join(["[[rules]]", f'when = "{when}"', *lines, ""])


def save(table, *roll):
    return table.do(table.ann, "fightforlife", roll)


def count(table, name):
    return dict(table["Bran"].counters).get(name, 0)


@cases(
    ("effect", "field", "value", "words"),
    [
        ("dice = -2", "dice_spent", 3, "Hit Dice −2"),
        ("dice = 9", "dice_spent", 0, "Hit Dice +1"),
        ("dice = '=1'", "dice_spent", 4, "Hit Dice −3"),
        ("hp = 5", "hp", 39, "HP +5"),
        ("hp = '= max_hp / 2'", "hp", 22, "HP −12"),
        ("exhaustion = '=0'", "exhaustion", 0, "Exhaustion −1"),
        ("temp = '=0'", "temp", 0, "Temp −5"),
        ("fever = '=level'", "counters", (("fever", 5),), "Fever +2"),
        ("state = 'dying'", "dying", True, "Dying"),
        ("successes = 2", "successes", 0, "Damage"),
    ],
)
async def test_each_effect(world, effect, field, value, words):
    table = await play_by(world, "[counters]\nfever = 3\n" + rule("damaged", effect))
    await table.adjust("Bran", hp=34, d10=4, exhaustion=1, temp=6)
    assert words in await hurt(table, "Bran", 1)
    assert getattr(table["Bran"], field) == value


async def test_passed_saves_add_up_to_stable(world):
    table = await play_by(world, rule("death-save", "if = 'roll >= 15'", "successes = 1"))
    await hurt(table, "Bran", 44)
    await save(table, 14)
    assert table["Bran"].successes == 1
    assert "Stable" in await save(table, 15, 3)
    assert (table["Bran"].stable, table["Bran"].wakes_in) == (True, 180)


@cases(("roll", "hp", "temp"), [(12, 1, 2), (9, 0, 0)])
async def test_otherwise_follows_a_passed_save(world, roll, hp, temp):
    otherwise = "otherwise = { state = 'awake', temp = 'margin' }"
    table = await play_by(world, rule("falls", "save = '5 + over'", "failures = 1", otherwise))
    await hurt(table, "Bran", 51, [roll])  # DC 12, and Con +2
    assert (table["Bran"].hp, table["Bran"].temp, table["Bran"].failures) == (hp, temp, 1 - hp)


async def test_healing_and_potions(world):
    rules = rule("healed", "heals = 1") + rule("potion", "toxin = 1")
    table = await play_by(world, 'field_dice = "1"\n[counters]\nheals = 0\ntoxin = 0\n' + rules)
    await hurt(table, "Bran", 40)
    await table.do(table.bob, "heal", patient="Bran", amount="3")
    await table.do(table.bob, "heal", [1, 1], patient="Bran", method="potion")
    await table.do(table.ann, "heal", [1], patient="Bran", method="hit-die")
    await table.do(table.bob, "heal", patient="Bran", method="aid")
    await table.do(table.bob, "heal", patient="Bran", amount="3 temp")
    await table.do(table.ann, "hp", value="30")
    await table.rest("long")
    assert (count(table, "heals"), count(table, "toxin")) == (3, 1)


async def test_hp_before_is_known_however_hp_changed(world):
    rules = rule("healed", "was = '=hp_before'") + rule("falls", "was = '=hp_before'")
    table = await play_by(world, "[counters]\nwas = 0\n" + rules)
    await table.do(table.ann, "hp", value="0")
    assert count(table, "was") == 44
    await table.do(table.ann, "hp", value="10")
    await table.rest("short")
    await table.do(table.bob, "heal", patient="Bran", amount="3")
    assert count(table, "was") == 10


FATE = "[counters]\nfate = 1\n" + rule("would-die", "if = 'fate'", "fate = -1", "state = 'dying'")


async def test_a_fatal_save_is_cheated_once(world):
    table = await play_by(world, 'use = ["exhaustion-on-failed-save"]\n' + FATE)
    await hurt(table, "Bran", 44)
    await table.adjust("Bran", failures=2, successes=1)
    seen = await save(table, 1)
    assert "cheats death" in seen
    bran = table["Bran"]
    assert (bran.dying, bran.failures, bran.successes, bran.exhaustion) == (True, 2, 1, 1)
    assert "Bran dies" in await save(table, 5)
    assert table["Bran"].dead


@cases("kind", [{}, {"kind": "drain"}])
@pytest.mark.real_bot
async def test_a_fatal_blow_is_cheated_and_is_still_a_fall(world, kind):
    table = await play_by(world, 'use = ["exhaustion-at-0"]\n' + FATE)
    assert "They live · Fate −1 · Failures 2/3" in await hurt(table, "Bran", 200, **kind)
    bran = table["Bran"]
    assert (bran.dying, bran.failures, bran.exhaustion, bran.adjusted_max_hp > 0) == (
        True,
        2,
        1,
        True,
    )
    await table.do(table.gm, "undo")
    assert (table["Bran"].hp, table["Bran"].counters) == (44, ())


@cases(("saves", "words"), [("open", "Successes 1/3"), ("blind", "Successes are marked in secret")])
async def test_a_rule_that_marks_a_success_says_so(world, saves, words):
    table = await play_by(world, f"death_saves = '{saves}'\n" + rule("damaged", "successes = 1"))
    assert words in await hurt(table, "Bran", 44)
    assert table["Bran"].successes == 1


async def test_only_a_state_saves_them_and_only_from_a_blow_or_save(world):
    rules = rule("would-die", "save = 10", "hp = 5", "otherwise.state = 'awake'")
    table = await play_by(world, rules)
    seen = await hurt(table, "Bran", 200, [2])
    assert seen.lines[-1] == "⚖️ House rule: Con save 4 against DC 10, failed · They die"
    await hurt(table, "Mira", 200, [15])
    assert (table["Bran"].dead, table["Mira"].hp) == (True, 1)
    await table.adjust("Mira", exhaustion=6)
    assert table["Mira"].dead


@cases(
    ("rules", "warned"),
    [
        (rule("death-save", "name = 'Telling'", "if = 'margin < 0'", "temp = 1"), True),
        (rule("death-save", "name = 'Telling'", "temp = 1"), False),
        (rule("death-save", "name = 'Telling'", "save = 9", "temp = 'roll'"), False),
        (rule("dawn", "name = 'Telling'", "save = 9", "otherwise.temp = '=failures'"), True),
        (rule("would-die", "name = 'Telling'", "state = 'dying'"), True),
        ("[rests.inn]\nname = 'Telling'\nlike = 'long'\nhp = '9 - failures'", True),
    ],
)
async def test_the_gm_is_told_what_gives_hidden_saves_away(world, rules, warned):
    preview = await upload(await start(world, "5e"), 'death_saves = "blind"\n' + rules)
    assert ("away: Telling" in preview) == warned


async def test_a_counter_keeps_a_name_that_a_key_or_formula_has(world):
    names = ("penalty", "treat", "otherwise", "roll", "margin", "over", "injuries", "at_zero")
    text = 'use = ["lingering-injuries"]\n[counters]\n' + "".join(f"{n} = 2\n" for n in names)
    effects = "penalty = 'roll + margin + over + injuries'", "otherwise = 1", "injury = 'Limp'"
    table = await play_by(world, text + rule("falls", *effects))
    await hurt(table, "Bran", 50, [1, 1])
    assert dict(table["Bran"].counters) == {"penalty": 10, "otherwise": 3}
    assert [each.penalty for each in table["Bran"].injuries] == [0, 0]


async def test_every_mistake_is_named(table):
    text = rule("falls", "state = 'asleep'", "otherwise = { hpp = 1, lasts = '1 day' }")
    text += rule("falls", "save = 9", "otherwise = 3", "hp = '='")
    places = "not a state", "not a key here", "in braces", "no number"
    await table.refused(upload(table, text), *places)
    await table.refused(upload(table, rule("falls", "otherwise.hp = 1")), "follows a save")


async def test_download_then_upload_changes_nothing(world):
    text = rule("would-die", "save = 9", "dice = '=0'", "[rules.otherwise]", "state = 'Stable'")
    text += "injury = '12'\nmax_hp = -2\npenalty = 1\ntreat = 'DC 12'\nroll_on = 'fate'\n"
    table = await play_by(world, f"at_zero = 'conscious'\n{text}[[tables.fate]]\nsuccesses = '=1'")
    download = await table.press(table.gm, await table.do(table.gm, "houserules"), "Download")
    await table.refused(upload(table, await download.message.attachments[0].read()), "already")
