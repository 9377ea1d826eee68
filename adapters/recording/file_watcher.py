"""Which memory and identity files are watched, and which of them have changed."""

import os
import stat
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

IDENTITY_FILES = (
    "SOUL.md",
    "IDENTITY.md",
    "AGENTS.md",
    "CLAUDE.md",
    "CLAUDE.local.md",
    "GEMINI.md",
)
DEFAULT_PATHS = ("MEMORY.md", "USER.md", *IDENTITY_FILES, "memory")
MAX_BYTES = 4 * 2**20

_MARKDOWN = (".md", ".markdown", ".mdx")
_CLOCK_STEP_NS = 50_000_000


class FileWatcher:
    """Watches each file named, and the Markdown under each folder. They need not exist yet.

    If a file cannot be read, its last version stands, and `new_problems` says why.
    """

    def __init__(self, paths: Sequence[Path] | None = None) -> None:
        named = DEFAULT_PATHS if paths is None else paths
        self._paths = [os.path.normpath(Path.cwd() / path) for path in named]
        self._stamps: dict[str, tuple[int, ...]] = {}
        self._hashes: dict[str, int] = {}
        self._problems: dict[str, str] = {}
        self._reported: set[str] = set()

    def covers(self, file: Path | str) -> bool:
        return _is_among(os.path.normpath(file), self._paths)

    def covers_by_any_name(self, file: str) -> bool:
        """Like `covers`, for a path that may be relative, begin with `~` or go through a link."""
        if "\0" in file:
            return False
        path = Path.cwd() / os.path.expanduser(file)  # noqa: PTH111 (Path's raises for `~nobody`)
        watched = list(map(os.path.realpath, self._paths))
        return self.covers(path) or _is_among(os.path.realpath(path), watched)

    def changed(self) -> dict[str, str | None]:
        """Return the text of each file that is new or changed, and None for each that is gone."""
        found = {file: status for path in self._paths for file, status in _files(path)}
        links = [file for file in self._paths if file in found and os.path.islink(file)]  # noqa: PTH114
        for link in links:  # as CLAUDE.md often is, to AGENTS.md
            if os.path.realpath(link) in found:
                del found[link]
        changes: dict[str, str | None] = dict.fromkeys(self._hashes.keys() - found.keys())
        for gone in changes:
            del self._hashes[gone], self._stamps[gone]
        for file, status in found.items():
            text = self._read(file, status)
            if text is not None and self._hashes.get(file) != hash(text):
                changes[file], self._hashes[file] = text, hash(text)
        return changes

    def new_problems(self) -> list[str]:
        """Return a message for each file that could not be read, once."""
        new = sorted(self._problems.keys() - self._reported)
        self._reported.update(new)
        return [f"{file} cannot be watched: {self._problems[file]}" for file in new]

    def _read(self, file: str, status: os.stat_result) -> str | None:
        stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
        if self._stamps.get(file) == stamp:
            return None
        # A second write within one step of the file system's clock leaves the stamp as it is.
        is_settled = time.time_ns() - status.st_ctime_ns > _CLOCK_STEP_NS
        self._stamps[file] = stamp if is_settled else ()
        try:
            if status.st_size <= MAX_BYTES:
                return Path(file).read_text(encoding="utf-8-sig")
            self._problems[file] = f"it is larger than {MAX_BYTES // 2**20} MiB"
        except UnicodeDecodeError:
            self._problems[file] = "it is not UTF-8"
        except OSError as error:
            self._problems[file] = str(error.strerror)
        return None


def _is_among(file: str, watched: Sequence[str]) -> bool:
    return file in watched or (
        file.lower().endswith(_MARKDOWN)
        and file.startswith(tuple(folder + os.sep for folder in watched))
    )


def _files(path: str) -> Iterator[tuple[str, os.stat_result]]:
    try:
        status = os.stat(path)  # noqa: PTH116 (it runs for every call, and Path is slower)
    except OSError:
        return
    if stat.S_ISREG(status.st_mode):
        yield path, status
    elif stat.S_ISDIR(status.st_mode):
        for folder, _, names in os.walk(path):
            for name in sorted(names):
                if name.lower().endswith(_MARKDOWN):
                    yield from _files(folder + os.sep + name)
