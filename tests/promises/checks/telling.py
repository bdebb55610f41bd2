"""Nothing changes untold, and nothing is told that did not happen."""

import re
from collections import Counter
from itertools import islice

from msgspec.structs import replace

from tests.promises.doctoring import (
    broken_by,
    doctored,
    leaving_sheets,
    only,
    unshown,
    with_no_effect,
)
from tests.promises.reading import Seen, journeys, lines_of, met_a_rule, numbers_in, passages
from tests.support.monkey.house_rules import COUNTERS, TALLIES


def _names(step):
    return {c.name for state in (step.before, step.after) for c in state.characters.values()}


def _all_said_of(step, name):
    """Return whatever could be about them on the step's cards, and on a warning that led to it."""
    cards = [message.card for message in step.messages]
    cards += [s.on.card for s in step.trail() if s.on and s.move.confirmed]
    found = []
    for card in cards:
        found += passages(card, _names(step))[name]
        found += [x for x in lines_of(card) if name in x + card.title or x.endswith("(each)")]
    return found


def _goes_without_saying(label, was, now, text):
    if label in ("Failures", "Successes"):
        over = was.sheet.dying and not now.sheet.dying and not now.values()[label][0]
        in_words = re.search(r"(?i)failed saves.* clear|\d passed, \d failed", text)
        return was.hides_saves or now.hides_saves or over or in_words
    # A rest's card starts from the sheet at Approve, and leaves out what is back as it was then.
    member = was.record.state.resting.get(was.character.id)
    began = member and was._replace(character=replace(was.character, sheet=member.before))
    at_its_best = now.values()[label] in ((0, None), (now.values()[label][1],) * 2)
    return (
        text
        and began
        and at_its_best
        and label in began.values()
        and began.values()[label][0] == now.values()[label][0]
    )


def _untold(was, now, lines):
    """Yield each change between the two that the lines leave out."""
    old, text = was.values(), "\n".join(lines)
    shown = {(label, value, full) for label, _, value, full in numbers_in(lines)}
    for label, (value, full) in now.values().items():
        told = any(s[:2] == (label, value) and full in (None, s[2]) for s in shown)
        changed = old.get(label, (value, full)) != (value, full)
        told |= changed and f"{label} {value - old[label][0]:+}".replace("-", "−") in text
        if changed and not told and not _goes_without_saying(label, was, now, text):
            yield label
    if not hasattr(now.sheet, "injuries"):
        return
    for label in ("Con", "Medicine"):
        old, new = (getattr(seen.sheet, label.lower()) for seen in (was, now))
        if old != new and not re.search(rf"{label} \S+ → [+−]{abs(new)}", text):
            yield label
    if not re.search(r"Injuries \d+ →|injuries heal", text):
        old, new = (Counter(i.text.partition(":")[0] for i in x.sheet.injuries) for x in (was, now))
        yield from (injury for injury in (old - new) + (new - old) if injury not in text)


@broken_by(
    only(lambda step: not step.fifth, unshown),
    only(lambda step: step.by_timer, unshown),
    only(lambda step: step.does("AskRest"), unshown),
    only(lambda step: step.does("Undo"), unshown),
    only(lambda step: step.does("SetHP"), lambda step: leaving_sheets(step, kits=1)),
)
def nothing_changes_untold(step):
    """A death tells all that there is to tell."""
    for was, now in journeys(step) if step.counted else ():
        if was != now and not now.sheet.dead:
            lines = _all_said_of(step, now.character.name)
            untold = list(_untold(was, now, lines))
            assert not untold, (now.character.name, untold, lines)


def _shown(step):
    """Yield each card that gives how things stand, with each character and its lines on them."""
    record = step.are[step.campaign]
    for message in step.messages:
        if message.kind == "rest" or not message.card.private:
            told = passages(message.card, _names(step))
            for character in record.state.characters.values():
                if lines := told[character.name]:
                    yield message, Seen(record, character), lines


@broken_by(with_no_effect, only(lambda step: step.by_timer, lambda s: leaving_sheets(s, hp=1)))
def a_number_on_a_card_is_the_one_that_is_stored(step):
    """A card may follow a value through several changes. A rule's line is one on the way."""
    for message, now, lines in _shown(step):
        last_word = "answer" if step.does("Advance", "Skip") else "rest"
        if step.counted and step.reply.rest and not step.after.rest and message.kind != last_word:
            continue  # the end of a rest comes after a press's own card, and before time passes
        stored = now.values()
        steadied = any("⚖️" in line and "Stable" in line for line in lines)
        for label in ("Failures", "Successes") if now.sheet.dead or steadied else ():
            stored.pop(label, None)  # whatever they had reached, that ends the count
        heads = lines[:1] if message.kind == "rest" else [x for x in lines if "⚖️" not in x]
        last = {label: (value, full) for label, _, value, full in numbers_in(heads)}
        for label in last.keys() & stored.keys():
            (value, full), (true_value, true_full) = last[label], stored[label]
            by_a_rule = any("⚖️" in x and f"{label} {true_value}/" in x for x in lines)
            assert value == true_value or by_a_rule, (now.character.name, label, lines)
            assert None in (full, true_full) or full == true_full, (now.character.name, lines)


def _dice_left(sheet):
    return sum(pool.left for pool in sheet.dice)


# What a rest's story may say, and how someone then compares with how they began the rest.
_CLAIMS = {
    "Exhaustion lifts": lambda was, now: now.exhaustion < was.exhaustion,
    "Temporary HP end": lambda was, now: now.temp < was.temp,
    "Drain ends": lambda was, now: now.drained < was.drained,
    "Failed saves clear": lambda was, now: now.failures < was.failures,
    "Injury healed": lambda was, now: len(now.injuries) < len(was.injuries),
    "(die|dice) back": lambda was, now: _dice_left(now) > _dice_left(was),
}


def _claims_on(step, message, name):
    lines = passages(message.card, _names(step) | {name})[name]
    return {claim for claim in _CLAIMS if re.search(claim, "\n".join(lines))}


@broken_by(with_no_effect)
def what_a_rest_newly_says_it_did_has_happened(step):
    """A rule or a spent die can cancel out what a rest gives, and then there is no telling."""
    if not (step.fifth and step.counted) or step.rewinds or step.does("Advance", "Skip"):
        return
    if step.updates and step.ends_the_rest:
        return  # the sheet that it was corrected from has gone with the rest
    earlier = (m for s in step.earlier() for m in s.messages if m.kind == "rest" and s.counted)
    card_before = next((m for m in earlier if m.record.id == step.campaign), None)
    for message, now, lines in _shown(step):
        character = now.character
        was = step.before.characters.get(character.id)
        if message.kind != "rest" or not was or met_a_rule(step, was):
            continue
        if re.search(r"\d (die|dice)( \(.*?\))? [+−]", "".join(lines)):
            continue
        said = _claims_on(step, card_before, was.name) if step.before.in_rest else set()
        member = step.after.resting.get(character.id)
        so_far = step.before.resting.get(character.id)
        for claim in _claims_on(step, message, character.name) - said:
            if so_far and _CLAIMS[claim](so_far.before, was.sheet):
                continue  # it happened earlier, on a card that left their story out
            starts = [was.sheet, member.before] if member else [was.sheet]
            assert any(_CLAIMS[claim](start, now.sheet) for start in starts), (claim, lines)


_LINE_OF_A_ROLL = {"Medicine check": r"(?i)check.* (passed|failed)", "Hit Die": r"\d (die|dice) "}


def _without_stories(step):
    def bare(message):
        lines = [line for line in message.card.lines if not isinstance(line, str)]
        return doctored(message, card=replace(message.card, lines=lines))

    return doctored(step, messages=list(map(bare, step.messages)))


@broken_by(_without_stories, only(lambda step: step.ends_the_rest, _without_stories))
def whoever_rolled_in_a_rest_has_a_line_of_it(step):
    """It is on the card or the summary, whoever's press made the roll."""
    if step.fifth and step.does("PlayPart", "Finish", "Done", "Refill", "TreatAll"):
        for message in (m for m in step.messages if m.kind == "rest"):
            told = passages(message.card, _names(step))
            for throw, _ in step.bot_threw:
                if line := _LINE_OF_A_ROLL.get(throw.why):
                    assert re.search(line, "\n".join(told[throw.whose])), (throw.whose, throw.why)


def _with_parts_twice(step):
    def doubled(message):
        lines = [f"{x} · {x}" if isinstance(x, str) else x for x in message.card.lines]
        return doctored(message, card=replace(message.card, lines=lines))

    return doctored(step, messages=list(map(doubled, step.messages)))


def _hp_gained_in(story):
    """Add up the signed numbers, but not those that a rule gives of other values."""
    story = story.replace(" (entered)", "").replace("−", "-")
    story = re.sub(r"cost [^·]*?(\d+) HP[^·]*?(?= · |$)", r"HP -\1", story)
    story = re.sub(r"They die with (\d+) HP left", r"HP -\1", story)
    story = re.sub(r"(⚖️[^⚖]*?) \(×(\d+)\)", lambda n: " · ".join([n[1]] * int(n[2])), story)
    others = "|".join(
        map(str.title, ["exhaustion", "temp", "hit dice", "rations", "herbs", *COUNTERS, *TALLIES])
    )
    story = re.sub(rf"({others}) [+-]\d+", "", story)
    return sum(map(int, re.findall(r" ([+-]\d+)(?= · |$)", story)))


@broken_by(_with_parts_twice)
def a_rests_story_adds_up_to_the_hp_that_it_shows(step):
    for message, now, (head, *story) in _shown(step) if step.fifth and step.counted else ():
        if message.kind == "rest" and "requested" not in message.card.title and not now.sheet.dead:
            for _, was, hp, _ in islice(numbers_in([head]), 1):
                if gain := _hp_gained_in("".join(story[:1])):  # one that is old news is left out
                    assert gain == (0 if was is None else hp - was), story
