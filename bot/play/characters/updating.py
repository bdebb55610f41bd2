"""Saving typed values, such as HP after a fight played elsewhere, to characters' sheets.

During a rest the values may be from before it or from now. This works out which, asks about any
falls that house rules count, and confirms any death.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from bot.engine import actions
from bot.engine.cards import Button, Card, Line
from bot.engine.dice.rolls import LOWEST_DICE, Dice, extreme_dice
from bot.engine.formatting import changes, count, join_and
from bot.engine.parsing import require_in_range
from bot.engine.prompts import Ask, checksum, confirm, pick
from bot.engine.refusal import Refusal
from bot.engine.rests import Correction, RestStart
from bot.engine.ruleset import Trigger
from bot.engine.sheets import Gauge
from bot.engine.state import MAX_AMOUNT, Campaign, Character, Condition
from bot.engine.turn import Turn
from bot.play import finished_rest
from bot.play.characters import choose, gauges
from bot.play.characters.gauges import FELL, Values

BEFORE_THE_REST = "These are from before the rest."
_KITS_NOW = " Kits and counters are as they stand now."
_HP_ASKS = "If one of them is from before the rest, type it with /hp, which asks."
UNDO_REST = "A GM can play the rest again, with /undo rest."
_TAKEN_AS_NOW = (
    "These are as they stand now. If they are from before the rest, /undo this and press "
    "Update HP on the rest's summary."
)
NOTHING_NEW = "Those are the numbers that I have already, so nothing changed."


def update_time(campaign: Campaign) -> int:
    """Return the game time that an update applies to: an approved rest's start, or else now."""
    return campaign.rest.began if campaign.rest and campaign.rest.approved else campaign.clock


def _rest_start(turn: Turn, character: Character) -> RestStart[Any] | None:
    """Return how the character began the open rest, if that can still be corrected."""
    if character.away or character.id not in turn.campaign.resting:
        return None
    return turn.game.rest.start_of(character)


def shows_before_rest(turn: Turn, character: Character) -> bool:
    """Return whether a form or preview shows the character's values from before the rest."""
    began = _rest_start(turn, character)
    return began is not None and (began.untouched or finished_rest.is_reopened(turn))


def sheet_to_update(turn: Turn, character: Character) -> Any:
    """Return the sheet to show for an update. Early in a rest, that is the one from before it."""
    began = _rest_start(turn, character)
    return began.sheet if began and shows_before_rest(turn, character) else character.sheet


def require_updatable(turn: Turn, character: Character) -> None:
    """Refuse unless the character is alive, and the actor may act for them."""
    choose.require_alive(choose.require_control(turn, character))


def gauges_of(turn: Turn, character: Character) -> dict[str, Gauge]:
    """Return the values that an update can set, by label, as the form shows them, or refuse."""
    if not (found := turn.sheets.gauges(sheet_to_update(turn, character))):
        raise Refusal("These rules have nothing to update that way. Use /damage and /heal.")
    return found | {k: v for k, v in turn.sheets.gauges(character.sheet).items() if v.now_only}


def is_hidden(turn: Turn, character: Character, gauge: Gauge) -> bool:
    """Return whether the rules keep this value from the actor."""
    audience = turn.sheets.secret_audience()
    return gauge.secret and audience is not None and not turn.actor.may_know(character, audience)


def _with_values(
    turn: Turn, character: Character, sheet: Any, values: Values, dice: Dice = LOWEST_DICE
) -> Any:
    """Return the sheet with these values, which are set in the order of its gauges.

    Refuse a value that is unknown, hidden from the actor, or out of range. A reader of another
    bot's messages may add a field of /adjust, such as what Aid adds to max HP. That is set first.
    """
    adjustable = turn.sheets.adjustable().keys() - turn.sheets.gauges(sheet).keys()
    fields = [label for label in values if label in adjustable]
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
        require_in_range(label, value.now, 0, now[label].full or MAX_AMOUNT)
    for label in filter(values.__contains__, now):
        sheet = turn.sheets.with_gauge(sheet, label, values[label].now, dice)
    return sheet


def preview_values(turn: Turn, character: Character, values: Values) -> Any:
    """Return the sheet that these values would give, or refuse them. Nothing is rolled or saved."""
    try:
        return _with_values(turn, character, sheet_to_update(turn, character), values)
    except Refusal:
        only = _interpretations(turn, character, values)[0]  # such as HP from before a life drain
        return only.began or _with_values(turn, character, character.sheet, values)


class _Update(Struct, frozen=True):
    """One interpretation of a character's typed values: as from before the rest, or from now.

    `began` is the sheet that they give from before the rest, or None if they are from now. `values`
    go on the current sheet. With `began`, they are only those that are always current.
    """

    character: Character
    values: Values
    began: Any = None
    falls: int | None = None
    of_hp: bool = False  # HP is among the values from before the rest

    @property
    def correction(self) -> Correction[Any]:
        return Correction(self.began, self.falls or 0, self.of_hp)


def _preview_sheet(turn: Turn, update: _Update) -> Any:
    """Return the sheet that an update would leave, without rolling anything."""
    character, sheet = update.character, update.character.sheet
    if update.began:
        sheet = turn.game.rest.corrected(character, update.correction)
    return _with_values(turn, character, sheet, update.values)


def _always_current_values(turn: Turn, character: Character, values: Values) -> Values:
    """Return those of the values that are never from before the rest, such as kit uses."""
    known = turn.sheets.gauges(character.sheet)
    return {label: v for label, v in values.items() if label in known and known[label].now_only}


def _as_before_rest(turn: Turn, character: Character, values: Values) -> _Update | None:
    """Return the update that takes the values to be from before the rest, or None if impossible."""
    if (beginning := _rest_start(turn, character)) is None:
        return None
    now_only = _always_current_values(turn, character, values)
    earlier = {label: value for label, value in values.items() if label not in now_only}
    try:
        began = _with_values(turn, character, beginning.sheet, earlier)
    except Refusal:
        return None
    typed_0 = any(value.now == 0 for value in earlier.values())
    is_out = began.dead or (typed_0 and turn.sheets.condition(began).down)
    if began != beginning.sheet and (is_out or turn.sheets.condition(began) is Condition.DYING):
        return None
    if not turn.game.rest.could_have_begun(character, began):
        return None
    falls = values[FELL].now if FELL in values else None
    return _Update(character, now_only, began, falls, of_hp="HP" in earlier)


def _interpretations(turn: Turn, character: Character, values: Values) -> list[_Update]:
    """Return the one update that the values mean, or two: from before the rest, and from now."""
    now = _Update(character, values, falls=values[FELL].now if FELL in values else None)
    before = _as_before_rest(turn, character, values)
    if before is None or before.values == values:
        return [now]
    if values.keys() - before.values.keys() == {FELL}:
        return [before]
    if shows_before_rest(turn, character) and not finished_rest.is_reopened(turn):
        return [before]
    try:
        alike = _preview_sheet(turn, before) == _preview_sheet(turn, now)
    except Refusal:
        return [before]
    if alike and finished_rest.is_reopened(turn):
        return [before]  # which keeps the rest open to another correction
    return [now] if alike and not (turn.game.rest.sets_targets or now.falls) else [before, now]


def _preview_text(turn: Turn, update: _Update, typed: Values) -> str:
    sheet = _preview_sheet(turn, update)
    found, was = turn.sheets.gauges(sheet), turn.sheets.gauges(update.character.sheet)
    shown = {
        label: replace(gauge, listed=True)
        for label, gauge in found.items()
        if (label in typed or gauge.now != was.get(label, gauge).now) and label != FELL
        if not is_hidden(turn, update.character, gauge)
    }
    condition = turn.sheets.condition(sheet)
    words = gauges.format_gauges(shown) + (f" ({condition})" if condition.down else "")
    if not update.falls:
        return words
    return f"{words}, with the fall {'before' if update.began else 'after'} the sleep"


def _choose_updates(
    turn: Turn, options: Sequence[Sequence[_Update]], typed: Mapping[int, Values]
) -> list[_Update]:
    """Return the update meant for each character, asking when the values are from if in doubt."""
    lines, answers = [], ["Now"]
    for first, *others in options:
        character, values = first.character, typed[first.character.id]
        is_resting = character.id in turn.campaign.resting and not character.away
        rested = is_resting or finished_rest.is_reopened(turn)
        could_be_meant = rested and _always_current_values(turn, character, values) != values
        if others:
            before, now = (_preview_text(turn, each, values) for each in (first, *others))
            lines.append(f"{character.name}: Before the rest gives {before}. Now gives {now}.")
            answers = ["Before the rest", "Now"]
        elif could_be_meant and _as_before_rest(turn, character, values) is None:
            now = _preview_text(turn, first, values)
            lines.append(f"{character.name}: this can only be how they are now: {now}.")
    if not lines:
        return [each[0] for each in options]
    lines.append(UNDO_REST if len(answers) == 1 else "Before the rest adds all that came since.")
    is_now = pick(turn.move, "When are those numbers from?", lines, answers) == len(answers) - 1
    return [each[-1] if is_now else each[0] for each in options]


def _unshown_changes(turn: Turn, character: Character, began: Any) -> list[str]:
    """Return changes that the character's line omits, since it compares with the sheet `began`."""
    sheets = (character.sheet, began, turn.current(character).sheet)
    old, start, new = map(turn.sheets.values, sheets)
    unshown = [label for label in old | new if start.get(label) == new.get(label)]
    changed = changes(*({k: side[k] for k in unshown if k in side} for side in (old, new)))
    return [" · ".join(changed)] if changed else []


_FALL_COUNTS = ("No", "Once", "Twice", "3 times")
_MOST_ASKED = 20  # four rows of buttons
_WHY_ASKED = "A house rule acts on each fall to 0 HP, even if they were healed afterwards."


def _falls_so_far(turn: Turn, character: Character) -> int:
    """Return the character's falls to 0 HP that house rules have counted since their last rest."""
    beginning = _rest_start(turn, character)
    return beginning.falls if beginning else character.falls


def _without_counted_falls(turn: Turn, update: _Update) -> _Update:
    """Return the update less any typed falls that are counted already, asking which those are."""
    name, counted = update.character.name, _falls_so_far(turn, update.character)
    if not (update.falls and counted):
        return update
    lines = [f"Counted already since the last rest: {name}, {count(counted, 'fall')}."]
    answers = [f"{update.falls} in all", f"{update.falls} more"]
    if update.falls < counted:
        lines.append("Only /undo takes a fall back.")
    if pick(turn.move, f"How often did {name} fall?", lines, answers):
        return update
    return replace(update, falls=max(0, update.falls - counted))


def _ask_who_fell(turn: Turn, characters: Sequence[Character]) -> dict[int, int]:
    """Ask how often each character fell, and return that by id. A press of a name adds a fall."""
    move, why = turn.move, [_WHY_ASKED]
    counts = ((c.name, _falls_so_far(turn, c)) for c in characters)
    if counted := [f"{name}, {count(falls, 'fall')}" for name, falls in counts if falls]:
        why.append(f"⚠️ Counted already since the last rest: {'; '.join(counted)}. Add only others.")
    if len(characters) == 1:
        only, again = characters[0], " again" if counted else ""
        return {only.id: pick(move, f"Did {only.name} fall{again}?", why, _FALL_COUNTS)}
    marks, done = {c.id: checksum((FELL, c.id)) for c in characters}, checksum(FELL)
    falls = {id: move.confirmed.count(mark) for id, mark in marks.items()}
    if done in move.confirmed:
        return falls
    names = []
    for character in characters[:_MOST_ASKED]:
        mark, times = marks[character.id], falls[character.id]
        pressed = [other for other in move.confirmed if other != mark]
        pressed += [mark] * ((times + 1) % len(_FALL_COUNTS))
        label = f"{character.name}: {_FALL_COUNTS[times].lower()}" if times else character.name
        names.append(Button(label, replace(move, confirmed=tuple(pressed))))
    lines = [*why, f"Press a name once for each fall{', and then Save' * any(falls.values())}."]
    if len(characters) > _MOST_ASKED:
        lines.append("For anyone else, use /hp fell.")
    label = "Save" if any(falls.values()) else "Nobody fell"
    finish = Button(label, replace(move, confirmed=(*move.confirmed, done)), "primary")
    raise Ask("Who fell?", lines, names, [finish, Button("Cancel", actions.Cancel())])


def _with_falls(turn: Turn, updates: list[_Update], fighters: Collection[int]) -> list[_Update]:
    """Return the updates with how often each of the `fighters` fell, asking where not typed."""
    found = {update.character.id: _without_counted_falls(turn, update) for update in updates}
    unknown, to_ask, hp_of = [], [], turn.sheets.hit_points
    for character in (c for c in turn.campaign.living if c.id in fighters):
        beginning = _rest_start(turn, character)
        update = found.get(character.id, _Update(character, {}))
        all_current = _always_current_values(turn, character, update.values) == update.values
        if beginning and all_current and not update.began:
            update = replace(update, began=beginning.sheet)
        settled = beginning and (character.hp_updated or not update.began)
        if update.falls is None and hp_of(update.began or _preview_sheet(turn, update)):
            unknown.append(update)
            to_ask += [] if settled else [character]
    try:  # an answer from before the rest began was to the question about everyone
        falls = _ask_who_fell(turn, [update.character for update in unknown]) if unknown else {}
    except Ask:
        falls = _ask_who_fell(turn, to_ask) if to_ask else {}
    for update in unknown:
        if falls.get(id := update.character.id):
            found[id] = replace(update, falls=falls[id])
    return [found[id] for id in turn.campaign.characters if id in found]


def _save_before_rest(turn: Turn, update: _Update) -> list[Line]:
    """Correct and log how the character began the rest. Return card lines, if anything is new."""
    character = turn.current(update.character)
    current_lines = _save_as_now(turn, replace(update, falls=None))
    beginning = _rest_start(turn, character)
    if not update.falls and beginning and beginning.sheet == update.began:
        # The same numbers as before still replace any HP that has been set by hand since.
        summed = turn.game.rest.corrected(turn.current(character), update.correction)
        if turn.sheets.gauges(summed) == turn.sheets.gauges(turn.current(character).sheet):
            return current_lines
    working = [f"Before the rest: {turn.sheets.summary(update.began)}"]
    turn.log(f"{character.name} is brought up to date", working, character)
    the_sum = turn.game.rest.correct(turn, turn.current(character), update.correction)
    turn.change_member(character, done=False)
    turn.log(f"{character.name}'s rest is added up again", the_sum, character)
    began, now = turn.rest.members[character.id].before, turn.current(character).sheet
    lines = [turn.line(character, before=began), *the_sum, *turn.remarks_on(character)]
    if finished_rest.is_reopened(turn):
        finished_rest.mark_correctable(turn, [character])
        has_lost_hp = turn.sheets.hit_points(now) < turn.sheets.hit_points(character.sheet)
        if has_lost_hp and turn.sheets.is_well(character.sheet):
            lines.append(f"The rest ended before they could do more. {UNDO_REST}")
    return [*lines, *_unshown_changes(turn, character, began)]


def _save_as_now(turn: Turn, update: _Update) -> list[Line]:
    """Save and log the values on the current sheet. Return card lines, if anything is new."""
    character, hp_of = turn.current(update.character), turn.sheets.hit_points
    sheet = _with_values(turn, character, character.sheet, update.values, turn.dice(character))
    if sheet == character.sheet and not update.falls:
        return []
    was, now = (turn.sheets.details(s) for s in (character.sheet, sheet))
    labels = [label for label in now if now[label] != was.get(label)]
    fell = [f"Fell {count(update.falls, 'time')}"] if update.falls else []
    turn.set_sheet(character, sheet)
    still_down = bool(hp_of(character.sheet) and not hp_of(sheet))
    trigger = Trigger(falls=update.falls - still_down) if update.falls else None
    headline = f"{character.name} is brought up to date"
    details = [f"{label} {now[label]}" for label in labels]
    turn.log(headline, details + fell, character, trigger=trigger)
    now = turn.sheets.details(turn.current(character).sheet)  # as house rules have left them
    details = [f"{label} {now[label]}" for label in labels if label in now]
    return [turn.line(character), *fell, *turn.remarks_on(character), *details]


def _save_update(turn: Turn, update: _Update) -> list[Line]:
    return _save_before_rest(turn, update) if update.began else _save_as_now(turn, update)


def _confirm_deaths(turn: Turn, updates: Sequence[_Update]) -> list[int]:
    """Confirm the deaths that dice or hidden saves could cause, before rolling. Return their ids.

    A death that no roll or secret decides is asked about later.
    """
    certain, at_risk, causes = list[Character](), list[Character](), dict[str, None]()
    for update in updates:
        character, deaths = update.character, []
        worst = character.sheet if turn.actor.gm else turn.sheets.at_worst(character.sheet)
        secret = not turn.actor.gm and turn.sheets.secret_audience() is not None
        for luck in extreme_dice():
            trial = type(turn)(turn.game, turn.actor, turn.move, luck, turn.serial, quiet=True)
            trial.set_final_sheet(character, worst)
            _save_update(trial, update)
            deaths.append(trial.current(character).sheet.dead)
            causes[trial.cause_of_death(character)] = None
        if any(deaths) and (secret or len(deaths) > 1):
            (certain if all(deaths) and worst == character.sheet else at_risk).append(character)
    lines = [f"{join_and([c.name for c in certain])} would die."] if certain else []
    lines += [f"It could kill {join_and([c.name for c in at_risk])}."] if at_risk else []
    if lines:
        title = "This is fatal" if certain else "This could be fatal"
        confirm(turn.move, title, [*lines, *filter(None, causes)])
    return [character.id for character in (*certain, *at_risk)]


def save_values(
    turn: Turn,
    typed: Mapping[int, Values],
    confirms: bool,
    of_hp: bool = True,
    fighters: Collection[int] = (),
) -> Card:
    """Save the typed values, by character id. If `of_hp`, mark each character's HP as up to date.

    It may ask whether the values are from before the rest, ask the `fighters` (ids) about falls,
    and confirm a death. It refuses if no number has changed, unless `confirms` lets that mark be
    saved alone. The caller checks that the actor may update these characters.
    """
    if not any(FELL in turn.sheets.gauges(turn.campaign.characters[id].sheet) for id in typed):
        typed = {id: {k: v for k, v in said.items() if k != FELL} for id, said in typed.items()}
        fighters = ()
    named = [c for c in turn.campaign.characters.values() if c.id in typed]
    options = [_interpretations(turn, c, typed[c.id]) for c in named]
    updates = _with_falls(turn, _choose_updates(turn, options, typed), fighters)
    may_die = _confirm_deaths(turn, updates)
    last_rest, footer = finished_rest.correctable_rest(turn.game), ""
    lines: list[Line] = []
    for update in updates:
        character = turn.current(update.character)
        unmarked = of_hp and turn.sheets.has_hp and not character.hp_updated
        if finished_rest.is_reopened(turn):  # this HP says nothing of the next fight
            turn.put_character(replace(character, rested_on_old_hp=False))
        elif unmarked:
            turn.put_character(replace(character, hp_updated=True))
        if changed := _save_update(turn, update):
            lines += changed
            if update.began:
                footer = BEFORE_THE_REST + _KITS_NOW * bool(update.values)
            elif of_hp and last_rest and character.id in last_rest.members:
                footer = _TAKEN_AS_NOW
        elif unmarked and confirms:
            turn.log(f"{character.name}'s HP is confirmed", [], character)
            lines.append(turn.line(character, "no change"))
    if not lines:
        under_way = any(_rest_start(turn, c) and not shows_before_rest(turn, c) for c in named)
        in_form = isinstance(turn.move.action, actions.UpdateHP)
        raise Refusal(f"{NOTHING_NEW} {_HP_ASKS}" if in_form and under_way else NOTHING_NEW)
    turn.allow_deaths(may_die)
    turn.title_if_several("Brought up to date")
    return Card("📝 Updated", lines, footer=footer)
