"""The reader of LaTeX, Sweave and knitr files."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from derive.documents.builder import Builder
from derive.documents.definitions import DEFINERS
from derive.documents.dollars import opens_another, opens_another_display
from derive.documents.expansion import Expander
from derive.documents.fallbacks import load_known_package
from derive.documents.formulas import drop_layout, expand_formula, make_formula, maths_tokens
from derive.documents.model import Formula, Item, Source, Token
from derive.documents.stream import PARAGRAPH, Stream, spelling
from derive.documents.vocabulary import (
    BLOCK_COMMANDS,
    HEADINGS,
    LAYOUT_ENVIRONMENTS,
    LAYOUT_OPENERS,
    MATHS_CLOSERS,
    TEXT_COMMANDS,
    commands,
    environment_name,
)

_INLINE_OPENERS = ("$", "\\(", "\\begin{math}")
_NEVER_IN_MATHS = HEADINGS | {"\\item", "\\end{document}"}
_REFERENCES = commands("ref eqref cref Cref autoref")
_INPUTS = commands("input include subfile SweaveInput")
_IMPORTS = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
_PACKAGES = {"\\usepackage": ".sty", "\\RequirePackage": ".sty", "\\documentclass": ".cls", "\\LoadClass": ".cls"}
_DEFINING = _INPUTS | _IMPORTS | frozenset(DEFINERS)
_DEFINING |= commands("else fi expandafter IfFileExists InputIfFileExists endinput end{document}")
# Commands with so many arguments that are not words of the text.
_SETTINGS = dict.fromkeys(
    commands(
        "label cite citep citet citealp nocite pageref index vspace hspace color textcolor colorbox includegraphics "
        "bibliography bibliographystyle pagestyle thispagestyle stepcounter refstepcounter tikzset lstset hypersetup "
        "lstinputlisting verbatiminput scalebox raisebox parbox includeonly tikz"
    ),
    1,
) | dict.fromkeys(commands("setlength addtolength setcounter addtocounter resizebox fontsize multicolumn rule"), 2)
_SIZED_ENVIRONMENTS = frozenset({"tabular", "minipage", "column", "multicols", "subfigure", "spacing"})
_PRINTED = {PARAGRAPH: "\n\n", "{": "", "}": "", "\\ldots": "...", "\\dots": "..."}
_PRINTED |= dict.fromkeys(("~", "&", *commands("\\ , ; : quad qquad newline hfill"), "\\ "), " ")
_PRINTED |= {"\\" + character: character for character in "%&$#_{}"}


class Includer(Protocol):
    """Reads the other files that a LaTeX file names."""

    skimming: bool  # only definitions are wanted from here on

    def begin_document(self) -> None: ...

    def include(self, name: str, reader: LatexReader, start: int, required: bool = True) -> None: ...

    def load_package(self, name: str, reader: LatexReader) -> None: ...


class LatexReader:
    """Walks through a file as TeX would, expanding the author's macros, and appends what it finds to `items`."""

    def __init__(self, source: Source, items: list[Item], expander: Expander, includer: Includer) -> None:
        self.source = source
        self.builder = Builder(source, items, expander)
        self._expander = expander
        self._includer = includer
        self._stream = Stream(source.text, unread=expander.definitions.unread)
        expander.allow_for(source.text)
        self._furthest = -1
        self._seen: set[tuple[Token, ...]] = set()

    def read(self) -> None:
        stream, builder = self._stream, self.builder
        while True:
            if self._includer.skimming:
                stream.skim(self._may_define)
            start = stream.offset
            if words := stream.words():
                self._catch_up(start)
                builder.prose(words.replace("~", " ").replace("&", " "), start)
            token = self._next_in_prose()
            if token is None or token.text in ("\\end{document}", "\\endinput"):
                break
            self._catch_up(token.start)
            if token.spaced:
                builder.prose(" ", token.start)
            self._handler(token.text)(token)
        self._catch_up(stream.offset)
        builder.flush()

    def _may_define(self, text: str) -> bool:
        """Whether a command can change what is defined, by itself or as a macro for one that can."""
        definitions = self._expander.definitions
        if text in definitions.authored:
            return any(token.text in _DEFINING for token in definitions.macros[text].body)
        if text.startswith("\\begin{"):
            return environment_name(text) in definitions.unread
        return text in _DEFINING or text.startswith("\\if")

    def _next_in_prose(self) -> Token | None:
        stream, expander = self._stream, self._expander
        text = stream.peek()
        if not text:
            return None
        written = stream.pending[-1]
        if not written.expanded and written.start > self._furthest:  # only new text earns a new budget
            self._furthest = written.start
            expander.start_afresh()
        if text.startswith("\\begin{") and expander.expands_in_prose(text) and not self._opens_maths(text):
            self._catch_up(written.start)
            self._mark_environment(written)
        token = expander.next(stream, maths=False)
        if expander.problem:
            self.builder.notice(expander.problem, written.start)
            expander.problem = None
        return token

    def _opens_maths(self, name: str) -> bool:
        return any(t.text == "$" or t.text in MATHS_CLOSERS for t in self._expander.definitions.macros[name].body)

    def _catch_up(self, offset: int) -> None:
        """Add the directives and faults that the stream passed before `offset`."""
        stream = self._stream
        while stream.unclosed and stream.unclosed[0][1] <= offset:
            self.builder.unclosed(*stream.unclosed.popleft())
        while stream.directives and stream.directives[0][0] <= offset:
            self.builder.directive(*stream.directives.popleft())

    def _handler(self, text: str) -> Callable[[Token], None]:
        if text == "$" or text in MATHS_CLOSERS:
            return self._maths
        if text == "\\ensuremath":
            return self._ensured_maths
        if text.startswith("\\begin{"):
            return self._environment
        if text in _INPUTS or text in _IMPORTS or text in _PACKAGES or text.endswith("IfFileExists"):
            return self._other_file
        return self._text

    def _text(self, token: Token) -> None:
        text, stream, builder = token.text, self._stream, self.builder
        if text in _PRINTED or len(text) == 1:
            builder.prose(_PRINTED.get(text, text), token.start)
            if text == "\\\\":
                stream.between()
            return
        stream.overlay()
        if text in HEADINGS:
            builder.boundary("section", token.start)
            stream.take("*")
            stream.between()
            if title := stream.between("{", "}"):
                stream.push([*title, Token(PARAGRAPH, stream.reached, stream.reached)])
        elif text == "\\item" or text in BLOCK_COMMANDS:
            builder.boundary("item" if text == "\\item" else "block", token.start)
        elif text in _REFERENCES:
            builder.prose(f"({spelling(stream.argument() or ())})", token.start)
        elif text in _SETTINGS:
            stream.take("*")
            stream.between()
            stream.between()
            for _ in range(_SETTINGS[text]):
                stream.argument()
        elif text.startswith("\\end{") and environment_name(text) not in LAYOUT_ENVIRONMENTS:
            builder.prose("\n\n", token.start)

    def _environment(self, token: Token) -> None:
        self._mark_environment(token)
        self._stream.overlay()
        name = environment_name(token.text)
        if name in LAYOUT_ENVIRONMENTS or name == "frame":
            self._stream.between()
        if name in _SIZED_ENVIRONMENTS:
            self._stream.argument()

    def _mark_environment(self, token: Token) -> None:
        name = environment_name(token.text)
        if name == "document":
            self.builder.discard_text()  # the settings of a preamble are no prose
            self._includer.begin_document()
        elif name not in LAYOUT_ENVIRONMENTS and not token.expanded:
            self.builder.boundary("block", token.start)

    def _other_file(self, token: Token) -> None:
        stream, text = self._stream, token.text
        if text in _PACKAGES:
            stream.between()
            for name in self._file_name().split(","):
                load_known_package(name.strip(), self._expander.definitions)
                self._includer.load_package(name.strip() + _PACKAGES[text], self)
        elif text.endswith("IfFileExists"):
            name, found, _ = self._file_name(), stream.argument(), stream.argument()
            if text == "\\InputIfFileExists" or any(t.text in _INPUTS for t in found or ()):
                self._includer.include(name, self, token.start, required=False)
        else:
            folder = self._file_name().rstrip("/") + "/" if text in _IMPORTS else ""
            self._includer.include(folder + self._file_name(), self, token.start)

    def _file_name(self) -> str:
        """Take a name in braces, or one that ends at a space as in `\\input chapter`."""
        stream = self._stream
        written = stream.between("{", "}")
        if written is None:
            written = []
            while (
                len(stream.peek()) == 1 and stream.peek() not in "${}" and not (written and stream.pending[-1].spaced)
            ):
                written.append(stream.pending.pop())
        name = Stream.of(written)
        return spelling(iter(lambda: self._expander.next(name, maths=False), None)).strip('"')

    def _ensured_maths(self, token: Token) -> None:
        if written := self._stream.argument():
            start, end = min(t.start for t in written), max(t.end for t in written)
            self._add_formula(expand_formula(self.source, written, self._expander, False, start, end))

    def _maths(self, opener: Token) -> None:
        stream = self._stream
        if opener.text == "$" and (second := self._second_dollar()):
            opener = opener._replace(text="$$", end=second.end)
        elif opener.text in LAYOUT_OPENERS:
            stream.reached = opener.end
            drop_layout(stream)
            opener = opener._replace(end=max(opener.end, stream.reached))
        tokens, closer = self._to_closer(opener, nesting=True)
        if closer is None and opener.text[0] == "$" and any(token.text == "$" for token in tokens):
            stream.retreat(tokens)  # a `\text{` that is never closed hid the closing sign
            tokens, closer = self._to_closer(opener, nesting=False)
        if closer is None:
            self.builder.notice(self._expander.problem or f"{opener.text} is never closed", opener.start)
            self._expander.problem = None
            stream.retreat(tokens)
            return
        start, end = opener.end, closer.start
        if opener.expanded or closer.expanded or start > end:
            start = min((token.start for token in tokens), default=opener.start)
            end = max((token.end for token in tokens), default=start)
        display = opener.text not in _INLINE_OPENERS
        self._add_formula(make_formula(self.source, tokens, display, start, end, self._expander.problem))
        self._expander.problem = None

    def _add_formula(self, formula: Formula) -> None:
        self._catch_up(formula.end)
        if formula.problem or formula.tokens not in self._seen:  # a macro may repeat its argument
            self._seen.add(formula.tokens)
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
