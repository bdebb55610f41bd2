"""The bot as a real process. Linux only, for /proc."""

import asyncio
import contextlib
import os
import signal
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.wire.model import TOKEN


class Process:
    def __init__(self, child: asyncio.subprocess.Process, log: Path) -> None:
        self.child, self._log = child, log

    @classmethod
    async def start(
        cls, argv: Sequence[str], env: Mapping[str, str], folder: Path, port: int
    ) -> "Process":
        """It gets PATH and `env`, and no other variable."""
        full = {"PATH": os.environ["PATH"], "DISCORD_TOKEN": TOKEN, "PYTHONUNBUFFERED": "1", **env}
        full |= {"PYTHONPATH": str(Path(__file__).parent / "boot"), "WIRE_PORT": str(port)}
        log = folder / f"bot-{len(list(folder.glob('bot-*.log')))}.log"
        with log.open("wb") as out:
            child = await asyncio.create_subprocess_exec(
                *argv,
                env=full,
                cwd=folder,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=out,
                stderr=out,
            )
        return cls(child, log)

    @property
    def log(self) -> str:
        return self._log.read_text(errors="replace")

    async def wait(self, timeout: float = 30) -> int:
        return await asyncio.wait_for(self.child.wait(), timeout)

    async def stop(self, number: int = signal.SIGTERM) -> int:
        with contextlib.suppress(ProcessLookupError):
            self.child.send_signal(number)
        return await self.wait()

    def rss_mb(self) -> float:
        pages = int(Path(f"/proc/{self.child.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
