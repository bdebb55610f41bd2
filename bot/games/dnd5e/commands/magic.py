"""Healing with an amount: spells and potions, temporary HP, Aid and revival."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal, Who
from bot.engine.amounts.amount import Amount
from bot.engine.cards import GMS_TURN, Button, Card, Field, Form, Line, Style
from bot.engine.formatting import every
from bot.engine.prompts import pick
from bot.engine.refusal import Refusal
from bot.engine.ruleset import Occasion
from bot.games.dnd5e.actions import AllowCure, AllowDo, AllowRevival
from bot.games.dnd5e.commands import amount_words
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import hit_points
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.play import amounts
from bot.play.characters import choose
from bot.play.names import find

USUAL_AMOUNTS = {"aid": "5", "feast": "2d10", "revive": "1"}
_TITLES = {"magic": "Healing", "temp": "Temporary HP", "aid": "Aid", "feast": "Heroes' Feast"}
_LASTS = {"aid": "8 hours", "feast": "24 hours"}
_RULES = {"magic": (), "temp": ("B1",), "aid": ("B7",), "feast": ("B7",)}


def buttons(patient: Character5e, healer: Who, style: Style = "plain") -> list[Button]:
    """Return the buttons for a spell and for a potion."""
    return [
        Button("Magic…", Heal(patient.id, "magic", healer), style),
        Button("Potion", Heal(patient.id, "potion", healer), style),
    ]


def _amount(turn: Turn5e, action: Heal, method: str, patients: Sequence[Character5e]) -> Amount:
    if typed := action.amount or USUAL_AMOUNTS.get(method):
        return amount_words.read_healing(turn, typed, action, patients)
    hint = "7, 2d4+3 healing word, or potion" if method == "magic" else "7, or 1d4+4 false life"
    form = Form(
        f"{_TITLES[method]} for {every([c.name for c in patients])}", [Field("Amount", hint)]
    )
    return turn.fill(
        form, lambda typed: amount_words.read_healing(turn, typed[0], action, patients)
    )


def _as_the_potion_is_taken(turn: Turn5e, amount: Amount, given: bool) -> Amount:
    """Return a potion's amount under the `potions` rule. What was typed stands."""
    house = turn.house
    if (
        house.potions == "rolled"
        or amount.dice
        or not (amount.is_potion and amount.expression.has_dice)
    ):
        return amount
    if house.potions == "max":
        return replace(amount, dice="max")
    answers = [
        f"Action: maximum, {amount.expression.maximum} HP",
        f"Bonus action: roll {amount.expression}",
        *[f"Given by another: roll {amount.expression}"] * given,
    ]
    lines = ["Add max or rolled to the amount to skip this."]
    is_rolled = pick(turn.move, "How is the potion taken?", lines, answers)
    return replace(amount, dice="rolled" if is_rolled else "max")


def _given(sheet: Sheet, method: str, amount: int, house: HouseRules) -> tuple[Sheet, str]:
    """Return the sheet afterwards, and why it gained less than the amount, if that needs saying."""
    if method == "temp":
        why = "Temporary HP do not add up: the higher stands." if sheet.temp else ""
        return hit_points.gain_temp_hp(sheet, amount), why
    if method == "feast":
        why = "A second feast does not add up: the higher stands." if sheet.feast else ""
        return hit_points.feast(sheet, amount, house) if amount else sheet, why
    if method == "aid":
        why = "Aid does not add up: the higher stands." if sheet.aid else ""
        return hit_points.aid(sheet, amount, house) if amount else sheet, why
    return hit_points.regain_hp(sheet, amount, house), ""


def _hurt(house: HouseRules, patients: Sequence[Character5e]) -> list[Character5e]:
    if not (hurt := [c for c in patients if c.sheet.status(house).missing]):
        who = f"{patients[0].name} is" if len(patients) == 1 else "They are all"
        raise Refusal(f"{who} at full HP. /party shows who is hurt.")
    return hurt


def heal(turn: Turn5e, action: Heal, method: str, patients: Sequence[Character5e]) -> Card:
    typed = _amount(turn, action, method, patients) if action.amount else None
    methods = {amount_words.method_of(part) for part in (typed, *typed.also)} if typed else {method}
    if methods == {"magic"}:
        patients = _hurt(turn.house, patients)
    healer = choose.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    if healer:
        turn.means(replace(action, healer=healer.id))
    amount = typed or _amount(turn, action, method, patients)
    method = amount_words.method_of(amount)
    given = not healer or [c.id for c in patients] != [healer.id]
    also = tuple(_as_the_potion_is_taken(turn, part, given) for part in amount.also)
    amount = replace(_as_the_potion_is_taken(turn, amount, given), also=also)
    amounts.remember(turn, healer if method == "magic" else None, amount)
    card = _give(turn, action, amount, healer, patients)
    for part in amount.also:
        more = _give(turn, action, part, healer, patients)
        # The later card has everyone's final HP, and the earlier one's dice are kept.
        dice = [line for line in card.lines if isinstance(line, str) and line not in more.lines]
        title = f"{card.title} · {more.title.removeprefix('✨ ')}"
        card = replace(
            more, title=title, lines=[*dice, *more.lines], footer=more.footer or card.footer
        )
    return card


def _give(
    turn: Turn5e,
    action: Heal,
    amount: Amount,
    healer: Character5e | None,
    patients: Sequence[Character5e],
) -> Card:
    method = amount_words.method_of(amount)
    rolled = amounts.roll(turn, amount, _TITLES[method])
    what = rolled.source or _TITLES[method]
    if healer and [c.id for c in patients] != [healer.id]:
        what += f" from {healer.name}"
    lines: list[Line] = list(rolled.working)
    gains, reasons = [], set()
    if len(patients) > 1:
        turn.log(f"{what}: {rolled.total}", rolled.working, healer)
    for patient in patients:
        before = turn.now(patient).sheet
        after, why = _given(before, method, rolled.total, turn.house)
        turn.set_sheet(patient, after)
        working = rolled.working if len(patients) == 1 else ()
        raised = ("potion",) * amount.is_potion
        raised += ("healed",) * (method == "magic" and after.hp > before.hp)
        turn.log(
            f"{patient.name} gets {rolled.total}: {what}",
            working,
            patient,
            healer,
            rules=_RULES[method],
            occasion=Occasion(raised),
        )
        # What a house rule takes back is no gain. What it adds is told on its own line.
        was, *then = (
            sheet.temp if method == "temp" else sheet.hp
            for sheet in (before, after, turn.now(patient).sheet)
        )
        gains.append(max(0, min(then) - was))
        lines.append(turn.line(patient))
        reasons.add(why)
    gained = f"+{gains[0]}" if len(set(gains)) == 1 else f"up to +{max(gains)}"
    if not any(gains):
        gained = "no gain"
    lines += filter(None, reasons)
    footer = f"Max HP is raised for {_LASTS[method]} from now." if method in _LASTS else ""
    return Card(f"✨ {what}: {gained}", lines, footer=footer, tone="good")


def _revive(turn: Turn5e, patient: Character5e, healer: Character5e | None, amount: Amount) -> Card:
    rolled = amounts.roll(turn, amount, "Revival")
    sheet = hit_points.revive(patient.sheet, max(1, rolled.total), turn.house)
    headline = f"{healer.name} revives {patient.name}" if healer else f"{patient.name} is revived"
    if rolled.source:
        headline = f"{rolled.source}: {headline}"
    turn.log(headline, rolled.working, turn.set_sheet(patient, sheet), healer, rules=["B10"])
    lines = [*rolled.working, turn.line(patient)]
    if turn.now(patient).sheet.dead:
        return Card(f"{patient.name} dies again", lines, tone="bad")
    return Card(f"✨ {headline}", lines, tone="good")


def _require_dead(patient: Character5e) -> None:
    if not patient.sheet.dead:
        raise Refusal(f"{patient.name} is alive, and needs no revival. Use the method magic.")


def ask_gm(
    turn: Turn5e,
    headline: str,
    lines: Sequence[str],
    answer: AllowCure | AllowDo | AllowRevival,
    *about: Character5e,
) -> Card:
    """Log a player's request that a GM must allow, and return its card."""
    buttons = [
        Button("Approve", answer, "good"),
        Button("Deny", replace(answer, allowed=False), "danger"),
    ]
    turn.log(headline, lines, *about)
    return Card(headline, lines, controls=[buttons], tone="warning", calls=(GMS_TURN,))


def denied(turn: Turn5e, patient: Character5e, magic: str) -> Card:
    headline = f"{patient.name}'s {magic} is denied"
    turn.log(headline, [], patient)
    return Card(headline, tone="warning")


def revive(turn: Turn5e, action: Heal, patient: Character5e) -> Card:
    _require_dead(patient)
    healer = choose.magic_healer(turn, action.healer, lambda id: replace(action, healer=id))
    amount = _amount(turn, action, "revive", [patient])
    if healer is None or turn.actor.gm:
        return _revive(turn, patient, healer, amount)
    answer = AllowRevival(patient.id, healer.id, str(amount), death=patient.sheet.death)
    source = f" ({amount.source})" if amount.source else ""
    lines = [f"With {amount.expression} HP{source}. Waiting for a GM to approve."]
    headline = f"{healer.name} would revive {patient.name}"
    return ask_gm(turn, headline, lines, answer, patient, healer)


def answer_revival(turn: Turn5e, action: AllowRevival) -> Card:
    turn.require_gm("approve or deny a revival")
    patient, healer = find(turn.campaign, action.patient), find(turn.campaign, action.healer)
    _require_dead(patient)
    if action.death != patient.sheet.death:
        raise Refusal(f"That was asked before {patient.name} died again. Ask anew with /heal.")
    if action.allowed:
        amount = amounts.read_again(action.amount)
        return _revive(turn, patient, choose.require_fit(turn, healer, deed="act"), amount)
    return denied(turn, patient, "revival")
