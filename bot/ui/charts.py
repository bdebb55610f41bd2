"""Charts as pictures: on their own ground, and readable in grey and on the smallest phone."""

import io
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from PIL import Image, ImageDraw, ImageFont

from bot.engine.cards import Chart, MorningsChart, NightsChart, Spread, SpreadChart

# A phone 320 px wide shows it about 200 px wide, and at most 280 high.
WIDTH, MARGIN, TEXT_SIZE = 440, 10, 24
_INNER = WIDTH - 2 * MARGIN
_LINE, _GAP = 28, 6
_ALL_BARS, _TALLEST_BAR = 184, 70  # Discord shrinks a picture that is much taller than wide
_MOST_BARS = 50
_PAPER, _INK, _FAINT = "#f6f5f1", "#1c1d21", "#c9c8c2"
_BEST, _OTHER = "#2743c4", "#85888f"
# From the worst state to the best. They differ in darkness, and every other one is striped.
_STATES = ("#1c1d21", "#b3392d", "#e0a030", "#9db7e8", "#d5ecd0")
_IN_THE_FONT = str.maketrans({"−": "-", "–": "-", "×": "x", "→": "to", "·": "|", "’": "'"})


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Page:
    """Drawn from the top down, and cut to length at the end."""

    def __init__(self, most_height: int) -> None:
        self._image = Image.new("RGB", (WIDTH, most_height), _PAPER)
        self.pen, self.y = ImageDraw.Draw(self._image), MARGIN - 4

    def width(self, text: str, size: int = TEXT_SIZE) -> float:
        return _font(size).getlength(text.translate(_IN_THE_FONT))

    def write(
        self, x: float, text: str, anchor: str = "la", room: float = _INNER, size: int = TEXT_SIZE
    ) -> None:
        while self.width(text, size) > room and len(text) > 4:
            text = text.removesuffix("...")[:-1] + "..."
        self.pen.text((x, self.y), text.translate(_IN_THE_FONT), _INK, _font(size), anchor)

    def title(self, text: str) -> None:
        if text:
            self.write(MARGIN, text, size=26)
            self.y += _LINE + _GAP

    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.crop((0, 0, WIDTH, self.y)).save(file, "PNG", compress_level=1)
        return file.getvalue()


class _Scale:
    """HP in bars of `step` points. The last bar is full HP alone, however wide the others are."""

    def __init__(self, chart: SpreadChart) -> None:
        spreads = [spread for panel in chart.panels.values() for spread in panel]
        reached = [hp for spread in spreads for hp in spread.chances]
        self.low, self.high = min([chart.now, *reached]), max([chart.full, *reached])
        self.step = max(1, -(-(self.high - self.low) // _MOST_BARS))
        self.bars = -(-(self.high - self.low) // self.step) + 1
        self.pitch = _INNER / self.bars

    def bar(self, hp: int) -> int:
        return self.bars - 1 if hp == self.high else (hp - self.low) // self.step

    def middle(self, hp: int) -> float:
        return MARGIN + (self.bar(hp) + 0.5) * self.pitch


def _in_words(spread: Spread, full: int) -> str:
    mean = f"~{sum(hp * chance for hp, chance in spread.chances.items()):.0f} HP"
    whole = spread.chances.get(full, 0)
    if set(spread.chances) == {full}:
        return "full HP"
    return f"{mean}, {min(whole, 0.99):.0%} full" if whole >= 0.01 else mean


def _spread(page: _Page, scale: _Scale, spread: Spread, height: int) -> None:
    mean = _in_words(spread, scale.high)
    label = f"Best: {spread.label}" if spread.best else spread.label
    page.write(MARGIN, label, room=_INNER - page.width(mean) - _GAP)
    page.write(WIDTH - MARGIN, mean, "ra")
    heights = [0.0] * scale.bars
    for hp, chance in spread.chances.items():
        heights[scale.bar(hp)] += chance
    floor, tallest = page.y + _LINE + height, max(heights)
    half = min(scale.pitch / 2 - 1, 30)
    for bar, chance in enumerate(heights):
        if chance >= 0.0005:
            x, top = MARGIN + (bar + 0.5) * scale.pitch, floor - max(3, height * chance / tallest)
            page.pen.rectangle((x - half, top, x + half, floor), _BEST if spread.best else _OTHER)
    page.pen.line((MARGIN, floor, WIDTH - MARGIN, floor), _INK, 2)
    page.y = floor + _GAP


def _axis(page: _Page, scale: _Scale, chart: SpreadChart) -> None:
    marks = {scale.high: f"{scale.high} full", chart.now: f"{chart.now} now"}
    span = scale.high - scale.low
    every = next(n for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000) if span <= 7 * n)
    for hp in range(-(-scale.low // every) * every, scale.high, every):
        marks.setdefault(hp, str(hp))
    taken: list[tuple[float, float]] = []
    for hp, text in marks.items():
        x, width = scale.middle(hp), page.width(text)
        left = min(max(MARGIN, x - width / 2), WIDTH - MARGIN - width)
        if all(left > end + 2 * _GAP or left + width < start - 2 * _GAP for start, end in taken):
            taken.append((left, left + width))
            page.pen.line((x, page.y - _GAP, x, page.y), _INK, 2)
            page.write(left, text)
    page.y += _LINE + _GAP


def _spreads(chart: SpreadChart) -> bytes:
    rows = sum(map(len, chart.panels.values()))
    height = min(_TALLEST_BAR, _ALL_BARS // max(1, rows))
    page = _Page((rows + 2 * len(chart.panels)) * (_LINE + height + _GAP) + MARGIN)
    scale = _Scale(chart)
    for title, panel in chart.panels.items():
        page.title(title)
        for spread in panel:
            _spread(page, scale, spread, height)
        _axis(page, scale, chart)
    return page.png()


def _patch(page: _Page, box: tuple[float, float, float, float], state: int, states: int) -> None:
    left, top, right, bottom = box
    shade = round(state * (len(_STATES) - 1) / max(1, states - 1))
    page.pen.rectangle(box, _STATES[shade])
    if state % 2:
        for y in range(int(top) + 5, int(bottom), 10):
            page.pen.line((left, y, right, y), _PAPER, 3)
    page.pen.rectangle(box, outline=_INK)


def _legend(page: _Page, states: Sequence[str]) -> None:
    x: float = MARGIN
    for number, state in enumerate(states):
        width = 32 + page.width(state)
        if x + width > WIDTH - MARGIN and number:
            x, page.y = MARGIN, page.y + _LINE
        _patch(page, (x, page.y + 2, x + 24, page.y + 26), number, len(states))
        page.write(x + 32, state)
        x += width + 3 * _GAP
    page.y += _LINE + _GAP


def _grid(page: _Page, across: str) -> tuple[int, int, int]:
    """Draw a scale from 0 to 100%, and return its left, top and height."""
    left, height, top = MARGIN + 76, 170, page.y + 12
    for share in (0, 0.5, 1):
        y = top + height * (1 - share)
        page.pen.line((left, y, WIDTH - MARGIN, y), _FAINT, 2)
        page.y = int(y)
        page.write(left - 8, f"{share:.0%}", "rm")
    page.y = top + height + 16
    page.write(MARGIN, across)
    return left, top, height


def _columns(page: _Page, nights: Sequence[Sequence[float]]) -> None:
    left, top, height = _grid(page, "Night")
    pitch = (WIDTH - MARGIN - left) / max(1, len(nights))
    half, every = min(pitch * 0.4, 50), int(44 // pitch) + 1
    for night, chances in enumerate(nights):
        x = left + (night + 0.5) * pitch
        edges = [top + height * (1 - below) for below in accumulate(chances, initial=0.0)]
        for state, chance in enumerate(chances):
            if chance >= 0.005:
                _patch(
                    page, (x - half, edges[state + 1], x + half, edges[state]), state, len(chances)
                )
        if night % every == 0:
            page.write(x, str(night + 1), "ma")
    page.y += _LINE + _GAP


def _nights(chart: NightsChart) -> bytes:
    page = _Page(300 * len(chart.panels) + _LINE * len(chart.states) + 2 * MARGIN)
    for title, nights in chart.panels.items():
        page.title(title)
        _columns(page, nights)
    _legend(page, chart.states)
    return page.png()


def _trace(page: _Page, points: Sequence[tuple[float, float]], is_last: bool) -> None:
    """Draw a line: dark with dots if it is the last, and else with rings that show round those."""
    colour, radius = (_BEST, 6) if is_last else (_OTHER, 11)
    page.pen.line(points, colour, 5 if is_last else 3)
    for x, y in points:
        box = (x - radius, y - radius, x + radius, y + radius)
        page.pen.ellipse(box, colour if is_last else _PAPER, colour, 3)


def _mornings(chart: MorningsChart) -> bytes:
    page = _Page(300 + _LINE * len(chart.lines))
    page.title(chart.title)
    left, top, height = _grid(page, "Day")
    days = max(map(len, chart.lines.values()))
    across = [left + (day + 0.5) * (WIDTH - MARGIN - left) / days for day in range(days)]
    for day, x in enumerate(across, 1):
        page.write(x, str(day), "ma")
    page.y += _GAP
    for number, (name, shares) in enumerate(chart.lines.items(), 1):
        is_last = number == len(chart.lines)
        heights = [top + height * (1 - min(1, share)) for share in shares]
        _trace(page, list(zip(across, heights, strict=True)), is_last)
        page.y += _LINE
        _trace(page, [(MARGIN + x, page.y + 14) for x in (12, 52)], is_last)
        page.write(left, name, room=WIDTH - MARGIN - left)
    page.y += _LINE + _GAP
    return page.png()


def png(chart: Chart) -> bytes:
    if isinstance(chart, MorningsChart):
        return _mornings(chart)
    return _spreads(chart) if isinstance(chart, SpreadChart) else _nights(chart)
