"""Extra healing…: the GM's DC and bonus for one rest."""

from collections.abc import Mapping, Sequence

from bot.engine.amounts.reading import read_modifier
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.cards import Button, Card, Field, Form
from bot.engine.text.formatting import every, quoted
from bot.engine.text.parsing import read_number
from bot.games.dnd5e.actions import SetExtra
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest, gm_bonus
from bot.games.dnd5e.rules.patient import Bonus
from bot.games.dnd5e.state import Turn5e
from bot.games.dnd5e.text import rolls

BUTTON = Button("Extra healing…", SetExtra(), about="a bonus or a DC, for this rest only")
_MOST_DICE, _SIDES = 3, (4, 6, 8, 10, 12, 20)


def is_sound(terms: Mapping[str, int]) -> bool:
    dc, count, sides, amount = (terms.get(name, 0) for name in ("dc", "count", "sides", "amount"))
    dice = (count, sides) == (0, 0) or (1 <= count <= _MOST_DICE and sides in _SIDES)
    known = terms.keys() <= {"dc", "count", "sides", "amount"}
    return known and dice and 0 <= dc <= 30 and 0 <= amount <= MAX_AMOUNT


def _named(bonuses: Sequence[Bonus]) -> str:
    return every([f"{rolls.BONUSES[bonus.source]} {rolls.bonus(bonus)}" for bonus in bonuses])


def described(rest: OpenRest) -> list[str]:
    lines = [f"Checks are DC {dc} in this rest."] if (dc := rest.rest.terms.get("dc")) else []
    if rest.kind.spends_dice and (bonuses := rest.bonuses(rest.kind)):
        lines.append(f"🎵 With the first Hit Die: {_named(bonuses)}")
    return lines


def _read_bonus(text: str) -> dict[str, int]:
    if not text.strip():
        return {}
    if found := read_modifier(text).sum_of_dice():
        dice, amount = found
        sides, count = next(iter(dice.items()), (0, 0))
        terms = {"count": count, "sides": sides, "amount": amount}
        if len(dice) <= 1 and is_sound(terms):
            return terms
    raise Refusal(
        f"Bonus: {quoted(text)} is not one that I can roll. Type an amount, up to "
        f"{_MOST_DICE} dice of one size, or both: 3, d6 or 2d8 + 1."
    )


def _read(answers: Sequence[str]) -> dict[str, int]:
    *dc, bonus = answers
    terms = {"dc": read_number("DC", dc[0], 1, 30)} if dc and dc[0].strip() else {}
    return {name: value for name, value in (terms | _read_bonus(bonus)).items() if value}


def set_extra(house: HouseRules, turn: Turn5e, action: SetExtra) -> PlacedCard:
    turn.require_gm("set a rest's DC or bonus")
    rest, opened = turn.rest, OpenRest(house, turn.campaign)
    own = [bonus for bonus in opened.bonuses(opened.kind) if bonus.source != "bonus"]
    label = "Bonus"
    if len(own) == 1:
        label += f" ({_named(own)} already counts)"
    elif own:
        label += " (a song and a meal already count)"
    fields = [Field(label, "For each who spends Hit Dice: d6, 3 or 1d8 + 2", required=False)]
    values = ["".join(map(rolls.bonus, gm_bonus(rest)))]
    if opened.has_checks:
        fields.insert(0, Field("DC", "For this rest's checks. Blank for the usual", required=False))
        values.insert(0, str(rest.terms.get("dc", "")))
    turn.change_rest(terms=turn.fill(Form("Extra healing in this rest", fields, values), _read))
    headline = "The GM sets the rest's terms"
    lines = described(OpenRest(house, turn.campaign)) or ["As usual."]
    turn.log(headline, lines)
    return on_rest_card(Card(headline, lines))
