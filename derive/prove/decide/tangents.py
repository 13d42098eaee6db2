"""A convex function is its tangent plus something that is not negative: Jensen's and Gibbs' inequalities."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from derive import terms as t
from derive.prove.convert.converter import Converter
from derive.prove.normal import chains, definite, matrices, powers, rebuild, signs, sums
from derive.prove.normal.factors import cancelled
from derive.prove.normal.form import HALF, ONE, ZERO, Atom, Poly, descendants, product_of, single
from derive.prove.rules import Rule
from derive.prove.scope import Stuck, fire

_SLACK = "?slack"
# A function's value at u, from the point m of contact and the slack s.
Tangent = Callable[[t.Term, t.Term, t.Term], t.Term]
_TANGENTS: list[tuple[str, Tangent]] = [
    ("log", lambda u, m, s: t.add(t.apply("log", m), t.Div(u, m), t.MINUS_ONE, t.neg(s))),
    ("log", lambda u, m, s: t.add(t.apply("log", m), t.ONE, t.neg(t.Div(m, u)), s)),
    ("exp", lambda u, m, s: t.add(t.mul(t.apply("exp", m), t.add(t.ONE, u, t.neg(m))), s)),
    ("abs", lambda u, m, s: t.add(t.mul(t.apply("sign", m), u), s)),
]


def _argument(term: t.Term, name: str) -> t.Term | None:
    if name == "exp" and isinstance(term, t.Pow) and term.base == t.E:
        return term.exponent
    return term.arguments[0] if isinstance(term, t.Apply) and term.function == name else None


def _contacts(term: t.Term, name: str) -> Iterator[t.Term]:
    """The arguments of the function outside all binders, and the point where it is simplest."""
    if (argument := _argument(term, name)) is not None:
        yield argument
        if name == "log":
            yield t.Div(t.ONE, argument)
    elif isinstance(term, t.Add | t.Mul | t.Div):
        for child in term.children:
            yield from _contacts(child, name)


def _replaced(term: t.Term, name: str, tangent: Tangent, contact: t.Term, bound: bool) -> t.Term:
    """Each use under a binder, where it enters linearly."""
    if bound and (argument := _argument(term, name)) is not None:
        return tangent(argument, contact, t.Call(_SLACK, (argument,), positive=True))
    if isinstance(term, t.Sum | t.Integral | t.Expect):
        if isinstance(term, t.Binder) and term.variable in contact.free:
            raise Stuck
        return replace(term, body=_replaced(term.body, name, tangent, contact, True))
    if isinstance(term, t.Add | t.Mul):
        return term.map(partial(_replaced, name=name, tangent=tangent, contact=contact, bound=bound))
    if isinstance(term, t.Div):
        return t.Div(_replaced(term.numerator, name, tangent, contact, bound), term.denominator)
    return term


def _is_slack(atom: Atom) -> bool:
    return any(inner.kind == "call" and inner.data.name == _SLACK for inner in descendants(atom))


def _is_random(term: t.Term) -> bool:
    if isinstance(term, t.Expect | t.Covariance):
        return False
    return term.law is not None if isinstance(term, t.Var) else any(map(_is_random, term.children))


def lower_bounds(term: t.Term) -> Iterator[Poly]:
    """With the functions under sums, integrals and expectations set against one tangent."""
    term = t.unfold(term)
    for name, tangent in _TANGENTS:
        for contact in dict.fromkeys([*_contacts(term, name), t.ZERO if name == "exp" else t.ONE]):
            try:
                changed = term if _is_random(contact) else _replaced(term, name, tangent, contact, False)
                groups = Converter(sure=False).scalar(changed).collect(_is_slack) if changed != term else {}
            except Stuck:
                continue
            slack = [single(monomial) * scale for monomial, scale in groups.items() if monomial]
            if slack and all(map(signs.nonnegative, slack)):
                fire(Rule.TANGENT)
                yield groups.get((), ZERO)


def below_logs(p: Poly) -> Iterator[Poly]:
    """Lower bounds. With the logarithms joined as c log R, use log R ≥ 1 - 1/R, or its form for determinants."""
    groups = p.collect(lambda atom: atom.kind == "log")
    rest = groups.pop((), ZERO)
    if any(len(monomial) != 1 or monomial[0][1] != 1 for monomial in groups):
        return
    logs = {monomial[0][0].args[0]: scale for monomial, scale in groups.items()}
    units = [unit for scale in logs.values() for unit in (scale, -scale) if signs.positive(unit)]
    for unit in list(dict.fromkeys(units + [unit * HALF for unit in units]))[:5]:
        counts = {argument: cancelled(powers.divide(scale, unit)) for argument, scale in logs.items()}
        if (bound := _below_determinants(counts)) is not None:
            yield rest + unit * bound
        elif (ratio := _joined(counts)) is not None:
            yield rest + unit * (ONE - ratio)


def _joined(counts: dict[Poly, Poly]) -> Poly | None:
    """1/R, where log R = Σ count · log |argument|."""
    if not all(type(count.number) is int and -4 <= count.offset <= 4 for count in counts.values()):
        return None
    return product_of([powers.absolute_power(argument, -count.offset) for argument, count in counts.items()])


def _below_determinants(counts: dict[Poly, Poly]) -> Poly | None:
    """log det M ≥ d - tr M⁻¹, for M a positive multiple of a product of at most two definite matrices."""
    letters, others = {}, {}
    for argument, count in counts.items():
        if (atom := argument.atom) and atom.kind == "det" and definite.of_letter(atom.args[0]) == signs.POSITIVE:
            letters[atom.args[0]] = count
        else:
            others[argument] = count
    sizes = {letter.args[0] for letter in letters}
    if len(sizes) != 1 or len(letters) > 2 or any(count not in (ONE, -ONE) for count in letters.values()):
        return None
    product = chains.identity(size := sizes.pop())
    scale = _joined({argument: cancelled(powers.divide(count, size)) for argument, count in others.items()})
    if scale is None or not all(chains.has_trait(letter, "symmetric") for letter in letters):
        return None
    for letter, count in letters.items():
        product = product.times(matrices.matrix_power(chains.unpacked(letter), -count.offset))
    return size - product.trace() * scale


def below_summed_logs(p: Poly) -> Iterator[Poly]:
    """The same bounds under a sum sign, with the sums that hold logarithms put together."""
    index, inside, outside = None, ZERO, ZERO
    for monomial, scale in p.collect(lambda atom: atom.kind == "sum").items():
        atom = single(monomial).atom
        if atom is None or len(atom.args) != 2 or not any(a.kind == "log" for a in atom.args[0].atoms()):
            outside += single(monomial) * scale
            continue
        body, (own,) = rebuild.opened(atom)
        index = index or own
        if own.args != index.args:
            return
        inside += rebuild.renamed(body, own, index) * scale
    if index is not None:
        yield from (outside + sums.sum_over([index], bound) for bound in below_logs(inside))
