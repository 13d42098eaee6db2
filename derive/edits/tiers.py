"""The small edits that undo the slips people really make, in tiers from the commonest down."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.edits import brackets, factors, names, numbers, repeats, scripts, signs, terms
from derive.edits.sides import Side
from derive.edits.slips import Slip

Kind = Callable[[Side], Iterator[Slip]]
Tier = tuple[Kind, ...]

KEYSTROKES: Tier = (signs.flipped, numbers.digit)
SIGNS: Tier = (signs.flipped,)
DOTS: Tier = (signs.flipped, signs.before_dots)
MINUS: Tier = (signs.lost_minus,)
POWERS: Tier = (scripts.exponent, factors.two)
COEFFICIENTS: Tier = (factors.two,)
OPERATORS: Tier = (terms.doubled_function, terms.big_operator, signs.missing, signs.stray, scripts.prime)
SCRIPTS: Tier = (scripts.moved_transpose, scripts.transpose, names.other_index, names.lost_index)
NAMES: Tier = (names.other_name, names.swapped)
FROM_NOWHERE: Tier = (names.number_for_name,)
COUNTS: Tier = (factors.missing,)
LOST: Tier = (factors.lost_name,)
OWN_FACTORS: Tier = (factors.own_name,)
REPEATS: Tier = (repeats.repeated,)
STRANGERS: Tier = (names.other_call, names.other_name, names.number_for_name)
SHAPES: tuple[Tier, ...] = (
    (scripts.transpose, scripts.moved_transpose),
    (repeats.repeated,),
    (factors.stray,),
    (names.other_name,),
)
FACTORS: Tier = (
    factors.imaginary_unit,
    factors.lost_inverse,
    factors.missing,
    factors.stray,
    factors.order,
    factors.inverted,
    numbers.off_by_one,
)
# These make too many false relations true to be evidence of a slip. They only mend one that is known to be false.
BOLD: tuple[Tier, ...] = (
    (numbers.limit, terms.stray, terms.wrapped, factors.any_name, names.any_value),
    (terms.missing,),
    (signs.wrong_way, signs.only_a_bound),
)
STRICTNESS: Tier = (signs.too_strict,)
BRACKETS: Tier = (brackets.unmatched,)
