"""What the words of an amount can say in fifth edition: a kind of damage or healing, or no HP."""

import re
from collections.abc import Sequence

from bot.engine.actions import AskRest, Exhaust, Heal, Kits, SetHP
from bot.engine.amounts.amount import Amount, Vocabulary
from bot.engine.amounts.words import Meaning
from bot.engine.cards import Button
from bot.engine.formatting import count, quoted, signed, titled
from bot.engine.parsing import folded
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.actions import Spend
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rests.open_rest import is_resting
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play import amounts

_MAX_HP = r"max(?:imum)? ?(?:hp|hit points)"
_KINDS = (
    Meaning(
        "critical",
        "Critical hit",
        r"crit(?:ical(?:ly)?|s|ted)?(?: hit)?\b(?! (?:fail|fumble|miss|wound|role))",
        r"crit(?:ical|ting)?(?! wound)|nat(?:ural)? twenty",
        combines=True,
    ),
    Meaning("knockout", "Knockout", maybe=r"knock(?:s|ed)?[ -]?out|non[ -]?lethal(?:ly)?|ko"),
    # A wraith's Life Drain lowers max HP only on a failed save.
    Meaning("drain", "Life drain", maybe=rf"(?:life)?drain(?:s|ed|ing)?|{_MAX_HP}", is_name=True),
)
_METHODS = (
    Meaning("magic", "Healing"),
    Meaning(
        "temp",
        "Temporary HP",
        r"(?:temps?|temporary|tmp)(?: ?(?:hp|hit ?points))?|thp",
        r"false life|heroism|inspiring leader|armou?r of agathys",
        is_name=True,
    ),
    Meaning(
        "aid",
        "Aid",
        r"(?:^|(?<=[(\[])|(?<=level )|(?<=from )|(?<='s ))aid(?! kit)",
        rf"(?<!first[ -])(?<!band[ -])aid|{_MAX_HP}",
        is_name=True,
    ),
    Meaning("feast", "Heroes' Feast", r"hero(?:e?s'?|'s)? feast|^feast$", "feast", is_name=True),
)
# What else people count, as the first words after a number.
_COUNTED = re.compile(
    r"(?:(?P<dice>hit_?di(?:ce|e)|hd|di(?:ce|e))|(?P<kits>(?:healer_?s?_)?kits?)"
    r"|(?P<exhaustion>(?:(?:levels?|points?)_(?:of_)?)?exhaust\w*)|(?:failed|death)_saves?"
    r"|fail(?:ure)?s?|ft|feet|foot|rounds?|minutes?|hours?|days?)(?:_|$)"
)
_PLURAL = re.compile(r"(?!(?:points|\w*berries)(?:_|$))[^\W_]{2,}[^\W_su]s(?:_|$)")
_FEW = 4  # the most arrows, darts or bandages that are likelier a count than an amount


def of_damage(kind: str | None) -> Vocabulary:
    """Return the words of /damage, given its `kind` option."""
    return Vocabulary(
        _KINDS, "Ordinary damage", kind, telling=("crit", "critical", "knockout", "drain")
    )


def of_healing(method: str | None) -> Vocabulary:
    """Return the words of /heal, given its `method` option."""
    if method == "revive":
        return Vocabulary()
    telling = ("temp", "temporary", "potion", "potions", "greater", "superior", "supreme")
    potions = method in (None, "magic")
    return Vocabulary(_METHODS, "Healing", method, potions, telling, splits_meanings=True)


def method_of(amount: Amount) -> str:
    """Return the method of /heal that an amount's words and option come to."""
    return next(iter(amount.meanings), "magic")


def _counter_named(words: str, house: HouseRules) -> str | None:
    for name in house.counters:
        if words and f"{words}_".startswith((f"{name}_", f"{name.removesuffix('s')}_")):
            return name
    return None


def _instead(turn: Turn5e, words: str, n: int, character: Character5e) -> list[Button]:
    """Return the buttons that do to one character what `n` of these things would."""
    found, id = _COUNTED.match(words), character.id
    if name := _counter_named(words, turn.house):
        now = character.sheet.counted(turn.house)[name]
        values = [value for value in (now - n, now + n) if 0 <= value <= MAX_AMOUNT]
        return [Button(f"{titled(name)} {now} → {v}", SetHP(f"{name} {v}", id)) for v in values]
    if found and found["kits"]:
        return [
            Button("Use a kit", Heal(id, "kit")),
            Button(f"Add {count(n, 'kit use')}", Kits(n, id)),
        ]
    if not (found and found["dice"]):
        return []
    if is_resting(turn.campaign, character):
        return [Button("Hit Dice…", Spend(id))]
    if turn.house.field_dice.constant != 0:
        return [
            Button(f"Spend {count(n, 'Hit Die', 'Hit Dice')}", Heal(id, "hit-die", amount=str(n)))
        ]
    return [Button("Ask for a short rest", AskRest("short"))]


def require_hp(turn: Turn5e, amount: Amount, targets: Sequence[Character5e], heals: bool) -> None:
    """Ask about a number that may count something other than HP, and offer what that would do."""
    if amount.expression.has_dice or amount.meanings - {"magic"} or amount.is_potion:
        return
    n, words = amount.expression.lowest, "_".join(re.findall(r"\w+", folded(amount.source)))
    found = _COUNTED.match(words)
    if not (found or _counter_named(words, turn.house) or (1 < n <= _FEW and _PLURAL.match(words))):
        return
    others = _instead(turn, words, n, targets[0]) if len(targets) == 1 else []
    if found and found["exhaustion"]:
        levels = -n if heals else n
        others = [
            Button(f"Exhaustion {signed(levels)}", Exhaust(levels, tuple(c.id for c in targets)))
        ]
    question = f"Is {quoted(str(amount))} an amount of HP?"
    answer = f"Heal {n} HP" if heals else f"{n} damage"
    amounts.asker(turn, str(amount), *others)(question, [answer])
