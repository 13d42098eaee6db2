"""A sum, an integral or an expectation runs over something else, which its value does not show."""

from __future__ import annotations

from collections.abc import Iterator

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.queries import find, is_whole, names_in, operands
from derive.matching.candidates import Candidate, Fit, same_value
from derive.matching.letters import base_of


def limits(candidate: Candidate) -> Iterator[Fit]:
    """Limits that the author writes must be the result's, as far as they are numbers or letters of the value."""
    ours = find(f.Binder, candidate.pattern.quantity, candidate.entry.form)
    used = set(candidate.renaming.values())
    for binder in find(f.Binder, candidate.left, candidate.written.form):
        alike = [own for own in ours if type(own) is type(binder)]
        if binder.region and r"\ne" in binder.region.text and not any(own.region for own in alike):
            yield Fit.DOUBTFUL
        if not alike and any(map(_counts, ours)):
            yield Fit.CONTRADICTED  # only a sum over a family may be written as an integral
        if not alike or not binder.low or not binder.high:
            continue
        is_free = used.isdisjoint(binder.high.walk()) and bool(names_in(binder.high) - conventions.CONSTANTS)
        if not any(_same_limits(candidate, own, binder, is_free) for own in alike):
            yield Fit.DOUBTFUL


def _counts(binder: f.Binder) -> bool:
    """Its variable stands for a number, and not just for an outcome as in p(x)."""
    outcomes = [part for call in find(f.Call, binder.body) for part in call.arguments]
    return operands(binder.body).count(binder.variable) > outcomes.count(binder.variable)


def _same_limits(candidate: Candidate, ours: f.Binder, theirs: f.Binder, is_free: bool) -> bool:
    assert theirs.low and theirs.high
    if not ours.low or not ours.high:
        return True
    counts_only = isinstance(ours, f.Sum | f.Product) and ours.variable not in find(f.Symbol, ours.body)
    if counts_only:
        same = same_value(candidate, f.less(ours.high, ours.low), f.less(theirs.high, theirs.low))
        return same or (same is None and (is_free or is_whole(theirs.high) or theirs.high == f.INFINITY))
    low, high = same_value(candidate, ours.low, theirs.low), same_value(candidate, ours.high, theirs.high)
    return low is not False and (high or (high is None and is_free))


def measures(candidate: Candidate) -> Iterator[Fit]:
    """An expectation under q is none under p."""
    ours, theirs = (find(f.Expect, expression.form) for expression in (candidate.entry, candidate.written))
    functions = {base_of(letter): base_of(image) for letter, image in candidate.pairs if base_of(letter) in ("p", "q")}
    for own, other in zip(ours, theirs, strict=False):
        under = [image for letter, image in functions.items() if letter in own.measure.replace(r"\p", "")]
        named = [image for image in functions.values() if image in other.measure.replace(r"\p", "")]
        if len(ours) == len(theirs) and under and named and under != named:
            yield Fit.DOUBTFUL
