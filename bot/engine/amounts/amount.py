"""Reading a typed amount into its sum, its name and what its words say."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.amounts import labels, words
from bot.engine.amounts.labels import Choose, Part
from bot.engine.amounts.words import Meaning, Mention
from bot.engine.dice import expressions, reader
from bot.engine.dice.expressions import Expression
from bot.engine.formatting import every, quoted
from bot.engine.parsing import folded, plain
from bot.engine.refusal import Refusal
from bot.engine.state import MAX_AMOUNT

# Labels that name no source.
_FILLER = re.compile(
    r"(?:hits?|dmg|damage|hp|each|points?|of|to|[-\s,.:;!?()\[\]])*", re.IGNORECASE
)
_WORD = re.compile(r"\w+")
_ONE_ROLL = re.compile(r"[0-9]+|[0-9]*d[0-9]+(?:[-+][0-9]+)?", re.IGNORECASE)
_ENDS_IN_A_ROLL = re.compile(rf"(.+?)\+({_ONE_ROLL.pattern})", re.IGNORECASE)
_PRODUCT = re.compile(r"(?i)(\()?[0-9d]+(?:[*×/][0-9d]+)+(?(1)(\))?)")
# What else a factor may be meant for: the whole sum before or after it, or the roll beside it.
_FACTORED = (
    r"^()([^*/]+[-+][0-9d]+)(?=(?:[*/][0-9]+)+$)",
    r"^([0-9]+\*)([0-9d]+[-+][^*/]+)$",
    r"(?<![0-9*/])()([0-9]*d[0-9]+[-+][0-9]+)(?=[*/][0-9]+(?![0-9d]))",
    r"(?<![0-9d])([0-9]+\*)([0-9]*d[0-9]+[-+][0-9]+)(?![0-9d*/])",
)
# Before a share or "max", these make it a condition, or somebody's name.
_PREPOSITION = re.compile(r"\b(?:for|from|by|to|on|vs|with)\s+$", re.IGNORECASE)


class Vocabulary(Struct, frozen=True):
    """What words can say in one command.

    `usual` is the button for none of the `meanings`, and `chosen` is the key of one that an option
    of the command gave. Slips in spelling the `telling` words are asked about. `people` are the
    characters who might be named, and `targets` those whom the amount is for.
    """

    meanings: tuple[Meaning, ...] = ()
    usual: str = ""
    chosen: str | None = None
    potions: bool = False
    telling: tuple[str, ...] = ()
    people: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    splits_meanings: bool = False  # whether a part of the sum can have a meaning of its own
    splits_shares: bool = False  # whether some of them can take a share of their own


class Amount(Struct, frozen=True):
    """An amount as it was meant. A share for everyone is part of `expression`.

    `meanings` has the keys of all that applies, from words and options alike. `dice` is "max" or
    "rolled" if either was typed. `shares` has each person with a divisor of their own, and `notes`
    says what was done to the sum. `also` has the parts that mean something else.
    """

    expression: Expression
    source: str = ""
    meanings: frozenset[str] = frozenset()
    dice: Literal["max", "rolled"] | None = None
    is_potion: bool = False
    shares: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()
    also: tuple["Amount", ...] = ()

    def __str__(self) -> str:
        own = " ".join(filter(None, (_bracketed(str(self.expression)), self.dice, self.source)))
        return " + ".join([own, *map(str, self.also)])


def read(text: str, vocabulary: Vocabulary, choose: Choose) -> Amount:
    """Return the amount that `text` means, asking wherever it could mean two things."""
    reader.require_plain(text)
    reading = _Reading(_respelled(text, vocabulary, choose), vocabulary, choose)
    reading.require_something()
    return reading.amount(asks_of_factors=True)


def _respelled(text: str, vocabulary: Vocabulary, choose: Choose) -> str:
    """Ask about each word that means nothing, but nearly spells one that does."""
    known = (*vocabulary.meanings, *words.SHARES, words.MAX)

    def meant(found: re.Match[str]) -> str:
        word = found[0]
        right = words.misspelt(word, (*words.TELLING, *vocabulary.telling))
        if (
            not right
            or words.names_a_potion(word)
            or any(any(words.mentions(m, word)) for m in known)
        ):
            return word
        return (word, right)[
            choose(f"Is {quoted(word)} a slip?", ["It is only a name", f"I meant {right}"])
        ]

    return re.sub(r"[^\W\d_]{3,}", meant, text)


def _bracketed(arithmetic: str) -> str:
    """Return a sum with brackets round each product that is only a part of it."""

    def enclosed(found: re.Match[str]) -> str:
        is_clear = found[2] or found[0] == arithmetic
        return found[0] if is_clear else f"{found[1] or ''}({found[0].lstrip('(')})"

    return _PRODUCT.sub(enclosed, arithmetic)


def _with_factor_placed(arithmetic: str, choose: Choose) -> str:
    """Ask what a factor is for, as people who type `2d4+2 x2` seldom mean twice 2."""
    others = (re.sub(pattern, r"\1(\2)", arithmetic, flags=re.I) for pattern in _FACTORED)
    readings = [_bracketed(arithmetic), *dict.fromkeys(o for o in others if o != arithmetic)]
    if len(readings) == 1:
        return arithmetic
    return readings[choose("Which sum is meant?", [each.replace("*", "×") for each in readings])]


def read_modifier(text: str) -> Expression:
    """Return a sum that may be negative, whose words only say where it comes from."""
    reader.require_plain(text)
    amount = _Reading(text, Vocabulary(), labels.refuse).amount(asks_of_factors=False)
    if amount.dice == "max":
        return expressions.read(str(amount.expression.maximum))
    return amount.expression


class _Reading:
    """Takes the words that matter out of an amount's labels, one kind at a time."""

    def __init__(self, text: str, vocabulary: Vocabulary, choose: Choose) -> None:
        self._text, self._vocabulary, self._choose = text, vocabulary, choose
        typed = words.as_typed(plain(text), choose)
        if vocabulary.potions:
            typed = words.with_potion_dice(typed, len(vocabulary.targets), choose)
        self._parts = labels.split(typed, choose)
        self._read = cache(expressions.read)  # most sums are the same at every stage
        self._labelled = sum(bool(part.label and part.sum) for part in self._parts)
        self._steps: list[tuple[str, int]] = []
        self._shares: list[tuple[str, int]] = []
        self._notes: list[str] = []
        self._also: list[Amount] = []
        if not self._sum():
            self._refuse_start()

    def _sum(self) -> str:
        return "".join(part.sum for part in self._parts)

    def _refuse_start(self) -> None:
        raise Refusal(
            f"{quoted(self._text)} has no amount at its start. "
            "Start with a number or dice: 7, or 2d4+3 cure."
        )

    def require_something(self) -> None:
        """Refuse a sum that is meant to be nothing or less. Unlucky dice may still come to 0."""
        expression = self._read(self._sum())
        if expression.highest < 1 and (not expression.has_dice or "-" in self._sum()[:2]):
            raise Refusal(
                f"{quoted(self._text)} comes to nothing. Give an amount from 1 to {MAX_AMOUNT:,}."
            )

    def amount(self, asks_of_factors: bool) -> Amount:
        meanings = self._take_meanings()
        has_dice = self._read(self._sum()).has_dice
        is_potion = any(words.names_a_potion(part.label) for part in self._parts)
        dice = self._take_dice(has_dice)
        for share in words.SHARES:
            self._take_share(share)
        for _, mention in self._mentions(words.UNSUPPORTED):
            if not mention.is_denied:
                question = f"I cannot work out {quoted(mention.words)}."
                self._choose(question, ["It is only a name"])
        first = self._parts[0]
        # The 2 of `goblin 2` is no amount, but the 7 of `Damage: 7` is.
        if not first.sum and re.search(r"(?i)\bto$", first.label):
            raise Refusal(f"{quoted(self._text)} says where to end. Give the change, or use /hp.")
        if not (first.sum or has_dice or first.label.endswith(":") or not _tidy(first.label)):
            question = f"Is {self._sum()} the amount, in {quoted(self._text)}?"
            self._choose(question, [f"Yes, {self._sum()}"])
        placed = _with_factor_placed(self._sum(), self._choose) if asks_of_factors else self._sum()
        expression = self._read(placed)
        for sign, number in self._steps:
            expression = expression.then(sign, number)
        names = dict.fromkeys(filter(None, (_tidy(part.label) for part in self._parts)))
        # A slash could read as one of the bot's own commands.
        source = ", ".join(names).replace("/", "∕")
        shares, notes, also = tuple(self._shares), tuple(self._notes), tuple(self._also)
        return Amount(expression, source, meanings, dice, is_potion, shares, notes, also)

    def _mentions(self, meaning: Meaning) -> list[tuple[Part, Mention]]:
        """Return each part that has the meaning's words, with the sure mentions first."""
        labelled = [part for part in self._parts if part.label]
        found = [(p, mention) for p in labelled for mention in words.mentions(meaning, p.label)]
        return sorted(found, key=lambda pair: not pair[1].is_sure)

    def _covers_all(self, part: Part) -> bool:
        """Return whether a part's label plainly speaks of the whole sum."""
        if not re.search("[0-9]", part.sum):
            return part is self._parts[0] or part is self._parts[-1]
        # In `1d8 + 2d6 fire resisted`, only the last term may be fire.
        is_mixed = re.search(labels.DAMAGE_TYPES, part.label) and not _ONE_ROLL.fullmatch(part.sum)
        return part is self._parts[-1] and self._labelled == 1 and not is_mixed

    def _own_sum(self, part: Part) -> Expression | None:
        """Return a part's own sum, if it is not the whole sum and can stand without the rest."""
        if part.sum == self._sum() or part.sum.startswith(("*", "/")):
            return None
        try:
            return expressions.read(part.sum.removeprefix(_sign_of(part)))
        except Refusal:
            return None

    def _ask(self, mention: Mention, answers: Sequence[str]) -> int:
        return self._choose(f"What does {quoted(mention.words)} mean here?", answers)

    def _take_meanings(self) -> frozenset[str]:
        known = self._vocabulary.meanings
        applying = {meaning for meaning in known if meaning.key == self._vocabulary.chosen}
        for meaning in known:
            for part, mention in self._mentions(meaning):
                if not part.label.strip():
                    continue  # it has been set apart
                rivals = {m for m in applying - {meaning} if not (m.combines or meaning.combines)}
                if self._applies(meaning, part, mention, meaning in applying, rivals):
                    applying = (applying - rivals) | {meaning}
                else:
                    applying.discard(meaning)
                stays = meaning.is_name and (meaning in applying or not mention.is_sure)
                if mention.is_denied or not stays:
                    part.label = mention.taken_from(part.label)
        return frozenset(meaning.key for meaning in applying)

    def _applies(
        self, meaning: Meaning, part: Part, mention: Mention, is_given: bool, rivals: set[Meaning]
    ) -> bool:
        if is_given != mention.is_denied:
            return is_given
        left, own = self._divided(part) if self._vocabulary.splits_meanings else ("", "")
        is_whole = meaning.combines or not part.sum or (self._labelled < 2 and not own)
        if mention.is_sure and is_whole and not (rivals or is_given):
            return True
        otherwise = next((rival.title for rival in rivals), self._vocabulary.usual)
        title = meaning.title if is_whole else f"{meaning.title}, all of it"
        answer = self._ask(
            mention, [title, otherwise, *[f"{meaning.title}, only {own}"] * bool(own)]
        )
        if answer == 2:
            alone = replace(self._vocabulary, chosen=meaning.key, splits_meanings=False)
            self._also.append(read(f"{own} {part.label}", alone, self._choose))
            part.sum, part.label = left, ""
        return not answer

    def _divided(self, part: Part) -> tuple[str, str]:
        """Return the rest of a part's sum, and what its label may speak of alone, if anything."""
        later = "".join(p.sum for p in self._parts[self._parts.index(part) + 1 :])
        if part.sum.startswith("-") or later.startswith(("-", "*", "/")):
            return "", ""
        if own := self._own_sum(part):
            return "", str(own)
        found = _ENDS_IN_A_ROLL.fullmatch(part.sum)
        if found and not _ONE_ROLL.fullmatch(part.sum.lstrip("+")):
            return found[1], found[2]
        return "", ""

    def _take_dice(self, has_dice: bool) -> Literal["max", "rolled"] | None:
        dice: Literal["max", "rolled"] | None = None
        for part, mention in self._mentions(words.ROLLED):
            dice = None if mention.is_denied else "rolled"
            part.label = mention.taken_from(part.label)
        for part, mention in self._mentions(words.MAX):
            is_sure = self._is_sure(part, mention) and dice != "rolled"
            if not (has_dice or is_sure):
                continue
            part.label = mention.taken_from(part.label)
            if mention.is_denied:
                dice = "rolled"
            elif is_sure and self._covers_all(part):
                dice = "max"
            else:
                own = self._own_sum(part)
                answers = [
                    words.MAX.title,
                    "Roll",
                    *([f"Only {own} at its highest"] if own else []),
                ]
                answer = self._ask(mention, answers)
                if answer == 0:
                    dice = "max"
                elif answer == 2 and own:
                    part.sum = f"{_sign_of(part)}({own.maximum})"
        return dice

    def _is_sure(self, part: Part, mention: Mention) -> bool:
        is_led_to = _PREPOSITION.search(part.label[: mention.start])
        return mention.is_sure and not is_led_to and not self._people_in(part.label)

    @cached_property
    def _names(self) -> dict[str, str]:
        """Return each person's name as folded words, with a space before and after each."""
        return {
            person: f" {' '.join(_WORD.findall(folded(person)))} "
            for person in self._vocabulary.people
        }

    def _people_in(self, label: str) -> list[str]:
        """Return those with a word of their name in a label, or three letters from its start."""
        typed = set(_WORD.findall(folded(label))) - {"the", "and", "of"}
        starts = [f" {word}" if len(word) > 2 else f" {word} " for word in typed]
        return [person for person, name in self._names.items() if any(s in name for s in starts)]

    def _take_share(self, share: Meaning) -> None:
        sign, number = words.SHARES[share]
        for part, mention in self._mentions(share):
            # In `28/2 halved` and `10-3 resisted`, the word may only explain the sum.
            is_repeat = sign in self._sum() or any(sign == done for done, _ in self._steps)
            is_repeat |= re.fullmatch("[0-9]+-[0-9]+", self._sum()) is not None
            is_sure = self._is_sure(part, mention) and self._covers_all(part) and not is_repeat
            part.label = mention.taken_from(part.label)
            if mention.is_denied:
                continue
            own, targets = self._own_sum(part), self._vocabulary.targets
            may_split = self._vocabulary.splits_shares and sign == "/"
            people = self._people_in(part.label) if may_split else []
            answers = {"all": f"{share.title} of it all" if own else share.title}
            if people:
                answers = {
                    "people": f"{share.title} for {every(people)}",
                    "all": f"{share.title} for everyone",
                }
            elif may_split and len(targets) > 1:
                # Any other word may be a condition, that only some of them have met.
                rest = (re.sub(labels.DAMAGE_TYPES, "", p.label, flags=re.I) for p in self._parts)
                is_sure &= not any(map(_tidy, rest))
                answers = {"all": f"{share.title} for everyone", "some": f"{share.title} for some…"}
            if own:
                answers["own"] = f"{share.title} of {own} only"
            answers["none"] = "No further change" if is_repeat else "The full amount"
            answer = "all" if is_sure else list(answers)[self._ask(mention, list(answers.values()))]
            if answer == "all":
                self._steps.append((sign, number))
                self._notes.append(share.title.lower())
            elif answer == "people":
                self._shares += [(person, number) for person in people]
            elif answer == "some":
                either = ["The full amount", share.title]
                self._shares += [
                    (t, number) for t in targets if self._choose(f"What does {t} take?", either)
                ]
            elif answer == "own":
                part.sum = f"{_sign_of(part)}({own}){sign}{number}"


def _sign_of(part: Part) -> str:
    return part.sum[0] if part.sum.startswith(("+", "-")) else ""


def _tidy(label: str) -> str:
    """Return a label as a name, without the brackets and commas that parted it from the sum."""
    label = " ".join(re.sub(r"[(\[][\s,!?]*[)\]]", "", label).split()).strip(" ,;.")
    label = label.removeprefix("- ").removesuffix(" -")
    label = label.strip(" :") if label.count(":") == 1 else label
    if enclosed := re.fullmatch(r"[(\[]([^()\[\]]*)[)\]]", label):
        label = enclosed[1].strip(" ,")
    label = re.sub(r"^(?:(?:dmg|damage) )?(?:from|of) ", "", label, flags=re.IGNORECASE)
    return "" if _FILLER.fullmatch(label) else label
