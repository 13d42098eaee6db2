"""The blocks of a Markdown text, with their offsets.

markdown-it-py parses quotations, lists, headings, rules and indented code. The rules here add the dialects' blocks,
and replace its paragraph, so that a formula or a comment carries a paragraph on past a line such as `+ x` or `=`.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock

from derive.documents import limits
from derive.documents.files import Format
from derive.documents.genres import genre_of_name
from derive.documents.markdown.fences import Fence, read_fence
from derive.documents.markdown.inline import Scanner
from derive.documents.markdown.pieces import Maths, Piece
from derive.documents.sphinx import Content


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    TITLE = auto()  # of the container that has just opened
    RULE = auto()
    INDENTED_CODE = auto()
    COMMENT = auto()  # a line of MyST that starts with `%`
    FENCED = auto()  # the inside of a fence that holds no Markdown
    UNCLOSED_FENCE = auto()
    OPEN_ITEM = auto()
    OPEN_BOX = auto()  # any other container whose end is known
    CLOSE = auto()
    OPEN_DIVISION = auto()  # between colons, which are paired only as they are read
    CLOSE_DIVISION = auto()


@dataclass
class Block:
    kind: Kind
    start: int
    end: int
    pieces: list[Piece] = field(default_factory=list)
    fence: Fence | None = None
    level: int = 0
    marked: bool = False  # marks such as `##` stand before it on its line


_FENCE = re.compile(r"`{3,}+(?![^`]*`)|~{3,}+|:{3,}+")
_OPTION = re.compile(r":([\w-]+):(?:[ \t]+(.*)|$)")
_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*$")
_HEADING_MARKS = re.compile(r"#+[ \t]*")
_ORDINAL = r"(?:[a-z]|[ivx]{2,5}|[IVX]{2,5}|\#|@[\w-]*)"
_HANGING = re.compile(
    rf"""(?: (?P<item>{_ORDINAL}[.)] | \((?:{_ORDINAL}|[A-Z]|\d{{1,3}})\) | [A-Z]\) | [A-Z]\.(?=\ \ |\t)
                     | (?P<bullet>•))
           | (?P<definition>[:~]) | (?P<note>\[\^[^\]\s]+\]:)
         )[ \t]+""",
    re.VERBOSE,
)
_ADMONITION = re.compile(r"""(?:(?:!!!|\?\?\?\+?)[ \t]*(?P<name>\w[\w -]*+)|===[!+]*[ \t]+(?="))(?:"(?P<title>.*)")?""")
_MYST_LINE = re.compile(r"(?P<comment>%)|(?P<cell>\+\+\+)|\([\w:. -]+\)=[ \t]*$")
_SIGNS_OF_MYST = re.compile(
    r"(?:```|:::) ?\{[a-z][\w:-]{2,}\}|\{(?:math|ref|eq|cite)\}`|^\([\w:-]+\)=|^jupytext:", re.M
)


class Layout:
    """The blocks of a stretch of `text`, which has only plain blanks. `written` is that text as it was saved."""

    def __init__(self, text: str, written: str, form: Format, myst: bool) -> None:
        self.text = text
        self.written = written
        self.form = form
        self.myst = myst or bool(_SIGNS_OF_MYST.search(text))
        self.scanner = Scanner(text)
        self.unclosed: dict[str, int] = {}  # for the marks of a fence, the line up to which no closer stands
        self._quote_marks: list[tuple[int, int]] = []
        self._starts: list[int] = []

    def parse(self, start: int, end: int) -> list[Block]:
        parser = _parser(self.form is not Format.MDX)
        # The rules work with the offsets of the whole text, so what stands before the stretch is one empty line.
        source = (" " * (start - 1) + "\n" if start else "") + self.text[start:end]
        state = StateBlock(source, parser, {"layout": self}, [])
        self._starts = list(state.bMarks)
        parser.block.tokenize(state, 0, state.lineMax)
        blocks: list[Block] = []
        for token in state.tokens:
            if block := token.meta.get("block"):
                blocks.append(block)
            elif token.type in ("list_item_open", "hr") and token.map:
                at = self._starts[token.map[0]]
                blocks.append(Block(Kind.RULE if token.type == "hr" else Kind.OPEN_ITEM, at, at))
            elif token.type == "list_item_close":
                blocks.append(Block(Kind.CLOSE, blocks[-1].end, blocks[-1].end))
        return blocks

    def line_at(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def note_quote_marks(self, state: StateBlock, first: int, last: int) -> None:
        lines = (line for line in range(first, last) if state.bMarks[line] > self._starts[line])
        self._quote_marks += [(self._starts[line], state.bMarks[line]) for line in lines]

    def without_quote_marks(self) -> str:
        """The text, with spaces for the `>`s that start the later lines of a block."""
        parts, done = [], 0
        for start, end in self._quote_marks:
            parts += [self.text[done:start], " " * (end - start)]
            done = end
        return "".join(parts) + self.text[done:]


def _layout(state: StateBlock) -> Layout:
    return state.env["layout"]


def _first(state: StateBlock, line: int) -> int:
    """The offset at which a line's content starts."""
    return state.bMarks[line] + state.tShift[line]


def _match(pattern: re.Pattern[str], state: StateBlock, line: int) -> re.Match[str] | None:
    return pattern.match(state.src, _first(state, line), state.eMarks[line])


def _is_code(state: StateBlock, line: int) -> bool:
    return state.is_code_block(line) and not _layout(state).scanner.open_elements


def _push(state: StateBlock, block: Block, nesting: int = 0) -> None:
    state.push("block", "", 0).meta = {"block": block}
    state.level += nesting


def _push_line(state: StateBlock, kind: Kind, start: int, end: int, level: int = 0) -> None:
    block = Block(kind, start, end, level=level, marked=True)
    _layout(state).scanner.scan(start, end, end, block.pieces)
    _push(state, block)


def _open(state: StateBlock, kind: Kind, start: int, fence: Fence | None = None) -> None:
    _push(state, Block(kind, start, start, fence=fence), nesting=kind is not Kind.OPEN_DIVISION)
    if fence and fence.title:
        _push_line(state, Kind.TITLE, *fence.title)


def _close(state: StateBlock) -> None:
    end = state.eMarks[state.line - 1]
    _push(state, Block(Kind.CLOSE, end, end), nesting=-1)


def _paragraph(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    layout, end = _layout(state), min(end, state.lineMax)
    block = Block(Kind.PARAGRAPH, _first(state, start), _first(state, start))
    line = start
    while True:
        after = _after_paragraph(state, line, end)
        block.end = layout.scanner.scan(block.end, state.eMarks[after - 1], state.eMarks[end - 1], block.pieces)
        if block.end <= state.eMarks[after - 1]:
            break
        line = min(layout.line_at(block.end), end - 1)
    layout.note_quote_marks(state, start + 1, after)
    displays = any(isinstance(piece, Maths) and piece.display for piece in block.pieces)
    if after < end and not displays and (underline := _underline(state, after)):
        block.kind, block.level, after = Kind.HEADING, 1 if underline[0][0] == "=" else 2, after + 1
    state.line = after
    _push(state, block)
    return True


def _underline(state: StateBlock, line: int) -> re.Match[str] | None:
    return _match(_UNDERLINE, state, line) if 0 <= state.sCount[line] - state.blkIndent < 4 else None


def _after_paragraph(state: StateBlock, line: int, end: int) -> int:
    """The next line at which CommonMark would end a paragraph."""
    terminators = state.md.block.ruler.getRules("paragraph")
    outer, state.parentType = state.parentType, "paragraph"
    line += 1
    while line < end and not state.isEmpty(line) and not _underline(state, line):
        if state.sCount[line] >= 0 and any(rule(state, line, end, True) for rule in terminators):
            break
        line += 1
    state.parentType = outer
    return line


def _too_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Beyond its own limit the parser would drop the rest in silence."""
    return state.level > 2 * limits.BLOCK_DEPTH and _paragraph(state, start, end, silent)


def _heading(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not rules_block.heading(state, start, end, True):
        return False
    if not silent and (marks := _match(_HEADING_MARKS, state, start)):
        words = state.src[marks.end() : state.eMarks[start]].rstrip()
        bare = words.rstrip("#")
        length = len(bare if bare[-1:] in " \t" else words)
        _layout(state).scanner.open_elements = 0
        _push_line(state, Kind.HEADING, marks.end(), marks.end() + length, marks[0].count("#"))
        state.line = start + 1
    return True


def _indented_code(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    first = _first(state, start)
    if not _is_code(state, start) or _layout(state).written[state.bMarks[start] : first].strip(" \t>-*+.)0123456789"):
        return False  # no-break spaces indent a paragraph for the eye
    rules_block.code(state, start, end, False)
    _push(state, Block(Kind.INDENTED_CODE, first, state.eMarks[state.line - 1]))
    return True


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    layout, marks = _layout(state), _match(_FENCE, state, start)
    if not marks or (_is_code(state, start) and not _is_chunk(state, marks)):
        return False
    if silent:
        return True
    colons, state.line = marks[0][0] == ":", start + 1
    if colons and not state.src[marks.end() : state.eMarks[start]].strip():
        _push(state, Block(Kind.CLOSE_DIVISION, marks.start(), marks.end()))
        return True
    fence = read_fence(state.src, marks.end(), state.eMarks[start], colons, layout.form)
    fence.start = marks.start()
    holds_markdown = fence.content in (Content.BLOCK, Content.TEXT)
    found = None if colons and holds_markdown else _closing_line(state, marks, start, end)
    last = end if found is None else found[0]
    if fence.is_directive:
        state.line = _options(state, start + 1, last, fence.options)
    if colons and holds_markdown:
        _open(state, Kind.OPEN_DIVISION, marks.start(), fence)
    elif found is None:
        _push(state, Block(Kind.UNCLOSED_FENCE, *marks.span()))
    elif holds_markdown:
        _open(state, Kind.OPEN_BOX, marks.start(), fence)
        _read_inside(state, state.line, last)
        state.line = found[1]
        _close(state)
    else:
        layout.note_quote_marks(state, start + 1, last)
        inside = state.eMarks[state.line - 1]
        _push(state, Block(Kind.FENCED, inside, max(inside, state.eMarks[last - 1]), fence=fence))
        state.line = found[1]
    return True


def _is_chunk(state: StateBlock, marks: re.Match[str]) -> bool:
    """knitr finds its chunks before any Markdown is parsed, however they are indented."""
    return _layout(state).form is Format.PANDOC and state.src.startswith("{", marks.end())


def _closing_line(state: StateBlock, marks: re.Match[str], start: int, end: int) -> tuple[int, int] | None:
    """The line at which the inside of a fence ends, and the next to be read."""
    layout, chunk = _layout(state), _is_chunk(state, marks)
    if layout.unclosed.get(marks[0], -1) >= end:
        return None
    closer = re.compile(rf"{marks[0][:200]}{marks[0][0]}*+[ \t]*$")
    depth = 0  # of the divisions within one that is hidden
    for line in range(start + 1, end):
        if state.sCount[line] < state.blkIndent and not state.isEmpty(line) and layout.form is not Format.PANDOC:
            return line, line + bool(_match(closer, state, line))  # the list item around it has ended
        if _match(closer, state, line) and (
            chunk or state.sCount[line] < max(state.blkIndent, state.sCount[start]) + 4
        ):
            if not depth:
                return line, line + 1
            depth -= 1
        elif marks[0][0] == ":" and state.src.startswith(marks[0], _first(state, line)):
            depth += 1
    if state.src[
        state.eMarks[end - 1] : state.eMarks[end - 1] + 1000
    ].strip():  # so has the quotation or the directive around it
        return end, end
    layout.unclosed[marks[0]] = end
    return None


def _options(state: StateBlock, line: int, end: int, options: dict[str, str]) -> int:
    """Take the options of a MyST directive, and give the line after them."""

    def words(line: int) -> str:
        return state.src[_first(state, line) : state.eMarks[line]].rstrip()

    if line < end and words(line) == "---":
        closer = next((later for later in range(line + 1, min(line + 50, end)) if words(later) == "---"), None)
        if closer is not None:
            pairs = (words(inner).partition(":") for inner in range(line + 1, closer))
            options |= {key: value.strip() for key, _, value in pairs}
            return closer + 1
    while line < end and (option := _match(_OPTION, state, line)):
        options[option[1]] = (option[2] or "").strip()
        line += 1
    return line


def _read_inside(state: StateBlock, start: int, end: int) -> None:
    outer = state.lineMax, state.blkIndent
    indents = [state.sCount[line] for line in range(start, end) if not state.isEmpty(line)]
    state.lineMax, state.blkIndent = end, min(indents, default=0)
    state.md.block.tokenize(state, start, end)
    state.lineMax, state.blkIndent = outer


def _hanging(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Pandoc's lettered and numbered items, definitions and footnotes, whose later blocks are indented."""
    mark = _match(_HANGING, state, start)
    if not mark or _is_code(state, start) or mark.end() == state.eMarks[start]:
        return False
    if silent:  # "a." within a paragraph is a word; after an item, it is the next
        return not mark["item"] or bool(mark["bullet"]) or state.sCount[start] < state.blkIndent
    indent = state.sCount[start] + (min(len(mark[0].expandtabs(4)), len(mark[0].strip()) + 4) if mark["item"] else 2)
    _open(state, Kind.OPEN_ITEM if mark["item"] else Kind.OPEN_BOX, mark.start())
    outer = state.tShift[start], state.sCount[start], state.blkIndent
    state.tShift[start], state.sCount[start], state.blkIndent = mark.end() - state.bMarks[start], indent, indent
    state.md.block.tokenize(state, start, end)
    state.tShift[start], state.sCount[start], state.blkIndent = outer
    _close(state)
    return True


def _admonition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """MkDocs' `!!! note "Title"` and `=== "Tab"`, whose blocks are indented by four spaces."""
    mark = _match(_ADMONITION, state, start)
    if not mark or _is_code(state, start):
        return False
    if not silent:
        title = mark.span("title") if mark["title"] else (mark.end(), state.eMarks[start])
        _open(state, Kind.OPEN_BOX, mark.start(), Fence(Content.BLOCK, "", genre_of_name(mark["name"] or ""), title))
        outer, state.blkIndent, state.line = state.blkIndent, state.sCount[start] + 4, start + 1
        state.md.block.tokenize(state, start + 1, end)
        state.blkIndent = outer
        _close(state)
    return True


def _myst_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A comment, a break between cells, or a target."""
    layout, mark = _layout(state), _match(_MYST_LINE, state, start)
    if not mark or _is_code(state, start) or layout.form is Format.PANDOC:
        return False
    if silent:  # in other dialects, a line may break between a number and its `%`
        before = state.src[state.bMarks[start - 1] : state.eMarks[start - 1]].rstrip()[-1:]
        return layout.myst or not (before.isdigit() or before == "$")
    if mark["comment"]:
        _push(state, Block(Kind.COMMENT, mark.end(), state.eMarks[start]))
    state.line = start + 1
    return True


@cache
def _parser(indented_code: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * limits.BLOCK_DEPTH + 10})
    ruler = parser.block.ruler
    ruler.disable(["html_block", "lheading"])  # MathJax finds the formulas in HTML too
    interrupting = ["paragraph", "reference", "blockquote"]
    ruler.at("code", _indented_code)
    ruler.at("paragraph", _paragraph)
    ruler.at("fence", _fence, {"alt": [*interrupting, "list"]})
    ruler.at("heading", _heading, {"alt": interrupting})
    ruler.before("code", "too deep", _too_deep)
    for rule in (_hanging, _admonition, _myst_line):
        ruler.before("reference", rule.__name__, rule, {"alt": interrupting})
    if not indented_code:
        ruler.disable("code")
    return parser
