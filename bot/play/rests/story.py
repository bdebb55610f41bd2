"""The characters' lines on a rest's card and summary, each with its story: what the rest did."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, TypeVar

from bot.engine import actions
from bot.engine.cards import Button, Card, Line, names_line
from bot.engine.dice.rolls import LOWEST_DICE
from bot.engine.formatting import BY_ORDERS, gains, join_and
from bot.engine.rests import MemberStatus, RestView
from bot.engine.ruleset import Game
from bot.engine.state import Character, Event, Rest
from bot.engine.turn import Turn

T = TypeVar("T")

MOST_BUTTONS = 5


def member_status(game: Game, character: Character) -> MemberStatus:
    """Return a member's status. One who is away, dead or done is not awaited."""
    if character.away or character.sheet.dead:
        return MemberStatus()
    if game.campaign.resting[character.id].done and not game.rest.must_roll(character):
        return MemberStatus("✅ Done")
    return game.rest.member_status(character)


def member_statuses(game: Game) -> dict[int, MemberStatus]:
    return {id: member_status(game, game.campaign.characters[id]) for id in game.campaign.resting}


def _stories_by_id(rest: Rest) -> dict[int, list[Event]]:
    stories: dict[int, list[Event]] = defaultdict(list)
    for event in rest.events:
        if event.about:
            stories[event.about[0]].append(event)
    for id, totals in rest.totals.items():
        stories[id] += map(Event, gains(totals))
    return stories


def _is_well_and_unchanged(game: Game, before: Any, now: Any) -> bool:
    return game.sheets.is_well(now) and game.sheets.values(before) == game.sheets.values(now)


def _starting_sheets(rest: Rest) -> dict[int, Any]:
    """Return the sheet as the rest began of each character on its card, by id."""
    return {id: member.before for id, member in rest.members.items()} | rest.outside


def _group_shared(held: Iterable[tuple[int, T]]) -> dict[T, list[int]]:
    """Given (id, value) pairs, return the ids by value, where several ids have it once each."""
    holders = defaultdict(list)
    for id, thing in held:
        holders[thing].append(id)
    return {thing: ids for thing, ids in holders.items() if len(set(ids)) == len(ids) > 1}


def _group_meals(game: Game, rest: Rest) -> tuple[dict[int, Any], dict[str, list[int]]]:
    """Find the meals that several characters ate alike, so that each can be shown on one line.

    Return the starting sheets by id with those meals deducted, and the eaters' ids by meal line.
    """
    befores, eaten = _starting_sheets(rest), []
    for id, before in befores.items():
        now = game.sheets.gauges(game.campaign.characters[id].sheet)
        pooled = [label for label, gauge in now.items() if gauge.pooled]
        if not pooled:  # the rules decide that, so nobody else has any either
            return befores, {}
        was = game.sheets.gauges(before)
        eaten.append((id, tuple((label, now[label].now - was[label].now) for label in pooled)))
    sheets, meals = dict(befores), {}
    for amounts, ids in _group_shared(eaten).items():
        if all(amount <= 0 for _, amount in amounts) and (parts := gains(dict(amounts))):
            meals[f"🍞 {' · '.join(parts)}"] = ids
            for id, (label, amount) in product(ids, amounts):
                left = game.sheets.gauges(sheets[id])[label].now + amount
                sheets[id] = game.sheets.with_gauge(sheets[id], label, left, LOWEST_DICE)
    return sheets, meals


def _story_line(story: Sequence[Event]) -> list[str]:
    """Return a character's whole story, so that it adds up, or nothing if all of it is routine."""
    if all(part.kind == "routine" for part in story):
        return []
    mark = BY_ORDERS if any(part.kind == "by orders" for part in story) else ""
    return [mark + " · ".join(part.headline for part in story)]


def character_lines(game: Game, view: RestView) -> list[Line]:
    """Return a line for each character and each story. What several share is one line."""
    campaign = game.campaign
    assert campaign.rest
    rest, found, well = campaign.rest, list[Line](), []
    stories, parts = _stories_by_id(rest), view.controls.parts or {}
    by_rules = [event for event in rest.events if event.about and event.kind == "house rule"]
    shared_rules = _group_shared((event.about[0], event.headline) for event in by_rules)
    befores, eaten = _group_meals(game, rest)
    plan_actions = [type(button.move) for button in view.controls.plan_buttons]
    for id, before in befores.items():
        character = campaign.characters[id]
        aside = "away" if character.away else "" if id in rest.members else "left out"
        status = view.statuses.get(id, MemberStatus())
        story = [part for part in stories[id] if id not in shared_rules.get(part.headline, ())]
        only_helps = id not in parts and status.press in plan_actions
        to_act = status.awaited and not only_helps
        if not (story or aside or to_act) and _is_well_and_unchanged(game, before, character.sheet):
            well.append(character.name)
            continue
        # A member with a part in the plan shows that, in place of all that could be spent.
        line = game.sheets.line(character, before, aside, id in rest.members and id not in parts)
        if ending := parts.get(id) or ("" if status.by_orders else status.text.removesuffix(".")):
            line = (*line, f" · {ending}")
        found += [line, *_story_line(story)]
    if well:
        verb = "need" if len(well) > 1 else "needs"
        found.append(names_line("💚 ", well, f" {verb} nothing"))
    for part, ids in (eaten | shared_rules).items():
        names = join_and([campaign.characters[id].name for id in ids])
        found.append(f"{part} ({'each' if len(ids) == len(befores) else names})")
    return found


def _woken_line(game: Game, rest: Rest) -> list[Line]:
    names = []
    for id, before in _starting_sheets(rest).items():
        character = game.campaign.characters[id]
        if game.sheets.condition(before).down and not game.sheets.condition(character.sheet).down:
            names.append(character.name)
    return [names_line("☀️ ", names, " woke.")] if names else []


def summary(turn: Turn, news: Sequence[str]) -> Card:
    """Return the card of a rest that has just finished, with the game's `news` at its top."""
    campaign, rest = turn.campaign, turn.rest
    span = f"{turn.ruleset.clock.time(rest.began)} → {turn.ruleset.clock.time(campaign.clock)}"
    buttons = [
        *turn.game.summary_buttons(rest.id),
        Button("Update HP", actions.UpdateHP(as_of=rest.began)),
        Button("Details", actions.Details(rest.id)),
    ]
    # These take only the room that is left, since the board and a fall's card have them too.
    urgent = turn.sheets.emergency_buttons(campaign.in_camp)[: MOST_BUTTONS - len(buttons)]
    return Card(
        f"🌅 {turn.game.rest.name()} finished",
        [span, *news, *_woken_line(turn.game, rest), *character_lines(turn.game, RestView())],
        controls=[[*urgent, *buttons]],
        footer=turn.game.rest.summary_footer(),
        tone="good",
    )
