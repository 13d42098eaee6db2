"""Moments and probabilities under a law that the text writes out: "X has density f(x) = 3x² for 0 < x < 1"."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from derive.context.chains import JoinedChain
from derive.context.clauses import Cue, phrase, words_between
from derive.context.facts import Equals, Fact, FactSource, Force
from derive.context.matching import by_moments
from derive.context.pieces import is_continued, is_whole_density
from derive.context.ranges import ranges_in
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.notation import Notation
from derive.forms.notation.positions import fingerprint
from derive.forms.queries import all_names, find, has, is_plain, rewrite, spell
from derive.syntax.vocabulary import ORDERS

_DENSITY = phrase(r"(?<!joint )(?<!conditional )(?:density|p\.?d\.?f)(?!.*proportional)")
_OF_NO_LAW = phrase(
    r"(?:mass|charge|energy|spectral|linear|number) density|otherwise (?:has|with)"
    r"|the (?:sum|maximum|minimum|average|product) of"
)
_OTHER_LAW = phrase(r"instead|alternative|given that|(?:doubl|halv)\w+|let @\d+ (?:count|be|denote)")


def moments_of(sides: Sequence[Form], chain: JoinedChain, earlier: Sequence[JoinedChain]) -> Iterator[Fact]:
    chances = filter(_compares, find(f.Call, *sides))
    if moments := [*find(f.Expect, *sides), *find(f.Covariance, *sides), *chances]:
        lasting = [one for one in earlier if not _OTHER_LAW.search(words_between(one.statement, chain.statement))]
        yield from _by_density(moments, lasting, chain.cues)
        yield from _by_table(moments, lasting) if Cue.BARE in chain.cues else ()


def _compares(call: f.Call) -> bool:
    are_orders = all(isinstance(test, f.Relation) and test.sign in ORDERS for test in call.arguments)
    return call.function.name in conventions.PROBABILITIES and are_orders and call.outcomes == call.arguments


def _by_density(moments: list[Form], earlier: Sequence[JoinedChain], cues: Sequence[Cue]) -> Iterator[Fact]:
    for source in (other for other in reversed(earlier) if _DENSITY.search(other.statement.lead)):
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


def _as_integral(moment: Form, whole: f.Integral, source: JoinedChain) -> Fact | None:
    """If it is about the capital of the density's letter, and no other."""
    assert is_plain(point := whole.variable)
    owner = f.Symbol(point.name.with_letter(point.name.letter.upper()))
    earlier = (other for other in source.statement.sentence.statements if other.number < source.statement.number)
    named = {word for other in earlier for word in other.sides[0].texts[:1] if word.isupper() and not other.signs}
    if owner == point or (named and owner.name.latex not in named):  # "Y has density f(x) = …, and X = 2Y"
        return None

    def mean(body: Form) -> Form:
        return f.Integral(point, f.Mul((_at(body, owner, point), whole.body)), whole.low, whole.high)

    return _averaged(moment, owner, mean, source)


def _by_table(moments: list[Form], earlier: Sequence[JoinedChain]) -> Iterator[Fact]:
    """`P(N = 0) = 0.2, P(N = 1) = 0.8`, as soon as the latest of them add up to 1."""
    tables: dict[f.Symbol, dict[Form, Form]] = {}
    for source in reversed(earlier):
        match source.forms[0], source.forms[-1]:
            case f.Call(function, (f.Relation("=", f.Symbol() as owner, value),)), Form() as chance if (
                function.name in conventions.PROBABILITIES and not all_names((value, chance))
            ):
                table = tables.setdefault(owner, {})
                table.setdefault(value, chance)
                if len(table) > 1 and sum(map(fingerprint, table.values())) == 1:
                    mean = partial(_weighted, owner, table)
                    found = filter(None, (_averaged(moment, owner, mean, source) for moment in moments))
                    yield from () if Cue.ROUGHLY in source.cues else found
                    return


def _weighted(owner: f.Symbol, table: Mapping[Form, Form], body: Form) -> Form:
    return f.Add(tuple(f.Mul((_at(body, owner, value), f.Times(), chance)) for value, chance in table.items()))


def _at(body: Form, owner: Form, value: Form) -> Form:
    return rewrite(body, {owner: value}.get)


def _averaged(moment: Form, owner: f.Symbol, mean: Callable[[Form], Form], source: JoinedChain) -> Fact | None:
    capitals = {symbol for symbol in find(f.Symbol, moment) if symbol.name.is_capital}
    is_conditional = isinstance(moment, f.Expect | f.Covariance) and bool(moment.given)
    if capitals != {owner} or len(find(f.Expect, moment)) > 1 or is_conditional:
        return None
    means = by_moments(moment) if isinstance(moment, f.Covariance) else moment
    means = f.Expect(f.indicator(means.arguments)) if isinstance(means, f.Call) else means
    value = rewrite(means, lambda part: mean(part.body) if isinstance(part, f.Expect) else None)
    said = Equals(value, in_words=f"{spell(owner)} has the law that is stated above")
    return Fact(moment, said, FactSource.CONVENTION, origin=source.statement.number)
