"""What is known beyond the declarations: assumptions, cases, and what the claim needs in order to be defined."""

from __future__ import annotations

from derive.prove.normal import indices, rebuild, signs
from derive.prove.normal.factors import primitive, split
from derive.prove.normal.form import Atom, Poly
from derive.prove.scope import Undefined, current


def _for_any_index(p: Poly) -> Poly | None:
    """The form under which a fact is kept: None if it has several indices, or a variable of integration."""
    bound = [root for root in p.free if isinstance(root, Atom)]
    if not bound:
        return p
    if len(bound) > 1 or not indices.is_index(bound[0]):
        return None
    return rebuild.renamed(p, bound[0], indices.any_index(bound[0]))


def recorded(p: Poly) -> int:
    if not current().facts:
        return signs.ANY
    mask = _looked_up(p)
    scope = current()
    if mask == signs.ANY and scope.lasting.get("indexed facts") and not scope.lasting.get("renaming"):
        scope.lasting["renaming"] = True  # renaming rebuilds atoms, which asks for signs again
        try:
            general = _for_any_index(p)
        finally:
            scope.lasting["renaming"] = False
        if general is not None and general.number is None:
            return _looked_up(general)
    return mask


def _looked_up(p: Poly) -> int:
    scale, form = primitive(p)
    mask = current().facts.get(form, signs.ANY)
    return mask if scale > 0 else signs.flipped(mask)


def suppose(p: Poly, mask: int) -> None:
    """Record that `p` has one of these signs, for the present values of its indices."""
    for form, known in _consequences(p, mask):
        _record(form, known)


def learn(p: Poly, mask: int) -> None:
    """Record that `p` has one of these signs, for every value of its index if it has one."""
    for form, known in _consequences(p, mask):
        if (general := _for_any_index(form)) is not None and general.number is None:
            if general is not form:
                current().lasting["indexed facts"] = True
            _record(general, known)


def draw_consequences(fact: Poly, mask: int) -> None:
    """Record what a fact says of its factors, now that more is known of some of them."""
    for form, known in _of_factors(fact, mask):
        _record(form, known)


def _consequences(p: Poly, mask: int) -> list[tuple[Poly, int]]:
    known = signs.sign(p)
    if not known & mask:
        raise Undefined
    return _of_factors(p, mask) if known & ~mask else []


def _of_factors(p: Poly, mask: int) -> list[tuple[Poly, int]]:
    scale, powers = split(p)
    parts = [(atom.args[0] if atom.kind == "base" else atom.poly, e) for atom, e in powers.items()]
    found = [] if mask & signs.NIL else [(part, signs.NONZERO) for part, _ in parts if not signs.nonzero(part)]
    if mask != signs.NONZERO:
        found.append((p, mask))
        others, unknown = signs.of_number(scale), []
        for part, exponent in parts:
            own = signs.raised(signs.sign(part) & (signs.ANY if mask & signs.NIL else signs.NONZERO), exponent)
            if own in (signs.POSITIVE, signs.NEGATIVE):
                others = signs.times(others, own)
            else:
                unknown.append((part, exponent))
        if len(unknown) == 1 and signs.raised(signs.NEGATIVE, unknown[0][1]) == signs.NEGATIVE:
            found.append((unknown[0][0], signs.times(others, mask)))
    return found


def _record(p: Poly, mask: int) -> None:
    scope = current()
    scale, form = primitive(p)
    old = scope.facts.get(form, signs.ANY)
    new = old & (mask if scale > 0 else signs.flipped(mask))
    if not new:
        raise Undefined
    if new != old:
        scope.facts[form] = new
        scope.memo = {}
