"""What may speak against a candidate, though its value agrees: a renaming can hide a wrong letter."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from derive.matching.candidates import Candidate, Fit
from derive.matching.objections import kinds, model, names, ranges, rivals, shapes

_CHECKS: tuple[Callable[[Candidate], Iterable[Fit]], ...] = (
    *(kinds.deviations, kinds.kinds),
    *(model.defined_letters, model.chosen_definitions, model.stated_laws, model.described_roles),
    *(
        names.differences,
        names.means,
        names.block_labels,
        names.times,
        names.steps,
        names.recurrence,
        names.crossed_letters,
    ),
    *(names.accents, names.capitals, names.words, names.other_subject),
    *(ranges.limits, ranges.measures),
    shapes.shapes,
    *(rivals.other_quantities, rivals.other_laws, rivals.other_letters),
)


def fit_of(candidate: Candidate) -> Fit:
    """The worst that any check finds."""
    found = Fit.AGREES
    for check in _CHECKS:
        if (found := min((found, *check(candidate)))) is Fit.CONTRADICTED:
            break
    return found
