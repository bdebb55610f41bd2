"""One kit, one check or both, for one patient in a rest."""

from msgspec.structs import replace

from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import percent
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.advice import warnings
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.commands import situations
from bot.games.dnd5e.commands.reports import report
from bot.games.dnd5e.commands.sheets.kits import require_kit
from bot.games.dnd5e.commands.treatment import questions, steps
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.d20 import Situation
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import treatment as words
from bot.games.dnd5e.text.methods import CARE, Care
from bot.play.characters import choose, healers
from bot.play.names import find


def _case(rest: OpenRest, turn: Turn5e, action: Treat) -> Case:
    character = find(turn.campaign, action.patient or 0)
    if not is_resting(turn.campaign, character):
        raise Refusal(f"{character.name} is not resting now, so nothing was spent. Use /heal.")
    case = Case(rest, character)
    if not case.patient.missing:
        raise Refusal(f"{character.name} is at full HP. The rest card shows who is hurt.")
    if not treatment.treatable(case.patient):
        if action.method is None:
            questions.which_magic(rest.house, turn, action, case)
        raise Refusal(f"{character.name} {words.why_untreatable(case.patient)}. Magic still works.")
    if turn.rest.members[character.id].done and not turn.may_act_for(character):
        raise Refusal(
            f"{character.name} is done with this rest. Their player can press Done to carry on."
        )
    return case


def _require_possible(case: Case, healer: Character5e, care: Care) -> None:
    name, patient = case.character.name, case.patient
    if care.check and not patient.kind.has_checks:
        raise Refusal(f"In this rest, a check would do nothing for {name}. Use the method kit.")
    if care.kit and not case.kit_open:
        raise Refusal(f"{name} has had this rest's one kit. The method check is still open.")
    if treatment.needs_kit_first(patient):
        needs = f"With no Hit Dice, {name} needs a kit and a passed check to wake."
        if patient.kind.needs_kit:
            needs = f"In this rest, {name} needs a kit use before anything else."
        require_kit(healer, f"{needs} Add uses with /kits, or use the method magic.")
        if not care.kit:
            raise Refusal(f"{needs} Use the method both.")
    elif care.kit:
        require_kit(healer, "Try the method check, or add uses with /kits.")


def _warn(turn: Turn5e, case: Case, healer: Character5e, care: Care, situation: Situation) -> None:
    """Ask once, with everything that is against this treatment."""
    name, lines, instead = case.character.name, [], []
    if care.kit and (waste := warnings.wasted_kit(case)):
        lines.append(waste)
    if care.check and case.backfires(healer, care.kit):
        lines.append(
            "On top of a kit, your own check adds nothing, and failing it means disadvantage."
        )
        if care.kit:
            kit_alone = Treat(case.character.id, "kit", healer.id)
            instead.append(Button("Kit alone", kit_alone, "primary"))
    elif care.check and (best := warnings.better_checker(case, healer, care.kit, situation)):
        lines.append(f"{name} gets one check in this rest, and there is a better healer.")
        lines.append(f"{healer.name}: {percent(case.chance(healer, care.kit, situation))} to pass")
        lines.append(f"{best.name}: {percent(case.chance(best, care.kit))} to pass")
    if lines:
        confirm(turn.move, "Are you sure?", lines, "Go ahead", *instead)


def _with_next_patient(
    house: HouseRules, turn: Turn5e, card: Card, healer: Character5e, care: Care
) -> Card:
    rest = OpenRest(house, turn.campaign)
    waiting, kits = rest.untreated, turn.now(healer).sheet.kits
    lines, buttons = list(card.lines), []
    if care.kit and healer.id not in turn.shown:
        lines.append(f"🧰 {healer.name}: Kits {healer.sheet.kits} → {kits}")
    if kits and not care.check and any(Case(rest, c).kit_open for c in waiting):
        buttons.append(Button("Another kit…", Treat(method="kit", healer=healer.id)))
    elif waiting and rest.has_checks and not card.controls:
        buttons.append(Button("Treat another…", Treat(healer=healer.id)))
    return replace(card, lines=lines, controls=[*card.controls, buttons])


def _kit_user(rest: OpenRest, turn: Turn5e, action: Treat, case: Case) -> int | None:
    """Return who uses the kit, where that is a choice among those who have one."""
    if action.method is None or not CARE[action.method].kit:
        return None
    theirs = [c for c in rest.able if turn.may_act_for(c)]
    has_a_choice = theirs and choose.active(turn.campaign, turn.actor) not in theirs
    if has_a_choice or not case.patient.kind.has_checks:
        return questions.kit_holder(rest, turn, action).id
    return None


def treat(house: HouseRules, turn: Turn5e, action: Treat) -> PlacedCard:
    turn.require_approved()
    rest = OpenRest(house, turn.campaign)
    if action.patient is None:
        questions.which_patient(rest, turn, action)
    case, situation = _case(rest, turn, action), situations.read(action.modifier, action.roll)
    character = case.character
    named = _kit_user(rest, turn, action, case) if action.healer is None else action.healer
    healer = healers.choose_healer(
        turn,
        named,
        lambda id: replace(action, healer=id),
        lambda c: f"{percent(case.chance(c, False, situation))}, Kits {c.sheet.kits}",
        in_rest=True,
    )
    if action.method is None:
        questions.which_method(house, turn, action, healer, case)
    care = CARE[action.method]
    _require_possible(case, healer, care)
    turn.move = replace(turn.move, action=replace(action, healer=healer.id))
    _warn(turn, case, healer, care, situation)
    turn.change_member(character, done=False)
    parts = steps.give_care(
        house,
        turn,
        character,
        healer if care.kit else None,
        healer if care.check else None,
        situation,
    )
    card = report(house, turn, character, parts)
    return on_rest_card(_with_next_patient(house, turn, card, healer, care))
