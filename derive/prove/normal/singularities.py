"""Where a normal form has no value. A rule must not bring in such a point unless the claim has none there either."""

from __future__ import annotations

from derive.prove.normal import chains, powers, signs
from derive.prove.normal.form import Poly, descendants, make


def divisors(p: Poly) -> list[Poly]:
    """What it divides by or takes the logarithm of, at any depth, and the determinants of what it inverts."""
    atoms = descendants(p)
    polys = [p, *[arg for atom in atoms if atom.kind != "bound" for arg in atom.args if isinstance(arg, Poly)]]
    below = [atom for poly in polys for monomial in poly.terms for atom, exponent in monomial if exponent < 0]
    found = [atom.args[0] if atom.kind == "abs" else powers.inside(atom) for atom in below]
    found += [atom.args[0] for atom in atoms if atom.kind == "log"]
    links = [link for atom in atoms if atom.kind in ("chain", "trace") for link in chains.word_of(atom)]
    found += [make("det", None, (link.letter,)).poly for link in links if link.power < 0]
    return list(dict.fromkeys(found))


def new_divisors(result: Poly, *sources: Poly) -> list[Poly]:
    """Those of the result that may be zero, and that no source has."""
    old = {divisor for source in sources for divisor in divisors(source)}
    return [divisor for divisor in divisors(result) if divisor not in old and not signs.nonzero(divisor)]


def vanishing_bases(p: Poly, root: object) -> list[Poly]:
    """The bases that may be zero, of the powers whose exponent depends on the variable."""
    raised = [atom for atom in descendants(p) if powers.is_power(atom) and root in atom.args[1].free]
    return list(dict.fromkeys(atom.args[0] for atom in raised if not signs.nonzero(atom.args[0])))


def hides_pole(p: Poly) -> bool:
    """Whether a common denominator would turn a 1 / Γ that is 0 into a Γ that is infinite, as in 1 + C(n, k)."""
    below = [atom for monomial in p.terms for atom, exponent in monomial if exponent < 0 and atom.data == "gamma"]
    return len(p.terms) > 1 and not all(signs.positive(atom.args[0]) for atom in below)
