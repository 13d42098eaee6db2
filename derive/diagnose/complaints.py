"""Evidence that needs no values: what a proofreader sees in the way that a side is written."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from derive.context.links import Link
from derive.edits.sides import Side
from derive.edits.slips import LEFT, RIGHT, Slip
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError
from derive.forms.notation import resolve


class Complaint(NamedTuple):
    message: str
    slip: Slip | None = None


class Proofread(Side):
    """One side of a link, as words, as a tree and as a form."""

    def __init__(self, link: Link, number: int) -> None:
        super().__init__(number, (link.left, link.right), link.sign, ())
        self.link = link

    @cached_property
    def form(self) -> Form:
        """Dots, if it cannot be read."""
        with suppress(ReadingError):
            return resolve(self.words, self.link.notation()).form
        return f.DOTS

    @cached_property
    def opposite(self) -> Form:
        return Proofread(self.link, 1 - self.number).form

    @property
    def others(self) -> tuple[Form, ...]:
        """The sides that say what the relation is about: the one opposite, and the first of the chain."""
        return (self.opposite, *filter(None, [self.link.head]))


def new_sides(link: Link) -> Iterator[Proofread]:
    """Those that no earlier link of the chain has had."""
    return (Proofread(link, number) for number in ((LEFT, RIGHT) if link.opens else (RIGHT,)))
