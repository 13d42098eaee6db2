"""The shortest reading of a value. Differences that the author wrote, such as x - μ, are put back together."""

from __future__ import annotations

from collections.abc import Iterator

from derive import terms as t
from derive.prove.convert.converter import Converter
from derive.prove.normal import chains, declarations, indices, rebuild
from derive.prove.normal.chains import Link, Matrix
from derive.prove.normal.form import Atom, Poly, make
from derive.prove.normal.grids import Grid
from derive.prove.readback.reader import Reader
from derive.prove.scope import Stuck

_MOST_HINTS = 6


def tidy(value: Grid, source: t.Term, names: dict[Atom, t.Var] | None = None) -> t.Term:
    """`source` is a term with this value, whose sums serve as hints."""
    reader = Reader(source.free, names)
    for whole, own, rest in list(dict.fromkeys(_hints(source)))[:_MOST_HINTS]:
        if _size(value) > 1:
            try:
                value = _gathered(value, reader, whole, own, rest)
            except Stuck:
                continue
    return reader.grid(value)


def _size(value: Grid) -> int:
    def count(p: Poly) -> int:
        inner = [arg for atom in p.atoms() if atom.kind in ("base", "log") for arg in atom.args]
        exponentials = sum(atom.kind == "exp" for atom in p.atoms())
        return len(p.terms) + exponentials + sum(len(arg.terms) - 1 for arg in inner)

    return sum(map(count, value.cells()))


def _hints(source: t.Term) -> Iterator[tuple[t.Term, t.Var | t.Member, t.Term]]:
    """Each sum in the source, with a variable that is one of its terms, and the other terms."""
    for part in source.walk():
        if isinstance(part, t.Density) and part.law.name == "Normal":
            part = t.sub(part.point, part.law.parameters[0])
        if isinstance(part, t.Add) and (len(part.terms) == 2 or part.shape):
            for place, own in enumerate(part.terms):
                rest = t.add(*part.terms[:place], *part.terms[place + 1 :])
                if isinstance(own, t.Var | t.Member) and rest.free and t.root_variable(own) not in rest.free:
                    places = own.indices if isinstance(own, t.Member) else ()
                    distinct = len(set(places)) == len(places) and all(isinstance(p, t.Var) for p in places)
                    if distinct and part.free - set(places) <= source.free:
                        yield part, own, rest
                        break


def _gathered(value: Grid, reader: Reader, whole: t.Term, own: t.Var | t.Member, rest: t.Term) -> Grid:
    """With x = u - rest for a stand-in u, if that is shorter."""
    root = own.family if isinstance(own, t.Member) else own
    places = [place for place in own.indices if isinstance(place, t.Var)] if isinstance(own, t.Member) else []
    if root.domain.integer or root.traits or any(variable.law for variable in whole.free):
        return value
    stand_in = indices.fresh_variable(root, domain=t.REALS)

    def change(atom: Atom) -> Poly | Matrix | None:
        if atom.kind not in ("symbol", "matrix") or atom.data != root:
            return None
        members = atom.args if atom.kind == "symbol" else atom.args[2:]
        others = Converter(dict(zip(places, members, strict=True)), False).grid(rest).whole
        if atom.kind == "symbol":
            return declarations.symbol(stand_in, members) - others.cell
        return chains.of_word((Link(make("matrix", stand_in, atom.args)),)).plus(others, -1)

    changed = value.map(lambda p: rebuild.rewrite(p, root, change))
    if _size(changed) >= _size(value):
        return value
    reader.aliases[stand_in] = lambda members: t.substitute(whole, dict(zip(places, members, strict=True)))
    return changed
