"""/kits: adding, removing and handing over uses of a healer's kit."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Kits
from bot.engine.cards import Card, Field, Form, Option
from bot.engine.formatting import count
from bot.engine.parsing import read_number, require_in_range
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play.characters import choose
from bot.play.names import find


def require_kit(healer: Character5e, advice: str) -> None:
    if not healer.sheet.kits:
        raise Refusal(f"{healer.name} has no kit uses left. {advice}")


def _add_uses(turn: Turn5e, character: Character5e, amount: int) -> str:
    """Add kit uses, or remove them if `amount` is negative. Return a line for the card."""
    sheet = turn.current(character).sheet
    if sheet.kits + amount < 0:
        raise Refusal(f"{character.name} has only {count(sheet.kits, 'kit use')}. Name no more.")
    if sheet.kits + amount > MAX_AMOUNT:
        raise Refusal(f"{character.name} cannot hold over {MAX_AMOUNT:,} kit uses. Name fewer.")
    turn.set_sheet(character, replace(sheet, kits=sheet.kits + amount))
    return f"Kits {sheet.kits} → {sheet.kits + amount}"


def _ask_by_form(turn: Turn5e, holder: Character5e) -> Kits:
    turn.resolve_action(Kits(None, holder.id))
    others = [Option(c.name, str(c.id)) for c in turn.campaign.living if c.id != holder.id]
    fields = [Field("Uses", "10 for a new kit, or -1 to take one away")]
    if others:
        hint = "Nobody, unless you are handing them over"
        fields.append(Field("Give them to", hint, required=False, options=tuple(others)))

    def read(answers: Sequence[str]) -> Kits:
        uses, taker = answers[0], "".join(answers[1:])
        amount = read_number("Uses", uses, -MAX_AMOUNT, MAX_AMOUNT)
        return Kits(amount, holder.id, int(taker) if taker.isdecimal() else None)

    return turn.ask_form(Form(f"Kit uses: {holder.name} has {holder.sheet.kits}", fields), read)


def kits(turn: Turn5e, action: Kits) -> Card:
    """Handle /kits. With no amount, open its form."""
    holder = choose.own_character(turn, action.who, lambda id: replace(action, who=id))
    if action.amount is None:
        return kits(turn, _ask_by_form(turn, holder))
    uses = count(
        abs(require_in_range("The amount", action.amount, -MAX_AMOUNT, MAX_AMOUNT)), "kit use"
    )
    if action.amount == 0:
        raise Refusal("0 changes nothing. Give 10 for a new kit, or −1 to take a use away.")
    if action.give_to is None:
        headline = f"{holder.name} {'gains' if action.amount > 0 else 'loses'} {uses}"
        lines = [_add_uses(turn, holder, action.amount)]
        turn.log(headline, [], holder)
        return Card(f"🧰 {headline}", lines)
    taker = find(turn.campaign, action.give_to, turn.actor)
    if action.amount < 0 or taker.id == holder.id:
        raise Refusal("To hand over kit uses, give an amount above 0 and another character.")
    moves = ((holder, -action.amount), (taker, action.amount))
    lines = [f"{c.name}: {_add_uses(turn, c, amount)}" for c, amount in moves]
    headline = f"{holder.name} gives {taker.name} {uses}"
    turn.log(headline, [], holder, taker)
    return Card(f"🧰 {headline}", lines)
