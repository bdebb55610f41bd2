"""Saying no."""


class Refusal(Exception):
    """Not allowed. The message gives the reason and the next step."""


class AlreadySo(Refusal):
    """What was asked for would change nothing."""
