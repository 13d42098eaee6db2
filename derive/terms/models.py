"""What the questions about a model mean. These are definitions, which both judges start from; no theorem is used."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from derive.terms.algebra import Add, Apply, Div, Mul
from derive.terms.analysis import Between, Covariance, Density, Expect, Integral, Limit, Product, Sum, shape_of_law
from derive.terms.atoms import INFINITY, INTEGERS, ONE, REALS, ZERO, Law, Member, Named, Num, Var
from derive.terms.base import Term
from derive.terms.build import MINUS_INFINITY, add, apply, div, mul, neg, power, sub, transpose, zeros
from derive.terms.laws import DISTRIBUTIONS, LAWS, support_of
from derive.terms.probability import Conditional, Divergence, Entropy, Information, Marginal, Observed
from derive.terms.substitution import fresh, instantiate, substitute, unfold, variables

# The terms whose meaning `definition` gives.
Defined = Between | Conditional | Marginal | Entropy | Information | Divergence


class Intractable(Exception):
    """The question cannot be written as a fixed number of sums and integrals."""


@dataclass(frozen=True)
class Definition:
    """`term`, with these values put in afterwards: an expectation in it must not average over an observed value."""

    term: Term
    values: dict[Var, Term] = field(default_factory=dict)


def definition(term: Term) -> Definition:
    match term:
        case Between(variable, body, low, high):
            return Definition(Add((at_end(variable, body, high, "-"), neg(at_end(variable, body, low, "+")))))
        case Entropy((Law() as law,), ()):
            return Definition(Entropy((variable_of(law),)))
        case Entropy(subjects, given):
            density = given_that(Marginal(as_observed(subjects)), as_observed(given))
            return Definition(neg(Expect(apply("log", density))))
        case Information(left, right):
            later, earlier = (left, right) if set(sources(right)) < set(sources(left)) else (right, left)
            return Definition(sub(Entropy((later,)), Entropy((later,), (earlier,))))
        case Divergence(left, right):
            point = variable_of(left, right)
            return Definition(Expect(apply("log", Div(Density(left, point), Density(right, point)))))
        case Conditional(Covariance(left, right), given):
            product, one, other = (Conditional(Expect(x), given) for x in (mul(left, transpose(right)), left, right))
            return Definition(sub(product, mul(one, transpose(other))))
        case Conditional(Expect(body), given):
            return _conditional_mean(body, given)
        case Conditional(Marginal((Observed(Var(over=()) as own, value),)), given) if known := law_given(own, given):
            return Definition(Density(known, value))
        case Conditional(Marginal(observations), given):
            return Definition(Div(Marginal((*observations, *given)), Marginal(given)))
        case Marginal(observations):
            return Definition(Joint.of(observations).integral(ONE))
    raise Intractable


def at_end(variable: Var, body: Term, end: Term, side: str) -> Term:
    """An antiderivative at one end of its range. At infinity it is a limit, and so is x log x at 0."""
    if INFINITY in end.walk():
        return Limit(variable, body, end)
    has_logarithm = any(isinstance(part, Apply) and part.function == "log" for part in body.walk())
    return Limit(variable, body, end, side) if has_logarithm and end == ZERO else substitute(body, {variable: end})


def given_that(quantity: Term, given: Sequence[Observed]) -> Term:
    return Conditional(quantity, tuple(given)) if given else quantity


def as_observed(subjects: Iterable[Term]) -> tuple[Observed, ...]:
    return tuple(Observed(subject, subject) for subject in subjects)


def variable_of(law: Law, *others: Term) -> Var:
    """A new variable with this law."""
    shape = shape_of_law(law)
    return fresh(Var(r"\mathbf{x}" if shape else "X", shape, law=law), variables(law, *others))


def sources(*terms: Term) -> list[Var]:
    """The random variables on which the terms rest, each after those that its law uses."""
    return [variable for variable in variables(*terms) if variable.law]


def parents(variable: Var) -> list[Var]:
    return [other for other in sources(variable.law) if other in variable.law.free] if variable.law else []


def as_value(variable: Var) -> Var:
    """A plain variable of the same name, which runs over the values of this random one."""
    assert variable.law is not None
    return replace(
        variable, domain=support_of(variable.law) if variable.law.name in LAWS else variable.domain, law=None
    )


def value_name(variable: Var) -> str:
    """x for a value of X."""
    return variable.name.lower() if len(variable.name) == 1 else variable.name


def _unobserved(term: Term, observed: Iterable[Term]) -> set[Var]:
    """The sources of the term that are reached without passing through an observed variable."""
    found: set[Var] = set()
    seen, stack = set(observed), [variable for variable in term.free if variable.law]
    while stack:
        if (variable := stack.pop()) not in seen:
            seen.add(variable)
            found.add(variable)
            stack += parents(variable)
    return found


def tells_only_of_parameters(body: Term, given: Sequence[Observed]) -> bool:
    """Whether conditioning just fixes some variables, as in E[y | w] for y | w ~ N(w, 1), and unlike in E[w | y]."""
    subjects = [observation.subject for observation in given]
    if not all(isinstance(subject, Var) and subject.law for subject in subjects):
        return False
    hidden = _unobserved(body, subjects)
    behind = {found for one in subjects for found in _unobserved(one, set(subjects) - {one}) if found != one}
    entangled = [v for v in (*hidden, *sources(*subjects)) if v.law and v.law.name == "any"]
    return hidden.isdisjoint(behind) and not (hidden & set(entangled) and set(entangled) - hidden)


def law_given(variable: Var, given: Sequence[Observed]) -> Law | None:
    """The variable's own law, if its parameters are all given and nothing that is given rests on it."""
    values = {o.subject: o.value for o in given if isinstance(o.subject, Var)}
    if not variable.law or variable.law.name not in LAWS or not set(parents(variable)) <= set(values):
        return None
    if variable in sources(*[observation.subject for observation in given]):
        return None
    return Law(variable.law.name, tuple(substitute(part, values) for part in variable.law.parameters))


def held_fixed(body: Term, values: dict[Var, Term]) -> Definition:
    """The mean of the body over its other variables."""
    stand_ins: dict[Var, Var] = {}
    for variable in [source for source in sources(body) if source in values]:
        stand_in = instantiate(as_value(variable), stand_ins)
        assert isinstance(stand_in, Var)
        if sources(stand_in):  # a bound that is random, as the number of trials may be
            stand_in = replace(stand_in, domain=replace(stand_in.domain, **_random_ends(stand_in)))
        stand_ins[variable] = replace(stand_in, name=f"{{{variable.name}}}^{{\\circ}}")
    if not {stand_in.name for stand_in in stand_ins.values()}.isdisjoint(v.name for v in variables(body)):
        raise Intractable
    return Definition(Expect(instantiate(body, stand_ins)), {new: values[old] for old, new in stand_ins.items()})


def _random_ends(variable: Var) -> dict:
    ends = {"low": variable.domain.low, "high": variable.domain.high}
    return {side: None for side, end in ends.items() if end and sources(end)}


def _conditional_mean(body: Term, given: Sequence[Observed]) -> Definition:
    if any(isinstance(part, Expect | Covariance | Conditional | Marginal) for part in body.walk()):
        raise Intractable  # which values it holds fixed, and which it averages, would need more than substitution
    if tells_only_of_parameters(body, given):
        return held_fixed(body, {o.subject: o.value for o in given if isinstance(o.subject, Var)})
    return Definition(Div(Joint.of(given, body).integral(body), Joint.of(given).integral(ONE)))


@dataclass
class Joint:
    """The density of some observed values, jointly with the hidden variables on which they rest."""

    factors: list[Term]
    hidden: list[tuple[Var, Term, Term]]  # each with the ends of its range, the outermost first
    values: dict[Var, Term]  # what stands for each random variable

    @property
    def hidden_variables(self) -> list[Var]:
        points = [point for point, _, _ in self.hidden]
        return [variable for variable, value in self.values.items() if value in points]

    @classmethod
    def of(cls, observations: Sequence[Observed], *others: Term) -> Joint:
        everything = sources(*[observation.subject for observation in observations], *others)
        direct = {o.subject: o.value for o in observations if isinstance(o.subject, Var) and o.subject.law}
        derived = [observation for observation in observations if observation.subject not in direct]
        if len(derived) > 1 or len(direct) + len(derived) < len(observations):
            raise Intractable
        if any(not v.law or v.law.name not in LAWS or (v.over and v not in direct) for v in everything):
            raise Intractable
        joint = cls([], [], dict(direct))
        left = [variable for variable in everything if variable not in direct]
        solved = _solvable(derived[0], left, everything) if derived else None
        for variable in left:
            if variable != solved:
                joint._hide(variable, variables(*[observation.value for observation in observations]))
        if solved:
            joint._solve(derived[0], solved)
        joint._narrow([variable for variable in everything if variable in direct and not variable.over])
        joint.factors += [joint._density(variable) for variable in reversed(everything)]
        return joint

    def integral(self, weight: Term) -> Term:
        body = mul(substitute(unfold(weight), self.values), *self.factors)
        for variable, low, high in reversed(self.hidden):
            body = (Sum if variable.domain.integer else Integral)(variable, body, low, high)
        return body

    def _law(self, variable: Var) -> Law:
        assert variable.law is not None
        return Law(variable.law.name, tuple(substitute(part, self.values) for part in variable.law.parameters))

    def _hide(self, variable: Var, in_use: Sequence[Var]) -> None:
        law = self._law(variable)
        if DISTRIBUTIONS[law.name].total:
            raise Intractable
        support = support_of(law)
        taken = [other for other in (*in_use, *variables(*self.values.values(), law)) if other != variable]
        point = Var(value_name(variable), variable.dims, INTEGERS if support.integer else REALS)
        self.values[variable] = point = fresh(point, taken)
        self.hidden.append((point, support.low or MINUS_INFINITY, support.high or INFINITY))

    def _solve(self, observation: Observed, variable: Var) -> None:
        """S = X + Y is observed as s: then Y is s - x, and where Y cannot be negative, x stops at s."""
        scale, rest = affine_parts(unfold(observation.subject), variable) or (ONE, ZERO)
        rest = substitute(rest, self.values)
        self.values[variable] = div(sub(observation.value, rest), scale)
        if scale != ONE:
            self.factors.append(div(ONE, power(apply("abs", scale), variable.dims[0] if variable.dims else ONE)))
        support = support_of(self._law(variable))
        if self.hidden and (scale, support.low, support.high) == (ONE, ZERO, None):
            last, low, high = self.hidden[-1]
            if rest == last and (low, high) == (ZERO, INFINITY) and _is_never_negative(observation.value):
                self.hidden[-1] = (last, low, observation.value)

    def _narrow(self, observed: Sequence[Var]) -> None:
        """After k successes in a hidden number of trials, that number starts at k."""
        for place, (point, low, high) in enumerate(self.hidden):
            values = [self.values[variable] for variable in observed if support_of(self._law(variable)).high == point]
            if len(values) == 1 and (low, high) == (ZERO, INFINITY) and _is_never_negative(values[0]):
                self.hidden[place] = (point, values[0], high)

    def _density(self, variable: Var) -> Term:
        value, law = self.values[variable], self._law(variable)
        if not variable.over:
            return Density(law, value)
        if not isinstance(value, Var):
            raise Intractable
        product: Term = Density(law, Member(value, tuple(axis.index for axis in variable.over)))
        for axis in reversed(variable.over):
            if axis.low is None or axis.high is None:
                raise Intractable
            product = Product(axis.index, product, axis.low, axis.high)
        return product


def _is_never_negative(value: Term) -> bool:
    if isinstance(value, Named | Add):
        return all(map(_is_never_negative, value.children))
    if isinstance(value, Var):
        value = (as_value(value) if value.law else value).domain.low or value
    return isinstance(value, Num) and value.value >= 0


def _solvable(observation: Observed, left: Sequence[Var], everything: Sequence[Var]) -> Var:
    """A variable that the observation fixes, once the others are known."""
    subject = unfold(observation.subject)
    counts = {v for v in sources(subject) if v in subject.free and v.law and support_of(v.law).integer}
    found = []
    for variable in left:
        parts = affine_parts(subject, variable)
        if not parts or variable not in subject.free or any(variable in parents(other) for other in everything):
            continue
        all_counts = counts == {v for v in subject.free if v.law}
        if not sources(parts[0]) and (variable not in counts or (all_counts and parts[0] == ONE)):
            found.append((parts[0] == ONE, variable))
    if not found:
        raise Intractable
    return max(reversed(found), key=lambda pair: pair[0])[1]


def affine_parts(term: Term, variable: Var) -> tuple[Term, Term] | None:
    """The number a and the term b for which the term is a x + b, if it is written so."""
    if variable not in term.free:
        return ZERO, term
    match term:
        case Var():
            return ONE, zeros(term.shape)
        case Named(_, value):
            return affine_parts(value, variable)
        case Add(terms) if sum(variable in part.free for part in terms) == 1:
            inner = affine_parts(next(part for part in terms if variable in part.free), variable)
            others = [part for part in terms if variable not in part.free]
            return inner and (inner[0], add(*others, *[rest for rest in inner[1:] if rest != zeros(term.shape)]))
        case Mul(factors) if sum(variable in part.free or bool(part.shape) for part in factors) == 1:
            inner = affine_parts(next(part for part in factors if variable in part.free), variable)
            return inner and _scaled(inner, mul(*[part for part in factors if variable not in part.free]))
        case Div(numerator, denominator) if variable not in denominator.free:
            inner = affine_parts(numerator, variable)
            return inner and _scaled(inner, div(ONE, denominator))
    return None


def _scaled(parts: tuple[Term, Term], scale: Term) -> tuple[Term, Term]:
    slope, rest = parts
    return mul(scale, slope), rest if isinstance(rest, Num) and not rest.value else mul(scale, rest)
