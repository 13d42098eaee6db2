"""What a fence holds, from the words after its opening marks."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive.documents.files import Format
from derive.documents.genres import genre_of_name
from derive.documents.knitr import children_of_chunk
from derive.documents.model import Genre
from derive.documents.sphinx import Content, content_of, has_title

_DIRECTIVE = re.compile(r"\s*\{([a-zA-Z][\w:+-]*)\}\s*")
_CHUNK = re.compile(r"\s*\{([a-zA-Z]\w*)(?=[\s,}])")
_RAW = re.compile(r"\s*\{=(\w+)\}")
_NAMED = re.compile(r"\s*([\w-]+)[\s\[]*")
_TITLE = re.compile(r"""\b(?:name|title)\s*=\s*(["'])(.*?)\1""")
_CLASS = re.compile(r"""(?<![\w"'])(?:\.([\w-]+)|\#([a-z]+)-)|\b(?:type|class)\s*=\s*["']?([\w -]+)""")
_TEXT_ENGINES = ("block", "block2")
_LAYOUT_CLASS = re.compile(r"\.(?:columns?|hidden|center|small\w*|incremental|fragment|content-\w+|cell\S*)\b|\blayout")


@dataclass
class Fence:
    content: Content
    name: str = ""
    genre: Genre | None = None
    title: tuple[int, int] | None = None  # its span in the text
    argument: str = ""
    is_directive: bool = False  # of MyST, so options may follow
    options: dict[str, str] = field(default_factory=dict)
    children: list[str] = field(default_factory=list)  # the files that a knitr chunk includes
    start: int = 0  # of its opening marks


def read_fence(text: str, start: int, end: int, colons: bool, form: Format) -> Fence:
    """The fence whose opening marks end at `start`, on a line that ends at `end`."""
    info = text[start:end]
    if (directive := _DIRECTIVE.match(text, start, end)) and (colons or form is not Format.PANDOC):
        name, argument = directive[1], text[directive.end() : end].strip()
        content = content_of(name, argument)
        titled = argument and has_title(name) and content in (Content.BLOCK, Content.EQUATIONS)
        return Fence(content, name, genre_of_name(name), (directive.end(), end) if titled else None, argument, True)
    if colons:
        return _division(text, start, start + len(info.rstrip(": \t")))
    if raw := _RAW.match(info):
        return Fence(content_of("raw", raw[1]))
    if chunk := _CHUNK.match(info):
        return _chunk(chunk[1], text, start, end)
    return Fence(Content.FORMULA if info.strip(" \t{}.") in ("math", "katex") else Content.CODE)


def _division(text: str, start: int, end: int) -> Fence:
    """Pandoc's `::: {.theorem name="..."}`, or Docusaurus's `:::tip Title`."""
    if named := _NAMED.match(text, start, end):
        title = (named.end(), end - text.endswith("]", start, end)) if named.end() < end else None
        return Fence(Content.BLOCK, named[1], genre_of_name(named[1]), title)
    info = text[start:end]
    if ".content-hidden" in info and not re.search(r"\b(?:when|unless)-", info):
        return Fence(Content.HIDDEN)
    genre = genre_of_attributes(info)
    arranges = not genre and _LAYOUT_CLASS.search(info)
    return Fence(Content.TEXT if arranges else Content.BLOCK, "", genre, title_in(text, start, end))


def _chunk(engine: str, text: str, start: int, end: int) -> Fence:
    """A chunk of knitr. Those of bookdown's theorems and blocks hold text."""
    info = text[start:end]
    if children := children_of_chunk(info):
        return Fence(Content.CODE, children=children)
    if (genre := genre_of_name(engine)) or engine in _TEXT_ENGINES:
        return Fence(Content.BLOCK, engine, genre or genre_of_attributes(info), title_in(text, start, end))
    if engine in ("asis", "math", "tikz"):
        return Fence(content_of(engine))
    return Fence(Content.CODE)


def genre_of_attributes(attributes: str) -> Genre | None:
    """From classes such as `.proof` or `class="example"`, or from the prefix of a name such as `#thm-main`."""
    return next(filter(None, (genre_of_name("".join(names)) for names in _CLASS.findall(attributes))), None)


def title_in(text: str, start: int, end: int) -> tuple[int, int] | None:
    title = _TITLE.search(text, start, end)
    return title.span(2) if title else None
