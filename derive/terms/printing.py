"""Terms as LaTeX that a person would write, and that the checker reads back."""

from __future__ import annotations

import re
from collections.abc import Sequence

from derive.terms import algebra as a
from derive.terms import analysis as c
from derive.terms import probability as p
from derive.terms.atoms import ONE, ZERO, Const, Law, Member, Named, Num, Rounded, Var
from derive.terms.base import Term
from derive.terms.build import neg, number
from derive.terms.substitution import substitute, unshadowed

# How tightly printed text holds together. An OPEN form, such as a sum sign, swallows any factor after it.
ADDITIVE, OPEN, FACTOR, SCRIPTED, ATOM = range(5)
Printed = tuple[str, int]

_CONSTANTS = {"e": "e", "pi": r"\pi", "inf": r"\infty"}
_RELATIONS = {"=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge"}
_FUNCTION_NAMES = {"gamma": r"\Gamma", "digamma": r"\psi", "beta": r"\mathrm{B}"}
_FUNCTION_NAMES |= {name: rf"\operatorname{{{name}}}" for name in ("erf", "sign")}
_TEMPLATES = {
    "sqrt": r"\sqrt{#}",
    "abs": r"\left|#\right|",
    "floor": r"\lfloor # \rfloor",
    "ceil": r"\lceil # \rceil",
    "binomial": r"\binom{#}{#}",
    "delta": r"\delta_{#,#}",
}
_LAW_SYMBOLS = {"Normal": r"\mathcal{N}", "ChiSquared": r"\chi^2"}
_TALL = re.compile(r"\\(frac|sum|prod|int|begin|left|binom)")


def to_latex(term: Term) -> str:
    return _print(term)[0]


def _bracket(text: str, brackets: str = "()") -> str:
    opening, closing = brackets[0], brackets[1]
    return rf"\left{opening}{text}\right{closing}" if _TALL.search(text) else f"{opening}{text}{closing}"


def _at_least(term: Term, level: int) -> str:
    text, own = _print(term)
    return text if own >= level else _bracket(text)


def _listed(terms: Sequence[Term]) -> str:
    return ", ".join(map(to_latex, terms))


def _fill(template: str, terms: Sequence[Term]) -> str:
    pieces = template.split("#")
    texts = [to_latex(term) for term in terms]
    if "##" in template and any(len(text) > 1 for text in texts):
        pieces[1:-1] = [piece or "," for piece in pieces[1:-1]]
    return pieces[0] + "".join(text + piece for text, piece in zip(texts, pieces[1:], strict=True))


def _name(text: str) -> Printed:
    outside_groups = text
    while (shorter := re.sub(r"\{[^{}]*\}|\([^()]*\)", "", outside_groups)) != outside_groups:
        outside_groups = shorter
    return text, SCRIPTED if "^" in outside_groups or outside_groups.endswith("'") else ATOM


def _is_negative(term: Term) -> bool:
    first = term.factors[0] if isinstance(term, a.Mul) else term
    return isinstance(first, Num) and first.value < 0


def _print(term: Term) -> Printed:
    while isinstance(term, Named) and not term.name:  # it only marks a value that is worth keeping
        term = term.value
    if isinstance(term, c.Binder):
        term = unshadowed(term)
    if _is_negative(term):
        return "-" + _at_least(neg(term), OPEN), ADDITIVE
    match term:
        case Num(value):
            whole = value.denominator == 1
            return (str(value), ATOM) if whole else (rf"\frac{{{value.numerator}}}{{{value.denominator}}}", FACTOR)
        case Rounded(_, _, text):
            return text, FACTOR
        case Const(name):
            return _CONSTANTS[name], ATOM
        case Var(name) | Named(name):
            return _name(name)
        case Member(family, indices):
            return _name(_fill(family.name, indices))
        case a.Add(terms):
            rest = (
                f" - {_at_least(neg(part), OPEN)}" if _is_negative(part) else f" + {_at_least(part, OPEN)}"
                for part in terms[1:]
            )
            return to_latex(terms[0]) + "".join(rest), ADDITIVE
        case a.Mul(factors):
            return _product(factors)
        case a.Div(numerator, denominator):
            return rf"\frac{{{to_latex(numerator)}}}{{{to_latex(denominator)}}}", FACTOR
        case a.Pow(a.Apply("sin" | "cos" | "tan" as function, (angle,)), Num(2 | 3 | 4 as count)):
            return rf"\{function}^{{{count}}}" + _bracket(to_latex(angle)), FACTOR
        case a.Pow(base, exponent):
            raised = str(exponent.value) if isinstance(exponent, Num) else to_latex(exponent)
            return f"{_at_least(base, ATOM)}^{{{raised}}}", SCRIPTED
        case a.Apply(function, arguments):
            return _application(function, arguments)
        case a.Call(name, arguments):
            return _name(_fill(name, arguments) if "#" in name else name + _bracket(_listed(arguments)))
        case a.Relation(op, left, right):
            return f"{to_latex(left)} {_RELATIONS[op]} {to_latex(right)}", ADDITIVE
        case a.Cases(conditions, values):
            tests = (r"\text{if } " + _listed(tests) if tests else r"\text{otherwise}" for tests in conditions)
            rows = r" \\ ".join(f"{to_latex(value)} & {test}" for value, test in zip(values, tests, strict=True))
            return rf"\begin{{cases}} {rows} \end{{cases}}", OPEN
    return _matrix(term) or _of_model(term) or _analysis(term)


def _product(factors: Sequence[Term]) -> Printed:
    text = ""
    for place, factor in enumerate(factors):
        last = place == len(factors) - 1
        piece = _at_least(factor, OPEN if last else FACTOR)
        if _is_inner_product(factor) and sum(bool(other.shape) or _is_inner_product(other) for other in factors) > 1:
            piece = _bracket(piece)
        if place and (piece[0].isdigit() or (isinstance(factors[place - 1], Num) and isinstance(factor, Num))):
            text += r" \cdot"
        text += f" {piece}"
    return text.strip(), OPEN if _print(factors[-1])[1] == OPEN else FACTOR


def _is_inner_product(term: Term) -> bool:
    return isinstance(term, a.Mul) and not term.shape and any(factor.shape for factor in term.factors)


def _operand(body: Term) -> str:
    """Of a derivative. A product is bracketed, or its later factors would seem to stand outside."""
    text, level = _print(body)
    return text if level >= OPEN and not isinstance(body, a.Mul) else _bracket(text, "[]")


def _application(function: str, arguments: Sequence[Term]) -> Printed:
    if function in _TEMPLATES:
        return _fill(_TEMPLATES[function], arguments), FACTOR if function == "sqrt" else ATOM
    if function == "factorial":
        return _at_least(arguments[0], ATOM) + "!", SCRIPTED
    return _FUNCTION_NAMES.get(function, "\\" + function) + _bracket(_listed(arguments)), FACTOR


def _matrix(term: Term) -> Printed | None:
    match term:
        case a.Transpose(matrix):
            return _at_least(matrix, ATOM) + r"^{\top}", SCRIPTED
        case a.Trace(matrix):
            return r"\operatorname{tr}" + _bracket(to_latex(matrix)), FACTOR
        case a.Det(matrix):
            text = to_latex(matrix)
            return r"\det" + (text if isinstance(matrix, a.Block) else _bracket(text)), FACTOR
        case a.Norm(operand, order):
            euclidean = "_F" if operand.shape and ONE not in operand.shape else ""
            script = {"1": "_1", "2": euclidean, "inf": r"_{\infty}"}[order]
            return rf"\left\| {to_latex(operand)} \right\|{script}", ATOM
        case a.Entry(matrix, indices):
            text, level = _print(matrix)
            base = text if level == ATOM and "_" not in text else _bracket(text)
            return base + _fill("_{" + "#" * len(indices) + "}", indices), ATOM
        case a.Identity(size):
            return f"I_{{{to_latex(size)}}}", ATOM
        case a.Filled(value, (rows, columns)):
            if value == ZERO:
                return r"\mathbf{0}", ATOM
            dims = to_latex(rows) + ("" if columns == ONE else rf" \times {to_latex(columns)}")
            ones = rf"\mathbf{{1}}_{{{dims}}}"
            return (ones, ATOM) if value == ONE else (f"{_at_least(value, FACTOR)} {ones}", FACTOR)
        case a.Diag(vector):
            inside = _elided(vector) if isinstance(vector, c.Stack) else to_latex(vector)
            return r"\operatorname{diag}" + _bracket(inside), FACTOR
        case a.Block(cells):
            text = r" \\ ".join(" & ".join(map(to_latex, row)) for row in cells)
            return rf"\begin{{pmatrix}} {text} \end{{pmatrix}}", ATOM
        case c.Stack():
            text = _elided(term, r" \\ \vdots \\ ")
            return rf"\begin{{pmatrix}} {text} \end{{pmatrix}}", ATOM
    return None


def _elided(stack: c.Stack, dots: str = r", \dots, ") -> str:
    return dots.join(to_latex(substitute(stack.body, {stack.variable: end})) for end in (number(1), stack.size))


def _analysis(term: Term) -> Printed:
    match term:
        case c.Sum(variable, body, low, high) | c.Product(variable, body, low, high):
            sign = r"\sum" if isinstance(term, c.Sum) else r"\prod"
            return f"{sign}_{{{variable.name}={to_latex(low)}}}^{{{to_latex(high)}}} {_at_least(body, OPEN)}", OPEN
        case c.Integral(variable, body, low, high):
            limits = f"_{{{to_latex(low)}}}^{{{to_latex(high)}}}"
            if variable.dims:
                limits = rf"_{{\mathbb{{R}}^{{{to_latex(variable.dims[0])}}}}}"
            return rf"\int{limits} {_at_least(body, OPEN)} \, d{variable.name}", OPEN
        case c.Limit(variable, body, point, side):
            target = to_latex(point) + (f"^{side}" if side else "")
            return rf"\lim_{{{variable.name} \to {target}}} {_at_least(body, OPEN)}", OPEN
        case c.At(variable, body, a.Pow(Var(name), Num(2))) if variable.name == name + "^2":
            return _print(body)  # a derivative by σ²
        case c.Between(variable, body, low, high):
            return rf"\left[{to_latex(body)}\right]_{{{variable.name}={to_latex(low)}}}^{{{to_latex(high)}}}", FACTOR
        case c.Optimum(sense, variables, body, constraints, wants_point):
            operator = "\\arg" * wants_point + rf"\{sense}_{{{', '.join(map(_without_indices, variables))}}}"
            subject = rf" \text{{ subject to }} {_listed(constraints)}" if constraints else ""
            return f"{operator} {to_latex(body)}{subject}", ADDITIVE
        case c.At(variable, body, value):
            return rf"\left. {to_latex(body)} \right|_{{{variable.name} = {to_latex(value)}}}", FACTOR
        case c.Derivative(c.Derivative(body, first), by) if first == by and not body.shape and _print(by)[1] == ATOM:
            name = _at_least(by, ATOM)
            twice = rf"{name} \partial {name}^{{\top}}" if by.shape else f"{name}^{{2}}"
            if isinstance(body, Var | Named | a.Call):
                return rf"\frac{{\partial^{{2}} {to_latex(body)}}}{{\partial {twice}}}", FACTOR
            return rf"\frac{{\partial^{{2}}}}{{\partial {twice}}} {_operand(body)}", OPEN
        case c.Derivative(body, by):
            if isinstance(body, Var | Named | a.Call):
                return rf"\frac{{\partial {to_latex(body)}}}{{\partial {to_latex(by)}}}", FACTOR
            return rf"\frac{{\partial}}{{\partial {to_latex(by)}}} {_operand(body)}", OPEN
        case c.Expect(a.Cases((tests, ()), (Num(1), Num(0)))):
            return "P" + _bracket(_listed(tests)), ATOM
        case c.Expect(body):
            return r"\mathbb{E}" + _bracket(to_latex(body), "[]"), ATOM
        case c.Covariance(left, right):
            name = "Var" if left == right and not left.shape else "Cov"
            return rf"\operatorname{{{name}}}" + _bracket(_listed([left] if left == right else [left, right])), ATOM
        case c.Density(law, point):
            return _law_name(law) + _bracket(f"{to_latex(point)}; {_listed(law.parameters)}"), ATOM
        case Law(_, parameters):
            return _law_name(term) + _bracket(_listed(parameters)), ATOM
    raise TypeError(f"{type(term).__name__} has no printed form")


def _law_name(law: Law) -> str:
    return _LAW_SYMBOLS.get(law.name, rf"\mathrm{{{law.name}}}")


def _without_indices(variable: Var) -> str:
    return re.sub(r"\^\{\([#,]+\)\}|_\{[#,]+\}", "", variable.name)


def _of_model(term: Term) -> Printed | None:
    match term:
        case p.Observed(subject, value):
            return _subject(subject) + ("" if value == subject else f" = {_subject(value)}"), ADDITIVE
        case p.Marginal(observations):
            return "p" + _bracket(_listed(observations)), ATOM
        case p.Conditional(quantity, given):
            inside, closing = re.fullmatch(r"(.*?)((?:\\right)?.)", to_latex(quantity)).groups()  # type: ignore[union-attr]
            return rf"{inside} \mid {_listed(given)}{closing}", ATOM
        case p.Entropy(subjects, given):
            return "H" + _bracket(_listed(subjects) + (rf" \mid {_listed(given)}" if given else "")), ATOM
        case p.Information(left, right):
            return "I" + _bracket(f"{to_latex(left)}; {to_latex(right)}"), ATOM
        case p.Divergence(left, right):
            return "D_{KL}" + _bracket(rf"{to_latex(left)} \| {to_latex(right)}"), ATOM
    return None


def _subject(term: Term) -> str:
    """A whole family is listed from its first member to its last."""
    if isinstance(term, Var) and term.over:
        ends = zip(*[(axis.low or ONE, axis.high or axis.index) for axis in term.over], strict=True)
        return r", \dots, ".join(to_latex(Member(term, indices)) for indices in ends)
    return to_latex(term)
