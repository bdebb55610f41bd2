"""What Xceptional's own buttons ask for."""

from bot.engine.actions import Action, Who


class Attempt(Action, frozen=True):
    """A Healing test. `had` is how many attempts the patient had left when it was offered."""

    lasts = "until undo"
    in_story = "Healing"
    patient: int
    had: int
    healer: Who = None
    shift: int = 0


class Guide(Action, frozen=True):
    """Guided Recovery. With no patient, it asks whom to tend."""

    uses_up = "button"
    patient: Who = None
    healer: Who = None
    shift: int = 0


class Recover(Action, frozen=True):
    """Natural Recovery."""

    who: Who = None
