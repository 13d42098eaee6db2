"""The subscript of an expectation, where it says what is averaged over and under which law."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.forms import constructs as f
from derive.forms import conventions
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.errors import ReadingError
from derive.forms.names import Accent
from derive.forms.notation.items import items_of, name_of, parts_of, separators_of
from derive.forms.notation.resolver import Resolver
from derive.forms.queries import all_names, find, has, names_in
from derive.syntax import Node

_P, PLACEHOLDER = f.symbol("p"), f.symbol(r"\mathrm{\cdot}")


class Draw(NamedTuple):
    outcomes: tuple[Form, ...]
    density: Form
    is_bare: bool = False  # the law is named without its conditions


def expectation(resolve: Resolver, body: Form, given: Sequence[Form], below: Node) -> Form:
    """Under a law that the subscript names, it may also be read as its sum or integral."""
    try:
        draws = _draws(resolve, below, body) if below and not given and resolve.notation.conventional else []
    except ReadingError:
        draws = []
    are_names = all(draw.outcomes and set(map(type, draw.outcomes)) == {f.Symbol} for draw in draws)
    if not draws or not are_names or not resolve.chosen(Choice.EXPECTATIONS_AS_INTEGRALS):
        return f.Expect(body, tuple(given), resolve.written(below))
    for outcomes, density, is_bare in reversed(draws):
        body = f.Mul((density, body))
        for outcome in outcomes:
            body = f.Average(outcome, body, is_bare=is_bare and len(outcomes) == 1)
    return body


def _draws(resolve: Resolver, below: Node, body: Form) -> list[Draw]:
    parts = parts_of(below)
    if not any(part.kind == "relation" for part in parts):
        density = _density(resolve, below)
        return [Draw(density.outcomes, density)] if isinstance(density, f.Call) else _named(resolve, below, body)
    draws, waiting = [], list[Node]()
    for part in parts:  # s, a ∼ π, s' ∼ P
        if part.kind != "relation":
            waiting.append(part)
            continue
        if part.text != r"\sim" or not set(separators_of(below)) <= {","}:
            return []
        drawn, law = part.children
        listed = parts_of(drawn.children[0]) if drawn.kind == "group" else (drawn,)
        draws.append(_drawn_from(resolve, tuple(map(resolve, (*waiting, *listed))), law, body))
        waiting = []
    return list(filter(None, draws)) if all(draws) and not waiting else []


def _density(resolve: Resolver, law: Node) -> Form | None:
    """q(z), for `E_{q(z)}`, and for `E_q` where the side shows what q is a density of."""
    first, *others = items_of(law)
    if name_of(first) not in conventions.PROBABILITIES | {conventions.PI}:
        return None
    if others:
        return resolve(law)
    products = (node.children for node in resolve.tree_of(range(len(resolve.words))).walk() if node.kind == "product")
    calls = {pair for items in products for pair in pairwise(items) if pair[0] == first and pair[1].text == "("}
    return resolve.product(calls.pop()) if len(calls) == 1 and name_of(first) != conventions.PI else None


def _drawn_from(resolve: Resolver, outcomes: tuple[Form, ...], written: Node, body: Form) -> Draw | None:
    law, commas = resolve(written), (f.Separator.COMMA,) * (len(outcomes) - 1)
    is_density = name_of(items_of(written)[0]) in conventions.PROBABILITIES
    if not (is_density and len(outcomes) == 1) and not _shows(body, outcomes):
        return None
    match law:
        case f.Law() if len(outcomes) == 1:
            return Draw(outcomes, f.Density(law, outcomes[0]))
        case f.Call(function, (first, *conditions), separators) if first == PLACEHOLDER:
            return Draw(outcomes, f.Call(function, (*outcomes, *conditions), (*commas, *separators)))
        case f.Call() if law.outcomes == outcomes:
            return Draw(outcomes, law)
        case f.Symbol():
            return Draw(outcomes, f.Call(law, outcomes, commas), is_bare=True)
    return None


def _named(resolve: Resolver, below: Node, body: Form) -> list[Draw]:
    """`E_x`, `E_{x, y}`, `E_{y | x}` and `E_D`. The θ of `E_θ` is rather a parameter, and held fixed."""
    separators = separators_of(below)
    names = tuple(resolve(item) for part in parts_of(below) for item in items_of(part))
    count = f.outcome_count(separators, len(names))
    if not all(isinstance(one, f.Symbol) and one.name.bare in conventions.DRAWN for one in names):
        return []
    if separators and len(separators) != len(names) - 1:
        return []
    is_conditional = any(inner.given for inner in find(f.Expect, body)) or has(body, f.Covariance)
    if is_conditional or not names_in(body).isdisjoint(conventions.RANDOM) or not _shows(body, names[:count]):
        return []
    return [Draw(names[:count], f.Call(_P, names, separators or (f.Separator.COMMA,) * (len(names) - 1)))]


def _shows(body: Form, outcomes: tuple[Form, ...]) -> bool:
    """All that depends on the outcomes seems to show them. An estimate hides its data, and an s_t its path τ."""
    letters, symbols = all_names(outcomes), [part for part in body.walk() if isinstance(part, f.Symbol)]
    if not set(outcomes) <= set(symbols):
        return False
    is_whole = any(letter.bare in conventions.SAMPLES for letter in letters)
    hiding = (one for one in symbols if (one.scripts or Accent.HAT in one.name.accents) and one not in outcomes)
    return not is_whole or all(not names_in(one).isdisjoint(letters) for one in hiding)
