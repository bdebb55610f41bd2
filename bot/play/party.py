"""The party, its live board and that board's buttons, and what has changed."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Field, Form, Line, Option, Section
from bot.engine.formatting import changes, heading, listed
from bot.engine.outcome import PlacedCard, Placement
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import AnySheets
from bot.engine.state import AnyCampaign, AnyCharacter
from bot.engine.turn import AnyTurn
from bot.play import amounts
from bot.play.autocomplete import described
from bot.play.characters import choose
from bot.play.rests import requests, rest_card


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


def _options(characters: Sequence[AnyCharacter]) -> tuple[Option, ...]:
    return tuple(Option(c.name, str(c.id), chosen=len(characters) == 1) for c in characters)


def _ids(answer: str) -> tuple[int, ...] | None:
    return tuple(int(id) for id in answer.split(",") if id.isdecimal()) or None


def _play(ruleset: Ruleset, turn: AnyTurn, action: actions.Action) -> Card | PlacedCard:
    if type(action) not in ruleset.commands:
        raise Refusal(f"{ruleset.title} has no use for that. /help shows what applies here.")
    turn.move = replace(turn.move, action=action, answers=None)
    return ruleset.commands[type(action)](turn, action)


def damage_form(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardDamage) -> Card | PlacedCard:
    theirs = choose.in_play(turn)
    halves = tuple(Option(c.name, str(c.id)) for c in theirs)
    fields = [
        Field("Who is hurt", options=_options(theirs), many=True),
        Field("Amount", "7, or 8d6 fireball"),
        Field("Who takes half", required=False, options=halves, many=True),
    ]
    if kinds := described(ruleset.choices.get("damage", {})):
        options = tuple(Option(label, kind) for kind, label in kinds.items())
        fields.append(Field("Kind", required=False, options=options))

    def read(answers: Sequence[str]) -> actions.Damage:
        who, amount, half = answers[:3]
        amounts.check(amount)
        kind = answers[3] if kinds else ""
        return actions.Damage(_ids(who) or (), amount, kind or None, _ids(half))

    return _play(ruleset, turn, turn.fill(Form("Damage", fields), read))


def heal_form(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardHeal) -> Card | PlacedCard:
    theirs = choose.in_play(turn)
    if not turn.actor.gm and not any(turn.condition(c).conscious for c in theirs):
        choose.require_fit(turn, theirs[0])  # before they fill in a form for nothing
    potions = amounts.has_potions(ruleset)
    fields = [
        Field("Who is healed", options=_options(turn.campaign.living), many=True),
        Field("Amount", "7, 2d4+3 healing word, or potion" if potions else "How many, such as 2"),
    ]

    def read(answers: Sequence[str]) -> actions.Heal:
        who, amount = answers
        amounts.check(amount, potions)
        if not (patients := _ids(who)):
            raise Refusal("Nobody is picked. Say who is healed.")
        return actions.Heal(patients, amount=amount)

    return _play(ruleset, turn, turn.fill(Form("Heal", fields), read))


def rest_form(ruleset: Ruleset, turn: AnyTurn, action: actions.BoardRest) -> Card | PlacedCard:
    return requests.ask(ruleset, turn, actions.AskRest())
