"""LaTeX documents of several files: inputs, local packages and preambles."""

from __future__ import annotations

import os
from dataclasses import dataclass

from derive.documents import limits
from derive.documents.expansion import Expander
from derive.documents.fallbacks import fallbacks
from derive.documents.files import load, stamp
from derive.documents.latex import LatexReader
from derive.documents.macros import Definitions
from derive.documents.model import Directive, Document, DocumentError, Item, Source


def locate(name: str, folders: list[str]) -> str | None:
    """The file that TeX would open for `\\input{name}`."""
    candidates = (os.path.normpath(os.path.join(folder, name + end)) for folder in folders for end in (".tex", ""))
    return next(filter(os.path.isfile, candidates), None)


class Project:
    """Reads a LaTeX file and, where it names them, its other files. Each is read once."""

    def __init__(self, document: Document, expander: Expander, folder: str) -> None:
        self.document = document
        self.expander = expander
        self.files: set[str] = set()  # the real paths of all that was read
        self.skimming = False
        self._folder = folder  # where TeX would run
        self._open: list[str] = []

    def read(self, source: Source, items: list[Item]) -> None:
        real = os.path.realpath(source.path)
        self.files.add(real)
        self._open.append(real)
        LatexReader(source, items, self.expander, self).read()
        self._open.pop()

    def begin_document(self) -> None:
        """Note that the preamble has ended."""

    def include(self, name: str, reader: LatexReader, start: int, required: bool = True) -> None:
        path = self._locate(name, reader)
        if path is None:
            if required:
                reader.builder.notice(f"the input file {name} was not found", start)
        elif (real := os.path.realpath(path)) in self._open:
            reader.builder.notice(f"the input file {name} includes itself", start)
        elif len(self._open) > limits.INPUT_DEPTH:
            reader.builder.notice(f"input files are nested deeper than the limit of {limits.INPUT_DEPTH}", start)
        elif real not in self.files:
            try:
                source = Source(path, load(path))
            except DocumentError as error:
                reader.builder.notice(f"an input file can't be read: {error}", start)
                return
            self.document.included.append(path)
            reader.builder.flush()
            self.read_input(source, reader.builder.items)

    def read_input(self, source: Source, items: list[Item]) -> None:
        self.read(source, items)

    def load_package(self, name: str, reader: LatexReader) -> None:
        path = self._locate(name, reader)
        if path is None or os.path.realpath(path) in self.files or len(self._open) > limits.INPUT_DEPTH:
            return
        try:
            self.read(Source(path, load(path)), [])
        except DocumentError as error:
            reader.builder.notice(f"a package can't be read: {error}", 0)

    def _locate(self, name: str, reader: LatexReader) -> str | None:
        return locate(name, [self._folder, os.path.dirname(reader.source.path)])


class _Survey(Project):
    """Reads a project for its definitions alone, and notes those in force where each input file starts."""

    def __init__(self, path: str, definitions: Definitions) -> None:
        super().__init__(Document(path), Expander(definitions), os.path.dirname(path))
        self.at_input: dict[str, Definitions] = {}

    def read_input(self, source: Source, items: list[Item]) -> None:
        self.at_input[os.path.realpath(source.path)] = self.expander.definitions.copy()
        self.read(source, items)

    def begin_document(self) -> None:
        self.skimming = True


@dataclass(frozen=True)
class Preamble:
    """What a file defines. It is shared: copy the definitions before adding to them."""

    definitions: Definitions
    directives: list[Directive]
    at_input: dict[str, Definitions]
    stamps: dict[str, tuple[int, int] | None]


_preambles: dict[tuple[str, ...], Preamble] = {}


def read_preambles(paths: tuple[str, ...]) -> Preamble:
    """The definitions of some files, read in order, or remembered if none of their files has changed."""
    key = (os.getcwd(), *paths)
    known = _preambles.get(key)
    if known and all(stamp(path) == then for path, then in known.stamps.items()):
        return known
    definitions = fallbacks()
    items: list[Item] = []
    at_input: dict[str, Definitions] = {}
    files: set[str] = set()
    for path in paths:
        survey = _Survey(path, definitions)
        survey.read(Source(path, load(path)), items)
        at_input |= survey.at_input
        files |= survey.files
    directives = [item for item in items if isinstance(item, Directive)]
    _preambles[key] = Preamble(definitions, directives, at_input, {path: stamp(path) for path in files})
    return _preambles[key]
