"""The blocks of reStructuredText, which indentation marks."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from derive.documents import limits, sphinx
from derive.documents.builder import Builder
from derive.documents.characters import with_plain_blanks
from derive.documents.files import Format
from derive.documents.genres import genre_of_name, run_in_title
from derive.documents.model import Anchor, Setting
from derive.documents.rst.inline import read_passage
from derive.documents.rst.lines import GRID_BORDER, SIMPLE_BORDER, Line, Passage, grid_cells, simple_cells, split_lines
from derive.documents.sphinx import Content

if TYPE_CHECKING:
    from derive.documents.projects import Project

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+$")
_ORDINAL = r"(?:\d{1,4}|[a-zA-Z#]|[ivx]{2,5}|[IVX]{2,5})"
_ITEM = re.compile(rf"(?:(?P<bullet>[-*+•‣⁃])|{_ORDINAL}[.)]|\({_ORDINAL}\))(?:[ \t]+|$)")
_FIELD = re.compile(r":([^:`\s][^:`]*):(?:[ \t]+|$)")
_EXPLICIT = re.compile(
    r"\.\.(?:[ \t]+(?:(?:\|[^|]+\|[ \t]+)?(?P<name>\w[\w.+:-]*?) ?::(?:[ \t]+|$)"
    r"|(?P<note>\[[^\]]+\])|(?P<ours>derive ?:))?|$)"
)
_MATH_DIRECTIVE = re.compile(r"\.\.\s+math::")
_PROSE_ON_FIRST_LINE = (
    "note",
    "tip",
    "hint",
    "warning",
    "caution",
    "attention",
    "danger",
    "error",
    "important",
    "seealso",
)
_SHOWN_ARGUMENT = ("replace", "table", "list-table", "csv-table", "centered")
_KEY = "indented"


class RstReader:
    """Gives what it finds to `builder`. Each method that reads a block returns the index of the line after it."""

    def __init__(self, builder: Builder, project: Project, text: str) -> None:
        self._builder = builder
        self._project = project
        self._text = with_plain_blanks(text)
        self._adornments: list[tuple[str, bool]] = []  # of titles, in the order of their levels
        self._depth = 0

    def read(self, start: int, end: int) -> None:
        self._body(split_lines(self._text, start, end))

    def _body(self, lines: Sequence[Line]) -> None:
        margin = min((line.indent for line in lines if line.words), default=0)
        self._depth += 1
        index = 0
        while index < len(lines):
            if not lines[index].words:
                index += 1
                continue
            if _MATH_DIRECTIVE.match(lines[index].words):  # it needs an empty line even within a sentence
                self._builder.prose(" ", lines[index].start)
            else:
                self._builder.paragraph(lines[index].start)
            if self._depth > limits.BLOCK_DEPTH:
                index = self._paragraph(lines, index, len(lines))
            elif lines[index].indent > margin:  # a quotation, or a term's definition
                end = _after_indented(lines, index, margin)
                self._body(lines[index:end])
                index = end
            else:
                index = self._block(lines, index)
        self._depth -= 1

    def _block(self, lines: Sequence[Line], index: int) -> int:
        line, outline = lines[index], self._builder.outline
        if after := self._title(lines, index):
            return after
        if mark := _EXPLICIT.match(line.words):
            return self._explicit(mark, lines, index)
        if (mark := _ITEM.match(line.words)) and (mark["bullet"] or _may_be_item(lines, index)):
            outline.wrapper(_KEY)
            outline.item(line.start)
            end = self._hanging(mark.end(), lines, index, aligned=True)
            outline.close(_KEY, lines[end - 1].end)
            return end
        if mark := _FIELD.match(line.words):
            self._builder.prose(mark[1] + ": ", line.start)
            return self._hanging(mark.end(), lines, index)
        if line.words.startswith("| "):
            return self._hanging(1, lines, index)
        if GRID_BORDER.match(line.words):
            return self._table(lines, index, _after_text(lines, index), grid=True)
        if SIMPLE_BORDER.match(line.words):
            return self._table(lines, index, _after_simple_table(lines, index), grid=False)
        if line.words.startswith(">>>"):
            return _after_text(lines, index)
        ends = (at for at in range(index + 1, len(lines)) if not lines[at].words or lines[at].indent != line.indent)
        return self._paragraph(lines, index, next(ends, len(lines)))

    def _title(self, lines: Sequence[Line], index: int) -> int | None:
        """A section's title, or a transition."""
        first, second, third = (lines[at].words if at < len(lines) else "" for at in range(index, index + 3))
        outline, start = self._builder.outline, lines[index].start
        overlined = bool(_ADORNMENT.match(first)) and first == third and bool(second)
        if not overlined and not (
            _ADORNMENT.match(second) and len(second) >= min(4, len(first)) and second not in ("::", "..")
        ):
            if len(first) < 4 or second or not _ADORNMENT.match(first):
                return None
            outline.loose_block(start)
            return index + 1
        if not overlined and lines[index + 1].indent != lines[index].indent:
            return None
        style = ((third if overlined else second)[0], overlined)
        if style not in self._adornments:
            self._adornments.append(style)
        outline.section(start, self._adornments.index(style) + 1)
        with self._unit(start):
            self._titled([lines[index + overlined]])
        return index + 2 + overlined

    def _titled(self, lines: Sequence[Line]) -> None:
        self._builder.outline.start_title()
        self._words(lines)
        self._builder.outline.end_title()
        self._builder.paragraph(lines[-1].end)

    def _hanging(self, width: int, lines: Sequence[Line], index: int, aligned: bool = False) -> int:
        """A block that starts after a mark, and goes on in indented lines."""
        end = _after_indented(lines, index + 1, lines[index].indent)
        self._body(_with_first(lines[index].cut(width), lines[index + 1 : end], aligned))
        return end

    def _table(self, lines: Sequence[Line], index: int, end: int, grid: bool) -> int:
        with self._unit(lines[index].start):
            for cell in (grid_cells if grid else simple_cells)(lines[index:end]):
                self._body(cell)
        return end

    def _paragraph(self, lines: Sequence[Line], index: int, end: int) -> int:
        written, last = list(lines[index:end]), lines[end - 1]
        if title := run_in_title(written[0].words, 0):
            self._builder.outline.loose_block(written[0].start, title=title)
        if not last.words.endswith("::"):
            self._words(written)
            return end
        self._words([*written[:-1], last.cut(0, -2 if last.words[-3:-2] in " " else -1)])
        code = next((later for later in range(end, len(lines)) if lines[later].words), end)
        if code < len(lines) and lines[code].indent == last.indent and lines[code].words[:1] in (">", "$", "#", "%"):
            return _after_text(lines, code)  # a literal block may be quoted instead of indented
        after = _after_indented(lines, end, last.indent)
        if re.fullmatch(r"(?i)\.+ *math *::", last.words):
            self._builder.passed_over(
                "a directive needs an empty line before it, and a space after its two dots", last.start
            )
        return after

    def _words(self, lines: Sequence[Line]) -> None:
        conventions = self._project.conventions
        roles = ("math", *conventions.maths_roles)
        with self._unit(lines[0].start):
            read_passage(Passage(lines), self._builder, roles, conventions.default_role, conventions.dollars)

    def _unit(self, start: int) -> AbstractContextManager[None]:
        """A comment is a block, so it can stand before a paragraph or a table, and not within."""
        return self._builder.unit(Anchor(start, Setting.RST_BLOCK))

    def _explicit(self, mark: re.Match[str], lines: Sequence[Line], index: int) -> int:
        """What starts with two dots: a directive, a footnote, a target or a comment."""
        line = lines[index]
        if line.words == ".." and not any(later.words for later in lines[index + 1 : index + 2]):
            return index + 1  # an empty comment, which takes no indented block
        if mark["note"]:
            return self._hanging(mark.end(), lines, index)
        end = _after_indented(lines, index + 1, line.indent)
        if mark["name"]:
            self._directive(mark["name"].lower(), line.cut(mark.end()), lines[index + 1 : end], line.start)
        elif mark["ours"]:
            self._builder.directive(line.start + mark.end(), lines[end - 1].end)
        elif re.match(r"\.\. math:", line.words):
            self._builder.passed_over("with one colon, or no space after two, the directive is a comment", line.start)
        return end

    def _directive(self, name: str, argument: Line, rest: Sequence[Line], start: int) -> None:
        builder, project = self._builder, self._project
        head = next((at for at, line in enumerate(rest) if not line.words), len(rest))
        first = next((at for at in range(head) if _FIELD.match(rest[at].words)), head)
        fields = [(at, field) for at in range(first, head) if (field := _FIELD.match(rest[at].words))]
        options = {field[1]: rest[at].words[field.end() :] for at, field in fields}
        if fields:  # what follows the options with no empty line between is still read
            last = fields[-1][0]
            head = min(head, _after_indented(rest, last + 1, rest[last].indent))
        body = [*rest[:first], *rest[head:]]
        match sphinx.content_of(name, argument.words):
            case Content.EQUATIONS:
                label = options.get("label") or options.get("name")
                with self._unit(start):
                    builder.equations(Passage([argument, *body]).tokens(), label)
            case Content.LATEX | Content.HTML as content if body:
                form = Format.LATEX if content is Content.LATEX else Format.MDX
                project.read_part(builder, form, body[0].start, body[-1].end, self._text)
            case Content.INCLUDE:
                sphinx.include(argument.words, options, Format.RST, builder, project, start)
            case Content.PICTURE if body:
                builder.pass_over("it is in a picture", start, body[-1].end)
            case Content.TEXT:
                self._body(_with_first(argument, body) if name in _SHOWN_ARGUMENT else body)
            case Content.BLOCK:
                builder.outline.block(_KEY, start, genre_of_name(name) or genre_of_name(options.get("class", "")))
                if name in _PROSE_ON_FIRST_LINE:
                    body = _with_first(argument, body)
                elif argument.words and sphinx.has_title(name):
                    self._titled([argument])
                self._body(body)
                builder.outline.close(_KEY, (rest or [argument])[-1].end)
            case _ if name == "default-role":
                project.conventions.default_role = argument.words
            case _ if name == "role" and (derived := re.fullmatch(r"(\S+?) ?\(math\)", argument.words)):
                project.conventions.maths_roles += (derived[1],)


def _with_first(first: Line, rest: Sequence[Line], aligned: bool = False) -> list[Line]:
    """The lines of a block whose first follows a mark. Unless they are `aligned` with it, the others set the margin."""
    margin = min((line.indent for line in rest if line.words), default=first.indent)
    return [first._replace(indent=min(margin, first.indent) if aligned else margin), *rest]


def _after_indented(lines: Sequence[Line], index: int, margin: int) -> int:
    """The end of the lines from `index` on that are indented beyond a margin, without the empty ones after them."""
    end = index
    for later in range(index, len(lines)):
        if lines[later].words:
            if lines[later].indent <= margin:
                break
            end = later + 1
    return end


def _after_text(lines: Sequence[Line], index: int) -> int:
    return next((later for later in range(index, len(lines)) if not lines[later].words), len(lines))


def _after_simple_table(lines: Sequence[Line], index: int) -> int:
    borders = (later for later in range(index + 1, len(lines)) if SIMPLE_BORDER.match(lines[later].words))
    last = next((later for later in borders if not any(line.words for line in lines[later + 1 : later + 2])), None)
    return len(lines) if last is None else last + 1


def _may_be_item(lines: Sequence[Line], index: int) -> bool:
    """A line such as "A. Einstein was" starts a paragraph if the next is neither indented nor another item."""
    following = lines[index + 1 : index + 2]
    return all(not line.words or line.indent != lines[index].indent or _ITEM.match(line.words) for line in following)
