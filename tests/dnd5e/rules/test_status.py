"""What the rules make of a sheet."""

import pytest

from bot.games.dnd5e.rules.sheet import Modifier
from tests.support.fifth_edition import NEW, OLD, bran, rules

cases = pytest.mark.parametrize
TIRED = Modifier("exhaustion", edge="disadvantage")


@cases(
    ("sheet", "condition", "able", "needs_care"),
    [
        (bran(), "healthy", True, False),
        (bran(hp=43), "hurt", True, True),
        (bran(aid=5, aid_ends_in=60), "hurt", True, True),
        (bran(hp=34, drained=10), "drained", True, False),
        (bran(hp=22, exhaustion=4), "exhausted", True, False),
        (bran(hp=21, exhaustion=4), "exhausted", True, True),
        (bran(hp=1, wakes_in=60, knocked_out=True), "unconscious", False, True),
        (bran(hp=0, wakes_in=60), "stable", False, True),
        (bran(hp=0), "dying", False, True),
    ],
)
def test_who_can_act_and_who_needs_care(sheet, condition, able, needs_care):
    status = sheet.status(OLD)
    assert (status.condition, status.needs_care) == (condition, needs_care)
    assert status.can_act == status.can_give_aid == able


@cases(
    ("house", "sheet", "test", "modifiers"),
    [
        (OLD, bran(exhaustion=2), "Medicine check", [TIRED]),
        (OLD, bran(exhaustion=2), "Constitution save", []),
        (OLD, bran(exhaustion=3, save_advantage=True), "Constitution save", [TIRED]),
        (OLD, bran(durable=True, medicine_advantage=True), "death save", []),
        (
            NEW,
            bran(exhaustion=3, durable=True),
            "death save",
            [Modifier("Durable", edge="advantage"), Modifier("exhaustion", -6)],
        ),
        (
            rules(exhaustion_effects="linear"),
            bran(exhaustion=3),
            "Medicine check",
            [Modifier("exhaustion", -3)],
        ),
    ],
)
def test_each_modifier_has_its_source(house, sheet, test, modifiers):
    assert list(sheet.status(house).modifiers(test)) == modifiers
