"""Finds the root file of a chapter that is checked alone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from glob import escape, glob

from derive.documents.files import load
from derive.documents.macros import Definitions
from derive.documents.model import DocumentError
from derive.documents.projects import locate, read_preambles

_NAMED_ROOT = re.compile(
    r"^\ufeff?%[ \t]*!?[ \t]*TeX[ \t]+root[ \t]*=([^\r\n]+)|\\documentclass\[([^\]\n]{1,300})\]\{subfiles\}",
    re.I | re.M,
)
_CLASS = re.compile(r"^[^%\n]*?\\documentclass", re.MULTILINE)
_INCLUDES = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)\b")
_LEVELS_UP = 3
_MOST_NEIGHBOURS = 200


def find_root(path: str, text: str) -> tuple[str, Definitions] | None:
    """The root of the chapter at `path`, and the definitions in force where it includes the chapter."""
    real = os.path.realpath(path)
    named = _NAMED_ROOT.search(text)
    root = locate((named[1] or named[2]).strip(), [os.path.dirname(path)]) if named else None
    if root and os.path.realpath(root) == real:
        return None
    for candidate in [root] if root else [] if _CLASS.search(text) else _roots_nearby(path):
        try:
            preamble = read_preambles((candidate,))
        except DocumentError:
            continue
        if root or real in preamble.at_input:
            return candidate, preamble.at_input.get(real, preamble.definitions).copy()
    return None


def _roots_nearby(path: str) -> Iterator[str]:
    """The LaTeX files beside and above `path` that have a class and include something."""
    folder = os.path.dirname(path)
    for _ in range(_LEVELS_UP + 1):
        for candidate in sorted(glob(os.path.join(escape(folder), "*.tex")))[:_MOST_NEIGHBOURS]:
            try:
                text = load(candidate) if os.path.isfile(candidate) else ""
            except DocumentError:
                continue
            if "\\documentclass" in text and _CLASS.search(text) and _INCLUDES.search(text):
                yield candidate
        if os.path.exists(os.path.join(folder, ".git")):
            return
        folder = os.path.normpath(os.path.join(folder, os.pardir))
