"""A mean or a variance under a density that the text writes out, as in "X has density f(x) = 3x² for 0 < x < 1"."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.context.chains import JoinedChain
from derive.context.clauses import Cue, phrase
from derive.context.facts import Equals, Fact, FactSource, Force
from derive.context.matching import by_moments
from derive.context.pieces import is_continued, is_whole_density
from derive.context.ranges import ranges_in
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.notation import Notation
from derive.forms.queries import find, has, is_plain, rewrite, spell

_DENSITY = phrase(r"(?<!joint )(?<!conditional )(?:density|p\.?d\.?f)(?!.*proportional)")
_OF_NO_LAW = phrase(r"(?:mass|charge|energy|spectral|linear|number) density|otherwise (?:has|with)")


def moments_of(sides: Sequence[Form], earlier: Sequence[JoinedChain], cues: Sequence[Cue]) -> Iterator[Fact]:
    moments: list[f.Expect | f.Covariance] = [*find(f.Expect, *sides), *find(f.Covariance, *sides)]
    stated = (other for other in reversed(earlier) if _DENSITY.search(other.statement.lead))
    for source in stated if moments else ():
        if _OF_NO_LAW.search(source.statement.lead):
            return
        match source.forms[0], source.forms[-1]:
            case f.Call(function, (f.Symbol(_, ()) as point,)), Form() as density if (
                function.name in conventions.DENSITIES
            ):
                is_all = not has(density, f.Cases, f.Call) and not is_continued(source.statement)
                if is_all and (ends := _support(point, source)):
                    whole = f.Integral(point, density, *ends)
                    is_whole = Cue.BARE in cues and is_whole_density(source.statement)
                    found = filter(None, (_as_integral(moment, whole, source) for moment in moments))
                    yield from (fact if is_whole else replace(fact, force=Force.STALE) for fact in found)
                return


def _support(point: f.Symbol, source: JoinedChain) -> tuple[Form, Form] | None:
    match ranges_in(source.statement.sentence, [point], Notation())[-1:]:
        case [(f.Relation(_, low, one), f.Relation(_, other, high))] if one == other == point:
            return low, high
        case [(f.Relation(_, low, one),)] if one == point:
            return low, f.INFINITY
    return None


def _as_integral(moment: f.Expect | f.Covariance, whole: f.Integral, source: JoinedChain) -> Fact | None:
    """If it is about the capital of the density's letter, and no other."""
    assert is_plain(point := whole.variable)
    owner = f.Symbol(point.name.with_letter(point.name.letter.upper()))
    capitals = {symbol for symbol in find(f.Symbol, moment) if symbol.name.is_capital}
    earlier = (other for other in source.statement.sentence.statements if other.number < source.statement.number)
    named = {word for other in earlier for word in other.sides[0].texts[:1] if word.isupper() and not other.signs}
    if named and owner.name.latex not in named:  # "Y has density f(x) = …, and X = 2Y"
        return None
    if capitals != {owner} or owner == point or len(find(f.Expect, moment)) > 1 or moment.given:
        return None

    def integral(part: Form) -> Form | None:
        if not isinstance(part, f.Expect):
            return None
        body = rewrite(part.body, dict[Form, Form]({owner: point}).get)
        return f.Integral(point, f.Mul((body, whole.body)), whole.low, whole.high)

    value = rewrite(by_moments(moment) if isinstance(moment, f.Covariance) else moment, integral)
    said = Equals(value, in_words=f"{spell(owner)} has the density that is stated above")
    return Fact(moment, said, FactSource.CONVENTION, origin=source.statement.number)
