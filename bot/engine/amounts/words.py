"""The words in a label that change an amount, or say what kind of amount it is."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from bot.engine.amounts.labels import DAMAGE_TYPES


class Meaning(Struct, frozen=True):
    """Something that words can say. `sure` and `maybe` are patterns, and `maybe` is asked about.

    `title` is its button. One that `combines` goes with any other, and the words of one that
    `is_name`, such as a spell, stay on the card.
    """

    key: str
    title: str
    sure: str = ""
    maybe: str = ""
    combines: bool = False
    is_name: bool = False


class Mention(Struct, frozen=True):
    """Where a label has a meaning's words. A denial, such as `non-`, is part of them."""

    words: str
    start: int
    end: int
    is_sure: bool
    is_denied: bool

    def taken_from(self, label: str) -> str:
        """Return the label with these words blanked, so that other mentions keep their places."""
        return label[: self.start] + " " * (self.end - self.start) + label[self.end :]


# What may follow "half" or "max" without making it a name, or a share for somebody in particular.
_ALONE = (
    r"(?=\s*(?:$|[^\w\s'-])|[\s-]+(?:damage|dmg|healing|hp|dice|roll|of$|crit\w*|half|halved|resist\w*"
    rf"|doubled|(?:\w+ ){{0,2}}potions?|{DAMAGE_TYPES})\b)"
)
_FOLK = r"(?![ -](?:orc|elf|elven|dragon|ogre|giant|troll|fiend|plate|staff|bladed|headed|edged))"

HALF = Meaning(
    "half",
    "Half",
    rf"(?:half|halved?|resist(?:ed|s|ant|ance)?){_ALONE}",
    rf"half(?!ling)\w*{_FOLK}|halv\w+|resist\w*|res|saved|saves|passed|succe(?:ss|eded)|evasion"
    r"|uncanny dodge|(?:made|makes|successful|passes)(?: \w+){0,2} save",
)
QUARTER = Meaning("quarter", "A quarter", rf"quarter(?:ed)?{_ALONE}", rf"quarter(?:ed)?{_FOLK}")
DOUBLE = Meaning(
    "double",
    "Double",
    rf"(?:doubled?|vuln(?:erable|erability)?){_ALONE}",
    rf"double{_FOLK}|doubl(?:ed|es|ing)|twice|vuln\w*",
)
_MAX = r"max(?:ed|imum|imi[sz]ed)?(?!'| ?hp\b| hit points)"
MAX = Meaning("max", "Highest rolls", rf"{_MAX}{_ALONE}|maximi[sz]ed", _MAX)
ROLLED = Meaning("rolled", "Rolled", "rolled")
# The sign and number that each share stands for.
SHARES = {HALF: ("/", 2), QUARTER: ("/", 4), DOUBLE: ("*", 2)}
TELLING = ("half", "halved", "quarter", "quartered", "double", "doubled", "resisted", "resistance",
           "vulnerable", "maximum")  # fmt: skip
# These would change the result in a way that is not worked out here.
UNSUPPORTED = Meaning(
    "unsupported",
    "",
    maybe=r"tripled?|thrice|quadrupled?|(?:a|one|two)[ -]thirds?|third$|percent|squared|per"
    r"|immun(?:e|ity)|negated|miss(?:ed)?|no (?:damage|dmg)|reduced|less|average|avg|min(?:imum)?"
    r"|(?:dis)?adv(?:antage)?|re-?roll\w*|explod(?:e|es|ing)|(?:keep|drop) (?:high|low)\w*"
    r"|split|shared|between|among"
    r"|round(?:ed)? up|(?:one|two|three|four|five|six|seven|eight|nine|ten|hundred)(?!-)",
)

_DENIAL = r"(?:no|non|not|never|without|isn't|wasn't|ignor(?:es?|ing))[ -](?:an? )?"
_HEDGE = re.compile(
    r"\?|n't\b|\b(?:if|unless|or|except|but|maybe|almost|nearly|no|not|never|without|already"
    r"|saves?|dc|dex|con|after|before|was|instead|immune|ignor\w+|negat\w+|cancel\w*|prevent\w*)\b",
    re.IGNORECASE,
)


def mentions(meaning: Meaning, label: str) -> Iterator[Mention]:
    """Yield each place where a label has the meaning's words. A hedge makes none of them sure."""
    sure, maybe = meaning.sure or "(?!)", meaning.maybe or "(?!)"
    pattern = rf"\b(?P<denial>{_DENIAL})?(?:(?P<sure>{sure})|{maybe})\b"
    for found in re.finditer(pattern, label.replace("_", " "), re.IGNORECASE):
        is_sure = bool(found["sure"]) and not _HEDGE.search(label)
        yield Mention(found[0], found.start(), found.end(), is_sure, bool(found["denial"]))


def misspelt(word: str, telling: Sequence[str]) -> str | None:
    """Return the word that this one may be a slip for, by a letter or two."""
    word = word.lower()
    for right in () if word in telling else telling:
        is_close = SequenceMatcher(None, word, right).ratio() >= 0.8
        is_alike = word[0] == right[0] and abs(len(word) - len(right)) <= 1
        if is_alike and (is_close or sorted(word) == sorted(right)):
            return None if re.fullmatch(DAMAGE_TYPES, word) else right
    return None
