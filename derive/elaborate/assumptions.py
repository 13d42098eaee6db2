"""What a reading assumes, in words."""

from __future__ import annotations

from derive.context.facts import Bearing, FactSource
from derive.elaborate.recipes import Mode, Reading
from derive.forms.choices import Choice
from derive.terms import COUNTS, INTEGERS, NATURALS, ONE, POSITIVE, REALS, Domain, Var, to_latex

_MODES = {
    Mode.FORWARD: "the equation above holds",
    Mode.BACKWARD: "it solves the equation above",
    Mode.GIVEN: "the earlier equations that it uses hold",
}
_BEARINGS = {
    Bearing.STATIONARY: "the derivative of what stands above is zero",
    Bearing.ANSATZ: "it is the condition for the trial function to solve the equation above",
    Bearing.MOTION: "it is an Euler-Lagrange equation of the Lagrangian above",
    Bearing.EVOLUTION: "it solves the equation above, and has any first values that are stated",
    Bearing.JOINT: "it solves the equations above, with the values that stand beside it",
    **dict.fromkeys(
        (Bearing.LIKELIHOOD, Bearing.LOG_LIKELIHOOD), "the data are independent, and their law is as stated"
    ),
    Bearing.SYSTEM: "the equations above hold",
    Bearing.MODEL: "the prior and the likelihood are as stated above, and the data are independent given the unknown",
}
_DOMAINS = {
    REALS: "real",
    POSITIVE: "positive",
    NATURALS: "whole and positive",
    COUNTS: "whole and not negative",
    INTEGERS: "whole",
}
_SHOWN_BY_VARIABLES = (Choice.INDEPENDENCE, Choice.POSITIVE)


def assumptions(reading: Reading) -> tuple[str, ...]:
    groups: dict[tuple[str, str], list[str]] = {}
    for variable in reading.claim.variables:
        if variable.name in reading.guessed:
            names = groups.setdefault(_nature(variable, reading), [])
            name = reading.spellings.get(variable.name, variable.name).replace("#", "i")
            names += [name] * (name not in names)
    found = [
        f"{', '.join(names)} are {several}" if len(names) > 1 else f"{names[0]} is {one}"
        for (one, several), names in groups.items()
    ]
    found += [definition.property.in_words for definition in reading.definitions if definition.property.in_words]
    if any(definition.source is FactSource.TEXT for definition in reading.definitions):
        found.append("the earlier statements that it uses hold")
    found += [
        choice.value
        for choice in Choice
        if choice in reading.choices | reading.settled and choice not in _SHOWN_BY_VARIABLES
    ]
    premise = reading.recipe.premise
    basis = (premise and _BEARINGS.get(premise.property.bearing)) or _MODES.get(reading.recipe.mode)
    return (*found, *reading.notes, *filter(None, [basis]))


def _nature(variable: Var, reading: Reading) -> tuple[str, str]:
    """What it is, said of one name and of several."""
    law, dims = variable.law, variable.dims
    if law and law.parameters:
        return (f"distributed as {to_latex(law)}",) * 2
    words = ["random", *["independent"] * (law.name != "any")] if law else []
    if not dims:
        return (" and ".join(words or [_DOMAINS.get(variable.domain) or f"in {_set(variable.domain)}"]),) * 2
    named = all(size.free.isdisjoint(reading.unnamed_sizes) for size in dims)
    words += [*variable.traits, *[" × ".join(map(to_latex, dims))] * named]
    words = words or ["square"] * (dims[0] == dims[1])
    one, several = ("vector", "vectors") if ONE in dims else ("matrix", "matrices")
    return " ".join(("a", *words, one)), " ".join((*words, several))


def _set(domain: Domain) -> str:
    low, high = (to_latex(end) if end else "" for end in (domain.low, domain.high))
    if domain.integer:
        return "{" + ", ".join(filter(None, (low, "…", high))) + "}"
    opening = f"({low}" if domain.low_open else f"[{low}"
    closing = f"{high})" if domain.high_open else f"{high}]"
    return (opening if low else "(-∞") + ", " + (closing if high else "∞)")
