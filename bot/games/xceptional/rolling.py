"""Xceptional's own actions, the rolling and logging of each test, and the checks before one."""

from collections.abc import Sequence

from msgspec.structs import replace

from bot.engine.actions import Action, Heal, TreatAll, Who
from bot.engine.cards import Button
from bot.engine.dice.probability import CLEARLY_BETTER
from bot.engine.formatting import BY_ORDERS, percent, signed
from bot.engine.prompts import confirm
from bot.engine.refusal import Refusal
from bot.engine.state import EventKind
from bot.engine.turn import Turn
from bot.games.xceptional import medics, plans, rules, wording
from bot.games.xceptional.plans import PlannedRoll
from bot.games.xceptional.rules import CharacterX, MedicTest, Night, Sheet, Trial, chance
from bot.play.characters import choose

TurnX = Turn[Sheet, Night]


def roll_healing(
    turn: TurnX, healer: CharacterX, patient: CharacterX, shift: int = 0, kind: EventKind = ""
) -> Trial:
    """Roll, apply and log a Healing attempt. `kind` is that of its event in the rest's story."""
    dice = turn.dice(patient, by=healer)
    favourite = rules.favourite_score(patient)
    after, trial = rules.heal(healer.sheet, patient.sheet, shift, favourite, dice)
    turn.set_sheet(patient, after)
    cited = ["X5", "X7" if patient.sheet.unconscious else "X6", "X8" if after.woke_today else ""]
    verb = "heals" if trial.passed else "fails to heal"
    headline = f"{healer.name} {verb} {patient.name_or_themself(healer)}"
    working = wording.format_log_lines(wording.attempt_title(patient.sheet), trial, shift)
    turn.log(headline, working, patient, healer, rules=cited)
    if patient.id in turn.campaign.resting:
        gain = "+1, woke" if after.woke_today else "+1"
        part = wording.format_story_test("Healing", trial, gain)
        turn.add_to_story(part, patient, hp=int(trial.passed), kind=kind)
    return trial


def roll_guided(
    turn: TurnX, medic: CharacterX, patient: CharacterX, shift: int = 0, kind: EventKind = ""
) -> Trial:
    """Roll, record and log Guided Recovery. `kind` is that of its event in the rest's story."""
    target = medics.target(turn.campaign, MedicTest.GUIDED, medic, patient.sheet, shift)
    progress, trial = rules.guided_recovery(target, turn.dice(patient, by=medic))
    turn.change_member(patient, progress=progress)
    cited = ["X10", "X11" if patient.sheet.unconscious else "", "X12" if trial.passed else ""]
    working = wording.format_log_lines(f"Guided Recovery by {medic.name}", trial, shift)
    headline = f"{medic.name} tends {patient.name_or_themself(medic)}"
    turn.log(headline, working, patient, medic, rules=cited)
    turn.add_to_story(wording.format_story_test("Guided", trial), patient, kind=kind)
    return trial


def make_rolls(
    turn: TurnX, planned: Sequence[PlannedRoll], shift: int = 0, kind: EventKind = ""
) -> list[tuple[int, str]]:
    """Roll and log each test whose patient is still hurt. Return (patient id, text) for each."""
    made = []
    for roll in planned:
        medic, patient = turn.current(roll.medic), turn.current(roll.patient)
        if not patient.sheet.hits:
            continue
        if roll.test is MedicTest.HEALING:
            trial = roll_healing(turn, medic, patient, shift, kind)
        else:
            trial = roll_guided(turn, medic, patient, shift, kind)
        title = f"{medic.possessive_for(patient)} {roll.test}"
        made.append((patient.id, wording.format_brief_test(title, trial)))
    return made


def roll_survival(turn: TurnX, character: CharacterX, kind: EventKind = "") -> rules.Recovery:
    """Roll and log any Fight for Life and Natural Recovery still to make. The first can kill."""
    progress = turn.rest.members[character.id].progress
    targets = medics.survival_targets(turn.campaign, character)
    result = rules.recover(turn.current(character).sheet, progress, targets, turn.dice(character))
    if not (rolled := wording.trials_by_title(result)):
        return result
    turn.set_sheet(character, result.sheet)
    turn.change_member(character, progress=result.night)
    deed, cited = "rolls Natural Recovery", ["X13"]
    if result.sheet.dead:
        deed, cited = "dies", ["X14"]
    elif result.fight:
        deed, cited = "fights for life", ["X14", "X15"]
    working = []
    for title, trial in rolled.items():
        working += wording.format_log_lines(title, trial)
    turn.log(f"{character.name} {deed}", working, character, rules=cited)
    if result.fight:
        turn.add_to_story(wording.format_brief_test("Fight for Life", result.fight), character)
    if result.natural:
        part = wording.format_story_test("Natural", result.natural)
        turn.add_to_story(part, character, kind=kind)
    return result


def _apply_dawn(turn: TurnX, character: CharacterX) -> bool:
    """Apply and log a character's dawn. Return whether standing orders chose the Hit healed."""
    before, progress = character.sheet, medics.progress_of(turn.campaign, character)
    after = rules.apply_dawn(before, progress, rules.favourite_score(character))
    if after != before:
        turn.set_sheet(character, after)
    if (gain := before.hits - after.hits) <= 0:
        return False
    by_orders = after != rules.apply_dawn(before, progress)
    kind: EventKind = "by orders" if by_orders else "routine"
    turn.add_to_story(f"Dawn {signed(gain)}", character, hp=gain, kind=kind)
    woke = before.unconscious and after.conscious
    headline = f"{character.name} {'wakes at dawn' if woke else 'regains a Hit'}"
    turn.log(headline, [], character, rules=["X16"] if woke else [])
    return by_orders


def finish_night(turn: TurnX) -> list[str]:
    """Roll the medics' due tests and everyone's own, which can kill, and pass to the next dawn.

    Return lines for the summary. The caller closes the rest.
    """
    while plan := plans.next_rolls(turn.campaign, plans.finish_rolls(turn.campaign)):
        make_rolls(turn, plan)
    for character, _ in medics.sleepers(turn.campaign):
        roll_survival(turn, character)
    news = []
    for character in turn.campaign.characters.values():
        if _apply_dawn(turn, character):
            news.append(f"{BY_ORDERS}Standing orders chose {character.name}'s Hit at dawn.")
    turn.change_campaign(clock=turn.campaign.clock + 1)
    return news


class Attempt(Action, frozen=True):
    """A Healing test. `had` is how many attempts the patient had left when it was offered."""

    lasts = "until undo"
    patient: int
    had: int
    healer: Who = None
    shift: int = 0


class Guide(Action, frozen=True):
    """A Guided Recovery test. With no patient, it asks whom to tend."""

    uses_up = "button"
    patient: Who = None
    healer: Who = None
    shift: int = 0


class Recover(Action, frozen=True):
    """A Natural Recovery test."""

    who: Who = None


def require_hurt(patient: CharacterX) -> None:
    """Refuse unless the patient is alive, hurt and not benched."""
    choose.require_alive(patient)
    if not patient.sheet.hits:
        raise Refusal(f"{patient.name} is not hurt. /party shows who is.")
    if patient.away:
        raise Refusal(f"{patient.name} is away. Bring them back with /character away first.")


def require_night(turn: TurnX, what: str) -> None:
    """Refuse unless a night has been approved. `what` names the test, for the refusal."""
    if turn.campaign.rest is None:
        raise Refusal(f"{what} happens during the night. Ask for one with /rest.")
    turn.require_approved()


def require_in_night(turn: TurnX, character: CharacterX) -> None:
    if character.away or character.id not in turn.rest.members:
        raise Refusal(
            f"{character.name} is not part of this night, and rolls nothing in it. "
            "The rest card shows who is."
        )


def choose_medic(
    turn: TurnX, action: Attempt | Guide | Heal, test: MedicTest, patient: CharacterX, shift: int
) -> CharacterX:
    """Return the action's medic, or ask with each one's chance. Refuse as `choose_healer` does."""
    return choose.choose_healer(
        turn,
        action.healer,
        lambda id: replace(action, healer=id),
        lambda c: percent(chance(medics.target(turn.campaign, test, c, patient.sheet, shift))),
        in_rest=patient.id in turn.campaign.resting,
    )


def confirm_without_waking(turn: TurnX, rolls: Sequence[PlannedRoll]) -> None:
    """Ask for confirmation if an unconscious medic, once woken, would do these rolls better."""
    campaign, named = turn.campaign, {roll.patient.id for roll in rolls}
    others = [c for c in campaign.in_camp if c.sheet.unconscious and c.id not in named]
    waking = plans.open_rolls_for(campaign, others, tests=[MedicTest.HEALING])
    for first in waking:
        if plans.deciding_roll(campaign, [first, *rolls]) is first:
            medic = first.patient
            lines = [f"Awake, {medic.name} is the better medic. Waiting costs nothing."]
            wake = Attempt(medic.id, 1, first.medic.id)
            instead = [Button(f"Heal {medic.name}", wake, "primary")]
            offered = instead if turn.may_act_for(first.medic) else []
            confirm(turn.move, f"Try to wake {medic.name} first?", lines, "Go ahead", *offered)
            return


def confirm_worse_medic(
    turn: TurnX,
    action: Attempt | Guide | TreatAll | Heal,
    rolls: Sequence[PlannedRoll],
    shift: int,
    at_stake: str,
) -> None:
    """Ask to go ahead if another medic is clearly better. `at_stake` is the first line shown."""
    campaign = turn.campaign
    for roll in rolls:
        team = [roll.medic, *medics.willing_medics(campaign, roll.patient)]
        targets = [medics.target(campaign, roll.test, c, roll.patient.sheet, shift) for c in team]
        own, highest = chance(targets[0]), chance(max(targets))
        if highest - own >= CLEARLY_BETTER:
            best = team[list(map(chance, targets)).index(highest)]
            odds = (roll.medic, own), (best, highest)
            lines = [f"{medic.name}: {percent(passes)} to pass" for medic, passes in odds]
            instead = Button(f"Let {best.name} do it", replace(action, healer=best.id), "primary")
            offered = [instead] if turn.may_act_for(best) else []
            turn.resolve_action(replace(action, healer=roll.medic.id))
            confirm(turn.move, "There is a better medic", [at_stake, *lines], "Go ahead", *offered)
            return
