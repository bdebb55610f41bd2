"""Drawing charts as opaque PNG images that are readable in grey and on the smallest phone."""

import io
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from PIL import Image, ImageDraw, ImageFont

from bot.engine.cards import Chart, MorningsChart, NightsChart, Spread, SpreadChart

# A phone 320 px wide shows it about 200 px wide, and at most 280 high.
WIDTH, MARGIN, TEXT_SIZE = 440, 10, 24
_INNER_WIDTH = WIDTH - 2 * MARGIN
_LINE_HEIGHT, _GAP = 28, 6
_TOTAL_BAR_HEIGHT, _TALLEST_BAR = 184, 70  # Discord shrinks a picture that is much taller than wide
_MAX_BARS = 50
_PAPER, _INK, _FAINT = "#f6f5f1", "#1c1d21", "#c9c8c2"
_BEST, _OTHER = "#2743c4", "#85888f"
# From the worst state to the best. They differ in darkness, and every other one is striped.
_STATE_COLOURS = ("#1c1d21", "#b3392d", "#e0a030", "#9db7e8", "#d5ecd0")
_ASCII_SUBSTITUTES = str.maketrans({"−": "-", "–": "-", "×": "x", "→": "to", "·": "|", "’": "'"})


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


class _Canvas:
    """An image that is drawn from the top down, and cropped at `y` when it is finished."""

    def __init__(self, max_height: int) -> None:
        self._image = Image.new("RGB", (WIDTH, max_height), _PAPER)
        self.pen, self.y = ImageDraw.Draw(self._image), MARGIN - 4

    def text_width(self, text: str, size: int = TEXT_SIZE) -> float:
        return _font(size).getlength(text.translate(_ASCII_SUBSTITUTES))

    def write(
        self,
        x: float,
        text: str,
        anchor: str = "la",
        room: float = _INNER_WIDTH,
        size: int = TEXT_SIZE,
    ) -> None:
        """Write text at the current `y`, with an ellipsis if it is wider than `room`."""
        while self.text_width(text, size) > room and len(text) > 4:
            text = text.removesuffix("...")[:-1] + "..."
        self.pen.text((x, self.y), text.translate(_ASCII_SUBSTITUTES), _INK, _font(size), anchor)

    def write_title(self, text: str) -> None:
        if text:
            self.write(MARGIN, text, size=26)
            self.y += _LINE_HEIGHT + _GAP

    def to_png(self) -> bytes:
        file = io.BytesIO()
        self._image.crop((0, 0, WIDTH, self.y)).save(file, "PNG", compress_level=1)
        return file.getvalue()


class _HpScale:
    """HP in bars of `step` points. The last bar is full HP alone, however wide the others are."""

    def __init__(self, chart: SpreadChart) -> None:
        spreads = [spread for panel in chart.panels.values() for spread in panel]
        reached = [hp for spread in spreads for hp in spread.chances]
        self.low, self.high = min([chart.now, *reached]), max([chart.full, *reached])
        self.step = max(1, -(-(self.high - self.low) // _MAX_BARS))
        self.bars = -(-(self.high - self.low) // self.step) + 1
        self.pitch = _INNER_WIDTH / self.bars

    def bar_index(self, hp: int) -> int:
        return self.bars - 1 if hp == self.high else (hp - self.low) // self.step

    def centre_x(self, hp: int) -> float:
        return MARGIN + (self.bar_index(hp) + 0.5) * self.pitch


def _format_mean_and_full_chance(spread: Spread, full_hp: int) -> str:
    mean = f"~{sum(hp * chance for hp, chance in spread.chances.items()):.0f} HP"
    full_chance = spread.chances.get(full_hp, 0)
    if set(spread.chances) == {full_hp}:
        return "full HP"
    return f"{mean}, {min(full_chance, 0.99):.0%} full" if full_chance >= 0.01 else mean


def _draw_hp_histogram(canvas: _Canvas, scale: _HpScale, spread: Spread, height: int) -> None:
    mean = _format_mean_and_full_chance(spread, scale.high)
    label = f"Best: {spread.label}" if spread.best else spread.label
    canvas.write(MARGIN, label, room=_INNER_WIDTH - canvas.text_width(mean) - _GAP)
    canvas.write(WIDTH - MARGIN, mean, "ra")
    heights = [0.0] * scale.bars
    for hp, chance in spread.chances.items():
        heights[scale.bar_index(hp)] += chance
    floor, tallest = canvas.y + _LINE_HEIGHT + height, max(heights)
    half = min(scale.pitch / 2 - 1, 30)
    for bar, chance in enumerate(heights):
        if chance >= 0.0005:
            x, top = MARGIN + (bar + 0.5) * scale.pitch, floor - max(3, height * chance / tallest)
            canvas.pen.rectangle((x - half, top, x + half, floor), _BEST if spread.best else _OTHER)
    canvas.pen.line((MARGIN, floor, WIDTH - MARGIN, floor), _INK, 2)
    canvas.y = floor + _GAP


def _draw_hp_axis(canvas: _Canvas, scale: _HpScale, chart: SpreadChart) -> None:
    marks = {scale.high: f"{scale.high} full", chart.now: f"{chart.now} now"}
    span = scale.high - scale.low
    every = next(n for n in (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000) if span <= 7 * n)
    for hp in range(-(-scale.low // every) * every, scale.high, every):
        marks.setdefault(hp, str(hp))
    taken: list[tuple[float, float]] = []
    for hp, text in marks.items():
        x, width = scale.centre_x(hp), canvas.text_width(text)
        left = min(max(MARGIN, x - width / 2), WIDTH - MARGIN - width)
        if all(left > end + 2 * _GAP or left + width < start - 2 * _GAP for start, end in taken):
            taken.append((left, left + width))
            canvas.pen.line((x, canvas.y - _GAP, x, canvas.y), _INK, 2)
            canvas.write(left, text)
    canvas.y += _LINE_HEIGHT + _GAP


def _render_spread_chart(chart: SpreadChart) -> bytes:
    rows = sum(map(len, chart.panels.values()))
    height = min(_TALLEST_BAR, _TOTAL_BAR_HEIGHT // max(1, rows))
    canvas = _Canvas((rows + 2 * len(chart.panels)) * (_LINE_HEIGHT + height + _GAP) + MARGIN)
    scale = _HpScale(chart)
    for title, panel in chart.panels.items():
        canvas.write_title(title)
        for spread in panel:
            _draw_hp_histogram(canvas, scale, spread, height)
        _draw_hp_axis(canvas, scale, chart)
    return canvas.to_png()


def _draw_state_box(
    canvas: _Canvas, box: tuple[float, float, float, float], state: int, states: int
) -> None:
    """Fill a box with the shade and stripes of state number `state`, out of `states` in all."""
    left, top, right, bottom = box
    shade = round(state * (len(_STATE_COLOURS) - 1) / max(1, states - 1))
    canvas.pen.rectangle(box, _STATE_COLOURS[shade])
    if state % 2:
        for y in range(int(top) + 5, int(bottom), 10):
            canvas.pen.line((left, y, right, y), _PAPER, 3)
    canvas.pen.rectangle(box, outline=_INK)


def _draw_legend(canvas: _Canvas, states: Sequence[str]) -> None:
    x: float = MARGIN
    for number, state in enumerate(states):
        width = 32 + canvas.text_width(state)
        if x + width > WIDTH - MARGIN and number:
            x, canvas.y = MARGIN, canvas.y + _LINE_HEIGHT
        _draw_state_box(canvas, (x, canvas.y + 2, x + 24, canvas.y + 26), number, len(states))
        canvas.write(x + 32, state)
        x += width + 3 * _GAP
    canvas.y += _LINE_HEIGHT + _GAP


def _draw_percent_grid(canvas: _Canvas, x_label: str) -> tuple[int, int, int]:
    """Draw a scale from 0 to 100%, and return its left, top and height."""
    left, height, top = MARGIN + 76, 170, canvas.y + 12
    for share in (0, 0.5, 1):
        y = top + height * (1 - share)
        canvas.pen.line((left, y, WIDTH - MARGIN, y), _FAINT, 2)
        canvas.y = int(y)
        canvas.write(left - 8, f"{share:.0%}", "rm")
    canvas.y = top + height + 16
    canvas.write(MARGIN, x_label)
    return left, top, height


def _draw_night_columns(canvas: _Canvas, nights: Sequence[Sequence[float]]) -> None:
    left, top, height = _draw_percent_grid(canvas, "Night")
    pitch = (WIDTH - MARGIN - left) / max(1, len(nights))
    half, every = min(pitch * 0.4, 50), int(44 // pitch) + 1
    for night, chances in enumerate(nights):
        x = left + (night + 0.5) * pitch
        edges = [top + height * (1 - below) for below in accumulate(chances, initial=0.0)]
        for state, chance in enumerate(chances):
            if chance >= 0.005:
                box = (x - half, edges[state + 1], x + half, edges[state])
                _draw_state_box(canvas, box, state, len(chances))
        if night % every == 0:
            canvas.write(x, str(night + 1), "ma")
    canvas.y += _LINE_HEIGHT + _GAP


def _render_nights_chart(chart: NightsChart) -> bytes:
    canvas = _Canvas(300 * len(chart.panels) + _LINE_HEIGHT * len(chart.states) + 2 * MARGIN)
    for title, nights in chart.panels.items():
        canvas.write_title(title)
        _draw_night_columns(canvas, nights)
    _draw_legend(canvas, chart.states)
    return canvas.to_png()


def _draw_series(canvas: _Canvas, points: Sequence[tuple[float, float]], is_last: bool) -> None:
    """Draw a line through the points, marked with rings or, if `is_last`, with smaller dots."""
    colour, radius = (_BEST, 6) if is_last else (_OTHER, 11)
    canvas.pen.line(points, colour, 5 if is_last else 3)
    for x, y in points:
        box = (x - radius, y - radius, x + radius, y + radius)
        canvas.pen.ellipse(box, colour if is_last else _PAPER, colour, 3)


def _render_mornings_chart(chart: MorningsChart) -> bytes:
    canvas = _Canvas(300 + _LINE_HEIGHT * len(chart.lines))
    canvas.write_title(chart.title)
    left, top, height = _draw_percent_grid(canvas, "Day")
    days = max(map(len, chart.lines.values()))
    across = [left + (day + 0.5) * (WIDTH - MARGIN - left) / days for day in range(days)]
    for day, x in enumerate(across, 1):
        canvas.write(x, str(day), "ma")
    canvas.y += _GAP
    for number, (name, shares) in enumerate(chart.lines.items(), 1):
        is_last = number == len(chart.lines)
        heights = [top + height * (1 - min(1, share)) for share in shares]
        _draw_series(canvas, list(zip(across, heights, strict=True)), is_last)
        canvas.y += _LINE_HEIGHT
        _draw_series(canvas, [(MARGIN + x, canvas.y + 14) for x in (12, 52)], is_last)
        canvas.write(left, name, room=WIDTH - MARGIN - left)
    canvas.y += _LINE_HEIGHT + _GAP
    return canvas.to_png()


def render_png(chart: Chart) -> bytes:
    if isinstance(chart, MorningsChart):
        return _render_mornings_chart(chart)
    if isinstance(chart, SpreadChart):
        return _render_spread_chart(chart)
    return _render_nights_chart(chart)
