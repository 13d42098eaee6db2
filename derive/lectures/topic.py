"""What a topic is made of, and the lectures that it cites."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files

from derive.derivation import Derivation
from derive.lectures.examples import Example

LECTURES = {
    "Crowley": "James L. Crowley, Normal (Gaussian) Probability Density Functions, ENSIMAG, 2013",
    "Shimodaira": "Hiroshi Shimodaira, Gaussians and Linear Discriminants, University of Edinburgh, 2014",
}


@dataclass(frozen=True)
class Topic:
    """Its document is read, and its questions are worked out and judged, on first use."""

    name: str
    title: str
    lecture: str  # the key in `LECTURES` of the lecture that it mostly follows

    @cached_property
    def by_name(self) -> dict[str, Derivation]:
        """Each derivation, by the name of its section."""
        from derive.lectures.sections import derivations_in

        document = files("derive.lectures").joinpath("documents", f"{self.name}.md")
        return derivations_in(document.read_text(encoding="utf-8"), LECTURES)

    @property
    def derivations(self) -> tuple[Derivation, ...]:
        return tuple(self.by_name.values())

    @cached_property
    def example(self) -> Example:
        from derive.lectures.worked import EXAMPLES

        return EXAMPLES[self.name](self.by_name)
