"""Bringing the range of a sum to a standard form: from 1, up to a limit with no constant added."""

from __future__ import annotations

from derive.prove.normal import indices, powers, rebuild, signs, singularities, sums
from derive.prove.normal.form import ONE, Atom, Poly, constant, descendants, total
from derive.prove.rules import Rule
from derive.prove.scope import Undefined, fire

_MOST_ENDS = 8


def standardised(index: Atom, body: Poly) -> Poly | None:
    """The sum over the index, rewritten by one move. None if its range is standard already."""
    try:
        result = _shifted(index, body) or _trimmed(index, body)
    except Undefined:
        return None
    if result is None:
        return None
    fire(Rule.RANGE)
    return result[0]


def _uses(index: Atom, body: Poly) -> list[tuple[int, Poly]]:
    """Each (s, c) for which s * index + c is a subscript; failing subscripts, an argument; or an exponent."""
    subscripts, arguments, exponents = [], [], []
    for atom in descendants(body):
        if index in atom.free and atom.kind not in ("exp", "power", "sum", "product", "delta", "step"):
            for arg in atom.args:
                if isinstance(arg, Poly) and atom.kind != "bound" and (root := sums.solved_for(index, arg)) is not None:
                    slope = int(arg.terms[((index, 1),)])
                    use = (slope, -root * slope)
                    if atom.kind in ("symbol", "matrix", "chain", "call"):
                        subscripts.append(use)
                    elif powers.is_unsplit_power(atom) and arg is atom.args[1]:
                        exponents.append(use)
                    else:
                        arguments.append(use)
    if not subscripts and any(atom is index and e < 0 for monomial in body.terms for atom, e in monomial):
        arguments.append((1, constant(0)))
    uses = subscripts or arguments or exponents
    return [use for use in uses if not any(map(indices.is_closing_name, use[1].free))]


def _shifted(index: Atom, body: Poly) -> tuple[Poly] | None:
    uses = _uses(index, body)
    low, high = index.args
    rising = {offset for slope, offset in uses if slope > 0}
    if uses and not rising:
        offset = min([offset for _, offset in uses], key=lambda p: (p.offset, p.key))
        new = indices.fresh_index(offset - high, offset - low)
        moved = rebuild.substitute(body, {index: offset - new.poly})
        # A denominator may turn its signs round again, and the move would then never end.
        return (sums.sum_over([new], moved),) if any(slope > 0 for slope, _ in _uses(new, moved)) else None
    if not rising:
        return None
    numbers = [offset for offset in rising if offset.number is not None]
    if not numbers and len(rising) > 1:
        return None
    offset = min(numbers or rising, key=lambda p: p.offset)
    if not offset:
        return None
    new = indices.fresh_index(low + offset, high + offset)
    return (sums.sum_over([new], rebuild.substitute(body, {index: new.poly - offset})),)


def _trimmed(index: Atom, body: Poly) -> tuple[Poly] | None:
    low, high = index.args
    start, extra = low.number, high.offset if high.number is None else 0
    if (start == 1 and not extra) or not signs.nonnegative(high - low + 1):
        return None

    def terms(first: Poly, count: int) -> Poly:
        return total([rebuild.substitute(body, {index: first + k}) for k in range(count)])

    if start is not None and -_MOST_ENDS < start < 1 and signs.nonnegative(high):
        return (terms(low, int(1 - start)) + sums.sum_between(index, body, ONE, high),)
    if 0 < extra < _MOST_ENDS and signs.nonnegative(high - low):
        return (terms(high, 1) + sums.sum_between(index, body, low, high - 1),)
    if start != 1 and signs.positive(low) and _is_defined(index, body, ONE, high):
        return (sums.sum_between(index, body, ONE, high) - sums.sum_between(index, body, ONE, low - 1),)
    if -_MOST_ENDS < extra < 0 and _is_defined(index, body, low, high + 1):
        return (sums.sum_between(index, body, low, high + 1) - terms(high + 1, 1),)
    return None


def _is_defined(index: Atom, body: Poly, low: Poly, high: Poly) -> bool:
    """Whether no pole lies in the wider range."""
    wider = indices.fresh_index(low, high)
    body = rebuild.renamed(body, index, wider)
    atoms = [atom for atom in descendants(body) if wider in atom.free]
    return (
        all(signs.nonzero(p) for p in singularities.divisors(body) if wider in p.free)
        and all(signs.positive(atom.args[0]) for atom in atoms if atom.kind == "apply" and "gamma" in atom.data)
        and all(signs.nonzero(a.args[0]) or signs.nonnegative(a.args[1]) for a in atoms if powers.is_power(a))
    )
