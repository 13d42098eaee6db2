"""The structure of a LaTeX text: its headings, frames, blocks and items, with their titles."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.documents.builder import Builder
from derive.documents.characters import printable
from derive.documents.genres import genre_of_name, genre_of_title, run_in_title
from derive.documents.macros import split
from derive.documents.model import Genre, Token
from derive.documents.overlays import is_never_shown
from derive.documents.stream import PARAGRAPH, Stream, spelling
from derive.documents.vocabulary import (
    ENTER,
    HEADING_LEVELS,
    LAYOUT_ENVIRONMENTS,
    LEAVE,
    MATHS_CLOSERS,
    commands,
    environment_name,
)

_END_OF_TITLE = "\\end of title"  # no text can spell it
_ITEMS = commands("item subpart choice CorrectChoice correctchoice task")
_LOOSE_BLOCKS = dict.fromkeys(commands("exercise problem question titledquestion"), Genre.EXERCISE) | {"\\hrule": None}
_EMPHASIS = commands("textbf textit textsc emph underline") | {"{"}
# How many arguments of these are about size or layout.
_SIZES = dict.fromkeys(("tabular", "longtable", "minipage", "column", "multicols", "subfigure", "spacing"), 1)
_SIZES |= dict.fromkeys(("tabularx", "list", "wrapfigure", "adjustwidth", "overlayarea"), 2)
_OVERLAID = ("frame", "onlyenv", "uncoverenv", "visibleenv", "invisibleenv")
_WRITTEN_TITLE = re.compile(r"\\begin\s*\{[^{}]*\}(?:\[([^\]=]{1,200})\]|\{([^{}]{1,200})\})")


class LatexParts:
    """Tells the builder's outline of each token that starts or ends a part."""

    def __init__(self, builder: Builder, stream: Stream) -> None:
        self._builder = builder
        self._stream = stream
        self._definitions = builder.expander.definitions

    def take(self, token: Token) -> bool:
        """Act on a token, with its arguments, if it is about structure."""
        text, stream, outline = token.text, self._stream, self._builder.outline
        if text in _EMPHASIS:
            self._run_in(token)
            return False
        if text.startswith("\\begin{"):
            self._begin(token)
        elif text.startswith(ENTER):
            self._enter(token)
        elif text.startswith(("\\end{", LEAVE)):
            self._end(token)
        elif text == _END_OF_TITLE:
            outline.end_title()
        elif text in _ITEMS or (text == "\\part" and outline.is_open("parts")):  # the exam class has its own `\part`
            outline.item(token.start)
            stream.overlay()
            self._title(stream.between(), apart=False)
            stream.overlay()
        elif text in HEADING_LEVELS:
            outline.section(token.start, HEADING_LEVELS[text])
            self._title(self._long_title())
        elif text == "\\frametitle":
            self._title(self._long_title(), of=Genre.FRAME)
        elif text == "\\frame" and not outline.is_open("frame"):
            self._frame_command(token)
        elif text in _LOOSE_BLOCKS:
            outline.loose_block(token.start, _LOOSE_BLOCKS[text])
        else:
            return False
        return True

    def _run_in(self, token: Token) -> None:
        builder = self._builder
        if builder.starts_paragraph and not token.expanded and (title := run_in_title(self._stream.text, token.start)):
            builder.outline.loose_block(token.start, title=title)
            builder.starts_paragraph = False

    def _begin(self, token: Token) -> None:
        name, stream, outline = environment_name(token.text), self._stream, self._builder.outline
        slides = stream.overlay()
        if (
            name in _OVERLAID
            and is_never_shown(name, slides)
            and stream.until(f"\\end{{{name}}}", token.text) is not None
        ):
            self._definitions.leave(token.text)
            return
        options = stream.between()
        if name in LAYOUT_ENVIRONMENTS:
            outline.wrapper(name)
            for _ in range(_SIZES.get(name.rstrip("*"), 0)):
                stream.argument()
            return
        genre = self._genre(name)
        if not (token.expanded and outline.refine(token.start, genre)):  # one of the author's may only wrap this one
            outline.block(name, token.start, genre)
        if genre is Genre.FRAME:
            stream.between()
        grouped = stream.peek() == "{" and (genre is Genre.FRAME or not stream.pending[-1].spaced)
        self._title(stream.between("{", "}") if grouped else None if genre is Genre.FRAME else _title_in(options))

    def _enter(self, token: Token) -> None:
        """An environment of the author's, whose macro has taken the arguments."""
        name = environment_name(token.text)
        macro = self._definitions.macros.get(f"\\begin{{{name}}}")
        if macro and any(inner.text == "$" or inner.text in MATHS_CLOSERS for inner in macro.body[:3]):
            return
        if name in LAYOUT_ENVIRONMENTS:
            self._builder.outline.wrapper(name)
            return
        written = _WRITTEN_TITLE.match(self._stream.text, token.start, token.end)
        title = printable(written[1] or written[2]) if written else ""
        self._builder.outline.block(name, token.start, self._genre(name) or genre_of_title(title), title)

    def _end(self, token: Token) -> None:
        name = environment_name(token.text)
        if name not in LAYOUT_ENVIRONMENTS and (self._builder.outline.is_open(name) or not token.expanded):
            self._builder.paragraph(token.start)
        self._builder.outline.close(name, token.end)

    def _genre(self, name: str) -> Genre | None:
        return self._definitions.genres.get(name.rstrip("*")) or genre_of_name(name)

    def _frame_command(self, token: Token) -> None:
        stream = self._stream
        slides, _, body = stream.overlay(), stream.between(), stream.between("{", "}")
        if body is not None and not is_never_shown("frame", slides):
            self._builder.outline.block("frame", token.start, Genre.FRAME)
            self._definitions.enter("\\begin{frame}")
            stream.push([*body, Token("\\end{frame}", stream.reached, stream.reached, True)])

    def _long_title(self) -> list[Token] | None:
        self._stream.overlay()
        self._stream.take("*")
        self._stream.between()
        return self._stream.between("{", "}")

    def _title(self, title: Sequence[Token] | None, of: Genre | None = None, apart: bool = True) -> None:
        """Have a title read next. One that stands `apart` is a paragraph of its own."""
        if title:
            end = self._stream.reached
            self._builder.outline.start_title(of)
            self._builder.starts_paragraph = False
            gap = Token(PARAGRAPH if apart else "\\ ", end, end, True)
            self._stream.push([*title, gap, Token(_END_OF_TITLE, end, end, True)])


def _title_in(options: list[Token] | None) -> Sequence[Token] | None:
    """The optional argument of an environment is its title, unless it lists keys such as `title=...`."""
    if options and re.fullmatch(r"!?[Hhtbp]+!?|[\d.]+ ?(?:in|cm|mm|pt|em)", spelling(options[:20])):
        return None  # where a float goes, or how much room an answer gets
    if not options or not re.match(r"[\w ,]*=", spelling(options[:100])):
        return options
    for option in split(options, ","):
        key, *value = split(option, "=")
        if value and spelling(key) in ("title", "name", "frametitle"):
            return option[len(key) + 1 :]
    return None
