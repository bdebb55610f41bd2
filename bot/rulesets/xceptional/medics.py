"""Who can tend whom, and how well."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from bot.engine.actions import Heal
from bot.engine.dice.probability import CLEARLY_BETTER
from bot.engine.prompts import confirm
from bot.engine.text.cards import Button
from bot.engine.text.formatting import percent
from bot.play.healers import choose_healer
from bot.rulesets.xceptional.ladder import chance
from bot.rulesets.xceptional.night import guided_target, survival_targets
from bot.rulesets.xceptional.sheet import SURVIVAL_SCORE, TREAT, Hero, Party, Play, Sheet


def awake(party: Party) -> list[Hero]:
    return [c for c in party.present if c.sheet.conscious]


def slept(party: Party, character: Hero) -> Sheet:
    """The sheet with the scores from before sleep, once a night has begun."""
    member = party.resting.get(character.id)
    return replace(character.sheet, scores=member.before.scores) if member else character.sheet


def targets_alone(party: Party, character: Hero) -> tuple[int, int]:
    return survival_targets(slept(party, character), SURVIVAL_SCORE.value_in(party.settings))


def target_for(party: Party, medic: Hero, patient: Hero, shift: int = 0) -> int:
    return guided_target(slept(party, medic), patient.sheet, shift)


def best_medic(party: Party, patient: Hero) -> Hero | None:
    """A pass both spares the patient's life and heals a Hit, so the best chance wins on both."""
    return max(awake(party), key=lambda medic: target_for(party, medic, patient), default=None)


def medic_at_finish(party: Party, patient: Hero) -> Hero | None:
    """The best of those whose standing orders allow it."""
    willing = [c for c in awake(party) if c.id == patient.id or TREAT.value_in(c.orders) != "none"]
    return max(willing, key=lambda medic: target_for(party, medic, patient), default=None)


def choose(turn: Play, action: Heal, target: Callable[[Hero], int]) -> Hero:
    return choose_healer(turn, action, lambda healer: percent(chance(target(healer))))


def better_healer(party: Party, healer: Hero, target: Callable[[Hero], int]) -> Hero | None:
    best = max(awake(party), key=target)
    return best if chance(target(best)) - chance(target(healer)) >= CLEARLY_BETTER else None


def warn_of_better(
    turn: Play, healer: Hero, patient: Hero, target: Callable[[Hero], int], action: Heal
) -> None:
    """For a patient's last attempt."""
    if best := better_healer(turn.campaign, healer, target):
        odds = [f"{c.name}: {percent(chance(target(c)))}" for c in (healer, best)]
        swap: Sequence[Button] = ()
        if turn.may_act_for(best):
            swap = [Button(f"Let {best.name} try", replace(action, healer=best.id), "primary")]
        lines = [f"This is {patient.name}'s last attempt, and there is a better healer.", *odds]
        confirm(turn.move, "Are you sure?", lines, "Go ahead", *swap)
