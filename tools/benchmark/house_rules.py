"""A campaign whose house rules are at every limit, beside one that has none."""

import copy
import random
import time
from functools import partial
from statistics import median

import tomli_w

from bot.engine.state import MAX_DAYS, MAX_PRESENT
from bot.games.dnd5e.house_rules import checking
from bot.games.dnd5e.house_rules.event_rules import EVENTS
from bot.games.dnd5e.rules.sheet import MAX_INJURIES
from tests.support.hosted import Party, until
from tests.wire.model import Upload
from tools.benchmark.load import Respite, check, longest_wait, take, wait_until_quiet
from tools.benchmark.parties import random_forms
from tools.benchmark.rig import medians, row, started, table, tidy
from tools.benchmark.targets import at_most

BLOWS, RESTS, RUNS = 300, 4, 3
MAX_HP = 9999
DAYS = 100  # a year under these rules is more than one command may do
NAMES = [f"Hero {n}" for n in range(MAX_PRESENT)]
# Each is worth 1, in as many characters as a formula may have. The second has as many dice too.
_SUM = "max(level, prof) + up(max_hp / 2) + (hp >= missing or temp) + dice * 20 + spent"
ONE, ROLLED_ONE = f"min(1, {_SUM} + con * 1000)", f"min(1, {_SUM} + 100d6 * 10)"


def _keys(word, count):
    return [f"{word}_{chr(ord('a') + n)}" for n in range(count)]


def fullest_file():
    """Return rules that all act, and never kill.

    One is for dawn and one for rests, with only ten dice each, so that months can be skipped.
    """
    counters, tables = _keys("stock", checking.MAX_COUNTERS), _keys("fate", checking.MAX_TABLES)
    fields = {"hp": ONE, "dice": ONE.replace("min(1", "min(9"), "exhaustion_lifted": ONE}
    kinds = {key: {"like": "long"} for key in _keys("camp", checking.MAX_KINDS - 2)}
    others = [event for event in EVENTS if event not in ("dawn", "rest")]
    events = ["dawn", "rest", *take(others, checking.MAX_RULES - 2)]
    rules = [
        {"when": event, "if": ROLLED_ONE, "save": 99, counter: ONE, "roll_on": key}
        for event, counter, key in zip(
            events, take(counters, len(events)), take(tables, len(events)), strict=True
        )
    ]
    for daily in rules[:2]:
        daily["if"] = ROLLED_ONE.replace("100d6", "8d100")
    rows = [
        {"injury": f"Old wound {n}, ".ljust(60, "x"), "temp": ONE, "say": "It aches."}
        for n in range(checking.MAX_ROWS)
    ]
    parts = {
        "rests": {"long": fields, **kinds},
        "counters": dict.fromkeys(counters, 1),
        "rules": rules,
        "tables": dict.fromkeys(tables, rows),
    }
    return tomli_w.dumps({"death_saves": "secret", "instant_death": ONE, **parts}).encode()


async def _gather(wire, guild, file=None):
    """Return a random party of level 20, the same each time, with HP enough for every blow."""
    forms = random_forms(random.Random(0), "revisited", NAMES, level=20)
    sturdy = {name: (str(MAX_HP), *form[1:]) for name, form in forms.items()}
    party = await Party.gather(wire, guild.channels[1], **sturdy)
    if file:
        preview = await party.do("houserules", file=Upload("rules.toml", file))
        (asking,) = [message for message in preview.messages if message.components]
        check(await wire.click(party.gm, asking, "Confirm"))
        for _ in range(MAX_INJURIES):
            await party.do("damage", character="party", amount=1)
        assert len(party.sheet(NAMES[-1])["injuries"]) == MAX_INJURIES
    return party


def _blows(party):
    return take([partial(party.do, "damage", character=name, amount=2) for name in NAMES], BLOWS)


async def _wound(party, seed, most):
    pick = random.Random(seed)
    for name in NAMES:
        hp = MAX_HP - pick.randint(most // 3, most)
        await party.do("adjust", character=name, field="hp", value=str(hp))


async def _rest_clicks(party, seed):
    """Begin a long rest, and return Accept by all but one, so that it stays open."""
    await party.do("time skip", days=2, rules=False)
    await _wound(party, seed, 50)
    card = await party.rest(kind="long")
    untreated = card.text
    await party.press(party.players[NAMES[0]], card, "Treat everyone")
    await until(lambda: card.text != untreated)  # so full a card may have no room for the checks
    drawn = copy.deepcopy(card)
    clicks = [partial(party.wire.click, party.players[n], drawn, "Accept") for n in NAMES]
    return clicks[1:], partial(party.press, party.gm, card, "Finish")


def _compare(name, plain, full):
    note = f"{full:.1f} ms to {plain:.1f}"
    at_most(f"House rules at every limit: {name}, to none", full / plain, 2, "×", note)


async def _everyday(respite, parties):
    tidy(respite)
    _compare("/damage", *await medians(*map(_blows, parties)))
    rests = []
    for seed in range(RESTS):
        rests_begun = [await _rest_clicks(party, seed) for party in parties]
        clicks, finishes = zip(*rests_begun, strict=True)
        await wait_until_quiet(respite.wire)
        tidy(respite)
        rests.append(await medians(*clicks))
        for finish in finishes:
            check(await finish())
    _compare("a rest's press", *map(median, zip(*rests, strict=True)))


async def house_rules(stack):
    respite = await started(stack, Respite(), 3)
    wire, neighbour, waits = respite.wire, respite.parties[0], []
    wire.timeout = 600
    full = await _gather(wire, wire.guilds[2], fullest_file())
    await _everyday(respite, [await _gather(wire, wire.guilds[1]), full])
    works = {
        "/odds": partial(full.do, "odds", character=NAMES[0]),
        f"/time skip {MAX_DAYS}": partial(full.do, "time skip", days=MAX_DAYS, rules=False),
        f"/time skip {DAYS} with rules": partial(full.do, "time skip", days=DAYS, rules=True),
    }
    table("At every limit", "Slowest", "Slowest answer in another server")
    for name, work in works.items():
        runs = []
        for run in range(RUNS):
            await _wound(full, f"{name} {run}", 200)
            tidy(respite)
            began = time.perf_counter()
            reply, wait = await longest_wait(neighbour, work())
            runs.append((time.perf_counter() - began, wait))
            check(reply)
        took, waited = map(max, zip(*runs, strict=True))
        row(name, f"{took:.2f} s", f"{waited:.0f} ms")
        waits.append(waited)
    at_most("House rules at every limit: slowest answer in another server", max(waits), 100, " ms")
