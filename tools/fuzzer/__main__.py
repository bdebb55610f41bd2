"""Search every text option, form, autocomplete and upload for the input that costs the bot most.

Times are CPU time in SimCord, and include its own work. Exits with 1 if the bot crashed, ran out
of memory or hung.
"""

import argparse
import asyncio
import logging
import resource
import sys
import tempfile
from collections import defaultdict
from itertools import product
from logging.handlers import BufferingHandler
from pathlib import Path
from random import Random

from bot.catalogue import RULESETS
from bot.engine.state import MAX_CHARACTERS
from tests.support.table import World
from tools.fuzzer import files, finds, scenes, search, targets
from tools.fuzzer.stage import Stage

MOST_MEMORY = 2**30
KEPT = 2  # of each kind from each scene


async def fuzz(path, ruleset, resting, arguments):
    """Return each target's costliest find in one scene, worst first."""
    async with World(path) as world:
        world.env.settle_timeout = search.MOST_SECONDS
        stage, random, found = Stage(world), Random(arguments.seed), []
        await stage.set_scene(ruleset, resting, arguments.characters)
        known = [*scenes.names(arguments.characters), scenes.HURT, scenes.DYING, scenes.HEALER]
        note = path.with_name("last-step.txt")
        for target in await targets.discover(stage):
            if arguments.only in target.name:
                step, seconds = await search.costliest(
                    stage, target, random, arguments.tries, known, note
                )
                found.append(
                    finds.Find(ruleset, resting, target.name, step, round(seconds * 1000, 1))
                )
        # Xceptional reads no rules or characters from files, and a rest would only be asked about.
        for name, make in files.TARGETS.items() if ruleset != "xceptional" and not resting else ():
            if arguments.only in name:
                step, seconds = await search.costliest_file(
                    stage, make, random, arguments.tries, note
                )
                found.append(finds.Find(ruleset, resting, name, step, round(seconds * 1000, 1)))
        return sorted(found, key=lambda find: -find.ms)


def _worst_of_each_kind(found):
    kinds = defaultdict(list)
    for find in found:
        step = find.step
        if all(isinstance(value, str | int) for value in step.options.values()):  # can be saved
            kind = find.target if step.file else (step.typing is None, step.answers is None)
            kinds[kind].append(find)
    return [find for of_a_kind in kinds.values() for find in of_a_kind[:KEPT]]


def main():
    keys = [ruleset.key for ruleset in RULESETS]
    parser = argparse.ArgumentParser(prog="python -m tools.fuzzer", description=__doc__)
    parser.add_argument("--tries", type=int, default=30, help="for each target in each scene")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="search the targets whose names hold this")
    parser.add_argument("--ruleset", choices=keys, action="append")
    parser.add_argument("--characters", type=int, default=MAX_CHARACTERS)
    parser.add_argument("--save", type=Path, nargs="?", const=finds.SAVED, help="the worst finds")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    crashes = BufferingHandler(sys.maxsize)
    crashes.setLevel(logging.ERROR)
    logging.basicConfig(level=logging.ERROR, handlers=[crashes, logging.StreamHandler()])
    kept = []
    with tempfile.TemporaryDirectory(prefix="respite-fuzzer-") as folder:
        print(f"If a step hangs, it is in {folder}/last-step.txt.")
        for ruleset, resting in product(arguments.ruleset or keys, (False, True)):
            path = Path(folder, f"{ruleset}-{resting}.db")
            found = asyncio.run(fuzz(path, ruleset, resting, arguments))
            print(f"\n{ruleset}{', resting' if resting else ''}: {len(found)} targets")
            for find in found[:10]:
                print(f"{find.ms:7.1f} ms  {find.target}  {ascii(find.step)[5:150]}", flush=True)
            kept += _worst_of_each_kind(found)
    if arguments.save:
        earlier = finds.load(arguments.save) if arguments.save.exists() else []
        rulesets = arguments.ruleset or keys
        others = [f for f in earlier if f.ruleset not in rulesets or arguments.only not in f.target]
        finds.save(others + kept, arguments.save)
    sys.exit(1 if crashes.buffer else 0)


if __name__ == "__main__":
    main()
