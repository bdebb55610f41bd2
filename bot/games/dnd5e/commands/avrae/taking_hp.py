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
from bot.games.dnd5e.commands.avrae.matching import Match, match
from bot.games.dnd5e.importers.avrae.hit_points import Findings
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play.characters import updating

_CHANGED = "⚠️ Something has changed since that was shown, so nothing was saved. Look again."


class TakeHP(Action, frozen=True):
    """Save a preview. `shown` is a checksum of its before and after."""

    lasts = "campaign"
    in_story = "Updated"
    findings: Findings
    shown: int
    doubtful_too: bool = False


class _Update(Struct, frozen=True):
    """New HP for one character. With a `doubt`, they are saved only if that is asked for."""

    character: Character5e
    values: updating.Values
    before: Sheet
    after: Sheet
    doubt: str


class _Plan(Struct, frozen=True):
    updates: Sequence[_Update]
    left_alone: Sequence[tuple[Character5e, str]]  # each with the reason
    as_of: int

    @property
    def checksum(self) -> int:
        rows = [
            (u.character.id, u.before.hp, u.before.temp, u.after.hp, u.after.temp, u.doubt)
            for u in self.updates
        ]
        return checksum((rows, self.as_of))


def _require_open_to_change(turn: Turn5e, character: Character5e) -> None:
    if not turn.may_act_for(character):
        raise Refusal("not your character.")
    if character.sheet.dead:
        raise Refusal("dead here, and a message never revives.")
    if character.away:
        raise Refusal("away. /character away brings them back.")


def _update(ruleset: Ruleset, turn: Turn5e, found: Match) -> _Update:
    """Return what the message would do to one character, or refuse with why it does nothing."""
    character, combatant = found.character, found.combatant
    _require_open_to_change(turn, character)
    if combatant is None:
        raise Refusal("more than one has that name, so I cannot tell which is meant.")
    doubts = [] if found.same_name else [f"The message has {quoted(combatant.name)}."]
    if (theirs := combatant.hit_points) is None:
        raise Refusal(" ".join(["HP hidden. Read their !g hp instead.", *doubts]))
    before: Sheet = updating.sheet_meant(ruleset, turn, character)
    full = updating.gauges_of(ruleset, turn, character)["HP"].full or 0
    if theirs.maximum not in (None, full):
        differs = f"maximum, {theirs.maximum} there and {full} here."
        if theirs.maximum != before.max_hp:
            raise Refusal(" ".join([f"another {differs} Read their !sheet to update it.", *doubts]))
        doubts.append(f"Another {differs}")  # Avrae has not heard of their Aid, say
    elif theirs.maximum is None and theirs.current > full:
        raise Refusal(f"{theirs.current} HP is above their maximum of {full}.")
    if theirs.temporary > MAX_AMOUNT:
        raise Refusal(f"over {MAX_AMOUNT:,} temporary HP.")
    values = {"HP": Gauge(max(0, min(full, theirs.current))), "Temp": Gauge(theirs.temporary)}
    after = updating.tried(ruleset, turn, character, values)
    return _Update(character, values, before, after, " ".join(doubts))


def _plan(ruleset: Ruleset, turn: Turn5e, findings: Findings) -> _Plan:
    """Return what Save would do, or refuse if that is nothing."""
    updates, left_alone = [], []
    for found in match(list(turn.campaign.characters.values()), findings):
        try:
            updates.append(_update(ruleset, turn, found))
        except Refusal as why:
            left_alone.append((found.character, str(why)))
    if updates:
        return _Plan(updates, left_alone, updating.as_of(turn.campaign))
    if left_alone:
        reasons = [f"{character.name}: {why}" for character, why in left_alone]
        raise Refusal(" ".join(["There is nobody there whom I can update.", *reasons]))
    names = [*(combatant.name for combatant in findings.combatants), *findings.unclear]
    raise Refusal(
        f"I found HP for {listed([quoted(name) for name in names])}, and looked for the names in "
        "/party. A GM's /adjust changes a name, and !sheet can be read to make a character."
    )


def _left_alone(plan: _Plan) -> list[Section]:
    lines: list[Line] = [(Strong(c.name), f": {why}") for c, why in plan.left_alone]
    return [Section("Left as they are", lines)] if lines else []


def _lines(turn: Turn5e, updates: Sequence[_Update]) -> list[Line]:
    lines: list[Line] = []
    for update in updates:
        after = replace(update.character, sheet=update.after)
        aside = "no change" if update.after == update.before else ""
        lines.append(turn.sheets.line(turn.campaign, after, update.before, aside))
        if update.doubt:
            lines.append(update.doubt)
    return lines


def _passed_over(turn: Turn5e, findings: Findings, plan: _Plan) -> list[Line]:
    """Return a line on the message's strangers, if any, with whoever may be among them."""
    named = {u.character.id for u in plan.updates} | {c.id for c, _ in plan.left_alone}
    strangers = len(findings.combatants) + len(findings.unclear) - len(named)
    if strangers <= 0:
        return []
    line = f"Passed over: {count(strangers, 'name')} that nobody here has."
    missing = [c.name for c in turn.campaign.living if turn.may_act_for(c) and c.id not in named]
    return [f"{line} Not found: {listed(missing)}." if missing else line]


def _preview(ruleset: Ruleset, turn: Turn5e, findings: Findings, plan: _Plan, note: str) -> Card:
    sure = [update for update in plan.updates if not update.doubt]
    doubtful = [update for update in plan.updates if update.doubt]
    save = TakeHP(findings, plan.checksum)
    buttons = [Button("Save", save, "good")] if sure else []
    sections = _left_alone(plan)
    if doubtful:
        names = listed([update.character.name for update in doubtful])
        label = f"Save, with {names}" if sure else f"Yes, save {names}"
        buttons.append(Button(label, replace(save, doubtful_too=True), "primary"))
        sections.insert(0, Section("⚠️ Saved only if you say so", _lines(turn, doubtful)))
    early = any(updating.means_before(ruleset, turn, u.character) for u in plan.updates)
    return Card(
        "From Avrae",
        [note, *_lines(turn, sure), *_passed_over(turn, findings, plan)],
        sections,
        [[*buttons, Button("Cancel", Cancel())]],
        updating.BEFORE_THE_REST if early else "",
        private=True,
    )


def _save(ruleset: Ruleset, turn: Turn5e, updates: Sequence[_Update]) -> Card:
    typed = {update.character.id: update.values for update in updates}
    return updating.save(ruleset, turn, typed, confirms=True)


def preview(ruleset: Ruleset, turn: Turn5e, findings: Findings) -> Card:
    plan = _plan(ruleset, turn, findings)
    return _preview(ruleset, turn, findings, plan, "Nothing is stored until you save.")


def save_unless_in_doubt(ruleset: Ruleset, turn: Turn5e, findings: Findings) -> Card:
    """Save what was pasted into a form, which has had its press of Submit."""
    plan = _plan(ruleset, turn, findings)
    if any(update.doubt for update in plan.updates):
        return preview(ruleset, turn, findings)
    return replace(_save(ruleset, turn, plan.updates), sections=_left_alone(plan))


def take_hp(ruleset: Ruleset, turn: Turn5e, action: TakeHP) -> Card:
    plan = _plan(ruleset, turn, action.findings)
    if plan.checksum != action.shown:
        return _preview(ruleset, turn, action.findings, plan, _CHANGED)
    updates = [update for update in plan.updates if action.doubtful_too or not update.doubt]
    return fights.with_offer(turn, _save(ruleset, turn, updates))
