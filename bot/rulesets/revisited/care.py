"""The kinds of care, who can give it, and the kits that it costs."""

from msgspec.structs import replace

from bot.engine.actions import Kits
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.cards import Card
from bot.engine.text.formatting import count
from bot.engine.text.parsing import within
from bot.rulesets.revisited.sheet import Hero, Party, Play

METHODS = {
    "kit": "spend a kit use, with no roll",
    "check": "a Medicine check",
    "both": "a kit use and a check",
    "magic": "an amount of HP from a spell or potion",
    "temp": "an amount of temporary HP",
}
# Whether each kind of care takes a kit, and a check.
CARE = {"check": (False, True), "kit": (True, False), "both": (True, True)}
CARE_LABELS = {"check": "Check", "kit": "Kit", "both": "Kit and check"}


def awake(party: Party) -> list[Hero]:
    return [c for c in party.present if c.sheet.conscious]


def require_kit(healer: Hero) -> None:
    if not healer.sheet.kits:
        raise Refusal(f"{healer.name} has no kit uses left. Try a check, or add uses with /kits.")


def _change_kits(turn: Play, character: Hero, amount: int) -> str:
    sheet = turn.find(character.id).sheet
    if sheet.kits + amount < 0:
        raise Refusal(f"{character.name} has only {count(sheet.kits, 'kit use')}. Name no more.")
    if sheet.kits + amount > MAX_AMOUNT:
        raise Refusal(f"{character.name} cannot hold over {MAX_AMOUNT:,} kit uses. Name fewer.")
    turn.set_sheet(character, replace(sheet, kits=sheet.kits + amount))
    return f"Kits {sheet.kits} → {sheet.kits + amount}"


def spend_kit(turn: Play, healer: Hero) -> str:
    return f"🧰 {healer.name} uses a kit: {_change_kits(turn, healer, -1)}"


def kits(turn: Play, action: Kits) -> Card:
    holder = turn.mine(action.who, lambda id: replace(action, who=id))
    uses = count(abs(within("The amount", action.amount, -MAX_AMOUNT, MAX_AMOUNT)), "kit use")
    if action.amount == 0:
        raise Refusal("0 changes nothing. Give 10 for a new kit, or −1 to take a use away.")
    if action.give_to is None:
        verb = "gains" if action.amount > 0 else "loses"
        turn.tell(
            f"{holder.name} {verb} {uses}", [_change_kits(turn, holder, action.amount)], holder
        )
        return turn.report(holder)
    taker = turn.find(action.give_to)
    if action.amount < 0 or taker.id == holder.id:
        raise Refusal("To hand over kit uses, give an amount above 0 and another character.")
    moves = ((holder, -action.amount), (taker, action.amount))
    lines = [f"{c.name}: {_change_kits(turn, c, amount)}" for c, amount in moves]
    turn.tell(f"{holder.name} gives {taker.name} {uses}", lines, holder, taker)
    return turn.report(holder, taker)
