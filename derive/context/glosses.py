"""What a brace under a part of a formula says of that part: the name by which it will go, or that it vanishes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from derive.context import facts
from derive.context.chains import JoinedChain
from derive.context.facts import Fact, Force
from derive.context.table import SymbolTable
from derive.forms import constructs as f
from derive.forms.errors import ReadingError
from derive.forms.notation import Notation, resolve
from derive.forms.queries import find, has, variables_of


def facts_in_glosses(chain: JoinedChain, place: int, table: SymbolTable) -> Iterator[Fact]:
    """Those on the two sides of a link. Nothing checks a gloss, so only a new name confirms; the others excuse."""
    statement, words = chain.statement, [word for side in chain.sides[place : place + 2] for word in side.words]
    start = words[0].start - 2  # `\underbrace{` leaves no words
    for gloss in (found for found in statement.chain.glosses if start <= found.place < words[-1].end):
        with suppress(ReadingError):
            part, label = (resolve(side, Notation()).form for side in (gloss.part, gloss.value))
            can_be_named = variables_of(part) and label not in find(f.Symbol, part) and not has(part, f.Dots)
            if isinstance(label, f.Symbol) and variables_of(label) and can_be_named:
                force = Force.LAPSED if table.is_mentioned_before(label, statement) else Force.STALE
                yield Fact(label, facts.Equals(part), force=force, origin=statement.number)
            elif label in (f.ZERO, f.ONE) and has(part, f.Call, f.Expect, f.Covariance):
                yield Fact(part, facts.Equals(label), force=Force.LAPSED, origin=statement.number)
