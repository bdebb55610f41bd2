"""Scripts for a forecast's party: it fights, helps the dying, rests and sleeps.

The scripts hold no rules. They only choose commands, which `simulation` runs as it would a GM's.
"""

from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from hashlib import shake_128
from typing import Literal

from msgspec.structs import replace

from bot.engine.actions import Action, Advance, Approve, AskRest, Damage, Finish, Heal
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw
from bot.engine.ruleset import Game
from bot.engine.state import DAY, MAX_AMOUNT, Campaign, Character
from bot.games.dnd5e.actions import DeathSave, GiveFirstAid
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.patient import NEGLIGIBLE_HP
from bot.games.dnd5e.rules.sheet import Pool, Sheet
from bot.games.dnd5e.rules.time import DAWN, minutes_until
from bot.games.dnd5e.state import rules_of
from bot.play import simulation

Pace = Literal["easy", "hard", "deadly"]
# Yields each action, is sent the game after it, and returns the final game.
Script = Generator[Action, Game, Game]

# The average blow, as a percentage of the party's average max HP.
BLOW_PERCENT: Mapping[Pace, int] = {"easy": 20, "hard": 40, "deadly": 60}
CRITICAL_ONE_IN = 10  # a critical blow does double damage
WEEK = 7
_MOST_ROUNDS = 20  # house rules can keep a character dying for ever
_SPARE_DAYS = 10  # of each supply, since a house rule may take some too
_ORDERS = {"dice": "spend", "treat": "kits"}

STANDARD_PARTY = {
    "Fighter": Sheet(44, 44, (Pool(10, 5, 5),), con=2),
    "Cleric": Sheet(38, 38, (Pool(8, 5, 5),), con=2, medicine=7, kits=10),
    "Rogue": Sheet(33, 33, (Pool(8, 5, 5),), con=1, medicine=1),
    "Wizard": Sheet(27, 27, (Pool(6, 5, 5),), con=1, medicine=1),
}


class SeededDice:
    """Dice seeded by each roll's character, source and die, so an extra roll shifts no other."""

    def __init__(self, seed: str) -> None:
        self._seed, self._thrown = seed, Counter[str]()

    @property
    def were_rolled(self) -> bool:
        return bool(self._thrown)

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        purpose = f"{self._seed} {throw.whose} {throw.source} d{throw.sides}"
        self._thrown[purpose] += 1
        digest = shake_128(f"{self._thrown[purpose]} {purpose}".encode()).digest(4 * throw.count)
        return tuple(
            1 + (int.from_bytes(digest[at : at + 4]) * throw.sides >> 32)
            for at in range(0, len(digest), 4)
        )


def house_of(game: Game) -> HouseRules:
    return rules_of(game.ruleset.key, game.campaign)


def _unhurt_copy(sheet: Sheet) -> Sheet:
    """Return a fresh sheet with only the character form's numbers, the traits and daily needs."""
    dice = tuple(replace(pool, left=pool.total) for pool in sheet.dice)
    fresh = Sheet(sheet.max_hp, sheet.max_hp, dice, sheet.con, sheet.medicine, sheet.kits)
    return replace(fresh, traits=sheet.traits, needs=sheet.needs)


def start(rules: Game, party: Mapping[str, Sheet], haven: bool = False) -> Game:
    """Return a new game with the house rules of `rules`, and unhurt copies of the party."""
    ruleset, source = rules.ruleset, rules.campaign
    rule_settings = {setting.name for setting in ruleset.settings if not setting.is_preference}
    settings = {name: value for name, value in source.settings.items() if name in rule_settings}
    characters = {
        id: Character(id, name, _unhurt_copy(sheet), orders=_ORDERS)
        for id, (name, sheet) in enumerate(party.items(), 1)
    }
    new: Campaign = Campaign(ruleset.clock.start, characters, settings=settings, haven=haven)
    return ruleset.bind(replace(new, house_rules=source.house_rules))


def with_sheets(game: Game, sheets: Mapping[int, Sheet]) -> Game:
    """Return the game with only these characters, on these sheets."""
    party = game.campaign.characters
    characters = {id: replace(party[id], sheet=sheet) for id, sheet in sheets.items()}
    return game.ruleset.bind(replace(game.campaign, characters=characters))


def sheets_of(game: Game) -> list[Sheet]:
    return [character.sheet for character in game.campaign.characters.values()]


def play(game: Game, script: Script, dice: Dice) -> tuple[Game, int]:
    """Run a script. Return the game after it, and how many times anyone fell to 0 HP."""
    falls = 0
    for step in simulation.simulate(game, lambda _: script, dice):
        pairs = zip(sheets_of(game), sheets_of(step.game), strict=True)
        game, falls = step.game, falls + sum(was.hp > 0 and not now.hp for was, now in pairs)
    return game, falls


def _best_first_aid(game: Game, patient: int) -> GiveFirstAid | None:
    """Return first aid by the best able healer, preferring a kit. None if nobody is able."""
    house = house_of(game)
    able = [c for c in game.campaign.living if c.sheet.status(house).can_give_aid]
    if not able:
        return None
    healer = max(able, key=lambda c: (c.sheet.kits > 0, c.sheet.medicine))
    with_kit = "both" if house.kit_and_check == "wakes" else "kit"
    return GiveFirstAid(patient, with_kit if healer.sheet.kits else "check", healer.id)


def _help_the_dying(game: Game) -> Script:
    """Play rounds until nobody is dying: each rolls a death save, and then gets first aid."""
    for _ in range(_MOST_ROUNDS):
        if not (dying := [c.id for c in game.campaign.characters.values() if c.sheet.dying]):
            break
        for id in dying:
            game = yield DeathSave(id)
            if game.campaign.characters[id].sheet.dying and (aid := _best_first_aid(game, id)):
                game = yield aid
    return game


def blows_per_fight(members: int) -> int:
    return (members + 1) // 2


def average_blow(party: Sequence[Sheet], pace: Pace) -> float:
    """Return the average damage of one blow, which grows with the party's max HP and the pace."""
    return max(1, sum(sheet.max_hp for sheet in party) / len(party) * BLOW_PERCENT[pace] / 100)


def _roll_blows(game: Game, pace: Pace, dice: Dice) -> Iterator[Damage]:
    """Yield a fight's blows, on random targets. They do not depend on the house rules."""
    party = game.campaign.characters
    blows = blows_per_fight(len(party))
    average = average_blow(sheets_of(game), pace)
    targets = dice.roll(Throw(blows, len(party), "Target"))
    sizes = dice.roll(Throw(blows, 101, "Size"))
    criticals = dice.roll(Throw(blows, CRITICAL_ONE_IN, "Critical"))
    for target, size, critical in zip(targets, sizes, criticals, strict=True):
        amount = max(1, round(average * (49 + size) / 100))  # from half to one and a half
        amount, kind = (2 * amount, "critical") if critical == CRITICAL_ONE_IN else (amount, None)
        yield Damage(list(party)[target - 1], str(min(MAX_AMOUNT, amount)), kind)


def _fight(game: Game, blows: Iterator[Damage]) -> Script:
    """Take the blows. Afterwards, a conscious character gives a potion to anyone still down."""
    for blow in blows:
        if any(c.id == blow.who for c in game.campaign.living):
            game = yield from _help_the_dying((yield blow))
    for id in [c.id for c in game.campaign.living if c.sheet.down]:
        if giver := next((c for c in game.campaign.living if not c.sheet.down), None):
            amount = "rolled" if house_of(game).potions == "rolled" else "max"
            game = yield Heal(id, "potion", giver.id, amount)
    return (yield from _help_the_dying(game))


def _take_rest(game: Game, kind: RestKind) -> Script:
    """Ask for, approve and finish a rest, helping anyone whom it leaves dying."""
    if not game.campaign.living:
        return game
    yield AskRest(kind.key)
    game = yield from _help_the_dying((yield Approve()))
    if game.campaign.rest:
        game = yield Finish()
    return (yield from _help_the_dying(game))


def available_rests(game: Game) -> list[RestKind]:
    """Return the kinds of rest allowed here, long first. Any other that needs a GM is left out."""
    house = house_of(game)
    kinds = [kind for kind in house.rests.values() if house.allows_here(kind.where)]
    kinds = [kind for kind in kinds if kind.asked_by == "anyone" or kind.key == "long"]
    return sorted(kinds, key=lambda kind: (kind.key != "long", not kind.is_long))


def nightly_sleep(game: Game) -> RestKind | None:
    """Return the best sleep allowed here that fits in a day, or else another rest that fits."""
    fitting = [kind for kind in available_rests(game) if kind.length <= DAY]
    return max(fitting, key=lambda kind: kind.is_sleep, default=None)


def midday_rest(game: Game) -> RestKind | None:
    """Return the rest to take between two fights: the first allowed here that is not a sleep."""
    return next((kind for kind in available_rests(game) if not kind.is_sleep), None)


def _rest_would_help(kind: RestKind, sheet: Sheet, house: HouseRules) -> bool:
    heals = kind.hp.constant != 0 or (kind.spends_dice and sheet.dice_left)
    if heals and sheet.status(house).missing > NEGLIGIBLE_HP:
        return True
    return sheet.exhaustion > 0 and kind.exhaustion_lifted.constant != 0


def _pass_night(game: Game, kind: RestKind | None) -> Script:
    """Stay awake until bedtime, and rest until dawn. With no `kind`, stay awake until dawn."""
    awake = minutes_until(game.campaign.clock, DAWN) - (kind.length if kind else 0)
    if awake > 0:
        game = yield Advance(f"{awake}m", game.campaign.place, sleep=False)
        game = yield from _help_the_dying(game)
    return (yield from _take_rest(game, kind)) if kind else game


def fighting_day(game: Game, pace: Pace, dice: Dice) -> Script:
    """Play two fights, with a rest between them if it would help anyone, and then the night."""
    game = yield from _fight(game, _roll_blows(game, pace, dice))
    kind, house = midday_rest(game), house_of(game)
    if kind and any(_rest_would_help(kind, c.sheet, house) for c in game.campaign.living):
        game = yield from _take_rest(game, kind)
    game = yield from _fight(game, _roll_blows(game, pace, dice))
    return (yield from _pass_night(game, nightly_sleep(game)))


def _restocked(game: Game, days: int) -> Game:
    """Return the game with enough of each supply in every pack for `days`, and some to spare."""
    house = house_of(game)

    def filled(sheet: Sheet) -> Sheet:
        enough = {name: (_SPARE_DAYS + days) * max(1, sheet.need(name)) for name in house.supplies}
        return sheet.with_counters({k: max(house.counters[k], n) for k, n in enough.items()})

    return with_sheets(game, {id: filled(c.sheet) for id, c in game.campaign.characters.items()})


def quiet_days(
    game: Game, kind: RestKind | None, dice: Dice, days: int, fed: bool = True
) -> Iterator[Game]:
    """Yield the game after each rest of this `kind`, with no fights, for `days` or until all die.

    With no `kind`, the party stays awake. If `fed`, supplies are restocked before each rest.
    """
    end = game.campaign.clock + (days - 1) * DAY
    while game.campaign.living and game.campaign.clock <= end:
        if fed and game.has_supplies():
            game = _restocked(game, kind.length // DAY if kind else 0)
        game, _ = play(game, _pass_night(game, kind), dice)
        yield game
