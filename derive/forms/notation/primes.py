"""A prime: a transpose, a derivative, or part of a name."""

from __future__ import annotations

from itertools import pairwise

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import PRIME, name
from derive.forms.notation.resolver import Resolver, Words
from derive.forms.queries import is_matrix_like, is_plain, names_in, operands
from derive.syntax import vocabulary as v

_OF_MATRICES = frozenset({"E", r"\mathbb{E}", r"\mathrm{E}", r"\operatorname{tr}"})
_USUAL_VARIABLES = tuple(map(f.symbol, "xtz"))


def primed_name(resolve: Resolver, symbol: f.Symbol) -> Form:
    letter, known = symbol.name, resolve.notation
    if letter in known.declared - known.functions and letter.labelled(PRIME) not in known.declared:
        return f.Transpose(symbol)
    usual = known.conventional and has_gram_product(resolve.words)
    if usual or ((letter.is_bold or letter.is_capital) and resolve.chosen(Choice.PRIMES_TRANSPOSE)):
        return f.Transpose(symbol)
    return f.Symbol(letter.labelled(PRIME), symbol.scripts)


def primed_bracket(resolve: Resolver, value: Form) -> Form:
    """`(x^2)'` is a derivative, but `(x - m)'` is more often a transpose."""
    letters = {part for part in operands(value) if is_plain(part)}
    functions = {letter.name for letter in letters} & (conventions.FIELDS | conventions.FUNCTIONS)
    if functions and all(letter.labelled(PRIME) in resolve.notation.bare for letter in functions):  # (uv)' = u'v + uv'
        is_plain_rule = not is_matrix_like(value) and not any(letter.name.order for letter in letters)
        if is_plain_rule and not resolve.chosen(Choice.PRIMED_BRACKETS):
            return f.Derivative(
                value, (next((x for x in _USUAL_VARIABLES if x in letters), _USUAL_VARIABLES[0]),), partial=False
            )
    variable = next((x for x in _USUAL_VARIABLES if x in letters), letters.pop() if len(letters) == 1 else None)
    if not variable or is_matrix_like(value):
        return f.Transpose(value)
    if len(names_in(value).intersection(conventions.VARIABLES)) > 1:  # either may be a function of the other
        return f.Transpose(value) if not any(map(_is_curved, operands(value))) else f.Opaque("(#)'", (value,))
    around = [part for part in operands(value) if variable in part.walk()]
    curved = any(map(_is_curved, around))
    if curved or any(isinstance(part, f.Call | f.Div) for part in around) != resolve.chosen(Choice.PRIMED_BRACKETS):
        return f.Derivative(value, (variable,), partial=False, primed=True)
    return f.Transpose(value)


def _is_curved(part: Form) -> bool:
    """As x², 1/x and f(x) g(x) are. These are numbers, which nobody transposes."""
    match part:
        case f.Div(_, denominator):
            return isinstance(denominator, f.Symbol) and denominator.name in conventions.VARIABLES
        case f.Mul(factors):
            return sum(isinstance(factor, f.Call) for factor in factors) > 1
    return isinstance(part, f.Pow | f.Apply | f.Log | f.Derivative)


def shown_choices(*sides: Words) -> frozenset[Choice]:
    """The X' of `X'X b = X'y` is a transpose on both sides."""
    return frozenset([Choice.PRIMES_TRANSPOSE] * any("'" in side and has_gram_product(side) for side in sides))


def has_gram_product(words: Words) -> bool:
    """`X'X`, `x'Ax` and `E[uu']` show that the author transposes with a prime."""
    for place in range(1, len(words) - 1):
        letter, mark, factor = words[place - 1 : place + 2]
        before_matrix = mark == "'" and v.is_name(letter) and (name(factor).is_capital or name(factor).is_bold)
        is_doubled = mark == "'" and v.is_name(letter) and letter in (words[max(place - 2, 0) : place - 1] + (factor,))
        if is_doubled and not _OF_MATRICES.isdisjoint(words[:place]):  # elsewhere y y' is of a differential equation
            return True
        if before_matrix and any(a == letter and b not in ("'", "(") for a, b in pairwise((*words[place:], ""))):
            return True
    return False
