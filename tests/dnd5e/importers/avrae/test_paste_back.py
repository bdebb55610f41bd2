"""The lines that a player pastes back."""

import pytest

from bot.games.dnd5e.rests.fights import avrae_commands


@pytest.mark.parametrize(
    ("rest", "temporary", "lines"),
    [
        ("long", 0, ["!g lr", "!g hp set 17"]),
        ("long", 5, ["!g lr", "!g hp set 17", "!g thp 5"]),
        ("short", 0, ["!g sr", "!g hp set 17", "!g thp 0"]),
        ("short", 5, ["!g sr", "!g hp set 17", "!g thp 5"]),
    ],
)
def test_hp_is_set_after_the_rest_and_no_old_temporary_hp_is_left(rest, temporary, lines):
    assert avrae_commands(rest, 17, temporary, "!").splitlines() == ["!multiline", *lines]
