"""Promise 2: nothing scarce is wasted without a word."""

import re

from tests.promises.checks.consent import treatments
from tests.promises.reading import (
    CLOSERS,
    REWINDS,
    dice_left,
    ends_the_rest,
    events_about,
    is_fifth,
    missing,
    pairs,
    text_of,
    warnings_accepted,
    words,
)


def _could_heal(step, character):
    """Whether they are resting, over 1 HP short, and have a die of which they have spent none."""
    member, sheet = step.before.resting.get(character.id), character.sheet
    if not (member and is_fifth(sheet)) or character.away or sheet.dead:
        return False
    progress = member.progress
    open_ = progress.restores and not progress.spent and not getattr(progress, "took_half_hp", 0)
    return open_ and dice_left(sheet) > 0 and missing(step.ruleset, step.before, sheet) > 1


def _needs_no_treatment(step):
    settings, long = step.before.settings, step.before.rest.kind == "long"
    if step.ruleset.key == "revisited":
        return long
    return not long or settings.get("long_rest_heals") == "dice"


def _kit_is_waiting(step, character):
    """Not if it woke them, nor under `half max-hp`, where Finish takes the half for them."""
    if not (_could_heal(step, character) and step.before.resting[character.id].progress.kit):
        return False
    if step.ruleset.key == "5e":
        return _needs_no_treatment(step)
    if step.before.resting[character.id].progress.woken:
        return False
    return step.before.rest.kind == "short" or step.before.settings.get("half") != "max-hp"


def _has_no_kit_to_open_dice(step, member):
    """Under kit dependency, Finish takes nothing from someone whom nobody could give one."""
    party = [step.before.characters[id] for id in step.before.resting]
    held = any(c.sheet.kits and c.sheet.hp and not c.away for c in party)
    return step.before.settings.get("kit_dependency") == "on" and not (member.progress.kit or held)


def _healed_by(step, character):
    return events_about(step, character, r"spends \d+ Hit Di|takes half")


def _on_the_rest_card(step, phrase):
    """The line that had it, just before this step."""
    drawn = (m for s in step.earlier() for m in s.messages if m.kind == "rest")
    card = next(m.card for m in drawn if m.record.id == step.campaign)
    return "".join(line for line in map(words, card.lines) if phrase in line)


def finish_leaves_nobody_hurt_or_kit_wasted_unannounced(step):
    if not (step.does(*CLOSERS) and ends_the_rest(step)):
        return
    warning = _on_the_rest_card(step, "Finish now would")
    for id, member in step.before.resting.items():
        character = step.before.characters[id]
        if member.done or _healed_by(step, character) or " more " in warning:
            continue
        if _kit_is_waiting(step, character):
            assert character.name in warning.partition("leave")[0], character
        elif _could_heal(step, character) and _needs_no_treatment(step):
            assert character.name in warning or _has_no_kit_to_open_dice(step, member), character


def done_warns_of_a_kit_and_speaks_for_those_named(step):
    if not step.does("Done"):
        return
    warned = "".join(text_of(message.card) for _, message in warnings_accepted(step))
    done = [e.about[0] for e in step.events if e.headline.endswith(" is done")]
    meant = len(done) == 1 or any(s.label == "All of them" for s in step.trail())
    for character in (step.before.characters[id] for id in done):
        assert not _kit_is_waiting(step, character) or character.name in warned
        assert meant or character.name not in _on_the_rest_card(step, "Waiting for")


def _heals(event):
    """What each die of a run gave, from its working."""
    runs = [line.partition(": ")[2] for line in event.lines if line.startswith("🎲")]
    dice = re.sub(r" \(not \d+\)", "", "; ".join(runs)).split("; ")
    return [int(re.search(r"\d+$", die)[0]) for die in dice]


def only_a_players_own_choice_spends_a_die_or_kit_on_one_hp(step):
    if step.does(*REWINDS) or step.label.startswith("One ") or getattr(step.action, "size", None):
        return
    for event in step.events:
        hp = re.search(r"HP (\d+)/(\d+) →", "\n".join(event.lines))
        if hp and re.search(r"spends \d+ Hit Di", event.headline):
            assert int(hp[2]) - int(hp[1]) - sum(_heals(event)[:-1]) > 1
    for patient, _, deed in treatments(step) if step.does(*CLOSERS, "Accept") else ():
        sheet = step.before.characters[patient].sheet
        assert deed != "kit" or missing(step.ruleset, step.before, sheet) > 1


def a_kit_use_never_goes_unmentioned(step):
    public = "".join(
        text_of(m.card) for m in step.messages if m.kind != "board" and not m.card.private
    )
    for was, now in pairs(step):
        if is_fifth(was.sheet) and now.sheet.kits < was.sheet.kits:
            assert "kit" in public.lower() and now.name in public


CHECKS = [
    finish_leaves_nobody_hurt_or_kit_wasted_unannounced,
    done_warns_of_a_kit_and_speaks_for_those_named,
    only_a_players_own_choice_spends_a_die_or_kit_on_one_hp,
    a_kit_use_never_goes_unmentioned,
]
