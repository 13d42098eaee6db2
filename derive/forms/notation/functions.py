"""The built-in functions, with or without brackets."""

from __future__ import annotations

from itertools import pairwise

from derive.forms import constructs as f
from derive.forms.base import Form
from derive.forms.choices import Choice
from derive.forms.conventions import EULER, HARMONICS, SCALES
from derive.forms.errors import ReadingError, Reason
from derive.forms.names import Font, Name, names
from derive.forms.notation.groups import arguments
from derive.forms.notation.items import (
    Items,
    bracket_at,
    core,
    count_primes,
    has_operand,
    name_of,
    scripts_of,
    separators_of,
)
from derive.forms.notation.measures import expectation
from derive.forms.notation.resolver import Resolver, Unit, unit_rule
from derive.forms.notation.scripts import TRANSPOSES, with_scripts
from derive.forms.notation.special import CUSTOMARY, SHORTHANDS, differentiated
from derive.forms.queries import is_plain, names_in
from derive.syntax import EMPTY, Node
from derive.syntax import vocabulary as v
from derive.terms import FUNCTIONS

Parts = tuple[Form, ...]
Separators = tuple[f.Separator, ...]
_SPELLINGS = {"tr": "trace", "sgn": "sign", "var": "variance", "cov": "covariance", "corr": "correlation"}
_SPELLINGS |= {"cor": "correlation", "sd": "deviation", "std": "deviation"}
_SPELLINGS |= {f"{prefix}{name}": f"arc{name}" for prefix in ("a", "ar") for name in ("sinh", "cosh", "tanh")}
_SPELLINGS |= {
    name: name
    for name in ("trace", "diag", "det", "ln", "log", "sqrt", "sign", "erf", "abs", "floor", "ceil", *SHORTHANDS)
}
_SPELLINGS |= {name: name for name in ("variance", "covariance")}
# As they are spelled in other languages.
_SPELLINGS |= {"sen": "sin", "tg": "tan", "ctg": "cot", "cotg": "cot", "arctg": "arctan", "arcsen": "arcsin"}
_BY_LETTER = {
    **dict.fromkeys(names(r"\mathbb{E} \mathrm{E} \mathbf{E} \mathcal{E} E"), "expect"),
    **dict.fromkeys(names(r"\mathbb{V} \mathrm{V} V"), "variance"),
    **dict.fromkeys(names(r"\mathbb{C}"), "covariance"),
}
_ALWAYS_OPERATORS = names(r"\mathbb{E} \mathrm{E} \mathbb{V}")  # the other letters are so only before a bracket
_MOMENTS = ("expect", "variance", "covariance", "correlation", "deviation")
_NEVER_AVERAGED = ("t", "h", r"\omega")  # a time, a step and a frequency
_LOGARITHMS, _CIRCULAR = ("log", "ln"), ("sin", "cos", "tan")
_OF_MATRICES = {"trace": f.Trace, "det": f.Det}  # their values are never transposed, so their arguments are


def _builtin(resolve: Resolver, word: Name, has_bare_operand: bool, has_bracket: bool) -> str | None:
    if word in resolve.notation.declared:
        return None
    spelling = word.letter.lstrip("\\").lower()
    known = spelling in _SPELLINGS or (
        spelling in CUSTOMARY and (has_bare_operand or not resolve.notation.conventional)
    )
    known &= word.letter not in ("RE", "IM")  # acronyms
    known &= has_bracket or spelling not in ("variance", "covariance")  # as in "error = bias² + variance"
    if word.latex in v.FUNCTIONS or (word.font is Font.WORD and not word.accents and known):
        return _SPELLINGS.get(spelling, spelling)
    return _BY_LETTER.get(word)


@unit_rule
def builtin_function(resolve: Resolver, items: Items, place: int) -> Unit | None:
    item = items[place]
    if core(item).kind not in ("name", "operator"):
        return None
    has_bare_operand = place + 1 < len(items) and core(items[place + 1]).kind == "name"  # logit p
    word, bracket = name_of(item), bracket_at(items, place + 1)
    is_spread = word in SCALES and bracket is not None and _may_be_spread(resolve, item, items[place + 1])
    if not (function := "deviation" if is_spread else _builtin(resolve, word, has_bare_operand, bracket is not None)):
        return None
    if word in _BY_LETTER and word not in _ALWAYS_OPERATORS:
        if (
            not (has_operand(items, place) if resolve.notation.conventional else bracket)
            or word in resolve.notation.bare
        ):
            return None
        if (
            word.letter == "V"
            and bracket
            and bracket.text != "["
            and resolve.notation.conventional
            and (not _is_random(bracket) or item.kind == "prime")
        ):
            return None  # a value function, or a volume
        if scripts_of(item)[0].text == "0" and not (bracket and bracket.text == "["):
            return None  # an amplitude
        if function == "expect" and bracket and _is_energy(resolve, word, bracket):
            return None
    below, above = scripts_of(item)
    if function == "exp" and above and not below and not bracket and resolve(above) not in (f.TWO, f.MINUS_ONE):
        return f.apply("exp", resolve(above)), place + 1  # written as e is
    if bracket and not _reaches_past_bracket(resolve, function, items, place + 1):
        inside = bracket.children[0]
        value = _applied(resolve, function, arguments(resolve, inside), separators_of(inside), below, above)
        return with_scripts(resolve, items[place + 1], _with_primes(item, value)), place + 2
    operand, after = _bare_operand(resolve, function, items, place + 1)
    return _with_primes(item, _applied(resolve, function, (operand,), (), below, above)), after


def _is_energy(resolve: Resolver, letter: Name, bracket: Node) -> bool:
    """Or an error. E(x, y) is one, and so is E(x) where x is integrated over or expectations have another letter."""
    inside = bracket.children[0]
    if set(separators_of(inside)) == {f.Separator.COMMA}:
        return True
    if bracket.text != "(" or not resolve.notation.conventional:
        return False
    has_other = any(word.latex in resolve.words for word in _ALWAYS_OPERATORS if word.letter == letter.letter)
    is_integrated = any(mark in v.DIFFERENTIALS and word == inside.text for mark, word in pairwise(resolve.words))
    is_variable = is_integrated or name_of(inside) in resolve.enclosing or inside.text in _NEVER_AVERAGED
    return (has_other and not _is_random(bracket)) or (inside.kind == "name" and is_variable)


def _may_be_spread(resolve: Resolver, sigma: Node, bracket: Node) -> bool:
    """σ²(aX + b), but not σ²(X'X)^{-1}. A plain σ(Y - X) is more often a product."""
    has_marks = any(node.kind == "prime" or node.text in TRANSPOSES for node in bracket.walk())
    is_likely = scripts_of(sigma)[1].text == "2" and bracket.kind == "group" and _is_random(bracket) and not has_marks
    return is_likely and resolve.chosen(Choice.SIGMA_IS_SPREAD)


def _is_random(bracket: Node) -> bool:
    """The bracket of `V(aX + b)` has a random name, and no list."""
    letters = {name_of(node) for node in bracket.walk() if node.kind == "name"}
    return bracket.children[0].kind != "list" and any(letter.latex in ("X", "Y", "Z") for letter in letters)


def _with_primes(function: Node, value: Form) -> Form:
    """`\\sin'(x)`. Any other mark on a built-in function is not understood."""
    order = count_primes(function)
    if order and isinstance(value, f.Apply | f.Log) and len(value.children) == 1:
        return differentiated(lambda x: value.with_children((x,)), value.children[0], order)
    if order or function.kind == "factorial" or (function.kind == "scripted" and function.children[0].kind == "prime"):
        raise ReadingError("a function has a mark that derive does not know")
    return value


def _reaches_past_bracket(resolve: Resolver, function: str, items: Items, place: int) -> bool:
    """`\\log (1 - p)^n` is the log of a power, but `\\log(x)^2` and `\\det(A)^{1/2}` are powers."""
    above, bracket = scripts_of(items[place])[1], core(items[place])
    transposed = items[place].kind == "prime" or above.text in TRANSPOSES
    if items[place].kind == "factorial" or (function in _OF_MATRICES and transposed):
        return True
    if function in _LOGARITHMS and above:
        return (above.text != "2") != resolve.chosen(Choice.POWER_INSIDE)
    inside = bracket.children[0]
    if function in _CIRCULAR and inside.kind == "sum" and not above and _is_plain_factor(items, place + 1):
        counts = all(name_of(node) in HARMONICS for node in inside.walk() if node.kind == "name")  # sin(n + 1)x
        return (counts and resolve.notation.conventional) or resolve.chosen(Choice.WIDE_FUNCTIONS)
    if above and function in ("expect", "variance", *_OF_MATRICES):
        needs_bracket = inside.kind == "sum" or (bracket.text == "(" and inside.kind in ("product", "frac"))
        usual = function == "expect" and bracket.text == "(" and inside.kind == "sum"  # E(X - m)^2 is a variance
        return needs_bracket and usual != resolve.chosen(Choice.POWER_INSIDE)
    may_be_wide = function in (*_LOGARITHMS, "trace", "expect") and place + 1 < len(items)
    return may_be_wide and resolve.chosen(Choice.WIDE_FUNCTIONS)


def _is_plain_factor(items: Items, place: int) -> bool:
    return place < len(items) and items[place].kind == "name" and items[place].text not in v.DIFFERENTIALS


def _bare_operand(resolve: Resolver, function: str, items: Items, place: int) -> Unit:
    """Without brackets, a function takes the plain factors after it: `\\log 2\\pi\\sigma^2`, `\\cos 4x`."""
    first, after = resolve.unit(items, place)
    following = core(items[after]).text if after < len(items) else ""
    # Nobody means (log 1) / x by `\log 1/x`, nor (log 1/N) times a sum by `\log \frac1N \sum`.
    is_mean = isinstance(first, f.Div) and first.numerator == f.ONE and following == r"\sum"
    wide = function in ("expect", "trace") or is_mean or (first == f.ONE and following == "/")
    if after < len(items) and wide != resolve.chosen(Choice.WIDE_FUNCTIONS):
        return resolve.product(items[place:]), len(items)
    factors = [first]
    is_multiple = function in _CIRCULAR and resolve.notation.conventional and names_in(first) <= HARMONICS  # sin ½x
    while after < len(items) and (
        core(items[after - 1]).kind in ("name", "number") or (is_multiple and not factors[1:])
    ):
        follows = core(items[after]).kind
        if follows not in ("name", "sqrt") and not (follows == "group" and isinstance(factors[-1], f.Number)):
            break
        if items[after].text in ("d", r"\mathrm{d}") and after + 1 < len(items):  # cos x dx
            break
        (factor, end), needs_angle = resolve.unit(items, after), is_multiple and not factors[1:]
        # The exponential of `sin y e^t` is no part of the angle.
        is_amplitude = function in _CIRCULAR and isinstance(factor, f.Pow) and names_in(factor.base) & EULER
        if end > after + 1 or is_amplitude or (not needs_angle and resolve.chosen(Choice.NARROW_FUNCTIONS)):
            break
        factors.append(factor)
        after = end
    return f.product(factors), after


def _applied(resolve: Resolver, function: str, parts: Parts, separators: Separators, below: Node, above: Node) -> Form:
    exponent = resolve.optional(above)
    if exponent == f.MINUS_ONE:
        if "arc" + function in FUNCTIONS or "arc" + function in SHORTHANDS:
            return _applied(resolve, "arc" + function, parts, separators, below, EMPTY)
        return f.Opaque(rf"\operatorname{{{function}}}^{{-1}}", parts)
    value: Form
    if function in _MOMENTS:
        value = _moment(resolve, function, parts, separators, below)
    elif function == "diag":
        value = f.Diag(parts[0] if len(parts) == 1 and not isinstance(parts[0], f.Stack) else f.Table((f.Row(parts),)))
    elif len(parts) != 1:
        raise ReadingError(f"{function} takes one argument")
    elif function in _OF_MATRICES:
        value = _OF_MATRICES[function](parts[0])
    elif shorthand := SHORTHANDS.get(function) or CUSTOMARY.get(function):
        value = shorthand(parts[0])
    elif function in ("log", "lg") and not below:
        value = f.Log(parts[0], lg=function == "lg")
    elif function in (*_LOGARITHMS, "lg"):
        value = f.apply("log", *parts)
        value = f.Div(value, f.apply("log", resolve(below))) if below and below.text != "e" else value
    else:
        value = f.apply(function, *parts)
    return f.Pow(value, exponent) if exponent else value


def _is_event(part: Form) -> bool:
    """Unlike the parameter of `E[X; θ]`."""
    return part.sign != "=" if isinstance(part, f.Relation) else is_plain(part) and part.name.latex in "ABCE"


def _moment(resolve: Resolver, function: str, parts: Parts, separators: Separators, below: Node) -> Form:
    of_two = function in ("covariance", "correlation")
    cut = 2 if of_two and separators == (";",) else f.outcome_count(separators, len(parts))
    operands, given = parts[:cut], parts[cut:]
    if len(operands) > 1 + of_two or any(isinstance(operand, f.Stack) for operand in operands):
        raise ReadingError("an expectation has too many arguments")
    if separators == (";",) and any(map(_is_event, given)):
        raise ReadingError("after a semicolon, an event may confine an expectation or condition it", Reason.AMBIGUOUS)
    if function == "expect":
        return expectation(resolve, operands[0], given, below)

    def covariance(left: Form, right: Form) -> Form:
        return f.Covariance(left, right, given, resolve.written(below))

    left, right = operands[0], operands[-1]
    if function == "correlation":
        spread = f.apply("sqrt", f.Mul((covariance(left, left), covariance(right, right))))
        return f.Div(covariance(left, right), spread)
    return f.apply("sqrt", covariance(left, left)) if function == "deviation" else covariance(left, right)
