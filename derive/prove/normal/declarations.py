"""What a variable's declaration says of its values."""

from __future__ import annotations

from derive.prove.normal import signs
from derive.prove.normal.extensions import Conversion, extensions
from derive.prove.normal.form import Atom, Poly, Wrap, make
from derive.prove.scope import Stuck
from derive.terms import LAWS, ONE, ZERO, Const, Domain, Var, support_of


def symbol(variable: Var, indices: tuple[Poly, ...] = ()) -> Poly:
    atom = make("symbol", variable, indices)
    if any(domain.integer and (domain.low, domain.high) == (ZERO, ONE) for domain in _domains(variable)):
        atom.wraps = Wrap(0, atom.poly)
    return atom.poly


def is_random(root: object) -> bool:
    return isinstance(root, Var) and root.law is not None


def index_values(variable: Var, indices: tuple[Poly, ...]) -> dict[Var, Poly]:
    return {axis.index: value for axis, value in zip(variable.over, indices, strict=True)}


def declared(variable: Var, indices: tuple[Poly, ...]) -> Conversion:
    """For the terms in the declaration of one member of a family."""
    return extensions().conversion(index_values(variable, indices))


def _owner(atom: Atom) -> tuple[Var, tuple[Poly, ...]] | None:
    """The variable that the atom is, or is an entry of."""
    if atom.kind == "symbol":
        return atom.data, atom.args
    letter = atom.args[2]
    if len(atom.args) == 3 and letter.kind == "matrix" and atom.data[0][1] == 1:
        # The domain of a diagonal matrix speaks only of its diagonal.
        return None if letter.data.has("diagonal") and atom.args[0] != atom.args[1] else (letter.data, letter.args[2:])
    return None


def _domains(variable: Var) -> list[Domain]:
    named = variable.law and variable.law.name in LAWS and variable.law.name != "Normal"
    return [variable.domain, support_of(variable.law)] if variable.law and named else [variable.domain]


def bounds(atom: Atom) -> list[signs.Bound]:
    owner = _owner(atom)
    found = []
    for domain in _domains(owner[0]) if owner else ():
        for end, side, strict in ((domain.low, 1, domain.low_open), (domain.high, -1, domain.high_open)):
            if owner and end is not None and Const("inf") not in end.walk():
                try:
                    found.append(signs.Bound(declared(*owner).scalar(end), side, strict))
                except Stuck:
                    continue
    return found


def is_integer(atom: Atom) -> bool:
    owner = _owner(atom)
    return owner is not None and any(domain.integer for domain in _domains(owner[0]))
