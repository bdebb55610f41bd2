"""The Read into Respite command: previewing and saving the HP or sheet in a message from Avrae."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from bot.engine.actions import Action, Cancel, Message, ReadMessage
from bot.engine.cards import Button, Card, Line, Section, Strong
from bot.engine.formatting import count, join_and, join_some, quoted
from bot.engine.parsing import name_key, read_name
from bot.engine.prompts import Ask, checksum
from bot.engine.refusal import Refusal
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT
from bot.games.dnd5e.commands import importing
from bot.games.dnd5e.importers import avrae_text
from bot.games.dnd5e.importers.avrae_text import AvraeCharacter, Combatant, DeathSaves, HPReport
from bot.games.dnd5e.rests import fights
from bot.games.dnd5e.rules.sheet import SIZES, Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play.characters import updating
from bot.play.characters.gauges import STABLE, Values
from bot.play.names import Names, namesake


class _Match(Struct, frozen=True):
    """A character, and the combatant in the message who has their name or a variant of it."""

    character: Character5e
    combatant: Combatant | None  # None if more than one has the name
    same_name: bool = True


def _is_name_variant(one: str, other: str) -> bool:
    """Return whether one name's key is the other's with more words, as a surname adds.

    A number marks a copy, such as a mirror image, and not the same person.
    """
    short, long = sorted((one, other), key=len)
    has_number = any(map(str.isdigit, long[len(short) :]))
    return long.startswith((f"{short} ", f"{short}, ")) and not has_number


def _match_characters(turn: Turn5e, findings: HPReport) -> list[_Match]:
    """Return the characters whom the message names, in the party's order.

    A variant of a name counts only if it pairs exactly one character with one combatant.
    """
    by_key: dict[str, list[Combatant | None]] = defaultdict(list)
    for combatant in findings.combatants:
        by_key[name_key(combatant.name)].append(combatant)
    for name in findings.unclear:
        by_key[name_key(name)].append(None)
    characters = turn.campaign.characters.values()
    keys = [name_key(character.name) for character in characters]
    unmatched = [name for name in by_key if name not in keys]
    matches = []
    for character, key in zip(characters, keys, strict=True):
        if key in by_key:
            is_clear = len(by_key[key]) == 1 and keys.count(key) == 1
            matches.append(_Match(character, by_key[key][0] if is_clear else None))
            continue
        variants = [name for name in unmatched if _is_name_variant(key, name)]
        if len(variants) == 1 and sum(_is_name_variant(k, variants[0]) for k in keys) == 1:
            first, *others = by_key[variants[0]]
            if first and not others:
                matches.append(_Match(character, first, same_name=False))
    return matches


def _teammates_with_other_hp(turn: Turn5e, findings: HPReport) -> list[Character5e]:
    """Return characters whom this user may not update, and whom the message newly shows stale."""
    found = []
    for each in _match_characters(turn, findings):
        character, reported = each.character, each.combatant and each.combatant.hit_points
        if not reported or turn.may_act_for(character) or character not in turn.campaign.living:
            continue
        member = turn.campaign.resting.get(character.id)
        ours = (character.sheet.hp, member.before.hp) if member else (character.sheet.hp,)
        differs = each.same_name and max(0, reported.current) not in ours
        if differs and not character.hp_known_out_of_date:
            found.append(character)
    return found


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
_NAMES_ON_A_LINE = 10
_Skipped = Sequence[tuple[Character5e, str]]  # those who are not updated, each with the reason


class TakeHP(Action, frozen=True):
    """Preview or save the HP from a message. It saves only if `shown` is the preview's checksum.

    `maximums` says, by character id, which part of max HP explains Avrae's, or to keep ours.
    """

    lasts = "campaign"
    story_label = "Updated"
    findings: HPReport
    shown: int | None = None
    doubtful_too: bool = False
    maximums: tuple[tuple[int, str], ...] = ()


class _Update(Struct, frozen=True):
    """New HP for one character. One with a `doubt` is saved only if the user confirms it."""

    character: Character5e
    values: Values
    before: Sheet
    after: Sheet
    notes: Sequence[str]
    doubt: str
    skips_saves: bool  # the message has death saves, and they are hidden from this user


class _MaxHPMismatch(Struct, frozen=True):
    """A character whose max HP in Avrae is unexplained. `answers` has each button's label."""

    character: Character5e
    combatant: Combatant
    difference: str
    answers: dict[str, str]


class _Plan(Struct, frozen=True):
    """What saving a message would do to each character that it names."""

    updates: Sequence[_Update]
    mismatches: Sequence[_MaxHPMismatch]
    skipped: _Skipped
    as_of: int

    @property
    def checksum(self) -> int:
        rows = [
            (u.character.id, u.before.hp, u.before.temp, u.values, u.notes, u.doubt)
            for u in self.updates
        ]
        return checksum((rows, self.as_of))


def _require_updatable(turn: Turn5e, character: Character5e) -> None:
    """Refuse a character who is another's, dead or away, in words that follow their name."""
    if not turn.may_act_for(character):
        raise Refusal("not your character.")
    if character.sheet.dead:
        raise Refusal("dead here, and a message never revives.")
    if character.away:
        raise Refusal("away. /character away brings them back.")


def _max_hp_explanations(sheet: Sheet, maximum: int) -> dict[str, int]:
    """Return each part of max HP that could alone give that maximum, with its new value."""
    more = maximum - sheet.adjusted_max_hp
    parts = {"aid": sheet.aid + more, "feast": sheet.feast + more}
    if more < 0 or sheet.drained:
        parts["drained"] = sheet.drained - more
    parts = {part: value for part, value in parts.items() if value >= 0}
    return parts | ({"max_hp": sheet.max_hp + more} if sheet.max_hp + more > 0 else {})


def _death_save_values(saves: DeathSaves, gauges: Values, sheet: Sheet) -> dict[str, Gauge]:
    """Return the Update HP values that record these saves, within this table's limits."""
    kills = saves.failures >= (to_die := gauges["Failures"].full or 0)
    failures = {"Failures": Gauge(min(saves.failures, to_die))}
    if saves.successes >= (gauges["Successes"].full or 0):
        # A failure would end being stable, and the hours until they wake would be rolled again.
        return {STABLE: Gauge(1)} | ({} if kills or sheet.stable else failures)
    return failures if kills else failures | {"Successes": Gauge(saves.successes)}


def _death_save_doubts(before: Sheet, after: Sheet) -> list[str]:
    """Return a warning if the message's death saves look older than those recorded here."""
    if before.stable and after.dying:
        return ["They are stable here, and dying there."]
    if after.failures < before.failures and not (after.dead or (after.stable and before.dying)):
        return [f"Fewer failures: {after.failures} there and {before.failures} here."]
    return []


def _checked_hp_values(reported: avrae_text.HitPoints, full: int) -> dict[str, Gauge]:
    """Return HP, kept from 0 to `full`, and any temporary HP. Refuse implausible numbers."""
    if reported.maximum is None and reported.current > full:
        raise Refusal(f"{reported.current} HP is above their maximum of {full}.")
    if max(reported.temporary or 0, reported.maximum or 0) > MAX_AMOUNT:
        raise Refusal(f"over {MAX_AMOUNT:,} HP.")
    values = {"HP": Gauge(max(0, min(full, reported.current)))}
    return values if reported.temporary is None else values | {"Temp": Gauge(reported.temporary)}


def _plan_update(turn: Turn5e, found: _Match, answer: str | None) -> _Update | _MaxHPMismatch:
    """Return one character's update, or a max HP mismatch that `answer` does not settle.

    Raise a `Refusal` with the reason if the character must be skipped.
    """
    character, combatant = found.character, found.combatant
    _require_updatable(turn, character)
    if combatant is None:
        raise Refusal("more than one has that name, so I cannot tell which is meant.")
    doubts = [] if found.same_name else [f"The message has {quoted(combatant.name)}."]
    if (reported := combatant.hit_points) is None:
        raise Refusal(" ".join(["HP hidden. Read their !g hp instead.", *doubts]))
    before: Sheet = updating.sheet_to_update(turn, character)
    gauges = updating.gauges_of(turn, character)
    full, notes = gauges["HP"].full or 0, []
    values = _checked_hp_values(reported, full)

    differs = f"maximum, {reported.maximum} there and {full} here."
    if reported.maximum in (before.max_hp, before.adjusted_max_hp) and reported.maximum != full:
        doubts.append(f"Another {differs}")  # Avrae has not heard of their Aid, say
    elif reported.maximum and reported.maximum != full and answer != _KEEP:
        if doubts and reported.maximum < full:  # a simulacrum or a familiar, named after them
            raise Refusal(" ".join([f"another {differs}", *doubts]))
        parts = _max_hp_explanations(before, reported.maximum)
        if answer not in parts:
            answers = {part: f"{_PARTS_OF_MAX_HP[part]} {n}" for part, n in parts.items()}
            answers[_KEEP] = f"Keep max {full}"
            return _MaxHPMismatch(character, combatant, " ".join([differs, *doubts]), answers)
        part = {answer: Gauge(parts[answer])}
        changed = updating.preview_values(turn, character, part)
        full = turn.sheets.gauges(changed)["HP"].full or 0
        values = part | _checked_hp_values(reported, full)
        notes.append(f"{_PARTS_OF_MAX_HP[answer]} {getattr(before, answer)} → {parts[answer]}")

    hidden = updating.is_hidden(turn, character, gauges["Failures"])
    saves = None if hidden else combatant.saves
    if saves:
        values |= _death_save_values(saves, gauges, before)
        passed = count(saves.successes, "success", "successes")
        notes.append(f"Death saves: {passed} and {count(saves.failures, 'failure')}")
    after = updating.preview_values(turn, character, values)
    doubts += _death_save_doubts(before, after) if saves else []
    skips_saves = hidden and combatant.saves is not None
    return _Update(character, values, before, after, notes, " ".join(doubts), skips_saves)


def _format_name_lines(what: str, names: Sequence[str]) -> list[str]:
    """Return the names on several lines led by `what`, as one long line would be cut short."""
    starts = range(0, len(names), _NAMES_ON_A_LINE)
    return [f"{what}: {join_and(names[at : at + _NAMES_ON_A_LINE])}." for at in starts]


def _describe_unmatched(turn: Turn5e, findings: HPReport) -> list[str]:
    """Return sentences that list the user's characters, and the message's names, with no match.

    A message about a few of the party is not expected to have the others.
    """
    matches = _match_characters(turn, findings)
    found = {each.character.id for each in matches}
    taken = {name_key((each.combatant or each.character).name) for each in matches}
    names = [*(combatant.name for combatant in findings.combatants), *findings.unclear]
    unmatched = [quoted(name) for name in names if name_key(name) not in taken]
    missing = [c.name for c in turn.campaign.living if turn.may_act_for(c) and c.id not in found]
    lines = _format_name_lines("⚠️ Not found", missing) if unmatched or findings.is_tracker else []
    lines += _format_name_lines("No match in /party", unmatched)
    lines += _format_name_lines("No HP that I can read", [quoted(name) for name in findings.unread])
    if missing and findings.groups:
        groups = join_and([quoted(name) for name in findings.groups])
        lines.append(
            f"The tracker has no HP for the large group {groups}. Read each member's !g hp."
        )
    return lines


def _explain_skipped(turn: Turn5e, findings: HPReport, skipped: _Skipped) -> list[str]:
    """Return a sentence for each character who is not updated, and for unmatched names."""
    return [*(f"{c.name}: {why}" for c, why in skipped), *_describe_unmatched(turn, findings)]


def _plan_updates(turn: Turn5e, action: TakeHP) -> _Plan:
    """Return what Save would do, or refuse if it could update nobody."""
    findings, answers = action.findings, dict(action.maximums)
    updates, mismatches, skipped = [], [], []
    for found in _match_characters(turn, findings):
        try:
            update = _plan_update(turn, found, answers.get(found.character.id))
        except Refusal as why:
            skipped.append((found.character, str(why)))
            continue
        if isinstance(update, _MaxHPMismatch):
            mismatches.append(update)
            continue
        updates.append(update)
        if update.skips_saves:
            skipped.append((found.character, _HIDDEN_SAVES))
    if updates or mismatches:
        return _Plan(updates, mismatches, skipped, updating.update_time(turn.campaign))
    reasons = _explain_skipped(turn, findings, skipped)
    if not (skipped or findings.groups):
        reasons.append("A GM's /adjust changes a name, and !sheet can be read to make a character.")
    raise Refusal(" ".join(["There is nobody there whom I can update.", *reasons]))


def _skipped_section(turn: Turn5e, findings: HPReport, plan: _Plan) -> list[Section]:
    reasons = [(u.character, f"⚠️ another {u.difference}") for u in plan.mismatches]
    lines: list[Line] = [(Strong(c.name), f": {why}") for c, why in [*reasons, *plan.skipped]]
    lines += _describe_unmatched(turn, findings)
    return [Section("Left as they are", lines)] if lines else []


def _update_lines(turn: Turn5e, updates: Sequence[_Update]) -> list[Line]:
    lines: list[Line] = []
    for update in updates:
        after = replace(update.character, sheet=update.after)
        aside = "no change" if update.after == update.before else ""
        lines.append(turn.sheets.line(after, update.before, aside))
        lines += filter(None, [*update.notes, update.doubt])
    return lines


def _max_hp_question(action: TakeHP, mismatch: _MaxHPMismatch) -> tuple[Section, list[Button]]:
    name, id = mismatch.character.name, mismatch.character.id
    buttons = [
        Button(label, TakeHP(action.findings, maximums=(*action.maximums, (id, answer))), "primary")
        for answer, label in mismatch.answers.items()
    ]
    line = "Press what it is, and their HP can be saved. After a new level, read their !sheet too."
    return Section(f"Why has {name} another maximum?", [line]), buttons


def _hp_preview_card(turn: Turn5e, action: TakeHP, plan: _Plan, note: str) -> Card:
    sure = [update for update in plan.updates if not update.doubt]
    doubtful = [update for update in plan.updates if update.doubt]
    save = replace(action, shown=plan.checksum, doubtful_too=False)
    buttons = [Button("Save", save, "good")] if sure else []
    sections, controls = _skipped_section(turn, action.findings, plan), []
    if doubtful:
        names = join_some([update.character.name for update in doubtful])
        label = f"Save, with {names}" if sure else f"Yes, save {names}"
        buttons.append(Button(label, replace(save, doubtful_too=True), "primary"))
        sections.insert(0, Section("⚠️ Saved only if you say so", _update_lines(turn, doubtful)))
    if plan.mismatches:
        question, answers = _max_hp_question(action, plan.mismatches[0])
        sections.append(question)
        controls.append(answers)
    early = any(updating.shows_before_rest(turn, u.character) for u in plan.updates)
    footer = updating.BEFORE_THE_REST if early else ""
    controls.append([*buttons, Button("Cancel", Cancel())])
    lines = [note, *_update_lines(turn, sure)]
    return Card("From Avrae", lines, sections, controls, footer, private=True)


def _save_hp_updates(turn: Turn5e, action: TakeHP, plan: _Plan) -> Card:
    """Save and log the plan's updates, or refuse if nothing is new. It may ask about falls.

    Doubtful updates need `action.doubtful_too`. Characters whose differing HP cannot be saved are
    marked as out of date.
    """
    updates = [update for update in plan.updates if action.doubtful_too or not update.doubt]
    # An earlier update does not vouch for someone whose HP this message could not give.
    outdated = [mismatch.character for mismatch in plan.mismatches if mismatch.character.hp_updated]
    outdated += _teammates_with_other_hp(turn, action.findings)
    if any(u.after != u.before or not u.character.hp_updated for u in updates):
        typed = {update.character.id: update.values for update in updates}
        card = updating.save_values(turn, typed, confirms=True, fighters=typed)
    elif outdated:
        card = Card("📝 Updated", [turn.line(u.character, "no change") for u in updates])
    else:
        reasons = _explain_skipped(turn, action.findings, plan.skipped)
        raise Refusal(" ".join([updating.NOTHING_NEW, *reasons]))
    for character in outdated:
        fights.note_out_of_date(turn, character)
    controls = list(card.controls)
    if plan.mismatches:
        rest = TakeHP(HPReport(tuple(mismatch.combatant for mismatch in plan.mismatches)))
        controls.append([Button("Settle max HP", rest, "primary")])
    return replace(card, sections=_skipped_section(turn, action.findings, plan), controls=controls)


def preview_or_save_hp(turn: Turn5e, action: TakeHP) -> Card:
    """Save the HP if `action.shown` still matches, or else preview it. Refuse if nobody fits."""
    plan = _plan_updates(turn, action)
    if plan.checksum != action.shown:
        return _hp_preview_card(turn, action, plan, _UNSAVED if action.shown is None else _CHANGED)
    return fights.with_offer(turn, _save_hp_updates(turn, action, plan))


class TakeSheet(Action, frozen=True):
    """Preview a sheet from Avrae, with the Hit Dice that have been answered so far.

    `numbers` has no notes: a command named in an action counts as user text, and is not linked.
    """

    lasts = "campaign"
    numbers: AvraeCharacter


def _ask_for_missing_hit_die(numbers: AvraeCharacter) -> None:
    """Stop to ask the Hit Die of the first class that has none, if there is such a class."""
    for index, unknown in enumerate(numbers.classes):
        if not unknown.die:
            buttons, classes = [], list(numbers.classes)
            for size in sorted(SIZES):
                classes[index] = replace(unknown, die=size)
                answer = TakeSheet(replace(numbers, classes=tuple(classes)))
                buttons.append(Button(f"d{size}", answer, "primary"))
            lines = [f"I do not know the class {quoted(unknown.name)}."]
            raise Ask("Which Hit Die?", lines, buttons, [Button("Cancel", Cancel())])


def _duplicate_warning(turn: Turn5e, name: str) -> list[str]:
    """Return a warning if the sheet makes a new character with a variant of an existing name."""
    everyone = turn.campaign.characters.values()
    near = [c.name for c in everyone if _is_name_variant(name_key(c.name), name_key(name))]
    if not near or namesake(turn.campaign, name):
        return []
    return [
        f"This makes a new character, beside {join_some(near)}. "
        "If they are the same, have a GM /adjust the name first."
    ]


def preview_sheet(turn: Turn5e, action: TakeSheet) -> Card:
    """Return the preview of a sheet's import. Refuse a bad name, and ask for unknown Hit Dice."""
    numbers = action.numbers
    if not numbers.name:
        raise Refusal("That sheet has no name above its classes. Use the whole of !sheet.")
    name = read_name(numbers.name)
    _ask_for_missing_hit_die(numbers)
    notes = (*avrae_text.sheet_notes(numbers), *_duplicate_warning(turn, name))
    reading = replace(numbers, name=name, notes=notes)
    return importing.run_import_step(turn, importing.Import(reading))


def read_message(turn: Turn5e, action: ReadMessage) -> Card:
    """Handle Read into Respite: preview the message's character sheet, or else its HP."""
    if numbers := avrae_text.read_sheet(action.message):
        return preview_sheet(turn, TakeSheet(numbers))
    return preview_or_save_hp(turn, TakeHP(avrae_text.read_hit_points(action.message)))


def read_pasted(turn: Turn5e, text: str) -> Card | None:
    """Save the HP in pasted Avrae text, with a preview only if in doubt. None if not Avrae's.

    It refuses text that is mixed with typed values, or that gives nothing to save.
    """
    if not avrae_text.is_from_avrae(text):
        return None
    names = Names(turn.campaign)
    for line in map(str.strip, text.splitlines()):
        name, _, values = line.partition(":")
        by_hand = line.startswith(",") or (values and names.namesake(name))
        if by_hand and not avrae_text.gives_hit_points(line):
            raise Refusal(
                f"{quoted(line)} is typed, and the rest is from Avrae. Save one, then the other."
            )
    action = TakeHP(avrae_text.read_hit_points(Message(text)))
    plan = _plan_updates(turn, action)
    unchanged = all(update.after == update.before for update in plan.updates)
    if any(update.doubt for update in plan.updates) or (plan.mismatches and unchanged):
        return _hp_preview_card(turn, action, plan, _UNSAVED)
    return _save_hp_updates(turn, action, plan)
