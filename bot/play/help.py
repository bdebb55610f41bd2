"""/help: what to do next, and every command within two presses."""

from collections.abc import Mapping, Sequence

from bot.engine import actions
from bot.engine.actions import Help
from bot.engine.cards import Button, Card, Line
from bot.engine.ruleset import Game
from bot.engine.state import Actor
from bot.play.rests import rest_card

# A page's key is in the ids of the buttons that open it, so only its title can be reworded.
_TITLES = {
    "Characters": "Characters",
    "Look things up": "Look things up",
    "House rules": "House rules",
    "For the GM": "For the GM",
    "For admins": "For admins",
}
_PAGES = {
    "Characters": {
        "/character create": "make one",
        "/character import": "how to bring one from D&D Beyond or Foundry (5e)",
        "/character edit": "level up, correct the numbers, or rename",
        "/character traits": "feats and items that change healing (5e)",
        "/kits": "buy or hand over healer's kit uses (5e)",
        "/supplies": "buy or hand over rations and water, where they are tracked (5e)",
        "/do": "take one of this table's own actions, such as foraging (5e)",
        "/exhaustion": "add a level, as for a forced march (5e)",
        "/character orders": "what to do in a rest when you are not around",
        "/character use": "pick which of yours your commands mean",
        "/character away": "bench one or several, or bring them back",
        "/character delete": "remove one",
        "/undo": "take back your own last slip",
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
    "House rules": {
        "/houserules": "see this table's own rules. A GM ticks common ones there, and sets who "
        "rolls the dice and approves rests",
        "Kinds of rest": "a GM changes what a rest gives, or adds a new kind (5e)",
        "When this, then that": "a GM writes a rule, such as exhaustion on a critical hit (5e)",
        "Download": "the rules as a file, which Upload loads at another table (5e)",
        "/rules": "every rule in words, with the house rules in place",
    },
    "For the GM": {
        "/party": "with live:True, a board that stays up to date; with where, a haven or the wild",
        "/undo": "take back the last action, a character's, or a whole rest",
        "/adjust": "correct anything on a sheet",
        "/time advance": "let hours pass (5e)",
        "/time skip": "let days of downtime pass",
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
# The commands that some rulesets lack.
_ACTIONS = {
    "/character import": actions.ImportHelp,
    "/character traits": actions.Traits,
    "/kits": actions.Kits,
    "/supplies": actions.Supplies,
    "/do": actions.Do,
    "/exhaustion": actions.Exhaust,
    "/time advance": actions.Advance,
}
_SHORTCUTS = {
    "Characters": [Button("How to import", actions.ImportHelp(), "primary")],
    "Look things up": [
        Button("Party", actions.ShowParty(), "primary"),
        Button("Rules", actions.ShowRules(), "primary"),
    ],
    "House rules": [Button("Open house rules", actions.HouseRule(), "primary")],
}


def _format_tips(tips: Mapping[str, str]) -> list[Line]:
    return [f"{command}: {about}" for command, about in tips.items()]


def page_buttons(shown: str | None = None) -> list[Button]:
    """Return a button for each page of /help but the one `shown`. None is the first page."""
    buttons = [Button(title, Help(key)) for key, title in _TITLES.items() if key != shown]
    return [Button("Start", Help()), *buttons] if shown else buttons


def topic_page(topic: str | None, game: Game | None) -> Card | None:
    """Return a topic's page, less any commands that the game lacks, or None for no such topic."""
    if topic not in _PAGES:
        return None
    lacks = set(_ACTIONS.values()) - set(game.ruleset.commands) if game else set()
    tips = {name: tip for name, tip in _PAGES[topic].items() if _ACTIONS.get(name) not in lacks}
    shortcuts = [b for b in _SHORTCUTS.get(topic, []) if type(b.move) not in lacks]
    controls = [shortcuts, page_buttons(topic)]
    return Card(_TITLES[topic], _format_tips(tips), controls=controls, private=True)


def _play_tips(game: Game, actor: Actor) -> dict[str, str]:
    """Return the commands of play, with those that this table's house rules bring in."""
    tips = dict(game.ruleset.tips)
    if game.has_supplies():
        tips["/supplies"] = "buy or hand over food and other supplies"
    theirs = [c for c in game.campaign.living if actor.may_act_for(c)]
    if game.custom_action_buttons(theirs, actor.gm):
        tips["/do"] = "one of this table's own actions"
    return tips


def _next_step_advice(game: Game, actor: Actor, plays_elsewhere: bool) -> str:
    own = [c for c in game.campaign.characters.values() if c.owner == actor.user]
    if not actor.gm and all(c.sheet.dead for c in own):
        if plays_elsewhere:
            return "Go to where your character is."
        if own:
            return "Make a new character with /character create, unless yours is brought back."
        return "Make your character with /character create."
    if not game.campaign.characters:
        return "Have each player use /character create. Its npc option makes one of yours."
    if game.campaign.rest:
        return f"{rest_card.waiting_for(game)} /rest shows the card."
    return "Record wounds with /damage, then /heal and /rest."


def _personal_buttons(game: Game, actor: Actor) -> list[Button]:
    """Return buttons for the actor's sheets, odds, log and undo, so that they need no command."""
    has_own, buttons = any(c.owner == actor.user for c in game.campaign.characters.values()), []
    if theirs := [c for c in game.campaign.characters.values() if actor.may_act_for(c)]:
        label = "My sheet" if has_own and len(theirs) == 1 else "Sheets"
        buttons += [Button(label, actions.OpenSheet(), "primary"), Button("Odds", actions.Odds())]
    if not has_own and actions.ImportHelp in game.ruleset.commands:
        buttons.append(Button("How to import", actions.ImportHelp()))
    buttons.append(Button("Log", actions.ShowLog()))
    return [*buttons, Button("Undo…", actions.Undo(asks=True))] if theirs else buttons


def first_page(game: Game, actor: Actor, elsewhere: Sequence[Line]) -> Card:
    """Return /help's first page. `elsewhere` says where the actor's other characters are."""
    step = _next_step_advice(game, actor, bool(elsewhere))
    lines = [f"Next: {step}", *elsewhere, "", *_format_tips(_play_tips(game, actor)), ""]
    controls = [_personal_buttons(game, actor), page_buttons()]
    return Card(f"This channel plays {game.ruleset.title}", lines, controls=controls, private=True)
