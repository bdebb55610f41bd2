"""Update HP and /hp: bringing sheets up to date after a fight that was played elsewhere."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Field, Form, Line
from bot.engine.dice.rolls import Dice, FairDice, extremes
from bot.engine.formatting import changes, count, every, quoted
from bot.engine.parsing import cut_short, folded, within
from bot.engine.prompts import Ask, checksum, confirm, pick
from bot.engine.refusal import Refusal
from bot.engine.rests import Beginning, Retold
from bot.engine.settings import fights_elsewhere
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, MAX_PRESENT, Campaign, Character, Condition
from bot.engine.turn import Occasion, Turn
from bot.play.characters import choose, gauges
from bot.play.characters.gauges import FELL, STABLE
from bot.play.names import find, namesake

BEFORE_THE_REST = "These are from before the rest, which is played again with the same dice."
_AS_NOW = "These cannot be from before the rest, so they are taken as they stand now."
_SOME_OF_EACH = "Those that could be are taken as from before the rest, and the others as now."
Values = Mapping[str, Gauge]  # as typed, by label
_TRIAL_DICE = FairDice(min)


def as_of(campaign: Campaign) -> int:
    """Return the game time that HP from a fight elsewhere would be from."""
    return campaign.rest.began if campaign.rest and campaign.rest.approved else campaign.clock


def _beginning(turn: Turn, character: Character) -> Beginning[Any] | None:
    if character.away or character.id not in turn.campaign.resting:
        return None
    return turn.game.rest.beginning(character)


def means_before(turn: Turn, character: Character) -> bool:
    """Return whether their numbers are taken, unasked, to be from before the open rest."""
    began = _beginning(turn, character)
    return began is not None and began.untouched


def sheet_meant(turn: Turn, character: Character) -> Any:
    """Return the sheet to show for an update. Early in a rest, that is the one from before it."""
    began = _beginning(turn, character)
    return began.sheet if began and began.untouched else character.sheet


def require_updatable(turn: Turn, character: Character) -> None:
    choose.require_alive(choose.authorised(turn, character))


def gauges_of(turn: Turn, character: Character) -> dict[str, Gauge]:
    if not (found := turn.sheets.gauges(sheet_meant(turn, character))):
        raise Refusal("These rules have nothing to update that way. Use /damage and /heal.")
    return found


def is_hidden(turn: Turn, character: Character, gauge: Gauge) -> bool:
    """Return whether the rules keep this value from the actor."""
    audience = turn.sheets.audience()
    return gauge.secret and audience is not None and not turn.actor.may_know(character, audience)


def _with_values(
    turn: Turn, character: Character, sheet: Any, values: Values, dice: Dice = _TRIAL_DICE
) -> Any:
    """Return the sheet with these values, which are set in the order of its gauges.

    A reader of another bot's messages may add a field of /adjust, such as what Aid adds to max
    HP. That is set first.
    """
    gauges = turn.sheets.gauges(sheet)
    fields = [
        label for label in values if label in turn.sheets.adjustable() and label not in gauges
    ]
    for field in fields:
        so_far = replace(character, sheet=sheet)
        sheet = turn.sheets.adjust(so_far, field, str(values[field].now), dice)
    values = {label: value for label, value in values.items() if label not in (*fields, FELL)}
    now, shown = turn.sheets.gauges(sheet), turn.sheets.gauges(character.sheet)
    for label, value in values.items():
        if label not in now:
            raise Refusal(f"The sheet has no {label} any more. Take it out.")
        if is_hidden(turn, character, now[label]):
            raise Refusal(f"{label} are hidden here, so only a GM can set them. Ask yours.")
        if value.full not in (None, now[label].full, shown.get(label, now[label]).full):
            raise Refusal(f"{label} is not out of {value.full}. /character edit changes a maximum.")
        within(label, value.now, 0, now[label].full or MAX_AMOUNT)
    for label in filter(values.__contains__, now):
        sheet = turn.sheets.with_gauge(sheet, label, values[label].now, dice)
    return sheet


def tried(turn: Turn, character: Character, values: Values) -> Any:
    """Return the sheet meant as these values would leave it, or refuse them. Nothing is rolled."""
    try:
        return _with_values(turn, character, sheet_meant(turn, character), values)
    except Refusal:
        only = _readings(turn, character, values)[0]  # such as HP from before a life drain
        return _with_values(turn, character, only.sheet, only.values)


class _Update(Struct, frozen=True):
    """Typed values, and the sheet that they go on: from `before` the rest, or as it is."""

    character: Character
    values: Values
    sheet: Any
    before: bool = False
    only_now: bool = False  # they are in a rest, and cannot have begun it so

    @property
    def falls(self) -> int | None:
        return self.values[FELL].now if FELL in self.values else None


def _retold(turn: Turn, update: _Update) -> Retold[Any]:
    sheet = _with_values(turn, update.character, update.sheet, update.values)
    return Retold(sheet, frozenset(update.values), update.falls)


def _is_down(turn: Turn, sheet: Any) -> bool:
    return turn.sheets.condition(sheet) in (Condition.DYING, Condition.DEAD)


def _from_before(turn: Turn, character: Character, sheet: Any, values: Values) -> _Update:
    """Return the update as one from before the rest, or refuse if it cannot have been so."""
    if _is_down(turn, _with_values(turn, character, sheet, values)):
        # Nobody begins a rest dying, so 0 HP with no more said means stable.
        values = {STABLE: Gauge(1), **values}
        after = _with_values(turn, character, sheet, values)
        held = turn.sheets.gauges(after)
        if _is_down(turn, after) or any(held.get(k, v).now != v.now for k, v in values.items()):
            raise Refusal("Nobody begins a rest dying.")
    return _Update(character, values, sheet, before=True)


def _readings(turn: Turn, character: Character, values: Values) -> list[_Update]:
    """Return what the values could mean: one thing, or else before the rest and then now."""
    now, began = _Update(character, values, character.sheet), _beginning(turn, character)
    if began is None:
        return [now]
    try:
        before = _from_before(turn, character, began.sheet, values)
        if began.untouched and before.values == values:
            return [before]
        outcome = turn.game.rest.outcome(character, _retold(turn, before))
    except Refusal:
        return [replace(now, only_now=True)]
    try:
        as_now = _with_values(turn, character, now.sheet, values)
    except Refusal:
        return [before]
    if before.falls and values.keys() == {FELL}:
        return [before]
    alike = outcome == as_now and not turn.game.rest.sets_targets and before.falls is None
    return [now] if alike or not values else [before, now]


def _ask_when(turn: Turn, unclear: Sequence[_Update], typed: Mapping[int, Values]) -> int:
    """Return 0 if these are from before the rest, and 1 if they are from now."""
    names = every([update.character.name for update in unclear])
    if all(update.values != typed[update.character.id] for update in unclear):
        lines = ["Someone who is stable can rest. Someone who is dying gets no more from it."]
        title = f"{'Were' if len(unclear) > 1 else 'Was'} {names} stable before the rest?"
        return pick(turn.move, title, lines, ["Stable before the rest", "On 0 HP now"])
    zero = " 0 is stable." if turn.sheets.has_hp else ""
    lines = [
        f"Things have happened to {names} in this rest.",
        f"Before the rest: their part is played again from there, with the same dice.{zero}",
        "Now: the sheet says what you gave, in place of what the rest has done.",
    ]
    return pick(turn.move, "When are those numbers from?", lines, ["Before the rest", "Now"])


def _working(small_print: Mapping[str, str], labels: Sequence[str]) -> list[str]:
    return [f"{label} {small_print[label]}" for label in labels if label in small_print]


def _left_unsaid(turn: Turn, character: Character, began: Any) -> list[str]:
    """Return the update's changes that a story from how they `began` the rest does not show."""
    sheets = turn.sheets
    old, start, new = (
        sheets.values(sheet) | sheets.particulars(sheet)
        for sheet in (character.sheet, began, turn.now(character).sheet)
    )
    unshown = [label for label in old | new if start.get(label) == new.get(label)]
    changed = changes(*({k: side[k] for k in unshown if k in side} for side in (old, new)))
    return [" · ".join(changed)] if changed else []


_FALLS = ("No", "Once", "Twice", "3 times")
_MOST_ASKED = 20  # four rows of buttons
_WHY_ASKED = "A house rule acts on each fall to 0 HP, even if they were healed afterwards."


def _ask_who_fell(turn: Turn, characters: Sequence[Character]) -> dict[int, int]:
    """Return how often each of them fell. With several, each press of a name counts one fall."""
    move = turn.move
    if len(characters) == 1:
        (only,) = characters
        return {only.id: pick(move, f"Did {only.name} fall?", [_WHY_ASKED], _FALLS)}
    marks, done = {c.id: checksum((FELL, c.id)) for c in characters}, checksum(FELL)
    falls = {id: move.confirmed.count(mark) for id, mark in marks.items()}
    if done in move.confirmed:
        return falls
    names = []
    for character in characters[:_MOST_ASKED]:
        mark, times = marks[character.id], falls[character.id]
        pressed = [other for other in move.confirmed if other != mark]
        pressed += [mark] * ((times + 1) % len(_FALLS))
        label = f"{character.name}: {_FALLS[times].lower()}" if times else character.name
        names.append(Button(label, replace(move, confirmed=tuple(pressed))))
    lines = [_WHY_ASKED, "Press a name once for each fall, and then Save."]
    if not any(falls.values()):
        lines[1] = "Press a name once for each fall."
    if len(characters) > _MOST_ASKED:
        lines.append("For anyone else, use /hp fell.")
    label = "Save" if any(falls.values()) else "Nobody fell"
    finish = Button(label, replace(move, confirmed=(*move.confirmed, done)), "primary")
    raise Ask("Who fell?", lines, names, [finish, Button("Cancel", actions.Cancel())])


def _with_falls(
    turn: Turn, updates: Sequence[_Update], fighters: Collection[int]
) -> Sequence[_Update]:
    """Return the updates with how often these `fighters` fell, where a house rule needs to know."""
    found = {update.character.id: update for update in updates}
    unsaid = []
    for character in (c for c in turn.campaign.living if c.id in fighters):
        began = _beginning(turn, character)
        unchanged = _Update(character, {}, began.sheet if began else character.sheet, bool(began))
        update = found.get(character.id, unchanged)
        settled = began and (character.hp_updated or not update.before)
        if update.falls is None and not settled and turn.sheets.life(_retold(turn, update).sheet):
            unsaid.append(update)
    falls = _ask_who_fell(turn, [update.character for update in unsaid]) if unsaid else {}
    for update in unsaid:
        if falls[id := update.character.id]:
            found[id] = replace(update, values={**update.values, FELL: Gauge(falls[id])})
    return [found[id] for id in turn.campaign.characters if id in found]


def _play_again(turn: Turn, update: _Update) -> list[Line]:
    """Play their part in the rest again. Return the card's lines, or none if nothing is new."""
    character, retold = turn.now(update.character), _retold(turn, update)
    as_before = retold.falls is None and retold.sheet == update.sheet
    if as_before and turn.game.rest.outcome(character, retold) == character.sheet:
        return []
    turn.game.rest.play_again(turn, character, retold)
    start = turn.rest.members[character.id].before
    return [*turn.story(character, before=start), *_left_unsaid(turn, character, start)]


def _set_now(turn: Turn, update: _Update) -> list[Line]:
    """Put the values on their sheet. Return the card's lines, or none if nothing is new."""
    character, life = turn.now(update.character), turn.sheets.life
    sheet = _with_values(turn, character, character.sheet, update.values, turn.dice(character))
    if sheet == character.sheet and not update.falls:
        return []
    was, now = (turn.sheets.small_print(s) for s in (character.sheet, sheet))
    labels = [label for label in now if now[label] != was.get(label)]
    fell = [f"Fell {count(update.falls, 'time')}"] if update.falls else []
    turn.set_sheet(character, sheet)
    still_down = bool(life(character.sheet) and not life(sheet))
    occasion = Occasion(falls=update.falls - still_down) if update.falls else None
    headline = f"{character.name} is brought up to date"
    turn.log(headline, _working(now, labels) + fell, character, occasion=occasion)
    now = turn.sheets.small_print(turn.now(character).sheet)  # after house rules
    labels += [label for label in now if now[label] != was.get(label) and label not in labels]
    return [turn.line(character), *fell, *turn.remarks_on(character), *_working(now, labels)]


def _save_one(turn: Turn, update: _Update) -> list[Line]:
    return _play_again(turn, update) if update.before else _set_now(turn, update)


def _confirm_deaths(turn: Turn, updates: Sequence[_Update]) -> list[int]:
    """Ask before anything is rolled, if the worst of luck or of hidden saves would kill anyone.

    Return whom that allows to die. A death that no roll or secret decides is asked about later.
    """
    certain, at_risk, causes = list[Character](), list[Character](), dict[str, None]()
    for update in updates:
        character, deaths = update.character, []
        worst = character.sheet if turn.actor.gm else turn.sheets.at_worst(character.sheet)
        secret = not turn.actor.gm and turn.sheets.audience() is not None
        for luck in extremes():
            trial = type(turn)(turn.game, turn.actor, turn.move, luck, turn.serial, quiet=True)
            trial.set_ruled(character, worst)
            _save_one(trial, update)
            deaths.append(trial.now(character).sheet.dead)
            causes[trial.cause_of_death(character)] = None
        if any(deaths) and (secret or len(deaths) > 1):
            (certain if all(deaths) and worst == character.sheet else at_risk).append(character)
    lines = [f"{every([c.name for c in certain])} would die."] if certain else []
    lines += [f"It could kill {every([c.name for c in at_risk])}."] if at_risk else []
    if lines:
        title = "This is fatal" if certain else "This could be fatal"
        confirm(turn.move, title, [*lines, *filter(None, causes)])
    return [character.id for character in (*certain, *at_risk)]


def save(
    turn: Turn,
    typed: Mapping[int, Values],
    confirms: bool,
    of_hp: bool = True,
    fighters: Collection[int] = (),
) -> Card:
    """Set the typed values, by their characters' ids. If `of_hp`, note that HP is up to date.

    With `confirms`, that note is worth saving even if no number has changed. `fighters` are those
    to ask about falls.
    """
    if not any(FELL in turn.sheets.gauges(turn.campaign.characters[id].sheet) for id in typed):
        typed = {id: {k: v for k, v in said.items() if k != FELL} for id, said in typed.items()}
        fighters = ()
    named = [c for c in turn.campaign.characters.values() if c.id in typed]
    readings = [_readings(turn, c, typed[c.id]) for c in named]
    unclear = [each[0] for each in readings if len(each) > 1]
    when = _ask_when(turn, unclear, typed) if unclear else 0
    updates = _with_falls(turn, [each[min(when, len(each) - 1)] for each in readings], fighters)
    may_die = _confirm_deaths(turn, updates)
    lines: list[Line] = []
    footers: dict[str, None] = {}
    # Playing a part again can change what others gave to a meal, so values from now go on last.
    for update in sorted(updates, key=lambda update: not update.before):
        character = update.character
        unmarked = of_hp and turn.sheets.has_hp and not character.hp_updated
        if unmarked:
            turn.put(replace(turn.now(character), hp_updated=True))
        if told := _save_one(turn, update):
            lines += told
            if update.before:
                footers[BEFORE_THE_REST] = None
            elif update.only_now:
                footers[_AS_NOW] = None
        elif unmarked and confirms:
            turn.log(f"{character.name}'s HP is confirmed", [], character)
            lines.append(turn.line(character, "no change"))
    if not lines:
        raise Refusal("Those are the numbers that I have already, so nothing changed.")
    turn.allow_deaths(may_die)
    footer = _SOME_OF_EACH if len(footers) > 1 else "".join(footers)
    return Card("📝 Updated", lines, footer=footer)


_MOST_LINES = 2 * MAX_PRESENT
_ROOM = 3900  # characters of a box's 4,000, so that no line is cut short and some can be added
_TOO_LATE = (
    "That happened after the form was opened, so nothing is saved yet. These would be the numbers "
    "as they are now, with no rest to follow. To rest from them, have a GM /undo the rest first."
)
_NO_ROOM = "Not everyone fits here. Name any other in /hp"


def _written(turn: Turn, character: Character) -> str:
    """Return their values as the form holds them, without any that the actor may not know."""
    found = gauges_of(turn, character).items()
    return gauges.write({k: v for k, v in found if not is_hidden(turn, character, v)})


def _changed_values(shown: str, typed: str, others: Iterable[str]) -> dict[str, Gauge]:
    """Return the typed values that are not as shown. `others` are labels that may be added."""
    labels = list(dict.fromkeys([*gauges.labels_in(shown), *others]))
    before = gauges.read(shown, labels)
    changed = {}
    for label, value in gauges.read(typed, labels).items():
        was = before.get(label)
        if was is None or value.full not in (None, was.full):
            changed[label] = value
        elif value.now != was.now:
            changed[label] = Gauge(value.now)  # the maximum is the form's, and may be out of date
    return changed


def _split_line(turn: Turn, line: str, names: Mapping[int, str]) -> tuple[int, str]:
    """Return whose line it is, and what follows the name. A name may itself hold a colon."""
    typed = folded(line)
    longest_first = sorted(names, key=lambda id: -len(folded(names[id])))
    for after_name in (" ?:", "[ =]"):
        for id in longest_first:
            if found := re.match(re.escape(folded(names[id])) + after_name, typed):
                return id, typed[found.end() :].strip()
    name, _, values = typed.partition(":" if ":" in typed else " ")
    fitting = [id for id, whole in names.items() if cut_short(name.strip(), folded(whole))]
    if len(fitting) == 1 and not name.isdecimal():
        return fitting[0], values.strip()
    if len(names) == 1 and (name.isdecimal() or not namesake(turn.campaign, name)):
        return longest_first[0], typed
    raise Refusal(f"{quoted(line)} does not start with one of the names in the form.")


def _read_form(turn: Turn, action: actions.UpdateHP, text: str) -> dict[int, Values]:
    """Return the values of each line that was touched, or for every line if none was.

    A value left as it was shown changes nothing, even if it has changed since.
    """
    if len(text.splitlines()) > _MOST_LINES:
        raise Refusal(f"That has over {_MOST_LINES} lines. Keep one for each character.")
    names = {id: name for id, name, _ in action.shown}
    shown = {id: values for id, _, values in action.shown}
    typed: dict[int, list[str]] = defaultdict(list)
    found: dict[int, Values] = {}
    mistakes = []
    for line in filter(str.strip, text.splitlines()):
        try:
            id, values = _split_line(turn, line, names)
            typed[id].append(values)
        except Refusal as mistake:
            mistakes.append(str(mistake))
    touched = [id for id, parts in typed.items() if parts != [folded(shown[id])]]
    updatable = [c.id for c in turn.campaign.living if turn.may_act_for(c)]
    for id in touched or [id for id in typed if id in updatable]:
        try:
            character = find(turn.campaign, id)
            require_updatable(turn, character)
            labels = gauges_of(turn, character)
            found[id] = _changed_values(shown[id], ", ".join(typed[id]), labels)
            tried(turn, character, found[id])
        except Refusal as mistake:
            named = str(mistake).startswith(names[id])
            mistakes.append(str(mistake) if named else f"{names[id]}: {mistake}")
    if mistakes:
        raise Refusal("\n".join(mistakes))
    return found


def _open_form(turn: Turn, action: actions.UpdateHP, characters: Sequence[Character]) -> Card:
    if not action.shown:
        shown = [(c.id, c.name, _written(turn, c)) for c in characters]
        while sum(len(f"{name}: {values}\n") for _, name, values in shown) > _ROOM:
            shown.pop()
        action = actions.UpdateHP(tuple(shown), as_of(turn.campaign))
        turn.means(action)
    text = "\n".join(f"{name}: {values}" for _, name, values in action.shown)
    early = any(means_before(turn, c) for c in characters)
    hint = BEFORE_THE_REST if early else "One line for each character"
    fits = len(action.shown) >= len(characters)
    label = "Change the numbers that are out of date" if fits else _NO_ROOM
    field = Field(label, hint, paragraph=True)
    form = Form("Update HP", [field], [text])

    def read(answers: Sequence[str]) -> Card | dict[int, Values]:
        if action.as_of not in (None, as_of(turn.campaign)):
            confirm(turn.move, "The rest is over, or time has passed", [_TOO_LATE], "Save anyway")
        added = answers[0]  # a paste may land before, after or in place of the form's own lines
        for line in sorted(text.splitlines(), key=len, reverse=True):
            added = added.replace(line, "\n")
        return turn.game.read_pasted(turn, added) or _read_form(turn, action, answers[0])

    result = turn.fill(form, read)
    if isinstance(result, Card):
        return result
    # Supplies alone tell of no fight. Someone whose line is as it was may still have fallen.
    fought = not any(result.values()) or any("HP" in values for values in result.values())
    shown_ids = [id for id, _, _ in action.shown]
    fighters = [c.id for c in characters if fought and c.id in shown_ids]
    return save(turn, result, fights_elsewhere(turn.campaign.settings), fighters=fighters)


def update_hp(turn: Turn, action: actions.UpdateHP) -> Card:
    return _open_form(turn, action, choose.in_play(turn))


def _form_for_hp(turn: Turn, action: actions.SetHP) -> Card:
    """Open the form for /hp, where one number is not enough."""
    if action.who is None:
        return update_hp(turn, actions.UpdateHP())
    character = find(turn.campaign, action.who, turn.actor)
    require_updatable(turn, character)
    return _open_form(turn, actions.UpdateHP(), [character])


def set_hp(turn: Turn, action: actions.SetHP) -> Card:
    # Where there are no HP, a bare number could be any score.
    if action.value is None or not (turn.sheets.has_hp or re.search("[a-z]", folded(action.value))):
        return _form_for_hp(turn, action)
    character = choose.mine(turn, action.who, lambda id: replace(action, who=id))
    require_updatable(turn, character)
    now = gauges_of(turn, character)
    if folded(action.value) in ("full", "max") and "HP" in now:
        values = {"HP": Gauge(now["HP"].full or 0)}
    else:
        values = gauges.read(action.value, list(now))
    return save(
        turn, {character.id: values}, fights_elsewhere(turn.campaign.settings), of_hp="HP" in values
    )
