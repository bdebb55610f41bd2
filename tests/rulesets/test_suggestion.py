"""No plan found by brute force beats the suggestion, and its figures are what play gives."""

import random
from fractions import Fraction
from itertools import product

import pytest
from msgspec.structs import replace

from bot.engine import actions
from bot.engine.dice.probability import outcomes
from bot.engine.state import Actor, Campaign, Character, Member, Rest
from bot.games.dnd5e.house_rules.loading import REVISITED
from bot.games.dnd5e.rests import advice
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rests.prospects import THRIFTY
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import SIZES, Pool, Sheet
from bot.games.dnd5e.ruleset import FifthEdition
from bot.games.dnd5e.state import rules_of
from bot.games.xceptional import chances
from bot.games.xceptional import plans as x_planner
from bot.games.xceptional import rules as x
from bot.games.xceptional.rules import due_tests
from bot.play import moves
from tests.support.seeds import seeds


def resting(kind, sheets, progress, **settings):
    characters = {n: Character(n, f"Hero {n}", sheet) for n, sheet in enumerate(sheets, 1)}
    members = {n: Member(c.sheet, progress) for n, c in characters.items()}
    return Campaign(
        480, characters, {}, settings, Rest(9, kind, 480, approved=True, members=members)
    )


def revisited_party(seed, size=3, most_dice=3):
    pick = random.Random(seed)

    def sheet():
        pool = Pool(pick.choice(SIZES), most_dice, pick.randint(0, most_dice))
        hp = pick.choice([40, 39, 35, 30, 22, 5])
        numbers = pick.randint(-1, 3), pick.randint(-2, 9), pick.choice([0, 0, 1, 2])
        return Sheet(40, hp, (pool,), *numbers, exhaustion=pick.choice([0, 0, 1]))

    settings = {
        "edition": pick.choice(["2014", "2024"]),
        "half": pick.choice(["dice", "dice", "max-hp"]),
        "medicine_dc": pick.choice(["10", "16"]),
    }
    return resting(
        pick.choice(["short", "long"]), [sheet() for _ in range(size)], Progress(), **settings
    )


def opened(party):
    return PlannedRest(rules_of("revisited", party), party)


def every_care(party, character):
    """The best with no kit, and (the giver's id, what it adds to that) for each other pairing."""
    patient = opened(party).patient(character)
    willing = [c for c in party.characters.values() if c is character or not c.orders]
    people = [None, *willing] if treatment.can_be_treated(patient) else [None]
    found = []
    for giver, checker in product(people, people):
        kit, own = giver is not None, checker is character
        check = treatment.treatment_check(patient, checker.sheet, own, kit) if checker else None
        found.append(
            (giver and giver.id, advice.prospect_if_treated(patient, kit, check, own, THRIFTY))
        )
    free = max((p for giver, p in found if giver is None), key=lambda p: (p.worth, -p.dice))
    added = {(giver, p.adds_to(free)) for giver, p in found if giver}
    return free, {(None, 0), *((giver, worth) for giver, worth in added if worth > 1)}


@seeds(200, quick=20)
def test_revisited(seed):
    party = revisited_party(seed)
    if seed % 3 == 0:
        loner = replace(party.characters[1], orders={"treat": "none"})
        party = replace(party, characters={**party.characters, 1: loner})
    people = list(party.characters.values())

    def affordable(givers):
        return all(givers.count(c.id) <= c.sheet.kits for c in people)

    frees, options = zip(*(every_care(party, patient) for patient in people), strict=True)
    plans = [plan for plan in product(*options) if affordable([giver for giver, _ in plan])]
    steps = opened(party).plan
    assert affordable([step.giver and step.giver.id for step in steps])
    assert sum(step.without_kit.worth for step in steps) == sum(free.worth for free in frees)
    added = sum(step.prospect.adds_to(step.without_kit) for step in steps)
    assert added == max(sum(worth for _, worth in plan) for plan in plans)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.slow
def test_accepting_gives_exactly_the_hp_that_was_promised(seed):
    party = revisited_party(seed, size=2, most_dice=2)
    patient, medic = party.characters.values()
    medic = replace(medic, sheet=replace(medic.sheet, hp=40))
    party = replace(party, characters={1: patient, 2: medic})
    ruleset = FifthEdition(REVISITED)

    def make(move, dice):
        return moves.apply(ruleset, party, Actor(1, True), actions.Move(move), dice, 10)

    def play(dice):
        if not (controls := make(actions.Suggest(), dice).card.controls):
            return 0
        accept = controls[0][0].move
        return make(accept, dice).campaign.characters[1].sheet.hp - patient.sheet.hp

    promised = sum(step.prospect.hp for step in opened(party).plan)
    assert sum(hp * chance for hp, chance in outcomes(play).items()) == promised


@pytest.mark.parametrize("seed", range(30))
def test_xceptional(seed):
    pick = random.Random(seed)
    sheets = [
        x.Sheet(
            (4, 4, 4), tuple(pick.choices(range(5), k=3)), pick.randint(0, 4), pick.randint(0, 4)
        )
        for _ in range(3)
    ]
    party = resting("night", sheets, x.Night())
    people = list(party.characters.values())

    def merit(medics):
        rolls = [
            x_planner.PlannedRoll(test, medic, c)
            for c, medic in zip(people, medics, strict=True)
            for test in due_tests(c.sheet, x.Night())
            if medic
        ]
        nights = [(c.sheet, chances.dawn_chances(party, c, rolls)) for c in people]
        deaths = sum((chances.death_chance(night) for _, night in nights), Fraction(0))
        return -deaths, sum(chances.hit_back_chance(night, sheet) for sheet, night in nights)

    able = [None, *(c for c in people if c.sheet.conscious)]
    chosen = {roll.patient.id: roll.medic for roll in x_planner.finish_rolls(party)}
    assert merit([chosen.get(c.id) for c in people]) == max(map(merit, product(able, repeat=3)))
