"""What a brace under a part of a formula says of that part: that it vanishes, or the name by which it will go."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.context import facts
from derive.context.chains import JoinedChain
from derive.context.facts import Fact, Force
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.queries import find, has, operands, variables_of

_UNKNOWN = (f.Call, f.Expect, f.Covariance, f.Binder, f.Derivative, f.Slope, f.Transpose)


def facts_in_glosses(chain: JoinedChain, place: int) -> Iterator[Fact]:
    """Those on the two sides of a link. Nothing checks a gloss, so no alarm rests on one."""
    statement, words = chain.statement, [word for side in chain.sides[place : place + 2] for word in side.words]
    for gloss in statement.chain.glosses:
        with suppress(ReadingError):
            part, value = (resolve(side, Notation()).form for side in (gloss.part, gloss.value))
            is_here = words[0].start - 2 <= gloss.place < words[-1].end
            for subject, meaning in _equal(part, value) if is_here and not has(part, f.Dots) else ():
                yield Fact(subject, facts.Equals(meaning), force=Force.STALE, origin=statement.number)


def _equal(part: Form, value: Form) -> list[tuple[Form, Form]]:
    """A value for plain algebra could be wrong, and would then confirm the step that uses it."""
    if isinstance(value, f.Symbol) and variables_of(part) and value not in find(f.Symbol, part):
        return [(value, part)]
    is_unknown = any(isinstance(inner, _UNKNOWN) for inner in operands(part))
    return [(part, value)] if value in (f.ZERO, f.ONE) and is_unknown else []
