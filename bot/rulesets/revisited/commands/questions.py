"""What Treat one… and Use kits… ask: who, by whom and how, with what each answer is worth."""

from typing import NoReturn

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button
from bot.engine.text.formatting import count, either, percent
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.commands.kits import require_kit
from bot.games.dnd5e.commands.wounds import feats, situations
from bot.games.dnd5e.text.methods import CARE
from bot.play.characters import choose, healers
from bot.play.names import find
from bot.rulesets.revisited import text
from bot.rulesets.revisited.advice import odds, warnings
from bot.rulesets.revisited.advice.odds import Case
from bot.rulesets.revisited.rules import treatment
from bot.rulesets.revisited.rules.sheet import Sheet
from bot.rulesets.revisited.variant import VARIANT, RevisitedTurn


def _kit_holder(turn: RevisitedTurn, action: Treat) -> Character[Sheet]:
    if action.healer is not None:
        holder = choose.authorised(turn, find(turn.campaign, action.healer))
        healers.require_fit(turn, holder, in_rest=True)
        require_kit(holder, "Add some with /kits, or press Treat everyone.")
        return holder
    holders = [c for c in odds.able(turn.campaign) if c.sheet.kits]
    if found := choose.one_of(turn, holders, lambda id: replace(action, healer=id), "Whose kit?"):
        return found
    if holders:
        names = either([c.name for c in holders])
        raise Refusal(f"Nobody of yours in this rest has a kit. Ask for one from {names}.")
    raise Refusal("Nobody in this rest has a kit. Add uses with /kits, or press Treat everyone.")


def _who_gets_a_kit(turn: RevisitedTurn, action: Treat) -> NoReturn:
    holder = _kit_holder(turn, action)
    cases = [Case(turn.campaign, c) for c in odds.untreated(turn.campaign)]
    options = [(c.character, c.at_best(True), c.at_best(False)) for c in cases if c.kit_open]
    if not options:
        raise Refusal("Nobody else can have a kit now. Press Treat everyone for the checks.")
    options.sort(key=lambda option: -option[1].adds_to(option[2]))
    buttons = [
        Button(f"{c.name} · {warnings.gain(with_kit, without)}", Treat(c.id, "kit", holder.id))
        for c, with_kit, without in options
    ]
    lines = [
        f"{holder.name} has {count(holder.sheet.kits, 'kit use')}. "
        "Each choice shows what one adds to the best check, on average.",
        "Afterwards, Treat everyone makes the checks.",
    ]
    raise Ask("Who gets a kit?", lines, buttons)


def which_patient(turn: RevisitedTurn, action: Treat) -> NoReturn:
    campaign = turn.campaign
    if not (waiting := odds.untreated(campaign)):
        raise Refusal(text.NOBODY_WAITS)
    if action.method == "kit":
        _who_gets_a_kit(turn, action)
    healer = healers.healer_on_card(
        turn, action.healer, lambda id: replace(action, healer=id), text.skill
    )
    if len(waiting) == 1:
        which_method(turn, action, healer, Case(campaign, waiting[0]))
    choose.ask_who(
        f"Whom does {healer.name} treat?",
        waiting,
        lambda id: replace(action, patient=id, healer=healer.id),
        lambda c: f"{Case(campaign, c).patient.missing} HP down",
    )


def which_method(
    turn: RevisitedTurn, action: Treat, healer: Character[Sheet], case: Case
) -> NoReturn:
    character, patient = case.character, case.patient
    situation = situations.read(action.modifier, action.roll)
    buttons = []
    for method, care in CARE.items():
        if care.kit and not (case.kit_open and healer.sheet.kits):
            continue
        if not care.kit and treatment.needs_kit_first(patient):
            continue
        prospect = case.prospect(care.kit, healer if care.check else None, situation=situation)
        label, chosen = care.label, Treat(character.id, method, healer.id)
        if care.check:
            label += f" {percent(case.chance(healer, care.kit, situation))}"
            chosen = replace(chosen, modifier=action.modifier, roll=action.roll)
        buttons.append(Button(f"{label} · {prospect}", chosen, "primary"))
    lines = [turn.sheets.status(turn.campaign, character.sheet)]
    if buttons:
        lines.append("Each choice shows the HP gained and the dice spent, on average.")
    if (untreated := case.prospect(False, None)).hp:
        lines.append(f"With no more treatment: {untreated}.")
    if treatment.needs_kit_first(patient):
        lines.append(f"{text.what_is_needed(patient)}.")
    if case.kit_open:
        uses = count(healer.sheet.kits, "kit use")
        lines.append(f"{healer.name} has {uses}. No kit can follow the check.")
    magic = Button("Magic…", Heal(character.id, "magic", healer.id))
    question = f"How does {healer.name} treat {character.as_seen_by(healer)}?"
    raise Ask(question, lines, buttons, [*feats.buttons(VARIANT, turn, character, healer), magic])
