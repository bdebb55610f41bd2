"""Fifth edition's words for amounts, and buttons for a number that may not be HP."""

import re
from collections.abc import Sequence
from functools import partial

from bot.engine.actions import AskRest, Damage, Exhaust, Heal, Kits, SetHP
from bot.engine.amounts import potions, words
from bot.engine.amounts.amount import Amount, Vocabulary
from bot.engine.cards import Button
from bot.engine.formatting import count, signed, titled
from bot.engine.parsing import folded
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.actions import Spend
from bot.games.dnd5e.commands import feats
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.open_rest import is_resting
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play import amounts

DAMAGE_TITLES = {"critical": "Critical hit", "knockout": "Knockout", "drain": "Life drain"}
METHOD_TITLES = {"magic": "Healing", "temp": "Temporary HP", "aid": "Aid", "feast": "Heroes' Feast"}
_DAMAGE = words.DAMAGE | words.load_lists(__package__, "weapons", "monsters", "harm", "hp", "kinds")
_REVIVAL = words.HEALING | words.load_lists(__package__, "healing", "hp")
_BOOSTS = _REVIVAL | words.load_lists(__package__, "methods")
_HEALING = _BOOSTS | potions.WORDS
# What a number may count other than HP, as the first words after it.
_OTHER_UNITS = re.compile(
    r"(?:(?P<dice>hit_?di(?:ce|e)|hd|di(?:ce|e))|(?P<kits>(?:healer_?s?_)?kits?)"
    r"|(?P<exhaustion>(?:(?:levels?|points?)_(?:of_)?)?exhaust\w*))(?:_|$)"
)


def _counter_words(house: HouseRules) -> dict[str, tuple[str, str]]:
    """Return vocabulary that marks counters' names unknown, as `3 poison` may mean a counter."""
    names = [name.replace("_", " ") for name in house.counters]
    forms = [form for name in names for form in (name, name.removesuffix("s"))]
    return {name: ("unknown", "") for name in forms if name not in potions.WORDS}


def read_damage(
    turn: Turn5e, action: Damage, kind: str | None
) -> tuple[amounts.Victims[Sheet], Amount]:
    """Return each victim with their share, and the amount. `kind` is the option of /damage.

    It asks about anything unclear. It refuses a victim who is dead or whom the user may not act
    for, and a knockout of one who is down.
    """
    local = _counter_words(turn.house)
    vocabulary = Vocabulary(
        _DAMAGE, DAMAGE_TITLES, "Ordinary damage", kind, ("critical",), is_damage=True, local=local
    )
    other_actions = partial(_other_action_buttons, turn, heals=False)
    victims, amount = amounts.read_damage(turn, action, vocabulary, other_actions)
    _refuse_knockout_if_down(amount, [victim for victim, _ in victims])
    return victims, amount


def _refuse_knockout_if_down(amount: Amount, victims: Sequence[Character5e]) -> None:
    for victim in victims:
        if "knockout" in amount.meanings and victim.sheet.down:
            raise Refusal(f"{victim.name} is down already. Record it as ordinary damage.")


def read_healing(turn: Turn5e, action: Heal, patients: Sequence[Character5e], text: str) -> Amount:
    """Parse healing in the words that suit the action's method. It may ask questions, or refuse."""
    method, local = action.method, _counter_words(turn.house)
    known = _HEALING if method in (None, "magic") else _BOOSTS
    vocabulary = Vocabulary(
        known, METHOD_TITLES, "Healing", method, splits_meanings=True, local=local
    )
    if method == "revive":
        vocabulary = Vocabulary(_REVIVAL, default_title="Revival")
    healer = feats.likely_healer(turn, action.healer)
    other_actions = partial(_other_action_buttons, turn, heals=True)
    return amounts.read_healing(turn, text, vocabulary, patients, healer, other_actions)


def method_of(amount: Amount) -> str:
    """Return the method of /heal that an amount's words or option chose, or else "magic"."""
    return next(iter(amount.meanings), "magic")


def _one_target_buttons(turn: Turn5e, unit: str, n: int, character: Character5e) -> list[Button]:
    """Return buttons that apply `n` of the `unit`, if it is a counter, kit uses or Hit Dice."""
    found, id = _OTHER_UNITS.match(unit), character.id
    for name, current in character.sheet.counter_values(turn.house).items():
        if unit and f"{unit}_".startswith((f"{name}_", f"{name.removesuffix('s')}_")):
            values = [value for value in (current - n, current + n) if 0 <= value <= MAX_AMOUNT]
            label = f"{titled(name)} {current} →"
            return [Button(f"{label} {value}", SetHP(f"{name} {value}", id)) for value in values]
    if found and found["kits"]:
        add = Button(f"Add {count(n, 'kit use')}", Kits(n, id))
        return [Button("Use a kit", Heal(id, "kit")), add]
    if not (found and found["dice"]):
        return []
    if is_resting(turn.campaign, character):
        return [Button("Hit Dice…", Spend(id))]
    if turn.house.field_dice.constant != 0:
        label = f"Spend {count(n, 'Hit Die', 'Hit Dice')}"
        return [Button(label, Heal(id, "hit-die", amount=str(n)))]
    return [Button("Ask for a short rest", AskRest("short"))]


def _other_action_buttons(
    turn: Turn5e, amount: Amount, targets: Sequence[Character5e], heals: bool
) -> list[Button]:
    """Return buttons for a number that may not be HP. Refuse a knockout of anyone already down."""
    _refuse_knockout_if_down(amount, targets)
    if amount.expression.has_dice:
        return []
    n, unit = amount.expression.lowest, "_".join(re.findall(r"\w+", folded(amount.source)))
    if (found := _OTHER_UNITS.match(unit)) and found["exhaustion"]:
        levels = -n if heals else n
        ids = tuple(c.id for c in targets)
        return [Button(f"Exhaustion {signed(levels)}", Exhaust(levels, ids))]
    return _one_target_buttons(turn, unit, n, targets[0]) if len(targets) == 1 else []
