"""What must hold after every step. Each compares what was shown with what was stored."""

from tests.promises.checks import amounts, buttons, consent, corrections, life, screen, sound, waste

CHECKS = [
    check
    for promise in (sound, buttons, amounts, consent, waste, life, corrections, screen)
    for check in promise.CHECKS
]
