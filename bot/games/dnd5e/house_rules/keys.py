"""The keys of rests, rules, actions and injuries in a rules file, and a parser for each value."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.dice import expressions
from bot.engine.dice.expressions import Formula
from bot.engine.formatting import quoted
from bot.engine.parsing import folded, read_duration, read_number
from bot.engine.refusal import Refusal
from bot.engine.state import DAY, HOUR, MAX_AMOUNT, MAX_DAYS
from bot.games.dnd5e.house_rules.event_rules import EVENTS, MAX_INJURY_TEXT
from bot.games.dnd5e.house_rules.kinds import Limit
from bot.games.dnd5e.house_rules.layer import COST, Fields, as_key, match_choice, without
from bot.games.dnd5e.rules.formulas import FORMULA_NAMES

MAX_LABEL, MAX_INJURY, MAX_SENTENCE = 40, MAX_INJURY_TEXT, 200

_DICE = re.compile(r"(?<![a-z])h?d[0-9(]")
_UNITS = {"minute": 1, "min": 1, "hour": HOUR, "hr": HOUR, "day": DAY, "week": 7 * DAY}
_AMOUNT_AND_UNIT = re.compile(rf"(.+?) ?({'|'.join(_UNITS)})s?")
_TIME = re.compile(
    rf"\b(?:{'|'.join(_UNITS)}|round|night|tenday|month|year|rest|dawn|morning|tomorrow)s?\b", re.I
)
_INJURY = re.compile(
    r"(?P<injury>.+[^ ,(-])[ ,(-]+(?P<word>for|until|till?|lasts|lasting) "
    r"(?:the next )?(?P<time>.+?)\)?\.?",
    re.IGNORECASE,
)
_INJURY_AND_SPAN = re.compile(
    rf"(?P<injury>.+?)(?P<word>[ ,(:-]+)(?P<time>[0-9][0-9d+]* ?{_TIME.pattern[2:]})\)?\.?", re.I
)
_INJURY_DETAIL = re.compile(
    r"[,;] ?(?P<key>max[ _]hp|penalty|treat(?:ed|ment)?):? (?P<value>[^,;]+?)"
    r"(?=[,;]| for | until |\.?$)",
    re.IGNORECASE,
)
_UNTIL_TREATED = re.compile(r"(?i),? (?:until|till?) treated\b(?:,? \(?dc ?([0-9]+)\)?)?")
_FILLER_BEFORE_REST = re.compile(
    "^(?:(?:an?|the|my|your|his|her|their|next|after|end|of|you|s?he|they|finish(?:es)?|takes?)_)*"
)
_LIMIT = re.compile(r"([0-9]{1,2})(?:_(?:a|per|each)_|_?/_?)(day|long_rest|short_rest)")


class InjuryDuration(Struct, frozen=True):
    """How long an injury stays: `amount` times `unit` minutes, or until a kind of rest."""

    amount: Formula | None = None
    unit: int = 1
    until: str = ""


class KnownNames(Struct, frozen=True):
    """The counters, kinds of rest, tables and supplies that a value may refer to.

    `used` collects the built-in formula names that the values parsed so far depend on.
    """

    counters: Collection[str]
    kinds: Collection[str]
    tables: Collection[str] = ()
    supplies: Collection[str] = ()
    used: set[str] = set()

    def formula(self, text: str) -> Formula:
        """Parse a formula, and record the built-in names that it uses."""
        formula = expressions.read_formula(text, frozenset((*FORMULA_NAMES, *self.counters)))
        self.used.update(formula.names.difference(self.counters))
        return formula

    def kind(self, text: str, *others: str) -> str:
        """Return the key of the kind of rest that `text` spells, or one of `others`, or refuse."""
        return match_choice("a kind of rest", text, [*others, *self.kinds])


class Key(Struct, frozen=True):
    """One key of a rules file. `words` are the values to offer; with a `hint`, any may be typed."""

    about: str
    read: Callable[[str, KnownNames], Any]  # parses and checks a value
    words: tuple[str, ...] = ()
    hint: str = ""


def _choice_key(about: str, *words: str) -> Key:
    return Key(about, lambda text, _: match_choice("a value for it", text, words), words)


def _parse_formula(text: str, known: KnownNames) -> Formula:
    return known.formula(text)


def _parse_dc(text: str, known: KnownNames) -> Formula:
    return known.formula(re.sub(r"(?i)^dc ?(?=[0-9])", "", text))


def _parse_penalty(text: str, known: KnownNames) -> Formula:
    """Parse an amount to take off a roll, which people write as -2 as often as 2."""
    return known.formula(re.sub(r"^[-−] ?(?=[0-9d]+$)", "", text))


def _parse_amount(text: str, known: KnownNames) -> Formula:
    """Parse a formula, or one of the words all, any and none."""
    if re.match(r"(half|(a )?quarter)\b", folded(text)) and folded(text) not in known.counters:
        raise Refusal("say what it is a part of, as in max_hp / 2, missing / 2 or level / 4.")
    words = {"all": str(MAX_AMOUNT), "any": str(MAX_AMOUNT), "none": "0"}
    return known.formula(words.get(folded(text), text))


def require_length(text: str, most: int) -> str:
    if not 0 < len(text) <= most:
        raise Refusal(f"it must have from 1 to {most} characters.")
    return text


def _parse_minutes(text: str) -> int:
    try:
        return read_duration(text)
    except Refusal:
        raise Refusal(
            f"{quoted(text)} is not a length such as 10m, 8h or 7 days, up to {MAX_DAYS} days."
        ) from None


def _parse_rest_length(text: str, _: KnownNames) -> int:
    if re.fullmatch(r"[0-9]*d[0-9]+ +[a-z]+", folded(text)):
        raise Refusal("a rest's length has no dice in it. Give one such as 10m, 8h or 7 days.")
    return _parse_minutes(text)


def _parse_frequency(text: str) -> Limit | None:
    """Parse words such as "twice a day" as a limit, or return None if they cannot be read."""
    typed = as_key(text).replace("once", "1").replace("twice", "2").replace("_times", "")
    found: Any = _LIMIT.fullmatch(re.sub("^daily", "1_daily", typed).replace("daily", "a_day"))
    return Limit(int(found[1]), found[2].replace("_", " ")) if found and int(found[1]) else None


def _parse_rest_limit(text: str, _: KnownNames) -> Limit | None:
    """Parse how often a rest restores, or refuse. The word "none" gives None."""
    limit = _parse_frequency(text)
    if as_key(text) == "none" or (limit and limit.per != "short rest"):
        return limit
    raise Refusal(f"{quoted(text)} is not a limit. Use none, 2 a day or 2 a long rest.")


def _parse_action_limit(text: str, _: KnownNames) -> Limit | None:
    """Parse how often an action may be taken, or refuse. The word "none" gives None."""
    frequency, for_party = re.subn(",?_(for|per)_(the_)?(whole_)?party$", "", as_key(text))
    if frequency == "none":
        return None
    if limit := _parse_frequency(frequency):
        return replace(limit, for_party=bool(for_party))
    raise Refusal(
        f"{quoted(text)} is not a limit. Use none, 2 a day, 1 a short rest, 1 a long rest, "
        "or 1 a day for the party."
    )


def _parse_skill(text: str, _: KnownNames) -> str:
    """Normalise a skill's name, so that a sheet keeps only one bonus for it."""
    words = as_key(text).replace("_", " ").strip()
    if not re.fullmatch(r"[^\W\d]+(?:[ '’][^\W\d]+)*", words) or len(words) > 24:
        raise Refusal("a skill is its name alone, of up to 24 letters, such as Survival.")
    return " ".join(w if w == "of" or not w.isascii() else w.capitalize() for w in words.split())


def _parse_kind_if_interrupted(text: str, known: KnownNames) -> str:
    """Return the kind of rest that an interrupted one is worth, or "" for the word "none"."""
    return "" if (kind := known.kind(text, "none")) == "none" else kind


def _parse_where(text: str, known: KnownNames) -> str:
    """Return anywhere, wild or haven. For the last two, record in `known` that `haven` is used."""
    typed = re.sub("^(in_)?(the_|an?_)?(safe_)?|s$", "", as_key(text))
    if (where := match_choice("a place", typed, WHERE.words)) != "anywhere":
        known.used.add("haven")
    return where


WHERE = Key("Where it applies", _parse_where, ("anywhere", "wild", "haven"))


def _parse_rest_reference(text: str, known: KnownNames) -> str | None:
    """Return the kind in text such as "rest:long", None for other forms, or refuse if unknown."""
    rest, colon, kind = folded(text).partition(":")
    return known.kind(kind) if colon and rest.strip() == "rest" else None


def _parse_event(text: str, known: KnownNames) -> str:
    if going_without := re.fullmatch("without[:_]+(.*)", as_key(text)):
        return f"without:{match_choice('a supply', going_without[1], known.supplies)}"
    if kind := _parse_rest_reference(text, known):
        return f"rest:{kind}"
    kind = as_key(text).removesuffix("_rest")
    if kind in known.kinds and kind not in map(as_key, EVENTS):
        return f"rest:{kind}"
    return match_choice("an event", text, [*EVENTS, *(f"rest:{kind}" for kind in known.kinds)])


def _parse_lasts(text: str, known: KnownNames) -> InjuryDuration:
    """Parse an injury's `lasts`, such as 3 days, 1d4 hours or rest:long."""
    if kind := _parse_rest_reference(text, known):
        return InjuryDuration(until=kind)
    amount = _AMOUNT_AND_UNIT.fullmatch(typed := folded(text))
    names = (*FORMULA_NAMES.keys() - {"day"}, *known.counters)  # here a day is a unit
    if amount and (_DICE.search(typed) or any(name in typed for name in names)):
        return InjuryDuration(known.formula(amount[1]), _UNITS[amount[2]])
    if re.fullmatch("[0-9]*d?[0-9]+", typed):
        raise Refusal(f"{quoted(text)} needs a unit: {typed} days, or {typed} hours.")
    if _DICE.search(typed):
        raise Refusal(f"{quoted(text)} could be dice or days. Write 1d4 hours, or 1 day 4 hours.")
    return InjuryDuration(known.formula("1"), _parse_minutes(text))


def _rest_key_in_phrase(words: str, known: KnownNames) -> str:
    """Return the kind of rest in words such as "the end of your next long rest"."""
    named = _FILLER_BEFORE_REST.sub("", as_key(words))
    if named in known.kinds:
        return named
    # Any rest ends what lasts until a short one.
    return "short" if named in ("rest", "short_or_long_rest") else named.removesuffix("_rest")


def parse_injury_phrase(text: str, known: KnownNames) -> Fields:
    """Return an injury's fields, from words such as "Limp for 3 days, max HP -5, treat DC 12"."""
    details = Fields()
    if "treat" not in known.counters and (treated := _UNTIL_TREATED.search(text)):
        text, details["treat"] = text.replace(treated[0], ""), treated[1] or "10"
    for found in list(_INJURY_DETAIL.finditer(text)):
        key = "treat" if (word := as_key(found["key"])).startswith("treat") else word
        if key in known.counters:
            continue
        try:
            INJURY_KEYS[key].read(found["value"], known)
        except Refusal:
            if re.match(r"(?i)[-+−0-9]|dc\b", found["value"]):
                raise
            continue  # they are only words, as in "Burns, treat with salve"
        if key == "max_hp" and found["value"][0].isdigit():
            raise Refusal(f"Give max HP its sign: max HP -{found['value']} lowers it.")
        text, details[key] = text.replace(found[0], ""), found["value"]
    return _split_off_duration(text, known) | details


def _split_off_duration(text: str, known: KnownNames) -> Fields:
    """Return an injury and how long it lasts, from words such as "Limp for 3 days".

    A time that cannot be read is refused, or the injury would stay for good.
    """
    if not (found := _INJURY.fullmatch(text) or _INJURY_AND_SPAN.fullmatch(text)):
        return {"injury": text}
    injury, time = re.sub(r"(?i)[ ,(]+last(s|ing)$", "", found["injury"]), found["time"]
    if folded(time) == "cured":
        return {"injury": injury}
    if found["word"].lower().startswith(("until", "til")):
        time = f"rest:{_rest_key_in_phrase(time, known)}"
    if _TIME.search(injury) and injury.lower().endswith((" or", " and")):
        raise Refusal("An injury lasts for a time or until a rest, and not both. Give one of them.")
    try:
        _parse_lasts(time, known)
    except Refusal:
        if not _TIME.search(found["time"]):
            return {"injury": text}
        raise Refusal(
            f"I cannot tell how long {quoted(found['time'])} is. End the injury with for 3 days, "
            "for 1d4 hours, until a long rest, or until cured."
        ) from None
    return {"injury": injury, "lasts": time}


_NAME = Key("What the card calls it", lambda text, _: require_length(text, MAX_LABEL))
ABOUT = Key(
    "In your own words",
    lambda text, _: require_length(text, MAX_SENTENCE),
    hint="One sentence, which players read first",
)
REST_KEYS = {
    "hp": Key(
        "HP healed by itself", _parse_amount, ("all", "0", "max_hp / 2"), "all, 0 or max_hp / 2"
    ),
    "dice": Key(
        "Most Hit Dice to spend",
        _parse_amount,
        ("any", "0", "1", "level / 2"),
        "any, 1 or level / 2",
    ),
    "dice_back": Key(
        "Hit Dice that come back",
        _parse_amount,
        ("all", "0", "1", "max(1, level / 2)"),
        "all, 1 or level / 2",
    ),
    "length": Key(
        "How long it takes",
        _parse_rest_length,
        ("10m", "1h", "8h", "24h", "7 days"),
        "10m, 8h or 7 days",
    ),
    "ends": _choice_key("When one of 8 to 23 hours ends", "morning", "on-time"),
    "limit": Key(
        "How often it restores",
        _parse_rest_limit,
        ("none", "2 a day", "2 a long rest"),
        "none, 2 a day or 2 a long rest",
    ),
    "exhaustion_lifted": Key(
        "Exhaustion lifted", _parse_amount, ("all", "0", "1", "2"), "all, 0 or 2"
    ),
    "die": _choice_key("How a Hit Die is rolled", "rolled", "advantage", "average", "max"),
    "needs": _choice_key("What Hit Dice need", "nothing", "kit", "treatment", "treatment-with-kit"),
    "dice_back_when": _choice_key("Dice back before or after spending", "before", "after"),
    "counts_as": _choice_key("What it counts as", "short", "long", "nothing"),
    "asked_by": _choice_key("Who may ask for it", "anyone", "gm"),
    "where": WHERE,
    "interrupted": Key(
        "What it is worth if interrupted",
        _parse_kind_if_interrupted,
        ("none", "short"),
        "none, or a kind of rest",
    ),
    "name": Key("Its name", _NAME.read, hint="Rest in a haven"),
    "about": ABOUT,
    "like": Key(
        "The kind that it starts from",
        lambda text, known: known.kind(text),
        ("short", "long"),
        "short or long",
    ),
}
# These go with the effect `injury`.
INJURY_KEYS = {
    "lasts": Key("how long an injury stays", _parse_lasts, hint="3 days, 1d4 hours or rest:long"),
    "max_hp": Key("what an injury adds to max HP", _parse_formula, hint="-5, or -level"),
    "penalty": Key("what an injury takes off rolls", _parse_penalty, hint="2"),
    "treat": Key("the Medicine DC that ends an injury", _parse_dc, hint="12"),
}
# A row and a rule also have the keys of rules/effects.py.
ROW_KEYS = {
    "name": _NAME,
    "weight": Key("How likely the row is", lambda text, _: read_number("A weight", text, 1, 100)),
}
RULE_KEYS = {
    "name": _NAME,
    "about": ABOUT,
    "when": Key("When", _parse_event),
    "where": WHERE,
    "if": Key("Only if", _parse_formula, hint="damage >= max_hp / 2"),
    "save": Key("The DC of a Constitution save", _parse_dc, hint="15"),
    "roll_on": Key(
        "Roll on a table", lambda text, known: match_choice("a table", text, known.tables)
    ),
}
_ACTION_KEYS = without(RULE_KEYS, "when") | {
    "check": Key("The DC of its check", _parse_dc, hint="12"),
    "skill": Key("The skill for its check", _parse_skill, hint="Survival"),
    "limit": Key(
        "How often",
        _parse_action_limit,
        ("none", "1 a day", "1 a short rest", "1 a long rest", "1 a day for the party"),
        "1 a short rest, 1 a long rest, or 1 a day for the party",
    ),
    "asked_by": REST_KEYS["asked_by"],
    "while": _choice_key("For someone who is up, or down", "up", "down"),
    "on": _choice_key("Whom it is done on", "self", "another", "anyone"),
}
_COST = Key("Cost", lambda text, _: read_number("A cost", text, 1, MAX_AMOUNT), hint="1")
_COST_NOUNS = {"kits": "kit uses", "dice": "Hit Dice", "hp": "HP"}


def action_keys(counters: Collection[str]) -> dict[str, Key]:
    """Return an action's keys other than effects, with `cost.NAME` for each thing it can cost."""
    nouns = {name: name.replace("_", " ") for name in counters} | _COST_NOUNS
    costs = {COST + name: replace(_COST, about=f"Cost in {noun}") for name, noun in nouns.items()}
    return _ACTION_KEYS | costs


def parse_fields(fields: Fields, keys: Mapping[str, Key], known: KnownNames) -> dict[str, Any]:
    """Return the parsed value of each field. The fields must have been validated."""
    return {name: keys[name].read(text, known) for name, text in fields.items()}
