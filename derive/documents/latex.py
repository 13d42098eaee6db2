"""The reader of LaTeX, Sweave and knitr files."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from derive.documents import overlays
from derive.documents.builder import Builder
from derive.documents.choices import Choice, either
from derive.documents.definitions import DEFINERS, EXPANDING_DEFINERS
from derive.documents.dollars import opens_another, opens_another_display
from derive.documents.formulas import drop_layout, expand_formula, make_formula, maths_tokens
from derive.documents.knitr import children_of_chunk
from derive.documents.latex_parts import LatexParts
from derive.documents.model import Anchor, Formula, Setting, Token
from derive.documents.packages import require
from derive.documents.stream import CHUNK, PARAGRAPH, Stream, spelling
from derive.documents.text import plain_words, printed
from derive.documents.vocabulary import (
    HEADINGS,
    LAYOUT_OPENERS,
    MATHS_CLOSERS,
    MATHS_COMMANDS,
    TAKE_OPTIONS,
    TEXT_COMMANDS,
    Unread,
    commands,
)

if TYPE_CHECKING:
    from derive.documents.projects import Project

_INLINE_OPENERS = ("$", "\\(", "\\begin{math}")
_NEVER_IN_MATHS = HEADINGS | {"\\item", "\\end{document}"}
_IMPORTS = commands("import inputfrom includefrom")
_SUBIMPORTS = commands("subimport subinputfrom subincludefrom")
_INPUTS = commands("input include subfile subfileinclude includestandalone SweaveInput") | _IMPORTS | _SUBIMPORTS
_PACKAGES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls", "\\LoadClass": ".cls"}
_STRIKING = commands("sout xout st deleted DIFdel replaced")
_IF_FILE = commands("IfFileExists InputIfFileExists")
_DEFINING = _INPUTS | _IF_FILE | frozenset(DEFINERS) | EXPANDING_DEFINERS | commands("else fi")


class LatexReader:
    """Walks through a text as TeX would, expanding the author's macros, and gives what it finds to `builder`."""

    def __init__(self, builder: Builder, project: Project, stream: Stream) -> None:
        self.source = builder.source
        self.builder = builder
        self._project = project
        self._expander = builder.expander
        self._stream = stream
        self._parts = LatexParts(builder, self._stream)
        self._is_whole_source = (stream.offset, stream.end) == (0, len(self.source.text))
        self._furthest = self._last_opener = -1
        self._seen: set[tuple[Token, ...]] = set()

    def read(self) -> None:
        stream, definitions = self._stream, self._expander.definitions
        depth, matters_until = definitions.depth, -1
        while True:
            if self._project.skimming and not stream.pending and stream.offset >= matters_until:
                if (found := stream.find(self._may_define)) is None:
                    definitions.unwind(depth)  # as the rest of the text would have done
                    break
                matters_until = found
            start = stream.offset
            if words := stream.words():
                self._catch_up(start)
                self.builder.prose(plain_words(words), start)
            if not self._step():
                break
        self._catch_up(stream.offset)

    def _step(self) -> bool:
        """Read one token of the prose. False at the end."""
        token = self._next_in_prose()
        if token is None or token.text in ("\\end{document}", "\\endinput"):
            return False
        self._catch_up(token.start)
        if token.spaced:
            self.builder.prose(" ", token.start)
        self._handler(token.text)(token)
        return True

    def _may_define(self, text: str) -> bool:
        """Whether a command can change what is defined, by itself or as a macro for one that can."""
        definitions = self._expander.definitions
        if definitions.is_authored(text):
            return any(token.text in _DEFINING for token in definitions.macros[text].body)
        return text in _DEFINING

    def _next_in_prose(self) -> Token | None:
        stream, expander = self._stream, self._expander
        if not stream.peek():
            return None
        written = stream.pending[-1]
        if not written.expanded and written.start > self._furthest:  # only new text earns a new budget
            self._furthest = written.start
            expander.start_afresh()
        token = expander.next(stream, maths=False)
        if expander.problem:
            self.builder.notice(expander.problem, written.start)
            expander.problem = None
        while expander.switched_off:
            self.builder.passed_over("a conditional leaves it out", expander.switched_off.pop().start)
        return token

    def _catch_up(self, offset: int) -> None:
        """Add the directives and faults that the stream passed before `offset`."""
        stream = self._stream
        while stream.unclosed and stream.unclosed[0][1] <= offset:
            self.builder.unclosed(*stream.unclosed.popleft())
        while stream.directives and stream.directives[0][0] <= offset:
            self.builder.directive(*stream.directives.popleft())
        while stream.skipped and stream.skipped[0][1] <= offset:
            name, start, end = stream.skipped.popleft()
            if name == CHUNK:
                for child in children_of_chunk(self.source.text[start:end]):
                    self._project.input(child, self.builder, start)
            match self._expander.definitions.unread.get(name):
                case Unread.PICTURE:
                    self.builder.pass_over("it is in a picture", start, end)
                case Unread.EXCLUDED:
                    self.builder.pass_over(f"the environment {name} is switched off", start, end)

    def _handler(self, text: str) -> Callable[[Token], None]:
        if text == "$" or text in MATHS_CLOSERS:
            return self._maths
        if text == "\\ensuremath":
            return self._ensured_maths
        if text == "\\begin{document}":
            return self._begin_document
        if text in _INPUTS:
            return self._input
        if text in _PACKAGES:
            return self._packages
        if text in _IF_FILE:
            return self._if_file_exists
        if text in overlays.COMMANDS:
            return self._overlay
        if text in _STRIKING:
            return self._struck_out
        return self._text

    def _struck_out(self, token: Token) -> None:
        self._stream.between()
        kept = self._stream.argument() if token.text == "\\replaced" else None
        start = self._stream.reached if kept else token.start
        if self._stream.between("{", "}"):
            self.builder.pass_over("it is struck out", start, self._stream.reached)
        self._stream.push(kept or ())

    def _text(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text in MATHS_COMMANDS or text == "^":
            self.builder.stray(token.start)
        if self._parts.take(token):
            return
        if text[1:].isalpha() and text != PARAGRAPH and text not in MATHS_COMMANDS:
            stream.overlay()
        self.builder.prose(printed(token, stream), token.start)

    def _overlay(self, token: Token) -> None:
        shown = overlays.shown_in_prose(token.text, self._stream)
        self._expander.push_choice(Choice(shown), token, self._stream)

    def _begin_document(self, token: Token) -> None:
        if self._is_whole_source:
            self.builder.discard_text()  # the settings of a preamble are no prose
            self._project.begin_document()

    def _packages(self, token: Token) -> None:
        options = spelling(self._stream.between() or ())
        for name in self._file_name().split(","):
            require(name.strip(), self._expander.definitions, options)
            self._project.load_package(name.strip() + _PACKAGES[token.text], self.builder)

    def _if_file_exists(self, token: Token) -> None:
        name, found, missing = self._file_name(), self._stream.argument(), self._stream.argument()
        exists: bool | None = self._project.locate_input(name, self.source) is not None
        if exists and token.text == "\\InputIfFileExists":
            self._project.input(name, self.builder, token.start)
        elif not exists and name.endswith((".sty", ".cls")):
            exists = None  # it may be installed
        self._expander.push_choice(either(exists, found or (), missing or ()), token, self._stream)

    def _input(self, token: Token) -> None:
        project, text = self._project, token.text
        if text in _IMPORTS or text in _SUBIMPORTS:
            self._stream.take("*")
            folder, name = self._file_name(), self._file_name()
            with project.importing(folder, relative=text in _SUBIMPORTS):
                project.input(name, self.builder, token.start)
        elif text.startswith("\\subfile"):
            folder, _, name = self._file_name().removeprefix("\\subfix").strip("{}").rpartition("/")
            with project.importing(folder, relative=True), self._expander.group():
                project.input(name, self.builder, token.start)
        else:
            if text == "\\includestandalone":
                self._stream.between()
            project.input(self._file_name(), self.builder, token.start)

    def _file_name(self) -> str:
        """Take a name in braces, or one that ends at a space as in `\\input chapter`."""
        stream = self._stream
        written = stream.between("{", "}")
        if written is None:
            written = []
            while (
                len(stream.peek()) == 1 and stream.peek() not in "${}" and not (written and stream.pending[-1].spaced)
            ):
                stream.reached = stream.pending[-1].end
                written.append(stream.pending.pop())
        return spelling(self._expander.expand_fully(written)).strip('"')

    def _ensured_maths(self, token: Token) -> None:
        if written := self._stream.argument():
            start, end = min(t.start for t in written), max(t.end for t in written)
            self._add_formula(expand_formula(self.source, written, self._expander, False, start, end), token)

    def _maths(self, opener: Token) -> None:
        stream = self._stream
        if opener.text == "$" and (second := self._second_dollar()):
            opener = opener._replace(text="$$", end=second.end)
        elif opener.text in LAYOUT_OPENERS:
            stream.reached = opener.end
            drop_layout(stream)
            opener = opener._replace(end=max(opener.end, stream.reached))
        elif opener.text in TAKE_OPTIONS and stream.peek() == "[" and not stream.pending[-1].spaced:
            stream.between()
            opener = opener._replace(end=max(opener.end, stream.reached))
        with self._expander.group():
            tokens, closer = self._to_closer(opener, nesting=True)
        if closer is None and opener.text[0] == "$" and any(token.text == "$" for token in tokens):
            stream.retreat(tokens)  # a `\text{` that is never closed hid the closing sign
            with self._expander.group():
                tokens, closer = self._to_closer(opener, nesting=False)
        if closer is None:
            if self._expander.problem:
                self.builder.notice(self._expander.problem, opener.start)
            else:
                self.builder.unclosed(opener.text, opener.start)
            self._expander.problem = None
            stream.retreat(tokens)
            return
        start, end = opener.end, closer.start
        if opener.expanded or closer.expanded or start > end:
            start = min((token.start for token in tokens), default=opener.start)
            end = max((token.end for token in tokens), default=start)
        display = opener.text not in _INLINE_OPENERS
        self._add_formula(make_formula(self.source, tokens, display, start, end, self._expander.problem), opener)
        self._expander.problem = None

    def _add_formula(self, formula: Formula, opener: Token) -> None:
        self._catch_up(formula.end)
        if formula.problem or formula.tokens not in self._seen:  # a macro may repeat its argument
            self._seen.add(formula.tokens)
            is_first = opener.start != self._last_opener  # one call of a macro may give several formulas
            self._last_opener = opener.start
            with self.builder.unit(Anchor(opener.start, Setting.LATEX) if is_first else None):
                self.builder.formula(formula)

    def _second_dollar(self) -> Token | None:
        stream = self._stream
        return stream.pending.pop() if stream.peek() == "$" and not stream.pending[-1].spaced else None

    def _to_closer(self, opener: Token, nesting: bool) -> tuple[list[Token], Token | None]:
        """The tokens of a formula and its closer. With no closer, all tokens that were taken in search of it."""
        closer = MATHS_CLOSERS.get(opener.text, "$")
        inline = opener.text in _INLINE_OPENERS
        limit = self._stream.lookahead
        tokens: list[Token] = []
        environments = braces = 0
        text_at: int | None = None  # the depth of braces outside the open `\text{...}`, where maths may nest
        for token in maths_tokens(self._stream, self._expander):
            text = token.text
            if text == closer and (text_at is None or braces <= text_at or closer[:2] not in ("$", "\\)")):
                last = self._second_dollar() if opener.text == "$$" else token
                if last and self._belong_together(opener, token):
                    return tokens, token
                if last:
                    return [*tokens, token, last] if last is not token else [*tokens, token], None
            tokens.append(token)
            if text == "{":
                braces += 1
            elif text == "}":
                braces -= 1
                if text_at is not None and braces <= text_at and self._stream.peek() != "{":
                    text_at = None
            elif len(text) > 1:
                if text in TEXT_COMMANDS and nesting and text_at is None:
                    text_at = braces
                environments += text.startswith("\\begin{") - text.startswith("\\end{")
                reopens = text in MATHS_CLOSERS and text_at is None and (len(tokens) > 1 or text == opener.text)
                if reopens or environments < 0 or text in _NEVER_IN_MATHS or (inline and text == PARAGRAPH):
                    break
            if len(tokens) > limit:
                break
        return tokens, None

    def _belong_together(self, opener: Token, closer: Token) -> bool:
        if opener.expanded or closer.expanded:
            return True
        if opener.text == "$$":
            return not opens_another_display(self.source.text, opener.end, closer.start)
        return opener.text != "$" or not opens_another(self.source.text, opener.start, closer.start)
