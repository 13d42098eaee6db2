"""The questions of a document: each `= ?`, read under what the document says at that place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from derive import terms as t
from derive.context.directives import source_of
from derive.context.facts import Force
from derive.context.narrative import Entry, narrate
from derive.derivation.closed_forms import answered
from derive.derivation.model import Derivation, NoClosedForm
from derive.derivation.premises import Assumption
from derive.derivation.quotation import AS_MEANT
from derive.derivation.quoting import spelled_out
from derive.derivation.ranges import with_ranges
from derive.derivation.reading import read, with_reals_declared
from derive.derivation.stated_laws import stated_laws
from derive.derivation.working import Working, letters_in
from derive.documents import Directive, Document, Formula, tokenize
from derive.documents.model import Boundary, Item, Part, Token
from derive.elaborate.readings import read as read_link
from derive.elaborate.recipes import Mode, Reading, Recipe
from derive.forms import constructs as f
from derive.forms.errors import ReadingError
from derive.forms.queries import spelled
from derive.rewrite.hints import hinted

_SPACES = (r"\,", r"\;", r"\:", r"\!", "\\ ", "~", "&", "{", "}", r"\quad", r"\text", r"\mathord")
_HINT = re.compile(
    r"\}*\s*(?:(?:\\q?quad|\\[,;]|&)\s*)*\\text\{\s*\(?(?:by|hint:)\s+([^{}$]*?)[.)\s]*\}", re.IGNORECASE
)


@dataclass(frozen=True)
class Question:
    formula: Formula
    mark: Token  # the question mark
    document: Document
    standing: tuple[str, ...] = ()  # the directives of `derive.toml`
    laws: tuple[str, ...] = ()  # directives for what only the sentences before it say

    @property
    def hint(self) -> str:
        r"""The method named after it, as in `= ? \quad \text{(by parts)}`."""
        found = _HINT.match(self.formula.source.text, self.mark.end, self.formula.end)
        return found[1] if found else ""

    def answer(self) -> Answer:
        """Raises `NoClosedForm`, or a `ValueError` for a question that cannot be read."""
        if not self.laws and self._needs_model and (laws := self._stated_laws()):
            return replace(replace(self, laws=laws).answer(), introduced=(), reads_back=False)
        work = self.working("")
        known = len(work.given)
        derivation = self.answer_in(work)
        if derivation.results[0].term == self._read[1] and isinstance(self._read[1], t.Expect | t.Covariance):
            raise NoClosedForm("no closed form was found: nothing gives a law for what is random in it")
        return Answer(derivation, self._written(self._entry), derivation.given[known:])

    def working(self, title: str) -> Working:
        return Working(title, self._read[0], taken=self._letters_nearby())

    def answer_in(self, work: Working, keys: Sequence[str] = ()) -> Derivation:
        """As a further result of a derivation, whose earlier results it may use."""
        _, term, work.assumptions = self._read
        work.rest_on(*map(Assumption, work.assumptions))
        return answered(work, term, hinted(self.hint), keys)

    @cached_property
    def _read(self) -> tuple[list[str], t.Term, tuple[t.Relation, ...]]:
        """The directives that bear on it, its term and its assumptions."""
        given = self._directives()
        if reading := self._reading:
            term, assumptions = with_ranges(reading.claim.relation.left, reading.claim.assumptions)
            if reading.guessed:  # what the prose or convention said of the names, so that each step can be read back
                given += [x for x in spelled_out(term, assumptions, reading.guessed)[1] if x not in given]
            if not self._needs_model:
                return given, term, assumptions
        # Some notation, such as a model's p(x | y), is read only where nothing is left to guess.
        given = with_reals_declared(latex := spelled(self._entry.left.texts), given)
        return given, *read(latex, given)

    @cached_property
    def _reading(self) -> Reading | None:
        return _as_meant(self._entry)

    @property
    def _needs_model(self) -> bool:
        """Without laws in directives, H(X) is read as some function, and X given Y as a variable of its own."""
        reading = self._reading
        return not reading or reading.has(t.Call) or any(r"\mid" in name for name in reading.guessed)

    def _stated_laws(self) -> tuple[str, ...]:
        items = self._before()
        first = max((k for k, item in enumerate(items) if _starts_afresh(item)), default=0)
        formulas = [item for item in items[first:] if isinstance(item, Formula)]
        return tuple(stated_laws(self.document, formulas, spelled(self._entry.left.texts)))

    @cached_property
    def _entry(self) -> Entry:
        """The relation that the reader makes of it, once a 0 stands for the question mark."""
        tokens = tuple(token._replace(text="0") if token is self.mark else token for token in self.formula.tokens)
        source, asked = self.formula.source, replace(self.formula, tokens=tokens)
        orders = [Directive(source, text, tokenize(text), self.formula.start) for text in (*self.laws, "check")]
        place = len(self._before())
        items = [*self.document.items[:place], *orders, asked, *self.document.items[place + 1 :]]
        narrative = narrate(replace(self.document, items=items), given=self.standing)
        for notice in narrative.mistyped:
            raise ValueError(notice.message)
        own = [entry for entry in narrative.entries if entry.right.formula is asked and entry.link]
        for entry in (entry for entry in own if entry.right.texts == ("0",)):
            if entry.right.start <= self.mark.start < _end(asked, entry.right.words[-1].end):
                return entry
        raise ValueError("nothing that can be worked out stands before “= ?”")

    def _written(self, entry: Entry) -> str:
        """The question in the author's own text, if that can stand alone."""
        text = entry.left.formula.source.text[entry.left.start : _end(entry.left.formula, entry.left.words[-1].end)]
        is_whole = text.count("{") == text.count("}") and text.count(r"\left") == text.count(r"\right")
        return " ".join(text.split()) if is_whole and not re.search(r"&|\\\\|%|\\(label|tag|big|Big)", text) else ""

    def _before(self) -> list[Item]:
        items = self.document.items
        return items[: next(place for place, item in enumerate(items) if item is self.formula)]

    def _directives(self) -> list[str]:
        found = list(self.standing)
        for text in (source_of(item.tokens) for item in self._before() if isinstance(item, Directive)):
            found = [] if text == "reset" else [*found, text] if text.startswith(("let", "assume")) else found
        return [*found, *self.laws]

    def _letters_nearby(self) -> frozenset[str]:
        """Those of its section, which a new name must avoid."""
        items, place = self.document.items, len(self._before())
        starts = [k for k, item in enumerate(items) if isinstance(item, Boundary) and item.kind is Part.SECTION]
        first, last = (
            max((k for k in starts if k < place), default=0),
            min((k for k in starts if k > place), default=None),
        )
        formulas = [item for item in items[first:last] if isinstance(item, Formula)]
        return letters_in(" ".join(source_of(formula.tokens) for formula in formulas))


@dataclass(frozen=True)
class Answer:
    derivation: Derivation
    written: str  # the question as the author wrote it, or nothing
    introduced: tuple[str, ...]  # the directives for the names that the steps bring in
    reads_back: bool = True  # whether the checker would read the steps in the document as they were meant


def _starts_afresh(item: Item) -> bool:
    is_reset = isinstance(item, Directive) and source_of(item.tokens) == "reset"
    return is_reset or (isinstance(item, Boundary) and item.kind is Part.SECTION)


def _end(formula: Formula, count: int) -> int:
    """The offset after this many of its tokens."""
    return max(token.end for token in formula.tokens[:count])


def questions_in(document: Document, standing: Sequence[str] = ()) -> Iterator[Question]:
    for formula in document.items:
        if isinstance(formula, Formula):
            tokens = [token for token in formula.tokens if token.text not in _SPACES]
            for sign, mark in pairwise(tokens):
                if (sign.text, mark.text) == ("=", "?"):
                    yield Question(formula, mark, document, tuple(standing))


def _as_meant(entry: Entry) -> Reading | None:
    """With every name that the text has defined, and every law and inequality that it has stated."""
    assert entry.link is not None
    current = [found for found in entry.link.scope.definitions if found.force >= Force.CURRENT]
    names = tuple(found for found in current if isinstance(found.subject, f.Symbol | f.Call))
    with suppress(ReadingError):
        return _with_constants(read_link(entry.link, Recipe(names, AS_MEANT, Mode.GIVEN)))
    return None


def _with_constants(reading: Reading) -> Reading:
    """The reader takes any name inside E[·] for random. Where some law is named, a name without one is a constant."""
    laws = {variable: variable.law.name for variable in reading.claim.variables if variable.law}
    unstated = [variable for variable, law in laws.items() if law not in t.LAWS and variable.name in reading.guessed]
    constants = {v: replace(v, law=None) for v in unstated if len(unstated) < len(laws) or not v.name[0].isupper()}
    if len(constants) == len(laws):
        return reading
    relation, *assumptions = (t.instantiate(x, constants) for x in (reading.claim.relation, *reading.claim.assumptions))
    return replace(reading, claim=t.Claim(relation, tuple(assumptions)))  # type: ignore[arg-type]
