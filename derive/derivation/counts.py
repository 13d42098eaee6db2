"""The likelihood of categorical samples, which depends on them only through the count of each category."""

from __future__ import annotations

from derive import terms as t
from derive.derivation.reading import declaration
from derive.derivation.working import Working
from derive.rewrite.arranging import Rewrite, everywhere, neat, replaced, visible_parts
from derive.rewrite.asking import simplest


def with_counts_named(work: Working) -> tuple[t.Term, Rewrite]:
    """The present term by a family of counts, if it can be so written; and the rewrite that writes them out again."""
    for total in (part for part in visible_parts(work.term) if isinstance(part, t.Sum)):
        for entry in visible_parts(total.body):
            match entry:
                case t.Entry(shares, (t.Member() as label,)):
                    k = t.index(work.unused("kcl", work.term, total.variable))
                    if total.variable not in (each := replaced(total.body, label, k)).free:
                        count = t.Sum(total.variable, t.apply("delta", label, k), total.low, total.high)
                        return _named(work, total, count, t.Sum(k, each, t.ONE, t.length(shares)))
    return work.term, neat


def _named(work: Working, total: t.Sum, count: t.Sum, categories: t.Sum) -> tuple[t.Term, Rewrite]:
    k, before = categories.variable, work.term

    def weighed(weight: t.Term) -> t.Term:
        return replaced(before, total, t.Sum(k, t.mul(weight, categories.body), t.ONE, categories.high))

    family = t.Var(
        work.unused("mch", before, k) + "_{#}", domain=t.NATURALS, over=(t.Range(k, t.ONE, categories.high),)
    )
    member = t.Member(family, (k,))
    work.step(f"count the samples of each category; call that count ${t.to_latex(member)}$", weighed(count))
    work.given.append(declaration(family))

    def written_out(part: t.Term) -> t.Term:
        is_count = isinstance(part, t.Member) and part.family == family
        return t.substitute(count, {k: part.children[1]}) if is_count else part

    return weighed(member), lambda term: simplest(everywhere(written_out)(term))
