"""What a rest has done to each character, told so that its parts add up."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from bot.engine import actions
from bot.engine.cards import Button, Card, Line, named
from bot.engine.formatting import every, gains
from bot.engine.rests import Standing
from bot.engine.ruleset import Game
from bot.engine.state import Campaign, Character, Rest
from bot.engine.turn import Turn

T = TypeVar("T")

# The `rules` of a part that a house rule wrote and that changes no HP, so several can share it.
SHAREABLE = ("house",)


def standing(game: Game, character: Character) -> Standing:
    if character.away or character.sheet.dead:
        return Standing()
    if game.campaign.resting[character.id].done and not game.rest.owes(character):
        return Standing("✅ Done")
    return game.rest.standing(character)


def standings(game: Game) -> dict[int, Standing]:
    return {id: standing(game, game.campaign.characters[id]) for id in game.campaign.resting}


def awaited(standings: Mapping[int, Standing]) -> tuple[int, ...]:
    """Return whom an approved rest is waiting for. With nobody, only Finish is left."""
    return tuple(id for id, standing in standings.items() if standing.awaited)


def _stories(rest: Rest) -> dict[int, list[str]]:
    stories: dict[int, list[str]] = defaultdict(list)
    for event in rest.events:
        if event.about:
            stories[event.about[0]].append(event.headline)
    for id, totals in rest.totals.items():
        stories[id] += gains(totals)
    return stories


def _untouched(game: Game, before: Any, now: Any) -> bool:
    if not game.sheets.is_well(now):
        return False
    return game.sheets.values(before) == game.sheets.values(now)


def _aside(rest: Rest, character: Character) -> str:
    if character.away:
        return "away"
    return "" if character.id in rest.members else "left out"


def _names(campaign: Campaign, ids: Iterable[int]) -> str:
    return every([campaign.characters[id].name for id in ids])


def _shared(held: Iterable[tuple[int, T]]) -> dict[T, list[int]]:
    """Return whatever several characters have alike, with who they are."""
    holders = defaultdict(list)
    for id, thing in held:
        holders[thing].append(id)
    return {thing: ids for thing, ids in holders.items() if len(set(ids)) == len(ids) > 1}


def _step_line(step: Standing, names: Sequence[str] = ()) -> Line:
    icon = "⏳ " if step.awaited else ""
    return named(icon, names, f": {step.text}") if names else icon + step.text


def lines(
    game: Game, standings: Mapping[int, Standing], called: Collection[int] = ()
) -> list[Line]:
    """Return each character's state, story and next step. What several share is one line.

    Steps that several wait on come first, where the card has just named those who are `called`.
    """
    campaign = game.campaign
    assert campaign.rest
    rest, found, well = campaign.rest, list[Line](), []
    stories = _stories(rest)
    steps = {
        id: Standing(s.text, s.awaited) for id, s in standings.items() if s.text and not s.by_orders
    }
    shared_steps = _shared(steps.items())
    by_rules = [event for event in rest.events if event.about and event.rules == SHAREABLE]
    shared_rules = _shared((event.about[0], event.headline) for event in by_rules)
    befores = {id: member.before for id, member in rest.members.items()} | rest.outside
    for id, before in befores.items():
        character, aside = campaign.characters[id], _aside(rest, campaign.characters[id])
        story = [part for part in stories[id] if part not in shared_rules]
        has_news = story or aside or (id in standings and standings[id].awaited)
        if not has_news and _untouched(game, before, character.sheet):
            well.append(character.name)
            continue
        # With a bar, the line would run to two on a phone.
        found.append(game.sheets.line(character, before, aside, id in rest.members, with_bar=False))
        if story:
            found.append(" · ".join(story))
        if id in steps and steps[id] not in shared_steps:
            found.append(_step_line(steps[id]))
    if well:
        found.append(named("💚 ", well, " need nothing" if len(well) > 1 else " needs nothing"))
    for part, ids in shared_rules.items():
        found.append(f"{part} ({'each' if len(ids) == len(befores) else _names(campaign, ids)})")
    waiting: list[Line] = []
    for step, ids in shared_steps.items():
        names = [campaign.characters[id].name for id in ids]
        if step.awaited and set(ids) == set(called):
            names = []
        elif len(ids) == len(befores) > 2:
            names = ["Everyone"]
        (waiting if step.awaited else found).append(_step_line(step, names))
    return [*waiting, *found]


def _woken(game: Game, rest: Rest) -> list[Line]:
    befores = {id: member.before for id, member in rest.members.items()} | rest.outside
    names = [
        game.campaign.characters[id].name
        for id, before in befores.items()
        if game.sheets.condition(before).down
        and not game.sheets.condition(game.campaign.characters[id].sheet).down
    ]
    return [named("☀️ ", names, " woke.")] if names else []


def summary(turn: Turn, news: Sequence[str]) -> Card:
    campaign, rest = turn.campaign, turn.rest
    span = f"{turn.ruleset.clock.time(rest.began)} → {turn.ruleset.clock.time(campaign.clock)}"
    buttons = [
        *turn.sheets.emergency(campaign.in_camp),
        *turn.game.summary_buttons(rest.id),
        Button("Details", actions.Details(rest.id)),
    ]
    return Card(
        f"🌅 {turn.game.rest.name()} finished",
        [span, *news, *_woken(turn.game, rest), *lines(turn.game, {})],
        controls=[buttons],
        footer=turn.game.rest.reminder(),
        tone="good",
    )
