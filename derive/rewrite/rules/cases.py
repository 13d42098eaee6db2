"""Results that depend on where a parameter lies."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.rewrite.arranging import everywhere, visible_parts
from derive.rewrite.rule import Applied, Context, Made, rule
from derive.rewrite.rules.integrals import Kink, split_range

Row = tuple[tuple[t.Relation, ...], t.Term]
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}
_MOST_TESTS = 5


def _cases(rows: list[Row]) -> t.Term:
    if len(rows) == 1:
        return rows[0][1]
    return t.Cases((*[tests for tests, _ in rows[:-1]], ()), tuple(value for _, value in rows))


@rule("distinguish where $<point>$ lies")
def by_position(term: t.Term, context: Context) -> Made:
    """The integrand changes its formula at a point that may lie outside the range."""
    if not isinstance(term, t.Integral) or not (kink := Kink.of(term, context)):
        return None
    point, low, high = kink.point, term.low, term.high
    is_above_low = low == t.MINUS_INFINITY or context.holds(point, ">=", low)
    is_below_high = high == t.INFINITY or context.holds(point, "<=", high)
    if is_above_low and is_below_high:
        return None
    rows: list[Row] = []
    if not is_above_low:
        rows.append(((t.Relation("<", point, low),), kink.right_part(low, high)))
    if not is_below_high:
        rows.append(((t.Relation(">", point, high),), kink.left_part(low, high)))
    rows.append(((), kink.split()))
    return Applied(_decided(_cases(rows), context), {"point": point})


@rule("")
def over_event(term: t.Term, context: Context) -> Made:
    """A probability is an integral over its event. That makes no step of its own, so no indicator is shown."""
    kink = Kink.of(term, context) if isinstance(term, t.Integral) else None
    if not kink or not isinstance(kink.part, t.Cases) or kink.part.values != (t.ONE, t.ZERO):
        return None
    if any(isinstance(part, t.Integral) for part in context.question.walk()):
        return None
    return by_position.action(term, context) or split_range.action(term, context)


def _opposite(test: t.Relation) -> t.Relation:
    return t.Relation(_OPPOSITE[test.op], test.left, test.right)


def _given(context: Context, *tests: t.Relation) -> Context:
    return replace(context, assumptions=(*context.assumptions, *tests))


def _follows(test: t.Relation, context: Context) -> bool:
    return test in context.assumptions or context.holds(test.left, test.op, test.right)


def _decided(term: t.Term, context: Context) -> t.Term:
    """Without the conditions that the assumptions settle."""

    def pruned(part: t.Term) -> t.Term:
        if not isinstance(part, t.Cases) or part.conditions[-1]:
            return part
        rows: list[Row] = []
        for tests, value in zip(part.conditions, part.values, strict=True):
            if not any(test.op in _OPPOSITE and _follows(_opposite(test), context) for test in tests):
                rows.append((tuple(test for test in tests if not _follows(test, context)), value))
                if not rows[-1][0]:
                    break
        return _cases(rows)

    return everywhere(pruned)(term)


def _tests(term: t.Term) -> list[t.Relation]:
    found = [part for part in visible_parts(term) if isinstance(part, t.Cases) and not part.conditions[-1]]
    return list(dict.fromkeys(test for part in found for tests in part.conditions for test in tests))


def _rows(term: t.Term, context: Context, depth: int) -> list[Row]:
    """The first row whose tests hold counts, so a row need not deny those above it."""
    tests = _tests(term := _decided(term, context))
    if not tests or not depth:
        return [((), context.simplified(term))]
    test = tests[0]
    yes, no = (_rows(term, _given(context, side), depth - 1) for side in (test, _opposite(test)))
    if yes == no:
        return no
    return [(own if _follows(test, _given(context, *own)) else (test, *own), value) for own, value in yes] + no


@rule("collect the cases")
def one_table(term: t.Term, context: Context) -> Made:
    count = sum(isinstance(part, t.Cases) for part in visible_parts(term))
    tests = _tests(term)
    if count <= isinstance(term, t.Cases) or not 0 < len(tests) <= _MOST_TESTS:
        return None
    if any(test.op not in _OPPOSITE or not test.free <= term.free for test in tests):
        return None
    if any(isinstance(part, t.Expect | t.Covariance | t.Binder) and _tests(part) for part in visible_parts(term)):
        return None
    return _cases(_rows(term, context, len(tests)))
