"""What a rest has done to each character, told so that its parts add up."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from bot.engine import actions
from bot.engine.rests import AnyRests, Standing
from bot.engine.sheets import AnySheets
from bot.engine.state import AnyCampaign, AnyCharacter, AnyRest
from bot.engine.text.cards import Button, Card, Line, named
from bot.engine.text.formatting import gains
from bot.engine.turn import AnyTurn


def standing(rests: AnyRests, campaign: AnyCampaign, character: AnyCharacter) -> Standing:
    if character.away or character.sheet.dead:
        return Standing()
    if campaign.resting[character.id].done and not rests.owes(campaign, character):
        return Standing("✅ Done")
    return rests.standing(campaign, character)


def standings(rests: AnyRests, campaign: AnyCampaign) -> dict[int, Standing]:
    return {id: standing(rests, campaign, campaign.characters[id]) for id in campaign.resting}


def awaited(standings: Mapping[int, Standing]) -> tuple[int, ...]:
    """Those whom an approved rest is waiting for. With none, only the GM's Finish is left."""
    return tuple(id for id, standing in standings.items() if standing.awaited)


def total_the_rest(turn: AnyTurn) -> None:
    """Any HP changed without a word in the story goes under the action's name."""
    rest = turn.campaign.rest
    if rest is None:
        return
    cause, totals = turn.move.action.in_story, dict(rest.totals)
    for character in turn.uncounted():
        id = character.id
        if (id in rest.members or id in rest.outside) and (gain := turn.count_gain(character)):
            so_far = totals.get(id, {})
            totals[id] = {**so_far, cause: so_far.get(cause, 0) + gain}
    if totals != rest.totals:
        turn.change_rest(totals=totals)


def _stories(rest: AnyRest) -> dict[int, list[str]]:
    stories: dict[int, list[str]] = defaultdict(list)
    for event in rest.events:
        if event.about:
            stories[event.about[0]].append(event.headline)
    for id, totals in rest.totals.items():
        stories[id] += gains(totals)
    return stories


def _untouched(sheets: AnySheets, campaign: AnyCampaign, before: Any, now: Any) -> bool:
    if not sheets.is_well(campaign, now):
        return False
    return sheets.values(campaign, before) == sheets.values(campaign, now)


def _aside(rest: AnyRest, character: AnyCharacter) -> str:
    if character.away:
        return "away"
    return "" if character.id in rest.members else "left out"


def lines(
    sheets: AnySheets, campaign: AnyCampaign, standings: Mapping[int, Standing]
) -> list[Line]:
    """State, story and next step for each character. Those with nothing to tell share a line."""
    assert campaign.rest
    rest, found, well = campaign.rest, [], []
    stories = _stories(rest)
    befores = {id: member.before for id, member in rest.members.items()} | rest.outside
    for id, before in befores.items():
        character, step = campaign.characters[id], standings.get(id, Standing())
        aside = _aside(rest, character)
        has_news = stories[id] or step.awaited or aside
        if not has_news and _untouched(sheets, campaign, before, character.sheet):
            well.append(character.name)
            continue
        found.append(sheets.line(campaign, character, before, aside, resting=id in rest.members))
        if stories[id]:
            found.append(" · ".join(stories[id]))
        if step.text:
            found.append(f"⏳ {step.text}" if step.awaited else step.text)
    if well:
        found.append(named("💚 ", well, " need nothing" if len(well) > 1 else " needs nothing"))
    return found


def summary(rests: AnyRests, turn: AnyTurn) -> Card:
    campaign, rest = turn.campaign, turn.rest
    span = f"{turn.clock.time(rest.began)} → {turn.clock.time(campaign.clock)}"
    buttons = [
        *turn.sheets.emergency(campaign, campaign.present),
        *rests.summary_buttons(campaign, rest.id),
        Button("Details", actions.Details(rest.id)),
    ]
    return Card(
        f"🌅 {rests.name(campaign)} finished",
        [span, *lines(turn.sheets, campaign, {})],
        controls=[buttons],
        footer=rests.reminder(campaign),
        tone="good",
    )
