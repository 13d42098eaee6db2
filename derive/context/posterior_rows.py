"""The relations that state a posterior or give one of its parameters, and the facts that they are checked by."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.context.chains import JoinedChain, Order, Reader
from derive.context.clauses import Mood, phrase
from derive.context.equations import EQUALS, facts_in_chain
from derive.context.facts import Bearing, Equals, Fact, FactSource, Force, Premise
from derive.context.matching import defining
from derive.context.posteriors import Posterior, is_density
from derive.context.statements import Statement
from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.names import names
from derive.forms.queries import all_names, find, has, subject_of

_LIKELIHOOD = re.compile(
    r"\b(?:(?P<log>log[- ]?)?likelihood(?: function)?|(?<=taking )(?:the )?log(?:arithm)?s?)(?: \w+){0,3}[ ,:]*$",
    re.IGNORECASE,
)
_LIKELIHOODS = names(r"L \mathcal{L}")
_RESCALED = phrase(
    r"negative|minus|average|mean log|scaled|normali[sz]ed|profile|marginal|penali[sz]ed|complete|ratio"
    r"|divid\w+|loss|cost"
)


def model_facts(
    reader: Reader, chain: JoinedChain, earlier: Sequence[JoinedChain], later: Sequence[JoinedChain]
) -> list[Fact]:
    """If its first link states a posterior or gives a parameter of one: the model, and the rows for the others."""
    statement, written = chain.statement, list(filter(None, chain.forms))
    if chain.inherited or chain.order is Order.SKIP or not chain.forms[1]:
        return []
    stated: Form
    if posterior := reader.posteriors.get(statement.number):
        is_scaled = chain.signs[0].text == r"\propto" or all_names(written) & conventions.ARBITRARY_CONSTANTS
        is_law = isinstance(chain.forms[1], f.Law | f.Density) and chain.signs[0].text in ("=", r"\sim")
        if not (is_scaled or is_law) or any(map(is_density, find(f.Call, chain.forms[1]))):
            return []
        stated = posterior.unknown
    elif (posterior := _announced(reader, statement)) and posterior.law and _gives_parameter(chain, posterior.law):
        stated = f.Density(posterior.law, posterior.unknown)
    else:
        return _of_likelihood(reader, chain, earlier, written)
    rows = [row for row in later if posterior.law and _gives_parameter(row, posterior.law)]
    rows = [row for row in rows if _announced(reader, row.statement) is posterior]
    premise = reader.model.premise(posterior, stated, [*written, *(form for row in rows for form in row.forms if form)])
    said = (facts_in_chain(row.statement, Mood.GIVEN, row.forms, [sign.text for sign in row.signs]) for row in rows)
    return [premise, *(fact for found in said for fact in found)] if premise else []


def _of_likelihood(
    reader: Reader, chain: JoinedChain, earlier: Sequence[JoinedChain], written: Sequence[Form]
) -> list[Fact]:
    """A likelihood is the density of the sample. Authors drop its constants, so only that formula confirms it."""
    left, said = chain.forms[0], _LIKELIHOOD.search(chain.statement.lead)
    head = left.operand if isinstance(left, f.Log) else left
    if not said or not isinstance(head, f.Call) or is_density(head) or chain.signs[0].text not in ("=", r"\propto"):
        return []
    parameters = [found for found in map(subject_of, head.outcomes) if found]
    if not parameters or has(written[1], f.Call) or _RESCALED.search(chain.statement.sentence.text):
        return []
    is_log = (bool(said["log"]) or head.function.name.letter in ("l", r"\ell")) and head is left
    if is_log and (stated := _stated_likelihood(head, earlier)):
        (density, origin), meaning = stated, "it is the logarithm of the likelihood above"
    elif factor := reader.model.likelihood(chain.statement, parameters, written):
        density, origin, meaning = factor.density, factor.origin, "the data are independent, and their law is as stated"
    else:
        return []
    model = f.Relation(r"\propto", f.Row(tuple(parameters)), f.Mul((f.ONE, density)))
    bearing = Bearing.LOG_LIKELIHOOD if is_log or head is not left else Bearing.LIKELIHOOD
    is_scaled = chain.signs[0].text != "=" or not all_names(written).isdisjoint(conventions.ARBITRARY_CONSTANTS)
    exact = Equals(f.Log(density) if is_log else density, in_words=meaning)
    return [
        Fact(model, Premise(bearing, settles=is_scaled), origin=origin),
        *[Fact(head, exact, FactSource.CONVENTION, force=Force.STALE, origin=origin)] * (not is_scaled),
    ]


def _stated_likelihood(log: f.Call, earlier: Sequence[JoinedChain]) -> tuple[Form, int] | None:
    """The latest formula for an L of the same parameters, if it is written out, and its statement."""
    for other in reversed(earlier):
        match other.forms:
            case [f.Call(function) as head, *_, value] if function.name in _LIKELIHOODS and function != log.function:
                is_exact = all(sign.text in EQUALS for sign in other.signs) and not function.scripts
                is_same = is_exact and head.outcomes == log.outcomes
                return (value, other.statement.number) if is_same and value and not has(value, f.Call) else None
    return None


def _announced(reader: Reader, row: Statement) -> Posterior | None:
    """The posterior that its sentence, or the one before, has stated."""
    near = (*(row.sentence.previous.statements if row.sentence.previous else ()), *row.sentence.statements)
    found = (reader.posteriors.get(other.number) for other in reversed(near) if other.number < row.number)
    return next(filter(None, found), None)


def _gives_parameter(row: JoinedChain, law: f.Law) -> bool:
    left, right = row.forms[:2]
    named = defining(left, right) if left and right and row.signs[0].text in EQUALS else None
    bases = [parameter.base if isinstance(parameter, f.Pow) else parameter for parameter in law.parameters]
    return named is not None and named[0] in bases
