"""The results that come with the package: one TOML file a subject."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType
from typing import Any

from derive.results.entries import Result
from derive.results.loading import results_in

_SUBJECTS = Path(__file__).with_name("subjects")
_BEFORE_TABLE, _ENTRY = re.compile(r"\n(?=\[(?:results|models)\.[\w-]+\]\n)"), "[results."


def subject_files() -> list[str]:
    return sorted(path.name for path in _SUBJECTS.glob("*.toml"))


@cache
def results_of(file: str) -> Mapping[str, Result]:
    table = _parsed((_SUBJECTS / file).read_text(encoding="utf-8"))
    return MappingProxyType({result.name: result for result in results_in(table, table["subject"])})


def result_in(file: str, name: str) -> Result:
    """Only its own lines are parsed, and the models'. A check needs a few entries each of many subjects."""
    shared, entries = _parts_of(file)
    (result,) = results_in(shared | _parsed(entries[name]), shared["subject"])
    return result


@cache
def _parts_of(file: str) -> tuple[dict[str, Any], dict[str, str]]:
    entries, shared = {}, ""
    for text in _BEFORE_TABLE.split((_SUBJECTS / file).read_text(encoding="utf-8")):
        if text.startswith(_ENTRY):
            entries[text[len(_ENTRY) : text.index("]")]] = text
        else:
            shared += text + "\n"
    return _parsed(shared), entries


def _parsed(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


@cache
def library() -> Mapping[str, Result]:
    """All of them by name, subject after subject."""
    return MappingProxyType({name: result for file in subject_files() for name, result in results_of(file).items()})
