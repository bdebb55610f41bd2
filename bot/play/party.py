"""Cards that only show: the party, its board, and what has changed."""

from typing import Any

from bot.engine import actions
from bot.engine.outcome import PlacedCard, Placement
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import AnySheets
from bot.engine.state import AnyCampaign
from bot.engine.text.cards import Button, Card, Line, Section
from bot.engine.text.formatting import changes, heading, listed
from bot.engine.turn import AnyTurn
from bot.play.rests import rest_card


def _news(ruleset: Ruleset, campaign: AnyCampaign) -> list[Line]:
    if campaign.rest:
        kind = ruleset.rests.name(campaign)
        waiting = rest_card.waiting_for(ruleset, campaign)
        return [f"🌙 {kind} open. {waiting} /rest shows its card."]
    return [] if campaign.characters else ["Nobody yet. Join with /character create."]


def party(ruleset: Ruleset, turn: AnyTurn, action: actions.ShowParty) -> Card | PlacedCard:
    campaign, sheets = turn.campaign, ruleset.sheets
    if action.live:
        turn.require_gm("post the party board")
        return PlacedCard(Placement.NEW_BOARD, board(ruleset, campaign))
    sections = [sheets.section(campaign, c) for c in campaign.present]
    if away := [c for c in campaign.characters.values() if c.away]:
        sections.append(Section("Away", [f"{c.name} · {turn.condition(c)}" for c in away]))
    lines = [ruleset.clock.time(campaign.clock), *_news(ruleset, campaign)]
    controls = [sheets.emergency(campaign, campaign.present)]
    return Card("The party", lines, sections, controls, ruleset.title)


def board(ruleset: Ruleset, campaign: AnyCampaign) -> Card:
    """Return the live party board, as it should now read."""
    sheets = ruleset.sheets
    lines = [sheets.line(campaign, c, c.sheet, resting=not c.sheet.dead) for c in campaign.present]
    away = [c.name for c in campaign.characters.values() if c.away]
    if away:
        lines.append(f"Away: {listed(away)}")
    buttons = [
        Button("Damage", actions.BoardDamage(), "danger"),
        Button("Heal", actions.BoardHeal(), "good"),
        Button("Update HP", actions.UpdateHP()),
        Button("Rest", actions.BoardRest(), "primary"),
    ]
    controls = [buttons, sheets.emergency(campaign, campaign.present)]
    footer = f"{ruleset.clock.time(campaign.clock)} · Stays up to date, so you can pin it."
    return Card("📋 The party", [*lines, *_news(ruleset, campaign)], (), controls, footer)


def emergency(ruleset: Ruleset, old: AnyCampaign, new: AnyCampaign) -> list[Button]:
    """Return buttons for a card of differences, if it leaves someone in danger."""
    return ruleset.sheets.emergency(new, [c for c in new.present if old.characters.get(c.id) != c])


def _changed(sheets: AnySheets, old: AnyCampaign, was: Any, new: AnyCampaign, now: Any) -> str:
    changed = changes(sheets.values(old, was), sheets.values(new, now))
    changed += changes(sheets.particulars(old, was), sheets.particulars(new, now))
    before, after = sheets.condition(old, was), sheets.condition(new, now)
    if before != after and not (before.conscious and after.conscious):
        changed.insert(0, f"State {before} → {after}")
    if not changed and old.clock == new.clock:
        changed = changes(sheets.whole(old, was), sheets.whole(new, now))
    return " · ".join(changed)


def differences(ruleset: Ruleset, old: AnyCampaign, new: AnyCampaign) -> list[Section]:
    """Return what has become of each character between two states of a campaign."""
    sheets, sections = ruleset.sheets, []
    for id, character in (old.characters | new.characters).items():
        was = old.characters.get(id)
        title = heading(character.name, sheets.condition(new, character.sheet))
        if id not in new.characters:
            sections.append(Section(character.name, ["No longer in the campaign"]))
        elif was is None:
            sections.append(Section(title, ["Back in the campaign"]))
        elif was.sheet != character.sheet and (
            changed := _changed(sheets, old, was.sheet, new, character.sheet)
        ):
            sections.append(Section(title, [changed]))
    return sections
