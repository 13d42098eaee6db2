"""Dots: `a_1 + a_2 + ... + a_n` is a sum. A pattern is proposed, and kept if it gives each term that is written."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import BrokenRun
from derive.forms.names import Name
from derive.forms.notation.positions import fingerprint, linear, minus, plus, shifted
from derive.forms.notation.special import unused_index
from derive.forms.queries import all_names, find, is_plain, is_whole, names_in, rewrite

_MAX_HEAD, _MAX_TAIL = 8, 3  # the terms before and after the dots that may belong to the run
_TERMS_OF_SERIES = 3  # it takes so many to show the pattern of a series without a last term
Ends = set[tuple[Form, Form]]
Kind = type[f.Binder]


class Run(NamedTuple):
    """`pattern` with the index going from `first` to `last` by `step`, which is 1 or -1."""

    pattern: Form
    first: Form
    last: Form
    step: int = 1


def contract(written: Sequence[Form], kind: Kind) -> list[Form]:
    """The parts, with each run around dots replaced by one `Sum`, `Product` or `Stack`."""
    if f.DOTS not in written:
        return list(written)
    parts = [part for place, part in enumerate(written) if part != f.DOTS or place == 0 or written[place - 1] != f.DOTS]
    single = {found.name for found in find(f.Symbol, parts[0]) if len(found.scripts) == 1}
    parts = [rewrite(part, lambda inner: _with_one_script(inner, single)) for part in parts]
    parts = _without_general_term(_with_powers_of_t(parts))
    made: f.Binder | None = None
    while f.DOTS in parts:
        gap = parts.index(f.DOTS)
        before, after = parts[:gap], parts[gap + 1 :]
        if kind is f.Sum and not after and made and before[-1] is made and is_plain(made.high):
            return [*before[:-1], replace(made, high=f.INFINITY)]  # the last term was the general one
        index = unused_index(*parts)
        found = next(_runs(before, after, index, kind), None)
        if found is None:
            raise BrokenRun("the pattern behind the dots was not found")
        run, heads, tails = found
        made = _binder(kind, run, index)
        parts[gap - heads : gap + 1 + tails] = [made]
    return parts


def _with_powers_of_t(parts: list[Form]) -> list[Form]:
    """After `(1 + r)^2`, the T of `(1 + r)^T` is no transpose."""
    bases = {power.base for power in find(f.Pow, *parts)}

    def as_power(part: Form) -> Form | None:
        is_power = isinstance(part, f.Transpose) and part.may_be_power and part.operand in bases
        return f.Pow(part.children[0], f.symbol("T")) if is_power else None

    return [rewrite(part, as_power) for part in parts] if bases else parts


def _without_general_term(parts: list[Form]) -> list[Form]:
    """The a_i of `a_1 + ... + a_i + ... + a_n` only shows the pattern."""
    gap = parts.index(f.DOTS)
    if not gap or parts[gap + 2 : gap + 3] != [f.DOTS] or len(parts) < gap + 4:
        return parts
    before, middle, after, index = parts[gap - 1], parts[gap + 1], parts[gap + 3], unused_index(*parts)
    lower, upper = set[tuple[Form, Form]](), set[tuple[Form, Form]]()
    is_one_run = _generalise(before, middle, index, lower) == _generalise(middle, after, index, upper) != index
    is_general = len(lower) == len(upper) == 1 and is_plain(lower.pop()[1])
    return parts[:gap] + parts[gap + 2 :] if is_one_run and is_general else parts


def _runs(before: list[Form], after: list[Form], index: f.Symbol, kind: Kind) -> Iterator[tuple[Run, int, int]]:
    """Each run with how many parts it takes before and after the dots, the widest first."""
    if kind is f.Sum and not after:
        yield from _series(before, index)
    after = after[: after.index(f.DOTS)] if f.DOTS in after else after
    for width in (1, 2, 3) if kind is f.Product else (1,):  # a term of x_1 y_1 ... x_n y_n has two factors
        heads, tails = _grouped(before[len(before) % width :], width), _grouped(after, width)
        for tail in range(min(len(tails), _MAX_TAIL), 0, -1):
            for start in range(max(0, len(heads) - _MAX_HEAD), len(heads)):
                for run in _proposals(heads[start:], tails[tail - 1], index):
                    fits = _gives(run, index, heads[start:], tails[:tail])
                    if fits and not (start and _is_left_out(heads[start - 1], heads[start:], run, index)):
                        yield run, (len(heads) - start) * width, tail * width


def _grouped(factors: list[Form], width: int) -> list[Form]:
    return [f.product(factors[place : place + width]) for place in range(0, len(factors) - width + 1, width)]


def _proposals(heads: list[Form], last: Form, index: f.Symbol) -> Iterator[Run]:
    ends: Ends = set()
    pattern = _generalise(heads[0], last, index, ends)
    if len(ends) == 1:
        low, high = ends.pop()
        shown = len(heads) > 1 or pattern != index or is_whole(low) or is_whole(high) or low in linear(high)
        if shown and all(_is_position(end, in_script=pattern != index) for end in (low, high)):
            step = _direction(low, high)
            yield Run(pattern, low, high, step)
            if len(heads) > 1:
                yield Run(pattern, low, high, -step)
    elif len(ends) > 1 and (moving := _moving_together(heads[0], last, ends, index)):
        yield moving
    if len(heads) > 1:
        yield from _stepping(heads, index)
        # The last term may be the general one, as in 1 + 3 + ... + (2n - 1).
        for letter in map(f.Symbol, sorted(names_in(last) - all_names(heads))):
            for start in (1, 0, 2, 3):
                yield Run(_with(last, letter, index), f.number(start), letter)


def _moving_together(first: Form, last: Form, ends: Ends, index: f.Symbol) -> Run | None:
    """In `x_1 y_n + ... + x_n y_1` and `p(x_2 | x_1) ... p(x_n | x_{n-1})` each place moves equally far."""
    if not all(_is_position(end, in_script=True) for pair in ends for end in pair):
        return None
    rising = sorted((pair for pair in ends if _direction(*pair) > 0 and is_whole(pair[0])), key=repr)
    if not rising:
        return None
    low, high = rising[0]
    steps, length = minus(index, low), linear(minus(high, low))
    places: dict[tuple[Form, Form], Form] = {}
    for start, end in ends:
        if length not in (linear(minus(end, start)), linear(minus(start, end))):
            return None
        places[start, end] = plus(start, steps) if linear(minus(end, start)) == length else minus(start, steps)
    return Run(_generalise(first, last, index, set(), places), low, high)


def _stepping(heads: list[Form], index: f.Symbol) -> Iterator[Run]:
    """The first two terms show the steps, and the last has lost a power: `b_0 z^n + b_1 z^{n-1} + ... + b_n`."""
    ends: Ends = set()
    _generalise(heads[0], heads[1], index, ends)
    steps = {pair: linear(minus(pair[1], pair[0])) for pair in ends}
    if not all(step in ({f.ONE: 1}, {f.ONE: -1}) for step in steps.values()):
        return
    places = {pair: plus(pair[0], index if step[f.ONE] > 0 else f.Neg(index)) for pair, step in steps.items()}
    pattern = _generalise(heads[0], heads[1], index, set(), places)
    for (start, _), step in sorted(steps.items(), key=repr):
        if step[f.ONE] < 0 and names_in(start):  # a power that falls to 1 or to 0
            yield from (Run(pattern, f.ZERO, shifted(start, -end)) for end in (0, 1))


def _direction(first: Form, last: Form) -> int:
    difference = linear(minus(last, first))
    counts = [count for term, count in difference.items() if term != f.ONE] or list(difference.values())
    mixed = bool(counts) and min(counts) < 0 < max(counts)
    return -1 if (is_whole(last) if mixed else sum(counts) < 0) else 1


def _gives(run: Run, index: Form, heads: Sequence[Form], tails: Sequence[Form]) -> bool:
    first, last = fingerprint(run.first), fingerprint(run.last)
    places = [(term, first + run.step * offset) for offset, term in enumerate(heads)]
    places += [(term, last - run.step * offset) for offset, term in enumerate(reversed(tails))]
    return all(fingerprint(run.pattern, {index: place}) == fingerprint(term) for term, place in places)


def _is_left_out(neighbour: Form, heads: list[Form], run: Run, index: f.Symbol) -> bool:
    """In `x_1 + x_3 + ... + x_n` the run from x_3 fits, but x_1 shows that it is not the one meant."""
    if run.pattern == index:
        return len(heads) == 1 or (is_whole(neighbour) and is_whole(heads[0]))
    ends: Ends = set()
    _generalise(run.pattern, neighbour, index, ends)
    return len(heads) == 1 and all(ours == index and _is_position(theirs, True) for ours, theirs in ends)


def _binder(kind: Kind, run: Run, index: Form) -> f.Binder:
    pattern, first, last, step = run
    # The factors of s(s + 1)...(s + n) are a whole number apart, but need not be whole themselves.
    offset = pattern == index and not is_whole(first) and not is_whole(last)
    if not offset and step > 0:
        return kind(index, pattern, first, last)
    if not offset and (kind is f.Sum or (kind is f.Product and pattern == index)):
        return kind(index, pattern, last, first)
    position = plus(first, index) if step > 0 else minus(first, index)
    return kind(index, _with(pattern, index, position), f.ZERO, minus(last, first) if step > 0 else minus(first, last))


def _with(form: Form, letter: Form, value: Form) -> Form:
    def change(part: Form) -> Form | None:
        if isinstance(part, f.Script) and part.value == letter and is_plain(value):
            return f.Script(value.name.latex, value, part.raised)
        return value if part == letter else None

    return rewrite(form, change)


def _is_position(form: Form, in_script: bool) -> bool:
    if isinstance(form, f.Add | f.Neg) or (isinstance(form, f.Mul) and is_whole(form.factors[0])):
        return all(_is_position(child, in_script) for child in form.children)
    return is_whole(form) or (isinstance(form, f.Symbol) and not form.name.is_bold and (in_script or not form.scripts))


def _are_alike(one: Form, other: Form) -> bool:
    """They differ only in their children."""
    if isinstance(one, f.Script) and isinstance(other, f.Script):
        return one.raised == other.raised and bool(one.value and other.value)
    return bool(one.children) and one.construct == other.construct


def _rebuilt(like: Form, children: list[Form], index: f.Symbol) -> Form:
    if isinstance(like, f.Script):
        return f.Script(index.name.latex, children[0], like.raised)
    return like.with_children(children)


def _generalise(
    first: Form, last: Form, index: f.Symbol, ends: Ends, places: Mapping[tuple[Form, Form], Form] = {}
) -> Form:
    """What the two have in common, with the index or its `places` where they differ. `ends` gathers the differences."""
    if first == last:
        return first
    if not _are_alike(first, last):
        ends.add((first, last))
        return places.get((first, last), index)
    pairs = zip(first.children, last.children, strict=True)
    return _rebuilt(first, [_generalise(one, other, index, ends, places) for one, other in pairs], index)


def _with_one_script(symbol: Form, single: set[Name]) -> Form | None:
    """After x_1, the subscript of `x_{10}` is one number."""
    if not isinstance(symbol, f.Symbol) or symbol.name not in single or len(symbol.scripts) < 2:
        return None
    match symbol.scripts:
        case (f.Script(times, f.Number() as multiple), f.Script(count, f.Symbol() as letter, False)):  # x_{2n}
            return f.Symbol(symbol.name, (f.Script(times + count, f.Mul((multiple, letter))),))
    digits = "".join(script.text for script in symbol.scripts)
    return f.Symbol(symbol.name, (f.Script(digits, f.Number(digits)),)) if digits.isdigit() else symbol


def _series(terms: list[Form], index: f.Symbol) -> Iterator[tuple[Run, int, int]]:
    """A series with no last term: its numbers go up in even steps, or each term is a multiple of the one before."""
    if len(terms) < _TERMS_OF_SERIES:
        yield from _discounted(terms, index)
        return
    (one, negative), (other, next_negative) = map(_unsigned, terms[-2:])
    for pattern in filter(None, (_progression(one, other, index), f.Mul((one, f.Pow(_ratio(other, one), index))))):
        pattern = f.Mul((f.Pow(f.MINUS_ONE, index), pattern)) if negative != next_negative else pattern
        pattern = f.Neg(pattern) if negative else pattern
        count = 2  # the index is 0 at the last term but one
        while count < len(terms):
            if fingerprint(pattern, {index: Fraction(1 - count)}) != fingerprint(terms[-count - 1]):
                break
            count += 1
        if count >= max(_TERMS_OF_SERIES, len(terms) - 1):
            yield Run(_from_zero(pattern, index, count - 2), f.ZERO, f.INFINITY), count, 0


def _discounted(terms: list[Form], index: f.Symbol) -> Iterator[tuple[Run, int, int]]:
    """Two terms are enough for `r_1 + g r_2 + ...`."""
    match terms:
        case [f.Symbol() as first, f.Mul((f.Symbol(_, ()) as weight, f.Symbol() as second))] if first != second:
            if member := _progression(first, second, index):
                yield Run(_from_zero(f.Mul((f.Pow(weight, index), member)), index, 0), f.ZERO, f.INFINITY), 2, 0


def _from_zero(pattern: Form, index: Form, earlier: int) -> Form:
    moved = _with(pattern, index, shifted(index, -earlier))
    return rewrite(moved, lambda part: plus(part) if isinstance(part, f.Add) and index in linear(part) else None)


def _unsigned(term: Form) -> tuple[Form, bool]:
    return (term.operand, True) if isinstance(term, f.Neg) else (term, False)


def _ratio(top: Form, bottom: Form) -> Form:
    """Where it is one name, as between x^2 and x, it is that name: x / x would leave out x = 0."""
    value = fingerprint(f.Div(top, bottom))
    return next((part for part in top.walk() if fingerprint(part) == value), f.Div(top, bottom))


def _progression(one: Form, other: Form, index: f.Symbol) -> Form | None:
    """The form that is `one` at 0 and `other` at 1, if they differ only in whole numbers."""
    if one == other:
        return one
    if is_whole(one) and is_whole(other):
        step = f.number(int(other.digits) - int(one.digits))
        return f.Add((index if step == f.ONE else f.Mul((step, index)), one))
    if other == f.Pow(one, f.TWO):
        one = f.Pow(one, f.ONE)
    if not _are_alike(one, other):
        return None
    children = [_progression(a, b, index) for a, b in zip(one.children, other.children, strict=True)]
    return _rebuilt(one, list(filter(None, children)), index) if all(children) else None
