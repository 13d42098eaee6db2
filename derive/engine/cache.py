"""Answers from earlier runs. Whatever goes wrong here costs time and nothing else."""

from __future__ import annotations

import hashlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from derive.version import __version__

MOST_ANSWERS = 200_000  # the oldest are dropped beyond this
SECONDS_BETWEEN_SAVES = 2.0
SECONDS_FOR_A_LOCK = 1.0


def default_path() -> Path:
    if folder := os.environ.get("XDG_CACHE_HOME"):  # on every system, which platformdirs does not promise
        return Path(folder, "derive", "answers.sqlite")
    from platformdirs import user_cache_path

    return user_cache_path("derive", appauthor=False) / "answers.sqlite"


def fingerprint(package: Path) -> str:
    """Changes with the release, with any edit of the package's source or data, and with the libraries that decide."""
    files = []
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        files += [os.path.join(folder, name) for name in names if name.endswith((".py", ".toml"))]
    files += [spec.origin for name in ("flint", "sympy") if (spec := find_spec(name)) and spec.origin]
    stamps = []
    for file in sorted(files):
        with suppress(OSError):  # such as the dangling link by which an editor locks a file
            status = os.stat(file)
            stamps.append((status.st_size, status.st_mtime_ns))
    return _digest(__version__, repr(stamps)).hex()


@cache
def product_version() -> str:
    return fingerprint(Path(__file__).parent.parent)


def _digest(*parts: str) -> bytes:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).digest()[:16]


class Cache:
    """Text by key, for one version of the product. The file is open only during a load or a save."""

    def __init__(self, path: Path | None = None, version: str | None = None) -> None:
        self._path = path or default_path()
        self._version = version or product_version()
        self._unsaved: list[tuple[bytes, bytes, bytes]] = []
        self._saved_at = time.monotonic()

    def load(self, keys: Iterable[str]) -> dict[str, str]:
        found = {}
        query = "select cast(answer as blob), cast(seal as blob) from answers where key = ?"
        with self._forgiving(), self._open() as database:
            for key in keys:
                if row := database.execute(query, (_digest(self._version, key),)).fetchone():
                    text = (row[0] or b"").decode(errors="replace")
                    # SQLite does not notice a changed byte inside a value, and that could change a verdict.
                    if row[1] == _digest(key, text):
                        found[key] = text
        return found

    def store(self, key: str, text: str) -> None:
        self._unsaved.append((_digest(self._version, key), text.encode(errors="replace"), _digest(key, text)))
        if time.monotonic() > self._saved_at + SECONDS_BETWEEN_SAVES:
            self.save()

    def save(self) -> None:
        if not self._unsaved:
            return
        with self._forgiving(), self._open() as database:
            database.executemany("insert or replace into answers values (?, ?, ?)", self._unsaved)
            database.execute("delete from answers where rowid <= (select max(rowid) from answers) - ?", (MOST_ANSWERS,))
            database.commit()
        self._unsaved.clear()
        self._saved_at = time.monotonic()

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._path, timeout=SECONDS_FOR_A_LOCK)) as database:
            database.execute("pragma synchronous = off")
            database.execute("pragma journal_mode = wal")
            database.execute("create table if not exists answers (key blob primary key, answer blob, seal blob)")
            yield database

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Give up quietly on any failure, and start afresh next time unless another run merely held the lock."""
        try:
            yield
        except OSError:
            pass
        except (sqlite3.Error, UnicodeError) as error:  # the latter when SQLite's message quotes damaged bytes
            if not getattr(error, "sqlite_errorname", "").startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                for suffix in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        os.unlink(f"{self._path}{suffix}")
