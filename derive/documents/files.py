"""From a path to its text."""

from __future__ import annotations

import errno
import os
from enum import StrEnum, auto
from typing import TypeVar

from derive.documents import disk, limits
from derive.documents.model import DocumentError

Value = TypeVar("Value")


class Format(StrEnum):
    """The languages that are read."""

    LATEX = auto()
    MARKDOWN = auto()  # with the extensions of MyST, Pandoc, MkDocs, Jekyll and Hugo, as far as they agree
    PANDOC = auto()  # Quarto and R Markdown, where a fence with braces is code to be run
    MDX = auto()  # Markdown in which indentation marks no code
    RST = auto()
    NOTEBOOK = auto()


def _by_ending(table: dict[Value, str]) -> dict[str, Value]:
    return {"." + ending: value for value, endings in table.items() for ending in endings.split()}


_FORMATS = _by_ending(
    {
        Format.LATEX: "tex ltx latex rnw snw rtex",
        Format.MARKDOWN: "md markdown mdown mkd myst",
        Format.PANDOC: "qmd rmd rmarkdown",
        Format.MDX: "mdx",
        Format.RST: "rst rest",
        Format.NOTEBOOK: "ipynb",
    }
)
SUFFIXES = frozenset(_FORMATS)  # in lower case

# Languages in which people write notes, and whose mathematics would be misread as LaTeX or Markdown.
OTHER_DOCUMENTS = _by_ending(
    {
        "Typst": "typ",
        "AsciiDoc": "adoc asciidoc",
        "Org": "org",
        "HTML": "html htm xhtml rhtml",
        "PreTeXt": "ptx",
        "DocBook": "dbk docbook",
        "MediaWiki": "wiki mediawiki",
        "Textile": "textile",
        "Texinfo": "texi texinfo",
        "LyX": "lyx",
        "TeXmacs": "tm",
        "ConTeXt": "mkiv mkxl",
        "Mathematica": "nb",
        "Maple": "mw",
        "MATLAB": "mlx",
        "Word": "doc docx rtf",
        "PowerPoint": "ppt pptx",
        "OpenDocument": "odt odp",
        "EPUB": "epub",
    }
)
# A folder's programs, data and figures go without mention.
_REFUSED = OTHER_DOCUMENTS | _by_ending(
    {
        "PDF": "pdf",
        "XML": "xml svg",
        "BibTeX": "bib",
        "Python": "py",
        "R": "r rd",
        "Julia": "jl",
        "MATLAB": "m",
        "Lean": "lean",
        "JavaScript": "js ts",
        "C": "c h",
        "C++": "cc cpp hpp",
        "Java": "java",
        "Rust": "rs",
        "Perl": "pl",
        "PHP": "php",
        "shell": "sh",
    }
)


def ending(path: str) -> str:
    return os.path.splitext(path)[1].lower()


def format_of(path: str) -> Format | None:
    """The format that a path's ending stands for."""
    return _FORMATS.get(ending(path))


def refuse_other_language(path: str) -> None:
    if language := _REFUSED.get(ending(path)):
        raise DocumentError(
            f"{path}: {language} files are not read, only LaTeX, Markdown, reStructuredText and notebooks"
        )


def load(path: str) -> str:
    """The text of a file. It encodes back to the same bytes with `errors="surrogateescape"`."""
    limit = limits.NOTEBOOK_BYTES if format_of(path) is Format.NOTEBOOK else limits.FILE_BYTES
    try:
        data = disk.read(path, limit + 1)
    except OSError as error:
        raise DocumentError(f"{path}: {_cause(error, path)}") from None
    if len(data) > limit:
        raise DocumentError(f"{path}: larger than the limit of {limit // 1_000_000} MB")
    text = data.decode("utf-8", errors="surrogateescape")
    require_text(text, path)
    return text


def _cause(error: OSError, path: str) -> str:
    """Windows denies permission to a folder, and calls a name with `*` or `?` an invalid argument."""
    if os.path.isdir(path):
        return "is a directory"
    if error.errno == errno.EINVAL and not os.path.exists(path):
        return "no such file or directory"
    return (error.strerror or "cannot be read").lower()


def require_text(text: str, path: str) -> None:
    """Refuse what would otherwise be misread in silence."""
    if "\0" in text:
        raise DocumentError(f"{path}: holds NUL bytes, so it is binary or UTF-16; save it as UTF-8")
    if "\n" not in text and "\r" in text.rstrip():
        raise DocumentError(f"{path}: its lines end in a bare carriage return; save it with LF or CRLF line ends")
