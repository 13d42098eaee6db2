"""Write fixes to their files, and change no other byte."""

from __future__ import annotations

import difflib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from derive.documents import Source
from derive.engine.findings import Edit, Finding

if TYPE_CHECKING:
    from derive.engine.run import Sources

BOM = "\ufeff"
CHANGED = "it changed while it was being checked"


class FixError(Exception):
    """Why a file was left as it was."""


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def roots_of(paths: Iterable[str]) -> list[Path]:
    """The folders in which files may be changed: each path's repository or, with none, its folder."""
    roots = []
    for path in map(Path, paths):
        folder = (path if path.is_dir() else path.parent).resolve()
        roots.append(next((up for up in (folder, *folder.parents) if (up / ".git").exists()), folder))
    return roots


def is_within(path: str, roots: list[Path]) -> bool:
    return any(Path(path).resolve().is_relative_to(root) for root in roots)


def _edits(findings: Iterable[Finding]) -> list[Edit]:
    return [edit for finding in findings if finding.fix for edit in finding.fix.edits]


def _splices_by_cell(path: str, findings: list[Finding], sources: Sources) -> dict[int | None, list[Splice]]:
    edits = _edits(findings)
    splices = {}
    for cell in dict.fromkeys(edit.cell for edit in edits):
        source = Source(path, sources[path, cell])
        splices[cell] = [
            Splice(source.offset(e.line, e.column), source.offset(e.end_line, e.end_column), e.replacement)
            for e in edits
            if e.cell == cell
        ]
    return splices


def _spliced(text: str, splices: list[Splice]) -> str:
    pieces, done = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[done:start], replacement]
        done = end
    return "".join([*pieces, text[done:]])


def unified_diff(path: str, findings: list[Finding], sources: Sources) -> str:
    lines: list[str] = []
    for cell, splices in _splices_by_cell(path, findings, sources).items():
        name = path.replace(os.sep, "/") + (f":cell {cell}" if cell else "")  # `git apply` knows no other separator
        text = sources[path, cell]
        before, after = (re.findall(r"[^\n]*\n|[^\n]+", version) for version in (text, _spliced(text, splices)))
        ending = "\t" if " " in name else ""  # which tells `patch` where the name ends
        lines += difflib.unified_diff(before, after, name + ending, name + ending)
    return "".join(line if line.endswith("\n") else line + "\n\\ No newline at end of file\n" for line in lines)


def fix_file(path: str, findings: list[Finding], sources: Sources) -> None:
    target = os.path.realpath(path)  # so that a symbolic link stays one
    try:
        if not os.access(target, os.W_OK):
            raise FixError("it is read-only")
        by_cell = _splices_by_cell(path, findings, sources)
        _replace(target, edited(target, [(cell, sources[path, cell], wanted) for cell, wanted in by_cell.items()]))
    except OSError as error:
        raise FixError(error.strerror) from None


def edited(path: str, changes: Iterable[tuple[int | None, str, list[Splice]]]) -> bytes:
    """The file with these splices. Each change has a cell, if the file has any, and the text that was read there."""
    with open(path, "rb") as file:
        raw = file.read().decode(errors="surrogateescape")
    splices = []
    for cell, checked, wanted in changes:
        splices += _in_notebook(raw, cell, checked, wanted) if cell else _in_text(raw, checked, wanted)
    return _spliced(raw, splices).encode(errors="surrogateescape")


def _in_text(raw: str, checked: str, splices: list[Splice]) -> list[Splice]:
    if raw not in (checked, BOM + checked):
        raise FixError(CHANGED)
    shift = len(raw) - len(checked)
    return [Splice(start + shift, end + shift, text) for start, end, text in splices]


def _replace(target: str, content: bytes) -> None:
    """Whatever interrupts this, the file is either wholly old or wholly new."""
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(target), prefix=".derive-")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(handle)
        if hasattr(os, "chown"):
            status = os.stat(target)
            with suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
        shutil.copymode(target, temporary)
        os.replace(temporary, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


# A notebook is edited inside its JSON strings: loading and dumping it would respell everything else.

_DECODER = json.JSONDecoder()
_FILLER = re.compile(r"[\s,:\ufeff]*")
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.DOTALL)


def _in_notebook(raw: str, cell: int, checked: str, splices: list[Splice]) -> list[Splice]:
    """The splices of a cell's text, as splices of the notebook's JSON."""
    try:
        cell_start, _ = list(_values(raw, _member(raw, _skip(raw, 0), "cells")[0]))[cell - 1]
        source = _member(raw, cell_start, "source")
        strings = list(_values(raw, source[0])) if raw[source[0]] == "[" else [source]
        text = "".join(json.loads(raw[start:end]) for start, end in strings)
    except (ValueError, LookupError, TypeError):
        raise FixError(CHANGED) from None
    if text != checked:
        raise FixError(CHANGED)
    spans = [match.span() for start, end in strings for match in _CHARACTER.finditer(raw, start + 1, end - 1)]
    spans.append((spans[-1][1], spans[-1][1]))
    result = []
    for start, end, replacement in splices:
        # Character by character, so that the quotes and commas between a cell's lines stay.
        result.append(Splice(spans[start][0], spans[start][0], json.dumps(replacement, ensure_ascii=False)[1:-1]))
        result += [Splice(*span, "") for span in spans[start:end]]
    return result


def _skip(raw: str, offset: int) -> int:
    match = _FILLER.match(raw, offset)
    return match.end() if match else offset


def _values(raw: str, opening: int) -> Iterator[tuple[int, int]]:
    """The spans of the entries of an array, or of the alternating keys and values of an object."""
    end = opening + 1
    while raw[start := _skip(raw, end)] not in "]}":
        _, end = _DECODER.raw_decode(raw, start)
        yield start, end


def _member(raw: str, opening: int, name: str) -> tuple[int, int]:
    spans = list(_values(raw, opening))
    return {json.loads(raw[slice(*key)]): value for key, value in zip(spans[::2], spans[1::2], strict=True)}[name]
