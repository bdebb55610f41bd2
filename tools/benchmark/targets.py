"""The figures that have targets, gathered into the table of docs/performance.md."""

from typing import NamedTuple

from tools.benchmark.rig import row, table


class Figure(NamedTuple):
    name: str
    result: str
    target: str
    met: bool


figures = []


def _shown(value, unit, note):
    digits = 0 if abs(value) >= 10 else 2
    return f"{value:,.{digits}f}{unit}" + (f" ({note})" if note else "")


def at_most(name, value, limit, unit="", note=""):
    figures.append(Figure(name, _shown(value, unit, note), f"≤ {limit:,}{unit}", value <= limit))


def print_table():
    table("Measure", "Result", "Target")
    for figure in figures:
        row(figure.name, figure.result + ("" if figure.met else ", **missed**"), figure.target)
