"""What /rules, a change of rule and a refusal say is what play does."""

import re
from collections import Counter

import pytest
from msgspec.structs import replace

from bot.engine.state import DAY, HOUR
from bot.games.dnd5e.commands.house_rules import changing
from bot.games.dnd5e.house_rules.keys import REST_KEYS
from bot.games.dnd5e.house_rules.layer import Layer, to_toml
from bot.games.dnd5e.house_rules.loading import READY_MADE, house_rules, settings_of
from bot.games.dnd5e.rules import damage, days, dying, hit_points, limits, recovery, rest_length
from bot.games.dnd5e.rules.formulas import Scene
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.rules.sheet import Pool
from bot.games.dnd5e.text import house_rule_text, rest_kinds
from tests.support.fifth_edition import bran, hurt, play_by, resting, start, use

cases = pytest.mark.parametrize
PRESETS = ("5e", "revisited")
EVENING = 20 * HOUR


class Ones:
    def roll(self, throw, judge=None):
        return (1,) * throw.count


def single_changes(preset):
    """Yield a layer for each value of each dial, ready-made rule and field of a rest."""
    for setting in settings_of(preset):
        values = [] if setting.is_preference else list(setting.values)[1:][-3:]
        yield from (Layer(settings={setting.name: value}) for value in values)
    yield from (Layer(use=(name,)) for name in READY_MADE)
    for key in ("short", "long"):
        for field in sorted(REST_KEYS.keys() - {"like"}):
            more = {"length": ("5h",), "name": ("Pause",)}.get(field, ())
            yield from (Layer(rests={key: {field: v}}) for v in (*REST_KEYS[field].words, *more))


def rules_of(preset, layer):
    settings = {s.name: s.value_in(layer.settings) for s in settings_of(preset)}
    house = house_rules(preset, settings, to_toml(Layer(use=layer.use, rests=layer.rests)))
    topics = house_rule_text.build_rulebook(house, settings, layer).topics
    return house, {topic.key: " ".join(rule.text for rule in topic.rules) for topic in topics}


def tables(preset):
    """Yield each single change by itself, and on top of rules that it could fall out with."""
    others = {"edition": "2014" if preset == "5e" else "2024", "exhaustion_clock": "off"}
    others |= {"rest_limit": "as-written", "kit_dependency": "on"}
    for layer in single_changes(preset):
        yield layer
        use = tuple(dict.fromkeys((*layer.use, "sleepless-nights")))
        rests = {**layer.rests, "inn": {"like": "long", "length": "8h"}}
        yield Layer(use=use, settings=others | layer.settings, rests=rests)


def worn(**changes):
    return bran(**{"hp": 4, "dice": (Pool(10, 5, 1),), "exhaustion": 1} | changes)


def after(house, key, sheet):
    """Return the sheet once a rest has finished with no die spent."""
    kind, scene = house.rests[key], Scene(house, Ones(), EVENING)
    lived = recovery.pass_rest_hours_alone(sheet, RequestedRest(kind, EVENING), HOUR, True, scene)
    woken = recovery.wake_from_rest(lived, sheet, kind, True, scene).sheet
    return recovery.finish_rest(woken, kind, [], scene, woken).sheet


def rests_that_restore(house, key, apart=0):
    """Return how many of four rests in a row do any good."""
    kind, sheet, now, good = house.rests[key], worn(), 7 * HOUR, 0
    for _ in range(4):
        restores = limits.find_block(sheet, RequestedRest(kind, now), kind.length, house) is None
        sheet = recovery.begin_rest(sheet, RequestedRest(kind, now), kind.length, restores, house)
        now, good = now + apart, good + restores
    return good


def waits(house, key):
    """Return the hours after a long rest before this kind is no longer too soon."""
    kind, sheet = house.rests[key], worn(long_rest_ended=0)
    bars = (
        limits.find_block(sheet, RequestedRest(kind, h * HOUR), kind.length, house)
        for h in range(30)
    )
    return sum(bool(bar and bar.rule == "W6") for bar in bars)


def dice_allowed(house, key, **progress):
    patient = resting(bran(hp=4), key, house, **progress)
    return len(patient.usable_dice) if patient.offer.ways else 0


def any_dice(house, key):
    return dice_allowed(house, key, kit=True, check=True)


def needs_hp(house, key):
    kind = house.rests[key]
    bar = limits.find_block(
        worn(hp=0, wakes_in=HOUR), RequestedRest(kind, EVENING), kind.length, house
    )
    return bar is not None and bar.cause == "no HP"


def ends_at_dawn(house, key):
    return (
        rest_length.rest_minutes(RequestedRest(house.rests[key], 7 * HOUR), [bran()], house)
        == 23 * HOUR
    )


def exhaustion_awake(house):
    life = days.pass_time(bran(), 3 * DAY, 3 * DAY, Scene(house, Ones()))
    return days.run_timelines({0: life}, house)[0].passed.sheet.exhaustion


def least(kills, most):
    return next(n for n in range(1, most) if kills(n).dead)


# What a rest's own topic, or its line among the kinds, may say, and whether play bears it out.
OF_A_REST = {
    "restores all HP": lambda h, k: after(h, k, worn()).hp == 44,
    "restores no HP by itself": lambda h, k: after(h, k, worn()).hp == 4,
    "heals half of max HP": lambda h, k: after(h, k, worn()).hp == 26,
    "heals 1 plus Con naturally": lambda h, k: after(h, k, worn()).hp == 7,
    "returns all of your|[;:] all Hit Dice come back|all of them come back": lambda h, k: (
        after(h, k, worn()).dice_spent == 0
    ),
    "half of (your|all) Hit Dice": lambda h, k: after(h, k, worn()).dice_spent == 2,
    "you get one back|(1|one) Hit Die comes back": lambda h, k: after(h, k, worn()).dice_spent == 3,
    "no Hit Dice come back": lambda h, k: after(h, k, worn()).dice_spent == 4,
    "comes back if none is spent": lambda h, k: h.rests[k].dice_back_when == "after",
    "lifts one level|lifts exhaustion by 1": lambda h, k: (
        after(h, k, worn(exhaustion=3)).exhaustion == 2
    ),
    "lifts all exhaustion": lambda h, k: after(h, k, worn(exhaustion=3)).exhaustion == 0,
    "lifts no exhaustion": lambda h, k: after(h, k, worn()).exhaustion == 1,
    "no Hit Dice are spent": lambda h, k: any_dice(h, k) == 0,
    "at most 1 Hit Die": lambda h, k: any_dice(h, k) == 1,
    "as many Hit Dice as you like": lambda h, k: dice_allowed(h, k) == 5,
    "any number of Hit Dice": lambda h, k: any_dice(h, k) == 5,
    "until a kit use|need a kit use": lambda h, k: dice_allowed(h, k, check=True) == 0,
    "need 1 HP to begin": lambda h, k: needs_hp(h, k) or h.rests[k].counts_as != k,
    "no more than 2": lambda h, k: rests_that_restore(h, k) <= 2,
    "16 hours must pass": lambda h, k: waits(h, k) == 16 or not h.rests[k].is_long,
    "one long rest in 24 hours": lambda h, k: waits(h, k) == 16 or not h.rests[k].is_long,
    "nor the wait between long rests": lambda h, k: waits(h, k) == 0,
    "does not run until morning": lambda h, k: not ends_at_dawn(h, k),
    "runs until morning": ends_at_dawn,
}
# And what play does, that must then be said.
TO_BE_SAID = {
    "kit": lambda h, k: any_dice(h, k) > 0 and dice_allowed(h, k) == 0,
    "no more than": lambda h, k: h.rest_limit == "as-written" and h.rests[k].limit,
    "only a GM": lambda h, k: h.rests[k].asked_by == "gm",
}
ANYWHERE = {
    "costs nothing": lambda h: exhaustion_awake(h) == 0,
    "gain a level at 36": lambda h: exhaustion_awake(h) >= 4,
    "No more than three rests": lambda h: (
        rests_that_restore(h, "short") <= 3 or h.rests["short"].counts_as == "nothing"
    ),
    "long rest ends at the next 06:00": lambda h: ends_at_dawn(h, "long"),
    "“Inn” (begins 16|ends 24) hours": lambda h: waits(h, "inn") == 16,
    "spent on them in it": lambda h: not any(dice_allowed(h, key, check=True) for key in h.rests),
    "wipes both counts": lambda h: not hit_points.regain_hp(worn(hp=0, failures=1), 1, h).failures,
    "but not the failures": lambda h: hit_points.regain_hp(worn(hp=0, failures=1), 1, h).failures,
    "third failure kills": lambda h: least(lambda n: dying.fail_saves(worn(hp=0), n, h), 11) == 3,
    "eighth failure kills": lambda h: least(lambda n: dying.fail_saves(worn(hp=0), n, h), 11) == 8,
    "kills at 6|level 6 kills": lambda h: (
        least(lambda n: hit_points.with_exhaustion(bran(), n, h), 21) == 6
    ),
    "left over is your max HP or more": lambda h: (
        least(lambda n: damage.take_damage(bran(), n, False, Scene(h, Ones())).sheet, 99) == 88
    ),
}


def test_the_rules_say_what_play_does_under_every_field_dial_and_ready_made_rule():
    seen, wrong = Counter(), []
    for preset, layer in [(key, layer) for key in PRESETS for layer in tables(key)]:
        house, topics = rules_of(preset, layer)
        for key in ("short", "long"):
            topic = topics.get(f"{key}-rest", "")
            said = f"{topic} {rest_kinds.describe_rest_kind(house.rests[key], house)}"
            for words, holds in OF_A_REST.items():
                seen[words] += (is_said := re.search(words, said) is not None)
                wrong += [(layer, key, words)] * (is_said and not holds(house, key))
            for words, applies in TO_BE_SAID.items():
                wrong += [(layer, key, words)] * bool(applies(house, key) and words not in topic)
        for words, holds in ANYWHERE.items():
            seen[words] += (is_said := re.search(words, " ".join(topics.values())) is not None)
            wrong += [(layer, words)] * (is_said and not holds(house))
    assert not wrong, "\n".join(map(str, wrong))
    assert [words for words, times in seen.items() if not times] == []


@cases("preset", PRESETS)
def test_every_change_shows_in_the_rules_and_names_each_kind_that_it_changes(preset):
    kinds = {"inn": {"like": "long"}, "nap": {"like": "short"}}
    old = Layer(rests=kinds)
    was, before = rules_of(preset, old)
    for change in single_changes(preset):
        new = Layer(use=change.use, settings=change.settings, rests=change.rests | kinds)
        now, topics = rules_of(preset, new)
        if now == was:
            continue
        card = " ".join(changing.differences(old, was, new, now))
        assert card and topics != before, change
        for key, kind in now.rests.items():
            former = was.rests.get(key)
            if former and not kind.spends_dice and key not in change.rests:
                former = replace(former, needs=kind.needs, die=kind.die)
            assert (f"{kind.name}: " in card) == (kind != former), (change, key)


@pytest.mark.real_bot
async def test_a_change_to_long_names_the_kind_that_is_like_it(world):
    table = await play_by(world, '[rests.inn]\nlike = "long"')
    assert "16 hours" in await table.do(table.ann, "rules", topic="long-rest")
    seen = await table.do(table.gm, "houserules", name="long.length", value="5h")
    assert "Inn: it takes 5 hours or more" in seen and "nor the wait between long" in seen
    assert "Inn (follows)" in await table.do(table.gm, "log")
    assert "16 hours" not in await table.do(table.ann, "rules", topic="long-rest")


async def test_a_dial_that_a_later_rule_overrules_says_so(world):
    table = await start(world, "revisited", long_rest_heals="all")
    await use(table, "half-healing")
    seen = await table.do(table.ann, "rules", topic="house-rules")
    assert "restores all HP. But what you have set for Long rest wins." in seen


async def test_the_rules_know_a_tables_own_kinds_and_say_nothing_of_dice_never_spent(world):
    table = await play_by(
        world,
        """
        kit_dependency = "on"
        failures_clear = "temple"
        [rests.short]
        dice = 0
        exhaustion_lifted = "exhaustion * haven"
        [rests.long]
        dice = 3
        dice_back = 0
        [rests.temple]
        name = "Vigil"
        like = "long"
        needs = "nothing"
        [[rules]]
        when = "revived"
        exhaustion = "=max(2, exhaustion)"
        """,
    )

    async def page(topic):
        return (await table.do(table.ann, "rules", topic=topic)).text

    assert "stay until the rest “Vigil”" in await page("house-rules")
    assert "None is needed in the rest “Vigil”" in await page("house-rules")
    assert "need no kit" in (await page("kinds-of-rest")).partition("Vigil:")[2]
    assert "exhaustion raised to at least 2" in await page("when-this-then-that")
    short = await page("short-rest")
    assert short.splitlines()[2:-1] == [
        "**W2** Short rest: it takes 1 hour or more; it restores no HP by itself; "
        "no Hit Dice are spent. You need 1 HP to begin one."
    ]
    assert "lifts exhaustion by exhaustion × haven" in short
    assert "no Hit Dice come back." in await page("long-rest")


@pytest.mark.real_bot
async def test_dropping_a_kind_says_how_long_its_injuries_now_last(world):
    table = await play_by(world, '[rests.inn]\nlike = "long"')
    await table.adjust("Bran", injury="Limp until the inn")
    asked = await table.do(table.gm, "houserules", name="drop", value="inn")
    await table.press(table.gm, asked, "Confirm")
    assert "“Limp” now lasts until a long rest" in await table.do(table.gm, "log")


@cases(
    ("typed", "text", "minutes", "until"),
    [
        ("Cracked ribs until your next long rest", "Cracked ribs", 0, "long"),
        ("Limp (till the end of their next short rest)", "Limp", 0, "short"),
        ("Limp until they finish a rest.", "Limp", 0, "short"),
        ("Limp for the next 3 days", "Limp", 3 * DAY, ""),
        ("Limp (2 hours)", "Limp", 2 * HOUR, ""),
        ("-2 for Athletics, lasts for a week", "-2 for Athletics", 7 * DAY, ""),
        ("No sleep for a night until cured", "No sleep for a night", 0, ""),
        ("Blind until healed by magic", "Blind until healed by magic", 0, ""),
    ],
)
async def test_how_long_an_injury_lasts(world, typed, text, minutes, until):
    table = await start(world, "5e")
    await table.adjust("Bran", injury=typed)
    (injury,) = table["Bran"].injuries
    assert (injury.text, injury.ends_in, injury.until) == (text, minutes, until)


async def test_a_time_that_is_not_understood_never_makes_an_injury_last_for_good(world):
    table = await start(world, "5e")
    for time in ("until dawn", "for 3 days (left leg)", "for a day or until a long rest"):
        options = {"character": "Bran", "field": "injury", "value": f"Limp {time}"}
        await table.refused(table.do(table.gm, "adjust", **options), "until a")


@cases(("typed", "left"), [("None", []), ("remove limp", ["Cough"]), ("-cough", ["Limp"])])
async def test_an_injury_of_none_is_a_cure(world, typed, left):
    table = await start(world, "5e")
    for injury in ("Limp", "Cough", typed):
        await table.adjust("Bran", injury=injury)
    assert [injury.text for injury in table["Bran"].injuries] == left


@cases(
    ("field", "typed", "words"),
    [
        ("hp", "+50", "from 0 to 44. It is 32, so “+50” would make it 82."),
        ("hp", "-40", "from 0 to 44. It is 32, so “-40” would make it −8."),
        ("hp", "+lots", "Type one from 0 to 44."),
        ("con", "-9", "To set one below 0, type =−5."),
    ],
)
async def test_a_refusal_gives_numbers_that_could_be_typed(world, field, typed, words):
    table = await start(world, "5e")
    await hurt(table, "Bran", 12)
    options = {"character": "Bran", "field": field, "value": typed}
    await table.refused(table.do(table.gm, "adjust", **options), words)
