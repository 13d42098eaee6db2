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
from derive.context.facts import Bounded, Force, Independent, Random
from derive.context.narrative import Entry, narrate
from derive.context.scope import Scope
from derive.derivation import doubts
from derive.derivation.closed_forms import answered, with_exceptions_stated
from derive.derivation.model import Derivation, NoClosedForm
from derive.derivation.premises import Assumption
from derive.derivation.quotation import AS_MEANT
from derive.derivation.quoting import spelled_out
from derive.derivation.ranges import with_ranges
from derive.derivation.reading import read, with_reals_declared
from derive.derivation.stated_laws import StatedModel, stated_model
from derive.derivation.surroundings import Surroundings
from derive.derivation.working import Working, letters_in
from derive.documents import Directive, Document, Formula, tokenize
from derive.documents.model import Token
from derive.elaborate.readings import read as read_link
from derive.elaborate.recipes import Mode, Reading, Recipe
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.printing import outline
from derive.forms.queries import spell, spelled
from derive.rewrite.hints import hinted

_SPACES = (r"\,", r"\;", r"\:", r"\!", "\\ ", "~", "&", "{", "}", r"\quad", r"\text", r"\mathord")
_LAW = re.compile(r"^let\b.*(?:\\sim|\brandom\b|=)")
_BLANK = re.compile(r"(?:\\(?:text|mathord)\s*)?\{\s*\?+\s*\}|\?+")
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
    def blank(self) -> tuple[int, int]:
        r"""What the answer replaces: the whole of `??`, `{?}` or `\text{?}`."""
        formula = self.formula
        found = _BLANK.finditer(formula.source.text, formula.start, formula.end)
        return next((x.span() for x in found if x.start() <= self.mark.start < x.end()), self.mark[1:3])

    @property
    def hint(self) -> str:
        r"""The method named after it, as in `= ? \quad \text{(by parts)}`."""
        found = _HINT.match(self.formula.source.text, self.blank[1], self.formula.end)
        return found[1] if found else ""

    def answer(self) -> Answer:
        """Raises `NoClosedForm`, or a `ValueError` for a question that cannot be read."""
        if not self.laws and self._rests_on_stated_model:
            if self._model.unclear:
                raise ValueError(f"the law in “{self._model.unclear}” can be read in two ways: state it in a directive")
            for letter in self._model.drawn:
                doubts.require_law_in_force(letter, self._around.statements)
            if self._model.is_layered:
                doubts.require_condition_written(self._latex, self._around.sentence)
            if len(self._model.roots) > 1:
                doubts.require_independence(self._model.roots, self._around.passage(self._model.first))
            modelled = replace(self, laws=(*self._model.directives, *self._stated_bounds()))
            return replace(modelled.answer(), introduced=(), reads_back=False)
        self._require_no_doubt()
        work = self.working("")
        known = len(work.given)
        derivation = self.answer_in(work)
        if _only_restates(self._read[1], derivation.results[0].term):
            raise NoClosedForm("no closed form was found: too little is known of what is random in it")
        derivation = with_exceptions_stated(derivation, *self._read[1:])
        return Answer(derivation, self._written(self._entry), derivation.given[known:])

    def _stated_bounds(self) -> Iterator[str]:
        """The reader takes the s of P(S > s) for random, and so overlooks the range that the text gives it."""
        assert self._entry.link
        variables = self._reading.claim.variables if self._reading else ()
        numbers = {v.name for v in variables if not (v.dims or v.over)} - set(self._model.drawn)
        for fact in self._entry.link.scope.of_kind(Bounded):
            if isinstance(fact.subject, f.Symbol) and fact.force >= Force.CURRENT:
                name, said = spell(fact.subject), fact.property
                if name in numbers and name in letters_in(self._latex):
                    for end, sign in (
                        (said.low, ">" if said.low_open else r"\ge"),
                        (said.high, "<" if said.high_open else r"\le"),
                    ):
                        if end and isinstance(end.children[0] if isinstance(end, f.Neg) else end, f.Number | f.Symbol):
                            yield f"assume {name} {sign} {outline(end)}"

    def _require_no_doubt(self) -> None:
        assert self._entry.link
        scope, reading, term = self._entry.link.scope, self._reading, self._read[1]
        doubts.require_understood(term, scope, self._around.sentence, reading.guessed if reading else ())
        if self._needs_model or not reading:
            added = set(self._read[0]) - set(self._known)
            doubts.require_plain(letters_in(" ".join(added)), scope)
            return
        random = [v for v in t.variables(term) if v.law and v.name in reading.guessed]
        for letter in sorted(letters_in(" ".join(v.name for v in random))):
            doubts.require_law_in_force(letter, self._around.statements)
        is_stated = any(isinstance(fact.property, Independent) for fact in reading.facts)
        is_presumed = Choice.UNSTATED_INDEPENDENCE in reading.choices
        if (is_stated or is_presumed) and (len(random) > 1 or any(v.over for v in random)):
            doubts.require_independence(
                [v.name for v in random], self._around.passage(self._model.first), is_stated=not is_presumed
            )

    def working(self, title: str) -> Working:
        return Working(title, self._read[0], taken=self._around.letters)

    def answer_in(self, work: Working, keys: Sequence[str] = ()) -> Derivation:
        """As a further result of a derivation, whose earlier results it may use."""
        _, term, work.assumptions = self._read
        work.rest_on(*map(Assumption, work.assumptions))
        return answered(work, term, hinted(self.hint), keys)

    @cached_property
    def _read(self) -> tuple[list[str], t.Term, tuple[t.Relation, ...]]:
        """The directives that bear on it, its term and its assumptions."""
        if self._reading and not self._needs_model:
            return self._known, *_term_of(self._reading)
        # Some notation, such as a model's p(x | y), is read only where nothing is left to guess.
        given = with_reals_declared(self._latex, self._known)
        return given, *read(self._latex, given)

    @cached_property
    def _known(self) -> list[str]:
        """The directives, and what the prose or convention says of the names, so that each step can be read back."""
        given, reading = self._directives(), self._reading
        guessed = spelled_out(*_term_of(reading), reading.guessed)[1] if reading and reading.guessed else []
        return given + [directive for directive in guessed if directive not in given]

    @property
    def _latex(self) -> str:
        return spelled(self._entry.left.texts)

    @cached_property
    def _reading(self) -> Reading | None:
        return _as_meant(self._entry)

    @property
    def _needs_model(self) -> bool:
        """Without laws in directives, H(X) is read as some function, and X given Y as a variable of its own."""
        reading = self._reading
        return not reading or reading.has(t.Call) or any(r"\mid" in name for name in reading.guessed)

    @property
    def _rests_on_stated_model(self) -> bool:
        """The checker's reader takes from prose neither a law that rests on another, nor every law's name."""
        if not self._model.directives:
            return False
        random = [v for v in self._reading.claim.variables if v.law] if self._reading else []
        unread = [
            v for v in random if v.law and v.law.name not in t.LAWS and letters_in(v.name) & set(self._model.roots)
        ]
        return self._needs_model or self._model.is_layered or bool(unread)

    @cached_property
    def _model(self) -> StatedModel:
        declared = [
            re.split(r"\\sim|\\mid|\||\\in\b|[=_]", text)[0] for text in self._directives() if _LAW.search(text)
        ]
        return stated_model(self._around.section, self._latex, letters_in(" ".join(declared)))

    @cached_property
    def _around(self) -> Surroundings:
        return Surroundings(self.document, self.formula)

    @cached_property
    def _entry(self) -> Entry:
        """The relation that the reader makes of it, once a 0 stands for the question mark."""
        start, end = self.blank
        kept = [token for token in self.formula.tokens if token is self.mark or not start <= token.start < end]
        tokens = tuple(token._replace(text="0") if token is self.mark else token for token in kept)
        source, asked = self.formula.source, replace(self.formula, tokens=tokens)
        orders = [Directive(source, text, tokenize(text), self.formula.start) for text in (*self.laws, "check")]
        items = [*self._around.before, *orders, asked, *self._around.after]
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

    def _directives(self) -> list[str]:
        found = list(self.standing)
        for text in (source_of(item.tokens) for item in self._around.before if isinstance(item, Directive)):
            found = [] if text == "reset" else [*found, text] if text.startswith(("let", "assume")) else found
        return [*found, *self.laws]


@dataclass(frozen=True)
class Answer:
    derivation: Derivation
    written: str  # the question as the author wrote it, or nothing
    introduced: tuple[str, ...]  # the directives for the names that the steps bring in
    reads_back: bool = True  # whether the checker would read the steps in the document as they were meant


def _term_of(reading: Reading) -> tuple[t.Term, tuple[t.Relation, ...]]:
    return with_ranges(reading.claim.relation.left, reading.claim.assumptions)


def _only_restates(question: t.Term, result: t.Term) -> bool:
    """Var(X) = E[X²] - E[X]² is true, and no answer. Var(2 X) = 4 Var(X) is one."""
    is_open = any(isinstance(part, t.Expect | t.Covariance) for part in result.walk())
    if isinstance(question, t.Covariance) and all(isinstance(part, t.Var) for part in question.children):
        return is_open
    is_standardised = any(
        isinstance(part, t.Div) and any(isinstance(inner, t.Covariance) for inner in part.children[1].walk())
        for moment in question.walk()
        if isinstance(moment, t.Expect | t.Covariance)
        for part in moment.walk()
    )
    return is_open and (is_standardised or (result == question and isinstance(question, t.Expect | t.Covariance)))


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
        return _with_constants(read_link(entry.link, Recipe(names, AS_MEANT, Mode.GIVEN)), entry.link.scope)
    return None


def _with_constants(reading: Reading, scope: Scope) -> Reading:
    """The reader takes any name inside E[·] for random. Where some law is named, a name without one is a constant."""
    laws = {variable: variable.law.name for variable in reading.claim.variables if variable.law}
    unstated = [variable for variable, law in laws.items() if law not in t.LAWS and variable.name in reading.guessed]
    said = {spell(fact.subject) for fact in scope.of_kind(Random) if isinstance(fact.subject, f.Symbol)}
    said |= {v.name for v in unstated if not v.shape and v.name in {name.latex for name in conventions.RANDOM}}
    plain = [v for v in unstated if v.name not in said and (len(unstated) < len(laws) or not v.name[0].isupper())]
    constants = {v: replace(v, law=None) for v in plain}
    if len(constants) == len(laws):
        return reading
    relation, *assumptions = (t.instantiate(x, constants) for x in (reading.claim.relation, *reading.claim.assumptions))
    return replace(reading, claim=t.Claim(relation, tuple(assumptions)))  # type: ignore[arg-type]
