"""The names of probability laws, and their densities."""

from __future__ import annotations

from collections.abc import Sequence

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.names import Font
from derive.forms.notation.items import name_of, scripts_of
from derive.forms.notation.resolver import Resolver
from derive.syntax import Node
from derive.terms import LAWS

_SPELLINGS = {
    "Normal": "N Normal Norm Gauss Gaussian",
    "Bernoulli": "Bernoulli Bern Ber",
    "Binomial": "Binomial Binom Bin",
    "Poisson": "Poisson Poiss Pois Poi Po",
    "Exponential": "Exponential Expon Exp",
    "Uniform": "U Uniform Unif",
    "Gamma": "Gamma Gam Ga",
    "Beta": "Beta Bet Be",
    "ChiSquared": "ChiSquared",
}
# Notes differ on what these count, or on their parameters, so they are read only where nothing is guessed.
_WITH_RIVALS = {
    "Geometric": "Geometric Geom Geo",
    "NegativeBinomial": "NegativeBinomial NegBin NB",
    "InverseGamma": "InverseGamma InvGamma IG",
    "StudentT": "StudentT",
    "Laplace": "Laplace Lap",
    "LogNormal": "LogNormal Lognormal",
    "Categorical": "Categorical Cat",
    "Multinomial": "Multinomial Mult",
    "Dirichlet": "Dirichlet Dir",
}
_LAW_BY_SPELLING = {word: law for law, words in (_SPELLINGS | _WITH_RIVALS).items() for word in words.split()}


def law_call(resolve: Resolver, item: Node, parts: tuple[Form, ...], separators: Sequence[f.Separator]) -> Form | None:
    """`N(m, v)` is a law and `N(x; m, v)` its density."""
    word, (below, above) = name_of(item), scripts_of(item)
    if word.accents or (
        item.kind != "name" and word.letter != r"\chi" and word.font not in (Font.CALLIGRAPHIC, Font.WORD)
    ):
        return None
    law = _LAW_BY_SPELLING.get(word.letter)
    if word.letter == r"\chi" and above.text == "2" and not below:
        law = "ChiSquared"
    if law in _WITH_RIVALS and resolve.notation.conventional:
        return None
    if law and len(parts) == len(LAWS[law]) + 1:
        return f.Density(f.Law(law, parts[1:]), parts[0])
    if law and len(parts) == len(LAWS[law]) and set(separators) <= {","}:
        return f.Law(law, parts)
    if word.latex == r"\mathcal{N}" and len(parts) == 2 and resolve.notation.conventional:
        bundled = isinstance(parts[1], f.Symbol) and parts[1].name.bare in conventions.PARAMETER_BUNDLES
        return None if bundled else f.Density(f.Law("Normal", (f.ZERO, parts[1])), parts[0])  # N(x; v) has the mean 0
    if word.latex == r"\Phi" and item.kind == "name" and len(parts) == 1 and not resolve.chosen(Choice.UNKNOWN_PHI):
        return f.Div(f.Add((f.ONE, f.apply("erf", f.Div(parts[0], f.apply("sqrt", f.TWO))))), f.TWO)
    return None
