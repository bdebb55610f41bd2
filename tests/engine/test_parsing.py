"""Our own parsers: what people type reads as meant, and nothing else gets past a refusal."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.engine.parsing import read_duration, read_name, read_number
from bot.engine.refusal import Refusal
from bot.games.dnd5e.commands.sheet_form import read_hit_dice


@pytest.mark.parametrize(
    ("typed", "minutes"),
    [
        ("90m", 90), ("36h", 2160), ("1.5 days", 2160), ("1d 12h", 2160), ("1D12H", 2160),
        ("1,5 h", 90), (" 2 hours, 30 mins ", 150), ("1 day and 1 hour", 1500), ("an hour", 60),
        ("２ｈ", 120), ("1\u00a0week", 10_080), (".5h", 30), ("365d", 525_600), ("8 hrs.", 480),
    ],
)  # fmt: skip
def test_durations(typed, minutes):
    assert read_duration(typed) == minutes


@pytest.mark.parametrize(
    ("typed", "pools"),
    [
        ("5d10", {10: 5}), ("3D8 + 2d6", {8: 3, 6: 2}), ("3d8, 2d6", {8: 3, 6: 2}), ("d8", {8: 1}),
        ("2d6 3d8", {8: 3, 6: 2}), ("8d8/2d8", {8: 10}), (" 3 d 12 and d6", {12: 3, 6: 1}),
    ],
)  # fmt: skip
def test_hit_dice(typed, pools):
    assert {pool.size: pool.total for pool in read_hit_dice(typed)} == pools


@pytest.mark.parametrize("typed", ["", "5", "5d10+10", "21d6", "0d6", "d20", "3d82d6", "-1d8"])
def test_what_is_not_hit_dice(typed):
    with pytest.raises(Refusal, match="Hit Dice"):
        read_hit_dice(typed)


@pytest.mark.parametrize(
    ("typed", "value"),
    [("+2", 2), ("−1", -1), ("– 1", -1), ("1,000", 1000), ("７", 7), ("\ufeff3 ", 3)],
)
def test_numbers(typed, value):
    assert read_number("It", typed, -5, 9999) == value


PIECES = st.sampled_from([*"0123456789dDhm+,. -", "d6", "d12", "days", "and", "²", "٣", "a "])
TYPED = st.one_of(st.text(max_size=40), st.lists(PIECES, max_size=12).map("".join))


@given(TYPED)
def test_any_text_is_read_within_limits_or_refused(typed):
    with suppress(Refusal):
        assert 1 <= read_duration(typed) <= 365 * 1440
    with suppress(Refusal):
        pools = read_hit_dice(typed)
        assert 1 <= sum(p.total for p in pools) <= 20 and {p.size for p in pools} <= {6, 8, 10, 12}
    with suppress(Refusal):
        assert -5 <= read_number("It", typed, -5, 10) <= 10
    with suppress(Refusal):
        name = read_name(typed)
        assert 1 <= len(name) <= 50 and read_name(name) == name


@given(
    st.integers(0, 99), st.integers(0, 99), st.integers(1, 999), st.sampled_from(["", " ", ", "])
)
def test_durations_add_up(days, hours, minutes, gap):
    assert (
        read_duration(f"{days}d{gap}{hours}h{gap}{minutes}m") == days * 1440 + hours * 60 + minutes
    )
