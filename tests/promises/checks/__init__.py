"""The promises. Each looks at one step: the stored state, the journal and the typed reply."""

from tests.promises.checks import amounts, buttons, consent, corrections, life, plans, sound
from tests.promises.doctoring import PROMISES

__all__ = ["PROMISES", "amounts", "buttons", "consent", "corrections", "life", "plans", "sound"]
