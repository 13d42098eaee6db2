"""The ways in: a file, a text, or one formula."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable

from derive.documents.builder import Builder
from derive.documents.expansion import Expander
from derive.documents.fallbacks import fallbacks
from derive.documents.files import kind_of, load, require_text
from derive.documents.formulas import expand_formula
from derive.documents.macros import Definitions
from derive.documents.markdown import MarkdownReader
from derive.documents.model import Document, DocumentError, Formula, Source, Token
from derive.documents.notebook import read_notebook
from derive.documents.projects import Project, read_preambles
from derive.documents.roots import find_root
from derive.documents.stream import lex

Path = str | os.PathLike[str]

_SIGNS_OF_LATEX = re.compile(
    r"\\(?:documentclass|(?:sub)*section|chapter|input|item|begin\{(?:document|frame))|^[ \t]*%", re.M
)
_NOTEBOOK_START = re.compile(r'\ufeff?\s*\{\s*"(?:cells|metadata|nbformat)"')


def read_file(path: Path, preambles: Iterable[Path] = ()) -> Document:
    """Read a file, with the macros of `preambles`. Raises `DocumentError` if it can't be read at all."""
    name = os.fspath(path)
    return read_text(load(name), name, preambles=preambles)


def read_text(text: str, path: Path = "<stdin>", kind: str | None = None, preambles: Iterable[Path] = ()) -> Document:
    """Read a text as "latex", "markdown" or "notebook". By default the ending of `path` decides, then the text."""
    name = os.fspath(path)
    require_text(text, name)
    kind = kind or kind_of(name) or _guess_kind(text)
    document = Document(name)
    root = find_root(name, text) if kind == "latex" and os.path.isfile(name) else None
    expander = _start(document, preambles, root[1] if root else None)
    if kind == "latex":
        Project(document, expander, os.path.dirname(root[0] if root else name)).read(Source(name, text), document.items)
    elif kind == "markdown":
        MarkdownReader(Source(name, text), document.items, expander).read()
    elif kind == "notebook":
        read_notebook(text, name, document.items, expander)
    else:
        raise DocumentError(f"{name}: unknown format {kind!r}; use latex, markdown or notebook")
    return document


def formula_document(latex: str, given: Iterable[str] = (), preambles: Iterable[Path] = ()) -> Document:
    """A document of the directives in `given` and one display formula, whose source text is `latex`."""
    document = Document("<formula>")
    expander = _start(document, preambles)
    for directive in given:
        Builder(Source("<given>", directive), document.items, expander).directive(0, len(directive))
    document.items.append(_formula(Source(document.path, latex), expander))
    return document


def tokenize(latex: str) -> tuple[Token, ...]:
    """The tokens of one formula, with the built-in macros expanded."""
    return _formula(Source("<formula>", latex), Expander(fallbacks())).tokens


def _formula(source: Source, expander: Expander) -> Formula:
    tokens = lex(source.text)
    for opener, closer in (("$$", "$$"), ("$", "$"), ("\\[", "\\]"), ("\\(", "\\)")):
        width = opener.count("$") or 1
        edges = ["".join(token.text for token in edge) for edge in (tokens[:width], tokens[width:][-width:])]
        if edges == [opener, closer]:  # delimiters that were pasted along with the formula
            tokens = tokens[width:-width]
            break
    expander.start_afresh()
    return expand_formula(source, tokens, expander, True, 0, len(source.text))


def _guess_kind(text: str) -> str:
    if _NOTEBOOK_START.match(text):
        return "notebook"
    return "latex" if _SIGNS_OF_LATEX.search(text) and "```" not in text and "<!--" not in text else "markdown"


def _start(document: Document, preambles: Iterable[Path], inherited: Definitions | None = None) -> Expander:
    """An expander with the definitions of the root and then the preambles, whose directives open the document."""
    definitions = inherited or fallbacks()
    if paths := tuple(os.fspath(path) for path in preambles):
        preamble = read_preambles(paths)
        definitions.update(preamble.definitions)
        document.items += preamble.directives
    return Expander(definitions)
