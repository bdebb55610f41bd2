"""Try these rules: the forecast's card, and the short forecast shown when a house rule changes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from math import ceil, inf
from statistics import fmean
from typing import Any, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import HouseRule, LoadRules, Move, Reusable
from bot.engine.budget import Budget
from bot.engine.cards import Button, Card, Line, MorningsChart, Row, Section, Strong
from bot.engine.formatting import count, join_and
from bot.engine.prompts import checksum
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Game
from bot.games.dnd5e.commands.forecast import figures, playing
from bot.games.dnd5e.commands.forecast.figures import NEVER, Figure, Month, Wait, Week
from bot.games.dnd5e.commands.forecast.playing import Pace, house_of
from bot.games.dnd5e.house_rules.kinds import format_rest_name
from bot.games.dnd5e.house_rules.layer import Layer, to_toml
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Turn5e, table_layer
from bot.games.dnd5e.text import rule_text
from bot.play import simulation
from bot.play.place import PLACES

T = TypeVar("T")

_MOST_CHARACTERS = 8
# Steps of the budget when a rule changes: for each exact figure, and each place's quiet month.
_EXACT_STEPS, _MONTH_STEPS = 25_000, 80_000
_UNKNOWN = "too much to work out"


class TryRules(Reusable, frozen=True):
    """Compare the current rules with the preset, or with `other`, a former or proposed rules file.

    With no `haven`, the party stays where it is. For proposed rules, `previewed` is the checksum of
    the warning that Confirm accepts. For former rules, it is that of the rules that replaced them.
    """

    slow = True
    forecasts = True
    beside: Literal["preset", "former", "proposed"] = "preset"
    other: str = ""
    pace: Pace = "hard"
    haven: bool | None = None
    details: bool = False
    previewed: int = 0


def rules_checksum(campaign: Campaign5e) -> int:
    return checksum((sorted(campaign.settings.items()), campaign.house_rules))


def button(beside: Literal["former", "proposed"], other: Layer, previewed: int = 0) -> Button:
    """Return a Try these rules button for `other`. `TryRules` explains the parameters."""
    return Button("Try these rules", TryRules(beside, to_toml(other), previewed=previewed))


# The figures in words


class _Formatter(Struct, frozen=True):
    """Writes figures for a card, with their margins of error if `margins` is set."""

    margins: bool = False

    def _margin(self, figure: Figure, scale: int, digits: int) -> str:
        """Return text such as " (±3)", multiplied by `scale`, or "" if no margin is to be shown."""
        if figure.margin is None or not self.margins:
            return ""
        if figure.margin == inf:
            return " (one try)"
        return f" (±{ceil(figure.margin * scale * 10**digits) / 10**digits:.{digits}f})"

    def percent(self, figure: Figure) -> str:
        if figure.margin is None and 0 < figure.value < 1:
            return f"{min(max(figure.value, 0.001), 0.999):.1%}"
        return f"{figure.value:.0%}{self._margin(figure, 100, 0)}"

    def number(self, figure: Figure) -> str:
        return f"{figure.value:.1f}{self._margin(figure, 1, 1)}" if figure.value else "0"

    def _format_wait(self, wait: Wait, words: str, never: str) -> str:
        """Return `words` with any margin and chance of no end, or `never` for an endless wait."""
        if wait.days.value == NEVER:
            return never
        if wait.never and wait.never.value > 0.5 and not self.margins:
            return f"usually {never}"
        words += self._margin(wait.days, 1, 1) if wait.days.margin else ""
        return f"{words}, or {never}: {self.percent(wait.never)}" if wait.never else words

    def nights(self, wait: Wait) -> str:
        days = round(wait.days.value, 1)
        return self._format_wait(wait, f"{days:g} night{'s' * (days != 1)}", "never")

    def day(self, wait: Wait) -> str:
        later = f"not in {figures.LONGEST_JOURNEY} days"
        return self._format_wait(wait, f"day {round(wait.days.value, 1):g}", later)


def _format_harms(month: Month) -> str:
    return join_and([f"{harm} by day {day}" for harm, day in month.harms.items()])


class _Row(Struct, frozen=True):
    """A statistic under each set of rules, with a `verdict` if they differ beyond the margin."""

    heading: str
    figures: str
    verdict: str = ""


def _row(
    heading: str,
    columns: Sequence[T | None],
    format_value: Callable[[T], str],
    more: str = "",
    less: str = "",
    measure: Callable[[Any], Figure] = lambda figure: figure,
) -> _Row:
    """Return a row of `columns`, with the verdict `more` if `measure` rises, `less` if it falls.

    A column of None is a figure that was too costly to work out.
    """
    texts = [format_value(each) if each else _UNKNOWN for each in columns]
    differ = all(columns) and texts[0] != texts[-1]  # a change lost in rounding gets no verdict
    change = figures.significant_change(measure(columns[0]), measure(columns[-1])) if differ else 0
    return _Row(heading, " → ".join(texts), more if change > 0 else less if change < 0 else "")


def _place_suffix(games: Sequence[Game]) -> str:
    """Return " in the wild" or the like, if any of the rules depend on the place, or else ""."""
    matters = any(game.place_matters() for game in games)
    return f" {PLACES[games[0].campaign.place]}" if matters else ""


def _in_each_place(games: Sequence[Game]) -> Iterator[list[Game]]:
    """Yield the games in the wild, and again in a haven if any of their rules depend on it."""
    for haven in (False, True) if any(game.place_matters() for game in games) else (False,):
        yield [game.ruleset.bind(replace(game.campaign, haven=haven)) for game in games]


# The card


def _fall_row(falls: Sequence[Figure | None], fmt: _Formatter) -> _Row:
    verdicts = "a fall kills more often", "a fall kills less often"
    return _row("A fall that nobody helps kills", falls, fmt.percent, *verdicts)


def _recovery_row(games: Sequence[Game], waits: Sequence[Wait | None], fmt: _Formatter) -> _Row:
    verdicts = "the party recovers faster", "the party recovers more slowly"
    heading = f"From 1 HP to full{_place_suffix(games)}"
    return _row(heading, waits, fmt.nights, *verdicts, lambda wait: wait.speed)


def _supplies_row(games: Sequence[Game], companions: Mapping[str, Sheet], fmt: _Formatter) -> _Row:
    """Simulate each party in the wild, and return the row for the day that its supplies run out."""
    uncounted = Wait(Figure(NEVER), Figure(0))
    parties = [playing.start(game, {**_party_sheets(game), **companions}) for game in games]
    return _row(
        "Supplies run out in the wild",
        [figures.supplies_run_out(game) if game.has_supplies() else uncounted for game in parties],
        lambda wait: "not counted" if wait is uncounted else fmt.day(wait),
        "supplies run short",
        "supplies last longer",
        lambda wait: wait.speed,
    )


def _quiet_month_row(games: Sequence[Game]) -> _Row:
    """Simulate a month with no fights in each game, and return the row for its harm."""
    months = map(figures.quiet_month, games)
    return _row(
        f"A quiet month{_place_suffix(games)} harms",
        [month if month.harms or month.days >= figures.MONTH else None for month in months],
        lambda month: f"someone {_format_harms(month)}" if month.harms else "nobody",
        "even a quiet month does harm",
        "a quiet month does less harm",
        lambda month: Figure(sum(1 / day for day in month.harms.values())),
    )


def _week_rows(weeks: Sequence[Sequence[Week]], week: str, fmt: _Formatter) -> list[_Row]:
    """Return the rows for each game's weeks of fighting. `week` is words such as "a hard week"."""

    def means(measure: Callable[[Week], float]) -> list[Figure]:
        return [figures.average([measure(week) for week in column]) for column in weeks]

    hp, falls = means(lambda week: week.hp[-1]), means(lambda week: week.falls)
    tired, hurt = means(lambda week: week.exhaustion), means(lambda week: week.injuries)
    kills = [figures.proportion([week.killed for week in column]) for column in weeks]
    return [
        _row(f"HP after {week}", hp, fmt.percent, "HP holds up better", "HP wears down"),
        _row("Falls in the week", falls, fmt.number, "more people fall", "fewer people fall"),
        _row("Exhaustion a head", tired, fmt.number, "exhaustion builds up", "exhaustion eases"),
        _row("Injuries a head", hurt, fmt.number, "injuries build up", "injuries are fewer"),
        # With no spells this says little of a real table, so it never has a verdict.
        _row("The week kills someone", kills, fmt.percent),
    ]


def _hp_chart(names: Sequence[str], weeks: Sequence[Sequence[Week]]) -> MorningsChart:
    lines = {
        name: [fmean(week.hp[day] for week in column) for day in range(playing.WEEK)]
        for name, column in zip(names, weeks, strict=True)
    }
    alt = [f"{name}: {', '.join(f'{hp:.0%}' for hp in hps)}." for name, hps in lines.items()]
    title = "Party HP, morning by morning"
    return MorningsChart(f"{title}. {' '.join(alt)}", title, lines)


def _list_not_simulated(games: Sequence[Game]) -> list[str]:
    found = ["spells", "revival"]
    for game in games:
        house, taken = house_of(game), (playing.nightly_sleep(game), playing.midday_rest(game))
        if any(sheet.traits.healer for sheet in playing.sheets_of(game)):
            found.append("the Healer feat's own healing")
        if house.field_dice.constant != 0:
            found.append("Hit Dice outside rests")
        found += [f"the action “{action.rule.name}”" for action in house.actions.values()]
        here = (kind for kind in house.rests.values() if house.allows_here(kind.where))
        found += [format_rest_name(kind) for kind in here if kind not in taken]
    return list(dict.fromkeys(found))


def _assumptions_section(games: Sequence[Game], pace: Pace) -> Section:
    party = playing.sheets_of(games[0])
    blows = count(playing.blows_per_fight(len(party)), "blow")
    lines = [
        f"Each day has two fights, a short rest between if it helps, and the best sleep. A fight "
        f"is {blows} of about {playing.average_blow(party, pace):.0f} HP, on anyone. "
        f"1 in {playing.CRITICAL_ONE_IN} is critical.",
        "The fallen get first aid after one death save, and a potion after the fight. Rests spend "
        "Hit Dice and kits.",
        f"Left out: {join_and(_list_not_simulated(games))}.",
    ]
    return Section("The week", lines)


def _title_prefix(before: Game, after: Game) -> str:
    """Return how the card's title begins. It names a ready-made rule if only that differs."""
    was, now = table_layer(before.campaign), table_layer(after.campaign)
    ticked = set(was.use) ^ set(now.use)
    if len(ticked) != 1 or replace(was, use=now.use, based_on=now.based_on) != now:
        return "With these rules"
    (name,) = ticked
    return f"{'With' if name in now.use else 'Without'} {name.replace('-', ' ')}"


def forecast(
    columns: Mapping[str, Game],
    party: Mapping[str, Sheet],
    asked: TryRules,
    steps: int,
    progress: Callable[[int], object] = int,
    companions: Mapping[str, Sheet] | None = None,
) -> Card:
    """Return a card comparing how a party fares under two sets of rules, which `columns` names.

    The weeks of fighting get whatever the other figures leave of `steps` of the budget.
    `companions` count only towards the supplies.
    """
    names, fmt, pace = list(columns), _Formatter(asked.details), asked.pace
    games = [_start_game(game, party, bool(asked.haven)) for game in columns.values()]
    if no_difference := house_of(games[0]) == house_of(games[-1]):
        names, games = names[-1:], games[-1:]
    with Budget() as used:
        fall = _fall_row(figures.fall_deaths(games), fmt)
        recovery = _recovery_row(games, [figures.recovery(game) for game in games], fmt)
        quiet = [_quiet_month_row(placed) for placed in _in_each_place(games)]
        if any(game.has_supplies() for game in games):
            quiet.append(_supplies_row(games, companions or {}, fmt))
    week = f"{'an' if pace == 'easy' else 'a'} {pace} week{_place_suffix(games)}"
    weeks, why_no_weeks = [], _UNKNOWN
    try:
        weeks = figures.play_weeks(games, pace, steps - used.spent, progress)
    except Refusal as refused:
        why_no_weeks = f"it cannot be played to its end. {refused}"
    rows = [fall, recovery, *(_week_rows(weeks, week, fmt) if weeks else []), *quiet]
    changed = [row for row in rows if row.verdict]
    verdict = " and ".join(list(dict.fromkeys(row.verdict for row in changed))[:2])
    title = f"{_title_prefix(games[0], games[-1])}, {verdict or 'it is too close to call'}"
    if no_difference:
        title, changed = "There is no difference in the rules to compare", rows[:4]
    shown = rows if asked.details else changed
    lines: list[Line] = [(f"{row.heading}: ", Strong(row.figures)) for row in shown]
    if not weeks:
        lines.append(f"No figures for {week}: {why_no_weeks}")
    chart = _hp_chart(names, weeks) if weeks else None
    card = Card(title, lines, private=True, chart=chart)
    if not asked.details:
        return card
    who = join_and(list(party)) or "four of level 5"
    who = f"the first {_MOST_CHARACTERS} of the party" if len(party) > _MOST_CHARACTERS else who
    first = (f"For {who}, starting fresh. Each line reads: ", Strong(" → ".join(names)))
    played = len(weeks[0]) if weeks else 0
    fewer = ", as many as there was time for" if played < figures.WEEKS else ""
    footer = f"From {count(played, 'week')}{fewer}. ± is the margin of error, 19 times in 20."
    sections = [_assumptions_section(games, pace)]
    return replace(card, lines=[first, *lines], sections=sections, footer=footer)


def _party_sheets(game: Game) -> dict[str, Sheet]:
    """Return the sheets of the living characters in play, by name, without companions."""
    return {c.name: c.sheet for c in game.campaign.living if not c.is_companion}


def _start_game(game: Game, party: Mapping[str, Sheet], haven: bool) -> Game:
    """Return a new game with the party's first `_MOST_CHARACTERS`, or else a standard party."""
    tried = dict(list(party.items())[:_MOST_CHARACTERS])
    return playing.start(game, tried or playing.STANDARD_PARTY, haven)


def preset_game(game: Game) -> Game:
    """Return a game of the preset with no house rules, in the same edition."""
    return simulation.load(game.ruleset, f'edition = "{house_of(game).edition.year}"')


def _forecast_buttons(turn: Turn5e, action: TryRules, place_matters: bool) -> list[Row]:
    paces = (pace for pace in playing.BLOW_PERCENT if pace != action.pace)
    others = [Button(pace.title(), replace(action, pace=pace)) for pace in paces]
    if place_matters:
        other_place = PLACES["wild" if action.haven else "haven"]
        others.append(Button(f"Try {other_place}", replace(action, haven=not action.haven)))
    load = LoadRules(action.other or f'based_on = "{turn.house.preset.key}"')
    first = Button("House rules", HouseRule())
    if turn.actor.gm and action.beside == "proposed":
        first = Button("Confirm", Move(load, confirmed=(action.previewed,)), "danger")
    elif turn.actor.gm and action.beside == "former":
        first = Button("Take it back", load)
    toggled = replace(action, details=not action.details)
    return [[first, Button("Back" if action.details else "Details", toggled)], others]


def try_rules(turn: Turn5e, action: TryRules) -> Card:
    """Handle Try these rules: pick the two sets of rules, and show their forecast."""
    now, status = turn.game, "These rules are in force."
    if action.beside == "preset":
        columns = {"As written": preset_game(now), "Your rules": now}
    elif action.beside == "former":
        if action.previewed != rules_checksum(turn.campaign):
            raise Refusal("The rules have changed again since then. /houserules can try them now.")
        columns = {"Before": simulation.load(now.ruleset, action.other), "Now": now}
    else:
        columns = {"Now": now, "With this": simulation.load(now.ruleset, action.other)}
        if house_of(now) != house_of(columns["With this"]):
            status = "This change has not been made."
    action = replace(action, haven=now.campaign.haven if action.haven is None else action.haven)
    companions = {c.name: c.sheet for c in now.campaign.living if c.is_companion and c.sheet.needs}
    party, steps = _party_sheets(now), figures.FORECAST_STEPS
    card = forecast(columns, party, action, steps, companions=companions)
    place_matters = any(game.place_matters() for game in columns.values())
    controls = _forecast_buttons(turn, action, place_matters)
    footer = f"{status} {card.footer}".strip()
    return replace(card, title=f"📊 {card.title}", footer=footer, controls=controls)


def _describe_month_harm_and_cause(game: Game, month: Month) -> str:
    """Return a warning of a quiet month's harm, replaying it to find the rule that is the cause."""
    house, rule = house_of(game), figures.rule_that_harms(game, month)
    food = "food, " if "rations" in house.supplies else ""
    warning = (
        f"⚠️ In a quiet month{_place_suffix([game])}, with {food}sleep and no fights, "
        f"someone would be {_format_harms(month)}."
    )
    if rule is None:
        return warning
    named = f"“{rule.name}”." if rule.name else rule_text.describe_rule(rule, house)
    return f"{warning} The cause: {named}"


def forecast_change(before: Game, after: Game) -> list[str]:
    """Return lines on a change of rules: a quiet month's harm, and exact figures that differ.

    A figure that is too costly to work out is left out.
    """
    if house_of(before) == house_of(after):
        return []
    party = _party_sheets(before)
    games = [_start_game(game, party, before.campaign.haven) for game in (before, after)]
    lines = [
        _describe_month_harm_and_cause(game, month)
        for (game,) in _in_each_place(games[1:])
        if (month := figures.quiet_month(game, _MONTH_STEPS)).harms
    ]
    falls = [figures.exact_fall_deaths(game, _EXACT_STEPS) for game in games]
    waits = [figures.recovery(game, _EXACT_STEPS, exact_only=True) for game in games]
    rows = _fall_row(falls, _Formatter()), _recovery_row(games, waits, _Formatter())
    return lines + [f"📊 {row.heading}: {row.figures}" for row in rows if row.verdict]
