"""The verdict on one link, free of any place in a file, so that it can be cached and sent between processes."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from enum import StrEnum, auto
from typing import Any

from derive.edits.slips import Copy, Slip, Splice
from derive.forms.errors import Reason
from derive.verdicts import Evidence, Verdict


class Support(StrEnum):
    """What the other links of its chain must show for an alarm to stand."""

    UNVOUCHED = auto()  # the side that it blames is not confirmed by its other link
    NEIGHBOUR_HOLDS = auto()  # a link beside it is confirmed, so the chain is one of identities
    SAME_EDIT = auto()  # its edit mends the link beside it too


@dataclass(frozen=True)
class Answer:
    verdict: Verdict
    reason: str | None = None
    detail: str | None = None
    hint: str | None = None
    evidence: Evidence | None = None
    matches: str | None = None  # the result of the library that it agrees with
    assumes: tuple[str, ...] = ()
    uses: tuple[int, ...] = ()  # the places, among the facts of the scope, of the statements that it rests on
    counterexample: dict[str, str] = field(default_factory=dict)
    fixes: tuple[Slip, ...] = ()  # the likeliest first
    steps: tuple[tuple[str, str], ...] = ()  # LaTeX, and the rule in words
    needs: Support | None = None
    instead: Answer | None = None  # if it lacks that support
    doubted: bool = False  # the text says something about it that was not used, so no fix is certain
    cut_short: bool = False

    @staticmethod
    def stopped(cause: str, is_our_fault: bool) -> Answer:
        return Answer(Verdict.UNCHECKED, Reason.OUR_BUG if is_our_fault else Reason.STOPPED, cause, cut_short=True)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @staticmethod
    def from_json(text: str) -> Answer:
        return _restored(json.loads(text))


def _restored(fields: dict[str, Any]) -> Answer:
    def splice(start: int, end: int, pieces: list) -> Splice:
        return Splice(start, end, tuple(piece if isinstance(piece, str) else Copy(*piece) for piece in pieces))

    fixes = (Slip(**{**fix, "splices": tuple(splice(*part) for part in fix["splices"])}) for fix in fields["fixes"])
    typed: dict[str, Any] = {"fixes": tuple(fixes), "steps": tuple(map(tuple, fields["steps"]))}
    typed |= {name: tuple(fields[name]) for name in ("assumes", "uses")}
    optional = {"verdict": Verdict, "evidence": Evidence, "needs": Support, "instead": _restored}
    typed |= {name: fields[name] and restore(fields[name]) for name, restore in optional.items()}  # type: ignore[operator]
    return Answer(**{**fields, **typed})
