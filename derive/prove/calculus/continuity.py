"""Where a normal form is continuous, or smooth, in one variable."""

from __future__ import annotations

from derive.prove.normal import powers, rebuild, signs
from derive.prove.normal.form import ONE, Atom, Poly, Rational
from derive.prove.scope import Stuck

Need = tuple[Poly, int]


def needs(p: Poly, x: Atom, smooth: bool = False) -> list[Need]:
    """Signs that make `p` continuous in `x`, and differentiable too if `smooth`."""
    factors = {factor: None for monomial in p.terms for factor in monomial if x in factor[0].free}
    return [need for atom, exponent in factors for need in _of_factor(atom, exponent, x, smooth)]


def _of_factor(atom: Atom, exponent: Rational, x: Atom, smooth: bool) -> list[Need]:
    found: list[Need] = []
    if exponent < 0 or (smooth and (type(exponent) is not int or atom.kind == "abs")):
        found.append((atom.args[0] if atom.kind == "abs" else powers.inside(atom), signs.NONZERO))
    name = atom.data if atom.kind == "apply" else atom.kind
    if name == "log":
        found.append((atom.args[0], signs.NONZERO))
    elif name in ("gamma", "digamma", "trigamma"):
        found.append((atom.args[0], signs.POSITIVE))
    elif name == "arcsin":
        found.append((ONE - atom.args[0] ** 2, signs.POSITIVE if smooth else signs.NONNEGATIVE))
    elif name == "power":
        natural = signs.is_integer(atom.args[1]) and signs.nonnegative(atom.args[1])
        found += [] if natural else [(atom.args[0], signs.POSITIVE)]
    elif name in ("sum", "product"):
        if any(x in end.free for bound in atom.args[1:] for end in bound.args):
            raise Stuck
    elif name not in ("bound", "base", "abs", "exp", "sin", "cos", "arctan", "erf", "call"):
        raise Stuck
    if name != "bound":
        for argument in atom.args:
            if isinstance(argument, Poly):
                found += needs(argument, x, smooth)
            elif argument is not None and x in argument.free:
                raise Stuck
    return found


def is_continuous(p: Poly, x: Atom, smooth: bool = False, at: Poly | None = None) -> bool:
    """Throughout the range of `x`, or at one point."""
    try:
        return all(
            not signs.sign(value if at is None else rebuild.substitute(value, {x: at})) & ~mask
            for value, mask in needs(p, x, smooth)
        )
    except Stuck:
        return False
