"""What Treat one… and Use kits… ask: who, by whom and how, with what each answer is worth."""

from typing import NoReturn

from msgspec.structs import replace

from bot.engine.prompts import Ask
from bot.engine.refusal import Refusal
from bot.engine.text.cards import Button
from bot.engine.text.formatting import count, either, percent
from bot.games.dnd5e.actions import Treat
from bot.games.dnd5e.advice import warnings
from bot.games.dnd5e.advice.cases import Case
from bot.games.dnd5e.commands import situations
from bot.games.dnd5e.commands.sheets.kits import require_kit
from bot.games.dnd5e.commands.wounds import feats, magic
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment
from bot.games.dnd5e.state import Character5e, Turn5e
from bot.games.dnd5e.text import treatment as words
from bot.games.dnd5e.text.methods import CARE
from bot.play.characters import choose, healers
from bot.play.names import find


def kit_holder(rest: OpenRest, turn: Turn5e, action: Treat) -> Character5e:
    if action.healer is not None:
        holder = choose.authorised(turn, find(turn.campaign, action.healer, turn.actor))
        healers.require_fit(turn, holder, in_rest=True)
        require_kit(holder, "Add some with /kits.")
        return holder
    holders = rest.kit_holders
    if found := choose.one_of(turn, holders, lambda id: replace(action, healer=id), "Whose kit?"):
        return found
    if holders:
        names = either([c.name for c in holders])
        raise Refusal(f"Nobody of yours in this rest has a kit. Ask for one from {names}.")
    raise Refusal("Nobody in this rest has a kit. Add uses with /kits.")


def _who_gets_a_kit(rest: OpenRest, turn: Turn5e, action: Treat) -> NoReturn:
    cases = [Case(rest, c) for c in rest.untreated]
    options = [(c.character, c.at_best(True), c.at_best(False)) for c in cases if c.kit_open]
    if rest.kit_holders and not options:
        raise Refusal("Nobody else can have a kit now. Press Treat everyone for the checks.")
    holder = kit_holder(rest, turn, action)
    options.sort(key=lambda option: -option[1].adds_to(option[2]))
    buttons = [
        Button(f"{c.name} · {warnings.gain(with_kit, without)}", Treat(c.id, "kit", holder.id))
        for c, with_kit, without in options
    ]
    lines = [f"{holder.name} has {count(holder.sheet.kits, 'kit use')}."]
    if rest.has_checks:
        lines[0] += " Each choice shows what one adds to the best check, on average."
        lines.append("Afterwards, Treat everyone makes the checks.")
    raise Ask("Who gets a kit?", lines, buttons)


def which_patient(rest: OpenRest, turn: Turn5e, action: Treat) -> NoReturn:
    if not (waiting := rest.untreated):
        raise Refusal(words.NOBODY_WAITS)
    if action.method == "kit" or not rest.has_checks:
        _who_gets_a_kit(rest, turn, action)
    healer = healers.healer_on_card(
        turn, action.healer, lambda id: replace(action, healer=id), words.skill
    )
    if len(waiting) == 1:
        which_method(rest.house, turn, action, healer, Case(rest, waiting[0]))
    choose.ask_who(
        f"Whom does {healer.name} treat?",
        waiting,
        lambda id: replace(action, patient=id, healer=healer.id),
        lambda c: f"{Case(rest, c).patient.missing} HP down",
    )


def open_care(case: Case, healer: Character5e) -> list[str]:
    """Return the methods of treatment that this healer can give the patient."""
    has_kit, needs_kit = (
        case.kit_open and healer.sheet.kits,
        treatment.needs_kit_first(case.patient),
    )
    return [
        method
        for method, care in CARE.items()
        if (has_kit if care.kit else not needs_kit)
        and (case.patient.kind.has_checks or not care.check)
    ]


def which_method(
    house: HouseRules, turn: Turn5e, action: Treat, healer: Character5e, case: Case
) -> NoReturn:
    character, patient = case.character, case.patient
    situation = situations.read(action.modifier, action.roll)
    buttons = []
    for method in open_care(case, healer):
        care = CARE[method]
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
        lines.append(f"{words.what_is_needed(patient)}.")
    if case.kit_open:
        order = " No kit can follow the check." if patient.kind.has_checks else ""
        lines.append(f"{healer.name} has {count(healer.sheet.kits, 'kit use')}.{order}")
    others = [*feats.buttons(house, turn, character, healer), *magic.buttons(character, healer.id)]
    question = f"How does {healer.name} treat {character.as_seen_by(healer)}?"
    raise Ask(question, lines, buttons, others)


def which_magic(house: HouseRules, turn: Turn5e, action: Treat, case: Case) -> NoReturn:
    """Offer what is left for someone whom no treatment can help."""
    character = case.character
    buttons = magic.buttons(character, action.healer, "primary")
    buttons += feats.buttons(house, turn, character, feats.likely_healer(turn, action.healer))
    lines = [f"{character.name} {words.why_untreatable(case.patient)}."]
    if case.patient.offer.ways:
        lines.append("Hit Dice are spent from the rest card.")
    raise Ask(f"Heal {character.name} how?", lines, buttons)
