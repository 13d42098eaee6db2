"""What a reading assumes, in words, and the directive that would settle it."""

from __future__ import annotations

from derive.meaning.building import Builder
from derive.terms import COUNTS, INTEGERS, NATURALS, ONE, POSITIVE, REALS, Claim, Domain, Var, to_latex

_MODES = {
    "forward": "the equation above holds",
    "backward": "it solves the equation above",
    "facts": "the earlier equations that it uses hold",
}
# The less likely ways to read a notation.
_OPTIONS = {
    "power inside": "a power after a function's bracket belongs to its argument",
    "wide functions": "a function without brackets takes all the factors after it",
    "narrow functions": "a function without brackets takes one factor",
    "narrow products": "a product sign leaves out the factors that lack its index",
    "narrow sums": "a sum ends at the next sign",
    "narrow derivatives": "a derivative reaches over other factors than is usual",
    "long denominator": "a slash divides by all the factors after it",
    "other calls": "a letter before a bracket is a factor where it looks like a function, or the reverse",
    "primes": "a prime is a transpose",
    "whole space": "an integral without limits runs over the whole space",
    "constant bodies": "what does not show the variable of a derivative does not depend on it",
    "logarithms to base 2": "log is to base 2",
    "logarithms to base 10": "log is to base 10",
    "degrees": "angles are in degrees",
    "mixed fractions": "a number before a fraction is added to it",
    "Laplacian": "∇² is the Laplacian",
    "narrow evaluation": "an evaluation bar takes one term",
    "one index or two": "a pair of letters under a sum is read the less usual way",
    "primed brackets": "a prime on a bracket is read the less usual way, as a derivative or as a transpose",
    "scripts in the other order": "a subscript and a superscript apply in the other order",
    "t counts": "a superscript t is read the less usual way, as a power or as a transpose",
    "plain layout": "a derivative by a row is a column",
    "lists are columns": "a list in brackets is a column",
    "bold entries": "a bold letter with an index is an entry of that vector",
    "no prose": "what the prose says of these letters is meant for others",
}
_DOMAINS = {
    REALS: "real",
    POSITIVE: "positive",
    NATURALS: "whole and positive",
    COUNTS: "whole and not negative",
    INTEGERS: "whole",
}


def assumed(claim: Claim, builder: Builder, mode: str) -> tuple[str, ...]:
    groups: dict[tuple[str, str], list[str]] = {}
    for variable in claim.variables:
        if variable.name in builder.guessed:
            groups.setdefault(_nature(variable, builder), []).append(variable.name.replace("#", "i"))
    found = [
        f"{', '.join(names)} are {several}" if len(names) > 1 else f"{names[0]} is {one}"
        for (one, several), names in groups.items()
    ]
    found += [definition.convention for definition in builder.used if definition.convention]
    stated = any(not definition.firm and not definition.convention for definition in builder.used)
    found += ["the earlier statements that it uses hold"] * stated
    found += [words for option, words in _OPTIONS.items() if option in builder.options]
    found += builder.notes
    found += ["its integrals and series converge"] * builder.formal
    found += [_MODES[mode]] if mode in _MODES else []
    return tuple(found)


def _nature(variable: Var, builder: Builder) -> tuple[str, str]:
    """What it is, said of one name and of several."""
    law, dims = variable.law, variable.dims
    if law and law.parameters:
        return (f"distributed as {to_latex(law)}",) * 2
    words = ["random", *["independent"] * (law.name != "any")] if law else []
    if not dims:
        return (" and ".join(words or [_DOMAINS.get(variable.domain) or f"in {_set(variable.domain)}"]),) * 2
    named = all(size.free.isdisjoint(builder.guesses.unnamed.values()) for size in dims)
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


def narrowing_hint(narrow: Claim, wide: Claim) -> str | None:
    """The directives under which a claim that failed has held."""
    before = {variable.name: variable for variable in wide.variables}
    changed = [found for found in narrow.variables if found.name in before and not found.over]
    positive = [found.name for found in changed if found.domain == POSITIVE != before[found.name].domain]
    definite = [found.name for found in changed if found.traits and not before[found.name].traits]
    hints = [rf"let {', '.join(positive)} \in \mathbb{{R}}_{{>0}}"] * bool(positive)
    hints += [rf"let {', '.join(definite)} \in \mathbb{{R}}^{{d \times d}}, positive definite"] * bool(definite)
    return "; ".join(hints) or None
