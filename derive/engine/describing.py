"""A fact in plain words, for `--why` and for the hover on a name."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum

from derive.context import facts
from derive.context.facts import Fact
from derive.engine.sites import Spot
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.printing import outline

WIDEST = 160  # characters of a formula
_MOST_RESULTS = 4


def described(fact: Fact) -> str:
    if not fact.subject:
        return _of_text(fact.property)
    return f"{outline(fact.subject)[:WIDEST]} {_of_subject(fact.property)}"


def provenance(fact: Fact, spot: Spot | None) -> str:
    where = f", line {spot[0].position(spot[1])[0]}" if spot else ""
    return f"{_spoken(fact.source)}{where}, {_spoken(fact.force)}"


def _of_text(said: facts.Property) -> str:
    match said:
        case facts.Mentions(results):
            near = [found.name for found in results if found.nearness >= facts.Nearness.NEAR]
            return f"the text calls up {', '.join(near[:_MOST_RESULTS]) or 'results earlier in the section'}"
        case facts.Unmodelled(facts.Gap.LANGUAGE, words):
            return f"the text is {words}"
        case facts.Unmodelled(_, words):
            return f"the text says “{words}”, which derive cannot model"
        case facts.Settles(choice, taken):
            return f"the text {'says' if taken else 'rules out'} that {choice}"
        case facts.SpeaksOf(topic):
            return f"the text speaks of {_spoken(topic)}"
        case facts.Differentiates(by):
            return f"the text differentiates by {_listed(by)}"
    return f"every name {_of_subject(said)}"


def _of_subject(said: facts.Property) -> str:
    match said:
        case facts.Shaped(dims):
            return f"is {_shape(dims)}"
        case facts.Bounded():
            return f"is {'whole' if said.integer else 'real'}{_range(said)}"
        case facts.Complex():
            return "is complex"
        case facts.Lag():
            return "is the lag operator"
        case facts.HasTraits(traits):
            return f"is {' and '.join(traits)}"
        case facts.Numbered(ranges):
            runs = (f"{outline(index)} from {outline(low)} to {outline(high)}" for index, low, high in ranges)
            return f"is numbered by {' and '.join(runs)}"
        case facts.Random(law, given):
            conditions = f", given {', '.join(name.latex for name in given)}" * bool(given)
            return f"has the law {outline(law)}{conditions}" if law else "is random"
        case facts.Independent(group):
            return "is independent" + f" within {', '.join(name.latex for name in group)}" * (len(group) > 1)
        case facts.HasMoment(value, is_mean):
            return f"has the {'mean' if is_mean else 'variance'} {outline(value)}"
        case facts.DependsOn(variables):
            return f"depends on {_listed(variables)}"
        case facts.Varies(along):
            return f"may vary with {_listed(along)}" if along else "is no constant"
        case facts.Equals(value):
            return f"{'is defined as' if said.stipulated else 'equals'} {outline(value)[:WIDEST]}{_limits(said)}"
        case facts.Holds():
            return "holds"
        case facts.Premise(bearing):
            return f"is a premise: {_spoken(bearing)}"
        case facts.Described(as_usual):
            return f"is called {'what it usually is' if as_usual else 'something else than usual'}"
        case facts.Unmodelled(_, words):
            return f"is said to be “{words}”, which derive cannot model"
        case facts.UsedAs(use):
            return f"has the use: {_spoken(use)}"
        case facts.Carries(scripts):
            return f"is also written with the scripts {', '.join(script.text for script in scripts)}"
    return f"is {type(said).__name__.lower()}"


def _shape(dims: tuple[Form | None, ...]) -> str:
    sizes = [outline(size) for size in dims if size and size != f.ONE]
    if f.ONE in dims or len(dims) == 1:
        return f"a {'row ' * (dims[0] == f.ONE)}vector" + "".join(f" of length {size}" for size in sizes)
    return f"a {' × '.join(sizes) + ' ' if sizes[1:] else ''}matrix" if dims else "a scalar"


def _range(bounds: facts.Bounded) -> str:
    low = f"{'(' if bounds.low_open else '['}{outline(bounds.low)}" if bounds.low else "(-∞"
    high = f"{outline(bounds.high)}{')' if bounds.high_open else ']'}" if bounds.high else "∞)"
    return f", in {low}, {high}" if bounds.forms else ""


def _limits(said: facts.Equals) -> str:
    if said.piece and said.piece.tests and not said.piece.is_vague:
        return f", for {_listed(said.piece.tests)}"
    return ", in one case" if said.special or said.confined or said.piece else ""


def _listed(forms: Iterable[Form]) -> str:
    return ", ".join(map(outline, forms))


def _spoken(member: Enum) -> str:
    return member.name.lower().replace("_", " ")
