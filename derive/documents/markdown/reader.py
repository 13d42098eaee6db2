"""From the blocks and pieces of a Markdown text to the items of a document."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from derive.documents import sphinx
from derive.documents.builder import Builder
from derive.documents.characters import with_plain_blanks
from derive.documents.files import Format, format_of
from derive.documents.genres import genre_of_name, run_in_title
from derive.documents.markdown.blocks import Block, Kind, Layout
from derive.documents.markdown.fences import Fence, genre_of_attributes, title_in
from derive.documents.markdown.maths import maths_tokens
from derive.documents.markdown.pieces import (
    Comment,
    Include,
    Markup,
    Maths,
    Piece,
    RawLatex,
    Script,
    StruckOut,
    Tag,
    Unclosed,
    Unread,
)
from derive.documents.model import Anchor, Genre, Setting
from derive.documents.projects import locate
from derive.documents.sites.front_matter import FrontMatter, Slides, read_front_matter
from derive.documents.sites.macros import define_from_script
from derive.documents.sphinx import Content
from derive.documents.vocabulary import MATHS_CLOSERS

if TYPE_CHECKING:
    from derive.documents.projects import Project

_EMPHASIS = re.compile(r"(?<![\s*])\*++|(?<!\*)\*++(?!\s)|(?<!\w)_+|(?<!_)_++(?!\w)|~~")
_TABLE_ROW = re.compile(r"\|[ \t]*\n[ \t]*(?:\|[-:| \t]++\n[ \t]*)?(?=\|)")
_DIRECTIVE = re.compile(r"[\s%-]*+derive[ \t]*:")
_DIRECTIVE_LINE = re.compile(r"^[ \t-]*+derive[ \t]*:", re.MULTILINE)
_SPACING_TAGS = ("br", "td", "th")
_PARAGRAPH_TAGS = ("p", "tr", "dt", "dd", "caption", "figcaption", "center", "blockquote", "table", "hr")
_EMBEDDED = {Content.LATEX: Format.LATEX, Content.RST: Format.RST, Content.HTML: Format.MDX}
_BOX, _DIVISION = "box", "division"


def _anchor(piece: Piece, block: Block) -> Anchor | None:
    if block.kind is Kind.TITLE:  # it may be the value of an attribute
        return None
    opens_block = piece.start == block.start and not block.marked
    return Anchor(piece.start, Setting.MARKDOWN_BLOCK if opens_block else Setting.MARKDOWN_TEXT)


class MarkdownReader:
    """Gives what it finds to `builder`."""

    def __init__(self, builder: Builder, project: Project, form: Format, text: str) -> None:
        self._builder = builder
        self._project = project
        self._form = form
        self._written = text
        self._text = with_plain_blanks(text)
        self._front = FrontMatter(0)
        self._is_myst = False

    def read(self, start: int, end: int) -> None:
        self._front = read_front_matter(self._text, start, end, self._builder, self._project)
        layout = Layout(self._text, self._written, self._form, self._project.conventions.myst or self._front.myst)
        blocks = layout.parse(self._front.end, end)
        self._text, self._is_myst = layout.without_quote_marks(), layout.myst
        previous = None
        for block in blocks:
            self._block(block, previous)
            previous = block

    def _block(self, block: Block, previous: Block | None) -> None:
        builder, outline = self._builder, self._builder.outline
        if previous and self._stands_apart(block, previous):
            builder.paragraph(block.start)
        else:
            builder.prose(" ", block.start)
        match block.kind:
            case Kind.PARAGRAPH:
                if title := run_in_title(self._text, block.start):
                    outline.loose_block(block.start, title=title)
                self._words(block)
            case Kind.HEADING | Kind.TITLE:
                self._heading(block, previous)
            case Kind.RULE:
                outline.loose_block(block.start, Genre.FRAME if self._front.slides else None)
            case Kind.OPEN_ITEM:
                outline.wrapper(_BOX)
                outline.item(block.start)
            case Kind.OPEN_BOX | Kind.OPEN_DIVISION:
                self._open(_BOX if block.kind is Kind.OPEN_BOX else _DIVISION, block)
            case Kind.CLOSE | Kind.CLOSE_DIVISION:
                outline.close(_BOX if block.kind is Kind.CLOSE else _DIVISION, block.end)
            case Kind.FENCED if block.fence:
                self._fenced(block.fence, block.start, block.end)
            case Kind.UNCLOSED_FENCE:
                builder.unclosed("the code block", block.start)
            case Kind.INDENTED_CODE:
                builder.pass_over("its indentation makes it a code block", block.start, block.end)
            case Kind.COMMENT:
                if not self._comment(block.start, block.end) and not self._is_myst:
                    builder.pass_over("a line that starts with % is taken for a comment", block.start, block.end)

    def _stands_apart(self, block: Block, previous: Block) -> bool:
        """Whether a paragraph ends before a block. A sentence may run on through a `math` fence, or past a comment."""
        between = self._text[previous.end : block.start]
        if block.kind is Kind.FENCED and block.fence and block.fence.content in (Content.EQUATIONS, Content.FORMULA):
            return bool(re.search(r"\n\s*\n", between))
        runs_on = (Kind.FENCED, Kind.COMMENT)
        if previous.kind in runs_on and previous.fence and previous.fence.content is Content.CODE:
            return True
        return bool(re.search(r"\n[\s>]*\n", between)) or (
            previous.kind not in runs_on and block.kind is not Kind.COMMENT
        )

    def _heading(self, block: Block, previous: Block | None) -> None:
        outline = self._builder.outline
        division = previous.fence if previous and previous.kind is Kind.OPEN_DIVISION else None
        titles_division = division and division.genre and not division.is_directive  # as Quarto has it
        if block.kind is Kind.HEADING and not titles_division:
            is_slide = self._front.slides is Slides.AT_HEADINGS and block.level <= 2
            outline.section(block.start, block.level, Genre.FRAME if is_slide else None)
        outline.start_title()
        self._words(block)
        outline.end_title()
        self._builder.paragraph(block.end)

    def _open(self, key: str, block: Block) -> None:
        fence = block.fence
        if fence and fence.content is Content.BLOCK:
            genre = fence.genre or genre_of_name(fence.options.get("class", ""))
            self._builder.outline.block(key, block.start, genre)
        else:
            self._builder.outline.wrapper(key)

    def _fenced(self, fence: Fence, start: int, end: int) -> None:
        builder, project = self._builder, self._project
        label = fence.options.get("label") or fence.options.get("name")
        anchor = Anchor(fence.start, Setting.MARKDOWN_BLOCK)
        if fence.content is Content.EQUATIONS:
            with builder.unit(anchor):
                if fence.title:  # an equation may stand on the directive's own line
                    builder.equations(maths_tokens(self._text, *fence.title, True, builder), label)
                builder.equations(maths_tokens(self._text, start, end, True, builder), label)
        elif fence.content is Content.FORMULA:
            self._formula(start, end, True, anchor)
        elif fence.content in _EMBEDDED:
            project.read_part(builder, _EMBEDDED[fence.content], start, end, self._text)
        elif fence.content is Content.INCLUDE:
            sphinx.include(fence.argument, fence.options, self._form, builder, project, start)
        elif fence.content is Content.HIDDEN:
            project.read_part(Builder(builder.source, [], builder.expander), Format.MDX, start, end, self._text)
        elif fence.content is Content.PICTURE:
            builder.pass_over("it is in a picture", start, end)
        for name in fence.children:
            self._include(Include(start, end, name))

    def _words(self, block: Block) -> None:
        offset = block.start
        for index, piece in enumerate(block.pieces):
            if piece.start >= offset:
                self._prose(offset, piece.start)
                if isinstance(piece, RawLatex):
                    piece = self._with_closer(piece, block.pieces[index + 1 : index + 500])
                self._piece(piece, _anchor(piece, block))
                offset = piece.end
        self._prose(offset, block.end)

    def _prose(self, start: int, end: int) -> None:
        if start < end:
            self._builder.prose(_TABLE_ROW.sub("|\n\n", _EMPHASIS.sub("", self._text[start:end])), start)

    def _piece(self, piece: Piece, anchor: Anchor | None) -> None:
        builder = self._builder
        match piece:
            case Markup(words=words) if words:
                builder.prose(words, piece.start)
            case Maths():
                self._formula(*piece.inside, piece.display, anchor, piece.label)
            case Comment():
                self._comment(*piece.inside)
            case RawLatex():
                first = len(builder.items)
                self._project.read_part(builder, Format.LATEX, *piece.inside, self._text)
                builder.move_anchors(first, anchor)  # a page would show a `%` here
            case Script():
                define_from_script(self._text[slice(*piece.inside)], builder.expander.definitions, builder, piece.start)
            case StruckOut():
                builder.pass_over("it is struck out", *piece.inside)
            case Tag():
                self._tag(piece)
            case Include():
                self._include(piece)
            case Unclosed():
                builder.unclosed(self._text[piece.start : piece.end], piece.start)
            case Unread():
                builder.passed_over(piece.cause, piece.start)

    def _formula(self, start: int, end: int, display: bool, anchor: Anchor | None, label: str | None = None) -> None:
        tokens = maths_tokens(self._text, start, end, display, self._builder)
        with self._builder.unit(anchor):
            self._builder.written_formula(tokens, display, start, end, label)

    def _with_closer(self, piece: RawLatex, later: list[Piece]) -> RawLatex:
        """A macro such as `\\be`, which opens a formula, together with all up to the macro that closes it."""
        definitions = self._builder.expander.definitions

        def body(piece: Piece) -> set[str]:
            if not isinstance(piece, RawLatex) or not definitions.is_authored(piece.command):
                return set()
            return {token.text for token in definitions.macros[piece.command].body}

        closers = {MATHS_CLOSERS[text] for text in body(piece) & MATHS_CLOSERS.keys()} - body(piece)
        end = next((other.end for other in later if closers & body(other)), None) if closers else None
        return piece if end is None else RawLatex(piece.start, end, (piece.start, end))

    def _comment(self, start: int, end: int) -> bool:
        """Whether it holds directives, which are then added."""
        first = _DIRECTIVE.match(self._text, start, end)
        if not first:
            return False
        found = [first, *_DIRECTIVE_LINE.finditer(self._text, first.end(), end)]
        for directive, stop in zip(found, [*(later.start() for later in found[1:]), end], strict=True):
            self._builder.directive(directive.end(), stop)
        return True

    def _tag(self, tag: Tag) -> None:
        builder, outline, name = self._builder, self._builder.outline, tag.name
        if name in _SPACING_TAGS:
            builder.prose(" ", tag.start)
        elif name in _PARAGRAPH_TAGS:
            builder.paragraph(tag.start)
        elif re.fullmatch("h[1-6]|summary", name):
            if tag.closes:
                outline.end_title()
                builder.paragraph(tag.start)
                return
            if name != "summary":
                outline.section(tag.start, int(name[1]))
            if name != "summary" or outline.is_open("details"):
                outline.start_title()
        elif tag.closes:
            outline.close(name, tag.end)
        elif name == "li" and (outline.is_open("ul") or outline.is_open("ol")):
            outline.item(tag.start)
        elif name in ("ul", "ol", "div", "section", "aside", "details") or name.startswith("shortcode "):
            self._element(tag)

    def _element(self, tag: Tag) -> None:
        outline = self._builder.outline
        is_shortcode = tag.name.startswith("shortcode ")
        genre = genre_of_name(tag.name) if is_shortcode else None
        genre = (
            genre or genre_of_attributes(tag.attributes) or (genre_of_name(tag.attributes) if is_shortcode else None)
        )
        if genre or tag.name.endswith("details"):
            title = title_in(self._text, tag.start, tag.end)
            outline.block(tag.name, tag.start, genre, self._text[slice(*title)] if title else "")
        else:
            outline.wrapper(tag.name)

    def _include(self, piece: Include) -> None:
        project, name = self._project, piece.name
        root = project.conventions.root or project.folder
        if piece.folder:
            folders = [os.path.join(root, piece.folder)]
        else:  # Quarto starts from the main file, Jekyll from the one that includes, and MkDocs from the root
            here = os.path.dirname(self._builder.source.path)
            folders = [root] if name.startswith("/") else [project.folder, here, root]
        path, form = locate(name.lstrip("/"), folders, ("",)), format_of(name)
        # Any other file is code, or a widget of the site's theme, whose macros are already known.
        if form and form is not Format.NOTEBOOK:
            form = self._form if form is Format.MARKDOWN else form
            project.include(name, path, form, self._builder, piece.start)
