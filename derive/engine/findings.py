"""What the checker found: the facts that every report prints and the Python interface returns."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.verdicts import ALARMS, Evidence, Verdict


@dataclass(frozen=True)
class Place:
    line: int
    path: str | None = None  # only where it is another file
    cell: int | None = None


@dataclass(frozen=True)
class Edit:
    """Replace the text from (line, column) up to, and not including, (end_line, end_column)."""

    line: int
    column: int
    end_line: int
    end_column: int
    replacement: str
    cell: int | None = None


@dataclass(frozen=True)
class Fix:
    text: str  # the whole relation, in the author's spelling but for the edit
    message: str
    edits: tuple[Edit, ...]  # none if the slip lies in a macro's definition
    proved: bool = False
    unique: bool = False  # no different edit was found that also holds
    certain: bool = False  # so is the place of the mistake, and `--fix` may write it unasked


@dataclass(frozen=True)
class ProofStep:
    latex: str
    rule: str


@dataclass(frozen=True)
class Finding:
    """The verdict on one relation."""

    line: int
    column: int
    end_line: int
    end_column: int
    display: bool
    text: str  # as the author wrote it
    latex: str  # both sides, with macros expanded and without layout: fit to typeset
    verdict: Verdict
    reason: str | None = None  # for `unchecked`, one of a short fixed list
    detail: str | None = None  # the particulars: the cause, or the values of the two sides
    hint: str | None = None  # the directive that would help
    assumes: tuple[str, ...] = ()
    uses: tuple[Place, ...] = ()
    counterexample: dict[str, str] | None = None
    fix: Fix | None = None
    steps: tuple[ProofStep, ...] = ()
    cell: int | None = None
    evidence: Evidence | None = None  # for an alarm
    matches: str | None = None  # the standard result that it agrees with

    @property
    def alarm(self) -> bool:
        return self.verdict in ALARMS

    @property
    def has_suggestion(self) -> bool:
        return self.alarm and self.fix is not None and bool(self.fix.edits)


@dataclass(frozen=True)
class FileWarning:
    line: int
    column: int
    message: str
    cell: int | None = None
    fatal: bool = False  # a mistyped directive: the verdicts after it may not be what the author asked for


@dataclass
class FileReport:
    path: str
    relations: list[Finding] = field(default_factory=list)
    warnings: list[FileWarning] = field(default_factory=list)
