"""The summary's button that gives a player the lines to paste into Avrae."""

from msgspec.structs import replace

from bot.engine.actions import Action
from bot.engine.refusal import Refusal
from bot.engine.settings import AVRAE_PREFIX, FIGHTS
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.cards import Button, Card
from bot.games.dnd5e.importers.avrae.paste_back import commands_after
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.state import Campaign5e, Character5e, Turn5e
from bot.play.characters import choose


class PasteBack(Action, frozen=True):
    """With `sure`, give the lines even if they rested on HP that may have been out of date."""

    lasts = "campaign"
    uses_up = "nothing"
    rest: int
    who: int | None = None
    sure: bool = False


def remember(rest: OpenRest, turn: Turn5e) -> None:
    """Note what the rest that is ending has recharged for each member, since it is not kept."""
    if FIGHTS.value_in(turn.campaign.settings) != "avrae":
        return
    for character in turn.members():
        restores = rest.members[character.id].progress.restores
        kind = rest.kind_of(character)
        fills_hp = restores and kind.hp.constant == MAX_AMOUNT
        last_rest = (rest.rest.id, kind.counts_as if restores else "nothing")
        in_doubt = not (character.hp_updated or fills_hp)
        turn.put(replace(character, last_rest=last_rest, rested_on_old_hp=in_doubt))


def _who_rested(campaign: Campaign5e, rest: int) -> list[Character5e]:
    return [c for c in campaign.living if c.last_rest and c.last_rest[0] == rest]


def buttons(campaign: Campaign5e, rest: int) -> list[Button]:
    """Return the button for that rest's summary, if anyone has lines from it."""
    button = Button("Lines for Avrae", PasteBack(rest), "primary")
    return [button] if _who_rested(campaign, rest) else []


def paste_back(turn: Turn5e, action: PasteBack) -> Card:
    rested = _who_rested(turn.campaign, action.rest)
    if action.who is None:
        character = choose.one_of(turn, rested, lambda id: replace(action, who=id))
    else:
        character = next((choose.authorised(turn, c) for c in rested if c.id == action.who), None)
    if character is None or character.last_rest is None:
        raise Refusal(
            "You have no living character whose last rest was that one. Use the newest summary."
        )
    sheet, prefix = character.sheet, AVRAE_PREFIX.value_in(turn.campaign.settings)
    others = [
        Button(c.name, PasteBack(action.rest, c.id))
        for c in rested
        if turn.may_act_for(c) and c is not character
    ]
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
    return Card(
        f"For {character.name}",
        lines,
        controls=[others],
        private=True,
        to_copy=commands_after(character.last_rest[1], sheet.hp, sheet.temp, prefix),
    )
