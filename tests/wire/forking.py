"""`respite` forked from a process that has done its imports, which are most of a start's cost.

A fork is a process of its own, with its own signals, limits, files and exit status. It shares the
others' hash seed, and cannot be given settings that Python reads as it starts.
"""

import asyncio
import gc
import multiprocessing
import os
import runpy
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.wire.process import BOOT, Process

_SERVER = multiprocessing.get_context("forkserver")
# Not `bot.cli`, whose imports read the environment. Each fork imports `__main__`, and so pytest.
_SERVER.set_forkserver_preload(["bot.catalogue", "bot.client", "pytest", __name__])


def can_fork(argv: Sequence[str], env: Mapping[str, str]) -> bool:
    return Path(argv[0]).name == "respite" and not any(name.startswith("PYTHON") for name in env)


def _run_respite(argv, env, folder, log):
    gc.freeze()  # or the first collection would copy every page that is shared
    with log.open("ab") as out:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(out.fileno(), stream.fileno())
            stream.reconfigure(line_buffering=True)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    runpy.run_path(str(BOOT / "sitecustomize.py"))
    sys.argv = [os.fspath(argument) for argument in argv]
    from bot.cli import main

    main()


class _Child:
    """A `multiprocessing` process, with as much of the interface of asyncio's as is used."""

    def __init__(self, process) -> None:
        self._process, self.pid = process, process.pid

    @property
    def returncode(self) -> int | None:
        return self._process.exitcode

    async def wait(self) -> int:
        while self.returncode is None:
            await asyncio.sleep(0.005)
        return self.returncode

    def send_signal(self, number: int) -> None:
        if self.returncode is None:
            os.kill(self.pid, number)


class Fork(Process):
    @classmethod
    async def _spawn(cls, argv, env, folder, log):
        log.touch()
        process = _SERVER.Process(target=_run_respite, args=(argv, env, folder, log))
        process.start()
        return cls(_Child(process), log)
