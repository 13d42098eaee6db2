"""Definitions that authors rarely write down. They are readings to try, and a verdict that uses one says so."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from derive.meaning.forms import ONE, form, is_capital, name_of, operands, plain_letter
from derive.meaning.information import information_measures
from derive.meaning.scope import Definition
from derive.syntax import Node


def conventions(sides: Sequence[Node]) -> list[Definition]:
    parts = [part for side in sides for part in operands(side)]
    names = list(dict.fromkeys(part for part in parts if part.kind == "symbol"))
    found = (*_sample_means(parts, names), *_moments(parts, names), *_block_transposes(names))
    return list(dict.fromkeys((*found, *information_measures(parts))))


def _sample_means(parts: list[Node], names: list[Node]) -> Iterator[Definition]:
    """x̄ is the mean of the x_i that a sum nearby runs over."""
    for name in names:
        if not (match := re.fullmatch(r"\\bar\{(.*)\}", name.text)) or name.children:
            continue
        for index, low, high, body in (part.children for part in parts if part.kind == "sum"):
            members = [
                member
                for member in operands(body)
                if member.text == match[1] and [script.text for script in member.children] == [index.text]
            ]
            if members and low == ONE and high:
                mean = form("div", form("sum", index, low, high, members[0]), high)
                yield Definition(name, mean, convention=f"{name.text} is the mean of the {name_of(members[0])}")
                break


def _moments(parts: list[Node], names: list[Node]) -> Iterator[Definition]:
    """μ is E[X] and σ² is Var(X), for the X that a subscript names or that alone stands in an expectation."""
    inside = [name for part in parts if part.kind in ("expect", "covariance") for name in operands(part)]
    symbols = [name for name in dict.fromkeys(inside) if name.kind == "symbol"]
    capitals = [name for name in symbols if is_capital(name.text) and len(plain_letter(name.text)) == 1]
    random = capitals or [name for name in symbols if plain_letter(name.text) in "xyz"]
    for name in names:
        letter = plain_letter(name.text)
        if letter not in (r"\mu", r"\sigma", r"\Sigma") or "hat" in name.text:
            continue
        label = "".join(script.text for script in name.children).lower()
        owners = [owner for owner in random if not label or plain_letter(owner.text).lower() == label]
        if len(owners) == 1:
            owner = owners[0]
            spread = form("covariance", owner, owner)
            value = {r"\mu": form("expect", owner), r"\Sigma": spread}.get(letter, form("apply", spread, text="sqrt"))
            role = {r"\mu": "mean", r"\Sigma": "covariance"}.get(letter, "standard deviation")
            yield Definition(name, value, convention=f"{name_of(name)} is the {role} of {name_of(owner)}")


def _block_transposes(names: list[Node]) -> Iterator[Definition]:
    for name in names:
        if plain_letter(name.text) in (r"\Sigma", r"\Lambda") and len(name.children) == 2:
            mirror = name.with_children(name.children[::-1])
            if name.children[0].text > name.children[1].text and mirror in names:
                words = f"{name_of(name)} is the transpose of {name_of(mirror)}"
                yield Definition(name, form("transpose", mirror), convention=words)
