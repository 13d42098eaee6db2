"""What `function`, `work_out` and `assert_agrees` make of their formula, with or without a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from derive import terms as t
from derive.derivation.model import Derivation, Result
from derive.derivation.notes import Notes
from derive.derivation.quotation import Quotation, Reading, value_side
from derive.derivation.ranges import with_ranges
from derive.derivation.reading import declaration, read, with_reals_declared
from derive.derivation.values import as_data, named
from derive.documents import Formula, formula_document
from derive.results import Result as Entry
from derive.syntax import ParseError, split_chains, texts

File = str | os.PathLike[str] | None


def quote(latex: str, given: Sequence[str], file: File, args: Sequence[str] | None = None) -> Quotation:
    if not isinstance(latex, str):
        raise TypeError(f"the formula must be LaTeX in a string, or a derivation, not {type(latex).__name__}")
    if file is not None:
        return Notes(file, given).quote(latex, args)
    left, right = _sides(latex, given)
    known = with_reals_declared(right, given)
    return Quotation(*with_ranges(*read(right, known)), partial(read, given=known), left)


def quote_with_shapes(latex: str, given: Sequence[str], args: Sequence[str] | None) -> Quotation:
    """As `quote` with no file, but an undeclared name is an array where it is written as one, as in Xᵀ y or Σ xᵢ."""
    inferred = None
    with suppress(ValueError, TypeError):
        inferred = Notes(None, given).quote(latex, args)
    try:
        plain = quote(latex, given, None)
    except ValueError:
        if inferred:
            return inferred
        raise
    if not inferred:
        return plain
    arrays = {v.name for v in t.variables(inferred.term) if v.shape or v.over}
    knows_more = _has_call(plain) or any(v.name in arrays for v in t.variables(plain.term) if not (v.shape or v.over))
    limits = {v for part in plain.term.walk() if isinstance(part, t.Sum | t.Product) for v in part.high.free}
    knows_more |= any(v in plain.term.free and not v.domain.integer for v in limits)
    return inferred if knows_more and not _has_call(inferred) else replace(plain, guessed=inferred.guessed)


def _has_call(quoted: Quotation) -> bool:
    return any(isinstance(part, t.Call) for part in quoted.term.walk())


def quote_results(derivation: Derivation, results: Sequence[Result], given: Sequence[str]) -> dict[str, Quotation]:
    """Each is read back as printed, so that it shares its variables with the arguments and the assumptions."""
    known = [*derivation.given, *given]
    return {
        found.key or found.left: Quotation(*read(t.to_latex(found.term), known), partial(read, given=known), found.left)
        for found in results
    }


def quote_entry(entry: Entry, given: Sequence[str]) -> Quotation:
    """The value that a result of the library gives, under its model."""
    statement = entry.statement
    if statement.sign != "=":
        raise ValueError(f"{entry.name} does not give a value: it is an inequality or an approximation")
    if not statement.strict:
        raise ValueError(f"{entry.name} is a rule about unknown functions, and so has no value to compute")
    return replace(quote(statement.value, [*statement.given, *given], None), left=statement.quantity, label=entry.name)


def read_argument(latex: str, read_alike: Callable[[str], Reading], variables: Sequence[t.Var]) -> Reading:
    """In the formula's own variables, though less may be known of them where they stand alone."""
    term, assumptions = read_alike(latex)
    term, own = as_data(term), {variable.name: variable for variable in variables}
    if isinstance(term, t.Member) and all(isinstance(index, t.Var) for index in term.indices):
        term = term.family
    if isinstance(term, t.Var) and (variable := named(term.name, variables)):  # now that its macros are expanded
        return variable, ()
    same = {v: own[v.name] for v in t.variables(term, *assumptions) if v.name in own}
    renamed = [t.instantiate(relation, same) for relation in assumptions]
    return t.instantiate(term, same), tuple(found for found in renamed if isinstance(found, t.Relation))


def self_contained(latex: str, given: Sequence[str], file: File) -> tuple[str, list[str]]:
    """An expression and directives that mean the same without the file."""
    if file is None:
        right = _sides(latex, given)[1]
        return right, with_reals_declared(right, given)
    quoted = quote(latex, given, file)
    return spelled_out(quoted.term, quoted.assumptions)


def spelled_out(
    term: t.Term, assumptions: Sequence[t.Relation], undeclared: Container[str] | None = None
) -> tuple[str, list[str]]:
    """LaTeX and directives that read back as the term. With `undeclared`, only those names are declared."""
    term = _with_calls_unfolded(term)
    unknowns = [variable for part in term.walk() if isinstance(part, t.Optimum) for variable in part.variables]
    variables = t.variables(term, *assumptions, *unknowns)
    sizes = {size for variable in variables for part in variable.dims for size in part.free}
    sizes |= {size for variable in variables for axis in variable.over if axis.high for size in axis.high.free}
    known = [declaration(v) for v in variables if v not in sizes and (undeclared is None or v.name in undeclared)]
    names = [part for part in term.walk() if isinstance(part, t.Named)]
    names.sort(key=lambda part: len(list(part.walk())))  # each after those that it uses
    known += [f"let {part.name} = {t.to_latex(part.value)}" for part in names]
    return t.to_latex(term), known + [f"assume {t.to_latex(relation)}" for relation in assumptions]


def _with_calls_unfolded(term: t.Term, bound: frozenset[t.Var] = frozenset()) -> t.Term:
    """Only a name that means one thing throughout can be defined by a directive."""
    if isinstance(term, t.Named) and ("(" in term.name or term.free & bound):
        return _with_calls_unfolded(term.value, bound)
    own = term.variables if isinstance(term, t.Optimum) else (term.variable,) if isinstance(term, t.Binder) else ()
    return term.map(lambda child: _with_calls_unfolded(child, bound | set(own)))


def _sides(latex: str, given: Sequence[str]) -> tuple[str, str]:
    """The left side of a pasted equation and its value. Of an expression, nothing and itself."""
    with suppress(ValueError):
        read(latex, with_reals_declared(latex, given))
        return "", latex
    formula = formula_document(latex).items[-1]
    assert isinstance(formula, Formula)
    try:
        (chain,) = split_chains(formula.tokens)
    except (ParseError, ValueError):
        return "", latex
    side = value_side([texts(side) for side in chain.sides], [sign.text for sign in chain.signs])
    if side is None:
        raise ValueError(f"“{latex}” does not give a value: it is a condition, an inequality or an approximation")

    def written(place: int) -> str:
        tokens = [token for word in chain.sides[place] for token in formula.tokens[word.start : word.end]]
        return latex[min(x.start for x in tokens) : max(x.end for x in tokens)] if tokens else ""

    return written(0) if side else "", written(side)
