"""Compares ways of playing the same random rests: `python -m tools.rest_plans`.

It sets each card's first button against the plan, and Accept against Without kits when some
players never come. Every way gets the same parties and the same luck. It needs no Discord.
"""

import random
from collections import Counter
from contextlib import suppress
from itertools import count, islice

from msgspec.structs import replace

from bot.catalogue import BY_KEY
from bot.engine import actions
from bot.engine.actions import Move
from bot.engine.cards import GMS_TURN
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import Actor, Character
from bot.games.xceptional.rules import new_sheet, take_hits
from bot.play import moves, unattended
from bot.play.rests import rest_card
from bot.play.simulation import load, step, with_party

RESTS = 200
MOST_ABSENT = 5
_MOST_PLANS = 20
_ACCEPTS = ("Accept", "Roll until full")
GM = Actor(1000, gm=True)


class Luck:
    """Dice that give a character the same run of checks, and of Hit Dice, in any order of play."""

    def __init__(self, seed):
        self._seed, self._runs = seed, {}

    def roll(self, throw, judge=None):
        key = f"{self._seed} {throw.whose} {throw.sides}"
        run = self._runs.setdefault(key, random.Random(key))
        return tuple(run.randint(1, throw.sides) for _ in range(throw.count))


def _xceptional_party(pick):
    """Return three to six, each with up to five Hits."""
    characters = {}
    for id, name in enumerate("ABCDEF"[: pick.randint(3, 6)], 1):
        full = [pick.randint(2, 4) for _ in range(3)]
        sheet = new_sheet(*full, pick.choice([0, 0, 1, 2, 3]), pick.randint(0, 3))
        for _ in range(pick.randint(0, 5)):
            sheet = take_hits(sheet, pick.randrange(3), 1)
        characters[id] = Character(id, name * 3, sheet, id)
    game = load(BY_KEY["xceptional"])
    return game.ruleset.bind(replace(game.campaign, characters=characters))


def _fifth_edition_party(ruleset, pick):
    forms = {}
    level = pick.randint(2, 10)
    for name in "ABCDEF"[: pick.randint(3, 6)]:
        die, con = pick.choice([6, 8, 8, 10, 12]), pick.randint(0, 3)
        most = die + con + (level - 1) * (die // 2 + 1 + con)
        medicine, kits = pick.choice([-1, 0, 0, 1, 3, 6]), pick.choice([0, 0, 0, 1, 3, 10])
        forms[name * 3] = [str(most), f"{level}d{die}", str(con), str(medicine), str(kits)]
    game = with_party(load(BY_KEY[ruleset]), forms)
    characters = {
        id: replace(c, owner=id, sheet=replace(c.sheet, hp=pick.randint(1, c.sheet.max_hp)))
        for id, c in game.campaign.characters.items()
    }
    return game.ruleset.bind(replace(game.campaign, characters=characters))


def _with_random_orders(game, pick):
    choices = {"dice": ["save", "spend"], "treat": ["asked", "kits", "kits", "none"]}
    characters = {
        id: replace(c, orders={order: pick.choice(values) for order, values in choices.items()})
        for id, c in game.campaign.characters.items()
    }
    return game.ruleset.bind(replace(game.campaign, characters=characters))


def random_rest(ruleset, seed, orders=False):
    """Return a rest that has just been approved, for three to six who each have a player."""
    pick = random.Random(seed)
    if ruleset == "xceptional":
        game, kind = _xceptional_party(pick), "night"
    else:
        game = _fifth_edition_party(ruleset, pick)
        kind = pick.choice(["short", "long"]) if ruleset == "revisited" else "short"
    if orders:
        game = _with_random_orders(game, pick)
    for action in (actions.AskRest(kind), actions.Approve()):
        game = step(game, action, Luck(seed)).game
    return game


def _press(game, actor, move, luck):
    """Press a button, and the first button of any question that it asks."""
    move = move if isinstance(move, Move) else Move(move)
    try:
        outcome = moves.apply(game.ruleset, game.campaign, actor, move, luck, 100)
    except Ask as question:
        return _press(game, actor, question.card.controls[0][0].move, luck)
    return game.ruleset.bind(outcome.campaign)


def by_first_button(game, luck):
    """Return the game once whoever the card names has pressed its first button, and the presses."""
    presses = Counter()
    while card := rest_card.current_card(game, None):
        actor = GM if card.calls[0] == GMS_TURN else Actor(card.calls[0])
        game = _press(game, actor, card.controls[0][0].move, luck)
        presses[actor] += 1
    return game, presses


def by_the_plan(game, luck):
    """Return the game once a GM has accepted what Suggest shows, for everyone."""
    # A night's plan stops at a roll that decides who the best medic is, and is then made again.
    for _ in range(_MOST_PLANS if game.ruleset.key == "xceptional" else 1):
        try:
            suggested = step(game, actions.Suggest(), luck, card=True).card
        except Refusal:  # the rest is over, or no medic has anything left to try
            break
        for accept in [row[0] for row in suggested.controls if row and row[0].label in _ACCEPTS]:
            game = step(game, accept.move, luck).game
    return step(game, actions.Finish(), luck).game if game.campaign.rest else game


def with_only(present, game, label, luck):
    """Return the game once these players have pressed `label`, in turn, and time has run out.

    They press Accept where the card has no such button, and again if the card calls them again.
    """
    to_press = list(present)
    while card := rest_card.current_card(game, None):
        buttons = {button.label: button.move for button in card.controls[0]}
        move = buttons.get(label) or buttons.get("Accept")
        if to_press:
            player = to_press.pop(0)
            with suppress(Refusal):  # the plan has nothing for them
                game = _press(game, Actor(player), move, luck) if move else game
        elif card.calls[0] in present and card.controls[0][0].label == "Accept":
            game = _press(game, Actor(card.calls[0]), move, luck)
        else:
            return game.ruleset.bind(unattended.finish(game, luck, 100).campaign)
    return game


def _totals(game):
    sheets = [c.sheet for c in game.campaign.characters.values()]
    if game.ruleset.key == "xceptional":
        living = [sheet for sheet in sheets if not sheet.dead]
        scores = sum(sum(sheet.scores) for sheet in living)
        return Counter(scores=scores, deaths=len(sheets) - len(living))
    return Counter(
        hp=sum(sheet.hp for sheet in sheets),
        dice=sum(len(sheet.dice_left) for sheet in sheets),
        kits=sum(sheet.kits for sheet in sheets),
    )


def compare(ruleset, rests=RESTS):
    """Return what each way of playing gains in all, and how many players pressed so many times."""
    card, plan, presses = Counter(), Counter(), Counter()
    for seed in range(rests):
        game = random_rest(ruleset, seed)
        pressed, by_whom = by_first_button(game, Luck(seed))
        presses.update(n for actor, n in by_whom.items() if actor != GM)
        for total, ended in ((card, pressed), (plan, by_the_plan(game, Luck(seed)))):
            total.update(_totals(ended))
            total.subtract(_totals(game))
    return card, plan, presses


def compare_with_absent(absent, orders, rests=RESTS):
    """Return the HP that a Healing Revisited party gains in an average rest, by each button."""
    games = ((seed, random_rest("revisited", seed, orders)) for seed in count())
    large_enough = (pair for pair in games if len(pair[1].campaign.characters) > absent)
    gains = Counter()
    for seed, game in islice(large_enough, rests):
        players = list(game.campaign.characters)
        present = random.Random(seed).sample(players, len(players) - absent)
        for label in ("Accept", "Without kits"):
            ended = with_only(present, game, label, Luck(seed))
            gains[label] += _totals(ended)["hp"] - _totals(game)["hp"]
    return gains["Accept"] / rests, gains["Without kits"] / rests


def main():
    for ruleset in ("revisited", "5e", "xceptional"):
        card, plan, presses = compare(ruleset)
        for name, total in (("first button", card), ("the plan", plan)):
            gains = ", ".join(f"{what} {n / RESTS:+.2f}" for what, n in total.items())
            print(f"{ruleset}, {name}, for each rest: {gains}")
        print(f"{ruleset}, players by number of presses: {dict(sorted(presses.items()))}")
    for orders in (False, True):
        for absent in range(MOST_ABSENT + 1):
            accept, without = compare_with_absent(absent, orders)
            table = f"revisited, {absent} absent, {'random' if orders else 'no'} orders"
            print(f"{table}: Accept hp {accept:+.2f}, Without kits hp {without:+.2f}")


if __name__ == "__main__":
    main()
