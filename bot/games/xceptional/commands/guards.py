"""What must hold before a test is rolled: a patient, a night, and a healer worth the attempt."""

from msgspec.structs import replace

from bot.engine.actions import Who
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import Character
from bot.engine.text.cards import Button
from bot.engine.text.formatting import percent
from bot.games.xceptional.advice import medics
from bot.games.xceptional.advice.medics import TargetFor
from bot.games.xceptional.commands.actions import Attempt, Guide
from bot.games.xceptional.commands.rolling import XceptionalTurn
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.sheet import Sheet
from bot.games.xceptional.text import rolls
from bot.play.characters import choose, healers
from bot.play.characters.choose import Again


def require_hurt(patient: Character[Sheet]) -> None:
    choose.require_alive(patient)
    if not patient.sheet.hits:
        raise Refusal(f"{patient.name} is not hurt. /party shows who is.")
    if patient.away:
        raise Refusal(f"{patient.name} is away. Bring them back with /character away first.")


def require_night(turn: XceptionalTurn, what: str) -> None:
    if turn.campaign.rest is None:
        raise Refusal(f"{what} happens during the night. Ask for one with /rest.")
    turn.require_approved()


def require_in_night(turn: XceptionalTurn, character: Character[Sheet]) -> None:
    if character.away or character.id not in turn.rest.members:
        raise Refusal(
            f"{character.name} is not part of this night, and rolls nothing in it. "
            "The rest card shows who is."
        )


def choose_healer(
    turn: XceptionalTurn, action: Attempt | Guide, patient: Character[Sheet], target: TargetFor
) -> Character[Sheet]:
    return healers.choose_healer(
        turn,
        action.healer,
        lambda id: replace(action, healer=id),
        lambda healer: percent(chance(target(healer))),
        in_rest=patient.id in turn.campaign.resting,
    )


def medic_on_card(
    turn: XceptionalTurn, who: Who, again: Again, first_patient: Character[Sheet]
) -> Character[Sheet]:
    """Return the medic whom a press on the rest card means. A choice shows each one's chance."""
    progress = medics.progress_of(turn.campaign, first_patient)
    test = night.open_tests(first_patient.sheet, progress)[0]

    def odds(medic: Character[Sheet]) -> str:
        return percent(chance(medics.target(turn.campaign, test, medic, first_patient.sheet)))

    return healers.healer_on_card(turn, who, again, odds)


def warn_of_better(
    turn: XceptionalTurn,
    action: Attempt | Guide,
    healer: Character[Sheet],
    patient: Character[Sheet],
    target: TargetFor,
) -> None:
    """Ask before a patient's last attempt of its kind goes to a clearly worse healer."""
    best = medics.clearly_better(turn.campaign, healer, patient, target)
    if best is None:
        return
    what = "one Guided Recovery tonight" if isinstance(action, Guide) else "last attempt today"
    lines = [f"This is {patient.name}'s {what}, and there is a better healer."]
    lines += [rolls.chance_of(c.name, target(c)) for c in (healer, best)]
    instead = []
    if turn.may_act_for(best):
        instead.append(Button(f"Let {best.name} try", replace(action, healer=best.id), "primary"))
    move = replace(turn.move, action=replace(action, healer=healer.id))
    confirm(move, "Are you sure?", lines, "Go ahead", *instead)
