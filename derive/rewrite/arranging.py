"""The tidying that a person does without remark: numbers multiplied, like terms collected, fractions laid out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from math import isqrt

from derive import terms as t

Rewrite = Callable[[t.Term], t.Term]
_HALF = Fraction(1, 2)
_OPERATORS = (
    t.Conditional,
    t.Entropy,
    t.Marginal,
    t.Binder,
    t.Expect,
    t.Covariance,
    t.Derivative,
    t.Density,
    t.Det,
    t.Trace,
    t.Mul,
)


@dataclass
class Monomial:
    """A number, times powers of scalars, times a product of matrices. That product may be 1 x 1."""

    coefficient: Fraction = Fraction(1)
    powers: dict[t.Term, Fraction] = field(default_factory=dict)
    matrices: list[t.Term] = field(default_factory=list)

    @classmethod
    def of(cls, term: t.Term) -> Monomial:
        product = cls()
        product._take(term, Fraction(1))
        return product

    def _take(self, term: t.Term, exponent: Fraction) -> None:
        whole = exponent.denominator == 1
        match term:
            case t.Num(value) if whole and (value or exponent > 0):
                self.coefficient *= value ** int(exponent)
            case t.Mul(factors) if whole and (term.shape or not any(factor.shape for factor in factors)):
                for factor in factors:
                    self._take(factor, exponent)
            case t.Mul(factors) if whole:
                inner = Monomial()
                for factor in factors:
                    inner._take(factor, Fraction(1))
                self._take(inner.scalar(), exponent)
                self._raise(t.Mul(tuple(_without_identities(inner.matrices))), exponent)
            case t.Div(numerator, denominator) if whole:
                self._take(numerator, exponent)
                self._take(denominator, -exponent)
            case _ if term.shape:
                self.matrices.append(term)
            case t.Pow(base, t.Num(value)) if whole and base != t.E and value.denominator <= 2:
                self._take(base, exponent * value)
            case t.Apply("sqrt", (base,)) if whole:
                self._take(base, exponent / 2)
            case _:
                self._raise(term, exponent)

    def _raise(self, base: t.Term, exponent: Fraction) -> None:
        total = self.powers[base] = self.powers.get(base, Fraction(0)) + exponent
        if not total:
            del self.powers[base]
        elif exponent.denominator > 1 and total.denominator == 1:  # two roots have made a whole power
            del self.powers[base]
            self._take(base, total)

    def scalar(self) -> t.Term:
        return Monomial(self.coefficient, self.powers).term()

    def term(self) -> t.Term:
        matrices = _without_identities(self.matrices)
        if not self.coefficient:
            return t.zeros(t.mul(*matrices).shape)
        ordered = sorted(self.powers.items(), key=lambda item: _rank(*item))
        below = [_power(base, -exponent) for base, exponent in ordered if exponent < 0]
        one_fraction = self._is_one_fraction()
        above = [_power(base, e) for base, e in ordered if e > 0 and (one_fraction or not _trails(base))]
        after = [_power(base, e) for base, e in ordered if e > 0 and not one_fraction and _trails(base)]
        size = abs(self.coefficient)
        front = t.div(t.mul(t.number(size.numerator), *above), t.mul(t.number(size.denominator), *below))
        product = t.mul(front, *after, *matrices)
        return t.neg(product) if self.coefficient < 0 else product

    def _is_one_fraction(self) -> bool:
        """Whether even the factors that usually follow a fraction go above its bar."""
        above, below = ([base for base, e in self.powers.items() if e * sign > 0] for sign in (1, -1))
        if any(_trails(base) and not isinstance(base, t.Det) for base in below):
            return True
        return any(isinstance(b, t.Add) for b in below) and any(isinstance(a, t.Add) and _trails(a) for a in above)

    def likeness(self) -> object:
        """Equal for like terms."""
        powers = frozenset((_either_way(_unbound(base)), exponent) for base, exponent in self.powers.items())
        return powers, tuple(map(_unbound, _without_identities(self.matrices)))


def _unbound(term: t.Term) -> t.Term:
    """Equal whatever its bound letters are. Two names stay two, though their values be equal."""
    return term if isinstance(term, t.Named) else t.canonical(term)


def _without_identities(matrices: list[t.Term]) -> list[t.Term]:
    return [matrix for matrix in matrices if not isinstance(matrix, t.Identity)] or matrices[:1]


def _either_way(base: t.Term) -> object:
    """A 1 x 1 product equals its transpose."""
    if isinstance(base, t.Mul) and all(factor.shape for factor in base.factors):
        return frozenset((base.factors, tuple(map(transposed, reversed(base.factors)))))
    return base


def _trails(base: t.Term) -> bool:
    """Whether the factor stands after a fraction, and not in it."""
    if isinstance(base, t.Apply):
        return base.function in ("exp", "log", "erf")
    if isinstance(base, t.Add):
        return any(_trails(factor) for part in base.terms for factor in Monomial.of(part).powers)
    if isinstance(base, t.Mul):
        return any(factor.shape for factor in base.factors)
    return isinstance(base, _OPERATORS) or (isinstance(base, t.Pow) and base.base == t.E)


def _rank(base: t.Term, exponent: Fraction) -> int:
    """The order of factors: constants, counts, other names, brackets, roots, then what follows a fraction."""
    if _trails(base):
        return 7 if isinstance(base, t.Binder) else 6
    if abs(exponent) == _HALF:
        return 5
    if not base.free:
        return 0 if isinstance(base, t.Num) else 1
    if isinstance(base, t.Var) and base.domain.integer:
        return 2
    return 4 if isinstance(base, t.Add) else 3


def _power(base: t.Term, exponent: Fraction) -> t.Term:
    return t.apply("sqrt", base) if exponent == _HALF else t.power(base, t.Num(exponent))


def transposed(term: t.Term) -> t.Term:
    """The transpose of one factor."""
    if isinstance(term, t.Transpose):
        return term.matrix
    plain = term.base if isinstance(term, t.Pow) else term
    if isinstance(term, t.Pow) and isinstance(plain, t.Add | t.Mul) and _is_plainly_symmetric(plain):
        return term
    if isinstance(plain, t.Covariance) and plain.left == plain.right:
        return term
    root = plain.family if isinstance(plain, t.Member) else plain
    symmetric = isinstance(root, t.Identity | t.Diag) or (isinstance(root, t.Var) and root.has("symmetric"))
    return term if symmetric else t.transpose(term)


def _is_plainly_symmetric(matrix: t.Term) -> bool:
    runs = [Monomial.of(part).matrices for part in summands(matrix)]
    return all(run == [transposed(factor) for factor in reversed(run)] for run in runs)


def summands(term: t.Term) -> tuple[t.Term, ...]:
    return term.terms if isinstance(term, t.Add) else (term,)


def total(parts: Iterable[t.Term], shape: t.Shape = ()) -> t.Term:
    """The sum of tidy terms, with like ones collected."""
    collected: dict[object, Monomial] = {}
    for part in (piece for whole in parts for piece in summands(whole) if piece != t.zeros(shape)):
        monomial = Monomial.of(part)
        first = collected.setdefault(monomial.likeness(), monomial)
        if first is not monomial:
            first.coefficient += monomial.coefficient
    kept = [monomial.term() for monomial in collected.values() if monomial.coefficient]
    if kept and isinstance(kept[0], t.Sum):  # Σ x + a would leave it open whether the a is summed
        kept.sort(key=lambda part: not isinstance(part, t.Var))
    return t.add(*kept) if kept else t.zeros(shape)


@lru_cache(maxsize=1 << 14)
def neat(term: t.Term) -> t.Term:
    """An equal term, with its brackets and defined names left as they are."""
    if isinstance(term, t.Named):
        return term
    if isinstance(term, t.Conditional):
        return t.Conditional(term.quantity.map(neat), term.given)
    term = term.map(neat)
    match term:
        case t.Add(parts) if t.is_vector(term) and all(map(_is_one_transpose, parts)):
            return t.Transpose(total([neat(t.Transpose(part)) for part in parts], term.shape[::-1]))
        case t.Add(parts):
            return total(parts, term.shape)
        case t.Density(t.Law("Bernoulli", (chance,)), t.ZERO | t.ONE as outcome):
            return chance if outcome == t.ONE else neat(t.sub(t.ONE, chance))
        case t.Det(t.Identity()):
            return t.ONE
        case t.Pow(t.Identity() as identity, _):
            return identity
        case t.Mul(factors) if any(factor == t.zeros(factor.shape) for factor in factors):
            return t.zeros(term.shape)
        case t.Apply("sqrt", (t.Num(value),)) if (root := _exact_root(value)) is not None:
            return t.Num(root)
        case t.Pow(t.Num(value), t.Num(exponent)) if exponent.denominator == 2 and (root := _exact_root(value)):
            return t.Num(root**exponent.numerator)
        case t.Apply("exp" | "cos", (t.ZERO,)) | t.Apply("factorial", (t.ZERO | t.ONE,)) | t.Pow(t.ONE, _):
            return t.ONE
        case t.Apply("gamma", (t.ONE | t.TWO,)):
            return t.ONE
        case t.Apply("log", (t.ONE,)) | t.Apply("sin" | "erf" | "arctan", (t.ZERO,)):
            return t.ZERO
        case t.Pow(t.E, exponent):
            return neat(t.apply("exp", exponent))
        case t.Sum(_, body) | t.Trace(body) | t.Transpose(body) | t.Expect(body) if body == t.zeros(body.shape):
            return t.zeros(term.shape)
        case t.Expect(body) if not any(variable.law for variable in body.free):
            return body
        case t.Trace(t.Identity(size)):
            return size
        case t.Transpose(t.Mul() | t.Div() as inner) if len((parts_ := Monomial.of(inner)).matrices) == 1:
            return Monomial(parts_.coefficient, parts_.powers, [transposed(parts_.matrices[0])]).term()
        case t.Transpose(t.Identity() | t.Diag() | t.Var() as inner):
            return transposed(inner)
        case t.Pow(t.Apply("sqrt", (base,)), exponent) if exponent.free:
            return t.Pow(base, neat(t.Div(exponent, t.TWO)))
        case t.Pow(t.Pow(matrix, t.MINUS_ONE), t.MINUS_ONE):
            return matrix
        case t.Pow(t.Mul((scale, t.Identity() as identity)), t.MINUS_ONE) if not scale.shape:
            return neat(t.Div(identity, scale))
        case t.Mul() | t.Div() | t.Pow():
            return Monomial.of(term).term()
        case t.Transpose(t.Transpose(matrix)):
            return matrix
    return term


def _exact_root(value: Fraction) -> Fraction | None:
    root = Fraction(isqrt(abs(value.numerator)), isqrt(value.denominator))
    return root if root**2 == value else None


def _is_one_transpose(term: t.Term) -> bool:
    return [type(matrix) for matrix in Monomial.of(term).matrices] == [t.Transpose]


def everywhere(rule: Rewrite) -> Rewrite:
    """The rewrite that applies a rule to each part, innermost first. Defined names stay closed."""

    def walk(term: t.Term) -> t.Term:
        if isinstance(term, t.Conditional):  # whose quantity is no term in its own right
            return rule(t.Conditional(term.quantity.map(walk), term.given))
        return rule(term if isinstance(term, t.Named) else term.map(walk))

    return lambda term: neat(walk(term))


def replaced(term: t.Term, old: t.Term, new: t.Term) -> t.Term:
    def walk(part: t.Term) -> t.Term:
        if type(part) is type(old) and t.alpha_equal(part, old):
            return new
        return part if isinstance(part, t.Named) else part.map(walk)

    return neat(walk(term))


def under_one_root(term: t.Term) -> t.Term:
    """The square roots in a product, as one."""
    parts = Monomial.of(term)
    roots = {base: 2 * parts.powers.pop(base) for base, power in list(parts.powers.items()) if abs(power) == _HALF}
    if len(roots) < 2:
        return term
    inside = Monomial.of(neat(Monomial(Fraction(1), roots).term()))
    below = all(exponent < 0 for exponent in inside.powers.values())
    root = t.Pow(neat(t.inverse(inside.term())), t.neg(t.HALF)) if below else t.apply("sqrt", inside.term())
    return neat(t.mul(root, parts.term()))


def _oriented(term: t.Term) -> t.Term:
    if isinstance(term, t.Mul) and (parts := Monomial.of(term)).coefficient < 0:
        for base, exponent in parts.powers.items():
            if (
                exponent == 1
                and isinstance(base, t.Add)
                and any(map(is_negative, base.terms))
                and base.terms[0] != t.ONE
            ):
                turned = t.add(*sorted(map(t.neg, base.terms), key=is_negative))
                powers = {turned if other == base else other: power for other, power in parts.powers.items()}
                return Monomial(-parts.coefficient, powers, parts.matrices).term()
    return term


def _turned_logarithm(term: t.Term) -> t.Term:
    parts = Monomial.of(term)
    for base, exponent in parts.powers.items() if parts.coefficient < 0 else ():
        match base:
            case t.Apply("log", (t.Div(above, below),)) if exponent == 1:
                turned = t.apply("log", t.div(below, above))
                powers = {turned if other == base else other: power for other, power in parts.powers.items()}
                return Monomial(-parts.coefficient, powers, parts.matrices).term()
    return term


def is_negative(term: t.Term) -> bool:
    return Monomial.of(term).coefficient < 0


def oriented(term: t.Term) -> t.Term:
    """Without a minus sign that can be taken in: -(a - b)/c becomes (b - a)/c, and a lone -log(a/b) log(b/a)."""
    return _turned_logarithm(everywhere(_oriented)(term))


def visible_parts(term: t.Term) -> Iterator[t.Term]:
    """The term and its parts, but not those that a defined name hides."""
    yield term
    if not isinstance(term, t.Named):
        for child in term.children:
            yield from visible_parts(child)


def bulk(term: t.Term) -> float:
    """About how many symbols it takes to write."""
    match term:
        case t.Named() | t.Var() | t.Member() | t.Entry(t.Var()) | t.Identity() | t.Filled(t.ZERO):
            return 1
        case t.Filled():
            return 4  # so that a sum of entries is not turned into a product with a vector of ones
        case t.Num(value):
            return 0.3 if value == -1 else 1 + (value.denominator > 1) + 0.1 * (value < 0)
        case t.Mul():
            return sum(map(bulk, term.children)) + 0.6 * sum(isinstance(part, t.Add) for part in term.children)
        case t.Pow(base, exponent):
            return bulk(base) + 0.6 * bulk(exponent) + 0.6 * isinstance(base, t.Add | t.Mul | t.Div)
        case t.Transpose(matrix):
            return bulk(matrix) + 0.3 + bool(matrix.children)
    return max(len(term.children) - 1 if isinstance(term, t.Add) else 1, 1) + sum(map(bulk, term.children))


def _sign_tidied(term: t.Term) -> t.Term:
    match term:
        case t.Mul((t.MINUS_ONE, t.Add(parts))):
            return t.add(*map(t.neg, parts))
        case t.Sum(variable, t.Mul((t.Num(value), *rest)), low, high) if value.denominator == 1:
            return t.mul(t.Num(value), t.Sum(variable, t.mul(*rest), low, high))
        case t.Sum(variable, body, low, high) if is_negative(body):
            return t.neg(t.Sum(variable, t.neg(body), low, high))
        case t.Add(parts) if is_negative(parts[0]) and len(parts) == 2:
            return t.add(*sorted(parts, key=is_negative))
    return term


def signs_tidied(term: t.Term) -> t.Term:
    """Tidy, with no minus before a bracket, first in a difference or at the head of a summand."""
    return everywhere(_sign_tidied)(neat(term))
