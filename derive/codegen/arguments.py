"""Which value each argument holds, and which subscripts are left to run along the result's axes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from derive import terms as t
from derive.derivation.quotation import Quotation
from derive.derivation.quoting import read_argument
from derive.derivation.values import named


@dataclass(frozen=True)
class Binding:
    """`terms` are the formula's, written in the arguments' variables alone."""

    terms: Mapping[str, t.Term]
    arguments: Mapping[t.Var, t.Term]  # each with what it means in the formula's own variables
    subscripts: Sequence[t.Range]
    assumptions: tuple[t.Relation, ...]
    guessed: tuple[str, ...]


def bind(quoted: Mapping[str, Quotation], args: Sequence[str] | None) -> Binding:
    terms, first = {key: found.term for key, found in quoted.items()}, next(iter(quoted.values()))
    assumptions = tuple(relation for found in quoted.values() for relation in found.assumptions)
    written = list(terms.values())
    variables, subscripts = t.variables(*written), _free_subscripts(written, first.left)
    arguments: dict[t.Var, t.Term] = {}
    for name in args or ():
        meaning, more = (found, ()) if (found := named(name, variables)) else _meaning(name, written, first)
        variable = meaning if isinstance(meaning, t.Var) else _stand_in(meaning)
        if variable in arguments:
            raise ValueError(f"`args` names {name} twice")
        if variable != meaning:
            before, terms = terms, {key: _in_terms_of(x, meaning, variable, assumptions) for key, x in terms.items()}
            if terms == before and any(not meaning.free.isdisjoint(term.free) for term in terms.values()):
                names = ", ".join(sorted(t.to_latex(v).replace("#", "n") for v in meaning.free))
                raise ValueError(f"the formula depends on {names}, but not by way of {name}")
        arguments[variable], assumptions = meaning, assumptions + more
    needed = [v for v in _in_written_order(terms) if v not in arguments and v not in {s.index for s in subscripts}]
    shown = {size for variable in (*needed, *arguments) for size in _sizes(variable)}
    needed = [variable for variable in needed if variable not in shown]
    if args is not None and needed:
        names = ", ".join(t.to_latex(variable).replace("#", "n") for variable in needed)
        raise ValueError(f"the formula depends on {names}, which `args` does not name")
    # The x and y of a left side f(x, y) come first.
    heading = [
        named(name, needed) for name in re.split(r"[,;|]|\\mid", first.left.partition("(")[2].rpartition(")")[0])
    ]
    needed = [*filter(None, heading), *needed]
    arguments |= {variable: variable for variable in needed}
    running = [subscript for subscript in subscripts if subscript.index not in arguments]
    return Binding(terms, arguments, running, tuple(dict.fromkeys(assumptions)), first.guessed)


def _meaning(name: str, terms: Sequence[t.Term], quoted: Quotation) -> tuple[t.Term, tuple[t.Relation, ...]]:
    defined = {part.name: part for term in terms for part in term.walk() if isinstance(part, t.Named)}
    if found := named(name, [t.Var(spelling) for spelling in defined]):
        return defined[found.name], ()
    return read_argument(name, quoted.read, t.variables(*terms))


def _stand_in(meaning: t.Term) -> t.Var:
    is_square = isinstance(meaning, t.Pow) and meaning.exponent == t.TWO and not meaning.shape
    return t.Var(t.to_latex(meaning), meaning.shape, t.NONNEGATIVE if is_square else t.REALS)


def _in_terms_of(term: t.Term, meaning: t.Term, variable: t.Var, assumptions: Sequence[t.Relation]) -> t.Term:
    """σ² stands for σ too, if σ can't be negative."""

    def replaced(part: t.Term) -> t.Term:
        if isinstance(part, t.Derivative) and part.by.free & meaning.free:
            return part  # what is differentiated must still show how it depends on the variable
        return variable if part == meaning else part.map(replaced)

    match meaning:
        case t.Pow(t.Var(dims=()) as root, t.TWO) if _is_nonnegative(root, assumptions):
            return t.substitute(replaced(term), {root: t.apply("sqrt", variable)})
    return replaced(term)


def _is_nonnegative(variable: t.Var, assumptions: Sequence[t.Relation]) -> bool:
    stated = {t.Relation(op, variable, t.ZERO) for op in (">", ">=")}
    stated |= {t.Relation(op, t.ZERO, variable) for op in ("<", "<=")}
    return (isinstance(low := variable.domain.low, t.Num) and low.value >= 0) or not stated.isdisjoint(assumptions)


def _in_written_order(terms: Mapping[str, t.Term]) -> list[t.Var]:
    """Then the sizes that only declarations mention."""
    free = {variable for term in terms.values() for variable in term.free}
    written = [part for term in terms.values() for part in _as_written(term) if part in free]
    return list(dict.fromkeys([*written, *[size for variable in written for size in _sizes(variable)]]))


def _as_written(term: t.Term) -> Iterator[t.Var]:
    """The limits of a sum and the variable of a derivative stand before its body."""
    if isinstance(term, t.Var):
        yield term
    body = term.body if isinstance(term, t.Sum | t.Product | t.Integral | t.Derivative) else None
    for child in sorted(term.children, key=lambda child: child is body):
        yield from _as_written(child)


def _sizes(variable: t.Var) -> list[t.Var]:
    ends = [end for axis in variable.over for end in (axis.low, axis.high) if end]
    return t.variables(*variable.dims, *ends)


def _free_subscripts(terms: Sequence[t.Term], left: str) -> list[t.Range]:
    """As k is in eᵃᵏ / Σⱼ eᵃʲ. They come in the order that the left side has them, or else the alphabet's."""
    sizes = {size for variable in t.variables(*terms) for size in _sizes(variable)}
    sizes |= {size for term in terms for part in term.walk() for side in part.shape for size in side.free}
    free = {variable for term in terms for variable in term.free} - sizes
    found: dict[t.Var, t.Range] = {}
    for part in (part for term in terms for part in term.walk()):
        for index, low, high in _subscripts(part):
            if isinstance(index, t.Var) and index in free:
                found.setdefault(index, t.Range(index, low, high))
    letters = re.findall(r"\\[A-Za-z]+|[A-Za-z]", left)[1:]
    names = sorted(index.name for index in found)
    order = [letter for letter in letters if letter in names] + names
    return sorted(found.values(), key=lambda subscript: order.index(subscript.index.name))


def _subscripts(term: t.Term) -> Iterator[tuple[t.Term, t.Term | None, t.Term | None]]:
    match term:
        case t.Member(family, indices):
            yield from ((index, axis.low, axis.high) for index, axis in zip(indices, family.over, strict=True))
        case t.Entry(matrix, indices):
            lengths = matrix.shape if len(indices) == 2 else (t.length(matrix),)
            yield from ((index, t.ONE, length) for index, length in zip(indices, lengths, strict=True))
