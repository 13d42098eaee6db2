"""The verdicts, the kinds of evidence for an alarm, and the one way from the second to the first."""

from __future__ import annotations

from enum import StrEnum, auto


class _Word(StrEnum):
    """Users compare and print these as the plain strings that the manual shows."""

    def __repr__(self) -> str:
        return repr(self.value)


class Verdict(_Word):
    PROVED = auto()
    TESTED = auto()
    REFUTED = auto()
    SUSPECT = auto()
    ILL_FORMED = "ill-formed"
    DEFINITION = auto()
    UNCHECKED = auto()


ALARMS = (Verdict.REFUTED, Verdict.SUSPECT, Verdict.ILL_FORMED)
CONFIRMED = (Verdict.PROVED, Verdict.TESTED)


class Evidence(_Word):
    # The relation fails, and…
    DECLARED = auto()  # nothing was guessed
    CLOSED = auto()  # it has no free names
    CHAIN = auto()  # its chain shows that it was meant as an identity
    DERIVED = auto()  # one side can be worked out, and comes to something else
    RESTATED = auto()  # the document gives the same quantity another value
    NEAR = auto()  # one small edit makes it hold
    STANDARD = auto()  # the document names a result of the library, and this is one slip from it
    # Whatever its values…
    MALFORMED = auto()
    SHAPES = auto()
    INDICES = auto()
    UNITS = auto()  # no units for its names suit both it and its chain, until one power is mended
    PATTERN = auto()  # one of several siblings breaks the pattern of the others


def verdict_of(evidence: Evidence, has_value: bool = True) -> Verdict:
    """A relation has no value if an integral in it diverges, say, or its declared shapes do not fit."""
    if not has_value or evidence in (Evidence.MALFORMED, Evidence.INDICES):
        return Verdict.ILL_FORMED
    return Verdict.REFUTED if evidence in (Evidence.DECLARED, Evidence.CLOSED) else Verdict.SUSPECT
