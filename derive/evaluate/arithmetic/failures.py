"""The ways in which a term can lack a value at a point."""

from __future__ import annotations

from derive.terms import Term, to_latex


class NoValue(Exception):
    """The term has no value here, or we can't find it."""


class Undefined(NoValue):
    """A division by zero or its like. `need` is the LaTeX of the condition, with `#` for the operand."""

    def __init__(self, need: str = "") -> None:
        super().__init__("a side is undefined")
        self.need = need
        self.operand: Term | None = None

    def blame(self, operand: Term) -> Undefined:
        if self.operand is None:
            self.operand = operand
        return self

    @property
    def condition(self) -> str:
        if "#" not in self.need:
            return self.need
        return self.need.replace("#", to_latex(self.operand)) if self.operand else ""


class Rejected(NoValue):
    """The point is not one that the declarations and assumptions allow."""


class OutOfRange(NoValue):
    """An index is outside its family or matrix. `indices` are the terms that gave it, where known."""

    indices: tuple[Term, ...] = ()


class Diverges(NoValue):
    """An integral, series or limit equals no number. `sign` is that of the infinity it tends to, or 0."""

    def __init__(self, message: str, sign: int = 0) -> None:
        super().__init__(message)
        self.sign = sign
        self.term: Term | None = None


class Inconclusive(NoValue):
    """There may be a value, but it is beyond our methods."""


class Imprecise(Inconclusive):
    """A ball is too wide to go on with: more precision may help."""

    def __init__(self) -> None:
        super().__init__("the values are too large, or too close, to tell apart")


class Vanishing(Imprecise):
    """A divisor can't be told from zero. If more precision doesn't help, it most likely is zero."""


class Exhausted(Inconclusive):
    """The work is too much at these sizes."""

    def __init__(self, message: str = "it takes too many steps to evaluate") -> None:
        super().__init__(message)
