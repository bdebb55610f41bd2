"""The bot as a real process. Linux only, for /proc."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from tests.wire.model import TOKEN

BOOT = Path(__file__).parent / "boot"
_DATA_HOMES = tempfile.TemporaryDirectory(prefix="respite-data-")


class Process:
    def __init__(self, child: asyncio.subprocess.Process, log: Path) -> None:
        self.child, self._log = child, log

    @classmethod
    async def start(
        cls, argv: Sequence[str], env: Mapping[str, str], folder: Path, port: int
    ) -> "Process":
        """It gets PATH and `env`, and `folder` as the user's data folder unless `env` has one."""
        data_home = Path(tempfile.mkdtemp(dir=_DATA_HOMES.name))
        (data_home / "respite").symlink_to(folder.resolve())
        env = {"XDG_DATA_HOME": str(data_home), **env}
        full = {"PATH": os.environ["PATH"], "DISCORD_TOKEN": TOKEN, "PYTHONUNBUFFERED": "1", **env}
        full |= {"PYTHONPATH": str(BOOT), "WIRE_PORT": str(port)}
        log = folder / f"bot-{len(list(folder.glob('bot-*.log')))}.log"
        return await cls._spawn(argv, full, folder, log)

    @classmethod
    async def _spawn(cls, argv, env, folder, log):
        with log.open("wb") as out:
            child = await asyncio.create_subprocess_exec(
                *argv,
                env=env,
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


class Terminal(Process):
    """A process on a pseudo-terminal of its own. `log` is all that the screen has shown."""

    @classmethod
    async def _spawn(cls, argv, env, folder, log):
        ours, theirs = os.openpty()
        child = await asyncio.create_subprocess_exec(
            *argv, env=env, cwd=folder, preexec_fn=lambda: os.login_tty(theirs)
        )
        os.close(theirs)
        log.touch()
        terminal = cls(child, log)
        terminal._keys, terminal._closed = ours, asyncio.Event()
        asyncio.get_running_loop().add_reader(ours, terminal._show)
        return terminal

    def _show(self) -> None:
        try:
            with self._log.open("ab") as log:
                log.write(os.read(self._keys, 65536))
        except OSError:  # the process has gone
            self.close()

    def close(self) -> None:
        """Close the window."""
        asyncio.get_running_loop().remove_reader(self._keys)
        os.close(self._keys)
        self._closed.set()

    def type(self, keys: str) -> None:
        os.write(self._keys, keys.encode())

    async def answer(self, keys: str) -> None:
        """Wait for a prompt, type at it, and wait for the screen to move on."""
        async with asyncio.timeout(60):
            while not self.log.endswith("): "):
                assert self.child.returncode is None, self.log
                await asyncio.sleep(0.02)
            shown = self.log
            self.type(keys)
            while self.log == shown:
                await asyncio.sleep(0.02)

    async def wait(self, timeout: float = 30) -> int:
        await asyncio.wait_for(self._closed.wait(), timeout)
        return await super().wait(timeout)
