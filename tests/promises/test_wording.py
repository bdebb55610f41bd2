"""Behaviour never reads prose: random play goes the same way with its wording scrambled.

Each game is played twice. The second time, every headline in the log and every line of a rest's
story is scrambled as its `Event` is made. Turned back afterwards, the two records must be equal.
"""

import random
import re
import sys
import time
from collections import Counter
from unittest.mock import patch

import msgspec
import pytest

from bot.engine import actions, state
from bot.engine.turn import Turn
from tests.support.monkey import GM, PLAYERS, playing
from tests.support.monkey.steps import controls_on, kind_of

STEPS, SEEDS = 180, 3
START = 1_800_000_000  # Unix time
IDEOGRAPHS = [chr(code) for code in range(0x4E00, 0x5E00)]
SCRAMBLED = re.compile(f"[{IDEOGRAPHS[0]}-{IDEOGRAPHS[-1]}]+")
# Not `step`, which has a button's id, and so perhaps the checksum of a warning's wording.
JOURNAL = """
    SELECT campaign, seq, interaction, step NOTNULL, actor, at, clock, rest, previous, undone,
        about, events, before
    FROM journal ORDER BY campaign, seq
"""


class Scrambler:
    """Replaces a text by as many ideographs. Only equal texts have anything in common."""

    def __init__(self):
        self.originals = {}

    def scramble(self, text):
        scrambled = "".join(random.Random(text).choices(IDEOGRAPHS, k=len(text)))
        self.originals[scrambled] = text
        return scrambled

    def unscramble(self, json):
        """Return JSON with its wording put back. A headline may quote a scrambled one."""

        def original(found):
            return self.unscramble(as_json(self.originals[found[0]])[1:-1])

        return SCRAMBLED.sub(original, json)

    def install(self, monkeypatch):
        """Scramble the events that any module makes. Those that are loaded were scrambled once."""
        scramble = self.scramble

        class ScrambledEvent:
            def __new__(cls, headline, *others, **named):
                return state.Event(scramble(headline), *others, **named)

        for name, module in list(sys.modules.items()):
            imports_it = module is not state and vars(module).get("Event") is state.Event
            if name.startswith("bot.") and imports_it:
                monkeypatch.setattr(module, "Event", ScrambledEvent)


def as_json(value):
    return msgspec.json.encode(value).decode()


def without_checksums(move):
    return move.action, len(move.confirmed), move.answers, move.draft


def record_of(step):
    """Return what a step did, stored, showed, offered and pinged."""
    reply = step.reply
    return as_json(
        {
            "did": (step.user, step.channel, without_checksums(step.move), reply.refused),
            "stored": [
                (r.id, r.state, r.revision, r.undo_to, r.undone_at, r.deadline)
                for r in step.are.values()
            ],
            "logged": step.events,
            "shown": [
                (m.card.title, m.card.lines, m.card.sections, m.card.footer) for m in step.messages
            ],
            "offered": [
                (control.label, without_checksums(control.move))
                for message in step.messages
                for control in controls_on(message.card)
            ],
            "pinged": (
                reply.must_answer,
                reply.ping and reply.ping.who,
                reply.rest and reply.rest.ping,
            ),
        }
    )


async def go_on_from(monkey, step):
    """Yield a GM's presses of Confirm, Approve and Redo, for as long as the cards offer one."""
    while True:
        offers = [
            (message, control)
            for message in step.messages
            for control in controls_on(message.card)
            if control.move.confirmed or kind_of(control.move.action) in ("Approve", "Redo")
        ]
        if not offers:
            return
        yield (step := await monkey.click(GM, *offers[0]))
        if step.reply.refused:
            return


def extra_command(pick, step):
    """Return a user and an action that writes a story or looks back at the log, or else None."""
    if step.reply.must_answer and kind_of(step.action) in ("Do", "Heal"):
        return step.user, step.action
    if step.after.rest and pick.random() < 0.1:
        return pick.choice([GM, *PLAYERS]), actions.Nudge()
    if step.counted and pick.random() < (0.5 if step.ends_the_rest else 0.05):
        return GM, actions.Undo(whole_rest=step.ends_the_rest)
    if not step.after.rest and pick.random() < 0.05:
        return GM, actions.AskRest(pick.choice(["short", "long"]) if step.fifth else None)
    return None


async def steps(monkey, count):
    for _ in range(count):
        yield (step := await monkey.step())
        if not monkey.followed and (command := extra_command(monkey.pick, step)):
            yield (step := await monkey.type(*command, step.channel))
            async for pressed in go_on_from(monkey, step):
                yield pressed


def reached_by(step):
    """Return whether the step is each of the things that a ruleset's games must include."""
    return {
        "a story": step.after.rest and step.after.rest.events,
        "an undo": step.does("Undo"),
        "an undo of a whole rest": step.does("Undo") and step.action.whole_rest,
        "a redo": step.does("Redo"),
        "a redo of a whole rest": step.does("Redo") and step.on.step.action.whole_rest,
        "a nudge": kind_of(step.action) == "Nudge" and step.reply.ping,
    }


async def play(path, ruleset, seed, count):
    """Return a record of each step and then of each journal entry, and what was reached."""
    records, reached = [], Counter()
    with patch.object(time, "time", return_value=START):
        async with playing(path, ruleset, seed, undoing=True, by_post=True) as monkey:
            time.time = lambda: START + monkey.seconds
            await monkey.mix_settings()
            await monkey.insist(GM, actions.HouseRule("pings", "on"))
            await monkey.give_orders()
            async for step in steps(monkey, count):
                records.append(record_of(step))
                reached.update({name: int(bool(is_so)) for name, is_so in reached_by(step).items()})
            async with monkey.store.session() as db:
                records += ["\n".join(map(str, row)) for row in await db.run(JOURNAL)]
    return records, reached


async def compare(folder, ruleset, seed, count=STEPS):
    """Play a game both ways, and return what it reached."""
    plain, reached = await play(folder / f"plain-{seed}.db", ruleset, seed, count)
    scrambler = Scrambler()
    with pytest.MonkeyPatch.context() as monkeypatch:
        scrambler.install(monkeypatch)
        scrambled, _ = await play(folder / f"scrambled-{seed}.db", ruleset, seed, count)
    for number, (expected, record) in enumerate(zip(plain, scrambled, strict=True)):
        assert scrambler.unscramble(record) == expected, f"the games part at record {number}"
    headlines = [text for record in scrambled for text in re.findall('"headline":"(.)', record)]
    assert headlines and all(map(SCRAMBLED.match, headlines))
    return reached


@pytest.mark.parametrize("ruleset", ["xceptional", "revisited", "5e"])
async def test_the_same_games_are_stored_and_offered_with_the_wording_scrambled(tmp_path, ruleset):
    reached = Counter()
    for seed in range(SEEDS):
        reached.update(await compare(tmp_path, ruleset, seed))
    assert all(reached.values()), reached


@pytest.mark.parametrize(
    ("write", "written"),
    [(Turn.log, lambda turn: turn.events), (Turn.add_to_story, lambda turn: turn.new_story_parts)],
    ids=["headline", "story"],
)
async def test_a_rule_that_reads_the_wording_is_caught(tmp_path, monkeypatch, write, written):
    def write_and_read(turn, *arguments, **named):
        write(turn, *arguments, **named)
        if " " in written(turn)[-1].headline:
            turn.change_campaign(clock=turn.campaign.clock + 1)

    monkeypatch.setattr(Turn, write.__name__, write_and_read)
    with pytest.raises(AssertionError, match="the games part"):
        await compare(tmp_path, "xceptional", 0, 60)
