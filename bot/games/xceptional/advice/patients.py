"""Who has what left to roll tonight."""

from bot.engine.state import Character
from bot.games.xceptional.advice.medics import XceptionalCampaign
from bot.games.xceptional.rules import night
from bot.games.xceptional.rules.sheet import Night, Sheet


def sleepers(campaign: XceptionalCampaign) -> list[tuple[Character[Sheet], Night]]:
    """Return everyone in the night who is not away, with what they have rolled."""
    everyone = [
        (campaign.characters[id], member.progress) for id, member in campaign.resting.items()
    ]
    return [(character, progress) for character, progress in everyone if not character.away]


def owing_a_fight(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Return those who must still Fight for Life."""
    return [c for c, progress in sleepers(campaign) if night.must_fight(c.sheet, progress)]


def recovering(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Return those whose next roll of their own is Natural Recovery."""
    return [
        c
        for c, progress in sleepers(campaign)
        if night.may_recover(c.sheet, progress) and not night.must_fight(c.sheet, progress)
    ]


def awaiting_a_medic(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Return those on whom Finish would have a medic make a test."""
    return [c for c, progress in sleepers(campaign) if night.due_tests(c.sheet, progress)]


def treatable(campaign: XceptionalCampaign) -> list[Character[Sheet]]:
    """Return those on whom a medic could still try any test."""
    return [c for c, progress in sleepers(campaign) if night.open_tests(c.sheet, progress)]
