"""Readings under which a relation holds, but a wrong line would hold for the same reason."""

from __future__ import annotations

from collections.abc import Callable

from derive.context.links import Link
from derive.diagnose.convenience import against_text, as_numbers, examples, held_fixed, idle_marks, optima, vacuity
from derive.diagnose.trials import Convenience, Trials
from derive.elaborate.recipes import Mode, Reading
from derive.forms.choices import Choice

# Each of these makes many a common mistake true: with f a factor, f(x + y) = f(x) + f(y).
_CONVENIENT = frozenset({Choice.OTHER_CALLS, Choice.D_IS_A_NUMBER, Choice.RAISED_INDICES, Choice.SHORT_DENOMINATOR})


def _is_groundless(_: Link, reading: Reading) -> bool:
    return bool(reading.excuses or reading.choices & _CONVENIENT)


def _is_unsettled(_: Link, reading: Reading) -> bool:
    premise = reading.recipe.premise
    return reading.recipe.mode is Mode.BACKWARD and premise is not None and not premise.property.settles


_SIGNS: dict[Convenience, tuple[Callable[[Link, Reading], bool], ...]] = {
    Convenience.CHOICE: (_is_groundless, vacuity.vanishes_by_harmonics, vacuity.swallows_factor),
    Convenience.UNSETTLED: (_is_unsettled,),
    Convenience.STATIONARY: (optima.may_be_other_point,),
    Convenience.HELD_FIXED: (
        held_fixed.loses_derivative,
        held_fixed.fixes_what_varies,
        held_fixed.fixes_state_variable,
        held_fixed.ignores_formula,
    ),
    Convenience.IDLE_MARK: (idle_marks.blurs_distinction, idle_marks.idles_prime),
    Convenience.NUMBERS: (
        as_numbers.commutes_capitals,
        as_numbers.reorders_cross_product,
        as_numbers.takes_matrix_for_number,
        as_numbers.takes_vector_for_number,
        as_numbers.unfolds_matrix_to_number,
    ),
    Convenience.REAL: (against_text.takes_amplitude_for_real,),
    Convenience.CONTINUITY: (idle_marks.assumes_continuity,),
    Convenience.AGAINST_TEXT: (
        as_numbers.takes_matrix_for_square,
        against_text.takes_negative_for_positive,
        against_text.takes_complex_for_real,
        against_text.takes_random_for_count,
        against_text.takes_divergent_for_convergent,
    ),
    Convenience.ROW: (as_numbers.takes_matrix_for_row,),
    Convenience.EARLIER_LINES: (examples.needs_example, examples.needs_old_case, vacuity.joins_cases),
}


def convenience_of(trials: Trials, reading: Reading, is_proved: bool) -> Convenience | None:
    link = trials.link
    for convenience, signs in _SIGNS.items():
        if any(shows(link, reading) for shows in signs):
            return convenience
    if examples.hides_slip(trials, reading):
        return Convenience.EARLIER_LINES
    if not is_proved and vacuity.misses_case(reading):
        return Convenience.UNTRIED
    return Convenience.VACUOUS if vacuity.is_vacuous(link, reading, is_proved) else None
