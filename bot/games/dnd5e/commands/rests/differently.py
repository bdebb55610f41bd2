"""Rest differently…: the GM gives the party, or some of it, another kind of rest."""

from collections import defaultdict
from typing import NoReturn

from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Menu, Option
from bot.engine.text.formatting import every
from bot.games.dnd5e.actions import RestDifferently
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.state import Turn5e
from bot.games.dnd5e.text import rest_kinds


def described(rest: OpenRest) -> list[str]:
    names = defaultdict(list)
    for character in rest.sleepers:
        if (kind := rest.kind_of(character)) is not rest.kind:
            names[kind.name].append(character.name)
    return [f"{every(who)}: {kind} instead." for kind, who in names.items()]


def _ask_kind(rest: OpenRest) -> NoReturn:
    kinds = rest.house.rests.values()
    buttons = [Button(kind.name, RestDifferently(kind.key)) for kind in kinds]
    raise Ask("Which kind of rest?", ["You choose who takes it next."], buttons)


def _ask_who(rest: OpenRest, kind: RestKind) -> NoReturn:
    options = [Option(c.name, str(c.id)) for c in rest.sleepers]
    menu = Menu("Only these characters", RestDifferently(kind.key), options, many=True)
    everyone = [Button("The whole party", RestDifferently(kind.key, party=True), "primary")]
    lines = [rest_kinds.whole(kind, rest.house), "The clock moves by the party's kind."]
    raise Ask(f"Who takes it? {kind.name}", lines, everyone, *([menu] if options else []))


def rest_differently(house: HouseRules, turn: Turn5e, action: RestDifferently) -> PlacedCard:
    turn.require_gm("change the kind of rest")
    if turn.rest.approved:
        raise Refusal("That rest has already been approved. /undo takes the approval back.")
    rest = OpenRest(house, turn.campaign)
    if action.kind not in house.rests:
        _ask_kind(rest)
    kind = house.rests[action.kind]
    chosen = [c for c in rest.sleepers if str(c.id) in (turn.move.answers or ())]
    if action.party:
        turn.change_rest(
            kind=kind.key, kinds={}, hours=turn.rest.hours if kind is rest.kind else None
        )
        turn.log(f"The party's rest is now: {kind.name}")
    elif chosen:
        kinds = turn.rest.kinds | {c.id: kind.key for c in chosen}
        turn.change_rest(kinds={id: key for id, key in kinds.items() if key != rest.kind.key})
        turn.log(f"Some rest differently: {kind.name}", [c.name for c in chosen], *chosen)
    else:
        _ask_who(rest, kind)
    return on_rest_card()
