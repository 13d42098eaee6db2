"""A document as statements, each a chain of relations, in the sentences, paragraphs and blocks that hold them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property

from derive.context.continuations import with_continuations_joined
from derive.documents import Boundary, Directive, Document, Formula, Prose
from derive.documents.model import End, Genre, Part
from derive.syntax import Chain, ParseError, Word, split_chains, texts
from derive.syntax import vocabulary as v

_ABBREVIATION = r"(?<!\b[a-z]\.[a-z])(?<!\b(?:eq|cf|vs|al|no|ch))(?<!\b(?:fig|eqn|eqs|sec|thm|def|ref))(?<!\bresp)"
_SENTENCE_END = re.compile(rf"(?i:{_ABBREVIATION})[.!?]+[)\"”*]*(?:\s+(?![a-z])|\s*$)|[。！？]")
_EXPLAINS = re.compile(r"\s*(where|here|with|in which|wherein)\b(?! (we|this|these|that|do|does|did)\b)", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]{2,}")
_LONGEST_SENTENCE = 1500  # characters; a table or a list without full stops would never end


@dataclass(frozen=True)
class Side:
    formula: Formula
    words: tuple[Word, ...]

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return texts(self.words)

    @property
    def start(self) -> int:
        return self.formula.tokens[min(self.words[0].start, len(self.formula.tokens) - 1)].start


@dataclass(eq=False)
class Passage:
    """A paragraph, an item, a block or a section, by the numbers of its first and last statement."""

    first: int
    last: int = 0
    opening: Boundary | None = None
    outer: Passage | None = None  # the block around a block
    following: Passage | None = None  # the section after a section

    @property
    def genres(self) -> set[Genre]:
        own = {self.opening.genre} if self.opening and self.opening.genre else set()
        return own | (self.outer.genres if self.outer else set())

    def opening_of(self, genre: Genre) -> Passage:
        """The outermost of the blocks around it that has one of its genres."""
        return self.outer.opening_of(genre) if self.outer and genre in self.outer.genres else self


@dataclass(eq=False)
class Sentence:
    """Its text has `@n` in the place of statement n, and the words that stand inside its formulas."""

    first: int
    paragraph: Passage
    block: Passage  # the innermost block or item, or else the section
    section: Passage
    previous: Sentence | None
    following: Sentence | None = None
    text: str = ""
    statements: list[Statement] = field(default_factory=list)

    @property
    def last(self) -> int:
        return self.statements[-1].number if self.statements else self.first - 1

    @property
    def words(self) -> list[str]:
        return _WORD.findall(self.text)

    def mentioned(self, text: str) -> list[Statement]:
        """The statements in a part of its text."""
        numbers = set(map(int, re.findall(r"@(\d+)", text)))
        return [statement for statement in self.statements if statement.number in numbers]


@dataclass(eq=False)
class Statement:
    number: int  # it counts statements and directives through the document
    formula: Formula
    chain: Chain
    sentence: Sentence
    place: int  # of its `@n` in the sentence
    after_boundary: bool
    sides: list[Side] = field(init=False)

    def __post_init__(self) -> None:
        self.sides = [Side(self.formula, tuple(side)) for side in self.chain.sides]

    @property
    def lead(self) -> str:
        return self.sentence.text[: self.place]

    @property
    def signs(self) -> list[str]:
        return [sign.text for sign in self.chain.signs]

    @property
    def is_displayed(self) -> bool:
        """It is the main statement of a displayed row."""
        return self.formula.display and not self.chain.aside


@dataclass(frozen=True)
class Unreadable:
    formula: Formula
    cause: str


Event = Statement | Directive | Unreadable


class Outline:
    def __init__(self, document: Document) -> None:
        self.events: list[Event] = []
        self.sentences: list[Sentence] = []
        self._section, self._paragraph = Passage(0), Passage(0)
        self._block = self._section
        self._open: Sentence | None = None
        self._after_boundary = self._after_display = False
        items = list(with_continuations_joined(document.items))
        for item, following in zip(items, [*items[1:], None], strict=False):
            if isinstance(item, Prose):
                self._prose(item.text, before_display=isinstance(following, Formula) and following.display)
            elif isinstance(item, Formula):
                self._formula(item)
            elif isinstance(item, Directive):
                self.events.append(item)
            elif isinstance(item, Boundary | End):
                self._boundary(item)
        self._close(self._paragraph)
        self._close_section()

    def _close(self, passage: Passage) -> None:
        passage.last = len(self.events) - 1

    def _close_section(self) -> None:
        while self._block.outer:
            self._close(self._block)
            self._block = self._block.outer
        self._close(self._section)

    def _new_paragraph(self) -> None:
        self._close(self._paragraph)
        self._paragraph, self._open = Passage(len(self.events)), None

    def _boundary(self, mark: Boundary | End) -> None:
        self._new_paragraph()
        self._after_display = False
        if isinstance(mark, End):
            if self._block.opening is mark.opening and self._block.outer:
                self._close(self._block)
                self._block = self._block.outer
            return
        self._after_boundary = True
        if mark.kind is Part.SECTION and not self._block.outer:
            self._close_section()
            self._section.following = self._block = Passage(len(self.events), opening=mark)
            self._section = self._block
        elif mark.kind is not Part.SECTION:
            self._block = Passage(len(self.events), opening=mark, outer=self._block)

    def _sentence(self) -> Sentence:
        if self._open is None or len(self._open.text) > _LONGEST_SENTENCE:
            previous = self.sentences[-1] if self.sentences else None
            self._open = Sentence(len(self.events), self._paragraph, self._block, self._section, previous)
            self.sentences.append(self._open)
            if previous:
                previous.following = self._open
        return self._open

    def _prose(self, text: str, before_display: bool) -> None:
        """A display stands within its sentence and its paragraph, whatever blank lines surround it."""
        if self._after_display and text.strip():
            text = text.lstrip()
            if _EXPLAINS.match(text):
                self._open = self.sentences[-1]
            elif text[0].isupper():
                self._open = None
            text, self._after_display = " " + text, False
        paragraphs = (text.rstrip() + " " if before_display else text).split("\n\n")
        for count, paragraph in enumerate(paragraphs):
            if count:
                self._new_paragraph()
            start = 0
            for end in _SENTENCE_END.finditer(paragraph):
                self._append(paragraph[start : end.end()])
                self._open, start = None, end.end()
            self._append(paragraph[start:])

    def _append(self, text: str) -> None:
        text = text.replace("@", " ")  # it marks the place of a statement
        if text.strip() or self._open:
            sentence = self._sentence()
            text = text.lstrip() if sentence.text[-1:] in ("", " ") else text
            sentence.text += " " * text[:1].isdigit() + text  # or it would lengthen the number of a formula

    def _formula(self, formula: Formula) -> None:
        try:
            if formula.problem:
                raise ParseError(formula.problem)
            chains = split_chains(formula.tokens)
        except ParseError as error:
            self.events.append(Unreadable(formula, str(error)))
            return
        for count, chain in enumerate(chains):
            self._append(_joining_words(chain, first=not count))
            sentence, number = self._sentence(), len(self.events)
            statement = Statement(number, formula, chain, sentence, len(sentence.text), self._after_boundary)
            sentence.text += f"@{number}"
            sentence.statements.append(statement)
            self.events.append(statement)
            self._after_boundary = False
            self._append("".join(f" {remark}, " for remark in chain.remarks if remark))
        if chains and chains[-1].trail:
            self._append(f" {chains[-1].trail} ")
        self._after_display = formula.display and bool(chains)
        if chains and chains[-1].ends_sentence:
            self._open = None


def _joining_words(chain: Chain, first: bool) -> str:
    """What a reader would say before a chain: the formula's own words, or those that its layout stands for."""
    words = chain.lead
    for sign, word in ((r"\forall", "for all"), (r"\exists", "for some"), *((sign, "so") for sign in v.IMPLICATIONS)):
        words = words.replace(sign, word)
    if words or first:
        return f" {words} " if words else ""
    is_condition = chain.aside and chain.signs and chain.signs[0].text not in ("=", ":=", r"\sim", r"\approx")
    return " for " if is_condition else ", "
