"""Converting the terms that bind a variable: sums, products, integrals, limits and derivatives."""

from __future__ import annotations

from functools import partial, reduce
from typing import TYPE_CHECKING

from derive import terms as t
from derive.prove.calculus import closed_sums, derivatives, gaussian, integrals, limits
from derive.prove.convert import domains
from derive.prove.normal import declarations, grids, indices, powers, products, rebuild, signs, singularities, sums
from derive.prove.normal.chains import Matrix
from derive.prove.normal.form import ONE, ZERO, Poly, constant, infinite_side, infinity
from derive.prove.normal.grids import Grid
from derive.prove.scope import Stuck, current

if TYPE_CHECKING:
    from derive.prove.convert.converter import Converter

_MOST_WRITTEN_OUT = 12
_AVERAGES = t.Expect | t.Covariance | t.Marginal | t.Entropy | t.Information


def convert(outer: Converter, term: t.Binder) -> Grid:
    _refuse_in_laws(term.body, {term.variable})
    match term:
        case t.Sum() | t.Product():
            return _over_range(outer, term)
        case t.Integral():
            return _over_space(outer, term) if term.variable.dims else _integral(outer, term)
        case t.Limit():
            value = limit(outer, term)
            if any(map(infinite_side, value.cells())):
                raise Stuck
            return value
        case t.At():
            return _at(outer, term)
        case t.Stack():
            return _stack(outer, term)
    raise Stuck


def _refuse_in_laws(body: t.Term, variables: set[t.Var] | frozenset[t.Var]) -> None:
    """Declarations are not substituted into, so a law must not use a variable that is given another meaning."""
    for variable in body.free:
        if variable.law is not None and not (variable.law.free - {a.index for a in variable.over}).isdisjoint(
            variables
        ):
            raise Stuck


def _over_range(outer: Converter, term: t.Sum | t.Product) -> Grid:
    low, high = outer.end(term.low), outer.end(term.high)
    endless = infinite_side(high) > 0
    if infinite_side(low) or not signs.is_integer(low) or not (endless or signs.is_integer(high)):
        raise Stuck
    if not endless and isinstance(term, t.Sum):
        length = (high - low + 1).number
        if length is not None and 0 < length <= _MOST_WRITTEN_OUT and current().by_entries:
            return reduce(Grid.plus, [outer.under(term.variable, low + k).grid(term.body) for k in range(int(length))])
        if signs.negative(high - low):
            return outer.grid(t.zeros(term.shape))
    index = indices.fresh_index(low, None if endless else high)
    filled = endless or signs.nonnegative(high - low)
    body = outer.under(term.variable, index.poly, domains.Lattice(index), sure=filled).grid(term.body)
    if isinstance(term, t.Sum):
        return body.map(lambda p: closed_sums.series(index, p) if endless else sums.sum_over([index], p))
    if endless:
        raise Stuck
    return body.map(lambda p: products.product_over(index, p))


def _integral(outer: Converter, term: t.Integral) -> Grid:
    low, high = outer.end(term.low), outer.end(term.high)
    x = integrals.variable_between(low, high)
    filled = bool(infinite_side(low) or infinite_side(high) or signs.nonzero(high - low)) and low != high
    body = outer.under(term.variable, x.poly, domains.Continuum(x), sure=filled).grid(term.body)
    return body.map(lambda p: integrals.integrate(p, x, low, high))


def _over_space(outer: Converter, term: t.Integral) -> Grid:
    rows, columns = map(outer.size, term.variable.dims)
    if columns is not None or term.variable.over:
        raise Stuck
    if current().by_entries and not any(parts := grids.singles((rows,))):
        entries = [indices.fresh_real() for _ in parts]
        column = Grid([[Matrix(x.poly)] for x in entries])
        body = outer.under(term.variable, column, *map(domains.Continuum, entries)).grid(term.body)
        for x in entries:
            body = body.map(lambda p, x=x: integrals.integrate(p, x, -infinity(), infinity()))  # type: ignore[misc]
        return body
    point = indices.fresh_variable(t.Var("x", term.variable.dims))
    body = outer.under(term.variable, point, domains.Continuum(point)).grid(term.body)
    return body.map(lambda p: gaussian.over_space(p, outer.letter(point)))


def limit(outer: Converter, term: t.Limit) -> Grid:
    """The limit, whose cells may be infinite."""
    if term.variable.dims:
        raise Stuck
    point = outer.end(term.point)
    side = infinite_side(point)
    far = constant(1000 * side)
    if term.variable.domain.integer and side:
        x = indices.fresh_index(*((far, None) if side > 0 else (None, far)))
    elif term.variable.domain.integer:
        raise Stuck
    elif side:
        x = indices.fresh_real(*((far, None) if side > 0 else (None, far)))
    else:
        x = indices.fresh_real(point if term.side == "+" else None, point if term.side == "-" else None)
    sides = [-side] if side else [1] if term.side == "+" else [-1] if term.side == "-" else [1, -1]
    body = outer.under(term.variable, x.poly, domains.Approach(x, point, sides), sure=False).grid(term.body)
    return body.map(lambda p: limits.limit(p, x, point, sides))


def _stack(outer: Converter, term: t.Stack) -> Grid:
    size = outer.size(term.size)
    if size is None or (current().by_entries and not any(grids.singles((size,)))):
        count = len(grids.singles((size,)))
        return grids.assembled([[outer.under(term.variable, constant(k + 1)).grid(term.body)] for k in range(count)])
    row = indices.fresh_index(ONE, size)
    body = outer.under(term.variable, row.poly, domains.Lattice(row)).grid(term.body)
    return Grid([[Matrix(block.cell, row, block.column) for block in body.blocks[0]]])


def _stand_in(variable: t.Var) -> t.Var:
    """A variable whose entries are free to move, and that keeps only the traits that small moves keep."""
    traits = ("invertible",) if variable.has("invertible") else ()
    domain = variable.domain
    plain = domain.integer or variable.has("diagonal")
    return indices.fresh_variable(variable, traits=traits, domain=t.REALS if plain else domain, law=None)


def _replaced(stand_in: t.Var, value: Grid, p: Poly) -> Poly:
    return rebuild.rewrite(p, stand_in, lambda atom: value.whole if atom.data == stand_in else None)


def _at(outer: Converter, term: t.At) -> Grid:
    _refuse_in_laws(term.body, term.value.free)
    if term.variable.over:
        raise Stuck
    if term.variable.dims:
        stand_in = indices.fresh_variable(t.Var("x", term.variable.dims))
        at = domains.Substitution(stand_in, partial(_replaced, stand_in, outer.grid(term.value)))
        return outer.under(term.variable, stand_in, at).grid(term.body).map(at.put_value)
    value = outer.scalar(term.value)
    if any(map(declarations.is_random, value.free)) and any(variable.law for variable in term.body.free):
        raise Stuck
    x = indices.fresh_real(ZERO if signs.positive(value) else None)
    at = domains.Substitution(x, lambda p: rebuild.substitute(p, {x: value}))
    return outer.under(term.variable, x.poly, at).grid(term.body).map(at.put_value)


def derivative(outer: Converter, term: t.Derivative) -> Grid:
    """The rules for a root, a product or a determinant divide by it. See `closure` for when that is harmless."""
    if any(t.root_variable(term.by) in fact.free and signs.sign(fact) == signs.NIL for fact in list(current().facts)):
        raise Stuck  # a fact that holds at the point, and not around it, must not simplify the function
    value = _derivative(outer, term)
    if not current().by_continuity:
        sources = outer.grid(term.body).cells()
        divisors = [divisor for cell in value.cells() for divisor in singularities.new_divisors(cell, *sources)]
        for divisor in divisors:
            if not signs.nonzero(outer.region.with_values_put(divisor)):
                if (
                    term.shape
                    or outer.meanings
                    or not outer.sure
                    or not _breaks_at(divisor, value.whole.cell, outer.scalar(term.by))
                ):
                    raise Stuck
                outer.need(divisor, signs.NONZERO)
    return value


def _breaks_at(divisor: Poly, slope: Poly, variable: Poly) -> bool:
    """Whether the slope jumps or is infinite where the divisor is zero, as those of |x| and √x do at 0.

    By the mean value theorem there is no derivative at such a point, so the claim does not speak of it.
    """
    x = variable.atom
    match divisor.coefficients(x) if x is not None and x.kind == "symbol" and not x.args else None:
        case [fixed, rate] if x is not None and rate.number and x.free.isdisjoint(fixed.free):
            near = indices.fresh_real()
            slope = rebuild.substitute(slope, {x: near.poly})
            left, right = (limits.limit(slope, near, -powers.divide(fixed, rate), [side]) for side in (-1, 1))
            return bool(infinite_side(left) or infinite_side(right)) or signs.nonzero(left - right)
    return False


def _derivative(outer: Converter, term: t.Derivative) -> Grid:
    declared = t.root_variable(term.by)
    if declared is None:
        raise Stuck
    meaning = outer.meanings.get(declared, declared)
    if isinstance(meaning, Poly):
        x = meaning.atom
        if x is None or x.kind != "bound" or indices.is_index(x):
            raise Stuck
        return outer.grid(term.body).map(lambda p: derivatives.by(p, x))
    if isinstance(meaning, Grid):
        raise Stuck
    if set(meaning.traits) - {"invertible"} or meaning.domain.integer or meaning.law is not None:
        if any(isinstance(part, _AVERAGES) for part in term.body.walk()):  # elsewhere a random variable is a value
            _refuse_in_laws(term.body, {declared})
            if meaning.law:
                raise Stuck
        root = _stand_in(meaning)
        back = domains.Substitution(root, partial(rebuild.with_variable, root, meaning))
        inner = outer.under(declared, root, back)
        return _by_place(inner, inner.grid(term.body), term.by, root).map(back.put_value)
    return _by_place(outer, outer.grid(term.body), term.by, meaning)


def _by_place(converter: Converter, body: Grid, by: t.Term, root: t.Var) -> Grid:
    owner = by.matrix if isinstance(by, t.Entry) else by
    members = converter.member(owner)[1] if isinstance(owner, t.Member) else ()
    if not by.shape:
        slots = converter.slots(by) if isinstance(by, t.Entry) else (None, None)
        return body.map(lambda p: derivatives.differentiate(p, derivatives.Place(root, members, *slots)))
    rows = []
    for (block,) in body.blocks:
        row, column = (indices.axis(converter.size(size)) for size in by.shape)
        place = derivatives.Place(root, members, indices.slot(row), indices.slot(column))
        cell = derivatives.differentiate(block.cell, place)
        is_jacobian = body.heights != (None,)
        rows.append([Grid.of(Matrix(cell, block.row, row) if is_jacobian else Matrix(cell, row, column))])
    return grids.assembled(rows)
