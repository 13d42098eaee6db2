"""A document of several files: what it includes, its local packages, and its preambles."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from derive.documents import disk, limits
from derive.documents.builder import Builder
from derive.documents.expansion import Expander
from derive.documents.files import Format, load
from derive.documents.latex import LatexReader
from derive.documents.model import Directive, Document, DocumentError, Item, Source
from derive.documents.packages import fallbacks
from derive.documents.scope import Definitions
from derive.documents.stream import Stream, spelling

Pick = Callable[[str], tuple[int, int]]


def locate(name: str, folders: Iterable[str], endings: tuple[str, ...] = (".tex", "")) -> str | None:
    """The first file of this name in the folders. By default, the one that TeX would open for `\\input{name}`."""
    candidates = (os.path.normpath(os.path.join(folder, name + end)) for folder in folders for end in endings)
    return next(filter(disk.is_file, candidates), None)


@dataclass
class Conventions:
    """What a site's configuration says about the markup of its pages."""

    root: str | None = None  # the folder that a path with a leading slash starts from
    myst: bool = False
    default_role: str = ""  # of reStructuredText
    maths_roles: tuple[str, ...] = ()  # those derived from its `math`
    dollars: bool = False  # they mark mathematics in reStructuredText too


class Project:
    """Reads a file and, where it names them, its other files. The text of each is read once."""

    def __init__(
        self, document: Document, expander: Expander, folder: str, conventions: Conventions | None = None
    ) -> None:
        self.document = document
        self.expander = expander
        self.folder = folder  # where the document's tool would run
        self.conventions = conventions or Conventions()
        self.files: set[str] = set()  # the real paths of all that was read
        self.headers: set[str] = set()  # those of the files that were read for their definitions alone
        self.skimming = False  # only definitions are wanted from here on
        self._open: list[str] = []
        self._reread = 0  # characters

    def read(self, source: Source, items: list[Item], form: Format, span: tuple[int, int] | None = None) -> None:
        """Append the items of a source, or of a stretch of it."""
        real = os.path.realpath(source.path)
        self.files.add(real)
        self._open.append(real)
        if form is Format.NOTEBOOK:
            from derive.documents.notebook import read_notebook

            read_notebook(source, items, self)
        else:
            builder = Builder(source, items, self.expander)
            self.expander.allow_for(len(source.text))
            self.read_part(builder, form, *(span or (0, len(source.text))))
            builder.finish()
        self._open.pop()

    def read_part(self, builder: Builder, form: Format, start: int, end: int, text: str | None = None) -> None:
        """Read a stretch of the builder's source. `text` is that source with the marks of outer blocks blanked."""
        expander = self.expander
        outer, expander.grouping = expander.grouping, form is Format.LATEX
        text = builder.source.text if text is None else text
        if form is Format.LATEX:
            LatexReader(builder, self, Stream(text, start, end, expander.definitions.unread)).read()
        elif form is Format.RST:
            from derive.documents.rst import RstReader

            RstReader(builder, self, text).read(start, end)
        else:
            from derive.documents.markdown import MarkdownReader

            MarkdownReader(builder, self, form, text).read(start, end)
        expander.grouping = outer

    def begin_document(self) -> None:
        """Note that the preamble has ended."""

    def include(
        self, name: str, path: str | None, form: Format, builder: Builder, start: int, pick: Pick | None = None
    ) -> None:
        """Read the file that was found for a name. `pick` gives the stretch of its text that is wanted."""
        if path is None:
            builder.notice(f"the input file {name} was not found", start)
        elif (real := os.path.realpath(path)) in self._open:
            builder.notice(f"the input file {name} includes itself", start)
        elif len(self._open) > limits.INPUT_DEPTH:
            builder.notice(f"input files are nested deeper than the limit of {limits.INPUT_DEPTH}", start)
        elif real in self.files and self._reread > limits.REREAD_CHARACTERS:
            builder.notice(f"the input file {name} is not read again: files are repeated beyond the limit", start)
        else:
            try:
                source = Source(path, load(path))
            except DocumentError as error:
                builder.notice(f"an input file can't be read: {error}", start)
                return
            span = pick(source.text) if pick else None
            if real in self.files:
                self._reread += len(source.text) + 1_000
            elif span is None:  # a file that is included in part must still be checked by itself
                self.document.included.append(path)
            builder.flush()
            # A second time, a whole file only makes its definitions again.
            self.read_input(source, [] if real in self.files and span is None else builder.items, form, span)

    def read_input(self, source: Source, items: list[Item], form: Format, span: tuple[int, int] | None) -> None:
        self.read(source, items, form, span)

    def input(self, name: str, builder: Builder, start: int) -> None:
        self.include(name, self.locate_input(name, builder.source), Format.LATEX, builder, start)

    def load_package(self, name: str, builder: Builder) -> None:
        path = self.locate_input(name, builder.source)
        if path is None or os.path.realpath(path) in self.files or len(self._open) > limits.INPUT_DEPTH:
            return
        try:
            self.read(Source(path, load(path)), [], Format.LATEX)
        except DocumentError as error:
            builder.notice(f"a package can't be read: {error}", 0)

    def locate_input(self, name: str, source: Source) -> str | None:
        """TeX looks in the folders of open imports, where it runs, and along `\\input@path`."""
        definitions = self.expander.definitions
        listed = definitions.macros.get("\\input@path")
        groups = iter(Stream.of(listed.body if listed else ()).argument, None)
        folders = [*definitions.imports, "", *(spelling(self.expander.expand_fully(group)) for group in groups)]
        return locate(name, [*(os.path.join(self.folder, folder) for folder in folders), os.path.dirname(source.path)])

    @contextmanager
    def importing(self, folder: str, relative: bool) -> Iterator[None]:
        """Look for files in a folder first. A `relative` one is within that of the import around it."""
        definitions = self.expander.definitions
        outer = definitions.imports
        definitions.imports = (os.path.join(*outer[:relative], folder), *outer)
        yield
        definitions.imports = outer


class _Survey(Project):
    """Reads a project for its definitions alone, and notes those in force where each input file starts."""

    def __init__(self, path: str, definitions: Definitions) -> None:
        super().__init__(Document(path), Expander(definitions), os.path.dirname(path))
        self.at_input: dict[str, Definitions] = {}

    def read_input(self, source: Source, items: list[Item], form: Format, span: tuple[int, int] | None) -> None:
        self.at_input.setdefault(os.path.realpath(source.path), self.expander.definitions.copy())
        self.read(source, items, form, span)

    def begin_document(self) -> None:
        self.skimming = True


@dataclass(frozen=True)
class Preamble:
    """What a file defines. It is shared: copy the definitions before adding to them."""

    definitions: Definitions
    directives: list[Directive]
    at_input: dict[str, Definitions]


@disk.remembered
def read_preambles(paths: tuple[str, ...]) -> Preamble:
    """The definitions of some files, read in order."""
    definitions = fallbacks()
    items: list[Item] = []
    at_input: dict[str, Definitions] = {}
    for path in paths:
        survey = _Survey(path, definitions)
        survey.read(Source(path, load(path)), items, Format.LATEX)
        at_input |= survey.at_input
    directives = [item for item in items if isinstance(item, Directive)]
    return Preamble(definitions, directives, at_input)
