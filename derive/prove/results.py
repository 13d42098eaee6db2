"""What the prover is asked for, and what it hands back."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from derive.terms import Step, Term


class Effort(StrEnum):
    QUICK = "quick"  # a small budget, and SymPy is never loaded
    FULL = "full"


@dataclass(frozen=True)
class Attempt:
    """A proof, or the lack of one. `proved=False` says nothing about the claim's truth."""

    proved: bool
    steps: tuple[Step, ...] = ()
    conditions: tuple[str, ...] = ()  # what the proof takes for granted beyond the claim's own assumptions
    cut_short: bool = False  # SymPy was stopped before it had answered


@dataclass(frozen=True)
class Worked:
    """A closed form. `reason` names the rules that found it."""

    term: Term
    reason: str
    conditions: tuple[str, ...] = ()
