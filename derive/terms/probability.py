"""Questions about a probability model. `models` says what each means, in integrals and plain expectations."""

from __future__ import annotations

from derive.terms.atoms import Law
from derive.terms.base import Shape, Term, node
from derive.terms.shapes import require_same


@node
class Observed(Term):
    """A random term has this value. In `E[x | y]` and `p(y)`, the value is the subject itself.

    The subject may be a whole family, as for `x_1, ..., x_N`: it is then the family's `Var`, and so is the value.
    """

    subject: Term
    value: Term

    def _shape(self) -> Shape:
        require_same(self.subject.shape, self.value.shape, "compare")
        return ()


@node
class Marginal(Term):
    """The joint density or mass of these values, with every other variable of the model integrated out: p(x, y)."""

    observations: tuple[Observed, ...]


@node
class Conditional(Term):
    """An `Expect`, a `Covariance` or a `Marginal`, given some values."""

    quantity: Term
    given: tuple[Observed, ...]

    def _shape(self) -> Shape:
        return self.quantity.shape


@node
class Entropy(Term):
    """In nats, and differential for a continuous law. The subjects are random terms, or one `Law`."""

    subjects: tuple[Term, ...]
    given: tuple[Term, ...] = ()


@node
class Information(Term):
    """The mutual information of two random terms."""

    left: Term
    right: Term


@node
class Divergence(Term):
    """The Kullback-Leibler divergence: the mean under `left` of log(left / right)."""

    left: Law
    right: Law
