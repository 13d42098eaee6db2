"""The relations of relations.txt, as claims."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from derive.elaborate import read_claim
from derive.terms import Claim


@dataclass(frozen=True)
class Case:
    topic: str
    line: int
    latex: str
    given: tuple[str, ...]
    truth: bool
    provable: bool

    @cached_property
    def claim(self) -> Claim:
        return read_claim(self.latex, self.given)


@cache
def cases() -> list[Case]:
    found, topic, given = [], "", ()
    for number, line in enumerate(
        Path(__file__).with_name("relations.txt").read_text(encoding="utf-8").splitlines(), 1
    ):
        if line.startswith("## "):
            topic = line[3:]
        elif line.startswith("@"):
            parts = [part.strip() for part in line[1:].split(" ; ")]
            given = tuple(part if part.startswith("assume") else f"let {part}" for part in parts)
        elif line and not line.startswith("#"):
            found.append(Case(topic, number, line.lstrip("!? "), given, line[0] != "!", line[0] not in "!?"))
    return found
