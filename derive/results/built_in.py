"""The results that come with the package: one TOML file a subject, each read only when it is needed."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

from derive.results.entries import Result
from derive.results.loading import results_in

_SUBJECTS = Path(__file__).with_name("subjects")


def subject_files() -> list[str]:
    return sorted(path.name for path in _SUBJECTS.glob("*.toml"))


@cache
def results_of(file: str) -> Mapping[str, Result]:
    import tomllib

    table = tomllib.loads((_SUBJECTS / file).read_text(encoding="utf-8"))
    return MappingProxyType({result.name: result for result in results_in(table, table["subject"])})


@cache
def library() -> Mapping[str, Result]:
    """All of them by name, subject after subject."""
    return MappingProxyType({name: result for file in subject_files() for name, result in results_of(file).items()})
