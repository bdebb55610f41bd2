"""The actions that only fifth edition has: what its buttons and menus ask for."""

from bot.engine.actions import Action, Do, Offered, Reusable, Who
from bot.engine.state import Campaign
from bot.games.dnd5e.rules.hit_dice import RollMode


class DeathSave(Action, frozen=True):
    lasts = "until undo"
    uses_up = "button"
    story_label = "Death save"
    who: Who = None
    modifier: str | None = None
    roll: str | None = None


class GiveFirstAid(Action, frozen=True):
    """Give first aid to a character at 0 HP. A stale button never becomes a rest's treatment."""

    lasts = "until undo"
    story_label = "First aid"
    patient: Who = None
    method: str | None = None
    healer: Who = None
    modifier: str | None = None
    roll: str | None = None


class Treat(Action, frozen=True):
    """Treat a character in the open rest. A stale button never becomes first aid."""

    patient: Who = None
    method: str | None = None
    healer: Who = None
    modifier: str | None = None
    roll: str | None = None


class AllowRevival(Offered, frozen=True):
    """A GM's answer to a player's revival. It is valid only for that `death` of the patient."""

    lasts = "until undo"
    story_label = "Revival"
    patient: int
    healer: int
    amount: str
    allowed: bool = True
    death: int = 0

    def applies_to(self, campaign: Campaign) -> bool:
        patient = campaign.characters.get(self.patient)
        if patient is None or self.healer not in campaign.characters:
            return False
        return bool(patient.sheet.dead and patient.sheet.death == self.death)


class AllowCure(Action, frozen=True):
    """A GM's answer to a player's cure. `mark` is the injury's checksum, and `place` its index."""

    lasts = "until undo"
    story_label = "Cure"
    patient: int
    healer: int
    mark: int
    place: int = 0
    allowed: bool = True


class AllowDo(Do, frozen=True):
    """A GM's answer to /do on another's character. `mark` is the checksum of the rule as shown."""

    uses_up = "card"
    mark: int = 0
    allowed: bool = True


class AcceptFeat(Offered, frozen=True):
    """The answer to an offer of the 2024 Healer feat, which spends the patient's Hit Die."""

    lasts = "until undo"
    story_label = "Healer feat"
    patient: int
    healer: int
    accepted: bool = True

    def applies_to(self, campaign: Campaign) -> bool:
        """Return whether the patient and the healer are both still alive, and not away."""
        return {self.patient, self.healer} <= {c.id for c in campaign.living}


class SetSkill(Reusable, frozen=True):
    """Set a character's bonus in a skill. With no `skill`, ask which."""

    corrects = True
    who: int
    skill: str = ""


class PlayPart(Action, frozen=True):
    """Accept the rest's plan, and carry out the presser's part of it, or that of `who`.

    `dice` and `kits` are the counts that the card showed: a letter for each member, "a" being 0.
    """

    dice: str = ""
    kits: str = ""
    without_kits: bool = False
    who: tuple[int, ...] | None = None


class Spend(Action, frozen=True):
    """Spend one Hit Die of `size`, or the number picked in a menu. With no `way` to roll, ask."""

    who: Who = None
    way: RollMode | None = None
    size: int | None = None


class Refill(Action, frozen=True):
    """Spend Hit Dice until at full HP. They are rolled, unless `way` says otherwise."""

    who: Who = None
    way: RollMode | None = None


class SetExtra(Action, frozen=True):
    """Set the requested rest's treatment DC or extra healing."""


class TakeHalf(Action, frozen=True):
    """Take half of max HP in a rest, where a house rule allows it."""

    who: int


class RestDifferently(Action, frozen=True):
    """Change the `kind` of rest for the whole `party`, or for the characters picked in a menu."""

    kind: str = ""
    party: bool = False


class _HouseRulesAction(Action, frozen=True):
    corrects = True
    lasts = "campaign"


class TickRules(_HouseRulesAction, frozen=True):
    """Apply a checklist menu of house rules. `shown` has a bit for each that was ticked."""

    shown: int
    topic: str = ""


class ShowTicks(_HouseRulesAction, frozen=True):
    """Show the checklists of house rules, by topic."""


class ShowKinds(_HouseRulesAction, frozen=True):
    """Show the page of that `kind` of rest, or else the list of kinds."""

    kind: str = ""


class AddKind(_HouseRulesAction, frozen=True):
    """Add a kind of rest."""


class ShowEventRules(_HouseRulesAction, frozen=True):
    """Show the list of "when this, then that" rules and counters."""


class AddRule(_HouseRulesAction, frozen=True):
    wound: bool = False  # use the form for a rule that gives an injury


class AddCounter(_HouseRulesAction, frozen=True):
    """Add a counter that every sheet then has."""


class ShowRule(_HouseRulesAction, frozen=True):
    """Show the event rule whose id is `mark`, or else the one picked in a menu."""

    mark: str = ""
    menu: int = 0  # tells two menus on one card apart


class EditRule(_HouseRulesAction, frozen=True):
    """Edit a `field` of the event rule whose id is `mark`, or else the field picked in a menu."""

    mark: str
    field: str = ""
    menu: int = 0


class RemoveRule(_HouseRulesAction, frozen=True):
    """Remove the event rule whose id is `mark`, or else the one picked in a menu."""

    menu: int = 0
    mark: str = ""


class ShowCounter(_HouseRulesAction, frozen=True):
    """Show the counter picked in a menu."""


class ShowActions(_HouseRulesAction, frozen=True):
    picked: bool = False  # show the custom action picked in a menu, instead of the list


class AddAction(_HouseRulesAction, frozen=True):
    """Add a custom action for /do."""


class EditAction(_HouseRulesAction, frozen=True):
    """Edit a `field` of a custom action, or else the field picked in a menu."""

    key: str
    field: str = ""
    menu: int = 0


class RemoveAction(_HouseRulesAction, frozen=True):
    key: str


class UploadRules(_HouseRulesAction, frozen=True):
    """Ask for a file of house rules."""


class DownloadRules(_HouseRulesAction, frozen=True):
    """Send the house rules as a file. With `spelled_out`, ready-made rules are written in full."""

    uses_up = "nothing"
    spelled_out: bool = False
