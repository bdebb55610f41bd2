"""What each option of a command offers as it is typed."""

from collections.abc import Mapping
from typing import Literal

from bot.engine.ruleset import AnyRuleset
from bot.engine.state import Actor, AnyCampaign
from bot.play.characters import ADJUSTABLE

Subject = Literal[
    "anyone", "mine", "method", "damage", "rest", "field", "setting", "value", "topic", "ruleset"
]


def described(choices: Mapping[str, str]) -> dict[str, str]:
    return {key: f"{key}: {about}" for key, about in choices.items()}


def offered(
    ruleset: AnyRuleset, campaign: AnyCampaign, actor: Actor, subject: Subject, setting: str
) -> dict[str, str]:
    if subject in ("anyone", "mine"):
        anyone = subject == "anyone" or actor.gm
        characters = sorted(campaign.characters.values(), key=lambda c: c.away)
        # The label is the bare name: Discord sends the label if the user edits the option.
        return {c.name: c.name for c in characters if anyone or c.owner == actor.user}
    choices: dict[Subject, Mapping[str, str]] = {
        "method": ruleset.methods,
        "damage": ruleset.damage_kinds,
        "rest": ruleset.rest_kinds,
        "field": {**ruleset.adjustable, **ADJUSTABLE},
        "setting": {s.name: s.about for s in ruleset.settings},
        "value": next((s.values for s in ruleset.settings if s.name == setting.split(":")[0]), {}),
        "topic": {topic.key: topic.title for topic in ruleset.topics},
    }
    return described(choices[subject])
