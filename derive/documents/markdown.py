"""The reader of Markdown, Quarto and R Markdown: one pass that finds code, comments, structure and maths."""

from __future__ import annotations

import re

from derive.documents.builder import Builder
from derive.documents.characters import BLANK, BLANKS, EMPTY_LINE
from derive.documents.definitions import DEFINERS
from derive.documents.dollars import opens_another, opens_another_display
from derive.documents.escapes import unescape
from derive.documents.expansion import Expander
from derive.documents.formulas import drop_layout, expand_formula
from derive.documents.model import Item, Source, Token
from derive.documents.stream import Stream, lex
from derive.documents.vocabulary import LAYOUT_OPENERS, MATHS_ENVIRONMENTS, ROW_ENVIRONMENTS, TEXT_COMMANDS


def _any_of(names: frozenset[str]) -> str:
    return "|".join(map(re.escape, sorted(names)))


_DEFINER = rf"(?:{_any_of(frozenset(DEFINERS))})(?![a-zA-Z])"
_FRONT_MATTER = re.compile(
    rf"\ufeff?\s*---{BLANK}*\n(?=[\w#\"'-][^\n]*:|#).*?\n(?:---|\.\.\.){BLANK}*(?=\n|\Z)", re.DOTALL
)
_QUOTE_MARKS = re.compile(rf"^(?:{BLANK}*+>)+", re.MULTILINE)
_LINE = re.compile(
    rf"""(?P<indent>{BLANK}*+)(?:
        (?P<empty>(?=\n|\Z))
      | (?P<fence>`{{3,}}+(?![^\n]*`)|~{{3,}}+)(?P<language>[^\n]*)
      | (?P<heading>\#{{1,6}}(?={BLANK}|\n))
      | (?P<rule>(?:[-*_=]{BLANK}*+){{3,}}+(?=\n|\Z))
      | (?P<item>(?:[-*+•]|\d{{1,3}}[.)])(?={BLANK}))
      | (?P<division>:::[^\n]*|(?:!!!|\?\?\?)[^\n$]*)
      | (?P<underlined>(?=[^\n$]+\n(?:={{3,}}|-{{3,}}){BLANK}*(?:\n|\Z)))
      | (?P<text>)
    )""",
    re.VERBOSE,
)
_HTML_TAG = r"""</?[a-zA-Z][a-zA-Z0-9]*+(?:\s++[\w-]++=(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|[\w%]++))*+\s*+/?>"""
_LINK_TARGET = r"""\]\((?:[^\s()\[]|\([^\s()]*+\)){0,2000}+(?:\ "[^"\n]{0,200}")?\)"""
_ATTRIBUTES = r"\{[\#.][a-zA-Z][^{}\n$]{0,200}\}"
_MARK = re.compile(
    rf"""(?=[\n$`<\\\]{{:@])(?:(?P<line>\n)
      | (?P<dollars>\$\$?)
      | (?P<role>\{{math\}}|:math:|:(?:eqref|numref|eqlabel|label):)?(?P<ticks>`+)
      | (?P<comment><!--)
      | <(?P<raw>pre|code|script|style)\b
      | (?P<markup>{_HTML_TAG} | <https?:[^\s<>]*> | {_LINK_TARGET} | {_ATTRIBUTES})
      | (?:\\(?:eq|c|auto)?ref\{{|\\@ref\()(?P<reference>[^{{}}()\n]{{1,200}})[}})]
      | @(?P<quarto_reference>eq-[\w-]+)
      | (?P<bracket>\\\\?[\[(])
      | \\begin\{{(?P<environment>{_any_of(MATHS_ENVIRONMENTS | ROW_ENVIRONMENTS)})\}}
      | (?P<definition>{_DEFINER})
      | \\(?P<escape>[!-/:-@\[-`{{-~])
    )""",
    re.VERBOSE,
)
_IN_DOLLARS = re.compile(rf"(?P<text>(?:{_any_of(TEXT_COMMANDS)})\s*\{{)|\\[^\n]|[${{}}`]|\n{BLANK}*\n")
_DOUBLE_DOLLAR = re.compile(r"(?<!\\)(?:\\\\)*+(\$\$)")
_LABEL = re.compile(rf"{BLANK}*\{{#([\w:-]+)\}}|{BLANK}*\n{BLANK}*:eqlabel:`([\w:-]+)`")
_PRICE = re.compile(
    rf"\$\d[\d,.]*+[kKMB]?(?:[{BLANKS}\n)/;:!?*–-]|\Z)|(?<=\d)\$|\$(?![^{BLANKS}\n).,]|[^\n]{{0,80}}(?:=|\\[a-zA-Z]))"
)
_DECORATION = re.compile(r"\*+|(?<!\w)_+|(?<!_)_++(?!\w)|!?\[|\]|~~|&nbsp;")
_WORD = re.compile(rf"{BLANK}[a-zA-Z]{{2,}}{BLANK}")
_MATHEMATICAL = re.compile(r"[\\=^_<>+]")
_DIRECTIVE = re.compile(rf"[{BLANKS}\n-]*derive{BLANK}*:")
_ESCAPES = re.compile(r"\\[_*<]|\\\\\S|&\w+;")
_LONGEST_INLINE = 5_000  # characters


def _blanked(match: re.Match[str]) -> str:
    return " " * len(match[0])


class MarkdownReader:
    """Appends what it finds to `items`. Each method that reads a construct returns the offset after it."""

    def __init__(self, source: Source, items: list[Item], expander: Expander) -> None:
        self._source = source
        self._text = source.text
        self._expander = expander
        self._builder = Builder(source, items, expander)
        self._absent: set[str] = set()  # closers that the rest of the text is known to lack
        self._searched_in_vain = 0
        self._after_gap = True
        self._in_container = False  # in a list or the like, where indentation does not mark code
        self._in_heading = False

    def read(self) -> None:
        offset = 0
        if front := _FRONT_MATTER.match(self._text):
            offset = front.end()
            for definition in re.finditer(_DEFINER, front[0]):
                self._definition(definition.start())
        offset = self._line(offset)
        while mark := _MARK.search(self._text, offset):
            self._prose(offset, mark.start())
            offset = self._construct(mark)
        self._prose(offset, len(self._text))
        self._builder.flush()

    def _prose(self, start: int, end: int) -> None:
        if start < end:
            self._builder.prose(_DECORATION.sub("", self._text[start:end].replace("&nbsp;", " ")), start)

    def _construct(self, mark: re.Match[str]) -> int:
        start, end = mark.span()
        match mark.lastgroup:
            case "line":
                self._builder.prose("\n\n" if self._in_heading else "\n", start)
                self._in_heading = False
                return self._line(end)
            case "dollars":
                return self._display(start) if mark[0] == "$$" else self._inline(start)
            case "ticks":
                return self._code_span(mark)
            case "comment":
                return self._comment(start, end)
            case "raw":
                closer = self._find(f"</{mark['raw']}>", end)
                return end if closer is None else closer
            case "bracket":
                return self._bracketed(mark[0], start)
            case "environment":
                return self._environment(mark)
            case "definition":
                return self._definition(start)
            case "reference" | "quarto_reference":
                self._builder.prose(f"({mark['reference'] or mark['quarto_reference']})", start)
            case "escape":
                self._builder.prose(mark["escape"], start)
        return end

    def _find(self, closer: str, start: int) -> int | None:
        found = -1 if closer in self._absent else self._text.find(closer, start)
        if found < 0:
            self._absent.add(closer)
            return None
        return found

    def _line(self, start: int) -> int:
        """Read the marks at the start of a line."""
        quoted = _QUOTE_MARKS.match(self._text, start)
        line = _LINE.match(self._text, quoted.end() if quoted else start)
        assert line, "the last alternative matches anywhere"
        kind, at = line.lastgroup, line.end("indent")
        after_gap, self._after_gap = self._after_gap, kind in ("empty", "heading", "language")
        if kind == "empty":
            return line.end()
        indented = len(line["indent"].expandtabs(4)) >= 4 + bool(quoted)
        if indented and after_gap and not self._in_container:
            self._after_gap = True
            end = self._text.find("\n", at)
            return end if end >= 0 else len(self._text)
        if kind in ("item", "division") or self._text.startswith(("<", "[^", ": "), at):
            self._in_container = True
        elif after_gap and not line["indent"]:
            self._in_container = False
        if kind == "language":
            return self._fenced(line)
        if kind == "heading" or (kind == "underlined" and after_gap):
            self._builder.boundary("section", at)
            self._in_heading = True
        elif kind == "item":
            self._builder.boundary("item", at)
        elif (kind == "rule" and after_gap) or (kind == "division" and line["division"].strip(":" + BLANKS)):
            self._builder.boundary("block", at)
        return line.end()

    def _fenced(self, line: re.Match[str]) -> int:
        fence, language = line["fence"], line["language"].strip(BLANKS)
        if language.startswith("{prf:") or language.split(" ")[0] in ("{note}", "{admonition}"):
            return line.end()
        closing = re.compile(rf"^[{BLANKS}>]*+{fence}{fence[0]}*+{BLANK}*$", re.MULTILINE)
        closer = None if fence[0] in self._absent else closing.search(self._text, line.end())
        if closer is None:
            self._absent.add(fence[0])
            self._builder.unclosed("the code block", line.start("fence"))
            return line.end()
        if language in ("math", "{math}"):
            options = re.compile(r"(?:\s*:\w+:[^\n]*)*").match(self._text, line.end(), closer.start())
            self._formula(options.end() if options else line.end(), closer.start(), True)
        else:
            self._builder.prose("\n\n", line.start())
        return closer.end()

    def _code_span(self, mark: re.Match[str]) -> int:
        start, role = mark.end(), mark["role"] or ""
        closer = re.compile(rf"(?<!`){mark['ticks'][:20]}(?!`)|\n{BLANK}*\n").search(
            self._text, start, start + _LONGEST_INLINE
        )
        if closer is None or closer[0].startswith("\n"):
            return start
        if "math" in role:
            self._formula(start, closer.start(), False)
        elif "ref" in role:
            self._builder.prose(f"({self._text[start : closer.start()]})", start)
        return closer.end()

    def _comment(self, start: int, inside: int) -> int:
        end = self._find("-->", inside)
        if end is None:
            self._builder.unclosed("<!--", start)
            return inside
        if _DIRECTIVE.match(self._text, inside, end):
            found = list(
                re.compile(rf"(?:^|(?<=<!--))[{BLANKS}-]*+derive{BLANK}*:", re.M).finditer(self._text, inside, end)
            )
            for directive, stop in zip(found, [*(later.start() for later in found[1:]), end], strict=False):
                self._builder.directive(directive.end(), stop)
        return end + len("-->")

    def _definition(self, start: int) -> int:
        """Pandoc lets a macro be defined outside any formula."""
        if start < self._searched_in_vain:
            return start + 1
        stream = Stream(self._text, start, min(start + _LONGEST_INLINE, len(self._text)))
        command = stream.next()
        assert command, "a definition starts here"
        if command.text in DEFINERS and stream.peek()[:1] in ("{", "\\", "*"):
            DEFINERS[command.text](stream, self._expander.definitions)
        if len(stream.pending) > 200:  # its body is never closed
            self._searched_in_vain = stream.offset
        return max(command.end, stream.reached)

    def _display(self, start: int) -> int:
        closer = _DOUBLE_DOLLAR.search(self._text, start + 2)
        if closer is None or opens_another_display(self._text, start + 2, closer.start(1)):
            self._builder.unclosed("$$", start)
            return start + 2
        label = _LABEL.match(self._text, closer.end())
        self._formula(start + 2, closer.start(1), True, label and (label[1] or label[2]))
        return label.end() if label else closer.end()

    def _inline(self, start: int) -> int:
        text = self._text
        if text.startswith("$`", start) and (end := text.find("`$", start + 2, start + _LONGEST_INLINE)) >= 0:
            self._formula(start + 2, end, False)
            return end + 2
        closer = self._closing_dollar(start)
        price = _PRICE.match(text, start)
        if (
            closer is not None
            and not (price and self._is_price(start, closer))
            and not opens_another(text, start, closer)
        ):
            self._formula(start + 1, closer, False)
            return closer + 1
        if price:
            self._builder.prose("$", start)
        else:
            self._builder.unclosed("$", start)
        return start + 1

    def _is_price(self, opener: int, closer: int) -> bool:
        """Whether a sign that could mark a price does, although another sign follows in its paragraph."""
        text = self._text
        plain = not _MATHEMATICAL.search(text, opener, closer)
        if text[opener + 1].isdigit():
            worded = text[closer - 1] in BLANKS + "\n(" or _WORD.search(text, opener, closer) is not None
            return (worded and plain) or text[closer + 1 : closer + 2].isdigit()
        return plain and text[opener - 1 : opener].isdigit()

    def _closing_dollar(self, start: int) -> int | None:
        """The next `$` of the paragraph outside `\\text{...}`; failing that, the first inside."""
        depth, hidden = 0, None
        for mark in _IN_DOLLARS.finditer(self._text, start + 1):
            found = mark[0]
            if found == "$":
                if not depth:
                    return mark.start()
                hidden = hidden or mark.start()
            elif found[0] == "\n" or (found == "`" and not depth) or (hidden and mark.start() > hidden + 500):
                break
            elif mark["text"] or (depth and found == "{"):
                depth += 1
            elif depth and found == "}":
                depth -= 1
                hidden = hidden if depth else None
        return hidden

    def _bracketed(self, opener: str, start: int) -> int:
        """`\\(...\\)` or `\\[...\\]`, which is also how Markdown escapes a plain bracket."""
        display, inside = opener.endswith("["), start + len(opener)
        closer = opener[:-1] + ("]" if display else ")")
        end = self._before_next(opener, closer, inside)
        written = self._text[inside : end or inside + 80]
        if end is not None and (_MATHEMATICAL.search(written) if display else not EMPTY_LINE.search(written)):
            self._formula(inside, end, display)
            return end + len(closer)
        if end is None and len(opener) == 2 and _MATHEMATICAL.search(EMPTY_LINE.split(written)[0]):
            self._builder.unclosed(opener, start)
        return inside

    def _before_next(self, opener: str, closer: str, start: int) -> int | None:
        """Where `closer` stands, unless `opener` comes again before it."""
        found = re.compile(rf"(?<!\\){re.escape(opener)}(?!-?[\d.]+[a-z]{{2}}\])|{re.escape(closer)}").search(
            self._text, start
        )
        return found.start() if found and found[0] == closer else None

    def _environment(self, mark: re.Match[str]) -> int:
        closer = f"\\end{{{mark['environment']}}}"
        end = self._before_next(mark[0], closer, mark.end())
        if end is None:
            self._builder.unclosed(mark[0], mark.start())
            return mark.end()
        stream = Stream(self._text, mark.end(), end)
        if mark[0] in LAYOUT_OPENERS:
            drop_layout(stream)
        self._formula(stream.reached, end, mark["environment"] != "math")
        return end + len(closer)

    def _unquoted(self, start: int, end: int) -> str:
        """A stretch of the text, with spaces for the `>` marks if it starts in a block quote."""
        written = self._text[start:end]
        if "\n" not in written or ">" not in written:
            return written
        opening = _QUOTE_MARKS.match(self._text, self._text.rfind("\n", 0, start) + 1)
        if not opening:
            return written
        marks = rf"(?<=\n)(?:{BLANK}*+>){{1,{opening[0].count('>')}}}"
        return re.sub(marks, _blanked, written)

    def _formula(self, start: int, end: int, display: bool, label: str | None = None) -> None:
        written = self._unquoted(start, end)
        stream = Stream(self._text, start, end)
        tokens = stream.rest()
        if ">" in self._text[start:end]:
            tokens = [token for token in tokens if token.text != ">" or written[token.start - start] == ">"]
        for directive in stream.directives:
            self._builder.directive(*directive)
        if _ESCAPES.search(written):
            tokens = unescape(tokens, self._text, display)
        if label and tokens:
            tokens += [Token(token.text, end, end, True) for token in lex(f"\\label{{{label}}}")]
        self._expander.start_afresh()
        self._builder.formula(expand_formula(self._source, tokens, self._expander, display, start, end))
