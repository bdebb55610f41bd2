"""How the night words what a patient can still do, or have done for them."""

from collections.abc import Sequence

from bot.engine.text.formatting import capitalised, every, listed
from bot.games.xceptional.rules import healing, night
from bot.games.xceptional.rules.sheet import Night, Sheet


def nothing_due(treatable: Sequence[str]) -> str:
    """Say that no test is due from a medic, and name those who could still have Healing."""
    if treatable:
        return f"Only Healing by hand is left, for {listed(treatable)}. Use Treat one…, or /heal."
    return "Nobody is waiting for a medic. The card shows what is left."


def _own_step(sheet: Sheet, progress: Night) -> str | None:
    if night.must_fight(sheet, progress):
        return "must Fight for Life"
    return "can roll Natural Recovery" if night.may_recover(sheet, progress) else None


def next_step(sheet: Sheet, progress: Night, has_medic: bool) -> str:
    """Word what is left for a patient tonight, or else what dawn will bring."""
    if not sheet.hits:
        return ""
    step, due = _own_step(sheet, progress), night.due_tests(sheet, progress)
    if step and due and has_medic:
        return f"Needs a medic for {every(due)}, or else {step}"
    can_heal = has_medic and healing.can_be_healed(sheet)
    if step:
        return capitalised(f"{step}, and a medic can still try Healing" if can_heal else step)
    returns = progress.guided or progress.natural
    dawn = "One Hit comes back at dawn." if returns else "No Hit comes back tonight."
    if can_heal:
        return f"{dawn} A medic can still try Healing."
    return dawn if returns else f"{dawn} A power still works."
