"""What the directives and roles of Sphinx and its extensions hold, in MyST and in reStructuredText alike."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from derive.documents.builder import Builder
from derive.documents.files import Format, format_of
from derive.documents.projects import locate

if TYPE_CHECKING:
    from derive.documents.projects import Project


class Content(Enum):
    """What a directive or a fence holds."""

    BLOCK = auto()  # text that is a part of its own, such as a theorem or a note
    TEXT = auto()  # text that is only arranged, as in a figure or a grid
    EQUATIONS = auto()  # parted by empty lines
    FORMULA = auto()
    LATEX = auto()
    HTML = auto()
    RST = auto()
    INCLUDE = auto()
    PICTURE = auto()
    HIDDEN = auto()  # text that is not shown, but whose definitions count
    CODE = auto()


def _by_name(table: dict[Content, str]) -> dict[str, Content]:
    return {name: content for content, names in table.items() for name in names.split()}


_CONTENTS = _by_name(
    {
        Content.TEXT: "figure figure-md subfigure table list-table csv-table flat-table container div grid grid-item "
        "tab-set only ifconfig compound centered hlist rst-class class cssclass epigraph highlights pull-quote "
        "glossary line-block replace toggle asis markdown md",
        Content.EQUATIONS: "math",
        Content.RST: "eval-rst",
        Content.INCLUDE: "include",
        Content.PICTURE: "tikz",
        Content.CODE: "highlight parsed-literal toctree contents bibliography footbibliography index meta image video "
        "youtube iframe embed role default-role unicode date tabularcolumns productionlist mermaid dot uml comment "
        "verbatim cat mdast myst prompt console terminal shell bash sh zsh r python julia matlab octave sql stan js "
        "ojs css sass c cpp rcpp fortran perl ruby go scala haskell sas stata node gap maxima sage sagemath",
    }
)
_HOLDS_CODE = re.compile(r"code|cell|literal|ipython|jupyter|test|exec|plot|graph|diag|^auto|^glue:(?!math|figure)")
_RAW = {"latex": Content.LATEX, "tex": Content.LATEX, "beamer": Content.LATEX, "html": Content.HTML}
_SILENT_ROLE = re.compile(r"(?:foot)?cite|(?:eq)?label|width|height|begin_tab|end_tab")
_UNTITLED = re.compile(r"(?:prf:)?solution(?:-start)?")  # their argument is the label of an exercise


def content_of(name: str, argument: str = "") -> Content:
    """One that is not known here is taken to hold text, as most extensions' directives do."""
    name = name.lower()
    if name == "raw":
        return _RAW.get(argument.strip().partition(" ")[0].lower(), Content.CODE)
    return _CONTENTS.get(name) or (Content.CODE if _HOLDS_CODE.search(name) else Content.BLOCK)


def role_words(role: str | None, written: str) -> str:
    """What a role prints, for the prose. With none, `written` is code."""
    if role and _SILENT_ROLE.match(role):
        return ""
    words = re.sub(r"<[^<>]*>\Z", "", written).strip() if role else written
    refers = role and words == written.strip() and role.endswith(("ref", "eq"))
    return f"({words})" if refers else words


def has_title(name: str) -> bool:
    return not _UNTITLED.fullmatch(name)


def include(
    name: str, options: Mapping[str, str], form: Format, builder: Builder, project: Project, start: int
) -> None:
    """Carry out an `include` directive in a text of the format `form`."""
    if not options.keys().isdisjoint(("literal", "code", "lang", "language")) or name.startswith("<"):
        return  # code, or one of docutils' own tables of characters
    here = os.path.dirname(builder.source.path)
    folders = [project.conventions.root or project.folder] if name.startswith("/") else [here, project.folder]
    path = locate(name.lstrip("/"), folders, ("",))
    partly = any(option.startswith(("start-", "end-")) for option in options)
    form = format_of(name) or form
    project.include(name, path, form, builder, start, partial(_stretch, options) if partly else None)


def _stretch(options: Mapping[str, str], text: str) -> tuple[int, int]:
    lines = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    first, last = (options.get(option, "") for option in ("start-line", "end-line"))
    start = lines[min(int(first), len(lines) - 1)] if re.fullmatch("[0-9]{1,9}", first) else 0
    end = lines[min(int(last), len(lines) - 1)] if re.fullmatch("[0-9]{1,9}", last) else len(text)
    for option in ("start-after", "start-at", "end-before", "end-at"):
        mark = options.get(option, "").strip("\"'")
        if mark and (found := text.find(mark, start, end)) >= 0:
            found += len(mark) * (option in ("start-after", "end-at"))
            start, end = (found, end) if option.startswith("start") else (start, found)
    return start, max(start, end)
