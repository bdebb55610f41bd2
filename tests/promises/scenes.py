"""Short games with a set script, in which each promise has something to keep.

A line is a user and a command, a button's label, or a form's answers.
"""

from bot.engine.actions import (
    Adjust,
    AskRest,
    Away,
    Damage,
    Done,
    Heal,
    HouseRule,
    SetHP,
    ShowSheet,
    Use,
)
from bot.games.dnd5e.actions import Refill
from bot.service.history.undo import Undo
from bot.service.roster.moving import MoveCharacters
from tests.promises.games import game
from tests.support.monkey.cast import GM, NEXT_DOOR, PLAYERS
from tests.support.monkey.steps import controls_on

ANN, BOB, CY = PLAYERS  # Quill and Yorick; Zephyr and Vesper; Xanthe
FIRST = "the first card that had it"
SHORT_REST = [(GM, AskRest("short")), (GM, "Approve")]
LONG_REST = [(GM, AskRest("long")), (GM, "Approve")]

FIGHT = [
    (GM, Damage("Quill", "10", half="Xanthe")),
    (GM, Heal("Quill", amount="6")),
    (GM, Damage("Zephyr", "9")),
    (GM, AskRest("short")),
    (CY, Heal("Zephyr")),
    (GM, "Deny"),
    (CY, "Kit ·"),
    (GM, Adjust("Quill", "max_hp", "-10")),
    (BOB, Away("Vesper")),
    (GM, Adjust("Xanthe", "exhaustion", "6")),
    (GM, "Confirm"),
    (ANN, SetHP(who="Quill")),
    (ANN, ["Quill: HP 17"]),
    (GM, HouseRule("dice", "table")),
    (GM, Damage("Quill", "2d6")),
    (GM, ["3 4"]),
]
NIGHT = [
    (GM, Damage("Quill, Vesper", "30")),
    (GM, AskRest("long")),
    (GM, "GM: leave out", "Zephyr"),
    (GM, "Approve"),
    (BOB, Heal("Quill", "check", "Zephyr")),
    (CY, Heal("Quill")),
    (CY, "Kit ·"),
    (GM, Damage("Quill", "2")),
    (ANN, "Done"),
    (ANN, "Go ahead"),
    (GM, "Finish"),
    (GM, ShowSheet("Quill")),
    (GM, AskRest("short")),
    (GM, "Approve", FIRST),
]
PLAN = [(GM, Damage("Quill", "40")), *LONG_REST, (GM, "Suggest"), (GM, "Accept")]
# Treated, Quill heals 12 a die. One leaves him 1 HP short.
ONE_SHORT = [
    (GM, HouseRule("medicine_dc", "1")),
    (GM, Damage("Quill", "16")),
    *LONG_REST,
    (BOB, Heal("Quill", healer="Zephyr")),
    (BOB, "Kit and check"),
    (CY, Refill("Quill")),
    (ANN, "Roll until full"),
]
NO_GOOD = [
    *SHORT_REST * 3,
    (GM, Damage("Quill", "5")),
    (GM, AskRest("short")),
    (GM, "Approve"),
]
SLIPS = [
    (GM, Damage("Quill", "20")),
    (ANN, Use("Yorick")),
    (BOB, Undo()),
    (GM, Undo()),
    (GM, "Redo"),
    *LONG_REST,
    (GM, Adjust("Quill", "kits", "3")),
    (GM, Undo(whole_rest=True)),
    (GM, "Confirm"),
    (GM, MoveCharacters("Xanthe", NEXT_DOOR)),
]
DEATHS_DOOR = [
    (GM, Damage("Quill", "3", "rage")),
    (GM, AskRest()),
    (GM, "Approve"),
    (ANN, Done("Quill")),
    (GM, "Finish"),
    (GM, "Confirm"),
]


async def _press(monkey, user, label, which=None):
    for message in monkey.messages if which is FIRST else reversed(monkey.messages):
        for control in controls_on(message.card):
            if control.label.startswith(label):
                options = control.menu.options if control.menu else ()
                values = [option.value for option in options if option.label == which]
                return await monkey.click(user, message, control, values or None)
    raise LookupError(f"no {label!r} after {monkey.last}")


async def play(path, scene, checks, once_seated=lambda: None):
    async with game(path, "xceptional" if scene is DEATHS_DOOR else "revisited-2014", 1) as monkey:
        once_seated()
        for user, line, *which in scene:
            if isinstance(line, str):
                step = await _press(monkey, user, line, *which)
            elif isinstance(line, list):
                step = await monkey.submit(monkey.last, line)
            else:
                step = await monkey.type(user, line)
            for check in checks:
                check(step)
