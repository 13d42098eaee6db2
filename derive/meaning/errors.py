"""Why a relation has no reading."""

from __future__ import annotations

# The reasons for `unchecked`: a short fixed list. The particulars go in a verdict's detail.
UNREADABLE = "the formula could not be read"
UNKNOWN_NOTATION = "it uses notation that derive does not know"
UNKNOWN_SHAPES = "the shapes of its names could not be inferred"
NEEDS_CONTEXT = "it rests on something that derive did not read"
NEEDS_CONDITION = "it holds only under a condition that is not stated"
NOT_EXACT = "it is not an exact relation"
NOT_EVALUATED = "it could not be evaluated"
AMBIGUOUS = "it holds only under another reading of its notation"
FOLLOWS_MISTAKE = "a row beside it is wrong"
SKIPPED = "a directive skips it"
STOPPED = "a limit on time or memory stopped the check"
OUR_BUG = "derive met a fault of its own"


class ReadingError(Exception):
    """A formula without a meaning. It is `ill_formed` if that is so under what the author declared."""

    def __init__(self, detail: str, reason: str = UNKNOWN_NOTATION, ill_formed: bool = False) -> None:
        super().__init__(detail)
        self.reason, self.ill_formed = reason, ill_formed
        self.side: tuple[str, ...] = ()  # the words of the side that could not be parsed
