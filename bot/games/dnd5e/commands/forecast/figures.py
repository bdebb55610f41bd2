"""A forecast's figures. Each is exact if it can be, and otherwise sampled, with its margin.

Each has an allowance of the budget, and costly rules get fewer samples out of it.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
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
from bot.games.dnd5e.house_rules.layer import written
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules.effects import Injure, Say, formulas_in, given
from bot.games.dnd5e.rules.formulas import MIDDLING_DICE, Scene
from bot.games.dnd5e.rules.patient import ALMOST_NOTHING
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import own_layer
from bot.play import simulation

WEEKS, MONTH = 200, 30
LONGEST_JOURNEY = 60  # days
NEVER = inf

FOR_ALL, _FOR_A_FIGURE = 4_300_000, 100_000  # of the budget; the first is under five seconds
_Z = 1.96  # 19 times in 20, the truth is within the margin
_MOST_FALLS, _MOST_WAITS, _MOST_MONTHS = 2000, 50, 3
_MOST_SAVES = 60  # in one fall
_MOST_FACES = 1000  # the ways for one throw to fall, if each is to be tried
_STALLED = 10  # rests in a row that heal nothing
_WHILE_DYING = {"death-save", "fails-save", "would-die", "stabilised", "wakes"}
_IN_A_FALL = {"damaged", "falls", *_WHILE_DYING}


class Figure(Struct, frozen=True):
    """One that is exact has no margin."""

    value: float
    margin: float | None = None


def average(samples: Sequence[float]) -> Figure:
    """Return the mean, with Student's margin. One sample cannot say how far out it is."""
    if (freedom := len(samples) - 1) < 1:
        return Figure(samples[0], inf)
    t = _Z + 2.4 / freedom + 3.3 / freedom**2 + 5 / freedom**4  # within 1% of its table
    return Figure(fmean(samples), t * stdev(samples) / sqrt(len(samples)))


def share(happened: Sequence[bool]) -> Figure:
    """Return how often, with the far side of Wilson's interval: even 0 in 200 has a margin."""
    n, seen = len(happened), fmean(happened)
    middle = (n * seen + _Z**2 / 2) / (n + _Z**2)
    reach = _Z * sqrt(n * seen * (1 - seen) + _Z**2 / 4) / (n + _Z**2)
    return Figure(seen, abs(middle - seen) + reach)


class _NotExact(Exception):
    """There are too many ways for it to go."""


class _FewDice(Struct):
    """Dice that give up on a throw with more than `most` ways to fall."""

    dice: Dice
    most: int

    def roll(self, throw: Throw, judge: Judge = tuple) -> Faces:
        if throw.sides**throw.count > self.most:
            raise _NotExact
        return self.dice.roll(throw, judge)


# A fall


def _on_1_hp(game: Game) -> dict[int, Sheet]:
    characters = game.campaign.characters
    return {id: replace(c.sheet, hp=1, relentless_used=True) for id, c in characters.items()}


def _after(game: Game, id: int, sheet: Sheet, action: Action, dice: Dice) -> Sheet:
    """Return what an action makes of someone who is alone."""
    budget.spend(150)
    alone = playing.with_sheets(game, {id: sheet})
    return sheets_of(simulation.step(alone, action, dice).game)[0]


def _only_injures(rule: EventRule, house: HouseRules) -> bool:
    effects = (effect for each in house.effects_of(rule) for effect in given(each, house))
    return all(isinstance(effect, Injure | Say) for effect in effects)


def _could_read_an_injury(rule: EventRule, house: HouseRules) -> bool:
    formulas = [formula for each in house.effects_of(rule) for formula in formulas_in(each)]
    return bool(rule.save or rule.only_if or any(formula.names for formula in formulas))


def _without_injuries(game: Game) -> Game:
    """Drop the rules that only injure, if that cannot change a fall. Their tables fork the most."""
    house = house_of(game)
    others = [r for r in house.rules if r.when in _IN_A_FALL and not _only_injures(r, house)]
    if house.death_save_dc.names or any(_could_read_an_injury(rule, house) for rule in others):
        return game
    own = loading.spelled_out(house.preset.key, own_layer(game.campaign))
    known = loading.known_in(loading.stacked(house.preset.key, own))
    kept = (rule for rule in own.rules if not _only_injures(loading.event_rule(rule, known), house))
    text = written(replace(own, settings={}, rules=tuple(kept)))
    return game.ruleset.bind(replace(game.campaign, house_rules=text))


def _doom(game: Game, id: int, standing: Sheet) -> Fraction:
    """Return the chance that a fall kills them, over every way that its dice can go."""
    house = house_of(game)

    @cache
    def ends(sheet: Sheet, action: Action) -> dict[Sheet, Fraction]:
        return outcomes(lambda dice: _after(game, id, sheet, action, _FewDice(dice, _MOST_FACES)))

    spread = ends(standing, Damage(id, "1"))
    if not (house.death_save_dc.has_dice or any(r.when in _WHILE_DYING for r in house.rules)):
        # Nothing but the saves themselves is left, which /odds works out far sooner.
        budget.spend(2500 * len(spread))
        scene = Scene(house, MIDDLING_DICE, game.campaign.clock)
        return sum((p * first_aid.death_alone(s, scene) for s, p in spread.items()), Fraction(0))
    dead = Fraction(0)
    for _ in range(_MOST_SAVES):
        later: dict[Sheet, Fraction] = defaultdict(Fraction)
        for sheet, chance in spread.items():
            dead += chance * sheet.dead
            for end, part in ends(sheet, DeathSave(id)).items() if sheet.dying else ():
                budget.spend(10)
                later[end] += chance * part
        if not (spread := later):
            return dead
    raise _NotExact


def exact_fall(game: Game, steps: int) -> Figure | None:
    """Return the chance that a fall with no help kills, on average over the party."""
    if any(_only_injures(rule, house_of(game)) for rule in house_of(game).rules):
        game = _without_injuries(game)
    with suppress(_NotExact), budget.allowance(steps):
        return Figure(fmean(_doom(game, id, sheet) for id, sheet in _on_1_hp(game).items()))
    return None


def fall(game: Game) -> Figure | None:
    if exact := exact_fall(game, 8 * _FOR_A_FIGURE):
        return exact
    party, died = list(_on_1_hp(game).items()), []
    with budget.allowance(2 * _FOR_A_FIGURE):
        for number in range(_MOST_FALLS):
            (id, sheet), dice = party[number % len(party)], SeededDice(f"fall {number}")
            sheet = _after(game, id, sheet, Damage(id, "1"), dice)
            for _ in range(_MOST_SAVES):
                if sheet.dying:
                    sheet = _after(game, id, sheet, DeathSave(id), dice)
            died.append(sheet.dead)
    return share(died) if died else None


# Counting days


class Wait(Struct, frozen=True):
    """The days until something, when it comes at all, and how often it never does."""

    days: Figure
    never: Figure | None = None


def _wait(days_until: Callable[[Dice], float], steps: int, exact_only: bool) -> Wait | None:
    """Return the wait. It is exact if no die has a say in it."""
    waits: list[float] = []
    with suppress(_NotExact, Refusal), budget.allowance(steps):
        for number in range(_MOST_WAITS):
            dice = SeededDice(f"wait {number}")
            waits.append(days_until(_FewDice(dice, 0) if exact_only else dice))
            if not dice.were_rolled:
                return Wait(Figure(waits[0]))
    if not (ended := [days for days in waits if days != NEVER]):
        return Wait(Figure(NEVER)) if waits else None
    never = share([days == NEVER for days in waits])
    return Wait(average(ended), never if never.value else None)


def _days_between(start: Game, end: Game) -> int:
    return ceil((end.campaign.clock - start.campaign.clock) / DAY)


def _nights_to_full(game: Game, kind: RestKind | None, dice: Dice) -> float:
    """Count the nights until all are at most 1 HP short, on which no Hit Die is spent."""
    hurt = {id: replace(c.sheet, hp=1) for id, c in game.campaign.characters.items()}
    best = stalled = 0
    for morning in playing.quiet_days(playing.with_sheets(game, hurt), kind, dice, MAX_DAYS):
        sheets = sheets_of(morning)
        if all(sheet.hp >= sheet.max_hp - ALMOST_NOTHING and sheet.hp for sheet in sheets):
            return _days_between(game, morning)
        hp = sum(sheet.hp for sheet in sheets)
        best, stalled = (hp, 0) if hp > best else (best, stalled + 1)
        if stalled == _STALLED or any(sheet.dead for sheet in sheets):
            break
    return NEVER


def recovery(game: Game, steps: int = 2 * _FOR_A_FIGURE, exact_only: bool = False) -> Wait | None:
    """Return the nights from 1 HP to full: by sleeping each night, or by a longer rest."""
    kinds = [playing.nightly_sleep(game), *filter(None, [playing.longer_sleep(game)])]
    each = steps // len(kinds)
    waits = [_wait(partial(_nights_to_full, game, kind), each, exact_only) for kind in kinds]
    if not all(waits):
        return None
    return min(filter(None, waits), key=lambda w: NEVER if w.never else w.days.value)


def _days_to_go_without(game: Game, dice: Dice) -> float:
    kind = playing.nightly_sleep(game)
    for morning in playing.quiet_days(game, kind, dice, LONGEST_JOURNEY, fed=False):
        if any(sheet.without for sheet in sheets_of(morning)):
            return _days_between(game, morning)
    return NEVER


def supplies_run_out(game: Game) -> Wait | None:
    """Return the day at whose end someone first goes without, if the party finds no more."""
    return _wait(partial(_days_to_go_without, game), 2 * _FOR_A_FIGURE, exact_only=False)


# A quiet month


class Month(Struct, frozen=True):
    """The first day on which anyone was exhausted, injured or dead, and how many were played."""

    harms: Mapping[str, int]
    days: int


def quiet_month(game: Game, steps: int = _FOR_A_FIGURE) -> Month:
    """Play a fed party that fights nothing. If dice have a say, play it again with others."""
    harms, days = dict[str, int](), Counter[int]()
    with suppress(Refusal), budget.allowance(steps):
        for number in range(_MOST_MONTHS):
            dice = SeededDice(f"month {number}")
            for morning in playing.quiet_days(game, playing.nightly_sleep(game), dice, MONTH):
                days[number] = _days_between(game, morning)
                for sheet in sheets_of(morning):
                    ills = {"exhausted": sheet.exhaustion, "injured": sheet.injuries}
                    for harm in ["dead"] if sheet.dead else filter(ills.get, ills):
                        harms.setdefault(harm, days[number])
            if harms or not dice.were_rolled:
                break
    return Month(harms, days[0])


# Weeks of fighting


class Week(Struct, frozen=True):
    """How one week went. The dead have no HP, and the other two are for each survivor."""

    killed: bool
    hp: tuple[float, ...]  # each morning, as a share of the party's usual max HP
    exhaustion: float
    injuries: float


def _week(game: Game, pace: Pace, number: int) -> Week:
    full = sum(sheet.max_hp for sheet in sheets_of(game))
    mornings = [sheets_of(morning) for morning in playing.week(game, pace, number)]
    living = [sheet for sheet in mornings[-1] if not sheet.dead]
    return Week(
        len(living) < len(mornings[-1]),
        tuple(sum(sheet.hp for sheet in sheets) / full for sheets in mornings),
        fmean([sheet.exhaustion for sheet in living] or [0]),
        fmean([len(sheet.injuries) for sheet in living] or [0]),
    )


class Weeks(Struct, frozen=True):
    played: int
    kills: Figure
    mornings: Sequence[float]
    hp: Figure
    exhaustion: Figure
    injuries: Figure


def _summed_up(weeks: Sequence[Week]) -> Weeks:
    return Weeks(
        len(weeks),
        share([week.killed for week in weeks]),
        [fmean(morning) for morning in zip(*(week.hp for week in weeks), strict=True)],
        average([week.hp[-1] for week in weeks]),
        average([week.exhaustion for week in weeks]),
        average([week.injuries for week in weeks]),
    )


def weeks(
    games: Sequence[Game], pace: Pace, steps: int = FOR_ALL, progress: Callable[[int], object] = int
) -> list[Weeks]:
    """Play the same weeks in each game. Return nothing if the allowance has no room for one."""
    played: list[list[Week]] = []
    with budget.allowance(steps):
        for number in range(WEEKS):
            played.append([_week(game, pace, number) for game in games])
            progress(len(played))
    return [_summed_up(column) for column in zip(*played, strict=True)]
