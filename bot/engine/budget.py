"""The work that one request may do. It is counted and never timed, so a refusal is repeatable.

Whatever is costly calls `spend`, which charges the budget in force, if there is one:

    with allowance(50_000):
        while True:
            results.append(play_once())

A step is at most about half a microsecond. What takes memory as well costs more.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, Token
from functools import lru_cache, wraps
from typing import Any, ParamSpec, Self, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

REQUEST = 10_000_000
QUICK = 30_000  # what may be spent on the event loop, with the database lock held
_STRETCH = 8_000  # steps between pauses

_in_force = ContextVar["Budget | None"]("budget", default=None)


class OverBudget(Exception):
    """The budget has run out. It is no `Refusal`, so that nothing takes it for bad input."""

    def __init__(self) -> None:
        super().__init__(
            "That is too much to work out at once, so nothing was changed. Do it in shorter steps "
            "or for fewer characters, or give the house rules fewer dice and shorter formulas."
        )


class Budget:
    """A limit on steps of work, in force inside `with`. It may be entered again, for a replay.

    One inside another spends from both. `pause` is called every few thousand steps, so that
    whoever runs the work can hold it back or drop it.
    """

    def __init__(self, steps: int = REQUEST, pause: Callable[[], None] = lambda: None) -> None:
        self.steps, self.spent = steps, 0
        self._pause, self._next_pause = pause, _STRETCH
        self._outer: Budget | None = None
        self._token: Token[Budget | None]
        self.paid_for: dict[int, int] = {}  # the steps of each cached result

    def __enter__(self) -> Self:
        self._outer = _in_force.get()
        self._token = _in_force.set(self)
        return self

    def __exit__(self, *failure: object) -> None:
        _in_force.reset(self._token)
        self._outer = None

    def spend(self, steps: int) -> None:
        """Charge this budget and any outer one. Raise `OverBudget` if over, or pause if due."""
        self.spent += steps
        if self._outer:
            self._outer.spend(steps)
        if self.spent > self.steps:
            raise OverBudget
        if self.spent >= self._next_pause:
            self._next_pause = self.spent + _STRETCH
            self._pause()

    def spend_once(self, result_key: int, steps: int) -> None:
        """Charge the steps of a cached result, unless this budget has paid for it already."""
        if result_key not in self.paid_for:
            self.paid_for[result_key] = steps
            self.spend(steps)


def spend(steps: int) -> None:
    """Charge the budget in force, if there is one, which may raise `OverBudget`."""
    if budget := _in_force.get():
        budget.spend(steps)


@contextmanager
def allowance(steps: int) -> Iterator[None]:
    """Leave the block silently once it has spent `steps`. An outer budget's limit still raises."""
    inner = Budget(steps)
    try:
        with inner:
            yield
    except OverBudget:
        if inner.spent <= steps:
            raise


def cached(most: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Cache up to `most` results of a short function that calls `spend`, in place of `lru_cache`.

    A budget pays once for each result, whether or not an earlier request left it in the cache.
    """

    def decorate(work: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(most)
        def result_and_costs(*arguments: Any, **named: Any) -> tuple[T, dict[int, int]]:
            # No budget is charged here, so the work is never left half done.
            token = _in_force.set(meter := Budget(sys.maxsize))
            try:
                result = work(*arguments, **named)
            finally:
                _in_force.reset(token)
            # A mark is the same if its result is forgotten and worked out again. Results that this
            # one used keep their own, so that those which two share are paid for once.
            mark = hash((work, arguments, *named.items()))
            return result, {**meter.paid_for, mark: meter.spent - sum(meter.paid_for.values())}

        @wraps(work)
        def recall(*arguments: P.args, **named: P.kwargs) -> T:
            result, costs = result_and_costs(*arguments, **named)  # type: ignore[arg-type]
            if budget := _in_force.get():
                for mark, steps in costs.items():
                    budget.spend_once(mark, steps)
            return result

        return recall

    return decorate
