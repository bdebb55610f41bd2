"""Who can tend whom, and how well."""

from collections.abc import Callable

from msgspec.structs import replace

from bot.engine.dice.probability import CLEARLY_BETTER
from bot.engine.state import Campaign, Character
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.healing import healing_target
from bot.games.xceptional.rules.ladder import chance
from bot.games.xceptional.rules.settings import SURVIVAL_SCORE, TREAT
from bot.games.xceptional.rules.sheet import Night, Sheet
from bot.play.characters.healers import is_elsewhere

XceptionalCampaign = Campaign[Sheet, Night]
Target = Callable[[Character[Sheet]], int]


def able(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Conscious, and not left out of a night."""
    return [c for c in campaign.present if c.sheet.conscious and not is_elsewhere(campaign, c)]


def willing(campaign: XceptionalCampaign, patient: Character[Sheet]) -> list[Character[Sheet]]:
    """Those whom advice and Finish may count on: not anyone with orders to treat nobody else."""
    return [c for c in able(campaign) if c.id == patient.id or TREAT.value_in(c.orders) != "none"]


def slept(campaign: XceptionalCampaign, character: Character[Sheet]) -> Sheet:
    """The sheet with the scores from before sleep, once a night has begun."""
    member = campaign.resting.get(character.id)
    return replace(character.sheet, scores=member.before.scores) if member else character.sheet


def progress_of(campaign: XceptionalCampaign, character: Character[Sheet]) -> Night:
    """What they have rolled tonight, which is nothing until a night has begun."""
    member = campaign.resting.get(character.id)
    return member.progress if member else Night()


def targets_alone(campaign: XceptionalCampaign, character: Character[Sheet]) -> tuple[int, int]:
    return night.survival_targets(
        slept(campaign, character), SURVIVAL_SCORE.value_in(campaign.settings)
    )


def guided_target(
    campaign: XceptionalCampaign, medic: Character[Sheet], patient: Sheet, shift: int = 0
) -> int:
    return night.guided_target(slept(campaign, medic), patient, shift)


def best_medic(campaign: XceptionalCampaign, patient: Character[Sheet]) -> Character[Sheet] | None:
    """A pass both spares the patient's life and heals a Hit, so the best chance wins on both."""

    def targets(medic: Character[Sheet]) -> tuple[int, int]:
        guided = guided_target(campaign, medic, patient.sheet)
        return guided, healing_target(medic.sheet, patient.sheet)

    return max(willing(campaign, patient), key=targets, default=None)


def better_healer(
    campaign: XceptionalCampaign,
    healer: Character[Sheet],
    patient: Character[Sheet],
    target: Target,
) -> Character[Sheet] | None:
    best = max(willing(campaign, patient), key=target, default=healer)
    return best if chance(target(best)) - chance(target(healer)) >= CLEARLY_BETTER else None


def sleepers(campaign: XceptionalCampaign) -> list[tuple[Character[Sheet], Night]]:
    everyone = [
        (campaign.characters[id], member.progress) for id, member in campaign.resting.items()
    ]
    return [(character, progress) for character, progress in everyone if not character.away]


def owing(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Those who must still Fight for Life."""
    return [c for c, progress in sleepers(campaign) if night.must_fight(c.sheet, progress)]


def recovering(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Those whose next roll of their own is Natural Recovery."""
    return [
        c
        for c, progress in sleepers(campaign)
        if night.may_recover(c.sheet, progress) and not night.must_fight(c.sheet, progress)
    ]


def untreated(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Those for whom a medic could still try something."""
    return [
        c
        for c, progress in sleepers(campaign)
        if night.can_be_guided(c.sheet, progress) or night.can_have_last_attempt(c.sheet, progress)
    ]


def plan(campaign: XceptionalCampaign) -> list[tuple[Character[Sheet], Character[Sheet]]]:
    """(medic, patient). A medic can tend any number, so each patient simply gets their best."""
    pairs = [(best_medic(campaign, patient), patient) for patient in untreated(campaign)]
    return [(medic, patient) for medic, patient in pairs if medic]
