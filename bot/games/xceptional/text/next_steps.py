"""How the night words what a patient can still do, or have done for them."""

from bot.engine.text.formatting import capitalised
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.sheet import Night, Sheet

NOBODY_WAITS = "Nobody is waiting for a medic. The card shows what is left."


def medics_tests(sheet: Sheet, progress: Night) -> str:
    """What a medic could still try tonight."""
    tests = []
    if night.can_have_last_attempt(sheet, progress):
        tests.append("Healing")
    if night.can_be_guided(sheet, progress):
        tests.append("Guided Recovery")
    return " and ".join(tests)


def next_step(sheet: Sheet, progress: Night, has_medic: bool) -> str:
    owed = night.must_fight(sheet, progress)
    if owed or night.may_recover(sheet, progress):
        step = "must Fight for Life" if owed else "can roll Natural Recovery"
        if has_medic and (tests := medics_tests(sheet, progress)):
            return f"Needs a medic for {tests}, or else {step}"
        return capitalised(step)
    if not sheet.hits:
        return ""
    if progress.guided or progress.natural:
        return "One Hit comes back at dawn."
    return "No Hit comes back tonight. A power still works."
