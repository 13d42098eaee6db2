"""What a teacher writes before an operator is worked out: the density, the completed square, the expanded body."""

from __future__ import annotations

from collections.abc import Iterator

from derive import terms as t
from derive.prove.calculus import gaussian, integrals, kernels
from derive.prove.convert.converter import Converter
from derive.prove.explain.tidy import tidy
from derive.prove.identities import zero
from derive.prove.normal import declarations, indices, powers
from derive.prove.normal.chains import Matrix
from derive.prove.normal.form import HALF, ONE, Atom, Poly, single
from derive.prove.normal.grids import Grid
from derive.prove.readback import layout
from derive.prove.rules import Rule
from derive.prove.scope import Stuck

Names = dict[Atom, t.Var]
Prepared = Iterator[tuple[str, t.Term]]
_MOST_TERMS = 8


def densities_written(term: t.Term) -> t.Term:
    term = term.map(densities_written)
    if not isinstance(term, t.Density) or term.law.name != "Normal":
        return term
    mean, spread = term.law.parameters
    gap = term.point if mean == t.zeros(mean.shape) else t.sub(term.point, mean)
    turn = t.mul(t.TWO, t.PI)
    if gap.shape:
        volume = t.mul(t.Pow(turn, t.Div(gap.shape[0], t.TWO)), t.Pow(t.Det(spread), t.HALF))
        exponent = t.mul(t.neg(t.HALF), t.transpose(gap), t.inverse(spread), gap)
    else:
        volume = t.apply("sqrt", t.mul(turn, spread))
        exponent = t.neg(t.Div(t.power(gap, 2), t.mul(t.TWO, spread)))
    return t.mul(t.Div(t.ONE, volume), t.apply("exp", exponent))


def before(operator: t.Term, converter: Converter, names: Names) -> Prepared:
    """Other forms of the operator. Each is checked to have its value."""
    value = converter.grid(operator)
    try:
        for rule, form in _forms(operator, converter, names):
            if all(map(zero.is_zero, converter.grid(form).plus(value, -1).cells())):
                yield rule, form
    except Stuck:
        return


def _forms(operator: t.Term, converter: Converter, names: Names) -> Prepared:
    match operator:
        case t.Derivative(body, by) if any(map(_is_log_of_product, body.walk())):
            yield Rule.LOGARITHM.words, t.Derivative(tidy(converter.grid(body), body, names), by)
        case t.Covariance(left, right) if not operator.shape:
            square = t.power(left, 2) if left == right else t.mul(left, right)
            means = t.power(t.Expect(left), 2) if left == right else t.mul(t.Expect(left), t.Expect(right))
            yield "the covariance by its moments", t.sub(t.Expect(square), means)
        case t.Expect(body):
            yield from _by_linearity(body, converter, names)
        case t.Integral():
            yield from _square_completed(operator, converter, names)
        case t.Det(t.Block(rows)) if len(rows) > 2 and not any(cell.shape for row in rows for cell in row):
            minors = [t.Det(t.Block(tuple(row[:k] + row[k + 1 :] for row in rows[1:]))) for k in range(len(rows))]
            terms = [t.mul(entry, minor) for entry, minor in zip(rows[0], minors, strict=True)]
            yield Rule.COFACTORS.words, t.add(*[t.neg(term) if k % 2 else term for k, term in enumerate(terms)])


def _is_log_of_product(term: t.Term) -> bool:
    is_log = isinstance(term, t.Apply) and term.function == "log"
    return is_log and isinstance(term.children[0], t.Mul | t.Div | t.Product | t.Pow | t.Density)


def _by_linearity(body: t.Term, converter: Converter, names: Names) -> Prepared:
    matrix = converter.grid(body).whole
    groups = matrix.cell.collect(lambda atom: matrix.varies(atom) or any(map(declarations.is_random, atom.free)))
    if not 1 < len(groups) <= _MOST_TERMS:
        return
    parts = []
    for monomial, scale in groups.items():
        factor = tidy(Grid([[matrix.holding(single(monomial))]]), body, names)
        parts.append(layout.scaled(_read(scale, body, names), [_expected(factor)] if factor != t.ONE else []))
    yield "multiplied out; " + Rule.EXPECTATION.words, layout.added(parts)


def _expected(term: t.Term) -> t.Term:
    if not any(variable.law for variable in term.free):
        return term
    return (
        t.Sum(term.variable, _expected(term.body), term.low, term.high) if isinstance(term, t.Sum) else t.Expect(term)
    )


def _read(p: Poly, source: t.Term, names: Names) -> t.Term:
    return tidy(Grid([[Matrix(p)]]), source, names)


def _square_completed(integral: t.Integral, converter: Converter, names: Names) -> Prepared:
    variable = integral.variable
    if integral.shape:
        return
    if variable.dims:
        root: object = indices.fresh_variable(t.Var("x", variable.dims))
        assert isinstance(root, t.Var)
        body = converter.under(variable, root).scalar(integral.body)
    else:
        root = integrals.variable_between(converter.end(integral.low), converter.end(integral.high))
        body, names = converter.under(variable, root.poly, sure=False).scalar(integral.body), {**names, root: variable}
    groups = body.collect(lambda atom: atom.kind == "exp")
    if len(groups) != 1:
        return
    ((monomial, factor),) = groups.items()
    if isinstance(root, Atom):
        rate, centre, height = kernels.completed_square(powers.exponent_of(monomial), root)
        gap = t.sub(variable, _read(centre, integral, names)) if centre else variable
        width = _read(powers.power(rate, -1), integral, names)
        exponent = t.neg(t.div(t.power(gap, 2), width))
        if isinstance(width, t.Div):
            exponent = t.neg(t.mul(_read(rate, integral, names), t.power(gap, 2)))
    else:
        assert isinstance(root, t.Var)
        precision, middle, height = gaussian.completed_square(powers.exponent_of(monomial), converter.letter(root))
        gap = t.sub(variable, tidy(Grid([[middle]]), integral, names)) if middle.cell else variable
        exponent = t.mul(t.number(-HALF), t.transpose(gap), tidy(Grid([[precision]]), integral, names), gap)
    varies = root in factor.free
    front = _read(powers.exp(height) * (ONE if varies else factor), integral, names)
    inside = (
        [t.substitute(_read(factor, integral.body, names), {root: variable} if isinstance(root, t.Var) else {})]
        if varies
        else []
    )
    if not height and (varies or (gap == variable and front == t.ONE)):
        return
    kernel = t.mul(*inside, t.apply("exp", exponent))
    yield "square completed", layout.scaled(front, [t.Integral(variable, kernel, integral.low, integral.high)])
