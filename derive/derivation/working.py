"""A derivation while it is being written. Each step is printed, read back and put to the checker."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, replace

from derive import terms as t
from derive.derivation.model import Citation, Derivation, NoClosedForm, Result, Step
from derive.derivation.premises import Assumption, Premises
from derive.derivation.reading import declaration, in_words, read
from derive.elaborate import read_claim
from derive.forms.errors import ReadingError
from derive.judgement import judge_claim
from derive.rewrite.arranging import Rewrite
from derive.rewrite.hints import NO_HINT, Hint
from derive.rewrite.order import FINISHING, Group
from derive.rewrite.route import Route
from derive.rewrite.rule import Context
from derive.rewrite.rules.models import lemmas_for
from derive.verdicts import Verdict

# A letter or a Greek one, with its font. The words of a directive have several letters, and so do not count.
_LETTERS = re.compile(r"\\(?:mathbf|boldsymbol|mathcal)\{\\?[A-Za-z]+\}|\\[A-Za-z]+|(?<![A-Za-z])[A-Za-z](?![A-Za-z])")
_SIGNS = {"=": "=", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}


def letters_in(latex: str) -> frozenset[str]:
    return frozenset(_LETTERS.findall(latex))


@dataclass
class Trial:
    proved: bool = False
    kept: bool = False  # set inside the trial, to keep its steps whatever their verdicts


class Working:
    def __init__(
        self, title: str, given: Iterable[str], citation: Citation | None = None, taken: frozenset[str] = frozenset()
    ) -> None:
        """`taken` are letters that a new name must avoid, beside those of the directives."""
        self.taken = taken
        self.title, self.citation = title, citation
        self.given = list(given)
        self.words = [in_words(directive) for directive in self.given]
        self.steps: list[Step] = []
        self.results: list[Result] = []
        self.assumptions: tuple[t.Relation, ...] = ()
        self.head = ""  # where the present chain of steps began
        self.term: t.Term = t.ZERO  # and where it has got to
        self.premises = Premises()
        self.lemmas: dict[t.Term, t.Term] = {}
        self._source: t.Term = t.ZERO
        self._text = ""
        self._op, self._continues = "=", False

    def read(self, latex: str) -> t.Term:
        return read(latex, self.given)[0]

    def declare(self, directive: str) -> None:
        self.given.append(directive)
        self.words.append(in_words(directive))

    def define(self, name: str, value: t.Term) -> t.Named:
        """Name a term that has been computed. The name is introduced by a step, so it is not among the assumptions."""
        named = t.Named(name, value)
        self.given.append(f"let {t.to_latex(named)} = {t.to_latex(value)}")
        return named

    def start(self, source: t.Term | str) -> t.Term:
        """Begin a chain."""
        self._source = self.term = self.read(source) if isinstance(source, str) else source
        self.head = self._text = t.to_latex(self.term)
        self._op, self._continues = "=", False
        return self.term

    def step(self, reason: str, change: Rewrite | t.Term, op: str = "=", always: bool = False) -> t.Term:
        """Go on to another form of the term. A rewrite that changes nothing makes no step, unless `always`."""
        after = change if isinstance(change, t.Term) else change(self.term)
        text = t.to_latex(after)
        if text != self._text or always:
            verdict = self._verdict(t.Relation(op, self.term, after), f"{self._text} {_SIGNS[op]} {text}")
            self.steps.append(Step(self._text, _SIGNS[op], text, reason, verdict, self._continues))
            self._continues = True
        self.term, self._text, self._op = after, text, self._op if op == "=" else op
        return after

    def context(self, question: t.Term) -> Context:
        return Context(question, self.assumptions, letters_in(" ".join(self.given)), self.lemmas, self.taken)

    def work_out(self, question: t.Term, hint: Hint = NO_HINT, finishing: Sequence[Group] = FINISHING) -> t.Term:
        """A chain of steps along the route that the rules find. It goes on from the present one, if that is there."""
        if question != self.term or not self._continues:
            self.start(question)
        steps, passed = Route.of(self.context(question), hint, finishing).steps, list[str]()
        for step in steps:
            with self.trial() as trial:
                new = [v for v in t.variables(step.after) if v.law and v not in t.variables(self.term)]
                self.given += map(declaration, new)
                self.step("; ".join(dict.fromkeys([*passed, step.rule])), step.after)
                trial.kept = step is steps[-1]
            # A line that is not proved as it is printed is left out, and its reason goes to the next.
            passed = [] if trial.proved else [*passed, step.rule]
        return self.term

    def derive_posteriors(self, question: t.Term) -> None:
        """Those on which the question rests, where they turn out to be named laws."""
        for lemma in (lemma for lemma in lemmas_for(question) if lemma not in self.lemmas):
            with self.trial():
                if not isinstance(density := self.work_out(lemma), t.Density):
                    raise NoClosedForm("the kernel is not that of a named law")
                self.lemmas[lemma] = density

    def unused(self, names: Iterable[str], *near: t.Term) -> str:
        return self.context(self.term).unused(names, *near)

    @contextmanager
    def trial(self) -> Iterator[Trial]:
        """Steps that are taken back, unless all are proved."""
        trial, before = (
            Trial(),
            {name: copy(value) if isinstance(value, list) else value for name, value in vars(self).items()},
        )
        with suppress(NoClosedForm):
            yield trial
            trial.proved = all(step.verdict == Verdict.PROVED for step in self.steps[len(before["steps"]) :])
        if not (trial.proved or trial.kept):
            vars(self).update(before)

    def keep(self, key: str = "") -> t.Term:
        """Make the present chain a result."""
        self.results.append(Result(self.head, _SIGNS[self._op], self.term, key))
        self.premises = replace(self.premises, sources=(*self.premises.sources, self._source))
        return self.term

    def rest_on(self, *assumptions: Assumption) -> None:
        merged = dict.fromkeys((*self.premises.assumptions, *assumptions))
        self.premises = replace(self.premises, assumptions=tuple(merged))

    def keep_definition(self, name: t.Named, key: str = "") -> None:
        self.results.append(Result(t.to_latex(name), "=", name.value, key))

    def solve(self, name: t.Term, left: t.Term, right: t.Term, reason: str, show_equation: bool = True) -> bool:
        """Present a computed name, or a column of them, as the solution of an equation, and say whether it is one.

        A definition holds trivially, so the step that states it takes the verdict on the equation.
        """
        equation = t.Relation("=", left, right)
        verdict = self._verdict(equation, t.to_latex(equation))
        if verdict not in (Verdict.PROVED, Verdict.TESTED):
            return False
        if show_equation:
            self.steps.append(Step(t.to_latex(left), "=", t.to_latex(right), reason, verdict))
            reason = f"solve for ${t.to_latex(name)}$"
        value = name.value if isinstance(name, t.Named) else name.map(lambda part: part.children[0])
        self.steps.append(Step(t.to_latex(name), "=", t.to_latex(value), reason, verdict))
        self.start(name)
        self.term, self._text, self._continues = value, t.to_latex(value), True
        return True

    def done(self, conclusion: str = "", is_maximum: bool = False) -> Derivation:
        parts = tuple(self.given), tuple(self.words), tuple(self.steps), tuple(self.results)
        return Derivation(self.title, *parts, conclusion, self.citation, is_maximum, self.premises)

    def _verdict(self, relation: t.Relation, latex: str) -> Verdict:
        try:
            claim = read_claim(latex, self.given)
        except ReadingError:  # a user's names can clash with the printer's notation
            claim = t.Claim(relation, self.assumptions)
        self.rest_on(*map(Assumption, claim.assumptions))
        return judge_claim(claim).verdict
