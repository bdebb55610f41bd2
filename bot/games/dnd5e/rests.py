"""A fifth-edition rest, as the shared code asks for it, shows it and finishes it."""

from collections.abc import Collection, Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from bot.engine.rests import Beginning, Controls, Request, Rests, Standing
from bot.engine.text.cards import Button
from bot.games.dnd5e.advice import standing
from bot.games.dnd5e.commands import fights
from bot.games.dnd5e.commands.avrae import pasting_back
from bot.games.dnd5e.commands.rests import beginning, controls, ending, extra_healing, replaying
from bot.games.dnd5e.commands.treatment import agreed
from bot.games.dnd5e.commands.wounds import death_saves
from bot.games.dnd5e.house_rules.value import HouseRules, Preset
from bot.games.dnd5e.open_rest import OpenRest, rules_of_rest
from bot.games.dnd5e.rules.rest import Progress
from bot.games.dnd5e.rules.sheet import Sheet
from bot.games.dnd5e.state import Campaign5e, Character5e, Rest5e, Turn5e, rules_of


class Rests5e(Rests[Sheet, Progress]):
    kinds: ClassVar = {"short": "Short rest", "long": "Long rest"}
    finishes_itself = True

    def __init__(self, preset: Preset) -> None:
        self._preset = preset

    def _house(self, campaign: Campaign5e) -> HouseRules:
        return rules_of(self._preset, campaign)

    def _open(self, campaign: Campaign5e) -> OpenRest:
        return OpenRest(self._house(campaign), campaign)

    def kinds_in(self, campaign: Campaign5e) -> Mapping[str, str]:
        return {key: kind.name for key, kind in self._house(campaign).rests.items()}

    def for_gms(self, campaign: Campaign5e) -> Collection[str]:
        return [key for key, kind in self._house(campaign).rests.items() if kind.asked_by == "gm"]

    def knows(self, campaign: Campaign5e, rest: Rest5e) -> bool:
        known = rules_of_rest(self._house(campaign), rest).rests
        return all(key in known for key in (rest.kind, *rest.kinds.values()))

    def name(self, campaign: Campaign5e) -> str:
        return self._open(campaign).kind.name

    def is_short(self, campaign: Campaign5e) -> bool:
        kind, short = self._open(campaign).kind, self._house(campaign).rests["short"]
        return kind.is_a("short") or (not kind.is_long and kind.length <= short.length)

    def kind_for(self, campaign: Campaign5e, kind: str | None, hours: int | None) -> str | None:
        return beginning.kind_for(self._house(campaign), campaign, kind, hours)

    def earned_if_interrupted(self, campaign: Campaign5e) -> str | None:
        return self._open(campaign).kind.interrupted or None

    def what_interrupts(self, campaign: Campaign5e) -> list[str]:
        rest = self._open(campaign)
        if rest.kind.is_long and not rest.house.edition.interruptions_cost_an_hour:
            return ["Only an hour or more of fighting or other strain spoils it. If less, Resume."]
        return []

    def request(self, campaign: Campaign5e, rest: Rest5e) -> Request:
        return beginning.request(self._open(campaign))

    def begin(self, turn: Turn5e, sleepers: Sequence[Character5e], in_full: bool) -> None:
        beginning.begin(self._house(turn.campaign), turn, in_full)

    def beginning(self, campaign: Campaign5e, character: Character5e) -> Beginning[Sheet] | None:
        return replaying.beginning(self._house(campaign), campaign, character)

    def outcome(self, campaign: Campaign5e, character: Character5e, was: Sheet) -> Sheet:
        return replaying.outcome(self._house(campaign), campaign, character, was)

    def play_again(self, turn: Turn5e, character: Character5e, was: Sheet) -> None:
        replaying.play_again(self._house(turn.campaign), turn, character, was)

    def standing(self, campaign: Campaign5e, character: Character5e) -> Standing:
        return standing.standing(self._open(campaign), character)

    def controls(self, campaign: Campaign5e) -> Controls:
        return controls.controls(self._open(campaign))

    def lost_by_done(self, campaign: Campaign5e, character: Character5e) -> str | None:
        if standing.wastes_kit(self._open(campaign).patient(character)):
            return f"A kit was used on {character.name}. It is wasted unless they spend a Hit Die."
        return None

    def lost_by_finish(self, campaign: Campaign5e) -> list[str]:
        return standing.lost_by_finish(self._open(campaign))

    def finish(self, turn: Turn5e) -> None:
        ending.finish(self._house(turn.campaign), turn)
        pasting_back.remember(self._open(turn.campaign), turn)
        fights.mark(turn, turn.members(), updated=False)

    def summary_buttons(self, campaign: Campaign5e, rest: int) -> list[Button]:
        return pasting_back.buttons(campaign, rest)

    def reminder(self, campaign: Campaign5e) -> str:
        return ending.reminder(self._open(campaign))

    def faults(self, campaign: Campaign5e) -> list[str]:
        rests = filter(None, (campaign.rest, campaign.interrupted))
        if all(extra_healing.is_sound(rest.terms) for rest in rests):
            return []
        return ["its open rest has an impossible DC or bonus"]

    def follow_up(self, turn: Turn5e) -> None:
        house = self._house(turn.campaign)
        death_saves.mark_deaths(turn)
        replaying.keep_other_steps(turn)
        ending.cut_short(turn)
        fights.follow_up(turn)
        for id in turn.campaign.characters.keys() - turn.start.characters.keys():
            new = turn.campaign.characters[id]
            turn.set_sheet(new, replace(new.sheet, joined=turn.campaign.clock))
        if turn.campaign.in_rest:
            agreed.carry_on(house, turn)
