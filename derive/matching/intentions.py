"""Whether what looks like a slip may be the author's own variant: another scale, sign or parameter."""

from __future__ import annotations

import re

from derive.context.phrases import roots_of, words_of
from derive.edits.slips import Slip
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.queries import find, has, names_in, operands
from derive.matching.candidates import Candidate, definitions_of
from derive.matching.heads import head_of, name_on
from derive.matching.kinship import stem
from derive.matching.letters import Lettering, Style, base_of, is_deviation
from derive.matching.objections.model import stated_letters
from derive.matching.prospects import prospects_of
from derive.matching.quantities import Likeness, is_rule
from derive.matching.relations import LABEL, Relation
from derive.matching.renaming import Expression, generic_point, renamings
from derive.matching.values import Values
from derive.matching.weights import FOR_OTHERS, weight_of
from derive.matching.writings import expressions_of, tidied

_WORD = re.compile(r"[A-Za-z][a-z]{3,}")
_ANY_LOSS = "loss cost error risk objective"
_COUNTS = (f.symbol("n"), f.symbol("N"))


def may_be_meant(slip: Slip, written: Relation, mended: Relation, candidate: Candidate) -> bool:
    if written.sign != mended.sign:
        return False
    if _is_value_of_rule(written.right, candidate) or _is_another_power(written.right, mended.right, candidate):
        return True
    if _has_negated_letter(written.right, mended.right, candidate) or _names_another_quantity(candidate):
        return True
    return _is_another_parameter(written, mended, candidate) or _is_another_scale(slip, written, mended, candidate)


def brings_a_stranger(written: Relation, candidate: Candidate) -> bool:
    """Any letter would do for a factor that is 1 here. Only the result's own is evidence that one was lost."""
    parts = operands(written.left, written.right)
    present = set(map(base_of, (*written.left.walk(), *parts)))
    return any(
        base_of(image) not in (base_of(letter), *present)
        for letter, image in candidate.pairs
        if not _is_stated(image, candidate)
    )


def is_by_chance(written: Relation, mended: Relation) -> bool:
    """The edit makes the formula cancel down to a short result, transposes an adjoint, or brings in its own name."""
    if _cancelling(mended.right) > _cancelling(written.right):
        return True
    if len(_starred_transposes(mended.right)) > len(_starred_transposes(written.right)):
        return True
    is_of_slope = any(name.order for name in names_in(written.left)) or has(written.left, f.Slope)
    if is_of_slope and has(written.right, f.Slope) and not has(mended.right, f.Slope):
        return True  # it applies the result to a derivative
    own = name_on(written.left)
    return own not in find(f.Symbol, written.right) and own in find(f.Symbol, mended.right)


def _starred_transposes(side: Form) -> list[f.Transpose]:
    turned = (part for part in find(f.Transpose, side) if isinstance(part.operand, f.Symbol))
    return [part for part in turned if any(name.labels for name in names_in(part.operand))]


def _cancelling(side: Form) -> int:
    """How many of its fractions are a power over its own base."""
    return sum(
        isinstance(part.numerator, f.Pow) and part.numerator.base == part.denominator for part in find(f.Div, side)
    )


def _names_another_quantity(candidate: Candidate) -> bool:
    """Its left side is a word, such as "bias", by which nobody calls the result."""
    head, result = head_of(candidate.left), candidate.pattern.result
    if not head or candidate.left == LABEL or candidate.likeness is not Likeness.POSSIBLE:
        return False
    known = roots_of(words_of(" ".join((result.title, *result.called, _ANY_LOSS))))
    return bool(_WORD.fullmatch(head.letter)) and known.isdisjoint(roots_of(words_of(head.letter)))


def _is_stated(letter: Form, candidate: Candidate) -> bool:
    own = name_on(candidate.left)
    return stem(letter) in stated_letters(candidate) or (own is not None and base_of(own) == base_of(letter))


def _has_negated_letter(written: Form, mended: Form, candidate: Candidate) -> bool:
    """It is the result for -a in place of a, and the author's model has a with that sign."""
    negated = {symbol for symbol, side in candidate.mentions.negated if tidied(side) != written}
    if any(_has_positive_kernel(value) for part in operands(written) for value in definitions_of(candidate, part)):
        negated |= set(map(f.Symbol, conventions.IMAGINARY_UNITS))
    lettering = Lettering((written, mended), Style())
    one, other = Expression(written, lettering), Expression(mended, lettering)
    point = generic_point(tuple(dict.fromkeys((*one.letters, *other.letters))))
    for letter in point.keys() & negated:
        value, expected = one.at(point), other.at(point | {letter: -point[letter]})
        if value is not None and expected is not None and Values({}).agree(value, expected):
            return True
    return False


def _has_positive_kernel(transform: Form) -> bool:
    """It is defined with e^{iωt}, so that every i of its theorems has the other sign."""
    powers = (power for binder in find(f.Binder, transform) for power in operands(binder.body))
    exponents = (power.children[-1] for power in powers if isinstance(power, f.Pow | f.Apply))
    return any(names_in(own) & conventions.IMAGINARY_UNITS and not has(own, f.Neg) for own in exponents)


def _is_another_power(written: Form, mended: Form, candidate: Candidate) -> bool:
    """A name that says nothing may stand for the result's inverse, square or root."""
    is_upturned = isinstance(written, f.Div) and mended == f.Div(written.denominator, written.numerator)
    is_upturned |= isinstance(written, f.Pow) and isinstance(mended, f.Pow) and written.base == mended.base
    is_whole = is_upturned or written in mended.children or mended in written.children
    return is_whole and candidate.likeness is Likeness.POSSIBLE


def _is_value_of_rule(value: Form, candidate: Candidate) -> bool:
    """The author names the right side of one of the result's rules, and we can't tell whether the name is its left."""
    if candidate.likeness is Likeness.SPELT_OUT:
        return False
    own = (pattern for _, pattern, _ in prospects_of(candidate.mentions) if pattern.result is candidate.pattern.result)
    entries = (entry for pattern in own if is_rule(pattern) for entry in pattern.expressions)
    return any(any(renamings(entry, written)) for entry in entries for written in expressions_of(value))


def _is_another_parameter(written: Relation, mended: Relation, candidate: Candidate) -> bool:
    """The edit inverts or squares a letter that stands once and is not the result's: a precision for a variance."""
    changed = {power.base for power in set(find(f.Pow, written.right)) ^ set(find(f.Pow, mended.right))}
    once = [letter for letter in changed if len(changed) == 1 and list(operands(written.right)).count(letter) == 1]
    others = [image for letter, image in candidate.pairs if base_of(letter) != base_of(image) and image in once]
    return any(not _has_one_meaning(image) for image in others) and candidate.likeness is not Likeness.SPELT_OUT


def _has_one_meaning(letter: Form) -> bool:
    """σ is a deviation, N a count and Δx a step, whoever writes them."""
    return (
        is_deviation(letter) or letter in _COUNTS or (isinstance(letter, f.Symbol) and letter.name in conventions.SMALL)
    )


def _is_another_scale(slip: Slip, written: Relation, mended: Relation, candidate: Candidate) -> bool:
    """A loss may be defined with any constant factor and with either sign, and an estimate with n or n - 1."""
    ratio = _constant_ratio(written, mended.right) if candidate.likeness is not Likeness.SPELT_OUT else None
    is_of_one_term = slip.splices[0].pieces in (("+",), ("-",))
    if ratio is None or abs(ratio - 1) < 1e-6 or (is_of_one_term and abs(ratio + 1) > 1e-6):
        return False
    has_one_sign = candidate.recalled.by_name or not candidate.pattern.is_convention
    if candidate.likeness is Likeness.TELLING and has_one_sign and abs(ratio + 1) < 1e-6:
        return False
    is_by_count = abs((_constant_ratio(written, mended.right, count=7) or 0) - ratio) > 1e-6
    return candidate.pattern.is_convention or is_by_count or weight_of(candidate) < FOR_OTHERS


def _constant_ratio(relation: Relation, mended: Form, count: int = 5) -> complex | None:
    """Of its value to the mended one, if that depends on nothing but the count of what it averages."""
    written, own = relation.right, name_on(relation.left)
    is_average = own is not None and is_deviation(own)
    lettering = Lettering((written, mended), Style())
    one, other = Expression(written, lettering), Expression(mended, lettering)
    letters = tuple(dict.fromkeys((*one.letters, *other.letters)))
    limits = [total.high for total in find(f.Sum, written) if total.high]
    counts = dict.fromkeys((*limits, *_COUNTS * bool(is_average or has(written, f.Sum))), complex(count))
    ratios = []
    for order in (letters, letters[::-1], (f.ONE, *letters)):
        point = generic_point(order) | counts
        above, below = one.at(point), other.at(point)
        if above is None or not below:
            return None
        ratios.append(above / below)
    return ratios[0] if all(abs(ratio - ratios[0]) < 1e-6 for ratio in ratios) else None
