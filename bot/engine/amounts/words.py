"""The words round a sum: those that change it, potions, and what other bots print."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from msgspec import Struct

from bot.engine.amounts import labels
from bot.engine.amounts.labels import DAMAGE_TYPES, Choose
from bot.engine.dice import expressions
from bot.engine.dice.expressions import Expression
from bot.engine.formatting import count, quoted
from bot.engine.refusal import Refusal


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


# Each rolls this many d4, and adds this much.
POTIONS = {
    "potion": (2, 2),
    "greater potion": (4, 4),
    "superior potion": (8, 8),
    "supreme potion": (10, 20),
}
_GRADES = ("greater", "superior", "supreme")
_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_POTION = re.compile(r"\bpot(?:ion)?(?P<plural>s?)\b", re.IGNORECASE)
_JOIN = re.compile(r"(\+|\b(?:and|plus)\b)", re.IGNORECASE)
_TERM = re.compile(
    rf"(?P<dice>(?:max|rolled) )?(?:(?P<count>[0-9]+|(?:{'|'.join(_COUNTS)})\b) ?(?:[x×*] )?)?"
    r"(?P<name>[^0-9]+?)(?: ?[x×*] ?(?P<times>[0-9]+))?",
    re.IGNORECASE,
)
# A potion with another word before it, or "of" something else, may not be one of healing.
_OF_HEALING = re.compile(
    rf"(?:(?:an?|the|max|healing|health|heal|hp|common|regular|normal|basic|{'|'.join(_GRADES)}) )*"
    rf"pot(?:ions?|s?(?! (?!of|from)\w))\b"
    rf"(?! of (?!(?:(?:{'|'.join(_GRADES)}) )?(?:healing|health)\b))",
    re.IGNORECASE,
)
_GRADE_ALONE = re.compile(rf"(?:[0-9]+ )?(?:{'|'.join(_GRADES)})(?: healing)?", re.IGNORECASE)
_LEAST_HEALED = 4


def names_a_potion(text: str) -> bool:
    """Return whether text speaks of a potion."""
    return _POTION.search(text) is not None


def with_potion_dice(text: str, patients: int, choose: Choose) -> str:
    """Return text with each potion's dice written before it, unless it has an amount already."""
    pieces = _JOIN.split(f"{text} potion" if _GRADE_ALONE.fullmatch(text) else text)
    for at in range(0, len(pieces), 2):
        before = pieces[at - 2].strip() if at else ""
        term = _TERM.fullmatch(pieces[at].strip())
        if not (term and names_a_potion(term["name"])):
            continue
        follows_a_sum = bool(before) and not names_a_potion(before)
        if term["count"] and follows_a_sum and not before[-1].isalpha():
            continue  # the 2 of `2d4+2 potion`
        if potions := _how_many(term, follows_a_sum, choose):
            if min(potions, patients) > 1 and not term["name"].lower().endswith("s each"):
                each = [*range(1, potions // 2 + 1)[:3], potions]
                potions = each[
                    choose("How many potions does each take?", [f"{n} each" for n in each])
                ]
            dice, bonus = POTIONS[_kind(term["name"])]
            label = f"{term['dice'] or ''}{term['name']}"
            pieces[at] = f" {potions * dice}d4+{potions * bonus} {label} "
    return "".join(pieces).strip()


def _kind(name: str) -> str:
    return next((f"{grade} potion" for grade in _GRADES if grade in name.lower()), "potion")


def _how_many(term: re.Match[str], is_doubtful: bool, choose: Choose) -> int:
    """Return how many potions are meant, or 0 if the number is what they healed."""
    name, typed = term["name"], (term["count"] or term["times"] or "").lower()
    is_plural = any(found["plural"] for found in _POTION.finditer(name))
    is_healing = _OF_HEALING.match(name) is not None
    if (term["count"] and term["times"]) or len(_POTION.findall(name)) > 1:
        return 0
    if not typed:
        return int(is_healing and not is_plural)
    number = _COUNTS.index(typed) + 1 if typed in _COUNTS else int(typed)
    if not typed.isdecimal() or term["times"] or re.match(r"[0-9]+ ?[x×*] ", term[0]):
        return number if is_healing else 0
    at_least = 2 if is_plural else 1
    if number < at_least * _LEAST_HEALED and is_healing and not is_doubtful:
        return number
    if number >= max(at_least * sum(POTIONS[_kind(name)]), 10 if is_plural else 0):
        return 0
    answers = [f"{number} HP", count(number, _kind(name))]
    return number if choose(f"What is the {number} in {quoted(term[0])}?", answers) else 0


# Bold or code round a number, or bold round a heading such as **Damage**:
_MARKUP = re.compile(r"(?<![0-9)])(\*\*|`)([^*`]*[0-9:][^*`]*|[^*`]+(?=\*\*:))\1")
_FACES = r"[(\[] ?(?P<faces>[0-9]+(?: ?[,+ ] ?[0-9]+)*) ?[)\]]"
_DICE_AND_FACES = re.compile(rf"(?P<count>[0-9]*)d(?P<sides>[0-9]+) ?{_FACES}", re.IGNORECASE)
_EQUALS = re.compile(r"(?<![<>!])=|\b(?:total|result):", re.IGNORECASE)
_TOTAL = re.compile(r" ?([0-9]+)(?![0-9]|[.,][0-9]| ?d ?[0-9])(.*)", re.IGNORECASE)
_WORD = re.compile(
    r"(?<![\w'-])(?!(?:x|d[0-9]\w*|roll\w*|damage|plus|minus|times)\b)[^\W\d_][\w'-]*", re.I
)
_STAT_BLOCK = re.compile(
    r"(?<![\w.])(?P<average>[0-9]+) ?\((?P<dice>[0-9]*d[0-9]+(?: ?[-+] ?[0-9d]+)*)\)", re.IGNORECASE
)


def as_typed(text: str, choose: Choose) -> str:
    """Return printed text as someone would type it: the total of a roll, with its words."""
    text = _MARKUP.sub(r"\2", text)
    *workings, last = _EQUALS.split(text)
    if workings and (total := _TOTAL.fullmatch(last)):
        if not all(_comes_to(working, int(total[1])) for working in workings):
            choose(f"I cannot make {quoted(text)} add up.", [f"Use {total[1]}"])
        text = f"{total[1]} {_names(' '.join(workings))} {total[2].strip()}"
    return _average_or_dice(_DICE_AND_FACES.sub(_as_rolled, text), choose)


def _as_rolled(found: re.Match[str]) -> str:
    faces = [int(face) for face in re.findall("[0-9]+", found["faces"])]
    could_be = all(1 <= face <= int(found["sides"]) for face in faces)
    return f"({sum(faces)})" if could_be and len(faces) == int(found["count"] or 1) else found[0]


def _sum_in(text: str) -> Expression:
    return expressions.read("".join(part.sum for part in labels.split(text, labels.refuse)))


def _comes_to(working: str, total: int) -> bool:
    """Return whether a total could follow from the working that was printed before it."""
    if not re.search("[0-9]", working):
        return True
    try:
        expression = _sum_in(_DICE_AND_FACES.sub(_as_rolled, working))
    except Refusal:
        # Faces show that another bot rolled it, in a notation of its own.
        return re.search(_FACES, working.replace("~", "")) is not None
    # In `2d6 save=10`, the number belongs to the word.
    if expression.has_dice and working.rstrip()[-1].isalpha():
        return False
    return expression.lowest <= total <= expression.highest


def _names(working: str) -> str:
    """Return the words of a working, but for those that its total has already allowed for."""
    label = " ".join(_WORD.findall(working))
    for meaning in (*SHARES, MAX):
        for mention in mentions(meaning, label):
            label = mention.taken_from(label)
    return label


def _average_or_dice(text: str, choose: Choose) -> str:
    if not _STAT_BLOCK.search(text):
        return text
    average, dice = (_STAT_BLOCK.sub(kept, text) for kept in (r"\g<average>", r"(\g<dice>)"))
    averages = " + ".join(found["average"] for found in _STAT_BLOCK.finditer(text))
    rolls = " + ".join(found["dice"] for found in _STAT_BLOCK.finditer(text))
    return dice if choose("Take the number, or roll?", [averages, f"Roll {rolls}"]) else average
