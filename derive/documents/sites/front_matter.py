"""The metadata at the top of a Markdown page."""

from __future__ import annotations

import re
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from derive.documents.builder import Builder
from derive.documents.sites.metadata import define_from_metadata, parse_toml, parse_yaml

if TYPE_CHECKING:
    from derive.documents.projects import Project

_FENCED = re.compile(r"\s*(?P<marks>---|\+\+\+)[ \t]*\n(?P<inside>.*?)^(?:(?P=marks)|\.\.\.)[ \t]*$", re.DOTALL | re.M)
_KEY = re.compile(r"""["']?[\w\[\\][^\n:=$]{0,100}(?::(?!\S)|=|\])""")
_UNINDENTED = re.compile(r"^[^\s#-].*", re.MULTILINE)
_MAY_DEFINE = re.compile(r"\\[a-zA-Z\\]|include|_header|_body|macros|metadata-file|extra_dependencies", re.IGNORECASE)
_SHOWN = re.compile(r"^(?:title|subtitle|abstract|description|summary)\b.*(?:\n[ \t].*)*", re.MULTILINE)
_BY_HEADING = re.compile(r"revealjs|beamer|ioslides|slidy|pptx|powerpoint")
_BY_RULE = re.compile(r"^marp:\s*true|xaringan|^type:\s*slides?\b", re.MULTILINE)


class Slides(Enum):
    """Where a new slide starts."""

    AT_RULES = auto()
    AT_HEADINGS = auto()  # and at rules


class FrontMatter(NamedTuple):
    end: int
    slides: Slides | None = None
    myst: bool = False


def read_front_matter(text: str, start: int, end: int, builder: Builder, project: Project) -> FrontMatter:
    """Carry out the definitions in the front matter at `start`, if there is any."""
    found = _FENCED.match(text, start, end)
    if not found or not _is_metadata(found["inside"], builder):
        return FrontMatter(start)
    inside = found["inside"]
    settings = _SHOWN.sub("", inside)
    if _MAY_DEFINE.search(settings):
        parse = parse_yaml if found["marks"] == "---" else parse_toml
        define_from_metadata(parse(inside, builder, found.start("inside")), builder, project, found.start("marks"))
    for shown in _SHOWN.finditer(text, *found.span("inside")):
        builder.pass_over("it is in the front matter", *shown.span())
    slides = (
        Slides.AT_RULES if _BY_RULE.search(settings) else Slides.AT_HEADINGS if _BY_HEADING.search(settings) else None
    )
    return FrontMatter(found.end(), slides, "kernelspec:" in inside)


def _is_metadata(inside: str, builder: Builder) -> bool:
    """Whether what stands between two rules is metadata, and not text."""
    lines = _UNINDENTED.findall(inside)
    if (cell := builder.source.cell) and (cell > 1 or not lines or not lines[0][0].islower()):
        return False  # Jupyter shows them as rules
    keys = [line for line in lines if _KEY.match(line)]
    return 2 * len(keys) > len(lines) and keys[0] == lines[0] if lines else "$" not in inside
