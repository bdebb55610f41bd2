"""Kits and Medicine checks in a rest: the buttons Treat one…, Use kits… and Treat everyone."""

from collections.abc import Sequence
from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import TreatAll
from bot.engine.cards import Button, Card
from bot.engine.formatting import join_and, join_or, percent
from bot.engine.outcome import PlacedCard, on_rest_card
from bot.engine.prompts import Ask, confirm
from bot.engine.refusal import Refusal
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.commands import feats, injuries, magic
from bot.games.dnd5e.commands.supplies import describe_kits, require_kit
from bot.games.dnd5e.rests import accepting, advice, steps
from bot.games.dnd5e.rests.advice import PatientCase
from bot.games.dnd5e.rests.open_rest import OpenRest, is_resting
from bot.games.dnd5e.rests.parts import describe_care
from bot.games.dnd5e.rests.plans import PlannedRest
from bot.games.dnd5e.rests.spending import result_card
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.rules.d20 import Situation
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import methods, roll_text
from bot.games.dnd5e.text.methods import CARE, KitOrCheck
from bot.play.characters import choose
from bot.play.names import find

_NOBODY_TO_TREAT = "Nobody is waiting for treatment. The rest card shows what is left."


def _choose_kit_holder(rest: OpenRest, turn: Turn5e, action: Treat) -> Character5e:
    """Return the actor's character who gives a kit use, asking if unclear. Refuse if none can."""
    if action.healer is not None:
        holder = choose.require_control(turn, find(turn.campaign, action.healer, turn.actor))
        choose.require_fit(turn, holder, in_rest=True)
        require_kit(holder, "Add some with /kits.")
        return holder
    holders = rest.kit_holders
    if found := choose.pressers_character(
        turn, holders, lambda id: replace(action, healer=id), "Whose kit?"
    ):
        return found
    if holders:
        names = join_or([c.name for c in holders])
        raise Refusal(f"Nobody of yours in this rest has a kit. Ask for one from {names}.")
    raise Refusal("Nobody in this rest has a kit. Add uses with /kits.")


def _ask_who_gets_a_kit(rest: OpenRest, turn: Turn5e, action: Treat) -> NoReturn:
    cases = [PatientCase(rest, c) for c in rest.untreated]
    cases = [case for case in cases if case.can_take_kit]
    options = [(c.character, c.best_prospect(True), c.best_prospect(False)) for c in cases]
    if rest.kit_holders and not options:
        raise Refusal("Nobody else can have a kit now. Press Treat everyone for the checks.")
    holder, buttons = _choose_kit_holder(rest, turn, action), []
    for c, with_kit, without in sorted(options, key=lambda option: -option[1].adds_to(option[2])):
        label = f"{c.name} · {advice.describe_gain(with_kit, without)}"
        buttons.append(Button(label, Treat(c.id, "kit", holder.id)))
    lines = [describe_kits(holder)]
    if rest.has_checks:
        lines[0] += " Each choice shows what one adds to the best check, on average."
        lines.append("Afterwards, Treat everyone makes the checks.")
    raise Ask("Who gets a kit?", lines, buttons)


def _ask_next_question(rest: OpenRest, turn: Turn5e, action: Treat) -> NoReturn:
    """With no patient named, ask for the kit holder, the healer, the patient or the method."""
    if not (waiting := rest.untreated):
        raise Refusal(_NOBODY_TO_TREAT)
    if action.method == "kit" or not rest.has_checks:
        _ask_who_gets_a_kit(rest, turn, action)
    healer = choose.healer_on_card(
        turn, action.healer, lambda id: replace(action, healer=id), roll_text.healer_stats
    )
    if len(waiting) == 1:
        _ask_method(turn, action, healer, PatientCase(rest, waiting[0]))
    choose.ask_who(
        f"Whom does {healer.name} treat?",
        waiting,
        lambda id: replace(action, patient=id, healer=healer.id),
        lambda c: f"{PatientCase(rest, c).patient.missing} HP down",
    )


def available_methods(case: PatientCase, healer: Character5e) -> list[str]:
    """Return the methods of treatment that this healer can give the patient."""
    has_kit = case.can_take_kit and healer.sheet.kits
    needs_kit = treatment.needs_kit_first(case.patient)
    return [
        method
        for method, care in CARE.items()
        if (has_kit if care.kit else not needs_kit)
        and (case.patient.kind.has_checks or not care.check)
    ]


def _ask_method(turn: Turn5e, action: Treat, healer: Character5e, case: PatientCase) -> NoReturn:
    """Ask how to treat the patient. Each button shows its average gain, with the plan's first."""
    character, patient = case.character, case.patient
    situation = methods.read_situation(action.modifier, action.roll)
    step = PlannedRest.of(turn).step_for(character)
    planned = step and (step.giver == healer, step.checker == healer)
    buttons: list[Button] = []
    for method in available_methods(case, healer):
        care = CARE[method]
        prospect = case.prospect(care.kit, healer if care.check else None, situation=situation)
        label, chosen = care.label, Treat(character.id, method, healer.id)
        if care.check:
            label += f" {percent(case.chance(healer, care.kit, situation))}"
            chosen = replace(chosen, modifier=action.modifier, roll=action.roll)
        if (care.kit, care.check) == planned:
            buttons.insert(0, Button(f"{label} · {prospect}", chosen, "primary"))
        else:
            buttons.append(Button(f"{label} · {prospect}", chosen))
    lines = [turn.sheets.summary(character.sheet)]
    if step and (step.giver or step.checker):
        lines.append(f"The plan: {describe_care(step)}.")
    if buttons:
        lines.append("Each choice shows the HP gained and the dice spent, on average.")
    if (untreated := case.prospect(False, None)).hp:
        lines.append(f"With no more treatment: {untreated}.")
    if treatment.needs_kit_first(patient):
        lines.append(f"{roll_text.describe_needs(patient)}.")
    if case.can_take_kit:
        order = " No kit can follow the check." if patient.kind.has_checks else ""
        lines.append(describe_kits(healer) + order)
    others = [*feats.buttons(turn, character, healer), *magic.buttons(character, healer.id)]
    question = f"How does {healer.name} treat {character.name_or_themself(healer)}?"
    raise Ask(question, lines, buttons, others, injuries.buttons(turn, character, healer.id))


def _find_treatable_patient(rest: OpenRest, turn: Turn5e, action: Treat) -> PatientCase:
    """Return the named patient's case. If no treatment can help, refuse, or offer magic instead.

    Also refuse another player's character who is done with the rest.
    """
    character = find(turn.campaign, action.patient or 0)
    if not is_resting(turn.campaign, character):
        raise Refusal(f"{character.name} is not resting now, so nothing was spent. Use /heal.")
    case = PatientCase(rest, character)
    if not case.patient.missing:
        raise Refusal(f"{character.name} is at full HP. The rest card shows who is hurt.")
    if not treatment.can_be_treated(case.patient):
        why = f"{character.name} {roll_text.why_untreatable(case.patient)}."
        if action.method is not None:
            raise Refusal(f"{why} Magic still works.")
        buttons = magic.buttons(character, action.healer, "primary")
        buttons += feats.buttons(turn, character, feats.likely_healer(turn, action.healer))
        dice = ["Hit Dice are spent from the rest card."] if case.patient.offer.ways else []
        for_injuries = injuries.buttons(turn, character, action.healer)
        raise Ask(f"Heal {character.name} how?", [why, *dice], buttons, for_injuries)
    if turn.rest.members[character.id].done and not turn.may_act_for(character):
        raise Refusal(
            f"{character.name} is done with this rest. Their player can press Done to carry on."
        )
    return case


def _require_care_allowed(case: PatientCase, healer: Character5e, care: KitOrCheck) -> None:
    """Refuse a kit or check that the patient cannot have now, or a kit that the healer lacks."""
    name, patient = case.character.name, case.patient
    if care.check and not patient.kind.has_checks:
        raise Refusal(f"In this rest, a check would do nothing for {name}. Use the method kit.")
    if care.kit and not case.can_take_kit:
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


def _confirm_poor_choice(
    turn: Turn5e, case: PatientCase, healer: Character5e, care: KitOrCheck, situation: Situation
) -> None:
    """Ask once to confirm a wasted kit, a check that can only harm, or a worse healer."""
    name, lines, instead = case.character.name, [], []
    if care.kit and case.patient.nearly_full and not case.patient.sheet.stable:
        lines.append(f"The kit would add nothing: {name} is only 1 HP short.")
    elif care.kit and not case.best_prospect(True).beats(case.best_prospect(False)):
        why = f"{name} heals as much without it, for the same dice."
        lines.append(f"The kit would add nothing: {why}")
    if care.check and case.backfires(healer, care.kit):
        lines.append(
            "On top of a kit, your own check adds nothing, and failing it means disadvantage."
        )
        if care.kit:
            kit_alone = Treat(case.character.id, "kit", healer.id)
            instead.append(Button("Kit alone", kit_alone, "primary"))
    elif care.check and (best := advice.better_checker(case, healer, care.kit, situation)):
        lines.append(f"{name} gets one check in this rest, and there is a better healer.")
        lines.append(f"{healer.name}: {percent(case.chance(healer, care.kit, situation))} to pass")
        lines.append(f"{best.name}: {percent(case.chance(best, care.kit))} to pass")
    if lines:
        confirm(turn.move, "Are you sure?", lines, "Go ahead", *instead)


def _with_follow_up(turn: Turn5e, card: Card, healer: Character5e, care: KitOrCheck) -> Card:
    """Return the card with a line for any kit used, and a button for any next patient."""
    rest = OpenRest.of(turn)
    waiting, kits = rest.untreated, turn.current(healer).sheet.kits
    lines, buttons = list(card.lines), []
    if care.kit and healer.id not in turn.shown:
        lines.append(f"🧰 {healer.name}: Kits {healer.sheet.kits} → {kits}")
    if kits and not care.check and any(PatientCase(rest, c).can_take_kit for c in waiting):
        buttons.append(Button("Another kit…", Treat(method="kit", healer=healer.id)))
    elif waiting and rest.has_checks and not card.controls:
        buttons.append(Button("Treat another…", Treat(healer=healer.id)))
    return replace(card, lines=lines, controls=[*card.controls, buttons])


def _must_choose_kit_holder(rest: OpenRest, turn: Turn5e, action: Treat, case: PatientCase) -> bool:
    """Return whether to pick the healer among those with a kit, instead of the active character."""
    if action.method is None or not CARE[action.method].kit:
        return False
    controlled = [c for c in rest.able_healers if turn.may_act_for(c)]
    has_a_choice = bool(controlled) and choose.active(turn.campaign, turn.actor) not in controlled
    return has_a_choice or not case.patient.kind.has_checks


def treat(turn: Turn5e, action: Treat) -> PlacedCard:
    """Treat one patient in the open rest, asking for a missing patient, healer or method."""
    turn.require_approved()
    rest = OpenRest.of(turn)
    if action.patient is None:
        _ask_next_question(rest, turn, action)
    case = _find_treatable_patient(rest, turn, action)
    situation = methods.read_situation(action.modifier, action.roll)
    character, named = case.character, action.healer
    if named is None and _must_choose_kit_holder(rest, turn, action, case):
        named = _choose_kit_holder(rest, turn, action).id
    healer = choose.choose_healer(
        turn,
        named,
        lambda id: replace(action, healer=id),
        lambda c: f"{percent(case.chance(c, False, situation))}, Kits {c.sheet.kits}",
        in_rest=True,
    )
    if action.method is None:
        _ask_method(turn, action, healer, case)
    care = CARE[action.method]
    _require_care_allowed(case, healer, care)
    turn.resolve_action(replace(action, healer=healer.id))
    _confirm_poor_choice(turn, case, healer, care, situation)
    turn.change_member(character, done=False)
    giver, checker = healer if care.kit else None, healer if care.check else None
    parts = steps.give_care(turn, character, giver, checker, situation)
    headline, first_new_part = turn.events[-1].headline, len(turn.new_story_parts)
    accepting.after_treatment(turn, [character])
    parts += turn.story_parts(character, first_new_part)
    card = replace(result_card(turn, character, parts), title=headline)
    return on_rest_card(_with_follow_up(turn, card, healer, care))


def _confirm_worse_healer(turn: Turn5e, healer: Character5e, cases: Sequence[PatientCase]) -> None:
    """Ask to confirm Treat everyone if another healer is clearly better for any of the patients."""
    for case in sorted(cases, key=lambda case: case.character.id == healer.id):
        if best := advice.better_checker(case, healer):
            names = join_and([each.character.name for each in cases])
            lines = [
                f"This uses up the rest's one check for {names}, and no kit can follow it.",
                f"{healer.name}: {percent(case.chance(healer))} to pass",
                f"{best.name}: {percent(case.chance(best))} to pass",
            ]
            choose.confirm_worse_healer(turn, healer, best, "There is a better healer", lines)
            return


def treat_all(turn: Turn5e, action: TreatAll) -> PlacedCard:
    """Handle Treat everyone: one healer makes a check for each patient whom it could help."""
    turn.require_approved()
    rest = OpenRest.of(turn)
    waiting = [PatientCase(rest, c) for c in rest.untreated]
    if not waiting:
        raise Refusal(_NOBODY_TO_TREAT)
    cases = [case for case in waiting if not treatment.needs_kit_first(case.patient)]
    if not cases:
        raise Refusal("A check alone would do nothing for anyone now. Press Use kits first.")
    healer = choose.healer_on_card(turn, action.healer, TreatAll, roll_text.healer_stats)
    cases = [case for case in cases if not case.backfires(healer)]
    if not cases:
        roll = roll_text.roll_label([rest.patient(healer)])
        raise Refusal(f"{healer.name}'s own check cannot improve on their kit. Press {roll}.")
    _confirm_worse_healer(turn, healer, cases)
    turn.for_party = True
    for case in cases:
        steps.give_care(turn, case.character, None, healer)
    turn.title_if_several(title := f"{healer.name} treats everyone")
    accepting.after_treatment(turn, [case.character for case in cases])
    return on_rest_card(Card(title, steps.patient_lines(turn)))
