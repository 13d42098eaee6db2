"""Finds the root file of a chapter that is checked alone."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from derive.documents import disk
from derive.documents.files import load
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
    """The root of the chapter at `path`, and the definitions in force where it includes the chapter.

    A new chapter or a draft, which no root includes yet, belongs to one that includes another file of its folder.
    """
    real = os.path.realpath(path)
    named = _NAMED_ROOT.search(text)
    root = locate((named[1] or named[2]).strip(), [os.path.dirname(path)]) if named else None
    if root and os.path.realpath(root) == real:
        return None
    if not root and _CLASS.search(text):
        return None
    adopted = None
    for candidate in [root] if root else _roots_nearby(path):
        try:
            with disk.as_saved(path):  # what it inherits is the same at every keystroke
                preamble = read_preambles((candidate,))
        except DocumentError:
            continue
        if root or real in preamble.at_input:
            return candidate, preamble.at_input.get(real, preamble.definitions).copy()
        siblings = [other for other in preamble.at_input if os.path.dirname(other) == os.path.dirname(real)]
        if siblings and not adopted:
            # `chapter3-draft.tex` stands where `chapter3.tex` does, and a new chapter at the end.
            original = max((other for other in siblings if _is_copy(real, other)), key=len, default="")
            adopted = candidate, preamble.at_input.get(original, preamble.definitions).copy()
    return adopted


def _is_copy(path: str, original: str) -> bool:
    stem = os.path.splitext(original)[0]
    return path.startswith(stem) and not path[len(stem) :][:1].isalnum()


def _roots_nearby(path: str) -> Iterator[str]:
    """The possible roots beside and above `path`. In each folder, those that name the file come first."""
    folder, name = os.path.split(os.path.splitext(path)[0])
    for _ in range(_LEVELS_UP + 1):
        paths = [os.path.join(folder, file) for file in disk.names_in(folder) if file.endswith(".tex")]
        roots = {root: text for root in paths[:_MOST_NEIGHBOURS] if (text := _text_of_root(root))}
        yield from sorted(roots, key=lambda root: name not in roots[root])
        if os.path.exists(os.path.join(folder, ".git")):
            return
        folder = os.path.normpath(os.path.join(folder, os.pardir))


@disk.remembered
def _text_of_root(path: str) -> str:
    """The text of a file that has a class and includes something. Of any other, nothing."""
    try:
        text = load(path) if disk.is_file(path) else ""
    except DocumentError:
        return ""
    return text if "\\documentclass" in text and _CLASS.search(text) and _INCLUDES.search(text) else ""
