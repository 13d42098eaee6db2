"""The priors and likelihoods that a document states, and the posterior that Bayes' rule makes of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from derive.context import facts
from derive.context.facts import Bearing, Fact, Force, Premise
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import Accent, Name, names
from derive.forms.queries import all_names, find, free_names, is_plain, names_in, rewrite, subject_of

_DENSITIES = conventions.PROBABILITIES | {conventions.PI, f.symbol("f").name}
_ALL_DATA = names(r"D \mathcal{D} \operatorname{data} \text{data}")
_SAMPLE_SIZES = tuple(map(f.symbol, "nNmT"))
_LOOK_BACK, _SAME_MODEL = 40, 60  # factors, and statements


@dataclass(frozen=True)
class Factor:
    """The density of one name, up to a constant."""

    outcome: f.Symbol
    given: frozenset[Name]
    density: Form
    origin: int
    noise: f.Symbol | None = None  # then `density` is for now only the signal that this is added to

    @property
    def letter(self) -> Name:
        return self.outcome.name.unbolded

    def mentions(self, letter: Name) -> bool:
        return letter in _unbolded(names_in(self.density))


@dataclass(frozen=True)
class Posterior:
    """What a statement is about, as `p(θ | y) = …` and `θ | y ~ …` are about θ given y."""

    statement: Statement
    unknown: f.Symbol
    given: tuple[Form, ...]
    law: f.Law | None = None


class Model:
    def __init__(self) -> None:
        self._factors: list[Factor] = []
        self._sizes: dict[Name, Form] = {}  # of each family
        self._resets = [0]

    def forget_before(self, number: int) -> None:
        self._resets.append(number)

    def add(self, fact: Fact) -> None:
        origin = fact.origin or 0
        match fact.subject, fact.property:
            case f.Symbol() as outcome, facts.Random(f.Law() as law, given):
                self._factors.append(Factor(outcome, _unbolded(given), f.Density(law, outcome), origin))
            case f.Symbol(name), facts.Numbered((found,)) if found.low == f.ONE:
                self._sizes[name.unbolded] = found.high
            case f.Symbol() as outcome, facts.Equals(f.Add((*signal, f.Symbol() as noise))):
                self._factors.append(Factor(outcome, frozenset(), f.added(signal), origin, noise))
            case f.Call(outcomes=(written,)) as head, facts.Equals(value) if is_density(head):
                if (subject := subject_of(written)) and not any(map(is_density, find(f.Call, value))):
                    density = f.Density(value, subject) if isinstance(value, f.Law) else value
                    self._factors.append(Factor(subject, _unbolded(all_names(head.arguments[1:])), density, origin))

    def posterior_in(self, statement: Statement, forms: Sequence[Form | None]) -> Posterior | None:
        """`forms` are those of its sides."""
        first, last = forms[0], forms[-1]
        law = last.law if isinstance(last, f.Density) else last if isinstance(last, f.Law) else None
        match first.operand if isinstance(first, f.Log) else first:
            case f.Call(outcomes=(f.Symbol() as unknown,)) as head if is_density(head) and head.arguments[1:]:
                return Posterior(statement, unknown, head.arguments[1:], law)
            case f.Law() if not statement.signs and re.search(r"posterior(?! predictive)", statement.lead.lower()):
                unknowns = {
                    factor.outcome for factor in self._before(statement) if self._is_parameter(factor, statement)
                }
                return Posterior(statement, unknowns.pop(), (), law) if len(unknowns) == 1 else None
        said = [factor for factor in self._factors[-1:] if factor.origin == statement.number and factor.given]
        if said and statement.signs[:1] == [r"\sim"]:
            return Posterior(statement, said[0].outcome, tuple(map(f.Symbol, sorted(said[0].given))), law)
        return None

    def premise(self, posterior: Posterior, stated: Form, written: Sequence[Form]) -> Fact | None:
        """That `stated` is proportional to the prior times the likelihood. `written` may show the sample's size."""
        factors, letter = self._before(posterior.statement), posterior.unknown.name.unbolded
        given = _unbolded(all_names(posterior.given))
        observed = [factor for factor in _latest(factors) if factor.letter != letter and factor.mentions(letter)]
        named = [factor for factor in observed if factor.letter in given]
        if not named and len(observed) == 1 and (not given or given & _ALL_DATA):
            named = observed
        data = {factor.letter for factor in named}
        priors = (found for found in factors if found.outcome == posterior.unknown and _is_prior(found, data))
        if not named or not (prior := next(priors, None)):
            return None
        # A parameter with a prior of its own would have to be integrated out.
        others = {factor.letter for factor in factors} - {letter, *data, *given}
        if any(factor.mentions(other) for factor in (prior, *named) for other in others):
            return None
        joint = f.Mul((prior.density, *(self._of_sample(factor, posterior.given, written) for factor in named)))
        is_near = min(factor.origin for factor in (prior, *named)) >= _horizon(posterior.statement)
        force = Force.CURRENT if is_near else Force.STALE
        return Fact(f.Relation(r"\propto", stated, joint), Premise(Bearing.MODEL), force=force, origin=prior.origin)

    def likelihood(
        self, statement: Statement, parameters: Sequence[f.Symbol], written: Sequence[Form]
    ) -> Factor | None:
        """The density of the whole sample, in the letter that `written` has for it."""
        letters = _unbolded(all_names(parameters))
        near = [found for found in self._before(statement) if found.origin >= _horizon(statement)]
        observed = [
            found for found in _latest(near) if found.letter not in letters and all(map(found.mentions, letters))
        ]
        if len(observed) != 1:
            return None
        factor, symbols = observed[0], find(f.Symbol, *written)
        same = (symbol for symbol in symbols if symbol.name.letter.lower() == factor.letter.letter.lower())
        outcome = next(
            (f.Symbol(found.name.without(Accent.BAR), factor.outcome.scripts) for found in same), factor.outcome
        )
        factor = _renamed(factor, outcome)
        sizes = filter(None, [self._sizes.get(factor.letter)])
        return replace(factor, density=self._of_sample(factor, (), [*written, *sizes]))

    def _before(self, statement: Statement) -> list[Factor]:
        """The latest first."""
        floor = max(number for number in self._resets if number <= statement.number)
        earlier = (factor for factor in reversed(self._factors) if floor <= factor.origin < statement.number)
        return list(_with_noise(list(islice(earlier, _LOOK_BACK))))

    def _is_parameter(self, factor: Factor, statement: Statement) -> bool:
        near = [found for found in self._before(statement) if found.origin >= _horizon(statement)]
        return factor in near and any(other.letter != factor.letter and other.mentions(factor.letter) for other in near)

    def _of_sample(self, factor: Factor, given: Sequence[Form], written: Sequence[Form]) -> Form:
        """What is said of one y_i is multiplied over the sample. So is what is said of y, where there are several."""
        members = (symbol for symbol in find(f.Symbol, *given, *written) if symbol.name == factor.outcome.name)
        is_family = self._sizes.get(factor.letter) in find(f.Symbol, *written) or any(
            symbol.scripts for symbol in members
        )
        if is_family and is_plain(factor.outcome) and not factor.outcome.name.is_bold and factor.outcome not in given:
            factor = _renamed(factor, f.Symbol(factor.outcome.name, (f.Script("i", f.symbol("i")),)))
        index = next((script.value for script in factor.outcome.scripts if script.letter in conventions.INDICES), None)
        if not is_plain(index) or index.name not in free_names(factor.density) or factor.outcome in given:
            return factor.density
        ends: list[Form | None]
        ends = [binder.high for binder in find(f.Binder, *given, *written) if is_plain(binder.high)]
        ends += [self._sizes.get(factor.letter), *(size for size in _SAMPLE_SIZES if size.name in all_names(written))]
        size = next((end for end in ends if end and end != index), _SAMPLE_SIZES[index == _SAMPLE_SIZES[0]])
        return f.Product(index, factor.density, f.ONE, size)


def is_density(call: f.Call) -> bool:
    return call.function.name in _DENSITIES and not call.function.scripts


def _renamed(factor: Factor, outcome: f.Symbol) -> Factor:
    return replace(
        factor, outcome=outcome, density=rewrite(factor.density, dict[Form, Form]({factor.outcome: outcome}).get)
    )


def _horizon(statement: Statement) -> int:
    """The earliest statement that surely speaks of the same model. A deck of slides may have no sections."""
    return max(statement.sentence.section.first, statement.number - _SAME_MODEL)


def _is_prior(factor: Factor, data: set[Name]) -> bool:
    return factor.given.isdisjoint(data | _ALL_DATA) and not any(map(factor.mentions, data))


def _unbolded(letters: Sequence[Name] | frozenset[Name]) -> frozenset[Name]:
    return frozenset(letter.unbolded for letter in letters)


def _latest(factors: Sequence[Factor]) -> list[Factor]:
    return list({factor.letter: factor for factor in reversed(factors)}.values())


def _with_noise(factors: Sequence[Factor]) -> Iterator[Factor]:
    """`y = signal + ε` with ε ~ N(0, s) gives y the law N(signal, s)."""
    for factor in factors:
        match factor.noise and next((other.density for other in factors if other.outcome == factor.noise), f.DOTS):
            case None:
                yield factor
            case f.Density(f.Law("Normal", (mean, spread))) if names_in(mean) <= conventions.ZEROS:
                law = f.Law("Normal", (factor.density, spread))
                yield replace(factor, density=f.Density(law, factor.outcome), noise=None)
