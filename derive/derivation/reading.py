"""A user's formula and directives, read with plain errors; and directives put into words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derive import terms as t
from derive.elaborate import NotOneRelation, read_claim
from derive.forms import conventions
from derive.forms.errors import MistypedDirective, ReadingError, Undeclared
from derive.forms.names import name as name_of

_RANGE = re.compile(r"(\S+)\s*=\s*(\S+?)\.\.(\S+?)(?=,|$)")
_WORDS = re.compile(r",\s*([a-z]{3,}(?: [a-z]+)*)\s*$")
_PHRASES = {"unit": "of unit length", "ones": "with every entry 1"}


def directives(given: Iterable[str] | str) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def read(latex: str, given: Sequence[str]) -> tuple[t.Term, tuple[t.Relation, ...]]:
    """An expression, and the assumptions that bear on it."""
    try:
        claim = read_claim(f"{latex} = 0", given)
    except MistypedDirective as error:
        raise ValueError(str(error)) from None
    except NotOneRelation:
        raise ValueError(f"cannot read “{latex}”: it is not one expression") from None
    except ReadingError as error:
        raise ValueError(f"cannot read “{latex}”: {error}") from None
    return claim.relation.left, claim.assumptions


def with_reals_declared(latex: str, given: Sequence[str]) -> list[str]:
    """The directives, after one for each name of the formula that they leave out: it is a real number."""
    added: list[str] = []
    averaged: list[str] = []
    while True:
        try:
            _require_laws(read_claim(f"{latex} = 0", [*added, *given]), averaged)
        except Undeclared as missing:
            if (directive := rf"let {missing.latex} \in \mathbb{{R}}") not in added:
                added.append(directive)
                averaged += [missing.latex] * missing.in_expectation
                continue
        except ReadingError:
            pass
        return [*added, *given]


def _require_laws(claim: t.Claim, undeclared: Sequence[str]) -> None:
    """In an expectation, a name that was left out may have been meant as random."""
    has_random = any(variable.law for variable in claim.variables)
    doubtful = [latex for latex in undeclared if name_of(latex.partition("_")[0]).bare in conventions.RANDOM]
    if doubtful := doubtful or ([] if has_random else list(undeclared)):
        directive = rf"let {doubtful[0]} \in \mathbb{{R}}"
        raise ValueError(f"declare {doubtful[0]}: “{directive}, random”, or a law, or “{directive}” for a constant")


def declaration(variable: t.Var) -> str:
    """The directive that declares a variable, or a family with one index."""
    name, tail = t.to_latex(variable), "".join(f", {trait}" for trait in variable.traits)
    for axis in variable.over:
        assert axis.low and axis.high
        name = name.replace("#", axis.index.name)
        tail += f" for {axis.index.name} = {t.to_latex(axis.low)}..{t.to_latex(axis.high)}"
    if variable.law and variable.law.name not in t.LAWS:
        tail = ", random" + ", independent" * (variable.law.name != "any") + tail
    elif variable.law:
        return rf"let {name} \sim {t.to_latex(variable.law)}{tail}"
    is_column = variable.dims[1:] == (t.ONE,)
    sizes = r" \times ".join(t.to_latex(size) for size in variable.dims[: 1 if is_column else 2])
    return rf"let {name} \in {_set(variable.domain)}{f'^{{{sizes}}}' if sizes else ''}{tail}"


def _set(domain: t.Domain) -> str:
    named = {t.REALS: "{R}", t.POSITIVE: "{R}_{>0}", t.NONNEGATIVE: r"{R}_{\ge 0}", t.INTEGERS: "{Z}"}
    named |= {t.NATURALS: "{N}", t.COUNTS: r"{Z}_{\ge 0}"}
    if domain in named:
        return r"\mathbb" + named[domain]
    low = t.to_latex(domain.low) if domain.low else r"-\infty"
    high = t.to_latex(domain.high) if domain.high else r"\infty"
    if domain.integer and domain.low:
        return r"\{0, 1\}" if (low, high) == ("0", "1") else rf"\{{{low}, \ldots{f', {high}' if domain.high else ''}\}}"
    opening, closing = "[("[domain.low_open or not domain.low], "])"[domain.high_open or not domain.high]
    return f"{opening}{low}, {high}{closing}"


def in_words(directive: str) -> str:
    keyword, _, text = " ".join(directive.split()).partition(" ")
    text, _, ranges = text.partition(" for ")
    attributes: list[str] = []
    while match := _WORDS.search(text):
        attributes.insert(0, _PHRASES.get(match[1], match[1]))
        text = text[: match.start()]
    if ranges and r"\sim" in text:
        attributes.append("independent")
    words = f"{keyword.capitalize()} ${text}$" + (" be " + " and ".join(attributes) if attributes else "")
    words = words.replace(" be with ", " with ").replace("$ be independent", "$, independently,")
    return words + (" for " + _RANGE.sub(r"$\1 = \2, \\dots, \3$", ranges) if ranges else "") + "."
