"""`OpenRest`, a read-only view of fifth edition's open rest, and the standing orders for rests."""

from functools import cached_property
from typing import Self, cast

from msgspec.structs import replace

from bot.engine.settings import Setting
from bot.games.dnd5e.house_rules.kinds import RestKind
from bot.games.dnd5e.house_rules.loading import house_rules
from bot.games.dnd5e.house_rules.value import HouseRules
from bot.games.dnd5e.rules import limits, rest_length, treatment
from bot.games.dnd5e.rules.limits import RestBlock
from bot.games.dnd5e.rules.patient import Bonus, Patient, song_and_meal
from bot.games.dnd5e.rules.rest_length import RequestedRest
from bot.games.dnd5e.state import Campaign5e, Character5e, Rest5e, Turn5e


def gm_bonus(rest: Rest5e) -> tuple[Bonus, ...]:
    """Return the extra healing that a GM has set for the rest, or () if there is none."""
    terms = rest.terms
    bonus = Bonus("bonus", terms.count, terms.sides, terms.amount)
    return (bonus,) if terms.count or terms.amount else ()


def rules_of_rest(house: HouseRules, rest: Rest5e) -> HouseRules:
    """Return the rules and the place that a rest was approved under, with the GM's DC for it.

    Limits on a sheet's values follow the campaign's current rules, since there is only one sheet.
    """
    if former := rest.approved_under:
        then = house_rules(house.preset.key, former.settings, former.house_rules)
        edition = replace(then.edition, max_hp_halved=house.edition.max_hp_halved)
        house = replace(
            then,
            edition=edition,
            exhaustion_kills=house.exhaustion_kills,
            saves_to_die=house.saves_to_die,
            death_saves=house.death_saves,
        )
    if rest.approved and rest.haven != house.haven:
        house = replace(house, haven=rest.haven)
    return replace(house, medicine_dc=dc) if (dc := rest.terms.dc) else house


def is_resting(campaign: Campaign5e, character: Character5e) -> bool:
    """Return whether a kit or check on this character is a rest's treatment, and not first aid."""
    if character.away or character.id not in campaign.resting or character.sheet.dying:
        return False
    if character.sheet.hp and character.sheet.down:  # knocked out during it
        return False
    return not character.sheet.down or campaign.resting[character.id].progress.restores


class OpenRest:
    """One state of a rest, requested or approved. After any change, make a new one."""

    def __init__(self, house: HouseRules, campaign: Campaign5e) -> None:
        assert campaign.rest
        self.campaign, self.rest = campaign, campaign.rest
        self.members = self.rest.members
        self.house = rules_of_rest(house, self.rest)
        self.kind = self.house.rests[self.rest.kind]

    @classmethod
    def of(cls, turn: Turn5e) -> Self:
        """Return the rest as the turn has left it so far."""
        return cast(Self, turn.game.rest)

    @property
    def asked(self) -> RequestedRest:
        """Return the rest's kind, start, hours and interruptions. Until approved, it starts now."""
        began = self.rest.began if self.rest.approved else self.campaign.clock
        return RequestedRest(self.kind, began, self.rest.hours, self.rest.interruptions)

    def kind_of(self, character: Character5e) -> RestKind:
        return self.house.rests[self.rest.kinds.get(character.id, self.kind.key)]

    def asked_for(self, character: Character5e) -> RequestedRest:
        """Return `asked`, with the kind of rest that this character takes."""
        return replace(self.asked, kind=self.kind_of(character))

    @cached_property
    def length(self) -> int:
        """Return the minutes that the rest took, or would take."""
        if self.rest.approved:
            return self.campaign.clock - self.rest.began
        kinds = ((c.sheet, self.kind_of(c)) for c in self.sleepers)
        alike = [sheet for sheet, kind in kinds if kind.is_long or kind is self.kind]
        return rest_length.rest_minutes(self.asked, alike, self.house)

    def is_long_enough(self, character: Character5e, minutes: int) -> bool:
        """Return whether `minutes` hold a whole rest, of the character's kind or the party's."""
        kinds = (self.kind, self.kind_of(character))
        needed = min(rest_length.minutes_needed(character.sheet, kind) for kind in kinds)
        return minutes >= needed + rest_length.interruption_minutes(self.asked, self.house)

    def why_no_benefit(self, character: Character5e) -> RestBlock | None:
        """Return the reason, if any, why a requested rest would restore nothing for a character."""
        asked = self.asked_for(character)
        return limits.find_block(character.sheet, asked, self.length, self.house)

    @cached_property
    def sleepers(self) -> list[Character5e]:
        """Return the living characters in the rest, or who would be once it is approved."""
        if self.rest.approved:
            return [c for c in self.campaign.living if c.id in self.members]
        return [c for c in self.campaign.in_camp if c.id not in self.rest.left_out]

    @property
    def able_healers(self) -> list[Character5e]:
        """Return the characters in the rest who can use a kit or make a check."""
        healers = (c for c in self.sleepers if not c.is_companion)
        return [c for c in healers if c.sheet.status(self.house).can_give_aid]

    @cached_property
    def party_bonuses(self) -> tuple[Bonus, ...]:
        """Return the bonuses that the party's traits give in a short rest."""
        return song_and_meal((c.sheet for c in self.sleepers), self.house)

    def bonuses(self, kind: RestKind) -> tuple[Bonus, ...]:
        """Return the extra healing in a kind of rest: the party's if it is short, and the GM's."""
        return (self.party_bonuses if kind.counts_as == "short" else ()) + gm_bonus(self.rest)

    def patient(self, character: Character5e) -> Patient:
        sheet = self.campaign.characters[character.id].sheet
        progress = self.members[character.id].progress
        kind = self.kind_of(character)
        return Patient(sheet, progress, kind, self.house, self.bonuses(kind))

    @property
    def has_checks(self) -> bool:
        """Return whether anyone's kind of rest has Medicine checks."""
        kinds = (self.rest.kind, *self.rest.kinds.values())
        return any(self.house.rests[key].has_checks for key in kinds)

    @property
    def has_treatment(self) -> bool:
        """Return whether the rest has Medicine checks, or anyone's Hit Dice need a kit."""
        return self.has_checks or any(self.kind_of(c).needs_kit for c in self.sleepers)

    @property
    def kit_holders(self) -> list[Character5e]:
        return [c for c in self.able_healers if c.sheet.kits]

    def is_done(self, character: Character5e) -> bool:
        return self.members[character.id].done

    def has_accepted(self, character: Character5e) -> bool:
        return self.members[character.id].accepted

    @cached_property
    def unfinished(self) -> list[tuple[Character5e, Patient]]:
        """Return the living members who have not pressed Done."""
        return [(c, self.patient(c)) for c in self.sleepers if not self.is_done(c)]

    @cached_property
    def untreated(self) -> list[Character5e]:
        """Return members who are not done and can be treated, except any awake and 1 HP short."""
        treatable = [(c, p) for c, p in self.unfinished if treatment.can_be_treated(p)]
        return [c for c, patient in treatable if patient.sheet.stable or not patient.nearly_full]


_HEALING = Setting(
    "dice", "My healing", {"save": "wait for my press", "spend": "play my part at Finish"}
)
_WAYS_TO_TREAT = {
    "asked": "ask me",
    "kits": "use my checks and kits for anyone who accepts",
    "none": "nobody else",
}
_TREATING = Setting("treat", "Treating", _WAYS_TO_TREAT)
ORDERS = (_HEALING, _TREATING)


def has_orders_to_heal(character: Character5e) -> bool:
    return _HEALING.value_in(character.orders) == "spend"


def has_orders_to_treat(character: Character5e) -> bool:
    return _TREATING.value_in(character.orders) == "kits"


def treats_others(character: Character5e) -> bool:
    """Return whether the character's standing orders let the plan use them on other patients."""
    return _TREATING.value_in(character.orders) != "none"
