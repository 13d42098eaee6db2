"""The claim `X̄ ~ N(μ, σ²/n)`. What is affine in normal variables is normal, so two moments settle its law."""

from __future__ import annotations

from derive import terms as t
from derive.elaborate.elaborator import Elaborator
from derive.elaborate.laws import law_of
from derive.elaborate.randomness import has_stand_in
from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.errors import ReadingError, Reason
from derive.terms.polynomials import degree


def relation(elaborate: Elaborator, statistic: Form, law: f.Law) -> t.Relation:
    if law.name != "Normal" or (isinstance(statistic, f.Symbol) and not elaborate.definition_of(statistic)):
        raise ReadingError("only a normal law is derived, and only for a formula in other names", Reason.NEEDS_CONTEXT)
    mean, spread = elaborate(f.Expect(statistic)), elaborate(f.Covariance(statistic, statistic))
    stated = law_of(elaborate, law).parameters
    sources = frozenset(name for name in t.variables(mean) if name.law)
    laws = {name.law.name for name in sources if name.law}
    if (
        laws != {"Normal"}
        or has_stand_in(elaborate)
        or not isinstance(mean, t.Expect)
        or degree(mean.children[0], sources) != 1
    ):
        elaborate.record.doubts.append(
            ReadingError("it is not known to be linear in normal names", Reason.NEEDS_CONTEXT)
        )
    return t.Relation("=", t.Block(((mean, spread),)), t.Block((stated,)))
