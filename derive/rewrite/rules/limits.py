"""Limits that are asked for."""

from __future__ import annotations

from dataclasses import replace

from derive import terms as t
from derive.rewrite.rule import Context, Made, rule


@rule("both parts tend to $0$: differentiate each, by l'Hôpital's rule", "the new limit exists", shows_each_use=True)
def hopital(term: t.Term, context: Context) -> Made:
    if not isinstance(term, t.Limit) or not isinstance(context.question, t.Limit) or not isinstance(term.body, t.Div):
        return None
    parts = term.body.children
    if term.shape or t.INFINITY in term.walk() or any(context.value(replace(term, body=x)) != t.ZERO for x in parts):
        return None
    above, below = (context.value(t.Derivative(part, term.variable)) for part in parts)
    return replace(term, body=t.div(above, below))
