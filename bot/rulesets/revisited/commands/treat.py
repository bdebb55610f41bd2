"""Treat one…, Use kits… and Treat everyone."""

from typing import NoReturn

from msgspec.structs import replace

from bot.dnd5e.actions import Treat
from bot.dnd5e.commands.kits import require_kit
from bot.dnd5e.commands.wounds import situations
from bot.dnd5e.rests.rests import Rests5e
from bot.dnd5e.rules.d20 import Situation
from bot.dnd5e.text.methods import CARE, Care
from bot.dnd5e.variant import is_resting
from bot.engine.actions import Heal, TreatAll
from bot.engine.outcome import Shown, on_rest_card
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button, Card, Line, Strong
from bot.engine.text.formatting import every, percent, signed
from bot.play.characters import choose, healers
from bot.play.names import find
from bot.rulesets.revisited import text
from bot.rulesets.revisited.advice import odds, warnings
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.commands import steps
from bot.rulesets.revisited.rules import treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.variant import RevisitedTurn

_NOBODY = "Nobody is waiting for treatment. The rest card shows what is left."


def _skill(healer: Character[Sheet]) -> str:
    return f"Medicine {signed(healer.sheet.medicine)}, Kits {healer.sheet.kits}"


def _choose_kit_patient(turn: RevisitedTurn, action: Treat) -> NoReturn:
    campaign = turn.campaign
    holders = [c for c in odds.able(campaign) if c.sheet.kits]
    if action.healer is None and (
        holder := choose.one_of(turn, holders, lambda id: replace(action, healer=id), "Whose kit?")
    ):
        action = replace(action, healer=holder.id)
    if action.healer is None:
        raise Refusal(
            "Nobody of yours in this rest has a kit. The card shows who has, and /kits adds one."
        )
    healer = healers.require_fit(
        turn, choose.authorised(turn, find(campaign, action.healer)), in_rest=True
    )
    require_kit(healer, "Add some with /kits, or press Treat everyone.")
    cases = [case for c in odds.untreated(campaign) if (case := Case(campaign, c)).kit_open]
    if not cases:
        raise Refusal("Nobody else can have a kit now. Press Treat everyone for the checks.")
    buttons = [
        Button(
            f"{case.character.name} · {warnings.gain(case.at_best(True), case.at_best(False))}",
            replace(action, patient=case.character.id),
        )
        for case in cases
    ]
    lines = [
        f"{healer.name} has Kits {healer.sheet.kits}. Each shows what a kit adds to the best check."
    ]
    raise Ask("Who gets a kit?", [*lines, "Afterwards, Treat everyone makes the checks."], buttons)


def _choose_patient(turn: RevisitedTurn, action: Treat) -> NoReturn:
    campaign = turn.campaign
    if not (waiting := odds.untreated(campaign)):
        raise Refusal(_NOBODY)
    if action.method == "kit":
        _choose_kit_patient(turn, action)
    healer = healers.choose_healer(
        turn, action.healer, lambda id: replace(action, healer=id), _skill, in_rest=True
    )
    if len(waiting) == 1:
        _choose_method(turn, action, healer, Case(campaign, waiting[0]))
    choose.ask_who(
        f"Whom does {healer.name} treat?",
        waiting,
        lambda id: replace(action, patient=id, healer=healer.id),
        lambda c: f"{Case(campaign, c).patient.missing} HP down",
    )


def _choose_method(
    turn: RevisitedTurn, action: Treat, healer: Character[Sheet], case: Case
) -> NoReturn:
    character, situation, buttons = (
        case.character,
        situations.read(action.modifier, action.roll),
        [],
    )
    for method, care in CARE.items():
        if care.kit and not (case.kit_open and healer.sheet.kits):
            continue
        prospect = case.prospect(care.kit, healer if care.check else None, situation=situation)
        label, chosen = care.label, Treat(character.id, method, healer.id)
        if care.check:
            label += f" {percent(case.chance(healer, care.kit, situation))}"
            chosen = replace(chosen, modifier=action.modifier, roll=action.roll)
        buttons.append(
            Button(
                f"{label} · {prospect}",
                chosen,
                "primary",
            )
        )
    now = case.prospect(False, None)
    lines = [
        turn.sheets.status(turn.campaign, character.sheet),
        f"Each shows the average HP gained and dice spent. As things stand: {now}.",
        f"{healer.name} has Kits {healer.sheet.kits}. No kit can follow the check.",
    ]
    raise Ask(
        f"How does {healer.name} treat {character.as_seen_by(healer)}?",
        lines,
        buttons,
        [Button("Magic…", Heal(character.id, "magic", healer.id))],
    )


def _case(turn: RevisitedTurn, who: int | str) -> Case:
    character = find(turn.campaign, who)
    if not is_resting(turn.campaign, character):
        raise Refusal(f"{character.name} is not resting now, so nothing was spent. Use /heal.")
    case = Case(turn.campaign, character)
    if not treatment.treatable(case.patient):
        raise Refusal(f"{character.name} {text.why_untreatable(case.patient)}. Magic still works.")
    if turn.rest.members[character.id].done and not turn.may_act_for(character):
        raise Refusal(
            f"{character.name} is done with this rest. Their player can press Done to carry on."
        )
    return case


def _warn(
    turn: RevisitedTurn, case: Case, healer: Character[Sheet], care: Care, situation: Situation
) -> None:
    """Once, with everything that is against it."""
    name, lines, instead = case.character.name, [], []
    if care.kit and not case.at_best(True).beats(case.at_best(False)):
        lines.append(
            f"The kit would add nothing: {name} heals as much without it, for the same dice."
        )
    if care.check and case.backfires(healer, care.kit):
        lines.append(
            "On top of a kit, your own check adds nothing, and failing it means disadvantage."
        )
        if care.kit:
            instead.append(
                Button("Kit alone", Treat(case.character.id, "kit", healer.id), "primary")
            )
    elif care.check and (best := warnings.better_checker(case, healer, care.kit, situation)):
        lines.append(f"{name} gets one check in this rest, and there is a better healer.")
        lines.append(f"{healer.name}: {percent(case.chance(healer, care.kit, situation))}")
        lines.append(f"{best.name}: {percent(case.chance(best, care.kit))}")
    if lines:
        confirm(turn.move, "Are you sure?", lines, "Go ahead", *instead)


def treat(rests: Rests5e, turn: RevisitedTurn, action: Treat) -> Shown:
    turn.require_approved()
    if action.patient is None:
        _choose_patient(turn, action)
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
        _choose_method(turn, action, healer, case)
    care = CARE[action.method]
    if care.kit and not case.kit_open:
        raise Refusal(
            f"{character.name} has had this rest's one kit. The method check is still open."
        )
    if care.kit:
        require_kit(healer, "Try the method check, or add uses with /kits.")
    turn.move = replace(turn.move, action=replace(action, healer=healer.id))
    _warn(turn, case, healer, care, situation)
    turn.change_member(character, done=False)
    parts = steps.give_care(
        turn, character, healer if care.kit else None, healer if care.check else None, situation
    )
    shown = rests.report(turn, character, turn.events[-1].headline, parts)
    return _with_next_patient(turn, shown, healer, care)


def _with_next_patient(
    turn: RevisitedTurn, shown: Shown, healer: Character[Sheet], care: Care
) -> Shown:
    campaign, card = turn.campaign, shown.card
    assert card
    waiting, buttons = odds.untreated(campaign), []
    if (
        not care.check
        and turn.now(healer).sheet.kits
        and any(Case(campaign, c).kit_open for c in waiting)
    ):
        buttons.append(Button("Another kit…", Treat(method="kit", healer=healer.id)))
    elif waiting and not card.controls:
        buttons.append(Button("Treat another…", Treat(healer=healer.id)))
    lines = (
        [*card.lines, f"🧰 {healer.name} has Kits {turn.now(healer).sheet.kits}"]
        if care.kit
        else card.lines
    )
    return on_rest_card(replace(card, lines=lines, controls=[*card.controls, buttons]))


def _warn_of_poor_healer(turn: RevisitedTurn, healer: Character[Sheet], cases: list[Case]) -> None:
    # `own_check_tip` covers the healer, so that a routine night needs no extra press.
    better = [
        (case, warnings.better_checker(case, healer))
        for case in cases
        if case.character.id != healer.id
    ]
    if not (losers := [(case, best) for case, best in better if best]):
        return
    (case, best), names = losers[0], every([case.character.name for case in cases])
    lines = [
        f"This uses up the one check of {names}, and no kit can follow it.",
        f"{healer.name}: {percent(case.chance(healer))}",
        f"{best.name}: {percent(case.chance(best))}",
    ]
    swap = (
        [Button(f"Let {best.name} do it", TreatAll(best.id), "primary")]
        if turn.may_act_for(best)
        else []
    )
    confirm(
        replace(turn.move, action=TreatAll(healer.id)),
        "There is a better healer",
        lines,
        "Go ahead",
        *swap,
    )


def treat_all(turn: RevisitedTurn, action: TreatAll) -> Shown:
    turn.require_approved()
    campaign = turn.campaign
    if not (waiting := odds.untreated(campaign)):
        raise Refusal(_NOBODY)
    healer = healers.healer_of_all(turn, action.healer, TreatAll, _skill)
    cases = [case for c in waiting if not (case := Case(campaign, c)).backfires(healer)]
    if not cases:
        raise Refusal(
            f"{healer.name}'s own check cannot improve on their kit. Press Roll until full."
        )
    _warn_of_poor_healer(turn, healer, cases)
    lines: list[Line] = []
    for case in cases:
        parts = steps.give_care(turn, case.character, None, healer)
        lines.append((Strong(case.character.name), f": {' · '.join(parts)}"))
    return on_rest_card(Card(f"{healer.name} treats everyone", lines))
