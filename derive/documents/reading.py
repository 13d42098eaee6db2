"""The ways in: a file, a text, or one formula."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from derive.documents import disk
from derive.documents.builder import Builder
from derive.documents.expansion import Expander
from derive.documents.files import Format, format_of, load, refuse_other_language, require_text
from derive.documents.formulas import expand_formula
from derive.documents.model import Directive, Document, DocumentError, Formula, Source, Token
from derive.documents.packages import fallbacks
from derive.documents.projects import Project, read_preambles
from derive.documents.roots import find_root
from derive.documents.scope import Definitions
from derive.documents.stream import lex

Path = str | os.PathLike[str]

_SIGNS_OF_LATEX = re.compile(
    r"\\(?:documentclass|(?:sub)*section|chapter|input|item|begin\{(?:document|frame))|^[ \t]*%", re.M
)
_SIGNS_OF_RST = re.compile(r"^\ufeff?[ \t]*+\.\. [\w:-]+::|:math:`", re.M)
_NOTEBOOK_START = re.compile(r'\ufeff?\s*\{\s*"(?:cells|metadata|nbformat)"')


def read_file(path: Path, preambles: Iterable[Path] = (), unsaved: Mapping[str, str] | None = None) -> Document:
    """Read a file, with the macros of `preambles`. Raises `DocumentError` if it can't be read at all.

    `unsaved` gives texts by path, which are read in place of the files: this one, its root, its inputs or any other.
    """
    name = os.fspath(path)
    refuse_other_language(name)
    with disk.laid_over(unsaved or {}):
        return read_text(load(name), name, preambles=preambles)


def read_text(text: str, path: Path = "<stdin>", kind: str | None = None, preambles: Iterable[Path] = ()) -> Document:
    """Read a text in a `Format`, such as "latex". By default the ending of `path` decides, then the text."""
    return _read(text, path, kind, preambles).document


class Continuation:
    """A file, and more LaTeX that is read with the macros that hold at its end."""

    def __init__(self, path: Path | None, preambles: Iterable[Path] = ()) -> None:
        """Without a path, the file is empty."""
        if path is None:
            self.document = Document("<formula>")
            self._expander = _start(self.document, preambles)
        else:
            refuse_other_language(name := os.fspath(path))
            project = _read(load(name), name, None, preambles)
            self.document, self._expander = project.document, project.expander

    def formula(self, latex: str) -> Formula:
        return _formula(Source("<formula>", latex), self._expander)

    def directive(self, text: str) -> Directive:
        formula = self.formula(text)
        return Directive(formula.source, text, formula.tokens, 0)


def _read(text: str, path: Path, kind: str | None, preambles: Iterable[Path]) -> Project:
    name = os.fspath(path)
    if kind is None:
        refuse_other_language(name)
    elif kind not in list(Format):
        raise DocumentError(f"{name}: unknown format {kind!r}; use latex, markdown, rst or notebook")
    require_text(text, name)
    form = Format(kind) if kind else format_of(name) or _guess_format(text)
    document = Document(name)
    project = _project(document, text, form, preambles)
    project.read(Source(name, text), document.items, form)
    return project


def _project(document: Document, text: str, form: Format, preambles: Iterable[Path]) -> Project:
    """A project that starts with what the root of a chapter, or the site around a page, has defined."""
    name = document.path
    if not disk.is_file(name):
        return Project(document, _start(document, preambles), os.path.dirname(name))
    if form is Format.LATEX:
        root, definitions = find_root(name, text) or (name, None)
        return Project(document, _start(document, preambles, definitions), os.path.dirname(root))
    from derive.documents.sites import site_of

    site = site_of(name, form)
    document.items += site.notices
    expander = _start(document, preambles, site.definitions)
    return Project(document, expander, os.path.dirname(name), site.conventions)


def formula_document(latex: str, given: Iterable[str] = (), preambles: Iterable[Path] = ()) -> Document:
    """A document of the directives in `given` and one display formula, whose source text is `latex`."""
    document = Document("<formula>")
    expander = _start(document, preambles)
    for directive in given:
        Builder(Source("<given>", directive), document.items, expander).directive(0, len(directive))
    source = Source(document.path, latex)
    formula, count = _formula(source, expander), len(document.items)
    Builder(source, document.items, expander).formula(formula)
    if len(document.items) == count:  # even an empty one is there
        document.items.append(replace(formula, tokens=()))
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


def _guess_format(text: str) -> Format:
    if _NOTEBOOK_START.match(text):
        return Format.NOTEBOOK
    if "```" in text or "<!--" in text:
        return Format.MARKDOWN
    if _SIGNS_OF_RST.search(text):
        return Format.RST
    return Format.LATEX if _SIGNS_OF_LATEX.search(text) else Format.MARKDOWN


def _start(document: Document, preambles: Iterable[Path], inherited: Definitions | None = None) -> Expander:
    """An expander with the inherited definitions and then the preambles', whose directives open the document."""
    definitions = inherited or fallbacks()
    if paths := tuple(os.fspath(path) for path in preambles):
        preamble = read_preambles(paths)
        definitions.update(preamble.definitions)
        document.items += preamble.directives
    return Expander(definitions)
