"""What the fuzzer plays and saves, as plain data that the benchmark can play too."""

import gzip
import json
from pathlib import Path

import msgspec
from msgspec import Struct

SAVED = Path(__file__).with_name("finds.json")
_EXPORT = Path(__file__).parents[2] / "tests" / "fixtures" / "export-1-revisited.json"


class File(Struct, frozen=True, omit_defaults=True):
    """An upload, in few words. Each § in what is repeated stands for a running number.

    It is packed as it is, zipped, or as the house rules of a campaign export.
    """

    first: str
    repeated: str
    times: int
    last: str
    packing: str = "plain"

    def data(self):
        if "§" in self.repeated:
            middle = "".join(self.repeated.replace("§", str(n)) for n in range(self.times))
        else:
            middle = self.repeated * self.times
        text = self.first + middle + self.last
        if self.packing == "export":
            export = json.loads(_EXPORT.read_bytes())
            export["state"]["house_rules"] = text
            text = json.dumps(export)
        return text.encode() if self.packing == "plain" else gzip.compress(text.encode(), 1)


class Step(Struct, frozen=True, omit_defaults=True):
    """A GM's command, the buttons then pressed in turn, and the answers to the form that opens.

    With `typing`, the command is not sent: that option is being typed, and autocompletes. An answer
    of None leaves its field as it opened, and a list picks a menu's values. `then` is played next.
    """

    command: str
    options: dict[str, str | int | bool] = {}
    presses: tuple[str, ...] = ()
    answers: tuple[str | list[str] | None, ...] | None = None
    typing: str | None = None
    file: File | None = None
    then: "Step | None" = None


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
