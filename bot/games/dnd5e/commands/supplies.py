"""/supplies and /kits: adding, removing and handing over rations, water, kit uses and the like."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Kits, Supplies
from bot.engine.cards import Card, Field, Form, Line, Option
from bot.engine.formatting import count, join_and, join_or, join_some, quoted
from bot.engine.parsing import folded, read_choice, read_number, require_in_range, require_short
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests import hours
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text.supply_text import format_amount, format_names
from bot.play.characters import choose
from bot.play.names import find

_NUMBER = re.compile(r"(?:[+-] ?)?[0-9][0-9,.]*|- ?all\b")
_ALL = -MAX_AMOUNT - 1  # stands for "-all"
_SEPARATOR = re.compile(r",(?![0-9]{3}\b)|;|&| and ")
_FILLER = re.compile(r"\b(?:x|of|each|more|days?'?s?)\b|:")


def _parse_change(text: str, house: HouseRules) -> tuple[str, int]:
    """Return the supply and signed amount in text such as "-3 water". "-all" gives `_ALL`."""
    numbers, words = _NUMBER.findall(text), _FILLER.sub(" ", _NUMBER.sub(" ", text)).strip()
    if len(numbers) != 1 or "=" in words:
        example = format_names(house.supplies[:1])
        raise Refusal(
            f"{quoted(text)} is not an amount to add or take away, "
            f"such as +12 {example}, -3 {example} or -all {example}."
        )
    names = {name: format_names([name]) for name in house.supplies}
    if not words and len(names) > 1:
        raise Refusal(f"Say which: {join_or([f'{numbers[0]} {n}' for n in names.values()])}.")
    name = read_choice("a supply", words, names) if words else house.supplies[0]
    if numbers[0].endswith("all"):
        return name, _ALL
    if not (n := read_number("The amount", numbers[0].replace(" ", ""), -MAX_AMOUNT, MAX_AMOUNT)):
        raise Refusal("0 changes nothing. Give an amount to add, or one below 0 to take away.")
    return name, n


def _parse_changes(text: str, house: HouseRules) -> dict[str, int]:
    """Return each supply's change in text such as "+12 rations, -3 water". "-all" is `_ALL`."""
    typed = folded(require_short(text)).replace("−", "-").replace("–", "-")
    found = [_parse_change(part.strip(), house) for part in _SEPARATOR.split(typed.strip(" ,.;"))]
    if len(dict(found)) < len(found):
        raise Refusal("A supply is named twice. Give one amount for each.")
    return dict(found)


def _recipient_fields(turn: Turn5e, holders: list[Character5e], pronoun: str) -> list[Field]:
    """Return a form's "Give to" field, or no field if there is nobody else to give to."""
    others = tuple(Option(c.name, str(c.id)) for c in turn.campaign.living if [c] != holders)
    hint = f"Nobody, unless you are handing {pronoun} over"
    return [Field(f"Give {pronoun} to", hint, required=False, options=others)] if others else []


def _ask_for_supplies(turn: Turn5e, action: Supplies) -> Supplies:
    """Ask in a form how much, whose and for whom, and return the action that the answers make."""
    campaign, house = turn.campaign, turn.house
    if action.who is None:
        holders = [c for c in campaign.present if turn.may_act_for(c)] or choose.own_living(turn)
    else:
        holders = choose.own_characters(turn, action.who, lambda id: replace(action, who=id))
    options = tuple(Option(c.name, str(c.id), chosen=len(holders) == 1) for c in holders)
    example = format_names(house.supplies[:1])
    fields = [
        Field("How much, for each", f"+12 {example}, or -3 {example}"),
        Field("Whose", options=options, many=True),
        *_recipient_fields(turn, holders, "it"),
    ]

    def read(answers: Sequence[str]) -> Supplies:
        _parse_changes(answers[0], house)
        if not (who := tuple(int(id) for id in answers[1].split(",") if id.isdecimal())):
            raise Refusal("Nobody is picked. Say whose supplies they are.")
        taker = "".join(answers[2:])
        return Supplies(answers[0], who, int(taker) if taker.isdecimal() else None)

    return turn.ask_form(Form("Supplies", fields), read)


def _add_or_remove_supply(turn: Turn5e, character: Character5e, name: str, n: int) -> None:
    """Add `n` of a supply to the sheet, or remove all for `_ALL`. Refuse a total out of range."""
    sheet = turn.current(character).sheet
    has = sheet.counter_values(turn.house)[name]
    if n == _ALL:
        n = -has
    if has + n < 0:
        raise Refusal(f"{character.name} has only {format_amount(has, name)}. Name no more.")
    if has + n > MAX_AMOUNT:
        most = format_amount(MAX_AMOUNT, name)
        raise Refusal(f"{character.name} cannot carry over {most}. Name less.")
    turn.set_sheet(character, sheet.with_counters({name: has + n}))


def _format_change(n: int, name: str) -> str:
    return f"all their {format_names([name])}" if n == _ALL else format_amount(abs(n), name)


def _describe_changes(amounts: dict[str, int], plural: bool) -> str:
    """Return the predicate of a headline, such as "gains 3 rations, and loses 1 water"."""
    clauses = []
    for verb, sign in (("gain", 1), ("lose", -1)):
        if items := [_format_change(n, name) for name, n in amounts.items() if n * sign > 0]:
            clauses.append(f"{'each ' + verb if plural else verb + 's'} {join_and(items)}")
    return ", and ".join(clauses)


def supplies(turn: Turn5e, action: Supplies) -> Card:
    """Handle /supplies. With no amount, open its form."""
    if not turn.house.supplies:
        raise Refusal(
            "This table tracks no supplies. A GM can tick rations or water in /houserules."
        )
    if action.amount is None:
        turn.resolve_action(action := _ask_for_supplies(turn, action), answered=True)
    amounts = _parse_changes(action.amount or "", turn.house)
    holders = choose.own_characters(turn, action.who, lambda id: replace(action, who=id))
    takers = [] if action.give_to is None else [find(turn.campaign, action.give_to, turn.actor)]
    holders = [c for c in holders if c not in takers]
    if takers and (not holders or min(amounts.values()) < 0):
        raise Refusal("To hand supplies over, give an amount above 0 and another character.")
    carried = (c.sheet.counter_values(turn.house)[name] for c in holders for name in amounts)
    if all(n == _ALL for n in amounts.values()) and not any(carried):
        raise Refusal(f"They have no {format_names(list(amounts))}, so nothing changed.")
    for name, n in amounts.items():
        for holder in holders:
            _add_or_remove_supply(turn, holder, name, -n if takers else n)
            for taker in takers:
                _add_or_remove_supply(turn, taker, name, n)
    who, several = join_some([c.name for c in holders]), len(holders) > 1
    if takers:
        what = join_and([format_amount(n, name) for name, n in amounts.items()])
        headline = f"{who} {'each give' if several else 'gives'} {takers[0].name} {what}"
    else:
        headline = f"{who} {_describe_changes(amounts, several)}"
    turn.log(headline, [], *holders, *takers)
    lines: list[Line] = [turn.line(c) for c in (*holders, *takers)]
    return Card(f"🎒 {headline}", [*lines, *hours.restocked_lines(turn.campaign, turn.house)])


def require_kit(healer: Character5e, advice: str) -> None:
    if not healer.sheet.kits:
        raise Refusal(f"{healer.name} has no kit uses left. {advice}")


def describe_kits(healer: Character5e) -> str:
    return f"{healer.name} has {count(healer.sheet.kits, 'kit use')}."


def _add_kit_uses(turn: Turn5e, character: Character5e, amount: int) -> str:
    """Add kit uses, or remove them if negative, and return a line. Refuse a total out of range."""
    sheet = turn.current(character).sheet
    if sheet.kits + amount < 0:
        raise Refusal(f"{character.name} has only {count(sheet.kits, 'kit use')}. Name no more.")
    if sheet.kits + amount > MAX_AMOUNT:
        raise Refusal(f"{character.name} cannot hold over {MAX_AMOUNT:,} kit uses. Name fewer.")
    turn.set_sheet(character, replace(sheet, kits=sheet.kits + amount))
    return f"Kits {sheet.kits} → {sheet.kits + amount}"


def _ask_for_kits(turn: Turn5e, holder: Character5e) -> Kits:
    """Ask in a form how many kit uses and for whom, and return the action that the answers make."""
    turn.resolve_action(Kits(None, holder.id))
    fields = [Field("Uses", "10 for a new kit, or -1 to take one away")]
    fields += _recipient_fields(turn, [holder], "them")

    def read(answers: Sequence[str]) -> Kits:
        uses, taker = answers[0], "".join(answers[1:])
        amount = read_number("Uses", uses, -MAX_AMOUNT, MAX_AMOUNT)
        return Kits(amount, holder.id, int(taker) if taker.isdecimal() else None)

    return turn.ask_form(Form(f"Kit uses: {holder.name} has {holder.sheet.kits}", fields), read)


def kits(turn: Turn5e, action: Kits) -> Card:
    """Handle /kits. With no amount, open its form."""
    holder = choose.own_character(turn, action.who, lambda id: replace(action, who=id))
    if action.amount is None:
        return kits(turn, _ask_for_kits(turn, holder))
    require_in_range("The amount", action.amount, -MAX_AMOUNT, MAX_AMOUNT)
    uses = count(abs(action.amount), "kit use")
    if action.amount == 0:
        raise Refusal("0 changes nothing. Give 10 for a new kit, or −1 to take a use away.")
    if action.give_to is None:
        headline = f"{holder.name} {'gains' if action.amount > 0 else 'loses'} {uses}"
        lines = [_add_kit_uses(turn, holder, action.amount)]
        turn.log(headline, [], holder)
        return Card(f"🧰 {headline}", lines)
    taker = find(turn.campaign, action.give_to, turn.actor)
    if action.amount < 0 or taker.id == holder.id:
        raise Refusal("To hand over kit uses, give an amount above 0 and another character.")
    moves = ((holder, -action.amount), (taker, action.amount))
    lines = [f"{c.name}: {_add_kit_uses(turn, c, amount)}" for c, amount in moves]
    headline = f"{holder.name} gives {taker.name} {uses}"
    turn.log(headline, [], holder, taker)
    return Card(f"🧰 {headline}", lines)
