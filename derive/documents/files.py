"""From a path to its text."""

from __future__ import annotations

import os

from derive.documents import limits
from derive.documents.model import DocumentError

KINDS = {
    **dict.fromkeys((".tex", ".ltx", ".latex", ".rnw", ".snw", ".rtex"), "latex"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd"), "markdown"),
    ".ipynb": "notebook",
}
SUFFIXES = frozenset(KINDS)  # in lower case


def kind_of(path: str) -> str | None:
    """The format that a path's ending stands for."""
    return KINDS.get(os.path.splitext(path)[1].lower())


def load(path: str) -> str:
    """The text of a file. It encodes back to the same bytes with `errors="surrogateescape"`."""
    limit = limits.NOTEBOOK_BYTES if kind_of(path) == "notebook" else limits.FILE_BYTES
    try:
        with open(path, "rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise DocumentError(f"{path}: {(error.strerror or 'cannot be read').lower()}") from None
    if len(data) > limit:
        raise DocumentError(f"{path}: larger than the limit of {limit // 1_000_000} MB")
    text = data.decode("utf-8", errors="surrogateescape")
    require_text(text, path)
    return text


def require_text(text: str, path: str) -> None:
    """Refuse what would otherwise be misread in silence."""
    if "\0" in text:
        raise DocumentError(f"{path}: holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    if "\n" not in text and "\r" in text.rstrip():
        raise DocumentError(f"{path}: its lines end in a bare carriage return; save it with LF or CRLF line ends")


def stamp(path: str) -> tuple[int, int] | None:
    """What changes when a file or folder does."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
