"""A forecast's statistics. Each is exact if it can be, or else sampled, with a margin of error.

Each has a fixed share of the work budget, so rules that are costly to run get fewer samples.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import compress, repeat
from math import ceil, inf, sqrt
from statistics import fmean, stdev

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import budget
from bot.engine.actions import Action, Damage
from bot.engine.dice.probability import outcomes
from bot.engine.dice.rolls import Dice, Faces, Judge, Throw
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.engine.state import DAY, MAX_DAYS
from bot.games.dnd5e.actions import DeathSave
from bot.games.dnd5e.commands import first_aid
from bot.games.dnd5e.commands.forecast import playing
from bot.games.dnd5e.commands.forecast.playing import Pace, SeededDice, house_of, sheets_of
from bot.games.dnd5e.house_rules import loading
from bot.games.dnd5e.house_rules.event_rules import EventRule
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.layer import to_toml
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import Injure, Say, effects_present
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.patient import NEGLIGIBLE_HP
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import table_layer
from bot.games.dnd5e.text.house_rule_text import names_read_by
from bot.play import simulation

WEEKS, MONTH = 200, 30
LONGEST_JOURNEY = 60  # days
NEVER = inf

FORECAST_STEPS, _FIGURE_STEPS = 2_000_000, 100_000  # steps of the budget; the first takes about 2 s
_Z = 1.96  # for a 95% confidence interval
_MOST_FALLS, _MOST_WAITS, _MOST_MONTHS = 2000, 50, 3
_MOST_SAVES = 60  # in one fall
_MOST_OUTCOMES = 1000  # outcomes of one throw, for an exact figure
_MOST_FUTILE_RESTS = 10  # in a row that heal nothing, before recovery counts as never
_DYING_EVENTS = {"death-save", "fails-save", "would-die", "stabilised", "wakes"}
_FALL_EVENTS = {"damaged", "falls", *_DYING_EVENTS}


class Figure(Struct, frozen=True):
    """A statistic, with its margin of error and samples unless it is exact."""

    value: float
    margin: float | None = None
    samples: Sequence[float] = ()


def average(samples: Sequence[float]) -> Figure:
    """Return the mean, with a margin from Student's t. One sample has an infinite margin."""
    if (freedom := len(samples) - 1) < 1:
        return Figure(samples[0], inf, samples)
    t = _Z + 2.4 / freedom + 3.3 / freedom**2 + 5 / freedom**4  # within 1% of its table
    return Figure(fmean(samples), t * stdev(samples) / sqrt(len(samples)), samples)


def proportion(happened: Sequence[bool]) -> Figure:
    """Return the proportion true, with the wider side of Wilson's interval, so 0% has a margin."""
    n, seen = len(happened), fmean(happened)
    middle = (n * seen + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * sqrt(n * seen * (1 - seen) + _Z**2 / 4) / (n + _Z**2)
    return Figure(seen, abs(middle - seen) + reach, happened)


def significant_change(before: Figure, after: Figure) -> float:
    """Return the change in a figure, or 0 if that is within its margin of error.

    The samples are compared in pairs, since each pair had the same dice.
    """
    if not (before.samples or after.samples):
        return after.value - before.value
    pairs = zip(*(f.samples or repeat(f.value) for f in (before, after)), strict=False)
    moved = average([later - earlier for earlier, later in pairs])
    return moved.value if abs(moved.value) > (moved.margin or 0) else 0


class _NotExact(Exception):
    """There are too many outcomes to work out an exact figure."""


class _LimitedDice(Struct):
    """Dice that raise `_NotExact` for a throw with more than `most` outcomes."""

    dice: Dice
    most: int

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        if throw.sides**throw.count > self.most:
            raise _NotExact
        return self.dice.roll(throw, judge)


# The chance of dying after a fall to 0 HP


def _sheets_at_1_hp(game: Game) -> dict[int, Sheet]:
    """Return each sheet by id, on 1 HP and with Relentless used, so that any damage is a fall."""
    characters = game.campaign.characters
    return {id: replace(c.sheet, hp=1, relentless_used=True) for id, c in characters.items()}


def _sheet_after(game: Game, id: int, sheet: Sheet, action: Action, dice: Dice) -> Sheet:
    """Return a character's sheet after an action, with nobody else in the campaign."""
    budget.spend(150)
    alone = playing.with_sheets(game, {id: sheet})
    return sheets_of(simulation.step(alone, action, dice).game)[0]


def _only_injures(rule: EventRule, house: HouseRules) -> bool:
    """Return whether the rule does nothing but give injuries and add lines to the card."""
    effects = (effect for each in house.effects_of(rule) for effect in effects_present(each, house))
    return all(isinstance(effect, Injure | Say) for effect in effects)


def _with_only_rules(game: Game, kept: Iterable[bool]) -> Game:
    """Return the game with only those of its event rules whose flag in `kept` is true."""
    layer = loading.inline_ready_made(game.ruleset.key, table_layer(game.campaign))
    text = to_toml(replace(layer, settings={}, rules=tuple(compress(layer.rules, kept))))
    return game.ruleset.bind(replace(game.campaign, house_rules=text))


def _without_injury_rules(game: Game) -> Game:
    """Drop rules that only injure, which multiply the outcomes, unless injuries affect a fall."""
    house = house_of(game)
    if not any(_only_injures(rule, house) for rule in house.rules):
        return game
    others = [r for r in house.rules if r.when in _FALL_EVENTS and not _only_injures(r, house)]
    may_depend_on_injuries = (r.save or r.only_if or names_read_by(r, house) for r in others)
    if house.death_save_dc.names or any(may_depend_on_injuries):
        return game
    return _with_only_rules(game, (not _only_injures(rule, house) for rule in house.rules))


def _death_chance(game: Game, id: int, at_1_hp: Sheet) -> Fraction:
    """Return the chance that 1 damage at 1 HP kills the character unaided, or raise `_NotExact`."""
    house = house_of(game)

    @cache
    def outcomes_after(sheet: Sheet, action: Action) -> dict[Sheet, Fraction]:
        play = partial(_sheet_after, game, id, sheet, action)
        return outcomes(lambda dice: play(_LimitedDice(dice, _MOST_OUTCOMES)))

    chances = outcomes_after(at_1_hp, Damage(id, "1"))
    if not (house.death_save_dc.has_dice or any(r.when in _DYING_EVENTS for r in house.rules)):
        # No house rule acts during the saves, so the far quicker sum that /odds uses will do.
        budget.spend(2500 * len(chances))
        scene = Scene(house, MIDDLING_DICE, game.campaign.clock)
        deaths = (p * first_aid.death_chance_unaided(s, scene) for s, p in chances.items())
        return sum(deaths, Fraction(0))
    dead = Fraction(0)
    for _ in range(_MOST_SAVES):
        next_chances: dict[Sheet, Fraction] = defaultdict(Fraction)
        for sheet, chance in chances.items():
            dead += chance * sheet.dead
            for end, part in outcomes_after(sheet, DeathSave(id)).items() if sheet.dying else ():
                budget.spend(10)
                next_chances[end] += chance * part
        if not (chances := next_chances):
            return dead
    raise _NotExact


def exact_fall_deaths(game: Game, steps: int) -> Figure | None:
    """Return the party's mean chance to die of a fall unaided, or None if it is too costly."""
    game = _without_injury_rules(game)
    with suppress(_NotExact), budget.allowance(steps):
        return Figure(fmean(_death_chance(game, *each) for each in _sheets_at_1_hp(game).items()))
    return None


def fall_deaths(games: Sequence[Game]) -> list[Figure | None]:
    """Return each game's chance that a fall to 0 HP kills, or None where it is too costly.

    The figures are all exact, or else all sampled with the same dice.
    """
    exact = [exact_fall_deaths(game, 6 * _FIGURE_STEPS) for game in games]
    return exact if all(exact) else [_sampled_fall_deaths(game) for game in games]


def _sampled_fall_deaths(game: Game) -> Figure | None:
    party, died = list(_sheets_at_1_hp(game).items()), []
    with budget.allowance(2 * _FIGURE_STEPS):
        for number in range(_MOST_FALLS):
            (id, sheet), dice = party[number % len(party)], SeededDice(f"fall {number}")
            sheet = _sheet_after(game, id, sheet, Damage(id, "1"), dice)
            for _ in range(_MOST_SAVES):
                if sheet.dying:
                    sheet = _sheet_after(game, id, sheet, DeathSave(id), dice)
            died.append(sheet.dead)
    return proportion(died) if died else None


# The days to recover, and until supplies run out


class Wait(Struct, frozen=True):
    """The days until something happens, if it does, and the chance that it never does.

    `speed` is 1 over the days, and 0 for never, so that any two waits can be compared.
    """

    days: Figure
    speed: Figure
    never: Figure | None = None


def _measure_wait(days_until: Callable[[Dice], float], steps: int, exact_only: bool) -> Wait | None:
    """Sample `days_until`, or run it once if it rolls no dice.

    Return None if no run finishes within the budget of `steps`, or one rolls though `exact_only`.
    """
    waits: list[float] = []
    with suppress(_NotExact, Refusal), budget.allowance(steps):
        for number in range(_MOST_WAITS):
            dice = SeededDice(f"wait {number}")
            waits.append(days_until(_LimitedDice(dice, 0) if exact_only else dice))
            if not dice.were_rolled:
                return Wait(Figure(waits[0]), Figure(1 / waits[0]))
    if not waits:
        return None
    ended = [days for days in waits if days != NEVER]
    never = proportion([days == NEVER for days in waits])
    speed = average([1 / days for days in waits])
    return Wait(average(ended) if ended else Figure(NEVER), speed, never if never.value else None)


def _days_between(start: Game, end: Game) -> int:
    """Return the days between the two games' clocks, rounded up, and at least 1."""
    return max(1, ceil((end.campaign.clock - start.campaign.clock) / DAY))


def _nights_to_full(game: Game, kind: RestKind | None, dice: Dice) -> float:
    """Count the nights from 1 HP until all are within 1 HP of full, or return `NEVER`.

    The last 1 HP is worth no Hit Die. With no `kind` of rest, the party stays awake.
    """
    hurt = {id: replace(c.sheet, hp=1) for id, c in game.campaign.characters.items()}
    best = stalled = 0
    for morning in playing.quiet_days(playing.with_sheets(game, hurt), kind, dice, MAX_DAYS):
        sheets = sheets_of(morning)
        if all(sheet.hp >= sheet.max_hp - NEGLIGIBLE_HP and sheet.hp for sheet in sheets):
            return _days_between(game, morning)
        hp = sum(sheet.hp for sheet in sheets)
        best, stalled = (hp, 0) if hp > best else (best, stalled + 1)
        if stalled == _MOST_FUTILE_RESTS or any(sheet.dead for sheet in sheets):
            break
    return NEVER


def recovery(game: Game, steps: int = 2 * _FIGURE_STEPS, exact_only: bool = False) -> Wait | None:
    """Return the nights from 1 HP to full, by nightly sleep or a longer rest if that is faster.

    Return None if that costs over `steps` of the budget, or with `exact_only` if it needs dice.
    """
    over_a_day = [kind for kind in playing.available_rests(game) if kind.length > DAY]
    kinds = [playing.nightly_sleep(game), *over_a_day[:1]]
    each = steps // len(kinds)
    waits = [_measure_wait(partial(_nights_to_full, game, k), each, exact_only) for k in kinds]
    if not all(waits):
        return None
    return min(filter(None, waits), key=lambda w: NEVER if w.never else w.days.value)


def _days_until_hunger(game: Game, dice: Dice) -> float:
    """Count the days until someone lacks a supply, or return `NEVER` after `LONGEST_JOURNEY`."""
    kind = playing.nightly_sleep(game)
    for morning in playing.quiet_days(game, kind, dice, LONGEST_JOURNEY, fed=False):
        if any(sheet.without for sheet in sheets_of(morning)):
            return _days_between(game, morning)
    return NEVER


def supplies_run_out(game: Game) -> Wait | None:
    """Return the days until someone goes without, if no supplies are found. None if too costly."""
    return _measure_wait(partial(_days_until_hunger, game), 2 * _FIGURE_STEPS, exact_only=False)


# A quiet month


class Month(Struct, frozen=True):
    """The result of a quiet month: the first day of each harm, such as "dead", and days played."""

    harms: Mapping[str, int]
    days: int


def quiet_month(game: Game, steps: int = _FIGURE_STEPS, length: int = MONTH) -> Month:
    """Play `length` days, well supplied and with no fights. Repeat if lucky dice may hide harm."""
    harms, days = dict[str, int](), Counter[int]()
    with suppress(Refusal), budget.allowance(steps):
        for number in range(_MOST_MONTHS):
            dice = SeededDice(f"month {number}")
            for morning in playing.quiet_days(game, playing.nightly_sleep(game), dice, length):
                days[number] = _days_between(game, morning)
                for sheet in sheets_of(morning):
                    ills = {"exhausted": sheet.exhaustion, "injured": sheet.injuries}
                    for harm in ["dead"] if sheet.dead else filter(ills.get, ills):
                        harms.setdefault(harm, days[number])
            if harms or not dice.were_rolled:
                break
    return Month(harms, days[0])


def rule_that_harms(game: Game, month: Month) -> EventRule | None:
    """Return the event rule that causes a month's first harm, or None if none is found in time."""
    (harm, day), rules = next(iter(month.harms.items())), house_of(game).rules
    with budget.allowance(2 * _FIGURE_STEPS):
        for kept in reversed(range(len(rules))):
            budget.spend(500 * kept)  # for parsing the rules
            without = quiet_month(_with_only_rules(game, [True] * kept), length=day)
            if harm not in without.harms and without.days >= day:
                return rules[kept]
    return None


# Weeks of fighting


class Week(Struct, frozen=True):
    """The result of one week. The dead count as 0 HP. Exhaustion and injuries are per survivor."""

    killed: bool
    falls: int
    hp: Sequence[float]  # each morning, as a share of the party's usual max HP
    exhaustion: float
    injuries: float


def _play_week(game: Game, pace: Pace, number: int) -> Week:
    """Play a week of fighting. The same `number` always has the same dice."""
    full, falls, hp = sum(sheet.max_hp for sheet in sheets_of(game)), 0, []
    for day in range(playing.WEEK):
        dice = SeededDice(f"week {number}, day {day}")
        game, fallen = playing.play(game, playing.fighting_day(game, pace, dice), dice)
        falls += fallen
        hp.append(sum(sheet.hp for sheet in sheets_of(game)) / full)
    living = [sheet for sheet in sheets_of(game) if not sheet.dead]
    exhaustion = fmean([sheet.exhaustion for sheet in living] or [0])
    injuries = fmean([len(sheet.injuries) for sheet in living] or [0])
    return Week(len(living) < len(sheets_of(game)), falls, hp, exhaustion, injuries)


def play_weeks(
    games: Sequence[Game],
    pace: Pace,
    steps: int = FORECAST_STEPS,
    progress: Callable[[int], object] = int,
) -> list[Sequence[Week]]:
    """Play the same weeks in each game, as many as `steps` allows, and return a list for each.

    Return no lists if no week was finished. `progress` is given the count of weeks after each one.
    """
    played: list[list[Week]] = []
    with budget.allowance(steps):
        for number in range(WEEKS):
            played.append([_play_week(game, pace, number) for game in games])
            progress(len(played))
    return list(zip(*played, strict=True))
