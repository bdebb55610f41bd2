"""What these house rules leave alone."""

from bot.rulesets.revisited.rules.sheet import Progress


def recharges(progress: Progress) -> bool:
    """R19: spells and features work as usual, so any rest that restores recharges them.

    For the same reason, healing by magic is fifth edition's own, with nothing added here.
    """
    return progress.restores
