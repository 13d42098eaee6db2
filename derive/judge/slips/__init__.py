"""The small edits that undo the slips people really make, in tiers from the commonest down."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.judge.answers import Slip
from derive.judge.slips import brackets, factors, names, numbers, repeats, scripts, signs, terms
from derive.judge.slips.sides import Side

Kind = Callable[[Side], Iterator[Slip]]

KEYSTROKES: tuple[Kind, ...] = (signs.flipped, numbers.digit)
MINUS: tuple[Kind, ...] = (signs.lost_minus,)
OPERATORS: tuple[Kind, ...] = (terms.doubled_function, terms.big_operator, signs.missing, signs.stray, scripts.prime)
SCRIPTS: tuple[Kind, ...] = (scripts.exponent, scripts.transpose, names.other_index, names.lost_index)
NAMES: tuple[Kind, ...] = (names.other_name, names.swapped)
LOST: tuple[Kind, ...] = (factors.lost_name,)
REPEATS: tuple[Kind, ...] = (repeats.repeated,)
STRANGERS: tuple[Kind, ...] = (names.other_call, names.other_name)
SHAPES: tuple[tuple[Kind, ...], ...] = (
    (scripts.transpose,),
    (repeats.repeated,),
    (factors.stray,),
    (names.other_name,),
)
FACTORS: tuple[Kind, ...] = (
    factors.lost_inverse,
    factors.missing,
    factors.stray,
    factors.order,
    factors.inverted,
    numbers.off_by_one,
)
# These make too many false relations true to be evidence of a slip. They only mend one that is known to be false.
BOLD: tuple[tuple[Kind, ...], ...] = (
    (numbers.limit, terms.stray, terms.wrapped, factors.any_name, names.any_value),
    (terms.missing,),
    (signs.wrong_way, signs.only_a_bound),
)
STRICTNESS: tuple[Kind, ...] = (signs.too_strict,)
BRACKETS: tuple[Kind, ...] = (brackets.unmatched,)
