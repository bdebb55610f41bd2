"""The commands that a player pastes, to bring Avrae into line with a rest played here."""

from typing import Literal

_RESTS = {"short": ["g sr"], "long": ["g lr"], "nothing": []}


def commands_after(
    rest: Literal["short", "long", "nothing"], hp: int, temporary_hp: int, prefix: str
) -> str:
    """Return one message that rests the player's active character, and then sets their HP.

    The rest comes first, since Avrae's long rest fills HP and clears temporary HP.
    """
    commands = ["multiline", *_RESTS[rest], f"g hp set {hp}"]
    if temporary_hp or rest != "long":
        commands.append(f"g thp {temporary_hp}")
    return "\n".join(prefix + command for command in commands)
