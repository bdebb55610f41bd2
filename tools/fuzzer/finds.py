"""What the fuzzer plays and saves, as plain data that the benchmark can play too."""

from pathlib import Path

import msgspec
from msgspec import Struct

SAVED = Path(__file__).with_name("finds.json")


class Step(Struct, frozen=True, omit_defaults=True):
    """A GM's command, the buttons then pressed in turn, and the answers to the form that opens.

    With `typing`, the command is not sent: that option is being typed, and autocompletes. An answer
    of None leaves its field as it opened, and a list picks a menu's values.
    """

    command: str
    options: dict[str, str | int | bool] = {}
    presses: tuple[str, ...] = ()
    answers: tuple[str | list[str] | None, ...] | None = None
    typing: str | None = None


class Find(Struct, frozen=True):
    """A step, the scene that it was played in, and the CPU time of its last interaction."""

    ruleset: str
    resting: bool
    target: str
    step: Step
    ms: float


def load(path=SAVED):
    return msgspec.json.decode(path.read_bytes(), type=list[Find])


def save(finds, path=SAVED):
    lines = b",\n".join(msgspec.json.encode(find) for find in finds)
    path.write_bytes(b"[\n" + lines + b"\n]\n")
