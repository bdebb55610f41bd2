"""Text that is costly to read, made from pieces and changed a little at a time."""

_NUMBERS = "0 1 9 99 100 9999 400000000 d2 d6 d10 d100 5d100 100d100 1h 1d"
_WORDS = "half max crit temp aid potion hp level party me and plus min( hd( up( a z rage grace"
_PIECES = [
    *_NUMBERS.split(),
    *_WORDS.split(),
    *"()[]+-*/=,:.%#'` \n",
    *["**", "z,", "ab", "1+", "d100*", "d6+", "1 a ", "1 half ", "potion+", "1=", "1 (1d4)+"],
    *["over", "roll", "margin", "injuries", "as rations", " for the party"],
    *[", max HP -1", ", penalty 1", ", treat 1", " until treated"],
    # Long when folded, slow to sort when normalised, and invisible.
    *["\ufdfa", "\u3300", "\u0301\u0316", "\u0f73", "\u200d", "\u202e", "🧙"],
]
# Sums whose result is small, though their steps or their possible rolls are not.
_SUMS = [
    "d100*d100*d100*d100*d100/400000000",
    "((((d100*100+d100)*100+d100)*100+d100)*100+d100)/400000000",
    "d100*d100*d9/3000",
    "(d70*d70+d2)/170",
    "d50*d50/42-30",
    "d61-31",
    "5d100/17",
    "+".join(["d2"] * 33),
    "99d100",
]
# Just inside each limit that the bot has.
_LENGTHS = (50, 100, 300, 1500)


def fresh(random, longest, known):
    """Return a new text. `known` are words that mean something in the scene."""
    if random.random() < 0.3:
        return random.choice(_SUMS)[:longest]
    unit = "".join(_piece(random, known) for _ in range(random.randint(1, 3)))
    length = min(longest, random.choice((*_LENGTHS, longest, longest)))
    if random.random() < 0.2:
        unit = random.choice(",\n").join(random.sample(known, min(len(known), 25)))
    return (unit * (length // len(unit) + 1))[:length].strip() or "1"


def changed(random, text, longest, known):
    """Return a text with one stretch replaced, repeated or cut."""
    start = random.randrange(len(text) + 1)
    end = min(len(text), start + random.choice((0, 1, 5, len(text))))
    middle = random.choice((_piece(random, known), text[start:end] * 2, ""))
    return (text[:start] + middle + text[end:])[:longest].strip() or "1"


def _piece(random, known):
    return random.choice(known if random.random() < 0.2 else _PIECES)
