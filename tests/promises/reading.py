"""Reading cards as a player would, and stored sheets in the same terms, to compare the two."""

import re
from typing import NamedTuple

from tests.support.monkey.house_rules import TALLIES

_TALLY = re.compile(rf"(?i): ({'|'.join(TALLIES)}) \+\d")
_SCORES = ("Rage", "Precognition", "Grace")
_VALUE = re.compile(
    r"(?:(?P<label>[A-Za-z]+|d\d+) )?(?:(?P<was>\d+|none)(?:/\d+)? → )?"
    r"(?P<now>\d+|none)(?:/(?P<full>\d+))?(?:,? [a-z(●○].*)?"
)


class Seen(NamedTuple):
    """A character, in the campaign that held them at the time."""

    record: object
    character: object

    @property
    def sheet(self):
        return self.character.sheet

    @property
    def gauges(self):
        return self.record.ruleset.bind(self.record.state).sheets.gauges(self.sheet)

    @property
    def hides_saves(self):
        return self.record.state.settings.get("death_saves", "open") != "open"

    def values(self):
        """Return each stored number, and its maximum, by the label that cards give it."""
        sheet = self.sheet
        if self.record.ruleset.key == "xceptional":
            return dict(zip(_SCORES, zip(sheet.scores, sheet.full, strict=True), strict=True))
        gauges = self.gauges  # only the rules know max HP, and where a counter starts
        most = 0 if sheet.adjusted_max_hp <= 0 else gauges["HP"].full
        found = {label: (gauge.now, None) for label, gauge in gauges.items() if gauge.full is None}
        found |= {"HP": (sheet.hp, most), "Exhaustion": (sheet.exhaustion, None)}
        found |= {"Failures": (sheet.failures, None), "Successes": (sheet.successes, None)}
        return found | {f"d{pool.size}": (pool.left, pool.total) for pool in sheet.dice}


def journeys(step):
    """Yield each character before and after the step, with those whom it moved elsewhere."""
    for was, now in step.pairs():
        yield Seen(step.were[step.campaign], was), Seen(step.are[step.campaign], now)
    for id, record in step.are.items() if step.does("MoveCharacters") else ():
        for now in record.state.characters.values():
            if id not in step.were or now.id not in step.were[id].state.characters:
                (was,) = (c for c in step.before.characters.values() if c.name == now.name)
                yield Seen(step.were[step.campaign], was), Seen(record, now)


def met_a_rule(step, character):
    """Return whether a house rule did more to them than add to a tally."""
    lines = (line for e in step.events if e.about[:1] == (character.id,) for line in e.lines)
    return any("⚖️" in line and not _TALLY.search(line) for line in lines)


def _plain(line):
    parts = [line] if isinstance(line, str) else line
    return "".join(part if isinstance(part, str) else getattr(part, "text", "") for part in parts)


def lines_of(card):
    sections = [f"{s.heading} · {' · '.join(map(_plain, s.lines))}" for s in card.sections]
    return [*map(_plain, card.lines), *sections]


def text_of(card):
    return "\n".join([card.title, *lines_of(card), card.footer])


def passages(card, names):
    """Return the lines about each character: one that begins with their name, and those under it.

    A card with no such line is about whomever its title names, if that is one character.
    """
    anyone = "|".join(map(re.escape, names))
    start = re.compile(
        rf"(?:[^\w↩↪⚠]\S* |(?=.* 🎒 Their))({anyone}):? (?!and |needs? |is |are |woke)"
    )
    found, theirs = {name: [] for name in names}, []
    for line in lines_of(card):
        if head := start.match(line):
            theirs, line = found[head[1]], line[head.end() :]
        elif line.startswith(("💚", "⚠️", "📝", "Not in this rest")):
            theirs = []
        theirs.append(line)
    titled = [name for name in names if name in card.title]
    if len(titled) == 1 and not any(found.values()):
        found[titled[0]] = lines_of(card)
    return found


def _number(text):
    return None if text is None else 0 if text == "none" else int(text)


def numbers_in(lines):
    """Yield a label and what it was, is and is out of, for each value such as `3 → 8/20`."""
    for part in re.split(r" · |: |\n", re.sub(r"[▰▱]+ |🧰 ", "", "\n".join(lines))):
        if (found := _VALUE.fullmatch(part)) and (found["label"] or found["full"]):
            yield found["label"] or "HP", *map(_number, found.group("was", "now", "full"))
