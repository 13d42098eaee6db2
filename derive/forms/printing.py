"""A form in one plain line, for people who want to see how it was understood."""

from __future__ import annotations

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.queries import joined, spell


def outline(form: Form) -> str:
    match form:
        case f.Number(digits):
            return digits
        case f.Symbol():
            return spell(form)
        case f.Call(function, arguments, separators):
            return f"{spell(function)}({joined([outline(argument) for argument in arguments], separators)})"
        case f.Add(terms):
            return " + ".join(map(outline, terms)).replace("+ -", "- ")
        case f.Neg(operand):
            return "-" + _bracketed(operand, f.Add)
        case f.Times(cross):
            return "×" if cross else "·"
        case f.Mul(factors):
            return " ".join(_bracketed(factor, f.Add, f.Neg) for factor in factors)
        case f.Div(left, right) | f.Pow(left, right):
            parts = (_bracketed(part, f.Add, f.Neg, f.Mul, f.Div, f.Pow) for part in (left, right))
            return ("/" if isinstance(form, f.Div) else "^").join(parts)
        case f.Relation(sign, left, right):
            return f"{outline(left)} {sign} {outline(right)}"
        case f.Apply(name) | f.Law(name) | f.Opaque(name):
            pass
        case _:
            name = type(form).__name__.lower()
    return f"{name}({', '.join(map(outline, form.children))})"


def _bracketed(form: Form, *loose: type[Form]) -> str:
    return f"({outline(form)})" if isinstance(form, loose) else outline(form)
