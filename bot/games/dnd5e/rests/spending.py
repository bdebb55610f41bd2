"""Roll until full and Hit Dice…, with what each choice is worth."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Done, Who
from bot.engine.cards import Button, Card, Line, Menu, Option, Row
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.parsing import read_number
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import Refill, Spend, TakeHalf, Treat
from bot.games.dnd5e.rests import advice, prospects, steps
from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.open_rest import OpenRest
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rests.prospects import ROLLING, die_worth
from bot.games.dnd5e.rests.statuses import member_status
from bot.games.dnd5e.rests.steps import Spending
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.hit_dice import RollMode
from bot.games.dnd5e.rules.patient import Patient
from bot.games.dnd5e.rules.sheet import MAX_DICE
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import roll_text
from bot.play.characters import choose
from bot.play.characters.choose import ActionFor

_VERBS = {RollMode.HALF: "Half", RollMode.MAXIMUM: "Spend", RollMode.AVERAGE: "Spend"}


def hit_dice_choices(id: int, patient: Patient) -> list[Row]:
    """Return the buttons and menus for each way in which a patient can spend Hit Dice."""
    sheet, singles, bulk, menus = patient.sheet, [], [], []
    for way in patient.offer.ways:
        for size in (pool.size for pool in sheet.dice if pool.left):
            worth = die_worth(size, way, patient.healing, patient.missing)
            label = f"One {roll_text.format_die(size, way)} · {roll_text.format_average_hp(worth)}"
            singles.append(Button(label, Spend(id, way, size), "primary"))
        if patient.needs_maximum or len(patient.usable_dice) == 1 or patient.nearly_full:
            continue
        whole = prospects.from_dice(patient, ROLLING, way)
        label = f"{_VERBS.get(way, 'Roll')} until full · {whole}"
        bulk.append(Button(label, Refill(id, way)))
        options = [
            Option(f"{n} dice · {roll_text.format_average_hp(hp)}", str(n))
            for n, hp in enumerate(whole.by_number, 1)
        ]
        if len(options) > 1:
            prompt = f"Several dice{roll_text.WAY_SUFFIXES[way]}"
            menus.append(Menu(prompt, Spend(id, way), options[1:]))
    if (half := treatment.half_hp_healing(patient)) is not None:
        label = f"Half max HP, no dice · +{min(half, patient.missing)} HP"
        singles.append(Button(label, TakeHalf(id)))
    if not singles:
        return []
    return [singles, [*bulk, Button("Done", Done(id))], *menus]


def result_card(turn: Turn5e, character: Character5e, parts: Sequence[str]) -> Card:
    """Return a card of the turn's last event, its phrases (`parts`), and any Hit Dice choices."""
    rest, character, controls = PlannedRest.of(turn), turn.current(character), []
    lines: list[Line] = [turn.line(character)]
    if parts:
        lines.append(" · ".join(parts))
    status = member_status(rest, character)
    if status.text:
        lines.append(status.text)
    if status.awaited and turn.may_act_for(character):
        controls = hit_dice_choices(character.id, rest.patient(character))
    return Card(turn.events[-1].headline, lines, controls=controls, tone="good")


def _choose_spender(turn: Turn5e, who: Who, again: ActionFor) -> tuple[Character5e, Patient]:
    """Return who spends Hit Dice, asking with `again` if unclear. Refuse one who can spend none."""
    turn.require_approved()
    campaign, rest, character = turn.campaign, PlannedRest.of(turn), None
    if who is None:
        theirs = [c for c in turn.members() if turn.may_act_for(c) and not c.away]
        able = [c for c in theirs if treatment.can_heal(rest.patient(c))]
        eager = [c for c in able if not rest.is_done(c) and member_status(rest, c).awaited]
        character = choose.pressers_character(turn, eager or able, again)
        active = choose.active(campaign, turn.actor)
        if character is None and (active is None or active.away):
            raise Refusal("Nobody of yours can spend a Hit Die now. The rest card shows who can.")
    character = character or choose.own_character(turn, who, again)
    if character.away or character.id not in campaign.resting:
        raise Refusal(f"{character.name} is not part of this rest. Only magic can heal them now.")
    patient = rest.patient(character)
    if not treatment.can_heal(patient):
        why = roll_text.why_no_dice(patient)
        raise Refusal(f"{character.name} can spend no Hit Die now. {why}")
    return character, patient


def _how_to_spend_question(turn: Turn5e, character: Character5e, patient: Patient) -> Ask:
    lines = [turn.sheets.summary(patient.sheet), "Each choice shows what it heals on average."]
    return Ask(f"{character.name}'s Hit Dice", lines, *hit_dice_choices(character.id, patient))


def _confirm_spending(turn: Turn5e, character: Character5e) -> None:
    """Ask first if spending dice now would forgo a free check, or free half max HP."""
    case = PatientCase(OpenRest.of(turn), character)
    if (treatment.half_hp_healing(case.patient) or 0) >= case.patient.missing:
        lines = [f"Taking half max HP brings {character.name} to full and costs no dice."]
        instead = Button("Take half", TakeHalf(character.id), "primary")
        confirm(turn.move, "Spend dice anyway?", lines, "Go ahead", instead)
    elif best := advice.free_checker(case):
        question = f"Spend {character.name}'s dice without a check?"
        worth = advice.describe_gain(case.prospect(False, best), case.prospect(False, None))
        lines = [
            f"A check by {best.name} is free. On average it means {worth}.",
            "Once a die is spent, it is too late for one.",
        ]
        confirm(turn.move, question, lines, "Go ahead", *_check_first_buttons(turn, case))


def _check_first_buttons(turn: Turn5e, case: PatientCase) -> list[Button]:
    """Return the Check first button, if a check would clearly help and the user may make it."""
    best = advice.free_checker(case)
    if not (best and turn.may_act_for(best)):
        return []
    return [Button("Check first", Treat(case.character.id, "check", best.id), "primary")]


def warn_of_lost_care(turn: Turn5e, character: Character5e, cause: str) -> None:
    """Ask first if the Hit Die that the action `cause` costs would rule out a useful treatment."""
    case = PatientCase(OpenRest.of(turn), character)
    if not case.patient.kind.has_checks:
        return
    as_they_are, *treatments = case.treatments()
    lost = [t.words for t in treatments if t.prospect.clearly_beats(as_they_are.prospect)]
    if treatment.half_hp_healing(case.patient) is not None:
        lost = ["half of max HP"]
    if lost:
        lines = [
            f"“{cause}” takes a Hit Die, which counts as spent in this rest.",
            f"It is then too late for {character.name} to have {lost[-1]}.",
        ]
        instead = _check_first_buttons(turn, case)
        confirm(turn.move, "Spend the die first?", lines, "Go ahead", *instead)


def _spend_dice(
    turn: Turn5e, character: Character5e, way: RollMode | None, most: int, size: int | None = None
) -> PlacedCard:
    """Spend and log up to `most` Hit Dice until full, or one of `size`, and take back any Done.

    Ask first if that would forgo free healing. With no `way`, the first on offer is used.
    """
    _confirm_spending(turn, character)
    spending = Spending(turn, character)
    if size and way:
        spending.spend_one(size, way)
    else:
        spending.until_full(only=way, most=most)
    parts = spending.finish()
    turn.change_member(character, done=False)
    return on_rest_card(result_card(turn, character, parts))


def spend(turn: Turn5e, action: Spend) -> PlacedCard:
    """Spend one Hit Die or a chosen number, or else ask how. Refuse a choice no longer open."""
    character, patient = _choose_spender(turn, action.who, Spend)
    way, size = action.way, action.size
    if way is None:
        raise _how_to_spend_question(turn, character, patient)
    closed = size not in patient.sheet.dice_left if size else patient.nearly_full
    if way not in patient.offer.ways or closed:
        raise Refusal(f"That choice is no longer open to {character.name}. Press Hit Dice again.")
    most = 1 if size else read_number("Dice", "".join(turn.move.answers or ()), 1, MAX_DICE)
    return _spend_dice(turn, character, way, most, size)


def refill(turn: Turn5e, action: Refill) -> PlacedCard:
    """Spend Hit Dice until full, or one if more must be earned. Ask how if that is not on offer."""
    character, patient = _choose_spender(turn, action.who, Refill)
    ways = patient.offer.ways
    if not ways or action.way not in (None, *ways) or patient.nearly_full:
        raise _how_to_spend_question(turn, character, patient)
    turn.resolve_action(replace(action, who=character.id))
    # Where a die must be earned, the button is Roll a Hit Die, and the next is theirs to choose.
    return _spend_dice(turn, character, action.way, 1 if patient.needs_maximum else MAX_DICE)


def take_half(turn: Turn5e, action: TakeHalf) -> PlacedCard:
    """Heal the user's character by half max HP in place of Hit Dice, or refuse if not allowed."""
    turn.require_approved()
    rest, character = OpenRest.of(turn), choose.own_character(turn, action.who, TakeHalf)
    if character not in rest.sleepers or treatment.half_hp_healing(rest.patient(character)) is None:
        raise Refusal(f"That choice is no longer open to {character.name}. Press Hit Dice again.")
    parts = steps.take_half(turn, character)
    return on_rest_card(result_card(turn, character, parts))
