"""Sizes such as 784 are too large for the evaluator. The code is written and tested with a letter in their place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from derive import terms as t
from derive.derivation.quotation import Quotation
from derive.terms.base import map_terms

_LARGEST_TESTED = 12


def with_letters(quoted: Mapping[str, Quotation]) -> tuple[Mapping[str, Quotation], dict[t.Var, int]]:
    """The formulas, and the number for which each new letter stands."""
    variables = t.variables(*[found.term for found in quoted.values()])
    sizes = [size for variable in variables for size in (*variable.dims, *[axis.high for axis in variable.over])]
    large = {size: int(size.value) for size in sizes if isinstance(size, t.Num) and size.value > _LARGEST_TESTED}
    letters: dict[t.Term, t.Var] = {size: t.size(f"size_{count}") for size, count in large.items()}

    def general(term: t.Term) -> t.Term:
        if isinstance(term, t.Var):
            dims, over = map_terms((term.dims, term.over), general)
            return replace(term, dims=dims, over=over)
        return letters.get(term) or term.map(general)

    def generalised(found: Quotation) -> Quotation:
        relations = tuple(t.Relation(x.op, general(x.left), general(x.right)) for x in found.assumptions)
        return replace(found, term=general(found.term), assumptions=relations)

    try:
        return {key: generalised(found) for key, found in quoted.items()}, {letters[x]: large[x] for x in large}
    except t.ShapeError:  # 785 is 784 + 1 only as a number
        return quoted, {}
