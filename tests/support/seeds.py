"""Seeded searches, of which the quick loop runs only the beginning."""

import pytest


def seeds(count, quick):
    """Run the test with `count` values of `seed`. All but the first `quick` are marked slow."""
    rest = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, count)]
    return pytest.mark.parametrize("seed", [*range(quick), *rest])
