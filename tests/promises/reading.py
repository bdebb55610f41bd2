"""Reading cards and stored sheets as a player would, with none of the product's own helpers."""

import re

from bot.engine.text.cards import Strong

REWINDS = ("Undo", "Redo")
CLOSERS = ("Finish", "Advance", "Skip")


def words(line):
    if isinstance(line, str):
        return line
    return "".join(part if isinstance(part, str) else getattr(part, "text", "@") for part in line)


def text_of(card):
    lines = [card.title, *card.lines]
    for section in card.sections:
        lines += [section.heading, *section.lines]
    return "\n".join(map(words, [*lines, card.footer]))


def names_in(line):
    return [part.text for part in line if isinstance(part, Strong)] if type(line) is tuple else []


def warnings_accepted(step):
    """The prompts on which the presser went on, with the button that they pressed."""
    return [(s.label, s.on) for s in step.trail() if s.on and s.move.confirmed]


def called(state, name):
    return next(c for c in state.characters.values() if c.name == name)


def is_fifth(sheet):
    return hasattr(sheet, "hp")


def edition_of(ruleset, state):
    return state.settings.get("edition", "2024" if ruleset.key == "5e" else "2014")


def full_hp(ruleset, state, sheet):
    most = sheet.max_hp + sheet.aid - sheet.drained
    if most <= 0:
        return 0
    halved = edition_of(ruleset, state) == "2014" and sheet.exhaustion >= 4
    return max(1, most // 2 if halved else most)


def missing(ruleset, state, sheet):
    if is_fifth(sheet):
        return full_hp(ruleset, state, sheet) - sheet.hp
    return sum(sheet.full) - sum(sheet.scores)


def dice_left(sheet):
    return sum(pool.left for pool in sheet.dice)


def state_word(sheet):
    if sheet.dead:
        return "dead"
    if not is_fifth(sheet):
        return "unconscious" if 0 in sheet.scores else "awake"
    if sheet.hp:
        return "awake"
    return "stable" if sheet.wakes_in else "dying"


def gauges(ruleset, state, sheet):
    """Each value that a card can show, and its maximum if it has one."""
    if not is_fifth(sheet):
        scores = zip(sheet.scores, sheet.full, strict=True)
        return dict(zip(("Rage", "Precognition", "Grace"), scores, strict=True))
    return {
        "HP": (sheet.hp, full_hp(ruleset, state, sheet)),
        "Temp": (sheet.temp, None),
        "Kits": (sheet.kits, None),
        "Exhaustion": (sheet.exhaustion, None),
        **{f"d{pool.size}": (pool.left, pool.total) for pool in sheet.dice},
    }


def clock_in(text):
    """Each time that the text gives: in minutes, or in days where a game has no hours."""
    return [
        (int(day) - 1) * 1440 + int(hour) * 60 + int(minute) if hour else int(day)
        for day, hour, minute in re.findall(r"Day (\d+)(?:, (\d\d):(\d\d))?", text)
    ]


def pairs(step):
    """Each character who is there on both sides of a step: before, and after."""
    after = step.after.characters
    return [(was, after[id]) for id, was in step.before.characters.items() if id in after]


def may_act_for(step, character):
    return step.by_gm or character.owner == step.user


def ends_the_rest(step):
    return step.before.in_rest and not step.after.rest and not step.does(*REWINDS)


def events_about(step, character, pattern):
    theirs = [event for event in step.events if event.about[:1] == (character.id,)]
    return [event for event in theirs if re.search(pattern, event.headline)]
