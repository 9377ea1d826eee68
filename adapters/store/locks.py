"""Locks between processes. The system lets go of them when their holder dies."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from mindlog.events import MindlogError

_ATTEMPTS = 10
_RETRY_SECONDS = 0.01


class BranchHeldError(MindlogError):
    def __init__(self, branch: str) -> None:
        super().__init__(
            f"{branch} already has a runner",
            hint="`say` and `do` reach it from here; stop it first, or fork the branch",
        )


class Locks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def appending(self) -> Iterator[None]:
        """Writers take turns, so that a busy runner cannot outrace an operator for ever."""
        with self._opened("append") as descriptor:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield

    @contextmanager
    def running(self, branch: str) -> Iterator[None]:
        with self._opened(_runner_file(branch)) as descriptor:
            for _ in range(_ATTEMPTS):  # `is_running` holds the lock for an instant
                if _try_lock(descriptor, fcntl.LOCK_EX):
                    break
                time.sleep(_RETRY_SECONDS)
            else:
                raise BranchHeldError(branch)
            yield

    def is_running(self, branch: str) -> bool:
        if not (self._folder / _runner_file(branch)).exists():
            return False
        with self._opened(_runner_file(branch)) as descriptor:
            return not _try_lock(descriptor, fcntl.LOCK_SH)

    @contextmanager
    def _opened(self, name: str) -> Iterator[int]:
        path, flags = f"{self._folder}/{name}", os.O_RDWR | os.O_CREAT
        try:
            descriptor = os.open(path, flags, 0o600)
        except FileNotFoundError:
            self._folder.mkdir(0o700, exist_ok=True)
            descriptor = os.open(path, flags, 0o600)
        try:
            yield descriptor
        finally:
            os.close(descriptor)


def _runner_file(branch: str) -> str:
    return "runner-" + sha256(branch.encode()).hexdigest()[:24]


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
