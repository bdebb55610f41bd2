"""Uploads that are costly to read, and rules files that are costly to play by."""

from functools import partial

from msgspec.structs import replace

from bot.engine.state import MAX_DAYS, MAX_RULES_FILE
from bot.service.uploads import MAX_UPLOAD
from tools.fuzzer.finds import File, Step
from tools.fuzzer.scenes import DYING

# Each is what comes first, what is repeated, and what comes last.
_TOML = [
    ("", "a.", "a=1"),
    ("[", "a.", "a]"),
    ("", "a§.b.c.d.e.f.g=1\n", ""),
    ("", "[a§.b.c.d.e.f.g]\n", ""),
    ("a=", "[", ""),
    ("a=", "{a=", ""),
    ("a=[", "[],", "]"),
    ("a=", "9", ""),
    ("a=“b”\n", " ", "!"),
    ("a=“b”\n", "a ", "!"),
    ("a=“b”\n", "\n```", "!"),
    ('a="', '\\"', ""),
    ('use="', "\u0301\u0316", '"'),
    ('"', "\ufdfa", '"=1'),
    ("", "instant_death_or_exhaustion_effects_§=1\n", ""),
    ("[[rules]]\notherwise=", "{otherwise=", ""),
    ("", '[[rules]]\nwhen="would-die"\nsave=§\notherwise={state="awake",dice="=§"}\n', ""),
    ("", '[actions.a§]\ncheck=§\nskill="a b"\nlimit="1 a day for the party"\nhp=1\n', ""),
    ('[actions.a]\nwhile="down"\nasked_by="gm"\nskill="', "a ", '!"'),
    ('[actions.a]\nlimit="', "for the party ", '"'),
    ("", '[[tables.a]]\ninjury="§"\ntemp="hp+§"\n', ""),
]
_JSON = [
    ("[", "[],", "0]"),
    ("[", '{"a":[]},', "0]"),
    ("{", '"§":0,', '"a":0}'),
    ("", "[", ""),
    ("[", "1e308,", "0]"),
    ('"🧙', "a", '"'),
    ('{"baseHitPoints":9,"classes":[', '{"level":1},', "{}]}"),
]
_EXPORTS = [
    ('{"history":[', "0,", "0]}"),
    ('{"history":[', "[[[[[[[[]]]]]]]],", "0]}"),
    ('{"state":[', "[],", "0]}"),
    ('{"state":', "[", ""),
    ('{"state":"', '\\"', '"}'),
    ("", " ", ""),
]
_FORMULAS = [
    "1",
    "min(1, 100d100)",
    f"min(1,{'+'.join(['d2'] * 30)})",
    f"min(1,{'+'.join(['hp'] * 30)})",
    "min(1, hd(99))",
]
_KEYS = ["if", "hp", "temp", "dice", "successes", "max_hp", "penalty", "treat"]
# Each command, and the event whose rules it runs most.
_PLAYS = [
    (Step("time skip", {"days": MAX_DAYS, "rules": True}), "rest"),
    (Step("time advance", {"duration": f"{MAX_DAYS}d"}), "dawn"),
    (Step("damage", {"character": "party", "amount": "1"}), "damaged"),
    (Step("damage", {"character": "party", "amount": "9999"}), "would-die"),
    (Step("heal", {"patient": "party", "amount": "1"}), "healed"),
    (Step("heal", {"patient": "party", "amount": "potion"}), "potion"),
]


def _filling(random, shapes, most, packing="plain"):
    first, repeated, last = random.choice(shapes)
    size = (most - 100) // random.choice((1, 1, 1, 3, 10, 17))
    return File(
        first, repeated, size // len(repeated.replace("§", "9999999").encode()), last, packing
    )


def _rules(random):
    return Step("houserules", file=_filling(random, _TOML, MAX_RULES_FILE))


def _rules_in_export(random):
    return Step("campaign import", file=_filling(random, _TOML, MAX_RULES_FILE, "export"))


def _export(random):
    return Step("campaign import", file=_filling(random, _EXPORTS, 8 * MAX_UPLOAD, "gzip"))


def _character(random):
    return Step("character import", file=_filling(random, _JSON, MAX_UPLOAD))


def _rules_in_play(play, when, random):
    keys = random.sample(_KEYS, random.randint(1, 3))
    fields = "".join(f'{key} = "{random.choice(_FORMULAS)}"\n' for key in keys)
    rule = f'[[rules]]\nwhen = "{when}"\nsay = "Rule §"\ninjury = "§"\n{fields}'
    load = Step("houserules", presses=("Confirm",), file=File("", rule, random.choice((3, 30)), ""))
    # No time passes while anyone is dying.
    wake = Step("adjust", {"character": DYING, "field": "hp", "value": "5"}, then=play)
    return replace(load, then=wake)


def _actions_in_play(play, random):
    keys = random.sample([*_KEYS, "check", "save"], random.randint(1, 4))
    fields = "".join(f'{key} = "{random.choice(_FORMULAS)}"\n' for key in keys)
    action = f'[actions.a§]\ninjury = "§"\nlimit = "9 a day for the party"\n{fields}'
    return Step("houserules", presses=("Confirm",), file=File("", action, 8, ""), then=play)


# What makes a step at random, by the name of its target.
TARGETS = {
    "/houserules file": _rules,
    **{
        f"/houserules file, then /{play.command} ({when})": partial(_rules_in_play, play, when)
        for play, when in _PLAYS
    },
    **{
        f"/houserules file, then /{play.command} (actions)": partial(_actions_in_play, play)
        for play in (Step("do", {"action": "a1"}), Step("character sheet"))
    },
    "/campaign import file": _export,
    "/campaign import file, its rules": _rules_in_export,
    "/character import file": _character,
}
