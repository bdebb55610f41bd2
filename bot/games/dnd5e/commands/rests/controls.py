"""Fifth edition's part of the approved rest's card."""

from msgspec.structs import replace

from bot.engine.actions import Suggest, TreatAll
from bot.engine.rests import Controls
from bot.engine.text.cards import Button
from bot.games.dnd5e.actions import Refill, SetExtra, Spend, Treat
from bot.games.dnd5e.advice import warnings
from bot.games.dnd5e.commands import fights
from bot.games.dnd5e.commands.rests import extra_healing, restating
from bot.games.dnd5e.open_rest import OpenRest
from bot.games.dnd5e.rules import treatment


def _for_healers(rest: OpenRest) -> Controls:
    """Return only the buttons that would do something."""
    patients, buttons, hint = [rest.patient(c) for c in rest.untreated], [], ""
    checks = any(not treatment.needs_kit_first(patient) for patient in patients)
    kits = bool(rest.kit_holders) and any(not patient.progress.kit for patient in patients)
    if checks:
        buttons.append(Button("Treat everyone", TreatAll(), "primary"))
    if kits:
        buttons.append(Button("Use kits…", Treat(method="kit"), "plain" if checks else "primary"))
    if not rest.has_checks:
        return Controls(healer=buttons)
    if checks or kits:
        buttons.append(Button("Treat one…", Treat()))
    if checks or any(treatment.can_heal(patient) for _, patient in rest.unfinished):
        buttons.append(Button("Suggest", Suggest()))
    if checks and kits:
        hint = "Kits first: Treat everyone only makes checks, and no kit can follow one."
    tip = warnings.who_should_check(rest, rest.untreated) if checks else []
    return Controls(tip, buttons, hint=hint)


def controls(rest: OpenRest) -> Controls:
    own, buttons = _for_healers(rest), []
    if any(treatment.can_heal(rest.patient(c)) for c in rest.sleepers):
        buttons = [Button("Roll until full", Refill(), "primary"), Button("Hit Dice…", Spend())]
    in_time = [c for c in rest.sleepers if restating.can_restate(rest.campaign, c)]
    lines = [
        *fights.out_of_date(rest.campaign, in_time),
        *extra_healing.described(rest),
        *own.lines,
    ]
    return replace(own, lines=lines, patient=buttons, gm=[Button("Extra healing…", SetExtra())])
