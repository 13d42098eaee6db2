"""From terms to normal forms. On the way it learns what the claim needs in order to be defined at all."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any, TypeVar

from derive import terms as t
from derive.prove.calculus import expectations, laws
from derive.prove.convert import binders, closure, domains, models
from derive.prove.normal import (
    chains,
    declarations,
    definite,
    facts,
    functions,
    grids,
    indices,
    matrices,
    powers,
    signs,
    singularities,
)
from derive.prove.normal.chains import Link, Matrix
from derive.prove.normal.form import ONE, ZERO, Atom, Poly, constant, infinity, make, pi, product_of, total
from derive.prove.normal.grids import Grid
from derive.prove.scope import Stuck, Undefined, current, spend, succeeds

# What a variable stands for: a scalar, a matrix, or another variable.
Meaning = Poly | Grid | t.Var
Value = TypeVar("Value", Poly, Grid)
MASKS = {
    "=": signs.NIL,
    "!=": signs.NONZERO,
    "<": signs.NEGATIVE,
    "<=": signs.NONPOSITIVE,
    ">": signs.POSITIVE,
    ">=": signs.NONNEGATIVE,
}
_ALWAYS_EVALUATED = (t.Relation, t.Add, t.Mul, t.Div, t.Pow, t.Apply, t.Named, t.Transpose, t.Trace, t.Det)
_EVERYWHERE = domains.Region()


class Converter:
    """`sure` says that every subterm is really evaluated, so that it must be defined wherever the claim is."""

    def __init__(
        self, meanings: Mapping[t.Var, Meaning] | None = None, sure: bool = True, region: domains.Region = _EVERYWHERE
    ) -> None:
        self.meanings = meanings or {}
        self.sure, self.region = sure, region
        self.values: dict[t.Term, Any] = {}
        self.failed: set[t.Term] = set()

    def under(self, variable: t.Var, meaning: Meaning, *bindings: domains.Binding, sure: bool = True) -> Converter:
        return Converter({**self.meanings, variable: meaning}, self.sure and sure, self.region.within(*bindings))

    def learn_from_parts(self, term: t.Term) -> None:
        """Convert what can be converted of a term, for the sake of what that shows about its domain."""
        for part in term.children if isinstance(term, _ALWAYS_EVALUATED) else ():
            try:
                self.grid(part)
            except Stuck:
                self.learn_from_parts(part)

    def require(self, p: Poly, mask: int) -> Poly:
        """The operand of something that is defined only where it has these signs."""
        if singularities.hides_pole(p) or (mask & signs.NIL and current().by_continuity and closure.may_isolate(p)):
            raise Stuck
        if mask == signs.POSITIVE and not self.region.guards and _has_no_positive_mean(p):
            raise Undefined
        self.region.require(p, mask)
        self.need(p, mask)
        if mask & signs.NIL or not self.region.guards or signs.nonzero(p):
            return p
        # One case may divide by what is zero in another, so there the operand is made 1.
        harmless = p + functions.delta(p)
        facts.suppose(harmless, signs.NONZERO)
        return harmless

    def need(self, p: Poly, mask: int) -> Poly:
        if (self.sure or p.number is not None) and not any(map(declarations.is_random, p.free)):
            facts.learn(p, mask)
        return p

    def need_definite(self, grid: Grid) -> None:
        if self.sure and len(grid.cells()) == 1 and not any(map(declarations.is_random, grid.whole.cell.free)):
            scalar, rest = matrices.scalar_part(grid.whole)
            if signs.positive(scalar) and matrices.diagonal_of(rest) is None:
                definite.learn_definite(matrices.as_link(rest).letter)
            elif (entry := matrices.diagonal_of(grid.whole)) is not None:
                self.need(entry, signs.POSITIVE)

    def scalar(self, term: t.Term) -> Poly:
        return self.values[term] if term in self.values else self._converted(term, self._scalar)

    def grid(self, term: t.Term) -> Grid:
        if not term.shape:
            return Grid([[Matrix(self.scalar(term))]])
        return self.values[term] if term in self.values else self._converted(term, self._grid)

    def _converted(self, term: t.Term, convert: Callable[[t.Term], Value]) -> Value:
        if term in self.failed:
            raise Stuck
        spend()
        try:
            self.values[term] = value = convert(term)
        except Stuck:
            self.failed.add(term)
            raise
        return value

    def end(self, term: t.Term) -> Poly:
        """A value that may be infinite."""
        match term:
            case t.Const("inf"):
                return infinity()
            case t.Mul((t.Num(value), t.Const("inf"))) if value:
                return infinity() * (1 if value > 0 else -1)
        return self.scalar(term)

    def size(self, term: t.Term) -> Poly | None:
        return None if term == t.ONE else self.scalar(term)

    def _scalar(self, term: t.Term) -> Poly:
        match term:
            case t.Num(value):
                return constant(value)
            case t.Var():
                meaning = self.meanings.get(term, term)
                if isinstance(meaning, t.Var):
                    return declarations.symbol(meaning)
                return meaning if isinstance(meaning, Poly) else meaning.whole.cell
            case t.Add(terms):
                return total([self.scalar(part) for part in terms])
            case t.Mul(factors) if not any(factor.shape for factor in factors):
                return product_of([self.scalar(factor) for factor in factors])
            case t.Div(numerator, denominator):
                return self._reciprocal(denominator) * self.scalar(numerator)
            case t.Pow(base, exponent):
                return self._power(base, self.scalar(exponent))
            case t.Named(_, value) | t.Transpose(value):
                return self.scalar(value)
            case t.Member():
                return declarations.symbol(*self.member(term))
            case t.Const(name) if name != "inf":
                return pi() if name == "pi" else powers.exp(ONE)
            case t.Apply(name, arguments):
                return self._apply(name, tuple(map(self.scalar, arguments)))
            case t.Call(name, arguments, _, positive):
                return functions.call(functions.Unknown(name, positive, len(arguments)), self._arguments(arguments))
            case t.Trace(matrix):
                return self.grid(matrix).trace()
            case t.Det(matrix):
                return self.grid(matrix).determinant()
            case t.Norm(operand, order):
                return self._norm(self.grid(operand), order)
            case t.Entry(matrix, _):
                return self.grid(matrix).entry(*self.slots(term))
            case t.Density(law, point) if law.name in t.OVER_CATEGORIES:
                return self._over_categories(law, point)
            case t.Density(law, point):
                return laws.density(law.name, self.parameters(law), self.grid(point))
        return self._grid(term).whole.cell

    def _reciprocal(self, term: t.Term) -> Poly:
        """Factor by factor, since multiplying out first would only have to be undone."""
        match term:
            case t.Mul(factors) if not any(factor.shape for factor in factors):
                return product_of([self._reciprocal(factor) for factor in factors])
            case t.Pow(base, t.Num(value)) if value.denominator == 1 and value > 0:
                return self._reciprocal(base) ** int(value)
            case t.Pow(base, exponent) if exponent.free:
                self._note_power(self.scalar(base), -self.scalar(exponent))
        return powers.power(self.require(self.scalar(term), signs.NONZERO), -1)

    def _power(self, base: t.Term, exponent: Poly) -> Poly:
        if base == t.E:
            return powers.exp(exponent)
        value, number = self.scalar(base), exponent.number
        if number is not None and number.denominator % 2 == 0:
            self.require(value, signs.NONNEGATIVE)
        elif not signs.is_integer(exponent) and (self.region.runs_through(value) or not exponent.free):
            self.region.require(value, signs.NONNEGATIVE)
        if signs.negative(exponent):
            value = self.require(value, signs.NONZERO)
        elif not value:
            self.require(exponent, signs.NONNEGATIVE)
        elif number is None:
            self._note_power(value, exponent)
        return powers.general_power(value, exponent)

    def _note_power(self, base: Poly, exponent: Poly) -> None:
        if self.sure and all(isinstance(root, t.Var) and root.law is None for root in base.free | exponent.free):
            current().powers[base, exponent] = None

    def _apply(self, name: str, arguments: tuple[Poly, ...]) -> Poly:
        if name in ("log", "sqrt"):
            arguments = (self.require(arguments[0], signs.POSITIVE if name == "log" else signs.NONNEGATIVE),)
        elif name in ("arcsin", "arccos"):
            for side in (1, -1):
                self.require(ONE + arguments[0] * side, signs.NONNEGATIVE)
        elif name == "factorial" and signs.is_integer(arguments[0]):
            self.need(arguments[0], signs.NONNEGATIVE)
        return functions.apply(name, arguments)

    def _arguments(self, arguments: tuple[t.Term, ...]) -> tuple[Poly | Atom, ...]:
        return tuple(chains.packed(self.grid(a).whole) if a.shape else self.scalar(a) for a in arguments)

    def _norm(self, grid: Grid, order: str) -> Poly:
        blocks = [block for row in grid.blocks for block in row]
        if order == "2":
            square = total([block.summed(block.cell * block.cell) for block in blocks])
            facts.suppose(square, signs.NONNEGATIVE)
            return powers.sqrt(square)
        if order == "1":
            return total([block.summed(powers.absolute(block.cell)) for block in blocks])
        if not any(grid.heights + grid.widths):
            return functions.apply("max", tuple(map(powers.absolute, grid.cells())))
        raise Stuck

    def member(self, term: t.Member) -> tuple[t.Var, tuple[Poly, ...]]:
        family = self.meanings.get(term.family, term.family)
        if not isinstance(family, t.Var):
            raise Stuck
        return family, tuple(map(self.scalar, term.indices))

    def slots(self, entry: t.Entry) -> tuple[Poly | None, Poly | None]:
        places = iter(entry.indices)
        found: list[Poly | None] = []
        for size in entry.matrix.shape:
            found.append(None if size == t.ONE else (place := self.scalar(next(places))))
            if size != t.ONE and isinstance(entry.indices[0], t.Var):
                self.need(place - 1, signs.NONNEGATIVE)
                self.need(self.scalar(size) - place, signs.NONNEGATIVE)
        return found[0], found[1]

    def _over_categories(self, law: t.Law, point: t.Term) -> Poly:
        if not point.shape:
            category, count = self.scalar(point), self.scalar(law.parameters[0].shape[0])
            if not (signs.is_integer(category) and signs.positive(category) and signs.nonnegative(count - category)):
                raise Stuck
        return self.scalar(t.density_formula(law, point))

    def parameters(self, law: t.Law) -> list[Grid]:
        values = [self.grid(parameter) for parameter in law.parameters]
        if law.name == "Normal" and law.parameters[1].shape:
            self.need_definite(values[1])
            self.need(values[1].determinant(), signs.POSITIVE)
        else:
            for p, mask in laws.requirements(law.name, [value.whole.cell for value in values]):
                self.require(p, mask)
        return values

    def letter(self, variable: t.Var, members: tuple[Poly, ...] = ()) -> Atom:
        inner = Converter({**self.meanings, **declarations.index_values(variable, members)}, False)
        return make("matrix", variable, (*map(inner.size, variable.dims), *members))

    def _variable(self, variable: t.Var, members: tuple[Poly, ...] = ()) -> Grid:
        grid = Grid.of(chains.of_word((Link(self.letter(variable, members)),)))
        if variable.has("positive definite") and not any(grid.heights) and len(grid.heights) <= 3:
            for count in range(2, len(grid.heights) + 1):
                facts.suppose(Grid([row[:count] for row in grid.blocks[:count]]).determinant(), signs.POSITIVE)
        return grid

    def _grid(self, term: t.Term) -> Grid:
        match term:
            case t.Var():
                meaning = self.meanings.get(term, term)
                assert not isinstance(meaning, Poly)
                return self._variable(meaning) if isinstance(meaning, t.Var) else meaning
            case t.Member():
                return self._variable(*self.member(term))
            case t.Named(_, value):
                return self.grid(value)
            case t.Add(terms):
                return reduce(Grid.plus, map(self.grid, terms))
            case t.Mul(factors):
                scale = product_of([self.scalar(factor) for factor in factors if not factor.shape])
                return reduce(Grid.times, [self.grid(factor) for factor in factors if factor.shape]).map(scale.__mul__)
            case t.Div(numerator, denominator):
                return self.grid(numerator).map(self._reciprocal(denominator).__mul__)
            case t.Pow(base, exponent):
                return self._matrix_power(self.grid(base), self.scalar(exponent))
            case t.Transpose(matrix):
                return self.grid(matrix).transposed()
            case t.Identity(size):
                return Grid.of(chains.identity(self.size(size)))
            case t.Filled(value, dims):
                return Grid.of(Matrix(self.scalar(value), *[indices.axis(self.size(size)) for size in dims]))
            case t.Diag(vector):
                entries = self.grid(vector).whole
                unit = chains.identity(entries.rows or entries.columns)
                return Grid.of(unit.holding(unit.cell * entries.at(indices.slot(unit.row), indices.slot(unit.row))))
            case t.Block(rows):
                return grids.assembled([[self.grid(cell) for cell in row] for row in rows])
            case t.Call(name, arguments, dims, _):
                letter = make("function", name, (*map(self.size, dims), *self._arguments(arguments)))
                return Grid.of(chains.of_word((Link(letter),)))
            case t.Cases():
                return self._cases(term)
            case t.Expect(body):
                return self._random(body).map(expectations.expectation)
            case t.Covariance(left, right):
                return expectations.covariance(self._random(left), self._random(right))
            case t.Derivative():
                return binders.derivative(self, term)
            case t.Between() | t.Conditional() | t.Marginal() | t.Entropy() | t.Information() | t.Divergence():
                return models.convert(self, term)
            case t.Binder():
                return binders.convert(self, term)
        raise Stuck

    def _random(self, term: t.Term) -> Grid:
        """The body of an expectation, which binds every random variable whatever it stands for outside."""
        for variable in term.free & self.meanings.keys():
            meaning = self.meanings[variable]
            cells = [meaning] if isinstance(meaning, Poly) else meaning.cells() if isinstance(meaning, Grid) else []
            if variable.law is not None or any(any(map(declarations.is_random, cell.free)) for cell in cells):
                raise Stuck
        bindings = domains.of_random(term.free)
        return (Converter(self.meanings, self.sure, self.region.within(*bindings)) if bindings else self).grid(term)

    def _matrix_power(self, base: Grid, exponent: Poly) -> Grid:
        if self.sure and signs.negative(exponent) and (len(base.cells()) == 1 or not any(base.heights)):
            fired = dict(current().fired)
            self.need(base.determinant(), signs.NONZERO)
            current().fired = fired  # the determinant is no part of the proof
        is_root = exponent.number is not None and not signs.is_integer(exponent)
        if is_root and base.whole.row is not None and (entry := matrices.diagonal_of(base.whole)) is not None:
            self.require(entry, signs.NONNEGATIVE)
        return base.power(exponent)

    def _cases(self, term: t.Cases) -> Grid:
        parts, left, remaining = [], ONE, self.region
        for conditions, value in zip(term.conditions, term.values, strict=True):
            tests = [Converter(self.meanings, False, remaining)._condition(relation) for relation in conditions]
            if weight := left * product_of([_indicator(*test) for test in tests]):
                inner = Converter(self.meanings, False, remaining.where((weight, signs.POSITIVE), *tests))
                parts.append((inner.grid(value), weight))
                if weight != ONE and any(map(singularities.new_divisors, inner.grid(value).cells())):
                    raise Stuck  # it may have no value where another case holds, and 0 times that is not 0
            left -= weight
            remaining = remaining.where((left, signs.POSITIVE))
            if len(tests) == 1:
                remaining = remaining.where((tests[0][0], signs.ANY & ~tests[0][1]))
        if not parts:
            raise Stuck
        if left:  # where no case holds the term is undefined, so any value will do there
            self.region.require_covered(left)
            parts.append((parts[-1][0], left))
        return reduce(Grid.plus, [value.map(weight.__mul__) for value, weight in parts])

    def _condition(self, relation: t.Relation) -> domains.Condition:
        if relation.left.shape:
            raise Stuck
        return self.scalar(relation.left) - self.scalar(relation.right), MASKS[relation.op]


def _has_no_positive_mean(p: Poly) -> bool:
    """Then it is not always positive, whatever the law: log(X - E[X]) is never defined."""
    is_centred = any(map(declarations.is_random, p.free)) and any(atom.kind == "mean" for atom in p.atoms())
    return is_centred and succeeds(lambda: signs.nonpositive(expectations.expectation(p)))


def _indicator(gap: Poly, mask: int) -> Poly:
    if mask in (signs.NIL, signs.NONZERO):
        return functions.delta(gap) if mask == signs.NIL else ONE - functions.delta(gap)
    strict = functions.step(gap if mask & signs.POSITIVE else -gap)
    return strict + (functions.delta(gap) if mask & signs.NIL else ZERO)
