"""`derive.toml`: the settings that hold for the files in its folder and below."""

from __future__ import annotations

import os
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from derive.results import EntryError, Result, results_in

FILE_NAME = "derive.toml"
KEYS = ("preamble", "exclude", "directives")
LIBRARY_KEYS = ("results", "models")


class SettingsError(ValueError):
    """The message names the file and what is wrong in it."""


class Settings(NamedTuple):
    folder: Path | None = None
    preamble: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    directives: tuple[str, ...] = ()
    results: tuple[Result, ...] = ()  # as they are written: `derive.engine.course` gives those that may be used

    def excludes(self, path: str) -> bool:
        """A pattern with a slash inside is a path from the settings' folder; any other is a name, at any depth."""
        if not self.folder or not self.exclude:
            return False
        parts = Path(os.path.relpath(path, self.folder)).parts
        prefixes = ["/".join(parts[: end + 1]) for end in range(len(parts))]
        for pattern in (pattern.replace("\\", "/").rstrip("/") for pattern in self.exclude):
            candidates = prefixes if "/" in pattern else parts
            plain = pattern.removeprefix("./").removeprefix("/")
            if any(fnmatch(name, form) for name in candidates for form in (plain, plain.replace("**/", ""))):
                return True
        return False


class SettingsFinder:
    """Finds the nearest `derive.toml` at or above a file's folder, reading each only once."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, Settings] = {}

    def for_file(self, path: str) -> Settings:
        return self._for_folder(Path(os.path.abspath(path)).parent)

    def _for_folder(self, folder: Path) -> Settings:
        if folder not in self._by_folder:
            if os.path.isfile(folder / FILE_NAME):
                self._by_folder[folder] = _read(folder / FILE_NAME)
            else:
                self._by_folder[folder] = Settings() if folder == folder.parent else self._for_folder(folder.parent)
        return self._by_folder[folder]


def _read(path: Path) -> Settings:
    import tomllib

    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise SettingsError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        backslash = "; write LaTeX in 'single quotes'" if "\\" in str(error) else ""
        raise SettingsError(f"{path}: {error}{backslash}") from None
    values = {}
    for key, value in table.items():
        if key in LIBRARY_KEYS:
            continue
        if key not in KEYS:
            raise SettingsError(f"{path}: unknown setting {key!r}; the settings are {', '.join(KEYS + LIBRARY_KEYS)}")
        entries = value if isinstance(value, list) else [value]
        if not all(isinstance(entry, str) for entry in entries):
            raise SettingsError(f"{path}: {key} must be a string or a list of strings")
        # In double quotes TOML reads \beta, \frac and \theta as control characters, without complaint.
        if any(character in entry for entry in entries for character in "\b\f\t\r\n\0"):
            raise SettingsError(f"{path}: {key} holds a control character; write LaTeX in 'single quotes'")
        values[key] = tuple(entries)
    preamble = tuple(str(path.parent / name) for name in values.get("preamble", ()))
    for name in preamble:
        if not os.path.isfile(name):
            raise SettingsError(f"{path}: the preamble {name} does not exist")
    try:
        results = results_in(table, "This course")
    except EntryError as error:
        raise SettingsError(f"{path}: {error}") from None
    return Settings(path.parent, preamble, values.get("exclude", ()), values.get("directives", ()), results)
