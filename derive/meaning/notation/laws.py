"""The names of probability laws, and their densities."""

from __future__ import annotations

import re

from derive.meaning.forms import ONE, TWO, form, number, plain_letter
from derive.meaning.notation.resolver import Resolver, core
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
}
_BUNDLES = (r"\theta", r"\Theta", r"\phi", r"\eta", "w")  # names for all the parameters at once
_LAW_BY_SPELLING = {spelling: law for law, spellings in _SPELLINGS.items() for spelling in spellings.split()}


def law_call(resolve: Resolver, item: Node, parts: list[Node], separators: list[str]) -> Node | None:
    """`N(m, v)` is a law and `N(x; m, v)` its density. The chi-squared law is a Gamma law."""
    word = core(item).text
    if item.kind != "name" and word != r"\chi" and not word.startswith((r"\mathcal", r"\operatorname")):
        return None
    name = _LAW_BY_SPELLING.get(re.sub(r"\\[a-z]+\{(.*)\}", r"\1", word))
    if word == r"\chi" and item.kind == "scripted" and item.children[2] == TWO and not item.children[1]:
        name, parts = "Gamma", [*parts[:-1], form("div", parts[-1], TWO), form("div", ONE, TWO)]
    if name and len(parts) == len(LAWS[name]) + 1:
        return form("density", *parts, text=name)
    if name and len(parts) == len(LAWS[name]) and set(separators) <= {","}:
        return form("law", *parts, text=name)
    centred = word == r"\mathcal{N}" and len(parts) == 2 and plain_letter(parts[1].text) not in _BUNDLES
    if centred and not resolve.notation.strict:  # N(x; v) has the mean 0
        return form("density", parts[0], number(0), parts[1], text="Normal")
    if word == r"\Phi" and item.kind == "name" and len(parts) == 1 and not resolve.option("unknown Phi"):
        error = form("apply", form("div", parts[0], form("apply", TWO, text="sqrt")), text="erf")
        return form("div", form("add", ONE, error), number(2))
    return None
