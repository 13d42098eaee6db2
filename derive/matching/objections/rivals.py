"""The relation is more likely about another of the results that the text calls up."""

from __future__ import annotations

from collections.abc import Iterator

from derive.matching.candidates import Candidate, Fit
from derive.matching.heads import name_on
from derive.matching.letters import base_of
from derive.matching.objections.model import is_stated
from derive.matching.patterns import Pattern
from derive.matching.prospects import prospects_of
from derive.matching.quantities import Likeness, is_usual_name, likeness_at_most
from derive.matching.renaming import renamings
from derive.matching.sketches import glance_at
from derive.matching.weights import size_of

_SHORT = 8  # parts


def other_quantities(candidate: Candidate) -> Iterator[Fit]:
    """Its left side is the usual name of another quantity of the same model, or is the word for another result."""
    own = name_on(candidate.left)
    for _, other, _ in prospects_of(candidate.mentions) if candidate.likeness is Likeness.POSSIBLE else ():
        is_rival = _share_a_model(candidate.pattern, other) or (own and own.name.is_word)
        if is_rival and is_usual_name(candidate.left, other):
            yield Fit.DOUBTFUL


def other_laws(candidate: Candidate) -> Iterator[Fit]:
    """A short formula for a quantity of one law says little once the text has gone on to another."""
    own, nearness = candidate.pattern.laws, candidate.recalled.of_law
    if size_of(candidate.entry.form) > _SHORT or not own or nearness is None:
        return
    is_displaced = any(
        (other.of_law or 0) > nearness
        and own.isdisjoint(pattern.laws)
        and likeness_at_most(candidate.left, pattern) == candidate.likeness
        for other, pattern, _ in prospects_of(candidate.mentions)
    )
    if not nearness:
        yield Fit.CONTRADICTED if is_displaced else Fit.DOUBTFUL
    elif is_displaced:
        yield Fit.DOUBTFUL


def other_letters(candidate: Candidate) -> Iterator[Fit]:
    """P + K S K^T is H P H^T + R under a renaming, but it has the very letters of P - K S K^T."""
    letters = sorted(map(base_of, candidate.written.letters))
    if letters == sorted(map(base_of, candidate.entry.letters)) or is_stated(candidate):
        return
    least, is_long = max(candidate.likeness, Likeness.TELLING), len(letters) > 2
    glance = glance_at(candidate.written.form)
    for _, other, _ in prospects_of(candidate.mentions):
        if (
            (is_long or _share_a_model(candidate.pattern, other))
            and other.sketch.may_have_value(glance)
            and (likeness_at_most(candidate.left, other) or 0) >= least
            and letters == sorted(map(base_of, other.expressions[0].letters))
            and not any(renamings(other.expressions[0], candidate.entry))
        ):
            is_theorem = other.result is not candidate.pattern.result and not other.is_convention
            yield Fit.CONTRADICTED if is_long and is_theorem else Fit.DOUBTFUL
            return


def _share_a_model(one: Pattern, other: Pattern) -> bool:
    """The phrases of its model come last in those of a result."""
    return one.result.called[-1] == other.result.called[-1]
