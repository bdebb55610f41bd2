"""The methods of /heal."""

from msgspec import Struct

# The commonest first.
METHODS = {
    "magic": "an amount of HP from a spell",
    "potion": "a potion of healing. For another, give greater, superior or supreme as the amount",
    "kit": "spend a kit use, with no roll",
    "check": "a Medicine check",
    "both": "a kit use and a check",
    "temp": "an amount of temporary HP",
    "aid": "raise max and current HP for 8 hours",
    "feast": "Heroes' Feast: raise max and current HP for 24 hours",
    "stabilise": "Spare the Dying, with no kit or roll",
    "revive": "bring back the dead, if a GM approves",
    "healer-feat": "heal with a kit use, for those with the Healer trait",
    "hit-die": "spend your own Hit Die, with 2024's Durable or a house rule",
}
TAKE_LISTS = ("magic", "temp", "aid", "feast")


class Care(Struct, frozen=True):
    label: str
    kit: bool
    check: bool


CARE = {
    "check": Care("Check", kit=False, check=True),
    "kit": Care("Kit", kit=True, check=False),
    "both": Care("Kit and check", kit=True, check=True),
}
