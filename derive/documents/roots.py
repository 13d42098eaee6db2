"""Finds the root file of a chapter that is checked alone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from glob import glob

from derive.documents.files import load, stamp
from derive.documents.model import DocumentError
from derive.documents.projects import locate, read_preambles
from derive.documents.scope import Definitions

_NAMED_ROOT = re.compile(
    r"^\ufeff?%[ \t]*!?[ \t]*TeX[ \t]+root[ \t]*=([^\r\n]+)|\\documentclass\[([^\]\n]{1,300})\]\{subfiles\}",
    re.I | re.M,
)
_CLASS = re.compile(r"^[^%\n]*?\\documentclass", re.MULTILINE)
_INCLUDES = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)\b")
_LEVELS_UP = 3
_MOST_NEIGHBOURS = 500


def find_root(path: str, text: str) -> tuple[str, Definitions] | None:
    """The root of the chapter at `path`, and the definitions in force where it includes the chapter."""
    real = os.path.realpath(path)
    named = _NAMED_ROOT.search(text)
    root = locate((named[1] or named[2]).strip(), [os.path.dirname(path)]) if named else None
    if root and os.path.realpath(root) == real:
        return None
    if not root and _CLASS.search(text):
        return None
    for candidate in [root] if root else _roots_nearby(path):
        try:
            preamble = read_preambles((candidate,))
        except DocumentError:
            continue
        if root or real in preamble.at_input:
            return candidate, preamble.at_input.get(real, preamble.definitions).copy()
    return None


def _roots_nearby(path: str) -> Iterator[str]:
    """The possible roots beside and above `path`. In each folder, those that name the file come first."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    for _ in range(_LEVELS_UP + 1):
        roots = _roots_in(os.path.abspath(folder), stamp(folder or os.curdir))
        for root in sorted(roots, key=lambda root: name not in roots[root]):
            yield os.path.join(folder, root)
        if os.path.exists(os.path.join(folder, ".git")):
            return
        folder = os.path.normpath(os.path.join(folder, os.pardir))


@lru_cache(maxsize=256)
def _roots_in(folder: str, version: object) -> dict[str, str]:
    """The names and texts of the files that have a class and include something. `version` renews the cache."""
    roots = {}
    for name in sorted(glob("*.tex", root_dir=folder))[:_MOST_NEIGHBOURS]:
        path = os.path.join(folder, name)
        try:
            text = load(path) if os.path.isfile(path) else ""
        except DocumentError:
            continue
        if "\\documentclass" in text and _CLASS.search(text) and _INCLUDES.search(text):
            roots[name] = text
    return roots
