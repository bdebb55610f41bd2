"""The /heal methods that take an amount: spells, potions, temporary HP, Aid, feasts and revival."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from bot.engine.actions import Heal, Who
from bot.engine.amounts.amount import Amount
from bot.engine.cards import GMS_TURN, Button, Card, Field, Form, Line, Style
from bot.engine.formatting import join_and
from bot.engine.prompts import pick
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Trigger
from bot.games.dnd5e.actions import AllowCure, AllowDo, AllowRevival
from bot.games.dnd5e.commands import amount_words
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import hit_points
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play import amounts
from bot.play.characters import choose
from bot.play.names import find

_Approval = AllowCure | AllowDo | AllowRevival

_DEFAULT_AMOUNTS = {"aid": "5", "feast": "2d10", "revive": "1"}
_DURATIONS = {"aid": "8 hours", "feast": "24 hours"}
_RULES = {"magic": (), "temp": ("B1",), "aid": ("B7",), "feast": ("B7",)}


def buttons(patient: Character5e, healer: Who, style: Style = "plain") -> list[Button]:
    """Return the buttons for a spell and for a potion."""
    return [
        Button("Magic…", Heal(patient.id, "magic", healer), style),
        Button("Potion", Heal(patient.id, "potion", healer), style),
    ]


def _read_amount(
    turn: Turn5e, action: Heal, method: str, patients: Sequence[Character5e]
) -> Amount:
    """Return the amount typed, or the method's default, or else ask for one in a form."""
    read = partial(amount_words.read_healing, turn, action, patients)
    if typed := action.amount or _DEFAULT_AMOUNTS.get(method):
        return read(typed)
    hint = "7, 2d4+3 healing word, or potion" if method == "magic" else "7, or 1d4+4 false life"
    names = join_and([c.name for c in patients])
    form = Form(f"{amount_words.METHOD_TITLES[method]} for {names}", [Field("Amount", hint)])
    return turn.ask_form(form, lambda answers: read(answers[0]))


def _apply_potion_rule(turn: Turn5e, amount: Amount, by_another: bool) -> Amount:
    """Mark a potion as rolled or maximised by the `potions` rule, which may need a question.

    `by_another` adds the answer that someone else gives the potion to the patient.
    """
    is_undecided = amount.is_potion and amount.expression.has_dice and not amount.dice
    if turn.house.potions == "rolled" or not is_undecided:
        return amount
    if turn.house.potions == "max":
        return replace(amount, dice="max")
    answers = [
        f"Action: maximum, {amount.expression.maximum} HP",
        f"Bonus action: roll {amount.expression}",
        *[f"Given by another: roll {amount.expression}"] * by_another,
    ]
    lines = ["Add max or rolled to the amount to skip this."]
    is_rolled = pick(turn.move, "How is the potion taken?", lines, answers)
    return replace(amount, dice="rolled" if is_rolled else "max")


def _healed_sheet(sheet: Sheet, method: str, amount: int, house: HouseRules) -> tuple[Sheet, str]:
    """Return the sheet after the method, and a note if it had such a boost already, or else ""."""
    if method == "temp":
        why = "Temporary HP do not add up: the higher stands." if sheet.temp else ""
        return hit_points.gain_temp_hp(sheet, amount), why
    if method == "feast":
        why = "A second feast does not add up: the higher stands." if sheet.feast else ""
        return hit_points.eat_feast(sheet, amount, house) if amount else sheet, why
    if method == "aid":
        why = "Aid does not add up: the higher stands." if sheet.aid else ""
        return hit_points.cast_aid(sheet, amount, house) if amount else sheet, why
    return hit_points.regain_hp(sheet, amount, house), ""


def heal(turn: Turn5e, action: Heal, method: str, patients: Sequence[Character5e]) -> Card:
    """Give the patients HP, temporary HP, Aid or a feast, asking for a missing amount or healer.

    One amount may give several of those. For HP alone, patients at full HP are left out, and it is
    refused if that leaves nobody.
    """
    typed = _read_amount(turn, action, method, patients) if action.amount else None
    methods = set(map(amount_words.method_of, (typed, *typed.other_parts))) if typed else {method}
    if methods == {"magic"}:
        who = f"{patients[0].name} is" if len(patients) == 1 else "They are all"
        if not (patients := [c for c in patients if c.sheet.status(turn.house).missing]):
            raise Refusal(f"{who} at full HP. /party shows who is hurt.")
    healer = choose.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if healer:
        turn.resolve_action(replace(action, healer=healer.id))
    amount = typed or _read_amount(turn, action, method, patients)
    method = amount_words.method_of(amount)
    by_another = not healer or [c.id for c in patients] != [healer.id]
    also = tuple(_apply_potion_rule(turn, part, by_another) for part in amount.other_parts)
    amount = replace(_apply_potion_rule(turn, amount, by_another), other_parts=also)
    amounts.remember_for_autocomplete(turn, healer if method == "magic" else None, amount)
    titles, working, lines, footer = [], list[str](), list[Line](), ""
    for part in (amount, *amount.other_parts):
        rolled = amounts.roll(turn, part, amount_words.METHOD_TITLES[amount_words.method_of(part)])
        card, notes = _apply_amount(turn, part, rolled, healer, patients)
        working += rolled.working
        # Earlier parts keep their dice and notes. Only the last has the patients' final HP.
        lines = [line for line in lines if isinstance(line, str) and line not in notes]
        lines += [*card.lines, *notes]
        titles.append(card.title)
        footer = card.footer or footer
    turn.title_if_several(title := " · ".join(titles), working)
    return Card(f"✨ {title}", lines, footer=footer, tone="good")


def _apply_amount(
    turn: Turn5e,
    amount: Amount,
    rolled: amounts.RolledAmount,
    healer: Character5e | None,
    patients: Sequence[Character5e],
) -> tuple[Card, list[str]]:
    """Give and log a rolled amount for each patient. Return its card, and notes on boosts held."""
    method = amount_words.method_of(amount)
    source = rolled.source or amount_words.METHOD_TITLES[method]
    if healer and [c.id for c in patients] != [healer.id]:
        source += f" from {healer.name}"
    lines: list[Line] = list(rolled.working)
    gains, reasons = [], set()
    for patient in patients:
        before = turn.current(patient).sheet
        after, why = _healed_sheet(before, method, rolled.total, turn.house)
        turn.set_sheet(patient, after)
        working = rolled.working if len(patients) == 1 else ()
        events = ("potion",) * amount.is_potion
        events += ("healed",) * (method == "magic" and after.hp > before.hp)
        headline = f"{patient.name} gets {rolled.total}: {source}"
        turn.log(headline, working, patient, healer, rules=_RULES[method], trigger=Trigger(events))
        # What a house rule takes back is no gain. What it adds is shown on a line of its own.
        sheets = (before, after, turn.current(patient).sheet)
        was, healed, final = (sheet.temp if method == "temp" else sheet.hp for sheet in sheets)
        gains.append(max(0, min(healed, final) - was))
        lines.append(turn.line(patient))
        reasons.add(why)
    gained = f"+{gains[0]}" if len(set(gains)) == 1 else f"up to +{max(gains)}"
    if not any(gains):
        gained = "no gain"
    footer = f"Max HP is raised for {_DURATIONS[method]} from now." if method in _DURATIONS else ""
    return Card(f"{source}: {gained}", lines, footer=footer), list(filter(None, reasons))


def _apply_revival(
    turn: Turn5e, patient: Character5e, healer: Character5e | None, amount: Amount
) -> Card:
    """Roll the amount, revive the patient on 1 HP or more, and log it. A GM may name no healer."""
    rolled = amounts.roll(turn, amount, "Revival")
    sheet = hit_points.revive(patient.sheet, max(1, rolled.total), turn.house)
    headline = f"{healer.name} revives {patient.name}" if healer else f"{patient.name} is revived"
    if rolled.source:
        headline = f"{rolled.source}: {headline}"
    turn.log(headline, rolled.working, turn.set_sheet(patient, sheet), healer, rules=["B10"])
    lines = [*rolled.working, turn.line(patient)]
    if turn.current(patient).sheet.dead:
        return Card(f"{patient.name} dies again", lines, tone="bad")
    return Card(f"✨ {headline}", lines, tone="good")


def _require_dead(patient: Character5e) -> None:
    if not patient.sheet.dead:
        raise Refusal(f"{patient.name} is alive, and needs no revival. Use the method magic.")


def ask_gm_to_approve(
    turn: Turn5e, headline: str, lines: Sequence[str], answer: _Approval, *about: Character5e
) -> Card:
    """Log that a player asks for a revival, cure or action, and return a card that calls the GMs.

    Its Approve and Deny buttons send `answer`. `about` is the characters that the log entry names.
    """
    denial = replace(answer, allowed=False)
    buttons = [Button("Approve", answer, "good"), Button("Deny", denial, "danger")]
    request = f"do {answer.action}" if isinstance(answer, AllowDo) else type(answer).__name__
    turn.log(headline, lines, *about, request=request)
    return Card(headline, lines, controls=[buttons], tone="warning", calls=(GMS_TURN,))


def deny_request(turn: Turn5e, patient: Character5e, request: str) -> Card:
    """Log that a GM denied the patient's revival, cure or action, and return the card."""
    headline = f"{patient.name}'s {request} is denied"
    turn.log(headline, [], patient)
    return Card(headline, tone="warning")


def revive(turn: Turn5e, action: Heal, patient: Character5e) -> Card:
    """Bring a dead character back. A player's revival waits for a GM's approval."""
    _require_dead(patient)
    healer = choose.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    amount = _read_amount(turn, action, "revive", [patient])
    if healer is None or turn.actor.gm:
        return _apply_revival(turn, patient, healer, amount)
    answer = AllowRevival(patient.id, healer.id, str(amount), death=patient.sheet.death)
    source = f" ({amount.source})" if amount.source else ""
    lines = [f"With {amount.expression} HP{source}. Waiting for a GM to approve."]
    headline = f"{healer.name} would revive {patient.name}"
    return ask_gm_to_approve(turn, headline, lines, answer, patient, healer)


def answer_revival(turn: Turn5e, action: AllowRevival) -> Card:
    """Handle a GM's Approve or Deny of a revival."""
    turn.require_gm("approve or deny a revival")
    patient, healer = find(turn.campaign, action.patient), find(turn.campaign, action.healer)
    _require_dead(patient)
    if action.death != patient.sheet.death:
        raise Refusal(f"That was asked before {patient.name} died again. Ask anew with /heal.")
    if action.allowed:
        amount = amounts.read_stored_healing(action.amount)
        return _apply_revival(turn, patient, choose.require_fit(turn, healer, deed="act"), amount)
    return deny_request(turn, patient, "revival")
