"""What a topic is made of, and the lectures that it cites."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

from derive.derivation import Citation, Derivation

LECTURES = {
    "Crowley": "James L. Crowley, Normal (Gaussian) Probability Density Functions, ENSIMAG, 2013",
    "Shimodaira": "Hiroshi Shimodaira, Gaussians and Linear Discriminants, University of Edinburgh, 2014",
}


def crowley(section: str) -> Citation:
    return Citation("Crowley", LECTURES["Crowley"], section)


def shimodaira(section: str) -> Citation:
    return Citation("Shimodaira", LECTURES["Shimodaira"], section)


@dataclass(frozen=True)
class Example:
    """A derived result at some numbers, beside what `numeric` makes of them."""

    words: str  # text with LaTeX between dollars
    inputs: tuple[tuple[str, str], ...]  # each name and its value, in LaTeX
    quantity: str  # LaTeX
    call: str  # the call of `numeric`, as Python
    numeric: Any  # a float or an array
    exact: Any  # the derived formula's value, correctly rounded
    exact_latex: str


@dataclass(frozen=True)
class Topic:
    """Its module is loaded, and its derivations are computed and judged, on first use."""

    name: str
    title: str
    lecture: str  # the key in `LECTURES` of the lecture that it mostly follows

    @cached_property
    def by_name(self) -> dict[str, Derivation]:
        """Each derivation, by the name of the function that makes it."""
        return {build.__name__: build() for build in self._module.DERIVATIONS}

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return tuple(self.by_name.values())

    @cached_property
    def example(self) -> Example:
        return self._module.example(self.by_name)

    @property
    def _module(self) -> Any:
        return import_module(f"derive.lectures.{self.name.replace('-', '_')}")
