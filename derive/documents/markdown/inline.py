"""The pieces of a paragraph: formulas, code, comments, HTML, raw LaTeX, and the tags of Jekyll, Hugo and Quarto."""

from __future__ import annotations

import html
import re

from derive.documents.definitions import DEFINERS
from derive.documents.formulas import drop_layout
from derive.documents.markdown import delimiters
from derive.documents.markdown.delimiters import INLINE_CODE, LONGEST_INLINE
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
from derive.documents.scope import Definitions
from derive.documents.sphinx import role_words
from derive.documents.stream import Stream
from derive.documents.vocabulary import LAYOUT_OPENERS, MATHS_ENVIRONMENTS, RELATION, ROW_ENVIRONMENTS

VARIABLE = r"\{\{(?:-?[ ]*(?:site|page|include|params)\.|<[ ]*(?:var|meta|param|env)[ ])[^{}\n]{1,200}\}\}"

_VALUE = r""""[^"]{0,2000}+"|'[^']{0,2000}+'|[\w%\#.:-]++|\{[^\n]{0,200}?\}"""
_ATTRIBUTE = rf"\s++(?:[\w:-]++\s*+=\s*+(?:{_VALUE})|open|markdown|hidden|block|async|defer|controls)"
_MARK = re.compile(
    rf"""(?=[$`<\\\[\]{{:@&!~h-])(?:
        (?P<dollars>\$\$?)
      | (?P<computed>{INLINE_CODE}|{VARIABLE})
      | (?:\{{(?P<role>[\w:-]{{1,30}})\}}|:(?P<old_role>\w{{1,30}}):)?(?P<ticks>`+)
      | (?P<comment><!--|\{{/\*|\{{::comment\}})
      | (?P<tag><(?P<closes>/?)(?P<name>[a-zA-Z][a-zA-Z0-9-]*+)(?P<attributes>(?:{_ATTRIBUTE})*+)\s*+/?>)
      | (?P<template>(?:\{{\{{[<%]|\{{%)-?\s*(?P<ends>/\s*|end)?(?P<word>[\w./-]++)
                    (?P<arguments>[^{{}}]{{0,1000}}?)-?(?:[>%]\}}\}}|%\}}))
      | (?:\{{\{{\#include[ ]+(?P<book_file>[^\s:{{}}]+)[ ]*\}}\}} | (?<!-)-++8<-++[ ]+"(?P<snippet>[^":\n]+)")
      | (?P<address>\bhttps?://[!#-;=?-Z_a-z~]+)
      | (?P<markup><https?:[^\s<>]*> | \{{(?:[\#.][a-zA-Z]|:|-\}}|width=)[^{{}}\n$]{{0,200}}\}}? | \[\^[\w-]{{1,50}}\])
      | (?P<struck>(?<!~)~~(?![\s~]).{{1,2000}}?(?<![\s~])~~(?!~))
      | (?P<opening>!?\[)
      | (?P<closing>\](?P<target>\((?:[^()\[\n]|\([^\s()]*+\)){{0,2000}}+\)|\[[\w\ -]{{0,100}}\]|(?=\{{[.\#]))?)
      | (?:\\@ref\((?P<reference>[^()\n]{{1,200}})\)|@(?P<quarto_reference>eq-[\w-]+))
      | (?P<entity>&\#?\w{{1,30}};)
      | (?P<bracket>\\\\?[\[(])
      | \\begin\{{(?P<environment>[\w*]{{1,60}})\}}
      | (?P<command>\\[a-zA-Z]+)
      | \\(?P<escape>[!-/:-@\[-`{{-~\n])
    )""",
    re.VERBOSE,
)
_COMMENT_ENDS = {"<!--": "-->", "{/*": r"\*/\}", "{::comment}": r"\{:/(?:comment)?\}"}
_CONTAINERS = ("div", "details", "center", "table", "ol", "ul", "dl", "figure", "blockquote", "section", "aside")
_CODE_TAGS = ("pre", "code", "style", "textarea", "kbd", "samp", "tt")
_CODE_TEMPLATES = ("highlight", "comment", "code", "codeblock", "mermaid")
_MATHS_TEMPLATES = ("katex", "math", "latex", "tex", "equation")
_SHOWN_ALONE = re.compile(r"(?:[pbBvV]|small)?matrix\*?|array|[dr]?cases|CD")  # by MathJax, with no delimiters
_DELIMITED = re.compile(r"\$|\\[(\[]")
_WRAPPED_MATHS = re.compile(r"(?s)\$.*\$|\\[(\[].*\\[)\]]")  # as Hugo sites shield it from Markdown
_PICTURED = re.compile(r"codecogs\.com|/render/math\b|forkosh\.|mathurl\.")
_GROUP_MARK = re.compile(r"\\.|[{}]")
_OPTION = re.compile(r"\*|\[[^\[\]\n]{0,200}\](?!\()")


class Scanner:
    """Finds pieces in one text, from its start to its end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.open_elements = 0  # of HTML, within which indentation marks no code
        self._absent: dict[str, int] = {}  # for a closer, the offset up to which it was sought in vain
        self._patience = 100_000 + 5 * len(text)  # for groups that are never closed
        self._limit = self._stop = 0

    def scan(self, start: int, stop: int, limit: int, pieces: list[Piece]) -> int:
        """Append the pieces that start before `stop`, and give the offset reached. The last may run on to `limit`."""
        self._stop, self._limit = stop, limit
        brackets: list[int] = []  # the indices of the pieces for open `[`s
        while start < stop and (mark := _MARK.search(self.text, start, stop)):
            piece = self._piece(mark)
            if mark.lastgroup == "opening":
                brackets.append(len(pieces))
            elif mark.lastgroup == "closing" and brackets:
                opening = brackets.pop()
                if mark["target"] is not None:  # a link, of which only the text is printed
                    pieces[opening] = Markup(pieces[opening].start, pieces[opening].end)
                    piece = self._unless_pictured(Markup(*mark.span()))
            pieces.append(piece)
            start = piece.end
        return max(start, stop)

    def _piece(self, mark: re.Match[str]) -> Piece:
        start, end = mark.span()
        match mark.lastgroup:
            case "dollars":
                find = delimiters.display_dollars if mark[0] == "$$" else delimiters.inline_dollars
                return find(self.text, start, self._limit)
            case "bracket":
                return delimiters.brackets(self.text, start, end, self._limit)
            case "ticks":
                return self._code_span(mark)
            case "comment":
                closer = self._find(_COMMENT_ENDS[mark[0]], end)
                return Comment(start, closer.end(), (end, closer.start())) if closer else Unclosed(start, end)
            case "struck":
                return StruckOut(start, end, (start + 2, end - 2))
            case "tag":
                return self._tag(mark)
            case "template":
                return self._template(mark)
            case "environment":
                return self._environment(mark)
            case "command":
                return self._command(mark[0], start, end)
            case "book_file" | "snippet":  # of mdBook and MkDocs
                return Include(start, end, mark[mark.lastgroup])
            case "address":  # a dollar sign in it opens no formula
                return self._unless_pictured(Markup(start, end, mark[0]))
            case "computed":
                return Markup(start, end, "...")
            case "reference" | "quarto_reference":
                return Markup(start, end, f"({mark[mark.lastgroup]})")
            case "entity":
                return Markup(start, end, html.unescape(mark[0]))
            case "escape":
                return Markup(start, end, mark["escape"])
            case "opening":
                return Markup(start, end, mark[0])
            case "closing":
                return Markup(start, start + 1, "]")
        return Markup(start, end)

    def _find(self, closer: str, start: int) -> re.Match[str] | None:
        if self._absent.get(closer, -1) >= self._limit or self._patience < 0:
            return None
        found = re.compile(closer).search(self.text, start, self._limit)
        if not found:
            self._absent[closer] = self._limit
            self._patience -= (self._limit - start) // 100
        return found

    def _unless_pictured(self, piece: Piece) -> Piece:
        pictured = _PICTURED.search(self.text, piece.start, piece.end)
        return Unread(piece.start, piece.end, "it is an image") if pictured else piece

    def _code_span(self, mark: re.Match[str]) -> Piece:
        start, inside = mark.span()
        closer = re.compile(rf"(?<!`){mark['ticks'][:20]}(?!`)(\{{=\w+\}})?").search(
            self.text, inside, min(inside + LONGEST_INLINE, self._stop)
        )
        if closer is None:
            return Markup(start, inside)
        span, role = (inside, closer.start()), mark["role"] or mark["old_role"]
        if role == "math":
            return Maths(start, closer.end(), span, False)
        if closer[1] in ("{=latex}", "{=tex}"):
            return RawLatex(start, closer.end(), span)
        wrapped = not role and _WRAPPED_MATHS.fullmatch(self.text, *span)
        if wrapped and RELATION.search(wrapped[0]) and "\\" in wrapped[0][2:-2]:
            return Unread(start, closer.end(), "it is in a code span")
        return Markup(start, closer.end(), "" if closer[1] else role_words(role, self.text[inside : closer.start()]))

    def _tag(self, mark: re.Match[str]) -> Piece:
        start, end = mark.span()
        name, attributes = mark["name"].lower(), mark["attributes"]
        closing = rf"(?i)</{name}\s*>"
        if mark["closes"]:
            self.open_elements -= name in _CONTAINERS and self.open_elements > 0
        elif name in _CONTAINERS:
            self.open_elements += self._is_closed(closing, end)
        elif name in ("del", "s", "strike") and (closer := self._find(closing, end)):
            return StruckOut(start, closer.end(), (end, closer.start()))
        elif name in (*_CODE_TAGS, "script", "math", "d-math") and (closer := self._find(closing, end)):
            inside = (end, closer.start())
            if name == "d-math" or (name == "script" and "math/tex" in attributes):
                return Maths(start, closer.end(), inside, "block" in attributes or "display" in attributes)
            if name == "math":
                return Unread(start, closer.end(), "it is MathML")
            return Script(start, closer.end(), inside) if name == "script" else Markup(start, closer.end())
        return self._unless_pictured(Tag(start, end, name, bool(mark["closes"]), attributes))

    def _is_closed(self, closer: str, start: int) -> bool:
        found = self._find(closer, start)
        self._patience -= (found.start() - start) // 100 if found else 0
        return found is not None

    def _template(self, mark: re.Match[str]) -> Piece:
        """A tag of Liquid, `{% name %}`, or a shortcode, `{{< name >}}`."""
        start, end = mark.span()
        word, arguments = mark["word"], mark["arguments"].strip()
        if mark["ends"]:
            return Tag(start, end, "shortcode " + word, True, "")
        if word in ("include", "include_relative") and arguments:
            name = re.findall(r""""([^"]*)"|'([^']*)'|(\S+)""", arguments)[0]
            return Include(start, end, "".join(name), "_includes" if mark[0][1] == "%" and word == "include" else None)
        closing = rf"\{{\{{[<%]\s*/\s*{re.escape(word)}\s*[>%]\}}\}}|\{{%-?\s*end{re.escape(word)}\s*-?%\}}"
        if word in (*_CODE_TEMPLATES, *_MATHS_TEMPLATES) and (closer := self._find(closing, end)):
            if word in _CODE_TEMPLATES:
                return Comment(start, closer.end(), (end, closer.start() if word == "comment" else end))
            if not _DELIMITED.search(self.text, end, closer.start()):
                display = "display" in arguments or "\n" in self.text[end : closer.start()]
                return Maths(start, closer.end(), (end, closer.start()), display)
        elif self._is_closed(closing, end):
            return Tag(start, end, "shortcode " + word, False, arguments)
        return Markup(start, end)

    def _environment(self, mark: re.Match[str]) -> Piece:
        start, inside = mark.span()
        name = mark["environment"]
        closer = f"\\end{{{name}}}"
        if name in MATHS_ENVIRONMENTS or name in ROW_ENVIRONMENTS:
            end = delimiters.before_next(self.text, mark[0], closer, inside, self._limit)
            if end is None:
                return Unclosed(start, inside)
            stream = Stream(self.text, inside, end)
            if mark[0] in LAYOUT_OPENERS:
                drop_layout(stream)
            return Maths(start, end + len(closer), (stream.reached, end), name != "math")
        if (end := self._end_of_environment(name, inside)) is None:
            return Markup(start, inside)
        return (
            Maths(start, end, (start, end), True)
            if _SHOWN_ALONE.fullmatch(name)
            else RawLatex(start, end, (start, end))
        )

    def _end_of_environment(self, name: str, start: int) -> int | None:
        depth = 1
        while edge := self._find(rf"\\(begin|end)\{{{re.escape(name)}\}}", start):
            depth, start = depth + (1 if edge[1] == "begin" else -1), edge.end()
            if not depth:
                return start
        return None

    def _command(self, command: str, start: int, end: int) -> Piece:
        """A command of raw LaTeX, with the arguments that stand directly after it."""
        if command == "\\iffalse" and (closer := self._find(r"\\fi(?![a-zA-Z])", end)):
            end = closer.end()
        elif command in DEFINERS and self._patience > 0:
            stream = Stream(self.text, end, min(start + LONGEST_INLINE, self._limit))
            if stream.peek()[:1] in ("{", "\\", "*"):
                DEFINERS[command](stream, Definitions())
            end = stream.reached
            self._patience -= 10 * (stream.offset - end)
        else:
            while after := self._after_argument(end):
                end = after
        return RawLatex(start, end, (start, end), command)

    def _after_argument(self, start: int) -> int | None:
        if option := _OPTION.match(self.text, start, self._stop):
            return option.end() if option[0] != "*" or self.text.startswith("{", start + 1) else None
        if not self.text.startswith("{", start) or self._patience < 0:
            return None
        depth, limit = 0, min(start + LONGEST_INLINE, self._limit)
        for mark in _GROUP_MARK.finditer(self.text, start, limit):
            depth += (mark[0] == "{") - (mark[0] == "}")
            if not depth:
                return mark.end()
        self._patience -= limit - start
        return None
