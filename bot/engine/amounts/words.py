"""The lists of words that a command knows, and splitting a typed amount into tokens by them."""

import re
from collections.abc import Callable, Iterator, MutableMapping, Sequence
from importlib import resources
from itertools import zip_longest

from msgspec import Struct

# Asks the user a question, and returns the index of the answer that they chose.
AskChoice = Callable[[str, Sequence[str]], int]
# Each known phrase, with the role and key of its token.
Words = MutableMapping[str, tuple[str, str]]

_TOKEN = re.compile(
    r"""
    (?P<numbered>(?:at\ )?(?:(?:level|lvl)[ -]?[0-9]{1,2}|[0-9](?:st|nd|rd|th)[ -](?:level|lvl))\b
        | \#[0-9]+\b)
    | (?P<unknown><[^<>\s]+> | [0-9]+(?:st|nd|rd|th)\b | \.(?=[0-9]) | (?<=[0-9])!(?=\S))
    | (?P<dice>(?:[0-9]+\ ?)?d\ ?[0-9]+)
    | (?P<number>[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9]) | [0-9]+)
    | (?P<sign>[-+*/×÷&] | (?:x|plus|and|minus|times|divided\ by)(?=d[0-9]|[^a-z']|$))
    | (?P<word>[^\W\d_]+(?:['-][^\W\d_]+)*(?:(?<=s)')?)
    | (?P<comma>[,;]) | (?P<open>\() | (?P<close>\)) | (?P<mark>[.:!]) | \S
    """,
    re.IGNORECASE | re.VERBOSE,
)
_BRACKETED = re.compile(r"\[((?=[^\[\]]*[^\W\d_]{2}|[^\[\]0-9]*\])[^\[\]]*)\]")
_SIGNS = {"plus": "+", "and": "+", "&": "+", "minus": "-", "times": "*", "x": "*", "×": "*"}
_SIGNS |= {"divided by": "/", "÷": "/"}
_LONGEST_PHRASE = 5
_ROLES_KEPT_IN_BRACKETS = ("meaning", "maybe", "share", "rolling", "potion", "type", "mark")


class Token(Struct, eq=False):
    """A number, sign or phrase. `text` is as typed, with any space before it.

    `key` is its normal spelling, or what a phrase stands for. Some roles need explaining:
      meaning   a kind of damage or healing, such as temporary HP; a "maybe" is one to ask about
      share     half, a quarter or double
      rolling   max, rolled, or double dice
      type      fire, slashing and so on
      numbered  a name with a number in it, such as level 3 or #2
      mark      punctuation that is not arithmetic
      unsure    used in the sum, but like an "unknown" it makes the amount need confirming
    """

    role: str
    text: str
    key: str = ""

    @property
    def is_operand(self) -> bool:
        return self.role in ("number", "dice")

    @property
    def is_arithmetic(self) -> bool:
        return self.role in ("number", "dice", "sign", "open", "close")


def lookup_key(text: str) -> str:
    """Return a phrase as `Words` spells it: in lower case, with no hyphens or apostrophes."""
    return text.strip().casefold().replace("-", " ").replace("'", "")


def load_lists(package: str, *lists: str) -> dict[str, tuple[str, str]]:
    """Return each phrase's role and key, from a package's `lists/*.txt`. A later list wins.

    In a file, phrases come under a heading of the form `[role key]`.
    """
    found: dict[str, tuple[str, str]] = {}
    role = key = ""
    for name in lists:
        path = resources.files(package) / "lists" / f"{name}.txt"
        for line in path.read_text("utf-8").split("\n"):
            if line.startswith("["):
                role, _, key = line.strip("[]").partition(" ")
            elif line and not line.startswith("#"):
                found |= {lookup_key(each): (role, key) for each in line.split(",")}
    return found


DAMAGE = load_lists(__package__, "common", "damage")
HEALING = load_lists(__package__, "common", "healing")


def tokenize(text: str, words: Words) -> list[Token]:
    """Split normalised text into tokens. Anything not in `words` has the role "unknown"."""
    found: list[Token] = []
    for index, stretch in enumerate(_BRACKETED.split(text)):
        tokens = list(_tokenize_stretch(f" {stretch}" if index else stretch, words))
        if index % 2:
            _mark_bracketed_names(tokens)
        found += tokens
    return found


def _mark_bracketed_names(tokens: list[Token]) -> None:
    """Give tokens from inside square brackets the role "name", unless they affect the sum."""
    has_potion = any(token.role == "potion" for token in tokens)
    for token, after in zip_longest(tokens, tokens[1:]):
        if token.role == "comma":
            token.role = "mark"
        elif token.role == "share" and after and after.role in ("unknown", "name", "weapon"):
            token.role, token.key = "name", "bracketed"  # as in a half dragon
        elif not (token.role in _ROLES_KEPT_IN_BRACKETS or (has_potion and token.role == "grade")):
            token.role, token.key = "name", "bracketed"


def _tokenize_stretch(text: str, words: Words) -> Iterator[Token]:
    """Yield the tokens of text that is wholly inside or wholly outside a name's brackets."""
    found, at, end = list(_TOKEN.finditer(text)), 0, 0
    while at < len(found):
        role, typed = found[at].lastgroup or "unknown", found[at][0].lower()
        key, length = _SIGNS.get(typed, typed), 1
        if role == "word":
            role, key, length = _match_longest_phrase(text, found[at : at + _LONGEST_PHRASE], words)
        elif typed == "!" and at and found[at - 1].lastgroup == "dice":
            role = "unknown"  # other bots explode dice so
        at += length
        yield Token(role, text[end : found[at - 1].end()], key)
        end = found[at - 1].end()


def _match_longest_phrase(
    text: str, found: Sequence[re.Match[str]], words: Words
) -> tuple[str, str, int]:
    """Return the role, key and word count of the longest known phrase that starts `found`.

    If there is none, the first word alone is "unknown".
    """
    for length in range(len(found), 0, -1):
        typed = text[found[0].start() : found[length - 1].end()].casefold()
        if found[length - 1].lastgroup == "word" and (entry := words.get(lookup_key(typed))):
            return *entry, length
        owner = words.get(lookup_key(typed.removesuffix("'s")))
        if owner and owner[0] in ("name", "person"):
            return *owner, length
    return "unknown", "", 1
