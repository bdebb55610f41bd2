"""What Healing Revisited's own buttons ask for."""

from bot.engine.actions import Action


class TakeHalf(Action, frozen=True):
    """Half of max HP, where the house rule says so."""

    who: int
