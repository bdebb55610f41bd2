"""One kit, one check or both, for one patient in a rest."""

from msgspec.structs import replace

from bot.engine.outcome import Shown, on_rest_card
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card
from bot.engine.text.formatting import percent
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.commands.kits import require_kit
from bot.games.dnd5e.commands.wounds import situations
from bot.games.dnd5e.rests.rests import Rests5e
from bot.games.dnd5e.rules.d20 import Situation
from bot.games.dnd5e.text.methods import CARE, Care
from bot.games.dnd5e.variant import is_resting
from bot.play.characters import healers
from bot.play.names import find
from bot.rulesets.revisited import text
from bot.rulesets.revisited.advice import odds, warnings
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.commands import questions, steps
from bot.rulesets.revisited.rules import treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.variant import RevisitedTurn


def _case(turn: RevisitedTurn, who: int | str) -> Case:
    character = find(turn.campaign, who)
    if not is_resting(turn.campaign, character):
        raise Refusal(f"{character.name} is not resting now, so nothing was spent. Use /heal.")
    case = Case(turn.campaign, character)
    if not case.patient.missing:
        raise Refusal(f"{character.name} is at full HP. The rest card shows who is hurt.")
    if not treatment.treatable(case.patient):
        raise Refusal(f"{character.name} {text.why_untreatable(case.patient)}. Magic still works.")
    if turn.rest.members[character.id].done and not turn.may_act_for(character):
        raise Refusal(
            f"{character.name} is done with this rest. Their player can press Done to carry on."
        )
    return case


def _require_possible(case: Case, healer: Character[Sheet], care: Care) -> None:
    name = case.character.name
    if care.kit and not case.kit_open:
        raise Refusal(f"{name} has had this rest's one kit. The method check is still open.")
    if treatment.needs_kit_first(case.patient):
        needs = f"With no Hit Dice, {name} needs a kit and a passed check to wake."
        require_kit(healer, f"{needs} Add uses with /kits, or use the method magic.")
        if not care.kit:
            raise Refusal(f"{needs} Use the method both.")
    elif care.kit:
        require_kit(healer, "Try the method check, or add uses with /kits.")


def _warn(
    turn: RevisitedTurn, case: Case, healer: Character[Sheet], care: Care, situation: Situation
) -> None:
    """Once, with everything that is against it."""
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
    turn: RevisitedTurn, card: Card, healer: Character[Sheet], care: Care
) -> Card:
    waiting, kits = odds.untreated(turn.campaign), turn.now(healer).sheet.kits
    lines, buttons = list(card.lines), []
    if care.kit and healer.id not in turn.shown:
        lines.append(f"🧰 {healer.name}: Kits {healer.sheet.kits} → {kits}")
    if kits and not care.check and any(Case(turn.campaign, c).kit_open for c in waiting):
        buttons.append(Button("Another kit…", Treat(method="kit", healer=healer.id)))
    elif waiting and not card.controls:
        buttons.append(Button("Treat another…", Treat(healer=healer.id)))
    return replace(card, lines=lines, controls=[*card.controls, buttons])


def treat(rests: Rests5e, turn: RevisitedTurn, action: Treat) -> Shown:
    turn.require_approved()
    if action.patient is None:
        questions.which_patient(turn, action)
    case, situation = _case(turn, action.patient), situations.read(action.modifier, action.roll)
    character = case.character
    healer = healers.choose_healer(
        turn,
        action.healer,
        lambda id: replace(action, healer=id),
        lambda c: f"{percent(case.chance(c, False, situation))}, Kits {c.sheet.kits}",
        in_rest=True,
    )
    if action.method is None:
        questions.which_method(turn, action, healer, case)
    care = CARE[action.method]
    _require_possible(case, healer, care)
    turn.move = replace(turn.move, action=replace(action, healer=healer.id))
    _warn(turn, case, healer, care, situation)
    turn.change_member(character, done=False)
    parts = steps.give_care(
        turn, character, healer if care.kit else None, healer if care.check else None, situation
    )
    card = rests.report(turn, character, turn.events[-1].headline, parts).card
    assert card
    return on_rest_card(_with_next_patient(turn, card, healer, care))
