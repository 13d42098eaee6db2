"""How much speaks for a relation being meant as a result: the text, the left side, the size and the letters."""

from __future__ import annotations

from functools import lru_cache

from derive.context.facts import Nearness, Recalled
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import operands
from derive.matching.candidates import Candidate
from derive.matching.letters import base_of
from derive.matching.patterns import Pattern
from derive.matching.quantities import Likeness

FAR_MORE = 2  # than speaks for a rival
SEVERAL = 3  # letters
_SHORT = 5  # parts
TO_VOUCH = 3
# For an alarm. An edit that could also undo a deliberate variant needs more than a keystroke does.
FOR_KEYSTROKES, FOR_OTHERS = 4, 5


def weight_of(candidate: Candidate) -> int:
    size = min(size_of(candidate.entry.form), size_of(candidate.written.form))
    naming = weight_of_naming(candidate.recalled, candidate.pattern)
    return naming + candidate.likeness + weight_of_size(size) + weight_of_letters(candidate)


def weight_for_alarm(candidate: Candidate) -> int:
    """In letters that are all the author's own, a short formula is a keystroke from some result by chance."""
    weight = weight_of(candidate)
    is_own = not weight_of_letters(candidate) and candidate.likeness is not Likeness.SPELT_OUT
    return weight - (is_own and size_of(candidate.written.form) <= _SHORT)


def weight_of_letters(candidate: Candidate) -> int:
    """One point if most are the library's own, and another if several are and no other."""
    same, count = sum(base_of(letter) == base_of(image) for letter, image in candidate.pairs), len(candidate.pairs)
    is_telling = candidate.likeness >= Likeness.TELLING
    return (2 * same >= count and same >= min(2, count) > 0) + (is_telling and same == count >= SEVERAL)


def weight_to_vouch(pattern: Pattern, likeness: Likeness) -> int:
    """A derived result needs more where the left side does not say what it is."""
    return TO_VOUCH + (likeness is Likeness.POSSIBLE and not pattern.is_convention)


def weight_of_naming(recalled: Recalled, pattern: Pattern) -> int:
    """A law says which result is meant as well as a name does, but for the normal, which is everywhere."""
    by_law = (recalled.of_law or 0) >= Nearness.NEAR and "N" not in pattern.laws
    return (recalled.nearness >= Nearness.CHAPTER) + (recalled.by_name or by_law)


def weight_of_size(size: int) -> int:
    return (size >= 2) + (size >= 4) + (size >= 8) + (size >= 16) - 1


@lru_cache(maxsize=4096)
def size_of(form: Form) -> int:
    return sum(not isinstance(part, f.Times | f.Mul | f.Add) for part in operands(form))
