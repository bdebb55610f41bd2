"""Promise 5: nothing on the screen is false."""

import re

from tests.promises.past import history
from tests.promises.reading import (
    called,
    clock_in,
    gauges,
    is_fifth,
    missing,
    names_in,
    state_word,
    text_of,
    words,
)

_LABELS = r"(HP|Temp|Kits|Exhaustion|d\d+|Rage|Precognition|Grace)"
_VALUE = re.compile(rf"(?<!max )\b{_LABELS} (?:(\d+)(?:/\d+)? → )?(\d+)(?:/(\d+))?")
_DOWN = ("dead", "dying", "stable", "unconscious")


def _values(text):
    """Each label, with what it was if that is shown, what it is, and its maximum."""
    found = _VALUE.findall(re.sub("[▰▱]+(?= \\d)", "HP", text))
    return [(label, *(int(n) if n else None for n in numbers)) for label, *numbers in found]


def _is_state_line(line):
    return len(line) == 3 and names_in(line[1:2]) and re.search(r"\d/\d|no Hits", line[2])


def _accounts(card):
    """Each character's state line or section: their name, and what it says."""
    found = [(names_in(line)[0], line[-1]) for line in card.lines if _is_state_line(line)]
    parts = [(section.heading, section.lines) for section in card.sections]
    for heading, lines in [(card.title, card.lines[:1]), *parts]:
        if about := re.fullmatch(r"\S+ ([\w ]+) · (\w+)( · away)?", heading):
            found.append((about[1], f"{words(lines[0])}, {about[2]}"))
    return found


def _overtaken(step, message):
    """A summary tells of the rest's end, and the same step may then have moved the clock."""
    return message.kind == "rest" and step.does("Advance", "Skip")


def _was_so_until_the_rest_ended(step, card, character, label, value):
    """A change that ends a rest shows itself, and points to the summary for what followed."""
    logged = [line for e in step.events if character.id in e.about for line in e.lines]
    passed = any(re.search(rf"\b{label} {value}(/\d+)? →", line) for line in logged)
    return passed and "The rest is over" in text_of(card)


def each_number_and_state_is_the_stored_one(step):
    for message in (m for m in step.messages if not _overtaken(step, m)):
        for name, text in _accounts(message.card):
            character = called(step.after, name)
            stored = gauges(step.ruleset, step.after, character.sheet)
            earlier = step.before.characters.get(character.id, character)
            for label, was, now, full in _values(text):
                if (now, full) != stored.get(label, (now, full)):
                    assert _was_so_until_the_rest_ended(step, message.card, character, label, now)
                if was is not None and message.kind == "answer":
                    assert was == gauges(step.ruleset, step.before, earlier.sheet)[label][0]
            said = [word for word in _DOWN if re.search(f"[,·] {word}", text)] or ["awake"]
            assert said == [state_word(character.sheet)], (name, text)


def _life(sheet):
    return sheet.hp if is_fifth(sheet) else sum(sheet.scores)


def a_rests_story_adds_up(step):
    for card in (message.card for message in step.messages if message.kind == "rest"):
        for line, story in zip(card.lines, [*card.lines[1:], ""], strict=False):
            if not _is_state_line(line):
                continue
            parts = story.split(" · ") if isinstance(story, str) else []
            gains = [re.search(r" ([+−]\d+)( \(entered\))?$", part) for part in parts]
            told = sum(int(gain[1].replace("−", "-")) for gain in gains if gain)
            shown = [
                now - was
                for label, was, now, _ in _values(line[-1])
                if was is not None and label in ("HP", "Rage", "Precognition", "Grace")
            ]
            assert told == sum(shown), (line, story)


def a_rests_story_starts_from_its_approval(step):
    if not step.after.in_rest or not step.reply.rest or step.ruleset.key == "xceptional":
        return
    approvals = (s for s in (step, *step.earlier()) if s.does("Approve"))
    began = next(s.before for s in approvals if s.before.rest.id == step.after.rest.id)
    for name, text in _accounts(step.reply.rest.card):
        _, was, now, _ = _values(text)[0]
        assert (now if was is None else was) == began.characters[
            called(step.after, name).id
        ].sheet.hp


def those_called_well_are_and_those_awaited_can_act(step):
    for message in (m for m in step.messages if m.kind == "rest" and not _overtaken(step, m)):
        for line in message.card.lines:
            text = words(line)
            if re.search(r"(unhurt|would rest|needs? nothing)$", text):
                for sheet in (called(step.after, name).sheet for name in names_in(line)):
                    assert not (missing(step.ruleset, step.after, sheet) or sheet.dead), text
            if text.startswith("Waiting for"):
                for c in (c for c in step.after.characters.values() if c.name in text):
                    assert c.id in step.after.resting and not (c.away or c.sheet.dead), text


def each_time_is_the_clocks(step):
    for message in (m for m in step.messages if not _overtaken(step, m)):
        if times := clock_in(message.card.footer):
            assert times in ([step.after.clock], [step.before.clock, step.after.clock])
        for line in map(words, message.card.lines):
            if re.fullmatch(r"Day .* → Day .*", line):
                start, end = clock_in(line)
                assert start <= end == step.after.clock
                if message.kind == "rest":
                    assert start == (
                        step.before.rest.began if step.before.in_rest else step.before.clock
                    )


def _minutes(text):
    units = {"day": 1440, "hour": 60, "minute": 1}
    return sum(int(n) * units[unit] for n, unit in re.findall(r"(\d+) (day|hour|minute)", text))


def _rests_had(step, id):
    """Their approvals, back to anything else that sets the counts, and whether there was none."""
    had = []
    for earlier in reversed(history(step)[0]):
        corrected = earlier.does("Adjust") and "rest" in earlier.action.field
        if corrected or earlier.does("Skip"):
            return had, False
        if earlier.does("Approve") and id not in earlier.before.rest.left_out:
            had += [earlier for character in earlier.before.living if character.id == id]
    return had, not any(earlier.does("MoveCharacters") for earlier in step.earlier())


def a_sheet_counts_the_rests_and_hours_truly(step):
    text = text_of(step.reply.card) if step.reply.card else ""
    if "Last rest:" not in text:
        return
    ((name, _),), now = _accounts(step.reply.card), step.after.clock
    had, whole = _rests_had(step, called(step.after, name).id)
    if had:
        assert _minutes(re.search("Last rest: (.*)", text)[1]) == now - had[0].after.clock
    if whole and "Rests today:" in text:
        dawn = now - (now - 6 * 60) % 1440
        kinds = [rest.before.rest.kind for rest in had if rest.before.clock >= dawn]
        assert f"Rests today: {kinds.count('short')} short, {kinds.count('long')} long" in text


def only_a_rest_that_restored_says_to_recharge(step):
    summary = text_of(step.reply.rest.card) if step.counted and step.reply.rest else ""
    if "Recharge" in summary and step.before.in_rest:
        assert any(member.progress.restores for member in step.before.resting.values())
    elif "Recharge" in summary:  # Approve finished it, so its progress was never stored
        sleepers = [c for c in step.before.living if c.id not in step.before.rest.left_out]
        assert summary.count("Restores nothing") < len(sleepers)


def the_board_and_rest_card_follow_every_change(step):
    told = {record.id: record.state for record in step.reply.changed}
    for id, record in step.are.items():
        if record != step.were.get(id):
            assert told.get(id) == record.state
    if step.counted and (step.before.rest or step.after.rest):
        assert step.reply.rest


CHECKS = [
    each_number_and_state_is_the_stored_one,
    a_rests_story_adds_up,
    a_rests_story_starts_from_its_approval,
    those_called_well_are_and_those_awaited_can_act,
    each_time_is_the_clocks,
    a_sheet_counts_the_rests_and_hours_truly,
    only_a_rest_that_restored_says_to_recharge,
    the_board_and_rest_card_follow_every_change,
]
