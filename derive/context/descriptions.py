"""What a noun phrase says of a name. It counts only if it is understood whole: "skew-symmetric" is not "symmetric"."""

from __future__ import annotations

import re
from dataclasses import replace

from derive.context import facts
from derive.context.facts import Gap, Matter, Property
from derive.forms import constructs as f
from derive.forms.base import Form

_RESPELLINGS = (
    (r"semi[- ]definite", "semidefinite"),
    (r"positive-(?=semi|def)", "positive "),
    (r"\bnon[- ]?singular", "invertible"),
    (r"\bnon[- ]negative", "nonnegative"),
    (r"\bnon[- ]zero", "nonzero"),
    (r"\bi\.? ?i\.? ?d\b\.?", "iid"),
    (r"(?<=\ba )random sample\b(?!.*(?:without replacement|finite))", "iid random sample"),
    (r"real[- ]valued", "real"),
    (r"\bspd\b", "positive definite"),
    (r"\bpsd\b", "positive semidefinite"),
    (r"variance-covariance", "covariance"),
    (r"\bunit (?=cost|price)", ""),
)
_TRAITS = {
    "positive definite": "positive definite",
    "positive semidefinite": "positive semidefinite",
    "nonnegative definite": "positive semidefinite",
    "symmetric": "symmetric",
    "hessian": "symmetric",
    "orthogonal": "orthogonal",
    "orthonormal": "orthogonal",
    "rotation": "orthogonal",
    "diagonal": "diagonal",
    "invertible": "invertible",
    "covariance": "positive definite",
    "precision": "positive definite",
    "correlation": "positive definite",
}
_TRAIT = re.compile(rf"(?<![\w-])({'|'.join(_TRAITS)})(?![\w-])")
_NAMES_A_SPREAD = frozenset({"covariance", "precision", "correlation", "hessian"})  # any noun may stand before these
_HARMLESS = re.compile(
    r"an?|the|any|some|two|three|both|all|each|every|and|also|given|fixed|known|unknown|arbitrary|general|generic|real"
    r"|square|random|constant|new|same|other|such|our|its|their|this|these|strictly|thus|therefore|still|then|nonzero"
    r"|-?dimensional|column|conformable|corresponding|following|respective|independent|iid|distributed|identically"
    r"|mutually|large|small"
)
_NUMBERS = re.compile(
    r"(?:number|constant|scalar|real|integer|parameter|quantit(?:y|ie)|value|rate|weight|variable|coefficient|factor)s?"
)
# Nouns for things that need not obey the arithmetic of numbers or matrices.
_OTHER_ALGEBRAS = re.compile(
    r"(?:operator|map|mapping|transformation|\w+morphism|group|ring|quaternion|permutation|cycle|set|subset|string|word"
    r"|tensor|ket|bra|spinor|proposition|boolean|bit|language|ideal|coset|residue|gate|ordinal|cardinal"
    r"|generator|rotation|reflection|subspace|space)s?"
)
_LINEAR_MAP = re.compile(r"(?:linear|hermitian|unitary|positive|density|self-adjoint) operators?")  # as matrices do
_LAG = re.compile(r"(?:lag|back-?shift|back(?:ward)? shift) operator")
_IS_NO_ALGEBRA = re.compile(
    r"(?:^|\b(?:you|i|they|can|will|may|must|now|then|and|simply|just|first|us) )(?:set|maps?|group) *$|data set"
)
# Properties that make equations true which are false in general, and that we do not model.
_SPECIAL = re.compile(
    r"(?:non-|anti|skew|cross|pseudo|semi-|quasi|self-|block-|bi(?=diag)|tri(?=diag|ang))[\w-]*"
    r"|(?:project\w+|idempotent|nilpotent|involut\w+|stochastic|hermitian|unitary|permutation|binary|indicator|dummy"
    r"|one-hot|hat|annihilator|householder|eigen\w+|commut\w+|cent(?:e?red|e?ring)|(?:normali|standardi)[sz]ed"
    r"|even|odd|conjugate|perpendicular|parallel|orthogonal|orthonormal|symmetric|definite|semidefinite"
    r"|diagonali[sz]able|singular|rank\S*|prime|equal|identical|zero"
    r"|negligible|infinitesimal|sign|disjoint|exclusive|complementary|identity|inverse|unit"
    r"|imaginary|multiple|diagonal|region)s?"
)
_SOLVES = re.compile(r"(?:root|solution|(?:mini|maxi)mi[sz]er|optim\w+|residual)s?")
_NARROW = {
    Matter.FUNCTIONS: re.compile(r"periodic|linear|affine|homogeneous|harmonic"),
    Matter.EXPECTATIONS: re.compile(r"(?:un)?correlated|dependent|unbiased|exchangeable|stationary|white"),
}
_NEGATION = frozenset({"not", "no", "never", "neither", "nor", "nearly", "almost", "approximately", "or", "possibly"})
_ADJECTIVE = re.compile(r"[\w-]+(?:ic|ent|ant|ular|able|ible|ian|ary|onal|ive|potent)")
_RECTANGULAR = frozenset({"tall", "wide", "rectangular", "thin", "fat", "non-square", "nonsquare", "skinny"})


def respelled(words: str) -> str:
    words = words.lower()
    for pattern, spelling in _RESPELLINGS:
        words = re.sub(pattern, spelling, words)
    return words


def understand(phrase: str, dims: tuple[Form, ...] = ()) -> list[Property]:
    """The properties that a phrase such as "a real symmetric matrix" gives. `dims` are the sizes that stand in it."""
    phrase = re.sub(r"@\d+\S*|,", " ", respelled(phrase))
    words = [word for word in phrase.split() if not _HARMLESS.fullmatch(word)]
    noun, unread = words[-1] if words else "", facts.Unmodelled(Gap.PROPERTY, " ".join(phrase.split()))
    kind: list[Property] = [facts.Complex()] if "complex" in words and "conjugate" not in words else []
    words = [word for word in words if word not in ("complex", "complex-valued")]
    kind += [facts.Random()] * ("random" in phrase.split() and "not" not in words)
    if noun in ("matrix", "matrices") or (not words and len(dims) == 2 and dims[1] != f.ONE):
        rectangular = not _RECTANGULAR.isdisjoint(words)
        own = (f.symbol("m_0"), f.symbol("n_0")) if rectangular else (None, None)
        shape = facts.Shaped(dims or own, rectangular)
        return [shape, *kind, *_of_matrix([w for w in words[:-1] if w not in _RECTANGULAR], unread)]
    if noun.removesuffix("s") == "vector" or noun.endswith("-vector"):
        shape = facts.Shaped(dims or (None, f.ONE))
        shape = facts.Shaped(shape.dims[::-1]) if "row" in words and shape.dims[0] != f.ONE else shape
        if words[:-1] == ["unit"]:
            return [shape, *kind, facts.HasTraits(("unit",))]
        return [shape, *kind, *_special(words, unread)]
    if not _NEGATION.isdisjoint(words):
        return [*kind, *[facts.Bounded()] * ("positive" in words)]
    if _LAG.fullmatch(" ".join(words)):
        return [facts.Lag()]
    if _LINEAR_MAP.fullmatch(" ".join(words)):
        return [facts.Shaped((None, None)), unread]
    if _OTHER_ALGEBRAS.fullmatch(noun) and not _IS_NO_ALGEBRA.search(phrase):
        return [facts.Unmodelled(Gap.ALGEBRA, unread.words)]
    if (
        words
        and not _TRAIT.sub("", " ".join(words)).strip()
        and noun not in ("orthogonal", "orthonormal", "correlation")
    ):
        return _of_matrix(words, unread)
    if bounds := _of_number(words):
        return [*kind, bounds]
    return [*kind, *_special(words, unread)]


def _special(words: list[str], unread: facts.Unmodelled) -> list[Property]:
    if any(map(_SPECIAL.fullmatch, words)) and words[-1] not in ("distribution", "prior", "density"):
        return [unread]
    if any(map(_SOLVES.fullmatch, words)):
        return [replace(unread, gap=Gap.HYPOTHESIS, matter=Matter.UNSOLVED)]
    return [replace(unread, matter=matter) for matter, narrow in _NARROW.items() if any(map(narrow.fullmatch, words))]


def _of_matrix(modifiers: list[str], unread: Property) -> list[Property]:
    text = " ".join(modifiers)
    named, others = _TRAIT.findall(text), _TRAIT.sub("", text).split()
    special = not _NEGATION.isdisjoint(others) or any(map(_SPECIAL.fullmatch, others))
    if not named:
        return [unread] * (special or any(map(_ADJECTIVE.fullmatch, others)))
    if special or (others and _NAMES_A_SPREAD.isdisjoint(named)):
        return [unread]
    return [facts.HasTraits(tuple(dict.fromkeys(_TRAITS[word] for word in named)))]


def _of_number(words: list[str]) -> facts.Bounded | None:
    integer = not {"integer", "integers", "natural", "whole"}.isdisjoint(words)
    signs = [word for word in words if not _NUMBERS.fullmatch(word) and word not in ("natural", "whole")]
    match signs:
        case ["positive"]:
            return facts.Bounded(integer, f.ONE) if integer else facts.Bounded(low=f.ZERO, low_open=True)
        case ["nonnegative"]:
            return facts.Bounded(integer, f.ZERO)
        case ["negative"]:
            return facts.Bounded(integer, high=f.ZERO, high_open=True)
        case [] if integer:
            return facts.Bounded(True, f.ZERO if "natural" in words else None)
    return None
