"""Fights played elsewhere: whose HP is out of date, and the lines to paste into Avrae."""

from collections.abc import Iterable
from typing import Literal

from msgspec.structs import replace

from bot.engine import actions
from bot.engine.actions import Reusable
from bot.engine.cards import Button, Card
from bot.engine.formatting import join_and
from bot.engine.refusal import Refusal
from bot.engine.settings import AVRAE_PREFIX, FIGHTS, fights_elsewhere
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.play.characters import choose

_BY_HAND = (actions.Damage, actions.BoardDamage, actions.Adjust)
_OFFER = (
    "Do you fight in Avrae? A GM can set fights to avrae. A rest then marks whose HP is out of "
    "date, and gives lines to paste back. Without them, Avrae's !g lr sets HP to full."
)


def with_offer(turn: Turn5e, card: Card) -> Card:
    """If `fights` is unset and not yet offered, add an offer of avrae, and record the offer."""
    if turn.campaign.fights_offered or FIGHTS.name in turn.campaign.settings:
        return card
    turn.change_campaign(fights_offered=True)
    button = Button("Set fights to avrae", actions.HouseRule(FIGHTS.name, "avrae"), "primary")
    return replace(card, lines=[*card.lines, _OFFER], controls=[*card.controls, [button]])


def mark_hp_updated(turn: Turn5e, characters: Iterable[Character5e], updated: bool) -> None:
    """Record whether these characters' HP is up to date. If not, reset their counts of falls."""
    for character in map(turn.current, characters):
        falls = character.falls if updated else 0
        marked = replace(character, hp_updated=updated, hp_shown_wrong=False, falls=falls)
        if marked != character:
            turn.put_character(marked)


def note_out_of_date(turn: Turn5e, character: Character5e) -> None:
    """Record and log that a message from Avrae has shown other HP for the character."""
    turn.put_character(replace(turn.current(character), hp_updated=False, hp_shown_wrong=True))
    turn.log(f"{character.name}'s HP is out of date", [], character)


def is_tracked(campaign: Campaign5e, character: Character5e) -> bool:
    """Return whether there is reason to think that a character's HP changes in another bot."""
    return character.hp_shown_wrong or fights_elsewhere(campaign.settings)


def track_hp_updates(turn: Turn5e) -> None:
    """Mark HP that the turn set by hand as up to date, and all HP as stale after skipped days."""
    action, before = turn.move.action, turn.start.characters
    if isinstance(action, actions.Skip) or (isinstance(action, actions.Advance) and action.sleep):
        mark_hp_updated(turn, turn.campaign.living, updated=False)
    elif isinstance(action, _BY_HAND):
        changed = [c for c in turn.campaign.living if c.sheet.hp != before[c.id].sheet.hp]
        mark_hp_updated(turn, [c for c in changed if is_tracked(turn.campaign, c)], updated=True)


def fills_hp(rest: OpenRest, character: Character5e) -> bool:
    """Return whether the rest by itself brings a character to full HP."""
    member = rest.members.get(character.id)
    restores = member.progress.restores if member else not rest.why_no_benefit(character)
    return restores and rest.kind_of(character).hp.constant == MAX_AMOUNT


def stale_hp_warning(rest: OpenRest, characters: Iterable[Character5e]) -> list[str]:
    """Return a line naming those characters whose HP may be from before a fight.

    A rest that fills HP needs none, unless Avrae has shown other HP or a fall has a cost.
    """
    names = [
        c.name
        for c in characters
        if not c.hp_updated and is_tracked(rest.campaign, c)
        if c.hp_shown_wrong or rest.house.has_fall_rules or not fills_hp(rest, c)
    ]
    if not names:
        return []
    shown_wrong = [c.name for c in rest.sleepers if c.name in names and c.hp_shown_wrong]
    why = f" Avrae has shown other HP for {join_and(shown_wrong)}." if shown_wrong else ""
    return [f"📝 HP not updated since the last rest: {join_and(names)}. Press Update HP.{why}"]


_RESTS = {"short": ["g sr"], "long": ["g lr"], "nothing": []}


def avrae_commands(
    rest: Literal["short", "long", "nothing"], hp: int, temporary_hp: int, prefix: str
) -> str:
    """Return the Avrae commands that rest the player's active character, and then set its HP.

    The rest comes first, since Avrae's long rest fills HP and clears temporary HP.
    """
    commands = ["multiline", *_RESTS[rest], f"g hp set {hp}"]
    if temporary_hp or rest != "long":
        commands.append(f"g thp {temporary_hp}")
    return "\n".join(prefix + command for command in commands)


class PasteBack(Reusable, frozen=True):
    """Lines for Avrae. `sure` gives them even if HP may have been out of date for the rest."""

    rest: int
    who: int | None = None
    sure: bool = False


def record_last_rest(rest: OpenRest, turn: Turn5e) -> None:
    """If `fights` is avrae, record on each member what the rest recharged, for Lines for Avrae."""
    if FIGHTS.value_in(turn.campaign.settings) != "avrae":
        return
    for character in turn.members():
        restores = rest.members[character.id].progress.restores
        last_rest = (rest.rest.id, rest.kind_of(character).counts_as if restores else "nothing")
        in_doubt = not (character.hp_updated or fills_hp(rest, character))
        turn.put_character(replace(character, last_rest=last_rest, rested_on_old_hp=in_doubt))


def who_rested(campaign: Campaign5e, rest: int) -> list[Character5e]:
    """Return the living characters who have lines for Avrae from the rest with the id `rest`."""
    return [c for c in campaign.living if c.last_rest and c.last_rest[0] == rest]


def paste_back(turn: Turn5e, action: PasteBack) -> Card:
    """Return a card of commands that give Avrae a rest's result, or first a warning of stale HP.

    It may ask for which character, and refuses unless the presser has one whose last rest it was.
    """
    rested = who_rested(turn.campaign, action.rest)
    if action.who is None:
        character = choose.pressers_character(turn, rested, lambda id: replace(action, who=id))
    elif character := next((c for c in rested if c.id == action.who), None):
        choose.require_control(turn, character)
    if character is None or character.last_rest is None:
        raise Refusal(
            "You have no living character whose last rest was that one. Use the newest summary."
        )
    sheet, prefix = character.sheet, AVRAE_PREFIX.value_in(turn.campaign.settings)
    theirs = filter(turn.may_act_for, rested)
    others = [Button(c.name, PasteBack(action.rest, c.id)) for c in theirs if c is not character]
    if character.rested_on_old_hp and not (character.hp_updated or action.sure):
        warning = (
            f"⚠️ Their HP was not updated for this rest, and the lines would set it to {sheet.hp}. "
            "If Avrae has wounds that I have not, put that right with /hp, and press again."
        )
        sure = Button(f"{sheet.hp} HP is right", PasteBack(action.rest, character.id, sure=True))
        return Card(f"For {character.name}", [warning], controls=[[sure], others], private=True)
    lines = ["Copy this message, and send it where Avrae can see it."]
    if others:
        lines.append(
            f"It changes your active character there, so switch with {prefix}character first."
        )
    if character.last_rest[1] == "nothing":
        lines.append("This rest recharged nothing for them, so it only sets their HP.")
    commands = avrae_commands(character.last_rest[1], sheet.hp, sheet.temp, prefix)
    return Card(f"For {character.name}", lines, controls=[others], private=True, to_copy=commands)
