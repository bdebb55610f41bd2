"""Climbing towards the costliest text for one target."""

import faulthandler
import gc
from contextlib import suppress

from msgspec.structs import replace

from tools.fuzzer import texts
from tools.fuzzer.stage import Unplayable

MOST_SECONDS = 60
_PROBES = 40
_NONSENSE = "7%7"


async def cost(stage, step, note):
    """Return a step's CPU time. One that hangs ends the process, with `note` holding the step."""
    note.write_text(ascii(step))
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True, file=2)
    seconds = 0.0
    gc.disable()  # or collecting SimCord's old messages would count against the bot
    with suppress(Unplayable):
        await stage.play(step)
        seconds = stage.seconds
    gc.enable()
    faulthandler.cancel_dump_traceback_later()
    await stage.put_back()
    return seconds


def _with_other_options(random, target):
    options = dict(target.step.options)
    for option, values in target.others.items():
        if option in options or random.random() < 0.4:
            options[option] = random.choice(values)
    return replace(target.step, options=options) if target.others else target.step


async def _settings(stage, target, random):
    """Return steps whose other options let the text be read, as shown by a refusal quoting it."""
    if target.step.typing or len(target.others) < 2:
        return [_with_other_options(random, target) for _ in range(_PROBES)]
    steps, reaching = [], []
    for _ in range(_PROBES):
        steps.append(target.holding(_with_other_options(random, target), _NONSENSE))
        if _NONSENSE in await stage.play(steps[-1]):
            reaching.append(steps[-1])
        await stage.put_back()
    return reaching or steps


async def costliest(stage, target, random, tries, known, note):
    """Return the costliest step found, and its time. The first half of the tries are all new."""
    settings, worst, most = await _settings(stage, target, random), None, -1.0
    for attempt in range(tries):
        if worst is None or attempt < tries / 2:
            step, text = random.choice(settings), texts.fresh(random, target.longest, known)
        else:
            step = worst if random.random() < 0.7 else random.choice(settings)
            text = texts.changed(random, target.text_in(worst), target.longest, known)
        step = target.holding(step, text)
        seconds = await cost(stage, step, note)
        if seconds > most:
            worst, most = step, seconds
    return worst, most


async def costliest_file(stage, make, random, tries, note):
    """Return the costliest of the steps that `make` comes up with, and its time."""
    steps = [make(random) for _ in range(tries)]
    costs = [(step, await cost(stage, step, note)) for step in steps]
    return max(costs, key=lambda pair: pair[1])
