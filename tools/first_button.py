"""Compare pressing each card's first button with the plan, over random rests for four.

Each rest is played in each way, with the same dice for the same roll. Run `python -m
tools.first_button`.
"""

import random
from collections import Counter

from bot.catalogue import BY_KEY
from bot.engine.actions import Approve, AskRest, Finish, Move, Suggest
from bot.engine.cards import GMS_TURN
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Campaign, Character
from bot.games.xceptional.rules.sheet import Sheet
from bot.play import moves
from bot.play.rests import rest_card

RESTS, REPLAYS = 200, 10
GM = Actor(100, gm=True)
NAMES = ("Bran", "Mira", "Kestrel", "Odo")
_MOST_PRESSES = 50


class SameDice:
    """Gives someone's nth roll of a kind the same faces, whatever else has been rolled."""

    def __init__(self, seed):
        self.seed, self.made = seed, Counter()

    def roll(self, throw, judge=tuple):
        kind = throw.whose, throw.why
        self.made[kind] += 1
        chance = random.Random(repr((self.seed, kind, self.made[kind])))
        return tuple(chance.randint(1, throw.sides) for _ in range(throw.count))


def _xceptional_sheet(pick):
    full = tuple(pick.randint(2, 4) for _ in range(3))
    scores = list(full)
    for _ in range(pick.randint(0, 5)):
        score = pick.randrange(3)
        scores[score] = max(0, scores[score] - 1)
    return Sheet(full, tuple(scores), pick.choice((0, 0, 1, 2, 3)), pick.randint(0, 3))


# By ruleset: the kind of rest, and a random hurt character.
SCENES = {"xceptional": ("night", _xceptional_sheet)}


class Rest:
    """One approved rest, in which each character has a player whose id is the character's."""

    def __init__(self, key, seed, replay=0):
        (kind, sheet), pick, ruleset = SCENES[key], random.Random(seed), BY_KEY[key]
        party = {n: Character(n, name, sheet(pick), n) for n, name in enumerate(NAMES, 1)}
        self.start = self.game = ruleset.bind(Campaign(ruleset.clock.start, party))
        self.dice, self.presses = SameDice((seed, replay)), Counter()
        self.press(GM, AskRest(kind))
        self.press(GM, Approve())

    def press(self, actor, move):
        """Play a move, answering each question by its first button. Return its card."""
        move, game = move if isinstance(move, Move) else Move(move), self.game
        try:
            outcome = moves.apply(game.ruleset, game.campaign, actor, move, self.dice, 99)
        except Ask as question:
            return self.press(actor, question.card.controls[0][0].move)
        self.game = game.ruleset.bind(outcome.campaign)
        return outcome.card

    def tries(self, actor, move):
        """Press a button, and the first of any private card that it opens. Say if that counted."""
        before = self.game.campaign
        try:
            card = self.press(actor, move)
            if self.game.campaign == before and card and card.controls:
                self.press(actor, card.controls[0][0].move)
        except Refusal:
            return False
        self.presses[actor.user] += self.game.campaign != before
        return self.game.campaign != before

    def totals(self):
        """Return how many died, and the life that the party gained. The dead have none."""
        was, now = (game.campaign.characters.values() for game in (self.start, self.game))
        life = self.game.sheets.life
        gained = sum(life(c.sheet) for c in now if not c.sheet.dead) - sum(
            life(c.sheet) for c in was
        )
        return sum(c.sheet.dead for c in now), gained


def by_first_button(rest):
    """Whoever the card calls on presses its first button. If none of them can, the GM finishes."""
    for _ in range(_MOST_PRESSES):
        if not rest.game.campaign.rest:
            return
        card = rest_card.current(rest.game, None)
        called = [GM if id == GMS_TURN else Actor(id) for id in card.calls]
        if not any(rest.tries(actor, card.controls[0][0].move) for actor in called):
            by_finish(rest)
    raise AssertionError("the rest never ended")


def by_the_plan(rest):
    """The GM presses Suggest and Accept for as long as there is a plan, and then Finish."""
    while rest.game.campaign.rest and rest.tries(GM, Suggest()):
        pass
    by_finish(rest)


def by_finish(rest):
    if rest.game.campaign.rest:
        rest.tries(GM, Finish())


def played(way, key, seed, replay=0):
    way(rest := Rest(key, seed, replay))
    return rest


def main():
    print("| Ruleset | Played by | Deaths in 100 rests | Life gained in a rest | Presses |")
    print("|---|---|---|---|---|")
    for key in SCENES:
        for way in (by_first_button, by_the_plan, by_finish):
            rests = [played(way, key, seed, n) for seed in range(RESTS) for n in range(REPLAYS)]
            deaths, gained = (
                sum(each) / len(rests) for each in zip(*map(Rest.totals, rests), strict=True)
            )
            presses = sum(rest.presses.total() for rest in rests) / len(rests)
            name = way.__name__.removeprefix("by_").replace("_", " ")
            print(f"| {key} | {name} | {100 * deaths:.1f} | {gained:.2f} | {presses:.1f} |")


if __name__ == "__main__":
    main()
