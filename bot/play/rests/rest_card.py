"""The one card that a party's rest is played on."""

from collections import defaultdict
from typing import Any

from bot.engine import actions
from bot.engine.ruleset import AnyRuleset
from bot.engine.state import AnyCampaign, Character, Condition, Rest
from bot.engine.text.cards import Button, Card, Line, Menu, Option, Row, Section, Strong
from bot.engine.text.formatting import changes, heading, listed

AnyRest = Rest[Any, Any]


def living(ruleset: AnyRuleset, campaign: AnyCampaign) -> list[Character[Any]]:
    return [c for c in campaign.present if ruleset.condition(campaign, c.sheet) != Condition.DEAD]


def sleepers(ruleset: AnyRuleset, campaign: AnyCampaign, rest: AnyRest) -> list[Character[Any]]:
    return [
        c
        for c in living(ruleset, campaign)
        if c.id not in rest.left_out or ruleset.must_rest(c.sheet)
    ]


def next_step(ruleset: AnyRuleset, campaign: AnyCampaign, character: Character[Any]) -> str | None:
    if character.away or campaign.resting[character.id].done:
        return None
    return ruleset.next_step(campaign, character)


def waiting_for(ruleset: AnyRuleset, campaign: AnyCampaign, rest: AnyRest) -> str:
    if not rest.approved:
        return "Waiting for a GM to approve."
    return _waiting_for([c.name for c in awaited(ruleset, campaign)])


def awaited(ruleset: AnyRuleset, campaign: AnyCampaign) -> list[Character[Any]]:
    """Those whom an approved rest is waiting for. With none, only the GM's Finish is left."""
    members = [campaign.characters[id] for id in campaign.resting]
    return [c for c in members if next_step(ruleset, campaign, c)]


def _waiting_for(names: list[str]) -> str:
    return f"Waiting for {listed(names) or 'a GM to press Finish'}."


def current(ruleset: AnyRuleset, campaign: AnyCampaign) -> Card | None:
    if campaign.rest is None:
        return None
    draw = _approved if campaign.rest.approved else _requested
    return draw(ruleset, campaign, campaign.rest)


def _heading(ruleset: AnyRuleset, campaign: AnyCampaign, character: Character[Any]) -> str:
    return heading(character.name, ruleset.condition(campaign, character.sheet))


def _requested(ruleset: AnyRuleset, campaign: AnyCampaign, rest: AnyRest) -> Card:
    request = ruleset.request(campaign, rest)
    resting = {c.id for c in sleepers(ruleset, campaign, rest)}
    everyone = living(ruleset, campaign)
    sections = [
        Section(
            _heading(ruleset, campaign, c) + ("" if c.id in resting else " · left out"),
            [f"⚠️ {warning}" for warning in request.warnings.get(c.id, ())],
            [ruleset.status(campaign, c.sheet)],
        )
        for c in everyone
    ]
    controls: list[Row] = [
        [
            Button("Approve", actions.Approve(), "good"),
            Button("Deny", actions.Deny(), "danger"),
            Button("Interrupt", actions.Interrupt()),
            Button("Withdraw", actions.Withdraw()),
        ],
        *request.controls,
    ]
    options = [
        Option(c.name, str(c.id), c.id not in resting)
        for c in everyone
        if not ruleset.must_rest(c.sheet)
    ]
    if options:
        controls.append(Menu("GM: leave characters out", actions.LeaveOut(), options, many=True))
    lines = [*request.lines, waiting_for(ruleset, campaign, rest)]
    title = f"🌙 {ruleset.rest_kinds[rest.kind]} requested"
    return Card(title, lines, sections, controls, ruleset.game_time(campaign.clock), "rest")


def _stories(rest: AnyRest) -> dict[int, list[str]]:
    stories: dict[int, list[str]] = defaultdict(list)
    for event in rest.events:
        if event.about:
            stories[event.about[0]] += event.lines
    return stories


def _bystanders(ruleset: AnyRuleset, campaign: AnyCampaign, rest: AnyRest) -> list[Section]:
    stories = _stories(rest)
    return [
        Section(_heading(ruleset, campaign, c) + " · left out", [], stories[c.id])
        for c in campaign.present
        if c.id in rest.left_out and c.id not in rest.members
    ]


def _approved(ruleset: AnyRuleset, campaign: AnyCampaign, rest: AnyRest) -> Card:
    stories, sections, awaited = _stories(rest), [], []
    for id, member in rest.members.items():
        character = campaign.characters[id]
        if character.away:
            continue
        step = next_step(ruleset, campaign, character)
        if step:
            awaited.append(character.name)
        now = f"⏳ {step}" if step else "✅ Done" if member.done else "✅ Nothing left to do"
        title, status = (
            _heading(ruleset, campaign, character),
            ruleset.status(campaign, character.sheet),
        )
        sections.append(Section(title, [status, now], stories[id]))
    sections += _bystanders(ruleset, campaign, rest) if rest.left_out else []
    own = ruleset.rest_controls(campaign)
    controls = [
        own.healer,
        [*own.patient, Button("Done", actions.Done())],
        [Button("Finish", actions.Finish(), "good"), *own.gm],
    ]
    footer = " · ".join(filter(None, [ruleset.game_time(campaign.clock), own.hint]))
    title = f"🌙 {ruleset.rest_kinds[rest.kind]} in progress"
    return Card(title, [*own.lines, _waiting_for(awaited)], sections, controls, footer, "rest")


def summary(ruleset: AnyRuleset, campaign: AnyCampaign, rest: AnyRest) -> Card:
    stories, sections = _stories(rest), []
    for id, member in rest.members.items():
        character = campaign.characters[id]
        was, now = (ruleset.values(campaign, s) for s in (member.before, character.sheet))
        change = " · ".join(changes(was, now))
        lines: list[Line] = [
            ruleset.status(campaign, character.sheet),
            (Strong(change or "No change"),),
        ]
        sections.append(Section(_heading(ruleset, campaign, character), lines, stories[id]))
    sections += _bystanders(ruleset, campaign, rest)
    span = [f"{ruleset.game_time(rest.began)} → {ruleset.game_time(campaign.clock)}"]
    span += [line for event in rest.events if not event.about for line in event.lines]
    return Card(f"🌅 {ruleset.rest_kinds[rest.kind]} finished", span, sections, tone="good")
