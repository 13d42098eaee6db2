"""What a reading assumes, in words, and the directive that would settle it."""

from __future__ import annotations

from derive.meaning.building import Builder
from derive.terms import ONE, POSITIVE, REALS, Claim, Domain, Var, to_latex

_MODES = {
    "forward": "the equation above holds",
    "backward": "it solves the equation above",
    "facts": "the earlier equations that it uses hold",
}


def assumed(claim: Claim, builder: Builder, mode: str) -> tuple[str, ...]:
    groups: dict[str, list[str]] = {}
    for variable in claim.variables:
        if variable.name in builder.guessed:
            groups.setdefault(_nature(variable), []).append(variable.name.replace("#", "i"))
    found = [f"{', '.join(names)} {'are' if len(names) > 1 else 'is'} {nature}" for nature, names in groups.items()]
    found += [definition.convention for definition in builder.used if definition.convention]
    found += builder.notes
    found += ["its integrals and series converge"] * builder.formal
    found += [_MODES[mode]] if mode in _MODES else []
    return tuple(found)


def _nature(variable: Var) -> str:
    if variable.law and variable.law.parameters:
        return f"distributed as {to_latex(variable.law)}"
    randomness = {"any": "random, ", "independent": "random, independent, "}[variable.law.name] if variable.law else ""
    if variable.dims:
        return randomness + ", ".join((*variable.traits, f"in {_space(variable)}"))
    domain = variable.domain
    return randomness + {REALS: "real", POSITIVE: "positive"}.get(domain, f"in {_set(domain)}")


def _space(variable: Var) -> str:
    sizes = variable.dims[:1] if variable.dims[1] == ONE else variable.dims
    return r"\mathbb{R}^{" + r" \times ".join(map(to_latex, sizes)) + "}"


def _set(domain: Domain) -> str:
    low, high = (to_latex(end) if end else "" for end in (domain.low, domain.high))
    if domain.integer:
        return rf"\{{{low}, \ldots{', ' * bool(high)}{high}\}}" if low else r"\mathbb{Z}"
    opening = f"({low}" if domain.low_open else f"[{low}"
    closing = f"{high})" if domain.high_open else f"{high}]"
    return (opening if low else r"(-\infty") + ", " + (closing if high else r"\infty)")


def narrowing_hint(narrow: Claim, wide: Claim) -> str | None:
    """The directives under which a claim that failed has held."""
    before = {variable.name: variable for variable in wide.variables}
    changed = [found for found in narrow.variables if found.name in before and not found.over]
    positive = [found.name for found in changed if found.domain == POSITIVE != before[found.name].domain]
    definite = [found.name for found in changed if found.traits and not before[found.name].traits]
    hints = [rf"let {', '.join(positive)} \in \mathbb{{R}}_{{>0}}"] * bool(positive)
    hints += [rf"let {', '.join(definite)} \in \mathbb{{R}}^{{d \times d}}, positive definite"] * bool(definite)
    return "; ".join(hints) or None
