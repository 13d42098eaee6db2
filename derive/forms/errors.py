"""Why a relation is unchecked, and why a formula has no reading."""

from __future__ import annotations

from enum import Enum, StrEnum, auto


class Reason(StrEnum):
    """The reasons for `unchecked`: a short fixed list. The particulars go in a verdict's detail."""

    UNREADABLE = "the formula could not be read"
    UNKNOWN_NOTATION = "it uses notation that derive does not know"
    UNKNOWN_SHAPES = "the shapes of its names could not be inferred"
    UNMODELLED = "the text gives its names a meaning that derive cannot model"
    NEEDS_CONTEXT = "it rests on something that derive did not read"
    NEEDS_CONDITION = "it holds only under a condition that is not stated"
    QUOTED = "the text does not assert it"
    NOT_EXACT = "it is not an exact relation"
    NOT_EVALUATED = "it could not be evaluated"
    AMBIGUOUS = "it holds only under another reading of its notation"
    FOLLOWS_MISTAKE = "a row beside it is wrong"
    SKIPPED = "a directive skips it"
    QUESTION = "it is a question"
    STOPPED = "a limit on time or memory stopped the check"
    OUR_BUG = "derive met a fault of its own"


class Flaw(Enum):
    """What makes a formula mean nothing, where that is the author's doing."""

    BRACKET = auto()
    DANGLING_SIGN = auto()
    UNDECLARED = auto()
    DECLARED_SHAPES = auto()
    STATED_SHAPES = auto()


class ReadingError(Exception):
    """A formula without a meaning."""

    def __init__(self, detail: str, reason: Reason = Reason.UNKNOWN_NOTATION, flaw: Flaw | None = None) -> None:
        super().__init__(detail)
        self.reason, self.flaw = reason, flaw
        self.side: tuple[str, ...] = ()  # the words of the side that could not be parsed


class BrokenRun(ReadingError):
    """The terms around dots show no pattern: by a slip, or because theirs is beyond us."""


class Undeclared(ReadingError):
    def __init__(self, latex: str, in_expectation: bool) -> None:
        super().__init__(f"{latex} is not declared", flaw=Flaw.UNDECLARED)
        self.latex, self.in_expectation = latex, in_expectation


class MistypedDirective(ReadingError):
    pass
