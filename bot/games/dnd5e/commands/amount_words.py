"""What the words of an amount can say in fifth edition: a kind of damage, or of healing."""

from bot.engine.amounts.reading import Amount, Vocabulary
from bot.engine.amounts.words import Meaning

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


def of_damage(kind: str | None) -> Vocabulary:
    """Return the words of /damage, given its `kind` option."""
    return Vocabulary(_KINDS, "Ordinary damage", kind)


def of_healing(method: str | None) -> Vocabulary:
    """Return the words of /heal, given its `method` option."""
    if method == "revive":
        return Vocabulary()
    return Vocabulary(_METHODS, "Healing", method, potions=method in (None, "magic"))


def method_of(amount: Amount) -> str:
    """Return the method of /heal that an amount's words and option come to."""
    return next(iter(amount.meanings), "magic")
