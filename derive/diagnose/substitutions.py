"""Steps that do nothing but use a fact about one name. Nobody copies a row just to repeat it, so the change is meant.

`E[m^2] h = E[m] h` says that m is 0 or 1, whether or not the words do. Beside other work it would be a lost square.
"""

from __future__ import annotations

from contextlib import suppress

from derive.context.links import Link
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.queries import difference, find, signed_terms, variables_of


def only_substitutes(link: Link) -> bool:
    """A substitution that the notes define is not among them, since we can check it."""
    if link.stands_alone or link.claimed or link.sign != "=":
        return False
    with suppress(ReadingError):
        old, new = difference(*link.sides())
        known = {name for found in link.scope.definitions if found.subject for name in variables_of(found.subject)}
        names = frozenset().union(*map(variables_of, old))
        is_open = bool(names - conventions.IMAGINARY_UNITS) and names.isdisjoint(known)
        is_replaced = len(old) == 1 and new != (f.Neg(old[0]),) and (_is_atom(old[0]) or _is_lowered(old[0], new))
        return is_open and (is_replaced or (not new and not _stays(old, link.sides()[1])))
    return False


def _stays(dropped: tuple[Form, ...], rest: Form) -> bool:
    """`a - b - b + b` has not lost its -2b on the way to `a + b`: like terms were collected, and wrongly."""
    kept = {term for total in (rest, *find(f.Add, rest)) for _, term in signed_terms(total)}
    return any(term in kept for part in dropped for _, term in signed_terms(part))


def _is_atom(form: Form) -> bool:
    """x, x², or ‖x‖²."""
    match form:
        case f.Pow(base, f.Number()) | f.Norm(base) | f.Bars(base):
            return _is_atom(base)
    return isinstance(form, f.Symbol)


def _is_lowered(old: Form, new: tuple[Form, ...]) -> bool:
    if not isinstance(old, f.Pow) or old.exponent != f.TWO or len(new) != 1:
        return False
    base, lowered = (part.operand if isinstance(part, f.Bars) else part for part in (old.base, new[0]))
    return base == lowered
