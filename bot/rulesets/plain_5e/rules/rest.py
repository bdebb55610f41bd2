"""What the short and the long rest have in common."""

from dataclasses import dataclass

from bot.games.dnd5e.rules.hit_dice import Way
from bot.games.dnd5e.rules.rest import Offer, Progress, RestRules
from bot.games.dnd5e.rules.sheet import Sheet


@dataclass(frozen=True)
class PlainRest(RestRules):
    pace: str = "normal"
    needs_kit: bool = False

    def wait_for_hp(self, sheet: Sheet) -> int:
        """The minutes until they have the 1 HP that a rest needs at its start."""
        if sheet.knocked_out and self.edition.knockout_leaves_hp:
            return 0
        return sheet.wakes_in

    def awaits_kit(self, progress: Progress) -> bool:
        return self.spends_dice and self.needs_kit and not progress.kit

    def offer(self, progress: Progress) -> Offer:
        """W2: any number of dice, deciding after each."""
        if not self.spends_dice or self.awaits_kit(progress):
            return Offer()
        return Offer((Way.PLAIN,), "W2")
