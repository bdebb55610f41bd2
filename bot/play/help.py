"""/help: what to do next, and every command within two presses."""

from collections.abc import Mapping, Sequence

from bot.engine.actions import Help
from bot.engine.ruleset import Ruleset
from bot.engine.state import Actor, AnyCampaign
from bot.engine.text.cards import Button, Card, Line
from bot.play.rests import rest_card

_PAGES = {
    "Characters": {
        "/character create": "make one",
        "/character import": "bring one from D&D Beyond or Foundry (5e)",
        "/character edit": "level up, or correct the numbers",
        "/character traits": "feats and items that change healing (5e)",
        "/kits": "buy or hand over healer's kit uses (5e)",
        "/exhaustion": "add a level, as for a forced march (5e)",
        "/character orders": "what to do in a rest when you are not around",
        "/character use": "pick which of yours your commands mean",
        "/character away": "bench one or several, or bring them back",
        "/character delete": "remove one",
    },
    "Look things up": {
        "/party": "how everyone stands",
        "/character sheet": "one character in full",
        "/odds": "the best treatment, and exact chances",
        "/log": "what has happened, with every roll",
        "/rules": "the rules as this table plays them",
        "/privacy": "what is stored about you",
        "/help": "this page",
    },
    "For the GM": {
        "/party": "with live:True, a board that stays up to date",
        "/undo": "take back the last action, or a whole rest",
        "/adjust": "correct anything on a sheet",
        "/time advance": "let hours pass (5e)",
        "/time skip": "let days of downtime pass",
        "/houserules": "change the rules",
        "/character move": "split the party between channels or threads",
        "/campaign block": "shut a member out",
        "/campaign export": "save a copy",
    },
    "For admins": {
        "/config ruleset": "start a campaign in a channel",
        "/config gm": "name or remove a GM",
        "/config show": "list this server's campaigns",
        "/config share": "play one campaign in two channels",
        "/config delete": "delete a campaign",
        "/campaign import": "load a saved campaign",
    },
}


def _commands(tips: Mapping[str, str]) -> list[Line]:
    return [f"{command}: {about}" for command, about in tips.items()]


def page_buttons(shown: str | None = None) -> list[Button]:
    buttons = [Button(title, Help(title)) for title in _PAGES if title != shown]
    return [Button("Start", Help()), *buttons] if shown else buttons


def page(topic: str | None) -> Card | None:
    if topic not in _PAGES:
        return None
    return Card(topic, _commands(_PAGES[topic]), controls=[page_buttons(topic)], private=True)


def _next_step(ruleset: Ruleset, campaign: AnyCampaign, actor: Actor, elsewhere: bool) -> str:
    if not actor.gm and all(c.owner != actor.user for c in campaign.characters.values()):
        if elsewhere:
            return "Go to where your character is."
        return "Make your character with /character create."
    if not campaign.characters:
        return "Have each player use /character create. Its npc option makes one of yours."
    if campaign.rest:
        return f"{rest_card.waiting_for(ruleset, campaign)} /rest shows the card."
    return "Record wounds with /damage, then /heal and /rest."


def first_page(
    ruleset: Ruleset, campaign: AnyCampaign, actor: Actor, elsewhere: Sequence[Line]
) -> Card:
    """Return what to do next. `elsewhere` says where the actor's other characters are."""
    tips = {**ruleset.tips, "/undo": "take back your own last slip"}
    step = _next_step(ruleset, campaign, actor, bool(elsewhere))
    lines = [f"Next: {step}", *elsewhere, "", *_commands(tips), ""]
    return Card(
        f"This channel plays {ruleset.title}", lines, controls=[page_buttons()], private=True
    )
