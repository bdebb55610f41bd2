"""In random play, nothing that another player can see depends on a hidden death save.

Two games take the same steps with different death saves, and must look the same from outside.
They may part at death, waking, becoming stable or a rule's effect, and then begin again alike.
"""

from contextlib import asynccontextmanager

import pytest

from bot.engine import actions
from bot.games.dnd5e.actions import DeathSave
from bot.play import party
from bot.service import guidance
from bot.service.log import ShowLog
from bot.store import campaigns, journal
from tests.support.monkey import GM, PLAYERS, playing
from tests.support.monkey.cast import GUILD, HOME, THREAD
from tests.support.monkey.player import scratch_store
from tests.support.monkey.steps import effects_of_rules
from tests.support.monkey.twin import Twin

STEPS, SEEDS, MOST_SEEDS = 200, 2, 10
ONLOOKER = max(PLAYERS) + 1


def shown(reply):
    return reply.card, reply.aside, reply.form, reply.refused


def public(reply):
    card = None if reply.card and reply.card.private else reply.card
    return card, reply.rest, reply.notices, reply.ping


def revisions(records):
    return [record.revision for record in records]


def fates(records):
    return [
        (c.name, c.sheet.dead, c.sheet.dying, c.sheet.stable)
        for record in records
        for c in record.state.characters.values()
    ]


def is_about_death(reply):
    return bool(reply.card) and "would die" in repr(reply.card)


class Comparison:
    """Plays both games under one value of `death_saves`, and compares them after each step."""

    def __init__(self, monkey, twin, mode):
        self.monkey, self.twin, self.mode = monkey, twin, mode
        self.unknowing = [ONLOOKER, *PLAYERS] if mode == "blind" else [ONLOOKER]
        self.steps_with_a_secret = 0

    async def _stored(self, campaign):
        """Return each game's campaigns, and what house rules did in this one's newest entry."""
        games, effects = [], []
        for service in self.twin.services:
            async with service.store.session() as db:
                games.append(await campaigns.in_guild(db, GUILD))
                (record,) = (r for r in games[-1] if r.id == campaign)
                events = (await journal.get_entry(db, campaign, record.revision)).events
            effects.append(effects_of_rules(events))
        return games, effects

    async def _step(self):
        """Take a random step, with far more falls and death saves than usual."""
        monkey, pick = self.monkey, self.monkey.pick
        living = (await monkey.record()).state.living
        dying = [c for c in living if c.sheet.dying]
        if dying and pick.random() < 0.25:
            fighter = pick.choice(dying)
            return await monkey.type(fighter.owner or GM, actions.FightForLife(fighter.name))
        if living and not dying and pick.random() < 0.15:
            return await monkey.type(GM, actions.SetHP("0", pick.choice(living).name))
        return await monkey.step()

    async def _look_around(self, state):
        monkey, user = self.monkey, self.monkey.pick.choice(self.unknowing)
        name = monkey.pick.choice([c.name for c in state.characters.values()] or [None])
        looks = [actions.ShowParty(), actions.ShowSheet(name), actions.Odds(name), ShowLog()]
        looks += [actions.Peek(), actions.Help(), actions.UpdateHP()]
        for look in looks + ([actions.Details(state.rest.id)] if state.rest else []):
            await monkey.do(user, look)
            first, second = map(shown, self.twin.replies)
            assert first == second
        caller = monkey.caller(user)
        first, second = [
            await guidance.suggest_options(service.store, caller, "anyone", "", {})
            for service in self.twin.services
        ]
        assert first == second

    async def _compare(self, step):
        """Check that the games look alike. Return False if they have parted as they may."""
        replies = self.twin.replies
        (first, second), effects = await self._stored(step.campaign)
        if fates(first) != fates(second) or effects[0] != effects[1]:
            return False
        if any(r.state.settings.get("death_saves", "open") != self.mode for r in first):
            return False
        if any(record.deadline for record in first):
            return False  # it is read from the real clock, which may have ticked between them
        if step.user in self.unknowing and not any(map(is_about_death, replies)):
            assert shown(replies[0]) == shown(replies[1]), step
        elif revisions(first) != revisions(second):
            # A warning gives the GM the true risk, so one game's Confirm may not suit the other.
            if (
                isinstance(step.action, actions.FightForLife | DeathSave)
                and not step.move.confirmed
            ):
                assert any(map(is_about_death, replies)), step
            return False  # one of them asked a question first
        assert public(replies[0]) == public(replies[1]), step
        for one, other in zip(first, second, strict=True):
            assert party.board_card(one.ruleset.bind(one.state)) == party.board_card(
                other.ruleset.bind(other.state)
            )
        if first != second:
            self.steps_with_a_secret += 1
            await self._look_around((await self.monkey.record()).state)
        return True

    async def _begin_alike(self):
        self.twin.catch_up()
        for channel in (HOME, THREAD):
            for setting in (("death_saves", self.mode), ("finish_after", "never")):
                await self.monkey.insist(GM, actions.HouseRule(*setting), channel)

    async def play(self):
        await self._begin_alike()
        for _ in range(STEPS):
            if not await self._compare(await self._step()):
                await self._begin_alike()


@asynccontextmanager
async def compared(folder, ruleset, mode, seed):
    async with (
        playing(folder / f"first-{seed}.db", ruleset, seed, undoing=True) as monkey,
        scratch_store(folder / f"second-{seed}.db") as store,
    ):
        await monkey.mix_settings()
        for name in ("saves_to_die", "saves_to_live"):
            await monkey.insist(GM, actions.HouseRule(name, str(monkey.pick.randint(3, 6))))
        await monkey.insist(GM, actions.HouseRule("dice", "bot"))
        yield Comparison(monkey, Twin(monkey, store, seed), mode)


@pytest.mark.parametrize("mode", ["secret", "blind"])
@pytest.mark.parametrize("ruleset", ["5e", "revisited"])
async def test_games_that_differ_only_in_hidden_saves_look_the_same(tmp_path, ruleset, mode):
    """Some house rules give every save away, so play goes on until enough have been kept."""
    kept = 0
    for seed in range(MOST_SEEDS):
        async with compared(tmp_path, ruleset, mode, seed) as comparison:
            await comparison.play()
        if (kept := kept + comparison.steps_with_a_secret) > STEPS / 4 and seed + 1 >= SEEDS:
            return
    pytest.fail(f"Only {kept} steps had a secret to keep")


async def test_open_saves_are_told_apart(tmp_path):
    with pytest.raises(AssertionError, match="Death save"):
        for seed in range(MOST_SEEDS):
            async with compared(tmp_path, "5e", "open", seed) as comparison:
                await comparison.play()
