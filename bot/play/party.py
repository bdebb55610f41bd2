"""Cards that only show: the party, a sheet, and what to do next."""

from collections.abc import Sequence

from bot.engine import actions
from bot.engine.ruleset import AnyRuleset
from bot.engine.state import Actor, AnyCampaign
from bot.engine.text.cards import Card, Line, Mention, Section, Strong
from bot.engine.text.formatting import changes, heading
from bot.engine.turn import AnyTurn
from bot.play.rests import rest_card

_LOOK_UP = (
    "/party, /character sheet: how everyone stands",
    "/odds: exact chances, just for you",
    "/rules, /log: the rules here, and what has happened",
    "/character orders: what to do in a rest when you are not around",
    "/privacy: what is stored about you",
)
_GM_TOOLS = (
    "/undo: take back the last action",
    "/adjust: correct a sheet",
    "/time: move the game on",
    "/houserules: change the rules",
    "/campaign export: save a copy",
)


def party(turn: AnyTurn, action: actions.ShowParty) -> Card:
    if action.live:
        turn.require_gm("post the party board")
    return board(turn.ruleset, turn.campaign)


def board(ruleset: AnyRuleset, campaign: AnyCampaign) -> Card:
    """The live party board, as it should now read."""
    lines = [ruleset.game_time(campaign.clock)]
    if rest := campaign.rest:
        waiting = rest_card.waiting_for(ruleset, campaign, rest)
        lines.append(f"🌙 {ruleset.rest_kinds[rest.kind]} open. {waiting} /rest shows its card.")
    if not campaign.characters:
        lines.append("Nobody yet. Join with /character create.")
    sections = [
        Section(
            heading(c.name, ruleset.condition(campaign, c.sheet)),
            [ruleset.status(campaign, c.sheet)],
        )
        for c in campaign.present
    ]
    if away := [c for c in campaign.characters.values() if c.away]:
        sections.append(
            Section("Away", [f"{c.name} · {ruleset.condition(campaign, c.sheet)}" for c in away])
        )
    return Card("The party", lines, sections, footer=ruleset.title)


def sheet(turn: AnyTurn, action: actions.ShowSheet) -> Card:
    character = turn.anyone(action.who, actions.ShowSheet)
    campaign, ruleset = turn.campaign, turn.ruleset
    top = turn.section(character)
    small_print = ruleset.small_print(campaign, character.sheet)
    lines: list[Line] = [*top.lines, *(f"{label} {value}" for label, value in small_print.items())]
    lines.append(("Played by ", Mention("user", character.owner)) if character.owner else "NPC")
    orders = [f"{o.about}: {o.values[o.value_in(character.orders)]}" for o in ruleset.orders]
    sections = [Section("Standing orders", orders)] if character.orders else []
    return Card(top.heading, lines, sections, footer=ruleset.game_time(campaign.clock))


def differences(ruleset: AnyRuleset, old: AnyCampaign, new: AnyCampaign) -> list[Section]:
    """What has become of each character between two states of a campaign."""
    sections = []
    for id, character in (old.characters | new.characters).items():
        if id not in new.characters:
            sections.append(Section(character.name, ["No longer in the campaign"]))
        elif (was := old.characters.get(id)) is None or was.sheet != character.sheet:
            before = ruleset.whole_sheet(old, was.sheet) if was else None
            after = ruleset.whole_sheet(new, character.sheet)
            lines = changes(before, after) if before else ["Back in the campaign"]
            title = heading(character.name, ruleset.condition(new, character.sheet))
            sections += [Section(title, [" · ".join(lines)])] if lines else []
    return sections


def _tips(title: str, tips: Sequence[str]) -> Section:
    split = (tip.partition(": ") for tip in tips)
    return Section(title, [(Strong(command), colon + about) for command, colon, about in split])


def help_card(ruleset: AnyRuleset, campaign: AnyCampaign, actor: Actor) -> Card:
    if not actor.gm and all(c.owner != actor.user for c in campaign.characters.values()):
        step = "Make your character with /character create."
    elif not campaign.characters:
        step = "Have each player use /character create. Its npc option makes one of yours."
    elif campaign.rest:
        step = f"{rest_card.waiting_for(ruleset, campaign, campaign.rest)} /rest shows the card."
    else:
        step = "Record wounds with /damage, then /heal and /rest."
    sections = [_tips("Play", ruleset.tips), _tips("Look things up", _LOOK_UP)]
    sections += [_tips("For the GM", _GM_TOOLS)] * actor.gm
    return Card(f"This channel plays {ruleset.title}", [f"Next: {step}"], sections, private=True)
