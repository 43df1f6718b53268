"""A detached process group, known by its pid file.

The group's members inherit a lock on that file. So a stale file is never mistaken for a running
process, whoever has its number now, and nginx's workers are found after their master has died.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import time
from pathlib import Path

from . import ClusterError


class Process:
    def __init__(self, cluster: Path, name: str) -> None:
        self.name = name
        self.folder = cluster / name
        self.log = cluster / f"{name}.log"
        self.output = cluster / f"{name}.out"
        self._pid_file = cluster / f"{name}.pid"

    def _group(self) -> int | None:
        try:
            with self._pid_file.open() as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                except BlockingIOError:
                    return int(file.read())
        except (FileNotFoundError, ValueError):
            pass
        return None

    def pid(self) -> int | None:
        """The main process, if it is running."""
        group = self._group()
        try:
            state = Path(f"/proc/{group}/stat").read_text().rpartition(") ")[2]
        except (FileNotFoundError, ProcessLookupError):
            return None
        return None if state.startswith("Z") else group

    def launch(self, command: list[str]) -> None:
        with self._pid_file.open("w") as pid_file, self.output.open("w") as output:
            fcntl.flock(pid_file, fcntl.LOCK_EX)
            child = subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                start_new_session=True, pass_fds=[pid_file.fileno()])
            print(child.pid, file=pid_file)

    def _end(self, how: signal.Signals, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        if group := self._group():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(group, how)
        while self._group():
            if time.monotonic() > deadline:
                return False
            time.sleep(0.02)
        self._pid_file.unlink(missing_ok=True)
        return True

    def kill(self) -> None:
        if not self._end(signal.SIGKILL, 30):
            raise ClusterError(f"{self.name} (process {self._group()}) does not end")

    def stop(self, patience_seconds: float) -> None:
        if not self._end(signal.SIGTERM, patience_seconds):
            self.kill()
