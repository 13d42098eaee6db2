"""TeX tokens, cut from a text as they are asked for. Comments and verbatim text never become tokens."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TypeVar

from derive.documents.characters import BLANK, BLANKS, EMPTY_LINE, INVISIBLE, printable
from derive.documents.model import COMPUTED, Token
from derive.documents.vocabulary import UNREAD_ENVIRONMENTS

PARAGRAPH = "\\par"
CHUNK = "<<"  # the name under which the first line of a chunk of Sweave or knitr counts as skipped
Note = TypeVar("Note", bound=tuple)

_PLAIN = r"[!-$&-;=-\[\]-~]|\\(?!begin|end|[vV]erb|url|href|lstinline|mintinline|Sexpr)[a-zA-Z@]+|\\[!-?\\{-~]|<(?!<)"
_PLAIN_NEXT = re.compile(rf"([ \t]*+(?:\r?\n[ \t]*+)?+)({_PLAIN})")
_NEXT = re.compile(
    rf"""([{BLANKS}\n]*+)(?:
        (?P<plain>{_PLAIN})
      | (?P<environment>\\(?P<edge>begin|end){BLANK}*\{{{BLANK}*(?P<name>[\w*@:-]{{1,60}}){BLANK}*\}})
      | (?P<comment>%[^\r\n]*)
      | (?P<code>\\(?:[vV]erb\*?|lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w+\}})
                    (?P<fence>[^a-zA-Z\s{{\[*]).{{0,500}}?(?P=fence)
                | \\(?:url|href|lstinline(?:\[[^\]\n]{{0,200}}\])?|mintinline\{{\w+\}})\{{[^}}\n]{{0,2000}}\}})
      | (?P<computed>\\Sexpr\{{(?:[^{{}}]|\{{[^{{}}]{{0,500}}+\}}){{0,2000}}+\}})
      | (?P<chunk><<[^\n]{{0,500}}?>>=)
      | (?P<space>\\(?=[{BLANKS}\n]))
      | (?P<other>\\[a-zA-Z]+|\\?[^\n])
    )""",
    re.VERBOSE,
)
_DIRECTIVE = re.compile(rf"%+{BLANK}*derive{BLANK}*:")
_CHUNK_END = re.compile(r"^[ \t]*@(?!\S)", re.MULTILINE)
_COMMAND = re.compile(r"\\(?:begin\{[^{}]*\}|[a-zA-Z@]+|.)|%+[ \t]*derive")
_WORDS = re.compile(r"[^\\$%{}<^]*[^\\$%{}<^" + BLANKS + r"\n]")


def spelling(tokens: Iterable[Token]) -> str:
    """The tokens as text, for a name such as a file's."""
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def lex(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """All tokens of a stretch of text, with no macro expanded."""
    return Stream(text, start, end).rest()


def within(commands: Collection[str], tokens: Iterable[Token]) -> Iterator[bool]:
    """For each token, whether it is in the group after one of `commands`, and not in maths nested there."""
    depth, previous, nested = 0, "", False
    for token in tokens:
        if token.text == "{" and (depth or previous in commands):
            depth += 1
        elif token.text == "}" and depth:
            depth -= 1
        nested = depth > 0 and nested != (token.text == "$")
        previous = token.text
        yield depth > 0 and not nested


def _outside(notes: deque[Note], place: int, start: int, end: int) -> deque[Note]:
    return deque(note for note in notes if not start <= note[place] < end) if notes else notes


class Stream:
    """The tokens still to be read: first those that were put back, then the rest of the text."""

    def __init__(
        self, text: str, start: int = 0, end: int | None = None, unread: Collection[str] = UNREAD_ENVIRONMENTS
    ) -> None:
        self.text = text
        self.offset = start
        self.end = len(text) if end is None else end
        self.pending: list[Token] = []  # the next token is the last
        self.reached = start  # the end of the last argument read
        self.directives: deque[tuple[int, int]] = deque()  # the spans after `% derive:` that were passed
        self.unclosed: deque[tuple[str, int]] = deque()  # verbatim openers with no end, and their offsets
        self.skipped: deque[tuple[str, int, int]] = deque()  # the names and spans of the unread environments
        self._unread = unread
        self._endless: set[str] = set()
        self._patience = 100_000 + 5 * (self.end - start)

    @classmethod
    def of(cls, tokens: Sequence[Token]) -> Stream:
        """A stream of tokens that are already cut."""
        stream = cls("")
        stream.push(tokens)
        return stream

    def next(self) -> Token | None:
        """Take the next token. An empty line gives `\\par`."""
        if self.pending:
            return self.pending.pop()
        if match := _PLAIN_NEXT.match(self.text, self.offset, self.end):
            start, stop = match.span(2)
            spaced, self.offset = start > self.offset, stop
            return tuple.__new__(Token, (match[2], start, stop, False, spaced))
        spaced = False
        while match := _NEXT.match(self.text, self.offset, self.end):
            gap, start, kind = match[1], match.end(1), match.lastgroup
            if gap:
                if len(gap) > 1 and EMPTY_LINE.search(gap):
                    self.offset = start
                    return Token(PARAGRAPH, match.start(), start)
                spaced = spaced or bool(gap.strip(INVISIBLE))
            self.offset = match.end()
            text = match["plain"] if kind == "plain" else self._token_text(match)
            if text:
                return Token(text, start, self.offset, False, spaced)
        self.offset = self.end
        return None

    def rest(self) -> list[Token]:
        """Take all remaining tokens."""
        tokens = self.pending[::-1]
        self.pending.clear()
        text, end, make, plain = self.text, self.end, tuple.__new__, _PLAIN_NEXT.match
        while True:
            offset = self.offset
            while match := plain(text, offset, end):  # most time in reading is spent here, hence the bare tuples
                start, stop = match.span(2)
                tokens.append(make(Token, (match[2], start, stop, False, start > offset)))
                offset = stop
            self.offset = offset
            if not (token := self.next()):
                return tokens
            tokens.append(token)

    def _token_text(self, match: re.Match[str]) -> str | None:
        start = match.end(1)
        match match.lastgroup:
            case "environment":
                text = f"\\{match['edge']}{{{match['name']}}}"
                if match["edge"] == "begin" and match["name"] in self._unread:
                    self._skip_to(re.compile(rf"\\end\s*\{{{re.escape(match['name'])}\}}"), text, start)
                    self.skipped.append((match["name"], start, self.offset))
                    return None
                return text
            case "comment":
                if directive := _DIRECTIVE.match(self.text, start, self.end):
                    self.directives.append((directive.end(), self.offset))
            case "computed":
                return COMPUTED
            case "chunk":
                if start and "\n" not in match[1] and self.text[start - 1] not in "\n\ufeff":
                    self.offset = start + 1
                    return "<"
                self.skipped.append((CHUNK, start, self.offset))
                self._skip_to(_CHUNK_END, "the code chunk", start)
            case "space":
                self.offset += self.text[self.offset] not in "\r\n"
                return "\\ "
            case "other":
                return printable(match["other"])
        return None

    def _skip_to(self, closer: re.Pattern[str], opener: str, start: int) -> None:
        if opener not in self._endless and (found := closer.search(self.text, self.offset, self.end)):
            self.offset = found.end()
        else:
            self._endless.add(opener)
            self.unclosed.append((opener, start))

    def words(self) -> str:
        """Take a run of plain text at once, which is much faster than by tokens."""
        if self.pending or not (match := _WORDS.match(self.text, self.offset, self.end)):
            return ""
        self.offset = match.end()
        return match[0]

    def find(self, matters: Callable[[str], bool]) -> int | None:
        """The end of the next directive, or command that matters, in the text that is not yet cut."""
        marks = _COMMAND.finditer(self.text, self.offset, self.end)
        return next((mark.end() for mark in marks if mark[0][0] == "%" or matters(mark[0])), None)

    def forget(self, start: int, end: int) -> None:
        """Drop what was noted between two offsets, as that text is not typeset."""
        self.directives = _outside(self.directives, 0, start, end)
        self.skipped = _outside(self.skipped, 1, start, end)

    def push(self, tokens: Sequence[Token]) -> None:
        """Put tokens in front of the rest."""
        self.pending.extend(reversed(tokens))

    def retreat(self, tokens: Sequence[Token]) -> None:
        """Put back what a search for a closing token passed in vain."""
        self._patience -= len(tokens)
        self.push(tokens)

    @property
    def lookahead(self) -> int:
        """How many tokens a search may pass. It shrinks after many vain ones, which keeps reading linear in time."""
        return 1_000_000 if self._patience > 0 else 200

    def peek(self) -> str:
        """The text of the next token, which stays unread. It is empty at the end."""
        token = self.next()
        if token is None:
            return ""
        self.pending.append(token)
        return token.text

    def take(self, text: str) -> bool:
        """Take the next token if it is `text`."""
        if self.peek() != text:
            return False
        self.reached = self.pending.pop().end
        return True

    def argument(self) -> list[Token] | None:
        """Take one token, or the inside of a group. If there is neither, take nothing."""
        text = self.peek()
        if text == "{":
            return self.between("{", "}")
        if text in ("", "}", "$", PARAGRAPH, "\\]", "\\)") or text.startswith("\\end{"):
            return None
        self.reached = self.pending[-1].end
        return [self.pending.pop()]

    def between(self, opener: str = "[", closer: str = "]") -> list[Token] | None:
        """Take the inside of a pair of brackets, if one comes next and is closed."""
        if self.peek() != opener:
            return None
        first = self.pending.pop()
        inside = self.until(closer, opener)
        if inside is None:
            self.pending.append(first)
        return inside

    def until(self, closer: str, opener: str | None = None) -> list[Token] | None:
        """Take the tokens before `closer`, and `closer` itself. Groups and inner pairs hide it."""
        inside: list[Token] = []
        braces = pairs = 0
        limit, read_before = self.lookahead, len(self.pending)
        while len(inside) < limit and (token := self.next()):
            text = token.text
            if text == closer and not braces and not pairs:
                self.reached = token.end
                self._patience -= max(0, min(len(inside), read_before) - 200)  # groups nested without end
                return inside
            inside.append(token)
            if text == "{":
                braces += 1
            elif text == "}":
                braces -= 1
                if braces < 0:
                    break
            elif not braces:
                if text == PARAGRAPH and closer != "}" and not closer.startswith("\\end{"):
                    break
                pairs += (text == opener) - (text == closer)
        self.retreat(inside)
        return None

    def overlay(self) -> str | None:
        """Take a Beamer overlay such as `<2->`, if one comes next."""
        if self.peek() != "<":
            return None
        passed: list[Token] = []
        while len(passed) < 40 and (token := self.next()):
            passed.append(token)
            if token.text == ">":
                self.reached = token.end
                return spelling(passed[1:-1])
            if len(token.text) > 1 or token.text in "${}=":
                break
        self.push(passed)
        return None
