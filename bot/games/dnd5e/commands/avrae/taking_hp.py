"""Showing the HP that one of Avrae's messages gives, and saving them as Update HP does."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Action, Cancel
from bot.engine.checksum import checksum
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Ruleset
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT
from bot.engine.text.cards import Button, Card, Line, Section, Strong
from bot.engine.text.formatting import count, listed, quoted
from bot.games.dnd5e.commands import fights
from bot.games.dnd5e.commands.avrae.matching import Match, match, shown_otherwise
from bot.games.dnd5e.importers.avrae.hit_points import Combatant, DeathSaves, Findings
from bot.games.dnd5e.importers.avrae.notation import HitPoints
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play.characters import updating
from bot.play.characters.gauges import STABLE

_UNSAVED = "Nothing is stored until you save."
_CHANGED = "⚠️ Something has changed since that was shown, so nothing was saved. Look again."
_HIDDEN_SAVES = "death saves are hidden here, so only a GM's reading takes them."
_PARTS_OF_MAX_HP = {
    "aid": "Aid",
    "feast": "Heroes' Feast",
    "drained": "Life drain",
    "max_hp": "Lasting max HP",
}
_KEEP = "keep"


class TakeHP(Action, frozen=True):
    """Save a preview. `shown` is a checksum of its before and after: with none, only show it.

    `maximums` says, by character, which part of max HP explains another maximum, or to keep ours.
    """

    lasts = "campaign"
    in_story = "Updated"
    findings: Findings
    shown: int | None = None
    doubtful_too: bool = False
    maximums: tuple[tuple[int, str], ...] = ()


class _Update(Struct, frozen=True):
    """New HP for one character. With a `doubt`, they are saved only if that is asked for."""

    character: Character5e
    values: updating.Values
    before: Sheet
    after: Sheet
    notes: Sequence[str]
    doubt: str
    leaves_saves: bool


class _OtherMaximum(Struct, frozen=True):
    """Someone whose max HP in Avrae nothing here explains. `answers` has each button's label."""

    character: Character5e
    combatant: Combatant
    differs: str
    answers: dict[str, str]


class _Plan(Struct, frozen=True):
    updates: Sequence[_Update]
    unsettled: Sequence[_OtherMaximum]
    left_alone: Sequence[tuple[Character5e, str]]  # each with the reason
    as_of: int

    @property
    def checksum(self) -> int:
        rows = [
            (u.character.id, u.before.hp, u.before.temp, u.values, u.notes, u.doubt)
            for u in self.updates
        ]
        return checksum((rows, self.as_of))


# What a message means for one character


def _require_open_to_change(turn: Turn5e, character: Character5e) -> None:
    if not turn.may_act_for(character):
        raise Refusal("not your character.")
    if character.sheet.dead:
        raise Refusal("dead here, and a message never revives.")
    if character.away:
        raise Refusal("away. /character away brings them back.")


def _explanations(sheet: Sheet, maximum: int) -> dict[str, int]:
    """Return each part of max HP that could alone give that maximum, with its new value."""
    more = maximum - sheet.changed_max
    parts = {"aid": sheet.aid + more, "feast": sheet.feast + more}
    if more < 0 or sheet.drained:
        parts["drained"] = sheet.drained - more
    parts = {part: value for part, value in parts.items() if value >= 0}
    return parts | ({"max_hp": sheet.max_hp + more} if sheet.max_hp + more > 0 else {})


def _saves(saves: DeathSaves, gauges: dict[str, Gauge], sheet: Sheet) -> dict[str, Gauge]:
    """Return the values for those saves. The table's own counts decide death and being stable."""
    kills = saves.failures >= (to_die := gauges["Failures"].full or 0)
    failures = {"Failures": Gauge(min(saves.failures, to_die))}
    if saves.successes >= (gauges["Successes"].full or 0):
        # A failure would end being stable, and the hours until they wake would be rolled again.
        return {STABLE: Gauge(1)} | ({} if kills or sheet.stable else failures)
    return failures if kills else failures | {"Successes": Gauge(saves.successes)}


def _doubts_of_saves(before: Sheet, after: Sheet) -> list[str]:
    if before.stable and after.dying:
        return ["They are stable here, and dying there."]
    if after.failures < before.failures and not (after.dead or (after.stable and before.dying)):
        return [f"Fewer failures: {after.failures} there and {before.failures} here."]
    return []


def _hit_points(theirs: HitPoints, full: int) -> dict[str, Gauge]:
    if theirs.maximum is None and theirs.current > full:
        raise Refusal(f"{theirs.current} HP is above their maximum of {full}.")
    if max(theirs.temporary or 0, theirs.maximum or 0) > MAX_AMOUNT:
        raise Refusal(f"over {MAX_AMOUNT:,} HP.")
    values = {"HP": Gauge(max(0, min(full, theirs.current)))}
    return values if theirs.temporary is None else values | {"Temp": Gauge(theirs.temporary)}


def _update(
    ruleset: Ruleset, turn: Turn5e, found: Match, answer: str | None
) -> _Update | _OtherMaximum:
    """Return what the message would do to one character, or refuse with why it does nothing."""
    character, combatant = found.character, found.combatant
    _require_open_to_change(turn, character)
    if combatant is None:
        raise Refusal("more than one has that name, so I cannot tell which is meant.")
    doubts = [] if found.same_name else [f"The message has {quoted(combatant.name)}."]
    if (theirs := combatant.hit_points) is None:
        raise Refusal(" ".join(["HP hidden. Read their !g hp instead.", *doubts]))
    before: Sheet = updating.sheet_meant(ruleset, turn, character)
    gauges = updating.gauges_of(ruleset, turn, character)
    full, notes = gauges["HP"].full or 0, []
    values = _hit_points(theirs, full)

    differs = f"maximum, {theirs.maximum} there and {full} here."
    if theirs.maximum in (before.max_hp, before.changed_max) and theirs.maximum != full:
        doubts.append(f"Another {differs}")  # Avrae has not heard of their Aid, say
    elif theirs.maximum and theirs.maximum != full and answer != _KEEP:
        if doubts and theirs.maximum < full:  # a simulacrum or a familiar, named after them
            raise Refusal(" ".join([f"another {differs}", *doubts]))
        parts = _explanations(before, theirs.maximum)
        if answer not in parts:
            answers = {part: f"{_PARTS_OF_MAX_HP[part]} {n}" for part, n in parts.items()}
            answers[_KEEP] = f"Keep max {full}"
            return _OtherMaximum(character, combatant, " ".join([differs, *doubts]), answers)
        part = {answer: Gauge(parts[answer])}
        changed = updating.tried(ruleset, turn, character, part)
        full = turn.sheets.gauges(turn.campaign, changed)["HP"].full or 0
        values = part | _hit_points(theirs, full)
        notes.append(f"{_PARTS_OF_MAX_HP[answer]} {getattr(before, answer)} → {parts[answer]}")

    hidden = updating.is_hidden(turn, character, gauges["Failures"])
    saves = None if hidden else combatant.saves
    if saves:
        values |= _saves(saves, gauges, before)
        passed = count(saves.successes, "success", "successes")
        notes.append(f"Death saves: {passed} and {count(saves.failures, 'failure')}")
    after = updating.tried(ruleset, turn, character, values)
    doubts += _doubts_of_saves(before, after) if saves else []
    leaves_saves = hidden and combatant.saves is not None
    return _Update(character, values, before, after, notes, " ".join(doubts), leaves_saves)


# The whole message


def _groups(findings: Findings) -> list[str]:
    if not findings.groups:
        return []
    names = listed([quoted(name) for name in findings.groups])
    return [f"The tracker has no HP for the large group {names}. Read each member's !g hp."]


def _reasons(left_alone: Sequence[tuple[Character5e, str]]) -> list[str]:
    return [f"{character.name}: {why}" for character, why in left_alone]


def _plan(ruleset: Ruleset, turn: Turn5e, action: TakeHP) -> _Plan:
    """Return what Save would do, or refuse if that is nothing."""
    findings, answers = action.findings, dict(action.maximums)
    updates, unsettled, left_alone = [], [], []
    for found in match(list(turn.campaign.characters.values()), findings):
        try:
            update = _update(ruleset, turn, found, answers.get(found.character.id))
        except Refusal as why:
            left_alone.append((found.character, str(why)))
            continue
        if isinstance(update, _OtherMaximum):
            unsettled.append(update)
            continue
        updates.append(update)
        if update.leaves_saves:
            left_alone.append((found.character, _HIDDEN_SAVES))
    if updates or unsettled:
        return _Plan(updates, unsettled, left_alone, updating.as_of(turn.campaign))
    if reasons := [*_reasons(left_alone), *_groups(findings)]:
        raise Refusal(" ".join(["There is nobody there whom I can update.", *reasons]))
    names = [*(combatant.name for combatant in findings.combatants), *findings.unclear]
    raise Refusal(
        f"I found HP for {listed([quoted(name) for name in names])}, and looked for the names in "
        "/party. A GM's /adjust changes a name, and !sheet can be read to make a character."
    )


def _not_found(turn: Turn5e, plan: _Plan) -> list[str]:
    named = {u.character.id for u in plan.updates} | {u.character.id for u in plan.unsettled}
    named |= {character.id for character, _ in plan.left_alone}
    return [c.name for c in turn.campaign.living if turn.may_act_for(c) and c.id not in named]


def _left_alone(turn: Turn5e, findings: Findings, plan: _Plan) -> list[Section]:
    reasons = [(u.character, f"⚠️ another {u.differs}") for u in plan.unsettled]
    lines: list[Line] = [(Strong(c.name), f": {why}") for c, why in [*reasons, *plan.left_alone]]
    lines += _groups(findings) if _not_found(turn, plan) else []
    return [Section("Left as they are", lines)] if lines else []


def _lines(turn: Turn5e, updates: Sequence[_Update]) -> list[Line]:
    lines: list[Line] = []
    for update in updates:
        after = replace(update.character, sheet=update.after)
        aside = "no change" if update.after == update.before else ""
        lines.append(turn.sheets.line(turn.campaign, after, update.before, aside))
        lines += filter(None, [*update.notes, update.doubt])
    return lines


def _passed_over(turn: Turn5e, findings: Findings, plan: _Plan) -> list[Line]:
    """Return a line on the message's strangers, if any, with whoever may be among them."""
    named = match(list(turn.campaign.characters.values()), findings)
    strangers = len(findings.combatants) + len(findings.unclear) - len(named)
    parts = [f"Passed over: {count(strangers, 'name')} that nobody here has."] * (strangers > 0)
    if (parts or findings.groups) and (missing := _not_found(turn, plan)):
        parts.append(f"Not found: {listed(missing)}.")
    return [" ".join(parts)] if parts else []


def _question(action: TakeHP, other: _OtherMaximum) -> tuple[Section, list[Button]]:
    name, id = other.character.name, other.character.id
    buttons = [
        Button(label, TakeHP(action.findings, maximums=(*action.maximums, (id, answer))), "primary")
        for answer, label in other.answers.items()
    ]
    line = "Press what it is, and their HP can be saved. After a new level, read their !sheet too."
    return Section(f"Why has {name} another maximum?", [line]), buttons


def _preview(ruleset: Ruleset, turn: Turn5e, action: TakeHP, plan: _Plan, note: str) -> Card:
    sure = [update for update in plan.updates if not update.doubt]
    doubtful = [update for update in plan.updates if update.doubt]
    save = replace(action, shown=plan.checksum, doubtful_too=False)
    buttons = [Button("Save", save, "good")] if sure else []
    sections, controls = _left_alone(turn, action.findings, plan), []
    if doubtful:
        names = listed([update.character.name for update in doubtful])
        label = f"Save, with {names}" if sure else f"Yes, save {names}"
        buttons.append(Button(label, replace(save, doubtful_too=True), "primary"))
        sections.insert(0, Section("⚠️ Saved only if you say so", _lines(turn, doubtful)))
    if plan.unsettled:
        question, answers = _question(action, plan.unsettled[0])
        sections.append(question)
        controls.append(answers)
    early = any(updating.means_before(ruleset, turn, u.character) for u in plan.updates)
    return Card(
        "From Avrae",
        [note, *_lines(turn, sure), *_passed_over(turn, action.findings, plan)],
        sections,
        [*controls, [*buttons, Button("Cancel", Cancel())]],
        updating.BEFORE_THE_REST if early else "",
        private=True,
    )


def _save(ruleset: Ruleset, turn: Turn5e, action: TakeHP, plan: _Plan) -> Card:
    updates = [update for update in plan.updates if action.doubtful_too or not update.doubt]
    # An earlier update no longer vouches for someone whose HP this message could not give.
    outdated = [other.character for other in plan.unsettled if other.character.hp_updated]
    outdated += shown_otherwise(turn, action.findings)
    if any(u.after != u.before or not u.character.hp_updated for u in updates):
        typed = {update.character.id: update.values for update in updates}
        card = updating.save(ruleset, turn, typed, confirms=True)
    elif outdated:
        card = Card("📝 Updated", [turn.line(u.character, "no change") for u in updates])
    else:
        same = "Those are the numbers that I have already, so nothing changed."
        raise Refusal(" ".join([same, *_reasons(plan.left_alone)]))
    for character in outdated:
        fights.note_out_of_date(turn, character)
    controls = list(card.controls)
    if plan.unsettled:
        rest = TakeHP(Findings(tuple(other.combatant for other in plan.unsettled)))
        controls.append([Button("Settle max HP", rest, "primary")])
    return replace(card, sections=_left_alone(turn, action.findings, plan), controls=controls)


def save_unless_in_doubt(ruleset: Ruleset, turn: Turn5e, findings: Findings) -> Card:
    """Save what was pasted into a form, which has had its press of Submit."""
    action = TakeHP(findings)
    plan = _plan(ruleset, turn, action)
    unchanged = all(update.after == update.before for update in plan.updates)
    if any(update.doubt for update in plan.updates) or (plan.unsettled and unchanged):
        return _preview(ruleset, turn, action, plan, _UNSAVED)
    return _save(ruleset, turn, action, plan)


def take_hp(ruleset: Ruleset, turn: Turn5e, action: TakeHP) -> Card:
    plan = _plan(ruleset, turn, action)
    if plan.checksum != action.shown:
        note = _UNSAVED if action.shown is None else _CHANGED
        return _preview(ruleset, turn, action, plan, note)
    return fights.with_offer(turn, _save(ruleset, turn, action, plan))
